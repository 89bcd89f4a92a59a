"""Atwood's machine, with a pulley whose own inertia slows the weights."""

from newtonia import (
    Box,
    Color,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Render,
    RigidRotation,
    Rope,
    Velocity,
    WallBounce,
    World,
    acceleration,
)

TOPIC = "Pendulums and machines"
G, RADIUS = 9.81, 0.4


def build(left: float = 3.0, right: float = 2.0, pulley: float = 4.0) -> World:
    """All three are masses in kilograms. The pulley is a uniform disc."""
    render = Render(
        "Atwood's machine",
        "The two tensions differ, and that difference is what turns the pulley.",
        region=(-2, 2, -4.6, 0.7),
        speed=0.5,
        forces=True,
    )
    systems = Gravity(field=(0, -G)), WallBounce(bottom=-4.4, restitution=0), Joints()
    world = World(*systems, RigidRotation(), Integrator(), render)
    at_rest, disc = Velocity(0, 0), Inertia.disc(pulley, RADIUS)
    wheel = world.spawn(Position(0, 0), at_rest, Mass(pulley), Radius(RADIUS), disc, Color("gray"))
    a = world.spawn(Position(-RADIUS, -2.7), at_rest, Mass(left), Box(0.4, 0.4), Color("orange"))
    b = world.spawn(Position(RADIUS, -2.7), at_rest, Mass(right), Box(0.4, 0.4), Color("sky"))
    world.spawn(Hinge(wheel, at=(0, 0)))
    rope = world.spawn(Rope(a, b, over=[wheel]))

    def textbook() -> float:
        m1, m2 = a[Mass].value, b[Mass].value
        return (m1 - m2) * G / (m1 + m2 + pulley / 2)

    render.plot(
        "Velocity of the right weight (m/s)",
        lambda: b[Velocity].y,
        theory=lambda t: textbook() * t,
        duration=2,
    )
    render.readout("Acceleration (m/s²)", lambda: round(acceleration(b)[1], 5))
    render.readout("(m₁ − m₂) g / (m₁ + m₂ + ½ M)", lambda: round(textbook(), 5))
    render.readout("Tensions (N)", lambda: "{:.2f} and {:.2f}".format(*rope[Rope].tensions))
    render.slider(a[Mass], "value", 1, 5, "left mass (kg)")
    return world
