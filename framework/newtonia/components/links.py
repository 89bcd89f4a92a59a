"""Links between bodies. Each is spawned as an entity of its own."""

import math
from itertools import pairwise
from typing import Any, ClassVar

import attrs
import numpy as np

from newtonia.components.motion import Orientation, Position
from newtonia.core.base.checks import Triple, checked, not_negative, optional, positive, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component, detached
from newtonia.core.ecs.entity import Entity, owner_of, store_of
from newtonia.core.ecs.store import Store
from newtonia.core.world.access import simulation_of

Point = Triple | tuple[float, float]
End = Entity | Point
CENTRE = (0.0, 0.0, 0.0)


def body(value: Any, label: str) -> Entity:
    if not isinstance(value, Entity):
        raise SceneError(f"{label} must be a body, as world.spawn returns it, not {value!r}.")
    return value


def body_or_point(value: Any, label: str) -> End:
    if isinstance(value, Entity):
        return value
    if isinstance(value, str) or not np.iterable(getattr(value, "vector", value)):
        raise SceneError(
            f"{label} must be a body, as world.spawn returns it, or a point (x, y), not {value!r}."
        )
    return vector(value, label)


def points(value: Any, label: str) -> tuple[Triple, ...]:
    """Any number of points. One may stand alone."""
    items = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    if any(isinstance(item, Entity) for item in items):
        raise SceneError(f"{label} takes fixed points, not bodies. Give `pulley[Position]`.")
    if len(items) > 1 and all(isinstance(item, int | float | np.number) for item in items):
        items = [items]
    return tuple(vector(item, f"Each point of {label}") for item in items)


def world_point(end: End, offset: Point) -> Triple:
    """Where a link is attached now."""
    if not isinstance(end, Entity):
        return vector(end, "The point")
    place = end[Position]
    x, y, z = end[Orientation].matrix @ offset if any(offset) and Orientation in end else offset  # type: ignore[misc]
    return place.x + float(x), place.y + float(y), place.z + float(z)


def body_point(owner: Entity, point: Point) -> Triple:
    """A world point in a body's own frame."""
    arm = np.subtract(point, owner[Position].vector)
    return vector(arm @ owner[Orientation].matrix if Orientation in owner else arm, "The point")


class Link(Component):
    """What all links share: two ends, of which one may be a fixed point, and a tension."""

    @property
    def tension(self) -> float:
        """How hard the link pulls now; negative if it pushes. For a Pivot, the force's size."""
        if (entity := self._entity) is None:
            name = type(self).__name__
            raise SceneError(
                f"Only a spawned {name} has a tension. Keep `link = world.spawn({name}(...))` "
                f"and read `link[{name}].tension`."
            )
        engine = simulation_of(owner_of(entity)).engine
        entity[type(self)]  # raises if the link is gone
        if engine.evaluating:
            raise SceneError("A tension follows from all the forces, so a force cannot read it.")
        plan = engine.evaluate_forces()
        readout = plan.readouts.get(type(self))
        return readout(plan.row(entity)) if readout else 0.0

    def _ends(self) -> tuple[tuple[End, Point], tuple[End, Point]]:
        """Each end, and where on it the link is attached, in that body's frame."""
        link: Any = self
        return (link.a, link.at_a), (link.b, link.at_b)

    def _path(self) -> list[Triple]:
        """The world points through which the link runs now, from a to b."""
        first, last = (world_point(*end) for end in self._ends())
        return [first, *getattr(self, "over", ()), last]

    def _span(self) -> float:
        return math.fsum(math.dist(*leg) for leg in pairwise(self._path()))

    def _anchors(self) -> tuple[Entity, ...]:
        return tuple(end for end, _ in self._ends() if isinstance(end, Entity))

    def _check(self) -> None:
        name, bodies = type(self).__name__, self._anchors()
        if not bodies:
            raise SceneError(f"A {name} between two fixed points moves nothing. Give it a body.")
        if len(bodies) == 2 and bodies[0] is bodies[1] and not getattr(self, "over", ()):
            raise SceneError(f"A {name} cannot join {bodies[0]} to itself. Give it another end.")
        for side, (end, offset) in zip("ab", self._ends(), strict=True):
            if any(offset) and not isinstance(end, Entity):
                raise SceneError(
                    f"{name}.at_{side} is a place on a body, but {side} is a fixed point. "
                    f"Move that point instead."
                )

    def _admit(self, store: Store, entity: Entity | None) -> None:
        name = type(self).__name__
        for end in self._anchors():
            if not end.alive:
                raise SceneError(f"A {name} cannot hold {end}. Test `entity.alive` first.")
            if owner_of(end) is not store.world:
                raise SceneError(
                    f"A {name} cannot hold {end}, which is in another world. "
                    "In a copy, its counterpart is `copy[entity]`."
                )
            if end is entity:
                raise SceneError(f"A {name} is an entity of its own: `world.spawn({name}(...))`.")
            if Position not in end:
                raise SceneError(f"A {name} cannot hold {end}, which has no Position. Give it one.")

    def _fill_length(self, field: str, remedy: str) -> None:
        if getattr(self, field) is None:
            if (span := self._span()) == 0 and remedy:
                raise SceneError(f"The ends of this {type(self).__name__} coincide. {remedy}")
            vars(self)[field] = span

    def _move_end(self, side: str, heir: Entity) -> None:
        """Attach one end of this unspawned link to another body."""
        end, offset = self._ends()["ab".index(side)]
        place = body_point(heir, world_point(end, offset)) if any(offset) else CENTRE
        vars(self).update({side: heir, f"at_{side}": place})


@component
class Spring(Link):
    """Pulls with stiffness × (length − rest_length) + damping × the rate of stretching."""

    a: End = checked(body_or_point)
    b: End = checked(body_or_point)
    stiffness: float = checked(not_negative)
    rest_length: float | None = checked(optional(not_negative), None)
    damping: float = checked(not_negative, 0.0)
    at_a: Point = checked(vector, CENTRE, kw_only=True)
    at_b: Point = checked(vector, CENTRE, kw_only=True)

    _needs: ClassVar[str] = "Springs"

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        self._fill_length("rest_length", "")


@component
class Rod(Link):
    """Keeps its ends a fixed distance apart. It has no mass, and swivels freely at both."""

    a: End = checked(body_or_point)
    b: End = checked(body_or_point)
    length: float | None = checked(optional(positive), None)
    at_a: Point = checked(vector, CENTRE, kw_only=True)
    at_b: Point = checked(vector, CENTRE, kw_only=True)

    _needs: ClassVar[str] = "Joints"

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        self._fill_length("length", "Move them apart, or join them with a Pivot.")


@component
class Rope(Link):
    """Only pulls, and does not stretch. It slides freely through the fixed points `over`."""

    a: End = checked(body_or_point)
    b: End = checked(body_or_point)
    length: float | None = checked(optional(positive), None)
    over: tuple[Point, ...] | list[Point] = checked(points, ())
    at_a: Point = checked(vector, CENTRE, kw_only=True)
    at_b: Point = checked(vector, CENTRE, kw_only=True)

    _needs: ClassVar[str] = "Joints"

    def _between_pulleys(self) -> float:
        return math.fsum(math.dist(*leg) for leg in pairwise(self.over))

    def _check(self) -> None:
        super()._check()
        if self.length is not None and self.length <= (least := self._between_pulleys()):
            raise SceneError(
                f"A Rope of length {self.length:g} cannot reach over points that are {least:g} "
                "apart. Make it longer, or leave the length out."
            )

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        self._fill_length("length", "Give it a length.")


@component
class Pivot(Link):
    """Joins a body to another, or to the world, at the world point `at`. Both may turn about it.

    Assigning any field joins the bodies afresh, as they then stand.
    """

    a: Entity = checked(body)
    b: Entity | None = checked(optional(body), None)
    at: Point = checked(vector, kw_only=True)
    _on_a: Point = attrs.field(default=CENTRE, init=False, repr=False)
    _on_b: Point = attrs.field(default=CENTRE, init=False, repr=False)

    _needs: ClassVar[str] = "Joints"

    def _ends(self) -> tuple[tuple[End, Point], tuple[End, Point]]:
        return (self.a, self._on_a), ((self.at, CENTRE) if self.b is None else (self.b, self._on_b))

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        on_b = CENTRE if self.b is None else body_point(self.b, self.at)
        vars(self).update(_on_a=body_point(self.a, self.at), _on_b=on_b)

    def _move_end(self, side: str, heir: Entity) -> None:
        vars(self).update({"at": self._path()[side == "a"], side: heir})


LINKS: tuple[type[Link], ...] = (Spring, Rod, Rope, Pivot)


def ends_of(link: Link) -> tuple[tuple[End, Point], tuple[End, Point]]:
    return link._ends()


def path_of(link: Link) -> list[Triple]:
    return link._path()


def hand_over_links(old: Entity, heir: Entity) -> None:
    """Attach every link of `old` to `heir`, at the same length. Call it just before destroying
    `old`, which takes with it any link that joined the two."""
    for entity in store_of(old).links_to(old):
        for kind in (kind for kind in LINKS if kind in entity):
            link = detached(entity[kind])
            if heir not in link._anchors() or (isinstance(link, Rope) and link.over):
                for side in (side for side in "ab" if getattr(link, side) is old):
                    link._move_end(side, heir)
                entity[kind] = link
