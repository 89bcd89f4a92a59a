"""`Merge`: when balls combine, and what they conserve."""

import math

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Color,
    Fixed,
    Gravity,
    Impact,
    Inertia,
    Integrator,
    Mass,
    Merge,
    Position,
    Radius,
    RigidRotation,
    SceneError,
    SceneWarning,
    Spring,
    Springs,
    Velocity,
    World,
    angular_momentum,
    energy,
    explode,
    momentum,
    record,
)


def ball(world, place, motion=(0, 0), mass=1, radius=0.5, *more):
    return world.spawn(Position(*place), Velocity(*motion), Mass(mass), Radius(radius), *more)


def totals(world):
    place, mass, radius = world.arrays(Position, Mass, Radius)
    centre = mass @ place - world.time * momentum(world)
    return [mass.sum(), (radius**3).sum(), *momentum(world), *centre]


def swarm(count, *systems, dimensions=2, radius=0.02, **options):
    world = World(Merge(), Integrator(), *systems, **options)
    rng = np.random.default_rng(count)
    world.spawn_many(
        {
            Position: rng.uniform(-1, 1, (count, dimensions)),
            Velocity: rng.normal(0, 0.5, (count, dimensions)),
            Mass: rng.uniform(0.5, 1.5, count) / count,
            Radius: radius * rng.uniform(0.5, 1.5, count),
        }
    )
    return world


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_bullet_cannot_tunnel_and_the_heavier_survives(scale):
    world, impacts = World(Merge(), Integrator()), []
    bullet = ball(world, (0, 0), (1e4 * scale, 0), 1, 1e-3 * scale)
    target = ball(world, (10 * scale, 0), (0, 0), 3, 2e-3 * scale)
    world.on(Impact, impacts.append)
    world.run(1)
    (impact,) = impacts
    assert (impact.a, impact.b, bullet.alive) == (target, bullet, False)
    assert (impact.time, impact.impulse) == pytest.approx((9.997e-4, 7500 * scale), rel=1e-10)
    assert [*impact.point / scale, *impact.normal] == pytest.approx([9.998, 0, 0, 1, 0, 0])
    assert target[Position].x == pytest.approx(2507.5 * scale, rel=1e-12)
    assert target[Radius].value == pytest.approx(9e-9 ** (1 / 3) * scale)
    assert energy(world).dissipated == pytest.approx(0.375e8 * scale**2, rel=1e-12)
    assert abs(energy(world).supplied) < 1e-6 * scale**2


@pytest.mark.parametrize("offset, left", [(1 - 1e-7, 1), (1 + 1e-7, 2)])
def test_a_graze_merges_and_a_near_miss_does_not(offset, left):
    world = World(Merge(), Integrator())
    ball(world, (-5.1, offset), (700, 0))
    ball(world, (0, 0))
    world.run(0.1)
    assert len(world.query(Mass)) == left


@pytest.mark.parametrize("dt", [None, 5])
@pytest.mark.parametrize("radius", [0.1, 1e-6])
def test_a_fall_merges_at_its_true_time_before_the_singularity(radius, dt):
    world = World(Gravity(G=1), Merge(), Integrator(), dt=dt)
    for x in (0, 1):
        ball(world, (x, 0), mass=0.5, radius=radius / 2)
    assert world.run(5, until=Impact)
    fall = (math.sqrt(radius * (1 - radius)) + math.acos(math.sqrt(radius))) / math.sqrt(2)
    assert world.time == pytest.approx(fall, rel=1e-10)
    assert energy(world).dissipated == pytest.approx(0.25 * (1 / radius - 1), rel=1e-8)
    assert world.array(Position) == pytest.approx(np.array([[0.5, 0, 0]]))


def test_until_stops_at_the_merge_that_it_waits_for_and_not_at_another():
    world = World(Merge(), Integrator(), dt=1)
    late, early = (ball(world, (0, y), (speed, 0)) for y, speed in ((0, 4), (5, 8)))
    for y in (0, 5):
        ball(world, (3, y), mass=2)
    assert world.run(1, until=lambda: not late.alive)
    assert world.time == pytest.approx(0.5, rel=1e-11) and not early.alive


def test_many_simultaneous_touches_make_one_body():
    world = World(Merge(), Integrator())
    for k in range(6):
        x, y = math.cos(k * math.pi / 3), math.sin(k * math.pi / 3)
        ball(world, (3 * x, 3 * y), (-x, -y), mass=k + 1)
    ball(world, (0, 0))
    before = totals(world)
    world.run(3)
    assert len(world.query(Mass)) == 1
    assert totals(world) == pytest.approx(before, abs=1e-12)


def test_a_ball_that_grows_swallows_its_neighbour_at_once():
    world = World(Merge(), Integrator())
    for place in ((0, 0), (0.1, 0), (0.05, 1.1)):
        ball(world, place)
    world.step()
    assert world.array(Mass).tolist() == [3]


def test_a_fixed_ball_survives_and_two_fixed_balls_stay_two():
    world = World(Merge(), Integrator())
    posts = [world.spawn(Position(0, y), Radius(0.5), Mass(1), Fixed()) for y in (0.4, -0.4)]
    ball(world, (-3, 0), (2, 0), mass=10)
    world.run(2)
    assert [post[Mass].value for post in posts] == [11, 1]
    assert world.array(Position)[:, 1].tolist() == [0.4, -0.4]
    assert energy(world).dissipated == pytest.approx(20)


def test_an_off_centre_merge_keeps_its_angular_momentum_as_spin():
    world = World(Merge(), RigidRotation(), Integrator())
    disc = ball(world, (0, 0), (0, 0), 2, 0.5, Inertia.disc(2, 0.5))
    ball(world, (-2, 0.6), (3, 0), 1, 0.5)
    before = angular_momentum(world)
    world.run(1)
    assert angular_momentum(world) == pytest.approx(before, abs=1e-12)
    assert disc[AngularVelocity].z == pytest.approx(-2 / 3 * 0.6 * 3 / (0.25 + 2 / 3), rel=1e-10)
    assert energy(world).dissipated > 0


def test_the_survivor_inherits_a_spring():
    world = World(Merge(), Springs(), Integrator())
    light = ball(world, (0, 0), radius=1e-9)
    link = world.spawn(Spring(light, (5, 0), stiffness=4))
    heavy = ball(world, (-1, 0), (2, 0), mass=3, radius=1e-9)
    world.run(0.5 + math.pi / 2)
    assert link[Spring].a is heavy
    assert heavy[Position].x == pytest.approx(1.5, rel=1e-7)


@pytest.mark.parametrize(
    "count, dimensions, radius", [(60, 2, 0.02), (60, 3, 0.06), (700, 2, 0.004)]
)
def test_a_swarm_keeps_mass_volume_momentum_and_its_energy_account(count, dimensions, radius):
    world = swarm(count, Gravity(G=1, softening=0.05), dimensions=dimensions, radius=radius)
    before, scale = totals(world), energy(world).kinetic
    world.run(0.4)
    assert len(world.query(Mass)) < 0.95 * count
    assert totals(world) == pytest.approx(before, abs=1e-12)
    assert abs(energy(world).error) < (1e-3 if count > 500 else 1e-10) * scale
    assert energy(world).dissipated > 0


def test_in_a_crowd_a_bullet_takes_only_the_first_ball_in_its_way():
    world = World(Merge(), Integrator())
    world.spawn_many(
        {Position: [(x, 0) for x in range(1, 601)], Velocity: (0, 0), Mass: 1e6, Radius: 0.1}
    )
    ball(world, (0, 0), (600, 0), radius=0.1)
    assert world.run(1, until=Impact)
    assert world.time == pytest.approx(0.8 / 600)
    world.run(0.1)
    assert world.array(Mass).tolist() == [1e6 + 1] + [1e6] * 599


@pytest.mark.parametrize("count, radius", [(30, 0.04), (600, 0.002)])
def test_copies_splits_and_looks_give_the_same_bits(count, radius):
    whole, split = (
        swarm(count, Gravity(G=1, softening=0.1), radius=radius, dt=1 / 64) for _ in range(2)
    )
    whole.run(0.25)
    split.run(0.125)
    twin = split.copy()
    twin.run(0.125)
    record(split, 0.125, 0.007, total=lambda: energy(split).total)
    assert len(whole.query(Mass)) < count
    for world in (split, twin):
        assert np.array_equal(world.array(Position), whole.array(Position))
        assert energy(world) == energy(whole)


def test_scenes_that_merge_cannot_serve():
    world = World(Merge(), Integrator())
    dust = world.spawn(Position(0, 0), Velocity(0, 0), Radius(1))
    with pytest.raises(SceneError, match="Give it a Mass"):
        world.step()
    dust.destroy()
    world.spawn(Position(0, 0), Box(1, 1), Fixed())
    with pytest.warns(SceneWarning, match="only balls"):
        world.step()


@pytest.mark.parametrize("pieces", [2, 7, 200])
@pytest.mark.parametrize("z", [0, 1])
def test_an_explosion_keeps_the_totals_and_its_pieces_never_touch(pieces, z):
    world = World(Merge(), Integrator())
    shell = ball(world, (1, 2), (3, -1, z), mass=5)
    before = totals(world)
    debris = explode(shell, pieces, 2, Color("red"))
    world.run(1)
    assert not shell.alive and all(Color in piece for piece in debris)
    assert totals(world) == pytest.approx(before, abs=1e-11)
    assert energy(world).kinetic == pytest.approx(2.5 * (10 + z + 2**2))
    assert world.array(Position)[:, 2].any() == bool(z)


def test_an_explosion_keeps_the_spin_and_follows_the_seed():
    def debris(seed):
        world = World(RigidRotation(), Integrator(), seed=seed)
        explode(ball(world, (0, 0), (0, 0), 2, 1, Inertia(3), AngularVelocity(5)), 9, 1)
        assert angular_momentum(world) == pytest.approx([0, 0, 15])
        return world.array(Velocity).tolist()

    assert debris(1) == debris(1) != debris(2)


@pytest.mark.parametrize("arguments", [(1, 1), (2.5, 1), (3, -1), (10**9, 1), (3, 1, Mass(1))])
def test_a_refused_explosion_leaves_the_body(arguments):
    shell = ball(World(), (0, 0))
    with pytest.raises(SceneError):
        explode(shell, *arguments)
    assert shell.alive
