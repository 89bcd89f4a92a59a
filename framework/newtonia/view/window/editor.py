"""`Editor`: every change that the user makes to the world goes through here, and can be undone."""

from collections.abc import Callable, Hashable
from functools import partial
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


class Undo(NamedTuple):
    what: str
    moments: list[Moment]  # the whole timeline as it was
    cursor: int

    def shortened(self) -> "Undo":
        """With only the start and the moment itself."""
        if not self.cursor:
            return self._replace(moments=self.moments[:1])
        return Undo(
            self.what, [self.moments[0], evolve(self.moments[self.cursor], follows=False)], 1
        )


class Editor:
    def __init__(self, player: Player) -> None:
        self.player, self.timeline, self.view = player, player.timeline, player.view
        self.undos: list[Undo] = []
        self.sliding: Slider | None = None  # until the mouse lets go
        self.view.dashboard.slide = self.slide

    def begin(self, what: str) -> None:
        """Call once before a change, or a drag's many changes, that one undo takes back."""
        timeline = self.timeline
        timeline.mark()
        undos = self.undos = self.undos[1 - MOST_UNDOS :]
        undos.append(Undo(what, list(timeline.moments), timeline.cursor))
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

    def edit(self, what: str, change: Callable[[], object], key: Hashable = None) -> None:
        """A change that the world refuses is taken back, and its error is raised.

        One with a `key` is a setting, which a reset keeps.
        """
        world, last_run = self.player.world, self.view.last_run
        self.begin(what)
        self.jump()
        try:
            change()
            simulation_of(world).engine.evaluate_forces()
            energy(world)
        except Exception as error:
            text = with_names(str(error), simulation_of(world).store)
            self.take_back()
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
        name, self.view.dashboard.plots.excused = name_of(entity), (SceneError,)
        self.edit(f"deleting {name}", entity.destroy)
        self.player.say(f"Deleted {name}. Undo brings it back.")

    def reset(self, keep_settings: bool = True) -> None:
        """It can be undone if it would lose the user's work."""
        if self.undos and self.undos[-1].what != "the reset":
            self.begin("the reset")
        self.player.reset(keep_settings)

    def start_here(self) -> None:
        self.begin("the new start")
        self.timeline.begin_with(self.timeline.capture(follows=False))
        self.player.stand()
        self.player.say("Reset now comes back to this moment.")

    def take_back(self) -> Undo:
        undo = self.undos.pop()
        self.timeline.return_to(undo.moments, undo.cursor)
        self.player.stand()
        return undo

    def undo(self) -> None:
        """Back to the moment before the last change, and paused there."""
        if self.undos:
            player, what = self.player, self.take_back().what
            player.playing, player.error = False, None
            self.view.forget_scales()
            player.say(f"Undid {what}.")
            player.warn_of_outside_state()
