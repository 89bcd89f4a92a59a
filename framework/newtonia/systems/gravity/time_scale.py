"""How quickly mutual gravity changes the motion, which sets the default step.

The step outlasts the moment at which it is chosen. So it follows each body's orbit, and not its
present distance from a neighbour that it merely passes.
"""

import math

import numpy as np

from newtonia.core.jit import Floats, Ints, Table
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.gravity import tolerances as limits
from newtonia.systems.gravity.pairs import Bodies


def time_scale(bodies: Bodies, plan: Plan, radius: Floats) -> float:
    """`radius` is that of each row's uniform ball, or zero for a point."""
    state = plan.state
    sources = bodies.rows[: bodies.mass_count]
    mass = state.mass
    principals = sources[np.argsort(-mass[sources], kind="stable")[: limits.PRINCIPAL_BODIES]]
    with np.errstate(all="ignore"):  # a body's distance from itself is zero
        if mass[principals].sum() < mass[sources].sum() / 2:
            return cloud_time(bodies, state, sources)
        rows = np.union1d(principals, spread(bodies.rows, limits.MOST_ORBITS_EXAMINED))
        rows = rows[state.moves[rows]]
        times = orbit_times(bodies, state, rows, principals, plan.fixed_step, radius)
    times = np.sort(times[(times > 0) & (times < math.inf)])
    if len(times) == 0:
        return math.inf
    shortest = float(times[0])
    typical = float(times[len(times) // 2])
    if plan.fixed_step and not (plan.crowded or plan.subdivides):
        return shortest
    floor = min(typical * limits.SHORTEST_SHARE_OF_TYPICAL, shortest * limits.MOST_PAIR_STEPS)
    return max(shortest, floor)


def spread(rows: Ints, most: int) -> Ints:
    return rows[:: -(-len(rows) // most)]


def differences(vectors: Table, rows: Ints, others: Ints) -> Table:
    result: Table = vectors[rows, None] - vectors[others]
    return result


def squares(vectors: Table) -> Table:
    result: Table = np.einsum("...k,...k", vectors, vectors)
    return result


def cloud_time(bodies: Bodies, state: State, sources: Ints) -> float:
    """1 / √(Σ G m / s³), which is about 1 / √(G ρ), in the denser part of a cloud."""
    sample = spread(sources, limits.CLOUD_SAMPLE)
    gm = bodies.G * state.mass[sample] * (state.mass[sources].sum() / state.mass[sample].sum())
    square = squares(differences(state.position, sample, sample)) + bodies.softening_squared
    tides = np.where(square > 0, gm / (square * np.sqrt(square)), 0.0)
    np.fill_diagonal(tides, 0.0)
    times = np.sort(tides.sum(axis=1) ** -0.5)
    return float(times[int(limits.CLOUD_QUANTILE * len(times))])


def orbit_times(
    bodies: Bodies, state: State, rows: Ints, principals: Ints, fixed_step: bool, radius: Floats
) -> Floats:
    """Each row's time scale about its partner: the principal with the strongest tide on it,
    among those to which it is bound if there are any."""
    x, v = (differences(vectors, rows, principals) for vectors in (state.position, state.velocity))
    mu = bodies.G * (state.mass[principals] + state.mass[rows, None] * state.moves[principals])
    r = np.sqrt(squares(x) + bodies.softening_squared)
    energy = squares(v) / 2 - mu / r
    tide = np.where((r > 0) & (rows[:, None] != principals), mu / r**3, 0.0)
    held = np.where(energy < 0, tide, 0.0)
    partner = np.where(held.any(axis=1), held.argmax(axis=1), tide.argmax(axis=1))
    pick = np.arange(len(rows)), partner
    x = x[pick]
    v = v[pick]
    mu = mu[pick]
    r = r[pick]
    energy = energy[pick]

    now = np.minimum(np.sqrt(r**3 / mu), r / np.sqrt(squares(v)))
    p = squares(np.cross(x, v)) / mu
    eccentricity = np.sqrt(np.maximum(1 + 2 * energy * p / mu, 0.0))
    closest = np.hypot(p / (1 + eccentricity), math.sqrt(bodies.softening_squared))
    passage = np.fmin(closest / np.sqrt(2 * (energy + mu / closest)), now)
    if fixed_step:
        times = np.maximum(passage, now / limits.DEEPEST_PLUNGE)
    else:
        radian = np.minimum(mu / (-2 * energy) ** 1.5, now * limits.LONGEST_COAST)  # period / 2π
        times = np.where(energy < 0, radian, np.maximum(passage, now / limits.DEEPEST_SHOWN_PLUNGE))
    inside = np.sqrt((radius[rows] + radius[principals[partner]]) ** 3 / mu)
    times = np.where(inside > 0, np.fmax(times, inside), times)
    return np.where(tide[pick] > 0, times, math.inf)
