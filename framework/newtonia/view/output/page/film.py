"""`Film`: running one world, and keeping all that a page needs to play that run."""

import math
from typing import Any, NamedTuple

from PIL import Image

from newtonia.core.base.errors import SceneError
from newtonia.core.world.world import World
from newtonia.view.output.offscreen import frames
from newtonia.view.output.page.packing import Chunks, Item, deflated, whole
from newtonia.view.output.page.pictures import Album
from newtonia.view.output.page.readings import PlotTable, body_items
from newtonia.view.output.page.shapes import Palette, items_of
from newtonia.view.output.page.switches import PageView
from newtonia.view.output.page.tolerances import LARGEST_PAGE
from newtonia.view.paint.raster import paint
from newtonia.view.paint.shapes import Text
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.theme import THEMES
from newtonia.view.view import sheet_size

# The least that a moving body takes in a frame, and what a sample of a trail takes at a guess.
BODY_BYTES, SAMPLE_BYTES = 1, 4
# Of a larger crowd, the specks share pixels. This many cover the stage.
MOST_DRAWN = 200_000
NOTHING = Text(0, 0, "", (0, 0, 0, 0), 1, "left", False)
SLACK = 1e-9  # of a frame


class Timing(NamedTuple):
    duration: float
    fps: float
    speed: float

    @property
    def interval(self) -> float:
        return self.speed / self.fps

    @property
    def frames(self) -> int:
        """How many. The last is at the very end."""
        return max(1, math.ceil(self.duration / self.interval - SLACK)) + 1


def record_films(
    worlds: dict[str, World], timing: Timing, size: tuple[int, int], limit: float | None = None
) -> list["Film"]:
    """The limit, in bytes, is held against an estimate before any world moves, and as they run."""
    limit = LARGEST_PAGE if limit is None else limit
    to_come = [least_bytes(world, timing) for world in worlds.values()]
    require_room(sum(to_come), limit, timing)
    films: list[Film] = []
    for index, (label, world) in enumerate(worlds.items()):
        others = sum(film.stored_bytes() for film in films) + sum(to_come[index + 1 :])
        film = Film(label, world, timing, size)
        for _ in frames(film.view, film.take, timing.duration, timing.frames - 1, timing.interval):
            require_room(others + film.expected_bytes(), limit, timing)
        film.finish()
        require_room(others + film.stored_bytes(), limit, timing)
        films.append(film)
    return films


def least_bytes(world: World, timing: Timing) -> int:
    return BODY_BYTES * min(int(WorldArrays(world).moves.sum()), MOST_DRAWN) * timing.frames


def require_room(expected: float, limit: float, timing: Timing) -> None:
    if expected > limit:
        share = limit / expected / 3
        raise SceneError(
            f"This page would take about {expected / 1e6:,.3g} MB or more, and the limit is "
            f"{limit / 1e6:,.3g} MB. Store fewer frames, with a duration such as "
            f"{timing.duration * share:.2g} or a `speed` such as {timing.speed / share:.2g}; or "
            "use fewer bodies. A video holds any crowd: save an .mp4."
        )


class Film:
    def __init__(self, label: str, world: World, timing: Timing, size: tuple[int, int]) -> None:
        self.label, self.timing, self.area = label, timing, sheet_size(*size)
        self.view = PageView(world, timing.interval)
        self.chunks, self.palette, self.plots = Chunks(), Palette(), PlotTable(self.view)
        self.album, self.taken = Album(), 0
        self.first_pictures = 0  # the bytes of those that the first frame has
        self.switches: dict[str, bool] = {}  # those that show anything, and if the scene asks
        self.letters = {False: set[str](), True: set[str]()}  # by whether they are bold
        self.extras = ""  # the trails and the plots' table, deflated

    def take(self) -> None:
        view = self.view
        sheet = view.sheet(self.area, 1 / self.timing.fps)
        frame = view.frame
        assert frame is not None
        shapes = view.stored_shapes(sheet)
        for shape, (name, asked), *_ in shapes:
            self.switches[name] = asked or self.switches.get(name, False)
            if isinstance(shape, Text):
                self.letters[shape.bold].update(shape.text)
        clock = frame.measures.clock(view.world.time, view.playback_speed)
        sliders = whole([zone.rect for zone in view.dashboard.zones if zone.slides], 1, 4)
        about = Item(("frame",), [[clock], self.palette.of(sheet.background), sliders])
        bodies = body_items(
            frame, frame.arrays.row_of(view.camera_control.followed), self.timing.frames
        )
        self.chunks.add([about, *items_of(shapes, self.palette, self.album), *bodies])
        self.first_pictures, self.taken = self.first_pictures or self.album.size, self.taken + 1
        self.plots.sample()

    def finish(self) -> None:
        self.view.look()
        self.take()
        self.chunks.close()
        paths, colors = self.view.trails.packed_paths(), self.palette.as_css()
        self.extras = deflated({"trails": paths, "colors": colors, "csv": self.plots.contents()})

    def stored_bytes(self) -> int:
        return sum(len(text) for _, text in self.chunks.closed) + len(self.extras) + self.album.size

    def expected_bytes(self) -> float:
        """If the frames to come are like the last ones."""
        closed, trails = self.chunks.closed, SAMPLE_BYTES * self.view.trails.samples
        if not closed:
            return trails + self.album.size
        pictures = (self.album.size - self.first_pictures) * (self.timing.frames / self.taken - 1)
        to_come = self.timing.frames - sum(count for count, _ in closed)
        return (
            self.stored_bytes() + to_come * len(closed[-1][1]) / closed[-1][0] + trails + pictures
        )

    def poster(self, size: tuple[int, int]) -> Image.Image:
        """The last frame, as the scene asks for it."""
        self.view.trails.on_sheet = True
        sheet = self.view.sheet(self.area, 0)
        for place, shape in enumerate(sheet.shapes):
            if isinstance(shape, Item) or not self.view.switch_of(shape).asked:
                sheet.shapes[place] = NOTHING  # the others keep their places in the list
        return paint(sheet, size)

    def contents(self) -> dict[str, Any]:
        options, theme = self.view.options, THEMES[self.view.options.theme]
        names = ("background", "panel", "border", "ink", "muted", "accent")
        colors = {name: whole(getattr(theme, name)[:3], 255).ravel().tolist() for name in names}
        return {
            "label": self.label,
            "title": options.title,
            "caption": options.caption,
            "theme": colors | {"name": options.theme},
            "size": self.area,
            "fps": self.timing.fps,
            "switches": {name: asked for name, asked in self.switches.items() if name},
            "chunks": self.chunks.closed,
            "extras": self.extras,
            "pictures": self.album.addresses,
        }
