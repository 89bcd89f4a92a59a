"""`Album`: a page's sprites and heat maps, each stored once as a PNG."""

import base64
import hashlib
import io
from typing import Any


def png_address(image: Any) -> str:
    """Of one of Pillow's images."""
    image.save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


class Album:
    def __init__(self) -> None:
        self.numbers: dict[tuple[Any, bytes], int] = {}  # by shape and checksum
        self.addresses: list[str] = []
        self.size = 0  # in bytes

    def number(self, pixels: Any) -> int:
        from PIL import Image  # a live page has no Pillow, and needs no album

        key = pixels.shape, hashlib.sha256(pixels.tobytes()).digest()
        if key not in self.numbers:
            self.numbers[key] = len(self.addresses)
            self.addresses.append(png_address(Image.fromarray(pixels)))
            self.size += len(self.addresses[-1])
        return self.numbers[key]
