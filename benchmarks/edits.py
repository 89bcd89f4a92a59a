"""Worlds that change at every step, beside pymunk and MuJoCo.

python benchmarks/edits.py [--only WORD]
"""

import argparse
import math
import timeit

import numpy as np
from scipy.integrate import solve_ivp

import edits_peers as peers
import newtonia as nt
from harness import Report, seconds

LEGS = (-0.7, 0.7)


def cost(work, budget=0.15):
    """Of one call: the least of three means."""
    work()
    count = max(2, int(budget / timeit.timeit(work, number=2)))
    return min(timeit.repeat(work, number=count, repeat=3)) / count


def lattice(count):
    side, rng = math.ceil(math.sqrt(count)), np.random.default_rng(0)
    places = np.indices((side, side)).reshape(2, -1).T[:count] + 0.5
    return places, rng.normal(size=(count, 2)), side


def spawning(places, velocities, side):
    walls = nt.WallBounce(left=0, right=side, bottom=0, top=side)
    world = nt.World(nt.Collision(), walls, nt.Integrator(), dt=peers.DT)
    world.spawn_many({nt.Position: places, nt.Velocity: velocities, nt.Mass: 1, nt.Radius: 0.1})

    def work():
        disc = world.spawn(nt.Position(0.11, 0.11), nt.Velocity(1, 1), nt.Mass(1), nt.Radius(0.1))
        world.step()
        disc.destroy()

    return work


def force_at(time):
    return 3 * math.cos(5 * time)


def cart_pole():
    world = nt.World(
        nt.Gravity(field=(0, -9.81)), nt.Joints(), nt.RigidRotation(), nt.Integrator(), dt=0.02
    )
    cart = world.spawn(nt.Position(0, 0), nt.Velocity(0, 0), nt.Mass(1), nt.Inertia(1))
    place = nt.Position(-0.5 * math.sin(0.1), 0.5 * math.cos(0.1))
    pole = world.spawn(place, nt.Velocity(0, 0), nt.Mass(0.1), nt.Inertia(0.01))
    world.spawn(nt.Hinge(pole, cart, at=(0, 0)))
    motor = world.spawn(nt.Slider(cart, axis=(1, 0)), nt.Motor(force=0))[nt.Motor]

    def work():
        motor.force = force_at(world.time)
        world.step()

    return work, lambda: cart[nt.Position].x, world


def cart_after(steps):
    """By Lagrange's equations."""

    def rate(_, y, force):
        cos, sin = math.cos(y[1]), math.sin(y[1])
        masses = [[1.1, -0.05 * cos], [-0.05 * cos, 0.035]]
        return *y[2:], *np.linalg.solve(masses, [force - 0.05 * sin * y[3] ** 2, 0.4905 * sin])

    y = 0, 0.1, 0, 0
    for k in range(steps):
        push = (force_at(k * 0.02),)
        y = solve_ivp(rate, (0, 0.02), y, "DOP853", args=push, rtol=1e-13, atol=1e-15).y[:, -1]
    return y[0]


def error_of(work, place, *_):
    for _ in range(100):
        work()
    return abs(place() - cart_after(100))


def speed_at(time, k):
    return 2 * math.cos(6 * time + k)


def walkers(count):
    systems = nt.Collision(0), nt.WallBounce(bottom=0, restitution=0), nt.Friction(0.8), nt.Joints()
    systems += nt.Gravity(field=(0, -9.81)), nt.RigidRotation(), nt.Integrator()
    world, motors = nt.World(*systems, dt=peers.DT, solver="substeps"), []

    def limb(x, y, box, mass):
        motion = nt.Position(x, y), nt.Velocity(0, 0)
        return world.spawn(*motion, box, nt.Mass(mass), nt.Inertia.of(box, mass))

    for k in range(count):
        trunk = limb(5 * k, 0.6, nt.Box(1.6, 0.2), 4)
        for x in LEGS:
            hinge = nt.Hinge(
                limb(5 * k + x, 0.3, nt.Box(0.1, 0.6), 0.5), trunk, at=(5 * k + x, 0.6)
            )
            motors.append(world.spawn(hinge, nt.Motor(speed=0, limit=20))[nt.Motor])

    class Gait(nt.System):
        def process(self, dt):
            time = self.world.time
            for k, motor in enumerate(motors):
                motor.speed = speed_at(time, k)

    world.add(Gait())
    return world.step


def calls():
    world = nt.World(nt.Integrator())
    body = world.spawn(nt.Position(0, 0), nt.Velocity(1, 0), nt.Mass(1))
    world.step()

    def write():
        body[nt.Velocity].x = 1.0

    return {
        "read a field": lambda: body[nt.Position].x,
        "write a field": write,
        "apply_impulse": lambda: body.apply_impulse((1e-9, 0)),
    }


def first_step():
    systems = nt.Gravity(field=(0, -9.81)), nt.Collision(), nt.WallBounce(bottom=0), nt.Integrator()
    world = nt.World(*systems)
    for x in range(3):
        world.spawn(nt.Position(x, 1), nt.Velocity(0, 0), nt.Mass(1), nt.Radius(0.1))
    world.step()


def time_spawning(report):
    for count, wanted in ((10, 0.33), (1000, 1), (100_000, 2)):
        ours, theirs = (cost(side(*lattice(count))) for side in (spawning, peers.spawning))
        label = f"spawn, step and destroy among {count:,}"
        report.add(
            label, seconds(ours), f"pymunk {seconds(theirs)}", theirs / ours, at_least=wanted
        )


def time_cart_pole(report):
    ours, theirs = cost(cart_pole()[0]), cost(peers.cart_pole(force_at)[0])
    mine = f"{seconds(ours)}, {error_of(*cart_pole()):.0e}"
    peer = f"MuJoCo {seconds(theirs)}, {error_of(*peers.cart_pole(force_at)):.0e}"
    report.add("a cart-pole's step", mine, peer, theirs / ours, at_least=0.33)


def time_walkers(report):
    ours, theirs = cost(walkers(200)), cost(peers.walkers(200, LEGS, speed_at))
    report.add(
        "200 walkers' step", seconds(ours), f"pymunk {seconds(theirs)}", theirs / ours, at_least=1
    )


def time_calls(report):
    their_calls = peers.calls()
    for (name, work), wanted in zip(calls().items(), (1, 0.5, 0.25), strict=True):
        ours, theirs = cost(work, 0.03), cost(their_calls[name], 0.03)
        report.add(name, seconds(ours), f"pymunk {seconds(theirs)}", theirs / ours, at_least=wanted)


def time_building(report):
    ours, theirs = cost(first_step), cost(lambda: peers.gas(*lattice(3)).step(peers.DT))
    report.add("build and step three", seconds(ours), f"pymunk {seconds(theirs)}", theirs / ours)


def time_restoring(report):
    work, _, world = cart_pole()
    work()
    saved = world.copy()
    ours, plain = cost(lambda: (world.restore(saved), work())), cost(work)
    report.add(
        "restore and step", seconds(ours), f"a step {seconds(plain)}", plain / ours, at_least=1 / 3
    )


def time_colouring(report):
    world = nt.World(nt.Gravity(G=1, method="tree", softening=0.1), nt.Integrator())
    stars = {nt.Position: world.rng.normal(size=(20_000, 3)), nt.Velocity: (0, 0), nt.Mass: 5e-5}
    world.spawn_many(stars | {nt.Color: "sky"})

    def work():
        world.step()
        heat = np.tanh(np.linalg.norm(world.array(nt.Velocity), axis=1))
        world.assign({nt.Color: np.column_stack([heat, 0.5 * heat, 1 - heat])})

    ours, plain = cost(work), cost(world.step)
    report.add(
        "colour 20,000 stars",
        seconds(ours),
        f"a step {seconds(plain)}",
        plain / ours,
        at_least=1 / 1.2,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*")
    only, report = parser.parse_args().only, Report("Edits: time of one call, and error")
    for measure in (
        time_spawning,
        time_cart_pole,
        time_walkers,
        time_calls,
        time_building,
        time_restoring,
        time_colouring,
    ):
        if not only or any(word in measure.__name__ for word in only):
            measure(report)
    report.show()


if __name__ == "__main__":
    main()
