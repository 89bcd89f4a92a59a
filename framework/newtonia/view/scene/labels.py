"""Text in the scene, placed so that it covers neither other text nor a body."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from newtonia.components.looks import Rgba
from newtonia.core.jit import Table
from newtonia.view.paint.clipping import clip_lines, limits_of
from newtonia.view.paint.lettering import shortened, text_width
from newtonia.view.paint.shapes import Rect, Sheet, Text

TURNS = np.radians([0, 45, -45, 90, -90, 135, -135, 180]).tolist()
FURTHER = (0, 14, 30, 55)  # pixels by which a label may stand off, sooner than cover a body
WIDEST = 260


def crosses(outline: Table, box: Rect) -> bool:
    return len(clip_lines(outline[:-1], outline[1:], limits_of(box))[0]) > 0


class Labels:
    """`sides` remembers from frame to frame where each label went, so that it does not flit."""

    def __init__(self, room: Rect, sides: dict[Hashable, int]) -> None:
        self.room = room
        self.earlier = dict(sides)
        self.sides = sides
        sides.clear()
        self.taken: list[Rect] = []
        self.bodies: list[Rect] = []
        self.outlines: list[Table] = []  # of ramps and tracks
        self.texts: list[Text] = []
        self.floating: list[Text] = []  # those that may come to lie over lines, and get a halo
        self.waiting: list[Callable[[], None]] = []

    def beside(
        self,
        key: Hashable,
        text: str,
        point: Any,
        gap: float,
        color: Rgba,
        angle: float = -math.pi / 2,
        size: float = 15,
    ) -> None:
        """Ask for the text to go `gap` from the point, at `angle` if there is room there."""
        self.waiting.append(partial(self.place, key, text, point, gap, color, angle, size))

    def settle(self) -> None:
        """Place what was asked for and has room, now that all obstacles are known."""
        while self.waiting:
            self.waiting.pop(0)()

    def place(
        self,
        key: Hashable,
        text: str,
        point: Any,
        gap: float,
        color: Rgba,
        angle: float,
        size: float,
    ) -> None:
        text = shortened(text, WIDEST, size)
        half_width = text_width(text, size) / 2 + 3
        half_height = size / 2 + 2
        sides = dict.fromkeys([0, self.earlier.get(key, 0), *range(len(TURNS))])
        clear = self.taken + self.bodies
        for further, obstacles in (*((extra, clear) for extra in FURTHER), (0, self.taken)):
            for side in sides:
                across = math.cos(angle + TURNS[side])
                down = math.sin(angle + TURNS[side])
                x = point[0] + (gap + further) * across + half_width * max(-1, min(1, 1.5 * across))
                y = point[1] + (gap + further) * down + half_height * max(-1, min(1, 1.5 * down))
                box = Rect(x - half_width, y - half_height, x + half_width, y + half_height)
                if self.is_free(box, obstacles, obstacles is clear):
                    self.sides[key] = side
                    self.floating.append(Text(x, y, text, color, size, "center", False))
                    self.add(self.floating[-1])
                    return

    def is_free(self, box: Rect, obstacles: list[Rect], of_outlines: bool) -> bool:
        fits = self.room.holds(box.left, box.top) and self.room.holds(box.right, box.bottom)
        if not fits or any(box.meets(other) for other in obstacles):
            return False
        return not (of_outlines and any(crosses(outline, box) for outline in self.outlines))

    def add(self, text: Text) -> None:
        """Text that is centred exactly here."""
        x = text.x
        y = text.y
        half_width = text_width(text.text, text.size) / 2 + 3
        box = Rect(x - half_width, y - text.size / 2 - 2, x + half_width, y + text.size / 2 + 2)
        if text.text and box.meets(self.room.grown(200)):
            self.taken.append(box)
            self.texts.append(text)

    def draw(self, sheet: Sheet) -> None:
        halo = (*sheet.background[:3], 0.9)
        sheet.shapes += [text._replace(color=halo, spread=2) for text in self.floating]
        sheet.shapes += self.texts
