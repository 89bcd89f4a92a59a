"""The gaps open where Kirkwood found them."""

import numpy as np
import pytest

from newtonia import Position, orbit, save_image
from newtonia_demos import kirkwood

GAPS = [2.50, 2.82, 2.96, 3.28]  # in au, as the textbooks give them


def test_the_marks_and_the_census_are_true():
    assert [kirkwood.resonant_axis(*ratio) for ratio in kirkwood.RESONANCES] == pytest.approx(
        GAPS, abs=0.006
    )
    world = kirkwood.build(asteroids=9)
    orbits = [orbit(body) for body, _ in world.query(Position)[2:]]
    axes, eccentricities = kirkwood.elements(world)
    assert axes[2:] == pytest.approx(np.linspace(2.2, 3.5, 9))
    assert eccentricities[2:] == pytest.approx([each.eccentricity for each in orbits])


def test_asteroids_are_lost_at_the_resonances_and_not_between_them(tmp_path):
    world = kirkwood.build(asteroids=520)
    belt = [(body, orbit(body).semi_major_axis) for body, _ in world.query(Position)[2:]]
    world.run(8000 * kirkwood.YEAR)

    def share_lost(middle, reach):
        return np.mean([not body.alive for body, axis in belt if abs(axis - middle) < reach])

    assert min(share_lost(2.50, 0.02), share_lost(2.82, 0.015), share_lost(3.28, 0.05)) > 0.2
    assert share_lost(2.3, 0.1) == share_lost(2.65, 0.05) == 0
    save_image(world, tmp_path / "gaps.png")
