"""Dragging and throwing a body with the mouse."""

import math
from collections import deque
from time import perf_counter

import numpy as np

from newtonia.components.links import Pivot, Rod, Rope
from newtonia.components.motion import Position, Velocity
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.jit import Floats
from newtonia.core.world.access import simulation_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.window.player import Player

CATCH_UP_SECONDS = 0.05
NUDGES, NUDGE_PIXELS = 30, 8.0
THROW_SECONDS = 0.1  # a throw has the pointer's mean velocity over this last stretch


class Grab:
    """While time runs, the body is steered by its velocity, so that walls and joints still hold."""

    def __init__(self, player: Player, body: Entity, x: float, y: float) -> None:
        self.player, self.body, self.camera = player, body, player.view.camera
        self.target = self.place()
        self.offset = self.target - self.camera.point_at(x, y, self.target)
        self.path: deque[tuple[float, Floats]] = deque([(perf_counter(), self.target)], 200)

    def place(self) -> Floats:
        return np.array(self.body[Position].vector)

    def holds(self) -> bool:
        return Position in self.body and Velocity in self.body

    def is_jointed(self) -> bool:
        links = store_of(self.body).links_to(self.body)
        return any(kind in link for link in links for kind in (Rod, Rope, Pivot))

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
        if not self.player.playing:
            self.player.time = self.player.world.time
            if self.is_jointed():
                self.swing_over()
            else:
                self.body[Position].vector = self.target

    def swing_over(self) -> None:
        """Nudge it along, and let a step of no length pull the joints back into shape."""
        world = self.player.world
        for _ in range(NUDGES):
            way = self.target - self.place()
            pixels = max(NUDGE_PIXELS, math.hypot(*way) * self.camera.scale)
            self.body[Position].vector = self.place() + way * NUDGE_PIXELS / pixels
            self.body[Velocity].vector = np.zeros(3)
            simulation_of(world).stepper.begin()
            simulation_of(world).engine.move(part=0.0)

    def pull(self, dt: float) -> None:
        if self.holds():
            lag = max(2 * dt, CATCH_UP_SECONDS * self.player.speed)
            self.body[Velocity].vector = (self.target - self.place()) / lag

    def throw(self) -> None:
        """While paused, a free body keeps the velocity that it had."""
        if self.holds() and self.player.playing:
            times, places = zip(*self.path, strict=True)
            since = perf_counter() - THROW_SECONDS
            earlier = np.array([np.interp(since, times, axis) for axis in np.transpose(places)])
            self.body[Velocity].vector = (self.target - earlier) / THROW_SECONDS / self.player.speed
