"""A world as a script that builds it again, in the words of the manual."""

import builtins
import keyword
import math
import re
import warnings
from itertools import count, pairwise
from typing import Any

import numpy as np

from newtonia.components.drives import Motor
from newtonia.components.joints import Guide, Hinge, stops_of
from newtonia.components.links import Link, path_of
from newtonia.components.looks import Color, Trail
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import Orientation, Position, Velocity
from newtonia.components.names import Name
from newtonia.components.placing import resting_on, rigid_body
from newtonia.components.pushes import Push
from newtonia.core.base.errors import SceneError, SimulationError
from newtonia.core.base.units import SI
from newtonia.core.ecs.entity import Entity
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.public_names import MODULE_OF
from newtonia.view.render import Render
from newtonia.view.scene.naming import is_shape, kinds_of, link_of, name_of
from newtonia.view.tolerances import MOST_SCRIPTED, NOISE, SCRIPT_STEPS, SCRIPT_TOLERANCE
from newtonia.view.window.building.seating import ramp_under
from newtonia.view.window.scripting.phrases import CannotWrite, Code, Phrases, number, polar

WIDTH = 100
FIRST = (Name, Position, Orientation, Velocity, Mass)
LAST = (Motor, Color, Trail)
TAKEN = {"world", "build", *MODULE_OF, *dir(builtins), *keyword.kwlist}


def script_of(world: World) -> str:
    """It has been run, and has moved as the world does."""
    simulation = simulation_of(world)
    entities = sorted(simulation.store.entities.values(), key=simulation.store.row_of)
    if len(entities) > MOST_SCRIPTED:
        raise CannotWrite(f"more than {MOST_SCRIPTED} bodies and links")
    if simulation.events.handlers:
        raise CannotWrite("a scene with event handlers")
    writer = Writer()
    writer.add_world(world)
    if world.time and writer.phrases.imports:  # since a script's clock starts again from zero
        raise CannotWrite("a plugin, which may read the clock, once the run has begun")
    for entity in entities:
        writer.add_entity(entity)
    imports = ["from newtonia import *", *sorted(writer.phrases.imports)]
    body = ["def build():", *writer.lines, "    return world"]
    ending = ['if __name__ == "__main__":', "    show(build())"]
    script = "\n\n\n".join("\n".join(part) for part in (imports, body, ending)) + "\n"
    require_same_motion(world, script)
    return script


def require_same_motion(world: World, script: str) -> None:
    names: dict[str, Any] = {"__name__": "scene"}
    with warnings.catch_warnings(action="ignore"):
        try:
            exec(script, names)
            twins = world.copy(), names["build"]()
            for twin in twins:
                twin.run(SCRIPT_STEPS * world.dt)
        except (SceneError, SimulationError) as error:
            raise CannotWrite(f"this scene as it stands ({error})") from None
    size = np.abs(twins[0].array(Position)).max(initial=0.0)
    for kind, scale in ((Position, size), (Velocity, size / world.dt)):
        own, written = (twin.array(kind) for twin in twins)
        if not np.allclose(own, written, 0, SCRIPT_TOLERANCE * scale):
            raise CannotWrite("this scene as it stands, since it would move otherwise")


class Writer:
    def __init__(self) -> None:
        self.phrases = Phrases()
        self.lines: list[str] = []
        self.shape_names: set[str] = set()

    def add_call(self, start: str, arguments: list[str]) -> None:
        if len(line := f"    {start}({', '.join(arguments)})") <= WIDTH:
            self.lines.append(line)
        else:
            self.lines += [f"    {start}(", *(f"        {text}," for text in arguments), "    )"]

    def add_world(self, world: World) -> None:
        simulation = simulation_of(world)
        phrases = self.phrases
        arguments = [phrases.call(s, **left_out_of(s)) for s in simulation.systems]
        for name, value, usual in (
            ("dt", simulation.engine.status.fixed_dt, None),
            ("units", world.units, SI),
            ("solver", world.solver, "auto"),
        ):
            arguments += [f"{name}={phrases.value(value, name)}"] * (value != usual)
        self.add_call("world = World", arguments)

    def variable(self, words: str) -> str:
        stem = "_".join(re.findall(r"[a-z0-9]+", words.lower()))[:24]
        stem = stem if stem.isidentifier() else "body"
        used = TAKEN | set(self.phrases.names.values()) | self.shape_names
        names = (f"{stem}_{k}" if k > 1 else stem for k in count(1))
        return next(name for name in names if name not in used)

    def add_entity(self, entity: Entity) -> None:
        name = self.variable(name_of(entity))
        order = sorted(kinds_of(entity), key=lambda kind: (kind not in FIRST, kind in LAST))
        order[: sum(k in FIRST for k in order)] = [kind for kind in FIRST if kind in order]
        parts = {kind: self.part(entity, kind) for kind in order}
        if Inertia in entity:  # which brings these
            plain = "Orientation(degrees=0)", "AngularVelocity(0)"
            parts = {kind: text for kind, text in parts.items() if text not in plain}
        if shape := next((kind for kind in order if is_shape(kind)), None):
            self.seat(entity, shape, parts, name)
            self.make_rigid(entity, shape, parts)
        self.add_call(f"{name} = world.spawn", list(parts.values()))
        self.phrases.names[entity] = name

    def part(self, entity: Entity, kind: type) -> str:
        part: Any = entity[kind]
        phrases = self.phrases
        if isinstance(part, Link):
            return phrases.call(part, **measured_afresh(part))
        if isinstance(part, Push) and not callable(part.force) and (text := polar(*part.force)):
            return phrases.call(part, force=Code(f"Push.polar({text})"))
        guide = link_of(entity)
        if (
            isinstance(part, Motor)
            and isinstance(guide, Guide)
            and isinstance(part.position, float)
        ):
            return phrases.call(part, position=part.position - travel_of(guide))
        return phrases.component(part)

    def seat(self, body: Entity, shape: type, parts: dict[type, str], name: str) -> None:
        """With `resting_on`, if it lies on a ramp."""
        if not (found := ramp_under(body)) or found[0] not in self.phrases.names:
            return
        ramp, distance = found
        turn = body[Orientation].matrix if Orientation in body else None
        if shape is Radius and not is_near(turn, resting_on(ramp, body[shape], distance)[1].matrix):
            return
        self.shape_names.add(variable := self.variable(f"{name} shape"))
        self.lines.append(f"    {variable} = {parts[shape]}")
        support = self.phrases.names[ramp]
        parts[Position] = f"*resting_on({support}, {variable}, distance={number(distance)})"
        parts[shape] = variable
        parts.pop(Orientation, None)

    def make_rigid(self, body: Entity, shape: type, parts: dict[type, str]) -> None:
        """With `rigid_body`, if it is a uniform one."""
        if not (Mass in body and Inertia in body and Velocity in body):
            return
        try:
            uniform = rigid_body(body[shape], body[Mass].value)
        except SceneError:  # it has no inside
            return
        if any(isinstance(p, Inertia) and is_near(body[Inertia].matrix, p.matrix) for p in uniform):
            velocity = self.phrases.value(body[Velocity].vector, "Velocity")
            moving = f", velocity={velocity}" * bool(body[Velocity].speed)
            parts[Mass] = f"*rigid_body({parts[shape]}, mass={number(body[Mass].value)}{moving})"
            for kind in (shape, Inertia, Velocity):
                del parts[kind]


def is_near(own: Any, other: Any) -> bool:
    return own is not None and bool(np.abs(own - other).max() <= NOISE * np.abs(other).max())


def left_out_of(system: Any) -> dict[str, Any]:
    """What a Render holds of bodies and functions changes no motion."""
    if not isinstance(system, Render):
        return {}
    held = {k: v[0] if v and isinstance(v, tuple) else v for k, v in fields_of(system).items()}
    return {name: None for name, v in held.items() if callable(v) or isinstance(v, Entity)}


def travel_of(guide: Any) -> float:
    return float(guide.angle if isinstance(guide, Hinge) else guide.distance)


def measured_afresh(link: Any) -> dict[str, Any]:
    """A new link counts from where its bodies then stand, and finds a taut length by itself."""
    path = path_of(link)
    fields = dict[str, Any]()
    span = math.fsum(math.dist(*leg) for leg in pairwise(path))
    for name in ("length", "rest_length"):
        if math.isclose(getattr(link, name, None) or 0.0, span, rel_tol=NOISE):
            fields[name] = None
    if hasattr(link, "at") and link.b is not None and not is_near(np.array(link.at), path[0]):
        fields["at"] = path[0]
    if isinstance(link, Guide) and abs(travel := travel_of(link)) > NOISE:
        low, high = stops_of(link)
        limits = (min(0.0, low - travel), max(0.0, high - travel)) if link.limits else None
        fields |= {"limits": limits, "rest": link.rest - travel if link.stiffness else 0.0}
    return fields
