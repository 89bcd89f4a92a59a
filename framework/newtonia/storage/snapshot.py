"""`save` and `load`. docs/snapshot-format.md describes the file."""

import copy
import os
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.errors import SceneError, warn
from newtonia.core.base.files import as_path
from newtonia.core.base.memory import no_garbage_collection, require_memory
from newtonia.core.base.tolerances import COMPONENT_BYTES, ENTITY_BYTES, MOST_ENTITIES
from newtonia.core.ecs.columns import SPARE_ROWS
from newtonia.core.ecs.spec import spec_of
from newtonia.core.ecs.tables import ComponentTable, Layout
from newtonia.core.jit import Ints
from newtonia.core.run.status import Status
from newtonia.core.world.access import put_together, require_world, simulation_of, take_apart
from newtonia.core.world.contents import Contents
from newtonia.core.world.world import World
from newtonia.storage import container
from newtonia.storage.classes import is_storable, name_of
from newtonia.storage.decoding import Decoder, default_of
from newtonia.storage.encoding import CannotKeep, Encoder
from newtonia.storage.migration import migrate
from newtonia.storage.vetting import has_functions, require_harmless

CLOCK = ("epoch", "steps", "dt", "rate")


def save(world: World, path: str | os.PathLike[str]) -> None:
    """Write a snapshot from which the world continues bit for bit."""
    contents = take_apart(require_world(world, "save"))
    encoder = Encoder(world)
    left_out = ["event handlers"] * bool(simulation_of(world).events.handlers)
    systems = [without_functions(system, left_out) for system in contents.systems]
    # The decoder reads these in the same order, since later values may refer to earlier ones.
    document = {
        "rng": encoder.value(contents.rng, "world.rng"),
        "units": encoder.value(contents.units, "world.units"),
        "systems": encoder.items(systems, "the systems"),
        "components": [
            encode_table(encoder, table, contents.layout) for table in contents.components
        ],
        "events": encoder.items(contents.events, "the waiting events"),
        "status": encoder.fields(attrs.asdict(contents.status), "status"),
        "history": encoder.fields(contents.history, "history"),
        "clock": dict(zip(CLOCK, contents.clock, strict=True)),
        "ids": encoder.indices(contents.layout.ids),
        "rows": encoder.indices(contents.layout.rows),
        "room": contents.layout.room,
        "next_id": contents.next_id,
        "lineage": contents.lineage,
    }
    container.write(as_path(path), document, encoder.arrays)
    if left_out:
        warn(f"A snapshot holds no functions, so it leaves out: {', '.join(left_out)}.")


def without_functions(system: Any, left_out: list[str]) -> Any:
    """A drawing system as a copy has it: without the functions, which the physics does not need."""
    if not has_functions(system):
        return system
    left_out.append(f"{type(system).__name__}'s plots, sliders and keys")
    return copy.copy(system)


def encode_table(encoder: Encoder, table: ComponentTable, layout: Layout) -> dict[str, Any]:
    kind, rows, numbers, objects = table
    spec = spec_of(kind)
    name = kind.__name__
    if not is_storable(kind):
        owner = simulation_of(encoder.world).store.entity_at(rows[0])
        raise CannotKeep(f"the {name} of {owner}", "not declared with @component or attrs")
    columns = zip(spec.columns if spec else (), numbers.T, strict=True)
    return {
        "class": name_of(kind),
        "rows": encoder.indices(layout.rows.searchsorted(rows)),
        "numbers": {field: encoder.array(column) for field, column in columns},
        "objects": [encoder.fields(o, name) if spec else encoder.value(o, name) for o in objects],
    }


def load(path: str | os.PathLike[str]) -> World:
    """Open a snapshot. Its plugins must be installed, or their classes defined or imported."""
    world = World.__new__(World)
    path = as_path(path)
    try:
        with no_garbage_collection():
            version, document, arrays = container.read(path)
            contents = decode_contents(decoder := Decoder(world, arrays), document)
            require_harmless(contents.systems, decoder.settings)
            contents.history = migrate(contents.history, version)
            put_together(world, contents)
    except SceneError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RuntimeError,
        StopIteration,
        ArithmeticError,
    ) as error:
        raise SceneError(f"{path} is not a sound snapshot ({error!r}). Save it again.") from error
    return world


def decode_contents(decoder: Decoder, document: dict[str, Any]) -> Contents:
    next_id = document["next_id"]
    if len(ids := decoder.rising(document["ids"], 1, next_id)) > MOST_ENTITIES:
        raise ValueError(f"over {MOST_ENTITIES:,} entities")
    parts = sum(min(entry["rows"]["shape"][0], len(ids)) for entry in document["components"])
    size = len(ids) * ENTITY_BYTES + parts * COMPONENT_BYTES
    require_memory(size, f"This snapshot's {len(ids):,} entities", "Open it on a larger one.")
    layout = decode_layout(decoder, document, ids)
    return Contents(
        rng=decoder.value(document["rng"]),
        units=decoder.value(document["units"]),
        systems=[decoder.value(entry) for entry in document["systems"]],
        components=[decode_table(decoder, entry, layout) for entry in document["components"]],
        events=[decoder.value(entry) for entry in document["events"]],
        status=Status(**decoder.fields(Status, document["status"])),
        history=decoder.fields(dict, document["history"]),
        clock=tuple(document["clock"][name] for name in CLOCK),
        entities=[decoder.entity(key) for key in ids.tolist()],
        layout=layout,
        next_id=next_id,
        lineage=document["lineage"],
    )


def decode_layout(decoder: Decoder, document: dict[str, Any], ids: Ints) -> Layout:
    if not (room := document.get("room", 0)):
        return Layout(ids, np.arange(len(ids), dtype=np.int64))
    rows = decoder.rising(document["rows"], 0, room)
    is_sound = type(room) is int and room <= 4 * (len(ids) + SPARE_ROWS) and len(rows) == len(ids)
    if not is_sound or (np.diff(ids - rows, prepend=1) < 0).any():
        raise ValueError("rows that do not fit the ids")
    return Layout(ids, rows, room)


def decode_table(decoder: Decoder, entry: dict[str, Any], layout: Layout) -> ComponentTable:
    kind = decoder.kind(entry["class"])
    rows = layout.rows[decoder.rising(entry["rows"], 0, len(layout.ids))]
    if not (spec := spec_of(kind)):
        objects = [decoder.value(item) for item in entry["objects"]]
        return ComponentTable(kind, rows, np.zeros((len(rows), 0)), objects)
    stored = entry["objects"] or [{}] * (len(rows) if spec.objects else 0)
    if lost := {*entry["numbers"]} - {*spec.columns} | {*next(iter(stored), ())} - {*spec.objects}:
        raise SceneError(
            f"This snapshot's {kind.__name__} has the field {min(lost)}, which the class now lacks."
            " Load with the class as it was."
        )
    numbers = np.empty((len(rows), len(spec.columns)))
    for index, name in enumerate(spec.columns):
        column = entry["numbers"].get(name)
        field = attrs.fields_dict(kind)[name]
        numbers[:, index] = decoder.array(column) if column else default_of(kind, field)
    objects = [decoder.fields(kind, item, skip=spec.columns) for item in stored]
    return ComponentTable(kind, rows, numbers, objects)
