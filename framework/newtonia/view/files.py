"""Pictures and video, which need no display."""

from pathlib import Path

from newtonia.core.world import World


def save_image(world: World, path: str | Path) -> None:
    raise NotImplementedError("Pictures have not landed yet.")


def save_video(
    world: World, path: str | Path, duration: float, fps: float = 30, speed: float = 1
) -> None:
    raise NotImplementedError("Video has not landed yet.")
