"""A yo-yo falls slowly, since most of its energy goes into its spin."""

from newtonia import (
    Color,
    Gravity,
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
    energy,
)

TOPIC = "Spinning"
G, MASS, RADIUS = 9.81, 0.05, 0.03


def build(axle: float = 0.005) -> World:
    """`axle` is the radius on which the string is wound, in metres."""
    render = Render(
        "A yo-yo",
        "The string carries nearly all its weight. A thinner axle makes it fall more slowly still.",
        region=(-0.2, 0.2, -0.55, 0.12),
        speed=0.4,
    )
    systems = Gravity(field=(0, -G)), WallBounce(bottom=-0.53, restitution=0), Joints()
    world = World(*systems, RigidRotation(), Integrator(), render)
    disc = Radius(RADIUS), Inertia.disc(MASS, RADIUS), Color("red")
    toy = world.spawn(Position(0, 0), Velocity(0, 0), Mass(MASS), *disc)
    world.spawn(Rope(toy, (axle, 0.1), at_a=(axle, 0), wound=True))
    textbook = G / (1 + RADIUS**2 / (2 * axle**2))
    render.plot("Speed (m/s)", lambda: -toy[Velocity].y, theory=lambda t: textbook * t, duration=2)
    shares = {"spin": lambda: energy(toy).rotational, "fall": lambda: energy(toy).translational}
    render.plot("Kinetic energy (J)", shares, duration=2)
    render.readout("Acceleration (m/s²)", lambda: round(-acceleration(toy)[1], 6))
    render.readout("g / (1 + I / m r²)", lambda: round(textbook, 6))
    return world
