"""The demos of machines show the textbook's numbers."""

import math

import pytest

from newtonia import Broken, Mass, Position, Rope, Slider, Velocity, acceleration, energy
from newtonia_demos import atwood, bridge, car, engine, kapitza, resonance, yo_yo

G = 9.81


def bodies_of(world):
    return [body for body, *_ in world.query(Mass, Velocity)]


def test_atwoods_tensions():
    world = atwood.build()
    world.run(1)
    assert world.query(Rope)[0][1].tensions == pytest.approx([18 * G / 7, 16 * G / 7])


def test_the_piston_follows_its_crank():
    world = engine.build()
    world.run(1)
    piston = world.query(Slider)[0][1].a
    expected = 0.1 * math.cos(10) + math.sqrt(0.09 - (0.1 * math.sin(10)) ** 2)
    assert piston[Position].x == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(("omega", "stands"), [(300, True), (100, False)])
def test_kapitzas_pendulum_stands_only_when_shaken_fast(omega, stands):
    world = kapitza.build(omega)
    (bob,) = bodies_of(world)
    assert world.run(1, until=lambda: bob[Position].y < 0) != stands


def test_the_tuned_mass_swings_the_most():
    world = resonance.build()
    world.run(3)
    gains = [energy(body).kinetic for body in bodies_of(world)]
    world.run(0.15)
    gains = [a + energy(body).kinetic for a, body in zip(gains, bodies_of(world), strict=True)]
    assert gains[1] > 5 * max(gains[0], gains[2])


def test_the_yo_yo_falls_at_a_nineteenth_of_g():
    world = yo_yo.build()
    world.run(0.5)
    assert acceleration(bodies_of(world)[0])[1] == pytest.approx(-G / 19)


def test_the_car_gains_speed_as_stated_and_crosses_its_bumps():
    world = car.build()
    body = bodies_of(world)[0]
    world.run(2)
    assert body[Velocity].x == pytest.approx(2 * 80 / 58, rel=5e-3)
    world.run(5)
    assert body[Position].x > 20
    assert abs(energy(world).error) < 1e-6 * energy(world).supplied


def test_the_bridge_breaks_under_the_load_of_the_method_of_sections():
    world = bridge.build()
    assert world.run(10, until=Broken)
    assert (180 + 200 * world.time) * G * 1.5 == pytest.approx(20_000, rel=2e-3)
