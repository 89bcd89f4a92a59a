"""What the parts of the sub-step solver share."""

from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Floats, Hook, Record, Vectors, kernel, structs
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.numerics.vectors import unsigned
from newtonia.systems.constraints.direct.solver import Direct
from newtonia.systems.constraints.linear_system import Problem
from newtonia.systems.constraints.rows import Rows
from newtonia.systems.constraints.sparse import Indices
from newtonia.systems.constraints.substeps.colouring import Colouring
from newtonia.systems.constraints.substeps.planar import Contacts, Packed
from newtonia.systems.constraints.substeps.spatial import Heap
from newtonia.systems.constraints.warm_start import Cache

# What is needed of a contact only before and after the sweeps.
NOTE = structs(
    place="i4",  # its first row; or its place among the packed contacts, counted in lanes
    rigid="?",  # it is against something that never moves
    has_energy="?",
    source="i4",
    owner="i4",
    entry="i4",  # in the cache of forces
    key="i8",
    length="f8",
    restitution="f8",
    blow="f8",  # the share of its impulse that belongs to an impact
)
Note = Any

# How a driven body or a conveyor moves at a packed contact, and how fast that changes.
SURFACE = structs(place="i8", opening="f8", slip="f8", opening_gain="f8", slip_gain="f8")

PLANAR = structs(x="f8", y="f8", about_z="f8", inverse_mass="f8")


class Substeps(Record):
    """The state's accelerations and torques must be the applied forces' means over the span."""

    rows: Rows
    problem: Problem  # holds the joints, which are one block of the sweep
    direct: Direct  # lends its projection
    cache: Cache
    growth: Vectors  # each body's acceleration runs from its mean less this to its mean plus this

    # Given for each island:
    grounded: bool = False  # it stands on something that never moves
    has_outlines: bool = False
    has_round: bool = False  # some ball or cylinder
    size: float = 0.0  # of a typical body
    stiffening: float = 0.0  # how many times the usual sub-steps its load has called for

    # The slice in hand.
    usual: float = 0.0  # the sub-step for which the contacts' stiffness is set
    h: float = 0.0
    lag: float = 0.0  # after a drift, the velocities are those of this long ago
    is_packed: bool = False
    has_bounds: bool = False  # some row of the joints' block has, as a rope does
    has_jointed_blow: bool = False
    notes: Annotated[NDArray[Any], NOTE] = Record.blank()
    note_count: int = 0
    packed: Packed = Record.blank()
    yielding: Colouring
    rigid: Colouring
    heap: Heap = Record.blank()
    surfaces: Annotated[NDArray[Any], SURFACE] = Record.blank()
    surface_count: int = 0
    supplied: float = 0.0
    order: Indices = Record.blank()  # the contacts' rows if not packed, the rigid ones last
    order_count: int = 0
    # For each body: what the packed impulses of one sub-step add to its velocity, less that
    # velocity. The sweeps change both alike, so warm starting need not visit the contacts.
    pushed: Annotated[NDArray[Any], PLANAR] = Record.blank()
    drifted: Annotated[NDArray[Any], PLANAR] = Record.blank()  # its velocity in the last drift
    unbooked: float = 0.0  # that drift's length, until a sweep has told the packed contacts
    unbooked_share: float = 0.0  # and the same for a kick
    angle: Floats  # how far a body in the plane has turned, and not yet been shown to
    before: Vectors  # its velocity before the rebounds
    spin_before: Vectors

    # The parts, as hooks so that each compiles once, and only for a scene that needs it.
    pack_contacts: Hook = Record.blank()  # fills `packed` and `notes`, for a slice of this length
    list_contacts: Hook = Record.blank()
    sweep_rows: Hook = Record.blank()
    solve_joints: Hook = Record.blank()
    rebound: Hook = Record.blank()


@kernel(inline=True)
def block_at(sub: Substeps, place: int) -> Contacts:
    return sub.packed.table[unsigned(place) // unsigned(WIDTH)]


@kernel(inline=True)
def lane_at(place: int) -> int:
    return int(unsigned(place & (WIDTH - 1)))


@kernel(inline=True)
def outcome_of(sub: Substeps, note: Note) -> tuple[float, float]:
    """A contact's normal impulse over the slice, and the work of all its rows."""
    if sub.is_packed:
        c, lane = block_at(sub, note.place), lane_at(note.place)
        return c.impulse[lane], c.work[lane]
    first, work = sub.rows.table[note.place], 0.0
    for r in range(note.place, note.place + first.row_count):
        work += sub.rows.table[r].work
    return first.impulse, work
