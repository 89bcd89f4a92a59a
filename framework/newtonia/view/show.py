"""show: a window, or in a notebook an inline animation."""

from newtonia.core.world import World


def show(world: World) -> None:
    raise NotImplementedError("The window has not landed yet.")
