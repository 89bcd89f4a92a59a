"""`LinkForce`: the base of a user's force along a link."""

import math
from typing import Any, ClassVar

import numpy as np

from newtonia.core.jit import Flags, Floats, Hook, Ints, Record, Table, Vec, call, kernel
from newtonia.core.numerics.images import nearest_image
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.core.plan.system_checks import require_method
from newtonia.core.run.settings_watch import fields_of
from newtonia.systems import springs
from newtonia.systems.link_ends import FIXED_POINT, end_velocity, locate
from newtonia.systems.springs import SpringTable, holds, pull_end
from newtonia.systems.user_forces import results
from newtonia.systems.user_forces.bodies import Selection, read_only
from newtonia.systems.user_forces.bytecode import uses_time
from newtonia.systems.user_forces.class_checks import link_kind_of, require_one_way_to_book
from newtonia.systems.user_forces.plugin import Plugin
from newtonia.systems.user_forces.time_scale import report_time_scale
from newtonia.systems.user_forces.varying_potential import book_changes
from newtonia.systems.user_forces.watching import watch_methods


class LinkForce(Plugin):
    """A force of your own along each link that has all it `requires`, of which one is a `Link`.

        tension(self, links, time)     (N,); positive pulls
        potential(self, links, time)   (N,); joins `energy(world).potential`
        time_scale(self, links)        the shortest time in which it changes the motion

    `links` has `.length`, the `.speed` at which that grows, and the link's components, named as on
    a Force's `bodies`. With no potential its work is supplied, or dissipated if `dissipative`.
    """

    dissipative: ClassVar[bool] = False

    _methods: ClassVar[dict[str, str]] = {
        "tension": "links, time",
        "potential": "links, time",
        "time_scale": "links",
    }

    def _known_methods(self) -> dict[str, str]:
        return super()._known_methods() | self._methods

    def _known_options(self) -> tuple[str, ...]:
        return (*super()._known_options(), "dissipative")

    def _check_definition(self) -> None:
        super()._check_definition()
        link_kind_of(self)
        for method, parameters in self._methods.items():
            if method == "tension" or hasattr(self, method):
                require_method(self, method, parameters)
        require_one_way_to_book(self)

    def _prepare(self, plan: Plan) -> None:
        super()._prepare(plan)
        if not len(rows := self._rows(plan, plan.has())):
            return
        tensions = tensions_of(self, plan, rows)
        selection = self._select_links(plan, rows, tensions)
        find = self._call("tension", selection, tensions.values, results.store_tensions)
        push = Hook.chain([selection.refresh, find, plan.bind(apply_tensions, tensions)])
        bodies = tensions.table.ends.body.reshape(-1, 2)[tensions.links]
        report_time_scale(self, selection, push, np.unique(bodies[bodies != FIXED_POINT]))
        watch_methods(self, ["tension"], selection, push, np.unique(bodies[bodies != FIXED_POINT]))
        potential = None
        if hasattr(self, "potential"):
            potential = self._potential(selection, tensions, bodies)
            if uses_time(self, "potential"):
                push = Hook.chain([push, book_changes(plan, potential)])
        else:
            plan.powers.append(plan.bind(book_tensions, tensions))
        reads_speed = selection.is_motion_read
        plan.add_force(
            type(self).__name__, push, potential, uses_velocity=reads_speed, itemised=True
        )
        plan.reactions.append(lambda body: self._shares(plan, tensions, body))
        plan.upkeep.follow_settings(self, fields_of(self).keys() - {"dissipative"}, lambda: None)

    def _select_links(self, plan: Plan, rows: Ints, tensions: "Tensions") -> Selection:
        moving = {"length": read_only(tensions.length), "speed": read_only(tensions.speed)}
        measure = plan.bind(measure_links, tensions)
        call(measure, plan.state)
        return self._select(plan, rows, list(self._methods), given=(moving, measure))

    def _potential(self, selection: Selection, tensions: "Tensions", bodies: Ints) -> Hook:
        plan = selection.plan
        find = self._call("potential", selection, tensions.energies, results.store_energies)
        total = Hook.chain([selection.refresh, find, plan.bind(add_energies, tensions)])

        def energy_on(marked: Flags) -> float:
            call(total, plan.state)
            return float(
                tensions.energies[(marked[bodies] & (bodies != FIXED_POINT)).any(axis=1)].sum()
            )

        plan.potentials.append(energy_on)
        return total

    def _shares(self, plan: Plan, tensions: "Tensions", body: int) -> Any:
        own = np.zeros(len(tensions.table.rows))
        own[tensions.links] = tensions.parts[tensions.part, tensions.links]
        return springs.shares(plan, tensions.table, self, body, own)


class Tensions(Record):
    """One force's. Several may act along the links of one table."""

    number: int  # among the plan's forces
    table: SpringTable
    links: Ints  # its own among those
    parts: Table  # a row of tensions for each force
    part: int
    length: Floats
    speed: Floats
    values: Floats
    energies: Floats
    dissipative: bool


class Tables(dict[type, tuple[SpringTable, Table]]):
    """For `plan.shared`: the table of each kind of link, and the parts of its tensions."""

    def __init__(self, _: Plan) -> None:
        super().__init__()


def tensions_of(force: LinkForce, plan: Plan, rows: Ints) -> Tensions:
    kind = link_kind_of(force)
    forces = [s for s in plan.systems if isinstance(s, LinkForce) and link_kind_of(s) is kind]
    tables = plan.shared(Tables)
    if kind not in tables:
        table = SpringTable()
        springs.Loader(plan, force, table, kind)
        springs.add_gauges(plan, table, kind)
        springs.offer_readings(plan, table, kind)
        plan.upkeep.pin(table.rows)
        tables[kind] = table, np.zeros((len(forces), len(table.rows)))
    table, parts = tables[kind]
    length, speed, values, energies = np.zeros((4, len(rows)))
    return Tensions(
        number=len(plan.forces),
        table=table,
        links=table.rows.searchsorted(rows),
        parts=parts,
        part=[system is force for system in forces].index(True),
        length=length,
        speed=speed,
        values=values,
        energies=energies,
        dissipative=force.dissipative,
    )


@kernel
def measure_links(tensions: Tensions, state: State) -> None:
    ends = tensions.table.ends
    for j, k in enumerate(tensions.links):
        apart = locate(ends, state, 2 * k + 1)[0] - locate(ends, state, 2 * k)[0]
        apart = nearest_image(state.cell, apart)
        length = norm(apart)
        put(tensions.table.along, k, apart * (1.0 / length) if length > 0.0 else Vec(0.0, 0.0, 0.0))
        tensions.length[j] = length
        tensions.speed[j] = stretching(tensions.table, state, k)


@kernel(inline=True)
def stretching(table: SpringTable, state: State, k: int) -> float:
    ends = table.ends
    first = end_velocity(ends, state, 2 * k, locate(ends, state, 2 * k)[1])
    second = end_velocity(ends, state, 2 * k + 1, locate(ends, state, 2 * k + 1)[1])
    return dot(second - first, row(table.along, k))


@kernel
def apply_tensions(tensions: Tensions, state: State) -> None:
    """A NaN flows on, since a trial step may only have overshot. A failed step tells."""
    table = tensions.table
    for j, k in enumerate(tensions.links):
        tension = tensions.values[j] if holds(table, state, k) else 0.0
        tensions.parts[tensions.part, k] = tension
        table.tension[k] = 0.0
        for part in range(len(tensions.parts)):
            table.tension[k] += tensions.parts[part, k]
        force = tension * row(table.along, k)
        pull_end(table.ends, state, 2 * k, force, locate(table.ends, state, 2 * k)[1])
        pull_end(table.ends, state, 2 * k + 1, -force, locate(table.ends, state, 2 * k + 1)[1])
        if not math.isfinite(tension) and math.isfinite(tensions.length[j] + tensions.speed[j]):
            state.failed_force = tensions.number
            state.culprit = table.rows[k]


@kernel
def book_tensions(tensions: Tensions, state: State) -> None:
    power = 0.0
    for k in tensions.links:
        power -= tensions.parts[tensions.part, k] * stretching(tensions.table, state, k)
    if tensions.dissipative:
        state.dissipation -= power
    else:
        state.supply += power


@kernel
def add_energies(tensions: Tensions, state: State) -> float:
    total = 0.0
    for j, k in enumerate(tensions.links):
        total += tensions.energies[j] if holds(tensions.table, state, k) else 0.0
    return total
