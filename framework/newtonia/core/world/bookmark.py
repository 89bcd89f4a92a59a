"""Resetting a world to an earlier state in place, as the window does to rewind and to undo."""

import copy
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from newtonia.core.ecs.component import entity_of
from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.stages import Stage
from newtonia.core.run.settings_watch import fields_of, set_fields
from newtonia.core.world.access import put_together, simulation_of, take_apart
from newtonia.core.world.contents import Contents
from newtonia.core.world.world import World

Settings = list[tuple[Any, dict[str, Any]]]  # each system, and its fields


class Bookmark:
    """A moment to which a world can be reset in place.

    Its handles, systems and handlers stay the same objects, and so do the lists, dicts and sets
    that a system holds, so a script's lambdas go on working. How the world is drawn is left as it
    is. So is whatever cannot be copied, such as an open file; `left_out` names it.
    """

    def __init__(self, world: World) -> None:
        contents = take_apart(world)
        settings = [(s, fields_of(s)) for s in contents.systems if stage_of(s) is not Stage.DRAWING]
        held = [value for _, fields in settings for value in fields.values()]
        self.world, self.left_out = world, list[str]()
        self.shared = [world, contents.entities, *contents.systems, *filter(entity_of, held)]
        plain = all(value is None or np.isscalar(value) or is_point(value) for value in held)
        if not plain or contents.events or any(table.objects for table in contents.components):
            self.shared += contents.entities  # which is slow in a crowd, where nothing names one
        try:
            self.saved = copy.deepcopy((contents, settings), memo := self.memo())
        except Exception:
            self.leave_out_what_fails(contents, settings)
            self.saved = copy.deepcopy((contents, settings), memo := self.memo())
        self.size = sum(map(sys.getsizeof, memo.values()))  # in bytes, roughly
        self.containers = [
            (value, memo[id(value)])
            for value in held
            if type(value) in (list, dict, set) and memo[id(value)] is not value
        ]

    def memo(self) -> dict[int, Any]:
        return dict(zip(map(id, self.shared), self.shared, strict=True))

    def leave_out_what_fails(self, contents: Contents, settings: Settings) -> None:
        memo = self.memo()
        for name, value in foreign_objects(contents, settings):
            try:
                copy.deepcopy(value, dict(memo))
            except Exception:
                self.shared.append(value)
                self.left_out += [name] * (name not in self.left_out)

    def reset(self) -> None:
        world, handlers = self.world, simulation_of(self.world).events.handlers
        memo, rng = self.memo(), self.saved[0].rng
        memo |= {id(saved): own for own, saved in [*self.containers, (world.rng, rng)]}
        contents, settings = copy.deepcopy(self.saved, memo)
        fillings = [saved.copy() for _, saved in self.containers]
        for (own, _), items in zip(self.containers, copy.deepcopy(fillings, memo), strict=True):
            own.clear()
            (own.extend if isinstance(own, list) else own.update)(items)
        for system, fields in settings:
            set_fields(system, fields)
        simulation_of(world).store.abandon()
        world.rng.bit_generator.state = rng.bit_generator.state
        put_together(world, contents)
        simulation_of(world).events.handlers = handlers


def is_point(value: Any) -> bool:
    return type(value) is tuple and all(type(part) is float for part in value)


def foreign_objects(contents: Contents, settings: Settings) -> Iterator[tuple[str, Any]]:
    """All that a script may have put into a world, each with a name."""
    for system, fields in settings:
        yield from ((f"{type(system).__name__}.{name}", value) for name, value in fields.items())
    for table in contents.components:
        for stored in table.objects:
            values = stored.values() if type(stored) is dict else [stored]
            yield from ((table.kind.__name__, v) for v in values if not np.isscalar(v))
    yield from ((type(event).__name__, event) for event in contents.events)
