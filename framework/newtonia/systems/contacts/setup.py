"""What the three contact systems share while a plan is made: their settings, read as one."""

import functools
import math
from typing import Any, Protocol

import numpy as np

from newtonia.components.drives import Conveyor
from newtonia.components.layers import Layer, Sensor
from newtonia.components.links import Rod, Rope
from newtonia.components.matter import Material, Radius
from newtonia.components.motion import Velocity
from newtonia.components.shapes import Segment
from newtonia.components.tracks import Curve, Polyline
from newtonia.core.ecs.entity import Entity, id_of
from newtonia.core.jit import Flags
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.share import NORMAL_FORCE
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state_arrays import is_held
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.layers import Layers, read_layers
from newtonia.systems.collision.shapes import Wall, are_non_spherical, place_walls, read_colliders
from newtonia.systems.contacts.build import add_contacts, excluded_pairs
from newtonia.systems.contacts.checks import (
    crossing_time,
    require_long_links,
    require_room,
    require_spread,
)
from newtonia.systems.contacts.rows import unknowns_of
from newtonia.systems.contacts.sensors import add_sensors
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.laws.materials import KINETIC, STATIC, Materials, Stated, read_materials
from newtonia.systems.link_ends import may_overlap
from newtonia.systems.rotation.system import radian_time

SIDES = ("left", "right", "bottom", "top", "back", "front")  # the low and high end of each axis

SMOOTH = (
    "A Material or WallBounce states a friction, but without a Friction system all contacts are "
    "smooth. Add one: World(..., Friction())."
)


class Solid(Protocol):
    restitution: float


class Walls(Solid, Protocol):
    friction: float | None


class Roughness(Protocol):
    kinetic: float
    static: float | None
    rolling: float
    spinning: float


class Found:
    """For `plan.shared`: what the contacts have made of the scene, for those who ask about it."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.colliders: Colliders | None = None
        self.layers = Layers()

    def passes(self, a: Entity, b: Entity) -> bool:
        """Whether a joint or a user's law lets these two overlap."""
        plan = self.plan
        ids = sorted([id_of(a), id_of(b)])
        if kept := plan.kept.get("refusals.verdicts"):
            refusals: Any = kept.record
            if [*ids, 0] in refusals.verdicts[: refusals.count].tolist():
                return True
        return bool(plan.store.links_to(a)) and (plan.row(a), plan.row(b)) in self.joined

    @functools.cached_property
    def joined(self) -> set[tuple[int, int]]:
        return excluded_pairs(self.plan)


class Setup:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        state = plan.state
        self.walls: list[Walls] = []
        self.collision: Solid | None = None
        self.friction: Roughness | None = None
        self.non_spherical = are_non_spherical(plan)
        self.shaped = self.non_spherical | plan.has(Radius)
        self.spinners = self.shaped & (state.spins if len(state.spins) else False)
        if self.non_spherical.any() or plan.has(Conveyor).any():
            plan.orient()
        belts = plan.values(Conveyor)
        plan.restless |= (is_running := bool(belts.any()))
        plan.upkeep.follow_wholly([Conveyor], lambda _: bool(belts.any()) == is_running)
        plan.later(Stage.FORCES, self.build)
        plan.shared(Assembly)

    def join(self, system: object, rows: Flags) -> None:
        self.plan.acts_on_any(system, rows, Material)
        self.plan.state.twisted |= self.twisted()

    def twisted(self) -> Flags:
        return self.spinners & (self.non_spherical | (self.friction is not None))

    def build(self) -> None:
        plan = self.plan
        innermost = self.innermost_walls()
        walls = list(innermost)
        colliders = read_colliders(plan, walls)
        materials = self.materials(list(innermost.values()))
        plan.warnings += self.warnings(materials) + self.shape_warnings(colliders)
        if not self.friction:
            plan.upkeep.follow_wholly(
                [Material], lambda _: SMOOTH in plan.warned or not states_friction(plan)
            )
        plan.shared(Found).colliders = colliders
        if self.collision:
            plan.handled.update((Layer, Sensor))
            plan.shared(Found).layers = plan.shared(read_layers)
        if self.collision and plan.has(Sensor).any():
            add_sensors(plan, colliders)
        if not (len(colliders.movers) and (walls or self.collision) and Velocity in plan.handled):
            return
        self.require_masses()
        require_room(plan, colliders, walls)
        if self.collision and not plan.has(Layer).any():
            plan.measurements.append(lambda: require_spread(plan, colliders))
        if self.collision and plan.jointed.any():
            require_long_links(plan, colliders)
            plan.upkeep.follow(Rod, lambda _: require_long_links(plan, colliders))
            plan.upkeep.follow(Rope, lambda _: require_long_links(plan, colliders))
        plan.add_time_scale("Contacts", lambda: crossing_time(plan, colliders, walls), stiff=False)
        if (twisted := plan.census.keep_flags(self.twisted())).any():
            plan.add_time_scale(
                "RigidRotation",
                lambda: (
                    radian_time(plan.state, np.flatnonzero(twisted))
                    if plan.fixed_step
                    else math.inf
                ),
            )
        solid = list(innermost.values())

        def system_for(name: str, other: int) -> object:
            is_normal = name == NORMAL_FORCE
            return (solid[other] if other < 0 else self.collision) if is_normal else self.friction

        def update() -> bool:
            now = self.innermost_walls()
            unknowns = unknowns_of(materials)
            self.write_settings(materials, list(now.values()))
            walls[:] = now
            place_walls(colliders, walls)
            require_room(plan, colliders, walls)
            is_warned = self.friction or SMOOTH in plan.warned or not any(w.friction for w in solid)
            return (
                bool(is_warned)
                and unknowns == unknowns_of(materials)
                and list(now.values()) == solid
            )

        add_contacts(plan, colliders, materials, self.collision is not None, system_for)
        for system in (self.collision, self.friction, *self.walls):
            names = ("restitution", "kinetic", "static", "rolling", "spinning", "friction", *SIDES)
            plan.upkeep.follow_settings(system, names, update)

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
        plan = self.plan
        count = len(plan.state.ids) + len(walls)
        materials = Materials(stated=np.zeros((count, 3)), bounce=np.zeros(count))
        self.write_settings(materials, walls)
        has_one = plan.census.keep_flags(plan.has(Material))
        stated = Stated(materials=materials, has_one=has_one, column=plan.values(Material))
        plan.upkeep.derive(plan.bind(read_materials, stated), Material)
        return materials

    def write_settings(self, materials: Materials, walls: list[Walls]) -> None:
        friction = self.friction
        materials.bounce[:] = self.collision.restitution if self.collision else 0.0
        for k, wall in enumerate(walls, -len(walls)):
            roughness = math.nan if wall.friction is None else wall.friction
            materials.stated[k] = math.nan, roughness, roughness
            materials.bounce[k] = wall.restitution
        if friction:
            materials.rough = True
            materials.kinetic = friction.kinetic
            materials.static = max(friction.kinetic, friction.static or 0.0)
            materials.rolling = friction.rolling
            materials.spinning = friction.spinning

    def require_masses(self) -> None:
        plan = self.plan
        colliding = self.shaped & (plan.state.moves | self.spinners) & ~plan.has(Sensor)
        if (
            self.collision
            and not plan.state.mass[colliding].all()
            and plan.census.are_more(colliding, 1)
        ):
            plan.require_mass(self.collision, np.flatnonzero(colliding))
        system = self.friction or self.collision or self.walls[0]
        plan.require_mass(system, np.flatnonzero(self.twisted()))

    def tracks(self) -> Flags:
        """The curves and polylines that no link, such as a `Wire`, is joined to."""
        found = self.plan.has(Curve) | self.plan.has(Polyline)
        if found.any():
            found[[row for pair in may_overlap(self.plan) for row in pair]] = False
        return found

    def shape_warnings(self, colliders: Colliders) -> list[str]:
        plan = self.plan
        found = []
        if self.collision and len(colliders.movers) > 1 and not self.shaped.any():
            found.append(
                "Collision has nothing to act on, since nothing has a shape, and points pass "
                "through each other. Give the bodies a Radius, a Box or another shape."
            )
        if self.collision:
            for row in np.flatnonzero(self.tracks() & ~colliders.is_track)[:1]:
                found.append(
                    f"The track of {plan.entity(row)} leaves its x-y plane, so nothing hits it. "
                    "Thread a body on it with a Wire, or give its points as (x, y)."
                )
        return found

    def warnings(self, materials: Materials) -> list[str]:
        plan = self.plan
        found = []
        if not (self.walls or self.collision):
            found.append(
                "Friction acts only in contacts, and this world has none. Add WallBounce(...) for "
                "a floor, or Collision(). For air resistance, use Drag. A Rope, a Wire and a "
                "Constraint each have a `friction` of their own."
            )
        if not self.friction and (materials.stated[:, (KINETIC, STATIC)] > 0).any():
            found.append(SMOOTH)
        for row in np.flatnonzero(plan.has(Conveyor) & ~self.shaped)[:1]:
            found.append(
                f"The Conveyor of {plan.entity(row)} has no surface to run. Give it a shape, such "
                "as a Box or a Segment."
            )
        ramps = (plan.has(Segment) | self.tracks()) & ~plan.state.moves
        ramps |= self.non_spherical & is_held(plan.store)
        if self.walls and not self.collision and ramps.any():
            found.append(
                f"Bodies will pass through {plan.entity(int(ramps.argmax()))}, since WallBounce "
                "makes only its own walls solid. Add Collision() to the world."
            )
        if any(all(getattr(system, side) is None for side in SIDES) for system in self.walls):
            found.append("WallBounce has no walls. Give it some, as in WallBounce(bottom=0).")
        return found


def states_friction(plan: Plan) -> bool:
    return bool((plan.values(Material)[:, KINETIC:] > 0).any())
