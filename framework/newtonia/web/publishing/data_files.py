"""The kinds of file, other than modules, that can go onto a site."""

import io
from pathlib import Path

import numpy as np

from newtonia.components.pictures import read_picture

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
TABLES = (".csv", ".tsv", ".txt", ".dat", ".json", ".toml", ".npy", ".npz", ".newtonia")


def as_published(path: Path) -> bytes:
    """A picture goes as its pixels, since a browser has no Pillow."""
    if path.suffix.lower() not in PICTURES:
        return path.read_bytes()
    np.save(file := io.BytesIO(), read_picture(str(path)).pixels)
    return file.getvalue()
