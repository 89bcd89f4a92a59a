"""Any scene either runs with a closed energy account, or stops with one of our own errors."""

import numpy as np
import pytest

from newtonia import Position, SceneError, SimulationError, Velocity, energy
from whole.mixtures import Mixture

SEEDS = range(60)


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
def test_random_scenes_close_their_account_or_stop_cleanly():
    errors = {}
    for seed in SEEDS:
        mixture = Mixture(seed)
        try:
            errors[seed] = worst_error(mixture)
        except (SceneError, SimulationError):
            assert np.isfinite(mixture.world.arrays(Position, Velocity)).all()
    assert len(errors) > 0.8 * len(SEEDS)
    assert {seed: error for seed, error in errors.items() if error > 1e-6} == {}
