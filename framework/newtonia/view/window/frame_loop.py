"""Running frames inside pyglet's event loop, which is the one that each platform supports."""

import time
from collections.abc import Callable

import pyglet

LEAST_REST = 0.002  # seconds after a frame; on macOS, events come only one to a turn of the loop


def run_frames(frame: Callable[[float], bool], interval: float) -> None:
    """Call `frame(seconds since the last)` until it gives False, or raises."""
    clock = pyglet.clock.get_default()
    last = None
    failures: list[BaseException] = []

    def tick(_: float) -> None:
        nonlocal last
        started = time.perf_counter()
        goes_on = False
        try:
            goes_on = frame(0.0 if last is None else started - last)
        except BaseException as failure:  # which Cocoa's own loop would swallow
            failures.append(failure)
        if goes_on:
            last = started
            clock.update_time()
            clock.schedule_once(tick, max(LEAST_REST, started + interval - time.perf_counter()))
        else:
            pyglet.app.exit()

    clock.schedule_once(tick, 0)
    try:
        pyglet.app.run(None)
    finally:
        clock.unschedule(tick)
    if failures:
        raise failures[0]
