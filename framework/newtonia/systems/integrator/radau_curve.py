"""The polynomial through a step's accelerations, in Newton's form, and its integrals.

    F(s) = g₀ + g₁ s + g₂ s (s − c₁) + g₃ s (s − c₁)(s − c₂) + …,  for s from 0 to 1

The nodes are 0, the seven Gauss–Radau points, and 1. The last term integrates to nothing over the
whole step, so it serves to estimate the error, and to sharpen the curve inside the step.
"""

import functools
from fractions import Fraction

import numpy as np

from newtonia.core.jit import Floats, Record, Table, kernel

# Apart from the last, the roots of P₇(2s − 1) + P₈(2s − 1), with P the Legendre polynomials.
NODES = (
    0.0, 0.05626256053692215, 0.18024069173689236, 0.3526247171131696, 0.5471536263305554,
    0.7342101772154105, 0.8853209468390958, 0.9775206135612875, 1.0,
)  # fmt: skip
TERMS, END = 9, 8
ANYWHERE = TERMS  # the row of weights that `weigh_at` fills for a point between the nodes


class Curve(Record):
    g: Table  # a row for each term, and a column for each rate
    nodes: Floats
    inverse_gaps: Table  # 1 / (cₖ − cⱼ)
    powers: Table  # each term's coefficients of s⁰, s¹, …
    once: Table  # for each node, each term's integral up to it
    twice: Table  # and its double integral


@functools.cache
def tables() -> dict[str, Table]:
    """Worked out in fractions, since a weight's rounding error would repeat at every step."""
    nodes = [Fraction(node) for node in NODES]
    terms = [[Fraction(1)] + [Fraction(0)] * END]
    for node in nodes[:END]:
        terms.append(
            [
                low - node * own
                for low, own in zip([Fraction(0), *terms[-1]], terms[-1], strict=False)
            ]
        )
    once = [[p / (n + 1) for n, p in enumerate(term)] for term in terms]
    twice = [[p / (n + 2) for n, p in enumerate(term)] for term in once]

    def at_nodes(polynomials: list[list[Fraction]], lowest: int) -> Table:
        values = [
            [sum(p * c ** (n + lowest) for n, p in enumerate(term) if p) for term in polynomials]
            for c in nodes
        ]
        return np.array([*values, [0] * TERMS], float)

    return {
        "nodes": np.array(NODES),
        "inverse_gaps": np.array([[1 / (a - b or 1) for b in nodes] for a in nodes], float),
        "powers": np.array(terms, float),
        "once": at_nodes(once, 1),
        "twice": at_nodes(twice, 2),
    }


def build_curve(rates: int) -> Curve:
    return Curve(g=np.zeros((TERMS, rates)), **{k: table.copy() for k, table in tables().items()})


@kernel(fastmath={"contract"})
def fit(curve: Curve, k: int, values: Floats) -> None:
    """Make the curve pass through these values at node k: gₖ is their divided difference."""
    g = curve.g
    for j in range(k):
        inverse_gap = curve.inverse_gaps[k, j]
        for n in range(len(values)):
            values[n] = (values[n] - g[j, n]) * inverse_gap
    for n in range(len(values)):
        g[k, n] = values[n]


@kernel(fastmath={"contract"})
def combine(curve: Curve, weights: Floats, total: Floats) -> None:
    """total = Σ weightsⱼ gⱼ, from the smallest term up. Written out, so that it vectorises."""
    w0, w1, w2, w3, w4, w5, w6, w7, w8 = weights
    g = curve.g
    for n in range(len(total)):
        high = w8 * g[8, n] + w7 * g[7, n] + w6 * g[6, n] + w5 * g[5, n] + w4 * g[4, n]
        total[n] = high + w3 * g[3, n] + w2 * g[2, n] + w1 * g[1, n] + w0 * g[0, n]


@kernel(fastmath={"contract"})
def weigh_at(curve: Curve, s: float) -> None:
    for j in range(TERMS):
        once = twice = 0.0
        for n in range(END, -1, -1):
            once = once * s + curve.powers[j, n] * (1.0 / (n + 1))
            twice = twice * s + curve.powers[j, n] * (1.0 / ((n + 1) * (n + 2)))
        curve.once[ANYWHERE, j], curve.twice[ANYWHERE, j] = once * s, twice * s * s


@kernel
def continue_curve(curve: Curve, origin: float, ratio: float, values: Table) -> None:
    """Redraw the curve for a step that starts at s = origin and is `ratio` times as long."""
    weights = curve.once[ANYWHERE]
    for k in range(TERMS):
        weight = 1.0
        for j in range(TERMS):
            weights[j] = weight
            weight *= origin + ratio * curve.nodes[k] - curve.nodes[j]
        combine(curve, weights, values[k])
    for k in range(TERMS):
        fit(curve, k, values[k])
