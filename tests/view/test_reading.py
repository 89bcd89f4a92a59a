"""Reading in the window: angles, resolved forces, plots and their cursor, and clear labels."""

import math
import re

import numpy as np
import pytest

from newtonia import (
    Box,
    Collision,
    Driven,
    Friction,
    Gravity,
    Incline,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Position,
    Radius,
    Render,
    RigidRotation,
    Rod,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    resting_on,
    rigid_body,
)
from newtonia.view.paint.lettering import text_width
from newtonia.view.paint.shapes import Rect, Text
from newtonia.view.panels.cursor import rate_at
from newtonia.view.scene.extents import outline_on_sheet
from newtonia.view.window.picking import is_on
from newtonia_demos import thrown_ball

pytestmark = [pytest.mark.window, pytest.mark.usefixtures("unhurried")]


def block_on_a_ramp(shape):
    systems = Gravity(field=(0, -10)), Collision(), Friction(0.9), RigidRotation(), Integrator()
    world = World(*systems, Render(region=(-2, 7, -0.5, 4.5)))
    ramp = world.spawn(Incline(30, 6))
    return world, world.spawn(*resting_on(ramp, shape, 4), *rigid_body(shape, mass=2))


def test_an_angle_is_typed_and_shown_in_degrees(desk):
    world = World(RigidRotation(), Integrator(), Render(region=(-5, 3, -2, 2)))
    box = world.spawn(Position(0, 0), Orientation(0), *rigid_body(Box(1, 0.5), mass=1))
    desk.open(world)
    desk.select(box)
    desk.press("edit")
    desk.enter("Orientation.angle", "30")
    assert box[Orientation].angle == pytest.approx(math.pi / 6)
    desk.press("read")
    assert "angle 30 °" in desk.words()


def test_a_velocity_is_typed_and_shown_as_a_speed_and_a_direction(desk, two_balls):
    red = desk.open(two_balls())["red"]
    desk.select(red)
    desk.press("edit")
    desk.enter("Velocity.direction", "120")
    assert "Zero has no direction" in desk.words()
    desk.key("Escape")
    desk.enter("Velocity.speed", "4")
    desk.enter("Velocity.direction", "120")
    assert red[Velocity].vector == pytest.approx((-2, math.sqrt(12), 0))
    desk.press("read")
    assert "speed 4 m/s direction 120 °" in desk.words()


def test_the_weight_is_resolved_along_the_slope(desk):
    desk.open(block_on_a_ramp(Box(0.5, 0.3))[0])
    desk.press("show", "show forces along the slope")
    words = desk.words()
    for text in ("gravity 20 N", "10 N along", "17.32 N across", "normal force 17.32 N"):
        assert text in words
    assert len(set(re.findall(r"\S+ N (?:along|across)", words))) == 2
    desk.key("u")
    assert "N along" not in desk.words()


@pytest.mark.parametrize("shape", [Box(0.3, 0.3), Box(1, 0.6), Box(2.4, 1.2), Box(3, 0.2)], ids=str)
def test_the_labels_of_forces_lie_off_the_body_and_off_each_other(desk, shape):
    world, block = block_on_a_ramp(shape)
    desk.open(world)
    desk.key("u")
    shapes, frame = desk.session.frame((1280, 720), 0).shapes, desk.view.frame
    labels = {(s.x, s.y, s.text) for s in shapes if isinstance(s, Text) and " N" in s.text}
    halves = [(x, y, text_width(text, 14) / 2) for x, y, text in labels]
    boxes = [Rect(x - half, y - 6, x + half, y + 6) for x, y, half in halves]
    outline = outline_on_sheet(frame, frame.arrays.row_of(block))
    assert len(boxes) == 5
    for box in boxes:
        assert sum(box.meets(other) for other in boxes) == 1
        assert not is_on(np.array(box.middle), outline, filled=True)


def test_a_plot_is_enlarged_and_its_cursor_reads_the_value_and_the_slope(desk):
    desk.open(thrown_ball.build())
    desk.watch(3)
    desk.press("enlarge Height (m)")
    for x in (200, 500):
        desk.move(x, 300)
        reading = r"t = (\S+) s dropped  (\S+) m,  slope (\S+) m/s"
        time, height, slope = map(
            float, re.search(reading, desk.words().replace("−", "-")).groups()
        )
        assert time == pytest.approx(x / 450, abs=0.15)
        assert (height, slope) == pytest.approx((20 - 9.81 * time**2 / 2, -9.81 * time), rel=3e-3)
    desk.key("Escape")
    assert desk.window.wanted and "slope" not in desk.words()


def test_a_slope_is_never_taken_across_a_bounce():
    time = np.linspace(0, 1, 21)
    height = np.abs(1 - (time / 0.52) ** 2)
    slopes = [rate_at(time, height, index) for index in range(len(time))]
    assert slopes == pytest.approx(np.sign(time - 0.52) * 2 * time / 0.52**2, abs=1e-9)


def test_both_of_two_equal_curves_show(desk):
    world = desk.open(thrown_ball.build())
    desk.watch(3)
    left, top, right, bottom = map(int, desk.view.covered[0])
    chart, frame = desk.pixels()[top + 70 : bottom, left:right], desk.view.frame
    for name in ("dropped", "thrown"):
        color = 255 * frame.theme.legible(frame.colors[frame.arrays.row_of(world[name])])[:3]
        assert (np.abs(chart - color).max(axis=2) < 25).sum() > 150


@pytest.mark.parametrize("rate", [1, 0.05])
@pytest.mark.parametrize("costly", [False, True], ids=["small scene", "large scene"])
def test_a_paused_clock_holds_still_for_a_click_or_a_key(desk, two_balls, rate, costly):
    def clock():
        return re.search(r"t = \S+", desk.words())[0]

    desk.open(two_balls(drift=1, speed=0.5), playing=True)
    desk.player.set_rate(2 * rate)
    desk.wait(0.707, frame=0.0707)
    desk.player.look_seconds = float(costly)  # of a look inside a step
    desk.key("space")
    paused, picture = clock(), desk.pixels()[200:400]
    desk.player.look_seconds = 0.0  # as it decays
    desk.click(900, 150)
    desk.key("j")
    desk.wait(1)
    assert clock() == paused and (desk.pixels()[200:400] == picture).all()


@pytest.mark.parametrize("link", ["spring", "rod"])
@pytest.mark.parametrize("drive", [math.sin, lambda t: 1 - math.cos(t)], ids=["sine", "gentle"])
def test_a_string_at_rest_whose_end_is_driven_plays_in_real_time(desk, link, drive):
    world = World(Springs() if link == "spring" else Joints(), Integrator())
    last = world.spawn(Position(0, 0), Driven(position=lambda t: (0, 0.1 * drive(6 * t))))
    for x in np.linspace(0.1, 4, 40):
        bead = world.spawn(Position(x, 0), Velocity(0, 0), Mass(0.01))
        world.spawn(
            Spring(last, bead, 50, rest_length=0.05) if link == "spring" else Rod(last, bead)
        )
        last = bead
    if link == "spring":
        world.spawn(Spring(last, (4.1, 0), 50, rest_length=0.05))
    desk.open(world)
    assert desk.player.speed == 1


def test_a_followed_body_stays_in_view_as_the_text_grows(desk):
    body = desk.open(thrown_ball.build())["thrown"]
    desk.double_click(*desk.where(body))
    for _ in range(2):
        desk.key("b")
        desk.wait(2, frame=0.5)
        assert desk.view.side_panel.rect and desk.view.camera_control.followed is body
        assert not any(rect.grown(20).holds(*desk.where(body)) for rect in desk.view.covered)


def test_the_panels_speak_a_pupils_words(desk, two_balls):
    world = two_balls(WallBounce(bottom=0), Joints())
    rod = world.spawn(Rod(world["red"], world["blue"]))
    desk.open(world)
    desk.press("world")
    labels = list(desk.table())
    assert {"Walls and floor", "floor"} <= set(labels) and "WallBounce" not in desk.words()
    assert labels.index("Add") < labels.index("Calculation")
    desk.click(*desk.pixel(4.5, 2.5))
    desk.press("edit")
    assert desk.view.selected is rod and "point on red" in desk.table()


def test_like_bodies_of_a_gas_share_a_color(desk):
    world = World(Integrator())
    for mass in (1, 4):
        places = world.rng.uniform(0, 5, (30, 2))
        world.spawn_many({Position: places, Velocity: 0 * places, Mass: mass, Radius: 0.05})
    desk.open(world)
    light, heavy = (np.unique(half, axis=0) for half in np.split(desk.view.frame.colors, 2))
    assert len(light) == len(heavy) == 1 and (light != heavy).any()
