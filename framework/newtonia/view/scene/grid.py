"""The grid of a flat scene, with its figures. It is laid out again only when the camera moves."""

import functools
from typing import NamedTuple

import numpy as np

from newtonia.core.jit import Floats
from newtonia.view.number_format import round_step, tick_figure, ticks
from newtonia.view.paint.lettering import text_width
from newtonia.view.paint.shapes import Rect, Shape, Sheet, Text
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import Theme, as_rgba, mixed

GRID_PIXELS = 64  # the least distance between lines
LONGEST_TICK = 11  # characters; deep in a zoom, the scale bar must do alone
FIGURE_SIZE = 13


class Grid(NamedTuple):
    """All that it depends on."""

    center: tuple[float, ...]
    scale: float
    stage: Rect
    area: Rect
    step: float
    unit: float
    theme: Theme


def grid_step(frame: Frame) -> tuple[float, float]:
    """The distance between lines, and the unit in which that is round."""
    least = GRID_PIXELS / frame.camera.scale
    unit = frame.measures.length(least).size
    return round_step(least / unit) * unit, unit


def grid_of(frame: Frame) -> Grid:
    camera = frame.in_own_frame().camera
    center = tuple(camera.center.tolist())
    step, unit = grid_step(frame)
    return Grid(center, camera.scale, camera.stage, frame.sheet.area, step, unit, frame.theme)


def draw_grid(frame: Frame) -> None:
    frame.sheet.shapes += bars_of(grid_of(frame))


def draw_grid_figures(frame: Frame) -> None:
    """Those that nothing else covers."""
    obstacles = list(frame.labels.taken)
    for box, text in figures_of(grid_of(frame)):
        if not any(map(box.meets, obstacles)):
            frame.labels.add(text)


def lines_of(grid: Grid, axis: int) -> tuple[Floats, Floats]:
    """The values of x or y, and where they fall on the sheet."""
    middle = grid.stage.middle[axis]
    scale = -grid.scale if axis else grid.scale  # the sheet's y runs down
    low, high = sorted(grid.center[axis] + (edge - middle) / scale for edge in grid.area[axis::2])
    values = ticks(low, high, grid.step)
    return values, middle + (values - grid.center[axis]) * scale


@functools.lru_cache(maxsize=1)
def bars_of(grid: Grid) -> list[Shape]:
    sheet = Sheet(0, 0, grid.theme.background)
    for axis in (0, 1):
        values, places = lines_of(grid, axis)
        rects = np.tile(np.array(grid.area, float), (len(places), 1))
        rects[:, axis] = np.floor(places)
        rects[:, axis + 2] = np.floor(places) + 0.99
        sheet.bars(rects, mixed(grid.theme.grid, grid.theme.border, 0.5 * (values == 0)))
    return sheet.shapes


@functools.lru_cache(maxsize=1)
def figures_of(grid: Grid) -> list[tuple[Rect, Text]]:
    """Along the bottom and the left of the stage, each with the room that it takes."""
    color = as_rgba(mixed(grid.theme.muted, grid.theme.background, 0.2))
    figures = []
    for axis in (0, 1):
        for place, words in numbered_lines(grid, axis):
            half = text_width(words, FIGURE_SIZE) / 2
            if middle := place_of_figure(grid.stage, axis, place, half):
                x, y = middle
                box = Rect(x - half, y - 8, x + half, y + 8)
                figures.append((box, Text(x, y, words, color, FIGURE_SIZE, "center", False)))
    return figures


def numbered_lines(grid: Grid, axis: int) -> list[tuple[float, str]]:
    """Their places and figures. Where those are too wide, only every other line has one."""
    values, places = (numbers.tolist() for numbers in lines_of(grid, axis))
    words = [tick_figure(value / grid.unit, grid.step / grid.unit) for value in values]
    longest = max(words, key=len, default="")
    if len(longest) > LONGEST_TICK:
        return []
    is_crowded = axis == 0 and text_width(longest, FIGURE_SIZE) > grid.step * grid.scale - 12
    every = 2 if is_crowded else 1
    lines = zip(values, places, words, strict=True)
    return [(place, text) for value, place, text in lines if round(value / grid.step) % every == 0]


def place_of_figure(stage: Rect, axis: int, line: float, half: float) -> tuple[float, float] | None:
    """Of its middle; or None if it would reach a corner."""
    if axis == 0:
        fits = stage.left + half + 30 < line < stage.right - half
        return (line, stage.bottom - 11) if fits else None
    fits = stage.top + 12 < line - 10 < stage.bottom - 28
    return (stage.left + 6 + half, line - 10) if fits else None
