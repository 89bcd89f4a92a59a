"""The summary that `newtonia run` gives of a world's final state, as text and as JSON."""

import math
from typing import Any

import attrs

from newtonia.components.names import Name
from newtonia.core.ecs.entity import id_of
from newtonia.core.ecs.spec import spec_of
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.measure.totals import angular_momentum, energy, momentum

LISTS = ("position", "velocity", "angular_velocity", "orientation")


def summary(world: World) -> str:
    account = ", ".join(f"{key} {value:.6g}" for key, value in attrs.asdict(energy(world)).items())
    unit = world.units.time_label
    time = f"{world.time:g} × {unit}" if " " in unit else f"{world.time:g} {unit}"
    text = f"Time: {time}. Entities: {len(world.query()):,}.\nEnergy: {account}"
    return f"{text}\n{simulation_of(world).engine.ready().approximation()}".rstrip()


def final_state(world: World) -> dict[str, Any]:
    return {
        "time": world.time,
        "dt": world.dt,
        "units": attrs.asdict(world.units),
        "energy": {key: finite(value) for key, value in attrs.asdict(energy(world)).items()},
        "momentum": list(map(finite, momentum(world).tolist())),
        "angular_momentum": list(map(finite, angular_momentum(world).tolist())),
        "entities": entities(world),
    }


def entities(world: World) -> list[dict[str, Any]]:
    """Each entity's id, its name if it has one, and the numbers of its components."""
    found: dict[Any, dict[str, Any]] = {
        entity: {"id": id_of(entity)} for (entity,) in world.query()
    }
    for entity, name in world.query(Name):
        found[entity]["name"] = name.text
    for kind in list(simulation_of(world).store.columns):
        if (spec := spec_of(kind)) and (spec.numbers or not spec.objects):
            for (entity, _), row in zip(world.query(kind), world.array(kind).tolist(), strict=True):
                found[entity].setdefault(spec.name, as_data(spec.name, spec.numbers, row))
    return list(found.values())


def as_data(name: str, fields: tuple[str, ...], row: Any) -> Any:
    if not fields:
        return True
    if len(fields) == 1:
        return finite(row)
    return row if name in LISTS else dict(zip(fields, map(finite, row), strict=True))


def finite(value: float) -> float | None:
    """JSON has no NaN."""
    return value if math.isfinite(value) else None
