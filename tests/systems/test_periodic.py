"""Space that wraps round, its pressure, and `bodies.pairs`."""

import math

import attrs
import numpy as np
import pytest

import newtonia as nt
from builders import bits
from newtonia import (
    Collision,
    Force,
    Integrator,
    Mass,
    PairForce,
    Periodic,
    Position,
    Radius,
    SceneError,
    Velocity,
    World,
    compiled,
    energy,
    pressure,
)

SIDE = 6.0


def nearest(offsets, side=SIDE):
    return offsets - side * np.round(offsets / side)


@attrs.define
class Soft(PairForce):
    cutoff: float = 1.5

    def force(self, a, b, r):
        return 6 * (self.cutoff - r) ** 2

    def potential(self, a, b, r):
        return 2 * (self.cutoff - r) ** 3


class SoftByPairs(Force):
    def force(self, bodies, time):
        i, j, offset, r = bodies.pairs(1.5)
        total = np.zeros((len(bodies), 3))
        for k in range(len(r)):
            total[i[k]] += 6 * (1.5 - r[k]) ** 2 * offset[k] / r[k]
            total[j[k]] -= 6 * (1.5 - r[k]) ** 2 * offset[k] / r[k]
        return total


class CompiledByPairs(Force):
    @compiled
    def force(self, bodies, time):
        i, j, offset, r = bodies.pairs(1.5)
        total = np.zeros((len(bodies), 3))
        for k in range(len(r)):
            for axis in range(3):
                total[i[k], axis] += 6 * (1.5 - r[k]) ** 2 * offset[k, axis] / r[k]
                total[j[k], axis] -= 6 * (1.5 - r[k]) ** 2 * offset[k, axis] / r[k]
        return total


def lattice(*systems, shift=0.0, axes=2, count=4, parts=None, **options):
    world = World(Periodic(*(0, SIDE) * axes), *systems, Integrator(), **options)
    places = (np.indices((count,) * axes).reshape(axes, -1).T + 0.5) * SIDE / count
    places = (places + world.rng.uniform(-0.1, 0.1, places.shape) + shift) % SIDE
    motion = {Position: places, Velocity: world.rng.normal(0, 2, places.shape), Mass: 1}
    return world, world.spawn_many(motion | (parts or {}))


def tied(link):
    def make(shift):
        world, bodies = lattice(nt.Springs(), nt.Joints(), shift=shift)
        for k in range(0, 16, 4):
            world.spawn(link(bodies[k], bodies[k + 3]))
        return world

    return make


def shapes(shape, axes=2, count=4, solver="auto"):
    systems = Collision(0.8), nt.Friction(0.2), nt.RigidRotation()
    parts = {type(shape): shape, nt.Inertia: nt.Inertia.of(shape, 1)}
    return lambda shift: lattice(
        *systems, shift=shift, axes=axes, count=count, parts=parts, solver=solver
    )[0]


SCENES = {
    "pair force": lambda shift: lattice(Soft(), shift=shift)[0],
    "pair force in space": lambda shift: lattice(Soft(), shift=shift, axes=3, count=5)[0],
    "discs": shapes(Radius(0.5)),
    "discs in sub-steps": shapes(Radius(0.5), solver="substeps"),
    "balls": shapes(Radius(0.7), axes=3, count=3),
    "boxes": shapes(nt.Box(1, 0.8)),
    "boxes in sub-steps": shapes(nt.Box(1, 0.8), solver="substeps"),
    "cubes": shapes(nt.Box(1, 1, 1), axes=3, count=3),
    "springs": tied(lambda a, b: nt.Spring(a, b, 20)),
    "rods": tied(nt.Rod),
}


@pytest.mark.parametrize("scene", SCENES)
def test_a_shifted_scene_moves_in_the_same_way(scene):
    plain, shifted = SCENES[scene](0), SCENES[scene](2.2)
    before = plain.array(Velocity)
    for world in (plain, shifted):
        world.dt = 1 / 60
        world.run(0.6)
    allowed = 5e-3 if "sub-steps" in scene else 1e-6
    assert plain.array(Velocity) != pytest.approx(before, abs=0.5)
    assert shifted.array(Velocity) == pytest.approx(plain.array(Velocity), abs=10 * allowed)
    offsets = (shifted.array(Position) - plain.array(Position))[:, :2] - 2.2
    assert nearest(offsets) == pytest.approx(0, abs=allowed)
    assert energy(shifted).error == pytest.approx(energy(plain).error, abs=10 * allowed)
    assert np.abs(shifted.array(Position)[:, :2] - SIDE / 2).max() <= SIDE / 2 + 2 * (
        scene == "rods"
    )


def test_a_fast_disc_meets_an_image_on_its_tenth_lap():
    world = World(Periodic(0, SIDE), Collision(), Integrator(), dt=1)
    world.spawn(Position(0, 0), Velocity(600, 1), Mass(1), Radius(0.1))
    world.spawn(Position(3, 0.304), Radius(0.1))
    log = []
    world.on(nt.Impact, log.append)
    world.run(0.11)
    assert [impact.time for impact in log] == pytest.approx([0.105], abs=2e-4)


def test_a_body_that_falls_through_for_ever_keeps_the_account():
    world = World(Periodic(bottom=0, top=1), nt.Gravity(field=(0, -10)), Integrator("verlet"))
    body = world.spawn(Position(0, 0.5), Velocity(0, 0), Mass(1))
    world.run(1)
    assert (body[Position].y, energy(world).supplied) == pytest.approx((0.5, 50))
    assert abs(energy(world).error) < 1e-9


@pytest.mark.parametrize("force", [SoftByPairs, CompiledByPairs])
def test_pairs_gives_what_a_pair_force_gets(force):
    (own, _), (plain, _) = (lattice(law, count=6, dt=0.02) for law in (force(), Soft()))
    for world in (own, plain):
        world.system(Integrator).method = "verlet"
        world.run(0.5)
    twin = own.copy()
    assert own.array(Velocity) == pytest.approx(plain.array(Velocity), abs=1e-10)
    own.run(0.5)
    twin.run(0.5)
    assert bits(twin) == bits(own)


class LennardJones(PairForce):
    cutoff = 3.0

    @compiled
    def force(self, a, b, r):
        s6 = 1 / (r * r * r * r * r * r)
        return 24 * s6 * (2 * s6 - 1) / r

    @compiled
    def potential(self, a, b, r):
        s6 = 1 / (r * r * r * r * r * r)
        return 4 * s6 * (s6 - 1)


def test_the_lennard_jones_liquid_has_nists_energy_and_pressure():
    density, heat = 0.86, 0.85
    side = (500 / density) ** (1 / 3)
    world = World(Periodic(*(0, side) * 3), LennardJones(), Integrator("verlet"), dt=0.005)
    places = np.indices((8, 8, 8)).reshape(3, -1).T[:500] * side / 8
    world.spawn_many({Position: places, Velocity: world.rng.normal(0, 1.5, (500, 3)), Mass: 1})
    samples = []
    for k in range(260):
        velocity = world.array(Velocity) - world.array(Velocity).mean(axis=0)
        world.assign({Velocity: velocity * math.sqrt((heat if k > 20 else 3) / velocity.var())})
        world.run(0.1)
        samples.append((energy(world).potential / 500, pressure(world)))
    tails = (
        8 / 3 * math.pi * density * (3.0**-9 / 3 - 1 / 27),
        16 / 3 * math.pi * density**2 * (2 / 3**10 - 1 / 27),
    )
    potential, found = np.mean(samples[60:], axis=0) + tails
    assert potential == pytest.approx(-6.03, abs=0.02)
    assert found == pytest.approx(1.27, abs=0.1)


def test_hard_discs_have_hendersons_pressure():
    radius = SIDE * math.sqrt(0.3 / (100 * math.pi))
    world, _ = lattice(Collision(), count=10, parts={Radius: radius * 0.999999})
    world.assign({Position: np.indices((10, 10)).reshape(2, -1).T * SIDE / 10})
    world.assign({Velocity: world.array(Velocity) - world.array(Velocity).mean(axis=0)})
    world.run(2)
    impulses = []
    world.on(nt.Impact, lambda impact: impulses.append(impact.impulse))
    world.run(20)
    ratio = 1 + 2 * radius * sum(impulses) / 20 / (2 * energy(world).kinetic)
    assert ratio == pytest.approx(2.064, rel=0.02)


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ((Soft(3.1),), "over half the periodic box"),
        ((nt.Gravity(G=1),), "does not reach"),
        ((nt.WallBounce(bottom=0),), "no bottom wall"),
    ],
)
def test_what_cannot_wrap_is_refused(systems, message):
    with pytest.raises(SceneError, match=message):
        lattice(*systems)[0].step()


def test_one_side_alone_and_a_pressure_with_no_volume_are_refused():
    with pytest.raises(SceneError, match="both"):
        World(Periodic(left=0))
    with pytest.raises(SceneError, match="needs a volume"):
        pressure(World())


def test_verlet_calls_a_force_that_reads_no_velocity_once_a_step():
    calls = []

    class Counted(Force):
        def force(self, bodies, time):
            calls.append(time)
            return -bodies.position

    world = World(Counted(), nt.Drag(0.2), Integrator("verlet"), dt=0.01)
    body = world.spawn(Position(1, 0), Velocity(-0.1, 0), Mass(1))
    world.step()
    calls.clear()
    world.run(0.99)
    assert 99 <= len(calls) < 110
    assert body[Position].x == pytest.approx(math.exp(-0.1) * math.cos(math.sqrt(0.99)), rel=1e-4)
