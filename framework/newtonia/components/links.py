"""Links between bodies. Each is spawned as an entity of its own."""

import math
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, ClassVar

import attrs
import numpy as np

from newtonia.components.drives import reading
from newtonia.components.frames import CENTRE, End, Point, body_point, period_around, world_point
from newtonia.components.matter import Mass, Radius
from newtonia.components.motion import Position
from newtonia.components.pegs import CAUGHT, measure_pegs
from newtonia.components.route import Route, measure_route, stations_of
from newtonia.core.base.checks import (
    Triple,
    checked,
    flag,
    not_negative,
    one_of,
    optional,
    positive,
    vector,
)
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component, detached, hidden_number
from newtonia.core.ecs.entity import Entity, owner_of, store_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Floats
from newtonia.core.numerics.images import nearest_images
from newtonia.core.plan.plan import Plan

SMOOTH_LENGTH = (
    "Put a Motor on it to change its length, or tie it to a Driven body to move its end."
)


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


def pulleys(value: Any, label: str) -> tuple[End, ...]:
    """Any number of points and wheels. One may stand alone."""
    items = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    if len(items) > 1 and all(isinstance(item, int | float | np.number) for item in items):
        items = [items]
    return tuple(
        item if isinstance(item, Entity) else vector(item, f"Each point of {label}")
        for item in items
    )


def has_weight(kind: Any, plan: Plan) -> Iterator[str]:
    weighted = map(plan.entity, plan.rows(kind, Mass).tolist())
    for entity in islice((own for own in weighted if own not in anchors_of(own[kind])), 1):
        yield (
            f"{entity} has a Mass, but a {kind.__name__} is weightless, so that is ignored. For a "
            "heavy rope use chain(world, points, mass, links, radius). Otherwise put the Mass on "
            "bodies, and link those."
        )


class Link(Component):
    """What all links share: two ends, of which one may be a fixed point, and a load."""

    _may_overlap: ClassVar[bool] = False  # its two bodies do not collide
    _is_link: ClassVar[bool] = True
    _warnings = classmethod(has_weight)

    @property
    def tension(self) -> float:
        """How hard a spring, rod or rope pulls; negative if it pushes. Else the force's size."""
        return float(reading(self, "tension", 0.0))

    @property
    def force(self) -> Floats:
        """What it exerts on `a` now, with its motor, stops, spring and friction."""
        return np.array(reading(self, "force", CENTRE))

    @property
    def torque(self) -> Floats:
        """The same, about the centre of `a`."""
        return np.array(reading(self, "torque", CENTRE))

    def _ends(self) -> tuple[tuple[End, Point], tuple[End, Point]]:
        """Each end, and where on it the link is attached, in that body's frame."""
        link: Any = self
        return (link.a, link.at_a), (link.b, link.at_b)

    def _path(self) -> list[Triple]:
        """The world points through which the link runs now, from a to b."""
        first, last = (world_point(*end) for end in self._ends())
        return [first, *(world_point(end, CENTRE) for end in getattr(self, "over", ())), last]

    def _way(self) -> Any:
        """The shapes that it runs on, in a form that can be compared."""

    def _span(self) -> float:
        path = self._path()
        if any(lengths := period_around(self._anchors()[0])):
            return float(
                np.linalg.norm(nearest_images(lengths, np.diff(path, axis=0)), axis=1).sum()
            )
        return math.fsum(math.dist(*leg) for leg in pairwise(path))

    def _anchors(self) -> tuple[Entity, ...]:
        return tuple(end for end, _ in self._ends() if isinstance(end, Entity))

    def _check(self) -> None:
        name = type(self).__name__
        bodies = self._anchors()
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
            self._require_holdable(end)

    def _require_holdable(self, end: Entity) -> None:
        if Position not in end:
            name = type(self).__name__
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
    """Pulls with stiffness × (length − rest_length) + damping × the rate of stretching.

    With `only="push"` it is a bumper, which acts while it is shorter than its rest length and never
    pulls. With `only="pull"` it is a bungee.

    Each link is an entity of its own. `b` is a body or a fixed point, and lengths default to those
    at spawn. `at_a` and `at_b` attach it off-centre, in the body frame.
    """

    a: End = checked(body_or_point)
    b: End = checked(body_or_point)
    stiffness: float = checked(not_negative)
    rest_length: float | None = checked(optional(not_negative), None)
    damping: float = checked(not_negative, 0.0)
    at_a: Point = checked(vector, CENTRE, kw_only=True)
    at_b: Point = checked(vector, CENTRE, kw_only=True)
    only: str | None = checked(optional(one_of("push", "pull")), None, kw_only=True)
    _sign: float = hidden_number()  # of the only tension that it can have, or zero for either

    _needs: ClassVar[str] = "Springs"

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        self._fill_length("rest_length", "")
        vars(self)["_sign"] = {"push": -1.0, None: 0.0, "pull": 1.0}[self.only]


@component
class Rod(Link):
    """Keeps its ends a fixed distance apart. It has no mass, and swivels freely at both.

    Its ends are given as for a `Spring`.
    """

    a: End = checked(body_or_point)
    b: End = checked(body_or_point)
    length: float | None = checked(optional(positive), None)
    at_a: Point = checked(vector, CENTRE, kw_only=True)
    at_b: Point = checked(vector, CENTRE, kw_only=True)

    _needs: ClassVar[str] = "Joints"

    @classmethod
    def _smooth_way(cls, entity: Entity) -> str:
        return SMOOTH_LENGTH

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        self._fill_length("length", "Move them apart, or join them with a Pivot.")


@component
class Rope(Link):
    """Only pulls, and does not stretch. It runs `over` fixed points and round wheels.

    It grips a wheel that has an Inertia. If `wound`, it is wound on `a` at the radius of `at_a`.
    `friction` is the coefficient on the points and wheels that it slides over. It wraps round the
    pegs that it `catches` when it meets them.
    """

    a: End = checked(body_or_point)
    b: End = checked(body_or_point)
    length: float | None = checked(optional(positive), None)
    over: tuple[End, ...] | list[End] = checked(pulleys, ())
    at_a: Point = checked(vector, CENTRE, kw_only=True)
    at_b: Point = checked(vector, CENTRE, kw_only=True)
    wound: bool = checked(flag, False, kw_only=True)
    friction: float | None = checked(optional(not_negative), None, kw_only=True)
    catches: tuple[End, ...] | list[End] = checked(pulleys, (), kw_only=True)
    _axis: Any = attrs.field(default=None, init=False, repr=False)  # of those pegs
    _route: Any = attrs.field(default=None, init=False, repr=False)
    _taken_for: Any = attrs.field(default=None, init=False, repr=False)
    # How far its first and its last stretch have swung round their wheels since.
    _first_swing: float = hidden_number()
    _last_swing: float = hidden_number()
    # The pegs that it lies on, as `pegs.py` explains.
    _caught_0: float = hidden_number()
    _caught_1: float = hidden_number()
    _caught_2: float = hidden_number()
    _caught_3: float = hidden_number()
    _caught_4: float = hidden_number()
    _caught_5: float = hidden_number()
    _caught_6: float = hidden_number()
    _caught_7: float = hidden_number()

    _needs: ClassVar[str] = "Joints"

    @classmethod
    def _smooth_way(cls, entity: Entity) -> str:
        return SMOOTH_LENGTH

    @property
    def tensions(self) -> tuple[float, ...]:
        """One for each straight stretch, from a to b."""
        count = len(self.over) + 1
        return tuple(reading(self, "tensions", [0.0] * count))[:count]

    def _wheels(self) -> list[Entity]:
        return [end for end in self.over if isinstance(end, Entity)]

    def _anchors(self) -> tuple[Entity, ...]:
        pegs = (peg for peg in self.catches if isinstance(peg, Entity))
        return *super()._anchors(), *self._wheels(), *pegs

    def _check(self) -> None:
        super()._check()
        if self.wound and not (isinstance(self.a, Entity) and any(self.at_a)):
            raise SceneError(
                "A wound Rope needs a body as `a`, and the place where it leaves that body's axle, "
                "as in Rope(yo_yo, hand, at_a=(0.005, 0), wound=True)."
            )
        if self.catches and (self.over or self.wound):
            raise SceneError(
                "A Rope that catches on pegs cannot also run over pulleys or be wound. Leave out "
                "`catches`, or tie it where it would leave the last pulley."
            )
        fixed = (leg for leg in pairwise(self.over) if not any(isinstance(e, Entity) for e in leg))
        least = math.fsum(math.dist(*leg) for leg in fixed)  # type: ignore[arg-type]
        if self.length is not None and self.length <= least:
            raise SceneError(
                f"A Rope of length {self.length:g} cannot reach over points that are {least:g} "
                "apart. Make it longer, or leave the length out."
            )

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        if self._way() != self._taken_for or entity is None or self.length is None:
            has_rims = self.wound or self._wheels()
            route = tuple(measure_route(self)) if has_rims else None
            vars(self).update(_route=route, _taken_for=self._way(), _first_swing=0, _last_swing=0)
            axis = measure_pegs(self) if self.catches else None
            vars(self).update(dict.fromkeys(CAUGHT, 0.0), _axis=axis)
            if self.wound and entity is not None:  # its length is that of the part left unwound
                vars(self)["length"] = None
        self._fill_length("length", "Give it a length.")

    def _way(self) -> Any:
        for wheel in (wheel for wheel in self._wheels() if Radius not in wheel):
            raise SceneError(
                f"Rope.over takes fixed points and wheels, and {wheel} has no Radius. Give it one, "
                "or give `pulley[Position]`."
            )
        if self.catches:
            return self.a, self.b, *self.catches
        return (*map(tuple, stations_of(self)), self.at_a) if self.wound or self._wheels() else None

    def _span(self) -> float:
        if (route := route_of(self)) is None:
            return super()._span()
        return math.fsum(route.lengths) + route.arcs


def route_of(rope: Rope) -> Route | None:
    """None if it has no wheel and is not wound."""
    return None if rope._route is None else Route(*rope._route)


def axis_of_catches(rope: Rope) -> Triple:
    return vector(rope._axis, "The axis of a Rope's pegs")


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
    _may_overlap: ClassVar[bool] = True

    @classmethod
    def _smooth_way(cls, entity: Entity) -> str:
        return "Join it to a Driven body instead."

    def _ends(self) -> tuple[tuple[End, Point], tuple[End, Point]]:
        return (self.a, self._on_a), ((self.at, CENTRE) if self.b is None else (self.b, self._on_b))

    def _admit(self, store: Store, entity: Entity | None) -> None:
        super()._admit(store, entity)
        on_b = CENTRE if self.b is None else body_point(self.b, self.at)
        vars(self).update(_on_a=body_point(self.a, self.at), _on_b=on_b)

    def _move_end(self, side: str, heir: Entity) -> None:
        vars(self).update({"at": self._path()[side == "a"], side: heir})


LINKS: list[type[Link]] = [Spring, Rod, Rope, Pivot]
"""Every kind. Each other file of links adds its own."""


def refresh_link(link: Link) -> None:
    """Measure a spawned link again, if a wheel or a curve that it runs on has changed.

    That edit has been noticed already, so this one goes straight to the store.
    """
    if (entity := link._entity) is not None and link._way() != getattr(link, "_taken_for", None):
        store = store_of(entity)
        store.write(entity, store.admitted(link, entity), link)


def ends_of(link: Link) -> tuple[tuple[End, Point], tuple[End, Point]]:
    return link._ends()


def anchors_of(link: Link) -> tuple[Entity, ...]:
    return link._anchors()


def path_of(link: Link) -> list[Triple]:
    return link._path()


def lets_overlap(kind: type[Link]) -> bool:
    return kind._may_overlap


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
