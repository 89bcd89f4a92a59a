"""Random passive machines all run, gain no energy, keep their joints shut and let nothing sink."""

import attrs
import pytest

from newtonia import Position, Rod, SimulationError
from whole.machines import Machine, broken_laws
from whole.motorised import Motorised
from whole.symmetry import Frame, broken_symmetry


# In 509 the budget runs out in the last trial step before an event. In 1945 a linkage locks.
@pytest.mark.parametrize("seed", [*range(40), 108, 509, 1945])
def test_a_small_machine_keeps_the_laws(seed):
    assert broken_laws(seed) == {}


@pytest.mark.parametrize(
    ("seed", "count"), [(0, 60), (1, 60), (2, 150), (3, 150), (4, 400), (5, 400)]
)
def test_a_crowded_machine_keeps_the_laws(seed, count):
    assert broken_laws(seed, count, duration=2) == {}


def test_the_checks_notice_a_body_that_is_out_of_place():
    machine = Machine(1)
    first = machine.world.query(Rod)[0][1].a
    second = next(body for body in machine.bodies.values() if body != first)
    before = machine.energy()
    assert max(machine.overlaps()) <= 0
    first[Position].vector = second[Position].vector
    assert machine.overlaps()[0] > 0.05 * machine.unit
    first[Position].y = 2 * machine.width
    assert machine.overlaps()[1] > machine.width
    assert machine.energy() > before
    assert machine.widest_joint() > machine.unit


# In 180 a stop is met in an interval that is taken back, in 1921 a body bounces off a loop that can
# break, in 4979 a damper has a long lever, and in 7725 friction wedges a body.
@pytest.mark.parametrize("seed", [*range(16), 180, 1921, 4979, 7725])
def test_a_motorised_machine_keeps_the_laws(seed):
    assert broken_laws(seed, kind=Motorised) == {}


@pytest.mark.parametrize("seed", [*range(10), 84, 105, 542, 629])
def test_a_machine_moves_alike_in_any_frame_and_order(seed):
    assert broken_symmetry(seed) == {}


def test_the_check_notices_a_field_that_is_not_turned(monkeypatch):
    monkeypatch.setattr(Frame, "system", lambda _, old: attrs.evolve(old))
    assert broken_symmetry(0)


def test_a_belt_that_wedges_a_body_stops_the_run_until_it_is_stopped():
    with pytest.raises(SimulationError, match="Conveyor drags entity 1 into a wedge"):
        Motorised(534).world.run(1)
    assert broken_laws(534, kind=Motorised) == broken_laws(1135, kind=Motorised) == {}
