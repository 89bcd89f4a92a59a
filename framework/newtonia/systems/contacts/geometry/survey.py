"""The narrow phase: from candidate pairs to their features."""

from newtonia.core.jit import Hook, Record, Vec, call, kernel
from newtonia.core.numerics.vectors import put, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import gap_tolerance, is_outline
from newtonia.systems.contacts.geometry.candidates import Candidates
from newtonia.systems.contacts.geometry.features import Features, add_feature, distance_from, locate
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
def note(survey: Survey, state: State, pair: int, k: int, found: tuple[float, Vec, Vec]) -> None:
    features, (gap, normal, point) = survey.features, found
    a, b = survey.near.pairs[pair, 0], survey.near.pairs[pair, 1]
    features.pair[k], features.gap[k] = pair, gap
    features.touching[k] = gap <= gap_tolerance(survey.near.bodies, state, a, b, point)
    put(features.normal, k, normal)
    put(features.point, k, point)


@kernel(inline=True)
def survey_pair(survey: Survey, state: State, pair: int) -> None:
    bodies, features = survey.near.bodies, survey.features
    a, b, first = survey.near.pairs[pair, 0], survey.near.pairs[pair, 1], features.count
    if is_outline(bodies, a) or is_outline(bodies, b):
        survey.pair = pair
        call(survey.outlines, state)
        for k in range(first, features.count):
            note(survey, state, pair, k, locate(bodies, state, features, k))
        return
    centre, radius, zero = row(state.position, a), bodies.radius[a], Vec(0.0, 0.0, 0.0)
    part = wall_part(bodies, b) if b < 0 else (zero, zero, False)
    anchor = part[0] if b < 0 else row(state.position, b)
    distance, normal = distance_from(centre - anchor, part[1], part[2])
    add_feature(features, a, zero, radius, b, part)
    gap = distance - radius - bodies.radius[b]
    note(survey, state, pair, first, (gap, normal, centre - radius * normal))


@kernel
def survey_all(survey: Survey, state: State) -> None:
    survey.features.count = 0
    for pair in range(survey.near.count):
        survey_pair(survey, state, pair)
