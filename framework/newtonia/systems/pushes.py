"""Applied forces, whose work is supplied to the world."""

from collections.abc import Collection, Iterator
from typing import ClassVar

import numpy as np

from newtonia.components.frames import CENTRE, world_point
from newtonia.components.pushes import Push
from newtonia.core.base.checks import vector
from newtonia.core.jit import Flags, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import add_to, cross, dot, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.share import Share
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State, selected_rows
from newtonia.core.world.system import System, settings
from newtonia.systems.driving.feedback import add_feedback, reads_world
from newtonia.systems.driving.polynomials import Polynomials, evaluate
from newtonia.systems.driving.schedule import Schedule
from newtonia.systems.link_ends import listed_by_owner

CONSTANT = -1  # in place of a polynomial


class PushTable(Record):
    polynomials: Polynomials = Record.blank()
    polynomial: Ints = Record.blank()  # the first of three
    constant: Vectors = Record.blank()
    at: Vectors = Record.blank()
    turns: Flags = Record.blank()
    force: Vectors = Record.blank()  # as last found, in the world's frame
    # The body in row i has the pushes listed[first[i]:first[i + 1]].
    first: Ints = Record.blank()
    listed: Ints = Record.blank()


@kernel
def apply_pushes(pushes: PushTable, state: State) -> None:
    for i in selected_rows(state):
        for k in pushes.listed[pushes.first[i] : pushes.first[i + 1]]:
            force = force_now(pushes, state, k)
            if pushes.turns[k]:
                force = to_world(state.orientation, i, force)
            put(pushes.force, k, force)
            if state.moves[i]:
                add_to(state.acceleration, i, force * state.inverse_mass[i])
                state.supply += dot(force, row(state.velocity, i))
            if is_spinning(state, i):
                torque = cross(to_world(state.orientation, i, row(pushes.at, k)), force)
                add_to(state.torque, i, torque)
                state.supply += dot(torque, spin_of(state, i))


@kernel(inline=True)
def force_now(pushes: PushTable, state: State, k: int) -> Vec:
    first = pushes.polynomial[k]
    if first == CONSTANT:
        return row(pushes.constant, k)
    x = evaluate(pushes.polynomials, first, state.time)[0]
    y = evaluate(pushes.polynomials, first + 1, state.time)[0]
    z = evaluate(pushes.polynomials, first + 2, state.time)[0]
    return Vec(x, y, z)


@settings
class Pushes(System):
    """Makes every `Push` act."""

    _stage: ClassVar[Stage] = Stage.FORCES
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        plan.acts_on_any(self, plan.has(Push), Push)
        if not plan.has(Push).any():
            return
        loader = Loader(plan, self)
        hook = plan.bind(apply_pushes, loader.table)
        plan.add_force("Pushes", hook, local=True, uses_velocity=True, itemised=True)
        plan.upkeep.follow_wholly([Push], loader.reload)
        plan.reactions.append(loader.shares)


def needs_orientation(push: Push) -> bool:
    return push.turns or any(push.at or CENTRE)


class Loader:
    """Fills the table, and again when a push comes, goes or is edited."""

    def __init__(self, plan: Plan, system: Pushes) -> None:
        self.plan = plan
        self.system = system
        self.table = PushTable()
        self.functions: dict[int, tuple[object, int]] = {}  # by row, each with its polynomial
        self.oriented: set[int] = set()  # the bodies whose turning the integrator follows
        for own_row, push in plan.components(Push):
            if callable(push.force):
                self.functions[own_row] = push.force, self.add_function(push)
                plan.upkeep.pin([own_row])
            if needs_orientation(push):
                self.oriented.add(plan.row(push.body))
        if self.oriented:
            plan.orient()
            plan.torqued[list(self.oriented)] = True
            plan.upkeep.pin(list(self.oriented))
        self.fill()

    def add_function(self, push: Push) -> int:
        label = f"The force of the Push on {push.body}"
        schedule = self.plan.shared(Schedule)
        self.table.polynomials = schedule.polynomials
        if reads_world(self.plan, push.force):
            return add_feedback(self.plan, push.force, label, vector)
        return schedule.add(push.force, vector, label)

    def fill(self) -> None:
        plan = self.plan
        table = self.table
        self.rows = plan.rows(Push).tolist()
        pushes = [plan.entity(own_row)[Push] for own_row in self.rows]
        self.bodies = [plan.row(push.body) for push in pushes]
        bodies = np.array(self.bodies, np.int64)
        plan.require_mass(self.system, bodies)
        table.first, table.listed = listed_by_owner(bodies, len(plan.state.ids))
        found = (self.functions.get(own_row, (None, CONSTANT)) for own_row in self.rows)
        table.polynomial = np.array([polynomial for _, polynomial in found], np.int64)
        table.constant, table.at, table.force = np.zeros((3, len(pushes), 3))
        table.turns = np.zeros(len(pushes), np.bool_)
        self.place = {own_row: k for k, own_row in enumerate(self.rows)}
        for k, push in enumerate(pushes):
            self.write(k, push)

    def write(self, k: int, push: Push) -> None:
        self.table.constant[k] = CENTRE if callable(push.force) else push.force
        self.table.at[k] = push.at or CENTRE
        self.table.turns[k] = push.turns

    def reload(self, changed: Collection[int]) -> bool:
        plan = self.plan
        is_there = plan.has(Push)
        is_same_list = True
        for own_row in changed:
            k = self.place.get(own_row)
            if not is_there[own_row]:
                is_same_list &= k is None
                continue
            push = plan.entity(own_row)[Push]
            if not self.can_follow(own_row, push):
                return False
            if k is not None and self.bodies[k] == plan.row(push.body):
                self.write(k, push)
            else:
                is_same_list = False
        if not is_same_list:
            self.fill()
        return True

    def can_follow(self, own_row: int, push: Push) -> bool:
        function, _ = self.functions.get(own_row, (None, CONSTANT))
        if function is not (push.force if callable(push.force) else None):
            return False
        return not needs_orientation(push) or self.plan.row(push.body) in self.oriented

    def shares(self, body: int) -> Iterator[Share]:
        table = self.table
        for k in table.listed[table.first[body] : table.first[body + 1]].tolist():
            entity = self.plan.entity(self.rows[k])
            push = entity[Push]
            point = np.array(world_point(push.body, push.at or CENTRE))
            force = table.force[k].copy()
            torque = np.cross(point - self.plan.state.position[body], force)
            yield Share("Push", force, torque, (self.system, entity), point)
