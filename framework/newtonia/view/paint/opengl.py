"""Painting a frame's shapes with OpenGL, in a few draw calls straight from NumPy arrays."""

from importlib.resources import files
from itertools import groupby
from typing import Any, cast

import numpy as np
from arcade.gl import BufferDescription, Context
from PIL import Image
from pyglet import gl
from pyglet.extlibs.earcut import earcut

from newtonia.view.paint.depth import Pass, nearness_at, passes
from newtonia.view.paint.glyphs import place
from newtonia.view.paint.perspective import distances
from newtonia.view.paint.shapes import (
    Balls,
    Bitmap,
    Finish,
    Lines,
    Pictures,
    Polygons,
    Shape,
    Sheet,
    Text,
    rect_corners,
)

# Nearly everything is a quad: four points, a color, a radius and a style. A ball's style is its
# Finish, and a line is a flat ball drawn out between two points.
QUAD_NUMBERS = 14
POINTS = slice(0, 8)
COLOR = slice(8, 12)
RADIUS = 12
STYLE = 13
FILL = 3
LETTERS = 4

# A crowd of small balls goes faster as GL points, but drivers limit a point's size.
SMALLEST_CROWD = 200
LARGEST_POINT_RADIUS = 24

ATLAS_SIZE = (4096, 2048)


def source(*names: str) -> str:
    folder = files("newtonia.view.paint") / "shaders"
    return "\n".join(["#version 330", *((folder / name).read_text("utf-8") for name in names)])


class Atlas:
    """One texture that holds the recent lines of text, in rows."""

    def __init__(self, context: Context) -> None:
        self.texture = context.texture(ATLAS_SIZE, components=1)
        self.empty()

    def empty(self) -> None:
        self.places: dict[int, tuple[Image.Image, int, int]] = {}
        self.x = self.y = self.next_row = 0

    def is_half_full(self) -> bool:
        return self.next_row > ATLAS_SIZE[1] // 2

    def find(self, mask: Image.Image) -> tuple[int, int] | None:
        """Where the mask is, or None if there is no room for it."""
        if id(mask) not in self.places:
            if self.x + mask.width > ATLAS_SIZE[0]:
                self.x = 0
                self.y = self.next_row
            if mask.width > ATLAS_SIZE[0] or self.y + mask.height > ATLAS_SIZE[1]:
                return None
            self.texture.write(mask.tobytes(), viewport=(self.x, self.y, *mask.size))
            self.places[id(mask)] = mask, self.x, self.y  # holding the mask keeps its id its own
            self.x = self.x + mask.width
            self.next_row = max(self.next_row, self.y + mask.height)
        return self.places[id(mask)][1:]


class Pipeline:
    def __init__(
        self,
        context: Context,
        name: str,
        layout: str,
        inputs: list[str],
        finish: int = 0,
        deep: bool = False,
    ) -> None:
        self.quads = name == "quad"
        numbers = QUAD_NUMBERS + 4 * deep
        self.program = context.program(
            vertex_shader=source(f"{name}.vert"),
            fragment_shader=source("ball.glsl", f"{name}.frag"),
            defines={"FINISH": str(finish), "DEEP": str(int(deep))},
        )
        self.buffer = context.buffer(reserve=4 * numbers, usage="stream")
        self.geometry = context.geometry(
            [BufferDescription(self.buffer, layout, inputs, instanced=self.quads)],
            mode=context.TRIANGLE_STRIP if self.quads else context.POINTS,
        )

    def draw(self, rows: Any) -> None:
        self.buffer.orphan(size=rows.nbytes)
        self.buffer.write(rows)
        vertices, instances = (4, len(rows)) if self.quads else (len(rows), 1)
        self.geometry.render(self.program, vertices=vertices, instances=instances)


class Projector:
    """Draws pictures, and keeps the texture of each for as long as every frame has it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.buffer = context.buffer(reserve=120, usage="stream")
        self.program = context.program(
            vertex_shader=source("picture.vert"), fragment_shader=source("picture.frag")
        )
        layout = BufferDescription(self.buffer, "4f 2f", ["in_corner", "in_share"])
        self.geometry = context.geometry([layout], mode=context.TRIANGLES)
        self.textures: dict[int, tuple[Any, Any]] = {}  # holding the pixels keeps their id

    def keep_only(self, shapes: list[Shape]) -> None:
        used = {id(shape.bitmap.pixels) for shape in shapes if isinstance(shape, Pictures)}
        for key in self.textures.keys() - used:
            self.textures.pop(key)[1].delete()

    def texture(self, bitmap: Bitmap) -> Any:
        if id(bitmap.pixels) not in self.textures:
            context = self.context
            image = Image.fromarray(bitmap.pixels).convert("RGBa")
            texture = context.texture(image.size, components=4, data=image.tobytes())
            texture.wrap_x = texture.wrap_y = context.CLAMP_TO_EDGE
            texture.build_mipmaps()
            enlarging = context.LINEAR if bitmap.smooth else context.NEAREST
            texture.filter = context.LINEAR_MIPMAP_LINEAR, enlarging
            self.textures[id(bitmap.pixels)] = bitmap.pixels, texture
        return self.textures[id(bitmap.pixels)][1]

    def draw(self, pictures: Pictures, scale: float, depths: Any = None) -> None:
        corners = pictures.corners
        shares = rect_corners(pictures.parts)
        nearness = 0 * shares[..., 0] if depths is None else nearness_at(depths[:, None], corners)
        vertices = np.dstack([corners * scale, distances(corners), nearness, shares])
        rows = np.ascontiguousarray(vertices[:, [0, 1, 2, 0, 2, 3]], np.float32)
        self.texture(pictures.bitmap).use(0)
        self.program["opacity"] = pictures.opacity
        self.buffer.orphan(size=rows.nbytes)
        self.buffer.write(rows.tobytes())
        self.geometry.render(self.program, vertices=6 * len(rows))


class Painter:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.atlas = Atlas(context)
        self.scale = 1.0
        self.quads = Pipeline(context, "quad", "4f 4f 4f 2f", ["ab", "cd", "in_color", "in_look"])
        inputs = ["ab", "cd", "in_color", "in_look", "in_depth"]
        self.deep_quads = Pipeline(context, "quad", "4f 4f 4f 2f 4f", inputs, deep=True)
        inputs = ["in_disc", "in_color"]
        self.points = [Pipeline(context, "point", "3f 4f", inputs, int(f)) for f in Finish]
        self.projector = Projector(context)

    def paint(self, sheet: Sheet, size: tuple[int, int]) -> None:
        """`size` is that of the framebuffer, which has more pixels on a dense screen."""
        context = self.context
        self.scale = size[0] / sheet.area.width
        context.screen.clear(color_normalized=sheet.background)
        context.enable_only(context.BLEND, gl.GL_PROGRAM_POINT_SIZE)
        context.blend_func = (*context.BLEND_DEFAULT, context.ZERO, context.ONE)
        for pipeline in (self.quads, self.deep_quads, *self.points):
            pipeline.program["size"] = size
        self.projector.program["size"] = size
        self.projector.keep_only(sheet.shapes)
        if self.atlas.is_half_full():
            self.atlas.empty()
        for deep, run in groupby(passes(sheet), lambda each: each.depths is not None):
            if deep:
                self.draw_in_depth(list(run))
            else:
                self.draw_in_order([each.shape for each in run])

    def draw_in_order(self, shapes: list[Shape]) -> None:
        waiting: list[Any] = []
        for shape in shapes:
            if isinstance(shape, Balls) and self.is_crowd(shape):
                self.draw_quads(waiting)
                self.draw_crowd(shape)
            elif isinstance(shape, Pictures):
                self.draw_quads(waiting)
                self.projector.draw(shape, self.scale)
            else:
                waiting.append(self.quads_of(shape))
        self.draw_quads(waiting)

    def draw_in_depth(self, run: list[Pass]) -> None:
        self.context.enable(self.context.DEPTH_TEST)
        gl.glDepthFunc(gl.GL_LEQUAL)
        for (hides, are_pictures), alike in groupby(
            run, lambda each: (each.hides, isinstance(each.shape, Pictures))
        ):
            gl.glDepthMask(hides)
            if are_pictures:
                for pictures, depths, _ in alike:
                    self.projector.draw(cast(Pictures, pictures), self.scale, depths)
            else:
                self.deep_quads.draw(np.concatenate([self.deep_quads_of(each) for each in alike]))
        gl.glDepthMask(True)
        self.context.enable_only(self.context.BLEND, gl.GL_PROGRAM_POINT_SIZE)

    def deep_quads_of(self, each: Pass) -> Any:
        assert each.depths is not None
        quads = self.quads_of(each.shape)
        depths = each.depths / (self.scale, self.scale, 1, self.scale)
        return np.hstack(
            [quads, np.repeat(depths, len(quads) // len(depths), axis=0)], dtype=np.float32
        )

    def is_crowd(self, balls: Balls) -> bool:
        many = len(balls.radii) >= SMALLEST_CROWD
        return many and bool(balls.radii.max() * self.scale <= LARGEST_POINT_RADIUS)

    def draw_crowd(self, balls: Balls) -> None:
        rows = np.empty((len(balls.radii), 7), np.float32)
        for column, values in enumerate((*balls.centers.T, balls.radii)):
            rows[:, column] = values * self.scale
        rows[:, 3:] = balls.colors
        self.points[balls.finish].draw(rows)

    def draw_quads(self, waiting: list[Any]) -> None:
        if waiting:
            self.atlas.texture.use(0)
            self.quads.draw(np.concatenate(waiting))
            waiting.clear()

    def quads_of(self, shape: Shape) -> Any:
        match shape:
            case Balls(centers, radii, colors, finish):
                return self.rounded(centers, centers, radii, colors, finish)
            case Lines(starts, ends, widths, colors):
                return self.rounded(starts, ends, widths / 2, colors)
            case Polygons():
                return self.polygons(shape)
            case Text():
                return self.text(shape)

    def rounded(self, starts: Any, ends: Any, radii: Any, colors: Any, style: int = 0) -> Any:
        rows = np.zeros((*starts.shape[:-1], QUAD_NUMBERS), np.float32)
        rows[..., 0:2] = starts * self.scale
        rows[..., 2:4] = ends * self.scale
        rows[..., COLOR] = colors
        rows[..., RADIUS] = radii * self.scale
        rows[..., STYLE] = style
        return rows

    def polygons(self, polygons: Polygons) -> Any:
        """Each polygon's inside and then its edges, so that a nearer one hides both."""
        corners = polygons.corners
        count = polygons.corners.shape[1]
        if polygons.convex:
            fan = [(0, k, min(k + 2, count - 1), k + 1) for k in range(1, count - 1, 2)]
        else:
            ears = np.reshape(earcut(corners[0].ravel().tolist()), (-1, 3)).tolist()  # type: ignore[no-untyped-call]
            fan = [(a, b, c, c) for a, b, c in ears]
        rows = np.empty((len(corners), len(fan), QUAD_NUMBERS), np.float32)
        rows[..., POINTS] = corners[:, fan].reshape(len(corners), len(fan), 8) * self.scale
        rows[..., COLOR] = polygons.colors[:, None]
        rows[..., RADIUS] = 0
        rows[..., STYLE] = FILL
        if polygons.edge_width:
            following = corners[:, [*range(1, count), 0]]
            colors = polygons.edge_colors[:, None]
            edges = self.rounded(corners, following, polygons.edge_width / 2, colors)
            rows = np.concatenate([rows, edges], axis=1)
        return rows.reshape(-1, QUAD_NUMBERS)

    def text(self, text: Text) -> Any:
        mask, x, y = place(text, self.scale)
        found = self.atlas.find(mask)
        rows = [(x, y, *mask.size, *found, 0, 0, *text.color, 0, LETTERS)] if found else []
        return np.array(rows, np.float32).reshape(-1, QUAD_NUMBERS)
