import numpy as np
import pytest
from scipy.spatial.distance import pdist

from newtonia.core.numerics.neighbours import Neighbours, find_pairs, strides


def found(centres, radii, near=None):
    near = near or Neighbours()
    find_pairs(near, centres, radii)
    return sorted(map(tuple, near.pairs[: near.count].tolist()))


def by_brute_force(centres, radii):
    i, j = np.triu_indices(len(radii), 1)
    touch = (pdist(centres) <= radii[i] + radii[j]) & (radii[i] + radii[j] > 0)
    return list(zip(i[touch].tolist(), j[touch].tolist(), strict=True))


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("spread", [1, 3, 1000])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_every_overlap_is_listed_once(dimensions, spread, unit):
    rng, near = np.random.default_rng(spread), Neighbours()
    for count in (2, 7, 64, 65, 600, 30):
        centres = np.zeros((count, 3))
        centres[:, :dimensions] = rng.uniform(-1, 1, (count, dimensions)) * unit
        radii = unit * count ** (-1 / dimensions) * spread ** -rng.random(count)
        radii[::5] = 0
        centres[1, 0] = 1e25 * unit
        assert found(centres, radii, near) == by_brute_force(centres, radii)


def test_nothing_and_coincident_spheres():
    assert found(np.zeros((0, 3)), np.zeros(0)) == []
    assert found(np.zeros((3, 3)), np.zeros(3)) == []
    assert found(np.zeros((3, 3)), np.ones(3)) == [(0, 1), (0, 2), (1, 2)]


def test_the_cells_around_a_cell_have_buckets_of_their_own():
    for size in (2**power for power in range(7, 26)):
        y, z = strides(size)
        around = (-1, 0, 1)
        assert (
            len({(i + j * y + k * z) % size for i in around for j in around for k in around}) == 27
        )
