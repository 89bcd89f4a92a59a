"""A ball, a box or a ramp, from a drag."""

from typing import Any

import numpy as np

from newtonia.components.layers import Sensor
from newtonia.components.looks import Trail
from newtonia.components.matter import Mass, Radius
from newtonia.components.motion import Orientation, Position, Velocity
from newtonia.components.placing import rigid_body
from newtonia.components.shapes import Box, Incline, Polygon
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Table
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.systems.contacts.systems import Collision
from newtonia.systems.rotation.system import RigidRotation
from newtonia.view.scene.naming import name_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.window.building.seating import seat_near
from newtonia.view.window.building.stroke import LEAST_DRAG, SNAP, Addition, Stroke, rounded
from newtonia.view.window.picking import body_at

USUAL_RADIUS = 18  # pixels
USUAL_RAMP = 400  # pixels
USUAL_SLOPE = 30


def has(world: World, kind: Any) -> bool:
    return any(isinstance(system, kind) for system in simulation_of(world).systems)


def ball(stroke: Stroke) -> Addition:
    radius = stroke.length(stroke.pixels if stroke.is_drawn else USUAL_RADIUS)
    return placed(stroke, Radius(radius), stroke.point(stroke.start), np.full(3, radius))


def box(stroke: Stroke) -> Addition:
    sides = (
        np.abs(np.subtract(stroke.end, stroke.start)) if stroke.is_drawn else [2 * USUAL_RADIUS] * 2
    )
    width, height = (stroke.length(max(side, LEAST_DRAG)) for side in sides)
    view = stroke.view
    solid = view.camera.three_d and WorldArrays(view.world).leaves_plane()
    depth = min(width, height) if solid else None
    place = stroke.point(np.add(stroke.start, stroke.end) / 2)
    return placed(
        stroke, Box(width, height, depth), place, np.array([width, height, depth or 0]) / 2
    )


def placed(stroke: Stroke, shape: Any, place: Floats, half: Floats) -> Addition:
    """Near the floor or another surface, it is set down on that."""
    view = stroke.view
    arrays = WorldArrays(stroke.view.world)
    reach = SNAP / view.camera.scale
    seat = None
    if has(view.world, Collision) and not view.camera.three_d:
        seat = seat_near(arrays, shape, place, reach, stroke.on_grid)
    if place[1] - half[1] < arrays.walls[0, 1] + reach / 2:
        place[1] = arrays.walls[0, 1]
    position = (
        seat.position
        if seat
        else Position(*np.clip(place, arrays.walls[0] + half, arrays.walls[1] - half))
    )
    turn = seat.orientation if seat else Orientation()
    inside = np.mgrid[-0.8:0.8:5j, -0.8:0.8:5j, 0:1].reshape(3, -1).T
    inside = inside[np.linalg.norm(inside, axis=1) < (2 if isinstance(shape, Box) else 0.9)]
    require_room(stroke, position.vector + inside * half @ turn.matrix.T, seat and seat.support)
    mass = usual_mass(arrays)
    trail = Trail(4 * view.playback_speed)
    if isinstance(shape, Box) or has(view.world, RigidRotation):
        return Addition([position, turn, *rigid_body(shape, mass), trail], (RigidRotation,))
    return Addition([position, Velocity(0, 0), Mass(mass), shape, trail])


def usual_mass(arrays: WorldArrays) -> float:
    masses = arrays.mass[arrays.moves & (arrays.mass > 0)]
    return rounded(float(np.quantile(masses, 0.5, method="lower"))) if len(masses) else 1.0


def require_room(stroke: Stroke, points: Table, support: Entity | None) -> None:
    """Solid bodies must not begin inside each other. In 3D, one may only seem to."""
    view = stroke.view
    if view.camera.three_d or not has(view.world, Collision):
        return
    for x, y, _ in view.camera.project(points):
        if (other := body_at(view, x, y)) and other is not support and Sensor not in other:
            raise no_room(stroke, other)


def no_room(stroke: Stroke, other: Entity) -> SceneError:
    return SceneError(f"There is no room for a {stroke.tool}: {name_of(other)} is in the way.")


def slope_of(stroke: Stroke) -> tuple[Incline, Floats, bool]:
    """The ramp that is being drawn, its foot, and whether it rises to the right."""
    if not stroke.is_drawn:
        return Incline(USUAL_SLOPE, stroke.length(USUAL_RAMP)), foot_of(stroke), True
    if stroke.end[1] > stroke.start[1]:  # it was drawn from the top
        stroke = stroke._replace(start=stroke.end, end=stroke.start)
    degrees = min(85, max(1, min(stroke.degrees, 180 - stroke.degrees)))
    return Incline(degrees, stroke.length(stroke.pixels)), foot_of(stroke), stroke.degrees <= 90


def foot_of(stroke: Stroke) -> Floats:
    foot = stroke.point(stroke.start)
    floor = WorldArrays(stroke.view.world).walls[0, 1]
    foot[1] = floor if foot[1] < floor + SNAP / stroke.view.camera.scale else foot[1]
    return foot


def ramp_corners(stroke: Stroke) -> Table:
    """From its foot."""
    slope, _, rising = slope_of(stroke)
    corners: Table = np.array([(x if rising else 0.0 - x, y, 0.0) for x, y, *_ in slope.vertices])
    return corners


def ramp(stroke: Stroke) -> Addition:
    """An `Incline` rises to the right, so one that rises to the left is a `Polygon`."""
    slope, foot, rising = slope_of(stroke)
    corners = ramp_corners(stroke)
    arrays = WorldArrays(stroke.view.world)
    edges = np.roll(corners, -1, axis=0) - corners
    sides = np.sign(np.cross(edges, arrays.position[:, None] - foot - corners)[..., 2])
    inside = np.abs(sides.sum(axis=1)) == len(corners)
    for row in np.flatnonzero(inside & arrays.moves & ~arrays.has(Sensor))[:1]:
        raise no_room(stroke, arrays.entity(row))
    return Addition(
        [Position(*foot), slope if rising else Polygon(corners[:, :2].tolist())], (Collision,)
    )
