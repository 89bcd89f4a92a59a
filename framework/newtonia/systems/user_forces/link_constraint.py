"""`LinkConstraint`: the base of a user's condition between the two ends of a link.

Its derivatives are found as a `Constraint`'s are, on a copy of the ends. So each link's can be
moved by themselves, though several hold one body.
"""

import math
from typing import Any, ClassVar

import numpy as np

from newtonia.components.links import ends_of
from newtonia.core.base.checks import flag
from newtonia.core.base.errors import Fault, SceneError
from newtonia.core.jit import Floats, Hook, Ints, Record, Vec, Vectors, call, kernel
from newtonia.core.numerics.vectors import cross, dot, norm, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.core.plan.system_checks import require_method
from newtonia.systems.constraints.rows import EQUALITY, ONE_SIDED, Row, set_gradients
from newtonia.systems.driving.schedule import Schedule
from newtonia.systems.joints.joint import (
    PLUGIN,
    Attachment,
    Description,
    Extension,
    Kernels,
    Mechanism,
    Part,
    is_due,
)
from newtonia.systems.joints.linkage import Linkage
from newtonia.systems.joints.readings import Described
from newtonia.systems.link_ends import FIXED_POINT, Ends, end_motion, find_ends
from newtonia.systems.user_forces import differences
from newtonia.systems.user_forces.bodies import Selection, read_only
from newtonia.systems.user_forces.bytecode import names_used, uses_time
from newtonia.systems.user_forces.class_checks import link_kind_of
from newtonia.systems.user_forces.compiled import bind_compiled, runs_compiled
from newtonia.systems.user_forces.constraint import conditions, store_errors
from newtonia.systems.user_forces.differences import (
    NO_GRADIENT,
    NOT_FINITE,
    Surface,
    adapt_steps,
    differentiate,
    find_centre,
    find_gradient,
    power_of_two,
)
from newtonia.systems.user_forces.plugin import Plugin
from newtonia.systems.user_forces.python_calls import explain, label
from newtonia.systems.user_forces.tolerances import LONGEST_DIFFERENCE


class LinkConstraint(Plugin):
    """Holds each link that has all it `requires`, of which one is a `Link`, where its error is
    zero.

        error(self, a, b, links, time)   (N,), or (N, k) for several conditions

    `a` and `b` are like a Force's `bodies`, with a row for each link; their `.position` is that of
    its end. `links` has `.length`, and the link's components. If `one_sided`, the error is only
    kept from going below zero. It is solved together with joints and contacts.
    """

    one_sided: ClassVar[bool] = False

    def _known_methods(self) -> dict[str, str]:
        return super()._known_methods() | {"error": "a, b, links, time"}

    def _known_options(self) -> tuple[str, ...]:
        return (*super()._known_options(), "one_sided")

    def _check_definition(self) -> None:
        super()._check_definition()
        link_kind_of(self)
        flag(self.one_sided, f"{type(self).__name__}.one_sided")
        require_method(self, "error", "a, b, links, time")
        for name in {"velocity", "speed", "orientation", "angular_velocity"} & names_used(
            self, "error"
        ):
            raise SceneError(
                f"{type(self).__name__}.error reads the {name}, but a constraint depends only on "
                "the places of its ends and the time. Use a LinkForce, or a joint."
            )

    def _prepare(self, plan: Plan) -> None:
        super()._prepare(plan)
        if not len(rows := self._rows(plan, plan.has())):
            return
        links: list[Any] = [plan.entity(row)[link_kind_of(self)] for row in rows.tolist()]
        attached = [ends_of(link)[side] for side in range(2) for link in links]
        ties = build_ties(plan, find_ends(plan, self, attached))
        count = self._add_error(plan, rows, ties)
        linkage = plan.shared(Linkage)
        ties.first = linkage.reserve_numbers(len(rows) * count)
        linkage.add([self._describe(plan, rows, links, ties, k) for k in range(len(rows))])
        one_sided = self.one_sided
        plan.watches.append(lambda: self.one_sided != one_sided)
        # Each call is for all its links, so they are best advanced together.
        plan.local = plan.sparse = False

        def attach(mechanism: Mechanism) -> Ties:
            ties.mechanism = mechanism
            return ties

        linkage.extensions.append(Extension(Kernels(update_rows), attach))
        plan.shared(Schedule).on("begin", plan.bind(adapt_both, ties))
        for side, surface in enumerate((ties.on_a, ties.on_b)):
            plan.keep(f"link constraint {ties.first}.{side}", surface, "steps", "time_step")

    def _describe(
        self, plan: Plan, rows: Ints, links: list[Any], ties: "Ties", k: int
    ) -> Described:
        count = ties.on_a.count
        part = Part(PLUGIN, kind=ONE_SIDED if self.one_sided else EQUALITY)
        parts = [part._replace(second=ties.first + k * count + j) for j in range(count)]
        found = Description([Attachment(*end) for end in ends_of(links[k])], parts)
        return Described(plan.entity(rows[k]), links[k], found, self)

    def _add_error(self, plan: Plan, rows: Ints, ties: "Ties") -> int:
        """Gives how many conditions each link has."""
        copy = ties.copy
        call(plan.bind(copy_ends, ties), plan.state)
        call(measure := Hook.bind(measure_lengths, ties, copy), copy)
        links = self._select(
            plan, rows, ["error"], given=({"length": read_only(ties.length)}, measure)
        )
        a, b = (self._select_ends(plan, rows, ties, side) for side in range(2))

        def evaluate() -> Any:
            return self.error(a.bodies, b.bodies, links.bodies, copy.time)  # type: ignore[attr-defined]

        def guarded(work: Any) -> Any:
            try:
                with np.errstate(all="ignore"):
                    return work(evaluate())
            except Exception as error:
                raise explain(label(self, "error"), error, copy.time) from error

        count: int = guarded(lambda found: conditions(found, len(rows)))
        values = np.zeros(count * len(rows))

        def plain() -> None:
            guarded(lambda found: store_errors(count, found, values))

        find = Hook.python(plain, copy)
        if runs_compiled(self, "error"):
            find = bind_compiled(self, "error", links, values, plain, sides=(a, b))
        self._add_surfaces(plan, rows, ties, values, Hook.chain([links.refresh, find]))
        return count

    def _select_ends(self, plan: Plan, rows: Ints, ties: "Ties", side: int) -> Selection:
        """For a fixed point, the link itself stands in as the body."""
        own = slice(side * len(rows), (side + 1) * len(rows))
        bodies = np.where(ties.ends.body[own] == FIXED_POINT, rows, ties.ends.body[own])
        selection = Selection(
            plan, bodies, ({"position": read_only(ties.copy.position[own])}, Hook())
        )
        for name in names_used(self, "error").intersection(selection.offered()):
            getattr(selection.bodies, name)
        return selection

    def _add_surfaces(
        self, plan: Plan, rows: Ints, ties: "Ties", values: Floats, error: Hook
    ) -> None:
        count = len(values) // len(rows)
        timed = uses_time(self, "error", 4)

        def refuse(problem: float) -> None:
            plan.state.culprit = rows[ties.copy.culprit % len(rows)]
            raise Fault(f"{type(self).__name__}.{differences.PROBLEMS[int(problem)]}")

        every_end = np.arange(2 * len(rows))
        for name, ends in zip(
            ("on_a", "on_b", "on_both"), (*np.split(every_end, 2), every_end), strict=True
        ):
            surface = differences.build_surface(ends, count, timed)
            surface.values = values
            surface.centre = np.zeros(len(values))
            surface.found = np.zeros((len(values), 4))
            surface.error = error
            surface.refuse = Hook.python(refuse, plan.state, timed=True)
            setattr(ties, name, surface)


class Ties(Record):
    """All the ends a come first, and then all the ends b."""

    mechanism: Mechanism = Record.blank()
    first: int = 0  # the number that the joint of its first condition bears
    ends: Ends
    copy: State  # with the place, the velocity and the acceleration of each end
    arm: Vectors
    inward: Vectors
    length: Floats
    duration: Floats  # of each link's step along its path
    on_a: Surface = Record.blank()
    on_b: Surface = Record.blank()
    on_both: Surface = Record.blank()


def build_ties(plan: Plan, ends: Ends) -> Ties:
    count = len(ends.body)
    position, velocity, acceleration, arm, inward = np.zeros((5, count, 3))
    length, duration = np.zeros((2, count // 2))
    copy = State(position=position, velocity=velocity, acceleration=acceleration)
    return Ties(ends=ends, copy=copy, arm=arm, inward=inward, length=length, duration=duration)


@kernel
def copy_ends(ties: Ties, state: State) -> None:
    copy = ties.copy
    copy.time = state.time
    copy.dt = state.dt
    copy.length = state.length
    for e in range(len(ties.arm)):
        place, arm, velocity, inward = end_motion(ties.ends, state, e)
        put(copy.position, e, place)
        put(copy.velocity, e, velocity)
        if ties.ends.body[e] != FIXED_POINT:
            put(copy.acceleration, e, row(state.acceleration, ties.ends.body[e]) + inward)
        put(ties.arm, e, arm)
        put(ties.inward, e, inward)


@kernel
def measure_lengths(ties: Ties, copy: State) -> None:
    count = len(ties.length)
    for k in range(count):
        ties.length[k] = norm(row(copy.position, count + k) - row(copy.position, k))


@kernel
def adapt_both(ties: Ties, state: State, span: float) -> None:
    copy_ends(ties, state)
    adapt_steps(ties.on_a, ties.copy, span)
    adapt_steps(ties.on_b, ties.copy, span)


@kernel
def update_rows(ties: Ties, state: State, every: float) -> None:
    mechanism = ties.mechanism
    is_evaluated = False
    for r in range(mechanism.rows.joint_rows):
        m = mechanism.joints[mechanism.rows.table[r].source].second - ties.first
        if is_due(mechanism, r, PLUGIN, every) and 0 <= m < len(ties.on_a.centre):
            if not is_evaluated:
                evaluate(ties, state)
            is_evaluated = True
            set_row(ties, state, mechanism.rows.table[r], m, every)


@kernel
def evaluate(ties: Ties, state: State) -> None:
    if ties.on_a.steps[0] == 0.0:
        adapt_both(ties, state, 0.0)
    copy_ends(ties, state)
    for side in (ties.on_a, ties.on_b):
        find_centre(side, ties.copy)
        find_gradient(side, ties.copy)
    follow_paths(ties)


@kernel(inline=True)
def follow_paths(ties: Ties) -> None:
    """Differentiate along both velocities. If the time matters, all take the same step in it."""
    both = ties.on_both
    velocity = ties.copy.velocity
    count = len(ties.length)
    shortest = ties.on_a.time_step
    for k in range(count):
        rate = norm(row(velocity, k)) / ties.on_a.steps[k]
        rate += norm(row(velocity, count + k)) / ties.on_b.steps[k]
        ties.duration[k] = 1.0 / rate if rate > 0.0 else math.inf
        shortest = min(shortest, ties.duration[k])
    shortest = power_of_two(shortest) if both.timed else 0.0
    for k in range(count):
        ties.duration[k] = shortest or ties.duration[k]
        duration = ties.duration[k] if ties.duration[k] < math.inf else 0.0
        put(both.shift, k, row(velocity, k) * duration)
        put(both.shift, count + k, row(velocity, count + k) * duration)
    find_centre(both, ties.copy)
    differentiate(both, ties.copy, shortest)


@kernel(inline=True)
def set_row(ties: Ties, state: State, this: Row, m: int, every: float) -> None:
    a = m // ties.on_a.count
    b = a + len(ties.length)
    on_a = row(ties.on_a.gradient, m)
    on_b = row(ties.on_b.gradient, m)
    slope = max(norm(on_a), norm(on_b))
    error = ties.on_both.centre[m]
    is_clear = this.kind == ONE_SIDED and error > 0.0
    if every and not (math.isfinite(error) and (is_clear or 0.0 < slope < math.inf)):
        differences.refuse(ties.on_a, ties.copy, m, NO_GRADIENT if slope == 0.0 else NOT_FINITE)
    duration = ties.duration[a]
    if is_clear and not slope > 0.0:  # as where the ends of a slack tether coincide
        on_a = on_b = Vec(0.0, 0.0, 0.0)
        slope = error / (ties.on_a.steps[a] / LONGEST_DIFFERENCE)
        duration = math.inf
    on_a /= slope
    on_b /= slope
    this.error = error / slope
    this.rate = dot(on_a, row(ties.copy.velocity, a)) + dot(on_b, row(ties.copy.velocity, b))
    this.bias = dot(on_a, row(ties.inward, a)) + dot(on_b, row(ties.inward, b))
    known = 0.0
    if duration < math.inf:
        this.bias += ties.on_both.found[m, 1] / (slope * duration**2)
        if ties.on_both.timed:
            known = ties.on_both.found[m, 0] / (slope * duration) - this.rate
    this.rate += known
    this.curving = max(this.bias, 0.0)
    ties.mechanism.joints[this.source].known_rate = known
    first = on_a, cross(row(ties.arm, a), on_a)
    set_gradients(ties.mechanism.rows, state, this, first, (on_b, cross(row(ties.arm, b), on_b)))
