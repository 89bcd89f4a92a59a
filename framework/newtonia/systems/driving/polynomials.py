"""The functions of time as kernels see them: polynomials in u = (t − start) / width."""

from newtonia.core.jit import Floats, Ints, Record, Table, kernel

SMOOTH, KINK, JUMP = range(3)

# The slope of a fit is uncertain by this many times its noise, over its width.
NOISE_IN_SLOPE = 1000.0


class Polynomials(Record):
    """A row for each number, so three for a position."""

    coefficients: Table = Record.blank()
    degree: Ints = Record.blank()
    noise: Floats = Record.blank()
    start: float = 0.0
    width: float = 0.0


@kernel
def evaluate(p: Polynomials, k: int, time: float) -> tuple[float, float, float]:
    """f, f′ and f″, by Horner's rule."""
    u = (time - p.start) / p.width
    value = 0.0
    slope = 0.0
    bend = 0.0
    for n in range(p.degree[k], -1, -1):
        bend = bend * u + 2.0 * slope
        slope = slope * u + value
        value = value * u + p.coefficients[k, n]
    return value, slope / p.width, bend / p.width**2


@kernel
def integral(p: Polynomials, k: int, time: float) -> float:
    """∫ f dt, from the start."""
    u = (time - p.start) / p.width
    total = 0.0
    for n in range(p.degree[k], -1, -1):
        total = (total + p.coefficients[k, n] / (n + 1)) * u
    return total * p.width


@kernel
def steepest(p: Polynomials, k: int, span: float) -> float:
    """A bound on |f′| for this long from the start."""
    u = span / p.width
    total = 0.0
    for n in range(p.degree[k], 0, -1):
        total = total * u + n * abs(p.coefficients[k, n])
    return total / p.width


@kernel
def join(p: Polynomials, k: int, value: float, slope: float) -> int:
    """How the polynomial follows on from this value and slope.

    Where they differ only by the noise of fitting, a Hermite cubic bends it to meet them. Otherwise
    every piece would begin with a tiny impact.
    """
    c = p.coefficients[k]
    gap = value - c[0]
    kink = slope * p.width - c[1]
    if abs(gap) > 4.0 * p.noise[k]:
        return JUMP
    if abs(kink) > NOISE_IN_SLOPE * p.noise[k]:
        return KINK
    if gap or kink:
        c[0] = value
        c[1] = slope * p.width
        p.degree[k] = max(3, p.degree[k])
        c[2] -= 3.0 * gap + 2.0 * kink
        c[3] += 2.0 * gap + kink
    return SMOOTH
