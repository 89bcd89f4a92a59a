"""What every kind of joint has, as Python describes it and as the kernels see it.

A link becomes some attachments, and some joints between them. Each joint has a form, and each form
has a file with one kernel that sets its rows. A hinge is a pivot and an alignment, with one more
joint for each stop, its friction, its spring and its motor.
"""

import math
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from numpy.typing import NDArray

from newtonia.components.frames import CENTRE, End, Point
from newtonia.core.jit import Hook, Record, Vec, kernel, structs
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import as_vec, assign, dot, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.members import Members
from newtonia.systems.constraints.rows import EQUALITY, Row, Rows, ends_of, set_gradient
from newtonia.systems.driving.polynomials import Polynomials
from newtonia.systems.link_ends import FIXED_POINT, Ends

# The forms. ROUGH is a plugin's constraint with friction, and PEGGED a rope that catches.
STRAIGHT, PIVOT, ALIGNMENT, LINE, COORDINATE, GEAR, WIRE, PLUGIN, NO_ROWS, ROUGH, PEGGED = range(11)
ANGLE, DISTANCE, LENGTH = range(3)  # the coordinates
UNDRIVEN, POSITION, SPEED, EFFORT = range(4)  # what a motor sets
NONE = -1  # in place of an index

IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class Attachment(NamedTuple):
    end: End
    offset: Point = CENTRE
    twists: bool = False  # even if the offset is zero
    axes: Any = IDENTITY  # in the body's frame
    turns: float = 0.0  # what the body had made at spawn
    # For a station of a rope, as in its `Route`:
    rim: float = 0.0
    grips: bool = False
    wrap: float = math.inf
    tilt: float = 0.0
    swing: int = NONE  # where the next stretch's is kept, in `State.memory`


ATTACHMENT = structs(
    axes="(3,3)f8",
    turns="f8",
    rim="f8",
    grips="?",
    wrap="f8",
    tilt="f8",
    swing="i8",
    node="i8",  # in the matrix, or -1 if the link cannot move it
    linear="3f8",  # the gradient of the coordinate last measured
    angular="3f8",
    start_stretch="3f8",  # the direction of a rope from here, when its row was listed
)


class Part(NamedTuple):
    """One joint of a link."""

    form: int
    rows: int = 1
    planar_rows: int = 1  # the first so many are enough in the x-y plane
    kind: int = EQUALITY  # of its rows
    start: int = 0  # it joins the link's attachments from this one up to `stop`
    stop: int = 2
    length: float = 0.0  # of a rod or a rope
    scale: float = math.inf  # how far an end can move before J changes much
    # For a row on a coordinate q: c = factor × (q − target).
    coordinate: int = NONE
    factor: float = 1.0  # a length, for an angle, so that every row is a length
    target: float = 0.0
    holonomic: bool = True  # if not, only ċ matters
    restitution: float = 0.0
    bound: float = 0.0  # on the torque or force
    stiffness: float = 0.0
    damping: float = 0.0
    drive: int = UNDRIVEN
    polynomial: int = NONE
    memory: int = NONE  # where a length that changes is kept, in `State.memory`
    second: int = NONE  # a gear's other coordinate; or which curve or plugin's row
    ratio: float = 0.0  # of a gear; or a rope's coefficient of friction


JOINT = structs(
    **dict.fromkeys(("form", "rows", "planar_rows", "kind", "start", "stop"), "i8"),
    **dict.fromkeys(("length", "scale", "curvature"), "f8"),
    key="i8",
    first="i8",  # its link's first attachment, from which a row's sides count
    link="i8",
    breaks_with="3i8",  # where to find in `State.memory` when it, or a link that it needs, broke
    **dict.fromkeys(("coordinate", "drive", "polynomial", "memory", "second"), "i8"),
    **dict.fromkeys(("factor", "target", "restitution", "bound", "stiffness", "damping"), "f8"),
    holonomic="?",
    ratio="f8",
    # As last found:
    known_rate="f8",  # the part of ċ that its own motor sets
    magnitude="f8",  # of any terms of c that grow without end, for its rounding
    effort="f8",  # the torque or force that it applies without a row
    catch_up="f8",  # a speed that a lagging motor adds for this piece of a step
    slipped="f8",  # the rope that has been pulled off an overloaded winch in it
)
Joint = Any


class Description(NamedTuple):
    """What a kind of joint makes of one link."""

    attachments: list[Attachment]
    parts: list[Part]
    free: Part | None = None  # the coordinate that a motor may drive


class Mechanism(Record):
    rows: Rows = Record.blank()
    members: Members = Record.blank()
    joints: Annotated[NDArray[Any], JOINT]  # in the order that keeps the matrix sparse
    ends: Ends
    attachments: Annotated[NDArray[Any], ATTACHMENT]  # one for each end
    polynomials: Polynomials = Record.blank()
    update: Hook = Record.blank()  # the kernel of each form that there is
    listed: Hook = Record.blank()  # for those that have more to do when their rows are listed


class Kernels(NamedTuple):
    """A form's. The last three are as in `Mechanism` and `Sources`."""

    update: Callable[..., None]
    listed: Callable[..., None] | None = None
    inspect: Callable[..., float | None] | None = None
    commit: Callable[..., None] | None = None


class Extension(NamedTuple):
    """A form whose kernels need a record of their own, which is made from the mechanism."""

    kernels: Kernels
    build: Callable[[Mechanism], Record]


@kernel(inline=True)
def is_due(mechanism: Mechanism, r: int, form: int, every: float) -> bool:
    """Whether a joint of this form begins at row r, and is to be brought up to date."""
    this = mechanism.rows.table[unsigned(r)]
    return bool(
        this.slot == 0 and (this.used or every) and mechanism.joints[this.source].form == form
    )


@kernel(inline=True)
def is_broken(joint: Joint, state: State) -> bool:
    broken = False
    for k in joint.breaks_with:
        broken |= k != NONE and state.memory[k] >= 0.0
    return broken


@kernel(inline=True)
def axis_of(mechanism: Mechanism, state: State, e: int, k: int) -> Vec:
    """An attachment's axis k, in the world."""
    i = mechanism.ends.body[e]
    axis = as_vec(mechanism.attachments[e].axes[k])
    return axis if i == FIXED_POINT else to_world(state.orientation, i, axis)


@kernel(inline=True)
def note_gradient(mechanism: Mechanism, e: int, linear: Vec, angular: Vec) -> None:
    assign(mechanism.attachments[e].linear, linear)
    assign(mechanism.attachments[e].angular, angular)


@kernel
def set_noted_gradients(mechanism: Mechanism, state: State, this: Row, factor: float) -> None:
    """Set J to a multiple of the gradients last noted. Two ends may be on one body."""
    rows = mechanism.rows
    first = mechanism.joints[this.source].first
    weight = 0.0
    for e in range(this.start, this.last):
        end = rows.ends[e]
        noted = mechanism.attachments[first + rows.ends[e].side]
        linear = factor * as_vec(noted.linear)
        angular = factor * as_vec(noted.angular)
        if e < this.stop:
            weight += set_gradient(rows, state, end, linear, angular)
        else:
            assign(end.linear, linear)
            assign(end.angular, angular)
    for e in ends_of(this):
        for other in rows.ends[this.start : e]:
            end = rows.ends[e]
            if other.body == end.body:
                weight += 2.0 * end.inverse_mass * dot(as_vec(end.linear), as_vec(other.linear))
                weight += 2.0 * dot(as_vec(end.angular), as_vec(other.spin))
    this.weight = max(weight, 0.0)
