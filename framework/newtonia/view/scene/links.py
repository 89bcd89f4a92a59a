"""Drawing the links: which painter each kind has, and those of springs, rods and pivots."""

import numpy as np

from newtonia.components.joints import Gear, Hinge, Slider, Weld
from newtonia.components.links import Pivot, Rod, Rope, Spring
from newtonia.components.plugin_link import Link
from newtonia.core.ecs.entity import Entity
from newtonia.view.scene import machines
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.ropes import draw_ropes, draw_windings
from newtonia.view.scene.strokes import (
    TINY,
    colors_of,
    draw_bars,
    draw_coils,
    draw_pins,
    exposed_ends,
)
from newtonia.view.scene.world_arrays import LinkArrays


def draw_links(frame: Frame) -> None:
    """All that goes behind the bodies."""
    painters = {
        Spring: [draw_springs],
        Rod: [draw_rods],
        Rope: [draw_ropes],
        Pivot: [draw_arms],
        Hinge: [machines.draw_brackets, draw_arms],
        Slider: [machines.draw_rails],
        Weld: [machines.draw_seams],
        Gear: [machines.draw_gears],
    }
    for kind, joins in frame.arrays.joins.items():
        for paint in painters.get(kind, [draw_rods] if issubclass(kind, Link) else []):
            paint(frame, joins)


def draw_fittings(frame: Frame) -> None:
    """All that goes in front: pins, pulleys, motors, and the marks of what is driven."""
    for kind, joins in frame.arrays.joins.items():
        if kind in (Pivot, Hinge):
            draw_pins(frame, joins.ends[:, 0], 6)
        elif kind in (Spring, Rod, Rope) or issubclass(kind, Link):
            draw_pins(frame, joins.ends[joins.holders < 0], 6)
        if kind is Rope:
            points = [p for rope in joins.links for p in (*rope.over, *rope.catches)]
            points = [p for p in points if not isinstance(p, Entity)]
            draw_pins(frame, np.reshape(points, (-1, 3)), 10)
            draw_windings(frame, joins)
        machines.draw_fittings(frame, kind, joins)
    machines.draw_belts(frame)


def draw_rods(frame: Frame, joins: LinkArrays) -> None:
    draw_bars(frame, *exposed_ends(frame, joins), colors_of(frame, joins, frame.theme.muted))


def draw_arms(frame: Frame, joins: LinkArrays) -> None:
    """From each pivot to its bodies, which may lie well away from it."""
    link, side = np.nonzero(joins.holders >= 0)
    arrays = frame.arrays
    rows = joins.holders[link, side]
    pins = joins.ends[link, side]
    arms = pins - arrays.position[rows]
    inside = np.minimum(arrays.radius[rows] / np.maximum(np.linalg.norm(arms, axis=1), TINY), 1)
    if len(k := np.flatnonzero(arrays.ellipsoidal[rows])):
        semi_axes = arrays.turns(rows[k]) @ arrays.ellipsoids(rows[k]).transpose(0, 2, 1)
        in_semi_axes = np.linalg.solve(semi_axes, arms[k, :, None])[..., 0]
        inside[k] = 1 / np.maximum(np.linalg.norm(in_semi_axes, axis=1), 1)
    colors = colors_of(frame, joins, frame.theme.muted)[link]
    draw_bars(frame, pins, arrays.position[rows] + inside[:, None] * arms, colors)


def draw_springs(frame: Frame, joins: LinkArrays) -> None:
    rest = np.array([link.rest_length for link in joins.links])
    draw_coils(frame, *exposed_ends(frame, joins), rest, colors_of(frame, joins, frame.theme.muted))
