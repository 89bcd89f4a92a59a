"""Reading a snapshot's JSON back into Python values. Objects are filled in, never called."""

import math
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import LARGEST_SEED_POOL, LONGEST_SEED
from newtonia.core.ecs.component import live_view
from newtonia.core.ecs.entity import Entity
from newtonia.core.world.world import World
from newtonia.storage.classes import class_named
from newtonia.storage.encoding import COLLECTIONS, NUMBER_KINDS
from newtonia.storage.vetting import fields_in_use

BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")


class Decoder:
    def __init__(self, world: World, arrays: memoryview) -> None:
        self.world = world
        self.arrays = arrays
        self.unread = len(arrays)  # `save` gives each array bytes of its own
        self.numbered: dict[int, Any] = {}
        self.entities: dict[int, Entity] = {}
        self.classes: dict[str, Any] = {}
        self.settings: list[Any] = []  # the values of the fields that Newtonia itself reads

    def kind(self, name: str) -> Any:
        if name not in self.classes:
            self.classes[name] = class_named(name)
        return self.classes[name]

    def entity(self, key: int) -> Entity:
        """A handle, which stays dead unless the world turns out to hold that id."""
        if key not in self.entities:
            self.entities[key] = Entity(self.world, abs(key))
        return self.entities[key]

    def array(self, entry: dict[str, Any]) -> Any:
        dtype = np.dtype(entry["array"])
        shape = entry["shape"]
        if dtype.kind not in NUMBER_KINDS or min(shape, default=0) < 0:
            raise ValueError(f"an array of {dtype} with shape {shape}")
        flat = np.frombuffer(self.arrays, dtype, math.prod(shape), entry["at"])
        self.unread -= flat.nbytes
        if self.unread < 0:
            raise ValueError("arrays that overlap")
        return flat.astype(dtype.newbyteorder("=")).reshape(shape)

    def rising(self, entry: dict[str, Any], start: int, stop: int) -> Any:
        """Ids or rows: whole numbers that rise within range(start, stop)."""
        array = self.array(entry)
        if array.ndim != 1 or array.dtype != np.int64:
            raise ValueError(f"ids or rows of {array.dtype} with shape {array.shape}")
        if (np.diff(array, prepend=start - 1, append=stop) <= 0).any():
            raise ValueError(f"ids or rows that do not rise from {start} to below {stop}")
        return array

    def value(self, entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        (tag, content), *_ = entry.items()
        match tag:
            case "float":
                return float(content)
            case "scalar":
                return self.array(content)[()]
            case "tuple" | "frozenset":
                return COLLECTIONS[tag](map(self.value, content))
            case "entity":
                return self.entity(content)
            case "world":
                return self.world
            case "path":
                return Path(content)
            case "member":
                return self.kind(entry["of"]).__members__[content]
            case "class":
                return self.kind(content)
            case "same":
                return self.numbered[content]
        # It is numbered before it is filled, since its parts may refer back to it.
        made = self.numbered[entry["number"]] = self.blank(tag, entry)
        self.fill(made, tag, entry)
        return made

    def blank(self, tag: str, entry: dict[str, Any]) -> Any:
        match tag:
            case "list" | "set":
                return COLLECTIONS[tag]()
            case "dict":
                return {}
            case "array":
                return self.array(entry)
            case "generator":
                return generator(self.value(entry[tag]), self.value(entry["seeds"]))
            case "live":
                return live_view(self.kind(entry[tag]), self.value(entry["of"]))
            case "object":
                return object.__new__(self.kind(entry[tag]))
        raise ValueError(f"a value of the unknown type {tag!r}")

    def fill(self, made: Any, tag: str, entry: dict[str, Any]) -> None:
        match tag:
            case "list":
                made.extend(map(self.value, entry[tag]))
            case "set":
                made.update(map(self.value, entry[tag]))
            case "dict":
                made.update((self.value(key), self.value(item)) for key, item in entry[tag])
            case "object":
                for name, value in self.fields(type(made), entry["fields"]).items():
                    object.__setattr__(made, name, value)

    def fields(self, kind: type, entries: dict[str, Any], skip: Any = ()) -> dict[str, Any]:
        """The stored fields, and the defaults of any that the class has gained since."""
        fields = {name: self.value(entry) for name, entry in entries.items()}
        self.settings += map(fields.get, fields_in_use(kind, tuple(fields)))
        for field in getattr(kind, "__attrs_attrs__", ()):
            if field.name not in fields and field.name not in skip:
                fields[field.name] = default_of(kind, field)
        return fields


def default_of(kind: type, field: Any) -> Any:
    default = field.default
    if default is attrs.NOTHING or getattr(default, "takes_self", False):
        raise SceneError(
            f"{kind.__name__} has a field {field.name} that this snapshot lacks. "
            "Give the field a default, or load with the class as it was."
        )
    return default.factory() if hasattr(default, "factory") else default


def generator(state: dict[str, Any], seeds: dict[str, Any] | None) -> np.random.Generator:
    if state["bit_generator"] not in BIT_GENERATORS:
        raise ValueError(f"the unknown generator {state['bit_generator']!r}")
    bits = getattr(np.random, state["bit_generator"])(seed_sequence(seeds or {}))
    bits.state = state
    return np.random.Generator(bits)


def seed_sequence(seeds: dict[str, Any]) -> np.random.SeedSequence:
    if seeds.get("pool_size", 0) > LARGEST_SEED_POOL:
        raise ValueError(f"a generator with a pool of over {LARGEST_SEED_POOL} words")
    waiting: list[Any] = [seeds.get("entropy"), seeds.get("spawn_key")]
    for part in waiting:  # lists may hold each other many times over
        if isinstance(part, list | tuple) or np.ndim(part):
            waiting.extend(part[:LONGEST_SEED])
        if len(waiting) > LONGEST_SEED:
            raise ValueError(f"a generator with a seed of over {LONGEST_SEED} numbers")
    return np.random.SeedSequence(**seeds)
