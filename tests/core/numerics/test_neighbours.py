import numpy as np
import pytest
from scipy.spatial.distance import pdist

from newtonia.core.numerics.neighbours import Neighbours, find_pairs, strides
from newtonia.core.numerics.neighbours_kept import KeptNeighbours, find_kept_pairs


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


def kept(near, centres, radii, skin=0.2):
    assert find_kept_pairs(near, centres, radii, np.full(len(radii), skin), 0)
    return list(map(tuple, near.pairs[: near.count].tolist()))


@pytest.mark.parametrize("skin", [0.0, 0.2, 50.0])
@pytest.mark.parametrize("stride", [0.01, 0.3])
def test_kept_pairs_are_those_that_overlap_now_in_order(skin, stride):
    rng, near = np.random.default_rng(1), KeptNeighbours()
    centres, radii = rng.uniform(0, 6, (200, 3)), rng.uniform(0.2, 0.6, 200)
    heading = rng.normal(size=(200, 3))
    for _ in range(60):
        centres += stride * heading
        assert kept(near, centres, radii, skin) == by_brute_force(centres, radii)


def test_a_list_is_kept_while_no_sphere_leaves_its_skin():
    near, centres, radii = KeptNeighbours(), np.eye(3), np.ones(3)
    kept(near, centres, radii)
    kept(near, centres + 0.1, radii)
    assert (near.centre[:3] == centres).all()


def test_a_kept_list_sees_one_sphere_jump_grow_go_or_come():
    rng, near = np.random.default_rng(2), KeptNeighbours()
    centres, radii = rng.uniform(0, 6, (200, 3)), np.full(200, 0.5)
    kept(near, centres, radii)
    centres[7] = centres[100]
    assert kept(near, centres, radii) == by_brute_force(centres, radii)
    radii[9] = 3
    for count in (200, 150, 200):
        some = centres[:count], radii[:count]
        assert kept(near, *some) == by_brute_force(*some)


@pytest.mark.parametrize("count", [10, 200])
def test_too_many_pairs_are_refused_whether_the_list_is_new_or_kept(count):
    near, pairs = KeptNeighbours(), count * (count - 1) // 2
    spheres = np.zeros((count, 3)), np.ones(count), np.ones(count)
    answers = [find_kept_pairs(near, *spheres, most) for most in (pairs - 1, pairs, pairs - 1)]
    assert answers == [False, True, False]
