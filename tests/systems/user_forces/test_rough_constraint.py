"""Coulomb friction on a `Constraint`."""

import math

import attrs
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from newtonia import (
    Constraint,
    Friction,
    Gravity,
    Material,
    Position,
    SceneError,
    SceneWarning,
    SimulationError,
    Velocity,
    WallBounce,
    energy,
    forces,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop
from textbook import BOTH_SOLVERS, approx, exact_only

pytestmark = BOTH_SOLVERS
SINE, COSINE = math.sin(0.3), math.cos(0.3)


@attrs.define
class Slope(Constraint):
    friction: float
    one_sided: bool = False
    heading: float = 0.0  # of the way up, from x towards z

    def error(self, bodies, time):
        x, y, z = bodies.position.T
        return 3 * (y - math.tan(0.3) * (x * math.cos(self.heading) + z * math.sin(self.heading)))


@pytest.mark.parametrize("heading", [0, 1])
@pytest.mark.parametrize("one_sided", [False, True])
def test_a_block_stays_on_a_slope_until_its_friction_is_lowered(one_sided, heading):
    slope = Slope(0.5, one_sided, heading)
    world = shop(slope, g=G)
    block = body(world, mass=2)
    world.run(1)
    assert block[Position].vector == approx((0, 0, 0), abs=1e-10, scale=0.01)
    assert forces(block)[Slope] == near((0, 2 * G, 0))
    slope.friction = 0.2
    world.run(1)
    assert block[Velocity].speed == near(1.024683, 1e-6)
    assert energy(world).dissipated == near(0.2 * 2 * G * COSINE * 1.024683 / 2, 1e-6)
    assert_account_closes(world)


@pytest.mark.parametrize("one_sided", [False, True])
def test_it_slides_as_on_a_rough_wall(one_sided):
    wall = Gravity(field=(-G * SINE, -G * COSINE)), WallBounce(bottom=0), Friction(0.4)
    worlds = shop(Slope(0.4, one_sided), g=G), shop(*wall)
    blocks = [body(world, v=(0, 0, 2)) for world in worlds]
    for world in worlds:
        world.run(0.7)
    assert blocks[0][Velocity].speed == pytest.approx(blocks[1][Velocity].speed, rel=1e-6)


@exact_only("a slip that turns within a few steps")
@pytest.mark.parametrize("one_sided", [False, True])
def test_a_block_pushed_across_a_slope_ends_at_half_its_speed(one_sided):
    """With μ = tan θ, the speed and its part down the slope add up to a constant."""
    world = shop(Slope(math.tan(0.3), one_sided), g=G)
    block = body(world, v=(0, 0, 1))
    world.run(3)
    assert block[Velocity].speed == near(0.5, 1e-6)
    assert_account_closes(world)


def test_a_block_that_lands_loses_the_share_of_the_blow():
    class Floor(Constraint):
        one_sided = True
        friction = 0.3

        def error(self, bodies, time):
            return bodies.position[:, 1]

    world = shop(Floor())
    block = body(world, (0, 0.1), v=(2, -1))
    world.run(0.5)
    assert block[Velocity].vector == near((1.7, 0, 0))
    assert_account_closes(world)


class Hoop(Constraint):
    """A sphere and a cone, which cross at a slant in a level circle of radius 1."""

    friction = 0.2

    def error(self, bodies, time):
        x, y, z = bodies.position.T
        return np.column_stack([x * x + y * y + z * z - 1, y - 2 * (np.hypot(x, z) - 1)])


def test_a_bead_on_a_hoop_is_braked_by_its_weight_and_its_turning():
    world = shop(Hoop(), g=G)
    bead = body(world, (1, 0), v=(0, 0, 4))
    world.run(1)
    found = solve_ivp(lambda _, v: -0.2 * np.hypot(G, v * v), (0, 1), [4.0], rtol=1e-11, atol=1e-11)
    assert bead[Velocity].speed == near(found.y[0, -1], 1e-6)
    world.run(1.5)
    assert energy(world).dissipated == near(8, 1e-6)


def test_a_block_rides_a_board_that_is_tilted_until_it_slips():
    class Board(Constraint):
        friction = 0.5

        def error(self, bodies, time):
            x, y, _ = bodies.position.T
            return y * math.cos(time * time / 4) - x * math.sin(time * time / 4)

    world = shop(Board(), g=G)
    block = body(world, (1, 0))
    world.run(1.3)
    assert block[Position].vector == near((math.cos(0.4225), math.sin(0.4225), 0), 1e-7)
    along = forces(block)[Board] @ block[Position].vector
    assert along == near(G * math.sin(0.4225) - 0.65**2, 1e-6)
    world.run(0.7)
    assert math.hypot(*block[Position].vector) < 0.95
    assert_account_closes(world, 1e-6)


def test_a_copy_goes_on_alike():
    world = shop(Hoop(), g=G)
    bead = body(world, (1, 0), v=(0, 0, 4))
    world.run(0.2)
    twin = world.copy()
    world.run(0.2)
    twin.run(0.2)
    assert twin[bead][Velocity] == bead[Velocity]


@pytest.mark.parametrize(
    ("friction", "count", "message"),
    [(-1, 1, "friction"), (0.1, 3, "nothing to slide along"), (0.1, 2, "say the same")],
)
def test_friction_that_makes_no_sense_is_refused(friction, count, message):
    class Repeated(Constraint):
        def error(self, bodies, time):
            return bodies.position[:, [1] * count]

    Repeated.friction = friction

    def run():
        world = shop(Repeated(), g=G)
        body(world)
        world.run(0.1)

    with pytest.raises((SceneError, SimulationError), match=message):
        run()


def test_a_block_that_starts_a_rounding_from_the_origin_slides_like_any_other():
    world = shop(Slope(0.0), g=G)
    block = body(world, (1e-20, 0))
    world.run(1)
    assert block[Velocity].speed == near(G * SINE)


class Silent(Constraint):
    def error(self, bodies, time):
        return bodies.position[:, 1]


class Smooth(Silent):
    friction = 0


@pytest.mark.parametrize("material", [False, True])
def test_friction_that_seems_meant_for_a_constraint_gets_a_warning(material):
    def step(constraint):
        rough = Friction(0 if material else 0.3)
        world = shop(constraint, WallBounce(bottom=-5), rough, g=G)
        body(world, (0, 0), 1, *[Material(friction=0.3)] * material)
        world.step()

    with pytest.warns(SceneWarning, match="constraint Silent.*`friction = 0.3`"):
        step(Silent())
    step(Smooth())
