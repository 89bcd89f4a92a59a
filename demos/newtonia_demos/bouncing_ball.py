"""A ball in a box loses a share of its speed at each bounce, then slides to rest."""

from newtonia import (
    Color,
    Friction,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Trail,
    Units,
    Velocity,
    WallBounce,
    World,
)

TOPIC = "Motion and forces"
TICKS = 60  # in a second; the classic numbers are given for each tick
G = 0.1 * TICKS**2
UNITS = Units(length=9.81 / G, mass=0.025)  # which make it a beach ball of 0.5 kg, on Earth


def build(floor: float = 0.85, sides: float = 0.95, friction: float = 0.075) -> World:
    """`floor` is the restitution at floor and ceiling, and `sides` that at the side walls."""
    ground = WallBounce(bottom=0, restitution=floor, friction=friction)
    render = Render(
        "A bouncing ball",
        "Each bounce keeps the same share of the height. What the ball loses is booked as heat.",
        speed=1,
        energy=True,
        velocities=True,
    )
    world = World(
        Gravity(field=(0, -G)),
        ground,
        WallBounce(top=400, restitution=floor),
        WallBounce(left=0, right=400, restitution=sides),
        Friction(),
        Integrator(),
        render,
        units=UNITS,
    )
    ball = world.spawn(
        Name("ball"),
        Position(200, 320),
        Velocity(2 * TICKS, 3 * TICKS),
        Mass(20),
        Radius(17.5),
        Color("orange"),
        Trail(4),
    )
    render.plot("Height (m)", lambda: ball[Position].y * UNITS.length)
    render.slider(ground, "restitution", 0, 1, "floor's restitution")
    render.key("up", lambda: ball.apply_impulse((2000, 9000)), "kick")
    return world
