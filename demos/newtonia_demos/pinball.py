"""Pinball: work the flippers with the arrow keys, and click to drop a new ball."""

from functools import partial
from pathlib import Path

import attrs

import newtonia as nt

TOPIC = "Collisions and friction"
STAR = Path(__file__).with_name("star.png")
TABLE = [(-0.24, 0.16), (-0.5, 0.36), (-0.5, 1.3), (-0.3, 1.5), (0.3, 1.5), (0.5, 1.3), (0.5, 0.36)]
START = (0.13, 1.35)


@attrs.define
class Game(nt.System):
    ball: nt.Entity
    score: int = 0

    def serve(self, place: object = START) -> None:
        self.ball[nt.Position].vector = place
        self.ball[nt.Velocity].vector = (self.world.rng.uniform(-0.5, 0.5), 0)

    def collect(self, event: nt.Entered) -> None:
        self.score += 100 if nt.Sprite in event.sensor else -self.score

    def process(self, dt: float) -> None:
        if self.ball[nt.Position].y < -0.2:
            self.serve()


def flip(hinge: nt.Entity, speed: float) -> None:
    hinge[nt.Motor].speed = speed


def build() -> nt.World:
    render = nt.Render(title="Pinball", region=(-0.6, 0.6, -0.1, 1.6), editable=False, grid=False)
    contacts = nt.Collision(0.6), nt.Joints(), nt.RigidRotation()
    world = nt.World(nt.Gravity(field=(0, -1.5)), *contacts, nt.Integrator(), render, dt=1 / 60)
    world.spawn(nt.Position(0, 0), nt.Polyline([*TABLE, (0.24, 0.16)]), nt.Layer("table"))
    for place in ((-0.2, 1.05), (0.2, 1.05), (0, 0.75)):
        world.spawn(nt.Position(*place), nt.Radius(0.07), nt.Material(1), nt.Color("red"))
    for place in ((-0.36, 0.8), (0.36, 0.8), (0, 1.2)):
        world.spawn(nt.Position(*place), nt.Radius(0.05), nt.Sensor(), nt.Sprite(str(STAR), 0.12))
    world.spawn(nt.Position(0, -0.08), nt.Box(1, 0.04), nt.Sensor())  # the drain
    for side, key in ((-1, "left"), (1, "right")):
        bat = nt.rigid_body(nt.Box(0.2, 0.03), mass=0.2)
        looks = nt.Color("orange"), nt.Layer("flipper", ignores="table")
        flipper = world.spawn(nt.Position(0.15 * side, 0.145), *bat, *looks)
        swing = nt.Hinge(flipper, at=(0.24 * side, 0.145), limits=(-0.5, 0.5))
        hinge = world.spawn(swing, nt.Motor(speed=8 * side, limit=2))
        down = partial(flip, hinge, 8 * side)
        render.key(key, partial(flip, hinge, -14 * side), f"{key} flipper", release=down)
    ball = world.spawn(nt.Position(*START), nt.Velocity(0, 0), nt.Mass(0.08), nt.Radius(0.025))
    game = world.add(Game(ball))
    world.on(nt.Entered, game.collect)
    render.click(game.serve)
    render.readout("Score", lambda: game.score)
    return world
