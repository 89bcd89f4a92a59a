"""The slips that a beginner makes in a force or a rule, and what each message must say."""

import math
import traceback

import numpy as np
import pytest

from newtonia import (
    Force,
    Integrator,
    Mass,
    PairForce,
    Position,
    SceneError,
    SceneWarning,
    SimulationError,
    System,
    Velocity,
    World,
    component,
    energy,
)


@component
class Spark:
    value: float


def made(base=Force, **members):
    return type("Mine", (base,), {"__module__": __name__, **members})


def scene(system, count=4):
    world = World(system, Integrator())
    points = np.arange(1.0, 2 * count + 1).reshape(count, 2)
    world.spawn_many({Position: points, Velocity: (1, 0), Mass: 2})
    return world


def still(self, bodies, time):
    return 0 * bodies.position


def set_position(bodies):
    bodies.position = 0


@pytest.mark.parametrize(
    ("law", "count", "advice"),
    [
        (lambda b: None, 4, "End it with `return"),
        (lambda b: 9.81, 4, "a single number"),
        (lambda b: (0, -9.81, 0), 3, "one row per body"),
        (lambda b: -b.position[:, 0], 3, "one row per body"),
        (lambda b: b.position.T, 4, r"shape \(3, 4\)"),
        (lambda b: (b.mass, 0), 4, "different shapes"),
        (lambda b: b.position * 1j, 4, "complex"),
        (lambda b: "up", 4, "real numbers"),
        (lambda b: b.mass * b.velocity, 4, r"\[:, None\]"),
        (lambda b: b.mass * b.velocity, 3, "by axis and not by body"),
        (lambda b: b.velocity[:, :2] / b.mass, 2, "by axis and not by body"),
        (lambda b: b.velocity - (1, 0), 4, "add a z"),
        (lambda b: b.mass * np.array([0, -9.81, 0]), 4, r"np\.outer"),
        (lambda b: b.positon, 4, "Did you mean 'position'"),
        (lambda b: b.position.x, 4, r"position\[:, 0\]"),
        (lambda b: b.x, 4, r"position\[:, 0\]"),
        (lambda b: [body.mass for body in b], 4, "all its bodies at once"),
        (lambda b: b.mass.value, 4, "the array itself"),
        (lambda b: b.radius, 4, "[Rr]adius"),
        (lambda b: b.position * (1 if b.mass > 1 else 0), 4, r"np\.where"),
        (lambda b: math.sqrt(b.mass), 4, r"np\.sqrt"),
        (lambda b: b.position.__imul__(2), 4, "only reads"),
        (set_position, 4, "only reads"),
        (lambda b: b.position * np.nan, 4, "NaN or infinity for entity 1"),
    ],
)
def test_a_wrong_force_stops_the_run_with_advice(law, count, advice):
    world = scene(made(force=lambda self, bodies, time: law(bodies))(), count)
    start = world.array(Position)
    with pytest.raises(SimulationError, match=advice) as caught:
        world.run(1)
    assert "Mine" in str(caught.value)
    assert world.time == 0
    assert (world.array(Position) == start).all()


def test_three_bodies_may_each_have_a_setting_of_their_own():
    each = np.array([[1.0], [2], [3]])
    world = scene(
        made(force=lambda self, bodies, time: each * [2, 0, 0] + 0 * bodies.position)(), 3
    )
    world.run(1)
    assert world.array(Velocity)[:, 0] == pytest.approx([2, 3, 4])


def test_an_error_keeps_the_users_traceback_and_the_last_good_step():
    def force(self, bodies, time):
        return 0 * bodies.position * (1 / 0 if time > 0.51 else 1)

    world = scene(made(force=force)())
    with pytest.raises(SimulationError, match=r"Mine\.force raised ZeroDivisionError") as caught:
        world.run(1)
    assert "1 / 0" in traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].line
    assert world.time == 0.5


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        (made(force=still, potential=lambda s, b, t: b.position), "one energy per body"),
        (made(force=still, potential=lambda s, b, t: b.mass * np.inf), "NaN or infinity"),
        (made(force=still, time_scale=lambda s, b: -1), "must be positive"),
        (made(PairForce, force=lambda s, a, b, r: a.position), "Give only its size"),
        (made(PairForce, force=lambda s, a, b, r: r * np.nan), "Mine gave NaN"),
    ],
)
def test_other_methods_are_checked_too(system, advice):
    world = scene(system())
    with pytest.raises(SimulationError, match=advice):
        energy(world), world.step()


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: made(force=still), "is a class"),
        (lambda: [made(force=still)()], "unpack them"),
        (lambda: made(froce=still)(), "Is 'froce' meant to be it"),
        (lambda: made(potential=still)(), r"needs a method `force\(self, bodies, time\)`\.$"),
        (lambda: made(force=lambda self, bodies: 0)(), "must be written"),
        (lambda: made(force=3.0)(), "another name"),
        (lambda: made(PairForce, force=still)(), r"force\(self, a, b, r\)"),
        (lambda: made(System, force=still)(), "derive it from Force"),
        (lambda: made(System, update=still)(), "Is 'update' meant to be it"),
        (lambda: made(System, process=lambda self: 0)(), r"process\(self, dt\)"),
        (lambda: made(force=still, requires=(Spark(1),))(), "classes of component"),
        (lambda: made(force=still, requires="Spark")(), "classes of component"),
        (lambda: made(force=still)(strength=3), "@attrs.define"),
        (lambda: made(force=still, potential=still, dissipative=True)(), "Make two forces"),
    ],
)
def test_a_wrong_class_is_refused_where_it_is_given(make, advice):
    with pytest.raises(SceneError, match=advice):
        World(make())


@pytest.mark.parametrize(
    ("members", "advice"),
    [
        ({"potental": still}, "Did you mean 'potential'"),
        ({"potential_energy": still}, "Did you mean 'potential'"),
        ({"require": (Spark,)}, "Did you mean 'requires'"),
    ],
)
def test_a_likely_slip_is_doubted(members, advice):
    with pytest.warns(SceneWarning, match=advice):
        scene(made(**{"force": still, **members})()).step()


def test_a_missing_comma_in_requires_is_forgiven():
    world = scene(made(force=lambda self, b, t: 2 + 0 * b.position, requires=Spark)())
    world.query(Position)[1][0][Spark] = Spark(1)
    world.run(1)
    assert world.array(Velocity)[:, 1] == pytest.approx([0, 1, 0, 0])


def test_a_test_particle_has_no_mass_to_push():
    world = scene(made(force=still)())
    world.spawn(Position(0, 0), Velocity(0, 0))
    with pytest.raises(SceneError, match="Mine needs the mass of entity 5"):
        world.step()


def test_a_force_that_fails_beyond_some_place_is_named():
    world = scene(made(force=lambda self, b, t: np.where(b.position > 8.23, np.nan, 0))())
    with pytest.raises(SimulationError, match="Mine gave NaN or infinity for entity 4"):
        world.run(2)
    assert world.time == pytest.approx(1.23, abs=world.dt)


@pytest.mark.parametrize(
    ("declare", "advice"),
    [(lambda kind: kind, "Put @component above class FuelTank"), (component, "value: float")],
)
def test_a_component_that_forces_cannot_read_says_why(declare, advice):
    kind = declare(type("FuelTank", (), {"value": 1.0}))
    world = scene(made(force=lambda self, b, t: b.fuel_tank, requires=(kind,))(), 1)
    world.query(Position)[0][0][kind] = kind()
    with pytest.raises(SimulationError, match=advice):
        world.step()
