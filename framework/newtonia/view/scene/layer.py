"""`Layer`: projects shapes from world coordinates, clips them and adds them to the frame."""

from typing import Any

import numpy as np

from newtonia.core.jit import Flags, Floats, Table
from newtonia.view.camera import EYE_DISTANCE, NEAREST, Camera
from newtonia.view.paint.clipping import clip_lines, clip_polygon, limits_of, visible_disc
from newtonia.view.paint.depth import LIFT, level_depths, line_depths, polygon_depths
from newtonia.view.paint.perspective import has_area
from newtonia.view.paint.shapes import (
    Balls,
    Bitmap,
    Finish,
    Lines,
    Pictures,
    Polygons,
    Sheet,
    dashes,
    each,
    rect_corners,
    rows_of,
)
from newtonia.view.tolerances import LARGEST_WHOLE_CROWD

NEAR_LIMIT = [(2, NEAREST, -1.0)]
MARGIN = 40.0  # pixels around the sheet, so that no cut edge shows
LARGEST_BALL = 2500.0  # pixels; a larger radius is drawn as the part of the outline in view
MOST_SLICES = 48
WHOLE = np.array([0.0, 0, 1, 1])  # of a picture
TILES = 12  # along each side of a picture that reaches behind the eye
BEHIND = 0.3  # pixels by which a drawing lies behind a body in the same plane


class Layer:
    """In 2D, shapes go on the sheet in the order given. In 3D, `finish` puts them far to near.

    No order is right for solids that lie on each other, so with those it also gives the depths.
    """

    def __init__(self, sheet: Sheet, camera: Camera) -> None:
        self.sheet = sheet
        self.camera = camera
        self.view = sheet.area.grown(MARGIN)
        self.limits = limits_of(self.view)
        self.waiting: list[tuple[Floats, Balls | Lines | Polygons | Pictures, Table]] = []
        self.has_solids = False

    def keep_depths(self, nearness: Floats, of_points: Table | None = None) -> None:
        """Take the shape just added off the sheet again, until it can be sorted."""
        if self.camera.three_d and len(nearness):
            shape: Any = self.sheet.shapes.pop()
            self.waiting.append((nearness, shape, nearness if of_points is None else of_points))

    def flatten(self, seen: Table) -> Table:
        """The sheet's x and y, and the magnification, which a cut on the sheet leaves true."""
        flat = self.camera.flatten(seen)
        flat[..., 2] = self.camera.magnification(seen)
        return flat

    def balls(self, flat: Table, radii: Floats, colors: Any, finish: Finish) -> None:
        """`flat` comes from the camera's `project`, and the radii are in pixels."""
        x, y, nearness = flat.T
        view = self.view
        shown = np.abs(x - view.middle[0]) - radii < view.width / 2
        shown &= np.abs(y - view.middle[1]) - radii < view.height / 2
        if self.camera.three_d:
            shown &= nearness < NEAREST
        colors = each(colors, len(flat), 4)
        huge = radii > LARGEST_BALL
        for k in np.flatnonzero(shown & huge):
            if len(outline := visible_disc(flat[k, :2], radii[k], view)) > 2:
                self.sheet.polygons([outline], colors[k], colors[k])
                self.keep_depths(nearness[k : k + 1])
        shown &= ~huge
        if len(flat) > LARGEST_WHOLE_CROWD:
            shown &= self.uncovered(flat, shown & (radii < 2))
        if not shown.all():
            flat = flat[shown]
            radii = radii[shown]
            colors = colors[shown]
        self.sheet.balls(flat[:, :2], radii, colors, finish)
        self.keep_depths(flat[:, 2])

    def uncovered(self, flat: Table, specks: Flags) -> Flags:
        """All but those specks that share a pixel with another which is drawn."""
        rows = np.flatnonzero(specks)
        width = int(self.view.width) + 8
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
        camera = self.camera
        count = len(starts)
        near = NEAR_LIMIT if camera.three_d else []
        starts, ends, kept = clip_lines(camera.look(starts), camera.look(ends), near)
        starts, ends, inside = clip_lines(self.flatten(starts), self.flatten(ends), self.limits)
        if dashed:
            starts, ends = dashes(starts, ends)
        else:
            colors = each(colors, count, 4)[kept[inside]]
            widths = each(widths, count)[kept[inside]]
        self.sheet.lines(starts[:, :2], ends[:, :2], colors, widths)
        ahead = ahead_of(np.column_stack([starts[:, 2], ends[:, 2]]))
        self.keep_depths(ahead.mean(axis=1), ahead)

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
        """`corners` is (N, K, 3). Each is sorted by its middle, or a body's by `nearness`."""
        camera = self.camera
        count = len(corners)
        self.has_solids |= nearness is not None
        seen = camera.look(corners)
        flat = self.flatten(seen)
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
            self.sheet.polygons(outlines[..., :2], fills[which], rims, edge_width, convex)
            self.keep_depths(
                depths[which], ahead_of(outlines[..., 2]) - (BEHIND if nearness is None else 0)
            )

        for k in np.flatnonzero(~whole & ~beyond):
            near = clip_polygon(seen[k], NEAR_LIMIT) if camera.three_d else seen[k]
            if len(outline := clip_polygon(self.flatten(near), self.limits)) > 2:
                add(outline[None], [k])
        add(flat[whole & ~beyond], whole & ~beyond)

    def pictures(
        self, corners: Table, bitmap: Bitmap, opacity: float = 1.0, is_sorted: bool = False
    ) -> None:
        """`corners` is (N, 4, 3). Unless it `is_sorted`, a picture lies behind all else in 3D."""
        seen = self.camera.look(corners)
        margins = self.margins(seen)
        whole = (margins >= 0).all(axis=(1, 2))
        cut = np.flatnonzero(~whole & (margins.max(axis=1).min(axis=1) >= 0))
        found = [(seen[whole], each(WHOLE, int(whole.sum()), 4))]
        found += [self.visible_parts(seen[k], margins[k]) for k in cut]
        seen, parts = map(np.concatenate, zip(*found, strict=True))
        flat = self.camera.flatten(seen)[..., :2]
        if (shown := has_area(flat)).any():
            self.sheet.shapes.append(Pictures(flat[shown], parts[shown], bitmap, opacity))
            if is_sorted:
                self.keep_depths(seen[shown, :, 2].mean(axis=1), seen[shown, :, 2] + LIFT)

    def margins(self, seen: Table) -> Table:
        """How far points lie inside each of the five planes that bound the view."""
        x, y = self.camera.stage.middle
        view = self.view
        right, up, ahead = np.moveaxis(seen, -1, 0)
        ahead = ahead * self.camera.three_d
        far = 1 - ahead / EYE_DISTANCE
        across = right + far * (x - view.left), far * (view.right - x) - right
        upward = up + far * (view.bottom - y), far * (y - view.top) - up
        return np.stack([*across, *upward, NEAREST - ahead], axis=-1)

    def visible_parts(self, seen: Table, margins: Table) -> tuple[Table, Table]:
        """Of one picture that reaches out of view: their corners, and their shares of it."""
        outline = np.hstack([margins, rect_corners(WHOLE[None])[0]])
        shares = clip_polygon(outline, [(axis, 0.0, 1.0) for axis in range(5)])[:, 5:]
        if not len(shares):
            return np.zeros((0, 4, 3)), np.zeros((0, 4))
        for count in (1, TILES):
            across, down = np.linspace(shares.min(axis=0), shares.max(axis=0), count + 1).T
            edges = (*np.meshgrid(across[:-1], down[:-1]), *np.meshgrid(across[1:], down[1:]))
            parts = np.stack(edges, axis=2).reshape(-1, 4)
            corners = seen[0] + rect_corners(parts) @ (seen[[1, 3]] - seen[0])
            if (ahead := (self.margins(corners)[..., 4] >= 0).all(axis=1)).all():
                break
        return corners[ahead], parts[ahead]

    def finish(self) -> None:
        """Cut the depth into slices at the solid shapes, and add each batch slice by slice."""
        batches = sorted(self.waiting, key=lambda batch: not isinstance(batch[1], Lines))
        solid = [depths for depths, shape, _ in batches if not isinstance(shape, Lines)]
        cuts = np.unique(np.concatenate([*solid, [np.inf]]))
        cuts = cuts[:: -(1 + len(cuts) // MOST_SLICES)][::-1]
        parts = []
        for index, (depths, shape, of_points) in enumerate(batches):
            planes = depths_of(shape, of_points) if self.has_solids else depths
            order = np.argsort(depths, kind="stable")
            ends = np.searchsorted(depths[order], cuts, side="right").tolist()
            for level, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
                if start < end:
                    rows = order[start:end]
                    parts.append((level, index, rows_of(shape, rows), planes[rows]))
        for *_, shape, planes in sorted(parts, key=lambda part: part[:2]):
            if self.has_solids:
                self.sheet.depths[len(self.sheet.shapes)] = planes
            self.sheet.shapes.append(shape)
        self.waiting = []


def ahead_of(magnification: Table) -> Table:
    return EYE_DISTANCE - EYE_DISTANCE / magnification


def depths_of(shape: Balls | Lines | Polygons | Pictures, ahead: Table) -> Table:
    """From how far in front of the camera's centre each of its points is."""
    nearness = (EYE_DISTANCE / (EYE_DISTANCE - np.minimum(ahead, NEAREST))).reshape(len(ahead), -1)
    rise = nearness.mean(axis=1) / EYE_DISTANCE
    if isinstance(shape, Lines):
        return line_depths(shape.starts, shape.ends, nearness[:, 0], nearness[:, 1], rise)
    if isinstance(shape, Polygons | Pictures) and ahead.ndim == 2:
        return polygon_depths(shape.corners, nearness, rise)
    return level_depths(nearness[:, 0], rise)
