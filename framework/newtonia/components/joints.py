"""The joints of machines: hinges, sliders, welds, and the gears between them."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np

from newtonia.components.frames import (
    CENTRE,
    End,
    Point,
    as_tuples,
    body_point,
    rotation_of,
    turns_made,
    world_point,
)
from newtonia.components.links import LINKS, Link, body
from newtonia.components.matter import Inertia
from newtonia.components.motion import AngularVelocity, Position, Velocity, unit
from newtonia.core.base.checks import (
    Triple,
    checked,
    fraction,
    not_negative,
    number,
    optional,
    vector,
    warn_if_degrees,
)
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import component, component_base
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Floats, Table, as_python
from newtonia.core.numerics.quaternions import unwrap

Limits = tuple[float | None, float | None]


def direction(value: Any, label: str) -> Triple:
    unit(found := vector(value, label), label)
    return found


def limits(value: Any, label: str) -> tuple[float, float]:
    """None or infinity leaves a side open."""
    if isinstance(value, str) or not np.iterable(value) or len(pair := [*value]) != 2:
        raise SceneError(f"{label} must be (low, high), not {value!r}.")
    low, high = (
        open_end if end is None or end == open_end else number(end, f"Each of {label}")
        for end, open_end in zip(pair, (-math.inf, math.inf), strict=True)
    )
    if low >= high:
        raise SceneError(
            f"{label} must be (low, high), with low below high, not {value!r}. "
            "To allow no motion at all, use a Weld."
        )
    return low, high


def triad(axis: Point) -> Table:
    """The axis and two directions across it. The last is z, if that is across it."""
    first = np.array(unit(axis, "The axis"))
    across = np.cross((0, 0, 1) if abs(first[2]) < 0.9 else (1, 0, 0), first)
    across /= math.hypot(*across)
    third = np.cross(first, across) if first[2] else np.array([0.0, 0.0, 1.0])
    return np.array([first + 0.0, across + 0.0, third + 0.0])


@component_base
class Joint(Link):
    """A link that holds a point and three axes on each of its bodies.

    Those are taken as the bodies stand at spawn, and again when a body, point or axis is assigned.
    """

    a: Entity = checked(body)
    b: Entity | None = checked(optional(body), default=None)
    _on_a: Point = attrs.field(default=CENTRE, init=False, repr=False)
    _on_b: Point = attrs.field(default=CENTRE, init=False, repr=False)
    _axes: Any = attrs.field(default=None, init=False, repr=False)  # in a's frame, and in b's
    _turns: Any = attrs.field(default=0.0, init=False, repr=False)
    _taken_for: Any = attrs.field(default=None, init=False, repr=False)

    _needs: ClassVar[str] = "Joints"
    _may_overlap: ClassVar[bool] = True

    def _place(self) -> Point:
        """A body with no Inertia is a point, so it is held at its centre."""
        is_point = self.b is not None and Inertia in self.a and Inertia not in self.b
        held = self.b if self.b is not None and is_point and Velocity in self.b else self.a
        return world_point(held, CENTRE)

    def _triad(self) -> Table:
        return np.eye(3)

    def _ends(self) -> tuple[tuple[End, Point], tuple[End, Point]]:
        on_b = (self._on_b, CENTRE) if self.b is None else (self.b, self._on_b)
        return (self.a, self._on_a), on_b

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        given = self.a, self.b, getattr(self, "at", None), getattr(self, "axis", None)
        if given != self._taken_for or entity is None:
            place = self._place()
            axes = self._triad()
            vars(self).update(
                _on_a=body_point(self.a, place),
                _on_b=place if self.b is None else body_point(self.b, place),
                _axes=tuple(as_tuples(axes @ rotation_of(end)) for end in (self.a, self.b)),
                _taken_for=given,
            )
            vars(self)["_turns"] = self._turns_made()

    def _move_end(self, side: str, heir: Entity) -> None:
        if hasattr(self, "at"):
            vars(self)["at"] = self._path()[side == "a"]
        vars(self)[side] = heir

    def _turns_made(self) -> float:
        """∫ (ωₐ − ω_b) dt, about the third axis."""
        on_a, on_b = self._axes
        return float(on_a[2] @ turns_made(self.a) - on_b[2] @ turns_made(self.b))

    def _world_axes(self, side: int) -> Table:
        if self._axes is None:
            name = type(self).__name__
            raise SceneError(f"Only a spawned {name} can be read. Read `link[{name}]`.")
        axes: Table = self._axes[side] @ rotation_of((self.a, self.b)[side]).T
        return axes


def axes_of(joint: Joint, side: int) -> Table:
    """Its three axes on a (0) or on b (1), as they now point."""
    return joint._world_axes(side)


def frames_of(joint: Joint) -> tuple[Any, float]:
    """Its axes in a's frame and in b's, and the turns that the two had made at spawn."""
    return joint._axes, joint._turns


def vector_of(end: Entity | None, kind: type[Velocity | AngularVelocity]) -> Floats:
    return np.array(end[kind].vector) if end is not None and kind in end else np.zeros(3)


@component_base
class Guide(Joint):
    """A joint that leaves one way to move. `limits` are stops, and `stiffness` pulls to `rest`."""

    limits: Limits | None = checked(optional(limits), default=None, kw_only=True)
    restitution: float = checked(fraction, default=0.0, kw_only=True)
    stiffness: float = checked(not_negative, default=0.0, kw_only=True)
    rest: float = checked(number, default=0.0, kw_only=True)
    damping: float = checked(not_negative, default=0.0, kw_only=True)
    friction: float = checked(not_negative, default=0.0, kw_only=True)

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        low, high = stops_of(self)
        if entity is None and not low <= 0 <= high:
            raise SceneError(
                f"{type(self).__name__}.limits count from where the bodies stand at spawn, so they "
                f"must include 0, and ({low:g}, {high:g}) does not."
            )


def stops_of(guide: Guide) -> tuple[float, float]:
    return limits(guide.limits or (None, None), "limits")


@component
class Hinge(Guide):
    """Lets `a` only turn about an axis through the world point `at`, against `b` or the world.

    `limits` are its stops, as (low, high), which have the `restitution`. A spring of the
    `stiffness` draws it to `rest`, against the `damping`. `friction` is the torque that it takes to
    move.
    """

    at: Point = checked(vector, kw_only=True)
    axis: Point = checked(direction, (0.0, 0.0, 1.0), kw_only=True)

    _instead: ClassVar[dict[str, str]] = {
        "angle": "Assign the body's Orientation, or drive the hinge with a Motor.",
        "speed": "Assign the body's AngularVelocity, or drive the hinge with a Motor.",
    }

    def _place(self) -> Point:
        return self.at

    def _triad(self) -> Table:
        return triad(self.axis)[[1, 2, 0]]

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        for angle in (*stops_of(self), self.rest) if entity is None else ():
            warn_if_degrees(angle, "An angle of this Hinge")

    @property
    def angle(self) -> float:
        """a's turn against b since spawn: anticlockwise, and never wrapped."""
        spoke = axes_of(self, 0)[0]
        u, v, _ = axes_of(self, 1)
        return as_python(unwrap)(math.atan2(spoke @ v, spoke @ u), self._turns_made() - self._turns)

    @property
    def speed(self) -> float:
        """The rate at which `angle` grows."""
        spin = vector_of(self.a, AngularVelocity) - vector_of(self.b, AngularVelocity)
        return float(spin @ axes_of(self, 1)[2])


@component
class Slider(Guide):
    """Lets `a` only slide along an axis, which `b` or the world carries.

    `limits` are its stops, as (low, high), which have the `restitution`. A spring of the
    `stiffness` draws it to `rest`, against the `damping`. `friction` is the force that it takes to
    move.
    """

    axis: Point = checked(direction, kw_only=True)

    _instead: ClassVar[dict[str, str]] = {
        "distance": "Assign the body's Position, or drive the slider with a Motor.",
        "speed": "Assign the body's Velocity, or drive the slider with a Motor.",
    }

    def _place(self) -> Point:
        return world_point(self.a, CENTRE)

    def _triad(self) -> Table:
        return triad(self.axis)

    @property
    def distance(self) -> float:
        """How far `a` has slid since spawn."""
        axis = axes_of(self, 1)[0]
        here, there = self._path()
        return float(np.subtract(here, there) @ axis)

    @property
    def speed(self) -> float:
        """The rate at which `distance` grows."""
        relative = vector_of(self.a, Velocity) - vector_of(self.b, Velocity)
        if self.b is not None:
            arm = self.a[Position].vector - self.b[Position].vector
            relative -= np.cross(vector_of(self.b, AngularVelocity), arm)
        return float(relative @ axes_of(self, 1)[0])


@component
class Weld(Joint):
    """Makes two bodies move as one, or fixes one to the world."""


def guide_entity(value: Any, label: str) -> Entity:
    if not isinstance(value, Entity):
        raise SceneError(
            f"{label} must be a hinge or a slider, as `world.spawn(Hinge(...))` returns it, "
            f"not {value!r}."
        )
    return value


def guide_on(entity: Entity) -> Guide:
    for kind in (Hinge, Slider):
        if kind in entity:
            return entity[kind]
    raise SceneError(
        f"A Gear joins two hinges or sliders, and {entity} is neither. Keep "
        "`axle = world.spawn(Hinge(wheel, at=...))`, and give the Gear that."
    )


@component
class Gear(Link):
    """Makes the hinge or slider `b` go `ratio` times as fast as `a`."""

    a: Entity = checked(guide_entity)
    b: Entity = checked(guide_entity)
    ratio: float = checked(number)

    _needs: ClassVar[str] = "Joints"

    def _ends(self) -> tuple[tuple[End, Point], tuple[End, Point]]:
        return guide_on(self.a)._ends()[0], guide_on(self.b)._ends()[0]

    def _anchors(self) -> tuple[Entity, ...]:
        return self.a, self.b

    def _check(self) -> None:
        if self.a is self.b:
            raise SceneError(f"A Gear cannot join {self.a} to itself. Give it another end.")

    def _require_holdable(self, end: Entity) -> None:
        guide_on(end)


LINKS.extend((Hinge, Slider, Weld, Gear))
