"""Off-screen rendering: the images of a running world, for a picture or a video."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from PIL import Image

from newtonia.core.base.progress import progress
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.paint.raster import paint
from newtonia.view.playback import advance, at_time
from newtonia.view.view import View, sheet_size

T = TypeVar("T")

LOOKS = 200  # stretches in which a picture's run is taken, each followed by the camera
LARGEST_FINE_PICTURE = 4_000_000  # pixels; a larger one is smoothed less, to spare memory


def picture(world: World, duration: float, size: tuple[int, int]) -> Image.Image:
    """The world after running for `duration`, with the trails and plots of that run."""
    start = world.time
    # A speed from the time itself gives the clock four digits, and needs no forces to be compiled.
    view = View(world, playback_speed=(start + duration) / 10 or 1.0)
    if duration:
        view.sheet(sheet_size(*size))
        with progress("Running") as report:
            for share in (k / LOOKS for k in range(1, LOOKS + 1)):
                advance(world, time := start + share * duration, view.look)
                if world.dt > 2 * duration / LOOKS:  # too few steps for a smooth plot
                    with at_time(world, time, view.look):
                        view.aim(math.inf)
                else:
                    view.aim(math.inf)
                report(share)
        simulation_of(world).stepper.finish_at(start + duration)
    oversampling = 3 if size[0] * size[1] <= LARGEST_FINE_PICTURE else 2
    return paint(view.sheet(sheet_size(*size)), size, oversampling)


def film(
    world: World, duration: float, count: int, fps: float, speed: float, size: tuple[int, int]
) -> Iterator[Image.Image]:
    """`count` frames, the first of the world as it stands. Leaves it as `run(duration)` would."""
    view = View(world)
    for sheet in frames(
        [view], partial(view.sheet, sheet_size(*size), 1 / fps), duration, count, speed / fps
    ):
        yield paint(sheet, size)


def frames(
    views: Sequence[View], take: Callable[[], T], duration: float, count: int, interval: float
) -> Iterator[T]:
    """`take()` with the worlds at the exact time of each frame. Then runs them to the end."""
    starts = [(view, view.world.time) for view in views]
    with progress("Filming") as report:
        for index in range(count):
            with ExitStack() as stack:
                for view, start in starts:
                    stack.enter_context(at_time(view.world, start + index * interval, view.look))
                taken = take()
            yield taken
            report((index + 1) / count)
    for view, start in starts:
        advance(view.world, start + duration, view.look)
        simulation_of(view.world).stepper.finish_at(start + duration)
