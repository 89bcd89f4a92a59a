"""What the window shows before a scene can move, and while its kernels compile."""

import copy

from newtonia.core.jit.kernels import kernels_translated
from newtonia.core.world.world import World
from newtonia.view.paint.shapes import Sheet
from newtonia.view.playback_speed import render_of
from newtonia.view.theme import THEMES
from newtonia.view.view import View, sheet_size
from newtonia.view.window import notices, toolbar


def still(world: World, window_size: tuple[int, int]) -> Sheet:
    """The scene as it stands, without the plots, arrows and figures that need its forces."""
    plain = copy.copy(render_of(world))
    plain.energy = plain.forces = plain.inspector = False
    # A script's errors are reported by the frames that follow.
    view = View(world, on_error=lambda _: None, playback_speed=1.0, render=plain)
    return view.sheet(sheet_size(*window_size), footer=toolbar.HEIGHT)


def with_progress(world: World, last: Sheet | None, window_size: tuple[int, int]) -> Sheet:
    """The last frame, with a notice over it."""
    theme = THEMES[render_of(world).theme]
    sheet = Sheet(*sheet_size(*window_size), last.background if last else theme.background)
    sheet.shapes += last.shapes if last else []
    notices.draw_compiling(sheet, theme, *kernels_translated())
    return sheet
