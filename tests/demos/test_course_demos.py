"""The demos of a first course show a live value that agrees with the textbook's."""

import math
import re

import numpy as np
import pytest
from scipy.special import ellipk

from newtonia import Orientation, Position, Push, Render, Velocity
from newtonia.view.widgets import Readout
from newtonia_demos import carts, floating, pendulum, piston, ramp, trojans, waves

G = 9.81


def shown(world):
    """The numbers of each readout, in order."""
    readouts = [extra for extra in world.system(Render)._extras if isinstance(extra, Readout)]
    return [[*map(float, re.findall(r"-?\d+\.?\d*", own.value()))] for own in readouts]


@pytest.mark.parametrize(("length", "degrees"), [(1, 30), (0.4, -5), (2.5, 150)])
def test_the_pendulum_is_timed(length, degrees):
    world = pendulum.build(length, degrees)
    period = 4 * math.sqrt(length / G) * ellipk(math.sin(math.radians(degrees) / 2) ** 2)
    world.run(1.4 * period)
    small = math.tau * math.sqrt(length / G)
    assert np.ravel(shown(world)) == pytest.approx([period, small, period], abs=1e-4)


@pytest.mark.parametrize(("restitution", "after"), [(1, (-1 / 6, 1 / 3)), (0, (1 / 6, 1 / 6))])
def test_the_carts_collide(restitution, after):
    world = carts.build(restitution=restitution)
    world.run(3)
    assert np.transpose(shown(world)) == pytest.approx(np.array([after, after]), abs=5e-4)


def test_the_pulse_runs_at_the_wave_speed_and_returns_upside_down():
    world = waves.build(tension=0.9)
    world.run(5 / 3)  # 3 m to the far end, and 2 m back
    assert np.ravel(shown(world)) == pytest.approx([3, 3], abs=0.011)
    x, y, _ = world.array(Position).T
    assert (x[y.argmin()], y.min()) == pytest.approx((2, -waves.HEIGHT), rel=0.02)


def test_each_shape_floats_at_its_depth():
    world = floating.build()
    world.run(12)
    assert np.transpose(shown(world)) == pytest.approx(np.array([[24, 50, 70, 91.7]] * 2), abs=0.11)
    assert world["log"][Orientation].degrees % 90 == pytest.approx(45, abs=0.1)
    assert math.remainder(world["plank"][Orientation].degrees, 180) == pytest.approx(0, abs=0.1)


def test_the_gas_law_holds_under_a_doubled_load():
    """The load's work warms the gas: U + F h is kept, and U = F h at the end, so h is 3/4."""
    world = piston.build()
    world.query(Push)[0][1].force = 0, -200
    world.run(150)
    assert shown(world)[0] == pytest.approx([1.025, 1], abs=0.02)
    assert world.system(piston.Gauge).pv == pytest.approx(200 * 0.75 * piston.HEIGHT, rel=0.03)


def test_a_trojan_swings_about_l4_in_148_years():
    world = trojans.build()
    for years, lead in [(37, 60), (37, 58), (74, 62)]:
        world.run(years * trojans.YEAR)
        assert shown(world) == [pytest.approx([lead, lead], abs=0.15), [148]]


def test_the_block_beats_the_disc_and_the_disc_the_ring():
    world = ramp.build()
    world.run(1)
    free = G * math.sin(0.3)
    speeds = [world[name][Velocity].speed for name in ("block", "disc", "ring")]
    assert speeds == pytest.approx([free - 0.05 * G * math.cos(0.3), free / 1.5, free / 2])
