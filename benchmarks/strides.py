"""Scenes whose dt is far shorter than their motion needs, and rules that edit at every step.

python benchmarks/strides.py
"""

import gc
import math
import time
import tracemalloc
from functools import partial

import numpy as np
from scipy.integrate import solve_ivp

import newtonia as nt
from harness import Report, best_of, seconds

G, MASS, DRAG, FALL = 9.81, 3.7e-15, 3.4e-10, 30.0


def timed(work):
    began = time.process_time()
    found = work()
    return {"seconds": time.process_time() - began, "found": found}


def drop():
    world = nt.World(nt.Gravity(field=(0, -G)), nt.Drag(linear=DRAG), nt.Integrator())
    body = world.spawn(nt.Position(0, 0), nt.Velocity(0, 0), nt.Mass(MASS))
    world.run(FALL)
    return body[nt.Position].y


def drop_by_scipy():
    def rate(_, y):
        return y[1], -G - DRAG / MASS * y[1]

    # Its default absolute tolerance, 1e-6, is a hundredth of the drop's speed.
    return solve_ivp(rate, (0, FALL), (0, 0), "Radau", rtol=1e-10, atol=1e-14).y[0, -1]


def millikan(report):
    tau = MASS / DRAG
    runs = best_of(partial(timed, drop), partial(timed, drop_by_scipy))
    errors = [abs(run["found"] / (-G * tau * (FALL - tau)) - 1) for run in runs]
    sides = [f"{seconds(r['seconds'])}, error {e:.0e}" for r, e in zip(runs, errors, strict=True)]
    ratio = runs[1]["seconds"] / runs[0]["seconds"]
    report.add("Millikan's drop, built and run, beside SciPy's Radau", *sides, ratio, at_least=1)


def net(dt, side=12):
    world = nt.World(nt.Gravity(field=(0, -G)), nt.Springs(), nt.Integrator(), dt=dt)
    knots = {}
    for i, j in np.ndindex(side, side):
        held = nt.Fixed() if i == 0 and j in (0, side - 1) else nt.Velocity(0, 0)
        knots[i, j] = world.spawn(nt.Position(0.1 * j, -0.1 * i), nt.Mass(0.05), held)
    for (i, j), knot in knots.items():
        for other in (knots.get((i + 1, j)), knots.get((i, j + 1))):
            if other is not None:
                world.spawn(nt.Spring(knot, other, 200, damping=5))
    return {**timed(lambda: world.run(4)), "error": abs(nt.energy(world).error)}


def damped_net(report):
    runs = best_of(partial(net, None), partial(net, 1 / 30))
    sides = [f"{seconds(run['seconds'])}, error {run['error']:.0e} J" for run in runs]
    ratio = runs[0]["seconds"] / runs[1]["seconds"]
    report.add("A damped net at the default dt, beside dt=1/30", *sides, ratio, at_most=1.5)


class Coulomb(nt.PairForce):
    def force(self, a, b, r):
        return 1 / r**2

    def potential(self, a, b, r):
        return 1 / r


def distant_charge(report):
    world = nt.World(Coulomb(), nt.Integrator())
    world.spawn(nt.Position(0, 0), nt.Mass(1), nt.Fixed())
    world.spawn(nt.Position(-1e5, 1), nt.Velocity(2, 0), nt.Mass(1))
    spent = timed(lambda: world.run(1e5))["seconds"]
    ours = f"{seconds(spent)}, error {abs(nt.energy(world).error) / 2:.0e}"
    report.add("A charge flies for 1e5 s under a plain PairForce", ours, "", spent, at_most=10)


EDITS = {
    "velocity": lambda world, body, spring, x: setattr(body[nt.Velocity], "y", x),
    "mass": lambda world, body, spring, x: setattr(body[nt.Mass], "value", x),
    "stiffness": lambda world, body, spring, x: setattr(spring[nt.Spring], "stiffness", 20 * x),
    "system's field": lambda world, body, spring, x: setattr(world.system(nt.Drag), "linear", x),
}


def edited(what, count):
    class Edit(nt.System):
        def process(self, dt):
            EDITS[what](world, bodies[0], spring, 1 + 0.5 * math.sin(world.time))

    world = nt.World(nt.Gravity(field=(0, -G)), nt.Springs(), nt.Drag(1), nt.Integrator(), Edit())
    places = np.column_stack([np.arange(count) + 1.0, np.zeros(count)])
    bodies = world.spawn_many({nt.Position: places, nt.Velocity: (0, 0), nt.Mass: 1})
    spring = world.spawn(nt.Spring(bodies[0], (0, 0), 20))
    world.step()
    return world


def cost_of_edits(what, count, steps):
    world = edited(what, count)
    spent = timed(lambda: [world.step() for _ in range(steps)])["seconds"]
    return {"seconds": spent / steps, "error": abs(nt.energy(world).error / nt.energy(world).total)}


def growth(what):
    """In bytes a step, among 100,000 bodies."""
    world, held = edited(what, 100_000), []
    tracemalloc.start()
    for _ in range(3):
        for _ in range(20):
            world.step()
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    return (held[2] - held[1]) / 20


def edits(report):
    for count, steps in ((10, 1000), (100_000, 20)):
        runs = best_of(*(partial(cost_of_edits, what, count, steps) for what in EDITS))
        sides = [f"{seconds(run['seconds'])}, error {run['error']:.0e}" for run in runs]
        for what, run, side in list(zip(EDITS, runs, sides, strict=True))[1:]:
            work = f"A rule sets a {what} among {count:,} bodies, beside a velocity"
            side += f", {growth(what):+.0f} bytes a step" if count > 10 else ""
            report.add(work, side, sides[0], run["seconds"] / runs[0]["seconds"], at_most=2)


def main():
    report = Report("Strides and edits: processor time")
    for measure in (millikan, damped_net, distant_charge, edits):
        measure(report)
    report.show()


if __name__ == "__main__":
    main()
