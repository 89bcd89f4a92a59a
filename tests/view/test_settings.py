"""Render, Color and Trail take what users type, or say what to do."""

import attrs
import numpy as np
import pytest

from newtonia import (
    Color,
    Drag,
    Mass,
    Position,
    Render,
    SceneError,
    System,
    Trail,
    World,
    load,
    save,
    save_image,
)


@pytest.mark.parametrize(
    "given",
    [
        "#ff0000",
        "#F00",
        (255, 0, 0),
        [1, 0, 0],
        np.float32([1, 0, 0]),
        (255, 0, 0, 255),
        (1, 0, 0, 1),
        ("#f00", 1),
    ],
)
def test_every_form_of_a_color_is_the_same(given):
    assert Color(given) == Color(255, 0, 0) == Color(Color(given))
    assert (Color(given).red, Color(given).green, Color(given).opacity) == (1, 0, 1)


def test_many_colors_at_once():
    world = World()
    world.spawn_many({Position: np.zeros((2, 2)), Color: ["Light Blue", (0, 0, 255)]})
    assert world.array(Color) * 255 == pytest.approx(
        np.array([[173, 216, 230, 255], [0, 0, 255, 255]])
    )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda r: Color("oragne"), "Did you mean 'orange'"),
        (lambda r: Color((300, 0, 0)), "0 to 255"),
        (lambda r: Color(3), "must be a name"),
        (lambda r: Trail(-1), "greater than zero"),
        (lambda r: Render(theme="lite"), "Did you mean 'light'"),
        (lambda r: Render(region=(5, 0, 0, 1)), "from low to high"),
        (lambda r: Render(region=(0, 1)), "left, right, bottom, top"),
        (lambda r: Render(follow=3), "an entity or its name"),
        (lambda r: setattr(r, "velocity", True), "Did you mean 'velocities'"),
        (lambda r: r.plot("y", 3.2), "lambda"),
        (lambda r: r.plot("y", lambda t: t), "no arguments"),
        (lambda r: r.plot("y", lambda: 1, theory=lambda: 1), "one argument"),
        (lambda r: r.plot("y", lambda: 1, log=True, limits=(0, 1)), "above zero"),
        (lambda r: r.histogram("v", list, bins=0), "from 1 to 200"),
        (lambda r: r.slider(Drag, "liner", 0, 1), "Did you mean 'linear'"),
        (lambda r: r.slider(Drag, "wind", 0, 1), "wind.x"),
        (lambda r: r.slider(Drag, "linear", -1, 1), "zero or more"),
        (lambda r: Render().slider(Drag, "linear", 0, 1), "must be in a world"),
        (lambda r: r.key("spacebar", print), "Did you mean 'space'"),
        (lambda r: r.key("up", lambda: 1, held=True), "lambda dt"),
    ],
)
def test_mistakes_are_refused_where_they_are_made(mistake, message):
    render = World(Drag(), Render()).system(Render)
    with pytest.raises(SceneError, match=message):
        mistake(render)
    assert not render._extras


def test_following_an_unknown_name_suggests_the_nearest(two_balls, tmp_path):
    with pytest.raises(SceneError, match=r"Render\.follow.*Did you mean 'blue'"):
        save_image(two_balls(follow="bleu"), tmp_path / "a.png")


def test_sliders_move_whole_numbers_and_components(two_balls):
    @attrs.define
    class Fountain(System):
        count: int = 1

        def process(self, dt):
            pass

    world = two_balls(fountain := Fountain())
    render = world.system(Render)
    render.slider(fountain, "count", 0, 10)
    render.slider(world["red"][Mass], "value", 1, 3)
    for slider in render._extras:
        slider.slide(0.333)
    assert (fountain.count, type(fountain.count), world["red"][Mass].value) == (3, int, 1.67)


def test_a_copy_keeps_the_look_and_leaves_the_plots(two_balls, tmp_path):
    world = two_balls(title="Two", energy=True)
    world.system(Render).follow = world["red"]
    save(world, tmp_path / "a.newtonia")
    world.system(Render).plot("t", lambda: world.time)
    for twin in (world.copy(), load(tmp_path / "a.newtonia")):
        render = twin.system(Render)
        assert (render.title, render.energy, render._extras) == ("Two", True, ())
        assert render.follow is twin["red"]
    assert len(world.system(Render)._extras) == 1
