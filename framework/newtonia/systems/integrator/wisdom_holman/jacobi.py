"""Jacobi's coordinates: each body is measured from the centre of mass of those further in.

    x'ₖ = xₖ − Rₖ₋₁        Rₖ = Rₖ₋₁ + (mₖ / Mₖ) x'ₖ        μₖ = G Mₖ

Mₖ is the mass of the central body and the first k others. A central body that is held cannot
recoil, so then every body is measured from it, and μ is its own.
"""

import numpy as np

from newtonia.core.jit import Floats, Ints, Record, Vec, kernel
from newtonia.core.numerics.vectors import add_to, dot, put, row, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.integrator.wisdom_holman.kepler import (
    MOTION,
    MU,
    NEARNESS,
    PLACE,
    Orbits,
    lane_of,
    make_orbits,
    set_vector,
    vector,
)
from newtonia.systems.integrator.wisdom_holman.tolerances import OUT_OF_ORDER


class Jacobi(Record):
    G: float
    centre: int  # the row of the dominant mass
    rows: Ints  # the other moving bodies, from the inside out
    shares: Floats  # mₖ / Mₖ
    mu: Floats
    orbits: Orbits

    @staticmethod
    def of(state: State, G: float, centre: int) -> "Jacobi":
        count = int(state.moves.sum() - state.moves[centre])
        rows = np.zeros(count, int)
        shares, mu = np.zeros((2, count))
        orbits = make_orbits(count)
        jacobi = Jacobi(G=G, centre=centre, rows=rows, shares=shares, mu=mu, orbits=orbits)
        sort_bodies(jacobi, state)
        return jacobi


def sort_bodies(jacobi: Jacobi, state: State) -> None:
    """Masses go by their distance. A test particle moves nobody's origin, so it can go by its
    periapsis, and keep one place all round its orbit."""
    centre = jacobi.centre
    mass = state.mass
    rows = np.flatnonzero(state.moves & (np.arange(len(mass)) != centre))
    x, v = (vectors[rows] - vectors[centre] for vectors in (state.position, state.velocity))
    mu = jacobi.G * mass[centre]
    r = np.linalg.norm(x, axis=1)
    with np.errstate(all="ignore"):  # a body may be at the centre, which the step will report
        p = (np.cross(x, v) ** 2).sum(axis=1) / mu
        eccentricity = np.sqrt(np.maximum(1 + p * ((v**2).sum(axis=1) / mu - 2 / r), 0.0))
        periapsis = np.fmin(p / (1 + eccentricity), r)
    jacobi.rows[:] = rows[np.argsort(np.where(mass[rows] > 0, r, periapsis), kind="stable")]
    weigh(jacobi, state)


@kernel(inline=True)
def is_row(state: State, i: int) -> bool:
    """The order is history, and may come from a damaged snapshot."""
    return 0 <= i < len(state.position)


@kernel
def weigh(jacobi: Jacobi, state: State) -> None:
    inside = state.mass[jacobi.centre]
    for n, i in enumerate(jacobi.rows):
        recoils = state.moves[jacobi.centre] and is_row(state, i)
        recoiling = state.mass[i] if recoils else 0.0
        inside += recoiling
        jacobi.shares[n] = recoiling / inside
        jacobi.mu[n] = jacobi.G * inside


@kernel(inline=True)
def is_in_order(jacobi: Jacobi, state: State) -> bool:
    x = state.position
    shares = jacobi.shares
    farthest = 0.0
    in_order = True
    centre = row(x, jacobi.centre)
    for n, i in enumerate(jacobi.rows):
        if not is_row(state, i):
            return False
        apart = row(x, unsigned(i)) - centre
        in_order &= not dot(apart, apart) < farthest
        if shares[unsigned(n)]:
            farthest = max(farthest, dot(apart, apart) * OUT_OF_ORDER**-2)
    return in_order


@kernel(inline=True)
def to_jacobi(jacobi: Jacobi, state: State) -> tuple[Vec, Vec]:
    """Fill the orbits, and give the position and velocity of the centre of mass."""
    x = state.position
    v = state.velocity
    orbits = jacobi.orbits
    shares = jacobi.shares
    mu = jacobi.mu
    origin = row(x, jacobi.centre)
    drift = row(v, jacobi.centre)
    for n, i in enumerate(jacobi.rows):
        b, k = lane_of(n)
        place = row(x, unsigned(i)) - origin
        motion = row(v, unsigned(i)) - drift
        set_vector(orbits, b, PLACE, k, place)
        set_vector(orbits, b, MOTION, k, motion)
        orbits[b, MU, k] = mu[unsigned(n)]
        share = shares[unsigned(n)]
        if share:
            origin = origin + share * place
            drift = drift + share * motion
    return origin, drift


@kernel(inline=True)
def from_jacobi(jacobi: Jacobi, state: State, origin: Vec, drift: Vec) -> None:
    x = state.position
    v = state.velocity
    orbits = jacobi.orbits
    rows = jacobi.rows
    shares = jacobi.shares
    for n in range(len(rows) - 1, -1, -1):
        b, k = lane_of(n)
        i = unsigned(rows[unsigned(n)])
        share = shares[unsigned(n)]
        place = vector(orbits, b, PLACE, k)
        motion = vector(orbits, b, MOTION, k)
        if share:
            origin = origin - share * place
            drift = drift - share * motion
        put(x, i, origin + place)
        put(v, i, drift + motion)
    if state.moves[jacobi.centre]:
        put(x, jacobi.centre, origin)
        put(v, jacobi.centre, drift)


@kernel(inline=True)
def take_back_pull(jacobi: Jacobi, state: State, h: float) -> None:
    """Take from the velocities what the conics' own pull, −μ x' / r'³, would give them in h."""
    v = state.velocity
    orbits = jacobi.orbits
    rows = jacobi.rows
    shares = jacobi.shares
    recoil = Vec(0.0, 0.0, 0.0)
    for n in range(len(rows) - 1, -1, -1):
        b, k = lane_of(n)
        share = shares[unsigned(n)]
        nearness = orbits[b, NEARNESS, k]
        change = vector(orbits, b, PLACE, k) * (h * orbits[b, MU, k] * nearness * nearness**2)
        if share:
            recoil -= share * change
        add_to(v, unsigned(rows[unsigned(n)]), recoil + change)
    add_to(v, jacobi.centre, recoil)
