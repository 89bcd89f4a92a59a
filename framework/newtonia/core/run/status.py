"""What an engine knows apart from its plan. A snapshot keeps all of it."""

import attrs

from newtonia.core.base.tolerances import FALLBACK_STEP

SOLVERS = ("auto", "exact", "substeps")
# After edits the step is chosen again: so many times running, and then once in so many steps.
CHOICES_IN_A_ROW = 8
STEPS_PER_CHOICE = 256


@attrs.define(slots=False, on_setattr=attrs.setters.NO_OP)
class Status:
    fixed_dt: float | None = None  # the user's choice
    solver: str = attrs.field(default="auto", validator=attrs.validators.in_(SOLVERS))
    dt: float = FALLBACK_STEP
    haste: float = 1.0
    is_damped: bool = False
    length: float = 0.0
    stale: bool = True  # the plan must be built again
    moved: bool = False  # there have been edits that it follows
    edits: int = 0
    must_choose: bool = True  # dt and length are chosen after each edit, until a step uses them
    rescale: bool = False  # they are to be chosen again, since something has changed
    chosen_at: float = 0.0
    choices: float = 0.0  # how many of those then were recent
    wants_room: bool = False  # the last step's plan could follow a spawn
    starting_energy: float | None = None  # None until the first step
    energy_before_edits: float | None = None  # None if nothing was edited since the last step
    warned: list[str] = attrs.Factory(list)

    def recent_choices(self, time: float) -> float:
        return max(0.0, self.choices - (time - self.chosen_at) / (STEPS_PER_CHOICE * self.dt))

    def may_choose(self, time: float) -> bool:
        return self.recent_choices(time) <= CHOICES_IN_A_ROW - 1

    def count_choice(self, time: float) -> None:
        self.choices = min(self.recent_choices(time) + 1.0, CHOICES_IN_A_ROW)
        self.chosen_at = time
        self.rescale = False
