"""Refusing what is given as a system and is not one, or has a misspelt method."""

import difflib
import inspect
from typing import Any

import esper

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import spec_of
from newtonia.core.plan.base_system import BaseSystem, is_compiled, is_rule, stage_of
from newtonia.core.plan.stages import Stage

FRAMEWORK = ("newtonia", "esper")
BASES = {
    "force": "Force",
    "rate": "Rate",
    "error": "Constraint",
    "tension": "LinkForce",
    "touches": "ContactLaw",
    "restitution": "ContactLaw",
}


def require_system(given: Any) -> esper.Processor:
    kind = type(given)
    if isinstance(given, type) and issubclass(given, esper.Processor):
        name = given.__name__
        raise SceneError(f"{name} is a class. Make a system from it: {name}(...).")
    if isinstance(given, list | tuple):
        raise SceneError("Give systems one by one, or unpack them: World(*systems).")
    if spec_of(given if isinstance(given, type) else kind):
        raise SceneError(f"{given!r} is a component. Give it to world.spawn(...).")
    if not isinstance(given, esper.Processor):
        raise SceneError(f"{given!r} is not a system. Derive its class from System or Force.")
    if check_definition := getattr(given, "_check_definition", None):
        check_definition()
    draws = isinstance(given, BaseSystem) and (
        stage_of(given) is Stage.DRAWING or hasattr(given, "draw")
    )
    for method, base in () if is_rule(given) or is_compiled(given) else BASES.items():
        if callable(getattr(given, method, None)):
            raise SceneError(f"{kind.__name__} has a method `{method}`, so derive it from {base}.")
    if "process" in own_names(kind) or not (is_rule(given) or is_compiled(given) or draws):
        require_method(given, "process", "dt")
    return given


def own_names(kind: type) -> list[str]:
    """The public names that a class, or a base of it from outside the framework, defines."""
    own = [base for base in kind.__mro__ if base.__module__.split(".")[0] not in FRAMEWORK]
    return [name for base in own for name in vars(base) if not name.startswith("_")]


def require_method(owner: object, name: str, parameters: str) -> None:
    """Refuse a method that is missing or misspelt, or that takes other parameters than these."""
    kind = type(owner)
    wanted = f"`{name}(self, {parameters})`"
    written = own_names(kind)
    if name not in written and name not in vars(owner):
        known = getattr(owner, "_methods", ())
        others = [n for n in written if inspect.isfunction(getattr(kind, n)) and n not in known]
        nearest = difflib.get_close_matches(name, others, n=1, cutoff=0)
        hint = f" Is {nearest[0]!r} meant to be it?" if nearest else ""
        raise SceneError(f"{kind.__name__} needs a method {wanted}.{hint}")
    if not callable(method := getattr(owner, name)):
        raise SceneError(
            f"{kind.__name__}.{name} must be the method {wanted}, not {method!r}. "
            "Give a setting another name."
        )
    try:
        inspect.signature(method).bind(*parameters.split(", "))
    except TypeError:
        raise SceneError(f"{kind.__name__}.{name} must be written {wanted}.") from None
