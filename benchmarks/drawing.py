"""A frame of 10,000 moving balls, beside an arcade SpriteList whose positions are set one by one.

It opens a window. Where there is no display: xvfb-run -s "-screen 0 1600x900x24" python drawing.py
"""

import time

import arcade
import numpy as np

from harness import Report, best_times, seconds
from newtonia import Color, Integrator, Position, Radius, Render, Velocity, World
from newtonia.view.camera_control import MARGIN
from newtonia.view.view import View
from newtonia.view.window.session import Session
from newtonia.view.window.window import Window

COUNT, RADIUS, FRAMES = 10_000, 3, 20


def crowd(size, **looks):
    """One unit of length is about a pixel."""
    region = (MARGIN, size[0] - MARGIN, MARGIN, size[1] - MARGIN)
    world = World(Integrator(), Render(region=region, speed=1, **looks))
    places = world.rng.uniform(region[::2], region[1::2], (COUNT, 2))
    velocities = world.rng.normal(0, 3, (COUNT, 2))
    world.spawn_many({Position: places, Velocity: velocities, Radius: RADIUS, Color: "sky"})
    return world


def frames(window, world, draw):
    """A work that steps and draws, and the list in which it notes the time spent drawing."""
    spent = []

    def work():
        total = 0.0
        for _ in range(FRAMES):
            world.step()
            start = time.perf_counter()
            draw()
            window.ctx.finish()
            total += time.perf_counter() - start
        spent.append(total / FRAMES)

    return work, spent


def lit_share():
    return (np.asarray(arcade.get_image().convert("L")) > 70).mean()


def main():
    window = Window("Drawing")
    size = window.get_size()
    world, furnished = crowd(size, grid=False), crowd(size)
    view, session = View(world), Session(furnished)
    session.player.toggle()
    sprites = arcade.SpriteList()
    sprites.extend([arcade.SpriteCircle(RADIUS, (86, 180, 233)) for _ in range(COUNT)])

    def draw_sprites():
        window.clear()
        for sprite, place in zip(sprites, world.array(Position)[:, :2].tolist(), strict=True):
            sprite.position = place
        sprites.draw()

    def draw_balls():
        window.painter.paint(view.sheet(size, 1 / 60), size)

    def draw_everything():
        window.painter.paint(session.frame(size, 1 / 60), size)

    sides = [(world, draw_sprites), (world, draw_balls), (furnished, draw_everything)]
    works, spent = zip(*(frames(window, *side) for side in sides), strict=True)
    best_times(*works, rounds=8)
    peer, bare, whole = map(min, spent)
    texts = []
    for (_, draw), least in zip(sides, (peer, bare, whole), strict=True):
        draw()
        texts.append(f"{seconds(least)}, {lit_share():.0%} of pixels lit")
    report = Report(f"Drawing on {window.ctx.info.RENDERER}")
    report.add("10,000 balls and the clock", texts[1], texts[0], peer / bare, at_least=2.5)
    report.add("The same, with grid and toolbar", texts[2], texts[0], peer / whole)
    report.show()


if __name__ == "__main__":
    main()
