"""A world in words."""

from typing import TYPE_CHECKING, Any

from newtonia.core.plan.plan import Plan
from newtonia.core.plan.system_checks import is_rule
from newtonia.core.world.system import Stage

if TYPE_CHECKING:
    from newtonia.core.world.world import World

NAMES_SHOWN = 4


def describe(world: "World") -> str:
    plan = world._engine.ready()
    chosen = "as given" if world._engine.status.fixed_dt else "chosen from the scene"
    lines = [
        f"World of {count(len(plan.state.ids))} at time {world.time:g}",
        f"step: dt = {world.dt:g}, {chosen}",
    ]
    for stage in Stage:
        systems = [system for system in world._systems if stage in stages_of(system)]
        if systems:
            lines += [f"{stage.name.lower()}:", *(f"  {line(s, plan)}" for s in systems)]
    return "\n".join(lines)


def stages_of(system: Any) -> set[Stage]:
    return {getattr(system, "_stage", Stage.RULES), *([Stage.RULES] if is_rule(system) else [])}


def count(number: int) -> str:
    return f"{number:,} {'entity' if number == 1 else 'entities'}"


def line(system: Any, plan: Plan) -> str:
    plain = repr(system).startswith("<") or Stage.DRAWING in stages_of(system)
    text = type(system).__name__ if plain else repr(system)
    if (rows := plan.subjects.get(id(system))) is not None:
        names = [str(plan.entity(row)).removeprefix("entity ") for row in rows[:NAMES_SHOWN]]
        names += ["..."] * (len(rows) > NAMES_SHOWN)
        text += f" acts on {count(len(rows))}" + (f" ({', '.join(names)})" if names else "")
    return text + (f"; {plan.notes[id(system)]}" if id(system) in plan.notes else "")
