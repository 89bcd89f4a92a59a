"""@compiled: the same text gives the same numbers, stays up to date, and fails in a few lines."""

import math
import traceback

import attrs
import numba
import numpy as np
import pytest
from pytest import approx

from newtonia import (
    SI,
    Fixed,
    Force,
    Inertia,
    Integrator,
    Mass,
    PairForce,
    Position,
    RigidRotation,
    SceneError,
    SimulationError,
    System,
    Velocity,
    World,
    compiled,
    component,
    energy,
)
from newtonia.core.jit.native.runner import ENTRY_POINTS

pytestmark = pytest.mark.filterwarnings("ignore:.*has Cargo, but:newtonia.SceneWarning")
needs_jit = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
PUSH, WEIGHTS = 1.0, [1.0, 2.0]


@component
class Cargo:
    mass: float
    crates: int


def weighted(x, power=2):
    return WEIGHTS[1] * x**power


def scene(*systems):
    world = World(*systems, Integrator(), RigidRotation())
    for i in range(4):
        motion = Position(1 + i, i * i, 0.5), Velocity(0, 1)
        world.spawn(*motion, Mass(1 + i), Cargo(0.5, i), Inertia(1, 2, 2.5))
        world.spawn(Position(9, i), Fixed())
    return world


def one_body_text(mark):
    @attrs.define
    class Mixed(Force):
        wind: tuple = (1, 0, 0.5)
        axis: int = 1
        mode: str = "inward"
        requires = (Cargo,)

        def load(self, bodies):
            return bodies.cargo.mass * bodies.cargo.crates

        @mark
        def force(self, bodies, time):
            r = np.linalg.norm(bodies.position, axis=1, keepdims=True)
            push, wind = np.zeros((len(bodies), 3)), np.array(self.wind)
            sign = -1 if self.mode == "inward" else 1
            for i, load in enumerate(self.load(bodies)):
                for j in range(3):
                    push[i, j] = sign * bodies.position[i, j] / r[i, 0] + wind[j] * math.cos(time)
                push[i, self.axis] += weighted(load) * SI.G / self.world.units.G
            return push

        @mark
        def torque(self, bodies, time):
            return bodies.orientation.matrix[:, 0] - bodies.angular_velocity

    return Mixed()


def pair_text(mark):
    class Haul(PairForce):
        requires = (Cargo,)
        cutoff = 8

        @mark
        def force(self, a, b, r):
            return (a.cargo.crates + b.cargo.crates) * (self.cutoff - r)

        @mark
        def potential(self, a, b, r):
            return (a.cargo.crates + b.cargo.crates) * (self.cutoff - r) ** 2 / 2

    return Haul()


@pytest.mark.parametrize("text", [one_body_text, pair_text])
def test_the_same_text_gives_the_same_numbers(text):
    plain, fast = scene(text(lambda method: method)), scene(text(compiled))
    for world in (plain, fast):
        world.run(0.5)
    assert np.abs(plain.array(Velocity) - (0, 1, 0)).max() > 0.1
    assert fast.array(Velocity) == approx(plain.array(Velocity), abs=1e-11)
    assert attrs.astuple(energy(fast)) == approx(attrs.astuple(energy(plain)), abs=1e-9)


class Shove(Force):
    gain = 1

    def __init__(self):
        self.scale = 1

    @compiled
    def force(self, bodies, time):
        push = np.zeros((len(bodies), 2))
        push[0, 0] = PUSH * self.gain * self.scale * weighted(1.0)
        return push


def speed_gained(world):
    before = world.array(Velocity)[0, 0]
    world.run(1)
    return world.array(Velocity)[0, 0] - before


def test_fields_and_class_attributes_change_with_no_compiling(monkeypatch):
    world = scene(shove := Shove())
    assert speed_gained(world) == approx(2)
    kernels = len(ENTRY_POINTS)
    shove.scale = 2.5
    assert speed_gained(world) == approx(5)
    monkeypatch.setattr(Shove, "gain", 2)
    monkeypatch.setitem(globals(), "scale", 7)  # which only shares its name with the field
    assert speed_gained(world) == approx(10)
    assert len(ENTRY_POINTS) == kernels


def test_a_changed_global_is_never_stale(monkeypatch):
    monkeypatch.setitem(globals(), "WEIGHTS", [1.0, 2.0])
    world = scene(Shove())
    assert speed_gained(world) == approx(2)
    monkeypatch.setitem(globals(), "PUSH", 3.0)
    assert speed_gained(world) == approx(6)
    WEIGHTS[1] = 1.0  # in place, and read only by a helper
    assert speed_gained(world) == approx(3)


@needs_jit
def test_code_with_no_source_file_runs_with_no_call_to_python():
    scope = {"Force": Force, "compiled": compiled}
    exec("class Typed(Force):\n @compiled\n def force(self, b, t): return b.position", scope)
    world = World(scope["Typed"](), Integrator())
    world.spawn(Position(1, 0), Velocity(0, 0), Mass(1))
    world.run(1)
    assert world.array(Position)[0, 0] == approx(math.cosh(1), rel=1e-11)
    assert not world._simulation.engine.plan.state.forces.calls_python


class Einsum(Force):
    @compiled
    def force(self, bodies, time):
        return np.einsum("ij->ij", bodies.position)


class Counting(Force):
    calls = 0

    @compiled
    def force(self, bodies, time):
        self.calls += 1
        return bodies.position


class Clocked(Force):
    @compiled
    def force(self, bodies, time):
        return np.zeros((len(bodies), len(self.world.query(Cargo)) - 1))


@needs_jit
@pytest.mark.parametrize(
    ("kind", "line"), [(Einsum, "np.einsum("), (Counting, "self.calls += 1"), (Clocked, "query(")]
)
def test_a_failure_to_compile_shows_the_line(kind, line):
    with pytest.raises(SceneError, match=f"{kind.__name__}.force cannot be compiled") as caught:
        scene(kind()).step()
    lines = str(caught.value).splitlines()
    assert len(lines) == 4
    assert "test_compiled.py" in lines[1]
    assert line in lines[2]


def test_a_failure_in_the_run_keeps_the_users_traceback():
    class Overrun(Force):
        @compiled
        def force(self, bodies, time):
            if time > 0.11:
                return bodies.position[:, : int(bodies.mass[len(bodies)])]
            return bodies.position[:, :2]

    world = scene(Overrun())
    with pytest.raises(SimulationError, match=r"Overrun\.force raised IndexError") as caught:
        world.run(1)
    assert "len(bodies)" in traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].line
    assert world.time == approx(0.1)


def test_a_wrong_shape_is_named_as_in_plain_python():
    class Short(Force):
        @compiled
        def force(self, bodies, time):
            return bodies.position[:1]

    with pytest.raises(SimulationError, match=r"Short.force returned an array of shape \(1, 3\)"):
        scene(Short()).step()


def test_it_belongs_on_a_method():
    with pytest.raises(SceneError, match="directly above a method"):
        compiled(Shove)
    with pytest.raises(SceneError, match="A rule edits the world"):
        compiled(System.process)
