"""Parsing `--set planets=12` into a keyword argument for a scene's `build` function."""

import ast
import inspect
import math
from collections.abc import Callable
from inspect import Parameter
from typing import Any

from newtonia.core.base.errors import SceneError, suggestion

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
KINDS = {"bool": "true or false", "int": "a whole number", "float": "a finite number"}


def keywords_for(build: Callable[..., Any], settings: list[str]) -> dict[str, Any]:
    parameters = inspect.signature(build).parameters.values()
    named = {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    keywords = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        name = name.replace("-", "_")
        if not (name and equals):
            raise SceneError(f"--set takes NAME=VALUE, as in --set planets=12, not {setting!r}.")
        if name not in named and not takes_any:
            raise SceneError(f"This scene has no setting {name!r}. {suggestion(name, named)}")
        keywords[name] = value_of(text, name, kind_of(named[name]) if name in named else "")
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in keywords:
            raise SceneError(f"This scene needs a value for {name!r}. Add --set {name}=VALUE.")
    return keywords


def kind_of(parameter: Parameter) -> str:
    """The name of its annotation, or else of its default's type. There, 10 may stand for 10.0."""
    if parameter.annotation is not parameter.empty:
        return str(getattr(parameter.annotation, "__name__", parameter.annotation))
    return "number" if type(parameter.default) is int else type(parameter.default).__name__


def value_of(text: str, name: str, kind: str) -> Any:
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        value = TRUTHS.get(text.lower(), text)
    if value is None and kind.endswith(" | None"):
        return None
    kind = kind.removesuffix(" | None")
    if kind == "str":
        return value if isinstance(value, str) else text
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    if kind == "bool" and value in (True, False):
        return bool(value)
    if kind == "int" and is_number and value == int(value):
        return int(value)
    if kind in ("float", "number") and is_number:
        return float(value) if kind == "float" else value
    if kind in KINDS or kind == "number":
        raise SceneError(f"{name} must be {KINDS.get(kind, 'a number')}, not {text!r}.")
    return value
