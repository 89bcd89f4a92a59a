"""`SwitchedView`: the window's view, which also notes what a page's switches show and hide.

What the scene asks for is laid out as in the window. Arrows that it does not ask for are added
afterwards, so their labels take the room that is left.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from newtonia.components.looks import Trail
from newtonia.core.world.world import World
from newtonia.view.output.page.depth import without_free_pieces
from newtonia.view.output.page.packing import Item
from newtonia.view.output.page.shapes import ALWAYS, Switch, Switched
from newtonia.view.output.page.tolerances import MOST_SPARE_VELOCITIES
from newtonia.view.output.page.trails import StoredTrails, is_trail
from newtonia.view.paint.depth import passes
from newtonia.view.paint.shapes import Sheet, Text
from newtonia.view.scene.arrows import Arrows
from newtonia.view.scene.frame import Frame
from newtonia.view.tolerances import FEW, MOST_DIAGRAMS
from newtonia.view.view import View

MOST_SHOWN = {"velocities": MOST_SPARE_VELOCITIES, "forces": MOST_DIAGRAMS, "trails": FEW}  # bodies


class SwitchedArrows(Arrows):
    def __init__(self) -> None:
        super().__init__()
        self.switches: dict[Any, Switch] = {}  # of this frame's shapes, by `key_of`
        self.asked = True

    def draw_velocities(
        self, frame: Frame, chosen: int | None, seconds: float, handled: bool
    ) -> None:
        with self.noting(frame, "velocities"):
            super().draw_velocities(frame, chosen, seconds, handled)

    def draw_forces(self, frame: Frame, chosen: int | None, seconds: float) -> None:
        with self.noting(frame, "forces"):
            super().draw_forces(frame, chosen, seconds)

    @contextmanager
    def noting(self, frame: Frame, name: str) -> Iterator[None]:
        shapes = frame.sheet.shapes
        labels = frame.labels
        switch = Switch(name, self.asked)
        drawn = len(shapes)
        waiting = len(labels.waiting)

        def place_and_note(place: Callable[[], None]) -> None:
            placed = len(labels.texts)
            place()
            self.switches |= dict.fromkeys(map(key_of, labels.texts[placed:]), switch)

        yield
        self.switches |= dict.fromkeys(map(key_of, shapes[drawn:]), switch)
        labels.waiting[waiting:] = [
            partial(place_and_note, one) for one in labels.waiting[waiting:]
        ]


def key_of(shape: Any) -> Any:
    """A label and its halo share one."""
    return (shape.x, shape.y, shape.text) if isinstance(shape, Text) else id(shape)


class SwitchedView(View):
    trails: StoredTrails
    arrows: SwitchedArrows

    def __init__(self, world: World, interval: float, playback_speed: float | None) -> None:
        super().__init__(world, playback_speed=playback_speed)
        self.trails = StoredTrails(world.time, interval)
        self.arrows = SwitchedArrows()
        self.trail_switch = Switch("trails", False)
        self.most_moving = self.most_placed = 0  # bodies

    def reason_for_no(self, switch: str) -> str:
        """Why a switch has nothing to show."""
        count = self.most_placed if switch == "trails" else self.most_moving
        if count > MOST_SHOWN[switch]:
            return f"{count:,} bodies are too many"
        return "no force acts" if switch == "forces" and count else "nothing moves"

    def switch_of(self, shape: Any) -> Switch:
        """For a shape of the sheet that was made last."""
        if is_trail(shape) or (isinstance(shape, Item) and shape.header[0] == "trails"):
            return self.trail_switch
        return self.arrows.switches.get(key_of(shape), ALWAYS)

    def stored_shapes(self, sheet: Sheet) -> list[Switched]:
        shapes = [Switched(one.shape, self.switch_of(one.shape), *one[1:]) for one in passes(sheet)]
        return without_free_pieces(shapes, sheet.area)

    def draw_scene(self, frame: Frame, chosen: int | None) -> None:
        asked = self.options.trails
        self.options.trails = self.options.trails or None
        own = frame.arrays.has(Trail)[self.tracked_rows()].any()
        self.trail_switch = Switch("trails", bool(own if asked is None else asked))
        self.most_moving = max(self.most_moving, int(frame.arrays.moves.sum()))
        self.most_placed = max(self.most_placed, len(frame.arrays.rows))
        super().draw_scene(frame, chosen)
        self.options.trails = asked

    def draw_overlays(self, frame: Frame, chosen: int | None, seconds: float) -> None:
        arrows = self.arrows
        options = self.options
        labels = frame.labels
        subjects = 1 if chosen is not None else frame.arrays.moves.sum()
        arrows.switches = {}
        arrows.asked = True
        forces = options.forces
        options.forces = forces and subjects <= MOST_DIAGRAMS  # or it would ask for a click
        super().draw_overlays(frame, chosen, seconds)
        arrows.asked = False
        options.forces = forces
        labels.texts = []
        labels.floating = []
        if not options.forces:
            arrows.draw_forces(frame, chosen, seconds)
        if not options.velocities and subjects <= MOST_SPARE_VELOCITIES:
            arrows.draw_velocities(frame, chosen, seconds, handled=False)
        labels.settle()
        labels.draw(frame.sheet)
