"""A scene that is saved as a script moves as it did, or else is refused."""

import pytest

from newtonia import (
    Collision,
    Curve,
    Driven,
    Gravity,
    Integrator,
    Layer,
    Mass,
    Merge,
    Name,
    Periodic,
    Position,
    Radius,
    Render,
    SceneError,
    Sensor,
    Sprite,
    Velocity,
    World,
)
from newtonia.view.window.chooser.lessons import build_lesson
from newtonia.view.window.scripting.script import script_of
from newtonia_demos import curveball, cyclotron, engine, solar_system


def rebuilt(world):
    names = {"__name__": "scene"}
    exec(script_of(world), names)
    return names["build"]()


def assert_same_motion(world, duration):
    twin = rebuilt(world)
    for each in (world, twin):
        each.run(duration)
    assert twin.array(Position) == pytest.approx(world.array(Position), abs=1e-9)


def ball(x, speed=0):
    return Position(x, 0), Velocity(speed, 0), Mass(1), Radius(0.2)


@pytest.mark.parametrize("demo", [curveball, cyclotron, engine, solar_system])
def test_a_demo_moves_as_it_did(demo):
    world = demo.build()
    assert_same_motion(world, 100 * world.dt)


@pytest.mark.parametrize("number", [7, 10, 18, 20, 21, 27])
def test_a_lesson_goes_on_from_the_middle_of_its_run(number):
    world = build_lesson(f"lesson {number}")
    world.run(0.3)
    assert_same_motion(world, 0.3)


def test_bodies_still_merge():
    world = World(Merge(), Integrator())
    world.spawn(*ball(0, 2))
    world.spawn(*ball(1))
    assert_same_motion(world, 1)
    assert len(world.array(Mass)) == 1


def test_layers_sensors_sprites_and_periodic_space_are_written(flag):
    world = World(Periodic(left=0, right=4), Collision(), Integrator())
    world.spawn(*ball(0.5, 3), Layer("ghosts", ignores="walls"), Sprite(flag, 1))
    world.spawn(*ball(2), Layer("walls"))
    world.spawn(Position(3, 0), Radius(0.5), Sensor())
    twin = rebuilt(world)
    twin.run(2)
    assert twin.array(Position)[:, 0] == pytest.approx([2.5, 2, 3])
    assert twin.query(Sprite)[0][1] == Sprite(flag, 1)


@pytest.mark.parametrize(
    "text", ['"); 1 / 0 #', "it's\n\\", "class", "world", "World", "2 µ", "球"]
)
def test_any_name_or_title_stays_text(text):
    world = World(Integrator(), Render(text))
    world.spawn(Name(text), *ball(0))
    twin = rebuilt(world)
    assert twin.system(Render).title == twin[text][Name].text == text


def test_a_function_is_refused_though_it_would_matter_only_later():
    world = World(Gravity(field=(0, -10)), Collision(), Integrator())
    world.spawn(*ball(0))
    track = world.spawn(Curve.graph(lambda x: x**4 - 20, -1, 1))
    with pytest.raises(SceneError, match="a curve that follows a function"):
        script_of(world)
    track.destroy()
    world.spawn(Position(5, 0), Driven(position=lambda t: (5, max(0, t - 9) ** 2)))
    with pytest.raises(SceneError, match=r"Driven\.position, which is a function"):
        script_of(world)


def test_a_plugin_is_refused_once_the_clock_has_run():
    world = cyclotron.build()
    world.run(0.1)
    with pytest.raises(SceneError, match="may read the clock"):
        script_of(world)


def test_a_script_that_would_move_otherwise_is_refused():
    yo_yo = build_lesson("lesson 22")
    yo_yo.run(0.7)  # a script cannot say how much of its string has been unwound
    with pytest.raises(SceneError, match="would move otherwise"):
        script_of(yo_yo)
