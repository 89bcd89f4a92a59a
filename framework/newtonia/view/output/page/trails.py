"""A page's trails, each stored once as a path through the world with a time at every point.

On a sheet, every piece of a trail changes with every frame, which would make up most of a page. So
a frame stores only the camera and each trail's colors, and player/trails.js draws the paths.
"""

import copy
from collections import defaultdict
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from newtonia.components.looks import Trail
from newtonia.core.jit import Floats, Ints, Table
from newtonia.core.world.world import World
from newtonia.view.camera import EYE_DISTANCE, NEAREST
from newtonia.view.output.page.packing import Item, packed_table, rgba, whole
from newtonia.view.output.page.tolerances import FINE
from newtonia.view.paint.shapes import Lines
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.layer import Layer
from newtonia.view.scene.trails import Curves, Trails, faded

TICKS = 256  # to a frame, in which times are stored
CURVES_AT_ONCE = 400  # few enough that each gets all the pieces that it needs
# Added to a width in whole eighths of a pixel, this marks a piece through clipping and sorting.
MARK = 2.0**-20
Sample = tuple[float, Ints, Table]  # the time, the bodies' ids, and their positions and velocities


class StoredTrails(Trails):
    def __init__(self, start: float, interval: float) -> None:
        super().__init__()
        self.start = start
        self.tick = interval / TICKS
        self.kept: list[Sample] = []  # all that the viewer kept, and the latest
        self.samples = 0  # of single bodies
        self.paths: dict[tuple[int, int], int] = {}  # by the ids of the body and of its origin
        self.scale = 0.0  # the camera's largest
        self.on_sheet = False  # whether the pieces go on the sheet in 2D too

    def sample(self, world: World, rows: Ints, playback_speed: float) -> None:
        super().sample(world, rows, playback_speed)
        if not len(rows):
            return
        if self.kept:
            time, ids, _ = self.kept[-1]
            stays = self.count > 1 and self.times[self.count - 2] == time
            if time >= world.time or not (stays or ids is not self.ids or self.count == 1):
                self.samples -= len(self.kept.pop()[1])
        self.kept.append((world.time, self.ids, self.states[self.count - 1].copy()))
        self.samples += len(rows)

    def draw(self, frame: Frame, rows: Ints, shown: Ints, origin: int | None) -> None:
        """Where no body has a trail of its own, the switch gives one to each that is tracked."""
        shown = shown if len(shown) else np.arange(len(rows))
        if self.count and len(shown):
            item: Any = self.item(frame, rows[shown], None if origin is None else rows[origin])
            frame.sheet.shapes.append(item)
            if frame.camera.three_d or self.on_sheet:
                super().draw(marking(frame), rows, shown, origin)

    def item(self, frame: Frame, rows: Ints, origin: int | None) -> Item:
        arrays = frame.arrays
        camera = frame.camera.in_own_frame()
        rows = rows[np.argsort(arrays.mass[rows], kind="stable")]
        seen_from = 0 if origin is None else int(arrays.ids[origin])
        paths = [
            self.paths.setdefault((k, seen_from), len(self.paths))
            for k in arrays.ids[rows].tolist()
        ]
        lasting = arrays.values(Trail)[rows, 0]
        lasting = np.where(
            (lasting > 0) & np.isfinite(lasting), np.maximum(lasting / self.tick, 1), 0
        )
        ends = np.arange(2 * len(rows))  # each trail's newest and oldest
        worn = np.tile(np.arange(2.0), len(rows))
        colors, widths = faded(frame, rows, ends // 2, worn, np.where(lasting, lasting, np.inf))
        self.scale = max(self.scale, camera.scale)
        center = camera.center
        if origin is not None:
            center = center - self.reference.from_world(arrays.position[origin])
        view = [*center.tolist(), camera.scale, *camera.stage.middle, *camera.axes.ravel().tolist()]
        span = whole([self.times[0] - self.start, arrays.world.time - self.start], 1 / self.tick)
        header = "trails", camera.three_d and EYE_DISTANCE, NEAREST, *widths[:2].tolist()
        return Item(header, [view, span, whole(paths), whole(lasting), rgba(colors).reshape(-1, 2)])

    def packed_paths(self) -> dict[str, Any]:
        """Each path's runs, as an anchor in the world and rows of (time, x, y, z) from there."""
        histories: defaultdict[int, list[tuple[Floats, Table]]] = defaultdict(list)
        for ids, times, states in stretches(self.kept):
            for column, body in enumerate(ids.tolist()):
                histories[body].append((times, states[:, column]))

        def history(body: int) -> tuple[Floats, Table]:
            times, states = zip(*histories[body] or [(np.zeros(0), np.zeros((0, 6)))], strict=True)
            return np.concatenate(times), np.concatenate(states)

        paths = []
        for body, origin in self.paths:
            times, states = history(body)
            if origin:
                other_times, others = history(origin)
                times, own, other = np.intersect1d(times, other_times, return_indices=True)
                states = states[own] - others[other]
            paths.append([self.packed_run(*run) for run in runs_of(times, states, self.scale)])
        return {"step": 1 / (FINE * self.scale or 1), "paths": paths}

    def packed_run(self, times: Floats, points: Table) -> list[Any]:
        ticks = whole(times - self.start, 1 / self.tick)
        offsets = points - points[0]
        table = np.hstack([ticks, whole(offsets, FINE * self.scale, 3)])
        return [points[0].tolist(), packed_table(table)]


def stretches(samples: list[Sample]) -> list[tuple[Ints, Floats, Table]]:
    """The samples in groups that are of the same bodies."""
    starts = [k for k, (_, ids, _) in enumerate(samples) if not k or ids is not samples[k - 1][1]]
    groups = [samples[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
    return [
        (group[0][1], np.array([s[0] for s in group]), np.array([s[2] for s in group]))
        for group in groups
    ]


def runs_of(times: Floats, states: Table, scale: float) -> list[tuple[Floats, Table]]:
    """The window's straight pieces, as the times and points of each unbroken run."""
    runs = []
    for first in range(0, len(times) - 1, CURVES_AT_ONCE):
        part = slice(first, first + CURVES_AT_ONCE + 1)
        begins = times[part][:-1]
        steps = np.diff(times[part])
        ends = states[part]
        leaving = ends[:-1, 3:] * steps[:, None]
        arriving = ends[1:, 3:] * steps[:, None]
        curves = Curves(ends[:-1, :3], ends[1:, :3], leaving, arriving)
        zeros = np.zeros(len(steps))
        starts, points, which, shares = curves.pieces(zeros.astype(np.int64), zeros, scale)
        reached = begins[which] + shares * steps[which]
        breaks = np.flatnonzero(np.diff(np.cumsum(~curves.real)[which])) + 1
        for run in filter(len, np.split(np.arange(len(which)), breaks)):
            opening = begins[which[run[0]]]
            runs.append(
                (np.append(opening, reached[run]), np.vstack([starts[run[0]], points[run]]))
            )
    return runs


def marking(frame: Frame) -> Frame:
    """The same frame, on which every line that is drawn gets the mark."""

    def lines(starts: Table, ends: Table, colors: Table, widths: Floats) -> None:
        frame.layer.lines(starts, ends, colors, np.rint(widths * FINE) / FINE + MARK)

    twin = copy.copy(frame)
    twin.layer = cast(Layer, SimpleNamespace(lines=lines))
    return twin


def is_trail(shape: Any) -> bool:
    return isinstance(shape, Lines) and bool((shape.widths * FINE % 1 == MARK * FINE).all())
