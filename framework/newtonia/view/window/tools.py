"""Adding a ball, a box, a spring or a rod with the mouse."""

import math
from typing import Any

import numpy as np

from newtonia.components.links import Rod, Spring
from newtonia.components.looks import Trail
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import Fixed, Position, Velocity
from newtonia.components.shapes import Box
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.systems.contacts.systems import Collision
from newtonia.systems.integrator.system import Integrator
from newtonia.systems.joints.system import Joints
from newtonia.systems.merge.system import Merge
from newtonia.systems.rotation.system import RigidRotation
from newtonia.systems.springs import Springs
from newtonia.view.number_format import Measures
from newtonia.view.paint.shapes import Sheet
from newtonia.view.scene.bodies import CIRCLE, SQUARE
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.theme import Theme
from newtonia.view.window.picking import CLICK_REACH, body_at, point_at
from newtonia.view.window.sidebar import Sidebar

ADVICE = {
    "ball": "Click to place a ball, or drag out its radius.",
    "box": "Click to place a box, or drag from corner to corner.",
    "spring": "Drag from a body to another body, or to a fixed point.",
    "rod": "Drag from a body to another body, or to a fixed point.",
}
USUAL_RADIUS, LEAST_DRAG = 18, 6  # pixels
SPRING_SECONDS = 1.5  # of watching, for one swing of a new spring


def rounded(value: float) -> float:
    return float(f"{value:.2g}")


def require(world: World, *kinds: type) -> None:
    for kind in kinds:
        if not any(isinstance(system, kind) for system in simulation_of(world).systems):
            world.add(kind())


class Sketch:
    """One drag with a tool."""

    def __init__(self, sidebar: Sidebar, tool: str, x: float, y: float) -> None:
        self.sidebar, self.view, self.world = sidebar, sidebar.view, sidebar.view.world
        self.tool, self.start, self.end = tool, (x, y), (x, y)

    def move(self, x: float, y: float) -> None:
        self.end = x, y

    def draw(self, sheet: Sheet, theme: Theme) -> None:
        start, end = np.array(self.start), np.array(self.end)
        outlines = {
            "ball": start + math.dist(start, end) * CIRCLE[:, :2],
            "box": (start + end) / 2 + (end - start) * SQUARE[[0, 1, 2, 3, 0], :2],
        }
        sheet.path(outlines.get(self.tool, np.array([start, end])), theme.accent, 2)

    def release(self) -> None:
        parts, systems = self.body() if self.tool in ("ball", "box") else self.link()
        made: list[Entity] = []

        def add() -> None:
            require(self.world, Integrator, *systems)
            made.append(self.world.spawn(*parts))

        self.sidebar.editor.edit(f"adding a {self.tool}", add, builds=True)
        self.view.camera_control.hold()
        self.sidebar.select(made[0])
        self.sidebar.set_editing(True)
        solid = any(isinstance(s, Collision | Merge) for s in simulation_of(self.world).systems)
        if Position in made[0] and not solid and len(self.world.array(Position)) > 1:
            self.sidebar.player.say(
                "Bodies pass through each other here. Add collisions, under world."
            )

    def body(self) -> tuple[list[Any], list[type]]:
        camera, arrays = self.view.camera, WorldArrays(self.world)
        masses = arrays.mass[arrays.moves & (arrays.mass > 0)]
        mass = rounded(float(np.quantile(masses, 0.5, method="lower"))) if len(masses) else 1.0
        drawn = math.dist(self.start, self.end) >= LEAST_DRAG
        sides = np.abs(np.subtract(self.end, self.start)) if drawn else np.full(2, 2 * USUAL_RADIUS)
        if self.tool == "ball":
            radius = self.length(math.hypot(*sides) if drawn else USUAL_RADIUS)
            place, half = point_at(self.view, *self.start), np.full(3, radius)
            shape: list[Any] = [Radius(radius)]
            if any(isinstance(s, RigidRotation) for s in simulation_of(self.world).systems):
                shape.append(Inertia.sphere(mass, radius))
        else:
            width, height = (self.length(max(side, LEAST_DRAG)) for side in sides)
            depth = min(width, height) if camera.three_d and arrays.leaves_plane() else None
            place = point_at(self.view, *np.add(self.start, self.end) / 2)
            half = np.array([width, height, depth or 0.0]) / 2
            shape = [Box(width, height, depth), Inertia.box(mass, width, height, depth)]
        place = np.clip(place, arrays.walls[0] + half, arrays.walls[1] - half)
        self.require_room(place, half)
        trail = Trail(4 * self.view.playback_speed)
        parts = [Position(*place), Velocity(0, 0), Mass(mass), trail, *shape]
        return parts, [RigidRotation] if self.tool == "box" else []

    def require_room(self, place: Floats, half: Floats) -> None:
        """Solid bodies must not begin inside each other. In 3D, one may only seem to."""
        view, systems = self.view, simulation_of(self.world).systems
        if view.camera.three_d or not any(isinstance(s, Collision) for s in systems):
            return
        grid = np.mgrid[-0.8:0.8:5j, -0.8:0.8:5j, 0:1].reshape(3, -1).T
        grid = grid[np.linalg.norm(grid, axis=1) < (0.9 if self.tool == "ball" else 2)]
        for x, y, _ in view.camera.project(place + grid * half):
            if other := body_at(view, x, y):
                raise SceneError(f"There is no room for a {self.tool}: {other} is in the way.")

    def length(self, pixels: float) -> float:
        """A round one, in the unit on screen."""
        length = pixels / self.view.camera.scale
        unit = Measures(self.world.units).length(length).size
        return rounded(length / unit) * unit

    def link(self) -> tuple[list[Any], list[type]]:
        ends = [self.end_at(*pixel) for pixel in (self.start, self.end)]
        a, b = sorted(ends, key=lambda end: not isinstance(end, Entity))
        if not isinstance(a, Entity) or a is b:
            raise SceneError(f"A {self.tool} needs two ends. {ADVICE[self.tool]}")
        other = b if isinstance(b, Entity) else (b[0], b[1], b[2])
        if self.tool == "rod":
            return [Rod(a, other)], [Joints]
        rate = math.tau / (SPRING_SECONDS * self.view.playback_speed)
        arrays = WorldArrays(self.world)
        sag = (
            self.view.camera.stage.height / 8 / self.view.camera.scale
        )  # under its weight, at most
        squared = max(rate**2, math.hypot(*arrays.field) / sag)
        return [Spring(a, other, rounded(squared * (a[Mass].value if Mass in a else 1)))], [Springs]

    def end_at(self, x: float, y: float) -> Entity | Floats:
        """A body that moves; on a fixed one, the very point."""
        body = body_at(self.view, x, y, CLICK_REACH / 2)
        return (
            body if body and Velocity in body and Fixed not in body else point_at(self.view, x, y)
        )
