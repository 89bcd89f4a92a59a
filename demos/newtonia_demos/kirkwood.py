"""Jupiter clears gaps in the asteroid belt, where its tugs come in step with an orbit."""

import cmath
import math
from typing import Any

import attrs
import numpy as np

from newtonia import (
    ASTRONOMICAL,
    Color,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    System,
    Velocity,
    World,
    in_orbit,
)

TOPIC = "Orbits"
G, YEAR = ASTRONOMICAL.G, 365.25
JUPITER_AXIS, JUPITER_MASS, JUPITER_ECCENTRICITY = 5.203, 9.55e-4, 0.048
INNER, OUTER, BINS = 2.2, 3.5, 65
RESONANCES = (3, 1), (5, 2), (7, 3), (2, 1)  # an asteroid's turns, to so many of Jupiter's
LEFT, RIGHT, BOTTOM, TOP = 7.5, 20.0, -4.0, 3.6  # where the chart is drawn


def resonant_axis(turns: int, jupiters_turns: int) -> float:
    """By Kepler's third law."""
    return JUPITER_AXIS * math.pow(jupiters_turns / turns, 2 / 3)


def elements(world: World) -> tuple[Any, Any]:
    """The semi-major axes and eccentricities of all that orbit the Sun, in spawn order."""
    x, v = world.arrays(Position, Velocity)
    x, v = x - world["Sun"][Position].vector, v - world["Sun"][Velocity].vector
    with np.errstate(divide="ignore", invalid="ignore"):  # the Sun has no orbit about itself
        axes = 1 / (2 / np.linalg.norm(x, axis=1) - (v**2).sum(axis=1) / G)
        return axes, np.sqrt(1 - (np.cross(x, v) ** 2).sum(axis=1) / (G * axes))


@attrs.define
class Clearing(System):
    """Takes away each asteroid whose orbit has grown so long that a planet would scatter it."""

    eccentricity: float = 0.28
    due: float = 0.0

    def process(self, dt: float) -> None:
        if self.world.time < self.due:
            return
        self.due += 10 * YEAR
        lost = np.flatnonzero(elements(self.world)[1] > self.eccentricity)
        bodies = self.world.query(Position, Velocity) if len(lost) else []
        for body, *_ in (bodies[k] for k in lost):
            if Mass not in body:
                body.destroy()


@attrs.define
class Census(System):
    """Draws how many asteroids there are at each semi-major axis."""

    even_share: float

    def draw(self, canvas: Any) -> None:
        def across(axis: Any) -> Any:
            return np.interp(axis, (INNER, OUTER), (LEFT, RIGHT))

        counts, edges = np.histogram(elements(self.world)[0], BINS, (INNER, OUTER))
        heights = np.interp(counts, (0, 1.6 * self.even_share), (BOTTOM, TOP))
        outline = np.column_stack([across(edges).repeat(2), [BOTTOM, *heights.repeat(2), BOTTOM]])
        canvas.polygon(outline, "sky", 0.7)
        canvas.line([(LEFT, BOTTOM), (RIGHT, BOTTOM)], width=1)
        for turns, jupiters_turns in RESONANCES:
            x = across(resonant_axis(turns, jupiters_turns))
            canvas.line([(x, BOTTOM), (x, TOP)], "orange", width=1.5, dashed=True)
            canvas.text((x, TOP + 0.4), f"{turns}:{jupiters_turns}", "orange")
        for axis in np.arange(INNER, OUTER, 0.2):
            canvas.text((across(axis), BOTTOM - 0.5), f"{axis:.1f}")
        label = f"{counts.sum():,} asteroids, by semi-major axis (au)"
        canvas.text(((LEFT + RIGHT) / 2, BOTTOM - 1.2), label)


def build(asteroids: int = 1950, exaggeration: float = 2.0, seed: int = 0) -> World:
    """Jupiter's mass and eccentricity are multiplied by `exaggeration`, to hasten the work."""
    render = Render(
        "The Kirkwood gaps",
        "Orbits in step with Jupiter grow long, and those asteroids are lost. "
        f"Jupiter's mass and eccentricity are {exaggeration:g} times the real ones.",
        region=(-6, RIGHT + 0.5, -6, 6),
        speed=300 * YEAR,
        grid=False,
    )
    systems = Gravity(G=G), Integrator("wisdom-holman"), Clearing(), Census(asteroids / BINS)
    world = World(*systems, render, dt=50, units=ASTRONOMICAL, seed=seed)
    looks = Name("Sun"), Color("yellow"), Radius(0.2)
    sun = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), *looks)
    mass, eccentricity = exaggeration * JUPITER_MASS, exaggeration * JUPITER_ECCENTRICITY
    looks = Name("Jupiter"), Color("orange"), Radius(0.12)
    world.spawn(*in_orbit(sun, JUPITER_AXIS, eccentricity, mass=mass), Mass(mass), *looks)
    sun[Velocity].vector = -mass * world["Jupiter"][Velocity].vector  # so that the whole stays put
    for axis in np.linspace(INNER, OUTER, asteroids):
        periapsis, anomaly = world.rng.uniform(0, math.tau, 2)
        # As a vector, the eccentricity circles about a part that Jupiter's own forces on it.
        e = 1.2 * eccentricity * axis / JUPITER_AXIS + cmath.rect(0.15, periapsis)
        angles = {"periapsis_argument": cmath.phase(e), "true_anomaly": anomaly}
        world.spawn(*in_orbit(sun, axis, abs(e), **angles), Color("sky"))
    return world
