"""`Layer`: projects shapes from world coordinates, clips them and adds them to the frame."""

from typing import Any

import numpy as np

from newtonia.core.jit import Flags, Floats, Table
from newtonia.view.camera import NEAREST, Camera
from newtonia.view.paint.clipping import clip_lines, clip_polygon, limits_of, visible_disc
from newtonia.view.paint.shapes import Balls, Finish, Lines, Polygons, Sheet, dashes, each
from newtonia.view.tolerances import LARGEST_WHOLE_CROWD

NEAR_LIMIT = [(2, NEAREST, -1.0)]
MARGIN = 40.0  # pixels around the sheet, so that no cut edge shows
LARGEST_BALL = 2500.0  # pixels; a larger radius is drawn as the part of the outline in view
MOST_SLICES = 48


class Layer:
    """In 2D, shapes go on the sheet in the order given. In 3D, `finish` puts them far to near."""

    def __init__(self, sheet: Sheet, camera: Camera) -> None:
        self.sheet, self.camera = sheet, camera
        self.view = sheet.area.grown(MARGIN)
        self.limits = limits_of(self.view)
        self.waiting: list[tuple[Floats, Balls | Lines | Polygons]] = []

    def keep_depths(self, nearness: Floats) -> None:
        """Take the shape just added off the sheet again, until it can be sorted."""
        if self.camera.three_d and len(nearness):
            shape: Any = self.sheet.shapes.pop()
            self.waiting.append((nearness, shape))

    def balls(self, flat: Table, radii: Floats, colors: Any, finish: Finish) -> None:
        """`flat` comes from the camera's `project`, and the radii are in pixels."""
        (x, y, nearness), view = flat.T, self.view
        shown = np.abs(x - view.middle[0]) - radii < view.width / 2
        shown &= np.abs(y - view.middle[1]) - radii < view.height / 2
        if self.camera.three_d:
            shown &= nearness < NEAREST
        colors, huge = each(colors, len(flat), 4), radii > LARGEST_BALL
        for k in np.flatnonzero(shown & huge):
            if len(outline := visible_disc(flat[k, :2], radii[k], view)) > 2:
                self.sheet.polygons([outline], colors[k], colors[k])
                self.keep_depths(nearness[k : k + 1])
        shown &= ~huge
        if len(flat) > LARGEST_WHOLE_CROWD:
            shown &= self.uncovered(flat, shown & (radii < 2))
        if not shown.all():
            flat, radii, colors = flat[shown], radii[shown], colors[shown]
        self.sheet.balls(flat[:, :2], radii, colors, finish)
        self.keep_depths(flat[:, 2])

    def uncovered(self, flat: Table, specks: Flags) -> Flags:
        """All but those specks that share a pixel with another which is drawn."""
        rows, width = np.flatnonzero(specks), int(self.view.width) + 8
        x, y = (flat[rows, :2] - self.view[:2] + 3).astype(int).T
        owners = np.full(width * (int(self.view.height) + 8), -1)
        owners[y * width + x] = rows
        kept = ~specks
        kept[owners[owners >= 0]] = True
        return kept

    def lines(
        self, starts: Table, ends: Table, colors: Any, widths: Any = 1.0, dashed: bool = False
    ) -> None:
        """Widths are in pixels. Dashed lines share one color and width."""
        camera, count = self.camera, len(starts)
        near = NEAR_LIMIT if camera.three_d else []
        starts, ends, kept = clip_lines(camera.look(starts), camera.look(ends), near)
        starts, ends, inside = clip_lines(camera.flatten(starts), camera.flatten(ends), self.limits)
        if dashed:
            starts, ends = dashes(starts, ends)
        else:
            colors, widths = each(colors, count, 4)[kept[inside]], each(widths, count)[kept[inside]]
        self.sheet.lines(starts[:, :2], ends[:, :2], colors, widths)
        self.keep_depths((starts[:, 2] + ends[:, 2]) / 2)

    def path(self, points: Table, color: Any, width: float = 1.0, dashed: bool = False) -> None:
        self.lines(points[:-1], points[1:], color, width, dashed)

    def polygons(
        self,
        corners: Table,
        colors: Any,
        edge_colors: Any = None,
        edge_width: float = 1.0,
        convex: bool = True,
        nearness: Floats | None = None,
    ) -> None:
        """`corners` is (N, K, 3). Each is sorted by its middle, unless `nearness` is given."""
        camera, count = self.camera, len(corners)
        seen = camera.look(corners)
        flat = camera.flatten(seen)
        depths = seen[..., 2].mean(axis=1) if nearness is None else nearness
        half = np.array([self.view.width, self.view.height]) / 2
        offsets = flat[..., :2] - self.view.middle
        whole = (np.abs(offsets) <= 4 * half).all(axis=(1, 2))
        beyond = ((offsets > half).all(axis=1) | (offsets < -half).all(axis=1)).any(axis=1)
        if camera.three_d:
            whole &= (seen[..., 2] < NEAREST).all(axis=1)
        fills = each(colors, count, 4)
        edges = fills if edge_colors is None else each(edge_colors, count, 4)

        def add(outlines: Any, which: Any) -> None:
            rims = None if edge_colors is None else edges[which]
            self.sheet.polygons(outlines, fills[which], rims, edge_width, convex)
            self.keep_depths(depths[which])

        for k in np.flatnonzero(~whole & ~beyond):
            near = clip_polygon(seen[k], NEAR_LIMIT) if camera.three_d else seen[k]
            if len(outline := clip_polygon(camera.flatten(near), self.limits)) > 2:
                add([outline[:, :2]], [k])
        add(flat[whole & ~beyond, :, :2], whole & ~beyond)

    def finish(self) -> None:
        """Cut the depth into slices at the solid shapes, and add each batch slice by slice."""
        batches = sorted(self.waiting, key=lambda batch: not isinstance(batch[1], Lines))
        solid = [depths for depths, shape in batches if not isinstance(shape, Lines)]
        cuts = np.unique(np.concatenate([*solid, [np.inf]]))
        cuts = cuts[:: -(1 + len(cuts) // MOST_SLICES)][::-1]
        parts = []
        for index, (depths, shape) in enumerate(batches):
            order = np.argsort(depths, kind="stable")
            ends = np.searchsorted(depths[order], cuts, side="right").tolist()
            for level, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
                if start < end:
                    rows = order[start:end]
                    fields: list[Any] = [f[rows] if isinstance(f, np.ndarray) else f for f in shape]
                    parts.append((level, index, type(shape)(*fields)))
        self.sheet.shapes += [shape for *_, shape in sorted(parts, key=lambda part: part[:2])]
        self.waiting = []
