"""Drawing a body's osculating orbit: the conic that fits its present position and velocity."""

import math

import numpy as np

from newtonia.components.motion import Position
from newtonia.core.jit import Table
from newtonia.measure.orbits import Orbit
from newtonia.view.paint.shapes import Finish
from newtonia.view.scene.arrows import subjects
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import mixed
from newtonia.view.tolerances import MOST_CONICS

FARTHEST = 200  # times the body's present distance
SPREAD = np.linspace(0, 1, 90)
# Dense at the body, so that the curve passes through it at any zoom, and at the far end.
SHARES = SPREAD**3 * (4 - 3 * SPREAD)


def conic_points(orbit: Orbit, offset: Table) -> Table:
    """Points around the primary, from the body (at `offset` from it) both ways round."""
    e = orbit.eccentricity
    now = orbit.true_anomaly
    distance = math.hypot(*offset)
    latus = orbit.periapsis * (1 + e)
    if latus < 1e-9 * distance:  # a radial fall
        return np.outer((0, min(orbit.apoapsis / distance, FARTHEST)), offset)
    now = math.remainder(now, math.tau)
    far = FARTHEST * distance
    limit = math.pi if orbit.apoapsis <= far else math.acos(max(-1, (latus / far - 1) / e))
    anomalies = np.concatenate([now - SHARES[::-1] * (limit + now), now + SHARES * (limit - now)])
    return points_at(orbit, anomalies)


def points_at(orbit: Orbit, anomalies: Table) -> Table:
    e = orbit.eccentricity
    node = orbit.ascending_node
    tilt = orbit.inclination
    radii = orbit.periapsis * (1 + e) / np.maximum(1 + e * np.cos(anomalies), 1e-300)
    angles = anomalies + orbit.periapsis_argument
    towards_node = np.array([math.cos(node), math.sin(node), 0])
    ahead = np.array([-math.sin(node), math.cos(node), 0]) * math.cos(tilt) + (0, 0, math.sin(tilt))
    in_plane = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    points: Table = in_plane @ np.array([towards_node, ahead])
    return points


def draw_conics(frame: Frame, chosen: int | None) -> None:
    arrays = frame.arrays
    theme = frame.theme
    rows = subjects(frame, None, MOST_CONICS)
    for row in rows if len(rows) else subjects(frame, chosen, 0):
        if (orbit := arrays.orbit(row)) is None:
            continue
        focus = np.array(orbit.primary[Position].vector)
        fading = 0.1 if row == chosen else 0.35
        color = mixed(theme.legible(frame.colors[row]), theme.background, fading)
        points = focus + conic_points(orbit, arrays.position[row] - focus)
        frame.layer.path(points, color, 1.6, dashed=True)
        if row == chosen and orbit.periapsis > 0 and orbit.eccentricity > 0.01:
            ends = np.array([0, math.pi] if orbit.eccentricity < 1 else [0.0])
            apsides = frame.camera.project(focus + points_at(orbit, ends))
            frame.layer.balls(apsides, np.full(len(ends), 3.0), color, Finish.FLAT)
