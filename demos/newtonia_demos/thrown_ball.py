"""A dropped and a thrown ball land together; with drag and wind they do not."""

from newtonia import (
    Color,
    Drag,
    Friction,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Trail,
    Velocity,
    WallBounce,
    World,
)

TOPIC = "Motion and forces"


def build(height: float = 20.0, speed: float = 14.0, drag: float = 0.0, wind: float = 0.0) -> World:
    """`drag` is the quadratic coefficient in kg/m: 0.02 suits these balls of 1 kg."""
    air, radius = Drag(quadratic=drag, wind=(wind, 0)), height / 40
    render = Render(
        "A dropped and a thrown ball",
        "In a vacuum both fall alike, whatever their sideways speed. "
        "With drag, the faster ball lands later. In the window, add some and press R.",
        speed=0.5,
        velocities=True,
    )
    world = World(
        Gravity(field=(0, -9.81)),
        air,
        WallBounce(bottom=-radius, restitution=0),
        Friction(kinetic=1.0),
        Integrator(),
        render,
    )
    ball = Mass(1), Radius(radius), Trail()
    dropped = world.spawn(
        Name("dropped"), Position(-3 * radius, height), Velocity(0, 0), Color("sky"), *ball
    )
    thrown = world.spawn(
        Name("thrown"), Position(0, height), Velocity(speed, 0), Color("orange"), *ball
    )
    heights = {"dropped": lambda: dropped[Position].y, "thrown": lambda: thrown[Position].y}
    render.plot("Height (m)", heights)
    render.slider(air, "quadratic", 0, 0.1, "drag (kg/m)")
    render.slider(air, "wind.x", -15, 15, "wind (m/s)")
    return world
