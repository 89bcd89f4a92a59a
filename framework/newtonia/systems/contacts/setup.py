"""What the three contact systems share while a plan is made: their settings, and the checks."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from newtonia.components.links import Rod, Rope
from newtonia.components.matter import Material, Radius
from newtonia.components.motion import Fixed, Velocity
from newtonia.components.shapes import Segment
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import STEPS_PER_TIME_SCALE
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Flags
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.systems.contacts.bodies import KINETIC, STATIC, Bodies
from newtonia.systems.contacts.layout import Wall, build_state, list_walls, outlined
from newtonia.systems.contacts.parts import Parts, pivoted_pairs
from newtonia.systems.contacts.tolerances import (
    MISFIT,
    MOST_CROSSINGS,
    MOST_EXACT_BODIES,
    MOST_EXACT_SHAPES,
    TOUCH,
)

if TYPE_CHECKING:
    from newtonia.systems.contacts.systems import Collision, Friction, WallBounce


class Setup:
    def __init__(self, plan: Plan) -> None:
        self.plan, state = plan, plan.state
        self.walls: list[WallBounce] = []
        self.collision: Collision | None = None
        self.friction: Friction | None = None

        self.outline = outlined(plan)
        self.shaped = self.outline | plan.has(Radius)
        self.small = (
            (self.shaped & state.moves).sum() <= MOST_EXACT_SHAPES
            and state.moves.sum() <= MOST_EXACT_BODIES
            and not plan.crowded
        )
        spins = state.spins if len(state.spins) else np.zeros_like(state.moves)
        self.spinners = spins & self.shaped
        self.uniform = plan.uniform and not (plan.torqued & spins).any()
        self.parts: Parts | None = None
        plan.later(Stage.FORCES, self.build)
        plan.later(Stage.CONTACTS, self.install)

    def twists(self, rows: Flags) -> None:
        """Lasting contacts may twist these rows, so in a small scene the integrator turns them."""
        if self.small:
            self.plan.torqued |= rows & self.spinners

    def join(self, system: object, rows: Flags) -> None:
        self.plan.acts_on(system, np.flatnonzero(rows), Material)
        self.twists(self.outline)

    def build(self) -> None:
        plan, walls = self.plan, list_walls(self.walls)
        bodies = build_state(plan, walls, self.collision, self.friction)
        plan.warnings += self.doubts(bodies)
        if not (len(bodies.movers) and (walls or self.collision) and Velocity in plan.handled):
            return
        self.require_masses()
        require_room(plan, bodies, walls)
        if self.collision and plan.constraints:
            require_long_links(plan, bodies)
        plan.add_time_scale("Contacts", lambda: crossing_time(plan, bodies, walls), stiff=False)
        # Only the joints have added a constraint by now.
        uniform = self.uniform and not plan.constraints
        if self.small and plan.state.spins.any():  # held flights need the rotation's wrapper
            plan.uniform = False
        self.parts = Parts(plan, bodies, self.collision is not None, self.small, uniform)

    def install(self) -> None:
        if self.parts:
            self.parts.install()

    def require_masses(self) -> None:
        plan = self.plan
        colliding = np.flatnonzero(self.shaped & (plan.state.moves | self.spinners))
        if self.collision and len(colliding) > 1:
            plan.require_mass(self.collision, colliding)
        twisted = self.spinners & (self.outline | (self.friction is not None))
        plan.require_mass(self.friction or self.collision or self.walls[0], np.flatnonzero(twisted))

    def doubts(self, bodies: Bodies) -> list[str]:
        plan, found = self.plan, []
        if not (self.walls or self.collision):
            found.append(
                "Friction acts only in contacts, and this world has none. Add WallBounce(...) for "
                "a floor, or Collision(). For air resistance, use Drag."
            )
        if not self.friction and (bodies.material[:, (KINETIC, STATIC)] > 0).any():
            found.append(
                "A Material or WallBounce states a friction, but without a Friction system all "
                "contacts are smooth. Add one: World(..., Friction())."
            )
        ramps = plan.has(Segment) & ~plan.state.moves | self.outline & plan.has(Fixed)
        if self.walls and not self.collision and ramps.any():
            found.append(
                f"Bodies will pass through {plan.entity(int(ramps.argmax()))}, since WallBounce "
                "makes only its own walls solid. Add Collision() to the world."
            )
        if any(not list_walls([system]) for system in self.walls):
            found.append("WallBounce has no walls. Give it some, as in WallBounce(bottom=0).")
        return found


def crossing_time(plan: Plan, bodies: Bodies, walls: list[Wall]) -> float:
    """A time scale that gives the default step no more than a few crossings of the scene."""
    places, speeds = plan.state.position, plan.state.velocity[bodies.movers]
    solid = bodies.mobile[: len(places)] | (bodies.bound[: len(places)] > 0)
    reach = bodies.bound[: len(places), None][solid]
    low, high = (places[solid] - reach).min(axis=0), (places[solid] + reach).max(axis=0)
    for wall in walls:
        low[wall.axis] = min(low[wall.axis], wall.place)
        high[wall.axis] = max(high[wall.axis], wall.place)
    width, speed = float((high - low).max()), float(np.abs(speeds).max())
    return STEPS_PER_TIME_SCALE * MOST_CROSSINGS * width / speed if speed else math.inf


def require_room(plan: Plan, bodies: Bodies, walls: list[Wall]) -> None:
    for low, high in pairwise(walls):
        if low.axis == high.axis:
            width, radius = high.place - low.place, bodies.radius[bodies.movers]
            for row in bodies.movers[2 * radius * (1 - TOUCH) > width]:
                raise SceneError(
                    f"{plan.entity(row)} does not fit between the walls at {low.place:g} and "
                    f"{high.place:g}. Move them apart, or make its Radius smaller."
                )


def require_long_links(plan: Plan, bodies: Bodies) -> None:
    """A Rod may keep two balls touching. A Rope may not: any tension would fit that."""
    pivoted = pivoted_pairs(plan)
    links: list[tuple[int, Rod | Rope]] = [*plan.components(Rod), *plan.components(Rope)]
    for _, link in links:
        rows = [plan.row(end) for end in (link.a, link.b) if isinstance(end, Entity)]
        balls = len(set(rows)) == 2 and bodies.radius[rows].all() and bodies.mobile[rows].any()
        if not balls or tuple(rows) in pivoted:
            continue
        least = bodies.radius[rows].sum() - math.hypot(*link.at_a) - math.hypot(*link.at_b)
        is_rope = isinstance(link, Rope)
        if (link.length or 0.0) < least * (1 + MISFIT if is_rope else 1 - MISFIT):
            raise SceneError(
                f"A {type(link).__name__} of length {link.length:.7g} is too short for {link.a} "
                f"and {link.b}, which touch at {least:.7g}. Make it longer, or their Radius "
                "smaller." + (" To keep them touching, use a Rod." if is_rope else "")
            )
