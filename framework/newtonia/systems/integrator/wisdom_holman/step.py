"""The Wisdom–Holman step: half a drift, a kick, half a drift. Second order and symplectic.

The drift follows each body's conic exactly, in Jacobi's coordinates. The kick gives it every force,
less the pull that the conic has allowed for. So the error is that of Verlet's method times the
ratio of the other forces to the central one, which is a thousandth for the planets.
"""

import numpy as np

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
)
from newtonia.systems.integrator.wisdom_holman.kepler import follow_conics
from newtonia.systems.integrator.wisdom_holman.watch import Watch, build_watch, look

NAME = "wisdom-holman"
AT_THE_CENTRE = (
    "Integrator: {a} and {b} are at the same point, where there is no orbit. Move one of them."
)


class Attraction:
    """For `plan.shared`: what the world's mutual gravity comes to."""

    def __init__(self, plan: Plan) -> None:
        self.constants: list[float] = []
        self.softening = 0.0


class WisdomHolman(Record):
    jacobi: Jacobi
    moves: Moves
    watch: Watch
    sort: Hook
    exact: bool  # the conics are the whole motion


@kernel
def drift(method: WisdomHolman, state: State, h: float) -> None:
    jacobi = method.jacobi
    origin, velocity = to_jacobi(jacobi, state)
    stuck = follow_conics(jacobi.orbits, h)
    if stuck >= 0:
        state.culprit, state.other = jacobi.centre, jacobi.rows[stuck]
        raise Fault(AT_THE_CENTRE)
    from_jacobi(jacobi, state, origin + h * velocity, velocity)
    call(method.moves.swing, state, h)
    tick(state, h)
    state.fresh = False


@kernel
def step(method: WisdomHolman, state: State, h: float) -> None:
    jacobi, moves = method.jacobi, method.moves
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
    state, attraction = plan.state, plan.shared(Attraction)
    if not attraction.constants:
        raise SceneError(
            f'Integrator("{NAME}") is for planets round a dominant mass, and this world has no '
            "mutual gravity. Add Gravity(G=...), or use Integrator()."
        )
    G, masses = sum(attraction.constants), np.flatnonzero(plan.has(Position) & (state.mass > 0))
    if not (G and len(masses)):
        return verlet.build(plan)  # with no pull, the conics are its straight lines
    centre = dominant_mass(plan, masses)
    jacobi, planets = Jacobi.of(state, G, centre), masses[masses != centre]
    plan.keep(NAME, jacobi, "rows", "shares", "mu")
    method = WisdomHolman(
        jacobi=jacobi,
        moves=build_moves(plan, implicit=True),
        watch=build_watch(plan, centre, planets, attraction.softening),
        sort=Hook.python(lambda: sort_bodies(jacobi, state), state),
        exact=is_unperturbed(plan, jacobi, planets),
    )
    return plan.bind(step, method)


def is_unperturbed(plan: Plan, jacobi: Jacobi, planets: Ints) -> bool:
    """Whether nothing acts but Newton's law, between the centre and each body alone."""
    attraction = plan.shared(Attraction)
    other_forces = len(plan.forces) > np.count_nonzero(attraction.constants)  # or a Driven body
    if other_forces or plan.constraints or attraction.softening:
        return False
    return len(planets) == 0 or (len(planets) == 1 and np.array_equal(planets, jacobi.rows))


def dominant_mass(plan: Plan, rows: Ints) -> int:
    """The row of the heaviest body. Of two equal ones, one that is held is the better centre."""
    mass = plan.state.mass[rows]
    heaviest = np.lexsort((plan.state.moves[rows], -mass))[0]
    if 2 * mass[heaviest] < mass.sum():
        raise SceneError(
            f'Integrator("{NAME}") needs a dominant mass, at least half of the whole. The heaviest '
            f"here, {plan.entity(rows[heaviest])}, has {mass[heaviest] / mass.sum():.1%}. "
            "Use Integrator(), which suits any masses."
        )
    return int(rows[heaviest])
