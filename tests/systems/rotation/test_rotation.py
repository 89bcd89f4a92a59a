"""Spinning bodies: the exact method, torques, and the teaching schemes."""

import math

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from newtonia import (
    AngularVelocity,
    Fixed,
    Force,
    Inertia,
    Integrator,
    Orientation,
    RigidRotation,
    SceneError,
    SceneWarning,
    SimulationError,
    World,
    angular_momentum,
    energy,
)
from systems.joints.scenes import bob

SCHEMES = [("auto", False), ("euler", False), ("momentum", False), ("momentum", True)]


def spinning(inertia, omega, *options, dt=None):
    world = World(RigidRotation(*options), dt=dt)
    return world, world.spawn(inertia, AngularVelocity(*omega))


def in_body(block):
    return block[Orientation].matrix.T @ block[AngularVelocity].vector


def tensor(matrix):
    return Inertia(*np.diag(matrix), matrix[0, 1], matrix[0, 2], matrix[1, 2])


def test_a_block_flips_at_the_times_that_jacobis_functions_give():
    world, block = spinning(Inertia(1, 2, 3), (0.01, 2, 0))
    for flip, sign in enumerate((1, -1, 1)):
        assert world.run(20, until=lambda sign=sign: sign * in_body(block)[1] <= 0)
        assert world.time == pytest.approx(5.789012802152262 + flip * 11.578025604304525, rel=1e-10)
    world.run(100 - world.time)
    expected = [-4.3334873198619614e-06, 0.4996881503287447, 0.15740576378882923, -0.85178352762208]
    assert block[Orientation].quaternion == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("angle", [1e-9, 0.03, 0.033, 3])
def test_a_steady_spin_turns_through_the_right_angle_however_small(angle):
    world, block = spinning(Inertia(1), (0, 0, angle), dt=1)
    world.step()
    expected = [math.cos(angle / 2), 0, 0, math.sin(angle / 2)]
    assert block[Orientation].quaternion == pytest.approx(expected, rel=1e-15, abs=0)


def test_energy_and_angular_momentum_last_ten_thousand_seconds():
    world, block = spinning(Inertia(1, 2, 3), (0.01, 2, 0))
    world.run(10_000)
    assert energy(world).total == pytest.approx(4.00005, rel=1e-12)
    assert angular_momentum(world).tolist() == [0.01, 4, 0]
    from_the_motion = block[Orientation].matrix @ (in_body(block) * [1, 2, 3])
    assert from_the_motion == pytest.approx([0.01, 4, 0], abs=1e-14)


@given(st.integers(0, 10**6), st.sampled_from([None, 0.01, 3.0]))
def test_any_tensor_follows_eulers_equations_whatever_the_step(seed, dt):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(4, 3)) * rng.uniform(0, 1, 3) ** 2
    matrix, omega = (points**2).sum() * np.eye(3) - points.T @ points, rng.normal(size=3)

    def rate(_, y):
        spin, axes = y[:3], y[3:].reshape(3, 3)
        return [*np.linalg.solve(matrix, np.cross(matrix @ spin, spin)), *np.cross(axes, spin).flat]

    end = solve_ivp(rate, (0, 3), [*omega, *np.eye(3).flat], "DOP853", rtol=1e-11, atol=1e-11).y
    world, block = spinning(tensor(matrix), omega, dt=dt)
    world.run(3)
    assert block[Orientation].matrix.ravel() == pytest.approx(end[3:, -1], abs=1e-8)


def test_a_faint_tumble_does_not_lengthen_the_step():
    world, _ = spinning(Inertia(3, 4, 5), (1e-9, 2e-9, 0))
    assert world.dt == 1 / 60


@pytest.mark.parametrize(("rate", "moment"), [(1e-6, 1e30), (1, 1), (1e13, 1e-46)])
@pytest.mark.parametrize("turns_per_step", [1 / 32, 50])
def test_a_symmetric_body_wobbles_about_its_angular_momentum(rate, moment, turns_per_step):
    dt = turns_per_step * math.tau / rate
    world, ball = spinning(Inertia(3 * moment, 5 * moment, 5 * moment), (rate, 0, rate / 4), dt=dt)
    world.run(1000 / rate)
    nose = Rotation.from_rotvec(np.array([3, 0, 5 / 4]) / 5 * 1000).apply([1, 0, 0])
    assert ball[Orientation].matrix[:, 0] == pytest.approx(nose, abs=1e-11)


@pytest.mark.parametrize("tilt", [(0, 0, 0), (0.3, 0.5, -0.2)])
def test_a_thin_rod_turns_only_across_its_length(tilt):
    axes = Rotation.from_rotvec(tilt).as_matrix()
    world, rod = spinning(tensor(axes @ np.diag([0, 2, 2]) @ axes.T), axes @ [5, 0, 1])
    world.run(1)
    assert rod[Orientation].matrix @ axes[:, 0] == pytest.approx(
        axes @ [math.cos(1), math.sin(1), 0]
    )
    assert energy(world).total == pytest.approx(1, rel=1e-12)


@pytest.mark.parametrize(("method", "correct"), SCHEMES)
def test_a_flat_body_stays_flat_and_turns_steadily(method, correct):
    world, plate = spinning(Inertia(1, 2, 3, xy=0.7), (3,), method, correct)
    world.run(10)
    assert plate[Orientation].angle == pytest.approx(math.remainder(30, math.tau), abs=1e-11)
    assert plate[Orientation].quaternion[1:3].tolist() == [0, 0]


@pytest.mark.filterwarnings("ignore:.*is Fixed, so its velocity is ignored")
def test_a_fixed_body_does_not_spin():
    world, block = spinning(Inertia(1), (3,))
    block[Fixed] = Fixed()
    world.run(1)
    assert block[Orientation].angle == 0


def test_each_teaching_scheme_drifts_in_its_own_way():
    drifts = {}
    for scheme in SCHEMES:
        world, _ = spinning(Inertia(1, 2, 3), (0.01, 2, 0), *scheme)
        world.run(60)
        moved = math.dist(angular_momentum(world), (0.01, 4, 0)) / 4
        drifts[scheme] = energy(world).error / 4.00005, moved
    assert min(drifts["euler", False]) > 0.01
    assert drifts["momentum", False][0] > 0.1
    assert drifts["momentum", False][1] == drifts["momentum", True][1] == 0
    assert abs(drifts["momentum", True][0]) < 1e-11


@pytest.mark.parametrize("nudge", [0, 1e-15, 1e-9, 1e-5])
@pytest.mark.parametrize("axis", [0, 2])
def test_the_correction_copes_with_momentum_along_omega(axis, nudge):
    world, block = spinning(Inertia(1, 2, 3), (0,), "momentum", True)
    block[Orientation] = Orientation(1, (1, 2, 3))
    spin = 2 * np.eye(3)[axis] + [0, nudge, 0]
    block[AngularVelocity].vector = block[Orientation].matrix @ spin
    world.run(5)
    assert in_body(block) == pytest.approx(spin, abs=3 * nudge + 1e-12)
    assert abs(energy(world).error) < 1e-11


@attrs.define
class Motor(Force):
    requires = (Inertia,)

    def torque(self, bodies, time):
        twist = np.zeros_like(bodies.position)
        twist[:, 2] = 6 * time
        return twist


@pytest.mark.parametrize(
    ("turning", "moving", "within"),
    [("auto", method, 1e-11) for method in ("auto", "fehlberg", "radau", "rk4", "yoshida")]
    + [("auto", method, 1e-2) for method in ("euler", "symplectic-euler", "verlet")]
    + [("euler", "auto", 1e-2), ("momentum", "auto", 1e-2)],
)
def test_a_users_torque_spins_a_body_up(turning, moving, within):
    world = World(Motor(), RigidRotation(turning), Integrator(moving), dt=1 / 500)
    wheel = bob(world, 0, 0, Inertia(2))
    world.run(1)
    assert wheel[AngularVelocity].z == pytest.approx(1.5, abs=within)
    assert wheel[Orientation].angle == pytest.approx(0.5, abs=within)
    assert energy(world).supplied == pytest.approx(2.25, abs=2 * within)


def test_a_torque_with_no_integrator_is_doubted():
    world = World(Motor(), RigidRotation())
    bob(world, 0, 0, Inertia(2))
    with pytest.warns(SceneWarning) as caught:
        world.step()
    assert any("torque" in str(warning.message) for warning in caught)


def test_bad_input():
    with pytest.raises(SceneError, match="Did you mean 'momentum'"):
        RigidRotation("momentun")
    world, _ = spinning(Inertia(1, 2, 3), (1e9, 1e9, 0), dt=1)
    with pytest.raises(SimulationError, match="shorter dt"):
        world.step()
