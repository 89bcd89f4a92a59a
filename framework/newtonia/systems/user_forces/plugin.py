"""What a user's `Force`, `Rate` and `Constraint` have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from newtonia.components.motion import Position, Velocity
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import role_of
from newtonia.core.jit import Flags, Floats, Hook, Ints
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System
from newtonia.systems.user_forces.bodies import Given, Selection
from newtonia.systems.user_forces.bytecode import names_used
from newtonia.systems.user_forces.class_checks import misspelling_warnings, required_kinds
from newtonia.systems.user_forces.compiled import bind_compiled, runs_compiled
from newtonia.systems.user_forces.python_calls import Store, plain_call, refuse_accidental_broadcast
from newtonia.systems.user_forces.results import Slots


class Plugin(System):
    """One class may be of several kinds, so each kind's members pass on to `super()`."""

    requires: ClassVar[Sequence[type]] = ()

    _stage: ClassVar[Stage] = Stage.FORCES

    def __init__(self, *values: Any, **named: Any) -> None:
        if values or named:
            raise SceneError(
                f"{type(self).__name__} takes no settings yet. Put @attrs.define above the class, "
                "and list its fields with their types, as in `strength: float`."
            )

    def _known_methods(self) -> dict[str, str]:
        """Those that it may have, with their parameters."""
        return {}

    def _known_options(self) -> tuple[str, ...]:
        return ("requires",)

    def _check_definition(self) -> None:
        required_kinds(self)

    def _prepare(self, plan: Plan) -> None:
        plan.warnings += misspelling_warnings(self)

    def _rows(self, plan: Plan, candidates: Flags) -> Ints:
        kinds = required_kinds(self)
        rows = np.flatnonzero(plan.has(*kinds) & candidates)
        self._declare_use(plan, rows, kinds)
        if not len(rows) and plan.is_complete:
            needs = " and a ".join(self._needed_names())
            plan.warnings.append(
                f"{type(self).__name__} acts on nothing, since no moving body has "
                f"{f'a {needs}' if needs else 'been spawned'}. Give one what it `requires`."
            )
        return rows

    def _needed_names(self) -> list[str]:
        return [kind.__name__ for kind in required_kinds(self) if kind not in (Position, Velocity)]

    def _select(
        self,
        plan: Plan,
        rows: Ints,
        methods: Sequence[str],
        given: Given | None = None,
        reads_motion: bool = True,
    ) -> Selection:
        """Without `reads_motion`, it is asked only now and then, and no integrator need mind it."""
        selection = Selection(plan, rows, given)
        used_velocity = plan.state.uses_velocity
        # Read now what the text mentions, so that the plan does not depend on which branch runs.
        names = names_used(self, *methods) | {role_of(k) for k in required_kinds(self)}
        for name in names.intersection(selection.offered()):
            getattr(selection.bodies, name)
        self._declare_use(plan, rows, [k for n, k in selection.kinds.items() if n in names])
        selection.is_motion_read |= "Velocity" in names  # of an entity that it holds
        plan.state.uses_velocity = used_velocity or (reads_motion and selection.is_motion_read)
        selection.is_settled = True
        # Only the integrator knows how a body is turned part way through a step.
        if reads_motion and {"orientation", "angular_velocity"} & vars(selection.bodies).keys():
            plan.torqued[rows] = True
        return selection

    def _declare_use(self, plan: Plan, rows: Ints, kinds: Sequence[type]) -> None:
        # Reading a built-in such as Velocity does not stand in for the system that it needs.
        plan.acts_on(self, rows, *(kind for kind in kinds if not getattr(kind, "_needs", None)))

    def _call(
        self, method: str, selection: Selection, out: Floats, store: Store, slots: Slots = ()
    ) -> Hook:
        """A hook that fills `out` with what the method returns."""
        state = selection.plan.state
        if len(selection.rows) in (2, 3):
            refuse_accidental_broadcast(self, method, selection.bodies, state.time)
        plain = plain_call(self, method, selection.bodies, state, out, store)
        if runs_compiled(self, method):
            return bind_compiled(self, method, selection, out, plain, slots=slots)
        return Hook.python(plain, state)


def methods_of(plugin: Plugin) -> list[str]:
    """The names of the methods that a plugin of this kind may have."""
    return list(plugin._known_methods())
