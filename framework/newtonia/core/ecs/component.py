"""`@component`: an attrs class whose numbers move into columns when it is spawned."""

import copy
import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

import attrs

from newtonia.core.base import checks
from newtonia.core.base.errors import NotANumber, SceneError, UnknownField
from newtonia.core.ecs.entity import Entity, absent
from newtonia.core.ecs.spec import DECLARED, NUMBER_KINDS, ROLES, Spec, number_kind

if TYPE_CHECKING:
    from newtonia.core.ecs.store import Store

C = TypeVar("C", bound=type)
T = TypeVar("T")

OPERATORS = ("add", "sub", "mul", "truediv", "pow")
ARITHMETIC = (*(f"__{side}{name}__" for name in OPERATORS for side in ("", "r")), "__neg__")


class Component:
    """Hooks for built-in components. `@component` does not need this base."""

    if TYPE_CHECKING:  # kept out of the annotations, where attrs would take it for a field
        _entity: "Entity | None"

    _role: ClassVar[str | None] = None
    _needs: ClassVar[str | None] = None  # the system without which it does nothing
    _brings: ClassVar[tuple[type, ...]] = ()  # components added with it, at their defaults
    # Given an entity: if editing its one at every step gives wrong motion, what to do instead.
    _smooth_way: ClassVar[Any] = None

    def _check(self) -> None:
        """Raise if the fields contradict each other. Called on creation and on assignment."""

    def _admit(self, store: "Store", entity: "Entity | None") -> None:
        """Raise, or fill in defaults, just before this copy is stored. A new entity is None."""

    def _settle(self, entity: "Entity") -> None:
        """Bring the entity's other components into line, just after this one has been stored."""

    @classmethod
    def _brought(cls) -> Any:
        """One to go with a component that brings it."""
        return cls()

    def _anchors(self) -> tuple["Entity", ...]:
        """The entities whose destruction takes this component's entity with them."""
        return ()

    def __attrs_post_init__(self) -> None:
        self._check()


def hidden_number(default: float = 0.0) -> Any:
    """A built-in's private field that lives in its column, so that kernels can change it."""
    return attrs.field(
        default=default,
        init=False,
        repr=False,
        eq=False,
        converter=float,
        metadata={"hidden": True},
    )


def add_checks(cls: type, fields: list[Any]) -> list[Any]:
    """A number with no converter of its own gets the check of its type."""

    def with_check(field: Any) -> Any:
        kind = number_kind(field) if field.converter is None else None
        if (check := kind.check if kind else field.metadata.get("check")) is None:
            return field
        label = f"{cls.__name__}.{field.name}"
        metadata = {**field.metadata, "check": check}
        return field.evolve(converter=lambda value: check(value, label), metadata=metadata)

    return [with_check(field) for field in fields]


@dataclass_transform(field_specifiers=(attrs.field,))
def component(cls: C) -> C:
    """Make a class a component. Fields annotated float, int or bool are checked and kept in
    columns, where forces read them as arrays; other fields are kept as they are."""
    if "__attrs_attrs__" in vars(cls):
        raise SceneError(
            f"@component makes {cls.__name__} an attrs class by itself. Remove the other decorator."
        )
    made: Any = attrs.define(cls, slots=False, field_transformer=add_checks)
    fields = attrs.fields(made)
    hidden = tuple(field.name for field in fields if field.metadata.get("hidden"))
    numbers = tuple(f.name for f in fields if number_kind(f) and f.name not in hidden)
    objects = tuple(field.name for field in fields if not number_kind(field))
    in_bodies = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
    made._spec = Spec(in_bodies, numbers, objects, hidden, numbers + hidden)
    made._entity = None
    for name in (name for name in ARITHMETIC if numbers and not hasattr(made, name)):
        setattr(made, name, refuse_arithmetic)
    for index, name in enumerate(made._spec.columns):
        setattr(made, name, NumberField(made, getattr(fields, name), index))
    made.__setattr__ = guarded(made)
    made.__copy__ = detached
    made.__getstate__ = lambda self: vars(detached(self))
    DECLARED[id(cls)] = cls
    if role := vars(cls).get("_role"):
        ROLES[role] = cls
    return cls


@dataclass_transform(field_specifiers=(attrs.field, checks.checked))
def component_base(cls: C) -> C:
    """A class that holds the fields of several components."""
    return attrs.define(cls, slots=False)


def refuse_arithmetic(self: Any, other: Any = None) -> Any:
    name = type(self).__name__
    field = "vector" if hasattr(self, "vector") else self._spec.numbers[0]
    if hasattr(other, "__array_ufunc__") or isinstance(other, Component | int | float | None):
        raise NotANumber(f"A {name} is a component, not a number. Read `entity[{name}].{field}`.")
    return NotImplemented


class NumberField:
    """Reads a spawned component's number from its column. Any other has it in its `__dict__`."""

    def __init__(self, kind: Any, field: Any, index: int) -> None:
        self.kind = kind
        self.index = index
        self.width = len(kind._spec.columns)
        decode = (number_kind(field) or NUMBER_KINDS["float"]).decode
        self.decode = None if decode is float else decode

    def __get__(self, view: Any, owner: type) -> Any:
        if view is None:
            return self
        entity = view._entity
        if self.kind not in entity._parts:
            raise absent(entity, self.kind)
        cells = entity._world._store.columns[self.kind].cells
        number = cells[entity._row * self.width + self.index]
        return number if self.decode is None else self.decode(number)


Setter = Callable[[Any, str, Any], None]


def guarded(kind: Any) -> Setter:
    """A `__setattr__` that refuses misspelt names, and changes nothing if a check fails."""
    spec = kind._spec
    fields = [field for field in attrs.fields(kind) if field.name not in spec.hidden]
    setters = {field.name: setter_for(kind, field) for field in fields}

    def assign(self: Any, name: str, value: Any) -> None:
        setters.get(name, assign_other)(self, name, value)

    return assign


def assign_other(self: Any, name: str, value: Any) -> None:
    kind = type(self)
    if not name.startswith("_") and not isinstance(getattr(kind, name, None), property):
        raise checks.unknown_field(self, name)
    if getattr(getattr(kind, name, None), "fset", True) is None:
        remedy = getattr(kind, "_instead", {}).get(name, "Assign one of its fields instead.")
        raise UnknownField(f"{kind.__name__}.{name} can only be read. {remedy}")
    if name in kind._spec.hidden and self._entity is not None:
        write_number(self._entity, kind, kind._spec.columns.index(name), value)
    else:
        object.__setattr__(self, name, value)


def setter_for(kind: Any, field: Any) -> Setter:
    by_attrs = kind.__setattr__
    is_number = field.name in kind._spec.numbers
    index = kind._spec.columns.index(field.name) if is_number else -1
    check = field.metadata.get("check") if field.validator is None else None
    label = f"{kind.__name__}.{field.name}"

    def tried(self: Any, name: str, value: Any) -> Any:
        trial = detached(self)
        by_attrs(trial, name, value)
        return trial

    def assign_whole(self: Any, name: str, value: Any) -> None:
        overwrite(self, tried(self, name, value))

    def assign_number(self: Any, name: str, value: Any) -> None:
        if self._entity is None:
            by_attrs(self, name, value)
        else:
            value = check(value, label) if check else vars(tried(self, name, value))[name]
            write_number(self._entity, kind, index, math.nan if value is None else value)

    def assign_object(self: Any, name: str, value: Any) -> None:
        if (entity := self._entity) is None:
            (assign_whole if has_check else by_attrs)(self, name, value)
            return
        fields = self.__dict__
        old = fields[name]
        try:
            if check:
                fields[name] = check(value, label)
            else:
                by_attrs(self, name, value)
            if has_check:
                self._check()
        finally:
            value = fields[name]
            fields[name] = old
        if kind not in entity._parts:
            raise absent(entity, kind)
        if kind not in (store := entity._world._store).quiet:
            store.note_edit(entity, kind, False)
        fields[name] = value

    has_check = overrides(kind, "_check")
    if overrides(kind, "_admit", "_settle", "_anchors") or (is_number and has_check):
        return assign_whole
    return assign_number if is_number else assign_object


def overrides(kind: type, *hooks: str) -> bool:
    return issubclass(kind, Component) and any(
        getattr(kind, name) is not getattr(Component, name) for name in hooks
    )


def write_number(entity: "Entity", kind: type, index: int, number: float) -> None:
    store = entity._world._store
    if kind not in entity._parts:
        raise absent(entity, kind)
    if kind not in store.quiet:
        store.note_edit(entity, kind)
    column = store.columns[kind]
    column.cells[entity._row * column.width + index] = number


def overwrite(target: Any, source: Any) -> None:
    """Give a component, spawned or not, all the fields of an unspawned one."""
    if isinstance(source, Component):
        source._check()
    if target._entity is None:
        vars(target).update(vars(source))
    else:
        target._entity[type(target)] = source


def detached(original: T) -> T:
    """A copy that belongs to no entity."""
    source: Any = original
    twin = object.__new__(type(original))
    fields = vars(twin)
    if source._entity is None:
        fields.update(vars(source))
    else:
        fields.update({name: getattr(source, name) for name in source._spec.columns})
    for name in source._spec.objects:
        fields[name] = copy.copy(getattr(source, name))
    return twin


def live_view(kind: type[T], entity: "Entity") -> T:
    view = object.__new__(kind)
    view.__dict__["_entity"] = entity
    return view


def entity_of(spawned: object) -> "Entity | None":
    """The entity whose live component this is, if it is one."""
    return getattr(spawned, "_entity", None)
