"""`Timeline`: saved moments of what was watched, from which any time between can be replayed.

The physics repeats to the bit, so a moment and some steps give back what was seen. A change by
hand is no step, so there is a moment on either side of it. Memory is bounded by thinning the
moments, the older the more.
"""

import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from time import perf_counter

import attrs
import numpy as np

from newtonia.components.motion import AngularVelocity, Position, Velocity
from newtonia.core.world.access import simulation_of
from newtonia.core.world.bookmark import Bookmark
from newtonia.core.world.world import World
from newtonia.view import tolerances
from newtonia.view.panels.records import Records
from newtonia.view.view import View

Settings = dict[Hashable, Callable[[], object]]  # each sets again what the user has set


@attrs.frozen(eq=False)
class Moment:
    time: float
    bookmark: Bookmark
    records: Records
    settings: Settings
    checksum: int
    follows: bool  # from the moment before it, by steps alone
    size: int  # in bytes


def checksum(world: World) -> int:
    store = simulation_of(world).store
    columns = [store.values(kind) for kind in (Position, Velocity, AngularVelocity)]
    return zlib.crc32(np.hstack(columns).tobytes())


class Timeline:
    def __init__(self, view: View) -> None:
        self.view = view
        self.world = view.world
        self.settings: Settings = {}
        self.touched = False  # by hand, since the moment at the cursor
        self.watched = self.rested_at = 0.0  # seconds since the last moment; see `is_due`
        self.moments = [self.capture(follows=False)]
        self.original = self.moments[0]
        self.cursor = 0  # the moment from which the world has come

    @property
    def start(self) -> float:
        return self.moments[0].time

    @property
    def end(self) -> float:
        return max(self.moments[-1].time, self.world.time)

    @property
    def ahead(self) -> Moment | None:
        """The next moment, if the world has been rewound."""
        return self.moments[self.cursor + 1] if self.cursor + 1 < len(self.moments) else None

    # Saving.

    def capture(self, follows: bool) -> Moment:
        started = perf_counter()
        world = self.world
        bookmark = Bookmark(simulation_of(world))
        records = self.view.records()
        size = bookmark.size + records.size
        settings = dict(self.settings)
        moment = Moment(world.time, bookmark, records, settings, checksum(world), follows, size)
        self.watched = 0.0
        self.rested_at = started + (perf_counter() - started) / tolerances.SAVING_SHARE
        return moment

    def is_due(self) -> bool:
        """A large world is saved less often, so that saving takes a small share of the time."""
        least = tolerances.STEERED_SECONDS if self.touched else tolerances.MOMENT_SECONDS
        return self.watched >= least and perf_counter() >= self.rested_at

    def save(self) -> None:
        """Make the present the last moment, unless it is that already or lies in the past."""
        moments = self.moments
        time = self.world.time
        if self.ahead or not (self.touched or time > moments[-1].time):
            return
        if self.touched:
            self.view.look()
        moment = self.capture(follows=not self.touched)
        if time == self.start:
            moments.clear()  # what is changed at the start makes a new start
        elif time == moments[-1].time and not moments[-1].follows:
            moments.pop()
        moments.append(moment)
        self.thin()
        self.cursor = len(moments) - 1
        self.touched = False

    def room(self) -> float:
        """The bytes that the moments may take."""
        return float(np.clip(24 * self.moments[-1].bookmark.size, *tolerances.HISTORY_BYTES))

    def thin(self) -> None:
        """Drop the moments that leave the smallest gaps for their age, and last of all those
        that no replay can bring back."""
        moments = self.moments
        room = self.room()
        while len(moments) > tolerances.FEWEST_MOMENTS and (
            len(moments) > tolerances.MOST_MOMENTS or sum(m.size for m in moments) > room
        ):
            times, follows = np.array([(m.time, m.follows) for m in moments]).T
            ages = times[-1] - times[1:-1] + 0.05 * (times[-1] - times[0])
            edges = follows[1:-1] != follows[2:]  # of a stretch that can be replayed
            losses = (times[2:] - times[:-2]) / ages * np.where(edges, 100, 1)
            dropped = moments.pop(index := 1 + int(losses.argmin()))
            if not dropped.follows:
                moments[index] = attrs.evolve(moments[index], follows=False)

    # Changing history.

    def touch(self) -> None:
        """Call before any change by hand. In the past, it ends what lay ahead."""
        if not self.touched:
            self.branch()
            self.save()
            self.touched = True

    def branch(self) -> None:
        if self.ahead:
            self.view.keep_as_last_run(self.moments[-1].records)
            del self.moments[self.cursor + 1 :]

    def mark(self) -> None:
        """See that the moment at the cursor is the present, in the past too."""
        self.save()
        if self.world.time > self.moments[self.cursor].time:
            self.cursor += 1
            self.moments.insert(self.cursor, self.capture(follows=True))

    def begin_with(self, moment: Moment) -> None:
        self.moments = [moment]
        self.go_to(0)

    def return_to(self, moments: list[Moment], cursor: int) -> None:
        """To the timeline as it once was."""
        if self.end > moments[cursor].time:
            self.save()
            self.view.keep_as_last_run(self.moments[-1].records)
        self.moments = moments
        self.go_to(cursor)

    # Moving about.

    def index_at(self, time: float) -> int:
        """Of the last moment by this time."""
        return max(0, int(np.searchsorted([m.time for m in self.moments], time, "right")) - 1)

    def go_to(self, index: int) -> None:
        moment = self.moments[index]
        self.cursor = index
        self.touched = False
        moment.bookmark.reset()
        self.view.recall(moment.records)
        self.settings = dict(moment.settings)

    @contextmanager
    def at_last_change(self) -> Iterator[None]:
        """The world just after the last change by hand, or else at the start."""
        self.mark()
        cursor = self.cursor
        self.go_to(max(k for k in range(cursor + 1) if not (k and self.moments[k].follows)))
        try:
            yield
        finally:
            self.go_to(cursor)

    def pass_moment(self) -> bool:
        """The world has been replayed up to the next moment. Say whether it came out the same."""
        assert self.ahead is not None
        if same := checksum(self.world) == self.ahead.checksum:
            self.cursor += 1
        else:
            self.branch()
            self.touched = True
        return same
