"""A user's pair force on 10,000 atoms, beside the same written by hand with NumPy and SciPy."""

import numpy as np
from scipy.spatial import KDTree

from harness import Report, best_times, seconds
from newtonia import Integrator, Mass, PairForce, Position, Velocity, World, compiled, energy

CUTOFF, SKIN, DT, STEPS = 2.5, 0.5, 0.004, 50


def push(r):
    s2 = 1 / (r * r)
    s6 = s2 * s2 * s2
    return 24 * s6 * (2 * s6 - 1) / r


def stored(r):
    return 4 * (r**-12 - r**-6 - CUTOFF**-12 + CUTOFF**-6)


class Atoms(PairForce):
    cutoff = CUTOFF

    def force(self, a, b, r):
        return push(r)

    def potential(self, a, b, r):
        return stored(r)


class CompiledAtoms(Atoms):
    @compiled
    def force(self, a, b, r):
        return push(r)


class ByHand:
    """Verlet, with a list of neighbours that is made again when an atom has moved half a skin."""

    def __init__(self, x, v):
        self.x, self.v, self.listed_at = x.copy(), v.copy(), np.inf
        self.a = self.forces()

    def pairs(self):
        if not np.linalg.norm(self.x - self.listed_at, axis=1).max() < SKIN / 2:
            found = KDTree(self.x).query_pairs(CUTOFF + SKIN, output_type="ndarray")
            (self.i, self.j), self.listed_at = found.T.copy(), self.x.copy()
        apart = self.x.take(self.i, axis=0) - self.x.take(self.j, axis=0)
        return apart, np.sqrt(np.einsum("ij,ij->i", apart, apart))

    def forces(self):
        apart, r = self.pairs()
        parts, count = apart.T * (push(r) / r * (r < CUTOFF)), len(self.x)
        sums = [np.bincount(self.i, f, count) - np.bincount(self.j, f, count) for f in parts]
        return np.column_stack(sums)

    def run(self):
        for _ in range(STEPS):
            self.v += self.a * (DT / 2)
            self.x += self.v * DT
            self.a = self.forces()
            self.v += self.a * (DT / 2)

    def energy(self):
        _, r = self.pairs()
        return stored(r[r < CUTOFF]).sum() + (self.v**2).sum() / 2


def race(report, work, force, shape):
    x = 1.12 * np.indices(shape).reshape(len(shape), -1).T
    v = np.random.default_rng(0).normal(size=x.shape)
    world, peer = World(force, Integrator(), dt=DT), ByHand(x, v)
    world.spawn_many({Position: x, Velocity: v, Mass: 1})
    start = peer.energy()
    times = best_times(lambda: world.run(STEPS * DT), peer.run, rounds=3)
    errors = abs(energy(world).error / start), abs(peer.energy() / start - 1)
    sides = [f"{seconds(t / STEPS)}, error {e:.1e}" for t, e in zip(times, errors, strict=True)]
    report.add(f"{len(x):,} atoms in {len(shape)}D, {work}, per step", *sides, times[1] / times[0])


if __name__ == "__main__":
    report = Report("Lennard-Jones atoms: speed as a multiple of NumPy's with SciPy's k-d tree")
    for shape in ((100, 100), (20, 20, 25)):
        race(report, "plain", Atoms(), shape)
        race(report, "@compiled", CompiledAtoms(), shape)
    report.show()
