"""Each example plugin against its theory, with default settings."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad

from newtonia import (
    AngularVelocity,
    Fixed,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Periodic,
    Position,
    Radius,
    RigidRotation,
    Velocity,
    World,
    energy,
    momentum,
    orbit,
)
from newtonia_demos import melting
from newtonia_plugins.buoyancy import Buoyancy, WaterDrag
from newtonia_plugins.electromagnetism import Charge, Coulomb, Lorentz
from newtonia_plugins.flocking import Bird, Cruising, Flocking
from newtonia_plugins.lennard_jones import Atom, LennardJones, Thermostat, temperature
from newtonia_plugins.magnus import Magnus
from newtonia_plugins.relativity import Relativity
from newtonia_plugins.rocket import Motor, Thrust

ELECTRON_CHARGE, ELECTRON_MASS = 1.602176634e-19, 9.1093837e-31


def test_a_ball_floats_where_it_displaces_its_own_weight():
    world = World(Gravity(field=(0, -9.81)), Buoyancy(), WaterDrag(4000), Integrator())
    # A cap of height R / 2 holds 5/32 of a sphere.
    mass = 1000 * 5 / 32 * 4 / 3 * math.pi * 0.5**3
    ball = world.spawn(Position(0, -2), Velocity(0, 0), Mass(mass), Radius(0.5))
    world.run(15)
    assert ball[Position].y == approx(0.25, abs=1e-7)
    assert abs(energy(world).error) < 1e-9 * energy(world).dissipated


@pytest.mark.parametrize(
    ("charge", "mass", "field", "speed"),
    [(1, 1, 1, 1), (2, 0.01, 5, 30), (-ELECTRON_CHARGE, ELECTRON_MASS, 0.01, 1e6)],
)
def test_a_cyclotron_orbit_closes(charge, mass, field, speed):
    world = World(Lorentz(magnetic=(0, 0, field)), Integrator())
    body = world.spawn(Position(0, 0), Velocity(speed, 0), Mass(mass), Charge(charge))
    omega = charge * field / mass
    world.run(math.pi / abs(omega))
    assert body[Position].y == approx(-2 * speed / omega, rel=1e-10, abs=0)
    world.run(19 * math.pi / abs(omega))
    assert np.linalg.norm(body[Position].vector) < 1e-10 * speed / abs(omega)


def test_crossed_fields_drift_at_e_cross_b_over_b_squared():
    electric, magnetic = (2, -1, 0), (1, 2, 2)
    world = World(Lorentz(electric, magnetic), Integrator())
    body = world.spawn(Position(0, 0), Velocity(0, 0), Mass(3), Charge(1))
    world.run(2 * math.pi)
    assert body[Position].vector == approx(2 * math.pi * np.cross(electric, magnetic) / 9)
    assert abs(energy(world).error) < 1e-10


def test_bohrs_electron_goes_round_in_152_attoseconds():
    world = World(Coulomb(), Integrator())
    world.spawn(Position(0, 0), Fixed(), Charge(ELECTRON_CHARGE))
    start = Position(5.29177e-11, 0), Velocity(0, 2.187691e6)
    electron = world.spawn(*start, Mass(ELECTRON_MASS), Charge(-ELECTRON_CHARGE))
    assert energy(world).total / ELECTRON_CHARGE == approx(-13.6057, rel=1e-5)
    assert world.run(1e-15, until=lambda: electron[Position].y < 0)
    assert 2 * world.time == approx(1.51983e-16, rel=1e-5, abs=0)


def test_a_spinning_ball_swerves_in_a_circle():
    world = World(Magnus(density=2, lift=0.5), Integrator(), RigidRotation())
    spinning = Inertia.sphere(0.1, 0.2), AngularVelocity(20)
    ball = world.spawn(Position(0, 0), Velocity(5, 0), Mass(0.1), Radius(0.2), *spinning)
    turn_rate = math.pi * 0.2**3 * 0.5 * 20 / 0.1
    world.run(math.pi / turn_rate)
    assert ball[Position].vector == approx([0, 2 * 5 / turn_rate, 0], abs=1e-9)


def test_two_argon_atoms_vibrate_with_the_period_of_the_energy_integral():
    epsilon, sigma, mass = 1.65e-21, 3.4e-10, 6.63e-26
    world = World(LennardJones(epsilon, sigma), Integrator())
    places = [(0, 0), (1.5 * sigma, 0)]
    left, _ = world.spawn_many({Position: places, Velocity: (0, 0), Mass: mass, Atom: Atom()})
    assert world.run(1e-11, until=lambda: left[Velocity].x < 0)

    def u(r):
        return 4 * (r**-12 - r**-6)

    inner = (1 - 1.5**-6) ** (-1 / 6)
    half_period = quad(lambda r: (4 * (u(1.5) - u(r))) ** -0.5, inner, 1.5)[0]
    assert world.time == approx(half_period * sigma * math.sqrt(mass / epsilon), rel=1e-7, abs=0)


def test_the_thermostat_relaxes_exponentially():
    world = World(Thermostat(target=3, lag=2), Integrator())
    world.spawn_many({Position: (0, 0), Velocity: [(1, 1), (-1, 1)], Mass: 1, Atom: Atom()})
    world.run(2)
    assert temperature(*world.arrays(Mass, Velocity)) == approx(3 - 2 / math.e, rel=1e-10)


@pytest.mark.parametrize(("heat", "solid"), [(0.1, True), (0.7, False)])
def test_atoms_keep_their_neighbours_when_cold_and_lose_them_when_hot(heat, solid):
    def neighbours():
        x = world.array(Position)
        box = world.system(Periodic)
        sides = np.array([box.right, box.top, 1])
        apart = (x[:, None] - x + sides / 2) % sides - sides / 2
        return np.triu(np.linalg.norm(apart, axis=2) < 1.5, 1)

    world = melting.build(side=10, heat=heat)
    world.system(Thermostat).lag = 1
    before = neighbours()
    world.run(25)
    kept = (before & neighbours()).sum() / before.sum()
    assert kept > 0.99 if solid else kept < 0.5


@pytest.mark.parametrize("ignition", [0, 0.123])
def test_a_rocket_obeys_tsiolkovsky(ignition):
    world = World(Gravity(field=(0, -9.81)), Thrust(), Integrator())
    motor = Motor(empty_mass=2, fuel=8, burn_rate=3, exhaust_speed=100, ignition=ignition)
    rocket = world.spawn(Position(0, 0), Velocity(0, 0), Mass(10), motor)
    world.run(3)
    assert rocket[Mass].value == 2
    assert rocket[Velocity].y == approx(100 * math.log(5) - 3 * 9.81, rel=1e-9)
    assert abs(energy(world).error) < 1e-9 * energy(world).total


def test_birds_in_sight_of_each_other_agree_exponentially_and_keep_their_momentum():
    world = World(Flocking(alignment=0.5, cohesion=0, sight=1e9), Integrator())
    start = world.rng.normal(size=(6, 3))
    world.spawn_many({Position: start, Velocity: start, Mass: 1, Bird: Bird()})
    world.run(1)
    mean = start.mean(axis=0)
    assert world.array(Velocity) == approx(mean + (start - mean) * math.exp(-6 * 0.5))
    assert momentum(world) == approx(6 * mean)


def test_two_birds_settle_at_their_spacing_and_cruising_speed():
    world = World(Flocking(1, cohesion=1, spacing=0.7), Cruising(home=1e9), Integrator())
    world.spawn_many({Position: [(0, 0), (0, 1.5)], Velocity: (1, 0), Mass: 1, Bird: Bird()})
    world.run(25)
    assert np.ptp(world.array(Position)[:, 1]) == approx(0.7, rel=1e-5)
    assert world.array(Velocity)[:, 0] == approx(3)


def test_mercury_gains_43_seconds_of_arc_a_century():
    G, sun_mass, a, e = 6.6743e-11, 1.32712440018e20 / 6.6743e-11, 5.790905e10, 0.205630
    world = World(Gravity(G=G), Relativity(), Integrator())
    world.spawn(Position(0, 0), Fixed(), Mass(sun_mass))
    speed = math.sqrt(G * sun_mass * (1 + e) / (a * (1 - e)))
    mercury = world.spawn(Position(a * (1 - e), 0), Velocity(0, speed), Mass(3.3e23))
    world.run(4 * orbit(mercury).period)
    turned = math.degrees(orbit(mercury).periapsis_argument) * 3600
    assert turned / world.time * 36525 * 86400 == approx(42.98, rel=1e-3)
