"""The colors that CSS names. Pillow knows them, and a browser is given its list."""

import functools
import json
import re

from newtonia.core.base.package import IN_BROWSER, PUBLISHED

COLORS = "colors.json"
HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")


@functools.cache
def css_names() -> dict[str, tuple[int, ...]]:
    if IN_BROWSER:
        return dict(json.loads((PUBLISHED / COLORS).read_bytes()))
    from PIL import ImageColor

    return {name: ImageColor.getrgb(name) for name in list(ImageColor.colormap)}


def css_color(text: str) -> tuple[int, ...]:
    """Three or four numbers from 0 to 255, or a ValueError."""
    if match := HEX.fullmatch(text):
        digits = match[1] if len(match[1]) > 4 else "".join(2 * digit for digit in match[1])
        return tuple(bytes.fromhex(digits))
    if text in css_names():
        return css_names()[text]
    if IN_BROWSER:
        raise ValueError(text)
    from PIL import ImageColor

    return ImageColor.getrgb(text)  # such as "hsl(30, 100%, 50%)"
