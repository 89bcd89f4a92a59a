"""Mutual gravity, by the direct sum and by the tree, against Newton's law."""

import math

import numba
import numpy as np
import pytest

from newtonia import (
    Fixed,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    SceneError,
    SceneWarning,
    SimulationError,
    Velocity,
    World,
    energy,
    momentum,
)


def cloud(count, seed=0):
    """A Plummer sphere."""
    rng = np.random.default_rng(seed)
    radius = (rng.uniform(0, 0.99, (count, 1)) ** (-2 / 3) - 1) ** -0.5
    direction = rng.normal(size=(count, 3))
    return radius * direction / np.linalg.norm(direction, axis=1, keepdims=True)


def at_rest(places, masses, *systems, **options):
    world = World(*systems, **options)
    world.spawn_many({Position: places, Velocity: (0, 0, 0), Mass: masses})
    return world


def accelerations(world):
    return world._simulation.engine.evaluate_forces().state.acceleration.copy()


def newton(places, masses, softening=0.0):
    apart = places[None] - places[:, None]
    distance = np.sqrt((apart**2).sum(axis=2) + softening**2)
    np.fill_diagonal(distance, np.inf)
    potential = -0.5 * (masses[:, None] * masses / distance).sum()
    return (apart * (masses / distance**3)[..., None]).sum(axis=1), potential


def rms_error(found, exact):
    return np.sqrt((((found - exact) ** 2).sum(axis=1) / (exact**2).sum(axis=1)).mean())


def test_a_field_drops_masses_and_test_particles_alike_and_leaves_fixed_bodies():
    world = World(Gravity(field=(0, -9.81)), Integrator())
    world.spawn(Position(0, 0), Velocity(0, 0), Mass(3))
    world.spawn(Position(1, 0), Velocity(0, 0))
    world.spawn(Position(2, 0), Velocity(0, 0), Mass(3), Fixed())
    world.run(1)
    assert world.array(Position)[:, 1] == pytest.approx([-4.905, -4.905, 0], rel=1e-12)
    assert energy(world).potential == pytest.approx(-3 * 9.81 * 4.905, rel=1e-12)


@pytest.mark.parametrize("softening", [0, 0.3])
@pytest.mark.parametrize(
    "count, options", [(5, {}), (70, {}), (1200, {}), (300, {"method": "tree", "theta": 0})]
)
def test_every_sum_is_newtons_with_fixed_stars_and_test_particles(count, options, softening):
    rng = np.random.default_rng(count)
    places, masses = cloud(count + 6), rng.uniform(0.5, 2, count + 6)
    world = at_rest(places, masses, Gravity(G=2, softening=softening, **options), Integrator())
    bodies, chosen = [row[0] for row in world.query(Mass)], rng.permutation(count + 6)
    for i in chosen[:4]:
        del bodies[i][Mass]
    for i in chosen[4:6]:
        bodies[i][Fixed] = Fixed()
    masses[chosen[:4]] = 0
    expected, potential = newton(places, masses, softening)
    expected[chosen[4:6]] = 0
    assert accelerations(world) == pytest.approx(2 * expected, rel=1e-10, abs=1e-11)
    assert energy(world).potential == pytest.approx(2 * potential, rel=1e-12)


def test_the_trees_error_is_small_and_falls_with_theta():
    places, masses = cloud(1500), np.full(1500, 1e-3)
    exact, potential = newton(places, masses)
    worlds = [
        at_rest(places, masses, Gravity(G=1, method="tree", theta=theta))
        for theta in (1, 0.5, 0.25)
    ]
    rough, usual, fine = (rms_error(accelerations(world), exact) for world in worlds)
    assert 0 < fine < usual < rough < 2e-2
    assert usual < 2e-3
    assert energy(worlds[1]).potential == pytest.approx(potential, rel=1e-3)


def test_the_tree_survives_coincident_and_far_flung_bodies():
    places, masses = cloud(900), np.ones(900)
    places[:300] = 0.1, 0.2, 0.3
    places[-40:, 0] = 10.0 ** np.arange(1, 41)
    world = at_rest(places, masses, Gravity(G=1, softening=0.01, method="tree"))
    assert rms_error(accelerations(world), newton(places, masses, 0.01)[0]) < 5e-3


@pytest.mark.parametrize("method", ["direct", "tree"])
def test_any_number_of_threads_gives_the_same_bits_and_a_flat_scene_stays_flat(method):
    def final(threads):
        numba.set_num_threads(threads)
        world = at_rest(
            cloud(1600)[:, :2], 1e-3, Gravity(G=1, softening=0.1, method=method), Integrator()
        )
        world.run(3 * world.dt)
        return world.array(Position), energy(world).potential

    (one, one_energy), (every, every_energy) = final(1), final(numba.config.NUMBA_NUM_THREADS)
    assert np.array_equal(one, every) and one_energy == every_energy
    assert not one[:, 2].any()


@pytest.mark.parametrize("massive", [True, False])
@pytest.mark.parametrize("others, method", [(1, "direct"), (50, "direct"), (300, "tree")])
def test_two_bodies_at_one_point_are_both_named(others, method, massive):
    world = at_rest(cloud(others), 1, Gravity(G=1, method=method), Integrator())
    world.spawn(Name("Castor"), Position(1, 2), Velocity(0, 0), Mass(1))
    world.spawn(Name("Pollux"), Position(1, 2), Velocity(0, 0), *[Mass(1)] * massive)
    with pytest.raises(SimulationError, match=r"Castor.*Pollux.*softening"):
        world.step()
    world.system(Gravity).softening = 0.5
    world.step()
    assert np.isfinite(world.array(Velocity)).all()


def test_a_head_on_fall_of_two_points_stops_with_an_error_at_the_right_time():
    world = at_rest([(0, 0), (1, 0)], 0.5, Gravity(G=1), Integrator())
    with pytest.raises(SimulationError, match="Merge"):
        world.run(2)
    assert 0 < math.pi / math.sqrt(8) - world.time <= world.dt


def test_a_softened_crowd_keeps_its_energy_and_momentum_with_verlet():
    world = at_rest(cloud(700), 1 / 700, Gravity(G=1, softening=0.1), Integrator())
    world.run(2)
    assert "Verlet" in world.describe()
    assert abs(energy(world).error / energy(world).total) < 1e-3
    assert np.abs(momentum(world)).max() < 1e-14


def test_a_crowd_follows_an_encounter_far_shorter_than_its_step():
    world = at_rest(cloud(700), 1 / 700, Gravity(G=1), Integrator())
    world.spawn(Name("A"), Position(9, 0), Velocity(0, 0), Mass(0.01))
    world.spawn(Position(9.05, 0), Velocity(0, 1e-3), Mass(0.01))
    world.run(0.5)
    assert abs(energy(world).error) < 1e-5 * abs(energy(world).total)


def test_error_control_on_the_tree_is_doubted():
    world = at_rest(
        cloud(200), 1e-3, Gravity(G=1, method="tree", softening=0.1), Integrator(tolerance=1e-2)
    )
    with pytest.warns(SceneWarning, match="tree"):
        world.step()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"field": (0, -1), "G": 1},
        {"field": 9.81},
        {"G": -1},
        {"field": (0, -1), "softening": 1},
        {"G": 1, "method": "tre"},
        {"G": 1, "theta": 2},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(SceneError):
        Gravity(**settings)


def test_a_refused_assignment_changes_nothing():
    gravity = Gravity(G=1)
    with pytest.raises(SceneError, match="exactly one"):
        gravity.field = (0, -1)
    assert gravity.field is None
