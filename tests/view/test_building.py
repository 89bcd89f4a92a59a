"""Building a scene in the window, and never losing it by a slip."""

import math
import runpy
from pathlib import Path

import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Hinge,
    Incline,
    Layer,
    Mass,
    Orientation,
    Periodic,
    Position,
    Radius,
    Rope,
    Sensor,
    Sprite,
    System,
    Velocity,
    acceleration,
    load,
)
from newtonia.view.window.chooser.own_scenes import new_scene

pytestmark = [pytest.mark.window, pytest.mark.usefixtures("unhurried", "empty_folder")]

G, MU = 9.81, 0.2  # of a new scene


@pytest.fixture
def world(desk):
    return desk.open(new_scene())


def assert_saved_alike(desk):
    """The script that is saved now leads to where the window's world stands."""
    desk.key("ctrl+e")
    assert desk.player.message.startswith("Saved my-scene.py")
    world, twin = desk.view.world, runpy.run_path("my-scene.py")["build"]()
    twin.run(world.time)
    for kind in (Position, Velocity):
        assert twin.array(kind) == pytest.approx(world.array(kind), abs=1e-8)


def sliding(degrees):
    return G * (math.sin(math.radians(degrees)) - MU * math.cos(math.radians(degrees)))


@pytest.mark.parametrize(("foot", "top"), [(1, 5), (7, 3)], ids=["to the right", "to the left"])
def test_a_box_is_set_down_on_a_ramp_and_slides(desk, world, foot, top):
    desk.add("ramp", (foot, 0), (top, 4 * math.tan(math.radians(35))))
    box = desk.add("box", (4, 2.2))
    desk.watch(0.5)
    assert box[Velocity].speed == pytest.approx(sliding(35) * world.time)
    assert_saved_alike(desk)


def test_a_box_stays_on_its_ramp_when_either_is_edited_or_it_is_dragged(desk, world):
    ramp = desk.add("ramp", (2, 0), (6.3, 2.5))
    box = desk.add("box", (4, 1.3))
    desk.enter("Box.height", "0.2")
    desk.drag(desk.where(box), desk.pixel(5, 1.8))
    desk.click(*desk.pixel(5.5, 0.5))
    desk.enter("Incline.degrees", "20")
    assert (ramp[Incline].degrees, box[Orientation].degrees) == pytest.approx((20, 20))
    desk.watch(0.5)
    assert box[Velocity].speed == pytest.approx(sliding(20) * world.time)


@pytest.mark.parametrize("played", [False, True])
def test_a_pulley_and_its_weight_go_with_a_ramp_that_is_edited(desk, world, played):
    desk.add("ramp", (1, 0), (5.3, 2.5))
    block = desk.add("box", (3.5, 1.6))
    desk.add("ball", (5.8, 2))
    desk.add("rope over a pulley", (5.8, 2), block[Position].vector[:2])
    desk.watch(0.3 * played)
    desk.click(*desk.pixel(5, 0.5))
    desk.enter("Incline.degrees", "20")
    desk.enter("Incline.length", "6")
    desk.select(block)
    desk.enter("Box.height", "0.2")
    desk.key("r")
    desk.watch(0.4)
    expected = G * (1 - math.sin(math.radians(20)) - MU * math.cos(math.radians(20))) / 2
    assert block[Velocity].speed == pytest.approx(expected * world.time)
    assert_saved_alike(desk)


def test_a_ramp_is_not_built_through_a_body(desk, world):
    desk.add("ball", (4, 0.5))
    desk.add("ramp", (1, 0), (5, 2))
    assert "no room for a ramp: ball is in the way" in desk.words() and not world.query(Incline)


def test_two_hanging_weights_make_atwoods_machine(desk, world):
    desk.add("ball", (4, 2))
    heavy = desk.add("ball", (5, 2))
    desk.enter("Mass.value", "3")
    desk.add("rope over a pulley", (4, 2), (5, 2))
    desk.watch(0.4)
    assert heavy[Velocity].y == pytest.approx(-G * (3 - 1) / (3 + 1) * world.time)
    assert_saved_alike(desk)


def test_a_fixed_box_is_a_table_from_which_a_weight_drags_a_block(desk, world):
    table = desk.add("box", (3, 1.5), (6, 2))
    desk.press("Fixed.fixed")
    block = desk.add("box", (4, 2.15))
    desk.add("ball", (6.5, 1.5))
    desk.add("rope over a pulley", (4, 2.15), (6.5, 1.5))
    desk.watch(0.4)
    assert block[Velocity].vector == pytest.approx((G * (1 - MU) / 2 * world.time, 0, 0))
    assert table[Position].y == 1.75
    assert_saved_alike(desk)
    desk.select(table)
    desk.press("Fixed.fixed")
    desk.watch(0.2)
    assert table[Position].y < 1.7
    desk.press("Fixed.fixed")
    assert table[Velocity].speed == table[AngularVelocity].z == 0


def test_a_push_is_typed_as_a_size_and_a_direction(desk, world):
    box = desk.add("box", (4, 0.1))
    desk.add("push", (4, 0.1), (4.5, 0.1))
    desk.enter("Push.size", "6")
    desk.enter("Push.direction", "30")
    desk.watch(0.5)
    expected = 6 * math.cos(math.pi / 6) - MU * (G - 6 * math.sin(math.pi / 6))
    assert acceleration(box) == pytest.approx((expected, 0, 0))
    assert_saved_alike(desk)


def test_a_bar_falls_about_a_hinge(desk, world):
    bar = desk.add("box", (4, 2.9), (6, 3.1))
    desk.enter("Box.height", "0.2")
    desk.add("hinge", (4.2, 3))
    arm, inertia = 0.8, (2**2 + 0.2**2) / 12
    assert acceleration(bar) == pytest.approx((0, -G * arm**2 / (inertia + arm**2), 0), abs=1e-9)
    desk.watch(0.5)
    assert_saved_alike(desk)


def test_a_motor_turns_a_bar_at_the_typed_speed(desk, world):
    bar = desk.add("box", (4, 1.9), (6, 2.1))
    hinge = desk.add("hinge with a motor", (5, 2))
    assert "torque" in desk.table() and "force" not in desk.table()
    desk.enter("Motor.speed", "3")
    desk.watch(0.5)
    assert (bar[AngularVelocity].z, hinge[Hinge].angle) == pytest.approx((3, 3 * world.time))
    assert_saved_alike(desk)


@pytest.mark.parametrize("x", [0.5, 4])
def test_a_new_box_stays_under_the_pointer_and_clear_of_its_panel(desk, world, x):
    place = desk.pixel(x, 3)
    box = desk.add("box", (x, 3))
    desk.wait(2)
    assert desk.where(box) == pytest.approx(place, abs=1)
    assert not desk.view.side_panel.rect.grown(20).holds(*place)


def test_the_camera_of_a_scene_that_frames_itself_does_not_jump_for_a_new_box(desk, two_balls):
    desk.open(two_balls(region=None))
    place = desk.pixel(5, 2.5)
    box = desk.add("box", (5, 2.5))
    desk.wait(2)
    assert desk.where(box) == pytest.approx(place, abs=4)


# Layers, sensors, sprites and periodic space.


def test_a_layer_is_typed_and_a_sprite_resized(desk, two_balls, flag):
    world = two_balls(Collision())
    red, blue = world["red"], world["blue"]
    red[Layer], blue[Layer], red[Sprite] = Layer("ghosts"), Layer("walls"), Sprite(flag, 1)
    red[Velocity].vector = 10, -2
    desk.open(world)
    desk.select(red)
    desk.press("edit")
    desk.enter("Layer.ignores", "walls, ghosts")
    desk.enter("Sprite.width", "2")
    assert desk.table()["passes through"] == ["ghosts, walls"]
    assert red[Sprite].width == 2
    desk.watch(1)
    assert red[Position].x > 11 and blue[Velocity].speed == 0
    assert_saved_alike(desk)


def test_a_sensor_neither_carries_a_new_body_nor_is_in_its_way(desk, world):
    world.spawn(Position(5, 1), Box(2, 2), Sensor())
    desk.open(world)
    for place in ((5, 1), (5.5, 2.05)):
        assert desk.add("ball", place)[Position].vector[:2] == pytest.approx(place)
    desk.click(*desk.pixel(4.3, 0.3))
    assert "sensor × read" in desk.words() and "Material" not in desk.table()


def test_the_edges_of_a_periodic_box_are_typed(desk, two_balls):
    world = desk.open(two_balls(Periodic(left=0, right=10), drift=2))
    desk.press("world")
    assert desk.table()["right edge"] == ["10"] and "floor" not in desk.table()
    desk.enter("Periodic.right", "8")
    desk.watch(1)
    assert world["blue"][Position].x == pytest.approx(7 + 2 * world.time - 8)
    assert_saved_alike(desk)


# Keeping the work.


def test_esc_asks_before_it_drops_an_edit(desk, world):
    desk.add("ball", (4, 2))
    desk.key("Escape", "Escape")
    assert desk.window.wanted and "Save your changes?" in desk.words()
    desk.key("Escape")
    assert desk.window.wanted and "Save your changes?" not in desk.words()
    desk.key("Escape")
    desk.press("discard")
    assert not desk.window.wanted and not list(Path().iterdir())


def test_the_close_button_asks_too_and_can_save(desk, world):
    desk.watch(0.2)
    desk.add("ball", (4, 2))
    desk.key("r")
    desk.window.on_close()
    desk.wait(0)
    assert desk.window.wanted
    desk.press("save a snapshot")
    assert not desk.window.wanted and len(load("my-scene.newtonia").query(Radius)) == 1


def test_the_window_stays_open_if_the_script_cannot_be_written(desk, two_balls):
    class Rule(System):
        def process(self, dt):
            pass

    desk.open(two_balls(Rule()))
    desk.add("ball", (5, 4))
    desk.key("Escape", "Escape")
    desk.press("save a script")
    assert desk.window.wanted and "cannot be written for Rule" in desk.words()


def test_no_plain_key_discards_work(desk, world):
    ball = desk.add("ball", (4, 2))
    desk.enter("Mass.value", "5")
    desk.do("type", "--delay", 1, "30")
    assert not desk.camera.three_d and "Click the number" in desk.words()
    desk.key("Escape")
    desk.do("type", "--delay", 1, "0123456789abcdefghijklmnopqrtuvw")
    assert ball[Mass].value == 5
    desk.key("z", "z", "z")
    assert not ball.alive
    desk.key("y", "y")
    assert ball[Mass].value == 5


def test_a_reset_asks_before_it_drops_what_was_built_in_mid_run(desk, world):
    desk.watch(0.2)
    desk.add("ball", (4, 2))
    desk.add("rope", (4, 2), (5, 3))
    desk.key("r")
    desk.press("reset anyway")
    assert not world.query(Rope)
    desk.key("z", "r")
    desk.press("start from here")
    desk.watch(0.2)
    desk.key("r")
    assert world.query(Rope) and world.array(Position)[0] == pytest.approx((4, 2, 0))
