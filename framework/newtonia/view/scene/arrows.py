"""Velocity arrows and free-body diagrams. Arrows of one kind share a scale."""

import math
from typing import Any

import numpy as np

from newtonia.components.looks import Rgba
from newtonia.core.jit import Floats, Ints, Table
from newtonia.measure.free_body import forces_on
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.naming import in_words
from newtonia.view.scene.noise import noise_of
from newtonia.view.theme import as_rgba, shade
from newtonia.view.tolerances import MOST_DIAGRAMS, MOST_VELOCITIES

LONGEST, SHORTEST_LABELLED = 115.0, 6.0  # pixels
MOST_WITH_FIGURES = 2  # bodies whose arrows say how large they are
FORCE_COLORS = [shade(name) for name in ("orange", "pink", "sky", "purple", "red", "yellow")]
VELOCITY_COLOR = shade("#19c48f")


def draw_arrows(sheet: Sheet, tails: Table, spans: Table, color: Any, width: float = 4.0) -> None:
    """In pixels. A short arrow shrinks as a whole, so its tip is always where it should be."""
    lengths = np.hypot(*spans.T)[:, None]
    tails, spans, lengths = (part[lengths[:, 0] > 2] for part in (tails, spans, lengths))
    along = spans / lengths
    head = np.minimum(3 * width + 3, 0.7 * lengths)
    aside, tips = along[:, ::-1] * (1, -1) * head, tails + spans
    necks, shaft = tips - head * along, aside * width / (2 * (3 * width + 3))
    wing = 0.42 * aside
    if len(tails) == 1:  # a rim sets it off from a body of the same color
        outline = tails + shaft, necks + shaft, necks + wing, tips, necks - wing, necks - shaft
        rim = np.vstack([*outline, tails - shaft, tails + shaft])
        sheet.path(rim, sheet.background, 3)
    sheet.polygons(
        np.stack([tails + shaft, necks + shaft, necks - shaft, tails - shaft], axis=1), color, color
    )
    sheet.polygons(np.stack([tips, necks + wing, necks - wing], axis=1), color, color)


class Gauge:
    """The amount that the longest arrow stands for. It holds still, so that lengths can be
    compared from one moment to the next, unless every arrow has become far shorter."""

    def __init__(self) -> None:
        self.full, self.subjects = 0.0, b""
        self.stretch = 1.0  # times the usual length, once the user has drawn an arrow out

    def pixels(self, frame: Frame, rows: Ints, vectors: Table, seconds: float) -> Table:
        largest = float(np.linalg.norm(vectors, axis=1).max(initial=0.0))
        if (subjects := frame.arrays.ids[rows[:1]].tobytes()) != self.subjects:
            self.full, self.subjects, self.stretch = 0.0, subjects, 1.0
        if 0 < largest < self.full / 4:
            self.full *= 0.5**seconds
        self.full = max(self.full, largest / self.stretch)
        spans: Table = (vectors @ frame.camera.axes.T)[:, :2] * (1, -1)
        return spans / (self.full or 1.0) * LONGEST


def subjects(frame: Frame, chosen: int | None, most: int) -> Ints:
    """The chosen body, or else all that move if they are few."""
    rows = np.flatnonzero(frame.arrays.moves)
    return np.array([chosen]) if chosen is not None else rows if len(rows) <= most else rows[:0]


class Arrows:
    def __init__(self) -> None:
        self.speed, self.force = Gauge(), Gauge()
        self.tips: dict[int, Floats] = {}  # by row, where the velocity arrows ended
        self.force_names = ["Gravity"]  # in the order of their colors

    def draw_velocities(
        self, frame: Frame, chosen: int | None, seconds: float, handled: bool
    ) -> None:
        rows = subjects(frame, chosen, MOST_VELOCITIES)
        velocities, few = frame.arrays.velocity[rows], len(rows) <= MOST_DIAGRAMS
        velocities[np.abs(velocities) < noise_of(frame.arrays.world, "speed")] = 0.0
        spans = self.speed.pixels(frame, rows, velocities, seconds) * (1 if few else 0.4)
        shown = np.array([frame.in_view(row) for row in rows], bool)
        color, tails = frame.theme.stroke(VELOCITY_COLOR), frame.flat[rows, :2]
        if few:
            self.find_tips(frame, rows[shown], spans[shown], handled)
        for k in np.flatnonzero(shown)[:, None] if few else [shown]:
            draw_arrows(frame.sheet, tails[k], spans[k], color, 4 if few else 1.2)
        for k in np.flatnonzero(shown) if len(rows) <= MOST_WITH_FIGURES else ():
            speed = math.hypot(*velocities[k])
            if math.hypot(*spans[k]) > SHORTEST_LABELLED:
                text = frame.measures.speed(speed)(speed)
                label(frame, (rows[k], "velocity"), text, tails[k], spans[k], color)

    def find_tips(self, frame: Frame, rows: Ints, spans: Table, handled: bool) -> None:
        """A tip on its own body cannot be dragged, so its handle stands just beside that."""
        for row, span in zip(rows.tolist(), spans, strict=True):
            clear = min(frame.sizes[row], LONGEST / 2) + 14
            if (outside := math.hypot(*span) >= clear) or handled:
                self.tips[row] = frame.flat[row, :2] + (span if outside else np.array([clear, 0]))
        if handled:
            tips, color = list(self.tips.values()), frame.theme.stroke(VELOCITY_COLOR)
            frame.sheet.balls(tips, 9, color)
            frame.sheet.balls(tips, 7, frame.theme.background)

    def draw_forces(self, frame: Frame, chosen: int | None, seconds: float) -> None:
        arrays, rows = frame.arrays, subjects(frame, chosen, MOST_DIAGRAMS)
        found = [(row, *force) for row in rows for force in gathered(forces_on(arrays.entity(row)))]
        vectors = np.reshape([force for *_, force in found], (-1, 3))
        spans = self.force.pixels(frame, rows, vectors, seconds) * (1 if len(rows) < 3 else 0.6)
        drawn: list[tuple[int, Floats]] = []
        for (row, name, force), span in sorted(
            zip(found, spans, strict=True), key=lambda item: -math.hypot(*item[1])
        ):
            if not frame.in_view(row) or math.hypot(*force) < 1e-9 * self.force.full:
                continue
            color, text = self.color_of(frame, name), in_words(name)
            tail = frame.flat[row, :2] + sidestep(span, [old for at, old in drawn if at == row])
            draw_arrows(frame.sheet, tail[None], span[None], color)
            if len(rows) <= MOST_WITH_FIGURES and arrays.mass[row]:
                text += f" {frame.measures.force(math.hypot(*force))}"
            if len(rows) == 1 or math.hypot(*span) > SHORTEST_LABELLED:
                label(frame, (row, name), text, tail, span, color, frame.sizes[row])
            drawn.append((row, span))

    def color_of(self, frame: Frame, name: str) -> Rgba:
        if name not in self.force_names:
            self.force_names.append(name)
        return frame.theme.stroke(FORCE_COLORS[self.force_names.index(name) % len(FORCE_COLORS)])


def gathered(forces: list[tuple[str, Floats]]) -> list[tuple[str, Floats]]:
    """Like forces in one direction make one arrow, as for the two corners of a resting block."""
    arrows: list[tuple[str, Floats]] = []
    for name, force in forces:
        for index, (other_name, other) in enumerate(arrows):
            if name == other_name and run_together(force, other, 1 - 1e-6):
                arrows[index] = name, other + force
                break
        else:
            arrows.append((name, force))
    return arrows


def run_together(a: Floats, b: Floats, cosine: float) -> bool:
    return bool(a @ b > cosine * math.hypot(*a) * math.hypot(*b))


def sidestep(span: Floats, earlier: list[Floats]) -> Floats:
    """Moves an arrow aside from longer ones that would hide it."""
    length = math.hypot(*span) or 1.0
    alike = sum(run_together(span, other, 0.99) for other in earlier)
    return np.array([span[1] / length * 11 * alike, -span[0] / length * 11 * alike])


def label(
    frame: Frame, key: Any, text: str, tail: Floats, span: Floats, color: Any, body: float = 0.0
) -> None:
    """Beyond the tip, and clear of the body."""
    gap = 5 + max(0.0, min(body, LONGEST) - math.hypot(*span))
    for x, y in tail + np.linspace(0.2, 0.9, 5)[:, None] * span:
        frame.labels.bodies.append(Rect(x, y, x, y).grown(4))
    angle = math.atan2(span[1], span[0])
    frame.labels.beside(key, text, tail + span, gap, as_rgba(color), angle, 14)
