"""The two simplest demos do what they say."""

import math

import pytest

from newtonia import Position, Velocity
from newtonia_demos import straight_line, thrown_ball


@pytest.mark.parametrize("duration", [4, 1.2345])
def test_the_mover_takes_its_time_and_stops_on_the_mark(duration):
    world = straight_line.build(duration=duration)
    world.run(duration / 2)
    assert world["mover"][Position].x == pytest.approx(200)
    world.run(duration)
    assert (world["mover"][Position].x, world["mover"][Velocity].x) == (400, 0)


def test_the_balls_land_together_only_in_a_vacuum():
    def landing(name, **settings):
        world = thrown_ball.build(**settings)
        assert world.run(10, until=lambda: world[name][Position].y <= 1e-9)
        return world.time

    assert [landing("dropped"), landing("thrown")] == pytest.approx([math.sqrt(40 / 9.81)] * 2)
    terminal = math.sqrt(9.81 / 0.02)
    fall = terminal / 9.81 * math.acosh(math.exp(20 * 9.81 / terminal**2))
    assert landing("dropped", drag=0.02) == pytest.approx(fall)
    assert landing("thrown", drag=0.02) > fall + 0.05
