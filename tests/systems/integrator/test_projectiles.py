"""Flight against closed forms and SciPy, and the energy account."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from builders import Well
from newtonia import (
    Drag,
    Force,
    Gravity,
    Integrator,
    Mass,
    Position,
    SimulationError,
    Velocity,
    World,
    angular_momentum,
    energy,
    momentum,
)

G = 9.81


def test_free_fall():
    world = World(Gravity(field=(0, -G)), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, 0))
    world.run(1)
    assert ball[Position].y == pytest.approx(-G / 2, rel=1e-12)


@pytest.mark.parametrize("metre", [1e-6, 1, 1e6])
def test_a_baseball_under_quadratic_drag(metre):
    drag = 0.5 * 1.225 * 0.35 * math.pi * 0.0366**2 / metre
    world = World(Gravity(field=(0, -G * metre)), Drag(quadratic=drag), Integrator())
    speed, angle = 45 * metre, math.radians(35)
    velocity = Velocity(speed * math.cos(angle), speed * math.sin(angle))
    ball = world.spawn(Position(0, 0), velocity, Mass(0.145))
    assert world.run(10, until=lambda: ball[Position].y <= 0)
    assert (ball[Position].x / metre, world.time) == pytest.approx((109.710761, 4.431990), rel=2e-7)
    assert abs(energy(world).error) < 1e-11 * energy(world).dissipated


def test_wind_supplies_and_drag_dissipates():
    world = World(Drag(linear=2, wind=(3, 0)), Integrator())
    leaf = world.spawn(Position(0, 0), Velocity(0, 0), Mass(0.5))
    world.run(10)
    account = energy(world)
    assert leaf[Velocity].x == pytest.approx(3)
    assert (account.supplied, account.dissipated) == pytest.approx((0.5 * 9, 0.25 * 9))


class Awkward(Force):
    def force(self, bodies, time):
        return -bodies.position - 0.5 * bodies.velocity**3 + np.cos(2 * time) * np.array([1, 0, 0])


def midpoint(rate, time, state, dt):
    return state + dt * rate(time + dt / 2, state + dt / 2 * rate(time, state))


@pytest.mark.parametrize(
    ("method", "order"),
    [
        ("euler", 1),
        ("symplectic-euler", 1),
        ("verlet", 2),
        ("rk4", 4),
        ("yoshida", 4),
        (midpoint, 2),
    ],
)
def test_each_fixed_step_method_converges_at_its_order(method, order):
    def equations(t, y):
        return y[1], -y[0] - 0.5 * y[1] ** 3 + math.cos(2 * t)

    exact = solve_ivp(equations, (0, 2), (1, 0.5), "DOP853", rtol=1e-13, atol=1e-14).y[:, -1]
    errors = []
    for dt in (0.02, 0.01):
        world = World(Awkward(), Integrator(method), dt=dt)
        body = world.spawn(Position(1, 0), Velocity(0.5, 0), Mass(1))
        world.run(2)
        errors.append(math.dist((body[Position].x, body[Velocity].x), exact))
    assert math.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.2)


@pytest.mark.parametrize("method", ["auto", "fehlberg", "radau"])
@pytest.mark.parametrize("switch", [0.5, 0.50123, 0.5166])
def test_error_control_times_a_sudden_push(method, switch):
    class Switched(Force):
        def force(self, bodies, time):
            return np.full_like(bodies.position, float(time > switch))

    world = World(Switched(), Integrator(method))
    body = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1))
    world.run(1)
    assert body[Velocity].x == pytest.approx(1 - switch, rel=1e-9)


@pytest.mark.parametrize("method", ["auto", "fehlberg"])
def test_points_that_fall_onto_each_other_stop_the_run(method):
    world = World(Gravity(G=1), Integrator(method))
    world.spawn_many({Position: [(-1, 0), (1, 0)], Velocity: (0, 0), Mass: 1})
    with pytest.raises(SimulationError, match="entity"):
        world.run(10)
    free_fall_time = math.pi / 2 * math.sqrt(2**3 / (2 * 2))
    assert free_fall_time - world.dt <= world.time < free_fall_time


def test_edits_spawns_removals_and_settings_are_booked_as_supplied():
    world = World(Gravity(field=(0, -10)), Integrator())
    ball = world.spawn(Position(0, 20), Velocity(0, 0), Mass(1))
    world.run(1)  # now at height 15, falling at 10
    ball.apply_impulse((0, 10))
    assert energy(world).supplied == pytest.approx(-50)
    world.system(Gravity).field = (0, -20)
    assert energy(world).supplied == pytest.approx(-50 + 150)
    other = world.spawn(Position(0, 1), Velocity(2, 0), Mass(3))
    world.run(0.5)
    assert energy(world).supplied == pytest.approx(100 + 66)
    other.destroy()
    world.remove(Gravity)
    world.run(0.5)
    assert energy(world).supplied == pytest.approx(100 - 20 * 12.5)
    assert energy(world).error == pytest.approx(0, abs=1e-10)


def test_a_changed_field_of_a_users_force_is_booked():

    world = World(well := Well(1), Integrator())
    world.spawn(Position(2, 0), Velocity(0, 0), Mass(1))
    world.run(math.pi)
    well.k = 4
    world.run(1)
    assert energy(world).supplied == pytest.approx(6)
    assert energy(world).error == pytest.approx(0, abs=1e-10)


def test_the_energy_error_is_a_real_check():
    world = World(Gravity(field=(0, -10)), Integrator("euler"), dt=0.1)
    world.spawn(Position(0, 0), Velocity(0, 0), Mass(1))
    world.run(1)
    assert energy(world).error == pytest.approx(10 * 0.5 * (10 * 0.1) ** 2)


def test_momenta():
    world = World()
    world.spawn(Position(1, 0), Velocity(0, 2), Mass(3))
    world.spawn(Position(0, 1), Velocity(5, 0))
    assert momentum(world).tolist() == [0, 6, 0]
    assert angular_momentum(world).tolist() == [0, 0, 6]


@pytest.mark.parametrize(("method", "order"), [("verlet", 2), ("yoshida", 4)])
def test_work_is_booked_to_the_order_of_the_method(method, order):
    class Drive(Force):
        def force(self, bodies, time):
            return np.full_like(bodies.position, math.cos(time))

    errors = []
    for dt in (0.02, 0.01):
        world = World(Drive(), Integrator(method), dt=dt)
        world.spawn(Position(0, 0), Velocity(0, 0), Mass(1))
        world.run(1)
        errors.append(abs(energy(world).supplied - 1.5 * math.sin(1) ** 2))
    assert math.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.2)
