"""A published page in a real browser, as a pupil uses it. The scene prints what the tests ask."""

import io
import runpy
import threading
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from browsers import LAPTOP, PHONE, program_of
from newtonia import Position, load, read_data
from newtonia.view.paint.raster import paint
from newtonia.web.live.stage import PageSession
from newtonia.web.publishing import serving
from newtonia.web.publishing.site import publish

pytestmark = pytest.mark.browser
in_chromium = pytest.mark.parametrize("new_context", ["chromium"], indirect=True)
PATIENCE = 120_000  # milliseconds, on a busy machine

SCENE = """from pathlib import Path

from newtonia import *


def build():
    render = Render("Puck", "On ice, at 0 °C", region=(-4, 4, -3, 3))
    world = World(Drag(linear=1), Integrator(), render)
    puck = world.spawn(Name("puck"), Position(0, 0), Velocity(0, 0), Mass(2), Radius(0.4))
    world.spawn(Position(-2, 2), Sprite(Path(__file__).with_name("flag.png"), 1.5))
    render.slider(Drag, "linear", 0, 10)
    render.plot("x (m)", lambda: puck[Position].x)

    def tell():
        print(f"x {puck[Position].x:.1f} drag {world.system(Drag).linear:.0f}")

    render.key("q", tell, "tell")
    print("built")
    return world
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    (folder / "puck.py").write_text(SCENE, "utf-8")
    flag = Image.new("RGB", (40, 20), "red")
    flag.paste("white", (0, 0, 20, 10))
    flag.save(folder / "flag.png")
    publish([str(folder / "puck.py"), "dice"], folder / "site")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with serving.server_for(folder / "site", port=0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield serving.address_of(server)
        server.shutdown()


@pytest.fixture
def open_page(visit, address):
    return lambda name="puck.html", **options: started(visit(address + name, **options))


def started(page):
    page.set_default_timeout(PATIENCE)
    page.wait_for_selector("canvas[aria-busy=false]")
    return page


def says(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE)


def shown(page, name):
    return float(page.get_attribute("canvas", f"data-{name}"))


def until(page, name, test):
    """Playwright's own waiting would evaluate text, which the page's policy forbids."""
    for _ in range(PATIENCE // 50):
        if test(shown(page, name)):
            return
        page.wait_for_timeout(50)
    pytest.fail(f"The page's {name} stays at {shown(page, name)}.")


def next_frames(page):
    frames = shown(page, "frames")
    until(page, "frames", lambda now: now > frames + 2)


def run(page, code):
    if page.is_hidden("#pane"):
        page.click("#switch")
    page.fill("#code", code)
    page.click("#run")


class Twin:
    """The same scene, laid out here, which tells where things are on the page."""

    def __init__(self, page, build):
        self.box = page.locator("canvas").bounding_box()
        self.size = round(self.box["width"]), round(self.box["height"])
        self.session = PageSession(build())
        self.session.player.playing = False
        self.sheet = self.session.frame(self.size, 0)

    def on_page(self, x, y):
        pixel = self.session.pointer.pixel
        return self.box["x"] + x / pixel, self.box["y"] + y / pixel

    def point(self, x, y):
        return self.on_page(*self.session.view.camera.project(np.array([[x, y, 0.0]]))[0, :2])

    def zone(self, name, share=0.5):
        rect = next(zone.rect for zone in self.session.pointer.zones if zone.name == name)
        return self.on_page(rect.left + share * rect.width, rect.middle[1])


@pytest.fixture
def build(folder):
    return runpy.run_path(str(folder / "puck.py"))["build"]


def difference(page, twin):
    """The share of the pixels that differ from the window's, but for the edges of shapes."""
    pictures = (
        Image.open(io.BytesIO(page.locator("canvas").screenshot())),
        paint(twin.sheet, twin.size),
    )
    a, b = (
        np.asarray(one.convert("RGB").resize(twin.size).filter(ImageFilter.GaussianBlur(2)), float)
        for one in pictures
    )
    return (abs(a - b).max(axis=2) > 40).mean()


def test_a_scene_looks_as_in_the_window_and_moves(open_page, build):
    """In Firefox too."""
    page = open_page()
    assert difference(page, Twin(page, build)) < 2e-4
    assert shown(page, "time") == 0  # since the visitor asks for reduced motion
    run(page, SCENE.replace("Velocity(0, 0)", "Velocity(1, 0)").replace("linear=1", "linear=10"))
    until(page, "time", lambda time: time > 1)
    page.press("canvas", "q")
    says(page, "#output", "x 0.2 drag 10")  # m v / b


@in_chromium
def test_solids_hide_each_other_as_in_the_window(open_page):
    from newtonia_demos.dice import build

    page = open_page("dice.html")
    assert difference(page, Twin(page, build)) < 1e-3


@in_chromium
def test_the_mouse_drags_a_body_moves_a_slider_rewinds_and_saves(open_page, build, tmp_path):
    page = open_page()
    twin, mouse = Twin(page, build), page.mouse
    for start, end in [
        (twin.point(0, 0), twin.point(2, -1)),
        (twin.zone("linear", 0.1), twin.zone("linear", 0.7)),
    ]:
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=4)
        next_frames(page)
        mouse.up()
    page.keyboard.press("q")
    says(page, "#output", "x 2.0 drag 7")
    mouse.click(*twin.zone("play"))
    until(page, "time", lambda time: time > 0.5)
    saved = {}
    for key in ("x", "Control+s", "s"):
        with page.expect_download() as download:
            page.keyboard.press(key)
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        saved[path.name] = path
    assert read_data(saved["puck.csv"])["x"][-1] == pytest.approx(2, abs=0.02)
    assert load(saved["puck.newtonia"])["puck"][Position].y == pytest.approx(-1, abs=0.02)
    assert Image.open(saved["puck.png"]).width == LAPTOP.width
    mouse.click(*twin.zone("time", 0))
    until(page, "time", lambda time: time == 0)


@in_chromium
def test_a_finger_drags_a_body_moves_a_slider_and_presses_a_key(open_page, build):
    page = open_page(device=PHONE)
    twin, screen = Twin(page, build), page.context.new_cdp_session(page)

    def swipe(start, end):
        for kind, places in ("Start", [start]), ("Move", [end]), ("End", []):
            points = [{"x": x, "y": y} for x, y in places]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
            next_frames(page)

    swipe(twin.point(0, 0), twin.point(-3, 0))
    swipe(twin.zone("linear", 0.1), twin.zone("linear", 0.4))
    ((key, _),) = twin.session.view.dashboard.key_rows
    page.touchscreen.tap(*twin.on_page(*key.middle))
    says(page, "#output", "x -3.0 drag 4")
    assert twin.session.view.camera.stage.width == twin.sheet.area.width  # the cards are below
    page.tap("#switch")
    for name in ("canvas", "#code", "#run", "#download"):
        expect(page.locator(name)).to_be_in_viewport(ratio=0.99)


@in_chromium
def test_errors_show_at_their_lines_and_edits_survive_a_reload(open_page):
    page = open_page()
    for old, new, words in [
        ("Mass(2)", "Mass(2", "Line 9: SyntaxError"),
        ("Mass(2)", "Mass(-2)", "Line 9: Mass"),
        ('print("built")', "import scipy", "Line 18: There is no module scipy here."),
        ("puck[Position].x)", "1 / int(world.time < 0.2))", "Line 12: ZeroDivisionError"),
    ]:
        run(page, SCENE.replace(old, new))
        says(page, "#error", words)
        expect(page.locator("#mark")).to_be_in_viewport()
    run(page, mended := SCENE.replace('"built"', '"<b>mended</b>"'))
    says(page, "#output", "<b>mended</b>")
    expect(page.locator("#error")).to_be_hidden()
    page.reload()
    says(page, "#output", "<b>mended</b>")
    assert page.input_value("#code") == mended


@in_chromium
def test_a_loop_with_no_end_is_stopped_while_the_page_answers(open_page):
    page = open_page()
    run(page, SCENE.replace('print("built")', "while True: print('again')"))
    says(page, "#output", "again")
    page.click("#halt")
    says(page, "#notice", "Stopped")
    run(page, SCENE)
    says(page, "#output", "built")
    until(page, "time", lambda time: time > 0.1)
    expect(page.locator("#notice")).to_be_hidden()


@in_chromium
def test_a_links_code_waits_for_a_click_and_leaves_the_visitors_own_alone(open_page, address):
    page = open_page()
    page.click("#switch")
    page.fill("#code", sent := SCENE.replace('"built"', '"sent, with ω"'))
    page.click("#link")
    expect(page.locator("#address")).to_be_visible()
    link = page.input_value("#address")
    page.fill("#code", own := SCENE.replace('"built"', '"own"'))
    page.goto("about:blank")
    page.goto(link)
    says(started(page), "#remark", "has not run")
    says(page, "#output", "built")
    assert page.input_value("#code") == sent
    assert "sent" not in page.text_content("#output")
    page.fill("#code", sent + "# more")
    page.click("#run")
    says(page, "#output", "sent, with ω")
    assert page.workers[-1].evaluate("origin") == "null"
    page.goto(address + "puck.html")
    expect(page.locator("#code")).to_have_value(own)
    page.goto(link[:-20])
    says(page, "#remark", "damaged")


@in_chromium
def test_a_browser_that_cannot_run_it_is_told_so_over_the_picture(new_context, address, folder):
    with new_context(LAPTOP, False, False) as context:
        page = context.new_page()
        page.goto((folder / "site/puck.html").as_uri())
        says(page, "#notice", "only from a web server")
        page.add_init_script("delete window.WebAssembly")
        page.goto(address + "puck.html")
        says(page, "#notice", "This browser cannot run the scene")
        expect(page.locator("#poster")).to_be_visible()


@in_chromium
def test_the_first_visit_loads_under_15_mb_and_the_next_nothing(
    new_context, address, tmp_path, monkeypatch
):
    def count(handler, source, target):
        sent[handler.path] += target.write(source.read())

    sent = Counter()
    monkeypatch.setattr(serving.Handler, "copyfile", count)
    with new_context(LAPTOP, False, False) as private:  # whose cache is too small
        launch = private.browser.browser_type.launch_persistent_context
    with launch(tmp_path, executable_path=program_of("chromium")) as context:
        started(visited(context, address + "puck.html")).close()
        assert 5e6 < sent.total() < 15e6
        sent.clear()
        started(visited(context, address + "puck.html"))
        assert not sent


def visited(context, address):
    page = context.new_page()
    page.goto(address)
    return page
