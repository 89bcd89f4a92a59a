"""The tools of the add menu, and the drag with one of them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from newtonia.components.motion import Position
from newtonia.core.ecs.entity import Entity
from newtonia.systems.contacts.systems import Collision
from newtonia.systems.integrator.system import Integrator
from newtonia.systems.merge.system import Merge
from newtonia.view.number_format import Measures, figure
from newtonia.view.paint.shapes import Sheet
from newtonia.view.scene.bodies import CIRCLE, SQUARE
from newtonia.view.theme import Theme
from newtonia.view.window.building import bodies, links
from newtonia.view.window.building.stroke import Addition, Stroke
from newtonia.view.window.sidebar import Sidebar


class Tool(NamedTuple):
    make: Callable[[Stroke], Addition]
    advice: str


JOINING = "Drag from a body to another body, or to a fixed point."
PINNING = "Click the point of a body about which it is to turn."
TOOLS = {
    "ball": Tool(bodies.ball, "Click to place a ball, or drag out its radius."),
    "box": Tool(bodies.box, "Click to place a box, or drag from corner to corner."),
    "ramp": Tool(bodies.ramp, "Drag from the foot of the ramp to its top."),
    "spring": Tool(links.spring, JOINING),
    "rod": Tool(links.rod, JOINING),
    "rope": Tool(links.rope, JOINING),
    "rope over a pulley": Tool(links.pulley_rope, "Drag from one body to the other."),
    "hinge": Tool(links.hinge, PINNING),
    "hinge with a motor": Tool(links.motor, PINNING),
    "push": Tool(links.push, "Drag from a body, the way that it is to be pushed."),
}


class Sketch:
    """One drag with a tool."""

    def __init__(self, sidebar: Sidebar, tool: str, x: float, y: float) -> None:
        self.sidebar = sidebar
        self.view = sidebar.view
        self.world = sidebar.view.world
        self.stroke = Stroke(self.view, tool, (x, y), (x, y))

    def move(self, x: float, y: float) -> None:
        self.stroke = self.stroke._replace(end=(x, y))

    def draw(self, sheet: Sheet, theme: Theme) -> None:
        stroke = self.stroke
        start = np.array(stroke.start)
        end = np.array(stroke.end)
        outline = {
            "ball": start + math.dist(start, end) * CIRCLE[:, :2],
            "box": (start + end) / 2 + (end - start) * SQUARE[[0, 1, 2, 3, 0], :2],
        }.get(stroke.tool, np.array([start, end]))
        if stroke.tool == "ramp" and stroke.is_drawn:
            slope, foot, _ = bodies.slope_of(stroke)
            corners = foot + bodies.ramp_corners(stroke)
            outline = self.view.camera.project(corners[[0, 1, 2, 0]])[:, :2]
            length = Measures(self.world.units).length(slope.length)(slope.length)
            sheet.text(
                end[0], end[1] - 20, f"{figure(slope.degrees)}°, {length}", theme.ink, 15, "center"
            )
        sheet.path(outline, theme.accent, 2)

    def release(self) -> None:
        world = self.world
        sidebar = self.sidebar
        tool = self.stroke.tool
        addition = TOOLS[tool].make(self.stroke)
        made: list[Entity] = []

        def add() -> None:
            for kind in (Integrator, *addition.systems):
                if not bodies.has(world, kind):
                    world.add(kind())
            for body, part in addition.fittings:
                body[type(part)] = part
            made.append(world.spawn(*addition.parts))

        sidebar.editor.edit(f"adding a {tool}", add, builds=True)
        self.view.camera_control.hold()
        sidebar.select(made[0])
        sidebar.set_editing(True)
        solid = bodies.has(world, Collision | Merge)
        if Position in made[0] and not solid and len(world.array(Position)) > 1:
            sidebar.player.say("Bodies pass through each other here. Add collisions, under world.")
