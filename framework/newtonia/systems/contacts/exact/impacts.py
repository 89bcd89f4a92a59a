"""Impacts among bodies that touch, as a shock that passes from contact to contact.

In each round, all the contacts that are closing are resolved together, which keeps a symmetric
scene symmetric. That may set others closing, and so a Newton's cradle passes its motion along.
A contact's impulse is (1 + e) times the one that would just stop it, as in Poisson's rule.
"""

import math

from newtonia.core.jit import Floats, Record, check_interrupt, kernel
from newtonia.core.plan.rigid_body import kinetic_energy
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import friction, restitution
from newtonia.systems.contacts.exact.coulomb import solve_with_breakaway
from newtonia.systems.contacts.exact.linear import response
from newtonia.systems.contacts.exact.problem import Problem, assemble, include, kick
from newtonia.systems.contacts.exact.touch import is_approaching, touch
from newtonia.systems.contacts.geometry.features import Features, report_struck
from newtonia.systems.contacts.tolerances import (
    COLLAPSED,
    GRAZING,
    MOST_ELASTIC_ROUNDS,
    MOST_LOSSY_ROUNDS,
    MOST_RETRIES,
    NOISE_IN_LOAD,
)

UNCHANGED, CHANGED, FAILED = range(3)


class Shock(Record):
    problem: Problem
    stopping: Floats  # for each contact, the impulse that would just stop it


@kernel
def choose_contacts(shock: Shock, state: State, features: Features, collapsed: bool) -> float:
    """Fill the problem for one round. Gives the fastest approach; or -1 if they are too many."""
    problem, bodies, fastest, fits = shock.problem, shock.problem.bodies, 0.0, True
    problem.count = 0
    for k in range(features.count):
        if features.touching[k]:
            at = touch(bodies, state, features, k)
            closing = is_approaching(bodies, at)
            if closing:
                fastest = max(fastest, -at.rate)
                if -at.rate > GRAZING * at.sliding and math.isnan(features.struck[k]):
                    features.struck[k] = 0.0
            if closing or collapsed or restitution(bodies, at.a, at.b) == 0.0:
                fits &= include(problem, features, k)
    if problem.stride > 3:  # an impact is too short for rolling to resist
        for c in range(problem.count):
            problem.limit[c * problem.stride + 3] = 0.0
    return fastest if fits or fastest == 0.0 else -1.0


@kernel
def find_impulses(shock: Shock, share: float) -> bool:
    """Solve one round, with this share of each contact's restitution."""
    problem, bodies, stride = shock.problem, shock.problem.bodies, shock.problem.stride
    for c in range(problem.count):
        bounce = share * restitution(bodies, problem.who[c, 0], problem.who[c, 1])
        problem.least[c * stride] = (1.0 + bounce) * shock.stopping[c] if bounce else 0.0
        if stride > 1:
            problem.limit[c * stride + 1] = friction(bodies, problem.who[c, 0], problem.who[c, 1])[
                1
            ]
    return solve_with_breakaway(problem)


@kernel
def gains_energy(problem: Problem) -> bool:
    """The work of an impulse is its size times the mean of the speeds before and after."""
    work = scale = 0.0
    for r in range(problem.count * problem.stride):
        work += problem.force[r] * (problem.target[r] + response(problem, r))
        scale += abs(problem.force[r] * problem.target[r])
    return work > 1e-12 * scale


@kernel
def resolve_round(shock: Shock, state: State, features: Features, collapsed: bool) -> bool:
    problem = shock.problem
    assemble(problem, state, features, 0.0)
    problem.floor = NOISE_IN_LOAD * problem.bodies.noise
    for r in range(problem.count * problem.stride):
        problem.target[r] = problem.speed[r]
    if not find_impulses(shock, 0.0):
        return False
    for c in range(problem.count):
        shock.stopping[c] = problem.force[c * problem.stride]
    # With friction off the centre line, a full rebound can hold more energy than went in.
    for sixteenths in range(-1 if collapsed else 16, -1, -1):
        if not find_impulses(shock, sixteenths / 16):
            return False
        if not gains_energy(problem):
            break
    kick(problem, state)
    for c in range(problem.count):
        features.struck[problem.feature[c]] += problem.force[c * problem.stride]
    return True


@kernel
def resolve_impacts(shock: Shock, state: State, features: Features) -> int:
    problem, bodies = shock.problem, shock.problem.bodies
    for k in range(features.count):
        features.struck[k] = math.nan
    first = fastest = choose_contacts(shock, state, features, False)
    if first == 0.0:
        return UNCHANGED
    before, collapsed = kinetic_energy(state), False
    rounds = lossy_rounds = last_rounds = 0
    while fastest != 0.0:
        if fastest < 0.0 or not resolve_round(shock, state, features, collapsed):
            return FAILED
        lossy = False
        for c in range(problem.count):
            lossy |= restitution(bodies, problem.who[c, 0], problem.who[c, 1]) < 1.0
        rounds, lossy_rounds = rounds + 1, lossy_rounds + lossy
        last_rounds += collapsed
        if last_rounds > MOST_RETRIES:
            return FAILED
        collapsed |= fastest < COLLAPSED * first or rounds > MOST_ELASTIC_ROUNDS
        collapsed |= lossy_rounds > MOST_LOSSY_ROUNDS + 4 * features.count
        fastest = choose_contacts(shock, state, features, collapsed)
        if rounds > 64:
            check_interrupt()
    state.dissipated += max(0.0, before - kinetic_energy(state))
    report_struck(bodies, state, features)
    return CHANGED
