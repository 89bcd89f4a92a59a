"""Pictures, video and notebooks, none of which needs a display."""

import base64
import io
import math
import os
import subprocess
import sys
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from newtonia import (
    Gravity,
    Position,
    Render,
    SceneError,
    SimulationError,
    System,
    Velocity,
    save_image,
    save_video,
    show,
)
from newtonia.view.output import notebook
from newtonia.view.output.encoders import write_mp4
from newtonia.view.paint import raster
from newtonia.view.paint.shapes import Finish, Sheet

SMALL = (320, 180)


def red_x(image):
    pixels = np.asarray(image.convert("RGB")).astype(int)
    _, x = np.nonzero((pixels[..., 0] > 110) & (pixels[..., 1:].max(axis=2) < 60))
    return (x.min() + x.max() + 1) / 2


def test_a_picture_shows_the_world_and_leaves_it_alone(two_balls, tmp_path):
    world = two_balls(drift=1)
    save_image(world, str(tmp_path / "a.PNG"))
    picture = Image.open(tmp_path / "a.PNG")
    assert (picture.format, picture.size, world.time) == ("PNG", (1280, 720), 0)
    scale = (1280 - 2 * 24) / 10
    assert red_x(picture) == pytest.approx(640 - 3 * scale, abs=1.5)


def test_a_picture_after_a_run_has_its_trails(planet, tmp_path):
    world, twin = planet(), planet()
    save_image(world, tmp_path / "a.png", 6.3, size=(640, 360))
    twin.run(6.3)
    assert (world.array(Position) == twin.array(Position)).all()
    pixels = np.asarray(Image.open(tmp_path / "a.png")).astype(int)
    y, x = np.nonzero(pixels[..., 1] > 2 * pixels[..., [0, 2]].max(axis=2) + 20)
    assert np.ptp(x) == pytest.approx(np.ptp(y), abs=25)
    assert np.ptp(y) > 280


def test_five_seconds_of_mp4_are_150_frames_at_the_right_times(two_balls, tmp_path):
    world, twin = two_balls(drift=1), two_balls(drift=1)
    world.dt = twin.dt = 0.7  # most frames fall inside a step
    save_video(world, tmp_path / "a.mp4", 5, size=(321, 181))
    twin.run(5)
    assert (world.time, *world.array(Position).flat) == (5, *twin.array(Position).flat)
    with av.open(tmp_path / "a.mp4") as video:
        frames = [frame.to_image() for frame in video.decode(video=0)]
        assert video.streams.video[0].average_rate == 30
    assert len(frames) == 150
    places = np.array([red_x(frame) for frame in frames])
    line = np.polynomial.Polynomial.fit(range(150), places, 1)
    assert places == pytest.approx(line(np.arange(150)), abs=1.6)
    assert places[-1] - places[0] > 130


@pytest.mark.parametrize("drift", [0, 1])
def test_a_gif_keeps_every_frame_and_its_length(two_balls, tmp_path, drift):
    save_video(two_balls(drift=drift), tmp_path / "a.gif", 2, speed=2, size=SMALL)
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [(f.info["duration"], red_x(f)) for f in ImageSequence.Iterator(gif)]
        assert gif.info["loop"] == 0
    assert len(frames) == 30
    assert sum(length for length, _ in frames) == 1000
    assert frames[-1][1] - frames[0][1] == pytest.approx(drift * 2 * 29 / 30 * 29.9, abs=2)


def test_a_failed_video_leaves_the_old_file(two_balls, tmp_path):
    class Faulty(System):
        def process(self, dt):
            assert self.world.time < 0.1

    (tmp_path / "a.gif").write_text("old")
    with pytest.raises(SimulationError, match="Faulty"):
        save_video(two_balls(Faulty()), tmp_path / "a.gif", 1, size=SMALL)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda w, d: save_image(w, d / "a.mp4"), "save_video writes"),
        (lambda w, d: save_image(w, d / "none" / "a.png", 1), "folder that exists"),
        (lambda w, d: save_image(d / "a.png", w), "takes a World"),
        (lambda w, d: save_image(w, d / "a.png", size=(10**5, 100)), "from 64 to 4096"),
        (lambda w, d: save_video(w, d / "a.avi", 1), r"\.mp4 or \.gif"),
        (lambda w, d: save_video(w, d / "a.gif", -1), "greater than zero"),
        (lambda w, d: save_video(w, d / "a.gif", 1, fps=200), "fps must be"),
        (lambda w, d: save_video(w, d / "a.mp4", 3e7), "speed=1.5e"),
    ],
)
def test_bad_requests_are_refused_before_anything_happens(two_balls, tmp_path, save, message):
    world = two_balls()
    with pytest.raises(SceneError, match=message):
        save(world, tmp_path)
    assert world.time == 0
    assert not list(tmp_path.iterdir())


def test_filming_with_every_overlay_leaves_the_bits_of_a_run(planet, tmp_path):
    overlays = dict.fromkeys(("velocities", "forces", "orbits", "energy", "trails"), True)
    world, twin = planet(0.4, follow="planet", **overlays), planet(0.4)
    world.system(Render).plot("G", lambda: world.system(Gravity).G)
    save_video(world, tmp_path / "a.gif", 2.345, fps=7, size=SMALL)
    twin.run(2.345)
    assert np.array_equal(world.arrays(Position, Velocity), twin.arrays(Position, Velocity))


def test_with_no_display_show_says_so_in_a_line_and_the_rest_works(tmp_path):
    script = """
import sys
from newtonia import *
assert not {"arcade", "pyglet", "PIL", "matplotlib", "av", "IPython"} & set(sys.modules)
world = World()
world.spawn(Position(0, 0))
save_image(world, "a.png")
assert "arcade" not in sys.modules
sys.modules["arcade"] = None if sys.platform != "linux" else __import__("arcade")
show(world)
"""
    unset = ("DISPLAY", "NEWTONIA_NO_WINDOW")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    run = [sys.executable, "-c", script]
    done = subprocess.run(run, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    said = [line for line in done.stderr.splitlines() if "compiling" not in line]
    assert len(said) == 1
    assert said[0].startswith("No window can open")
    assert (tmp_path / "a.png").exists()


def test_in_a_notebook_a_crowd_too_large_for_the_player_is_a_gif(two_balls, monkeypatch):
    shown = []
    monkeypatch.setattr(notebook, "display", lambda forms, raw: shown.append(forms))
    monkeypatch.setattr(notebook, "LARGEST_PLAYER", 10)
    notebook.play_inline(world := two_balls(drift=4), 0.4)
    with Image.open(io.BytesIO(base64.b64decode(gif_text := shown[0]["image/gif"]))) as gif:
        places = [red_x(frame) for frame in ImageSequence.Iterator(gif)]
    assert (len(places), world.time) == (10, 0.4)
    assert (np.diff(places) > 10).all()
    # nbconvert exports HTML, but no GIF.
    assert f'<img src="data:image/gif;base64,{gif_text}"' in shown[0]["text/html"]


def test_spyders_console_is_no_notebook(two_balls, monkeypatch, capsys):
    shell = type("SpyderShell", (), {"kernel": object()})()
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setenv("NEWTONIA_NO_WINDOW", "1")
    show(two_balls(), 0.1)
    assert "No window opens" in capsys.readouterr().err


def test_an_mp4_is_in_bt709_and_says_so(tmp_path):
    write_mp4(tmp_path / "red.mp4", [Image.new("RGB", SMALL, (255, 0, 0))] * 2, 30)
    with av.open(tmp_path / "red.mp4") as video:
        codec, frame = video.streams.video[0].codec_context, next(video.decode(video=0))
        tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
    assert tags == (1, 1, 1, 1)
    assert frame.to_ndarray()[50, 50] == pytest.approx(16 + 219 * 0.2126, abs=1.5)  # red's luma


@pytest.mark.parametrize("finish", [Finish.FLAT, Finish.LIT])
def test_a_crowd_is_stamped_at_once_and_looks_as_if_painted_ball_by_ball(monkeypatch, finish):
    """Balls of all sizes overlap, and reach over each edge. Only a lit ball's rim may differ."""
    sheet, rng = Sheet(*SMALL, (0, 0, 0.2, 1)), np.random.default_rng(0)
    for count in (raster.LEAST_STAMPED, 50):
        colors = np.column_stack([rng.random((count, 3)), np.ones(count)])
        sheet.balls(rng.uniform(-40, 360, (count, 2)), rng.uniform(0.3, 8, count), colors, finish)
    with monkeypatch.context() as patch:
        patch.delattr(raster.Painter, "balls")
        stamped = np.array(raster.paint(sheet, SMALL), int)
    monkeypatch.setattr(raster, "LEAST_STAMPED", math.inf)
    error = np.abs(stamped - np.array(raster.paint(sheet, SMALL), int))
    assert error.mean() <= (0.5 if finish == Finish.LIT else 0)
