"""The solvers' kernels on rows that no joint or contact made, against NumPy and SciPy."""

import math

import numpy as np
import pytest
from scipy.optimize import nnls

from newtonia import Integrator, Mass, Position, Velocity, World
from newtonia.core.jit import Hook, Vec, as_python, call, kernel
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.plan.state import State
from newtonia.core.world.access import simulation_of
from newtonia.systems.collision.manifold import POINT
from newtonia.systems.constraints.build import build_problem, build_rows
from newtonia.systems.constraints.gauss_seidel import sweep
from newtonia.systems.constraints.rows import (
    END,
    EQUALITY,
    FRICTION,
    MOTION,
    ONE_SIDED,
    ROW,
    SLIDING,
    add_end,
    add_row,
    set_gradient,
)
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import SMALLEST_PIVOT
from newtonia.systems.islands.graph import NODE
from newtonia.systems.joints.joint import JOINT
from newtonia.systems.substeps import stepper, sweeps, table


@kernel
def run_hook(hook: Hook, state: State) -> float:
    return call(hook, state, 0.0)


class Bench:
    """Point masses, with a row for each row of J. A row may move any number of them."""

    def __init__(self, masses, jacobian, kinds, offsets):
        self.world = World(Integrator())
        self.world.spawn_many(
            {Position: np.zeros((len(masses), 3)), Velocity: (0, 0), Mass: masses}
        )
        self.state = state = simulation_of(self.world).engine.ready().state
        self.rows = rows = build_rows(state)
        rows.inverse_mass[:] = state.inverse_mass
        rows.bodies[:], rows.body_count = range(len(masses)), len(masses)
        self.jacobian, self.offsets = np.array(jacobian, float), np.array(offsets, float)
        for r, (gradient, kind) in enumerate(zip(self.jacobian, kinds, strict=True)):
            this = as_python(add_row)(rows, kind, r, 0)
            this.used, this.offset = True, offsets[r]
            this.least_pivot, this.weight = SMALLEST_PIVOT, 0
            for body, part in enumerate(gradient.reshape(-1, 3)):
                if part.any():
                    end = as_python(add_end)(rows, state, this, body, 0)
                    this.weight += as_python(set_gradient)(
                        rows, state, end, Vec(*part), Vec(0, 0, 0)
                    )
        self.table = rows.table[: rows.count]
        self.matrix = self.jacobian / np.repeat(masses, 3) @ self.jacobian.T
        self.problem = build_problem(rows, state)
        self.problem.most_work, self.problem.load = math.inf, np.abs(offsets).max()

    def make_friction(self, r, normal, width, mu):
        self.table["normal"][r : r + width], self.table["width"][r] = normal, width
        for field in ("static", "kinetic", "limit"):
            self.table[field][r : r + width] = mu

    def run(self, *hooks):
        return [run_hook(getattr(self.problem, name), self.state) for name in hooks][-1]

    def solve(self):
        assert self.run("select", "solve") == 1
        return self.table["force"].copy()

    def rates(self):
        return self.matrix @ self.table["force"] + self.offsets


def random_rows(seed, count, bodies=8):
    """Each moves one to three bodies."""
    rng, jacobian = np.random.default_rng(seed), np.zeros((count, bodies, 3))
    for gradient in jacobian:
        moved = rng.choice(bodies, rng.integers(1, 4), replace=False)
        gradient[moved] = rng.normal(size=(len(moved), 3))
    return 10 ** rng.uniform(-1, 1, bodies), jacobian.reshape(count, -1), rng.normal(size=count)


@pytest.mark.parametrize("seed", range(5))
def test_equalities_are_solved_as_numpy_solves_them(seed):
    masses, jacobian, offsets = random_rows(seed, 12)
    bench = Bench(masses, jacobian, [EQUALITY] * 12, offsets)
    assert bench.solve() == pytest.approx(np.linalg.solve(bench.matrix, -offsets), rel=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_one_sided_rows_are_solved_as_non_negative_least_squares(seed):
    masses, jacobian, offsets = random_rows(seed, 14)
    bench = Bench(masses, jacobian, [ONE_SIDED] * 14, offsets)
    factor = np.linalg.cholesky(bench.matrix)
    expected = nnls(factor.T, -np.linalg.solve(factor, offsets))[0]
    assert bench.solve() == pytest.approx(expected, rel=1e-8, abs=1e-10)


@pytest.mark.parametrize("seed", range(5))
def test_redundant_rows_are_found_and_the_rest_hold_them_all(seed):
    masses, jacobian, _ = random_rows(seed, 6)
    mixes = np.random.default_rng(seed).normal(size=(3, 6))
    jacobian = np.random.default_rng(seed).permutation(np.vstack([jacobian, mixes @ jacobian]))
    bench = Bench(masses, jacobian, [EQUALITY] * 9, jacobian @ np.arange(24.0))
    bench.run("select", "drop_redundant")
    assert (bench.table["least_pivot"] == LEFT_OUT).sum() == 3
    bench.solve()
    assert bench.rates() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("push", [0.3, 0.49, 0.51, 5])
@pytest.mark.parametrize("heading", [0, 0.7, 4])
def test_friction_is_the_same_in_every_direction(push, heading):
    along = np.array([math.cos(heading), math.sin(heading)])
    bench = Bench([1.0], np.eye(3), [ONE_SIDED, FRICTION, FRICTION], [-1, *push * along])
    bench.make_friction(1, 0, 2, 0.5)
    assert bench.solve() == pytest.approx([1, *-min(push, 0.5) * along], abs=1e-10)


def test_sliding_friction_changes_the_normal_force_that_it_is_coupled_to():
    bench = Bench([2.0], [(0, 1, 0), (1, 0.5, 0)], [ONE_SIDED, FRICTION], [-1, 0])
    bench.make_friction(1, 0, 1, 0.8)
    bench.table["mode"][1], bench.table["heading"][1] = SLIDING, -1
    normal = 2 / (1 - 0.8 * 0.5)
    assert bench.solve() == pytest.approx([normal, -0.8 * normal], rel=1e-10)


@pytest.mark.parametrize(("limit", "expected"), [(1, 1), (9, 1.4)])
def test_a_bounded_motor_drives_a_row_over_three_bodies(limit, expected):
    """The motor wants x₀″ = 1. The other row is a differential: x₀″ = x₁″ + x₂″."""
    jacobian = [(1, 0, 0, 0, 0, 0, 0, 0, 0), (-1, 0, 0, 1, 0, 0, 1, 0, 0)]
    bench = Bench([1.0, 2 / 3, 1.0], jacobian, [FRICTION, EQUALITY], [-1, 0])
    bench.make_friction(0, -1, 1, limit)
    motor, coupling = bench.solve()
    assert motor == pytest.approx(expected)
    assert coupling == pytest.approx(motor * 0.4 / 1.4)


def test_sweeps_approach_the_exact_answer():
    masses, jacobian, offsets = random_rows(0, 6)
    exact, swept = (Bench(masses, jacobian, [ONE_SIDED] * 6, offsets) for _ in range(2))
    changes = [sweep(swept.rows, np.arange(6, dtype=np.uint32), 1.0) for _ in range(200)]
    assert changes[0] > 0.1 > 1e-12 > changes[-1]
    assert swept.table["force"] == pytest.approx(exact.solve(), abs=1e-10)


def test_the_time_to_close_is_the_first_falling_root():
    assert time_to_close(1.0, 0.0, -2.0) == 1
    assert time_to_close(0.0, 3.0, -2.0) == 3
    assert time_to_close(2.0, -3.0, 2.0) == 1
    assert time_to_close(3.0, -3.0, 2.0) == math.inf


def test_no_field_is_hidden_by_numpy_when_kernels_run_as_plain_python():
    for shape in (
        ROW,
        END,
        MOTION,
        POINT,
        JOINT,
        NODE,
        *(table.PAIR, table.POINT),
        *(stepper.BODY, stepper.LINK, stepper.ENTRY),
        *(sweeps.SOLID_MANIFOLDS, sweeps.SOLID_POINTS),
    ):
        assert not set(shape.dtype.names) & set(dir(np.record))
