"""`World.restore`. A copy keeps the bookmark that was made from it, for the next time."""

import contextlib
from typing import Any, NamedTuple

from newtonia.core.base.errors import SceneError
from newtonia.core.run.settings_watch import SettingsWatch
from newtonia.core.run.simulation import Simulation
from newtonia.core.world.bookmark import Bookmark


class Kept(NamedTuple):
    bookmark: Bookmark
    stamp: tuple[Any, ...]
    settings: SettingsWatch


def restore(own: Simulation, saved: Simulation) -> None:
    if saved.lineage != own.lineage:
        raise SceneError("restore takes a copy of this world: `saved = world.copy()`.")
    kept = saved.kept
    if not (isinstance(kept, Kept) and still_holds(kept, own, saved)):
        with contextlib.suppress(SceneError):  # a scene that is not finished has no plan yet
            saved.engine.ready()
        bookmark = Bookmark(own, saved)
        kept = saved.kept = Kept(bookmark, stamp_of(saved), SettingsWatch(saved.systems))
    saved.store.is_edited = False
    saved.store.quiet.clear()
    kept.bookmark.reset()


def stamp_of(saved: Simulation) -> tuple[Any, ...]:
    engine = saved.engine
    counts = len(saved.systems), len(saved.events.waiting), saved.store.version
    return saved.store.shape, engine.status.stale, engine.clock.epoch, engine.clock.steps, counts


def still_holds(kept: Kept, own: Simulation, saved: Simulation) -> bool:
    """Whether the copy is as it was. Its lists and other objects could have changed unseen."""
    return (
        kept.bookmark.simulation is own
        and kept.bookmark.is_plain
        and not saved.store.is_edited
        and kept.stamp == stamp_of(saved)
        and not kept.settings.changed()
        and own.store.shape == saved.store.shape
    )
