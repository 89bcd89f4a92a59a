"""How the rest of Newtonia reaches inside a `World`, whose plain attributes are all for users."""

from typing import Any, cast

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity, owner_of
from newtonia.core.ecs.store import Owner
from newtonia.core.run.simulation import Simulation
from newtonia.core.world.contents import Contents, read_contents
from newtonia.core.world.world import World


def require_world(given: Any, function: str) -> World:
    if not isinstance(given, World):
        raise SceneError(f"{function}(...) takes a World, not {given!r}.")
    return given


def world_of(entity: Entity) -> World:
    return cast(World, owner_of(entity))


def simulation_of(world: Owner) -> Simulation:
    return cast(World, world)._simulation


def take_apart(world: World) -> Contents:
    return read_contents(world._simulation)


def put_together(world: World, contents: Contents) -> None:
    """Make a blank world consist of these contents."""
    world.__setstate__(contents)
