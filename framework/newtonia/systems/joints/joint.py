"""What every kind of joint has, as the kernels see it. Joint j has the ends 2j and 2j + 1."""

from typing import Annotated, Any, NamedTuple

from numpy.typing import NDArray

from newtonia.components.links import CENTRE, Point
from newtonia.core.jit import Record, structs
from newtonia.systems.constraints.rows import EQUALITY, Rows
from newtonia.systems.islands.members import Members
from newtonia.systems.link_ends import Ends

STRAIGHT, OVER_POINTS, PIVOT = range(3)  # the forms, each with its own kernel


class Description(NamedTuple):
    """What a kind of joint makes of one link."""

    form: int
    rows: int = 1
    planar_rows: int = 1  # the first so many are enough in the x-y plane
    kind: int = EQUALITY  # of its rows
    length: float = 0.0
    points: tuple[Point, Point] = (CENTRE, CENTRE)


JOINT = structs(
    form="i4",
    rows="i4",
    planar_rows="i4",
    kind="i4",
    length="f8",
    points="(2,3)f8",
    key="i8",
    node="2i8",  # of each end in the matrix, or -1 if the joint cannot move it
    scale="f8",  # how far an end can move before J changes much
    curvature="f8",  # as in a row
    start_legs="(2,3)f8",  # of a rope, when its row was listed
)
Joint = Any


class Mechanism(Record):
    rows: Rows
    members: Members
    joints: Annotated[NDArray[Any], JOINT]  # in the order that keeps the matrix sparse
    ends: Ends
