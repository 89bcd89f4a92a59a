"""What the window shows before a scene can move, while it is built and its kernels compile."""

import copy

from newtonia.core.jit.native.kernels import kernels_translated
from newtonia.core.world.world import World
from newtonia.view.paint.shapes import Sheet
from newtonia.view.playback_speed import render_of
from newtonia.view.theme import THEMES
from newtonia.view.view import View, sheet_size
from newtonia.view.window import notices, toolbar


def still(world: World, window_size: tuple[int, int], theme: str | None = None) -> Sheet:
    """The scene as it stands, without the plots, arrows and figures that need its forces."""
    plain = copy.copy(render_of(world))
    plain.energy = plain.forces = plain.inspector = False
    plain.theme = theme or plain.theme
    # A script's errors are reported by the frames that follow.
    view = View(world, on_error=lambda _: None, playback_speed=1.0, render=plain)
    view.has_forces = False
    return view.sheet(sheet_size(*window_size), footer=toolbar.HEIGHT)


def with_notice(
    last: Sheet | None, window_size: tuple[int, int], building: str = "", closes: bool = True
) -> Sheet:
    """The last frame, with a notice that a scene is being built, or else that it compiles."""
    themes = [theme for theme in THEMES.values() if last and theme.background == last.background]
    theme = themes[0] if themes else THEMES["dark"]
    width = last.area.width if last else sheet_size(*window_size)[0]
    sheet = Sheet(width, width * window_size[1] / window_size[0], theme.background)
    if last:
        sheet.shapes += last.shapes
        sheet.depths |= last.depths
    if building:
        notices.draw_loading(sheet, theme, building)
    else:
        notices.draw_compiling(sheet, theme, *kernels_translated(), closes)
    return sheet
