"""The ruler, the protractor and the stopwatch."""

import math
from collections.abc import Callable

import numpy as np

from newtonia.components.motion import Position
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Table
from newtonia.view.number_format import figure, round_step
from newtonia.view.paint.clipping import clip_lines, limits_of
from newtonia.view.paint.lettering import text_width
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import Card
from newtonia.view.panels.side_panel import Cell, draw_cell
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.noise import noise_of
from newtonia.view.view import View
from newtonia.view.window.picking import body_at, point_at

# Pixels: a handle's radius, and how near a body's centre it catches on.
HANDLE = 7
SNAP = 14
TICK_PIXELS = 9
ARC_PIXELS = 46


class Handle:
    """An end of an instrument. Put on a body's centre, it stays on that body."""

    def __init__(self, view: View, x: float, y: float) -> None:
        self.view = view
        self.point = point_at(view, x, y)
        self.body: Entity | None = None

    def place(self) -> Floats:
        if self.body is not None and Position in self.body:
            self.point = np.array(self.body[Position].vector)
        return self.point

    def move(self, x: float, y: float) -> None:
        view = self.view
        self.body = None
        self.point = point_at(view, x, y)
        if (body := body_at(view, x, y, SNAP)) and Position in body:
            centre = view.camera.project(np.array(body[Position].vector))[:2]
            self.body = body if math.dist(centre, (x, y)) <= SNAP else None

    def release(self) -> None:
        """It stays where it is."""


class Stopwatch:
    """Keeps the world's time, so it runs in slow motion too, and back when that is rewound."""

    def __init__(self, view: View, now: Callable[[], float]) -> None:
        self.view = view
        self.now = now
        self.spans: list[tuple[float, float]] = []  # for which it has run

    def elapsed(self) -> float:
        return sum(max(0.0, min(stop, self.now()) - start) for start, stop in self.spans)

    def is_running(self) -> bool:
        return bool(self.spans) and math.isinf(self.spans[-1][1])

    def toggle(self) -> None:
        now = self.now()
        running = self.is_running()
        self.spans = [(start, min(stop, now)) for start, stop in self.spans if start < now]
        self.spans += [(now, math.inf)] * (not running)

    def clear(self) -> None:
        self.spans = [(self.now(), math.inf)] * self.is_running()

    def draw(self, frame: Frame, rect: Rect) -> None:
        sheet = frame.sheet
        theme = frame.theme
        zones = self.view.dashboard.zones
        text = frame.measures.clock(self.elapsed(), self.view.playback_speed)
        sheet.text(rect.left, rect.middle[1], text, theme.ink, 22 if len(text) < 10 else 15)
        running = self.is_running()
        start = Cell(
            "stop" if running else "start", self.toggle, "start or stop", "K", running, True
        )
        for index, cell in enumerate((Cell("zero", self.clear, boxed=True), start)):
            right = rect.right - 66 * index
            draw_cell(sheet, theme, rect._replace(left=right - 60, right=right), cell, zones, True)


class Instruments:
    def __init__(self, view: View, now: Callable[[], float]) -> None:
        self.view = view
        self.now = now
        self.ruler: list[Handle] = []
        self.protractor: list[Handle] = []  # the corner is in the middle
        self.stopwatch: Stopwatch | None = None

    def laid_out(self, *offsets: tuple[float, float]) -> list[Handle]:
        x, y = self.view.camera.stage.middle
        return [Handle(self.view, x + right, y + down) for right, down in offsets]

    def switch_ruler(self) -> None:
        self.ruler = [] if self.ruler else self.laid_out((-110, 70), (110, 70))

    def switch_protractor(self) -> None:
        self.protractor = [] if self.protractor else self.laid_out((90, 0), (-60, 0), (46, -106))

    def switch_stopwatch(self) -> None:
        self.stopwatch = None if self.stopwatch else Stopwatch(self.view, self.now)

    def start_or_stop(self) -> None:
        self.stopwatch = self.stopwatch or Stopwatch(self.view, self.now)
        self.stopwatch.toggle()

    def cards(self) -> list[Card]:
        watch = self.stopwatch
        return [Card("Stopwatch", 30, 30, watch.draw, self.switch_stopwatch)] if watch else []

    def handle_at(self, x: float, y: float) -> Handle | None:
        for handle in self.ruler + self.protractor:
            if math.dist(self.view.camera.project(handle.point)[:2], (x, y)) <= HANDLE + 4:
                return handle
        return None

    def draw(self, frame: Frame) -> None:
        for handles, draw in ((self.ruler, draw_ruler), (self.protractor, draw_protractor)):
            if handles:
                points = np.array([handle.place() for handle in handles])
                pixels = frame.camera.project(points)[:, :2]
                color = frame.theme.stroke("yellow")
                draw_lines(frame.sheet, pixels[:-1], pixels[1:], color, 2)
                draw(frame, points, pixels)
                seen = [pixel for pixel in pixels if frame.sheet.area.holds(*pixel)]
                frame.sheet.balls(seen, HANDLE, color)
                frame.sheet.balls(seen, HANDLE - 3, frame.theme.background)


def draw_lines(sheet: Sheet, starts: Table, ends: Table, color: object, width: float) -> None:
    sheet.lines(*clip_lines(starts, ends, limits_of(sheet.area))[:2], color, width)


def draw_ruler(frame: Frame, points: Table, pixels: Table) -> None:
    span = points[1] - points[0]
    across = pixels[1] - pixels[0]
    span[np.abs(span) < noise_of(frame.arrays.world, "length")] = 0.0
    length = math.hypot(*span)
    seen = math.hypot(*across)
    unit = frame.measures.length(length)
    aside = np.array([across[1], -across[0]]) / (seen or 1) * (1 if across[0] >= 0 else -1)
    if TICK_PIXELS < seen < 4 * frame.sheet.area.width and not frame.camera.three_d:
        step = round_step(TICK_PIXELS * length / seen / unit.size) * unit.size
        counts = np.arange(int(length / step) + 1)
        feet = pixels[0] + np.outer(counts * step / length, across)
        tips = feet - np.outer(np.where(counts % 5, 5, 10), aside)
        draw_lines(frame.sheet, feet, tips, frame.theme.stroke("yellow"), 1.2)
    parts = span[: 3 if frame.camera.three_d else 2] / unit.size
    sides = "  ".join(f"Δ{axis} {figure(part)}" for axis, part in zip("xyz", parts, strict=False))
    width = text_width(sides, 13) / 2 + 16
    draw_tag(frame, pixels.mean(axis=0) + aside * (width, 32), unit(length), sides)


def draw_protractor(frame: Frame, points: Table, pixels: Table) -> None:
    a = points[0] - points[1]
    b = points[2] - points[1]
    angle = math.atan2(math.hypot(*np.cross(a, b)), a @ b)
    first, second = (pixels[[0, 2]] - pixels[1]) @ (1, 1j)
    turns = np.angle(first) + np.linspace(0, 1, 25) * np.angle(second * first.conj())
    rays = np.column_stack([np.cos(turns), np.sin(turns)])
    arc = pixels[1] + min(ARC_PIXELS, abs(first), abs(second)) * rays
    draw_lines(frame.sheet, arc[:-1], arc[1:], frame.theme.stroke("yellow"), 1.5)
    place = pixels[1] - rays[12] * (58, 38)
    draw_tag(
        frame, place, f"{figure(round(math.degrees(angle), 9))}°", f"{figure(round(angle, 11))} rad"
    )


def draw_tag(frame: Frame, middle: Floats, text: str, detail: str) -> None:
    sheet = frame.sheet
    theme = frame.theme
    stage = frame.camera.stage
    half = max(text_width(text, 16, True), text_width(detail, 13)) / 2 + 9
    x = min(max(middle[0], stage.left + half), stage.right - half)
    y = min(max(middle[1], stage.top + 24), stage.bottom - 24)
    sheet.panel(Rect(x - half, y - 22, x + half, y + 22), theme.panel, theme.border, 6)
    sheet.text(x, y - 8, text, theme.ink, 16, "center", True)
    sheet.text(x, y + 11, detail, theme.muted, 13, "center")
