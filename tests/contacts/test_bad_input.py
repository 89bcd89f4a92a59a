import numpy as np
import pytest

from newtonia import Box, Collision, Friction, Polygon, SceneError, Segment, WallBounce, World


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: WallBounce(left=2, right=1), "no room"),
        (lambda: WallBounce(bottom=0, restitution=1.5), "from 0 to 1"),
        (lambda: Collision(restitution="bouncy"), "must be a number"),
        (lambda: Friction(kinetic=0.5, static=0.3), "at least as large"),
        (lambda: Friction(rolling=-1), "zero or more"),
        (lambda: Box(1, 0), "greater than zero"),
        (lambda: Segment((1, 1), (1, 1)), "two different points"),
        (lambda: Segment((0, 0, 1), (1, 1)), "x-y plane"),
        (lambda: Polygon([]), "corners"),
        (lambda: Polygon([(0, 0), (1, 0), (2, 0)]), "corners"),
        (lambda: Polygon([(0, 0), (2, 0), (1, 0.5), (2, 2), (0, 2)]), "convex"),
        (lambda: Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), "convex"),
    ],
)
def test_bad_values_are_refused(make, words):
    with pytest.raises(SceneError, match=words):
        make()


def test_a_bad_assignment_changes_nothing():
    walls = WallBounce(left=0, right=1)
    with pytest.raises(SceneError, match="no room"):
        walls.left = 3
    assert walls.left == 0


def test_an_outline_may_be_given_in_any_form():
    square = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))
    clockwise = np.array(square[::-1], np.float32)
    assert Polygon(clockwise).vertices == square
    assert set(Polygon([(0, 0), (0.5, 0), *square[1:], (0, 0)]).vertices) == set(square)
    assert World().spawn(Polygon(square))[Polygon].vertices == square
