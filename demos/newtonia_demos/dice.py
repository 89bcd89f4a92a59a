"""Dice are thrown into a tray. They tumble, strike each other and come to rest."""

from typing import Any

import numpy as np

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Color,
    Friction,
    Gravity,
    Integrator,
    Orientation,
    Position,
    Render,
    RigidRotation,
    System,
    WallBounce,
    World,
    rigid_body,
)

TOPIC = "Collisions and friction"
SIDE, MASS = 0.03, 0.03
FACES = {1: (0, 1), 6: (0, -1), 2: (1, 1), 5: (1, -1), 3: (2, 1), 4: (2, -1)}  # axis and sign
PIPS = [(1, 1), (-1, -1), (1, -1), (-1, 1), (1, 0), (-1, 0)]
DOT = 0.085 * np.column_stack([f(np.linspace(0, 2 * np.pi, 13)[:-1]) for f in (np.cos, np.sin)])


def score(turn: Orientation) -> int:
    """The face that is uppermost."""
    return max(FACES, key=lambda face: turn.matrix[1, FACES[face][0]] * FACES[face][1])


class Pips(System):
    def draw(self, canvas: Any) -> None:
        for _, place, turn in self.world.query(Position, Orientation):
            for face, (axis, sign) in FACES.items():
                for pip in PIPS[: face - face % 2] + [(0, 0)] * (face % 2):
                    dot = np.insert(DOT + np.multiply(pip, 0.26), axis, 0.51 * sign, axis=1)
                    canvas.polygon(place.vector + SIDE * dot @ turn.matrix.T, "#202020")


def build(dice: int = 5, restitution: float = 0.5, friction: float = 0.3, seed: int = 0) -> World:
    render = Render(
        "Dice",
        "Every bounce is solved, and yet the least change in the throw gives another score.",
        region=(-0.15, 0.15, 0, 0.1, -0.1, 0.1),
        camera="3d",
        speed=0.25,
    )
    tray = WallBounce(
        left=-0.15, right=0.15, bottom=0, back=-0.1, front=0.1, restitution=restitution
    )
    world = World(
        Gravity(field=(0, -9.81)),
        tray,
        Collision(restitution),
        Friction(friction),
        RigidRotation(),
        Integrator(),
        Pips(),
        render,
        seed=seed,
    )
    cube, rng = Box(SIDE, SIDE, SIDE), world.rng
    for k in range(dice):
        world.spawn(
            Position(-0.11, 0.05 + 0.06 * (k // 3), 0.06 * (k % 3 - 1)),
            *rigid_body(cube, MASS, velocity=rng.normal((0.7, 0.2, 0), 0.15)),
            Orientation(rng.uniform(0, np.pi), rng.normal(size=3)),
            AngularVelocity(*rng.normal(0, 20, 3)),
            Color("white"),
        )
    render.readout("Score", lambda: sum(score(turn) for _, turn in world.query(Orientation)))
    return world
