"""Storing frames in few bytes: predictive coding of whole numbers, as JSON, then deflate.

A frame is a list of items, such as a batch of balls. An item has a header, which seldom changes,
and fields. Each field is predicted from the same item's last two frames and from the rows above,
and only the remainder is stored. player/unpack.js undoes all this.
"""

import base64
import json
import zlib
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.jit import Ints
from newtonia.view.output.page.tolerances import CHUNK_FRAMES, CHUNK_NUMBERS

Field = Ints | list[Any]  # a table of (rows, columns), or a list of anything that JSON holds
NONE: Field = []  # what an item had before its first frame
UNCHANGED = 0
LARGEST = 2.0**48  # so that the player's sums are exact
ROWS_JUDGED = 400  # of a field, to choose its predictor


class Item(NamedTuple):
    header: tuple[Any, ...]  # its kind first
    fields: list[Field]


def whole(values: Any, steps: float = 1.0, columns: int = 1) -> Ints:
    """A field, in so many steps to the unit."""
    rounded = np.rint(np.multiply(values, steps)).reshape(-1, columns)
    return np.asarray(np.fmin(np.fmax(rounded, -LARGEST), LARGEST), np.int64)


def rgba(colors: Any) -> Ints:
    """A field with each color as the number 0xRRGGBBAA."""
    parts = np.rint(np.multiply(colors, 255)).astype(np.uint8).reshape(-1, 4)
    return np.ascontiguousarray(parts).view(">u4").astype(np.int64)


def deflated(contents: Any) -> str:
    text = json.dumps(contents, separators=(",", ":"), allow_nan=False).encode()
    return base64.b64encode(zlib.compress(text, 9 if len(text) < 300_000 else 5)).decode()


class Chunks:
    """Takes frames one by one, and keeps them deflated in runs that each stand alone."""

    def __init__(self) -> None:
        self.closed: list[tuple[int, str]] = []  # how many frames, and their text
        self.start()

    def start(self) -> None:
        self.slots: dict[tuple[tuple[Any, ...], int], int] = {}  # by header and repetition
        self.earlier: dict[
            int, tuple[list[Field], list[Field]]
        ] = {}  # the last, and the one before
        self.frames: list[list[Any]] = []
        self.numbers = 0

    def add(self, items: list[Item]) -> None:
        seen = Counter[tuple[Any, ...]]()
        frame = list[Any]()
        for header, fields in items:
            slot = self.slots.setdefault((header, seen[header]), len(self.slots))
            seen[header] += 1
            last, older = self.earlier.get(slot, (blank := [NONE] * len(fields), blank))
            codes = [packed(*three) for three in zip(fields, last, older, strict=True)]
            frame.append([slot, *codes] if any(codes) or slot not in self.earlier else slot)
            self.earlier[slot] = fields, last
            self.numbers += sum(map(np.size, (f for f in fields if not isinstance(f, list))))
        self.frames.append(frame)
        if len(self.frames) == CHUNK_FRAMES or self.numbers > CHUNK_NUMBERS:
            self.close()

    def close(self) -> None:
        if self.frames:
            headers = [header for header, _ in self.slots]
            self.closed.append((len(self.frames), deflated([headers, self.frames])))
            self.start()


def packed(field: Field, last: Field, older: Field) -> Any:
    if isinstance(field, list):
        return UNCHANGED if field and field == last else {"list": field}
    if isinstance(last, np.ndarray) and last.shape == field.shape and (last == field).all():
        return UNCHANGED
    return packed_table(field, fitted(last, field), fitted(older, field))


def fitted(earlier: Field, like: Ints) -> Ints:
    """Cut short, or filled up with zeros."""
    table = np.zeros_like(like)
    if isinstance(earlier, np.ndarray):
        table.flat[: earlier.size] = earlier.ravel()[: like.size]
    return table


def packed_table(table: Ints, last: Ints | int = 0, older: Ints | int = 0) -> list[int]:
    """[order in time, order down the rows, rows, columns, remainders...], less trailing zeros.

    The orders are those of the differences, from 0 to 2, that leave the fewest digits.
    """
    remainders = np.empty((3, 3, *table.shape), np.int64)
    remainders[:, 0] = table, table - last, table - 2 * last + older
    for order in (1, 2):
        remainders[:, order] = remainders[:, order - 1]
        remainders[:, order, 1:] -= remainders[:, order - 1, :-1]
    judged = remainders[:, :, :: 1 + len(table) // ROWS_JUDGED]
    costs = np.log2(1 + 2 * np.abs(judged)).sum(axis=(2, 3))
    in_time, down = divmod(int(costs.argmin()), 3)
    best = remainders[in_time, down].ravel()
    end = np.flatnonzero(best).max(initial=-1) + 1
    return [in_time, down, *table.shape, *best[:end].tolist()]
