"""The page's keys and fingers, on a session with no page."""

import pytest

from newtonia import Integrator, Mass, Position, Radius, Render, Velocity, World
from newtonia.view.window.picking import point_at
from newtonia.web.live.hands import Hands
from newtonia.web.live.stage import PageSession

SIZE = 1280, 720


@pytest.fixture
def hands():
    render = Render(region=(-5, 5, -5, 5))
    world = World(Integrator(), render)
    ball = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Radius(0.5))
    render.key("left", lambda dt: ball.apply_impulse((-dt, 0)), "left", held=True)
    render.key("w", lambda dt: ball.apply_impulse((0, dt)), "up", held=True)
    session = PageSession(world)
    session.frame(SIZE, 0)
    return Hands(session)


def test_two_fingers_hold_two_keys_until_they_lift(hands):
    session = hands.session
    for finger, (rect, _) in enumerate(session.view.dashboard.key_rows):
        hands.press(finger, *rect.middle, False)
    session.frame(SIZE, 0.1)
    hands.release(0)
    session.frame(SIZE, 0.1)
    assert session.view.world.array(Velocity)[0] == pytest.approx([-0.1, 0.2, 0])


def test_a_pinch_keeps_the_scene_under_both_fingers(hands):
    view, before, after = hands.session.view, [(100, 200), (200, 300)], [(60, 100), (360, 400)]
    points = [point_at(view, *place) for place in before]
    for finger, place in enumerate(before):
        hands.press(finger, *place, False)
    for finger, place in enumerate(after):
        hands.move(finger, *place)
    hands.release(0)
    hands.move(1, 700, 500)
    hands.release(1)
    hands.session.frame(SIZE, 0.1)
    for point, place in zip(points, after, strict=True):
        assert point_at(view, *place) == pytest.approx(point)


def test_a_sign_acts_once_and_a_held_key_ends_with_the_focus(hands):
    hands.key_down("]", False, False)
    hands.key_down(" ", False, False)
    hands.key_down(" ", False, True)
    hands.key_down("W", False, False)
    assert (hands.session.player.rate, hands.session.player.playing) == (2, False)
    assert list(hands.keyboard.down) == ["w"]
    hands.blur()
    assert not hands.keyboard.down
