"""Values, components and systems as the Python that makes them."""

import inspect
import math
from typing import Any

import numpy as np

from newtonia.components.looks import PALETTE, Color, color
from newtonia.components.matter import Inertia
from newtonia.components.motion import AngularVelocity, Orientation, Position, Velocity
from newtonia.components.shapes import Polyhedron
from newtonia.components.tracks import Curve
from newtonia.core.base.discovery import PLUGINS, announced
from newtonia.core.base.errors import SceneError
from newtonia.core.base.units import ASTRONOMICAL, Units
from newtonia.core.ecs.entity import Entity
from newtonia.public_names import MODULE_OF, public_object

NAMED = ("degrees", "stiffness", "ratio")  # which a bare number would not explain


class CannotWrite(SceneError):
    def __init__(self, what: str) -> None:
        super().__init__(f"A script cannot be written for {what}. Try a snapshot instead.")


def number(value: float) -> str:
    """Every bit of it."""
    if not math.isfinite(value):
        return f'float("{value}")'
    return repr(float(value) + 0.0).removesuffix(".0")


def short(value: float) -> float:
    """Without the rounding that came of working it out."""
    return float(f"{value:.12g}")


def polar(x: float, y: float, z: float) -> str:
    """The arguments of `polar`, if they are rounder than the vector's own parts."""
    size = short(math.hypot(x, y))
    degrees = short(math.degrees(math.atan2(y, x)))
    text = f"{number(size)}, degrees={number(degrees)}"
    return text if not z and len(text) < len(number(x) + number(y)) - 8 else ""


def is_built_in(kind: type) -> bool:
    return kind.__name__ in MODULE_OF and public_object(kind.__name__) is kind


class Phrases:
    def __init__(self) -> None:
        self.names: dict[Entity, str] = {}  # of the variables that there are so far
        self.imports: set[str] = set()  # lines, for plugins

    def value(self, value: Any, where: str, flat: bool = True) -> str:
        """If `flat`, a point leaves out a z of zero."""
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, str):
            return repr(value) if '"' in value or "'" in value else f'"{repr(value)[1:-1]}"'
        if value is None or isinstance(value, int):
            return repr(value)
        if isinstance(value, float):
            return number(value)
        if isinstance(value, tuple | list):
            items = [self.value(item, where, flat) for item in value]
            if not all(isinstance(item, int | float | None) for item in value) or len(items) < 2:
                return f"[{', '.join(items)}]"
            return f"({', '.join(items[:2] if flat and items[2:] == ['0'] else items)})"
        if isinstance(value, Entity) and value in self.names:
            return self.names[value]
        if isinstance(value, Units):
            return "ASTRONOMICAL" if value == ASTRONOMICAL else self.call(value, G=None)
        raise CannotWrite(f"{where}, which is a {type(value).__name__}")

    def name_of(self, kind: type) -> str:
        name = kind.__name__
        module = kind.__module__
        if not is_built_in(kind):
            if module not in (entry.target.partition(":")[0] for entry in announced(PLUGINS)):
                raise CannotWrite(f"{name}, which is neither built in nor an installed plugin")
            self.imports.add(f"from {module} import {name}")
        return name

    def call(self, thing: Any, **instead: Any) -> str:
        """Its class, with each argument that is not the default."""
        name = self.name_of(kind := type(thing))
        arguments = list[str]()
        for key, parameter in inspect.signature(kind).parameters.items():
            where = f"{name}.{key}"
            flat = is_built_in(kind) and kind is not Polyhedron
            if key not in instead and not hasattr(thing, key):
                raise CannotWrite(f"{name}, which does not keep its {key}")
            given = instead[key] if key in instead else getattr(thing, key)
            text = given if isinstance(given, Code) else self.value(given, where, flat)
            if parameter.default is parameter.empty:
                named = parameter.kind is parameter.KEYWORD_ONLY or key in NAMED
                named |= any("=" in argument.partition("(")[0] for argument in arguments)
                arguments.append(f"{key}={text}" if named else text)
            elif callable(parameter.default) or text != self.default(parameter.default, flat):
                arguments.append(f"{key}={text}")
        return f"{name}({', '.join(arguments)})"

    def default(self, value: Any, flat: bool) -> str:
        try:
            return self.value(value, "", flat)
        except CannotWrite:  # as for a factory
            return ""

    def component(self, part: Any) -> str:
        if isinstance(part, Position | Velocity):
            round_form = polar(part.x, part.y, part.z) if isinstance(part, Velocity) else ""
            name = type(part).__name__
            return (
                f"{name}.polar({round_form})"
                if round_form
                else name + self.value(part.vector, name)
            )
        if isinstance(part, AngularVelocity):
            numbers = part.vector if part.x or part.y else [part.z]
            return f"AngularVelocity({', '.join(map(number, numbers))})"
        if isinstance(part, Orientation):
            return self.orientation(part)
        if isinstance(part, Inertia) and (part.matrix == part.xx * np.eye(3)).all():
            return f"Inertia({number(part.xx)})"
        if isinstance(part, Curve) and vars(part)["_fitted"] is not None:
            raise CannotWrite("a curve that follows a function")
        if isinstance(part, Color):
            rgba = color(part, "")
            name = next((name for name in PALETTE if color(name, "") == rgba), None) or ""
            return f"Color({self.value(name or rgba, 'Color', flat=False)})"
        return self.call(part)

    def orientation(self, turn: Orientation) -> str:
        if not (turn.x or turn.y):
            return f"Orientation(degrees={number(short(turn.degrees))})"
        degrees = math.degrees(2 * math.atan2(math.hypot(turn.x, turn.y, turn.z), turn.w))
        axis = self.value((turn.x, turn.y, turn.z), "Orientation")
        return f"Orientation(degrees={number(degrees)}, axis={axis})"


class Code(str):
    """An argument that is written already."""
