"""`Wire`: a link that threads a body on a curve, like a bead."""

import functools
import math
import zlib
from typing import Any, ClassVar

import attrs
import numpy as np

from newtonia.components.frames import CENTRE, End, Point, body_point, rotation_of
from newtonia.components.joints import vector_of
from newtonia.components.links import LINKS, Link
from newtonia.components.links import body as a_body
from newtonia.components.motion import AngularVelocity, Position, Velocity
from newtonia.components.shapes import Segment
from newtonia.components.tracks import Curve, Polyline, pieces_of
from newtonia.core.base.checks import checked, not_negative
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import component, hidden_number
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Floats, Table, Vec
from newtonia.core.numerics.curves import (
    Curves,
    distance_along,
    frame_at,
    nearest_parameter,
    pack_curves,
)
from newtonia.core.numerics.splines import straight_pieces

# A body may start this far from its wire, as a share of the wire's size: points that were typed
# with four digits. The first step moves it on.
NEAR_ENOUGH = 1e-4
CANDIDATES = 16  # the pieces nearest to the body, from which its place is sought


def shape_of(entity: Entity) -> tuple[Table, bool]:
    """The pieces of an entity's curve, and whether it is closed."""
    for kind in (Curve, Polyline):
        if kind in entity:
            track: Any = entity[kind]
            return pieces_of(track), track.closed
    if Segment in entity:
        ends = np.pad([entity[Segment].start, entity[Segment].end], ((0, 0), (0, 1)))
        return straight_pieces(ends, False), False
    raise SceneError(
        f"A Wire needs an entity with a Curve, a Polyline or a Segment, and {entity} has none. "
        "Write Wire(bead, track), with the bead first."
    )


def place_on(curves: Curves, point: Floats) -> tuple[int, float, float]:
    """The section and the parameter of a curve's nearest point, and how far off that is."""
    starts = curves.terms[curves.first_term[:-1]]
    found = []
    slack = np.linalg.norm(starts - point, axis=1) - curves.width
    for piece in np.argsort(slack, kind="stable")[:CANDIDATES]:
        section = int(curves.sections["stop"].searchsorted(piece, side="right"))
        guess = curves.knot[piece] + curves.width[piece] / 2
        span = curves.sections["span"][section]
        u = nearest_parameter(curves, section, Vec(*point), float(guess))
        if curves.sections["loops"][section]:  # a hair before its start is no whole lap
            u -= span * math.floor(u / span + NEAR_ENOUGH)
        else:
            u = min(max(u, 0.0), span)
        found.append(
            (
                section,
                float(u),
                float(np.linalg.norm(as_array(frame_at(curves, section, u)[0]) - point)),
            )
        )
    return min(found, key=lambda place: place[2])


def as_array(v: Vec) -> Floats:
    return np.array([v.x, v.y, v.z])


@component
class Wire(Link):
    """Threads a body's centre on an entity's Curve, Polyline or Segment. It flies off an open end.

    `friction` is the coefficient between the two.
    """

    body: Entity = checked(a_body)
    curve: Entity = checked(a_body)
    friction: float = checked(not_negative, 0.0)
    _taken_for: Any = attrs.field(default=None, init=False, repr=False)
    # Where the body is: see `core/numerics/curves.py`.
    _section: float = hidden_number()
    _parameter: float = hidden_number()
    _caught_at: float = hidden_number()  # the end of that section whose corner holds it: −1, 0 or 1
    _left_at: float = hidden_number(-1.0)  # the time at which it flew off

    _needs: ClassVar[str] = "Joints"
    _may_overlap: ClassVar[bool] = True

    @property
    def a(self) -> Entity:
        return self.body

    @property
    def b(self) -> Entity:
        return self.curve

    @property
    def distance(self) -> float:
        """Along the wire, from its start. Each lap of a smooth loop adds on."""
        curves, section, u = self._place()
        return float(distance_along(curves, section, u))

    @property
    def speed(self) -> float:
        """Along the wire, and positive away from its start."""
        tangent = rotation_of(self.curve) @ as_array(frame_at(*self._place())[1])
        arm = self.body[Position].vector - self.curve[Position].vector
        carried = vector_of(self.curve, Velocity) + np.cross(
            vector_of(self.curve, AngularVelocity), arm
        )
        return float((vector_of(self.body, Velocity) - carried) @ tangent)

    def _place(self) -> tuple[Curves, int, float]:
        if self._entity is None:
            raise SceneError("Only a spawned Wire can be read. Read `link[Wire]`.")
        curves = packed(self.curve)
        section = section_held(self)
        u = self._parameter
        if self._left_at < 0:
            u = nearest_parameter(curves, section, Vec(*self._local_point()), u)
        return curves, section, u

    def _local_point(self) -> Floats:
        return np.array(body_point(self.curve, tuple(self.body[Position].vector)))

    def _ends(self) -> tuple[tuple[End, Point], tuple[End, Point]]:
        return (self.body, CENTRE), (self.curve, CENTRE)

    def _require_holdable(self, end: Entity) -> None:
        if end is self.curve and Position not in end:
            shape_of(end)
            end[Position] = Position(0, 0)  # where it stood already, as a track does
        super()._require_holdable(end)

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        if entity is not None and self._way() == self._taken_for:
            return
        curves = packed(self.curve)
        section, u, off = place_on(curves, self._local_point())
        if off > NEAR_ENOUGH * curves.sections["length"].sum():
            nearest = rotation_of(self.curve) @ as_array(frame_at(curves, section, u)[0])
            x, y, z = nearest + self.curve[Position].vector + 0.0
            raise SceneError(
                f"A Wire cannot thread {self.body}, which is {off:.3g} away from the curve of "
                f"{self.curve}. Put it on the curve, as at Position({x:.7g}, {y:.7g}, {z:.7g})."
            )
        vars(self).update(_section=section, _parameter=u, _caught_at=0, _left_at=-1)
        vars(self)["_taken_for"] = self._way()

    def _way(self) -> Any:
        return self.body, self.curve, zlib.crc32(shape_of(self.curve)[0].tobytes())

    def _move_end(self, side: str, heir: Entity) -> None:
        vars(self)["body" if side == "a" else "curve"] = heir


def packed(entity: Entity) -> Curves:
    pieces, closed = shape_of(entity)
    return pack_one(pieces.tobytes(), pieces.shape, closed)


@functools.lru_cache(maxsize=16)  # a plot reads a wire in every frame
def pack_one(pieces: bytes, shape: tuple[int, ...], closed: bool) -> Curves:
    return pack_curves([(np.frombuffer(pieces).reshape(shape), closed)])


LINKS.append(Wire)


def section_held(wire: Wire) -> int:
    """Kernels check no bounds, and a stored number may be damaged."""
    if not 0 <= wire._section < len(packed(wire.curve).sections):
        raise SceneError(f"The place of {wire.body} is not on its wire. Spawn the Wire again.")
    return int(wire._section)
