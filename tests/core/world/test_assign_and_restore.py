"""`World.assign` is the inverse of `arrays`, and `World.restore` that of running on."""

import attrs
import numpy as np
import pytest

import newtonia as nt
from builders import bits
from newtonia import Color, Inertia, Mass, Material, Motor, Position, SceneError, Velocity, World


def three():
    world = World(nt.Springs(), nt.Collision(), nt.RigidRotation(), nt.Integrator())
    parts = {Position: [(0, 0), (2, 0), (4, 0)], Velocity: (0, 0), Mass: 2, nt.Radius: 0.1}
    bodies = world.spawn_many(parts | {Color: "sky", Inertia: 1, Material: Material(0.5)})
    world.spawn(nt.Spring(*bodies[:2], 3))
    return world, bodies


KINDS = Position, Velocity, Mass, Color, Inertia, Material, nt.Orientation, nt.AngularVelocity


@pytest.mark.parametrize("kind", [*KINDS, nt.Spring])
def test_what_arrays_gives_can_be_assigned(kind):
    (world, bodies), (other, _) = three(), three()
    bodies[1][nt.Orientation].angle = 1
    bodies[1][Color], bodies[1][Inertia] = Color("red", 0.5), Inertia(1, 2, 2.5)
    bodies[1][Material], bodies[1][Mass] = Material(None, 0.0), Mass(7)
    bodies[1].apply_impulse((1, 2), at=(2, 1))
    world.query(nt.Spring)[0][1].stiffness = 9
    world.run(0.1)
    other.assign({kind: world.array(kind)})
    assert np.array_equal(other.array(kind), world.array(kind), equal_nan=True)


@pytest.mark.parametrize("value", [(1, 2), [1, 2], np.array([1.0, 2, 0]), Velocity(1, 2)])
def test_a_single_value_goes_to_all(value):
    world, _ = three()
    world.assign({Velocity: value})
    assert world.array(Velocity).tolist() == [[1, 2, 0]] * 3


def test_rows_go_to_the_entities_in_the_order_given():
    world, bodies = three()
    world.assign({Mass: [5, 6], Color: ["red", (255, 0, 255)]}, to=[bodies[2], bodies[0]])
    assert world.array(Mass).tolist() == [6, 2, 5]
    assert (bodies[2][Color], bodies[0][Color]) == (Color("red"), Color((1, 0, 1)))
    world.assign({Color: np.array([[255, 0, 0], [1, 0, 0], [0, 0, 0]])})
    assert world.array(Color)[:, 0].tolist() == [1, 1 / 255, 0]
    world.assign({Mass: 1}, to=[])


def test_its_energy_is_booked():
    world, _ = three()
    world.step()
    world.assign({Velocity: (0, 3), Mass: 4})
    world.run(1)
    assert nt.energy(world).supplied == pytest.approx(3 * 4 * 9 / 2)
    assert world.array(Position)[:, 1] == pytest.approx(3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({Mass: [1, -1, 1]}, "index 1.*greater than zero"),
        ({Mass: [1, 1]}, "2 of Mass for 3"),
        ({Position: np.full((3, 2), np.nan)}, "finite"),
        ({Inertia: np.tile([1, 1, 5, 0, 0, 0], (3, 1))}, "principal moments"),
        ({nt.Orientation: np.ones((3, 4))}, "Orientation"),
        ({Color: np.full((3, 3), -1)}, "Color"),
    ],
)
def test_a_refusal_changes_nothing(given, message):
    world, _ = three()
    with pytest.raises(SceneError, match=message):
        world.assign({Velocity: (5, 5)} | given)
    assert not world.array(Velocity).any()


def test_entities_that_cannot_take_it_are_refused():
    world, bodies = three()
    bodies[2].destroy()
    for to, message in (
        ([world.spawn()], "has no Mass"),
        ([bodies[2]], "is gone"),
        ([bodies[0]] * 2, "twice"),
        (three()[1], "another world"),
        ([0], "takes entities"),
    ):
        with pytest.raises(SceneError, match=message):
            world.assign({Mass: 1}, to=to)


@attrs.define
class Jostle(nt.System):
    body: nt.Entity
    log: list = attrs.Factory(list)

    def process(self, dt):
        self.log.append(self.world.rng.normal())
        self.body.apply_impulse((0.01 * self.log[-1], 0))


def workshop(solver="auto"):
    systems = (
        nt.Gravity(field=(0, -9)),
        nt.Collision(0.5),
        nt.WallBounce(bottom=0),
        nt.Friction(0.3),
    )
    world = World(*systems, nt.Joints(), nt.RigidRotation(), nt.Integrator(), solver=solver)
    parts = {Position: [(0, 1), (0.3, 2), (3, 1)], Velocity: (0, 0), Mass: 1, nt.Radius: 0.4}
    bodies = world.spawn_many(parts | {Inertia: 0.1})
    return world, bodies, world.spawn(nt.Hinge(bodies[2], at=(3, 1.2)), Motor(torque=0.3))


CHANGES = {
    "nothing": lambda world, bodies, axle: None,
    "a motor": lambda world, bodies, axle: setattr(axle[Motor], "torque", 2),
    "a mass": lambda world, bodies, axle: setattr(bodies[0][Mass], "value", 5),
    "a setting": lambda world, bodies, axle: setattr(world.system(nt.Friction), "kinetic", 0),
    "a system": lambda world, bodies, axle: world.add(nt.Drag(1)),
    "no system": lambda world, bodies, axle: world.remove(nt.Friction),
    "a removal": lambda world, bodies, axle: bodies[2].destroy(),
    "a component": lambda world, bodies, axle: bodies[0].__delitem__(nt.Radius),
    "a spawn": lambda world, bodies, axle: world.spawn(Position(9, 9), Velocity(0, 0), Mass(1)),
    "the step": lambda world, bodies, axle: setattr(world, "dt", 0.1),
}


@pytest.mark.parametrize("solver", ["auto", "substeps"])
@pytest.mark.parametrize("start", [0, 0.5])
@pytest.mark.parametrize("change", CHANGES)
def test_a_restored_world_repeats_itself(change, start, solver):
    (world, bodies, axle), (plain, *_) = workshop(solver), workshop(solver)
    motor = axle[Motor]
    world.run(start)
    plain.run(start)
    saved = world.copy()
    plain.run(1)
    for _ in range(3):
        CHANGES[change](world, bodies, axle)
        world.run(0.7)
        world.restore(saved)
        world.run(1)
        assert bits(world) == bits(plain)
        assert nt.energy(world) == nt.energy(plain)
    assert all(body.alive for body in bodies)
    assert len(world.query()) == 4
    assert axle[Motor] is motor
    assert motor.torque == 0.3


def test_rules_handlers_and_random_numbers_go_back_too():
    world, bodies, _ = workshop()
    rule = world.add(Jostle(bodies[0]))
    log, impacts, runs = rule.log, [], []
    world.run(0.1)
    saved = world.copy()
    world.on(nt.Impact, lambda impact: impacts.append(impact.time))
    for _ in range(2):
        impacts.clear()
        world.run(1)
        runs.append((bits(world), impacts.copy(), log.copy()))
        late = world.spawn(Position(0, 0))
        world.restore(saved)
        assert not late.alive
    assert runs[0] == runs[1]
    assert impacts
    assert (world.system(Jostle), rule.body, rule.log is log) == (rule, bodies[0], True)


def test_a_copy_that_has_changed_is_restored_as_it_is_now():
    world, bodies, _ = workshop()
    saved = world.copy()
    for change in (
        lambda: setattr(saved[bodies[0]][Velocity], "x", 3),
        lambda: saved.run(0.2),
        lambda: setattr(saved.system(nt.Gravity), "field", (1, 1)),
    ):
        world.restore(saved)
        change()
        world.restore(saved)
        twin = saved.copy()
        world.run(0.3)
        twin.run(0.3)
        assert bits(world) == bits(twin)


def test_only_a_copy_of_this_world_is_taken_and_only_between_runs():
    world, *_ = workshop()
    for other in (workshop()[0], "saved"):
        with pytest.raises(SceneError, match=r"world\.copy\(\)"):
            world.restore(other)
    saved = world.copy()
    world.on(nt.Impact, lambda _: world.restore(saved))
    with pytest.raises(SceneError, match="between two runs"):
        world.run(2)
