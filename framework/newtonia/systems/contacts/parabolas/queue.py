"""Resolve an island's impacts one at a time, soonest first.

    J = (1 + e) u / (1/m₁ + 1/m₂)        which costs the energy ½ (1 − e) J u

u is the speed of approach. Only the two balls move at each impact, so one costs the same in any
crowd. Whatever parabolas cannot follow, such as a ball at rest, is left to another method.
"""

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.jit import (
    Floats,
    Hook,
    Ints,
    Record,
    bind_lazily,
    call,
    check_interrupt,
    kernel,
    reserve,
)
from newtonia.core.numerics.vectors import add_to, dot, extent, norm, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, is_driven, report_impact
from newtonia.systems.collision.probe import Probe, measure
from newtonia.systems.collision.riding import has_crossings
from newtonia.systems.constraints.impossible import BLOCKED
from newtonia.systems.constraints.members import Members, Trial
from newtonia.systems.constraints.rows import Rows, bodies_of
from newtonia.systems.constraints.tolerances import GRAZING, SPEED_NOISE
from newtonia.systems.contacts.parabolas.calendar import Calendar, open_calendar, schedule
from newtonia.systems.contacts.parabolas.friction import Spins, apply_friction, store_spins
from newtonia.systems.contacts.parabolas.paths import (
    Paths,
    far_apart,
    motion_at,
    next_meeting,
    separation,
)
from newtonia.systems.contacts.rows import Contacts
from newtonia.systems.laws.collision import ask_user_law, has_user_law, restitution, whole_impulse

# A near miss is taken up again so often at most, with no time gained.
MOST_RATTLES = 64

# A ball is being crushed if it has struck so often in one span, is so many times as fast as a
# driven body, and has that many times less room than its size.
PRESSED = 1000

# About ten seconds' work. More impacts than this in one span mean that a ball is wedged.
MOST_IMPACTS = 100_000_000


class Queue(Record):
    rows: Rows
    members: Members
    trial: Trial
    paths: Paths
    calendar: Calendar
    spins: Spins
    apply_friction: Hook = Record.blank()
    store_spins: Hook = Record.blank()

    close: Ints = Record.blank()  # the pairs that may meet before any other impact
    impacts: Ints  # each body's count in this span
    rattles: Ints  # those at the same instant as the one before
    belt_speed: Floats
    lost: float = 0.0
    supplied: float = 0.0


def build_queue(plan: Plan, contacts: Contacts, trial: Trial) -> Hook:
    colliders = contacts.colliders
    rows = contacts.rows
    count = len(contacts.colliders.mobile)
    position, velocity, acceleration, gained, turned = np.zeros((5, count, 3))
    paths = Paths(
        colliders=colliders,
        materials=contacts.materials,
        inverse_mass=np.zeros(count + len(colliders.walls.offset)),
        since=np.zeros(count),
        position=position,
        velocity=velocity,
        acceleration=acceleration,
        probe=Probe(narrow=contacts.again, vectors=np.zeros((2, 3))),
    )
    paths.measure = bind_lazily(measure, paths.probe, plan.state)
    impacts, rattles, head = np.zeros((3, count), np.int64)
    queue = Queue(
        rows=rows,
        members=contacts.members,
        trial=trial,
        paths=paths,
        calendar=Calendar(head=head),
        spins=Spins(rows=rows, paths=paths, gained=gained, turned=turned, normal=np.zeros((1, 3))),
        impacts=impacts,
        rattles=rattles,
        belt_speed=contacts.belt_speed,
    )
    if contacts.materials.rough:
        queue.apply_friction = bind_lazily(apply_friction, queue.spins, plan.state)
        queue.store_spins = bind_lazily(store_spins, queue.spins, plan.state)
    return plan.bind(play, queue)


@kernel
def play(queue: Queue, state: State, span: float) -> float:
    """Correct the free trial step that the island has just made. Gives 1; or 0 if it cannot."""
    impact_count = state.impact_count
    if queue.rows.has_drives and not can_follow_surfaces(queue, state):
        return 0.0
    start_paths(queue, state, span)
    done = not queue.members.pair_count or (
        foresee_all(queue, state, span) and run(queue, state, span)
    )
    call(queue.store_spins, state, 1.0 if done else 0.0)
    if not done:
        state.impact_count = impact_count
        return 0.0
    state.dissipated += queue.lost
    state.supplied += queue.supplied
    for i in bodies_of(queue.rows):
        if queue.impacts[i]:
            note_travel(queue, i, span)
            position, velocity = motion_at(queue.paths, i, span)
            put(state.position, i, position)
            put(state.velocity, i, velocity)
    return 1.0


@kernel
def can_follow_surfaces(queue: Queue, state: State) -> bool:
    """A driven body must be on a parabola too, and must not turn."""
    for a, b in queue.members.pairs[: queue.members.pair_count]:
        if is_driven(state, b) and (state.drive.top_spin[b] or not state.drive.on_parabola[b]):
            return False
        if len(queue.belt_speed) and (queue.belt_speed[a] or (b >= 0 and queue.belt_speed[b])):
            return False
    return True


@kernel(inline=True)
def start_driven_path(paths: Paths, state: State, b: int, span: float) -> None:
    """Back from where it stands at the end."""
    v = row(state.velocity, b)
    a = row(state.drive.acceleration, b)
    add_to(paths.position, b, (0.5 * span * a - v) * span)
    put(paths.velocity, b, v - span * a)
    put(paths.acceleration, b, a)
    paths.noise = max(paths.noise, SPEED_NOISE * state.drive.top_speed[b])


@kernel(inline=True)
def start_paths(queue: Queue, state: State, span: float) -> None:
    paths = queue.paths
    start = queue.trial.start
    members = queue.members
    queue.lost = 0.0
    queue.supplied = 0.0
    paths.noise = queue.rows.noise
    paths.colliders.uncertainty = paths.noise * state.dt
    for i in bodies_of(queue.rows):
        put(paths.position, i, row(start.position, i))
        put(paths.velocity, i, row(start.velocity, i))
        put(paths.acceleration, i, row(state.acceleration, i))
        paths.inverse_mass[i] = queue.rows.inverse_mass[i]
        paths.since[i] = 0.0
        queue.impacts[i] = 0
        queue.rattles[i] = 0
    for pair in range(members.pair_count):
        b = members.pairs[pair, 1]
        if b >= 0 and not paths.colliders.mobile[b]:
            put(paths.position, b, row(state.position, b))
            if is_driven(state, b):
                start_driven_path(paths, state, b, span)


@kernel(inline=True)
def note_travel(queue: Queue, i: int, now: float) -> None:
    """The ball has reached the end of one parabola."""
    paths = queue.paths
    trial = queue.trial
    sag = extent(row(paths.acceleration, i)) * (now - paths.since[i]) ** 2 / 8
    away = norm(motion_at(paths, i, now)[0] - row(trial.origin.position, i))
    trial.travel[i] = max(trial.travel[i], away + sag)


@kernel(inline=True)
def foresee(queue: Queue, state: State, pair: int, now: float, span: float) -> None:
    a = queue.members.pairs[pair, 0]
    b = queue.members.pairs[pair, 1]
    time = next_meeting(queue.paths, state, a, b, now, span)
    if time <= span or queue.calendar.time[pair] <= span:
        schedule(queue.calendar, queue.members.pair_count, pair, time)


@kernel(inline=True)
def foresee_all(queue: Queue, state: State, span: float) -> bool:
    members = queue.members
    count = 0
    reserve(queue, "close", members.pair_count)
    for pair in range(members.pair_count):
        a = members.pairs[pair, 0]
        b = members.pairs[pair, 1]
        if not far_apart(queue.paths, state, a, b, span):
            if is_beyond_parabolas(queue, state, a, b):
                return False
            queue.close[count] = pair
            count += 1
    open_calendar(queue.calendar, members, bodies_of(queue.rows))
    for pair in queue.close[:count]:
        foresee(queue, state, pair, 0.0, span)
    return True


@kernel
def is_beyond_parabolas(queue: Queue, state: State, a: int, b: int) -> bool:
    paths = queue.paths
    if has_crossings(paths.colliders.pieces, b):  # the ball must remember where it has been
        return True
    gap, _, _, tolerance = separation(paths, state, a, b, 0.0)
    return gap < -3.0 * tolerance


@kernel(inline=True)
def run(queue: Queue, state: State, span: float) -> bool:
    calendar = queue.calendar
    pairs = queue.members.pairs
    mobile = queue.paths.colliders.mobile
    for turn in range(1, MOST_IMPACTS):
        pair = calendar.winner[1]
        a = pairs[pair, 0]
        b = pairs[pair, 1]
        now = calendar.time[pair]
        if now > span:
            return True
        if not strike(queue, state, a, b, now, span):
            return False
        for i in (a, b):
            entry = calendar.head[i] if mobile[i] else -1
            while entry >= 0:
                foresee(queue, state, entry // 2, now, span)
                entry = calendar.following[entry]
        if turn % 4096 == 0:
            check_interrupt()
    return False


@kernel(inline=True)
def require_room_to_bounce(
    queue: Queue, state: State, a: int, b: int, now: float, speed: float
) -> None:
    """An elastic ball in a closing press bounces ever faster, and would never reach the end."""
    path = (now - queue.paths.since[a]) * speed
    size = queue.paths.colliders.size[a]
    fast = speed > PRESSED * state.drive.top_speed[b] > 0.0
    if queue.impacts[a] > PRESSED and fast and PRESSED * path < size:
        state.culprit = a
        raise Fault(BLOCKED)


@kernel
def strike(queue: Queue, state: State, a: int, b: int, now: float, span: float) -> bool:
    """Gives False if parabolas cannot go on from this meeting."""
    paths = queue.paths
    spins = queue.spins
    gap, normal, rate, tolerance = separation(paths, state, a, b, now)
    if gap > tolerance:  # only a near miss that took long to rule out
        queue.rattles[a] += not queue.impacts[a] or now == paths.since[a]
        return bool(queue.rattles[a] <= MOST_RATTLES)
    if rate >= -paths.noise:
        return False
    if is_driven(state, b):
        require_room_to_bounce(queue, state, a, b, now, -rate)
    point = motion_at(paths, a, now)[0] - paths.colliders.radius[a] * normal
    bounce = restitution(paths.materials, a, b)
    if has_user_law(paths.materials, a, b):
        bounce = ask_user_law(paths.materials, state, a, b, point, normal, -rate)
    stopping = -rate / (paths.inverse_mass[a] + paths.inverse_mass[b])
    impulse = whole_impulse(stopping, bounce)
    before = motion_at(paths, a, now)[1]
    for i, share in ((a, impulse), (b, -impulse)):
        if paths.colliders.mobile[i]:
            queue.rattles[i] += (
                queue.impacts[i] > 0 and (paths.since[i] - now) * rate <= 2 * tolerance
            )
            queue.impacts[i] += 1
            if queue.rattles[i]:
                return False
            note_travel(queue, i, now)
            position, velocity = motion_at(paths, i, now)
            put(paths.position, i, position)
            put(paths.velocity, i, velocity)
            add_to(paths.velocity, i, normal * (share * paths.inverse_mass[i]))
            paths.since[i] = now
    spins.now = now
    spins.a = a
    spins.b = b
    spins.impulse = impulse
    put(spins.normal, 0, normal)
    lost = call(queue.apply_friction, state, span - now) - 0.5 * (1.0 - bounce) * impulse * rate
    queue.lost += lost if state.mass[a] else 0.0
    if is_driven(state, b):
        gained = state.mass[a] * (row(paths.velocity, a) - before)
        queue.supplied += dot(gained, motion_at(paths, b, now)[1])
    if -rate > GRAZING * norm(row(paths.velocity, a) - row(paths.velocity, b)):
        report_impact(
            state, queue.trial.start.time + now, a, max(b, -1), point, normal, impulse, -rate
        )
    return not spins.wobbles
