"""`chain`, which spawns pivoted capsules along a path."""

import math

import numpy as np
import pytest

from newtonia import (
    Capsule,
    Collision,
    Drag,
    Friction,
    Mass,
    Pivot,
    Position,
    Radius,
    Rope,
    SceneError,
    SceneWarning,
    Spring,
    Springs,
    WallBounce,
    chain,
    energy,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop
from textbook import BOTH_SOLVERS, approx

pytestmark = BOTH_SOLVERS


@pytest.mark.parametrize("across", [(1, 0), (0.6, 0.8)])
def test_a_chain_hangs_in_a_catenary(across):
    world = shop(Collision(0), Drag(linear=0.1), g=G)
    x, z = np.multiply(across, 0.5)
    points = [(-x, 0, -z), (0, -math.sqrt(0.75), 0), (x, 0, z)]
    links = chain(world, points, mass=1, links=60, radius=0.005)
    hook = world.spawn(Pivot(links[0], at=points[0]))
    world.spawn(Pivot(links[-1], at=points[-1]))
    world.run(3)
    assert min(link[Position].y for link in links) == pytest.approx(-0.7964, rel=0.005)
    assert hook[Pivot].force[1] == pytest.approx(G / 2, rel=0.01)


@pytest.mark.parametrize("count", [1, 7, 10])
def test_it_keeps_the_length_of_its_path_and_its_mass(count):
    points = [(0, 0), (0, 0), (1, 0), (1, 0.7), (1, 0.7, 0.8)][: 5 if count > 1 else 3]
    links = chain(shop(), points, 3, count, 0.01)
    assert len(links) == count
    assert sum(link[Capsule].length for link in links) == near(2.5 if count > 1 else 1)
    assert sum(link[Mass].value for link in links) == near(3)


def test_a_chain_slides_off_a_smooth_post_as_the_hyperbolic_cosine():
    world = shop(Collision(0), g=G)
    world.spawn(Position(0, 0), Radius(0.19))
    bend = [(-0.2 * math.cos(t), 0.2 * math.sin(t)) for t in np.linspace(0, math.pi, 30)]
    links = chain(world, [(-0.2, -0.9), *bend, (0.2, -1.3)], 1, 40, 0.007)
    start = links[-1][Position].y
    world.run(0.4)
    rate = math.sqrt(2 * G / (2.2 + 0.2 * math.pi))
    assert start - links[-1][Position].y == approx(0.2 * (math.cosh(0.4 * rate) - 1), abs=0.005)
    assert_account_closes(world, 1e-3)


def test_a_chain_that_is_dropped_lies_on_the_floor():
    world = shop(WallBounce(bottom=0, restitution=0), Collision(0), Friction(0.5), g=G)
    links = chain(world, [(0, 0.05), (0.6, 0.5)], 1, 8, 0.02)
    world.run(1.5)
    assert [link[Position].y for link in links] == approx([0.02] * 8, abs=1e-6, scale=0.1)
    assert energy(world).dissipated == near(G * (0.275 - 0.02), 1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(0, 0), (0, 0)], 1, 5, 0.01), "two different points"),
        (([], 1, 5, 0.01), "two different points"),
        (([(0, 0), (1, 0)], 1, 0, 0.01), "from 1 to 10,000 links"),
        (([(0, 0), (1, 0)], 1, 10**9, 0.01), "from 1 to 10,000 links"),
        (([(0, 0), (1, 0)], 1, 2.5, 0.01), "number of links"),
        (([(0, 0), (1, 0)], -1, 5, 0.01), "mass of a chain"),
        (([(0, 0), (1, 0)], 1, 50, 0.01), "smaller radius"),
    ],
)
def test_a_chain_that_makes_no_sense_spawns_nothing(arguments, message):
    world = shop()
    with pytest.raises(SceneError, match=message):
        chain(world, *arguments)
    assert not len(world.arrays(Mass)[0])


@pytest.mark.parametrize("link", [Rope, lambda *ends: Spring(*ends, 10)])
def test_a_mass_on_a_link_is_told_of_chain(link):
    world = shop(Springs(), g=G)
    world.spawn(Spring(body(world, (1, -1)), (1, 0), 10))
    world.spawn(link(body(world, (0, -1)), (0, 0)), Mass(1))
    world.spawn(Rope(body(world, (2, -1)), (2, 0)))
    with pytest.warns(SceneWarning, match=r"use chain\(") as caught:
        world.step()
    assert len(caught) == 1
