"""`Session`: joins the player, keyboard, mouse and toolbar, and makes each frame of the window."""

from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.paint.shapes import Sheet
from newtonia.view.theme import THEMES
from newtonia.view.view import sheet_size
from newtonia.view.window import notices, toolbar
from newtonia.view.window.commands import Keyboard
from newtonia.view.window.player import Player
from newtonia.view.window.pointer import Pointer


class Session:
    def __init__(self, world: World, duration: float | None = None) -> None:
        self.player = Player(world, duration)
        self.view = self.player.view
        self.keyboard, self.pointer = Keyboard(self.player), Pointer(self.player)

    def frame(self, window_size: tuple[int, int], seconds: float) -> Sheet:
        """Let `seconds` pass, and give what is then to be seen."""
        player, keyboard, pointer = self.player, self.keyboard, self.pointer
        player.play(seconds, keyboard.before_step() + pointer.before_step())
        size = sheet_size(*window_size)
        pointer.pixel = size[0] / window_size[0]
        self.view.dashboard.keys_down = set(keyboard.down)
        self.view.camera_control.still = pointer.grab is not None
        sheet = player.sheet(size, seconds, toolbar.HEIGHT)
        pointer.zones = toolbar.Toolbar(sheet, keyboard).draw()
        theme = THEMES[self.view.options.theme]
        if (plan := simulation_of(player.world).engine.plan) and (text := plan.approximation()):
            notices.draw_remark(sheet, theme, text, self.view.camera.stage)
        if keyboard.helping:
            notices.draw_help(sheet, theme, keyboard)
        elif player.error:
            notices.draw_error(sheet, theme, player.error)
        return sheet

    def dismiss(self) -> bool:
        """Take away the notice that is up, and say whether there was one."""
        shown = self.keyboard.helping or self.player.error is not None
        self.keyboard.helping, self.player.error = False, None
        return shown
