"""A motor turns a crank, which drives a piston through a connecting rod."""

import math

from newtonia import (
    Box,
    Color,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Motor,
    Position,
    Render,
    RigidRotation,
    Rod,
    Slider,
    Velocity,
    World,
)

TOPIC = "Pendulums and machines"


def build(speed: float = 10.0, crank: float = 0.1, rod: float = 0.3) -> World:
    """`speed` is in radians a second, and the two lengths in metres."""
    render = Render(
        "A slider-crank",
        "The piston's motion is no sine: it lingers at the inner end of its stroke.",
        region=(-1.5 * crank, crank + rod + 0.08, -1.5 * crank, 1.5 * crank),
        speed=0.25,
    )
    world = World(Gravity(field=(0, -9.81)), Joints(), RigidRotation(), Integrator(), render)
    at_rest = Velocity(0, 0)
    shape = Box(crank, 0.02), Inertia.rod(1, crank), Color("orange")
    arm = world.spawn(Position(crank / 2, 0), at_rest, Mass(1), *shape)
    piston = world.spawn(Position(crank + rod, 0), at_rest, Mass(2), Box(0.08, 0.06), Color("sky"))
    axle = world.spawn(Hinge(arm, at=(0, 0)), Motor(speed=speed))
    world.spawn(Rod(arm, piston, at_a=(crank / 2, 0)))
    world.spawn(Slider(piston, axis=(1, 0), limits=(-2 * crank - 0.02, 0.02)))

    def textbook(angle: float) -> float:
        return crank * math.cos(angle) + math.sqrt(rod**2 - (crank * math.sin(angle)) ** 2)

    turns = 2 * math.tau / (abs(speed) or 1)
    render.plot(
        "Piston (m)",
        lambda: piston[Position].x,
        theory=lambda t: textbook(speed * t),
        duration=turns,
    )
    render.plot("Motor's torque (N m)", lambda: axle[Motor].load, duration=turns)
    render.readout("Piston (m)", lambda: round(piston[Position].x, 6))
    render.readout("r cos θ + √(ℓ² − r² sin² θ)", lambda: round(textbook(axle[Hinge].angle), 6))
    return world
