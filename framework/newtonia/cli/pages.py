"""How fast a page from the command line plays."""

import sys

from newtonia.core.world.world import World
from newtonia.view.playback_speed import natural_speed

SECONDS = (1, 60)  # the shortest and the longest that it plays


def page_speed(world: World, duration: float) -> float:
    """The window's speed, unless the page would then be over at once or go on for minutes."""
    natural = natural_speed(world)
    shortest, longest = SECONDS
    speed = min(max(natural, duration / longest), duration / shortest) or natural
    if speed != natural:
        note = f"The page plays at {speed / natural:.2g} times the window's speed"
        print(f"{note}, so as to last {duration / speed:.0f} s.", file=sys.stderr)
    return speed
