"""`save_html`, as far as it shows without a browser: its size, its refusals, and the world."""

import numpy as np
import pytest

from newtonia import (
    Collision,
    Gravity,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    SceneError,
    SimulationError,
    System,
    Trail,
    Velocity,
    WallBounce,
    World,
    energy,
    save_html,
)
from newtonia.view.output.page import film
from newtonia.view.paint.shapes import Text


def balls(count, *more, **looks):
    walls, rng = WallBounce(left=0, right=10, bottom=0, top=6), np.random.default_rng(0)
    world = World(
        Gravity(field=(0, -9.81)), walls, Collision(), Integrator(), Render(**looks), *more
    )
    for k in range(count):
        motion = Position(0.5 + k, rng.uniform(2, 5)), Velocity(*rng.normal(0, 5, 2))
        world.spawn(*motion, Mass(1), Radius(0.2), Trail())
    return world


def test_ten_seconds_of_ten_balls_with_trails_and_arrows_take_under_a_megabyte(tmp_path):
    world, twin = balls(10, velocities=True, forces=True), balls(10)
    save_html(world, str(tmp_path / "a.HTML"), 10)
    assert (tmp_path / "a.HTML").stat().st_size < 1_000_000
    twin.run(10)
    assert np.array_equal(world.arrays(Position, Velocity), twin.arrays(Position, Velocity))
    assert (world.time, energy(world)) == (10, energy(twin))


def test_each_world_of_a_choice_ends_as_a_run_would_leave_it(tmp_path):
    worlds, twin = {1: balls(1), "two": balls(2)}, balls(2)
    save_html(worlds, tmp_path / "a.html", 0.345, fps=7, speed=0.5, size=(320, 180))
    twin.run(0.345)
    assert worlds[1].time == 0.345
    assert np.array_equal(worlds["two"].array(Position), twin.array(Position))


def test_a_crowd_too_large_is_refused_before_it_moves(tmp_path):
    world = World(Integrator())
    world.spawn_many({Position: np.random.default_rng(0).random((100_000, 2)), Velocity: (1, 0)})
    with pytest.raises(SceneError, match=r"limit is 50 MB.*duration such as.*\.mp4"):
        save_html({"few": (few := balls(1)), "many": world}, tmp_path / "a.html", 60)
    assert (few.time, world.time, list(tmp_path.iterdir())) == (0, 0, [])


def test_a_page_that_grows_too_fast_is_refused_after_its_first_frames(tmp_path, monkeypatch):
    monkeypatch.setattr(film, "LARGEST_PAGE", 100_000)
    with pytest.raises(SceneError, match=r"limit is 0\.1 MB"):
        save_html(world := balls(2), tmp_path / "a.html", 600)
    assert world.time < 2


def test_a_page_that_fits_only_without_the_phones_view_is_still_written():
    timing = film.Timing(1, 30, 1)
    (alone,) = film.record_films({"": balls(3)}, timing, (1280, 720), for_phones=False)
    limit = 1.2 * alone.stored_bytes()
    (tight,) = film.record_films({"": balls(3)}, timing, (1280, 720), limit)
    assert tight.contents() == alone.contents()
    assert tight.contents()["phone"] is None


def compared(*worlds):
    """For the whole sheet and then the phone's, the views of these worlds after a run."""
    films = film.record_films(dict(enumerate(worlds)), film.Timing(1, 5, 1), (1280, 720))
    return [[reel.view for reel in reels] for reels in zip(*(f.reels for f in films), strict=True)]


def throw(g, size=1, caption="", **looks):
    render = Render("A throw", caption, velocities=True, forces=True, energy=True, **looks)
    world = World(Gravity(field=(0, -g * size)), Integrator(), render)
    ball = world.spawn(Position(0, 0), Velocity(3 * size, 6 * size), Mass(1), Radius(0.1 * size))
    render.plot("Height (m)", lambda: ball[Position].y)
    render.histogram("Heights", lambda: [ball[Position].y, 1, 1 + g], bins=5)
    return world


def axis_figures(view):
    texts = (shape for shape in view.frame.sheet.shapes if isinstance(shape, Text))
    return [text[:3] for text in texts if text.size == 12.5]


@pytest.mark.parametrize("gs", [(9.81, 1.62), (1.62, 24.8, 9.81)])
def test_compared_worlds_share_their_camera_arrows_bars_and_axes(gs):
    worlds = [throw(g, caption="A long caption. " * round(g), color_by="speed") for g in gs]
    whole, phone = compared(*worlds)
    points = np.array([[0.0, 0, 0], *((3, 6 - g / 2, 0) for g in gs)])  # the start and each end
    for first, *others in (whole, phone):
        assert all(first.camera.stage.holds(x, y) for x, y, _ in first.camera.project(points))
        assert first.arrows.force.full == pytest.approx(max(gs))
        for view in others:
            assert view.camera.project(points) == pytest.approx(first.camera.project(points))
            assert view.arrows.speed.full == first.arrows.speed.full
            assert view.arrows.force.full == first.arrows.force.full
            assert view.frame.color_scales == first.frame.color_scales
    for view in whole[1:]:
        assert axis_figures(view) == axis_figures(whole[0]) != []
        assert view.dashboard.energy.high == whole[0].dashboard.energy.high


@pytest.mark.parametrize("unlike", [{"size": 1000}, {"region": (0, 50, 0, 50)}, {"camera": "3d"}])
def test_worlds_that_are_unlike_keep_their_own_cameras(unlike):
    (alone,), _ = compared(throw(9.81))
    (first, _), _ = compared(throw(9.81), throw(1.62, **unlike))
    assert first.camera.scale == alone.camera.scale


@pytest.mark.parametrize(
    ("caption", "shown"),
    [
        ("It falls. In the window, press R. It lands.", "It falls. It lands."),
        ("In the window, set g to 1.6 and watch. It falls.", "It falls."),
        ("It falls! In the window, zoom in", "It falls!"),
        ("A ball lands in the window. In the windows too.",) * 2,
    ],
)
def test_a_page_leaves_out_a_captions_advice_for_the_window(caption, shown):
    (view,), _ = compared(world := throw(1, caption=caption))
    assert (view.options.caption, world.system(Render).caption) == (shown, caption)


def test_a_failed_run_leaves_the_old_page(tmp_path):
    class Faulty(System):
        def process(self, dt):
            assert self.world.time < 0.1

    (tmp_path / "a.html").write_text("old")
    with pytest.raises(SimulationError, match="Faulty"):
        save_html(balls(1, Faulty()), tmp_path / "a.html", 1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda w, d: save_html(w, d / "a.gif", 1), r"\.html or \.htm.*save_video writes"),
        (lambda w, d: save_html(w, d / "none" / "a.html", 1), "folder that exists"),
        (lambda w, d: save_html([w], d / "a.html", 1), "takes a World"),
        (lambda w, d: save_html({}, d / "a.html", 1), "for each label"),
        (lambda w, d: save_html({"a": w, "b": w}, d / "a.html", 1), "of its own"),
        (lambda w, d: save_html(w, d / "a.html", 0), "greater than zero"),
        (lambda w, d: save_html(w, d / "a.html", 1, fps=1000), "fps must be"),
        (lambda w, d: save_html(w, d / "a.html", 3e7), "speed=1.5e"),
        (lambda w, d: save_html(w, d / "a.html", 1, size=(10, 10)), "from 64 to 4096"),
    ],
)
def test_bad_requests_are_refused_before_anything_happens(tmp_path, save, message):
    with pytest.raises(SceneError, match=message):
        save(world := balls(1), tmp_path)
    assert (world.time, list(tmp_path.iterdir())) == (0, [])
