"""Two rockets with the same fuel: the one that burns it sooner loses less to gravity."""

from newtonia import (
    Color,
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
from newtonia_plugins.rocket import Motor, Thrust

TOPIC = "Motion and forces"


def build(fuel: float = 2.0, exhaust_speed: float = 90.0) -> World:
    render = Render(
        title="The rocket equation",
        caption="Each gains u ln(m₀ / m) from its fuel, and loses g for each second that it burns.",
        region=(0, 400, 0, 420),
        forces=True,
    )
    ground = WallBounce(bottom=0, right=400, restitution=0)
    world = World(Gravity(field=(0, -9.81)), Thrust(), ground, Integrator(), render)
    for name, x, seconds, color in (("quick", 60, 2, "orange"), ("slow", 20, 5, "sky")):
        motor = Motor(1, fuel, fuel / seconds, exhaust_speed, heading=1.45)
        looks = Name(name), Color(color), Trail(30)
        world.spawn(Position(x, 4), Velocity(0, 0), Mass(1 + fuel), Radius(4), motor, *looks)
    quick, slow = world["quick"], world["slow"]
    speeds = {"quick": lambda: quick[Velocity].speed, "slow": lambda: slow[Velocity].speed}
    render.plot("Speed (m/s)", speeds)
    render.plot("Mass (kg)", {"quick": lambda: quick[Mass].value, "slow": lambda: slow[Mass].value})
    return world
