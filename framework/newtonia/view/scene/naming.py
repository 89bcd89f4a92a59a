"""What things are called on screen: by their Name, or else as "ball 2" or "spring"."""

import re

import numpy as np

from newtonia.components.layers import Sensor
from newtonia.components.links import Link
from newtonia.components.matter import Radius
from newtonia.components.motion import Position
from newtonia.components.names import Name
from newtonia.components.pushes import Push
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.ecs.store import Store
from newtonia.systems.collision.shapes import SHAPES

WORDS = {
    "WallBounce": "walls and floor",
    "Collision": "collisions",
    "Drag": "air resistance",
    "Integrator": "calculation",
    "RigidRotation": "spinning",
    "Merge": "merging",
    "Incline": "ramp",
    "Periodic": "space that wraps round",
}


def in_words(name: str) -> str:
    """ "ElectricField" as "electric field". What holds a name of the user's stays as it is."""
    if name in WORDS:
        return WORDS[name]
    if not re.fullmatch(r"([A-Z][a-z]+)+( [a-z]+)*", name):
        return name
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def kinds_of(entity: Entity) -> list[type]:
    return [kind for kind in list(store_of(entity).columns) if kind in entity]


def link_of(entity: Entity) -> Link | None:
    kinds = (kind for kind in kinds_of(entity) if issubclass(kind, Link))
    return next((entity[kind] for kind in kinds), None)


def is_shape(kind: type) -> bool:
    return kind is Radius or kind in SHAPES


def name_of(entity: Entity) -> str:
    """With a number, counted in spawn order, only where there are several of its sort."""
    if Name in entity:
        return entity[Name].text
    store = store_of(entity)
    sorts = [
        kind for kind in list(store.columns) if issubclass(kind, Link | Push) or is_shape(kind)
    ]
    if sort := next((kind for kind in (Sensor, *sorts) if kind in entity), None):
        noun = "ball" if sort is Radius else in_words(sort.__name__)
        alike = store.mask(sort)
        alike = alike if sort is Sensor else alike & ~store.mask(Sensor)
    else:
        noun = "body"
        alike = store.mask(Position)
        for kind in sorts:
            alike &= ~store.mask(kind)
    if np.count_nonzero(alike) < 2:
        return noun
    return f"{noun} {np.count_nonzero(alike[: store.row_of(entity) + 1])}"


def with_names(text: str, store: Store) -> str:
    """A message in which each "entity 21" has the name that it has on screen."""

    def named(found: re.Match[str]) -> str:
        entity = store.entities.get(int(found[2]))
        return "a deleted body" if found[1] else name_of(entity) if entity else found[0]

    text = re.sub(r"\bentity (?=['\"])", "", text)
    return re.sub(r"\b(destroyed )?entity (\d+)\b", named, text)
