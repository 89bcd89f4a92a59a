"""Sensors: when each body enters one, and when it leaves.

They change no motion. After a step, each body's path is rebuilt from its two ends and its impacts:

    x(t) = a cubic + Σ Δv (t − t of that impact)

That is exact for a flight with smooth bounces. The gap is then followed along it.
"""

import math

import numpy as np

from newtonia.components.drives import Driven
from newtonia.components.layers import Sensor
from newtonia.core.base.tolerances import TINY
from newtonia.core.jit import (
    Flags,
    Floats,
    Hook,
    Ints,
    Record,
    Table,
    Vec,
    Vectors,
    call,
    check_interrupt,
    kernel,
    reserve,
)
from newtonia.core.numerics.images import nearest_image
from newtonia.core.numerics.quaternions import COLUMNS, turn
from newtonia.core.numerics.vectors import add_to, copy_into, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint, copy_body, copy_motion
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State
from newtonia.core.run.events import Entered, Left
from newtonia.core.world.access import simulation_of
from newtonia.systems.collision.build import build_narrow_phase
from newtonia.systems.collision.colliders import (
    Colliders,
    gap_tolerance,
    half_depth_of,
    is_non_spherical,
    smaller_size,
)
from newtonia.systems.collision.layers import Layers, pass_through, read_layers
from newtonia.systems.collision.narrow_phase import NarrowPhase, least_gap
from newtonia.systems.collision.riding import Riders
from newtonia.systems.constraints.warm_start import find_id

# Along one pair's step, and to close in on a crossing.
MOST_LOOKS = 4096
HALVINGS = 52
SENSOR, BODY, TIME, HAS_ENTERED = range(4)  # the columns of a crossing; a visit has the first two


class Sensing(Record):
    advance: Hook = Record.blank()
    narrow: NarrowPhase
    layers: Layers
    sensors: Ints = Record.blank()
    bodies: Ints = Record.blank()
    can_move: Flags
    start: Checkpoint
    end: Checkpoint
    span: float = 0.0
    # For each body, the sums of what its impacts have added by the end, and its top speed.
    kicks: Vectors
    shifts: Vectors
    speed: Floats
    was_inside: Flags  # the current sensor

    visits: Table  # the ids of each sensor, and of each body that is in it
    visit_count: int = 0
    next_visits: Table
    crossings: Table
    crossing_count: int = 0


def add_sensors(plan: Plan, colliders: Colliders) -> None:
    state = plan.state
    count = len(state.ids)
    is_sensor = plan.has(Sensor)
    shaped = colliders.bound[:count] > 0
    for row_number in np.flatnonzero(is_sensor & ~shaped)[:1]:
        plan.warnings.append(
            f"The Sensor of {plan.entity(row_number)} needs a shape, such as a Box."
        )
    can_move = plan.census.keep_flags(state.moves | plan.has(Driven) | colliders.mobile[:count])
    sensing = Sensing(
        narrow=build_narrow_phase(colliders, Riders(), state),
        layers=plan.shared(read_layers),
        can_move=can_move,
        start=Checkpoint.sized_for(state),
        end=Checkpoint.sized_for(state),
        kicks=np.zeros((count, 3)),
        shifts=np.zeros((count, 3)),
        speed=np.zeros(count),
        was_inside=np.zeros(count, np.bool_),
        visits=np.zeros((0, 2)),
        next_visits=np.zeros((0, 2)),
        crossings=np.zeros((0, 4)),
    )
    plan.census.keep_rows(sensing, "sensors", is_sensor & shaped)
    plan.census.keep_rows(sensing, "bodies", ~is_sensor & (shaped | state.moves))
    plan.keep("sensors", sensing, "visits", "visit_count", inherit=True)
    plan.after_step.insert(0, lambda: announce(plan, sensing))
    plan.interruptions.append(lambda: sensing.crossing_count > 0)

    def install() -> None:
        sensing.advance = plan.advance
        plan.advance = plan.bind(advance, sensing) if plan.advance else plan.advance

    plan.later(Stage.RULES, install)


def announce(plan: Plan, sensing: Sensing) -> None:
    events = simulation_of(plan.store.world).events
    for sensor, body, time, has_entered in sensing.crossings[: sensing.crossing_count].tolist():
        kind = Entered if has_entered else Left
        events.waiting.append(kind(plan.entity(int(sensor)), plan.entity(int(body)), time))
    sensing.crossing_count = 0
    events.put_in_time_order()


@kernel
def advance(sensing: Sensing, state: State, h: float) -> None:
    copy_motion(sensing.start, state)
    was_reporting = state.reports_impacts
    state.reports_impacts = True
    call(sensing.advance, state, h)
    state.reports_impacts = was_reporting
    sensing.crossing_count = 0
    if h > 0.0:
        sensing.span = h
        copy_motion(sensing.end, state)
        measure_paths(sensing, state)
        look_in_sensors(sensing, state)
    if not was_reporting:
        state.impact_count = sensing.start.impact_count
    state.wants_python |= sensing.crossing_count > 0


@kernel(inline=True)
def kick_of(state: State, impact: Floats, i: int) -> Vec:
    """The change that it has made in the velocity of one of its bodies."""
    if not state.moves[i]:
        return Vec(0.0, 0.0, 0.0)
    size: float = impact[9] / (state.mass[i] or 1.0)
    return Vec(impact[6], impact[7], impact[8]) * (size if i == impact[1] else -size)


@kernel(inline=True)
def measure_paths(sensing: Sensing, state: State) -> None:
    zero = Vec(0.0, 0.0, 0.0)
    for i in range(len(state.ids)):
        put(sensing.kicks, i, zero)
        put(sensing.shifts, i, zero)
        sensing.speed[i] = 0.0
    for impact in state.impacts[sensing.start.impact_count : state.impact_count]:
        for i in (int(impact[1]), int(impact[2])):
            if i >= 0:
                kick = kick_of(state, impact, i)
                add_to(sensing.kicks, i, kick)
                add_to(sensing.shifts, i, kick * max(0.0, sensing.end.time - impact[0]))
                sensing.speed[i] += norm(kick)
    for i in range(len(state.ids)):
        first, square, cube = cubic_of(sensing, state, i)
        sensing.speed[i] += norm(first) + 2.0 * norm(square) + 3.0 * norm(cube)
        if is_non_spherical(sensing.narrow.colliders, i) and sensing.can_move[i]:
            spins = norm(row(sensing.start.angular_velocity, i)) + norm(
                row(state.angular_velocity, i)
            )
            sensing.speed[i] += spins * sensing.narrow.colliders.bound[i]


@kernel(inline=True)
def cubic_of(sensing: Sensing, state: State, i: int) -> tuple[Vec, Vec, Vec]:
    """Its terms as speeds, for the time as a share of the step."""
    first = row(sensing.start.velocity, i)
    last = row(sensing.end.velocity, i) - row(sensing.kicks, i)
    way = row(sensing.end.position, i) - row(sensing.start.position, i) - row(sensing.shifts, i)
    coasting = (first + last) * (sensing.span / 2)
    mean = (coasting + nearest_image(state.cell, way - coasting)) / sensing.span
    return first, 3.0 * mean - 2.0 * first - last, first + last - 2.0 * mean


@kernel
def place_on_path(sensing: Sensing, state: State, i: int, elapsed: float) -> None:
    if not sensing.can_move[i]:
        return
    start = sensing.start
    s = elapsed / sensing.span
    first, square, cube = cubic_of(sensing, state, i)
    place = row(start.position, i) + elapsed * (first + s * (square + s * cube))
    if norm(row(sensing.kicks, i)) + norm(row(sensing.shifts, i)) > 0.0:
        for impact in state.impacts[start.impact_count : state.impact_count]:
            if i == impact[1] or i == impact[2]:
                place += kick_of(state, impact, i) * max(0.0, start.time + elapsed - impact[0])
    put(state.position, i, place)
    if is_non_spherical(sensing.narrow.colliders, i):
        spin = row(start.angular_velocity, i)
        gain = s * (row(sensing.end.angular_velocity, i) - spin)
        for part in range(COLUMNS):
            state.orientation[i, part] = start.orientation[i, part]
        turn(state.orientation, i, elapsed * (spin + gain / 2))


@kernel
def look_in_sensors(sensing: Sensing, state: State) -> None:
    count = 0
    for sensor in sensing.sensors:
        mark_visitors(sensing, state, sensor)
        for body in sensing.bodies:
            if is_inside_at_end(sensing, state, sensor, body):
                reserve(sensing, "next_visits", count + 1)
                sensing.next_visits[count, SENSOR] = state.ids[sensor]
                sensing.next_visits[count, BODY] = state.ids[body]
                count += 1
            sensing.was_inside[body] = False
        check_interrupt()
    reserve(sensing, "visits", count)
    copy_into(sensing.visits[:count], sensing.next_visits[:count])
    sensing.visit_count = count


@kernel(inline=True)
def mark_visitors(sensing: Sensing, state: State, sensor: int) -> None:
    for visit in sensing.visits[: max(0, min(sensing.visit_count, len(sensing.visits)))]:
        if visit[SENSOR] == state.ids[sensor]:
            body = find_id(state.ids, int(visit[BODY]), 0)
            sensing.was_inside[body] |= state.ids[body] == visit[BODY]


@kernel(inline=True)
def is_inside_at_end(sensing: Sensing, state: State, sensor: int, body: int) -> bool:
    colliders = sensing.narrow.colliders
    apart = nearest_image(state.cell, row(state.position, body) - row(state.position, sensor))
    if math.inf in (half_depth_of(colliders, sensor), half_depth_of(colliders, body)):
        apart = Vec(apart.x, apart.y, 0.0)
    way = (sensing.speed[sensor] + sensing.speed[body]) * sensing.span
    is_near = norm(apart) <= colliders.bound[sensor] + colliders.bound[body] + way
    can_meet = sensing.can_move[sensor] or sensing.can_move[body]
    if is_near and can_meet and not pass_through(sensing.layers, sensor, body):
        return follow_pair(sensing, state, sensor, body)
    if sensing.was_inside[body]:  # it has been put elsewhere
        note_crossing(sensing, sensor, body, 0.0, False)
    return False


@kernel
def follow_pair(sensing: Sensing, state: State, sensor: int, body: int) -> bool:
    """Neither can cross the gap in less than its width over their top speed."""
    span = sensing.span
    speed = max(sensing.speed[sensor] + sensing.speed[body], TINY)
    size = smaller_size(sensing.narrow.colliders, sensor, body)
    shortest = max(min(state.glance, size / speed / 4), span / MOST_LOOKS)
    is_inside = bool(sensing.was_inside[body])
    before = now = 0.0
    for _ in range(MOST_LOOKS + 2):
        gap = gap_at(sensing, state, sensor, body, now, is_inside)
        if (gap < 0.0) != is_inside:
            instant = find_crossing(sensing, state, sensor, body, before, now, is_inside)
            is_inside = not is_inside
            note_crossing(sensing, sensor, body, instant, is_inside)
        if now == span:
            break
        before = now
        now = min(span, now + max(abs(gap) / speed, shortest))
    copy_body(state, sensing.end, sensor)
    copy_body(state, sensing.end, body)
    return is_inside


@kernel
def gap_at(
    sensing: Sensing, state: State, sensor: int, body: int, elapsed: float, is_inside: bool
) -> float:
    """It is shifted by its tolerance, so that a body which stays on the edge crosses nothing."""
    place_on_path(sensing, state, sensor, elapsed)
    place_on_path(sensing, state, body, elapsed)
    tolerance = gap_tolerance(sensing.narrow.colliders, sensor, body, row(state.position, body))
    gap = least_gap(sensing.narrow, state, body, sensor)
    return gap - tolerance if is_inside else gap + tolerance


@kernel(inline=True)
def find_crossing(
    sensing: Sensing, state: State, sensor: int, body: int, low: float, high: float, is_inside: bool
) -> float:
    if high > low:
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            if (gap_at(sensing, state, sensor, body, middle, is_inside) < 0.0) == is_inside:
                low = middle
            else:
                high = middle
    return high


@kernel
def note_crossing(sensing: Sensing, sensor: int, body: int, elapsed: float, enters: bool) -> None:
    reserve(sensing, "crossings", sensing.crossing_count + 1)
    crossing = sensing.crossings[sensing.crossing_count]
    crossing[SENSOR] = sensor
    crossing[BODY] = body
    crossing[TIME] = sensing.start.time + elapsed
    crossing[HAS_ENTERED] = enters
    sensing.crossing_count += 1
