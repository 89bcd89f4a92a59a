"""`@component`: an attrs class whose numbers move into columns when it is spawned."""

import copy
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

import attrs

from newtonia.core.base import checks
from newtonia.core.base.errors import NotANumber, SceneError, UnknownField
from newtonia.core.ecs.spec import DECLARED, NUMBER_KINDS, ROLES, Spec, number_kind

if TYPE_CHECKING:
    from newtonia.core.ecs.entity import Entity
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

    def _check(self) -> None:
        """Raise if the fields contradict each other. Called on creation and on assignment."""

    def _admit(self, store: "Store", entity: "Entity | None") -> None:
        """Raise, or fill in defaults, just before this copy is stored. A new entity is None."""

    def _settle(self, entity: "Entity") -> None:
        """Bring the entity's other components into line, just after this one has been stored."""

    @classmethod
    def _smooth_way(cls, entity: "Entity") -> str:
        """If editing this entity's one at every step gives wrong motion, what to do instead."""
        return ""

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


def check_numbers(cls: type, fields: list[Any]) -> list[Any]:
    return [
        field.evolve(converter=checks.converter(kind.check), metadata={"check": kind.check})
        if (kind := number_kind(field)) and field.converter is None
        else field
        for field in fields
    ]


@dataclass_transform(field_specifiers=(attrs.field,))
def component(cls: C) -> C:
    """Make a class a component. Fields annotated float, int or bool are checked and kept in
    columns, where forces read them as arrays; other fields are kept as they are."""
    if "__attrs_attrs__" in vars(cls):
        raise SceneError(
            f"@component makes {cls.__name__} an attrs class by itself. Remove the other decorator."
        )
    made: Any = attrs.define(cls, slots=False, field_transformer=check_numbers)
    fields = attrs.fields(made)
    hidden = tuple(field.name for field in fields if field.metadata.get("hidden"))
    numbers = tuple(f.name for f in fields if number_kind(f) and f.name not in hidden)
    objects = tuple(field.name for field in fields if not number_kind(field))
    in_bodies = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
    made._spec = Spec(in_bodies, numbers, objects, hidden)
    made._entity = None
    for name in (name for name in ARITHMETIC if numbers and not hasattr(made, name)):
        setattr(made, name, refuse_arithmetic)
    for index, name in enumerate(made._spec.columns):
        setattr(made, name, number_property(made, getattr(fields, name), index))
    made.__setattr__ = guarded(made)
    made.__copy__ = detached
    made.__getstate__ = lambda self: vars(detached(self))
    DECLARED[id(cls)] = cls
    if role := vars(cls).get("_role"):
        ROLES[role] = cls
    return cls


@dataclass_transform(field_specifiers=(attrs.field,))
def component_base(cls: C) -> C:
    """A class that holds the fields of several components."""
    return attrs.define(cls, slots=False)


def refuse_arithmetic(self: Any, other: Any = None) -> Any:
    name = type(self).__name__
    field = "vector" if hasattr(self, "vector") else self._spec.numbers[0]
    if hasattr(other, "__array_ufunc__") or isinstance(other, Component | int | float | None):
        raise NotANumber(f"A {name} is a component, not a number. Read `entity[{name}].{field}`.")
    return NotImplemented


def number_property(kind: type, field: Any, index: int) -> property:
    """A field that lives in the instance until it is spawned, and in a column from then on."""
    name, decode = field.name, (number_kind(field) or NUMBER_KINDS["float"]).decode

    def read(self: Any) -> Any:
        if (entity := self._entity) is None:
            return self.__dict__[name]
        return decode(entity._world._store.cells(entity, kind).item(index))

    def write(self: Any, value: Any) -> None:
        if (entity := self._entity) is None:
            self.__dict__[name] = value
        else:
            entity._world._store.cells_to_edit(entity, kind)[index] = value

    return property(read, write)


def guarded(kind: Any) -> Callable[[Any, str, Any], None]:
    """A `__setattr__` that refuses misspelt names, and changes nothing if a check fails."""
    assign, spec = kind.__setattr__, kind._spec
    as_a_whole = issubclass(kind, Component) and (spec.objects or kind._check != Component._check)
    fields = {*spec.numbers, *spec.objects}

    def assign_checked(self: Any, name: str, value: Any) -> None:
        if name not in fields:
            if not name.startswith("_") and not isinstance(getattr(kind, name, None), property):
                raise checks.unknown_field(self, name)
            if getattr(getattr(kind, name, None), "fset", True) is None:
                remedy = getattr(kind, "_instead", {}).get(
                    name, "Assign one of its fields instead."
                )
                raise UnknownField(f"{kind.__name__}.{name} can only be read. {remedy}")
            object.__setattr__(self, name, value)
        elif as_a_whole:
            trial = detached(self)
            assign(trial, name, value)
            overwrite(self, trial)
        else:
            if name in spec.objects and (entity := self._entity) is not None:
                entity._world._store.cells_to_edit(entity, kind, alone=False)
            assign(self, name, value)

    return assign_checked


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
    object.__setattr__(view, "_entity", entity)
    return view


def entity_of(spawned: object) -> "Entity | None":
    """The entity whose live component this is, if it is one."""
    return getattr(spawned, "_entity", None)
