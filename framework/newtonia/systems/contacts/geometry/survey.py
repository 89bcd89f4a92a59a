"""The narrow phase: from candidate pairs to their features."""

from newtonia.core.jit import Hook, Record, Vec, call, kernel
from newtonia.core.state import State
from newtonia.core.vectors import put
from newtonia.systems.contacts.bodies import gap_tolerance, is_outline
from newtonia.systems.contacts.geometry.candidates import Candidates
from newtonia.systems.contacts.geometry.features import Features, add_feature, locate
from newtonia.systems.contacts.geometry.nearest import wall_part


class Survey(Record):
    near: Candidates
    features: Features = Record.blank()
    outlines: Hook = Record.blank()  # adds the features of `pair`, if it includes an outline
    pair: int = 0
    # Outlines further apart than this are left out. If it is infinite, none is, and those that do
    # not touch get features that are sure to close before they can.
    within: float = 0.0


@kernel(inline=True)
def survey_pair(survey: Survey, state: State, pair: int) -> None:
    bodies, features = survey.near.bodies, survey.features
    a, b, first = survey.near.pairs[pair, 0], survey.near.pairs[pair, 1], features.count
    if is_outline(bodies, a) or is_outline(bodies, b):
        survey.pair = pair
        call(survey.outlines, state)
    else:
        centre = Vec(0.0, 0.0, 0.0)
        part = wall_part(bodies, b) if b < 0 else (centre, centre, False)
        add_feature(features, a, centre, bodies.radius[a], b, part)
    for k in range(first, features.count):
        features.pair[k] = pair
        features.gap[k], normal, point = locate(bodies, state, features, k)
        features.touching[k] = features.gap[k] <= gap_tolerance(bodies, state, a, b, point)
        put(features.normal, k, normal)
        put(features.point, k, point)


@kernel
def survey_all(survey: Survey, state: State) -> None:
    survey.features.count = 0
    for pair in range(survey.near.count):
        survey_pair(survey, state, pair)
