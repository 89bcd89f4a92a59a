"""The scenes in the pictures of machines.md. `gallery.py` draws them."""

import math

from newtonia import (
    Box,
    Collision,
    Color,
    Conveyor,
    Curve,
    Drag,
    Driven,
    Fixed,
    Friction,
    Gear,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Motor,
    Pivot,
    Position,
    Radius,
    Render,
    RigidRotation,
    Rope,
    Slider,
    Trail,
    Velocity,
    Weld,
    Wire,
    World,
    chain,
)
from newtonia_demos import bridge, engine


def workshop(region, *more):
    render = Render(region=region, theme="light", grid=False)
    return World(Gravity(field=(0, -9.81)), Joints(), RigidRotation(), Integrator(), render, *more)


def body(world, x, y, color, *more, mass=1):
    return world.spawn(Position(x, y), Velocity(0, 0), Mass(mass), Color(color), *more)


def wheel(world, x, y, radius, color, *more):
    disc = body(world, x, y, color, Radius(radius), Inertia.disc(1, radius))
    return disc, world.spawn(Hinge(disc, at=(x, y)), *more)


def hinge_and_slider():
    world = workshop((-0.6, 5, -0.9, 0.9))
    arm = body(world, 0.8, 0, "orange", Box(1.2, 0.12), Inertia.rod(1, 1.2))
    world.spawn(Hinge(arm, at=(0, 0), stiffness=20, limits=(-1, 0.8)))
    block = body(world, 3.6, 0, "sky", Box(0.5, 0.35))
    world.spawn(Slider(block, axis=(1, 0), stiffness=20, limits=(-1, 0.8)))
    return world, 0.3


def weld():
    world = workshop((-0.5, 2.3, -1, 0.3))
    bar = body(world, 0.8, 0, "orange", Box(1.6, 0.1), Inertia.rod(1, 1.6))
    world.spawn(Weld(body(world, 1.7, 0, "sky", Radius(0.2), Inertia.disc(1, 0.2)), bar))
    world.spawn(Hinge(bar, at=(0, 0)))
    return world, 0.33


def gears():
    world = workshop((-0.6, 7, -1.1, 1.1))
    small, large = (
        wheel(world, 0, 0, 0.33, "orange", Motor(speed=1))[1],
        wheel(world, 1.2, 0, 0.72, "sky")[1],
    )
    world.spawn(Gear(small, large, -0.5))
    first, second = wheel(world, 3, 0, 0.5, "orange")[1], wheel(world, 4.4, 0, 0.25, "sky")[1]
    world.spawn(Gear(first, second, 2))
    rack = world.spawn(
        Slider(body(world, 6.5, 0.2, "sky", Box(0.14, 1.4)), axis=(0, 1), limits=(-0.5, 0.1))
    )
    world.spawn(Gear(wheel(world, 5.95, 0, 0.42, "orange")[1], rack, 0.5))
    return world, 0.2


def pulleys():
    world = workshop((-0.8, 5, -2, 0.5))
    left, right = (
        body(world, -0.35, -1.4, "orange", Box(0.3, 0.3)),
        body(world, 0.35, -1, "sky", Box(0.3, 0.3)),
    )
    world.spawn(Rope(left, right, over=[wheel(world, 0, 0, 0.35, "gray")[0]]))
    block, weight = (
        body(world, 1.8, -1.3, "orange", Radius(0.3), mass=2),
        body(world, 2.7, -1, "sky", Box(0.3, 0.3)),
    )
    world.spawn(Rope((1.5, 0.2), weight, over=[block, wheel(world, 2.4, 0, 0.3, "gray")[0]]))
    toy = body(world, 4.2, -1, "red", Radius(0.45), Inertia.disc(1, 0.45))
    world.spawn(Rope(toy, (4.35, 0.2), at_a=(0.15, 0), wound=True))
    return world, 0.3


def pegs():
    world = workshop((-1.2, 2.8, -1.15, 0.15))
    for x, peg, start in ((0, (0, -0.5), (-0.8, -0.6)), (2, None, (1, 0))):
        peg = peg or world.spawn(Position(x + 0.1, -0.6), Radius(0.08), Color("gray"))
        bob = body(world, *start, "orange", Radius(0.06), Trail())
        world.spawn(Rope(bob, (x, 0), catches=[peg]))
    return world, 0.77


def chains():
    world = workshop((-0.3, 4.3, -1.3, 0.4), Collision(0), Friction(0.5), Drag(linear=0.2))
    links = chain(world, [(0, 0), (1, -1), (2, 0)], 1, 16, 0.04)
    world.spawn(Pivot(links[0], at=(0, 0)))
    world.spawn(Pivot(links[-1], at=(2, 0)))
    world.spawn(Position(3.3, -0.2), Radius(0.35), Color("gray"))
    links += chain(world, [(2.9, -1), (2.9, 0.2), (3.7, 0.2), (3.7, -0.8)], 1, 17, 0.04)
    for link in links:
        link[Color] = Color("orange")
    return world, 1.5


def wire():
    world = workshop((-0.2, 6.5, -1.1, 1.3))
    track = world.spawn(
        Position(0, 0), Curve.graph(lambda x: math.cos(1.5 * x) * math.exp(-x / 6), 0, 6.3)
    )
    x = 0.4
    world.spawn(
        Wire(body(world, x, math.cos(1.5 * x) * math.exp(-x / 6), "orange", Radius(0.13)), track)
    )
    return world, 0.55


def driven():
    world = workshop((-1, 7, -0.6, 2), Collision(), Friction(0.5))
    world.spawn(Driven(position=lambda t: (0, 0.3 * t * t)), Box(1.6, 0.15), Color("gray"))
    body(world, 0, 0.775, "orange", Box(0.5, 1.4))
    world.spawn(Position(4.4, 0), Box(4.4, 0.3), Fixed(), Conveyor(1))
    for x in (2.6, 3.7, 4.9):
        body(world, x, 0.4, "sky", Box(0.6, 0.5))
    world.system(Render).velocities = True
    return world, 0.8


def without_panels(world, time):
    region = world.system(Render).region
    world.remove(Render)
    world.add(Render(region=region, theme="light", grid=False))
    return world, time


SCENES = {
    "hinge-and-slider": hinge_and_slider,
    "weld": weld,
    "gears": gears,
    "pulleys": pulleys,
    "pegs": pegs,
    "chains": chains,
    "wire": wire,
    "motor": lambda: without_panels(engine.build(), 0.09),
    "driven": driven,
    "breakable": lambda: without_panels(bridge.build(), 5),
}
