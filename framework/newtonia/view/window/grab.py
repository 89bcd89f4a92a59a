"""Dragging and throwing a body with the mouse, and dragging the tip of its velocity arrow."""

import math
from collections import deque
from time import perf_counter

import numpy as np

from newtonia.components.motion import AngularVelocity, Position, Velocity
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats
from newtonia.systems.contacts.systems import Collision
from newtonia.view.scene.arrows import LONGEST
from newtonia.view.scene.naming import name_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.window.building.bodies import has
from newtonia.view.window.building.seating import seat_near, shape_of, take_seat
from newtonia.view.window.building.stroke import SNAP
from newtonia.view.window.editor import Editor
from newtonia.view.window.settling import as_one_edit, jointed_to, joints_at, settle_after

CATCH_UP_SECONDS = 0.05
NUDGES = 200
NUDGE_PIXELS = 8.0
SWING_SECONDS = 0.05
MOST_STRETCH = 3.0  # times the usual length, to which an arrow stays drawn out
THROW_SECONDS = 0.1  # a throw has the pointer's mean velocity over this last stretch


class Grab:
    """While time runs, the body is steered by its velocity, so that walls and joints still hold."""

    def __init__(self, editor: Editor, body: Entity, x: float, y: float) -> None:
        self.editor = editor
        self.player = editor.player
        self.body = body
        self.camera = editor.view.camera
        editor.begin(f"moving {name_of(body)}")
        self.target = self.place()
        self.lagging = False
        self.offset = self.target - self.camera.point_at(x, y, self.target)
        self.path: deque[tuple[float, Floats]] = deque([(perf_counter(), self.target)], 200)

    def place(self) -> Floats:
        return np.array(self.body[Position].vector)

    def holds(self) -> bool:
        return Position in self.body and Velocity in self.body

    def move(self, x: float, y: float) -> None:
        if not self.holds():
            return
        arrays = WorldArrays(self.player.world)
        target = self.camera.point_at(x, y, self.target) + self.offset
        if not arrays.leaves_plane():
            target[2] = self.target[2]
        reach = arrays.reach[arrays.store.row_of(self.body)]
        self.target = np.clip(target, arrays.walls[0] + reach, arrays.walls[1] - reach)
        self.path.append((perf_counter(), self.target))
        self.lagging = True
        self.keep_up()

    def keep_up(self) -> None:
        """While paused. A jointed body may take several frames to swing over to the pointer."""
        if self.lagging and self.holds() and not self.player.playing:
            self.editor.jump()
            before = self.place()
            if joints_at(self.body):
                self.swing_over()
            else:
                self.body[Position].vector = self.target
            self.lagging = math.dist(before, self.place()) * self.camera.scale > 0.5

    def swing_over(self) -> None:
        """Nudge it along, and let the joints follow. All that they tie together comes to rest."""
        with as_one_edit(self.player.world) as settle:
            for part in jointed_to(self.body):
                for kind in (kind for kind in (Velocity, AngularVelocity) if kind in part):
                    part[kind].vector = np.zeros(3)
            deadline = perf_counter() + SWING_SECONDS
            for _ in range(NUDGES):
                before = self.place()
                way = self.target - self.place()
                pixels = max(NUDGE_PIXELS, math.hypot(*way) * self.camera.scale)
                self.body[Position].vector = self.place() + way * NUDGE_PIXELS / pixels
                settle()
                moved = math.dist(before, self.place()) * self.camera.scale
                if moved < 0.05 or perf_counter() > deadline:
                    break

    def set_down(self) -> None:
        """On a ramp or another surface that it was left near, or in."""
        world = self.player.world
        shape = shape_of(self.body)
        if shape and has(world, Collision):
            seat = seat_near(
                WorldArrays(world), shape, self.place(), SNAP / self.camera.scale, float
            )
            if seat:
                self.editor.jump()
                take_seat(self.body, seat.position, seat.orientation)

    def pull(self, dt: float) -> None:
        if self.holds():
            lag = max(2 * dt, CATCH_UP_SECONDS * self.player.speed)
            self.body[Velocity].vector = (self.target - self.place()) / lag

    def release(self) -> None:
        """It is thrown. While paused, a free body keeps the velocity that it had."""
        if not self.player.playing:
            self.keep_up()
            if self.holds() and not (joints_at(self.body) or self.camera.three_d):
                self.set_down()
            self.editor.view.forget_scales()
        elif self.holds():
            self.editor.timeline.touch()
            times, places = zip(*self.path, strict=True)
            since = perf_counter() - THROW_SECONDS
            earlier = np.array([np.interp(since, times, axis) for axis in np.transpose(places)])
            self.body[Velocity].vector = (self.target - earlier) / THROW_SECONDS / self.player.speed


class ArrowDrag:
    """Sets a velocity by its arrow's tip. Time stops, so that the arrow holds still."""

    def __init__(self, editor: Editor, body: Entity) -> None:
        self.editor = editor
        self.body = body
        view = editor.view
        self.camera = view.camera
        self.gauge = view.arrows.speed
        editor.player.pause()
        editor.begin(f"setting the velocity of {name_of(body)}")
        # With nothing moving, a full arrow crosses a third of the scene in a second of watching.
        usual = self.camera.stage.height / 3 / self.camera.scale / view.playback_speed
        self.full = self.gauge.full or usual

    def move(self, x: float, y: float) -> None:
        if Velocity not in self.body:
            return
        camera = self.camera
        velocity = self.body[Velocity]
        tail = camera.project(np.array(self.body[Position].vector))
        wanted = np.array([x - tail[0], tail[1] - y]) * self.full / LONGEST
        seen = camera.axes @ np.array(velocity.vector)
        new = np.array([*wanted, seen[2]]) @ camera.axes
        if not WorldArrays(self.editor.view.world).leaves_plane():
            new = np.array([*np.linalg.lstsq(camera.axes[:2, :2], wanted, rcond=0.05)[0], 0.0])
        self.editor.jump()
        settle_after(lambda: setattr(velocity, "vector", new), self.body)
        self.gauge.full = self.full
        self.gauge.stretch = max(self.gauge.stretch, math.hypot(*new) / self.full)

    def release(self) -> None:
        self.gauge.stretch = min(self.gauge.stretch, MOST_STRETCH)
