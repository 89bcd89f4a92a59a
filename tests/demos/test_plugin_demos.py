"""The demos that are written as plugins do what they say."""

import math
from pathlib import Path

import numpy as np
import pytest

import newtonia as nt
from newtonia import Position, Velocity
from newtonia.view.render import widgets_of
from newtonia_demos import cloth, epidemic, melting, pinball, walkers, water


@pytest.mark.parametrize("demo", [cloth, epidemic, melting, pinball, walkers, water])
def test_each_is_short(demo):
    assert len(Path(demo.__file__).read_text("utf-8").splitlines()) < 80


def test_the_front_of_a_burst_dam_is_where_martin_and_moyce_saw_it():
    world = water.build(across=20, width=1, box=False)
    for instant, front in ((2.0, 2.29), (3.35, 4.13)):
        world.run(instant / math.sqrt(2 * water.G) - world.time)
        assert world.array(Position)[:, 0].max() == pytest.approx(front, rel=0.2)


def test_the_box_ends_afloat():
    world = water.build(across=12, width=1)
    world.run(8)
    ((_, place, _),) = world.query(Position, nt.Box)
    depth = 2 / 4.5
    assert place.y == pytest.approx(depth + 0.25 * (0.5 - 0.4), abs=0.1)
    assert world.arrays(Position, water.Drop)[0][:, 1].max() < 2 * depth  # none hangs on a wall


@pytest.mark.parametrize(("strength", "tears"), [(4, True), (40, False)])
def test_a_weak_cloth_tears_and_the_account_holds(strength, tears):
    world = cloth.build(strength=strength)
    broken = []
    world.on(nt.Broken, broken.append)
    world.run(0.5)
    assert bool(broken) == tears
    assert abs(nt.energy(world).error) < 0.01 * nt.energy(world).dissipated


@pytest.mark.parametrize(("chance", "spreads"), [(0, False), (1, True)])
def test_an_illness_spreads_by_contact_alone(chance, spreads):
    world = epidemic.build(chance=chance)
    world.run(8)
    caught = np.count_nonzero(world.system(epidemic.Illness).stages())
    assert caught > 200 if spreads else caught == 3


def test_no_generation_of_walkers_is_worse_than_the_last():
    def best(generations):
        world = walkers.build(generations=generations)
        world.run(walkers.TRIAL)
        return walkers.places(world).max()

    assert best(3) > best(0) + 0.1


def test_pinball_scores_a_star_and_a_flipper_throws_the_ball():
    world = pinball.build()
    game = world.system(pinball.Game)
    game.serve((0, 1.3))
    world.run(0.4)
    assert game.score == 100
    game.serve((-0.12, 0.2))
    world.run(0.25)
    left = next(w for w in widgets_of(world.system(nt.Render)) if getattr(w, "name", "") == "left")
    left.action()
    assert world.run(0.2, until=lambda: game.ball[Velocity].y > 1)
