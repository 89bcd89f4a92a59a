"""Many double pendulums start all but alike, and soon have nothing in common."""

import colorsys
import functools
import math

import numpy as np

from newtonia import (
    Color,
    Entity,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Render,
    Rod,
    SceneError,
    Trail,
    Velocity,
    World,
    ensemble,
    record,
)

TOPIC = "Pendulums and machines"
DURATION, EVERY = 20.0, 0.1  # of the runs that the dashed curve averages


def pendulums(count: int, angle: float, nudge: float, seed: object) -> tuple[World, list[Entity]]:
    """A world of pendulums whose angles differ by about `nudge`, and their lower bobs."""
    world = World(Gravity(field=(0, -9.81)), Joints(), Integrator(), seed=seed)
    tips = []
    for k, (first, second) in enumerate(world.rng.normal(angle, nudge, (count, 2))):
        look = Radius(0.06), Color(colorsys.hsv_to_rgb(0.8 * k / count, 0.6, 0.95))
        x, y = math.sin(first), -math.cos(first)
        elbow = world.spawn(Position(x, y), Velocity(0, 0), Mass(1), *look)
        x, y = x + math.sin(second), y - math.cos(second)
        tips.append(world.spawn(Position(x, y), Velocity(0, 0), Mass(1), Trail(0.6), *look))
        world.spawn(Rod(elbow, (0, 0)))
        world.spawn(Rod(tips[-1], elbow))
    return world, tips


def spread(tips: list[Entity]) -> float:
    """The mean distance from the first pendulum's tip to the others'."""
    places = np.array([tip[Position].vector for tip in tips])
    return float(np.linalg.norm(places[1:] - places[0], axis=1).mean())


def build(count: int = 24, angle: float = 2.2, nudge: float = 1e-6, runs: int = 8) -> World:
    """The dashed curve is the median of `runs` separate pairs, worked out on every core."""
    if count < 2:
        raise SceneError(f"It takes at least two pendulums to part, not {count}.")
    world, tips = pendulums(count, angle, nudge, seed=0)

    def one_pair(rng: np.random.Generator) -> list[float]:
        pair, ends = pendulums(2, angle, nudge, seed=rng)
        return list(record(pair, DURATION, EVERY, apart=lambda: spread(ends))["apart"])

    @functools.cache  # and only once the plot is drawn
    def typical() -> list[float]:
        return list(np.median(ensemble(one_pair, runs), axis=0))

    def theory(time: float) -> float:
        return float(np.interp(time, EVERY * np.arange(len(typical())), typical(), right=np.nan))

    render = Render(
        "Chaos",
        "The pendulums start within a hair of each other. The gap grows by a steady factor, "
        "which is a straight line on this plot. Dashed: many separate pairs.",
        region=(-2.1, 2.1, -2.1, max(0.1, 0.6 - 1.5 * math.cos(angle))),
    )
    world.add(render).plot("Distance apart (m)", lambda: spread(tips), theory=theory, log=True)
    return world
