"""`save_image`, `save_video` and `save_html`, which need no display."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import as_path, atomic_write
from newtonia.core.world.access import require_world
from newtonia.core.world.world import World
from newtonia.view.tolerances import FRAME_RATES, MOST_FRAMES, SIDES

PICTURE_SIZE = (1280, 720)
GIF_SIZE = (960, 540)
WRITERS = {"save_image": ".png", "save_video": ".mp4 and .gif", "save_html": ".html"}


def save_image(
    world: World, path: str | Path, duration: float = 0.0, *, size: tuple[int, int] = PICTURE_SIZE
) -> None:
    """Write a PNG of the world as it stands.

    With a `duration`, run the world that long first, so that its trails and plots are in it.
    """
    require_world(world, "save_image")
    suffix_of(path, "save_image", ".png")
    duration = checks.not_negative(duration, "The duration")
    size = pixel_size(size)
    from newtonia.view.output.offscreen import picture

    with atomic_write(path) as draft:
        picture(world, duration, size).save(draft, "PNG")


def save_video(
    world: World,
    path: str | Path,
    duration: float,
    fps: float = 30,
    speed: float = 1,
    *,
    size: tuple[int, int] | None = None,
) -> None:
    """Run the world for `duration` of simulated time, and write that as an MP4 or a GIF.

    A second of video shows `speed` of simulated time. The world ends as `run` would leave it.
    """
    require_world(world, "save_video")
    suffix = suffix_of(path, "save_video", ".mp4", ".gif")
    duration, fps, speed = timing(duration, fps, speed, suffix)
    count = frame_count(duration, fps, speed)
    size = pixel_size(size) if size is not None else GIF_SIZE if suffix == ".gif" else PICTURE_SIZE
    if suffix == ".mp4":
        size = size[0] + size[0] % 2, size[1] + size[1] % 2  # H.264 needs even sides
        if importlib.util.find_spec("av") is None:
            raise SceneError(
                'MP4 needs PyAV: `pip install av`, or the "video" extra. Or save a .gif.'
            )
    from newtonia.view.output.encoders import write_gif, write_mp4
    from newtonia.view.output.offscreen import film

    write = write_gif if suffix == ".gif" else write_mp4
    with atomic_write(path) as draft:
        write(draft, film(world, duration, count, fps, speed, size), fps)


def save_html(
    world: World | Mapping[str, World],
    path: str | Path,
    duration: float,
    fps: float = 30,
    speed: float = 1,
    size: tuple[int, int] | None = None,
) -> None:
    """Run the world for `duration` of simulated time, and write one page that plays it offline.

    `{"label": world, ...}` makes a page with a choice of worlds. A second of playing shows `speed`
    of simulated time. Each world ends as `run` would leave it.
    """
    worlds = labelled(world)
    suffix_of(path, "save_html", ".html", ".htm")
    duration, fps, speed = timing(duration, fps, speed, ".html")
    frame_count(duration, fps, speed)
    size = PICTURE_SIZE if size is None else pixel_size(size)
    from newtonia.view.output.page.document import document
    from newtonia.view.output.page.film import Timing, record_films

    with atomic_write(path) as draft:
        films = record_films(worlds, Timing(duration, fps, speed), size)
        draft.write_bytes(document(films, as_path(path).stem).encode())


def labelled(given: Any) -> dict[str, World]:
    if not isinstance(given, Mapping):
        return {"": require_world(given, "save_html")}
    worlds = {str(label): require_world(one, "save_html") for label, one in given.items()}
    if not worlds or len(set(map(id, worlds.values()))) < len(given):
        raise SceneError(
            'Give save_html a world of its own for each label: {"a": build(1), "b": build(2)}.'
        )
    return worlds


def timing(duration: Any, fps: Any, speed: Any, suffix: str) -> tuple[float, float, float]:
    duration = checks.positive(duration, "The duration")
    fps = checks.positive(fps, "fps")
    speed = checks.positive(speed, "speed")
    if not (rates := FRAME_RATES.get(suffix, FRAME_RATES[".mp4"]))[0] <= fps <= rates[1]:
        raise SceneError(f"fps must be from {rates[0]} to {rates[1]} for {suffix}, not {fps:g}.")
    return duration, fps, speed


def frame_count(duration: float, fps: float, speed: float) -> int:
    if (count := duration / speed * fps) > MOST_FRAMES:
        raise SceneError(
            f"That is {count:.3g} frames, and the limit is {MOST_FRAMES:,}. Raise `speed`, "
            f"the simulated time per second: speed={duration / 20:.2g} gives 20 seconds."
        )
    return max(1, round(count))


def suffix_of(path: Any, function: str, *allowed: str) -> str:
    if (suffix := as_path(path).suffix.lower()) not in allowed:
        other = "; ".join(
            f"{name} writes {kinds}" for name, kinds in WRITERS.items() if name != function
        )
        raise SceneError(
            f"{function} cannot write {path}. End the name in {' or '.join(allowed)}; {other}."
        )
    return suffix


def pixel_size(size: Any) -> tuple[int, int]:
    if not np.iterable(size) or len(sides := list(size)) != 2:
        raise SceneError(f"size must be (width, height) in pixels, not {size!r}.")
    width, height = (checks.whole_number(side, "Each side of size") for side in sides)
    if not (SIDES[0] <= min(width, height) and max(width, height) <= SIDES[1]):
        raise SceneError(f"Each side of size must be from {SIDES[0]} to {SIDES[1]}, not {size}.")
    return width, height
