"""The Gauss–Radau method, on orbits and on awkward forces."""

import math

import attrs
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from builders import one_body, star
from newtonia import (
    AngularVelocity,
    Drag,
    Force,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Orientation,
    Position,
    RigidRotation,
    SceneWarning,
    SimulationError,
    Velocity,
    World,
    energy,
    load,
    orbit,
    record,
    save,
)
from newtonia.systems.integrator.radau_curve import END, NODES, tables


@attrs.define
class Push(Force):
    """Along x, as `law(x, v, time)`."""

    law: object

    def force(self, bodies, time):
        push = np.zeros_like(bodies.position)
        push[:, 0] = self.law(bodies.position[:, 0], bodies.velocity[:, 0], time)
        return push


def pushed(law, x=0.0, v=0.0, dt=0.5):
    return one_body(Push(law), Integrator("radau"), x=x, v=v, dt=dt)


def comet(*systems, **options):
    world, _ = star(*systems, method="radau", **options)
    return world, world.spawn(Position(1, 0), Velocity(0, 0.3), Mass(1))


def test_the_nodes_integrate_every_power_up_to_the_fourteenth():
    def integral(power):
        g = [node**power for node in NODES]
        for j in range(END):
            g[j + 1 :] = [(g[k] - g[j]) / (NODES[k] - NODES[j]) for k in range(j + 1, END + 1)]
        return tables()["once"][END] @ g

    assert [integral(n) * (n + 1) for n in range(15)] == pytest.approx([1] * 15, abs=1e-14)
    assert abs(integral(15) * 16 - 1) > 1e-9


def test_a_force_that_depends_on_velocity_and_time():
    def law(x, v, time):
        return -x + 0.8 * (1 - x**2) * v + math.sin(1.3 * time)

    world, body = pushed(law, x=1)
    world.run(10)
    exact = solve_ivp(
        lambda t, y: [y[1], law(*y, t)], (0, 10), [1, 0], "DOP853", rtol=1e-13, atol=1e-14
    )
    assert [body[Position].x, body[Velocity].x] == pytest.approx(exact.y[:, -1], abs=1e-11)
    assert abs(energy(world).error) < 1e-12


@pytest.mark.parametrize("start", [0.003, 0.21, 0.37, 0.495, 0.5])
@pytest.mark.parametrize("v", [0, 1])
def test_a_jump_is_found_wherever_it_falls_in_a_step(start, v):
    world, body = pushed(lambda x, v, time: 2.0 * (time > start), v=v)
    world.run(1)
    assert body[Position].x == pytest.approx(v + (1 - start) ** 2, abs=1e-11)


def test_a_kink():
    """Free flight for one unit of time, half a swing against a spring, and free flight back."""
    world, body = pushed(lambda x, v, time: -np.maximum(x, 0), x=-1, v=1, dt=0.7)
    world.run(2 + math.pi)
    assert [body[Position].x, body[Velocity].x] == pytest.approx([-1, -1], abs=1e-11)


def test_stiff_drag():
    world = World(Gravity(field=(0, -10)), Drag(linear=300), Integrator("radau"), dt=0.5)
    body = world.spawn(Position(0, 0), Velocity(3, 0), Mass(1))
    world.run(1)
    assert body[Position].vector == pytest.approx([0.01, -(1 - 1 / 300) / 30, 0], rel=1e-11)
    assert abs(energy(world).error) < 1e-12


def test_a_torque():
    class Twist(Force):
        def force(self, bodies, time):
            return np.zeros_like(bodies.position)

        def torque(self, bodies, time):
            return np.tile([0, 0, math.cos(time)], (len(bodies.position), 1))

    world = World(Twist(), RigidRotation(), Integrator("radau"), dt=0.5)
    body = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Inertia(2))
    world.run(2)
    assert body[AngularVelocity].z == pytest.approx(math.sin(2) / 2, rel=1e-12)
    assert body[Orientation].angle == pytest.approx((1 - math.cos(2)) / 2, rel=1e-12)


def test_a_force_that_turns_to_nan_is_named():
    world, _ = pushed(lambda x, v, time: np.nan if time > 0.7 else 1.0)
    with pytest.raises(SimulationError, match="Push"):
        world.run(1)
    assert world.time == 0.5


@pytest.mark.parametrize("dt", [1e-4, 0.03, 50])
def test_the_accuracy_does_not_depend_on_dt(dt):
    world, body = comet(dt=dt)
    world.run(3 * math.tau / 1.91**1.5)
    assert body[Position].vector == pytest.approx([1, 0, 0], abs=1e-12)


def test_an_edit_takes_effect_though_the_method_has_run_ahead():
    world, body = comet(dt=1e-3)
    world.run(0.3)
    body[Velocity].y += 0.5
    after, place = orbit(body), body[Position].vector
    world.run(after.period)
    assert body[Position].vector == pytest.approx(place, abs=1e-12)


@pytest.mark.parametrize("systems", [lambda: (), lambda: (Drag(0.01),)])
def test_copies_snapshots_splits_and_looks_give_the_same_bits(systems, tmp_path):
    whole, split = comet(*systems(), dt=1 / 64)[0], comet(*systems(), dt=1 / 64)[0]
    whole.run(3)
    split.run(1)
    save(split, tmp_path / "comet")
    twins = [split.copy(), load(tmp_path / "comet")]
    record(split, 2, 0.037, total=lambda: energy(split).total)
    for twin in twins:
        twin.run(2)
    for world in (split, *twins):
        assert np.array_equal(world.array(Position), whole.array(Position))


def test_a_lone_star_drifts_on():
    world = World(Gravity(G=1), Integrator("radau"))
    star = world.spawn(Position(0, 0), Velocity(0.5, 0), Mass(1))
    with pytest.warns(SceneWarning, match="none has another"):
        world.run(1000)
    assert star[Position].x == pytest.approx(500, rel=1e-11)
