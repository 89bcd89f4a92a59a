"""`View`: the viewer's state for one world, and the making of each frame's list of shapes.

Start at `View.sheet`. It lays out the cards, aims the camera, and then draws the scene, the arrows
and names over it, and the panels. What it gives is a `Sheet` of shapes, which `paint/` paints. A
`Frame` is what the drawing functions need meanwhile, such as the camera and the bodies' places.
"""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from newtonia.components.looks import Trail
from newtonia.components.motion import Position
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity, id_of
from newtonia.core.jit import Ints
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.systems.gravity.system import Gravity
from newtonia.view.camera import Camera
from newtonia.view.camera_control import CameraControl
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels import cards, dashboard
from newtonia.view.panels.inspector import inspector_rows
from newtonia.view.panels.records import Records
from newtonia.view.panels.side_panel import Cell, Panel, SidePanel, draw_cell
from newtonia.view.playback_speed import natural_speed, render_of
from newtonia.view.reference_frame import ReferenceFrame, frame_of
from newtonia.view.render import Render, mouse_of
from newtonia.view.scene import bodies, ground, links
from newtonia.view.scene.arrows import LONGEST, Arrows
from newtonia.view.scene.canvas import Canvas
from newtonia.view.scene.color_scale import bar_place, draw_color_bar
from newtonia.view.scene.coloring import Coloring
from newtonia.view.scene.conics import draw_conics
from newtonia.view.scene.extents import keep_labels_clear
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.grid import draw_grid_figures
from newtonia.view.scene.labels import Labels
from newtonia.view.scene.naming import name_of
from newtonia.view.scene.pushes import draw_pushes
from newtonia.view.scene.trails import Trails
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.theme import THEMES
from newtonia.view.tolerances import MOST_DIAGRAMS

DESIGN_SIZE = (1280, 720)  # a larger or smaller picture is this layout, scaled


def sheet_size(width: float, height: float, text_size: float = 1.0) -> tuple[float, float]:
    """Text grows with a window that fills a projector, and shrinks only so far in a small one."""
    scale = min(width / DESIGN_SIZE[0], height / DESIGN_SIZE[1])
    scale = max(scale, min(1.14 * scale, 1.0)) if scale < 1 else scale
    return width / scale / text_size, height / scale / text_size


class View:
    """`options` starts as a copy of the world's Render, and is what keys and buttons change."""

    def __init__(
        self,
        world: World,
        on_error: Callable[[Exception], None] | None = None,
        playback_speed: float | None = None,
        render: Render | None = None,
    ) -> None:
        self.world = world
        self.on_error = on_error
        self.render = render or render_of(world)
        self.options = Render()
        self.seen: dict[str, Any] = {}
        self.camera = Camera()
        self.camera_control = CameraControl(self.camera)
        self.frame: Frame | None = None
        self.covered: list[Rect] = []
        self.label_sides: dict[Hashable, int] = {}
        self.selected: Entity | None = None  # a body or a link
        self.side_panel = SidePanel()
        self.page = 0
        self.panel: Callable[[], Panel | None] = self.inspector  # a window has more to offer
        self.extra_cards: Callable[[], list[cards.Card]] = list
        self.on_top: Callable[[Frame], None] = lambda _: None  # of the scene, under the cards
        self.last_run: Records | None = None
        self.compare = self.has_forces = True
        self.resolved = False
        self.cards_below = False  # the scene, as on a phone that is held upright
        self.offers_velocity = False  # the selected body's arrow has a handle to drag
        self.broken: dict[int, object] = {}  # each is held, so that its id is not used again
        self.trails = Trails()
        self.arrows = Arrows()
        self.coloring = Coloring()
        self.carriers: tuple[Entity, ...] = ()  # of the reference frame
        self.dashboard = dashboard.Dashboard(world, self.render, self.guard)
        self.playback_speed = (
            playback_speed or self.guard(natural_speed, partial(natural_speed, world)) or 1.0
        )
        self.take_settings()
        self.look()

    def records(self) -> Records:
        """Without any samples from inside the next step."""
        return Records(self.trails, self.dashboard.plots.run).copy(self.world.time)

    def recall(self, records: Records) -> None:
        """Go on from these, as when the world has been rewound."""
        self.trails, self.dashboard.plots.run = records.copy()

    def keep_as_last_run(self, records: Records | None) -> None:
        self.last_run = records
        self.dashboard.plots.last_run = records.plots if records else {}

    def cut(self) -> None:
        """End the trails and curves here, since a jump is coming that is no motion."""
        self.recall(self.records())
        self.look()
        self.trails.cut()
        self.dashboard.plots.cut(self.world.time)

    def forget_scales(self) -> None:
        """Arrows and bars find their scales afresh, and what has failed gets another try."""
        self.broken = {}
        self.arrows = Arrows()
        self.coloring = Coloring()
        self.dashboard.forget_scales()

    def guard(self, owner: object, work: Callable[[], Any]) -> Any:
        """Run a script's own code. In a window, what raises is reported once and then left out."""
        if id(owner) not in self.broken:
            try:
                return work()
            except self.dashboard.plots.excused:
                pass
            except Exception as error:
                if self.on_error is None:
                    raise
                self.broken[id(owner)] = owner
                self.on_error(error)
        return None

    def take_settings(self) -> None:
        """Act on each field of the Render that a script has changed, at the start or since."""
        for name, value in fields_of(self.render).items():
            if name in self.seen and self.seen[name] == value:
                continue
            self.seen[name] = value
            setattr(self.options, name, value)
            if name == "region":
                self.camera_control.region = value
                self.camera_control.go_home()
            elif name == "follow":
                self.guard(value, self.follow_as_asked)
            elif name == "frame":
                self.carriers = ()
                self.guard(value, self.take_reference_frame)
            elif name == "color_by":
                self.coloring = Coloring()
            elif name == "speed" and value is not None:
                self.playback_speed = value

    def follow_as_asked(self) -> None:
        body = self.render.follow
        gone = isinstance(body, Entity) and not body.alive
        try:
            self.camera_control.follow(None if body is None or gone else self.world[body])
        except SceneError as error:
            raise SceneError(f"Render.follow: {error}") from None
        self.selected = self.camera_control.followed

    def take_reference_frame(self) -> None:
        given = self.render.frame
        named = () if given is None else given if isinstance(given, tuple) else (given,)
        try:
            found = [b if isinstance(b, Entity) and not b.alive else self.world[b] for b in named]
        except SceneError as error:
            raise SceneError(f"Render.frame: {error}") from None
        if len(set(found)) < len(found) or any(b.alive and Position not in b for b in found):
            raise SceneError("Render.frame needs one body with a Position, or two different ones.")
        self.carriers = tuple(found)

    def reference(self) -> ReferenceFrame:
        systems = simulation_of(self.world).systems if len(self.carriers) == 2 else ()
        return frame_of(self.carriers, any(isinstance(s, Gravity) and s.G for s in systems))

    def tracked_rows(self) -> Ints:
        viewpoint = self.camera_control.followed or self.selected
        return self.trails.track(
            self.world, bool(self.options.trails), id_of(viewpoint) if viewpoint else 0
        )

    def inspector(self) -> Panel | None:
        if not (self.options.inspector and self.selected and self.selected.alive):
            return None
        return Panel(name_of(self.selected), inspector_rows(self.selected, self.camera.three_d))

    def look(self) -> None:
        """Note the world as it stands, for trails and plots."""
        self.trails.ride(self.reference())
        self.trails.sample(self.world, self.tracked_rows(), self.playback_speed)
        self.dashboard.plots.sample(self.world.time)

    def sheet(
        self, size: tuple[float, float], seconds: float = math.inf, footer: float = 0
    ) -> Sheet:
        """The frame, `seconds` after the last. It leaves `footer` pixels for a toolbar."""
        self.take_settings()
        options = self.options
        theme = THEMES[self.options.theme]
        sheet = Sheet(*size, theme.background)
        self.dashboard.zones.clear()
        room = sheet.area._replace(bottom=size[1] - footer)
        placed, pager = self.place_cards(room)
        stage = self.stage_beside(placed, room)
        seconds = math.inf if self.frame is None else seconds
        self.camera_control.set_stage(stage, self.side_panel.on_left, seconds)
        arrays = self.aim(seconds)
        labels = Labels(self.camera.stage, self.label_sides)
        frame = self.frame = Frame(arrays, self.camera, theme, sheet, labels)
        frame.has_forces = self.has_forces
        frame.resolved = self.resolved
        chosen = arrays.row_of(self.selected)
        panel = self.guard(self.side_panel, self.panel)
        beside = self.side_panel.place(panel, stage, self.standing_place(frame, chosen))
        self.covered = [rect for _, rect in placed] + ([beside] if beside else [])
        labels.taken += self.covered
        was_read = (mouse := mouse_of(self.render)).is_read
        self.draw_scene(frame, chosen)
        mouse.is_read = was_read  # drawing steers nothing
        bars = [bar_place(stage, k) for k in range(len(frame.color_scales))]
        labels.taken += bars
        self.draw_overlays(frame, chosen, 0 if math.isinf(seconds) else seconds)
        self.on_top(frame)
        for rect, scale in zip(bars, frame.color_scales, strict=True):
            draw_color_bar(sheet, theme, rect, scale)
        dashboard.draw_heading(
            frame, options, frame.measures.clock(self.world.time, self.playback_speed)
        )
        if stage.bottom < room.bottom:
            sheet.bars(room._replace(top=stage.bottom), theme.background)
        for card, rect in placed:
            cards.draw_card(frame, card, rect, self.dashboard.zones)
        if pager:
            draw_cell(sheet, theme, *pager, self.dashboard.zones, centred=True)
        if panel:
            self.side_panel.draw(sheet, theme, panel, self.dashboard.zones)
        self.covered += self.dashboard.draw_enlarged(frame, stage)
        return sheet

    def stage_beside(self, placed: list[tuple[cards.Card, Rect]], room: Rect) -> Rect:
        """The part of the sheet that the heading and the cards leave for the scene."""
        floor = min((r.top - cards.GAP for _, r in placed if self.cards_below), default=room.bottom)
        right = min((rect.left for _, rect in placed if rect.top == cards.GAP), default=room.right)
        return Rect(0, dashboard.heading_height(self.options, right), right, floor)

    def standing_place(self, frame: Frame, row: int | None) -> Rect | None:
        """Of the chosen body on the sheet, if the camera will not move it out of a panel's way."""
        if row is None or self.camera_control.centring:
            return None
        x, y, _ = frame.flat[row]
        return Rect(x, y, x, y).grown(min(frame.sizes[row], 40))

    def place_cards(
        self, room: Rect
    ) -> tuple[list[tuple[cards.Card, Rect]], tuple[Rect, Cell] | None]:
        """And the button that turns the page, if they need several."""
        wanted = self.extra_cards()
        wanted += self.dashboard.cards(self.options.energy, self.playback_speed, self.compare)
        room = room._replace(
            left=self.side_panel.rect.width + cards.GAP if self.side_panel.rect else 0
        )
        if self.cards_below:
            room = cards.shelf_for(wanted, room)
        if len(pages := cards.pages_of(wanted, room)) == 1:
            return cards.arrange(pages[0], room), None
        page = self.page % len(pages)
        room = room._replace(bottom=room.bottom - cards.PAGER)
        turn = partial(setattr, self, "page", page + 1)
        cell = Cell(f"{page + 1} of {len(pages)}  ▸", turn, "more cards", boxed=True)
        right = room.right - cards.GAP
        place = Rect(right - cards.WIDTH, room.bottom - 4, right, room.bottom + cards.PAGER - 6)
        return cards.arrange(pages[page], room), (place, cell)

    def aim(self, seconds: float) -> WorldArrays:
        arrays = WorldArrays(self.world)
        camera = self.camera
        wish = self.options.camera
        three_d = wish == "3d" or (wish == "auto" and (camera.three_d or arrays.leaves_plane()))
        self.camera_control.ride(self.reference(), arrays)
        if three_d != camera.three_d:
            self.camera_control.face(arrays, three_d)
        self.camera_control.footroom = 0.8 * LONGEST if self.options.forces else 0.0
        self.camera_control.update(arrays, seconds)
        return arrays

    def draw_scene(self, frame: Frame, chosen: int | None) -> None:
        assert self.camera_control.box is not None
        ground.draw_ground(frame, self.options.grid, self.camera_control.box)
        for system in list(simulation_of(self.world).systems):
            if callable(draw := getattr(system, "draw", None)):
                self.guard(system, partial(draw, Canvas(frame)))
        if frame.arrays.G:
            bodies.draw_glow(frame)
        if self.options.orbits:
            draw_conics(frame, chosen)
        if self.options.trails is not False:
            self.draw_trails(frame)
        colored = self.colored(frame)
        links.draw_links(colored)
        bodies.draw_bodies(colored)
        links.draw_fittings(frame)
        frame.layer.finish()

    def colored(self, frame: Frame) -> Frame:
        """Trails, names and plots keep the bodies' own colors, since those do not change."""
        if (by := self.options.color_by) is None:
            return frame
        colors = self.guard(self.coloring, partial(self.coloring.colors, frame, by))
        return frame if colors is None else frame.with_colors(colors)

    def draw_trails(self, frame: Frame) -> None:
        self.trails.ride(self.camera.reference)
        rows = self.tracked_rows()
        origin = None
        viewpoint = frame.arrays.row_of(self.camera_control.followed or self.selected)
        shown = frame.arrays.has(Trail)[rows] | bool(self.options.trails)
        if self.options.relative_trails and viewpoint is not None:
            origin = int(np.searchsorted(rows, viewpoint))
        elif self.last_run and self.compare:
            self.last_run.trails.draw_faintly(frame, rows[shown])
        self.trails.draw(frame, rows, np.flatnonzero(shown), origin)

    def draw_overlays(self, frame: Frame, chosen: int | None, seconds: float) -> None:
        options = self.options
        arrays = frame.arrays
        keep_labels_clear(frame)
        if chosen is not None:
            bodies.draw_ring(frame, chosen)
        if options.grid:
            ground.draw_scale_bar(frame)
        if options.forces:
            self.guard(self.arrows, partial(self.arrows.draw_forces, frame, chosen, seconds))
        draw_pushes(frame, self.arrows, options.forces, chosen, seconds)
        self.arrows.tips = {}
        handled = self.offers_velocity and options.editable
        handled &= chosen is not None and bool(arrays.moves[chosen])
        if options.velocities or handled:
            self.arrows.draw_velocities(frame, chosen, seconds, handled)
        if options.names:
            bodies.draw_names(frame, chosen)
        if options.forces and chosen is None and arrays.moves.sum() > MOST_DIAGRAMS:
            place = self.camera.stage.middle[0], self.camera.stage.top + 8
            hint = "Click a body to see its forces."
            frame.labels.beside(hint, hint, place, 0, frame.theme.muted, math.pi / 2)
        frame.labels.settle()
        if options.grid and not self.camera.three_d:
            draw_grid_figures(frame)
        frame.labels.draw(frame.sheet)
