"""The polynomial through a step's accelerations, in Newton's form, and its integrals.

    F(s) = g₀ + g₁ s + g₂ s (s − c₁) + g₃ s (s − c₁)(s − c₂) + …,  for s from 0 to 1

The nodes are 0, the seven Gauss–Radau points, and 1. The last term integrates to nothing over the
whole step, so it serves to estimate the error, and to sharpen the curve inside the step.
"""

import functools
from fractions import Fraction
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Record, Shape, Table, kernel
from newtonia.core.numerics.vectors import unsigned

# Apart from the last, the roots of P₇(2s − 1) + P₈(2s − 1), with P the Legendre polynomials.
NODES = (
    0.0, 0.05626256053692215, 0.18024069173689236, 0.3526247171131696, 0.5471536263305554,
    0.7342101772154105, 0.8853209468390958, 0.9775206135612875, 1.0,
)  # fmt: skip
TERMS = 9
END = 8
ANYWHERE = TERMS  # the row of weights that `weigh_at` fills for a point between the nodes
Weights = Annotated[NDArray[np.float64], Shape("float64", (None, TERMS))]
Row = tuple[float, ...]


class Curve(Record):
    g: Table  # a row for each term, and a column for each rate
    nodes: Floats
    inverse_gaps: Weights  # 1 / (cₖ − cⱼ)
    once: Weights  # for each node, each term's integral up to it
    twice: Weights  # and its double integral
    powers_once: Weights  # for s¹, s², …, its coefficient in each term's integral
    powers_twice: Weights  # likewise for s², s³, …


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
        "powers_once": np.array(once, float).T,
        "powers_twice": np.array(twice, float).T,
        "once": at_nodes(once, 1),
        "twice": at_nodes(twice, 2),
    }


def build_curve(rates: int) -> Curve:
    return Curve(g=np.zeros((TERMS, rates)), **{k: table.copy() for k, table in tables().items()})


@kernel(inline=True)
def weights(table: Weights, k: int) -> Row:
    """As numbers of their own, which stay in registers."""
    w = table[unsigned(k)]
    return w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]


@kernel(inline=True, fastmath={"contract"})
def all_terms(g: Table, w: Row, n: int) -> float:
    """Σ wⱼ gⱼ, from the smallest term up. Written out, so that a loop over n vectorises."""
    high = w[8] * g[8, n] + w[7] * g[7, n] + w[6] * g[6, n] + w[5] * g[5, n] + w[4] * g[4, n]
    return float(high + w[3] * g[3, n] + w[2] * g[2, n] + w[1] * g[1, n] + w[0] * g[0, n])


@kernel(fastmath={"contract"}, noalias=True)
def combine(g: Table, w: Row, total: Floats) -> None:
    for n in range(unsigned(len(total))):
        total[n] = all_terms(g, w, n)


@kernel(fastmath={"contract"}, noalias=True)
def divide_differences(g: Table, inverse_gaps: Row, values: Floats, result: Floats) -> None:
    """Over all the rows of g. A loop of fixed length unrolls, so the one around it vectorises."""
    for n in range(unsigned(len(values))):
        value = values[n]
        for j in range(END):
            if j < len(g):
                value = (value - g[j, n]) * inverse_gaps[j]
        result[n] = value


@kernel(inline=True)
def fit(curve: Curve, k: int, values: Floats) -> None:
    """Make the curve pass through these values at node k: gₖ is their divided difference."""
    divide_differences(curve.g[:k], weights(curve.inverse_gaps, k), values, curve.g[k])


@kernel(inline=True, fastmath={"contract"})
def polynomial(powers: Weights, j: int, s: float) -> float:
    total = 0.0
    for n in range(END, -1, -1):
        total = total * s + powers[n, j]
    return total


@kernel(fastmath={"contract"})
def weigh_at(curve: Curve, s: float) -> None:
    once = curve.once
    twice = curve.twice
    first = curve.powers_once
    second = curve.powers_twice
    for j in range(TERMS):
        once[ANYWHERE, j] = polynomial(first, j, s) * s
        twice[ANYWHERE, j] = polynomial(second, j, s) * s * s


@kernel
def continue_curve(curve: Curve, origin: float, ratio: float, values: Table) -> None:
    """Redraw the curve for a step that starts at s = origin and is `ratio` times as long."""
    table = curve.once
    nodes = curve.nodes
    for k in range(TERMS):
        weight = 1.0
        s = origin + ratio * nodes[k]
        for j in range(TERMS):
            table[ANYWHERE, j] = weight
            weight *= s - nodes[j]
        combine(curve.g, weights(table, ANYWHERE), values[k])
    for k in range(TERMS):
        fit(curve, k, values[k])
