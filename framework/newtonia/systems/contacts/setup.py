"""What the three contact systems share while a plan is made: their settings, read as one."""

import math
from typing import Protocol

import numpy as np

from newtonia.components.drives import Conveyor
from newtonia.components.matter import Material, Radius
from newtonia.components.motion import Velocity
from newtonia.components.shapes import Segment
from newtonia.components.tracks import Curve, Polyline
from newtonia.core.jit import Flags
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.share import NORMAL_FORCE
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state_arrays import is_held
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.shapes import Wall, outlined, read_colliders
from newtonia.systems.contacts.build import add_contacts
from newtonia.systems.contacts.checks import (
    crossing_time,
    require_long_links,
    require_room,
    require_spread,
)
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.laws.materials import KINETIC, STATIC, Materials
from newtonia.systems.link_ends import may_overlap
from newtonia.systems.rotation.system import radian_time

SIDES = ("left", "right", "bottom", "top", "back", "front")  # the low and high end of each axis


class Solid(Protocol):
    restitution: float


class Walls(Solid, Protocol):
    friction: float | None


class Roughness(Protocol):
    kinetic: float
    static: float | None
    rolling: float


class Setup:
    def __init__(self, plan: Plan) -> None:
        self.plan, state = plan, plan.state
        self.walls: list[Walls] = []
        self.collision: Solid | None = None
        self.friction: Roughness | None = None
        self.outline = outlined(plan)
        self.shaped = self.outline | plan.has(Radius)
        self.spinners = self.shaped & (state.spins if len(state.spins) else False)
        if self.outline.any() or plan.has(Conveyor).any():
            plan.orient()
        plan.restless |= bool(plan.values(Conveyor).any())
        plan.later(Stage.FORCES, self.build)
        plan.shared(Assembly)

    def join(self, system: object, rows: Flags) -> None:
        self.plan.acts_on(system, np.flatnonzero(rows), Material)
        self.plan.state.twisted |= self.twisted()

    def twisted(self) -> Flags:
        return self.spinners & (self.outline | (self.friction is not None))

    def build(self) -> None:
        plan, innermost = self.plan, self.innermost_walls()
        walls = list(innermost)
        colliders, materials = read_colliders(plan, walls), self.materials(list(innermost.values()))
        plan.warnings += self.warnings(materials) + self.shape_warnings(colliders)
        if not (len(colliders.movers) and (walls or self.collision) and Velocity in plan.handled):
            return
        self.require_masses()
        require_room(plan, colliders, walls)
        if self.collision:
            require_spread(plan, colliders)
        if self.collision and plan.jointed.any():
            require_long_links(plan, colliders)
        plan.add_time_scale("Contacts", lambda: crossing_time(plan, colliders, walls), stiff=False)
        if len(twisted := np.flatnonzero(self.twisted())):
            plan.add_time_scale(
                "RigidRotation",
                lambda: radian_time(plan.state, twisted) if plan.fixed_step else math.inf,
            )
        solid = list(innermost.values())

        def system_for(name: str, other: int) -> object:
            is_normal = name == NORMAL_FORCE
            return (solid[other] if other < 0 else self.collision) if is_normal else self.friction

        add_contacts(plan, colliders, materials, self.collision is not None, system_for)
        for system in (self.collision, self.friction, *self.walls):
            names = ("restitution", "kinetic", "static", "rolling", "friction")
            plan.follow_settings(system, names, lambda: self.update(materials))

    def update(self, materials: Materials) -> bool:
        new = self.materials(list(self.innermost_walls().values()))
        has_same_rows = bool(new.rolling) == bool(materials.rolling)
        materials.stated[:], materials.bounce[:] = new.stated, new.bounce
        materials.kinetic, materials.static, materials.rolling = (
            new.kinetic,
            new.static,
            new.rolling,
        )
        return has_same_rows

    def innermost_walls(self) -> dict[Wall, Walls]:
        """On each side, with its system. The order of the systems does not matter."""
        walls = {}
        for index, side in enumerate(SIDES):
            sign = -1 if index % 2 else 1
            if given := [system for system in self.walls if getattr(system, side) is not None]:
                inner = max(given, key=lambda s: (sign * getattr(s, side), -s.restitution))
                walls[Wall(index // 2, sign, getattr(inner, side))] = inner
        return walls

    def materials(self, walls: list[Walls]) -> Materials:
        plan, friction = self.plan, self.friction
        of_bodies = np.where(plan.has(Material)[:, None], plan.values(Material), math.nan)
        of_walls = np.array([(None, wall.friction, None) for wall in walls], float).reshape(-1, 3)
        stated = np.concatenate([of_bodies, of_walls])
        stated[:, STATIC] = np.fmax(stated[:, STATIC], stated[:, KINETIC])
        bounce = np.full(len(of_bodies), self.collision.restitution if self.collision else 0.0)
        return Materials(
            stated=stated,
            bounce=np.append(bounce, [wall.restitution for wall in walls]),
            rough=friction is not None,
            kinetic=friction.kinetic if friction else 0.0,
            static=max(friction.kinetic, friction.static or 0.0) if friction else 0.0,
            rolling=friction.rolling if friction else 0.0,
        )

    def require_masses(self) -> None:
        plan = self.plan
        colliding = np.flatnonzero(self.shaped & (plan.state.moves | self.spinners))
        if self.collision and len(colliding) > 1:
            plan.require_mass(self.collision, colliding)
        system = self.friction or self.collision or self.walls[0]
        plan.require_mass(system, np.flatnonzero(self.twisted()))

    def tracks(self) -> Flags:
        """The curves and polylines that no link, such as a `Wire`, is joined to."""
        found = self.plan.has(Curve) | self.plan.has(Polyline)
        if found.any():
            found[[row for pair in may_overlap(self.plan) for row in pair]] = False
        return found

    def shape_warnings(self, colliders: Colliders) -> list[str]:
        plan, found = self.plan, []
        if self.collision and len(colliders.movers) > 1 and not self.shaped.any():
            found.append(
                "Collision has nothing to act on, since nothing has a shape, and points pass "
                "through each other. Give the bodies a Radius, a Box or another shape."
            )
        for row in (
            np.flatnonzero(self.tracks() & ~colliders.is_track)[:1] if self.collision else ()
        ):
            found.append(
                f"The track of {plan.entity(row)} leaves its x-y plane, so nothing hits it. "
                "Thread a body on it with a Wire, or give its points as (x, y)."
            )
        return found

    def warnings(self, materials: Materials) -> list[str]:
        plan, found = self.plan, []
        if not (self.walls or self.collision):
            found.append(
                "Friction acts only in contacts, and this world has none. Add WallBounce(...) for "
                "a floor, or Collision(). For air resistance, use Drag."
            )
        if not self.friction and (materials.stated[:, (KINETIC, STATIC)] > 0).any():
            found.append(
                "A Material or WallBounce states a friction, but without a Friction system all "
                "contacts are smooth. Add one: World(..., Friction())."
            )
        for row in np.flatnonzero(plan.has(Conveyor) & ~self.shaped)[:1]:
            found.append(
                f"The Conveyor of {plan.entity(row)} has no surface to run. Give it a shape, such "
                "as a Box or a Segment."
            )
        ramps = (plan.has(Segment) | self.tracks()) & ~plan.state.moves | self.outline & is_held(
            plan.store
        )
        if self.walls and not self.collision and ramps.any():
            found.append(
                f"Bodies will pass through {plan.entity(int(ramps.argmax()))}, since WallBounce "
                "makes only its own walls solid. Add Collision() to the world."
            )
        if any(all(getattr(system, side) is None for side in SIDES) for system in self.walls):
            found.append("WallBounce has no walls. Give it some, as in WallBounce(bottom=0).")
        return found
