"""The Wisdom–Holman step: half a drift, a kick, half a drift. Second order and symplectic.

The drift follows each body's conic exactly, in Jacobi's coordinates. The kick gives it every force,
less the pull that the conic has allowed for. So the error is that of Verlet's method times the
ratio of the other forces to the central one, which is a thousandth for the planets.
"""

from typing import Any

import numpy as np

from newtonia.components.matter import Mass
from newtonia.components.motion import Position
from newtonia.core.base.errors import Fault, SceneError
from newtonia.core.jit import Hook, Ints, Record, call, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, tick
from newtonia.systems.integrator import verlet
from newtonia.systems.integrator.kick_drift import Moves, build_moves, kick
from newtonia.systems.integrator.wisdom_holman.jacobi import (
    Jacobi,
    from_jacobi,
    is_in_order,
    sort_bodies,
    take_back_pull,
    to_jacobi,
    weigh,
)
from newtonia.systems.integrator.wisdom_holman.kepler import follow_conics
from newtonia.systems.integrator.wisdom_holman.tolerances import MOST_WATCHED
from newtonia.systems.integrator.wisdom_holman.watch import Watch, build_watch, look

NAME = "wisdom-holman"
AT_THE_CENTRE = (
    "Integrator: {a} and {b} are at the same point, where there is no orbit. Move one of them."
)


class Attraction:
    """For `plan.shared`: each `Gravity` that has a G."""

    def __init__(self, plan: Plan) -> None:
        self.systems: list[Any] = []


class WisdomHolman(Record):
    jacobi: Jacobi
    moves: Moves
    watch: Watch
    sort: Hook
    exact: bool = False  # the conics are the whole motion


@kernel
def drift(method: WisdomHolman, state: State, h: float) -> None:
    jacobi = method.jacobi
    origin, velocity = to_jacobi(jacobi, state)
    stuck = follow_conics(jacobi.orbits, h)
    if stuck >= 0:
        state.culprit = jacobi.centre
        state.other = jacobi.rows[stuck]
        raise Fault(AT_THE_CENTRE)
    from_jacobi(jacobi, state, origin + h * velocity, velocity)
    call(method.moves.swing, state, h)
    tick(state, h)
    state.fresh = False


@kernel
def step(method: WisdomHolman, state: State, h: float) -> None:
    jacobi = method.jacobi
    moves = method.moves
    if not is_in_order(jacobi, state):
        call(method.sort, state)
    if method.exact:  # a kick would add only its rounding, which a long step magnifies
        drift(method, state, h)
        return
    drift(method, state, h / 2)
    look(method.watch, jacobi, state, h)
    # In two halves, so that drag and power are taken at the true velocities before and after.
    accelerate(state)
    kick(moves, state, h / 2)
    take_back_pull(jacobi, state, h)
    if state.uses_velocity:
        call(moves.implicit_kick, state, h / 2)
    else:
        kick(moves, state, h / 2, closing=True)
    drift(method, state, h / 2)


def build(plan: Plan) -> Hook:
    state = plan.state
    gravities = plan.shared(Attraction).systems
    if not gravities:
        raise SceneError(
            f'Integrator("{NAME}") is for planets round a dominant mass, and this world has no '
            "mutual gravity. Add Gravity(G=...), or use Integrator()."
        )
    gravities = [gravity for gravity in gravities if gravity.G]
    masses = np.flatnonzero(plan.has(Position) & (state.mass > 0))
    if not (gravities and len(masses)):
        return verlet.build(plan)  # with no pull, the conics are its straight lines
    # Of two equal masses, one that is held is the better centre.
    masses = masses[np.argsort(state.moves[masses], kind="stable")]
    centre = int(masses[state.mass[masses].argmax()])
    if not is_dominant(state, masses, centre):
        share = state.mass[centre] / state.mass[masses].sum()
        raise SceneError(
            f'Integrator("{NAME}") needs a dominant mass, at least half of the whole. The heaviest '
            f"here, {plan.entity(centre)}, has {share:.1%}. Use Integrator() for any masses."
        )
    jacobi = Jacobi.of(state, sum(gravity.G for gravity in gravities), centre)
    plan.keep(NAME, jacobi, "rows", "shares", "mu")
    plan.require_sound(f"{NAME}.rows", lambda rows: sorted(rows) == sorted(jacobi.rows))
    method = WisdomHolman(
        jacobi=jacobi,
        moves=build_moves(plan, implicit=True),
        watch=build_watch(plan, centre),
        sort=Hook.python(lambda: sort_bodies(jacobi, state), state),
    )
    follow_numbers(plan, method, gravities, masses)
    return plan.bind(step, method)


def is_dominant(state: State, masses: Ints, centre: int) -> bool:
    mass = state.mass[masses]
    return bool(masses[mass.argmax()] == centre and 2 * state.mass[centre] >= mass.sum())


def follow_numbers(plan: Plan, method: WisdomHolman, gravities: list[Any], masses: Ints) -> None:
    """Take in the masses, G and the softening, now and after each edit of them."""
    state = plan.state
    jacobi = method.jacobi
    watch = method.watch
    planets = masses[masses != jacobi.centre]
    two_bodies = len(planets) == 0 or (len(planets) == 1 and np.array_equal(planets, jacobi.rows))
    other_forces = len(plan.forces) > len(gravities) or bool(plan.constraints)  # as for Driven
    other_forces = other_forces or any(gravity.extended for gravity in gravities)

    def update() -> bool:
        jacobi.G = sum(gravity.G for gravity in gravities)
        weigh(jacobi, state)
        watch.softening_squared = max(gravity.softening for gravity in gravities) ** 2
        watch.planets = planets[np.argsort(-state.mass[planets], kind="stable")[:MOST_WATCHED]]
        method.exact = two_bodies and not (other_forces or watch.softening_squared)
        return is_dominant(state, masses, jacobi.centre)

    update()
    plan.upkeep.follow(Mass, lambda _: update())
    for gravity in gravities:
        plan.upkeep.follow_settings(gravity, ("G", "softening"), update)
