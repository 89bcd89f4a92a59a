"""After random spawns, removals and edits, a world goes on as one built afresh does."""

import copy
import gc
import sys
import tracemalloc

import attrs
import numpy as np
import pytest

import newtonia as nt
from builders import bits
from newtonia import (
    Box,
    Fixed,
    Hinge,
    Inertia,
    Mass,
    Material,
    Motor,
    Polygon,
    Position,
    Radius,
    Rod,
    Spring,
    Velocity,
    World,
    energy,
)
from newtonia.core.world.access import simulation_of

DT = 1 / 60
WEDGE = [(-0.2, -0.1), (0.3, -0.1), (-0.1, 0.2)]


def falling(*more):
    return nt.Gravity(field=(0, -3)), *more


def bouncing():
    walls = nt.WallBounce(left=-1, right=12, bottom=-1, restitution=0.6)
    return falling(nt.Collision(0.6), walls, nt.Friction(0.3), nt.RigidRotation(), nt.Integrator())


SCENES = {
    "gas": lambda: (nt.Collision(), nt.WallBounce(-1, 12, -1, 12), nt.Integrator()),
    "net": lambda: falling(nt.Springs(), nt.Drag(0.1, 0.1), nt.Integrator()),
    "net with verlet": lambda: falling(nt.Springs(), nt.Integrator("verlet")),
    "net with rk4": lambda: falling(nt.Springs(), nt.RigidRotation(), nt.Integrator("rk4")),
    "stars": lambda: (nt.Gravity(G=0.1, softening=0.2), nt.Integrator()),
    "shapes": bouncing,
    "machine": lambda: (*bouncing(), nt.Joints(), nt.Springs()),
    "machine in the air": lambda: falling(nt.Joints(), nt.RigidRotation(), nt.Integrator()),
}


class Player:
    """Makes random edits of the kinds that the world's systems can act on."""

    def __init__(self, scene, solver, seed):
        self.world = World(*SCENES[scene](), dt=DT, solver=solver)
        self.rng = np.random.default_rng(seed)
        self.kinds = {type(system) for system in SCENES[scene]()}
        self.bodies, self.springs, self.joints = [], [], []
        if nt.Joints in self.kinds:
            self.build_machine()
        for _ in range(12):
            self.spawn()
        for _ in range(6):
            self.tie()

    def build_machine(self):
        motion = Position(5, 14), Velocity(0, 0)
        wheel = self.world.spawn(*motion, Mass(1), Radius(0.3), Inertia.disc(1, 0.3))
        bob = self.world.spawn(Position(8, 13), Velocity(1, 0), Mass(1), Radius(0.1))
        axle = Hinge(wheel, at=(5, 14), stiffness=1, damping=0.1)
        self.joints = [
            self.world.spawn(axle, Motor(torque=0.1)),
            self.world.spawn(Rod(bob, (8, 14))),
        ]

    def any_of(self, entities):
        entities[:] = [entity for entity in entities if entity.alive]
        return entities[self.rng.integers(len(entities))] if entities else None

    def free_place(self):
        taken = self.world.array(Position)[:, :2]
        places = self.rng.uniform(0, 11, (200, 2))
        return next(p for p in places if (np.linalg.norm(taken - p, axis=1) > 1).all())

    def spawn(self):
        shapes = [Radius(self.rng.uniform(0.2, 0.3))]
        if nt.Friction in self.kinds:
            shapes += [shapes[0], Box(0.4, self.rng.uniform(0.2, 0.4)), Polygon(WEDGE)]
        shape = shapes[self.rng.integers(len(shapes))]
        parts = [Position(*self.free_place()), Velocity(*self.rng.normal(0, 3, 2)), Mass(1), shape]
        if nt.RigidRotation in self.kinds:
            parts += [Inertia.of(shape, 1), nt.AngularVelocity(self.rng.normal())]
        self.bodies.append(self.world.spawn(*parts))

    def destroy(self):
        if len(self.bodies) > 6:
            self.any_of(self.bodies).destroy()

    def tie(self):
        a, b = self.any_of(self.bodies), self.any_of(self.bodies)
        if nt.Springs in self.kinds and a is not b:
            self.springs.append(self.world.spawn(Spring(a, b, 2, damping=0.1)))

    def cut(self):
        if spring := self.any_of(self.springs):
            spring.destroy()

    def toggle(self):
        body = self.any_of(self.bodies)
        part = Material(0.4) if nt.Collision in self.kinds and self.rng.random() < 0.7 else Fixed()
        if type(part) in body:
            del body[type(part)]
        else:
            body[Velocity].vector *= not isinstance(part, Fixed)
            body[part.__class__] = part

    def edit(self):
        body, factor = self.any_of(self.bodies), self.rng.uniform(0.8, 1)
        for kind, field in (
            (Mass, "value"),
            (Radius, "value"),
            (Box, "width"),
            (Material, "restitution"),
        ):
            if kind in body and self.rng.random() < 0.5:
                setattr(body[kind], field, factor * getattr(body[kind], field))
        if Inertia in body and Polygon not in body:
            body[Inertia] = Inertia(0.05 * factor)
        if spring := self.any_of(self.springs):
            spring[Spring].stiffness /= factor
        if self.joints:
            self.joints[0][Motor].torque = self.rng.normal(0, 0.2)
            self.joints[0][Hinge].stiffness = 2 * factor
            self.joints[1][Rod].length *= factor**0.1

    def play(self, steps):
        moves = self.spawn, self.destroy, self.tie, self.cut, self.toggle, self.edit
        for _ in range(steps):
            for _ in range(self.rng.integers(3)):
                moves[self.rng.integers(len(moves))]()
            self.world.step()


def built_afresh(world, scene):
    """From nothing but the components."""
    fresh, twins = World(*SCENES[scene](), dt=DT, solver=world.solver), {}
    kinds = Position, Velocity, Mass, Radius, Box, Polygon, Inertia, nt.Orientation
    kinds += nt.AngularVelocity, Material, Fixed, Motor
    for (entity,) in world.query():
        parts = [copy.copy(entity[kind]) for kind in kinds if kind in entity]
        for link in (entity[kind] for kind in (Spring, Rod, Hinge) if kind in entity):
            ends = {side: twins.get(getattr(link, side), getattr(link, side)) for side in "ab"}
            rest = {"rest": link.rest - link.angle} if isinstance(link, Hinge) else {}
            parts.append(attrs.evolve(link, **ends, **rest))
        twins[entity] = fresh.spawn(*parts)
    return fresh


CASES = [(scene, "auto") for scene in SCENES]
CASES += [(scene, "substeps") for scene in ("gas", "shapes", "machine")]


@pytest.mark.filterwarnings("ignore:.*is Fixed")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("scene", "solver"), CASES)
def test_it_goes_on_as_a_copy_and_as_a_new_world_do(scene, solver, seed):
    player = Player(scene, solver, seed)
    world = player.world
    for _ in range(4):
        player.play(25)
        player.spawn()
        twin, fresh = world.copy(), built_afresh(world, scene)
        for each in (world, twin, fresh):
            each.run(6 * DT)
        assert bits(twin) == bits(world)
        allowed = 1e-7 if solver == "auto" else 5e-3
        assert world.array(Position) == pytest.approx(fresh.array(Position), abs=allowed)
    is_exact = solver == "auto" and "with" not in scene
    assert abs(energy(world).error) < (1e-6 if is_exact else 0.5)


def plans_made(world, work, rounds):
    plans = []
    for _ in range(rounds):
        work()
        world.step()
        plans.append(simulation_of(world).engine.plan)
    return len(set(map(id, plans)))


@pytest.mark.parametrize("scene", ["gas", "net", "shapes", "machine"])
def test_edits_of_what_the_world_already_has_make_no_new_plan(scene):
    player = Player(scene, "auto", 0)
    for _ in range(20):
        player.spawn()
        player.tie()
    player.world.step()

    def work():
        player.spawn()
        player.tie()
        player.edit()
        player.bodies.pop().destroy()
        player.tie()
        player.cut() if len(player.springs) > 10 else None

    assert plans_made(player.world, work, 40) == 1


def test_memory_stays_flat_under_a_stream_of_bodies():
    world = World(*SCENES["gas"](), dt=DT)
    stream, held = [], []
    tracemalloc.start()
    for k in range(4 * 640):
        stream.append(world.spawn(Position(k % 11, 0), Velocity(0, 30), Mass(1), Radius(0.1)))
        if len(stream) > 10:
            stream.pop(0).destroy()
        world.step()
        if k % 640 == 639:
            gc.collect()
            sys._clear_type_cache()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert np.diff(held).min() < 5000
    assert simulation_of(world).store.columns.count < 300


def gas_that_has_spawned():
    world = World(*SCENES["gas"](), dt=DT)
    for x in range(3):
        world.spawn(Position(x, 0), Velocity(0, 1), Mass(1), Radius(0.1))
        world.step()
    return world


def test_a_ball_that_is_spawned_late_is_checked_like_any_other():
    world = gas_that_has_spawned()
    world.spawn(Position(5, 5), Velocity(0, 0), Mass(1), Radius(7))
    with pytest.raises(nt.SceneError, match="does not fit"):
        world.step()
    world = gas_that_has_spawned()
    world.spawn(Position(5, 5), Velocity(0, 0), Radius(0.1))
    with pytest.raises(nt.SceneError, match="needs the mass"):
        world.step()
    world = gas_that_has_spawned()
    world.query(Mass)[0][0][Material] = Material(0.5)
    world.step()
    world.query(Material)[0][1].friction = 0.5
    with pytest.warns(nt.SceneWarning, match="Friction"):
        world.step()


def test_a_world_with_vacant_rows_is_saved_whole(tmp_path):
    player = Player("machine", "auto", 5)
    player.toggle = player.edit
    player.play(40)
    nt.save(player.world, tmp_path / "world")
    loaded = nt.load(tmp_path / "world")
    for world in (player.world, loaded):
        world.spawn(Position(5, 20), Velocity(0, 0), Mass(1), Radius(0.2), Inertia(1))
        world.run(0.5)
    assert bits(loaded) == bits(player.world)


def test_a_wall_can_be_moved():
    world = World(walls := nt.WallBounce(right=10), nt.Integrator())
    ball = world.spawn(Position(0, 0), Velocity(1, 0), Radius(1))
    world.run(1)
    plan = simulation_of(world).engine.plan
    walls.right = 3
    world.run(3)
    assert ball[Position].x == pytest.approx(0, abs=1e-12)
    assert simulation_of(world).engine.plan is plan


def test_a_handler_is_not_called_with_what_an_earlier_one_has_destroyed():
    world = World(nt.Collision(), nt.Integrator(), dt=1)
    for x, speed in ((-1, 2), (0, 0), (1.1, -2)):
        world.spawn(Position(x, 0), Velocity(speed, 0), Mass(1), Radius(0.1))
    seen = []
    world.on(
        nt.Impact, lambda impact: seen.append("first") or impact.a.destroy() or impact.b.destroy()
    )
    world.on(nt.Impact, lambda impact: seen.append("second"))
    world.step()
    assert seen == ["first"]
