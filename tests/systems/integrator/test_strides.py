"""A stride may run far ahead of the world's steps, but must miss nothing and change no bit."""

import math

import attrs
import numpy as np
import pytest
from scipy.integrate import quad

from newtonia import (
    Drag,
    Fixed,
    Force,
    Gravity,
    Integrator,
    Mass,
    PairForce,
    Position,
    SimulationError,
    Spring,
    Springs,
    System,
    Velocity,
    World,
    compiled,
    energy,
    load,
    record,
    save,
)


def oscillator(method="auto", dt=None, *more):
    world = World(Springs(), Integrator(method), *more, dt=dt)
    body = world.spawn(Position(1.5, 0), Velocity(0, 0), Mass(1))
    world.spawn(Spring(body, (0, 0), 26, rest_length=1, damping=2))
    return world, body


def swing(t):
    return 1 + 0.5 * math.exp(-t) * (math.cos(5 * t) + math.sin(5 * t) / 5)


@pytest.mark.parametrize("method", ["auto", "radau"])
def test_every_step_inside_a_stride_is_as_accurate_as_its_end(method):
    world, body = oscillator(method, 1e-3)
    for _ in range(3000):
        world.step()
        assert body[Position].x == pytest.approx(swing(world.time), abs=1e-13)
    assert abs(energy(world).error) < 1e-12


@pytest.mark.parametrize("method", ["auto", "radau"])
def test_a_trillion_steps_are_skipped_when_nobody_looks(method):
    world, body = oscillator(method, 2.0**-40)
    world.run(1)
    assert world.dt == 2.0**-40
    assert body[Position].x == pytest.approx(swing(1), abs=1e-13)


@attrs.define
class Coulomb(PairForce):
    def force(self, a, b, r):
        return 1 / r**2


def charges(force=None, start=1e5, speed=2.0):
    world = World(force or Coulomb(), Integrator(), dt=1 / 60)
    world.spawn(Position(0, 0), Mass(1), Fixed())
    return world, world.spawn(Position(start, 0), Velocity(-speed, 0), Mass(1))


def drop():
    world = World(Gravity(field=(0, -9.81)), Drag(linear=1e4), Integrator(), dt=1 / 60)
    return world, world.spawn(Position(0, 0), Velocity(1, 0), Mass(1))


@pytest.mark.parametrize(
    "scene", [oscillator, lambda: oscillator("radau"), lambda: charges(start=300), drop]
)
def test_the_bits_do_not_depend_on_how_a_run_is_split_or_on_who_looks(scene, tmp_path):
    whole, parts = scene()[0], scene()[0]
    dt = whole.dt
    whole.run(400 * dt)
    for _ in range(37):
        parts.step()
    parts = parts.copy()
    record(parts, 63 * dt, every=0.37 * dt, x=lambda: parts.array(Position)[0, 0])
    save(parts, tmp_path / "midway.newtonia")
    parts = load(tmp_path / "midway.newtonia")
    parts.run(100 * dt, until=lambda: False)
    parts.run(200 * dt)
    assert parts.time == whole.time
    assert parts.array(Position).tobytes() == whole.array(Position).tobytes()
    assert parts.array(Velocity).tobytes() == whole.array(Velocity).tobytes()


def test_a_rule_still_runs_at_every_step_and_its_edit_ends_the_stride():
    class Stop(System):
        calls = 0

        def process(self, dt):
            self.calls += 1
            if self.calls == 500:
                body[Position].x, body[Velocity].x = 1.5, 0

    world, body = oscillator("auto", 1e-3, stop := Stop())
    world.run(0.8)
    assert stop.calls == 800
    assert body[Position].x == pytest.approx(swing(0.3), abs=1e-13)


def test_a_charge_flies_for_a_day_in_few_evaluations_and_turns_where_it_should():
    calls = []

    class Counted(Coulomb):
        def force(self, a, b, r):
            calls.append(1)
            return 1 / r**2

    world, charge = charges(Counted(), 1e4)
    world.run(1e4)
    total = 2 + 1e-4

    def flight(r):
        """From the turning point, at 1 / total."""
        root = math.sqrt(total * r - 1)
        return (root * math.sqrt(total * r) + math.asinh(root)) / (total * math.sqrt(2 * total))

    assert flight(1e4) + flight(charge[Position].x) == pytest.approx(1e4, rel=1e-11)
    assert len(calls) < 20_000  # there are 600,000 steps


def bump(x):
    return np.exp(-((x / 0.01) ** 2))


AREA = quad(bump, -0.1, 0.1)[0]


def along_x(bodies, size):
    push = np.zeros_like(bodies.position)
    push[:, 0] = size
    return push


class Pulse(Force):
    def force(self, bodies, time):
        return along_x(bodies, bump(time - 37.3))


class CompiledPulse(Force):
    @compiled
    def force(self, bodies, time):
        return np.full((len(bodies.mass), 3), math.exp(-(((time - 37.3) / 0.01) ** 2)))


@attrs.define
class Outsourced(Force):
    size: object

    def force(self, bodies, _):
        return along_x(bodies, self.size(bodies))


class PairPulse(PairForce):
    def force(self, a, b, r):
        return bump(self.clock() - 37.3) + 0 * r


@pytest.mark.parametrize("kind", ["argument", "compiled", "closure", "pair"])
def test_a_short_pulse_is_not_stepped_over(kind):
    forces = {
        "argument": Pulse(),
        "compiled": CompiledPulse(),
        "closure": Outsourced(lambda _: bump(world.time - 37.3)),
        "pair": PairPulse(),
    }
    forces["pair"].clock = lambda: world.time
    world, body = charges(forces[kind], start=10, speed=-1)
    world.run(100)
    assert body[Velocity].x == pytest.approx(1 + AREA, abs=1e-10)


class Shell(PairForce):
    def force(self, a, b, r):
        return bump(r - 962.7)


class Strip(Force):
    def force(self, bodies, time):
        return along_x(bodies, bump(bodies.position[:, 0] - 962.7))


class PairStrip(PairForce):
    def force(self, a, b, r):
        return bump(b.position[:, 0] - 962.7)


@pytest.mark.parametrize(
    "force",
    [Shell, Strip, PairStrip, lambda: Outsourced(lambda b: bump(b.position[:, 0] - 962.7))],
)
def test_a_narrow_region_is_not_stepped_over(force):
    world, body = charges(force(), start=1000, speed=1)
    world.run(100)
    assert body[Velocity].x == pytest.approx(-math.sqrt(1 - 2 * AREA), abs=1e-9)


def test_a_variable_that_changes_between_runs_ends_the_stride():
    push, calls = [1.0], []
    world, body = charges(Outsourced(lambda _: calls.append(1) or push[0]), start=1, speed=0)
    world.run(100)
    push[0] = -3.0
    world.run(10)
    assert body[Velocity].x == pytest.approx(70, rel=1e-13)
    assert len(calls) < 1000


def test_a_fault_far_ahead_leaves_the_world_at_the_step_before_it():
    world = World(Gravity(G=1), Integrator(), dt=1e-6)
    world.spawn(Position(0, 0), Mass(1), Fixed())
    world.spawn(Position(1, 0), Velocity(0, 0))
    with pytest.raises(SimulationError, match="without bound"):
        world.run(2)
    assert 0 < math.pi / math.sqrt(8) - world.time < 1e-6
