"""Play, pause, step, rewind and reset. Speed sets how many steps a frame takes, never `dt`."""

import math
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from time import perf_counter

from newtonia.core.base.errors import SceneError
from newtonia.core.base.package import IN_BROWSER
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.playback import advance, replay
from newtonia.view.view import View
from newtonia.view.window.outside_state import OutsideState
from newtonia.view.window.timeline import Timeline

PHYSICS_SECONDS = 0.025  # of each frame, at most, so that the window goes on answering
SEEKING_SECONDS = 0.06  # the same while rewinding; a longer replay goes on in the next frame
LONGEST_FRAME = 0.1  # seconds; time lost in a longer stall is not made up
CHEAP_LOOK_SECONDS = 0.004  # a costlier look inside a step is taken only in slow motion
MESSAGE_SECONDS = 6.0
RATES = (2.0**-30, 2.0**30)
Steering = Sequence[Callable[[float], object]]  # what acts before every step


class Player:
    def __init__(self, world: World, duration: float | None = None) -> None:
        self.world = world
        self.playing = True
        self.error: Exception | None = None
        self.message = ""
        self.message_seconds = 0.0
        self.time = world.time  # the time on show, which may lie inside the next step
        self.sought: float | None = None  # the time to which it is being rewound
        self.end = math.inf if duration is None else world.time + duration
        self.rate = 1.0  # times the view's own playback speed
        self.kept_up = 1.0  # the share of the speed that was reached lately
        self.look_seconds = 0.0
        self.view = View(world, self.fail)
        self.timeline = Timeline(self.view)
        self.outside = OutsideState(world)

    @property
    def speed(self) -> float:
        return self.view.playback_speed * self.rate

    @property
    def finished(self) -> bool:
        return self.time >= self.end

    @property
    def dt(self) -> float:
        return simulation_of(self.world).engine.status.dt

    @property
    def is_slow(self) -> bool:
        """The steps come too seldom for the motion to look smooth."""
        return simulation_of(self.world).engine.clock.dt > self.speed / 20

    def set_rate(self, rate: float) -> None:
        self.rate = min(max(rate, RATES[0]), RATES[1])
        self.kept_up = 1.0

    def say(self, message: str) -> None:
        self.message = message
        self.message_seconds = MESSAGE_SECONDS + len(message) / 30

    def fail(self, error: Exception) -> None:
        if not IN_BROWSER:  # whose page shows the error beside the code
            traceback.print_exception(error)
        self.error = error
        self.playing = False
        self.stand()

    def attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:
            self.fail(error)

    def stand(self) -> None:
        """Show the world as it stands, at a whole step."""
        self.time = self.world.time
        self.sought = None

    # Going forward.

    def toggle(self) -> None:
        self.error = self.sought = None
        if self.playing:
            self.pause()
        else:
            self.playing = True

    def pause(self) -> None:
        """At a whole step, which is what an edit changes. Slow motion stops where it is."""
        if self.playing and not self.is_slow:
            self.stand()
        self.playing = False

    def step(self) -> None:
        self.playing = False
        self.error = None
        self.attempt(self.take_step)
        self.stand()

    def take_step(self) -> None:
        timeline = self.timeline
        if timeline.touched:
            timeline.save()
        if ahead := timeline.ahead:
            self.run_to(self.world.time + self.world.dt if ahead.follows else ahead.time, math.inf)
        else:
            self.world.step()
            self.view.look()

    def play(self, seconds: float, steering: Steering = (), by_hand: bool = False) -> None:
        """Move on by `seconds` of watching, or by as much of that as the machine can manage.

        `by_hand` says that more changes are coming, as while a slider is dragged.
        """
        self.message_seconds -= min(seconds, LONGEST_FRAME)
        if self.sought is not None:
            self.attempt(self.go_on_seeking)
        if not self.playing or seconds <= 0:
            return
        world = self.world
        timeline = self.timeline
        before = max(self.time, self.world.time)
        self.time = min(self.end, before + self.speed * min(seconds, LONGEST_FRAME))
        try:
            timeline.watched += seconds
            if timeline.is_due() or (timeline.touched and not (steering or by_hand)):
                timeline.save()
            if steering:
                timeline.touch()
            if not self.run_to(self.time, perf_counter() + PHYSICS_SECONDS, steering):
                self.time = world.time
            elif self.finished:
                simulation_of(world).stepper.finish_at(self.end)
        except Exception as error:
            self.fail(error)
        share = (self.time - before) / (self.speed * seconds)
        self.kept_up += (share - self.kept_up) * min(0.25, seconds)

    def run_to(self, time: float, deadline: float, steering: Steering = ()) -> bool:
        """What was watched before is gone through again, with the changes made by hand."""
        world = self.world
        timeline = self.timeline
        look = self.view.look
        while ahead := timeline.ahead:
            reached = ahead.time <= time + 1e-6 * self.dt
            if not ahead.follows:
                if not reached:
                    return True
                timeline.go_to(timeline.index_at(max(time, ahead.time)))
                continue
            since = timeline.moments[timeline.cursor].time
            stretch = max(self.speed / 20, (ahead.time - since) / 400)
            if not replay(world, ahead.time if reached else time, look, deadline, stretch):
                return False
            if not reached:
                return True
            if not timeline.pass_moment():
                self.say(
                    "This did not repeat what was watched, since a rule, a handler or a force "
                    "keeps state of its own that cannot be rewound."
                )
                timeline.save()
        return advance(world, time, look, deadline, steering)

    # Going back.

    def seek(self, time: float) -> None:
        """Pause at the last step by this time."""
        timeline = self.timeline
        self.playing = False
        self.error = None
        timeline.save()
        self.sought = time = min(max(time, timeline.start), timeline.end)
        if (index := timeline.index_at(time + 1e-6 * self.dt)) != timeline.cursor or (
            time < self.world.time
        ):
            self.warn_of_outside_state()
            timeline.go_to(index)
        self.time = self.world.time

    def go_on_seeking(self) -> None:
        assert self.sought is not None
        if self.run_to(self.sought, perf_counter() + SEEKING_SECONDS):
            self.sought = None
        self.time = self.world.time

    def step_back(self) -> None:
        self.seek((self.world.time if self.sought is None else self.sought) - self.dt)

    def reset(self, keep_settings: bool = True) -> None:
        """Back to the start. What the user has set stays, so an experiment can be run again."""
        timeline = self.timeline
        view = self.view
        self.warn_of_outside_state()
        timeline.save()
        if not keep_settings:
            view.keep_as_last_run(None)
        elif timeline.end > timeline.start:
            view.keep_as_last_run(timeline.moments[-1].records)
        settings = timeline.settings if keep_settings else {}
        timeline.begin_with(timeline.moments[0] if keep_settings else timeline.original)
        if settings != timeline.settings:
            view.cut()
            timeline.touch()
            for set_again in settings.values():
                with suppress(SceneError):  # it is of a body that comes later
                    set_again()
            timeline.settings = dict(settings)
        self.error = None
        self.stand()
        view.forget_scales()
        view.look()

    def not_rewound(self) -> list[str]:
        return self.timeline.moments[-1].bookmark.left_out + self.outside.changed()

    def warn_of_outside_state(self) -> None:
        if names := self.not_rewound():
            self.say(f"This cannot be rewound, and stays as it is: {', '.join(names[:4])}.")

    # Showing.

    @contextmanager
    def on_show(self) -> Iterator[None]:
        """The world at the time on show. Looking inside a step makes slow motion smooth."""
        world = self.world
        ahead = self.timeline.ahead
        slow = self.is_slow
        inside = self.time > world.time and not (ahead and not ahead.follows)
        with ExitStack() as stack:
            if inside and (slow or not self.playing or self.look_seconds < CHEAP_LOOK_SECONDS):
                self.attempt(lambda: self.look_inside(stack, slow))
            else:
                self.look_seconds *= 0.995  # so that it is tried again now and then
            yield

    def look_inside(self, stack: ExitStack, sample: bool) -> None:
        world = self.world
        started = perf_counter()
        stepper = simulation_of(world).stepper
        stack.enter_context(stepper.peek(min(self.time, world.time + world.dt)))
        self.look_seconds = perf_counter() - started
        if sample:
            self.view.look()
