"""`Chooser`: the topics at the left, and a card for each demo, lesson or file."""

import math
from functools import partial
from itertools import groupby
from pathlib import Path

from newtonia.view.paint.lettering import shortened, wrapped
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import Zone, button
from newtonia.view.panels.side_panel import Cell, draw_cell
from newtonia.view.theme import THEMES, Theme, as_rgba, mixed
from newtonia.view.view import sheet_size
from newtonia.view.window import notices
from newtonia.view.window.bench import next_text_size
from newtonia.view.window.chooser.album import Album
from newtonia.view.window.chooser.catalogue import Demo, catalogue
from newtonia.view.window.chooser.lessons import lessons
from newtonia.view.window.chooser.own_scenes import NEW, scenes_in

SIDE = 256
GAP = 14
LEAST_CARD = 225
WORDS = 84
HEADING = 40
ALL = "All demos"
LESSONS = "Lessons"
OPEN = "Open"
FILE_HEIGHT = 52
LONGEST_SEARCH = 40
NOTCH = 90  # pixels


class Chooser:
    def __init__(self) -> None:
        self.demos = catalogue()
        self.lessons = lessons()
        self.album = Album(self.demos + self.lessons)
        self.folder = Path.cwd()
        self.files = list[Demo]()
        self.search = ""
        self.topic = ALL
        self.theme = "dark"
        self.text_size = 1.0
        self.chosen: Demo | None = None
        self.marked: Demo | None = None  # by the arrow keys
        self.error: Exception | None = None
        self.scrolled = self.most_scrolled = 0.0
        self.zones: list[Zone] = []
        self.places: dict[Demo, Rect] = {}
        self.pictures: list[tuple[Path, Rect]] = []  # for the window to draw over the sheet
        self.area = Rect(0, 0, 1, 1)
        self.pointer = ChooserPointer(self)
        self.keyboard = ChooserKeys(self)

    @property
    def finished(self) -> bool:
        return self.chosen is not None

    def dismiss(self) -> bool:
        """Put away an error, or else the search, and say whether there was one."""
        if self.error:
            self.error = None
        elif self.search:
            self.search_for("")
        else:
            return False
        return True

    def choose(self, demo: Demo) -> None:
        if demo.sort == "folder":
            self.folder = Path(demo.entry.target)
            self.show_topic(OPEN)
        else:
            self.chosen = demo

    def show_topic(self, topic: str) -> None:
        self.topic = topic
        self.files = scenes_in(self.folder) if topic == OPEN else []
        self.search_for("")

    def search_for(self, text: str) -> None:
        """Enter then opens the first that is found."""
        self.search = text.lstrip()[:LONGEST_SEARCH]
        self.scrolled = 0.0
        self.marked = next(iter(self.shown()), None) if self.search else None

    def under(self, topic: str) -> list[Demo]:
        own = {ALL: self.demos, LESSONS: self.lessons, OPEN: self.files}
        return own.get(topic, [demo for demo in self.demos if demo.topic == topic])

    def shown(self) -> list[Demo]:
        if not self.search:
            return self.under(self.topic)
        offered = self.files if self.topic == OPEN else self.demos + self.lessons
        found = [demo for demo in offered if demo.matches(self.search)]
        return sorted(found, key=lambda demo: not demo.is_named(self.search))

    def heading_of(self, demo: Demo) -> str:
        return "Found by name" if demo.is_named(self.search) else demo.topic

    def switch_theme(self) -> None:
        self.theme = "light" if self.theme == "dark" else "dark"

    def enlarge_text(self) -> None:
        self.text_size = next_text_size(self.text_size)

    def frame(self, window_size: tuple[int, int], seconds: float) -> Sheet:
        self.album.update()
        theme = THEMES[self.theme]
        sheet = Sheet(*sheet_size(*window_size, self.text_size), theme.background)
        self.area = sheet.area
        self.pointer.pixel = sheet.area.width / window_size[0]
        self.zones = []
        self.pictures = []
        self.draw_topics(sheet, theme)
        self.draw_demos(sheet, theme)
        if self.error:
            self.pictures = []
            self.zones = []
            advice = "The terminal has the full traceback. Click to go on."
            notices.draw_error(sheet, theme, self.error, "This scene has an error", advice)
        elif zone := self.pointer.zone_at(*self.pointer.place):
            notices.draw_hover(sheet, theme, zone)
        return sheet

    def draw_topics(self, sheet: Sheet, theme: Theme) -> None:
        bottom = sheet.area.bottom
        sheet.bars([(0, 0, SIDE, bottom), (SIDE - 1, 0, SIDE, bottom)], [theme.panel, theme.border])
        sheet.text(20, 34, "Newtonia", theme.ink, 24, bold=True)
        self.draw_head(sheet, theme)
        topics = [ALL, *dict.fromkeys(demo.topic for demo in self.demos), LESSONS]
        height = min(36, (bottom - 226) / len(topics))
        for index, topic in enumerate(topics):
            rect = Rect(10, 172 + index * height, SIDE - 10, 169 + (index + 1) * height)
            if topic == self.topic and not self.search:
                sheet.panel(rect, as_rgba(mixed(theme.panel, theme.accent, 0.22)), theme.accent, 5)
            count = len(self.under(topic))
            y = rect.middle[1]
            sheet.text(20, y, shortened(topic, SIDE - 58, 14), theme.ink, 14)
            sheet.text(rect.right - 8, y, str(count), theme.muted, 13, "right")
            self.zones.append(button(rect, partial(self.show_topic, topic), topic))
        for index, cell in enumerate(
            (
                Cell("◐", self.switch_theme, "theme", "Dark or light (Ctrl-D)", boxed=True),
                Cell("A", self.enlarge_text, "text", "Bigger text (Ctrl-B)", boxed=True),
            )
        ):
            box = Rect(12 + 42 * index, bottom - 44, 48 + 42 * index, bottom - 10)
            draw_cell(sheet, theme, box, cell, self.zones, centred=True)

    def draw_head(self, sheet: Sheet, theme: Theme) -> None:
        sheet.text(20, 62, "Choose a demo, or build", theme.muted, 15)
        new = Cell("New scene", partial(self.choose, NEW), boxed=True)
        own = Cell(OPEN, partial(self.show_topic, OPEN), lit=self.topic == OPEN, boxed=True)
        draw_cell(sheet, theme, Rect(10, 84, SIDE / 2 - 3, 118), new, self.zones, centred=True)
        draw_cell(sheet, theme, Rect(SIDE / 2 + 3, 84, SIDE - 10, 118), own, self.zones, True)
        box = Rect(10, 126, SIDE - 10, 160)
        sheet.panel(box, theme.background, theme.accent if self.search else theme.border, 5)
        text = f"{self.search[-22:]}|" if self.search else "Type to search"
        sheet.text(20, box.middle[1], text, theme.ink if self.search else theme.muted, 14)

    def draw_demos(self, sheet: Sheet, theme: Theme) -> None:
        room = sheet.area._replace(left=SIDE + 20, right=sheet.area.right - 28)
        columns = max(1, int((room.width + GAP) // (LEAST_CARD + GAP)))
        width = (room.width + GAP) / columns - GAP
        height = FILE_HEIGHT if self.topic == OPEN else round((width - 12) * 9 / 16) + WORDS
        shown = self.shown()
        self.places = {}
        top = 6 - self.scrolled
        if self.search and not shown:
            sheet.text(room.left, 28, "Nothing has those words. Esc shows all.", theme.muted, 15)
        elif self.topic == OPEN and not self.search and all(d.sort != "file" for d in shown):
            text = shortened(f"No script or snapshot is in {self.folder}", room.width, 15)
            sheet.text(room.left, top + 22, text, theme.muted, 15)
            top += HEADING
        for topic, group in groupby(shown, self.heading_of):
            heading = shortened(topic, room.width, 18, True)
            sheet.text(room.left, top + HEADING / 2 + 2, heading, theme.ink, 18, bold=True)
            for index, demo in enumerate(demos := list(group)):
                row, column = divmod(index, columns)
                x = room.left + column * (width + GAP)
                y = top + HEADING + row * (height + GAP)
                self.places[demo] = Rect(round(x), y, round(x + width), y + height)
            top += HEADING + math.ceil(len(demos) / columns) * (height + GAP)
        self.most_scrolled = max(0.0, top + self.scrolled + 6 - room.bottom)
        self.scroll(0)
        for demo, rect in self.places.items():
            if rect.meets(room):
                self.draw_card(sheet, theme, demo, rect)
        if self.most_scrolled:
            x = sheet.area.right - 13
            whole = self.most_scrolled + room.height
            ends = (self.scrolled, self.scrolled + room.height)
            start, end = ((x, 10 + (room.height - 20) * edge / whole) for edge in ends)
            sheet.lines([start], [end], theme.border, 8)

    def draw_card(self, sheet: Sheet, theme: Theme, demo: Demo, rect: Rect) -> None:
        entry = demo.entry
        inner = rect.grown(-6)
        sheet.panel(rect, theme.panel, theme.accent if demo == self.marked else theme.border)
        picture = inner._replace(bottom=rect.bottom - WORDS + 6 if demo.stamp else inner.top)
        if demo.stamp:
            self.draw_picture(sheet, theme, demo, picture)
        left = inner.left + 4
        top = picture.bottom + 14
        width = inner.width - 8
        sheet.text(left, top, shortened(entry.name, width, 15, True), theme.ink, 15, bold=True)
        words = f"This is broken: {entry.problem}" if entry.problem else entry.summary
        for index, line in enumerate(wrapped(words, width, 12.5, 3)):
            color = theme.alarm if entry.problem else theme.muted
            sheet.text(left, top + 19 + 16 * index, line, color, 12.5)
        self.zones.append(button(rect, partial(self.choose, demo), entry.name))

    def draw_picture(self, sheet: Sheet, theme: Theme, demo: Demo, rect: Rect) -> None:
        sheet.bars(rect, theme.background)
        if path := self.album.path(demo, self.theme):
            self.pictures.append((path, rect))
        else:
            text = "…" if self.album.is_coming(demo) else "no picture"
            sheet.text(*rect.middle, text, theme.muted, 15, "center")

    def scroll(self, pixels: float) -> None:
        self.scrolled = min(max(self.scrolled + pixels, 0.0), self.most_scrolled)


class ChooserPointer:
    """A drag scrolls too, as on a whiteboard."""

    def __init__(self, chooser: Chooser) -> None:
        self.chooser = chooser
        self.pixel = 1.0
        self.place = (-1.0, -1.0)
        self.pressed: tuple[float, float] | None = None  # until it turns out to be a drag
        self.on_bar = False

    def zone_at(self, x: float, y: float) -> Zone | None:
        return next((zone for zone in self.chooser.zones if zone.rect.holds(x, y)), None)

    def press(self, x: float, y: float, sideways: bool = False) -> None:
        self.place = (x, y)
        self.on_bar = x > self.chooser.area.right - 26
        self.pressed = None if self.chooser.error and self.chooser.dismiss() else (x, y)
        if self.on_bar:
            self.drag(x, y)

    def drag(self, x: float, y: float) -> None:
        chooser = self.chooser
        height = self.chooser.area.height
        if self.on_bar:
            middle = y / height * (chooser.most_scrolled + height)
            chooser.scroll(middle - height / 2 - chooser.scrolled)
        elif not self.pressed or math.dist(self.pressed, (x, y)) > 8:
            chooser.scroll(self.place[1] - y)
            self.pressed = None
            self.place = (x, y)

    def release(self) -> None:
        if self.pressed and (zone := self.zone_at(*self.pressed)):
            zone.act(0.0)
        self.pressed = None

    def scroll(self, x: float, y: float, notches: float) -> None:
        self.chooser.scroll(-NOTCH * notches)


class ChooserKeys:
    def __init__(self, chooser: Chooser) -> None:
        self.chooser = chooser
        self.down: dict[str, object] = {}

    def press(self, name: str) -> None:
        chooser = self.chooser
        if name == "ctrl+d":
            chooser.switch_theme()
        elif name == "ctrl+b":
            chooser.enlarge_text()
        elif name in ("pageup", "pagedown"):
            chooser.scroll((0.8 if name == "pagedown" else -0.8) * chooser.area.height)
        elif name == "backspace":
            chooser.search_for(chooser.search[:-1])
        elif name == "enter" and chooser.error:
            chooser.dismiss()
        elif name == "enter" and chooser.marked:
            chooser.choose(chooser.marked)
        elif name in ("left", "right", "up", "down") and chooser.places:
            chooser.marked = self.neighbour(name)
            rect = chooser.places[chooser.marked]
            chooser.scroll(
                min(0, rect.top - HEADING) + max(0, rect.bottom + GAP - chooser.area.bottom)
            )

    def neighbour(self, way: str) -> Demo:
        places = self.chooser.places
        marked = self.chooser.marked
        demos = list(places)
        if marked not in places:
            return demos[0]
        if way in ("left", "right"):
            return demos[(demos.index(marked) + (1 if way == "right" else -1)) % len(demos)]
        here = places[marked]
        sign = 1 if way == "down" else -1
        beyond = [demo for demo in demos if sign * (places[demo].top - here.top) > 0]
        return min(
            beyond,
            key=lambda demo: (sign * places[demo].top, abs(places[demo].left - here.left)),
            default=marked,
        )

    def type(self, text: str) -> None:
        if text.isprintable() and not self.chooser.error:
            self.chooser.search_for(self.chooser.search + text)

    def release(self, name: str) -> None:
        """No key is held here."""
