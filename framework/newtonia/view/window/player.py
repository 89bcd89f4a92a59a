"""Play, pause, step and reset. Speed sets how many steps a frame takes, never their length."""

import math
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter

from newtonia.core.world.access import simulation_of
from newtonia.core.world.bookmark import Bookmark
from newtonia.core.world.world import World
from newtonia.view.paint.shapes import Sheet
from newtonia.view.playback import advance
from newtonia.view.view import View

PHYSICS_SECONDS = 0.025  # of each frame, at most, so that the window goes on answering
LONGEST_FRAME = 0.1  # seconds; time lost in a longer stall is not made up
CHEAP_LOOK_SECONDS = 0.004  # a costlier look inside a step is taken only in slow motion
RATES = (2.0**-30, 2.0**30)


class Player:
    def __init__(self, world: World, duration: float | None = None) -> None:
        self.world, self.playing = world, True
        self.error: Exception | None = None
        self.time = world.time  # the time on show, which may lie inside the next step
        self.end = math.inf if duration is None else world.time + duration
        self.rate = 1.0  # times the view's own playback speed
        self.kept_up = 1.0  # the share of the speed that was reached lately
        self.look_seconds = 0.0
        self.view = View(world, self.fail)
        self.start: Bookmark | Exception
        try:
            self.start = Bookmark(world)
        except Exception as error:  # such as a system that holds an open file
            self.start = error

    @property
    def speed(self) -> float:
        return self.view.playback_speed * self.rate

    @property
    def finished(self) -> bool:
        return self.time >= self.end

    def set_rate(self, rate: float) -> None:
        self.rate, self.kept_up = min(max(rate, RATES[0]), RATES[1]), 1.0

    def fail(self, error: Exception) -> None:
        traceback.print_exception(error)
        self.error, self.playing, self.time = error, False, self.world.time

    def attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:
            self.fail(error)

    def toggle(self) -> None:
        self.playing, self.error = not self.playing, None

    def step(self) -> None:
        self.playing, self.error = False, None
        self.attempt(self.world.step)
        self.view.look()
        self.time = self.world.time

    def reset(self, keep_sliders: bool = True) -> None:
        """Back to the start. The sliders stay as set, so that an experiment can be run again."""
        if isinstance(self.start, Exception):
            self.fail(RuntimeError(f"This world cannot be copied, and so not reset: {self.start}"))
            return
        self.error = None
        self.attempt(self.start.reset)
        self.time = self.world.time
        moved = self.view.dashboard.moved if keep_sliders else {}
        self.view.forget()
        for slider, share in moved.items():
            self.attempt(partial(self.view.dashboard.slide, slider, share))
        self.view.look()

    def play(self, seconds: float, before_step: Sequence[Callable[[float], object]] = ()) -> None:
        """Move on by `seconds` of watching, or by as much of that as the machine can manage."""
        if not self.playing or seconds <= 0:
            return
        world, before = self.world, max(self.time, self.world.time)
        self.time = min(self.end, before + self.speed * min(seconds, LONGEST_FRAME))
        try:
            deadline = perf_counter() + PHYSICS_SECONDS
            if not advance(world, self.time, self.view.look, deadline, before_step):
                self.time = world.time
            elif self.finished:
                simulation_of(world).stepper.finish_at(self.end)
        except Exception as error:
            self.fail(error)
        share = (self.time - before) / (self.speed * seconds)
        self.kept_up += (share - self.kept_up) * min(0.25, seconds)

    def sheet(self, size: tuple[float, float], seconds: float, footer: float) -> Sheet:
        """The frame at the time on show. Looking inside a step makes slow motion smooth."""
        slow = simulation_of(self.world).engine.clock.dt > self.speed / 20
        if self.time > self.world.time and (slow or self.look_seconds < CHEAP_LOOK_SECONDS):
            started = perf_counter()
            try:
                with simulation_of(self.world).stepper.peek(
                    min(self.time, self.world.time + self.world.dt)
                ):
                    self.look_seconds = perf_counter() - started
                    if slow:
                        self.view.look()
                    return self.view.sheet(size, seconds, footer)
            except Exception as error:
                self.fail(error)
        self.look_seconds *= 0.995  # so that it is tried again now and then
        return self.view.sheet(size, seconds, footer)
