"""`Session`: joins the bench, keyboard, mouse and toolbar, and makes each frame of the window."""

from functools import partial

import numpy as np

from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.naming import link_of, with_names
from newtonia.view.theme import THEMES, Theme
from newtonia.view.view import sheet_size
from newtonia.view.window import notices, saving, toolbar
from newtonia.view.window.bench import Bench
from newtonia.view.window.commands import Keyboard
from newtonia.view.window.grab import ArrowDrag, Grab
from newtonia.view.window.instruments import draw_lines
from newtonia.view.window.menus import draw_menu
from newtonia.view.window.picking import link_path
from newtonia.view.window.pointer import Pointer
from newtonia.view.window.tools import TOOLS, Sketch

PAUSED = "Paused by an error", "Play tries again, and reset starts afresh."
UNBUILT = "The file has an error", "Mend it and save, and the scene is built again."


class Session:
    def __init__(self, world: World, duration: float | None = None) -> None:
        self.bench = bench = Bench(world, duration)
        self.player = bench.player
        self.view = bench.view
        self.keyboard = Keyboard(bench)
        self.pointer = Pointer(bench)
        self.file_error: Exception | None = None  # from building the scene again
        self.left = False  # for the chooser
        self.view.on_top = self.draw_on_scene

    @property
    def finished(self) -> bool:
        return self.left or self.player.finished

    def leave(self) -> None:
        self.left = True

    def show_file_error(self, error: Exception) -> None:
        self.file_error = error
        self.player.fail(error)

    def dismiss(self) -> bool:
        return self.bench.dismiss()

    def frame(self, window_size: tuple[int, int], seconds: float) -> Sheet:
        """Let `seconds` pass, and give what is then to be seen."""
        bench = self.bench
        view = self.view
        keyboard = self.keyboard
        pointer = self.pointer
        if bench.question:
            self.player.pause()
        steering = keyboard.before_step() + pointer.before_step()
        self.player.play(seconds, steering, by_hand=pointer.gesture is not None)
        if isinstance(pointer.gesture, Grab):
            bench.attempt(pointer.gesture.keep_up)
        size = self.size_of_sheet(window_size)
        pointer.pixel = size[0] / window_size[0]
        view.dashboard.pointer = pointer.place
        view.dashboard.keys_down = set(keyboard.down)
        view.camera_control.still = isinstance(pointer.gesture, Grab | ArrowDrag | Sketch)
        view.offers_velocity = bench.sidebar.editing and not self.player.playing
        with self.player.on_show():
            sheet = view.sheet(size, seconds, toolbar.HEIGHT)
        if bench.wants_picture:
            bench.wants_picture = False
            bench.attempt(lambda: self.player.say(self.save_picture(sheet, window_size[0])))
        pointer.zones = list(view.dashboard.zones)
        toolbar.Toolbar(sheet, keyboard, pointer.zones).draw()
        theme = THEMES[view.options.theme]
        self.draw_messages(sheet, theme)
        pointer.popup = self.draw_popup(sheet, theme)
        if bench.question:
            pointer.zones = notices.draw_question(sheet, theme, bench.question, bench.dismiss)
        if not pointer.gesture and (zone := pointer.zone_at(*pointer.place)):
            notices.draw_hover(sheet, theme, zone)
        if not bench.question:
            self.draw_notice(sheet, theme)
        return sheet

    def size_of_sheet(self, window_size: tuple[int, int]) -> tuple[float, float]:
        return sheet_size(*window_size, self.bench.text_size)

    def save_picture(self, sheet: Sheet, width: int) -> str:
        return saving.save_picture(self.view, sheet, toolbar.HEIGHT, width)

    def words_for(self, error: Exception) -> tuple[str, str]:
        """The title of its notice, and advice."""
        title, advice = UNBUILT if error is self.file_error else PAUSED
        return title, f"{advice} The terminal has the full traceback."

    def draw_on_scene(self, frame: Frame) -> None:
        selected = self.view.selected
        sheet = frame.sheet
        theme = frame.theme
        if selected and selected.alive and link_of(selected):
            path = link_path(self.view, selected)
            glow = (*theme.accent[:3], 0.35)
            draw_lines(
                sheet, path[:-1], path[1:], glow, 14 if np.ptp(path, axis=0).max() > 1 else 24
            )
        self.bench.instruments.draw(frame)
        if isinstance(self.pointer.gesture, Sketch):
            self.pointer.gesture.draw(sheet, theme)

    def draw_messages(self, sheet: Sheet, theme: Theme) -> None:
        player = self.player
        stage = self.view.camera.stage
        simulation = simulation_of(self.view.world)
        if (plan := simulation.engine.plan) and (text := plan.approximation()):
            notices.draw_remark(sheet, theme, text, stage)
        if self.bench.tool:
            notices.draw_message(sheet, theme, TOOLS[self.bench.tool].advice, stage)
        elif player.message and player.message_seconds > 0:
            notices.draw_message(sheet, theme, with_names(player.message, simulation.store), stage)

    def draw_popup(self, sheet: Sheet, theme: Theme) -> Rect | None:
        bench = self.bench
        zones = self.pointer.zones
        panel = self.view.side_panel.rect
        if bench.menu:
            under = next(zone.rect for zone in reversed(zones) if zone.name == bench.menu)
            return draw_menu(sheet, self.keyboard, under, zones)
        entry = bench.sidebar.entry
        box = next((zone.rect for zone in zones if entry and zone.name == entry.name), None)
        if not (entry and entry.open and box and panel):
            bench.sidebar.entry = None
            return None
        beside = Rect(panel.left, box.top - 8, panel.right, self.view.camera.stage.bottom - 6)
        return entry.draw(sheet, theme, beside, zones)

    def draw_notice(self, sheet: Sheet, theme: Theme) -> None:
        if self.bench.helping:
            notices.draw_help(sheet, theme, self.keyboard)
        elif error := self.player.error:
            title, advice = self.words_for(error)
            store = simulation_of(self.view.world).store
            notices.draw_error(sheet, theme, error, title, advice, partial(with_names, store=store))
