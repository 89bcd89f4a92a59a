"""No step does more than a bounded amount of work, and what is approximated says so."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from builders import is_approximate, solver_of
from newtonia import (
    Drag,
    Mass,
    Position,
    Radius,
    Rope,
    Spring,
    Springs,
    Velocity,
    WallBounce,
)
from newtonia.cli.summary import summary
from newtonia.core.jit import Hook, call
from newtonia.core.world.access import simulation_of
from newtonia.systems.islands.tolerances import FREE_WORK, WHOLE_BUDGET
from newtonia.view.paint.shapes import Text
from newtonia.view.window.session import Session
from systems.islands.scenes import bars, block, disc, pyramid, yard


def work_in_each_step(world, duration):
    """All that the direct solver counts, in every island and every attempt."""
    solver, state, work = solver_of(world), simulation_of(world).engine.ready().state, []
    inner = solver.advance_directly

    def counted(h):
        gained = call(inner, state, h)
        work[-1] += solver.rows.work
        return gained

    solver.advance_directly = Hook.python(counted, state, timed=True)
    while world.time < duration:
        work.append(0.0)
        world.step()
    return np.array(work)


def falling_bars():
    world = yard(0.6)
    bars(world, [(0, 0.5), (0.3, 0.63), (0.6, 0.66), (0.9, 0.79)], 0.06)
    return world


def row_of_discs():
    world, sizes = yard(0.5), [(0.35, 3), (0.35, 0.5), (0.2, 2), (0.2, 1), (0.25, 2)]
    discs = [disc(world, x, radius, radius, mass) for x, (radius, mass) in enumerate(sizes)]
    discs[0][Velocity].x = 2
    return world


def balls_on_a_rope():
    world = yard(0, Drag(0.28, 0.03), Springs(), WallBounce(0, 4, 0, 4, restitution=0))
    rng = np.random.default_rng(3)
    balls = [
        world.spawn(
            Position(x, y), Velocity(*rng.normal(0, 3, 2)), Mass(rng.uniform(1, 4)), Radius(0.3)
        )
        for x, y in [(1.5, 0.5), (3.4, 0.5), (3.5, 1.5), (1.5, 1.5), (2.5, 2.5)]
    ]
    world.spawn(Spring(balls[2], balls[1], 21, rest_length=0.84, damping=0.6))
    world.spawn(Rope(balls[4], balls[0], length=2.35))
    return world


def bricks(count, dt=None):
    world = yard(0.5, WallBounce(left=0, right=3, restitution=0), dt=dt)
    for k in range(count):
        block(
            world, 0.3 + 0.6 * (k % 5), 0.3 + 0.6 * (k // 5), 0.4, 0.2, 1, world.rng.uniform(-1, 1)
        )
    return world


@pytest.mark.parametrize("scene", [falling_bars, row_of_discs, balls_on_a_rope])
def test_no_step_of_a_small_scene_stalls(scene):
    work = work_in_each_step(scene(), 5)
    assert 0 < work.max() < 1.2 * WHOLE_BUDGET
    assert work.sum() < 10 * WHOLE_BUDGET


@pytest.mark.parametrize("dt", [1 / 60, 1 / 600])
def test_a_jumble_is_handed_over_within_its_budget_whatever_the_step(dt):
    world = bricks(40, dt)
    work = work_in_each_step(world, 3)
    assert is_approximate(world)
    assert work.max() < 2 * WHOLE_BUDGET + FREE_WORK
    assert work.sum() < 20 * WHOLE_BUDGET


@pytest.mark.parametrize("count", [60, 400])
def test_discs_that_start_deep_inside_each_other_come_apart(count):
    """Undoing the overlaps moves some of them further than any margin for their speed."""
    world, width = yard(0.6, WallBounce(left=0, right=count / 20, restitution=0)), count / 20
    for x, y in np.random.default_rng(0).uniform(0.3, (width - 1, 3), (count, 2)):
        disc(world, x, y, 0.2, 1)
    world.run(3)
    assert pdist(world.array(Position)).min() > 0.9 * 0.4


def test_a_jumble_that_has_settled_is_handed_back():
    world = bricks(25)
    world.run(30)
    assert "and exact since" in world.describe()
    assert not world.array(Velocity).any()


def test_the_summary_and_the_window_say_what_is_approximated():
    world = yard(0.6)
    boxes = pyramid(world, 0, 10)
    session = Session(world)

    def remarks():
        shapes = session.frame((1280, 720), 0).shapes
        window = " ".join(shape.text for shape in shapes if isinstance(shape, Text))
        return ["Approximate" in text for text in (window, summary(world), world.describe())]

    assert remarks() == [False] * 3
    world.step()
    assert remarks() == [True] * 3
    for box in boxes[10:]:
        box.destroy()
    world.run(2)
    assert "Approximate until time" in summary(world)
