"""A user's links: `LinkForce` and `LinkConstraint`."""

import math

import attrs
import numpy as np
import pytest

import newtonia as nt
from builders import bits
from newtonia import (
    Breakable,
    Gravity,
    Inertia,
    Integrator,
    Link,
    LinkConstraint,
    LinkForce,
    Mass,
    Position,
    SceneError,
    Velocity,
    World,
    compiled,
    component,
    energy,
)

G = 9.81


@component
class Elastic(Link):
    k: float


@component
class Bar(Link):
    length: float


class Hooke(LinkForce):
    requires = (Elastic,)

    def tension(self, links, time):
        return links.elastic * (links.length - 1)

    def potential(self, links, time):
        return links.elastic * (links.length - 1) ** 2 / 2


class CompiledHooke(LinkForce):
    requires = (Elastic,)

    @compiled
    def tension(self, links, time):
        return links.elastic * (links.length - 1)

    @compiled
    def potential(self, links, time):
        return 0.5 * links.elastic * (links.length - 1) ** 2


@attrs.define
class Dashpot(LinkForce):
    damping: float = 0.4
    requires = (Elastic,)
    dissipative = True

    def tension(self, links, time):
        return self.damping * links.speed


class Rigid(LinkConstraint):
    requires = (Bar,)

    def error(self, a, b, links, time):
        return np.linalg.norm(a.position - b.position, axis=1) - links.bar


class CompiledRigid(LinkConstraint):
    requires = (Bar,)

    @compiled
    def error(self, a, b, links, time):
        return links.length**2 - links.bar**2


def pendulum(link, *systems, z=0.0, arm=(0, 0), **options):
    world = World(Gravity(field=(0, -G)), *systems, nt.RigidRotation(), Integrator(), **options)
    first = world.spawn(Position(1, 0), Velocity(0, 0, z), Mass(1))
    second = world.spawn(Position(1 - arm[0], 1 - arm[1]), Velocity(0.5, 0), Mass(2), Inertia(0.1))
    links = world.spawn(link(first, (0, 0))), world.spawn(link(second, first, at_a=arm))
    return world, second, links[1]


@pytest.mark.parametrize("arm", [(0, 0), (0.1, -0.2)])
@pytest.mark.parametrize("law", [Hooke, CompiledHooke])
def test_hookes_law_and_a_damper_move_as_a_spring_does(law, arm):
    own, body, link = pendulum(
        lambda *e, **at: Elastic(*e, k=50, **at), law(), Dashpot(), z=1, arm=arm
    )
    built_in, twin, spring = pendulum(
        lambda *ends, **at: nt.Spring(*ends, 50, 1, 0.4, **at), nt.Springs(), z=1, arm=arm
    )
    own.run(1)
    built_in.run(1)
    assert own.array(Position) == pytest.approx(built_in.array(Position), abs=1e-10)
    assert attrs.astuple(energy(own)) == pytest.approx(attrs.astuple(energy(built_in)), abs=1e-8)
    assert link[Elastic].force == pytest.approx(spring[nt.Spring].force, abs=1e-8)
    assert nt.forces(body)[link] == pytest.approx(nt.forces(twin)[spring], abs=1e-8)
    assert energy(body).potential == pytest.approx(energy(twin).potential, abs=1e-8)


@pytest.mark.parametrize(
    ("law", "solver", "z", "arm"),
    [
        (Rigid, "auto", 0, (0, 0)),
        (CompiledRigid, "auto", 1, (0.1, -0.2)),
        (CompiledRigid, "substeps", 0, (0.1, -0.2)),
    ],
)
def test_a_fixed_length_moves_as_a_rod_does(law, solver, z, arm):
    own, _, link = pendulum(lambda *e, **at: Bar(*e, 1, **at), law(), z=z, arm=arm, solver=solver)
    built_in, _, rod = pendulum(nt.Rod, nt.Joints(), z=z, arm=arm)
    own.run(1)
    built_in.run(1)
    allowed = 1e-8 if solver == "auto" else 2e-3
    assert own.array(Position) == pytest.approx(built_in.array(Position), abs=allowed)
    assert link[Bar].force == pytest.approx(rod[nt.Rod].force, abs=100 * allowed)


def test_two_bodies_that_are_kept_level_fall_together():
    class Level(LinkConstraint):
        requires = (Bar,)

        def error(self, a, b, links, time):
            return a.position[:, 1] - b.position[:, 1]

    world = World(Gravity(field=(0, -G)), Level(), Integrator())
    a, b = world.spawn_many({Position: [(0, 0), (1, 0)], Velocity: [(0, 1), (0, 0)], Mass: 1})
    world.spawn(Bar(a, b, 0))
    world.run(1)
    assert world.array(Position)[:, 1] == pytest.approx(0.5 - G / 2)
    assert energy(world).dissipated == pytest.approx(0.25)


def test_a_tether_that_shortens_is_one_sided_and_does_work():
    class Tether(LinkConstraint):
        requires = (Bar,)
        one_sided = True

        @compiled
        def error(self, a, b, links, time):
            return links.bar - time - links.length

    world = World(Tether(), Integrator())
    body = world.spawn(Position(1, 0), Velocity(0, 0), Mass(2))
    world.spawn(Bar(body, (0, 0), 1.5))
    world.run(1)
    assert (body[Position].x, energy(world).supplied) == pytest.approx((0.5, 2))


def test_a_constraint_that_reads_other_bodies_is_refused():
    class Level(nt.Constraint):
        def error(self, bodies, time):
            return bodies.position[:, 1] - np.roll(bodies.position[:, 1], 1)

    world = World(Level(), Integrator())
    world.spawn_many({Position: np.eye(5, 2), Velocity: (0, 0), Mass: 1})
    with pytest.raises(SceneError, match="LinkConstraint"):
        world.step()


@pytest.mark.parametrize("solver", ["auto", "substeps"])
def test_it_breaks_when_the_sum_of_its_tensions_is_too_much(solver):
    world = World(Hooke(), Hooke(), nt.Springs(), Integrator(), solver=solver)
    other = world.spawn(Position(0, 5), Velocity(0, 0), Mass(1))
    world.spawn(nt.Spring(other, (0, 6), 1), Breakable(1))
    body = world.spawn(Position(1, 0), Velocity(1, 0), Mass(1))
    link, times = world.spawn(Elastic(body, (0, 0), 2), Breakable(1)), []
    world.on(nt.Broken, lambda event: times.append(event.time))
    world.run(1)
    assert not link.alive
    assert times == pytest.approx([math.asin(0.5) / 2], rel=1e-6 if solver == "auto" else 1e-2)
    assert abs(energy(world).error) < 1e-4


def test_a_driven_end_works_through_it():
    world = World(Hooke(), Dashpot(), Integrator())
    body = world.spawn(Position(1, 0), Velocity(0, 0), Mass(1))
    world.spawn(Elastic(body, world.spawn(nt.Driven(lambda t: (math.sin(3 * t) / 4, 0))), 8))
    world.run(2)
    assert energy(world).supplied > 0.5
    assert abs(energy(world).error) < 1e-7


def test_it_is_saved_edited_and_goes_with_an_end(tmp_path):
    world, body, link = pendulum(lambda *e, **at: Elastic(*e, k=50, **at), Hooke())
    world.run(0.2)
    link[Elastic].k = 20
    nt.save(world, tmp_path / "world")
    loaded = nt.load(tmp_path / "world")
    world.run(0.2)
    loaded.run(0.2)
    assert bits(loaded) == bits(world)
    length = math.dist(*world.array(Position))
    assert link[Elastic].tension == pytest.approx(20 * (length - 1))
    body.destroy()
    assert not link.alive


def test_it_is_drawn(tmp_path):
    world, _, link = pendulum(lambda *e, **at: Elastic(*e, k=50, **at), Hooke())
    nt.save_image(world, tmp_path / "with.png")
    link.destroy()
    nt.save_image(world, tmp_path / "without.png")
    assert (tmp_path / "with.png").read_bytes() != (tmp_path / "without.png").read_bytes()


def test_mistakes_are_named():
    class NoLink(LinkForce):
        def tension(self, links, time):
            return 0

    class Vector(Hooke):
        def tension(self, links, time):
            return np.zeros((len(links), 3))

    with pytest.raises(SceneError, match="derived from Link"):
        World(NoLink())
    with pytest.raises(nt.SimulationError, match="one number per link"):
        pendulum(lambda *e, **at: Elastic(*e, k=50, **at), Vector())[0].step()
    with pytest.warns(nt.SceneWarning, match="has Bar, but the world has no"):
        pendulum(lambda *e, **at: Bar(*e, 1, **at))[0].step()
