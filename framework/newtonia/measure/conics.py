"""Keplerian orbital elements from a relative position and velocity, and the reverse.

    h = r × v        e = v × h / μ − r / |r|        1 / a = 2 / |r| − v² / μ

Angles are measured from the x axis and the x-y plane. An orbit in that plane has its ascending
node on the x axis, and a circle has its periapsis at the node.
"""

import math

import attrs

from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Vec, as_python
from newtonia.core.numerics import vectors

# As plain Python, so that measuring an orbit compiles nothing.
cross = as_python(vectors.cross)
dot = as_python(vectors.dot)
norm = as_python(vectors.norm)

# A difference smaller than this share of its terms is rounding: the orbit is then a circle, a
# parabola, radial or equatorial.
NEGLIGIBLE = 16 * EPSILON
X_AXIS = Vec(1.0, 0.0, 0.0)
Z_AXIS = Vec(0.0, 0.0, 1.0)


@attrs.frozen
class Conic:
    semi_major_axis: float  # negative for a hyperbola, and infinite for a parabola
    eccentricity: float
    inclination: float  # 0 to π; beyond π/2 the orbit is retrograde
    ascending_node: float  # 0 to 2π
    periapsis_argument: float  # 0 to 2π
    true_anomaly: float  # 0 to 2π; on an open orbit it is negative before periapsis
    periapsis: float
    apoapsis: float
    period: float


def conic_through(r: Vec, v: Vec, mu: float) -> Conic:
    distance = norm(r)
    h = cross(r, v)
    if norm(h) <= NEGLIGIBLE * distance * norm(v):
        h = 0.0 * h
    towards_periapsis = cross(v, h) / mu - r / distance
    eccentricity = norm(towards_periapsis) if norm(h) else 1.0
    binding = 2 - distance * dot(v, v) / mu  # r / a
    a = distance / binding if abs(binding) > NEGLIGIBLE else math.inf
    if a == math.inf:
        eccentricity = 1.0
    closed = 0 < a < math.inf

    pole = h / norm(h) if norm(h) else flattest_pole(r / distance)
    tilt = math.hypot(pole.x, pole.y)
    node = cross(Z_AXIS, pole) if tilt > NEGLIGIBLE else X_AXIS
    if eccentricity <= NEGLIGIBLE:
        eccentricity = 0.0
        towards_periapsis = node
    anomaly = angle_about(pole, towards_periapsis, r)
    periapsis = dot(h, h) / mu / (1 + eccentricity)
    return Conic(
        semi_major_axis=a,
        eccentricity=eccentricity,
        inclination=math.atan2(tilt, pole.z),
        ascending_node=within_a_turn(math.atan2(node.y, node.x)),
        periapsis_argument=within_a_turn(angle_about(pole, node, towards_periapsis)),
        true_anomaly=within_a_turn(anomaly) if closed else anomaly,
        periapsis=periapsis,
        apoapsis=max(2 * a - periapsis, periapsis) if closed else math.inf,
        period=math.tau * a * math.sqrt(a / mu) if closed else math.inf,
    )


def flattest_pole(direction: Vec) -> Vec:
    """A radial path lies in many planes. This is the normal of the least inclined."""
    sideways = cross(Z_AXIS, direction)
    return cross(direction, sideways / norm(sideways) if norm(sideways) else -X_AXIS)


def angle_about(pole: Vec, start: Vec, end: Vec) -> float:
    return math.atan2(dot(pole, cross(start, end)), dot(start, end))


def within_a_turn(angle: float) -> float:
    """From 0 up to 2π. A hair below zero is zero, and not a whole turn."""
    return angle + math.tau if angle < -math.tau * NEGLIGIBLE else max(0.0, angle)


def motion_on(
    mu: float, p: float, e: float, inclination: float, node: float, argument: float, anomaly: float
) -> tuple[Vec, Vec]:
    """The position and velocity on the conic r = p / (1 + e cos ν)."""
    rise = math.sin(inclination)
    rise *= abs(rise) > NEGLIGIBLE  # sin π is not quite 0, and would lift a flat scene
    level = math.cos(inclination)
    first = Vec(math.cos(node), math.sin(node), 0.0)
    second = Vec(-first.y * level, first.x * level, rise)
    cosine = math.cos(argument + anomaly)
    sine = math.sin(argument + anomaly)
    outwards = cosine * first + sine * second
    onwards = cosine * second - sine * first
    nearness = 1 + e * math.cos(anomaly)
    velocity = math.sqrt(mu / p) * (e * math.sin(anomaly) * outwards + nearness * onwards)
    return p / nearness * outwards, velocity
