"""The way that a rope runs round its wheels, as it is found at spawn.

Each station of a rope is a centre with a signed radius R, positive where the rope runs round it
anticlockwise; a point has none. From one centre to the next is D, and with ρ the change in R, the
straight stretch between them has the length √(D² − ρ²) and is turned from D by −asin(ρ / D).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.frames import (
    CENTRE,
    End,
    Point,
    as_tuples,
    rotation_of,
    turns_made,
    world_point,
)
from newtonia.components.matter import Inertia, Radius
from newtonia.components.motion import Fixed
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Table

# A rope that bends by less than this many radians is straight, and one that is off its wheels'
# plane by more is not in it.
STRAIGHT = 1e-9
OFF_PLANE = 1e-3


class Station(NamedTuple):
    end: End
    offset: Point = CENTRE
    radius: float = 0.0
    grips: bool = False


class Route(NamedTuple):
    """A component keeps it as a plain tuple. The last three have an item for each stretch."""

    axis: Any  # of the wheels
    rims: Any  # each station's R
    wraps: Any  # the angle through which the rope lies on it
    own_axes: Any  # the axis in its own frame
    turns: Any  # how far it had turned about that
    directions: Any  # of D
    tilts: Any
    lengths: Any

    @property
    def arcs(self) -> float:
        return math.fsum(abs(rim) * wrap for rim, wrap in zip(self.rims, self.wraps, strict=True))


def stations_of(rope: Any) -> list[Station]:
    wheels = [
        Station(end, CENTRE, end[Radius].value, Inertia in end and Fixed not in end)
        if isinstance(end, Entity)
        else Station(end)
        for end in rope.over
    ]
    first = Station(rope.a, rope.at_a)
    if rope.wound:
        first = Station(rope.a, CENTRE, math.hypot(*rope.at_a), True)
    return [first, *wheels, Station(rope.b, rope.at_b)]


def centres_of(stations: list[Station]) -> Table:
    return np.array([world_point(station.end, station.offset) for station in stations])


def measure_route(rope: Any) -> Route:
    stations = stations_of(rope)
    spans = np.diff(centres_of(stations), axis=0)
    distances = np.linalg.norm(spans, axis=1)
    directions = spans / np.where(distances > 0, distances, 1)[:, None]
    spoke = rotation_of(rope.a) @ rope.at_a / (stations[0].radius or 1.0)
    incoming = np.vstack([spoke, directions[:-1]])  # the spoke shows the side of a wound end
    bends = np.vstack([np.cross(incoming, directions), np.zeros(3)])
    radii = np.array([station.radius for station in stations])
    axis = common_axis(stations, bends, directions)
    rims = radii * np.sign(bends @ axis)
    for k in np.flatnonzero((distances <= np.abs(np.diff(rims))) & (np.diff(rims) != 0)):
        raise SceneError(
            f"A Rope cannot run from {stations[k].end} to {stations[k + 1].end}, since one is "
            "inside the other's rim. Move them apart, or make the wheel smaller."
        )
    tilts = np.arcsin(np.diff(rims) / np.where(distances > 0, distances, 1))
    turning = np.arctan2(bends[1:-1] @ axis, (directions[:-1] * directions[1:]).sum(axis=1))
    own_axes = [axis @ rotation_of(station.end) for station in stations]
    return Route(
        axis=tuple(axis.tolist()),
        rims=tuple(rims.tolist()),
        wraps=(0.0, *(np.sign(rims[1:-1]) * (turning - np.diff(tilts))).tolist(), 0.0),
        own_axes=as_tuples(own_axes),
        turns=tuple(float(n @ turns_made(s.end)) for n, s in zip(own_axes, stations, strict=True)),
        directions=as_tuples(directions),
        tilts=tuple(tilts.tolist()),
        lengths=tuple((distances * np.cos(tilts)).tolist()),
    )


def common_axis(stations: list[Station], bends: Table, directions: Table) -> Floats:
    wheels = [k for k, station in enumerate(stations) if station.radius]
    axis = np.eye(3)[2]
    for k in wheels:
        if (size := math.hypot(*bends[k])) < STRAIGHT:
            raise SceneError(
                f"A Rope could pass {stations[k].end} on either side. "
                + ("Move its ends, so that it bends there." if k else "Put at_a to one side.")
            )
        if k == wheels[0] and bends[k, :2].any():
            axis = bends[k] / size
        if np.abs(directions[max(k - 1, 0) : k + 1] @ axis).max() > OFF_PLANE:
            raise SceneError(
                f"A Rope's wheels must lie in one plane with the stretches beside them, and "
                f"{stations[k].end} does not. Turn the rope through a fixed point instead."
            )
    return np.asarray(axis)
