"""`PairForce`: the base of a user's force between bodies."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

import numpy as np

from newtonia.core.base.checks import optional, positive
from newtonia.core.base.errors import Fault
from newtonia.core.jit import Flags, Hook, Vectors, call
from newtonia.core.numerics.images import lengths_of, nearest_images, shortest_length
from newtonia.core.plan.plan import Plan
from newtonia.systems.user_forces import results
from newtonia.systems.user_forces.accumulate import add_pushes
from newtonia.systems.user_forces.bodies import Selection, some_of
from newtonia.systems.user_forces.bytecode import names_used
from newtonia.systems.user_forces.close_pairs import require_within_half
from newtonia.systems.user_forces.collision_time import report_collision_time
from newtonia.systems.user_forces.compiled import bind_compiled, runs_compiled
from newtonia.systems.user_forces.force import Force
from newtonia.systems.user_forces.neighbour_list import every_partner, near_partners
from newtonia.systems.user_forces.pairs import (
    Batch,
    Partners,
    Sweep,
    add_pair_energies,
    add_pair_forces,
    clear_totals,
    sweep_pairs,
)
from newtonia.systems.user_forces.python_calls import Store, plain_pair_call
from newtonia.systems.user_forces.time_scale import report_time_scale
from newtonia.systems.user_forces.tolerances import (
    BATCH_SIZE,
    CROWD,
    CROWD_WITH_CUTOFF,
    FEWEST_TO_SEARCH,
)
from newtonia.systems.user_forces.varying_potential import book_changes
from newtonia.systems.user_forces.watching import watch_pairs

STORE_AND_ADD: dict[str, tuple[Store, Callable[..., float | None]]] = {
    "force": (results.store_pair_forces, add_pair_forces),
    "potential": (results.store_pair_energies, add_pair_energies),
}


class PairForce(Force):
    """A force of your own between every two bodies that have all it `requires`, fixed ones too.

        force(self, a, b, r)       along the line between them; positive repels
        potential(self, a, b, r)   counted once per pair
        time_scale(self, bodies)   the shortest time in which it changes the motion

    `a` and `b` are like a Force's `bodies`, with one row per pair, and `r` holds the distances.
    Many pairs come in several batches. Only pairs closer than `cutoff` count, if it is not None.
    """

    if TYPE_CHECKING:  # it may be a class attribute or a field
        cutoff: Any
    cutoff = None

    _options: ClassVar[tuple[str, ...]] = ("dissipative", "cutoff")
    _methods: ClassVar[dict[str, str]] = {
        "force": "a, b, r",
        "potential": "a, b, r",
        "time_scale": "bodies",
    }

    def _check_definition(self) -> None:
        super()._check_definition()
        self._reach()

    def _reach(self) -> float:
        cutoff = None if isinstance(self.cutoff, float) and self.cutoff == math.inf else self.cutoff
        return optional(positive)(cutoff, f"{type(self).__name__}.cutoff") or math.inf

    def _candidates(self, plan: Plan) -> Flags:
        return plan.store.role_mask("position")

    def _install(self, selection: Selection) -> None:
        plan = selection.plan
        count = len(selection.rows)
        reach = self._reach()
        if count < 2:
            return
        # A class attribute or a property is not among the fields that the engine watches.
        plan.watches.append(lambda: self._reach() != reach)
        require_within_half(
            reach, shortest_length(plan.state.cell) / 2, f"{type(self).__name__}.cutoff"
        )
        moves = plan.state.moves[selection.rows]
        if moves.sum() > (CROWD**2 / count if reach == math.inf else CROWD_WITH_CUTOFF):
            plan.crowded = True
        totals, apply = add_pushes(plan, self, selection.rows)
        batch = self._batch(selection, totals)
        refresh = selection.refresh
        near = None
        if reach < math.inf and count >= FEWEST_TO_SEARCH:
            near, update = near_partners(plan, batch.position, reach)
            refresh = Hook.chain([refresh, update])
        forces = self._sweep("force", selection, batch, near or every_partner(moves))
        push = Hook.chain([refresh, plan.bind(clear_totals, batch), forces, apply])
        potential = None
        report_time_scale(self, selection, push)
        if not plan.crowded:
            watch_pairs(self, reach, selection, push)
        if not hasattr(self, "time_scale"):
            report_collision_time(self, selection, reach)
        if hasattr(self, "potential"):
            partners = near or every_partner(np.ones_like(moves))
            potential = Hook.chain([refresh, self._sweep("potential", selection, batch, partners)])
            plan.potentials.append(lambda marked: self._energy_on(selection, marked))
            if "time" in names_used(self, "potential"):  # as in self.world.time
                push = Hook.chain([push, book_changes(plan, potential)])
        plan.add_force(type(self).__name__, push, potential, uses_velocity=selection.is_motion_read)
        plan.virials.append(lambda: batch.virial)

    def _energy_on(self, selection: Selection, marked: Flags) -> float:
        """That of the pairs that have a marked body."""
        call(selection.refresh, selection.plan.state)
        bodies = selection.bodies
        own = marked[selection.rows]
        total = 0.0
        lengths = lengths_of(selection.plan.state.cell)
        for k in np.flatnonzero(own):
            r = np.linalg.norm(
                nearest_images(lengths, bodies.position - bodies.position[k]), axis=1
            )
            index = np.arange(len(own))
            others = np.flatnonzero((~own | (index > k)) & (r < self._reach()))
            a = some_of(bodies, np.minimum(others, k))
            b = some_of(bodies, np.maximum(others, k))
            total += np.sum(self.potential(a, b, r[others])) if len(others) else 0.0  # type: ignore[attr-defined]
        return float(total)

    def _sweep(self, method: str, selection: Selection, batch: Batch, partners: Partners) -> Hook:
        """A hook that calls the method for these pairs, and adds up what it returns."""
        plan = selection.plan
        store, add_up = STORE_AND_ADD[method]
        plain = plain_pair_call(self, method, selection.bodies, plan.state, batch, store)
        notice = Hook()
        if runs_compiled(self, method):
            find = bind_compiled(self, method, selection, batch.values, plain, batch)
        else:  # the engine must see that Python is called, which it cannot inside the sweep
            find = Hook.python(plain, plan.state)
            notice = Hook.python(float, plan.state)
        work = Hook.chain([find, plan.bind(add_up, batch)])
        sweep = Sweep(batch=batch, partners=partners, work=work, cutoff=self._reach())
        return Hook.chain([notice, plan.bind(sweep_pairs, sweep)])

    def _batch(self, selection: Selection, totals: Vectors) -> Batch:
        state = selection.plan.state
        count = len(selection.rows)

        def refuse() -> NoReturn:
            together = np.array_equal(state.position[state.culprit], state.position[state.other])
            state.failed_force = -1
            raise Fault(
                f"{type(self).__name__} gave NaN or infinity for {{a}} and {{b}}"
                + (", which are at one place. Start them apart." if together else ".")
                + " Look for a division by zero, or a root or logarithm of a negative number."
            )

        size = min(BATCH_SIZE, count * (count - 1) // 2)
        distance = np.zeros(size)
        return Batch(
            rows=selection.rows,
            position=selection.bodies.position,
            first=np.zeros(size, np.int64),
            second=np.zeros(size, np.int64),
            distance=distance,
            r=distance,
            values=np.zeros(size),
            totals=totals,
            refuse=Hook.python(refuse, state),
        )


def cutoff_of(force: PairForce) -> float:
    """The checked cut-off, or infinity for none."""
    return force._reach()
