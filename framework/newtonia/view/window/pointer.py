"""What mouse clicks, drags and the wheel do. Positions are in the frame's pixels."""

import math
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import NamedTuple, Protocol

from newtonia.components.drives import Driven
from newtonia.components.motion import Position, Velocity
from newtonia.core.ecs.entity import Entity
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels.cards import Zone
from newtonia.view.render import mouse_of, widgets_of
from newtonia.view.view import View
from newtonia.view.widgets import Click
from newtonia.view.window.bench import Bench
from newtonia.view.window.grab import ArrowDrag, Grab
from newtonia.view.window.picking import body_at, current_frame, entity_at, point_at
from newtonia.view.window.tools import Sketch

CLICK_SLACK = 4  # of the window's pixels; a press that strays further is a drag
SLIDER_REACH = 9
TIP_REACH = 10
DOUBLE_CLICK_SECONDS = 0.4
ZOOM_PER_NOTCH = 1.2


class Gesture(Protocol):
    def move(self, x: float, y: float) -> None: ...

    def release(self) -> None: ...


class Slide(NamedTuple):
    zone: Zone

    def move(self, x: float, y: float) -> None:
        rect = self.zone.rect
        self.zone.act(min(1.0, max(0.0, (x - rect.left) / rect.width)))

    def release(self) -> None:
        """It stays where it is."""


class Pan:
    """In 3D it turns the view, unless it is `sideways`."""

    def __init__(self, view: View, x: float, y: float, sideways: bool) -> None:
        self.view = view
        self.last = (x, y)
        self.sideways = sideways

    def move(self, x: float, y: float) -> None:
        right = x - self.last[0]
        down = y - self.last[1]
        self.last = (x, y)
        if self.view.camera.three_d and not self.sideways:
            self.view.camera.turn(right, down)
        else:
            self.view.camera_control.pan(right, down)

    def release(self) -> None:
        """It stays where it is."""


class Press(NamedTuple):
    """What was under the pointer as the button went down, since bodies move on."""

    x: float
    y: float
    time: float
    sideways: bool
    body: Entity | None
    tip: Entity | None  # the body whose velocity arrow ends here
    nearest: Entity | None


class Pointer:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.view = bench.view
        self.zones: list[Zone] = []  # the later lie over the earlier
        self.popup: Rect | None = None  # a menu or the keypad, which hides what is under it
        self.pixel = 1.0  # one of the window's pixels, in the sheet's
        self.place = (-1.0, -1.0)
        self.pressed: Press | None = None  # until it turns out to be a drag
        self.clicked: Press | None = None  # the last click, in case a second follows
        self.gesture: Gesture | None = None

    def zone_at(self, x: float, y: float) -> Zone | None:
        popup = self.popup if self.popup and self.popup.holds(x, y) else None
        zones = [z for z in self.zones if not popup or popup.holds(z.rect.left, z.rect.top)]
        near = [z for z in zones if z.rect.grown(SLIDER_REACH * z.slides).holds(x, y)]
        return min(reversed(near), key=lambda zone: zone.slides, default=None)

    def is_on_scene(self, x: float, y: float) -> bool:
        covered = [*self.view.covered, *filter(None, [self.popup])]
        return y < self.view.camera.stage.bottom and not any(rect.holds(x, y) for rect in covered)

    def press(self, x: float, y: float, sideways: bool = False) -> None:
        """`sideways` is for the other buttons, or shift, which always pan."""
        bench = self.bench
        zone = self.zone_at(x, y)
        self.place = (x, y)
        if self.gesture or not (zone if bench.question else self.put_away(x, y, zone)):
            return
        if zone and zone.slides:
            self.gesture = Slide(zone)
            self.drag(x, y)
        elif zone:
            bench.attempt(partial(zone.act, 0.0))
        elif self.is_on_scene(x, y):
            bench.attempt(partial(self.press_scene, x, y, sideways))

    def put_away(self, x: float, y: float, zone: Zone | None) -> bool:
        """A click outside a notice, menu or typed value ends that. Says whether it does more."""
        bench = self.bench
        entry = self.bench.sidebar.entry
        if (bench.helping or bench.player.error) and y < self.view.camera.stage.bottom:
            return not bench.dismiss()
        if self.popup and self.popup.holds(x, y):
            return True
        if bench.menu and not (zone and zone.name == bench.menu):
            bench.menu = ""
            return zone is not None
        if entry:
            if not entry.complaint and not entry.enter():
                return False
            bench.sidebar.entry = None
            return zone is not None
        return True

    def press_scene(self, x: float, y: float, sideways: bool) -> None:
        bench = self.bench
        view = self.view
        if sideways:
            self.pressed = Press(x, y, perf_counter(), True, None, None, None)
        elif bench.tool:
            self.gesture = Sketch(bench.sidebar, bench.tool, x, y)
            bench.tool = ""
        elif handle := bench.instruments.handle_at(x, y):
            self.gesture = handle
        else:
            found = body_at(view, x, y), self.tip_at(x, y), entity_at(view, x, y, self.pixel)
            self.pressed = Press(x, y, perf_counter(), False, *found)

    def tip_at(self, x: float, y: float) -> Entity | None:
        if frame := current_frame(self.view):
            for row, tip in self.view.arrows.tips.items():
                if math.dist(tip, (x, y)) <= TIP_REACH:
                    return frame.arrays.entity(row)
        return None

    def drag(self, x: float, y: float) -> None:
        self.place = x, y
        if (press := self.pressed) and math.dist(press[:2], (x, y)) > CLICK_SLACK * self.pixel:
            self.pressed = None
            self.bench.attempt(partial(self.take_hold, press))
        if self.gesture:
            self.bench.attempt(partial(self.gesture.move, x, y))

    def take_hold(self, press: Press) -> None:
        editable = self.view.options.editable
        if editable and press.tip and Velocity in press.tip:
            self.gesture = ArrowDrag(self.bench.editor, press.tip)
        elif editable and press.body and self.can_carry(press.body):
            self.gesture = Grab(self.bench.editor, press.body, press.x, press.y)
        else:
            self.gesture = Pan(self.view, press.x, press.y, press.sideways)

    def can_carry(self, body: Entity) -> bool:
        """Where a body fills the view, or the camera rides on it, a drag is for the camera."""
        frame = current_frame(self.view)
        if (
            not (frame and Position in body)
            or Driven in body
            or body is self.view.camera_control.followed
        ):
            return False
        row = frame.arrays.row_of(body)
        return bool(frame.arrays.moves[row] and frame.sizes[row] < frame.camera.stage.height / 4)

    def release(self) -> None:
        if self.gesture:
            self.bench.attempt(self.gesture.release)
        elif self.pressed and not self.pressed.sideways:
            self.click(self.pressed)
        self.pressed = self.gesture = self.bench.editor.sliding = None

    def click(self, press: Press) -> None:
        """One selects. A second follows what the first selected, or lets go."""
        if clicks := [w for w in widgets_of(self.view.render) if isinstance(w, Click)]:
            self.bench.player.attempt(self.bench.player.timeline.touch)
            for click in clicks:
                self.bench.player.attempt(partial(click.action, point_at(self.view, *press[:2])))
            return
        first = self.clicked
        self.clicked = press
        soon = first and press.time - first.time < DOUBLE_CLICK_SECONDS
        if first and soon and math.dist(first[:2], press[:2]) <= CLICK_SLACK * self.pixel:
            body = first.nearest
            self.clicked = None
            self.view.camera_control.follow(body if body and Position in body else None)
        else:
            self.bench.sidebar.select(press.nearest or press.tip)

    def scroll(self, x: float, y: float, notches: float) -> None:
        panel = self.view.side_panel
        if panel.rect and panel.rect.holds(x, y):
            panel.scroll(-int(math.copysign(2, notches)) if notches else 0)
        else:
            self.view.camera_control.zoom(ZOOM_PER_NOTCH ** max(-10.0, min(notches, 10.0)), (x, y))

    def before_step(self) -> list[Callable[[float], object]]:
        """A pointer that the script reads steers the world too, which no replay can repeat."""
        mouse = mouse_of(self.view.render)
        frame = self.view.frame
        over = frame and frame.sheet.area.holds(*self.place) and self.is_on_scene(*self.place)
        mouse.place = point_at(self.view, *self.place) if over else None
        if isinstance(self.gesture, Grab):
            return [self.gesture.pull]
        return [lambda dt: None] if over and mouse.is_read else []
