"""A body's orbit about its primary, and placing a body on an orbit."""

import math

import attrs
import numpy as np

from newtonia.components.drives import Driven
from newtonia.components.matter import Mass
from newtonia.components.motion import Fixed, Position, Velocity
from newtonia.core.base.checks import not_negative, number, positive, warn_if_degrees
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity, owner_of, store_of
from newtonia.core.jit import Vec
from newtonia.core.plan.state_arrays import is_held
from newtonia.core.world.access import simulation_of, world_of
from newtonia.measure.conics import Conic, conic_through, motion_on
from newtonia.systems.gravity.system import Gravity


@attrs.frozen
class Orbit(Conic):
    """The conic that a body would follow if only its primary pulled on it."""

    primary: Entity


def orbit(body: Entity, around: Entity | None = None) -> Orbit:
    """The body's present orbit: about `around`, or else the body whose sphere of influence it is
    in. An open orbit has infinite period and apoapsis."""
    G = constant_of_gravity(body, "orbit")
    here = place(body)
    if around is not None:
        constant_of_gravity(around, "`around`")
    primary = dominant_body(body) if around is None else world_of(body)[around]
    if primary is body:
        raise SceneError(f"{body} cannot orbit itself. Name another body, or leave `around` out.")
    r = here - place(primary)
    v = motion(body) - motion(primary)
    if not any(r):
        raise SceneError(f"{body} has no orbit about {primary}, since they are at the same point.")
    own_mass = body[Mass].value if Mass in body else 0.0
    conic = conic_through(r, v, G * attracting_mass(primary, own_mass))
    return Orbit(**attrs.asdict(conic, recurse=False), primary=primary)


def in_orbit(
    primary: Entity,
    semi_major_axis: float | None = None,
    eccentricity: float = 0.0,
    inclination: float = 0.0,
    ascending_node: float = 0.0,
    periapsis_argument: float = 0.0,
    true_anomaly: float = 0.0,
    *,
    periapsis: float | None = None,
    mass: float = 0.0,
) -> tuple[Position, Velocity]:
    """The position and velocity on an orbit, for `world.spawn(*in_orbit(sun, 1.5))`.

    Give the size by `semi_major_axis`, which is negative for a hyperbola, or by `periapsis`.
    `mass` is that of the new body, which matters if it is heavy enough to move the primary.
    """
    G = constant_of_gravity(primary, "in_orbit")
    mu = G * attracting_mass(primary, not_negative(mass, "mass"))
    angles = {
        "inclination": inclination,
        "ascending_node": ascending_node,
        "periapsis_argument": periapsis_argument,
        "true_anomaly": true_anomaly,
    }
    for name, angle in angles.items():
        angles[name] = number(angle, name)
        most = math.pi if name == "inclination" else 2 * math.tau
        warn_if_degrees(angles[name], f"in_orbit's {name}", most)
    e = not_negative(eccentricity, "eccentricity")
    anomaly = angles["true_anomaly"]
    if 1 + e * math.cos(anomaly) <= 0:
        raise SceneError(
            f"With eccentricity {e:g}, true_anomaly must be within ±{math.acos(-1 / e):.4g} "
            f"radians, not {anomaly:g}."
        )
    p = closest_distance(semi_major_axis, periapsis, e) * (1 + e)
    r, v = motion_on(mu, p, e, *angles.values())
    return Position(*(place(primary) + r)), Velocity(*(motion(primary) + v))


def closest_distance(semi_major_axis: float | None, periapsis: float | None, e: float) -> float:
    if (semi_major_axis is None) == (periapsis is None):
        raise SceneError("in_orbit takes exactly one of semi_major_axis and periapsis.")
    if periapsis is not None:
        return positive(periapsis, "periapsis")
    if e == 1:
        raise SceneError("A parabola has no finite semi_major_axis. Give periapsis=... instead.")
    if (distance := number(semi_major_axis, "semi_major_axis") * (1 - e)) <= 0:
        raise SceneError(
            f"With eccentricity {e:g}, semi_major_axis must be "
            f"{'positive' if e < 1 else 'negative'}, not {semi_major_axis}."
        )
    return distance


def constant_of_gravity(body: Entity, asker: str) -> float:
    if not isinstance(body, Entity):
        raise SceneError(f"{asker} takes an entity, such as world['Sun'], not {body!r}.")
    G = sum(
        system.G or 0.0
        for system in simulation_of(owner_of(body)).systems
        if isinstance(system, Gravity)
    )
    if not G:
        raise SceneError("An orbit needs mutual gravity. Give the world a Gravity(G=...).")
    return G


def moves(body: Entity) -> bool:
    return Velocity in body and Fixed not in body


def place(body: Entity) -> Vec:
    return Vec(*store_of(body).cells(body, Position).tolist())


def motion(body: Entity) -> Vec:
    return Vec(*store_of(body).cells(body, Velocity).tolist()) if moves(body) else Vec(0, 0, 0)


def attracting_mass(primary: Entity, own_mass: float) -> float:
    """M + m, or M alone if the primary cannot recoil."""
    return primary[Mass].value + own_mass * (moves(primary) and Driven not in primary)


def dominant_body(body: Entity) -> Entity:
    """Start at the heaviest body, and step down while the body is within a lighter one's sphere
    of influence, whose radius is d (m / M)^⅖ at a distance d from the last."""
    store = store_of(body)
    others = store.mask(Position, Mass)
    own_row = store.row_of(body)
    masses = store.values(Mass)[:, 0]
    places = store.values(Position)
    others[own_row] = False
    still = is_held(store) | ~store.mask(Velocity)
    weighty = others & ((masses >= masses[own_row]) | still)
    rows = np.flatnonzero(weighty if weighty.any() else others)
    if len(rows) == 0:
        raise SceneError(f"{body} has nothing to orbit, since no other body has a Mass.")
    mass = masses[rows]
    distance = np.linalg.norm(places[rows] - places[own_row], axis=1)
    # Between like masses the spheres overlap, so the lighter must also raise the stronger tide.
    remoteness = distance / np.cbrt(mass)
    inside = np.arange(len(rows))
    while len(inside):
        best = inside[np.lexsort((remoteness[inside], -mass[inside]))[0]]
        apart = np.linalg.norm(places[rows] - places[rows[best]], axis=1)
        within = distance < apart * (mass / mass[best]) ** 0.4
        inside = np.flatnonzero(within & (mass <= mass[best]) & (remoteness < remoteness[best]))
    return store.entity_at(int(rows[best]))
