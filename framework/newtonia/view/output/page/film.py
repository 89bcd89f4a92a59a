"""`Film`: running worlds side by side, and keeping all that a page needs to play each run."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from PIL import Image

from newtonia.core.base.errors import SceneError
from newtonia.core.world.world import World
from newtonia.view.output.offscreen import frames
from newtonia.view.output.page.comparing import agree, are_comparable, widen_box
from newtonia.view.output.page.packing import Chunks, Item, deflated, whole
from newtonia.view.output.page.pictures import Album
from newtonia.view.output.page.readings import PlotTable, body_items, place_items, readable_rows
from newtonia.view.output.page.shapes import Palette, Switched, items_of
from newtonia.view.output.page.switches import MOST_SHOWN
from newtonia.view.output.page.tolerances import LARGEST_PAGE
from newtonia.view.output.page.views import PHONE_SIZE, PageView, PhoneView
from newtonia.view.paint.raster import paint
from newtonia.view.paint.shapes import Sheet, Text
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.theme import THEMES
from newtonia.view.view import sheet_size

# The least that a moving body takes in a frame, and what a sample of a trail takes at a guess.
BODY_BYTES = 1
SAMPLE_BYTES = 4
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
    worlds: dict[str, World],
    timing: Timing,
    size: tuple[int, int],
    limit: float | None = None,
    for_phones: bool = True,
) -> list["Film"]:
    """The limit, in bytes, is held against an estimate before any world moves, and as they run."""
    limit = LARGEST_PAGE if limit is None else limit
    require_room(sum(least_bytes(world, timing) for world in worlds.values()), limit, timing)
    films = [Film(label, world, timing, size, for_phones) for label, world in worlds.items()]
    crew = Crew(films, timing.fps)
    views = [film.view for film in films]
    for _ in frames(views, crew.take, timing.duration, timing.frames - 1, timing.interval):
        make_room(films, Film.expected_bytes, limit)
    for view in views:
        view.look()
    crew.take()
    for film in films:
        film.finish()
    make_room(films, Film.stored_bytes, limit)
    return films


def make_room(films: list["Film"], size: Callable[["Film"], float], limit: float) -> None:
    """The phone's view goes first, since a phone can still show the whole sheet."""
    if sum(map(size, films)) > limit:
        for film in films:
            del film.reels[1:]
        require_room(sum(map(size, films)), limit, films[0].timing)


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


class Crew:
    """Takes each frame of all the films. Those that can be compared share their scales."""

    def __init__(self, films: list["Film"], fps: float) -> None:
        self.films = films
        self.fps = fps
        self.groups: list[list[Film]] = []

    def take(self) -> None:
        seconds = 1 / self.fps if self.groups else math.inf
        self.groups = self.groups or self.grouped()
        for group in self.groups:
            if is_shared := len(group) > 1:
                # A first trial finds the common box, and a second the camera for that.
                for _ in range(2 if math.isinf(seconds) else 1):
                    self.rehearse(group, seconds)
            for film in group:
                film.take(0 if is_shared else seconds)

    def grouped(self) -> list[list["Film"]]:
        groups: list[list[Film]] = []
        for film in self.films:
            if len(self.films) > 1:
                film.reels[0].sheet(math.inf)
            alike = (group for group in groups if are_comparable(group[0].view, film.view))
            if (group := next(alike, None)) is None:
                groups.append(group := [])
            group.append(film)
        return groups

    def rehearse(self, group: list["Film"], seconds: float) -> None:
        for reels in zip(*(film.reels for film in group), strict=True):
            views = [reel.view for reel in reels]
            if math.isfinite(seconds):
                widen_box(views)
            for reel in reels:
                reel.sheet(seconds)
            agree(views)


class Reel:
    """The frames of one view."""

    def __init__(self, view: PageView, area: tuple[float, float]) -> None:
        self.view = view
        self.area = area
        self.chunks = Chunks()

    def sheet(self, seconds: float) -> Sheet:
        return self.view.sheet(self.area, seconds)

    def stored_bytes(self) -> int:
        return sum(len(text) for _, text in self.chunks.closed)

    def bytes_to_come(self, frames: int) -> float:
        """If the rest of so many frames are like the last ones."""
        if not (closed := self.chunks.closed):
            return 0.0
        return (frames - sum(count for count, _ in closed)) * len(closed[-1][1]) / closed[-1][0]

    def contents(self) -> dict[str, Any]:
        return {"size": self.area, "chunks": self.chunks.closed}


class Film:
    def __init__(
        self, label: str, world: World, timing: Timing, size: tuple[int, int], for_phones: bool
    ) -> None:
        self.label = label
        self.timing = timing
        self.view = PageView(world, timing.interval)
        self.reels = [Reel(self.view, sheet_size(*size))]
        if for_phones:
            self.reels.append(Reel(PhoneView(self.view, timing.interval), PHONE_SIZE))
        self.palette = Palette()
        self.plots = PlotTable(self.view)
        self.album = Album()
        self.taken = 0
        self.first_pictures = 0  # the bytes of those that the first frame has
        self.switches: dict[str, bool] = {}  # those that show anything, and if the scene asks
        self.letters = {False: set[str](), True: set[str]()}  # by whether they are bold
        self.extras = ""  # the trails and the plots' table, deflated

    def take(self, seconds: float) -> None:
        for reel in self.reels:
            view = reel.view
            sheet = reel.sheet(seconds)
            frame = view.frame
            assert frame is not None
            clock = frame.measures.clock(view.world.time, view.playback_speed)
            about = Item(("frame",), [[clock], self.palette.of(sheet.background)])
            followed = frame.arrays.row_of(view.camera_control.followed)
            rows = readable_rows(frame, followed, self.timing.frames)
            bodies = body_items(frame, *rows) if view is self.view else place_items(frame, *rows)
            reel.chunks.add([about, *self.shape_items(view.stored_shapes(sheet)), *bodies])
        self.first_pictures = self.first_pictures or self.album.size
        self.taken = self.taken + 1
        self.plots.sample()

    def shape_items(self, shapes: list[Switched]) -> Iterator[Item]:
        for shape, (name, asked), *_ in shapes:
            self.switches[name] = asked or self.switches.get(name, False)
            if isinstance(shape, Text):
                self.letters[shape.bold].update(shape.text)
        return items_of(shapes, self.palette, self.album)

    def finish(self) -> None:
        for reel in self.reels:
            reel.chunks.close()
        paths = self.view.trails.packed_paths()
        colors = self.palette.as_css()
        self.extras = deflated({"trails": paths, "colors": colors, "csv": self.plots.contents()})

    def stored_bytes(self) -> int:
        return sum(map(Reel.stored_bytes, self.reels)) + len(self.extras) + self.album.size

    def expected_bytes(self) -> float:
        """If the frames to come are like the last ones."""
        frames = self.timing.frames
        expected = SAMPLE_BYTES * self.view.trails.samples + 0.0
        if self.reels[0].chunks.closed:
            expected += (self.album.size - self.first_pictures) * (frames / self.taken - 1)
        to_come = sum(reel.bytes_to_come(frames) for reel in self.reels)
        return self.stored_bytes() + to_come + expected

    def poster(self, size: tuple[int, int]) -> Image.Image:
        """The last frame, as the scene asks for it."""
        self.view.trails.on_sheet = True
        sheet = self.reels[0].sheet(0)
        for place, shape in enumerate(sheet.shapes):
            if isinstance(shape, Item) or not self.view.switch_of(shape).asked:
                sheet.shapes[place] = NOTHING  # the others keep their places in the list
        return paint(sheet, size)

    def contents(self) -> dict[str, Any]:
        options = self.view.options
        theme = THEMES[self.view.options.theme]
        names = ("background", "panel", "border", "ink", "muted", "accent")
        colors = {name: whole(getattr(theme, name)[:3], 255).ravel().tolist() for name in names}
        absent = (name for name in MOST_SHOWN if name not in self.switches)
        return self.reels[0].contents() | {
            "phone": next((reel.contents() for reel in self.reels[1:]), None),
            "label": self.label,
            "title": options.title,
            "caption": options.caption,
            "theme": colors | {"name": options.theme},
            "fps": self.timing.fps,
            "switches": {name: asked for name, asked in self.switches.items() if name},
            "absent": {name: self.view.reason_for_no(name) for name in absent},
            "extras": self.extras,
            "pictures": self.album.addresses,
        }
