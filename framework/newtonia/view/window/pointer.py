"""What mouse clicks, drags and the wheel do. Positions are in the frame's pixels."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from newtonia.core.ecs.entity import Entity
from newtonia.view.camera import NEAREST
from newtonia.view.panels.cards import Zone
from newtonia.view.window.grab import Grab
from newtonia.view.window.player import Player

CLICK_REACH = 20  # of the window's pixels, around a body's centre
GRAB_REACH = 2  # around its edge
CLICK_SLACK = 4  # a press that strays further is a drag
SLIDER_REACH = 9
ZOOM_PER_NOTCH = 1.2


class Pointer:
    def __init__(self, player: Player) -> None:
        self.player, self.view = player, player.view
        self.zones: dict[str, Zone] = {}  # the toolbar's
        self.pixel = 1.0  # one of the window's pixels, in the sheet's
        self.pressed: tuple[float, float] | None = None  # until it turns out to be a drag
        self.last = (0.0, 0.0)
        self.under: Entity | None = None
        self.slider: Zone | None = None
        self.grab: Grab | None = None
        self.dragging = self.sideways = False

    def body_near(self, x: float, y: float, reach: float, movable: bool = False) -> Entity | None:
        """Of the bodies in reach, the one whose centre is nearest; of like ones, the heaviest."""
        if (frame := self.view.frame) is None:
            return None
        arrays, sizes = frame.arrays, frame.sizes
        apart = np.hypot(frame.flat[:, 0] - x, frame.flat[:, 1] - y)
        sizes = np.where(arrays.shaped, 0.7 * sizes * arrays.moves, sizes)
        near = apart <= np.maximum(sizes + GRAB_REACH * self.pixel, reach * self.pixel)
        near &= arrays.moves if movable else arrays.placed
        if frame.camera.three_d:
            near &= frame.flat[:, 2] < NEAREST
        if not near.any():
            return None
        rows = np.flatnonzero(near & (apart <= apart[near].min() + 2))
        return arrays.store.entities.get(int(arrays.ids[rows[arrays.mass[rows].argmax()]]))

    def press(self, x: float, y: float, sideways: bool = False) -> None:
        """`sideways` is for the other buttons, or shift, which always pan."""
        self.last, self.sideways = (x, y), sideways
        for zone in [*self.zones.values(), *self.view.dashboard.zones]:
            if zone.rect.grown(SLIDER_REACH * zone.slides).holds(x, y):
                self.slider = zone if zone.slides else None
                self.use(zone, x)
                return
        on_card = any(rect.holds(x, y) for rect in self.view.covered)
        if not on_card and y < self.view.camera.stage.bottom:
            self.pressed = x, y
            self.under = None if sideways else self.body_near(x, y, 0, movable=True)

    def use(self, zone: Zone, x: float) -> None:
        share = min(1.0, max(0.0, (x - zone.rect.left) / zone.rect.width))
        self.player.attempt(partial(zone.act, share))

    def drag(self, x: float, y: float) -> None:
        if self.slider:
            self.use(self.slider, x)
            return
        if self.pressed:
            if math.dist(self.pressed, (x, y)) <= CLICK_SLACK * self.pixel:
                return
            self.take_hold(*self.pressed)
        right, down = x - self.last[0], y - self.last[1]
        self.last = x, y
        if self.grab:
            self.player.attempt(partial(self.grab.move, x, y))
        elif self.dragging and self.view.camera.three_d and not self.sideways:
            self.view.camera.turn(right, down)
        elif self.dragging:
            self.view.camera_control.pan(right, down)

    def take_hold(self, x: float, y: float) -> None:
        self.pressed, self.dragging = None, True
        frame, body, camera_control = self.view.frame, self.under, self.view.camera_control
        row = frame.arrays.row_of(body) if frame else None
        # Where a body fills the view, or the camera rides on it, a drag is meant for the camera.
        if frame is None or body is None or row is None or body is camera_control.followed:
            return
        if frame.sizes[row] < frame.camera.stage.height / 4:
            self.grab = Grab(self.player, body, x, y)

    def release(self) -> None:
        if self.grab:
            self.player.attempt(self.grab.throw)
        elif self.pressed and not self.sideways:
            self.view.camera_control.follow(self.body_near(*self.pressed, CLICK_REACH))
        self.pressed = self.slider = self.grab = None
        self.dragging = False

    def scroll(self, x: float, y: float, notches: float) -> None:
        self.view.camera_control.zoom(ZOOM_PER_NOTCH ** max(-10.0, min(notches, 10.0)), (x, y))

    def before_step(self) -> list[Callable[[float], object]]:
        return [self.grab.pull] if self.grab else []
