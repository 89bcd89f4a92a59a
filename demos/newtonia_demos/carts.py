"""Two carts collide on an air track. Their momentum is kept, whatever becomes of their energy."""

from functools import partial

from newtonia import (
    Box,
    Collision,
    Color,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Render,
    Velocity,
    WallBounce,
    World,
    momentum,
)

TOPIC = "Collisions and friction"
CART = Box(0.3, 0.15)


def build(
    left: float = 1.0, right: float = 2.0, speed: float = 0.5, restitution: float = 1.0
) -> World:
    """The left cart runs into the right one, which is at rest. Their masses are in kilograms."""
    render = Render(
        "Two colliding carts",
        "What one cart loses in momentum, the other gains. Move a slider and press R.",
        region=(-1.5, 1.5, -0.4, 0.6),
        velocities=True,
        energy=True,
    )
    collision = Collision(restitution)
    track = WallBounce(bottom=-CART.height / 2)
    world = World(Gravity(field=(0, -9.81)), track, collision, Integrator(), render)
    a = world.spawn(Name("A"), Position(-1.2, 0), Velocity(speed, 0), Mass(left), CART)
    b = world.spawn(Name("B"), Position(0, 0), Velocity(0, 0), Mass(right), CART)
    a[Color], b[Color] = Color("orange"), Color("sky")

    def velocities(name: str) -> str:
        m1, m2, e = a[Mass].value, b[Mass].value, collision.restitution
        after = {"A": m1 - e * m2, "B": m1 + e * m1}[name] * speed / (m1 + m2)
        return f"{world[name][Velocity].x:.3f}; textbook {after:.3f} after"

    momenta = {
        "A": lambda: momentum(a)[0],
        "B": lambda: momentum(b)[0],
        "both": lambda: momentum(world)[0],
    }
    render.plot("Momentum (kg m/s)", momenta)
    for name in "AB":
        render.readout(f"{name} (m/s)", partial(velocities, name))
        render.slider(world[name][Mass], "value", 0.2, 5, f"mass of {name} (kg)")
    render.slider(collision, "restitution", 0, 1)
    return world
