"""Taking out of the candidate pairs those that a `ContactLaw` does not let touch.

While two bodies are apart, it is asked about the contact that they are heading for. Once they touch
or overlap, its answer stands until they have parted.
"""

import math

from newtonia.core.base.tolerances import SLIGHT
from newtonia.core.jit import Flags, Hook, Ints, Record, Table, Vec, call, kernel, reserve
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.vectors import as_vec, copy_into, dot, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.broad_phase import Candidates
from newtonia.systems.collision.colliders import smaller_size
from newtonia.systems.collision.narrow_phase import NarrowPhase, least_gap
from newtonia.systems.constraints.warm_start import find_id
from newtonia.systems.laws.materials import Questions, add_question
from newtonia.systems.substeps.tolerances import SLOP

MOST_APPROACHES = 12
FIRST, SECOND, TOUCHES = range(3)  # the columns of a verdict: two ids, and 1 or 0


class Refusals(Record):
    near: Candidates
    narrow: NarrowPhase
    applies: Flags  # to each body
    questions: Questions
    ask: Hook = Record.blank()  # lowers to zero the answer to each that is refused

    verdicts: Table
    count: int = 0
    next_verdicts: Table
    head: Ints  # each body's last verdict as the first, or -1
    following: Ints = Record.blank()
    asked: Ints = Record.blank()  # for each of the next verdicts, its question or -1


@kernel
def sift(refusals: Refusals, state: State, span: float) -> None:
    """The hook `Candidates.sift`."""
    near = refusals.near
    chain_verdicts(refusals, state)
    refusals.questions.count = 0
    count = 0
    for k in range(near.count):
        if is_under_law(refusals, k):
            judge(refusals, state, near.pairs[k, 0], near.pairs[k, 1], count, span)
            count += 1
    if refusals.questions.count:
        call(refusals.ask, state)
    reserve(refusals, "verdicts", count)
    copy_into(refusals.verdicts[:count], refusals.next_verdicts[:count])
    refusals.count = count
    drop_refused(refusals)


@kernel(inline=True)
def is_under_law(refusals: Refusals, k: int) -> bool:
    a = refusals.near.pairs[k, 0]
    b = refusals.near.pairs[k, 1]
    return bool(b >= 0 and (refusals.applies[a] or refusals.applies[b]))


@kernel(inline=True)
def chain_verdicts(refusals: Refusals, state: State) -> None:
    count = max(0, min(refusals.count, len(refusals.verdicts)))
    reserve(refusals, "following", count)
    for i in range(len(refusals.head)):
        refusals.head[i] = -1
    for k in range(count):
        i = find_id(state.ids, int(refusals.verdicts[k, FIRST]), 0)
        if state.ids[i] == refusals.verdicts[k, FIRST]:
            refusals.following[k] = refusals.head[i]
            refusals.head[i] = k


@kernel
def judge(refusals: Refusals, state: State, a: int, b: int, number: int, span: float) -> None:
    reserve(refusals, "next_verdicts", number + 1)
    reserve(refusals, "asked", number + 1)
    verdict = refusals.next_verdicts[number]
    verdict[FIRST] = state.ids[min(a, b)]
    verdict[SECOND] = state.ids[max(a, b)]
    k = refusals.head[min(a, b)]
    while k >= 0 and refusals.verdicts[k, SECOND] != verdict[SECOND]:
        k = refusals.following[k]
    touching = 2.0 * SLOP * smaller_size(refusals.narrow.colliders, a, b)
    if k >= 0 and least_gap(refusals.narrow, state, a, b) <= touching:
        verdict[TOUCHES] = refusals.verdicts[k, TOUCHES]
        refusals.asked[number] = -1
    else:
        refusals.asked[number] = refusals.questions.count
        ask_ahead(refusals, state, a, b, span, touching)


@kernel
def ask_ahead(
    refusals: Refusals, state: State, a: int, b: int, span: float, touching: float
) -> None:
    """Move a along its parabola as b sees it, by conservative advancement, until they meet."""
    start = row(state.position, a)
    velocity = row(state.velocity, a) - row(state.velocity, b)
    gain = row(state.acceleration, a) - row(state.acceleration, b)
    time = 0.0
    normal = point = Vec(0.0, 1.0, 0.0)
    for _ in range(MOST_APPROACHES):
        put(state.position, a, start + time * (velocity + time / 2 * gain))
        gap, normal, point = nearest_contact(refusals.narrow, state, a, b)
        way = time_to_close(max(gap, 0.0), dot(normal, velocity + time * gain), dot(normal, gain))
        if gap <= SLIGHT * touching or time + way > span:
            break
        time += way
    put(state.position, a, start)
    point += time * row(state.velocity, b)
    speed = max(0.0, -dot(normal, velocity + time * gain))
    add_question(refusals.questions, a, b, point, normal, speed)


@kernel(inline=True)
def nearest_contact(narrow: NarrowPhase, state: State, a: int, b: int) -> tuple[float, Vec, Vec]:
    """The gap, the normal towards a, and the place."""
    least_gap(narrow, state, a, b)
    gap = math.inf
    normal = Vec(0.0, 1.0, 0.0)
    place = row(state.position, a)
    for point in narrow.points.table[: narrow.points.count]:
        if point.gap < gap:
            gap = point.gap
            normal = as_vec(point.normal) if point.a == a else -as_vec(point.normal)
            place = as_vec(point.place)
    return gap, normal, place


@kernel(inline=True)
def drop_refused(refusals: Refusals) -> None:
    near = refusals.near
    kept = number = 0
    for k in range(near.count):
        touches = True
        if is_under_law(refusals, k):
            if refusals.asked[number] >= 0:
                answer = refusals.questions.table[refusals.asked[number]].answer
                refusals.verdicts[number, TOUCHES] = answer
            touches = refusals.verdicts[number, TOUCHES] > 0.0
            number += 1
        near.pairs[kept, 0] = near.pairs[k, 0]
        near.pairs[kept, 1] = near.pairs[k, 1]
        kept += touches
    near.count = kept
