"""The Wisdom–Holman method, against Kepler's laws and SciPy's solver."""

import math
import pickle

import attrs
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from builders import Jostle, Well, bits, star
from newtonia import (
    AngularVelocity,
    Collision,
    Drag,
    Driven,
    Fixed,
    Force,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Merge,
    Name,
    Orientation,
    Position,
    Radius,
    RigidRotation,
    Rod,
    SceneError,
    SceneWarning,
    SimulationError,
    Spring,
    Springs,
    System,
    Velocity,
    World,
    angular_momentum,
    energy,
    in_orbit,
    load,
    momentum,
    orbit,
    record,
    save,
)

WH = "wisdom-holman"


def sun(*systems, method=WH, G=1.0, mass=1.0, at=(0, 0), moving=(0, 0), **options):
    """A world, and its star, which is free to move."""
    world = World(Gravity(G=G), Integrator(method), *systems, **options)
    return world, world.spawn(Position(*at), Velocity(*moving), Mass(mass), Name("Sun"))


def planets(*systems, **options):
    """Two planets, and a test particle inside, between and beyond them."""
    world, centre = sun(*systems, **options)
    world.spawn(*in_orbit(centre, 1, 0.05, 0.1, mass=1e-3), Mass(1e-3), Name("inner"))
    world.spawn(*in_orbit(centre, 2.3, 0.1, true_anomaly=2, mass=4e-4), Mass(4e-4), Name("outer"))
    for a in (0.6, 1.55, 4):
        world.spawn(*in_orbit(centre, a, 0.1, 0.3, a, true_anomaly=a + 3))
    return world


def by_scipy(world, duration, extra=lambda t, x, v, m: 0.0, softening=0.0):
    """Every body's place after `duration`, with an `extra` acceleration."""
    bodies = [body for body, _ in world.query(Position)]
    m = np.array([body[Mass].value if Mass in body else 0.0 for body in bodies])
    moves = np.array([[Fixed not in body] for body in bodies])
    start = [body[Velocity].vector if Velocity in body else (0, 0, 0) for body in bodies]

    def rate(t, y):
        x, v = y.reshape(2, -1, 3)
        apart = x - x[:, None]
        squares = (apart**2).sum(axis=2) + np.eye(len(x)) + softening**2
        a = np.einsum("ijk,ij->ik", apart, m / squares**1.5) + extra(t, x, v, m[:, None])
        return np.ravel([v, a * moves])

    y = np.ravel([world.array(Position), start])
    end = solve_ivp(rate, (0, duration), y, "DOP853", rtol=1e-13, atol=1e-13).y[:, -1]
    return end.reshape(2, -1, 3)[0]


def errors_at(steps, build, duration, expected):
    found = []
    for dt in steps:
        world = build(dt=dt)
        world.run(duration)
        found.append(np.abs(world.array(Position) - expected).max())
    return found


def by_kepler(e, t):
    """The place at a time after periapsis, where μ and the periapsis distance are 1."""
    if e == 1:  # Barker's equation
        D = 2 * math.sinh(math.asinh(1.5 * t / math.sqrt(2)) / 3)
        return 1 - D * D, 2 * D, 0
    a, width = 1 / (1 - e), math.sqrt(abs(1 - e * e))
    M, exactly = t / abs(a) ** 1.5, {"xtol": 1e-16, "rtol": 1e-15}
    if e < 1:
        E = brentq(lambda E: E - e * math.sin(E) - M, M - 2, M + 2, **exactly)
        return a * (math.cos(E) - e), a * width * math.sin(E), 0
    H = brentq(lambda H: e * math.sinh(H) - H - M, -40, 40, **exactly)
    return a * (math.cosh(H) - e), -a * width * math.sinh(H), 0


# --- Two bodies, for which any step is exact


@pytest.mark.parametrize("dt", [0.03, 0.7, 11, 1000])
@pytest.mark.parametrize("e", [0, 0.3, 0.9, 0.999, 1, 1.001, 1.5, 50])
def test_one_orbit_obeys_keplers_equation_at_any_step(e, dt):
    world, centre = star(method=WH, dt=dt)
    body = world.spawn(*in_orbit(centre, periapsis=1, eccentricity=e))
    world.run(100.01)
    expected = by_kepler(e, 100.01)
    assert math.dist(body[Position].vector, expected) < 2e-11 * math.hypot(*expected)
    body[Velocity].vector = -body[Velocity].vector  # and back in, through periapsis
    world.run(150.01)
    expected = by_kepler(e, -50)
    assert math.dist(body[Position].vector, expected) < 1e-9 * math.hypot(*expected)


@pytest.mark.parametrize(("e", "dt"), [(0.5, 1e7), (3, 1e12), (1, 1e12)])
def test_one_enormous_step(e, dt):
    world, centre = star(method=WH, dt=dt)
    body = world.spawn(*in_orbit(centre, periapsis=1, eccentricity=e))
    world.step()
    assert body[Position].vector == pytest.approx(by_kepler(e, dt), rel=1e-6)


@pytest.mark.parametrize("mass", [1e-9, 0.2, 1, 7])
@pytest.mark.parametrize(("length", "G"), [(1, 1), (1.5e11, 1.3e20), (1e-9, 1e-40)])
def test_a_drifting_binary_returns_after_a_period_in_any_units(mass, length, G):
    period = math.tau * math.sqrt(length**3 / (G * (1 + mass)))
    start, drift = length * np.array([3, -2, 1]), length / period * np.array([1, 2, -1])
    world, centre = sun(G=G, at=start, moving=drift, dt=period / 7.3)
    world.spawn(*in_orbit(centre, length, 0.8, 0.5, 1, 2, 3, mass=mass), Mass(mass))
    expected = world.array(Position) + 3 * period * momentum(world) / (1 + mass)
    world.run(3 * period)
    assert np.abs(world.array(Position) - expected).max() < 1e-11 * length


def test_a_fall_from_rest_takes_keplers_time():
    world, _ = star(method=WH, dt=0.3)
    stone = world.spawn(Position(0, 1), Velocity(0, 0))
    world.run(2, until=lambda: stone[Position].y < 0.5)
    assert world.time == pytest.approx((0.5 + math.pi / 4) / math.sqrt(2), rel=1e-9)


def test_rounding_does_not_drift():
    world, centre = star(method=WH, dt=0.21)
    body = world.spawn(*in_orbit(centre, 1, 0.2, 0.3, 1), Mass(0.01))
    world.spawn(*in_orbit(centre, 9), Mass(1e-30))  # so that there are kicks
    before = orbit(body).semi_major_axis
    world.run(1e6 * world.dt)
    # A bias of one bit a step would give 1e-10.
    assert abs(orbit(body).semi_major_axis / before - 1) < 3e-12


@pytest.mark.parametrize("count", [1, 3, 4, 5, 41])
def test_short_and_long_arcs_share_the_lanes(count):
    world, centre = star(method=WH, dt=0.4)
    eccentricities = np.resize([0.1, 30, 0.95, 1, 0], count)
    for e in eccentricities:
        world.spawn(*in_orbit(centre, periapsis=1, eccentricity=e))
    world.run(9)
    assert (
        np.abs(world.array(Position)[1:] - [by_kepler(e, 9) for e in eccentricities]).max() < 1e-11
    )


# --- Planets


@pytest.mark.parametrize("held", [False, True])
def test_it_is_of_second_order_and_far_better_than_verlet(held):
    def build(**options):
        world = planets(**options)
        if held:
            world["Sun"][Fixed] = Fixed()
        return world

    expected = by_scipy(build(), 20)
    coarse, fine = errors_at((0.04, 0.02), build, 20, expected)
    assert coarse / fine == pytest.approx(4, rel=0.03)
    assert fine < errors_at([0.02], lambda dt: build(method="verlet", dt=dt), 20, expected)[0] / 500


def test_the_energy_wobbles_without_drift_and_the_momenta_keep():
    world, centre = sun(dt=0.1, moving=(0.01, 0))
    for a in (1, 1.9, 3.7):
        world.spawn(*in_orbit(centre, a, 0.05, 0.05, a, true_anomaly=3 * a), Mass(3e-4))
    before = momentum(world), angular_momentum(world)
    errors = np.abs(record(world, 20_000, 50, error=lambda: energy(world).error)["error"])
    assert errors[200:].max() < 2 * errors[:200].max() < 1e-5 * abs(energy(world).total)
    assert momentum(world) == pytest.approx(before[0], abs=1e-14)
    assert angular_momentum(world) == pytest.approx(before[1], abs=1e-11)


@pytest.mark.parametrize("seed", range(3))
def test_the_spawn_order_and_the_frame_do_not_matter(seed):
    world, other = planets(dt=0.05), World(Integrator(WH), Gravity(G=1), dt=0.05)
    bodies = [body for body, _ in world.query(Position)]
    order, shift, drift = np.random.default_rng(seed).permutation(6), (9, 0, -4), (1, 2, 3)
    other.spawn(Position(0, 0), Name("a mere label"))
    for body in (bodies[k] for k in order):
        motion = Position(*body[Position].vector + shift), Velocity(*body[Velocity].vector + drift)
        other.spawn(*motion, *([body[Mass]] if Mass in body else []))
    world.run(10)
    other.run(10)
    expected = world.array(Position)[order] + shift + 10 * np.array(drift)
    assert np.abs(other.array(Position)[1:] - expected).max() < 1e-10


def test_test_particles_leave_the_planets_alone():
    world, crowded = planets(dt=0.05), planets(dt=0.05)
    for k in range(300):
        crowded.spawn(*in_orbit(crowded["Sun"], 5 + k / 100, true_anomaly=k / 50))
    world.run(5)
    crowded.run(5)
    assert np.abs(crowded.array(Position)[:6] - world.array(Position)).max() < 1e-12


def test_a_comet_far_out_is_measured_from_the_star_that_it_will_graze():
    """From the centre of mass, the step on which it changed over would leave a lasting error."""
    world, centre = sun(dt=0.004)
    world.spawn(*in_orbit(centre, 1), Mass(1e-3))
    world.spawn(*in_orbit(centre, 2, 0.97, 1.5, true_anomaly=math.pi))
    expected = by_scipy(world, 10)
    world.run(10)
    assert np.abs(world.array(Position) - expected).max() < 1e-6


def test_a_heavy_visitor_may_leave_from_inside_a_planets_orbit():
    def build(dt):
        world, centre = sun(dt=dt)
        world.spawn(*in_orbit(centre, 1, true_anomaly=3), Mass(1e-3))
        world.spawn(*in_orbit(centre, periapsis=0.7, eccentricity=9, mass=0.05), Mass(0.05))
        return world

    assert errors_at([0.02], build, 60, by_scipy(build(1), 60))[0] < 1e-3


@pytest.mark.parametrize(
    "edit",
    [
        lambda world: setattr(world["inner"][Position], "vector", (0, 3000)),
        lambda world: setattr(world["outer"][Mass], "value", 2e-3),
        lambda world: setattr(world["Sun"][Mass], "value", 1.1),
        lambda world: world.spawn(*in_orbit(world["Sun"], 7), Mass(1e-4)),
        lambda world: world["inner"].destroy(),
    ],
)
def test_an_edit_between_steps_is_obeyed(edit):
    world = planets(dt=0.02)
    world.run(1.01)
    edit(world)
    expected = by_scipy(world, 5)
    world.run(5)
    assert np.abs(world.array(Position) - expected).max() < 3e-6
    assert abs(energy(world).error) < 1e-9


def test_an_exact_orbit_follows_a_change_of_g_or_of_the_stars_mass():
    world, centre = star(method=WH, G=2, mass=3, dt=0.7)
    body = world.spawn(*in_orbit(centre, 1))
    for owner, field in ((world.system(Gravity), "G"), (centre[Mass], "value")):
        world.step()
        setattr(owner, field, 1.2 * getattr(owner, field))
        start = body[Position].vector
        world.run(orbit(body).period)
        assert body[Position].vector == pytest.approx(start, abs=1e-12)


def test_softening_ends_an_exact_orbit():
    world, centre = star(method=WH, dt=0.02)
    world.spawn(*in_orbit(centre, 1, 0.2))
    world.step()
    world.system(Gravity).softening = 0.1
    expected = by_scipy(world, 5, softening=0.1)
    world.run(5)
    assert np.abs(world.array(Position) - expected).max() < 1e-4


def test_a_planet_that_outgrows_its_star_becomes_the_centre_or_is_refused():
    world, centre = sun(dt=0.002)
    planet = world.spawn(*in_orbit(centre, 1), Mass(1e-3))
    world.spawn(*in_orbit(centre, 9), Mass(1e-3))
    world.step()
    planet[Mass].value = 1
    with pytest.raises(SceneError, match="dominant mass"):
        world.step()
    planet[Mass].value = 2
    expected = by_scipy(world, 2)
    world.run(2)
    assert np.abs(world.array(Position) - expected).max() < 1e-8


@attrs.define
class Wind(System):
    def process(self, dt):
        self.world["Sun"][Mass].value *= 1 - 1e-3 * dt


def test_orbits_widen_as_their_star_slowly_loses_mass():
    """Jeans's law: a M keeps its value."""
    world, centre = sun(Wind(), dt=0.2)
    planet = world.spawn(*in_orbit(centre, 1, 0.1), Mass(1e-6))
    world.spawn(*in_orbit(centre, 3), Mass(1e-6))
    world.run(300)
    assert orbit(planet).semi_major_axis == pytest.approx(math.exp(0.3), rel=1e-3)


@pytest.mark.filterwarnings("ignore:.*step is too long")  # once jostled towards the star
@pytest.mark.parametrize(
    "more", [list, lambda: [Drag(linear=1e-7)], lambda: [Jostle()], lambda: [Wind()]]
)
def test_splitting_copying_saving_and_looking_change_no_bit(more, tmp_path):
    def build():
        world, centre = sun(*more(), dt=0.01)
        # They cross, so the order of Jacobi's coordinates is not that of the present distances.
        world.spawn(*in_orbit(centre, 1.5), Mass(1e-4))
        world.spawn(*in_orbit(centre, 2.5, 0.8, 1, true_anomaly=-2.8), Mass(1e-4))
        return world

    whole, split = build(), build()
    whole.run(15)
    for _ in range(15):
        split.run(0.5)
        record(split, 0.25, 0.033, x=lambda world=split: energy(world).total)
        save(split, tmp_path / "planets")
        split = pickle.loads(pickle.dumps(load(tmp_path / "planets").copy()))
        split.run(0.25, until=lambda: False)
    assert bits(split) == bits(whole)


# --- With other systems


@attrs.define
class Pulse(Force):
    def force(self, bodies, time):
        return 0.01 * math.sin(3 * time) * bodies.mass[:, None] * np.array([1, 0, 1])


@pytest.mark.parametrize(
    ("system", "extra"),
    [
        (lambda: Drag(linear=2e-5), lambda t, x, v, m: -2e-5 * v / m),
        (lambda: Well(1e-5), lambda t, x, v, m: -1e-5 * x / m),
        (Pulse, lambda t, x, v, m: 0.01 * math.sin(3 * t) * np.array([1, 0, 1])),
        (lambda: Gravity(field=(0, -0.01)), lambda t, x, v, m: np.array([0, -0.01, 0])),
    ],
)
def test_another_force_keeps_the_order_and_the_account(system, extra):
    def build(dt):
        world, centre = star(system(), method=WH, dt=dt)
        world.spawn(*in_orbit(centre, 1, 0.2), Mass(1e-3))
        world.spawn(*in_orbit(centre, 2.5, true_anomaly=2), Mass(1e-3))
        return world

    coarse, fine = errors_at((0.04, 0.02), build, 8, by_scipy(build(1), 8, extra))
    assert coarse / fine == pytest.approx(4, rel=0.05) and fine < 1e-4
    world = build(0.02)
    world.run(8)
    assert abs(energy(world).error) < 1e-5 * abs(energy(world).total)


def test_softening_and_a_second_gravity_are_kicks_like_any_other():
    world = planets(G=0.25, dt=0.02)
    world.add(Gravity(G=0.75))
    for body, velocity in world.query(Velocity):
        body[Velocity].vector = 2 * velocity.vector
    soft = planets(dt=0.02)
    soft.system(Gravity).softening = 0.02
    for scene, softening in ((world, 0), (soft, 0.02)):
        expected = by_scipy(scene, 5, softening=softening)
        scene.run(5)
        assert np.abs(scene.array(Position) - expected).max() < 1e-5


def test_a_driven_star_carries_its_planet():
    def error(dt):
        world = World(Gravity(G=1), Integrator(WH), dt=dt)
        world.spawn(Position(0, 0), Mass(1), Driven(position=lambda t: (0.005 * t * t + t, 0)))
        planet = world.spawn(Position(1, 0), Velocity(1, 1))
        world.run(6)
        return math.dist(planet[Position].vector - (6.18, 0, 0), expected)

    twin, centre = star()
    twin.spawn(*in_orbit(centre, 1))
    expected = by_scipy(twin, 6, lambda t, x, v, m: np.array([-0.01, 0, 0]))[1]
    assert error(0.02) < min(2e-5, error(0.04) / 3.5)


def test_a_comet_merges_with_the_star_when_it_touches():
    world, centre = sun(Merge(), dt=0.05)
    centre[Radius] = Radius(0.49)
    comet = world.spawn(Position(1, 0), Velocity(0, 0), Mass(1e-3), Radius(0.01))
    planet = world.spawn(*in_orbit(centre, 50), Mass(1e-9))
    world.run(2, until=lambda: not comet.alive)
    assert world.time == pytest.approx((0.5 + math.pi / 4) / math.sqrt(2.002), rel=1e-6)
    world.run(10)
    assert centre[Mass].value == pytest.approx(1.001)
    assert orbit(planet).semi_major_axis == pytest.approx(50, rel=2e-3)


def test_a_ball_bounces_on_the_central_body():
    world, centre = star(Collision(restitution=1), method=WH, dt=0.01)
    centre[Radius] = Radius(0.49)
    ball = world.spawn(Position(1, 0), Velocity(0, 0), Mass(1e-3), Radius(0.01))
    world.run(2 * (0.5 + math.pi / 4) / math.sqrt(2))
    assert ball[Position].vector == pytest.approx((1, 0, 0), abs=1e-7)


def test_a_ball_rests_on_the_central_body():
    world, centre = star(Collision(restitution=0), method=WH, dt=0.01)
    centre[Radius] = Radius(0.9)
    ball = world.spawn(Position(0.6, 0.8), Velocity(0, 0), Mass(1e-3), Radius(0.1))
    world.run(3)
    assert ball[Position].vector == pytest.approx((0.6, 0.8, 0), abs=1e-6)
    assert abs(energy(world).error) < 1e-9


def test_a_planet_spins_as_it_goes():
    world, centre = star(RigidRotation(), method=WH, dt=0.3)
    spin = Inertia.sphere(1e-3, 0.1), AngularVelocity(5)
    planet = world.spawn(*in_orbit(centre, periapsis=1, eccentricity=0.3), Mass(1e-3), *spin)
    world.run(4)
    assert planet[Orientation].total_angle == pytest.approx(20)
    assert planet[Position].vector == pytest.approx(by_kepler(0.3, 4), abs=1e-12)


@pytest.mark.parametrize(
    ("systems", "link"),
    [
        ((Joints,), Rod),
        ((Springs, RigidRotation), lambda a, b: Spring(a, b, 1e-8, at_a=(0, 0.02))),
    ],
)
def test_tethered_satellites_converge_on_the_path_found_with_error_control(systems, link):
    def build(method=WH, dt=None):
        world, _ = star(*(system() for system in systems), method=method, dt=dt)
        spin = [Inertia(1e-11)] if RigidRotation in systems else []
        low = world.spawn(Position(1, 0), Velocity(0, 1), Mass(1e-9), *spin)
        world.spawn(link(low, world.spawn(Position(1.1, 0), Velocity(0, 1.05), Mass(1e-9))))
        return world

    reference = build("auto")
    reference.run(4)
    coarse, fine = errors_at((0.02, 0.01), build, 4, reference.array(Position))
    assert fine < min(1e-4, coarse / 3.5)


# --- Refusals and warnings


@pytest.mark.parametrize("gravity", [[], [Gravity(field=(0, -9.81))]])
def test_it_refuses_a_world_without_mutual_gravity(gravity):
    world = World(*gravity, Integrator(WH))
    world.spawn(Position(0, 0), Velocity(1, 0), Mass(1))
    with pytest.raises(SceneError, match=r"no mutual gravity. Add Gravity\(G"):
        world.step()


def test_it_refuses_like_masses_and_loses_nothing():
    world, centre = sun(dt=0.01)
    for x in (1, 3):
        world.spawn(Position(x, 0), Velocity(0, 1), Mass(1))
    with pytest.raises(SceneError, match=r"dominant mass.*33.3%.*Use Integrator\(\)"):
        world.step()
    world.system(Integrator).method = "auto"
    world.run(0.1)
    assert centre[Position].x > 0


def test_a_lone_star_and_bodies_without_a_pull_go_straight():
    world, centre = sun(moving=(1, 2), dt=0.3)
    with pytest.warns(SceneWarning, match="none has another"):
        world.run(1)
    world.system(Gravity).G = 0
    body = world.spawn(Position(0, 0), Velocity(3, 0), Mass(1))
    world.run(1)
    assert centre[Position].vector == pytest.approx((2, 4, 0))
    assert body[Position].vector == pytest.approx((3, 0, 0))


@pytest.mark.parametrize("velocity", [(0, 0), (1, 0)])
def test_a_body_at_the_very_centre_is_named(velocity):
    world, _ = sun(dt=0.1)
    world.spawn(Position(0, 0), Velocity(*velocity), Name("stray"))
    with pytest.raises(SimulationError, match=r"Sun.*stray.*same point"):
        world.step()
    assert world.time == 0 and not world.array(Position).any()


def test_too_long_a_step_is_told_once_with_one_that_serves():
    world = planets(dt=1)
    with pytest.warns(SceneWarning) as caught:
        world.run(5)
        world.copy().run(5)
    (told,) = (str(w.message) for w in caught if "step is too long" in str(w.message))
    planets(dt=float(told.split("Try dt=")[1].split(",")[0])).run(20)


def test_a_periapsis_that_the_step_skips_is_told_when_it_comes():
    world = planets(dt=0.05)
    world.spawn(*in_orbit(world["Sun"], 3, 0.99, 1.5, true_anomaly=math.pi), Name("comet"))
    world.run(15)
    with pytest.warns(SceneWarning, match="too long.*comet"):
        world.run(2)


def flyby(dt, miss, lead=0.5, mass=1e-3):
    """A comet that passes a planet at about this distance, after the time `lead`."""
    world, _ = star(method="auto")
    world.spawn(Position(1, 0), Velocity(0, -1), Mass(mass), Name("planet"))
    world.spawn(Position(1 + miss, 0), Velocity(0, 0.5, -0.8), Name("comet"))
    world.run(lead)
    for _, velocity in world.query(Velocity):
        velocity.vector = -velocity.vector
    world.system(Integrator).method, world.dt = WH, dt
    return world


@pytest.mark.parametrize("lead", [0.5, 0.52, 0.55, 0.58])
@pytest.mark.parametrize(("miss", "mass"), [(0.02, 1e-3), (1e-3, 3e-6)])
def test_a_close_encounter_is_told_wherever_it_falls_in_the_step(lead, miss, mass):
    with pytest.warns(SceneWarning, match="comet.*close encounter with.*planet") as caught:
        flyby(0.1, miss, lead, mass).run(1)
    assert len(caught) == 1


def test_an_encounter_that_the_step_resolves_is_right_and_silent():
    world = flyby(0.001, 0.02)
    expected = by_scipy(world, 1)
    world.run(1)
    assert np.abs(world.array(Position) - expected).max() < 1e-6


def test_the_default_step_follows_a_moon():
    world, centre = sun()
    planet = world.spawn(*in_orbit(centre, 1), Mass(3e-6))
    world.spawn(*in_orbit(planet, 0.0026), Mass(4e-8))
    expected = by_scipy(world, 1)
    world.run(1)
    assert np.abs(world.array(Position) - expected).max() < 0.01 * 0.0026


def test_a_ring_of_masses_under_the_tree():
    def build(dt):
        world, centre = sun(dt=dt)
        world.system(Gravity).method = "tree"
        for k in range(150):
            world.spawn(*in_orbit(centre, 1 + k / 100, true_anomaly=2.4 * k % math.tau), Mass(1e-8))
        return world

    assert errors_at([0.05], build, 1, by_scipy(build(1), 1))[0] < 1e-6
