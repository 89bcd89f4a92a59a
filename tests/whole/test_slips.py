"""Slips that beginners make, each of which must get its cause and its remedy."""

import attrs
import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Fixed,
    Force,
    Gravity,
    Inertia,
    Mass,
    Position,
    Radius,
    Rod,
    Rope,
    SceneError,
    SceneWarning,
    System,
    Velocity,
    component,
    explode,
    in_orbit,
)
from systems.machines.parts import body, shop


@attrs.define
class Rule(System):
    action: object

    def process(self, dt):
        self.action()


@component
class Sail:
    area: float


class Breeze(Force):
    requires = (Sail,)

    def force(self, bodies, time):
        return bodies.velocity


def nudge(part, field):
    return Rule(lambda: setattr(part, field, getattr(part, field) * 0.999))


def anchor_of(world, ball):
    anchor = world.spawn(Position(0, 1), Fixed())
    world.spawn(Rod(ball, anchor))
    return anchor


def spinning(world):
    return body(world, (3, 0), 1.0, Inertia(1), AngularVelocity(1))


def planet_of(world, ball, **angles):
    world.add(Gravity(G=1))
    world.spawn(*in_orbit(ball, 1, **angles))


THREE = np.arange(3.0)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda w, b: w.spawn(Position(5, 5), Velocity(1, 0), Fixed()), r"ignored.*Driven\(\)"),
        (lambda w, b: w.add(nudge(anchor_of(w, b)[Position], "y")), "Position of entity 2.*Driven"),
        (lambda w, b: w.add(nudge(w.spawn(Rod(b, (0, 1)))[Rod], "length")), "Rod.*Motor"),
        (lambda w, b: w.add(nudge(w.spawn(Rope(b, (0, 1)))[Rope], "length")), "Rope.*Motor"),
        (lambda w, b: w.add(nudge(spinning(w)[Inertia], "zz")), "Inertia.*Motor"),
        (lambda w, b: w.spawn_many({Position: (THREE, THREE)}), "column_stack"),
        (lambda w, b: w.spawn_many({Position: ([1, 2], [3, 4])}), "column_stack"),
        (lambda w, b: planet_of(w, b, inclination=23.5), r"math.radians\(23.5\)"),
        (lambda w, b: planet_of(w, b, inclination=7.2), "looks like degrees"),
        (lambda w, b: planet_of(w, b, ascending_node=48.3), "looks like degrees"),
        (lambda w, b: w.add(Breeze()), "Breeze acts on nothing.*has a Sail"),
        (lambda w, b: w.add(Gravity(G=9.81)), r"Gravity\(field="),
        (lambda w, b: setattr(w, "gravity", (0, -1.6)), r"world.gravity is no setting"),
    ],
)
def test_a_slip_that_can_still_run_is_warned_of(slip, message):
    world = shop()
    with pytest.warns(SceneWarning, match=message):
        slip(world, body(world))
        world.run(0.1)


def test_giving_a_fixed_body_a_velocity_is_warned_of_but_fixing_a_moving_one_is_not():
    world = shop()
    ball = body(world, v=(1, 0))
    world.step()
    ball[Fixed] = Fixed()
    world.step()
    ball[Velocity].x = 2
    with pytest.warns(SceneWarning, match="velocity is ignored"):
        world.step()


def test_a_rule_may_set_a_length_now_and_then_or_to_what_it_is():
    world = shop()
    rod = world.spawn(Rod(body(world), (0, 1)))[Rod]
    world.add(Rule(lambda: setattr(rod, "length", 1 + int(10 * world.time))))
    world.run(0.55)
    assert rod.length == 6


def test_a_script_keeps_its_own_attribute_on_a_world():
    world = shop()
    with pytest.warns(SceneWarning):
        world.score = 1
    world.score += 1
    assert world.score == 2


@pytest.mark.parametrize(
    ("slip", "message", "python"),
    [
        (lambda w, b: w.step(0.1), r"world.run\(0.1\)", TypeError),
        (lambda w, b: Gravity(g=9.81), r"Gravity\(field=", TypeError),
        (lambda w, b: Gravity(feild=(0, 1)), "Did you mean 'field'", TypeError),
        (lambda w, b: setattr(b[Velocity], "speed", 3), "Scale the whole vector", AttributeError),
        (lambda w, b: b[Mass] * 9.81, r"entity\[Mass\].value", TypeError),
        (lambda w, b: 2 / b[Mass], r"entity\[Mass\].value", TypeError),
        (lambda w, b: b[Position] - b[Position], r"entity\[Position\].vector", TypeError),
        (lambda w, b: w.run(1, until=lambda w: True), "no arguments", TypeError),
        (lambda w, b: b.acceleration, r"acceleration\(entity\)", AttributeError),
        (lambda w, b: b.mass, r"entity\[Mass\]", AttributeError),
        (lambda w, b: explode(b, 1_000_000, 1), "at most 100,000", ValueError),
    ],
)
def test_a_slip_that_python_refuses_has_a_remedy_and_is_still_pythons_error(slip, message, python):
    world = shop()
    with pytest.raises(SceneError, match=message) as caught:
        slip(world, body(world, (0, 0), 1.0, Radius(1)))
    assert isinstance(caught.value, python)
