"""Steps, runs, `until`, rules and copies."""

import math
import pickle

import attrs
import numpy as np
import pytest

from builders import Jostle, bits
from newtonia import (
    Drag,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    SceneError,
    SceneWarning,
    System,
    Velocity,
    World,
    energy,
)
from newtonia.core.world.access import simulation_of
from newtonia.core.world.bookmark import Bookmark

METHODS = ["auto", "euler", "symplectic-euler", "verlet", "rk4", "yoshida", "fehlberg", "radau"]


def orbiting(method="auto", *more):
    world = World(Gravity(G=1), Integrator(method), *more)
    world.spawn(Position(0, 0), Velocity(0, 0), Mass(1))
    world.spawn(Position(1, 0), Velocity(0, 0.8), Mass(0.1), Name("planet"))
    return world


@pytest.mark.parametrize("duration", [0, 1e-15, 0.001, 0.3, 1, math.pi])
def test_a_run_lasts_exactly_its_duration(duration):
    world = World(Integrator(), dt=0.1)
    body = world.spawn(Position(0, 0), Velocity(1, 0))
    assert world.run(duration) is False
    assert world.time == duration
    assert body[Position].x == pytest.approx(duration, rel=1e-14, abs=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("more", [list, lambda: [Drag(linear=0.1)], lambda: [Jostle()]])
def test_splitting_copying_and_looking_change_no_bit(method, more):
    whole, split = orbiting(method, *more()), orbiting(method, *more())
    whole.run(90 * whole.dt)
    split.run(17 * split.dt)
    for _ in range(13):
        split.step()
        energy(split)
        split.describe()
    split = pickle.loads(pickle.dumps(split.copy()))
    split.run(60 * split.dt, until=lambda: False)
    assert bits(split) == bits(whole)
    assert energy(split) == energy(whole)


def test_the_order_of_systems_changes_no_bit():
    results = []
    for order in (1, -1):
        systems = [Gravity(field=(0, -9.81)), Drag(quadratic=0.1), Integrator()]
        world = World(*systems[::order])
        world.spawn(Position(0, 0), Velocity(3, 4), Mass(0.7))
        world.run(1)
        results.append(bits(world))
    assert results[0] == results[1]


def test_a_copy_is_independent():
    world = orbiting("auto", Jostle())
    world.run(0.5)
    before, twin = bits(world), world.copy()
    twin[world["planet"]][Mass].value = 5
    twin.system(Gravity).G = 2
    twin.run(0.1)
    assert (bits(world), world.system(Gravity).G) == (before, 1)
    assert twin.system(Jostle).steps > world.system(Jostle).steps
    with pytest.raises(SceneError, match="not in this world"):
        orbiting()[world["planet"]]


def test_handlers_stay_behind_with_a_warning():
    world = World()
    world.on(str, print)
    with pytest.warns(SceneWarning, match="handlers"):
        world.copy()


def test_a_reset_keeps_handles_and_repeats_the_run():
    world = orbiting("auto", Jostle())
    planet, start = world["planet"], Bookmark(simulation_of(world))
    world.run(0.5)
    first = bits(world)
    planet.destroy()
    late = world.spawn(Position(5, 5))
    world.system(Gravity).G = 3
    start.reset()
    assert (planet[Position], late.alive, world.system(Jostle).steps) == (Position(1, 0), False, 0)
    world.run(0.5)
    assert bits(world) == first


def test_until_finds_the_instant_and_rules_fire_once_a_step():
    world = World(Gravity(field=(0, -9.81)), Integrator(), counter := Jostle(), dt=0.1)
    ball = world.spawn(Position(0, 0), Velocity(0, 10))
    assert world.run(10, until=lambda: ball[Position].y <= 0) is True
    assert world.time == pytest.approx(20 / 9.81, rel=1e-13)
    assert -1e-13 < ball[Position].y <= 0
    assert counter.steps == 21
    assert world.run(1, until=lambda: ball[Position].y <= 0) is False


def test_until_sees_what_a_rule_did_and_what_it_emitted():
    class Bell:
        pass

    class Ringer(System):
        def process(self, dt):
            if self.world.time == 0.5:
                self.world.emit(Bell())

    world = World(Ringer(), counter := Jostle(), dt=0.1)
    assert world.run(9, until=lambda: counter.steps == 3)
    assert world.time == 0.3
    assert world.run(9, until=Bell)
    assert world.time == 0.5


def test_rules_run_in_the_order_given_and_a_class_may_appear_twice():
    @attrs.define
    class Say(System):
        word: str

        def process(self, dt):
            said.append(self.word)

    said, first = [], Say("a")
    world = World(first, Say("b"), Say("a"))
    world.step()
    world.remove(first)
    world.step()
    assert "".join(said) == "ababa"


@pytest.mark.parametrize(("method", "within"), [("auto", 1e-10), ("rk4", 1e-8)])
def test_a_decay_shortens_only_a_fixed_step(method, within):
    world = World(Drag(linear=1), Integrator(method))
    world.spawn(Position(0, 0), Velocity(1, 0), Mass(100))
    assert world.dt == 1 / 60
    world.step()
    world.spawn(Position(0, 0), Velocity(1, 0), Mass(1e-3))
    assert world.dt == 1 / 60 if method == "auto" else 1e-3 / 64 < world.dt <= 1e-3 / 32
    world.run(1e-3)
    assert world.array(Velocity)[1, 0] == pytest.approx(np.exp(-1), rel=within)


def test_describe_names_stages_systems_entities_and_method():
    text = orbiting("auto", Jostle()).describe()
    for word in ("forces", "Gravity", "2 entities", "planet", "error control", "rules", "dt ="):
        assert word in text
