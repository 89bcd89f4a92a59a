"""Drawing the bodies that have a `Sprite`."""

from collections import defaultdict

import numpy as np

from newtonia.components.looks import Sprite, picture_of
from newtonia.components.motion import Orientation
from newtonia.components.pictures import Picture
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Ints
from newtonia.view.paint.shapes import Bitmap
from newtonia.view.scene.frame import Frame

CORNERS = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) / 2  # from the top left


def draw_sprites(frame: Frame, rows: Ints) -> None:
    """Each lies in its body's x and y. In 3D, that of a body which cannot turn faces the eye."""
    arrays = frame.arrays
    camera = frame.camera
    sharing: defaultdict[Picture, list[int]] = defaultdict(list)
    for row in rows.tolist():
        sharing[picture_of(arrays.entity(row)[Sprite])].append(row)
    for picture, alike in sharing.items():
        bitmap = bitmap_of(picture)
        rows = np.array(alike)
        height, width = bitmap.pixels.shape[:2]
        corners = CORNERS * (1, height / width, 0) * arrays.values(Sprite)[rows, :1, None]
        if camera.three_d:
            facing = ~arrays.has(Orientation)[rows]
            corners[facing] = corners[facing] @ camera.axes
        frame.layer.pictures(arrays.placed_points(rows, corners), bitmap, is_sorted=True)


def bitmap_of(picture: Picture) -> Bitmap:
    pixels = np.asarray(getattr(picture, "pixels", ()))
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (4,) or not pixels.size:
        raise SceneError("A Sprite's picture was damaged in its snapshot. Make the Sprite again.")
    return Bitmap(pixels, smooth=True)
