"""The table of constraint rows, which contacts and joints fill and both solvers read."""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import (
    Flags,
    Floats,
    Hook,
    Ints,
    Record,
    Vec,
    Vectors,
    call,
    kernel,
    reserve,
    structs,
)
from newtonia.core.numerics.vectors import assign, dot, extent, unsigned
from newtonia.core.plan.rigid_body import inverse_inertia_times, is_spinning
from newtonia.core.plan.state import State

# The kinds of row:
EQUALITY = 0  # c = 0, as for a rod
ONE_SIDED = 1  # c ≥ 0 and λ ≥ 0, as for a contact or a rope
FRICTION = 2  # ċ = 0 for as long as |λ| stays within a bound

# The states of a row:
ACTIVE = 0  # λ is whatever makes w zero: a contact is closed, or sticks
AT_BOUND = 1  # λ is at its bound, and w need not be zero
SLIDING = 2  # the surfaces already slip, so friction is at its bound and against the slip

# So many of a constraint's forces are remembered, and saved: a normal, two tangents and two axes of
# rolling. That against a ball's spin starts from nothing.
MOST_ROWS = 5

# A hook takes one number. These are for `Sources.update`,
USED_ROWS = 0.0
EVERY_ROW = 1.0
# for `Sources.centre_friction`,
CACHED_FORCES = 0.0
SOLVED_FORCES = 1.0
# for `Direct.list_rows`,
JOINTS_ALONE = 0.0
WITH_CONTACTS = 1.0
# and for `Problem.factorise`.
UNREGULARISED = 0.0

ROW = structs(
    # What the row is. A constraint is `row_count` rows in a run, and its first row speaks for it.
    kind="i4",
    row_count="i4",
    start="u4",  # its ends are ends[start:stop]
    stop="u4",
    last="u4",  # and ends[stop:last] are passive: see `known_motion.py`
    source="i4",  # which joint or contact made it
    owner="i4",  # a body and a key that name it from step to step
    key="i8",
    partner="i4",  # the other body, for messages
    slot="i4",  # which of its constraint's possible rows it is
    width="i4",  # friction's bound covers this many rows from here: 1 or 2, and 0 in the second
    # The row whose λ scales that bound, or -1 if the bound is a constant force. If that row is an
    # equality, the resultant of all its constraint's equalities does, as for a bead on a wire.
    normal="i4",
    resists_impacts="?",
    is_motor="?",  # all its work is supplied, whether or not it keeps its speed
    holonomic="?",  # if not, only ċ matters, as for a gear
    has_energy="?",  # false on a test particle
    used="?",  # it takes part in the present problem
    mode="i1",
    restitution="f8",
    static="f8",  # the bound on friction, for each unit of the normal row's λ
    kinetic="f8",
    centre="f8",  # a constant bound is on λ less this
    length="f8",  # the size of the smaller body, or of the link
    curvature="f8",  # under the force λ, the bodies vibrate across it at ω² = curvature × λ
    # How it stands now.
    error="f8",  # c
    rate="f8",  # ċ = J v + known_rate
    known_rate="f8",  # the part of ċ that a motor or a driven body sets
    bias="f8",  # c̈ − J a
    curving="f8",  # the part of that which comes from rounding a convex surface
    radius="f8",  # a move of this length across J turns it by a radian
    passing="f8",  # the speed of that move
    tolerance="f8",  # a one-sided row touches if c is no larger
    rounding="f8",  # c cannot be made smaller than this
    weight="f8",  # the inverse effective mass: J M⁻¹ Jᵀ
    # The current problem: w = J · motion + offset + compliance × λ.
    offset="f8",
    compliance="f8",
    force="f8",  # λ
    least="f8",  # the lower bound on a one-sided λ
    limit="f8",  # `static` or `kinetic`, whichever applies
    fixed_bound="f8",  # if not zero, stands in for μ λₙ
    heading="f8",  # this row's part of the direction of a friction force at its bound
    step="f8",  # a change of λ that is being considered
    least_pivot="f8",  # see `Matrix.least`
    turned_by="f8",  # the cosine, or the sine, while two friction rows are turned
    # As it stood when a trial step or an impact began.
    start_error="f8",
    start_rate="f8",
    start_force="f8",
    start_heading="f8",
    start_pivot="f8",
    start_limit="f8",
    start_mode="i1",
    struck="?",
    approach="f8",  # the greatest speed at which it has struck
    impulse="f8",  # the sum of its impulses since
)

END = structs(
    body="u4",
    turns="?",  # if not, `angular` and `spin` are zero
    driven="?",  # of a passive end
    side="i2",  # which of its row's bodies this is
    node="i8",  # the body again, unless a hub has been split into parts
    inverse_mass="f8",
    linear="3f8",  # J, for the body's velocity
    angular="3f8",  # and for its angular velocity
    spin="3f8",  # I⁻¹ times that
    most_turn="f8",  # in one trial step, in radians
)

# A velocity, an acceleration or a displacement. It fills one cache line, and all that a sweep in
# the plane needs is in the first half.
MOTION = structs(
    **dict.fromkeys(("x", "y", "about_z", "inverse_mass"), "f8"),
    **dict.fromkeys(("z", "about_x", "about_y", "spare"), "f8"),
)

Row = Any
End = Any
Motion = Any


class Sources(Record):
    """The code that knows the joints and contacts of the current island."""

    list_joints: Hook = Record.blank()
    # `find_contacts` finds, for every pair, points that must close before the two can touch. It
    # gives the longest time for which they stay valid. `list_contacts` then adds their rows.
    find_contacts: Hook = Record.blank()
    list_contacts: Hook = Record.blank()
    update: Hook = Record.blank()  # brings rows up to date
    # Moves each face's friction to suit the forces. It gives 1 if it has had to.
    centre_friction: Hook = Record.blank()
    follow_pressure: Hook = Record.blank()  # the same within a trial step, for one evaluation
    # After a trial step: how many tolerances a row in use has run past the end of its face, or
    # infinity if bodies have met in a way that no row describes.
    inspect: Hook = Record.blank()
    report: Hook = Record.blank()  # announces the impacts that `Rows.impact_impulses` holds
    ask_laws: Hook = Record.blank()  # sets the restitution of the contacts that are striking
    confine: Hook = Record.blank()  # moves bodies back inside the walls
    free_trapped: Hook = Record.blank()  # and out of what is fixed, where no push can
    commit: Hook = Record.blank()  # the bodies have moved for good, so links may note where to
    # `load_ratio(state, judged)` gives the largest load of a breakable link as a multiple of its
    # strength, from each row's `step`. `fracture` then breaks that link.
    load_ratio: Hook = Record.blank()
    note_load_ratio: Hook = (
        Record.blank()
    )  # as last found, at this share of a trial step; gives the worst
    highest_peak: Hook = Record.blank()  # that a link which is still whole may have had within it
    fracture: Hook = Record.blank()


class Rows(Record):
    sources: Sources = Record.blank()
    table: Annotated[NDArray[Any], ROW] = Record.blank()
    count: int = 0
    joint_rows: int = 0  # they come first
    ends: Annotated[NDArray[Any], END] = Record.blank()
    end_count: int = 0
    impact_impulses: Floats = Record.blank()  # for each contact, the impulse of its impact
    approaches: Floats = Record.blank()  # and the speed at which each has struck

    # The current island.
    bodies: Ints
    body_count: int = 0
    noise: float = 0.0  # a speed that is only rounding there
    planar: bool = False  # it moves in the x-y plane, so the rows across that are left out
    leaves_plane: bool = False  # some row could push it out
    can_break: bool = False  # some link of it can
    observing: bool = False  # forces are being read
    has_had_impulses: bool = False  # the equalities have, so any rate that is left is redundant
    work: float = 0.0  # counted so that a unit takes roughly a nanosecond

    # For each body of the world, and one more that stands for all that never move.
    motion: Annotated[NDArray[Any], MOTION] = Record.blank()
    inverse_mass: Floats  # a test particle counts as a unit mass
    inertia_change: Vectors = Record.blank()  # İ ω, if a `Rate` changes any inertia
    parts: Floats  # into how many a hub has been split
    reach: Floats  # how far its shape extends from its centre
    jointed: Flags
    has_loop: bool = False  # so joints can be redundant
    has_drives: bool = False  # some row may have a known rate


@kernel(inline=True)
def bodies_of(rows: Rows) -> Ints:
    return rows.bodies[: rows.body_count]


@kernel(inline=True)
def ends_of(row: Row) -> range:
    """Unsigned, so that the compiler need not allow for indices that count from the end."""
    return range(unsigned(row.start), unsigned(row.stop))


@kernel(inline=True)
def begin_table(rows: Rows, state: State) -> None:
    """Empty it, and list the joints' rows, which come first."""
    rows.count = 0
    rows.end_count = 0
    rows.leaves_plane = False
    rows.can_break = False
    call(rows.sources.list_joints, state)
    rows.joint_rows = rows.count


@kernel(inline=True)
def add_row(rows: Rows, kind: int, source: int, slot: int) -> Row:
    """A row with no ends yet, that is a constraint by itself."""
    r = rows.count
    reserve(rows, "table", r + 1)
    new = rows.table[unsigned(r)]
    rows.count = r + 1
    new.kind = kind
    new.row_count = 1
    new.source = source
    new.slot = slot
    new.start = new.stop = new.last = rows.end_count
    new.width = 0
    new.normal = -1
    new.resists_impacts = True
    new.has_energy = False
    new.used = False
    new.mode = ACTIVE
    new.struck = False
    new.is_motor = False
    new.restitution = new.static = new.kinetic = new.centre = new.curvature = 0.0
    new.error = new.known_rate = new.curving = new.passing = 0.0
    new.compliance = new.force = new.least = new.heading = new.fixed_bound = 0.0
    new.radius = math.inf
    return new


@kernel(inline=True)
def add_end(rows: Rows, state: State, row: Row, body: int, side: int) -> End:
    """Give the newest row a body that it can move. It may have any number."""
    e = rows.end_count
    reserve(rows, "ends", e + 1)
    end = rows.ends[unsigned(e)]
    end.body = body
    end.side = side
    end.node = body
    end.most_turn = math.inf
    end.turns = True
    row.has_energy |= state.mass[body] > 0.0 or not state.moves[body]
    row.stop = row.last = rows.end_count = e + 1
    return end


@kernel(inline=True)
def set_gradient(rows: Rows, state: State, end: End, linear: Vec, angular: Vec) -> float:
    """Set one end's part of J, and give its part of the row's weight."""
    # A `Rate` may change it.
    i = end.body
    end.inverse_mass = rows.inverse_mass[end.body]
    spin = Vec(0.0, 0.0, 0.0)
    weight = end.inverse_mass * dot(linear, linear)
    assign(end.linear, linear)
    rows.leaves_plane |= linear.z != 0.0
    if is_spinning(state, i) and extent(angular) > 0.0:
        if rows.planar and angular.x == angular.y == 0.0:
            spin = Vec(0.0, 0.0, state.inverse_inertia[i, 2, 2] * angular.z)
        else:
            spin = inverse_inertia_times(state, i, angular)
            rows.leaves_plane = True
        end.turns = True
        assign(end.angular, angular)
        assign(end.spin, spin)
        return float(weight + dot(angular, spin))
    if end.turns:
        end.turns = False
        assign(end.angular, spin)
        assign(end.spin, spin)
    return float(weight)


@kernel(inline=True)
def set_gradients(
    rows: Rows, state: State, row: Row, on_a: tuple[Vec, Vec], on_b: tuple[Vec, Vec]
) -> None:
    """Set J for a row between two sides, from the linear and the angular part on each."""
    weight = 0.0
    for e in ends_of(row):
        end = rows.ends[e]
        linear, angular = on_b if end.side else on_a
        weight += set_gradient(rows, state, end, linear, angular)
    row.weight = weight
    for e in range(unsigned(row.stop), unsigned(row.last)):
        end = rows.ends[e]
        linear, angular = on_b if end.side else on_a
        assign(end.linear, linear)
        assign(end.angular, angular)
