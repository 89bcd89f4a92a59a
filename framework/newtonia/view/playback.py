"""Stepping a world for the viewer. It takes whole steps only, so the result is `world.run`'s."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter

from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World

LONGEST_STRIDE = 8  # steps between looks, which gives an orbit's trail some 25 samples
MOST_LOOKS = 40  # in one frame; past that, speed counts for more than smooth trails
FEWEST_LOOKS = 4


def advance(
    world: World,
    time: float,
    look: Callable[[], None],
    deadline: float = math.inf,
    before_step: Sequence[Callable[[float], object]] = (),
) -> bool:
    """Take the whole steps that end by `time`, and say whether that was done by the deadline."""
    stepper = simulation_of(world).stepper
    stride = 0
    while not stepper.has_reached(time):
        stepper.begin()
        if (count := stepper.whole_steps_before(time)) < 1:
            break
        if stride and perf_counter() > deadline:
            return False
        stride = stride or max(1, min(count // FEWEST_LOOKS, LONGEST_STRIDE), count // MOST_LOOKS)
        if before_step:
            for action in before_step:
                action(world.dt)
            stepper.begin()
        wanted = 1 if before_step else min(count, stride)
        # With rules, a batch is a single step.
        while (wanted := wanted - stepper.take(wanted)) and perf_counter() < deadline:
            stepper.begin()
            if (wanted := min(wanted, stepper.whole_steps_before(time))) < 1:
                break
        look()
    return True


def replay(
    world: World, time: float, look: Callable[[], None], deadline: float, stretch: float
) -> bool:
    """As `advance`, in stretches, so that it is looked at as often as when it was watched."""
    start = world.time
    stretch = max(stretch, world.dt)
    for count in range(1, math.ceil((time - start) / stretch) + 1):
        late = count > 1 and perf_counter() > deadline
        if late or not advance(world, min(time, start + count * stretch), look, deadline):
            return False
    return True


@contextmanager
def at_time(world: World, time: float, look: Callable[[], None]) -> Iterator[None]:
    """Show the world at exactly this time. Afterwards it stands at the last whole step."""
    advance(world, time, look)
    with simulation_of(world).stepper.peek(time):
        look()
        yield
