"""Machines with motors: a driven slider-crank beside Exudyn, and a car on a rough floor.

    python benchmarks/machines.py [--peer-python PATH]

Name an interpreter that has exudyn. It runs in a process of its own, through machines_peers.py.
"""

import argparse
import math
import sys
from functools import partial

import numpy as np
from scipy.integrate import solve_ivp

import newtonia as nt
from harness import Report, best_of, run_peer, seconds
from islands import G, timed_run, yard

# A uniform crank of 1 kg, a massless rod, and a piston of 2 kg.
CRANK, ROD, PISTON, DURATION = 0.1, 0.3, 2.0, 10.0
DRIVES = {"speed": 10.0, "torque": 0.6}
MOST_STEPS = 640_000
EARTH_SPIN = 7.292e-5


def piston_at(angle):
    """x, and its first two derivatives by the angle."""
    s, c = math.sin(angle), math.cos(angle)
    root = math.sqrt(ROD**2 - (CRANK * s) ** 2)
    lean = CRANK**2 * s * c / root
    bend = -CRANK * c - (CRANK**2 * (c * c - s * s) + lean**2) / root
    return CRANK * c + root, -CRANK * s - lean, bend


def exact(drive):
    """The piston's place and velocity at the end, from Lagrange's equation for the crank."""

    def rate(time, y):
        _, slope, bend = piston_at(y[0])
        torque = DRIVES["torque"] * math.cos(time) - G * CRANK / 2 * math.cos(y[0])
        return y[1], (torque - PISTON * slope * bend * y[1] ** 2) / (
            CRANK**2 / 3 + PISTON * slope**2
        )

    angle, spin = DRIVES["speed"] * DURATION, DRIVES["speed"]
    if drive == "torque":
        found = solve_ivp(rate, (0, 1), (0, DRIVES["speed"]), "DOP853", rtol=1e-13, atol=1e-13)
        angle, spin = found.y[:, -1]
    x, slope, _ = piston_at(angle)
    return x, slope * spin


def duration_of(drive):
    return DURATION if drive == "speed" else 1.0


def slider_crank(drive):
    systems = nt.Gravity(field=(0, -G)), nt.Joints(), nt.RigidRotation()
    world = nt.World(*systems, nt.Integrator())
    spin = DRIVES["speed"]
    moving = nt.Velocity(0, spin * CRANK / 2), nt.AngularVelocity(spin)
    crank = world.spawn(nt.Position(CRANK / 2, 0), *moving, nt.Mass(1), nt.Inertia.rod(1, CRANK))
    piston = world.spawn(nt.Position(CRANK + ROD, 0), nt.Velocity(0, 0), nt.Mass(PISTON))
    setting = spin if drive == "speed" else lambda time: DRIVES["torque"] * math.cos(time)
    world.spawn(nt.Hinge(crank, at=(0, 0)), nt.Motor(**{drive: setting}))
    world.spawn(nt.Rod(crank, piston, at_a=(CRANK / 2, 0)))
    world.spawn(nt.Slider(piston, axis=(1, 0)))
    spent = timed_run(world, duration_of(drive))
    return {"seconds": spent, "piston": (piston[nt.Position].x, piston[nt.Velocity].x)}


def beside_exudyn(report, options, drive):
    """Exudyn's steps are doubled until it is within a millionth, or as near as Newtonia is."""
    x, v = exact(drive)

    def error(run):
        found = run["piston"]
        return max(abs(found[0] - x) / CRANK, abs(found[1] - v) / (CRANK * DRIVES["speed"]))

    scene = {"crank": CRANK, "rod": ROD, "piston": PISTON, "drive": drive, "steps": 625, **DRIVES}
    scene["duration"] = duration_of(drive)
    peer = partial(run_peer, options.peer_python, "machines_peers.py", "exudyn", scene)
    wanted = max(error(slider_crank(drive)), 1e-6)
    while error(peer()) > wanted and scene["steps"] < MOST_STEPS:
        scene["steps"] *= 2
    theirs, ours = best_of(peer, partial(slider_crank, drive))
    sides = [f"{seconds(run['seconds'])}, error {error(run):.0e}" for run in (ours, theirs)]
    work = f"A slider-crank driven by a {drive} for {duration_of(drive):g} s"
    ratio = theirs["seconds"] / ours["seconds"]
    report.add(work, sides[0], f"{sides[1]}, {scene['steps']:,} steps", ratio, at_least=20)


class Coriolis(nt.Force):
    def force(self, bodies, time):
        return -2 * bodies.mass[:, None] * np.cross((0, EARTH_SPIN, 0), bodies.velocity)


def foucault():
    """At the pole, where its plane turns with the sky."""
    world = nt.World(nt.Gravity(field=(0, -G)), Coriolis(), nt.Joints(), nt.Integrator())
    bob = world.spawn(nt.Position(0.1, -math.sqrt(67**2 - 0.01)), nt.Velocity(0, 0, 0), nt.Mass(28))
    world.spawn(nt.Rod(bob, (0, 0)))
    spent = timed_run(world, 3600)
    world.run(20, until=lambda: bob[nt.Position].x * bob[nt.Velocity].x < 0)
    turned = math.atan(bob[nt.Position].z / bob[nt.Position].x)
    return {"seconds": spent, "error": abs(abs(turned) / (EARTH_SPIN * world.time) - 1)}


def drive_car():
    world = yard(1, nt.WallBounce(bottom=0, restitution=0), nt.Joints())
    at_rest, shape = nt.Velocity(0, 0), (nt.Box(2, 0.2), nt.Inertia.box(50, 2, 0.2))
    body = world.spawn(nt.Position(0, 0.5), at_rest, nt.Mass(50), *shape)
    for x in (-0.8, 0.8):
        disc = nt.Radius(0.3), nt.Inertia.disc(2, 0.3)
        wheel = world.spawn(nt.Position(x, 0.3), at_rest, nt.Mass(2), *disc)
        world.spawn(nt.Hinge(wheel, body, at=(x, 0.3)), nt.Motor(torque=-5))
    spent = timed_run(world, DURATION)
    return {"seconds": spent, "error": abs(body[nt.Velocity].x / (DURATION * 10 / 0.3 / 56) - 1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", default=sys.executable)
    options, report = parser.parse_args(), Report("Machines: processor time")
    for drive in DRIVES:
        beside_exudyn(report, options, drive)
    (car,) = best_of(drive_car)
    ours = f"{seconds(car['seconds'])}, error {car['error']:.0e}"
    work = "A car with two motors on a rough floor for 10 s, beside real time"
    report.add(work, ours, "10 s", DURATION / car["seconds"], at_least=50)
    swing = foucault()
    ours = f"{seconds(swing['seconds'])}, error {swing['error']:.0e}"
    work = "An hour of Foucault's pendulum under a Force in Python, beside real time"
    report.add(work, ours, "3,600 s", 3600 / swing["seconds"], at_least=360)
    report.show()


if __name__ == "__main__":
    main()
