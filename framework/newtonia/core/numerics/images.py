"""Space that wraps round. Of all the images of a body, only the nearest counts."""

import math
from typing import Any

import numpy as np

from newtonia.core.jit import Record, Vec, kernel


class Cell(Record):
    """The periodic box. A length of zero means that space does not wrap on that axis."""

    wraps: bool = False
    length_x: float = 0.0
    length_y: float = 0.0
    length_z: float = 0.0
    per_x: float = 0.0  # 1 / length, or zero
    per_y: float = 0.0
    per_z: float = 0.0


def set_lengths(cell: Cell, lengths: tuple[float, ...]) -> None:
    cell.wraps = any(lengths)
    cell.length_x, cell.length_y, cell.length_z = lengths
    cell.per_x, cell.per_y, cell.per_z = (1 / length if length else 0.0 for length in lengths)


def lengths_of(cell: Cell) -> tuple[float, float, float]:
    return cell.length_x, cell.length_y, cell.length_z


def shortest_length(cell: Cell) -> float:
    return min((length for length in lengths_of(cell) if length), default=math.inf)


def nearest_images(lengths: Any, offsets: Any) -> Any:
    """As `nearest_image`, for any array of offsets."""
    lengths = np.asarray(lengths)
    return offsets - lengths * np.floor(offsets / np.where(lengths, lengths, math.inf) + 0.5)


@kernel(inline=True)
def laps(cell: Cell, offset: Vec) -> Vec:
    """The whole lengths of the cell that lie nearest to the offset."""
    x = cell.length_x * np.floor(offset.x * cell.per_x + 0.5)
    y = cell.length_y * np.floor(offset.y * cell.per_y + 0.5)
    z = cell.length_z * np.floor(offset.z * cell.per_z + 0.5)
    return Vec(x, y, z)


@kernel(inline=True)
def nearest_image(cell: Cell, offset: Vec) -> Vec:
    return offset - laps(cell, offset) if cell.wraps else offset
