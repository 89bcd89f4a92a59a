"""Catching mistakes in how a user's force class is written, such as a misspelt method."""

import difflib
import inspect
from collections.abc import Iterator
from typing import Any

from newtonia.components.plugin_link import Link
from newtonia.core.base.checks import flag
from newtonia.core.base.errors import SceneError
from newtonia.core.plan.system_checks import own_names, require_method
from newtonia.systems.user_forces.bytecode import names_used


def required_kinds(force: Any) -> tuple[type, ...]:
    kinds = force.requires
    kinds = (kinds,) if isinstance(kinds, type) else kinds  # (Charge) is an easy slip for (Charge,)
    if not isinstance(kinds, tuple | list | set) or not all(isinstance(k, type) for k in kinds):
        raise SceneError(
            f"{type(force).__name__}.requires lists classes of component, as in "
            f"`requires = (Charge, Radius)`, not {kinds!r}."
        )
    return tuple(kinds)


def require_well_formed(force: Any) -> None:
    name = type(force).__name__
    methods = force._methods
    if not (hasattr(force, "force") or ("torque" in methods and hasattr(force, "torque"))):
        require_method(force, "force", methods["force"])
    for method, parameters in methods.items():
        if hasattr(force, method):
            require_method(force, method, parameters)
    if hasattr(force, "torque") and "torque" not in methods:
        raise SceneError(f"{name} acts between centres, so it has no torque. Use a Force for that.")
    if flag(force.local, f"{name}.local") and "local" not in force._options:
        raise SceneError(f"{name} acts between bodies, so it is not local. Leave `local` out.")
    require_one_way_to_book(force)


def link_kind_of(plugin: Any) -> type:
    kinds = [kind for kind in required_kinds(plugin) if issubclass(kind, Link) and kind is not Link]
    if len(kinds) != 1:
        raise SceneError(
            f"{type(plugin).__name__}.requires must name one component that is derived from Link, "
            "as in `requires = (Cubic,)` after `@component class Cubic(Link)`."
        )
    return kinds[0]


def require_one_way_to_book(force: Any) -> None:
    name = type(force).__name__
    if flag(force.dissipative, f"{name}.dissipative") and hasattr(force, "potential"):
        raise SceneError(
            f"{name} is dissipative, so it has no potential. Make two forces of it: "
            "one that stores energy, and one that loses it."
        )


def misspelling_warnings(force: Any) -> Iterator[str]:
    name = type(force).__name__
    methods = force._known_methods()
    known = [*methods, *force._known_options()]
    written = own_names(type(force))
    used = names_used(force, *methods, "process")
    for unused in sorted(set(written) - used - set(known)):
        text = unused.lower().removesuffix("_energy")
        wanted = [word for word in known if word not in written and word not in vars(force)]
        for meant in difflib.get_close_matches(text, wanted, n=1, cutoff=0.8):
            if (meant in methods) == inspect.isfunction(getattr(type(force), unused)):
                yield f"{name} has {unused!r}, which nothing uses. Did you mean {meant!r}?"
