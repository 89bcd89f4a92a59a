"""`Editor`: every change that the user makes to the world goes through here, and can be undone."""

from collections.abc import Callable, Hashable
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from attrs import evolve

from newtonia.core.base.errors import SceneError, SimulationError
from newtonia.core.ecs.entity import Entity
from newtonia.core.world.access import simulation_of
from newtonia.measure.totals import energy
from newtonia.view.scene.naming import name_of, with_names
from newtonia.view.tolerances import MOST_UNDOS
from newtonia.view.widgets import Slider
from newtonia.view.window.player import Player
from newtonia.view.window.timeline import Moment

RESET = "the reset"
NEW_START = "the new start"


class Undo(NamedTuple):
    what: str
    moments: list[Moment]  # the whole timeline as it was
    cursor: int
    unsaved: bool  # there was work then that no file had
    builds: bool  # the change adds to the scene, or takes from it

    def shortened(self) -> "Undo":
        """With only the start and the moment itself."""
        if not self.cursor:
            return self._replace(moments=self.moments[:1])
        moment = evolve(self.moments[self.cursor], follows=False)
        return self._replace(moments=[self.moments[0], moment], cursor=1)


class Editor:
    def __init__(self, player: Player) -> None:
        self.player = player
        self.timeline = player.timeline
        self.view = player.view
        self.undos: list[Undo] = []
        self.redos: list[Undo] = []
        self.unsaved = False
        self.sliding: Slider | None = None  # until the mouse lets go
        self.view.dashboard.slide = self.slide

    def present(self, what: str, builds: bool) -> Undo:
        timeline = self.timeline
        timeline.mark()
        return Undo(what, list(timeline.moments), timeline.cursor, self.unsaved, builds)

    def begin(self, what: str, builds: bool = False) -> None:
        """Call once before a change, or a drag's many changes, that one undo takes back."""
        timeline = self.timeline
        self.redos = []
        undos = self.undos = [*self.undos[1 - MOST_UNDOS :], self.present(what, builds)]
        for index in range(len(undos) - 1):
            if self.size() <= 2 * timeline.room():
                return
            undos[index] = undos[index].shortened()
        while len(undos) > 1 and self.size() > 2 * timeline.room():
            del undos[0]

    def size(self) -> int:
        return sum({id(m.bookmark): m.size for undo in self.undos for m in undo.moments}.values())

    def jump(self) -> None:
        """Call before a change that is no motion, so that no trail or curve leads to it."""
        self.timeline.touch()
        self.view.cut()
        self.player.stand()
        self.unsaved = True

    def mark_saved(self) -> None:
        """A file has the scene as it is now, and none has it as it was."""
        self.unsaved = False
        for changes in (self.undos, self.redos):
            changes[:] = [change._replace(unsaved=True) for change in changes]

    def edit(
        self, what: str, change: Callable[[], object], key: Hashable = None, builds: bool = False
    ) -> None:
        """A change that the world refuses is taken back, and its error is raised.

        One with a `key` is a setting, which a reset keeps.
        """
        world = self.player.world
        last_run = self.view.last_run
        redos = self.redos
        self.begin(what, builds)
        self.jump()
        try:
            change()
            simulation_of(world).engine.evaluate_forces()
            energy(world)
        except Exception as error:
            text = with_names(str(error), simulation_of(world).store)
            self.go_to(self.undos.pop())
            self.redos = redos
            self.view.keep_as_last_run(last_run)
            if isinstance(error, SimulationError):
                raise SceneError(text) from error
            raise
        if key is not None:
            self.keep(key, change)

    def keep(self, key: Hashable, change: Callable[[], object]) -> None:
        self.timeline.settings.pop(key, None)  # they are made again in the order of their making
        self.timeline.settings[key] = change

    def slide(self, slider: Slider, share: float) -> None:
        if self.sliding is not slider:
            self.sliding = slider
            self.begin(f"moving {slider.label}")
        self.timeline.touch()
        slider.slide(share)
        self.keep(slider, partial(slider.slide, share))

    def delete(self, entity: Entity) -> None:
        """From now on a script's plots and readouts may miss a body, and are not to blame."""
        name = name_of(entity)
        self.view.dashboard.plots.excused = (SceneError,)
        self.edit(f"deleting {name}", entity.destroy, builds=True)
        self.player.say(f"Deleted {name}. Undo brings it back.")

    def reset(self, keep_settings: bool = True) -> None:
        """It can be undone if it would lose the user's work."""
        if self.undos and self.undos[-1].what != RESET:
            self.begin(RESET)
        self.player.reset(keep_settings)
        self.unsaved &= keep_settings

    def has_built_since_start(self) -> bool:
        """Then a reset would drop what was built."""
        since = takewhile(lambda undo: undo.what not in (RESET, NEW_START), reversed(self.undos))
        return any(u.builds and u.moments[u.cursor].time > self.timeline.start for u in since)

    def start_here(self) -> None:
        self.begin(NEW_START)
        self.timeline.begin_with(self.timeline.capture(follows=False))
        self.player.stand()
        self.player.say("Reset now comes back to this moment.")

    def go_to(self, undo: Undo) -> None:
        self.timeline.return_to(undo.moments, undo.cursor)
        self.player.stand()
        self.unsaved = undo.unsaved

    def undo(self) -> None:
        """Back to the moment before the last change, and paused there."""
        self.take_from(self.undos, self.redos, "Undid")

    def redo(self) -> None:
        self.take_from(self.redos, self.undos, "Redid")

    def take_from(self, source: list[Undo], other: list[Undo], verb: str) -> None:
        if source:
            player = self.player
            change = source.pop()
            other.append(self.present(change.what, change.builds))
            self.go_to(change)
            player.playing = False
            player.error = None
            self.view.forget_scales()
            player.say(f"{verb} {change.what}.")
            player.warn_of_outside_state()
