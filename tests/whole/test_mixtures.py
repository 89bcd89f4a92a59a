"""Any possible scene runs, however it is meddled with, and its energy account closes."""

import numpy as np
import pytest

from builders import is_approximate
from newtonia import Position, energy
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


@pytest.mark.filterwarnings("ignore::newtonia.SceneWarning")
@pytest.mark.parametrize("seed", range(60))
def test_a_random_scene_runs_and_closes_its_account(seed):
    mixture = Mixture(seed)
    error = worst_error(mixture)
    assert error < (2e-2 if is_approximate(mixture.world) else 1e-6)
