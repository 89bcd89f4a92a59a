"""`render.plot(..., data=(times, values))`."""

import numpy as np
import pandas
import pytest
from PIL import Image

from newtonia import Position, Render, SceneError, save_image
from newtonia.view.paint.shapes import Balls, Lines
from newtonia.view.playback import advance
from newtonia.view.theme import THEMES
from newtonia.view.view import View

MUTED = THEMES["dark"].muted


def dots_and_curve(world, until):
    view = View(world)
    advance(world, until, view.look)
    shapes = view.sheet((1280, 720)).shapes
    dots = [k for k, s in enumerate(shapes) if isinstance(s, Balls) and (s.colors == MUTED).all()]
    curve = next(s for s in shapes[dots[-1] :] if isinstance(s, Lines))
    return shapes[dots[-1]].centers, curve


@pytest.mark.parametrize("form", [list, tuple, np.float32, pandas.Series])
@pytest.mark.parametrize("against", [False, True])
def test_points_of_the_same_motion_lie_on_the_curve_and_ahead_of_it(two_balls, form, against):
    world = two_balls(drift=0.5)
    times, places = form([0, 1, 2, np.nan, 3, 8]), form([2, 2.5, 3, 1, np.nan, 6])
    options = {"against": lambda: world.time} if against else {}
    world.system(Render).plot(
        "x", lambda: world["red"][Position].x, data=(times, places), **options
    )
    dots, curve = dots_and_curve(world, 2)
    start, end = curve.starts[0], curve.ends[-1]
    assert dots == pytest.approx(start + np.outer([0, 0.5, 1, 4], end - start))


def test_they_show_in_a_saved_picture(two_balls, tmp_path):
    def muted_pixels(**options):
        world = two_balls()
        world.system(Render).plot("y", lambda: 1, limits=(0.1, 10), log=True, **options)
        save_image(world, tmp_path / "a.png", 1)
        with Image.open(tmp_path / "a.png") as picture:
            inside = np.asarray(picture)[70:120, 1020:1250]
        return (np.abs(inside - 255 * np.array(MUTED[:3])).max(axis=2) < 3).sum()

    assert muted_pixels() == 0
    assert muted_pixels(data=(np.linspace(0.3, 0.8, 10), np.full(10, -5))) > 100


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (([0, 1], [1]), "2 times but 1 values"),
        ([1, 2], "two flat lists"),
        ([(0, 1), (1, 2), (2, 3)], "two flat lists"),
        ({"time": [0], "y": [1]}, "two flat lists"),
        ((["a"], [1]), "two flat lists"),
    ],
)
def test_other_data_is_refused(data, message):
    with pytest.raises(SceneError, match=message):
        Render().plot("y", lambda: 1, data=data)
