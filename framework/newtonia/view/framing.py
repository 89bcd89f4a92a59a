"""Choosing the region that the camera shows, from the walls, bodies, orbits and trajectories."""

import math

import numpy as np

from newtonia.components.joints import Gear, Hinge
from newtonia.components.links import Pivot, Rod, Rope, Spring, path_of
from newtonia.components.motion import Position
from newtonia.components.shapes import Box
from newtonia.core.jit import Floats, Ints, Table
from newtonia.view.scene.bodies import SQUARE
from newtonia.view.scene.conics import conic_points
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.tolerances import FEW

SWINGING = (Spring, Rod, Rope, Pivot, Hinge)  # a body on any other link to the world cannot swing
STRAY_SHARE = 0.03  # of a crowd in space, on each side, that may be out of view
LARGEST_SAMPLE = 2000  # bodies looked at, in each frame, to see whether the scene has spread
MOST_ECCENTRIC = 0.9  # a longer orbit would shrink all else to a dot, so it is followed as it goes


def bounds(*groups: Table) -> Table:
    """The lower and the upper corner of a box around all these points."""
    points = np.concatenate([np.reshape(group, (-1, 3)) for group in groups])
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((0, 3))


def opening_box(arrays: WorldArrays) -> Table:
    """Around the scene as it stands, and where it can be seen to be heading."""
    if not len(arrays.rows):
        box = np.array([[-1.0, -1, 0], [1, 1, 0]])
        return np.where(np.isfinite(arrays.room), arrays.room, box)
    box = bounds(body_box(arrays, arrays.rows), link_reach(arrays))
    if arrays.G:
        box = bounds(box, orbit_reach(arrays, box))
    elif arrays.field.any() and len(arrays.rows) <= FEW:
        box = bounds(box, np.clip(flight_reach(arrays), *arrays.room))
    box = np.sort(np.where(np.isfinite(arrays.room), arrays.room, box), axis=0)
    # A lone body needs room around it, unless it only spins.
    moving = arrays.velocity.any() or arrays.field.any() or arrays.joins
    reach = float(arrays.reach[arrays.moves].max(initial=0.0))
    lone = len(arrays.rows) <= FEW and np.ptp(box, axis=0).max() < 2.5 * reach
    least = (6 if moving and lone else 1.4) * reach
    if not (least or np.ptp(box, axis=0).any()):
        least = max(float(np.abs(arrays.velocity).max()), 1e-3 * float(np.abs(box).max())) or 1.0
    sizes = np.ptp(box, axis=0)
    missing = np.maximum(least - sizes / 2, 0.04 * sizes) * (1, 1, arrays.leaves_plane())
    wider: Table = np.where(np.isfinite(arrays.room), box, box + np.outer((-1, 1), missing))
    return wider


def present_box(arrays: WorldArrays) -> Table:
    """Around the moving bodies, less those that are leaving for good."""
    rows = np.flatnonzero(arrays.moves)
    rows = rows[:: 1 + len(rows) // LARGEST_SAMPLE]
    if arrays.G and (total := arrays.mass.sum()):
        centre = arrays.mass @ arrays.position / total
        drift = arrays.mass @ arrays.velocity / total
        distances = np.linalg.norm(arrays.position[rows] - centre, axis=1)
        speeds = np.square(arrays.velocity[rows] - drift).sum(axis=1)
        rows = rows[speeds * distances < 1.9 * arrays.G * total]
    return body_box(arrays, rows)


def body_box(arrays: WorldArrays, rows: Ints) -> Table:
    if arrays.G and len(rows) > FEW:
        return np.quantile(arrays.position[rows], [STRAY_SHARE, 1 - STRAY_SHARE], axis=0)
    still = rows[arrays.shaped[rows] & ~arrays.moves[rows]]
    if not len(still):
        return round_box(arrays, rows)
    boxes = still[arrays.has(Box)[still]]
    outlined = [row for row in still.tolist() if row in arrays.outlines]
    return bounds(
        round_box(arrays, np.setdiff1d(rows, [*boxes, *outlined])),
        arrays.placed_points(boxes, SQUARE * np.nan_to_num(arrays.values(Box)[boxes, None])),
        *(arrays.placed_points(np.array([row]), arrays.outlines[row][None]) for row in outlined),
    )


def round_box(arrays: WorldArrays, rows: Ints) -> Table:
    """Around these bodies, however they turn."""
    places = arrays.position[rows]
    reach = arrays.reach[rows, None]
    return bounds(places - reach, places + reach)


def link_reach(arrays: WorldArrays) -> Table:
    """Fixed ends and pulleys, and for whatever hangs from them, the far side of its swing."""
    points: list[Floats] = []
    for joins in arrays.joins.values():
        points += list(joins.ends.reshape(-1, 3))
        points += [np.array(pulley) for link in joins.links for pulley in path_of(link)[1:-1]]
    if arrays.field.any():
        down = arrays.field / math.hypot(*arrays.field)
        for row, (support, length) in hanging(arrays).items():
            arm = arrays.position[row] - support
            size = arrays.reach[row]
            aside = arm - (arm @ down) * down
            width = math.hypot(*aside) if arm @ down > 0 else length
            aside *= (width + size) / (math.hypot(*aside) or 1.0)
            points += [support + (length + size) * down, support - aside, support + aside]
    return np.reshape(points, (-1, 3))


def hanging(arrays: WorldArrays) -> dict[int, tuple[Floats, float]]:
    """By row: the fixed point from which a body hangs, and the length of the links between."""
    hung: dict[int, tuple[Floats, float]] = {}
    guides = [joins for kind, joins in arrays.joins.items() if kind not in (*SWINGING, Gear)]
    guided = {
        row for joins in guides for row, b in joins.holders.tolist() if b < 0 or not arrays.moves[b]
    }
    for joins in (joins for kind, joins in arrays.joins.items() if kind in SWINGING):
        for link, rows, ends in zip(joins.links, joins.holders.tolist(), joins.ends, strict=True):
            for upper, lower, end in zip(rows, rows[::-1], ends, strict=True):
                held = upper < 0 or not arrays.moves[upper]
                above = (end, 0.0) if held else hung.get(upper)
                free = lower >= 0 and lower not in hung and lower not in guided
                if above and free and not getattr(link, "over", ()):
                    length = math.dist(
                        end if held else arrays.position[upper], arrays.position[lower]
                    )
                    if isinstance(link, Spring) and link.stiffness:
                        length += arrays.mass[lower] * math.hypot(*arrays.field) / link.stiffness
                    hung[lower] = above[0], above[1] + length
    return hung


def orbit_reach(arrays: WorldArrays, box: Table) -> Table:
    """Closed orbits about a far heavier body; failing those, room to go round the middle."""
    paths = []
    for row in arrays.rows.tolist() if len(arrays.rows) <= FEW else ():
        orbit = arrays.orbit(row)
        if orbit and orbit.eccentricity < MOST_ECCENTRIC:
            focus = np.array(orbit.primary[Position].vector)
            if arrays.mass[row] < 0.1 * arrays.mass[arrays.store.row_of(orbit.primary)]:
                paths.append(focus + conic_points(orbit, arrays.position[row] - focus))
    if paths or not arrays.mass.any():
        return bounds(box, *paths)
    centre = arrays.mass @ arrays.position / arrays.mass.sum()
    return np.vstack([2 * centre - box, centre + 0.6 * np.abs(box - centre).max() * SQUARE * 2])


def flight_reach(arrays: WorldArrays) -> Table:
    """The top of each free flight, and where it comes down to the floor or its own height."""
    rows = np.flatnonzero(arrays.moves)
    g = math.hypot(*arrays.field)
    if arrays.joins or not len(rows):
        return np.zeros((0, 3))
    place = arrays.position[rows]
    velocity = arrays.velocity[rows]
    up = -arrays.field / g
    rising = velocity @ up
    floor = arrays.walls[0, 1]
    drop = np.maximum(place[:, 1] - floor, 0) if up[1] == 1 and np.isfinite(floor) else 0
    times = np.array([np.maximum(rising, 0), rising + np.sqrt(rising**2 + 2 * g * drop)]) / g
    points: Table = place + times[..., None] * velocity + times[..., None] ** 2 * arrays.field / 2
    return np.vstack([*points, *(points + arrays.reach[rows, None] * up)])
