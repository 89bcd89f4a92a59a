"""Drawing the parts of machines as a textbook does: brackets, rails, stops, gears and motors."""

import math
from typing import Any

import numpy as np

from newtonia.components.drives import Conveyor, Motor, setting_of
from newtonia.components.joints import Hinge, Slider, Weld, axes_of, guide_on, stops_of
from newtonia.components.matter import Radius
from newtonia.components.shapes import Box
from newtonia.core.jit import Floats, Table
from newtonia.view.paint.shapes import Finish
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.strokes import colors_of, draw_bars, draw_coils, unit
from newtonia.view.scene.world_arrays import LinkArrays
from newtonia.view.theme import shade
from newtonia.view.tolerances import FEW

MOTOR = shade("#ffc93c")
# The pixels from one to the next.
TOOTH = 14
CHEVRON = 26
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def circle(centre: Floats, axes: Table, radius: Any, angles: Floats) -> Table:
    """Points in the plane of the first two axes."""
    spokes = np.cos(angles)[:, None] * axes[0] + np.sin(angles)[:, None] * axes[1]
    points: Table = centre + np.reshape(radius, (-1, 1)) * spokes
    return points


def pixels(frame: Frame, count: float) -> float:
    return count / frame.camera.scale


def draw_brackets(frame: Frame, joins: LinkArrays) -> None:
    """A hinge on the world stands on a hatched foot."""
    right, up = frame.camera.axes[:2] * pixels(frame, 1)
    for pin in joins.ends[joins.holders[:, 1] < 0, 1][:FEW]:
        foot = pin - 22 * up + np.outer(np.linspace(-15, 15, 6), right)
        frame.layer.polygons(
            np.array([[pin, foot[0], foot[-1]]]), frame.theme.wall, frame.theme.wall_edge, 1.5
        )
        frame.layer.lines(foot, foot - 6 * (right + up), frame.theme.wall_edge, 1.2)


def draw_rails(frame: Frame, joins: LinkArrays) -> None:
    colors = colors_of(frame, joins, frame.theme.wall_edge)
    for slider, (row, base), (_, origin), color in zip(
        joins.links, joins.holders, joins.ends, colors, strict=True
    ):
        along = axes_of(slider, 1)[0]
        here = slider.distance
        across = unit(np.cross(along, frame.camera.axes[2])) * pixels(frame, 3)
        half = max(half_length(frame, row, along), pixels(frame, 6))
        stops = np.add(stops_of(slider), (-half, half))
        spare = half + pixels(frame, 70)
        low, high = np.where(
            np.isfinite(stops), stops, (min(here, 0) - spare, max(here, 0) + spare)
        )
        if base >= 0:  # the rail reaches back to the body that carries it
            centre = frame.arrays.position[base]
            foot = float((centre - origin) @ along)
            low = min(low, foot)
            high = max(high, foot)
            frame.layer.lines(centre[None], (origin + foot * along)[None], color, 3)
        start = origin + low * along
        end = origin + high * along
        sides = np.array([across, -across])
        frame.layer.lines(start + sides, end + sides, color, 1.5)
        blocks = origin + np.outer(stops[np.isfinite(stops)], along)
        frame.layer.lines(blocks - 4 * across, blocks + 4 * across, color, 4)
        if slider.stiffness:
            face = origin + (here - half) * along
            rest = np.array([abs(low)])
            draw_coils(frame, start[None], face[None], rest, color[None])


def half_length(frame: Frame, row: int, along: Floats) -> float:
    arrays = frame.arrays
    if not arrays.has(Box)[row]:
        return float(arrays.reach[row])
    sides = np.nan_to_num(arrays.values(Box)[row])
    return float(np.abs(along @ arrays.turns(np.array([row]))[0]) @ sides / 2)


def draw_seams(frame: Frame, joins: LinkArrays) -> None:
    joined = joins.holders[:, 1] >= 0
    a, b = frame.arrays.position[joins.holders[joined].T]
    draw_bars(frame, a, b, colors_of(frame, joins, frame.theme.wall_edge)[joined])


def draw_gears(frame: Frame, joins: LinkArrays) -> None:
    """Toothed wheels that mesh; a belt if they turn the same way; a pinion if one is a rack."""
    colors = colors_of(frame, joins, frame.theme.muted)
    for gear, centres, color in zip(joins.links[:FEW], joins.ends, colors, strict=False):
        guides = (guide_on(gear.a), guide_on(gear.b))
        distance = math.dist(*centres)
        hinges = [guide for guide in guides if isinstance(guide, Hinge)]
        ratio = abs(gear.ratio) or 1.0
        if len(hinges) == 1:
            k = int(hinges[0] is guides[1])
            draw_teeth(frame, hinges[0], centres[k], 1 / ratio if k else ratio, color)
        elif hinges and gear.ratio * (axes_of(hinges[0], 1)[2] @ axes_of(hinges[1], 1)[2]) < 0:
            for hinge, centre, share in zip(hinges, centres, (ratio, 1), strict=True):
                draw_teeth(frame, hinge, centre, distance * share / (1 + ratio), color)
            continue
        elif hinges:
            draw_belt(frame, hinges, centres, ratio, color)
            continue
        frame.layer.lines(centres[:1], centres[1:], color, 1.2, dashed=True)


def draw_teeth(frame: Frame, hinge: Hinge, centre: Floats, radius: float, color: Any) -> None:
    count = int(np.clip(round(math.tau * radius / pixels(frame, TOOTH)), 6, 120))
    angles = (np.arange(count)[:, None] + (0, 0.3, 0.5, 0.8)).ravel() * math.tau / count
    radii = radius + np.tile((1, 1, -1, -1), count) * min(pixels(frame, 4), radius / 5)
    outline = circle(centre, axes_of(hinge, 0), radii, angles)
    frame.layer.path(np.vstack([outline, outline[:1]]), color, 2)


def draw_belt(frame: Frame, hinges: list[Hinge], centres: Table, ratio: float, color: Any) -> None:
    distance = math.dist(*centres)
    wheel = hinges[0].a
    first = wheel[Radius].value if Radius in wheel else 0.3 * distance * min(ratio, 1)
    radii = first + pixels(frame, 2), first / ratio + pixels(frame, 2)
    along = unit(centres[1] - centres[0])
    axes = np.array([along, np.cross(axes_of(hinges[0], 1)[2], along)])
    touch = math.acos(np.clip((radii[0] - radii[1]) / (distance or 1.0), -1, 1))
    back = circle(centres[0], axes, radii[0], np.linspace(touch, math.tau - touch, 25))
    front = circle(centres[1], axes, radii[1], np.linspace(-touch, touch, 25))
    frame.layer.path(np.vstack([back, front, back[:1]]), color, 2.5)


def draw_fittings(frame: Frame, kind: type, joins: LinkArrays) -> None:
    if len(joins.links) > FEW:
        return
    for link, row, ends in zip(joins.links, joins.rows, joins.ends, strict=True):
        entity = frame.arrays.entity(row)
        if kind is Hinge:
            draw_hinge(frame, link, ends[0], entity[Motor] if Motor in entity else None)  # noqa: SIM401
        elif kind is Weld:
            corners = ends[0] + pixels(frame, 5) * SQUARE @ axes_of(link, 0)[:2]
            frame.layer.polygons(corners[None], frame.theme.wall_edge, frame.theme.background, 1.5)
        elif Motor in entity:
            draw_motor(frame, ends[0] if kind is Slider else ends[1])


def draw_hinge(frame: Frame, hinge: Hinge, pin: Floats, motor: Motor | None) -> None:
    axes = axes_of(hinge, 1)
    ink = frame.theme.ink
    if hinge.stiffness:  # a clock spring, which winds up as it is turned
        angles = np.linspace(0, 3 * math.tau + np.clip(hinge.angle - hinge.rest, -12, 12), 90)
        frame.layer.path(
            circle(pin, axes, pixels(frame, 1) * np.linspace(7, 22, 90), angles), ink, 1.3
        )
    arm = frame.arrays.position[frame.arrays.store.row_of(hinge.a)] - pin
    zero = math.atan2(arm @ axes[1], arm @ axes[0]) - hinge.angle if arm.any() else 0.0
    stops = zero + np.array([stop for stop in stops_of(hinge) if math.isfinite(stop)])
    inner, outer = (circle(pin, axes, pixels(frame, r), stops) for r in (24, 40))
    frame.layer.lines(inner, outer, frame.theme.alarm, 4)
    if motor:
        name, setting = setting_of(motor)
        way = hinge.speed if callable(setting) or name == "position" else setting
        angles = math.copysign(1, way) * np.linspace(0, 4.6, 24) + hinge.angle
        ring = circle(pin, axes, pixels(frame, 13), angles)
        frame.layer.path(ring[:-2], frame.theme.legible(MOTOR), 3)
        base = circle(pin, axes, pixels(frame, 1) * np.array([7, 19]), angles[[-4, -4]])
        frame.layer.polygons(np.vstack([base, ring[-1:]])[None], frame.theme.legible(MOTOR))


def draw_motor(frame: Frame, place: Floats) -> None:
    """The M in a circle of a circuit diagram."""
    flat = frame.camera.project(place[None])
    strokes = [(-4, -4), (-4, 4), (0, -1), (4, 4), (4, -4)]
    frame.layer.balls(flat, np.array([9.0]), MOTOR, Finish.FLAT)
    toward = pixels(frame, 12) * frame.camera.axes[2] * frame.camera.three_d
    letter = place + toward + pixels(frame, 1) * np.array(strokes) @ frame.camera.axes[:2]
    frame.layer.path(letter, shade("black"), 1.6)


def draw_belts(frame: Frame) -> None:
    """Chevrons that run round each conveyor at its speed."""
    arrays = frame.arrays
    for row in np.flatnonzero(arrays.has(Conveyor) & arrays.placed)[:FEW]:
        if not len(corners := belt_outline(frame, row)):
            continue
        speed = arrays.values(Conveyor)[row, 0]
        loop = np.vstack([corners, corners[:1]])
        edges = np.diff(loop, axis=0)
        ways = np.concatenate([[0], np.cumsum(np.linalg.norm(edges, axis=1))])
        count = int(np.clip(ways[-1] / pixels(frame, CHEVRON), 4, 400))
        places = (np.arange(count) * ways[-1] / count - speed * arrays.world.time) % ways[-1]
        k = np.minimum(ways.searchsorted(places, side="right") - 1, len(edges) - 1)
        along = unit(edges[k])
        inward = np.cross((0, 0, 1), along) * pixels(frame, 4)
        tips = (
            loop[k]
            + (places - ways[k])[:, None] * along
            + (inward if len(corners) > 2 else -inward)
        )
        back = math.copysign(pixels(frame, 5), speed) * along
        marks = arrays.placed_points(
            np.array([row]), np.vstack([tips, tips + back + inward, tips + back - inward])[None]
        )[0]
        frame.layer.lines(
            np.tile(marks[:count], (2, 1)), marks[count:], frame.theme.legible(MOTOR), 2
        )


def belt_outline(frame: Frame, row: int) -> Table:
    """Anticlockwise, in the body's frame."""
    arrays = frame.arrays
    if arrays.has(Box)[row]:
        return np.pad(SQUARE * arrays.values(Box)[row, :2] / 2, ((0, 0), (0, 1)))
    angles = np.linspace(0, math.tau, 48 if arrays.radius[row] else 0, endpoint=False)
    return arrays.outlines.get(row, circle(np.zeros(3), np.eye(3), arrays.radius[row], angles))
