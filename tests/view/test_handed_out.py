"""A page as a pupil meets it, on a laptop and on a phone: all can be read, and all of it works."""

import functools
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from browsers import LAPTOP, PHONE, SIDEWAYS, Device
from newtonia import (
    Color,
    Gravity,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    Velocity,
    World,
    read_data,
    save_html,
)
from newtonia.cli.scenes import find_world
from newtonia.view.playback_speed import natural_speed
from players import ARROW, facts, frame_of, painted_texts, red_ball, settled, thrown, where

pytestmark = pytest.mark.browser
PHONES = {"upright": PHONE, "sideways": SIDEWAYS, "small": Device(360, 640, 2, True)}
on_each_phone = pytest.mark.parametrize("phone", PHONES.values(), ids=list(PHONES))
CUT_OFF = """all => all.filter(one => {
  const range = document.createRange();
  range.selectNodeContents(one);
  const [text, panel] = [range, one.closest("aside")].map(part => part.getBoundingClientRect());
  return text.left < panel.left || text.right > Math.min(panel.right, innerWidth);
}).map(one => one.textContent)"""


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Gives the page of a demo that plays for so many seconds."""
    folder = tmp_path_factory.mktemp("demos")

    @functools.cache
    def page_of(name, seconds=0.2):
        speed = natural_speed(world := find_world(name, []))
        save_html(world, path := folder / f"{name} {seconds}.html", seconds * speed, 5, speed)
        return path

    return page_of


def toss(g):
    """y = 6 t − g t² / 2, with no region to frame it."""
    world = World(Gravity(field=(0, -g)), Integrator(), render := Render("Toss", velocities=True))
    ball = world.spawn(Position(0, 0), Velocity(3, 6), Mass(1), Radius(0.5), Color("#ff0000"))
    render.plot("Height (m)", lambda: ball[Position].y)
    return world


@pytest.fixture(scope="session")
def tosses(tmp_path_factory):
    path = tmp_path_factory.mktemp("tosses") / "a.html"
    save_html({"Earth": toss(9.81), "Moon": toss(1.62)}, path, 1, fps=10)
    return path


def edges(locator):
    box = locator.bounding_box()
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]


@on_each_phone
def test_a_phone_has_large_text_all_the_buttons_and_the_plots_off_the_scene(visit, demo, phone):
    page = visit(demo("thrown-ball"), phone)
    texts, sizes = zip(*painted_texts(page), strict=True)
    assert {"thrown", "14 m/s", "Height (m)", "wind (m/s)"} <= set(texts)
    assert min(sizes) >= 12
    expect(page.locator("#caption")).to_be_in_viewport(ratio=1)
    for control in page.locator("#controls :is(button, select, label):visible").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    scene, plot = edges(page.locator("#sheet")), edges(page.locator("#cards canvas").first)
    assert plot[0] >= scene[2] if phone is SIDEWAYS else plot[1] >= scene[3]
    assert plot[2] <= phone.width == page.evaluate("document.documentElement.scrollWidth")
    page.locator("#cards canvas").last.scroll_into_view_if_needed()
    expect(page.locator("#sheet")).to_be_in_viewport(ratio=0.99)


def test_turning_a_phone_keeps_the_moment_and_the_body(visit, tosses):
    page = settled(visit(tosses, PHONE))
    for key in ("End", "b"):
        settled(page).keyboard.press(key)
    for device, cards in ((SIDEWAYS, 1), (LAPTOP, 0), (PHONE, 1)):
        page.set_viewport_size({"width": device.width, "height": device.height})
        expect(page.locator("#cards canvas:visible")).to_have_count(cards)
        expect(page.locator("#sheet")).to_be_in_viewport(ratio=0.99)
        assert facts(page)["position"] == "(3, 1.095) m"


@pytest.mark.parametrize("device", [LAPTOP, *PHONES.values()], ids=["laptop", *PHONES])
def test_a_dies_numbers_are_whole(visit, demo, device):
    page = settled(visit(demo("dice"), device))
    for key in ("End", "b"):
        settled(page).keyboard.press(key)
    assert re.fullmatch(r"\(\S+, \S+, \S+\) kg m/s", facts(page)["momentum"])
    assert page.locator("dd").evaluate_all(CUT_OFF) == []
    expect(page.locator("#name")).to_be_in_viewport()


def test_after_back_the_controls_agree_with_the_picture(visit, tosses, device, download, tmp_path):
    page = settled(visit(tosses, device))
    page.locator("#choice").select_option(label="Moon")
    page.get_by_label("Velocities").uncheck()
    (elsewhere := tmp_path / "elsewhere.html").write_text("<!DOCTYPE html><meta charset=utf-8>")
    page.evaluate("addEventListener('unload', () => {})")  # so that the page is loaded afresh
    page.goto(elsewhere.as_uri())
    page.go_back()
    assert settled(page).get_by_label("Velocities").is_checked() == where(page, ARROW).any()
    name = page.locator("#choice option:checked").text_content()
    for key in ("End", "b"):
        settled(page).keyboard.press(key)
    height = {"Earth": 1.095, "Moon": 5.19}[name]
    assert facts(page)["position"] == f"(3, {height}) m"
    path = download(page, lambda: page.locator("#csv").select_option("."))
    assert (path.stem, read_data(path)["Height"][-1]) == (f"Toss - {name}", pytest.approx(height))


def test_the_higher_ball_is_drawn_higher_and_the_axes_are_the_same(visit, tosses, device):
    page, balls, figures = settled(visit(tosses, device)), [], []
    page.keyboard.press("End")
    for label in ("Earth", "Moon"):
        settled(page).locator("#choice").select_option(label=label)
        balls.append(red_ball(page))
        figures.append([text for text, _ in painted_texts(page) if "m/s" not in text])
    assert balls[1]["x"] == pytest.approx(balls[0]["x"], abs=3)
    assert balls[1]["y"] < balls[0]["y"] - 30
    assert set(figures[0]) == set(figures[1]) > {"Height (m)", "4"}


def test_a_chosen_body_stays_in_view_as_it_crosses_the_scene(visit, device, tmp_path):
    world = World(Integrator(), Render(region=(0, 16, 0, 9)))
    world.spawn(Position(0.5, 7), Velocity(15, 0), Mass(1), Radius(0.3), Color("#ff0000"))
    save_html(world, tmp_path / "a.html", 1, fps=5)
    page = settled(visit(tmp_path / "a.html", device))
    expect(page.get_by_text(("Tap" if device.touch else "Click") + " a body")).to_be_in_viewport()
    page.locator("#sheet").click(position=red_ball(page))
    for _ in range(6):
        ball, (left, top, *_) = red_ball(page), edges(page.locator("#sheet"))
        expect(page.locator("#name")).to_be_in_viewport()
        place = [left + ball["x"], top + ball["y"]]
        assert page.evaluate("place => document.elementFromPoint(...place).id", place) == "sheet"
        page.keyboard.press("ArrowRight")


def test_the_panel_and_its_vectors_have_names_for_a_screen_reader(visit, tmp_path, device):
    save_html(thrown(), tmp_path / "a.html", 0.1)
    page = settled(visit(tmp_path / "a.html", device))
    page.keyboard.press("b")
    terms = page.get_by_role("complementary", name="The numbers of ball").get_by_role("term")
    expect(terms.first).to_have_text("position (x, y)")
    expect(terms.filter(has_text="mass")).to_have_text("mass")


def test_the_data_is_in_the_clocks_unit(visit, demo, device, download):
    page = settled(visit(demo("sun-earth-moon", 2), device))
    page.keyboard.press("End")
    expect(page.locator("#clock")).to_have_text("30.0 days")
    path = download(page, lambda: page.locator("#csv").select_option("."))
    heading, *rows = path.read_text("utf-8-sig").splitlines()
    assert heading == "time (day),Earth to Moon (1000 km)"
    assert [float(row.partition(",")[0]) for row in rows] == pytest.approx(3 * np.arange(11))


def test_after_a_menu_the_arrow_keys_step(visit, tosses, device):
    page = settled(visit(tosses, device))
    page.evaluate("() => { window.saved = 0; URL.createObjectURL = () => window.saved++; }")
    for frame, menu in enumerate(("#choice", "#speed", "#csv"), 1):
        page.locator(menu).focus()
        page.keyboard.press("ArrowRight")
        expect(page.locator("#time")).to_have_value(str(frame))
    page.locator("#csv").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#speed")).to_have_value("0.5")
    assert (page.locator("#choice").input_value(), page.evaluate("saved")) == ("0", 0)
    before = frame_of(page)
    page.locator("#choice").focus()
    page.keyboard.press("ArrowDown")  # without a mouse, this is how to choose
    expect(page.locator("#choice")).to_have_value("1")
    assert frame_of(page) != before


@pytest.mark.parametrize(
    ("name", "kept"),
    [("car", "Speed (m/s)"), ("lander", "Orbiting"), ("thrown-ball", "drag (kg/m)")],
)
def test_a_page_offers_no_key_of_the_window(visit, demo, device, name, kept):
    page = visit(demo(name), device)
    texts = [text for text, _ in painted_texts(page)] + [page.locator("#caption").text_content()]
    assert kept in texts
    assert not re.search("press|[Bb]urn|brake|push left|[←→]", " ".join(texts))


def test_a_switch_that_has_no_arrows_says_why(visit, demo, device):
    page = settled(visit(demo("gas"), device))
    expect(page.get_by_label("Forces")).to_be_disabled()
    note = page.get_by_text("No velocities or forces: 400 bodies are too many.")
    expect(note).to_be_in_viewport(ratio=1)


def test_a_phone_shows_a_color_bar_and_a_heat_maps_as_cards(visit, tmp_path, fields):
    save_html(fields(), tmp_path / "a.html", 0.2, fps=5)
    page = visit(tmp_path / "a.html", PHONE)
    texts, sizes = zip(*painted_texts(page), strict=True)
    assert {"Wave", "Speed (m/s)"} <= set(texts)
    assert (page.locator("#cards canvas").count(), min(sizes) >= 12) == (2, True)
