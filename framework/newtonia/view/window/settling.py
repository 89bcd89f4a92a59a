"""Pulling joints back into shape after an edit, with no time passing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from newtonia.components.drives import Driven
from newtonia.components.links import Spring
from newtonia.components.motion import Fixed, Velocity
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of, world_of
from newtonia.core.world.world import World
from newtonia.measure.totals import energy
from newtonia.view.scene.naming import link_of


def is_joint(entity: Entity) -> bool:
    return link_of(entity) is not None and Spring not in entity


def joints_at(entity: Entity) -> list[Entity]:
    """The links other than springs that hold this body; for such a link, itself."""
    near = [entity] if link_of(entity) else store_of(entity).links_to(entity)
    return [link for link in near if is_joint(link)]


def is_free(entity: Entity) -> bool:
    moves = Velocity in entity and not (Fixed in entity or Driven in entity)
    return moves or link_of(entity) is not None


def jointed_to(body: Entity) -> list[Entity]:
    """This body, and all the free bodies and links that joints tie to it."""
    found = [body]
    seen = {body}
    for entity in found:  # which grows as it is gone through
        near = [link for link in store_of(entity).links_to(entity) if is_joint(link)]
        for held in fields_of(link).values() if (link := link_of(entity)) else ():
            near += [
                end for end in (held if type(held) is tuple else [held]) if isinstance(end, Entity)
            ]
        found += {end: None for end in near if end not in seen and is_free(end)}
        seen.update(near)
    return found


@contextmanager
def as_one_edit(world: World) -> Iterator[Callable[[], None]]:
    """Gives a step of no length. What such steps do is the hand's work, like the edits between
    them, so none of it is booked as heat."""
    simulation = simulation_of(world)
    before = energy(world)
    engine = simulation.engine
    started = simulation.engine.status.starting_energy is not None

    def settle() -> None:
        simulation.stepper.begin()
        engine.move(part=0.0)

    try:
        yield settle
    finally:
        state = engine.ready().state
        status = engine.status
        state.dissipated = before.dissipated
        state.supplied = before.supplied
        state.impact_count = 0
        status.energy_before_edits = before.total if started else None
        engine.is_noted = False
        status.starting_energy = status.starting_energy if started else None


def settle_after(change: Callable[[], object], entity: Entity) -> None:
    """Make a change to a body or a link, and show at once what its joints make of it."""
    if not entity.alive or not joints_at(entity):
        change()
        return
    with as_one_edit(world_of(entity)) as settle:
        change()
        settle()
