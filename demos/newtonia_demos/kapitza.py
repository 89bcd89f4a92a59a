"""Kapitza's pendulum stands upside down while its pivot is shaken fast enough."""

import math

import attrs

from newtonia import (
    Box,
    Color,
    Driven,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Render,
    Rod,
    Trail,
    Velocity,
    World,
)

TOPIC = "Pendulums and machines"
G, LENGTH, STROKE, START = 9.81, 0.2, 0.01, 0.15


@attrs.define
class Shaking:
    """A class and not a lambda, so that a snapshot can keep it."""

    omega: float

    def __call__(self, time: float) -> tuple[float, float]:
        return 0, STROKE * (1 - math.cos(self.omega * time))


def build(omega: float = 300.0) -> World:
    """`omega` is the shaking's angular frequency. Below about 198 rad/s the pendulum falls."""
    render = Render(
        "Kapitza's pendulum",
        "Shaken up and down fast enough, it swings about the upright instead of falling.",
        region=(-0.25, 0.25, -0.23, 0.27),
        speed=0.25,
    )
    world = World(Gravity(field=(0, -G)), Joints(), Integrator(), render, dt=1 / 480)
    pivot = world.spawn(Driven(position=Shaking(omega)), Box(0.03, 0.02), Color("gray"))
    place = Position(LENGTH * math.sin(START), LENGTH * math.cos(START))
    bob = world.spawn(place, Velocity(0, 0), Mass(0.1), Radius(0.015), Color("orange"), Trail(0.3))
    world.spawn(Rod(bob, pivot))

    def lean() -> float:
        return math.atan2(bob[Position].x, bob[Position].y - pivot[Position].y)

    slow = (STROKE * omega / LENGTH) ** 2 / 2 - G / LENGTH  # Ω², once the shaking is averaged out

    def textbook(time: float) -> float:
        swing = math.cos(math.sqrt(slow) * time) if slow > 0 else math.nan
        return START / (1 - STROKE / LENGTH) * swing

    render.plot("Lean (rad), and the averaged theory", lean, theory=textbook, duration=2)
    render.readout("Shaken at ω (rad/s)", lambda: omega)
    render.readout(
        "Stands above √(2 g ℓ) / a", lambda: round(math.sqrt(2 * G * LENGTH) / STROKE, 1)
    )
    return world
