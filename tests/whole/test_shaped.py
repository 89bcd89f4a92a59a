"""Random scenes of tracks and solids keep the laws, and move alike however they are built."""

import pytest

from newtonia import Position
from whole import shaped
from whole.machines import broken_laws
from whole.shaped import WITH_CAPSULES, Build, Design, Shaped, Trial

MENDED = {
    "a rim that races over a curve": (36, 661, 789),
    "a point that sags through a track": (81, 455),
    "a plate that lies on a solid": (387,),
    "a plate with no thickness": (388,),
    "a corner that swings into a seam": (534,),
    "a blow on a light welded body": (730,),
    "a plate on short stretches": (779, 1227, 2035, 2550, 8112),
    "a rim in a shallow hollow": (855, 1295, 1685),
    "a blow on a rough wire": (4499, 6382),
    "the account of a hard blow in sub-steps": (1216, 3844, 4891, 5750, 7129, 7772, 8430),
    "a body that sinks in sub-steps": (8916, 9808),
    "a faint rebound in a wedge": (325, 2983, 8819),
    "the tip of a line on a corner": (2310,),
    "blows that fall together": (77, 160, 245, 2859, 6635, 8486, 8891),
    "a face that twists as it slides": (625, 772, 2598),
    "a disc with no thickness on a hump": (504, 9057),
    "a line that has sunk into a hump": (1103,),
    "a slip that begins backwards": (4325,),
    "an edge that lies along a curve": (563,),
    "a body on a spring that leaves an approximated island": (7048, 7971),
    "friction whose tangents point another way": (8738,),
    "a plate that lies flat on a track in sub-steps": (291, 877, 926),
    "a plate or a line on a concave polygon": (5061, 8080, 8591),
    "one corner of a face that strikes before the others": (352, 456, 678, 956, 964),
    "a welded body in a wedge": (2847,),
    "a solid on a rock, and a bead over a table": (688, 8438),
    "corners on a curve, which are no face": (356, 2141),
    "a corner that is leaving a face": (1359,),
    "an impact on more points than it needs": (331, 4253, 4718, 6289),
    "a low bounce when the budget is short": (366,),
    "a point that races off the end of an edge in sub-steps": (2507,),
    "forces that run away in a wedge": (6385, 6446),
    "a plate that slides over a hump, and a shallow corner": (680, 8842),
    "a corner that slides past a corner": (3248, 3259, 3781, 9064),
    "a face that lies on one piece and touches the next": (1716, 1824, 8849),
    "a line of pieces that lies flat": (904, 937, 1415, 2362, 2762, 3293, 3843, 5089),
    "a load that is shared among pieces": (3395, 4673, 4885, 5861, 6561),
    "a point far beside a face that lands flat": (3206,),
    "a plate that lands flat on a track": (156, 850),
    "a line on a sliver of a rock, in sub-steps": (9243,),
    "a wedge that may stick or slip": (6477, 8347),
    "two corners that meet on the ground": (175,),
    "a rough impact that a pivot shares": (3042,),
    "a slip that begins as its direction turns": (5002,),
    "a corner that stops when the others do": (7708,),
    "an edge whose load shifts as it slides": (7743,),
}


@pytest.mark.parametrize("seed", [*range(30), *range(WITH_CAPSULES, WITH_CAPSULES + 12)])
def test_a_scene_of_shapes_keeps_the_laws(seed):
    assert broken_laws(seed, kind=Trial) == {}


@pytest.mark.parametrize("case", MENDED)
def test_a_hard_scene_keeps_the_laws(case):
    for seed in MENDED[case]:
        assert broken_laws(seed, kind=Trial) == {}


def test_the_checks_notice_a_body_under_the_ground():
    scene = Shaped(Design(387), Build())
    assert max(scene.overlaps()) <= 0
    scene.bodies[1][Position].y = -0.3
    assert scene.overlaps()[1] > 0.3


def test_the_checks_notice_a_build_that_moves_otherwise(monkeypatch):
    monkeypatch.setattr(shaped, "other_build", lambda _, first, __: first._replace(nudge=99))
    monkeypatch.setattr(shaped, "NUDGES", 0)
    monkeypatch.setattr(shaped, "LEEWAY", 0.1)
    assert "built another way" in broken_laws(0, kind=Trial)
