"""The fields of bodies, links and systems that can be typed in, found from their classes."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import attrs
import numpy as np

from newtonia.components.links import Link
from newtonia.components.looks import Color, Sprite, Trail
from newtonia.components.matter import Inertia, Mass, Material, Radius
from newtonia.components.motion import HasVector, Orientation, Position, Velocity
from newtonia.components.names import Name
from newtonia.components.shapes import Box, Cylinder
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spec import spec_of
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of, world_of
from newtonia.systems.contacts.systems import Collision, WallBounce
from newtonia.view.panels.readings import dimension_of
from newtonia.view.scene.naming import in_words, is_shape, kinds_of

FIRST = (Mass, Position, Velocity)
UNLISTED = (Name, Color, Sprite, Trail, Inertia)  # an inertia follows the mass and the size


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
        return dimension_of(self.kind or type(self.target), self.label.replace(" ", "_"), entity)

    def set(self, value: Any, axis: int | None = None) -> None:
        present, owner = self.value, self.owner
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


def uniform_moments(body: Entity, kind: type) -> Any:
    """Σ m x², Σ m y² and Σ m z², but for a factor that a change to this component keeps."""
    if Inertia not in body or kind not in (Mass, Radius, Box, Cylinder):
        return None
    if kind is Cylinder:
        return np.square([body[Cylinder].radius, body[Cylinder].radius, body[Cylinder].height])
    if kind is Box:
        return np.square([body[Box].width, body[Box].height, body[Box].depth or 0.0])
    return np.full(3, body[Mass].value if kind is Mass else body[Radius].value ** 2)


def scale_inertia(body: Entity, before: Any, after: Any) -> None:
    """The mass stays spread through the body as it was."""
    inertia, stretch = body[Inertia].matrix, np.sqrt(after / np.where(before > 0, before, 1))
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


def entity_settings(entity: Entity, three_d: bool) -> Iterator[tuple[type, list[Setting]]]:
    """By component. A body is offered a Mass and a Material even if it has none."""
    kinds = kinds_of(entity)
    if Position in entity or any(map(is_shape, kinds)):
        systems = simulation_of(world_of(entity)).systems
        kinds += [Mass] * (Velocity in entity)
        kinds += [Material] * any(isinstance(s, Collision | WallBounce) for s in systems)
    order = sorted(
        dict.fromkeys(kinds), key=lambda kind: (not issubclass(kind, Link), kind.__name__)
    )
    for kind in [*(k for k in FIRST if k in order), *(k for k in order if k not in FIRST)]:
        if spec_of(kind) and kind not in UNLISTED:
            settings = [Setting(entity, kind, name) for name in field_names(kind, three_d)]
            yield kind, [setting for setting in settings if is_typable(setting.value)]


def field_names(kind: Any, three_d: bool) -> list[str]:
    if issubclass(kind, HasVector):
        return ["vector"]
    if kind is Orientation:
        return [] if three_d else ["angle"]
    ends = ("a", "b") if issubclass(kind, Link) else ()
    return [f.name for f in attrs.fields(kind) if f.name[0] != "_" and f.name not in ends]


def parsed(text: str, present: Any) -> Any:
    """A number such as "2.5", "2,5", "1e-3" or "1/3"; several, as in "(0, 1)"; or None."""
    text = text.strip().replace("−", "-")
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
        number = float(Fraction(text)) if "/" in text else float(text.replace(",", "."))
    except (ValueError, ZeroDivisionError):
        number = np.nan
    if not np.isfinite(number):
        raise SceneError(f"{text!r} is not a number. Type one such as 2.5, 1/3 or 6e24.")
    return int(number) if type(present) is int and number.is_integer() else number
