"""Three tennis balls, hit alike: backspin carries one far, and topspin dips another."""

from newtonia import (
    AngularVelocity,
    Color,
    Drag,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    RigidRotation,
    Trail,
    Velocity,
    WallBounce,
    World,
)
from newtonia_plugins.magnus import Magnus

TOPIC = "Motion and forces"
SHOTS = {"topspin": (-1, "orange"), "no spin": (0, "green"), "backspin": (1, "sky")}


def build(spin: float = 150.0) -> World:
    render = Render(
        title="The Magnus effect",
        caption="The force is along ω × v: up for backspin, down for topspin.",
        region=(0, 36, 0, 9),
        speed=0.5,
    )
    world = World(
        Gravity(field=(0, -9.81)),
        Drag(quadratic=0.0012),
        Magnus(),
        WallBounce(bottom=0, right=36, restitution=0.4),
        Integrator(),
        RigidRotation(),
        render,
        dt=1 / 120,
    )
    ball = Mass(0.058), Radius(0.033), Inertia.sphere(0.058, 0.033)
    for name, (sense, color) in SHOTS.items():
        launch = Position(0, 1), Velocity(20, 8), AngularVelocity(sense * spin)
        world.spawn(*ball, *launch, Name(name), Color(color), Trail(20))
    return world
