"""Reading a picture's file, for a `Sprite` or a canvas."""

import functools
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.files import FileError, as_path
from newtonia.core.base.package import IN_BROWSER

LARGEST_SIDE = 1024  # pixels; a larger picture is reduced, since snapshots and pages hold it


@attrs.frozen(eq=False)
class Picture:
    """It never changes, so all copies of a sprite share one."""

    path: str
    pixels: Any  # (height, width, 4) bytes of red, green, blue and opacity, from the top row down

    def __copy__(self) -> "Picture":
        return self

    def __deepcopy__(self, memo: Any) -> "Picture":
        return self


def read_picture(path: str) -> Picture:
    file = as_path(path).absolute()
    try:
        status = file.stat()
    except (OSError, ValueError):
        raise FileError(
            f"There is no picture at {file}. Check the name. For one beside your script, "
            f"write Path(__file__).with_name({file.name!r})."
        ) from None
    return decoded(path, file, (status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=64)
def decoded(path: str, file: Path, version: tuple[int, int]) -> Picture:
    if IN_BROWSER:  # which has no Pillow, so `newtonia publish` has put the pixels in the file
        return Picture(path, np.load(file))
    from PIL import Image, ImageOps

    try:
        with Image.open(file, formats=("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")) as opened:
            image = ImageOps.exif_transpose(opened)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise FileError(
            f"Cannot read {file} as a picture ({error}). Save it as a PNG or a JPEG."
        ) from None
    if image.mode.startswith("I;16"):  # which `convert` would cut off at 255
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((LARGEST_SIDE, LARGEST_SIDE))
    return Picture(path, np.asarray(image))
