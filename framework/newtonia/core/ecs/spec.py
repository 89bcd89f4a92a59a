"""What is known of each class of component: which fields are numbers, and which role it plays."""

import math
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from newtonia.core.base import checks


class NumberKind(NamedTuple):
    check: checks.Check
    decode: Callable[[float], Any]


NUMBER_KINDS = {
    "float": NumberKind(checks.number, float),
    "float64": NumberKind(checks.number, float),
    "int": NumberKind(checks.whole_number, int),
    "bool": NumberKind(checks.flag, bool),
    "float | None": NumberKind(
        checks.optional(checks.number), lambda x: None if math.isnan(x) else x
    ),
}

ROLES: dict[str, type] = {}
"""The built-in components that the core itself reads, such as "position", by their `_role`."""


DECLARED: weakref.WeakValueDictionary[int, type] = weakref.WeakValueDictionary()
"""Every component class, for snapshots to find."""


class Spec(NamedTuple):
    name: str  # as an attribute of `bodies`: fuel_tank for FuelTank
    numbers: tuple[str, ...]  # the fields that live in the column
    objects: tuple[str, ...]  # the fields that stay in the instance
    hidden: tuple[str, ...] = ()  # a built-in's private numbers, which follow the others there
    columns: tuple[str, ...] = ()  # those two together


def spec_of(kind: type) -> Spec | None:
    return kind.__dict__.get("_spec")


def columns_of(kind: type) -> tuple[str, ...]:
    return spec.columns if (spec := spec_of(kind)) else ()


def role_of(kind: Any) -> str:
    """Such as "position", or "" for a component that the core does not read."""
    return getattr(kind, "_role", None) or ""


def number_kind(field: Any) -> NumberKind | None:
    """By the type's text first, since from Python 3.14 on `float | None` is named "Union"."""
    return NUMBER_KINDS.get(str(field.type)) or NUMBER_KINDS.get(
        getattr(field.type, "__name__", "")
    )
