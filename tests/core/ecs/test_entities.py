"""Spawning, reading, editing and destroying entities and their components."""

import copy
import gc
import threading
import weakref
from types import SimpleNamespace

import esper
import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Fixed,
    Inertia,
    Integrator,
    Mass,
    Name,
    Orientation,
    Position,
    SceneError,
    SceneWarning,
    System,
    Velocity,
    World,
    component,
)
from newtonia.core.ecs.spec import NUMBER_KINDS, number_kind


@component
class FuelTank:
    mass: float
    burns: int = 0
    lit: bool = False
    label: str = "main"


def test_spawn_copies_its_components_and_gives_live_ones():
    world, given = World(Integrator()), Position(1, 2)
    body = world.spawn(given, Velocity(3, 0))
    live = body[Position]
    world.run(2)
    assert given == Position(1, 2)
    assert (live.x, live.y, live.z) == pytest.approx((7, 2, 0))
    live.y = 10
    assert world.array(Position)[0, 1] == 10


def test_a_vector_is_a_snapshot_that_is_assigned_whole():
    body = World().spawn(Position(1, 2))
    before = body[Position].vector
    body[Position].vector += (1, 1)
    body[Position].vector -= np.array([0, 0, 1], np.float32)
    assert before.tolist() == [1, 2, 0]
    assert body[Position] == Position(2, 3, -1)
    with pytest.raises(SceneError, match="is a copy"):
        body[Position].vector[0] = 5
    derived = body[Position].vector * 2
    derived[0] = 5
    assert derived.tolist() == [5, 6, -2]


def test_components_are_added_replaced_and_removed():
    body = World().spawn(Position(0, 0))
    live = body[Position]
    body[Position], body[Mass] = Position(4, 5), Mass(2)
    assert (live.x, body[Mass].value, Mass in body) == (4, 2, True)
    mass = body[Mass]
    del body[Mass]
    assert Mass not in body
    for read in (lambda: body[Mass], lambda: mass.value):
        with pytest.raises(SceneError, match="has no Mass"):
            read()


def test_destroying_leaves_other_handles_and_the_order_alone():
    world = World()
    bodies = [world.spawn(Position(k, 0), Mass(k + 1)) for k in range(40)]
    doomed = bodies[3][Position]
    for body in bodies[::3]:
        body.destroy()
        body.destroy()
    late = world.spawn(Position(99, 0))
    survivors = [k for k in range(40) if k % 3]
    assert [bodies[k][Position].x for k in survivors] == survivors
    assert world.array(Position)[:, 0].tolist() == [*survivors, 99]
    assert [entity for entity, *_ in world.query(Mass, Position)] == [bodies[k] for k in survivors]
    assert late.alive
    assert not bodies[3].alive
    for read in (lambda: bodies[3][Position], lambda: doomed.x):
        with pytest.raises(SceneError, match="destroyed"):
            read()


def test_arrays_are_aligned_copies():
    world = World()
    world.spawn(Position(1, 0))
    world.spawn(Mass(5), Position(2, 0))
    world.spawn(Mass(7))
    positions, masses = world.arrays(Position, Mass)
    assert (positions.tolist(), masses.tolist()) == ([[2, 0, 0]], [5])
    masses[0] = 1
    assert world.array(Mass).tolist() == [5, 7]
    assert world.array(Velocity).shape == (0, 3)


def test_a_declared_component_keeps_its_types():
    body = World().spawn(FuelTank(3, label="spare"))
    body[FuelTank].burns += 2
    body[FuelTank].lit = True
    assert repr(body[FuelTank]) == "FuelTank(mass=3.0, burns=2, lit=True, label='spare')"
    frozen = copy.copy(body[FuelTank])
    body[FuelTank].mass = 1
    assert frozen.mass == 3


def test_any_other_object_is_kept_as_it_is():
    class Notes:
        pass

    world, notes = World(), Notes()
    body = world.spawn(notes, Position(0, 0))
    assert body[Notes] is notes
    assert world.query(Notes) == [(body, notes)]


def test_inertia_brings_orientation_and_spin():
    body = World().spawn(Inertia(2), AngularVelocity(5))
    assert body[Orientation].quaternion.tolist() == [1, 0, 0, 0]
    assert body[AngularVelocity].vector.tolist() == [0, 0, 5]


def test_orientation_forms_agree():
    turned = Orientation(np.pi / 2)
    assert turned.matrix @ [1, 0, 0] == pytest.approx([0, 1, 0])
    assert Orientation(2 * np.pi / 3, (1, 1, 1)).matrix @ [1, 0, 0] == pytest.approx([0, 1, 0])
    body = World().spawn(turned)
    body[Orientation].angle -= 2
    assert body[Orientation].angle == pytest.approx(np.pi / 2 - 2)
    body[Orientation].quaternion = (0, 0, 0, 2)
    assert body[Orientation].angle == pytest.approx(np.pi)


def test_inertia_of_textbook_bodies():
    assert np.diag(Inertia.disc(2, 3).matrix).tolist() == [4.5, 4.5, 9]
    assert np.diag(Inertia.ring(2, 3).matrix).tolist() == [9, 9, 18]
    assert np.diag(Inertia.sphere(5, 2).matrix).tolist() == [8, 8, 8]
    assert np.diag(Inertia.box(12, 1, 2, 3).matrix).tolist() == [13, 10, 5]


def test_an_off_centre_impulse_moves_and_spins():
    world = World()
    body = world.spawn(Position(1, 1), Velocity(0, 0), Mass(2), Inertia(4))
    body.apply_impulse((0, 6), at=(3, 1))
    assert body[Velocity] == Velocity(0, 3)
    assert body[AngularVelocity].vector == pytest.approx([0, 0, 3])
    with pytest.raises(SceneError, match="Mass"):
        world.spawn(Position(0, 0), Velocity(0, 0)).apply_impulse((1, 0))


def test_only_a_free_body_with_a_velocity_moves():
    world = World(Integrator())
    world.spawn(Position(1, 0))
    world.spawn(Position(2, 0), Velocity(1, 0), Fixed())
    world.spawn(Position(3, 0), Velocity(1, 0))
    with pytest.warns(SceneWarning, match="Driven"):
        world.run(1)
    assert world.array(Position)[:, 0] == pytest.approx([1, 2, 4])


def test_look_up_by_name():
    world = World()
    earth = world.spawn(Name("Earth"))
    assert world["Earth"] is earth
    earth[Name].text = "Terra"
    assert "Terra" in world
    assert "Earth" not in world


class Nudge(esper.Processor):
    def process(self, dt):
        for _, (position, _) in esper.get_components(Position, Velocity):
            position.y += 1


def test_a_plain_esper_processor_sees_only_its_own_world():
    def work(count, results):
        world = World(Integrator(), Nudge())
        world.spawn_many({Position: np.zeros((count, 2)), Velocity: (1, 0)})
        for _ in range(200):
            world.step()
        results[count] = world.array(Position)[:, 1].tolist()

    results, before = {}, (esper.current_world, esper.list_worlds())
    threads = [threading.Thread(target=work, args=(count, results)) for count in (1, 2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {count: [200] * count for count in (1, 2, 3)}
    assert (esper.current_world, esper.list_worlds()) == before


def test_a_dropped_world_is_freed():
    class Idle(System):
        def process(self, dt):
            self.world.query(Position)

    world = World(Integrator(), Idle())
    world.spawn(Position(0, 0), Velocity(1, 0))
    world.step()
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert reference() is None


def test_fields_that_are_not_numbers_stay_the_same_objects():
    @component
    class Log:
        lines: list
        title: str = ""

    given = Log([])
    body = World().spawn(given)
    lines = body[Log].lines
    body[Log].title = "flight"
    lines.append("up")
    assert (body[Log], given) == (Log(["up"], "flight"), Log([]))


def test_a_component_that_another_needs_cannot_be_removed():
    body = World().spawn(Inertia(1))
    with pytest.raises(SceneError, match="Inertia"):
        del body[Orientation]
    del body[Inertia], body[Orientation]
    assert Orientation not in body


@pytest.mark.parametrize("immediate", [False, True])
def test_going_round_the_world_to_esper_corrupts_nothing(immediate):
    class Meddler(esper.Processor):
        def process(self, dt):
            esper.delete_entity(min(key for key, _ in esper.get_component(Position)), immediate)
            esper.create_entity(Position(9, 9))

    world = World(Meddler())
    first, second = world.spawn_many({Position: [(1, 0), (2, 0)]})
    with pytest.raises(SceneError, match=r"world\.spawn"):
        world.step()
    third = world.spawn(Position(3, 0))
    assert not first.alive
    assert [entity for entity, _ in world.query(Position)] == [second, third]
    assert world.array(Position)[:, 0].tolist() == [2, 3]


def test_an_optional_number_is_a_number_on_python_3_14_too():
    class Union:
        __name__ = "Union"  # before 3.14, `float | None` had no name

        def __repr__(self):
            return "float | None"

    assert number_kind(SimpleNamespace(type=Union())) is NUMBER_KINDS["float | None"]
