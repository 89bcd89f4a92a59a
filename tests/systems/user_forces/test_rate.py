"""`Rate` plugins: quantities that are integrated with the motion."""

import math

import attrs
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from newtonia import (
    AngularVelocity,
    Force,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Mass,
    Motor,
    Position,
    Radius,
    Rate,
    Rope,
    SceneError,
    SimulationError,
    Spring,
    Springs,
    System,
    Velocity,
    WallBounce,
    World,
    compiled,
    component,
    energy,
    load,
    record,
    save,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop


@component
class Temperature:
    value: float


@component
class Tank:
    fuel: float
    used: float = 0.0
    stage: int = 1


class Cooling(Rate):
    requires = (Temperature,)

    def rate(self, bodies, time):
        return {Temperature: -0.1 * (bodies.temperature - 20)}


class CompiledCooling(Cooling):
    @compiled
    def rate(self, bodies, time):
        return {Temperature: -0.1 * (bodies.temperature - 20)}


class Engine(Force, Rate):
    requires = (Tank,)

    def force(self, bodies, time):
        return np.outer(bodies.tank.fuel > 0, (2 * 300, 0))

    def rate(self, bodies, time):
        burn = 2.0 * (bodies.tank.fuel > 0)
        return {Mass: -burn, Tank: {"fuel": -burn, "used": burn}}


class CompiledEngine(Engine):
    rate = compiled(
        lambda self, bodies, time: {
            Mass: -2.0 * (bodies.tank.fuel > 0),
            Tank: {"fuel": -2.0 * (bodies.tank.fuel > 0), "used": 2.0 * (bodies.tank.fuel > 0)},
        }
    )


def changing(kind, function, *needs):
    members = {"requires": (kind, *needs), "rate": lambda _, b, t: {kind: function(b, t)}}
    return type("Law", (Rate,), members)()


@pytest.mark.parametrize("dt", [None, 7.0])
@pytest.mark.parametrize("law", [Cooling, CompiledCooling])
def test_newtons_cooling(law, dt):
    world = World(law(), Integrator(), dt=dt)
    cups = [world.spawn(Temperature(start)) for start in (90, 0, 20)]
    world.run(10)
    exact = [20 + 70 / math.e, 20 - 20 / math.e, 20]
    assert [cup[Temperature].value for cup in cups] == near(exact, 1e-11)


@pytest.mark.parametrize(
    ("method", "order"), [("euler", 1), ("verlet", 2), ("rk4", 4), ("yoshida", 4)]
)
def test_a_quantity_has_the_order_of_the_method(method, order):
    def error(dt):
        world = World(Cooling(), Integrator(method), dt=dt)
        cup = body(world, (0, 0), 1.0, Temperature(90))
        world.run(10)
        return abs(cup[Temperature].value - 20 - 70 / math.e)

    assert math.log2(error(0.5) / error(0.25)) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize(
    ("engine", "method", "dt"),
    [
        (Engine, "auto", None),
        (Engine, "auto", 9),
        (Engine, "radau", 0.37),
        (CompiledEngine, "auto", 1),
    ],
)
def test_tsiolkovskys_equation_holds_through_the_burnout(engine, method, dt):
    world = World(engine(), Gravity(field=(0, -G)), Integrator(method), dt=dt)
    rocket = body(world, (0, 0), 10.0, Tank(8.9))
    world.run(9)
    assert rocket[Velocity].x == near(300 * math.log(10 / 1.1), 1e-9)
    assert (rocket[Mass].value, rocket[Tank].used) == near((1.1, 8.9), 1e-9)
    assert_account_closes(world)


def test_a_leaking_bucket_on_a_pulley():
    world = shop(changing(Mass, lambda b, t: -0.5, Tank), g=G)
    bucket = body(world, (0, -9), 3.0, Tank(0))
    world.spawn(Rope(bucket, body(world, (1, -9), 2.0), over=[(0, 0), (1, 0)]))
    world.run(3)
    assert bucket[Velocity].y == near(-G * (3 + 8 * math.log(3.5 / 5)))
    assert_account_closes(world)


def test_a_spring_that_stiffens_within_the_step():
    world = World(changing(Spring, lambda b, t: {"stiffness": 30.0}), Springs(), Integrator())
    block = body(world, (1.5, 0))
    world.spawn(Spring(block, (0, 0), 10, 1))
    world.run(2)
    exact = solve_ivp(
        lambda t, y: (y[1], -(10 + 30 * t) * y[0]), (0, 2), (0.5, 0), rtol=1e-12, atol=1e-12
    )
    assert block[Position].x == near(1 + exact.y[0, -1])
    assert_account_closes(world)


@pytest.mark.parametrize("held", [False, True])
def test_a_skater_whose_inertia_falls(held):
    world = shop(changing(Inertia, lambda b, t: {"zz": -0.5}))
    skater = body(world, (0, 0), 1.0, Inertia(2), AngularVelocity(3))
    axle = world.spawn(Hinge(skater, at=(0, 0)), Motor(speed=3)) if held else None
    world.run(2)
    assert skater[AngularVelocity].z == near(3 if held else 6)
    assert not held or axle[Motor].load == near(-1.5)
    assert energy(world).supplied == near(-4.5 if held else 9)


def test_contacts_see_a_growing_radius_once_a_step_and_say_so():
    world = shop(changing(Radius, lambda b, t: 0.1), WallBounce(bottom=0), g=G)
    ball = body(world, (0, 1), 1.0, Radius(1))
    world.run(1)
    assert ball[Position].y == pytest.approx(1.1, abs=0.11 * world.dt)
    assert "see its Radius once a step" in world.describe()
    assert_account_closes(world)


def test_two_rates_of_one_quantity_add_up_and_edits_count():
    world = World(Cooling(), changing(Temperature, lambda b, t: 3.0), Integrator())
    cup = world.spawn(Temperature(50))
    world.run(1)
    cup[Temperature].value += 10
    world.run(10)
    assert cup[Temperature].value == near(50 + 10 / math.e)


def test_looking_stopping_and_saving_keep_the_bits(tmp_path):
    def build():
        world = World(Cooling(), Integrator())
        return world, world.spawn(Temperature(90))

    (plain, cup), (watched, other) = build(), build()
    plain.run(2)
    found = record(watched, 1, 0.007, t=lambda: other[Temperature].value)
    assert found["t"] == near(20 + 70 * np.exp(-0.1 * found["time"]))
    save(watched, tmp_path / "cup.newtonia")
    (loaded := load(tmp_path / "cup.newtonia")).run(1)
    assert loaded[other][Temperature].value == cup[Temperature].value
    assert plain.run(20, until=lambda: cup[Temperature].value <= 55)
    assert plain.time == near(10 * math.log(2))


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda b: -b.mass, "must return a dict"),
        (lambda b: {"mass": 1}, "where a @component's class belongs"),
        (lambda b: {Tank: -1}, "which field of Tank"),
        (lambda b: {Tank: {"feul": -1}}, "Did you mean 'fuel'"),
        (lambda b: {Tank: {"stage": 1}}, "Make it a float"),
        (lambda b: {Velocity: {"x": 1}}, "Use a Force, or Driven"),
        (lambda b: {Temperature: 1}, "entity 1, which has none"),
        (lambda b: {Mass: [1, 2]}, r"shape \(1,\)"),
        (lambda b: {Mass: np.sqrt(0.999 - b.mass)}, "Law.rate gave NaN or infinity for entity 1"),
        (lambda b: {Mass: -1.5}, "Mass or a Radius is used up"),
        (lambda b: {Mass: -0.1} if b.mass[0] > 0.99 else {Tank: {"fuel": 1}}, "gained a key"),
    ],
)
def test_mistakes_are_named_and_the_last_good_step_is_kept(result, message):
    world = World(type("Law", (Rate,), {"rate": lambda _, b, t: result(b)})(), Integrator())
    world.add(changing(Tank, lambda b, t: {"used": 1.0}))
    rocket = body(world, (0, 0), 1.0, Tank(1))
    with pytest.raises(SimulationError, match=message), np.errstate(invalid="ignore"):
        world.run(1)
    assert 0 < rocket[Mass].value <= 1


def test_a_rate_on_the_wrong_base_is_refused():
    @attrs.define
    class Law(System):
        def rate(self, bodies, time):
            return {}

    with pytest.raises(SceneError, match="derive it from Rate"):
        World(Law())
