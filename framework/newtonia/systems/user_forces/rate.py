"""`Rate`: the base of a user's law for a quantity that changes smoothly, such as a temperature."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from newtonia.core.base.errors import suggestion
from newtonia.core.ecs.spec import spec_of
from newtonia.core.jit import Floats, Hook, Ints, Record, kernel
from newtonia.core.numerics.vectors import all_finite
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.core.plan.system_checks import require_method
from newtonia.systems.user_forces.class_checks import required_kinds
from newtonia.systems.user_forces.plugin import Plugin
from newtonia.systems.user_forces.python_calls import first_result
from newtonia.systems.user_forces.quantities import Quantities, require_changeable
from newtonia.systems.user_forces.results import Slots, WrongResult, numbers_in, wrong_shape
from newtonia.systems.user_forces.watching import watch_methods


class Rate(Plugin):
    """How fast some numbers of components change. They are integrated together with the motion.

        rate(self, bodies, time)   {Temperature: ...}, or {Tank: {"fuel": ...}} for one of several

    Each value has a number for each entity that has all that `requires` lists, or one for all.
    `bodies` is as for a `Force`, and one class may be both.
    """

    def _known_methods(self) -> dict[str, str]:
        return super()._known_methods() | {"rate": "bodies, time"}

    def _check_definition(self) -> None:
        super()._check_definition()
        require_method(self, "rate", "bodies, time")

    def _subjects(self, plan: Plan) -> Ints:
        return self._rows(plan, plan.has() if required_kinds(self) else plan.state.moves)

    def _declare(self, plan: Plan) -> None:
        """Its first answer says what it changes, which every force must then read afresh."""
        super()._declare(plan)
        if len(rows := self._subjects(plan)):
            selection = self._select(plan, rows, ["rate"])
            slots = first_result(self, "rate", selection, lambda found: slots_of(plan, rows, found))
            plan.shared(Quantities).add(self, slots, rows)

    def _prepare(self, plan: Plan) -> None:
        super()._prepare(plan)
        if not len(rows := self._subjects(plan)):
            return
        quantities = plan.shared(Quantities)
        selection = self._select(plan, rows, ["rate"])
        slots = quantities.slots[id(self)]
        self._declare_use(plan, rows, [kind for kind, _ in slots])
        rates = Rates(
            number=len(plan.forces),
            rows=rows,
            places=np.concatenate([quantities.places(*slot, rows) for slot in slots]),
            values=np.zeros(len(slots) * len(rows)),
        )
        find = self._call("rate", selection, rates.values, lambda *a: store(slots, *a), slots)
        push = Hook.chain([selection.refresh, find, plan.bind(add_rates, rates)])
        watch_methods(self, ["rate"], selection, push)
        plan.add_force(f"{type(self).__name__}.rate", push, uses_velocity=True, itemised=True)


def entries_of(result: Any) -> dict[tuple[type, str], Any]:
    """By component and field."""
    if not isinstance(result, Mapping):
        raise WrongResult(
            f"returned {result!r:.60}, but must return a dict such as {{Temperature: -0.1 * ...}}."
        )
    entries = {}
    for kind, value in result.items():
        if not (spec := spec_of(kind) if isinstance(kind, type) else None):
            raise WrongResult(f"has the key {kind!r}, where a @component's class belongs.")
        if not isinstance(value, Mapping) and len(spec.numbers) != 1:
            raise WrongResult(
                f"must say which field of {kind.__name__} changes, as in "
                f"{{{kind.__name__}: {{{(*spec.numbers, 'value')[0]!r}: ...}}}}."
            )
        fields = value if isinstance(value, Mapping) else {spec.numbers[0]: value}
        for name in (name for name in fields if name not in spec.numbers):
            raise WrongResult(f"names {kind.__name__}.{name}. {suggestion(name, spec.numbers)}")
        entries.update({(kind, name): rate for name, rate in fields.items()})
    return entries


def slots_of(plan: Plan, rows: Ints, result: Any) -> Slots:
    if not (slots := tuple(entries_of(result))):
        raise WrongResult("returned an empty dict. Give every key each time, with 0 for no change.")
    for kind, field in slots:
        require_changeable(kind, field)
        if not (has := plan.has(kind)[rows]).all():
            raise WrongResult(
                f"changes the {kind.__name__} of {plan.entity(rows[has.argmin()])}, which has "
                f"none. Give it one, or add {kind.__name__} to `requires`."
            )
    return slots


def store(slots: Slots, result: Any, out: Floats) -> None:
    entries = entries_of(result)
    if entries.keys() - set(slots):
        raise WrongResult("has gained a key. Give every key each time, with 0 for no change.")
    for slot, values in zip(slots, out.reshape(len(slots), -1), strict=True):
        if (rate := numbers_in(entries.get(slot, 0.0))).shape not in (values.shape, ()):
            wanted = f"one rate of {slot[0].__name__} per body: shape {values.shape}"
            raise wrong_shape(rate, wanted, "A single number serves for all.")
        values[:] = rate


class Rates(Record):
    number: int  # among the plan's forces
    rows: Ints
    places: Ints  # in `State.quantities`
    values: Floats


@kernel
def add_rates(rates: Rates, state: State) -> None:
    """A NaN flows on, since a trial step may only have overshot. A failed step tells."""
    for k, place in enumerate(rates.places):
        state.quantity_rates[place] += rates.values[k]
        if not math.isfinite(rates.values[k]) and all_finite(state.quantities):
            state.failed_force = rates.number
            state.culprit = rates.rows[k % len(rates.rows)]
