"""Resetting a world to an earlier state in place, as the window's reset button does."""

import copy
from typing import Any

from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.stages import Stage
from newtonia.core.run.settings_watch import fields_of, set_fields
from newtonia.core.world.access import put_together, simulation_of, take_apart
from newtonia.core.world.world import World


class Bookmark:
    """A moment to which a world can be reset in place.

    Its handles, systems and handlers stay the same objects, so a script's lambdas go on working.
    How the world is drawn is left as it is.
    """

    def __init__(self, world: World) -> None:
        contents = take_apart(world)
        self.world, self.shared = world, [world, *contents.entities, *contents.systems]
        physical = [s for s in contents.systems if stage_of(s) is not Stage.DRAWING]
        self.saved = self.duplicate((contents, [(s, fields_of(s)) for s in physical]))

    def duplicate(self, value: Any) -> Any:
        return copy.deepcopy(value, {id(kept): kept for kept in self.shared})

    def reset(self) -> None:
        world, handlers = self.world, simulation_of(self.world).events.handlers
        contents, settings = self.duplicate(self.saved)
        for system, fields in settings:
            set_fields(system, fields)
        simulation_of(world).store.abandon()
        world.rng.bit_generator.state = contents.rng.bit_generator.state
        contents.rng = world.rng
        put_together(world, contents)
        simulation_of(world).events.handlers = handlers
