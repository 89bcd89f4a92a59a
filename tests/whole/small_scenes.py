"""A small scene of each kind. As a script, it prints how each stands after a few steps."""

import json

import numpy as np

import newtonia as nt

CUBE = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]


def on_earth(*systems, **options):
    return nt.World(nt.Gravity(field=(0, -9.81)), *systems, nt.Integrator(), **options)


def body(world, place, *parts):
    return world.spawn(nt.Position(*place), nt.Velocity(0, 0), nt.Mass(1), *parts)


def solid(world, place, shape):
    return body(world, place, shape, nt.Inertia.of(shape, 1))


def planets(method):
    world = nt.World(nt.Gravity(G=1), nt.Integrator(method), dt=0.05)
    places, speeds = [(0, 0), (1, 0), (4, 0)], [(0, 0), (0, 1), (0, 0.5)]
    world.spawn_many({nt.Position: places, nt.Velocity: speeds, nt.Mass: [1, 1e-3, 1e-3]})
    return world


def wire():
    world = on_earth(nt.Joints())
    track = world.spawn(nt.Position(0, 0), nt.Polyline([(-3, 1), (0, 0), (3, 1)]))
    world.spawn(nt.Wire(body(world, (-3, 1)), track))
    return world


def machine(**options):
    world = on_earth(nt.Joints(), nt.RigidRotation(), **options)
    wheel = solid(world, (0, 0), nt.Radius(0.5))
    world.spawn(nt.Hinge(wheel, at=(0, 0)), nt.Motor(speed=1), nt.Breakable(1e6))
    world.spawn(nt.Rope(body(world, (-0.5, -2)), body(world, (0.5, -2)), over=[wheel]))
    return world


def heap(solver="substeps"):
    systems = nt.Collision(), nt.Friction(), nt.WallBounce(bottom=0), nt.RigidRotation()
    world = on_earth(*systems, solver=solver, dt=0.001)
    solid(world, (0, 0.5), nt.Polyhedron(CUBE))[nt.Velocity].x = 1
    solid(world, (0, 1.3), nt.Radius(0.3))
    solid(world, (3, 0.5), nt.Polygon([(-0.5, -0.5), (0.5, -0.5), (0, 1)]))
    world.spawn(nt.Position(8, 3), nt.Curve.arc((0, 0), 2, -3, 0))
    solid(world, (8, 1.2), nt.Radius(0.2))[nt.Velocity].x = 1
    return world


def cluster(method):
    world = nt.World(nt.Gravity(G=1, method=method, softening=0.1), nt.Integrator("verlet"), seed=1)
    places, speeds = world.rng.normal(size=(2, 200 if method == "tree" else 20, 3))
    world.spawn_many({nt.Position: places, nt.Velocity: speeds, nt.Mass: 0.1})
    return world


def oscillator():
    world = on_earth(nt.Springs(), nt.Drag(linear=0.1, quadratic=0.2))
    hand = world.spawn(nt.Position(0, 0), nt.Driven(position=lambda t: (np.sin(5 * t), 0)))
    world.spawn(nt.Spring(hand, body(world, (0.5, -1)), stiffness=40, damping=0.3))
    return world


def top():
    world = nt.World(nt.RigidRotation(), nt.Integrator())
    solid(world, (0, 0), nt.Box(1, 2, 3))[nt.AngularVelocity].vector = (1, 5, 2)
    return world


def gas(*systems):
    world = nt.World(*systems, nt.Integrator(), seed=2)
    places, speeds = np.indices((3, 3)).reshape(2, -1).T, world.rng.normal(0, 5, (9, 2))
    world.spawn_many({nt.Position: places, nt.Velocity: speeds, nt.Mass: 1, nt.Radius: 0.4})
    return world


class Repulsion(nt.PairForce):
    cutoff = 2.0

    def force(self, a, b, r):
        return (2 - r) ** 2


SCENES = {
    "direct": lambda: cluster("direct"),
    "tree": lambda: cluster("tree"),
    "top": top,
    "gas": lambda: gas(nt.Collision(), nt.WallBounce(left=-0.5, right=2.5)),
    "merging": lambda: gas(nt.Merge()),
    "fehlberg": lambda: planets("fehlberg"),
    "radau": lambda: planets("radau"),
    "wisdom-holman": lambda: planets("wisdom-holman"),
    "wire": wire,
    "machine": machine,
    "stepped-machine": lambda: machine(solver="substeps", dt=0.001),
    "heap": heap,
    "exact-heap": lambda: heap("exact"),
}


WITH_FUNCTIONS = {"oscillator": oscillator, "repulsion": lambda: gas(Repulsion())}


def outcome(name):
    """After a few steps: the motion, and the energy account."""
    world = (SCENES | WITH_FUNCTIONS)[name]()
    for _ in range(3):
        world.step()
    kinds = nt.Position, nt.Velocity, nt.AngularVelocity
    energy = nt.energy(world)
    numbers = [world.array(kind).ravel().tolist() for kind in kinds]
    return [*numbers, [energy.kinetic, energy.potential, energy.dissipated, energy.supplied]]


if __name__ == "__main__":
    print(json.dumps({name: outcome(name) for name in SCENES | WITH_FUNCTIONS}))
