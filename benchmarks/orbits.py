"""Gravity and its integrators beside REBOUND, whose C library runs on one thread."""

import math
from itertools import zip_longest

import attrs
import numba
import numpy as np
import rebound

from harness import Report, best_times, seconds
from newtonia import Force, Gravity, Integrator, Mass, Position, Velocity, World, compiled, energy
from newtonia_demos import figure_eight, solar_system

TINY = 1e-12  # a step so short that the velocity gained from rest shows the force


def world_of(places, motions, masses, *systems, dt=None):
    world = World(*systems, dt=dt)
    world.spawn_many({Position: places, Velocity: motions, Mass: masses})
    return world


def twin_of(world, integrator, theta=None):
    """The same bodies in REBOUND."""
    peer = rebound.Simulation()
    peer.G, peer.integrator, peer.dt = world.system(Gravity).G, integrator, world.dt
    if theta is not None:
        peer.root_size = 2.01 * np.abs(world.array(Position)).max()
        peer.gravity, peer.opening_angle2 = "tree", theta**2
    masses = world.array(Mass)  # any test particles must have been spawned last
    for (x, y, z), (vx, vy, vz), m in zip_longest(*world.arrays(Position, Velocity), masses):
        peer.add(m=m or 0.0, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    if len(masses) < peer.N:
        peer.N_active = len(masses)
    return peer


def motion_in(peer):
    places, motions = np.empty((2, peer.N, 3))
    peer.serialize_particle_data(xyz=places, vxvyvz=motions)
    return places, motions


def compare(report, work, times, errors, **target):
    sides = [f"{seconds(t)}, error {abs(e):.1e}" for t, e in zip(times, errors, strict=True)]
    report.add(work, *sides, times[1] / times[0], **target)


def plummer(count):
    rng = np.random.default_rng(0)
    radius = (rng.uniform(0, 0.999, (count, 1)) ** (-2 / 3) - 1) ** -0.5
    direction = rng.normal(size=(count, 3))
    return radius * direction / np.linalg.norm(direction, axis=1, keepdims=True)


def force_errors(places, *found):
    """Each side's rms relative error on 1,000 bodies, against a sum in NumPy."""
    sample, exact = np.arange(1000), []
    for i in sample:
        apart = np.delete(places, i, axis=0) - places[i]
        exact.append(((apart**2).sum(axis=1) ** -1.5) @ apart / len(places))
    sizes = np.square(exact).sum(axis=1)
    return [math.sqrt((((a[sample] - exact) ** 2).sum(axis=1) / sizes).mean()) for a in found]


def crowd(report, count, method, targets):
    places = plummer(count)
    gravity = Gravity(G=1, method=method)
    world = world_of(places, (0, 0, 0), 1 / count, gravity, Integrator("verlet"), dt=TINY)
    peer = twin_of(world, "leapfrog", theta=0.5 if method == "tree" else None)
    world.step()
    peer.steps(1)
    errors = force_errors(places, world.array(Velocity) / TINY, motion_in(peer)[1] / TINY)
    for threads, target in targets.items():
        numba.set_num_threads(threads)
        times = best_times(world.step, lambda: peer.steps(1), rounds=2 if method == "tree" else 30)
        work = f"{method}, {count:,} bodies, {threads} thread(s), per step"
        compare(report, work, times, errors, at_least=target)


def race(report, work, world, peer, duration, steps=None, **target):
    """Run both for ten times a duration, of so many fixed steps if given. Show energy errors."""
    start = peer.energy()
    times = best_times(
        lambda: world.run(duration),
        lambda: peer.steps(steps) if steps else peer.integrate(peer.t + duration),
        rounds=10,
    )
    errors = energy(world).error / start, peer.energy() / start - 1
    compare(report, work, [time / (steps or 1) for time in times], errors, **target)


def three_bodies(report):
    world, steps = figure_eight.build(), 1_000_000
    world.system(Integrator).method, world.dt = "verlet", 1 / 1024
    world.copy().step()
    work, peer = "three bodies, Verlet and leapfrog, per step", twin_of(world, "leapfrog")
    race(report, work, world, peer, steps * world.dt, steps, at_least=0.8)


def planets(report):
    world = solar_system.build(moon=False, method="radau")
    world.copy().step()
    work = "Sun and eight planets, radau and IAS15, per century"
    race(report, work, world, twin_of(world, "ias15"), 36_525, at_least=1)


@attrs.define
class Halo(Force):
    """A pull towards the origin, as inside a uniform halo of dark matter."""

    strength: float

    def force(self, bodies, time):
        return -self.strength * bodies.mass[:, None] * bodies.position


@attrs.define
class CompiledHalo(Force):
    strength: float

    @compiled
    def force(self, bodies, time):
        return -self.strength * bodies.mass[:, None] * bodies.position


def users_force(report, work, halo, target):
    """The error is the distance from a run with error control, after the first 2,000 steps."""
    rng, dt, steps = np.random.default_rng(0), 1 / 2048, 2000
    bodies = rng.normal(size=(10, 3)), rng.normal(size=(10, 3)), 0.01
    world = world_of(*bodies, Gravity(G=1), halo, Integrator("verlet"), dt=dt)
    exact = world_of(*bodies, Gravity(G=1), Halo(halo.strength), Integrator("radau"))
    peer, strength = twin_of(world, "leapfrog"), halo.strength
    particles = list(peer.particles)

    def pull(_):
        for particle in particles:
            particle.ax -= strength * particle.x
            particle.ay -= strength * particle.y
            particle.az -= strength * particle.z

    peer.additional_forces = pull
    for side in (world, exact):
        side.run(steps * dt)
    peer.steps(steps)
    ends = world.array(Position), motion_in(peer)[0]
    errors = [np.abs(end - exact.array(Position)).max() for end in ends]
    times = best_times(lambda: world.run(10 * steps * dt), lambda: peer.steps(10 * steps))
    compare(report, work, [time / (10 * steps) for time in times], errors, at_least=target)


if __name__ == "__main__":
    report = Report("Orbits: speed as a multiple of REBOUND's")
    crowd(report, 4096, "direct", {1: 2.5, 2: 4.5})
    crowd(report, 100_000, "tree", {1: 4, 2: 4})
    three_bodies(report)
    planets(report)
    users_force(report, "ten bodies, a @compiled force, per step", CompiledHalo(1.0), 10)
    users_force(report, "ten bodies, a NumPy force, per step", Halo(1.0), 0.7)
    report.show()
