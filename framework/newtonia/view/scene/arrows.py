"""Velocity arrows and free-body diagrams. Arrows of one kind share a scale."""

import math
from typing import Any

import numpy as np

from newtonia.components.looks import Rgba
from newtonia.core.jit import Floats, Ints, Table
from newtonia.core.plan.share import NORMAL_FORCE, Share
from newtonia.measure.free_body import shares_on
from newtonia.view.paint.shapes import Rect, Sheet, dashes
from newtonia.view.scene.extents import way_out
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.naming import in_words
from newtonia.view.scene.noise import noise_of
from newtonia.view.theme import as_rgba, shade
from newtonia.view.tolerances import MOST_DIAGRAMS, MOST_VELOCITIES

LONGEST = 115.0  # pixels
SHORTEST_LABELLED = 6.0  # pixels
MOST_WITH_FIGURES = 2  # bodies whose arrows say how large they are
FORCE_COLORS = [shade(name) for name in ("orange", "pink", "sky", "purple", "red", "yellow")]
FORCE_WORDS = {"Springs": "spring", "Pushes": "push", "Drag": "drag"}
VELOCITY_COLOR = shade("#19c48f")


def draw_arrows(sheet: Sheet, tails: Table, spans: Table, color: Any, width: float = 4.0) -> None:
    """In pixels. A short arrow shrinks as a whole, so its tip is always where it should be."""
    lengths = np.hypot(*spans.T)[:, None]
    tails, spans, lengths = (part[lengths[:, 0] > 2] for part in (tails, spans, lengths))
    along = spans / lengths
    head = np.minimum(3 * width + 3, 0.7 * lengths)
    aside = along[:, ::-1] * (1, -1) * head
    tips = tails + spans
    necks = tips - head * along
    shaft = aside * width / (2 * (3 * width + 3))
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
        self.full = 0.0
        self.subjects = b""
        self.stretch = 1.0  # times the usual length, once the user has drawn an arrow out

    def pixels(self, frame: Frame, rows: Ints, vectors: Table, seconds: float) -> Table:
        largest = float(np.linalg.norm(vectors, axis=1).max(initial=0.0))
        if (subjects := frame.arrays.ids[rows[:1]].tobytes()) != self.subjects:
            self.full = 0.0
            self.subjects = subjects
            self.stretch = 1.0
        if 0 < largest < self.full / 4:
            self.full *= 0.5**seconds
        self.full = max(self.full, largest / self.stretch)
        return self.span(frame, vectors)

    def span(self, frame: Frame, vectors: Table) -> Table:
        spans: Table = (vectors @ frame.camera.axes.T)[..., :2] * (1, -1)
        return spans / (self.full or 1.0) * LONGEST


def subjects(frame: Frame, chosen: int | None, most: int) -> Ints:
    """The chosen body, or else all that move if they are few."""
    rows = np.flatnonzero(frame.arrays.moves)
    return np.array([chosen]) if chosen is not None else rows if len(rows) <= most else rows[:0]


class Arrows:
    def __init__(self) -> None:
        self.speed = Gauge()
        self.force = Gauge()
        self.push = Gauge()
        self.tips: dict[int, Floats] = {}  # by row, where the velocity arrows ended
        self.force_names = ["Gravity"]  # in the order of their colors

    def draw_velocities(
        self, frame: Frame, chosen: int | None, seconds: float, handled: bool
    ) -> None:
        rows = subjects(frame, chosen, MOST_VELOCITIES)
        velocities = frame.arrays.velocity[rows]
        few = len(rows) <= MOST_DIAGRAMS
        velocities[np.abs(velocities) < noise_of(frame.arrays.world, "speed")] = 0.0
        spans = self.speed.pixels(frame, rows, velocities, seconds) * (1 if few else 0.4)
        shown = np.array([frame.in_view(row) for row in rows], bool)
        color = frame.theme.stroke(VELOCITY_COLOR)
        tails = frame.flat[rows, :2]
        if few:
            self.find_tips(frame, rows[shown], spans[shown], handled)
        for k in np.flatnonzero(shown)[:, None] if few else [shown]:
            draw_arrows(frame.sheet, tails[k], spans[k], color, 4 if few else 1.2)
        for k in np.flatnonzero(shown) if len(rows) <= MOST_WITH_FIGURES else ():
            speed = math.hypot(*velocities[k])
            if math.hypot(*spans[k]) > SHORTEST_LABELLED:
                text = frame.measures.speed(speed)(speed)
                label_off_body(frame, (rows[k], "velocity"), text, tails[k], spans[k], color)

    def find_tips(self, frame: Frame, rows: Ints, spans: Table, handled: bool) -> None:
        """A tip on its own body cannot be dragged, so its handle stands just beside that."""
        for row, span in zip(rows.tolist(), spans, strict=True):
            clear = min(frame.sizes[row], LONGEST / 2) + 14
            if (outside := math.hypot(*span) >= clear) or handled:
                self.tips[row] = frame.flat[row, :2] + (span if outside else np.array([clear, 0]))
        if handled:
            tips = list(self.tips.values())
            color = frame.theme.stroke(VELOCITY_COLOR)
            frame.sheet.balls(tips, 9, color)
            frame.sheet.balls(tips, 7, frame.theme.background)

    def draw_forces(self, frame: Frame, chosen: int | None, seconds: float) -> None:
        arrays = frame.arrays
        rows = subjects(frame, chosen, MOST_DIAGRAMS)
        found = [
            (row, s)
            for row in rows[arrays.moves[rows]]
            for s in gathered(shares_on(arrays.entity(row)))
        ]
        vectors = np.reshape([share.force for _, share in found], (-1, 3))
        masses = np.array([arrays.mass[row] or 1.0 for row, _ in found])
        vectors[np.abs(vectors) < noise_of(arrays.world, "acceleration") * masses[:, None]] = 0.0
        spans = self.force.pixels(frame, rows, vectors, seconds) * (1 if len(rows) < 3 else 0.6)
        drawn: list[tuple[int, Floats, Floats]] = []
        for k in np.argsort(-np.hypot(*spans.T), kind="stable"):
            row, share = found[k]
            span = spans[k]
            size = math.hypot(*vectors[k])
            if not frame.in_view(row) or size <= 1e-9 * self.force.full:
                continue
            color = self.color_of(frame, share.name)
            text = FORCE_WORDS.get(share.name) or in_words(share.name)
            start = (frame.flat[row] if share.point is None else frame.camera.project(share.point))[
                :2
            ]
            tail = start + sidestep(start, span, [old for at, *old in drawn if at == row])
            draw_arrows(frame.sheet, tail[None], span[None], color)
            if len(rows) <= MOST_WITH_FIGURES and arrays.mass[row]:
                text += f" {frame.measures.force(size)}"
            if len(rows) == 1 or math.hypot(*span) > SHORTEST_LABELLED:
                label_off_body(frame, (row, share.name), text, tail, span, color)
            drawn.append((row, start, span))
            if frame.resolved:
                normal = normal_of([other for at, other in found if at == row])
                parts = parts_of(vectors[k], normal)
                self.draw_parts(frame, (row, share.name), parts, tail, span, len(rows))

    def draw_parts(
        self,
        frame: Frame,
        key: tuple[int, str],
        parts: dict[str, Floats],
        tail: Floats,
        span: Floats,
        bodies: int,
    ) -> None:
        """A force's two components, as thin arrows on the sides of its rectangle."""
        color = self.color_of(frame, key[1])
        scale = 1 if bodies < 3 else 0.6
        for name, part in parts.items():
            side = scale * self.force.span(frame, part)
            frame.sheet.lines(*dashes((tail + side)[None], (tail + span)[None]), color, 1)
            draw_arrows(frame.sheet, tail[None], side[None], color, 2)
            if bodies <= MOST_WITH_FIGURES and frame.arrays.mass[key[0]]:
                text = f"{frame.measures.force(math.hypot(*part))} {name}"
                label_off_body(frame, (*key, name), text, tail, side, color)

    def color_of(self, frame: Frame, name: str) -> Rgba:
        """Only gravity has the first, since every body has that beside its other forces."""
        if name not in self.force_names:
            self.force_names.append(name)
        index = self.force_names.index(name)
        return frame.theme.stroke(FORCE_COLORS[index and 1 + (index - 1) % (len(FORCE_COLORS) - 1)])


def gathered(shares: list[Share]) -> list[Share]:
    """Like forces in one direction make one arrow, as for the two corners of a resting block.

    It starts where it has the same torque as they have: at their centre of pressure.
    """
    arrows: list[Share] = []
    for share in (share for share in shares if share.force.any()):
        for index, other in enumerate(arrows):
            if share.name == other.name and run_together(share.force, other.force, 1 - 1e-6):
                force = share.force + other.force
                point = None
                if share.point is not None and other.point is not None:
                    weight = math.hypot(*share.force) / math.hypot(*force)
                    point = other.point + weight * (share.point - other.point)
                arrows[index] = other._replace(force=force, point=point)
                break
        else:
            arrows.append(share)
    return arrows


def normal_of(shares: list[Share]) -> Floats | None:
    """Of the surface that presses hardest on a body."""
    pushes = [share.force for share in shares if share.name == NORMAL_FORCE and share.force.any()]
    hardest = max(pushes, key=lambda force: math.hypot(*force), default=None)
    return None if hardest is None else hardest / math.hypot(*hardest)


def parts_of(force: Floats, normal: Floats | None) -> dict[str, Floats]:
    """Along a surface and across it, or else level and upright. None if it is one of these."""
    names = ("horizontal", "vertical") if normal is None else ("along", "across")
    normal = np.array([0.0, 1.0, 0.0]) if normal is None else normal
    across = (force @ normal) * normal
    parts = force - across, across
    least = min(math.hypot(*part) for part in parts)
    return dict(zip(names, parts, strict=True)) if least > 1e-4 * math.hypot(*force) else {}


def run_together(a: Floats, b: Floats, cosine: float) -> bool:
    return bool(a @ b > cosine * math.hypot(*a) * math.hypot(*b))


def sidestep(start: Floats, span: Floats, earlier: list[list[Floats]]) -> Floats:
    """Moves an arrow aside from longer ones that would hide it."""
    length = math.hypot(*span) or 1.0
    alike = sum(run_together(span, old, 0.99) and math.dist(start, at) < 6 for at, old in earlier)
    return np.array([span[1] / length * 11 * alike, -span[0] / length * 11 * alike])


def label_off_body(
    frame: Frame, key: Any, text: str, tail: Floats, span: Floats, color: Any
) -> None:
    """The body's row comes first in the key."""
    label(frame, key, text, tail, span, color, way_out(frame, key[0], tail + span, span))


def label(
    frame: Frame, key: Any, text: str, tail: Floats, span: Floats, color: Any, within: float = 0.0
) -> None:
    """Beyond the tip, and clear of the body, which reaches `within` pixels further."""
    gap = 5 + min(max(0.0, within), LONGEST)
    for x, y in tail + np.linspace(0.2, 0.9, 5)[:, None] * span:
        frame.labels.bodies.append(Rect(x, y, x, y).grown(4))
    angle = math.atan2(span[1], span[0])
    frame.labels.beside(key, text, tail + span, gap, as_rgba(color), angle, 14)
