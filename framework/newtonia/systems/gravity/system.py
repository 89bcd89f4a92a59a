"""`Gravity`: its settings, and its choice between a uniform field, a direct sum and a tree."""

from typing import Any, ClassVar

import numpy as np

from newtonia.components.matter import Radius
from newtonia.components.motion import Position
from newtonia.core.base.checks import (
    Triple,
    checked,
    flag,
    fraction,
    not_negative,
    one_of,
    optional,
    vector,
)
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import (
    FALLBACK_STEP,
    LARGEST_CONTROLLED_CROWD,
    STEPS_PER_TIME_SCALE,
)
from newtonia.core.jit import Hook, bind_lazily
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.systems.gravity import block_sum, direct, encounters, extended, hermite, pairs, tree
from newtonia.systems.gravity.field import Field, add_weight, potential_energy
from newtonia.systems.gravity.time_scale import time_scale
from newtonia.systems.gravity.tolerances import (
    ACCURACY,
    CLOUD_SHARE,
    COMMON_TOLERANCE,
    CROWD_PAIRS,
    FEW_BODIES,
    FEWEST_TREE_MASSES,
    FULL_CROWD,
    MOST_EXACT_MASSES,
    SOFTENED_TOLERANCE,
)
from newtonia.systems.integrator.crowd import encounters_of
from newtonia.systems.integrator.smooth import Smooth
from newtonia.systems.integrator.system import Integrator
from newtonia.systems.integrator.wisdom_holman import step as wisdom_holman


def one_kind(gravity: Any, changed: Any, value: Any) -> None:
    fields = vars(gravity) | {changed.name: value}
    if (fields["field"] is None) == (fields["G"] is None):
        raise SceneError(
            "Gravity takes exactly one of a uniform field, as in Gravity(field=(0, -9.81)), and "
            "a constant of mutual attraction, as in Gravity(G=1). For both, use two systems."
        )
    if fields["G"] is None and (fields["softening"] or fields["method"] != "direct"):
        raise SceneError(
            "A uniform field has no softening or method. Those go with Gravity(G=...)."
        )
    if fields["extended"] and (
        fields["field"] or fields["softening"] or fields["method"] == "tree"
    ):
        raise SceneError(
            "Extended gravity takes no field, softening or tree. Write Gravity(G=..., "
            "extended=True), and give the bodies a Radius."
        )


def methods_of(plan: Plan) -> list[Any]:
    return [system.method for system in plan.systems if isinstance(system, Integrator)]


def offer_encounters(plan: Plan, bodies: pairs.Bodies) -> None:
    """To the method for crowds. A cloud asks for that method, since it is full of them."""
    offer = plan.shared(encounters_of)
    masses = np.sort(plan.state.mass[bodies.rows[: bodies.mass_count]])
    is_cloud = masses[:-MOST_EXACT_MASSES].sum() > CLOUD_SHARE * masses.sum()
    if offer.follow or not (
        is_cloud or plan.crowded or len(bodies.rows) > LARGEST_CONTROLLED_CROWD
    ):
        return
    care = min(1.0, bodies.mass_count / FULL_CROWD) if is_cloud else 1.0
    near = encounters.Near.of(bodies, plan.state, 1 / care)
    offer.is_wanted = bool(is_cloud)
    offer.tolerance = SOFTENED_TOLERANCE if bodies.softening_squared else COMMON_TOLERANCE
    offer.are_certain = not bodies.softening_squared
    offer.pulls = near.pulls
    offer.begin = bind_lazily(encounters.find_partners, near, plan.state)
    offer.find_pulls = bind_lazily(encounters.find_pulls, near, plan.state)
    offer.follow = bind_lazily(
        hermite.follow, hermite.Hermite.of(near, ACCURACY * care**0.5), plan.state
    )
    plan.keep("encounters", near, "speed")


@settings
class Gravity(System):
    """Either a uniform `field`, or mutual attraction with the constant `G`.

    `softening` is a length within which the attraction fades away. `method="tree"` suits many
    thousands of masses: it treats a group that looks smaller than the angle `theta` as one.
    If `extended`, a `Radius` is a uniform ball inside, and an `Inertia` feels the tidal torque.
    """

    field: Triple | tuple[float, float] | None = checked(optional(vector), None, validator=one_kind)
    G: float | None = checked(optional(not_negative), None, validator=one_kind)
    softening: float = checked(not_negative, 0.0, validator=one_kind)
    method: str = checked(one_of("direct", "tree"), "direct", validator=one_kind)
    theta: float = checked(fraction, 0.5)
    extended: bool = checked(flag, False, validator=one_kind, kw_only=True)

    _stage: ClassVar[Stage] = Stage.FORCES
    _instead: ClassVar[dict[str, str]] = {"g": "For weight, write Gravity(field=(0, -9.81))."}

    def __repr__(self) -> str:
        if self.G is None:
            return f"Gravity(field={self.field})"
        softening = f", softening={self.softening:g}" if self.softening else ""
        tree = f", method='tree', theta={self.theta:g}" if self.method == "tree" else ""
        sized = ", extended=True" if self.extended else ""
        return f"Gravity(G={self.G:g}{softening}{tree}{sized})"

    def _prepare(self, plan: Plan) -> None:
        plan.acts_on_any(self, plan.state.moves)
        if self.G is None:
            self._add_field(plan)
            return
        plan.shared(wisdom_holman.Attraction).systems.append(self)
        if self.G:
            self._add_attraction(plan, self.G)

    def _add_field(self, plan: Plan) -> None:
        field = Field(g=np.array([self.field]))
        push = plan.bind(add_weight, field)
        potential = plan.bind(potential_energy, field)
        plan.add_force("Gravity", push, potential, uniform=True, local=True)
        plan.upkeep.follow_settings(self, ["field"], lambda: np.copyto(field.g, self.field or ()))
        state = plan.state
        plan.potentials.append(
            lambda marked: -float(state.mass[marked] @ state.position[marked] @ field.g[0])
        )
        # A fall has no time scale of its own, but a slow orbit must not stretch the step over it.
        if any(isinstance(system, Gravity) and system.G for system in plan.systems):
            plan.add_time_scale(
                "Gravity", lambda: FALLBACK_STEP * STEPS_PER_TIME_SCALE, stiff=False
            )

    def _add_attraction(self, plan: Plan, G: float) -> None:
        moves = plan.state.moves
        massive = plan.has(Position) & (plan.state.mass > 0)
        plan.upkeep.pin(moves | massive)
        if plan.is_complete and not (massive.any() and (massive | moves).sum() > 1):
            plan.warnings.append(
                f"Gravity(G={G:g}) makes bodies attract each other, and here none has another with "
                "a Mass to attract it. For weight near the ground, use Gravity(field=(0, -9.81))."
            )
        if not massive.any():
            return
        groups = [np.flatnonzero(m) for m in (massive & moves, massive & ~moves, moves & ~massive)]
        bodies = pairs.Bodies(
            rows=np.concatenate(groups),
            moving_count=len(groups[0]),
            mass_count=int(massive.sum()),
            G=G,
            residuals=plan.shared(Smooth).residuals,
            softening_squared=self.softening * self.softening,
        )
        approximate = self.method == "tree" and bodies.mass_count > FEWEST_TREE_MASSES
        plan.crowded |= approximate or bodies.mass_count * int(moves.sum()) > CROWD_PAIRS
        radius = plan.values(Radius)[:, 0] if self.extended else np.zeros(len(moves))
        if self.extended:
            plan.add_force("Gravity", *extended.build(plan, bodies))
        else:
            self._add_points(plan, bodies, approximate)
        stiff = methods_of(plan) != [wisdom_holman.NAME]  # which watches its own step
        plan.add_time_scale(
            "Gravity", lambda: time_scale(bodies, plan, radius), stiff=stiff, can_lengthen=True
        )
        plan.later(Stage.JOINTS, lambda: self._check_method(plan, approximate))

        def update() -> bool:
            was_softened = bool(bodies.softening_squared)
            bodies.G = self.G or 0.0
            bodies.softening_squared = self.softening * self.softening
            return bool(self.G) and was_softened == bool(self.softening)

        plan.upkeep.follow_settings(self, ("G", "softening"), update)

    def _add_points(self, plan: Plan, bodies: pairs.Bodies, approximate: bool) -> None:
        offer_encounters(plan, bodies)
        number = plan.add_force("Gravity", *self._sums(plan, bodies, approximate))
        plan.potentials.append(lambda marked: pairs.energy_on(bodies, plan.state, marked))
        if not approximate:
            plan.shared(Smooth).forces.add(number)

    def _sums(self, plan: Plan, bodies: pairs.Bodies, approximate: bool) -> tuple[Hook, Hook]:
        """The hooks for the force and for the potential."""
        if len(bodies.rows) <= FEW_BODIES:
            return plan.bind(pairs.attract, bodies), plan.bind(pairs.pair_energy, bodies)
        data = block_sum.ManyBodies.of(bodies)
        data.work = tree.build(plan, data, self.theta) if approximate else direct.build(plan, data)
        return plan.bind(block_sum.attract, data), plan.bind(block_sum.total_energy, data)

    def _check_method(self, plan: Plan, approximate: bool) -> None:
        """Runs once the integrator has made its choice."""
        methods = methods_of(plan)
        if approximate and methods and not plan.fixed_step and self.theta > 0:
            plan.warnings.append(
                "The tree's force jumps as bodies change cells, so error control will crawl and "
                'gain nothing. Use Gravity(method="direct"), or Integrator() with no tolerance.'
            )
