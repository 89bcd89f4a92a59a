"""Catching a thing given in the wrong place, and saying what belongs there."""

import difflib
import inspect
import warnings
from typing import TYPE_CHECKING, Any

import esper
import numpy as np

from newtonia.core.base.errors import SceneError, SceneWarning
from newtonia.core.ecs.component import spec_of
from newtonia.core.world.system import Stage, System

if TYPE_CHECKING:
    from newtonia.core.world.world import World

FRAMEWORK = ("newtonia", "esper")
BARE_VALUES = (tuple, list, dict, set, str, int, float, type(None), np.ndarray, np.generic)


def require_kind(kind: Any) -> type:
    if not isinstance(kind, type):
        raise SceneError(f"Name a component by its class, such as Position, not by {kind!r}.")
    return kind


def require_component(given: Any) -> Any:
    kind = type(given)
    if spec_of(kind):
        return given
    if isinstance(given, type):
        name = given.__name__
        raise SceneError(f"{name} is a class. Make a component from it: {name}(...).")
    if isinstance(given, esper.Processor):
        raise SceneError(f"{kind.__name__} is a system. Give it to World(...) or world.add(...).")
    if hasattr(kind, "_spec"):
        raise SceneError(f"{kind.__name__} extends a component, so put @component above it too.")
    if kind in (tuple, list) and any(spec_of(type(item)) for item in given):
        raise SceneError("Give components one by one, or unpack them: spawn(*components).")
    if kind in BARE_VALUES or isinstance(given, np.generic):
        raise SceneError(
            f"{given!r} is a bare value, and does not say what it is. "
            "Wrap it in a component, such as Position(1, 2) or Mass(3)."
        )
    return given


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
    if hasattr(given, "_check_definition"):
        given._check_definition()
    draws = isinstance(given, System) and (given._stage is Stage.DRAWING or hasattr(given, "draw"))
    if not (is_rule(given) or is_compiled(given)) and callable(getattr(given, "force", None)):
        raise SceneError(f"{kind.__name__} has a method `force`, so derive it from Force.")
    if "process" in own_names(kind) or not (is_rule(given) or is_compiled(given) or draws):
        require_method(given, "process", "dt")
    return given


def own_names(kind: type) -> list[str]:
    """The public names that a class, or a base of it from outside the framework, defines."""
    own = [base for base in kind.__mro__ if base.__module__.split(".")[0] not in FRAMEWORK]
    return [name for base in own for name in vars(base) if not name.startswith("_")]


def require_method(owner: object, name: str, parameters: str) -> None:
    """Refuse a method that is missing or misspelt, or that takes other parameters than these."""
    kind, wanted = type(owner), f"`{name}(self, {parameters})`"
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


def is_rule(system: esper.Processor) -> bool:
    return type(system).process not in (System.process, esper.Processor.process)


def is_compiled(system: esper.Processor) -> bool:
    """Whether a system takes part in the compiled step."""
    return isinstance(system, System) and type(system)._prepare is not System._prepare


def require_world(given: Any, function: str) -> "World":
    if not hasattr(given, "_stepper"):
        raise SceneError(f"{function}(...) takes a World, not {given!r}.")
    world: World = given
    return world


def looks_like_degrees(angle: Any) -> bool:
    """A round number that would be several whole turns in radians."""
    return isinstance(angle, int | float) and 15 <= abs(angle) <= 360 and angle % 5 == 0


def doubt_degrees(angle: float, label: str) -> None:
    if looks_like_degrees(angle):
        warnings.warn(
            f"{label} is {angle:g} radians, which looks like degrees. "
            f"Write math.radians({angle:g}).",
            SceneWarning,
            stacklevel=3,
        )
