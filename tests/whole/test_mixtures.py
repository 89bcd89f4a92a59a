"""Any possible scene runs, however it is meddled with, and its energy account closes."""

import re

import numpy as np
import pytest

from builders import is_approximate
from newtonia import Box, Mass, Polygon, Position, Radius, Segment, SimulationError, energy
from whole.mixtures import Mixture


def worst_error(mixture):
    """The energy account's largest error, as a share of its largest entry."""
    world, scale, worst = mixture.world, 1.0, 0.0
    for _ in range(5):
        world.run(0.4)
        account = energy(world)
        entries = account.kinetic, account.potential, account.supplied, account.dissipated
        assert np.isfinite([*entries, account.error]).all()
        assert not (mixture.flat and world.array(Position)[:, 2].any())
        scale = max(scale, *np.abs(entries))
        worst = max(worst, abs(account.error) / scale)
        mixture.meddle()
    return worst


def can_be_singular(world):
    """A point mass passes through what moves, so gravity can draw it onto another's centre."""
    shapes = Radius, Box, Polygon, Segment
    points = [body for body, _ in world.query(Mass) if not any(kind in body for kind in shapes)]
    return bool(points) and "Gravity(G=" in world.describe()


@pytest.mark.parametrize("seed", range(60))
def test_a_random_scene_runs_and_closes_its_account(seed, recwarn):
    mixture = Mixture(seed)
    may_be_singular = can_be_singular(mixture.world)
    try:
        error = worst_error(mixture)
    except SimulationError as refusal:  # impacts can drain such an orbit until it has no size
        if may_be_singular and "circles so quickly" in str(refusal):
            return
        raise
    if may_be_singular and error >= 2e-2:  # sub-steps cannot follow that, and must say so
        assert any(re.search("account is out|bound on work", str(w.message)) for w in recwarn)
        return
    assert error < (2e-2 if is_approximate(mixture.world) else 1e-6)
