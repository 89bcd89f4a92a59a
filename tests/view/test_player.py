"""A page in Chromium, opened from its file with the network off."""

import base64
import io
import os
import shutil

import nbclient
import nbformat
import numpy as np
import pytest
from PIL import Image, ImageFilter
from playwright.sync_api import expect, sync_playwright

from newtonia import (
    Box,
    Collision,
    Color,
    Fixed,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Spring,
    Springs,
    System,
    Trail,
    Velocity,
    WallBounce,
    World,
    read_data,
    save_html,
    save_image,
)
from newtonia.cli import main

pytestmark = pytest.mark.browser
NAMES = ("chromium", "chromium-browser", "google-chrome")
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
RED, ARROW, WEIGHT = (255, 0, 0), (25, 196, 143), (230, 159, 0)
PLAYER = 1280, 767  # a window with room for the controls under a frame of 1280 × 720


@pytest.fixture(scope="module")
def browser():
    if not (path := next(filter(None, map(shutil.which, NAMES)), None)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Install Chromium.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a file, paused. No page may raise, complain, or ask for anything but a file."""
    contexts, trouble = [], []

    def open_page(path, ready=True, **options):
        viewport = dict(zip(("width", "height"), PLAYER, strict=True))
        options = {"viewport": viewport, "reduced_motion": "reduce"} | options
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))
        page.goto(path.as_uri())
        return settled(page) if ready else page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def settled(page):
    page.locator("[aria-busy=false]").wait_for()
    return page


def frame_of(page):
    address = settled(page).locator("canvas").evaluate("canvas => canvas.toDataURL()")
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")


def where(page, color, tolerance=12):
    """The x and y of each pixel of about this color."""
    return np.argwhere(np.abs(np.array(frame_of(page), int) - color).max(axis=2) < tolerance).T[
        ::-1
    ]


def red_ball(page):
    """In the page's own pixels."""
    pixels = np.array(image := frame_of(page), int)
    y, x = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1:].max(axis=2) < 10))
    scale = page.locator("canvas").bounding_box()["width"] / image.width
    return {"x": float(np.median(x) * scale), "y": float(np.median(y) * scale)}


def facts(page):
    texts = ["name", *settled(page).locator("#name, #facts > *").all_inner_texts()]
    return dict(zip(texts[::2], texts[1::2], strict=True))


def thrown(g=2.0, title="A throw", name="ball"):
    """y = 1 + 3 t − g t² / 2."""
    world = World(Gravity(field=(0, -g)), Integrator(), Render(title, region=(0, 10, 0, 5)))
    parts = Position(1, 1), Velocity(2, 3), Mass(2), Radius(0.3), Color("#ff0000"), Trail()
    ball = world.spawn(*parts, Name(name))
    world.spawn(Position(9, 4), Radius(0.2), Fixed())
    render = world.system(Render)
    render.velocities = True
    render.plot("Height (m)", {name: lambda: ball[Position].y})
    render.slider(Gravity, "field.y", -10, 0)
    return world


@pytest.fixture(scope="module")
def throw(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "a throw.html"
    save_html({"Moon": thrown(), "No gravity": thrown(0)}, path, 3)
    return path


def mismatch(page, path):
    """The share of pixels that differ clearly, once both are blurred over their smoothed edges."""
    images = frame_of(page), Image.open(path).convert("RGB")
    first, second = (np.array(image.filter(ImageFilter.GaussianBlur(1.5)), int) for image in images)
    return (np.abs(first - second).max(axis=2) > 32).mean()


class Pond(System):
    def draw(self, canvas):
        canvas.polygon([(5, 0), (9, 0), (9, 1), (7, 0.5), (5, 1)], "sky", 0.4)
        canvas.line([(0, 4), (3, 4.5)], "yellow", dashed=True)
        canvas.text((7, 1.5), "ω water")


def workbench():
    looks = {"region": (0, 10, 0, 5), "energy": True, "theme": "light"}
    render = Render("Bench", "All kinds of shape.", speed=0.25, **looks)
    world = World(Gravity(field=(0, -4)), WallBounce(bottom=0), Collision(), Integrator(), render)
    world.add(Springs())
    world.add(Pond())
    ball = world.spawn(Position(1, 1), Velocity(3, 1), Mass(1), Radius(0.5), Trail(), Name("ball"))
    bob = world.spawn(Position(3, 4), Velocity(0, 0), Mass(1), Radius(0.1), Trail(1))
    world.spawn(Spring(bob, (4, 5), 20))
    world.spawn(Position(6, 4), Box(1, 0.5), Fixed(), Name("shelf"))
    render.plot("Height (m)", lambda: ball[Position].y, theory=lambda t: 1 + t)
    return world


def moons():
    """In 3D, seen from a planet: the moon's trail passes in front of it and behind."""
    looks = {"follow": "planet", "relative_trails": True, "region": (-0.3, 0.3, -0.3, 0.3)}
    world = World(
        Gravity(G=1), Integrator(), Render(trails=True, inspector=False, speed=0.25, **looks)
    )
    world.spawn(Position(-8, 0), Velocity(0, 0), Mass(20), Name("star"))
    world.spawn(Position(0, 0), Velocity(0, 1.6), Mass(0.2), Radius(0.15), Name("planet"))
    world.spawn(Position(0.25, 0), Velocity(0, 1.6 + 0.65, -0.6), Radius(0.01), Color("white"))
    return world


def table():
    """No order of whole shapes is right: the far block and the ball stand on the slab."""
    render = Render(camera="3d", speed=0.25, region=(-3, 3, -1, 2, -3, 3), trails=True)
    world = World(Integrator(), render)
    world.spawn(Position(0, -0.25, 0), Box(6, 0.5, 6), Fixed())
    for x, z in ((-2, -2), (2, -2), (0, 2)):
        world.spawn(Position(x, 0.5, z), Velocity(-0.2 * x, 0, 0), Box(1, 1, 1))
    world.spawn(Position(-2.5, 0.3, -2.8), Velocity(2.1, 0, 0), Radius(0.3))
    return world


def crowd():
    world = World(Integrator(), Render(region=(0, 16, 0, 9), speed=0.25))
    grid = np.mgrid[1:15:0.2, 1:8:0.2].reshape(2, -1).T
    world.spawn_many({Position: grid, Velocity: (grid - (8, 4)) / 20, Radius: 0.08, Mass: 3})
    return world


@pytest.mark.parametrize(
    ("build", "allowed"), [(workbench, 1e-4), (moons, 1e-4), (table, 3e-4), (crowd, 2e-3)]
)
def test_a_frame_is_that_of_save_image(visit, tmp_path, build, allowed):
    """The first frame, and one in the second chunk. A crowd is stored to half a pixel."""
    save_html(build(), tmp_path / "a.html", 2.5)
    save_image(build(), tmp_path / "first.png")
    save_image(build(), tmp_path / "last.png", 2.5)
    page = visit(tmp_path / "a.html")
    assert mismatch(page, tmp_path / "first.png") < allowed
    assert mismatch(page, tmp_path / "last.png") > 5 * allowed
    page.keyboard.press("End")
    assert mismatch(page, tmp_path / "last.png") < allowed


def test_pictures_and_a_turning_frame_are_those_of_save_image(visit, tmp_path, fields):
    save_html(fields(), tmp_path / "a.html", 2, fps=5)
    save_image(fields(), tmp_path / "last.png", 2)
    page = visit(tmp_path / "a.html")
    assert mismatch(page, tmp_path / "last.png") > 0.05
    page.keyboard.press("End")
    assert mismatch(page, tmp_path / "last.png") < 3e-4


def test_playing_pausing_stepping_and_the_time_bar(visit, throw):
    page = visit(throw)
    clock = page.locator("#clock")
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    for speed, frames in (("1", 30), ("0.25", 7.5)):
        page.locator("#time").fill("0")
        page.get_by_label("Speed").select_option(speed)
        page.get_by_role("button", name="Play").click()
        page.clock.run_for(1000)
        page.get_by_role("button", name="Pause").click()
        page.clock.run_for(1000)
        assert int(settled(page).locator("#time").input_value()) == pytest.approx(frames, abs=1.5)
    page.locator("#time").fill("75")
    expect(clock).to_have_text("2.50 s")
    right = red_ball(page)["x"]
    page.get_by_label("One frame on").click()
    expect(clock).to_have_text("2.53 s")
    page.get_by_label("One frame back").click(click_count=2)
    expect(clock).to_have_text("2.47 s")
    bar = page.locator("#time").bounding_box()
    page.mouse.click(bar["x"] + 1, bar["y"] + bar["height"] / 2)
    expect(clock).to_have_text("0.00 s")
    left = red_ball(page)["x"]
    page.locator("#time").fill("30")
    assert right - left == pytest.approx(2.5 * (red_ball(page)["x"] - left), abs=3)
    assert right - left > 400


def test_it_plays_by_itself_to_the_end_and_starts_again(visit, throw):
    page = visit(throw, reduced_motion="no-preference")
    page.get_by_label("Speed").select_option("8")
    expect(page.locator("#clock")).to_have_text("3.00 s", timeout=30_000)
    expect(page.locator("#play")).to_have_text("Play")
    page.get_by_label("Speed").select_option("0.125")
    page.locator("#play").click()
    expect(page.locator("#clock")).to_contain_text("0.")


def test_the_switches_show_and_hide_arrows_and_trails(visit, throw):
    page = visit(throw)
    page.locator("#time").fill("70")
    before = frame_of(page)

    def trail():
        behind = np.array(frame_of(page), int)[100:, 100:400]
        return (behind[..., 0] > behind[..., 2] + 60).sum()

    assert where(page, ARROW).shape[1] > 100 < trail()
    assert where(page, WEIGHT).shape[1] == 0
    page.get_by_label("Velocities").uncheck()
    page.get_by_label("Trails").uncheck()
    assert where(page, ARROW, 40).shape[1] == trail() == 0  # the arrow's label has gone too
    page.get_by_label("Forces").check()
    assert np.ptp(where(page, WEIGHT)[1]) > 100
    for key in "vtf":
        page.keyboard.press(key)
    assert frame_of(page) == before


def test_a_click_gives_a_bodys_numbers_which_follow_the_time_and_the_choice(visit, throw):
    page = visit(throw)
    page.locator("#time").fill("30")
    page.locator("canvas").click(position=red_ball(page))
    rows = {"name": "ball", "velocity": "(2, 1) m/s", "speed": "2.236 m/s", "mass": "2 kg"}
    assert facts(page).items() > rows.items()
    page.locator("#time").fill("90")
    assert facts(page)["position"] == "(7, 1) m"
    page.get_by_label("Scene", exact=True).select_option(label="No gravity")
    assert facts(page)["position"] == "(7, 10) m"
    page.get_by_role("button", name="Next body").click()
    assert facts(page)["position"] == "(9, 4) m"
    page.get_by_label("Close").click()
    expect(page.locator("#numbers")).to_be_hidden()
    page.locator("canvas").click(position={"x": 1100, "y": 346})
    expect(page.get_by_role("status")).to_contain_text("This is a recording")
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("() => document.fullscreenElement")


def test_a_body_in_a_crowd_has_numbers_too(visit, tmp_path):
    save_html(crowd(), tmp_path / "a.html", 2, fps=1)
    page = visit(tmp_path / "a.html")
    page.keyboard.press("End")
    settled(page).keyboard.press("b")
    rows = {"position": "(0.30, 0.70) m", "velocity": "(−0.3500, −0.1500) m/s"}
    assert facts(page) == rows | {"name": "body #1", "speed": "0.3808 m/s", "mass": "3 kg"}


def test_the_keyboard(visit, throw):
    page = visit(throw)
    for key, frame in [("End", 90), ("ArrowLeft", 89), ("Home", 0), ("Shift+ArrowRight", 30)]:
        page.keyboard.press(key)
        expect(page.locator("#time")).to_have_value(str(frame))
    for key in ("ArrowUp", "ArrowDown", "ArrowDown", "ArrowDown", "b"):
        page.keyboard.press(key)
    expect(page.get_by_label("Speed")).to_have_value("0.25")
    assert facts(page)["position"] == "(3, 3) m"
    page.keyboard.press("Escape")
    expect(page.locator("#numbers")).to_be_hidden()
    for focused in (False, True):  # on the button itself, a space must not count twice
        if focused:
            page.keyboard.press("Tab")
            expect(page.locator("#play")).to_be_focused()
        for text in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.locator("#play")).to_have_text(text)


@pytest.mark.parametrize("decimal", ".,")
def test_the_plots_data_comes_as_a_csv(visit, throw, tmp_path, decimal):
    page = visit(throw)
    with page.expect_download() as download:
        page.get_by_label("Save the plots' data").select_option(decimal)
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    assert path.name == "A throw - Moon.csv"
    assert path.read_text("utf-8-sig").splitlines()[1] == (
        "0.0,1.0" if decimal == "." else "0,0;1,0"
    )
    data, t = read_data(path), np.arange(91) / 30
    assert data["time"] == pytest.approx(t, abs=1e-9)
    assert data["ball: Height"] == pytest.approx(1 + 3 * t - t**2, abs=1e-8)


@pytest.mark.parametrize("sideways", [False, True])
def test_on_a_phone_it_is_sharp_and_answers_to_touch(visit, throw, sideways):
    viewport = {"width": 800, "height": 360} if sideways else PHONE["viewport"]
    page = visit(throw, **PHONE | {"viewport": viewport, "device_scale_factor": 3})
    assert frame_of(page).width == 3 * page.locator("canvas").bounding_box()["width"] > 1100
    assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
    for control in page.locator("#controls :is(button, select, label, #time):visible").all():
        assert min(control.bounding_box()[side] for side in ("width", "height")) >= 44
    page.locator("#time").tap()
    expect(page.locator("#time")).to_have_value("45")
    page.get_by_label("One frame on").tap()
    expect(page.locator("#time")).to_have_value("46")
    page.locator("canvas").tap(position=red_ball(page))
    assert facts(page)["name"] == "ball"
    page.locator("label", has_text="Velocities").tap()
    assert where(page, ARROW).shape[1] == 0
    page.locator("#play").tap()
    expect(page.locator("#time")).not_to_have_value("46")


def test_users_text_stays_text(visit, tmp_path):
    text = '=1;</script></title><!--<img src=x onerror="alert(1)"> $data ${x} \\u003c \u2028 ω 時'
    world = thrown(title=text, name=text)
    world.system(Render).caption = text
    save_html({text: world}, tmp_path / "a.html", 0.1)
    page = visit(tmp_path / "a.html")
    page.keyboard.press("b")
    for place in ("#title", "#caption", "#name", "#choice option"):
        assert settled(page).locator(place).text_content() == text
    assert page.title().startswith(text[:50])
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    with page.expect_download() as download:
        page.locator("#csv").select_option(".")
    assert download.value.path().read_text("utf-8-sig").startswith("time (s),\"'=1;</script>")


def test_bodies_that_come_and_go_take_their_trails_along(visit, tmp_path):
    class Relay(System):
        def process(self, dt):
            if self.world.time > 1 and "first" in self.world:
                self.world["first"].destroy()
                self.world.spawn(Position(1, 4), Velocity(3, -1), Trail(0.4), Color("#00ff00"))

    def build():
        world = World(Integrator(), Relay(), Render(region=(0, 10, 0, 5), speed=0.2))
        world.spawn(Position(1, 1), Velocity(3, 0), Trail(), Name("first"))
        return world

    save_html(build(), tmp_path / "a.html", 2)
    page = visit(tmp_path / "a.html")
    for frame in (30, 60):
        save_image(build(), tmp_path / "a.png", frame / 30)
        page.locator("#time").fill(str(frame))
        assert mismatch(page, tmp_path / "a.png") < 1e-4


@pytest.fixture(scope="module")
def notebook():
    source = """
from newtonia import *
world = World(Integrator(), Render('"Hello" & <b>', region=(0, 4, -1, 1)))
world.spawn(Position(1, 0), Velocity(2, 0), Radius(0.2), Color("#ff0000"))
show(world, 0.4)
"""
    cells = [nbformat.v4.new_code_cell(text) for text in (source, "world.time")]
    return nbclient.execute(
        nbformat.v4.new_notebook(cells=cells), timeout=120, kernel_name="python3"
    )


def test_a_notebook_shows_the_player(notebook, visit, tmp_path):
    (shown,) = (out for out in notebook.cells[0].outputs if out.output_type == "display_data")
    assert notebook.cells[1].outputs[0].data["text/plain"] == "0.4"
    assert Image.open(io.BytesIO(base64.b64decode(shown.data["image/png"]))).size == (880, 496)
    (tmp_path / "a.html").write_text("<meta charset=utf-8>" + 2 * shown.data["text/html"], "utf-8")
    page = visit(tmp_path / "a.html", ready=False)
    first, second = (settled(page.frame_locator(f"iframe >> nth={k}")) for k in (0, 1))
    first.locator("#time").fill("10")
    expect(first.locator("#clock")).to_have_text("0.40 s")
    assert red_ball(first)["x"] - red_ball(second)["x"] == pytest.approx(0.8 * 0.24 * 880, rel=0.05)


def test_the_gallerys_index_leads_to_each_page(visit, tmp_path):
    with pytest.raises(SystemExit) as ending:
        main(["gallery", str(tmp_path), "spring", "thrown-ball", "--seconds", "0.2"])
    assert ending.value.code == 0
    page = visit(tmp_path / "index.html", ready=False)
    assert page.locator("img").evaluate_all("all => all.map(one => one.naturalWidth)") == [480, 480]
    page.get_by_role("link").filter(has_text="thrown-ball").click()
    page.locator("#time").fill("6")
    expect(settled(page).locator("#clock")).to_have_text("0.100 s")
