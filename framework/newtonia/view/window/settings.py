"""The fields of bodies, links and systems that can be typed in, found from their classes."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import attrs
import numpy as np

from newtonia.components.drives import MOTOR_SETTINGS, Driven, Motor
from newtonia.components.joints import Hinge, Slider
from newtonia.components.layers import Layer, Sensor
from newtonia.components.links import Link
from newtonia.components.looks import Color, Sprite, Trail
from newtonia.components.matter import Inertia, Mass, Material, Radius, spread_of
from newtonia.components.motion import (
    AngularVelocity,
    Fixed,
    HasVector,
    Orientation,
    Position,
    Velocity,
)
from newtonia.components.names import Name
from newtonia.components.pushes import Push
from newtonia.components.shapes import Box, Capsule, Cylinder
from newtonia.core.base.angles import direction_of
from newtonia.core.base.checks import not_negative, number
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spec import spec_of
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of, world_of
from newtonia.systems.contacts.systems import OPPOSITE_WALLS, Collision, WallBounce
from newtonia.view.panels.readings import dimension_of
from newtonia.view.scene.naming import in_words, is_shape, kinds_of, name_of

FIRST = (Mass, Position, Velocity)
UNLISTED = (Name, Color, Trail, Inertia)  # an inertia follows the mass and the size
POLAR: dict[type, tuple[str, str]] = {Velocity: ("vector", "speed"), Push: ("force", "size")}
LABELS = {
    **{side: f"{side} wall" for side in ("left", "right", "back", "front")},
    "bottom": "floor",
    "top": "ceiling",
    **{f"Periodic.{side}": f"{side} edge" for sides in OPPOSITE_WALLS for side in sides},
    "at": "point",
    "Layer.ignores": "passes through",
    "Sprite.width": "picture's width",
    "Gravity.field": "g",
    "Drag.linear": "b, in F = b v",
    "Drag.quadratic": "c, in F = c v²",
    "Friction.kinetic": "kinetic μ",
    "Friction.static": "static μ",
    "Friction.rolling": "rolling μ",
    "AngularVelocity.vector": "spin",
    "Incline.degrees": "slope",
    "Push.turns": "turns with it",
    "Motor.position": "hold at",
}


@attrs.frozen(eq=False)
class Setting:
    """A field of a system, or of a component that an entity has or may be given."""

    target: Any
    kind: type | None
    name: str

    @property
    def key(self) -> tuple[Any, ...]:
        return id(self.target), self.kind, self.name

    @property
    def label(self) -> str:
        owner = self.kind or type(self.target)
        if not owner.__module__.startswith("newtonia."):
            return self.quantity
        if self.name in ("at_a", "at_b"):
            return f"point on {name_of(getattr(self.owner, self.name[-1]))}"
        return LABELS.get(f"{owner.__name__}.{self.name}") or LABELS.get(self.name, self.quantity)

    @property
    def quantity(self) -> str:
        whole = self.kind and self.name in ("value", "vector")
        return in_words(self.kind.__name__) if self.kind and whole else self.name.replace("_", " ")

    @property
    def owner(self) -> Any:
        if self.kind is None:
            return self.target
        entity: Entity = self.target
        return entity[self.kind] if self.kind in entity else None  # noqa: SIM401

    @property
    def value(self) -> Any:
        return getattr(self.owner, self.name, None)

    @property
    def dimension(self) -> str:
        entity = self.target if self.kind else None
        return dimension_of(self.kind or type(self.target), self.quantity.replace(" ", "_"), entity)

    def set(self, value: Any, axis: int | None = None) -> None:
        present = self.value
        owner = self.owner
        if owner is None and self.kind not in (Mass, Material):
            raise SceneError(f"There is no such {self.label} now.")
        if axis is not None:
            parts = [value if k == axis else part for k, part in enumerate(present)]
            value = (
                np.array(parts, float) if isinstance(present, np.ndarray) else type(present)(parts)
            )
        if value is None and not self.may_be_none():
            raise SceneError(f"The {self.label} cannot be left empty. Type a value.")
        if self.kind is None:
            setattr(owner, self.name, value)
        elif self.kind is Motor and self.name in MOTOR_SETTINGS and value is not None:
            self.target[Motor] = Motor(**{self.name: value}, limit=owner.limit)  # it takes only one
        elif owner is None:
            self.target[self.kind] = self.kind(**{self.name: value})
        else:
            before = uniform_moments(self.target, self.kind)
            setattr(owner, self.name, value)
            if before is not None:
                scale_inertia(self.target, before, uniform_moments(self.target, self.kind))

    def may_be_none(self) -> bool:
        declared = (
            vars(k).get("__annotations__", {}) for k in (self.kind or type(self.target)).mro()
        )
        return self.value is None or any("None" in str(d.get(self.name, "")) for d in declared)


@attrs.frozen(eq=False)
class Polar(Setting):
    """The size or the "direction" of a vector in the plane."""

    field: str

    @property
    def vector(self) -> Any:
        return getattr(self.owner, self.field)

    @property
    def value(self) -> float | None:
        x, y, _ = self.vector
        if self.name != "direction":
            return math.hypot(x, y)
        return math.atan2(y, x) if x or y else None

    @property
    def dimension(self) -> str:
        return {"direction": "angle", "size": "force"}.get(self.name, self.name)

    def set(self, value: Any, axis: int | None = None) -> None:
        x, y, _ = self.vector
        size = math.hypot(x, y)
        angle = math.atan2(y, x)
        if self.name != "direction":
            size = not_negative(value, f"The {self.name}")
        elif size:
            angle = number(value, "The direction")
        else:
            raise SceneError("Zero has no direction. Type the number above this one first.")
        cosine, sine = direction_of(round(math.degrees(angle), 12))
        setattr(self.owner, self.field, (size * cosine, size * sine))


class Names(Setting):
    """Several names, typed with commas between them."""

    @property
    def value(self) -> str:
        return ", ".join(getattr(self.owner, self.name))

    def set(self, value: Any, axis: int | None = None) -> None:
        setattr(
            self.owner, self.name, [name for part in value.split(",") if (name := part.strip())]
        )


class Fixing(Setting):
    """Whether a body is held where it is."""

    @property
    def value(self) -> bool:
        return Fixed in self.target

    def set(self, value: Any, axis: int | None = None) -> None:
        body: Entity = self.target
        if value:
            for kind in (kind for kind in (Velocity, AngularVelocity) if kind in body):
                body[kind].vector = np.zeros(3)
            body[Fixed] = Fixed()
        elif Fixed in body:
            del body[Fixed]
            if Velocity not in body:
                body[Velocity] = Velocity(0, 0)
                body[Mass] = body[Mass] if Mass in body else Mass(1)


def uniform_moments(body: Entity, kind: type) -> Any:
    """Σ m x², Σ m y² and Σ m z², but for a factor that a change to this component keeps."""
    if Inertia not in body or kind not in (Mass, Radius, Box, Cylinder, Capsule):
        return None
    if kind is Capsule:
        return np.diag(spread_of(body[Capsule]))
    if kind is Cylinder:
        return np.square([body[Cylinder].radius, body[Cylinder].radius, body[Cylinder].height])
    if kind is Box:
        return np.square([body[Box].width, body[Box].height, body[Box].depth or 0.0])
    return np.full(3, body[Mass].value if kind is Mass else body[Radius].value ** 2)


def scale_inertia(body: Entity, before: Any, after: Any) -> None:
    """The mass stays spread through the body as it was."""
    inertia = body[Inertia].matrix
    stretch = np.sqrt(after / np.where(before > 0, before, 1))
    spread = (np.trace(inertia) / 2 * np.eye(3) - inertia) * np.outer(stretch, stretch)
    flat = np.flatnonzero((before == 0) & (after > 0))  # a plate or a coin is given a depth
    spread[flat, flat] = (body[Mass].value if Mass in body else 0.0) * after[flat] / 12
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = (np.trace(spread) * np.eye(3) - spread).tolist()
    body[Inertia] = Inertia(xx, yy, zz, xy, xz, yz)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def is_vector(value: Any) -> bool:
    listed = type(value) in (tuple, list) or (isinstance(value, np.ndarray) and value.ndim == 1)
    return listed and len(value) in (2, 3) and all(map(is_number, value))


def is_typable(value: Any) -> bool:
    """A function of time may be replaced by a number."""
    plain = value is None or isinstance(value, str | bool) or is_number(value) or is_vector(value)
    return plain or (callable(value) and not isinstance(value, type))


def system_settings(system: Any) -> list[Setting]:
    """Its own fields, and the numbers that a plain class keeps in its body."""
    names = dict.fromkeys(fields_of(system))
    for kind in type(system).mro():
        if not kind.__module__.startswith(("newtonia.", "esper")):
            names |= {name: None for name, v in vars(kind).items() if is_number(v) or is_vector(v)}
    settings = [Setting(system, None, name) for name in names if name[0] != "_"]
    return [s for s in settings if s.name != "priority" and is_typable(s.value)]


def entity_settings(entity: Entity, three_d: bool) -> Iterator[list[Setting]]:
    """By component. A body is offered a Mass and a Material even if it has none."""
    kinds = kinds_of(entity)
    if Position in entity or any(map(is_shape, kinds)):
        systems = simulation_of(world_of(entity)).systems
        kinds += [Mass] * (Velocity in entity)
        touches = any(isinstance(s, Collision | WallBounce) for s in systems)
        kinds += [Material] * (touches and Sensor not in entity)
    order = sorted(
        dict.fromkeys(kinds), key=lambda kind: (not issubclass(kind, Link), kind.__name__)
    )
    if Position in entity and Driven not in entity and (Velocity in entity or Fixed in entity):
        yield [Fixing(entity, Fixed, "fixed")]
    for kind in [*(k for k in FIRST if k in order), *(k for k in order if k not in FIRST)]:
        if kind is Layer:
            yield [Setting(entity, kind, "name"), Names(entity, kind, "ignores")]
        elif spec_of(kind) and kind not in UNLISTED:
            settings = [Setting(entity, kind, name) for name in field_names(kind, three_d)]
            yield [s for s in settings if is_typable(s.value) and applies(s, three_d)]
        if kind in POLAR and not three_d:
            field, size = POLAR[kind]
            if is_vector(vector := getattr(entity[kind], field)) and not vector[2]:
                yield [Polar(entity, kind, size, field)]
                yield [Polar(entity, kind, "direction", field)]


def applies(setting: Setting, three_d: bool) -> bool:
    """A fixed end has no body to have a point on, and the plane has no use for a depth."""
    if not (setting.kind or type(setting.target)).__module__.startswith("newtonia."):
        return True
    if setting.name in ("at_a", "at_b"):
        return isinstance(getattr(setting.owner, setting.name[-1]), Entity)
    if setting.kind is Motor and setting.name in ("force", "torque") and setting.value is None:
        return (Slider if setting.name == "torque" else Hinge) not in setting.target
    if setting.kind is Hinge and setting.name == "axis":
        return three_d
    return three_d or setting.name not in ("depth", "back", "front") or setting.value is not None


def field_names(kind: Any, three_d: bool) -> list[str]:
    if issubclass(kind, HasVector):
        return ["vector"]
    if kind is Sprite:
        return ["width"]
    if kind is Orientation:
        return [] if three_d else ["angle"]
    ends = ("a", "b") if issubclass(kind, Link) else ()
    return [f.name for f in attrs.fields(kind) if f.name[0] != "_" and f.name not in ends]


def parsed(text: str, present: Any) -> Any:
    """A number such as "2.5", "2,5", "1e-3" or "1/3"; several, as in "(0, 1)"; or None."""
    text = text.strip().replace("−", "-").replace("°", "")
    if isinstance(present, str):
        return text
    if text.lower() in ("", "none"):
        return None
    parts = re.split(r",\s+|;|\s+" if text[0] != "(" else r",|;", text.strip("()"))
    if len(parts) > 1 and not is_number(present):
        return tuple(parsed(part, 0.0) for part in parts)
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise SceneError(
            f"Is {text} a decimal? Write {text.replace(',', '.')} or {text.replace(',', '')}."
        )
    try:
        found = float(Fraction(text)) if "/" in text else float(text.replace(",", "."))
    except (ValueError, ZeroDivisionError):
        found = np.nan
    if not np.isfinite(found):
        raise SceneError(f"{text!r} is not a number. Type one such as 2.5, 1/3 or 6e24.")
    return int(found) if type(present) is int and found.is_integer() else found
