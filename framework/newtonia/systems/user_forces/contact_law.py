"""`ContactLaw`: the base of a user's law for how contacts bounce, or whether they touch at all."""

from collections.abc import Callable
from typing import Any

import numpy as np

from newtonia.core.jit import Floats, call
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.system_checks import require_method
from newtonia.core.run.settings_watch import fields_of
from newtonia.systems.contacts.laws import Laws
from newtonia.systems.contacts.setup import SIDES
from newtonia.systems.user_forces.bodies import Selection, group, some_of
from newtonia.systems.user_forces.plugin import Plugin
from newtonia.systems.user_forces.python_calls import explain, label
from newtonia.systems.user_forces.results import WrongResult, numbers_in, wrong_shape

METHODS = dict.fromkeys(("restitution", "touches"), "bodies, contacts")


class ContactLaw(Plugin):
    """Changes the contacts of each body that has all it `requires`. Write either or both of:

        restitution(self, bodies, contacts)   (N,), from 0 to 1
        touches(self, bodies, contacts)       (N,); if false, the two pass through each other

    There is a row for each new contact. `contacts` has `.speed` of approach, `.point`, and
    `.normal`, which points towards that body. Where several answers apply, the lowest does.
    """

    def _known_methods(self) -> dict[str, str]:
        return super()._known_methods() | METHODS

    def _check_definition(self) -> None:
        super()._check_definition()
        for method in [name for name in METHODS if hasattr(self, name)] or ["restitution"]:
            require_method(self, method, METHODS[method])

    def _prepare(self, plan: Plan) -> None:
        super()._prepare(plan)
        if not len(rows := self._rows(plan, plan.store.role_mask("position"))):
            return
        laws = plan.shared(Laws)
        selection = self._select(plan, rows, list(METHODS), reads_motion=False)
        for method in (name for name in METHODS if hasattr(self, name)):
            laws.add(method, self, rows, self._answerer(method, selection))
        plan.upkeep.follow_settings(self, fields_of(self), lambda: None)

    def _answerer(self, method: str, selection: Selection) -> Callable[[Any], None]:
        """A function that lowers the answers in a table of questions."""
        state = selection.plan.state
        place = np.full(len(state.ids) + len(SIDES), -1)
        place[selection.rows] = np.arange(len(selection.rows))

        def answer(questions: Any) -> None:
            which, side = np.nonzero(place[questions["bodies"]] >= 0)
            if not len(which):
                return
            call(selection.refresh, state)
            asked = questions[which]
            normal = asked["normal"] * (1 - 2 * side)[:, None]
            contacts = group(
                "A contact", {"speed": asked["speed"], "point": asked["point"], "normal": normal}
            )
            bodies = some_of(selection.bodies, place[asked["bodies"][np.arange(len(side)), side]])
            try:
                found = checked_answers(method, getattr(self, method)(bodies, contacts), len(which))
            except Exception as error:
                raise explain(label(self, method), error, state.time) from error
            np.minimum.at(questions["answer"], which, found)

        return answer


def checked_answers(method: str, result: Any, count: int) -> Floats:
    array = numbers_in(result)
    if array.shape not in ((count,), ()):
        raise wrong_shape(
            array, f"one for each contact: shape ({count},)", "One may serve for all."
        )
    if method == "touches":
        return np.broadcast_to(array != 0, count).astype(float)
    if (wrong := array[~((array >= 0) & (array <= 1))]).size:
        raise WrongResult(
            f"returned {wrong.flat[0]:g}, but a restitution is from 0 to 1. Use np.clip."
        )
    return np.broadcast_to(array, count).astype(float)
