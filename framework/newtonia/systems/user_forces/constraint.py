"""`Constraint`: the base of a user's surface or curve, on which bodies are held."""

import math
from typing import Any, ClassVar

import numpy as np

from newtonia.core.base.checks import flag, not_negative
from newtonia.core.base.errors import Fault, SceneError
from newtonia.core.jit import Floats, Hook, Record
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.system_checks import require_method
from newtonia.systems.constraints.rows import EQUALITY, ONE_SIDED
from newtonia.systems.driving.schedule import Schedule
from newtonia.systems.joints.joint import (
    PLUGIN,
    ROUGH,
    Attachment,
    Description,
    Extension,
    Kernels,
    Mechanism,
    Part,
)
from newtonia.systems.joints.linkage import Linkage
from newtonia.systems.joints.readings import Described
from newtonia.systems.joints.smoothness import warn_of_smooth_constraint
from newtonia.systems.user_forces import differences, rough_surfaces
from newtonia.systems.user_forces.bodies import Selection, some_of
from newtonia.systems.user_forces.bytecode import names_used, uses_time
from newtonia.systems.user_forces.differences import Surface
from newtonia.systems.user_forces.plugin import Plugin
from newtonia.systems.user_forces.python_calls import first_result
from newtonia.systems.user_forces.results import numbers_in, wrong_shape
from newtonia.systems.user_forces.tolerances import MOST_CONSTRAINT_ROWS

SMOOTH = Kernels(differences.update_rows)
WITH_FRICTION = Kernels(rough_surfaces.update_rows, rough_surfaces.begin_friction)


class Constraint(Plugin):
    """Holds each moving body that has all it `requires` where its error is zero.

        error(self, bodies, time)      (N,), or (N, k) for several conditions
        gradient(self, bodies, time)   optional: (N, 3), or (N, k, 3)

    Each row must follow smoothly from that body's own position and the time. If `one_sided`, the
    error is only kept from going below zero. It is solved together with joints and contacts.
    `friction` is the coefficient of Coulomb friction on it.
    """

    one_sided: ClassVar[bool] = False
    friction: float = 0.0

    def _known_methods(self) -> dict[str, str]:
        return super()._known_methods() | dict.fromkeys(("error", "gradient"), "bodies, time")

    def _known_options(self) -> tuple[str, ...]:
        return (*super()._known_options(), "one_sided", "friction")

    def _check_definition(self) -> None:
        super()._check_definition()
        flag(self.one_sided, f"{type(self).__name__}.one_sided")
        not_negative(self.friction, f"{type(self).__name__}.friction")
        for method in ("error", "gradient") if hasattr(self, "gradient") else ("error",):
            require_method(self, method, "bodies, time")

    def _prepare(self, plan: Plan) -> None:
        super()._prepare(plan)
        if not len(rows := self._rows(plan, plan.state.moves)):
            return
        selection = self._select(plan, rows, ["error", "gradient"])
        for name in {"velocity", "orientation", "angular_velocity"} & names_used(self, "error"):
            raise SceneError(
                f"{type(self).__name__}.error reads the {name}, but a constraint depends only on "
                "positions and the time. Use a Force, or a joint."
            )
        count = first_result(self, "error", selection, lambda found: conditions(found, len(rows)))
        require_own_rows(self, selection)
        surface = self._surface(selection, count)
        linkage = plan.shared(Linkage)
        surface.first = linkage.reserve_numbers(len(rows) * count)
        one_sided = self.one_sided
        friction = not_negative(self.friction, f"{type(self).__name__}.friction")
        plan.watches.append(lambda: self.one_sided != one_sided or self.friction != friction)
        if not self._states_friction():
            warn_of_smooth_constraint(plan, type(self).__name__, rows)
        # Each call is for all its bodies, so they are best advanced together.
        plan.local = plan.sparse = False
        part = Part(PLUGIN, kind=ONE_SIDED if one_sided else EQUALITY, stop=1)
        across = 1  # conditions in each joint
        if friction:
            part = part._replace(form=ROUGH, rows=3, planar_rows=2)
            across = self._across(count)
        links = []
        for k, row in enumerate(rows.tolist()):
            first = surface.first + k * count
            parts = [part._replace(second=first + j) for j in range(0, count, across)]
            body = plan.entity(row)
            links.append(Described(body, None, Description([Attachment(body)], parts), self))
        linkage.add(links, needs_mass=False)

        def attach(mechanism: Mechanism) -> Record:
            surface.mechanism = mechanism
            return rough_surfaces.build_rough(surface, friction, across) if friction else surface

        linkage.extensions.append(Extension(WITH_FRICTION if friction else SMOOTH, attach))
        plan.shared(Schedule).on("begin", plan.bind(differences.begin_step, surface))
        plan.shared(Surfaces)[id(self)] = surface

    def _states_friction(self) -> bool:
        owners = self, *(kind for kind in type(self).__mro__ if kind is not Constraint)
        return any("friction" in getattr(owner, "__dict__", ()) for owner in owners)

    def _across(self, count: int) -> int:
        """How many conditions share one friction. Each one-sided one is a surface by itself."""
        if count > 2 and not self.one_sided:
            raise SceneError(
                f"{type(self).__name__} has {count} conditions, which leave a body nothing to "
                "slide along. For friction, give one for a surface or two for a curve."
            )
        return 1 if self.one_sided else count

    def _surface(self, selection: Selection, count: int) -> Surface:
        plan = selection.plan
        rows = selection.rows
        name = type(self).__name__
        surface = differences.build_surface(rows, count, uses_time(self, "error"))
        find = self._call("error", selection, surface.values, lambda *a: store_errors(count, *a))
        surface.error = Hook.chain([selection.refresh, find])
        if hasattr(self, "gradient"):
            given = self._call(
                "gradient", selection, surface.given, lambda *a: store_gradients(count, *a)
            )
            surface.given_gradient = Hook.chain([selection.refresh, given])
            surface.has_gradient = True

        def refuse(problem: float) -> None:
            raise Fault(f"{name}.{differences.PROBLEMS[int(problem)]}")

        surface.refuse = Hook.python(refuse, plan.state, timed=True)
        plan.keep(f"constraint {len(plan.shared(Surfaces))}", surface, "steps", "time_step")
        return surface


class Surfaces(dict[int, Surface]):
    """For `plan.shared`: each constraint's record, by `id(system)`."""

    def __init__(self, _: Plan) -> None:
        super().__init__()


def conditions(result: Any, bodies: int) -> int:
    """How many each body has."""
    array = numbers_in(result)
    count = math.prod(array.shape[1:])
    if not (0 < array.ndim < 3 and len(array) == bodies and 0 < count <= MOST_CONSTRAINT_ROWS):
        raise wrong_shape(
            array,
            f"shape ({bodies},), or ({bodies}, k) for up to {MOST_CONSTRAINT_ROWS} conditions",
            "Use axis=1 in a norm or a sum, and np.column_stack for several conditions.",
        )
    return count


def store_errors(count: int, result: Any, out: Floats) -> None:
    if conditions(result, len(out) // count) != count:
        raise wrong_shape(numbers_in(result), f"{count} for each body", "Keep one shape.")
    out[:] = np.ravel(result)


def store_gradients(count: int, result: Any, out: Floats) -> None:
    array = numbers_in(result)
    table = out.reshape(-1, count, 3)
    stacked = array[:, None] if array.ndim == 2 else array
    if stacked.shape not in (table.shape, (len(table), count, 2)):
        shape = table.shape if count > 1 else (len(table), 3)
        raise wrong_shape(array, f"shape {shape}", "Or leave it out, and it is found for you.")
    table[..., 2] = 0.0
    table[..., : stacked.shape[2]] = stacked


def require_own_rows(constraint: Any, selection: Selection) -> None:
    """Move each half of the bodies in several ways, and see that the others' errors stay."""
    count = len(selection.rows)
    time = selection.plan.state.time
    place = selection.bodies.position
    nudge = 1e-3 * (np.abs(place).max() or 1.0) * np.array([0.6, 0.8, 0.3])

    def errors(moved: Any) -> Any:
        bodies = some_of(selection.bodies, np.arange(count))
        vars(bodies)["position"] = place + moved[:, None] * nudge
        with np.errstate(all="ignore"):
            return np.reshape(constraint.error(bodies, time), (count, -1))

    before = errors(np.zeros(count))
    for bit in range((count - 1).bit_length()):
        for moved in ((np.arange(count) >> bit & 1) == k for k in range(2)):
            if not np.allclose(
                errors(moved)[~moved],
                before[~moved],
                rtol=1e-9,
                atol=1e-12 * np.abs(before).max(),
                equal_nan=True,
            ):
                raise SceneError(
                    f"{type(constraint).__name__}.error of one body depends on where another is, "
                    f"but "
                    "a Constraint holds each by itself. Between two bodies, use a LinkConstraint."
                )
