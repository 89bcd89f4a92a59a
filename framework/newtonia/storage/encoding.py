"""Writing Python values as a snapshot's JSON. A type that JSON lacks becomes a tagged object."""

import enum
import math
from pathlib import PurePath
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import detached, entity_of
from newtonia.core.ecs.entity import Entity, id_of, owner_of
from newtonia.core.ecs.spec import spec_of
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.world import World
from newtonia.storage.classes import is_storable, name_of

COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
NUMBER_KINDS = "biufc"


class CannotKeep(SceneError):
    def __init__(self, where: str, what: str) -> None:
        super().__init__(
            f"A snapshot cannot keep {where}, which is {what}. It keeps numbers, text, arrays, "
            "entities, systems and attrs classes such as a @component, and collections of these."
        )


class Encoder:
    def __init__(self, world: World) -> None:
        self.world = world
        self.arrays = bytearray()
        self.numbered: dict[int, tuple[int, Any]] = {}  # holding each value keeps its id unique

    def array(self, array: Any) -> dict[str, Any]:
        little = array.astype(array.dtype.newbyteorder("<"), copy=False)
        entry = {"array": little.dtype.str, "shape": list(array.shape), "at": len(self.arrays)}
        self.arrays += little.tobytes()
        return entry

    def indices(self, array: Any) -> dict[str, Any]:
        """Ids or rows have 64 bits, even where NumPy's own whole numbers have 32."""
        return self.array(array.astype(np.int64, copy=False))

    def value(self, value: Any, where: str) -> Any:
        """`where` names the value, in case it cannot be kept."""
        kind = type(value)
        if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if kind is float:
            return {"float": repr(value)}
        if isinstance(value, np.generic) and value.dtype.kind in NUMBER_KINDS:
            return {"scalar": self.array(np.asarray(value))}
        if kind in (tuple, frozenset):
            return {kind.__name__: self.items(value, where)}
        if isinstance(value, Entity | World):
            return self.handle(value, where)
        if isinstance(value, PurePath):
            return {"path": value.as_posix()}
        if isinstance(value, enum.Enum):
            return {"member": value.name, "of": name_of(kind)}
        if is_storable(value):
            return {"class": name_of(value)}
        if id(value) in self.numbered:
            return {"same": self.numbered[id(value)][0]}
        number = len(self.numbered)
        self.numbered[id(value)] = number, value
        return self.changeable(value, where) | {"number": number}

    def items(self, values: Any, where: str) -> list[Any]:
        return [self.value(item, f"an item of {where}") for item in values]

    def fields(self, fields: dict[str, Any], owner: str) -> dict[str, Any]:
        return {name: self.value(value, f"{owner}.{name}") for name, value in fields.items()}

    def handle(self, value: Entity | World, where: str) -> dict[str, Any]:
        if (value if isinstance(value, World) else owner_of(value)) is not self.world:
            raise CannotKeep(where, "from another world")
        if isinstance(value, World):
            return {"world": True}
        return {"entity": id_of(value) if value.alive else -id_of(value)}

    def changeable(self, value: Any, where: str) -> dict[str, Any]:
        kind = type(value)
        if kind in (list, set):
            return {kind.__name__: self.items(value, where)}
        if kind is dict:
            return {"dict": [self.items(pair, where) for pair in value.items()]}
        if isinstance(value, np.ndarray) and value.dtype.kind in NUMBER_KINDS:
            return self.array(np.asarray(value))
        if kind is np.random.Generator:
            bits = value.bit_generator
            seeds = getattr(bits.seed_seq, "state", None)
            return {"generator": self.value(bits.state, where), "seeds": self.value(seeds, where)}
        if spec_of(kind) and (entity := entity_of(value)) is not None:
            if kind in entity:
                return {"live": name_of(kind), "of": self.handle(entity, where)}
            value = detached(value)
        if is_storable(kind):
            return {"object": name_of(kind), "fields": self.instance_fields(value)}
        raise CannotKeep(where, f"a {kind.__name__}")

    def instance_fields(self, value: Any) -> dict[str, Any]:
        return self.fields(fields_of(value), type(value).__name__)
