"""The separate forces on one body: its free-body diagram, as numbers."""

from collections.abc import Iterable

import numpy as np

from newtonia.components.drives import Breakable
from newtonia.components.links import Link
from newtonia.core.base.errors import NotFound, SceneError
from newtonia.core.ecs.component import entity_of
from newtonia.core.ecs.entity import Entity, owner_of
from newtonia.core.jit import Floats, call
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.share import FRICTION_FORCE, NORMAL_FORCE, Share
from newtonia.core.world.access import simulation_of


class Forces:
    """The forces on a body at one instant. All are 3-vectors, and `[source]` is one share."""

    def __init__(self, body: Entity, shares: list[Share]) -> None:
        self._body = body
        self._shares = shares

    @property
    def net(self) -> Floats:
        """The sum of them all."""
        return total(share.force for share in self._shares)

    @property
    def torque(self) -> Floats:
        """About the body's centre."""
        return total(share.torque for share in self._shares)

    @property
    def normal(self) -> Floats:
        """The contacts' push across their surfaces."""
        return total(share.force for share in self._shares if share.name == NORMAL_FORCE)

    @property
    def friction(self) -> Floats:
        """Their pull along them."""
        return total(share.force for share in self._shares if share.name == FRICTION_FORCE)

    def __getitem__(self, source: object) -> Floats:
        """From a system or a class of system, from a link, or from a body that touches this one."""
        world = owner_of(self._body)
        source = entity_of(source) or source
        if isinstance(source, Entity):
            wanted: list[object] = [source] if owner_of(source) is world else []
        else:
            systems = simulation_of(world).systems
            kind = source if isinstance(source, type) else ()
            wanted = [system for system in systems if system is source or isinstance(system, kind)]
        if not wanted:
            raise NotFound(
                f"{getattr(source, '__name__', repr(source))} is no source of force in this world. "
                "Give one of its systems or that system's class, a link, or a touching body."
            )
        found = (s for s in self._shares if any(a is b for a in s.sources for b in wanted))
        return total(share.force for share in found)

    __iter__ = None  # or Python would iterate by trying forces[0]

    def __repr__(self) -> str:
        def line(name: str, force: Floats) -> str:
            return f"  {name}: ({', '.join(f'{part:.6g}' for part in force + 0.0)})"

        lines = [line(share.name, share.force) for share in self._shares if share.force.any()]
        return "\n".join([f"Forces on {self._body}", *lines, line("net", self.net)])


def total(vectors: Iterable[Floats]) -> Floats:
    return sum(vectors, np.zeros(3))


def require_body(body: object, call_name: str) -> Entity:
    if not isinstance(body, Entity):
        raise SceneError(f"{call_name} takes a body, as world.spawn returns it, not {body!r}.")
    if simulation_of(owner_of(body)).engine.evaluating:
        raise SceneError(
            f"{call_name}(body) follows from all the forces, so a force cannot read it."
        )
    return body


def forces(body: Entity) -> Forces:
    """The forces on a body now. On one that is fixed or driven, those of its links and contacts."""
    plan = simulation_of(owner_of(require_body(body, "forces"))).engine.ready()
    if plan.state.moves[row := plan.row(body)] and not plan.state.mass[row]:
        raise SceneError(f"{body} has no Mass, so it feels no force. Read `acceleration(body)`.")
    return Forces(body, shares_on(body))


def acceleration(body: Entity) -> Floats:
    """A body's acceleration now, as a 3-vector."""
    plan = simulation_of(owner_of(require_body(body, "acceleration"))).engine.evaluate_forces()
    state = plan.state
    row = plan.row(body)
    if state.moves[row]:
        return total(share.force for share in shares_on(body)) / (state.mass[row] or 1.0)
    return state.drive.acceleration[row].copy() if len(state.drive.driven) else np.zeros(3)


def shares_on(body: Entity) -> list[Share]:
    """One for each force, link and contact that acts. A test particle counts as a unit mass."""
    engine = simulation_of(owner_of(body)).engine
    plan = engine.evaluate_forces()
    row = plan.row(body)
    with engine.evaluation(plan):
        reactions = [share for reaction in plan.reactions for share in reaction(row)]
        shares = applied_shares(plan, row) + reactions
    return [share for share in shares if share.force.any() or share.torque.any()]


def applied_shares(plan: Plan, row: int) -> list[Share]:
    """Run each force alone."""
    state = plan.state
    shares = []
    spins = len(state.spins) > 0 and state.spins[row]
    state.fresh = False
    for force in plan.forces if state.moves[row] or spins else ():
        if not force.itemised:
            state.acceleration[row] = state.torque[row : row + 1] = 0.0
            call(force.push, state)
            push = state.acceleration[row] * state.moves[row] * (state.mass[row] or 1.0)
            torque = state.torque[row].copy() if spins else np.zeros(3)
            shares.append(Share(force.name, push, torque, (force.system,)))
    state.failed_force = -1
    return shares


def breakable_tensions(links: list[Entity]) -> Floats:
    """The tension of each of these links that can break, and zero for the others."""
    engine = simulation_of(owner_of(links[0])).engine
    plan = engine.evaluate_forces()
    with engine.evaluation(plan):
        found = plan.readouts[Link](0, "tension") if Link in plan.readouts else {}
        for link in (link for link in links if Breakable in link and link not in found):
            kinds = (kind for kind in plan.readouts if kind in link and issubclass(kind, Link))
            found[link] = sum(plan.readouts[kind](plan.row(link), "tension") for kind in kinds)
    return np.array([found.get(link, 0.0) for link in links])
