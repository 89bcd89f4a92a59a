"""What the stages of the stepper share."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Hook, Ints, Record, Shape, kernel, structs
from newtonia.core.jit.blocks import NUMBERS
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.state import State
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.constraints.direct.solver import Direct
from newtonia.systems.constraints.linear_system import Problem
from newtonia.systems.constraints.members import Members
from newtonia.systems.constraints.rows import MOTION, Rows
from newtonia.systems.constraints.sparse import Indices
from newtonia.systems.laws.materials import Materials
from newtonia.systems.substeps.colouring import Colouring
from newtonia.systems.substeps.equalities import Equalities
from newtonia.systems.substeps.sweeps import Progress
from newtonia.systems.substeps.table import Pair, PairTable, Tables, next_table
from newtonia.systems.substeps.tolerances import MOST_VISITS, MOST_WORK

BODY = structs(
    # What joints exert, at the forces that they last had:
    reaction="3f8",  # as an acceleration
    reaction_torque="3f8",
    # In this sub-step:
    moved="3f8",
    turned="3f8",
    shift="3f8",  # the correction that is part of `moved`
    twist="3f8",  # and of `turned`
    inverse_inertia="3f8",  # xx, yy and zz, in the world's frame
    coupling="3f8",  # yz, zx and xy
    is_supported="?",  # some contact of its bears a force
    struck_in="i8",  # the last round of impacts that changed its velocity
    packed_in="i8",  # the last packing that it was part of
)
# What the stepper holds of a joint's row.
LINK = structs(
    force="f8",
    last_force="f8",  # one sub-step ago
    rate="f8",  # as the sub-step began
    known_rate="f8",
    old_rate="f8",  # J̄ v₀, while it has the J̄ of `midpoint.py`
    middle="f8",  # of a constant bound, as a force
    last="f8",  # λ one sweep ago
    guess="f8",
    impulse="f8",  # of the sub-step
    closed="?",
    awaited="?",
    due="?",
)
DIRECTION = structs(linear="3f8", angular="3f8")  # one end's part of J
IN_LANES = structs(numbers=NUMBERS)
# A manifold that is in the blocks.
ENTRY = structs(pair="i4", point="i4", place="i4", count="i4", rigid="?")

# The columns of what is remembered of each body. An island goes by its bodies' worst.
ID = 0
LONGEST = 1  # the sub-step that error control allows, or zero
SPENT = 2  # of the effort that can be saved up
STILL_FOR = 3  # how long it has stayed where it is; infinite if it sleeps
STRAYED = 4  # and how far it has gone meanwhile
LOAD = 5  # a checksum of the force on it, when that last changed
COLUMNS = 6

Memory = Annotated[NDArray[np.float64], Shape("float64", (None, COLUMNS))]


class Work(Record):
    """What the rows have done in a sub-step, or in a round of impacts."""

    lossy: float = 0.0  # by friction, and by impacts that are not elastic
    elastic: float = 0.0
    supplied: float = 0.0  # by motors, belts and driven bodies
    can_lose: bool = False  # some row that bears a load is rough or not elastic
    in_overlaps: float = 0.0  # the sum of force times depth


class Layout(Record):
    """The kernels that work on the blocks of the plane, or on those of space."""

    fill: Hook = Record.blank()
    sweep: Hook = Record.blank()
    eliminate: Hook = Record.blank()
    begin_rebound: Hook = Record.blank()
    begin_projection: Hook = Record.blank()
    read: Hook = Record.blank()


class Substeps(Record):
    """The current island is in `rows` and `members`, and the state has the applied forces."""

    rows: Rows = Record.blank()
    members: Members = Record.blank()
    direct: Direct = Record.blank()  # lends its sparse matrix and its cache, for the joints
    narrow: NarrowPhase = Record.blank()
    materials: Materials = Record.blank()
    belt_speed: Floats = Record.blank()
    has_solids: bool = False
    tables: Tables = Record.blank()
    memory: Memory = Record.blank()
    bodies: Annotated[NDArray[Any], BODY] = Record.blank()  # with the walls after them
    start: Checkpoint = Record.blank()  # of the sub-step

    # The current island.
    first_pair: int = 0  # in the next table
    stop_pair: int = 0
    edited: bool = False
    was_taken_back: bool = False  # so the table has not seen the bodies where they are
    asleep: bool = False
    size: float = 0.0  # of a typical body
    load: float = 0.0  # the greatest applied acceleration
    speed: float = 0.0  # the greatest
    is_driven: bool = False  # by a motor, a belt or a driven body
    bears_load: bool = False  # some contact does
    extent: float = 0.0  # its bodies, points and rows, as a measure of work
    longest: float = 0.0  # sub-step that error control allows
    shortest: float = 0.0  # that the bound on the work does
    savings: float = 0.0  # effort that its sweeps have not needed, and may spend on a hard solve
    spent: float = 0.0  # all its work in this step
    met_work_bound: bool = False

    # The current sub-step.
    usual: float = 0.0  # its length, if neither an impact nor the end of the step comes first
    h: float = 0.0
    timed: bool = False  # impacts are taken at their instants
    timing_work: float = 0.0
    noise: float = 0.0  # a rate that the sweeps cannot tell from zero
    round: int = 0
    first_round: int = 0  # at this instant
    absorbed_impact: bool = False
    ran_past_end: bool = False  # some bead has, of its stretch of wire
    broke_away: bool = False  # static friction has given way
    work: Work = Record.blank()

    # The joints.
    links: Annotated[NDArray[Any], LINK] = Record.blank()
    directions: Annotated[NDArray[Any], DIRECTION] = Record.blank()
    bounded: Indices = Record.blank()  # the rows that have bounds: first the one-sided
    one_sided_count: int = 0
    bounded_count: int = 0
    swept: Indices = Record.blank()  # those of them that can act in the current problem
    swept_count: int = 0
    equalities: Equalities = Record.blank()
    factorised: bool = False

    # The current problem.
    entries: Annotated[NDArray[Any], ENTRY] = Record.blank()
    entry_count: int = 0
    point_count: int = 0
    packings: int = 0
    with_joints: bool = False
    is_projection: bool = False  # its unknowns are shifts, and not impulses
    is_correction: bool = False  # the impulses that it starts with have acted, and are booked
    # Of the old directions: ½ after a drift, when contacts push along the mean of old and new.
    old_share: float = 0.0
    active: Ints = Record.blank()  # the bodies that it can move
    active_count: int = 0
    previous: Annotated[NDArray[Any], MOTION] = Record.blank()  # their motion one sweep ago
    # Both again, as halves that fill the lanes.
    motion_halves: Annotated[NDArray[Any], IN_LANES] = Record.blank()
    previous_halves: Annotated[NDArray[Any], IN_LANES] = Record.blank()
    colouring: Colouring = Record.blank()
    block_count: int = 0
    progress: Progress = Record.blank()
    whole: Problem = Record.blank()  # for `elimination.py`

    # Room for a pair's old points while it is collided again.
    old: PairTable = Record.blank()

    # The stages, as hooks so that each compiles once, and only for a scene that needs it.
    flat: Layout = Record.blank()
    solid: Layout = Record.blank()
    collide_pair: Hook = Record.blank()
    resolve_round: Hook = Record.blank()
    separate: Hook = Record.blank()
    inspect_joints: Hook = Record.blank()
    list_joints: Hook = Record.blank()
    sweep_joints: Hook = Record.blank()
    solve: Hook = Record.blank()
    pack: Hook = Record.blank()


@kernel(inline=True)
def pairs_of(sub: Substeps) -> Any:
    return next_table(sub.tables).pairs[sub.first_pair : sub.stop_pair]


@kernel(inline=True)
def points_of(sub: Substeps, pair: Pair) -> Any:
    return next_table(sub.tables).points[pair.first : pair.first + pair.count]


@kernel(inline=True)
def layout_of(sub: Substeps) -> Layout:
    return sub.flat if sub.rows.planar else sub.solid


@kernel(inline=True)
def active_bodies(sub: Substeps) -> Ints:
    return sub.active[: sub.active_count]


@kernel(inline=True)
def is_overworked(sub: Substeps) -> bool:
    return sub.spent > MOST_WORK + MOST_VISITS * sub.extent


@kernel(inline=True)
def share_of_step(sub: Substeps, state: State) -> float:
    """That of the usual sub-step."""
    return min(1.0, sub.usual / state.dt)
