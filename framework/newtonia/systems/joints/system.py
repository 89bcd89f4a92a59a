"""The system that holds rods, ropes and the joints of machines, and runs their motors."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from newtonia.components.drives import Breakable, Motor
from newtonia.components.joints import Gear, Hinge, Slider, Weld
from newtonia.components.links import LINKS, Pivot, Rod, Rope, anchors_of
from newtonia.components.wire import Wire
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.systems.joints.adjusting import follow_links
from newtonia.systems.joints.bodies import can_turn
from newtonia.systems.joints.gear import describe_gear
from newtonia.systems.joints.hinge import describe_hinge
from newtonia.systems.joints.joint import Description
from newtonia.systems.joints.linkage import Linkage, owner_of
from newtonia.systems.joints.motor import add_motor
from newtonia.systems.joints.pegs import PEGS
from newtonia.systems.joints.pivot import describe_pivot
from newtonia.systems.joints.readings import Described
from newtonia.systems.joints.rod import describe_rod
from newtonia.systems.joints.rope import describe_rope
from newtonia.systems.joints.slider import describe_slider
from newtonia.systems.joints.weld import describe_weld
from newtonia.systems.joints.wire import Wires, describe_wire
from newtonia.systems.rotation.system import RigidRotation

KINDS: dict[type, Callable[[Plan, Any], Description]] = {
    Rod: describe_rod,
    Rope: describe_rope,
    Pivot: describe_pivot,
    Hinge: describe_hinge,
    Slider: describe_slider,
    Weld: describe_weld,
    Gear: describe_gear,
    Wire: describe_wire,
}
DRIVABLE = (Hinge, Slider, Rod, Rope)
ADJUSTABLE = (Hinge, Slider, Rod, Rope, Gear)  # those with numbers that can be edited


@settings
class Joints(System):
    """Makes every link but a `Spring` hold, and runs each `Motor`."""

    _stage: ClassVar[Stage] = Stage.JOINTS
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        rows = np.concatenate([plan.rows(kind) for kind in KINDS])
        plan.acts_on(self, np.unique(rows), *KINDS, Motor)
        require_links(plan)
        if not len(rows):
            return
        links = []
        motors = {plan.entity(row) for row in plan.rows(Motor)}
        plain: dict[Entity, Description] = {}
        for kind, describe in KINDS.items():
            for entity, link in plan.store.query((kind,)):
                found = describe(plan, link)
                plain[entity] = found
                if entity in motors and kind in DRIVABLE:
                    require_freedom(plan, link, found)
                    found = add_motor(plan, entity, link, found, owner_of(plan, found))
                links.append(Described(entity, link, found, self))
                plan.upkeep.pin([plan.row(anchor) for anchor in anchors_of(link)])
        follow_links(plan, {kind: KINDS[kind] for kind in ADJUSTABLE}, plain)
        plan.shared(Linkage).add(links)
        if any(isinstance(link.link, Rope) and link.link.catches for link in links):
            plan.shared(Linkage).extensions.append(PEGS)
        if plan.has(Wire).any():
            plan.shared(Linkage).extensions.append(plan.shared(Wires).extension())


def require_links(plan: Plan) -> None:
    drivable = sum(plan.has(kind).astype(int) for kind in DRIVABLE)
    for row in np.flatnonzero(plan.has(Motor) & (drivable != 1)).tolist():
        raise SceneError(
            f"The Motor of {plan.entity(row)} needs one Hinge, Slider, Rod or Rope on that same "
            "entity, as in `world.spawn(Hinge(wheel, at=(0, 0)), Motor(speed=10))`."
        )
    for row in np.flatnonzero(
        plan.has(Breakable) & ~np.any([plan.has(k) for k in LINKS], axis=0)
    ).tolist():
        raise SceneError(
            f"The Breakable of {plan.entity(row)} needs a link on that same entity, as in "
            "`world.spawn(Rope(bob, (0, 0)), Breakable(force=20))`."
        )


def require_freedom(plan: Plan, link: Any, found: Description) -> None:
    ends = [attachment.end for attachment in found.attachments]
    name = type(link).__name__
    spins = any(map(can_turn, ends)) and any(isinstance(s, RigidRotation) for s in plan.systems)
    if isinstance(link, Rope) and (found.parts[0].rows > 1 or link.catches):
        raise SceneError(
            f"A Motor cannot wind in the Rope of {link.a}, which has friction or pegs. Tie its end "
            "to a Driven body instead."
        )
    if isinstance(link, Hinge) and not spins:
        raise SceneError(
            f"A Motor cannot turn the Hinge of {link.a}. That body needs an Inertia, must not be "
            "Fixed or Driven, and needs RigidRotation() in its world."
        )
    if not (spins or plan.state.moves[owner_of(plan, found)]):
        raise SceneError(
            f"A Motor cannot move the {name} of {link.a}, since neither end is free to move. Give "
            "one a Velocity and a Mass."
        )
