"""`Periodic`: space wraps round, so that a body that leaves on one side comes in on the other."""

from typing import ClassVar

import numpy as np

from newtonia.core.base.checks import checked, number, optional
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Floats, Hook, Ints, Record, Vec, Vectors, call, kernel
from newtonia.core.numerics.images import laps, lengths_of, nearest_images, set_lengths
from newtonia.core.numerics.vectors import add_to, extent, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State
from newtonia.core.world.system import System, settings
from newtonia.systems.contacts.systems import OPPOSITE_WALLS, WallBounce, walls_in_order
from newtonia.systems.gravity.system import Gravity
from newtonia.systems.joints.linkage import Linkage
from newtonia.systems.link_ends import FIXED_POINT, Ends
from newtonia.systems.merge.system import Merge


@settings
class Periodic(System):
    """Space wraps on each axis whose two sides are given. Bodies meet their nearest images."""

    left: float | None = checked(optional(number), None, validator=walls_in_order)
    right: float | None = checked(optional(number), None, validator=walls_in_order)
    bottom: float | None = checked(optional(number), None, validator=walls_in_order)
    top: float | None = checked(optional(number), None, validator=walls_in_order)
    back: float | None = checked(optional(number), None, validator=walls_in_order)
    front: float | None = checked(optional(number), None, validator=walls_in_order)

    _stage: ClassVar[Stage] = Stage.CONTACTS
    _single: ClassVar[bool] = True

    def _check_definition(self) -> None:
        sides = self._sides()
        for (low, high), given in zip(OPPOSITE_WALLS, sides, strict=True):
            if given.count(None) == 1:
                raise SceneError(f"Periodic joins {low} to {high}, so give it both, or neither.")
        if not any(self._lengths()):
            raise SceneError("Periodic needs an axis to wrap, as in Periodic(left=0, right=10).")

    def _sides(self) -> list[tuple[float | None, float | None]]:
        return [(getattr(self, low), getattr(self, high)) for low, high in OPPOSITE_WALLS]

    def _lengths(self) -> tuple[float, ...]:
        """Zero on an axis that does not wrap. The rest of Newtonia asks any system for this."""
        return tuple(
            0.0 if low is None or high is None else high - low for low, high in self._sides()
        )

    def _declare(self, plan: Plan) -> None:
        self._check_definition()
        set_lengths(plan.state.cell, self._lengths())
        refuse_others(plan)

    def _prepare(self, plan: Plan) -> None:
        state = plan.state
        plan.acts_on_any(self, state.moves)
        centre = [((low or 0.0) + (high or 0.0)) / 2 for low, high in self._sides()]
        wrapping = Wrapping(centre=np.array([centre]), leader=np.arange(len(state.ids)))
        plan.later(Stage.FORCES, lambda: offer_wrapping(plan, wrapping))
        plan.later(Stage.RULES, lambda: install(plan, wrapping))


def refuse_others(plan: Plan) -> None:
    for system in plan.systems:
        if isinstance(system, Merge) or (isinstance(system, Gravity) and system.G):
            name = "Merge" if isinstance(system, Merge) else "Gravity(G=...)"
            remedy = "Collision" if isinstance(system, Merge) else "a PairForce"
            raise SceneError(f"{name} does not reach across a Periodic box. Use {remedy} there.")
        for sides, length in zip(OPPOSITE_WALLS, lengths_of(plan.state.cell), strict=True):
            walls = [side for side in sides if getattr(system, side, None) is not None]
            if length and walls and isinstance(system, WallBounce):
                raise SceneError(
                    f"Space wraps from {sides[0]} to {sides[1]}, so it has no {walls[0]} wall. "
                    "Leave that axis out of Periodic or of WallBounce."
                )


class Wrapping(Record):
    centre: Vectors
    leader: Ints  # the first of the bodies that joints tie each one to; -1 if they cannot move
    potential: Hook = Record.blank()  # of a uniform field
    advance: Hook = Record.blank()


def offer_wrapping(plan: Plan, wrapping: Wrapping) -> None:
    """To a method that drifts, so that the forces which it keeps are those of the wrapped
    places."""
    fields = (force for force in plan.forces if force.local and not force.itemised)
    wrapping.potential = Hook.chain(force.potential for force in fields)
    plan.wrap = plan.bind(wrap, wrapping)


def install(plan: Plan, wrapping: Wrapping) -> None:
    if plan.jointed.any():
        gather_jointed(plan, wrapping.leader)
    if plan.advance:
        wrapping.advance = plan.advance
        plan.advance = plan.bind(advance, wrapping)


def gather_jointed(plan: Plan, leader: Ints) -> None:
    """Joints know no images. So jointed bodies are brought together, and then wrap as one."""
    state = plan.state
    layout = plan.shared(Linkage).layout
    neighbours: dict[int, list[tuple[int, int]]] = {}
    for joint in layout.joints[layout.joints["rows"] > 0]:
        for e in range(joint["start"], joint["stop"] - 1):
            for near, far in ((e, e + 1), (e + 1, e)):
                body, other = (int(layout.ends.body[k]) for k in (near, far))
                neighbours.setdefault(body if is_free(state, body) else -1, []).append(
                    (near, other)
                )
    seen = {-1}
    for first in sorted(neighbours):
        group = [first] if first < 0 or first not in seen else []
        seen.update(group)
        for body in group:  # which grows as it is gone through
            for near, other in neighbours[body]:
                if is_free(state, other) and other not in seen:
                    offset = state.position[other] - place_of(state, layout.ends, near)
                    state.position[other] += nearest_images(lengths_of(state.cell), offset) - offset
                    leader[other] = first
                    seen.add(other)
                    group.append(other)


def is_free(state: State, body: int) -> bool:
    return body != FIXED_POINT and bool(state.moves[body])


def place_of(state: State, ends: Ends, e: int) -> Floats:
    found: Floats = ends.offset[e] if ends.body[e] == FIXED_POINT else state.position[ends.body[e]]
    return found


@kernel
def advance(wrapping: Wrapping, state: State, h: float) -> None:
    call(wrapping.advance, state, h)
    if wrap(wrapping, state):
        state.fresh = False


@kernel(inline=True)
def way_in(wrapping: Wrapping, state: State, i: int) -> Vec:
    leader = wrapping.leader[i]
    if leader < 0 or not state.moves[i]:
        return Vec(0.0, 0.0, 0.0)
    return -laps(state.cell, row(state.position, leader) - row(wrapping.centre, 0))


@kernel
def wrap(wrapping: Wrapping, state: State) -> float:
    """Gives 1 if any body was outside. The work of lifting one against a field is supplied."""
    is_outside = False
    for i in range(len(state.moves)):
        is_outside |= extent(way_in(wrapping, state, i)) > 0.0
    if not is_outside:
        return 0.0
    before = call(wrapping.potential, state)
    for is_leader in (False, True):
        for i in range(len(state.moves)):
            if (wrapping.leader[i] == i) == is_leader:
                add_to(state.position, i, way_in(wrapping, state, i))
    state.supplied += call(wrapping.potential, state) - before
    return 1.0
