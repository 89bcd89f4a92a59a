"""`world.describe()`: a text that lists a world's step, its systems and what each acts on."""

from typing import Any

from newtonia.core.plan.base_system import is_rule, stage_of
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.run.simulation import Simulation

NAMES_SHOWN = 4


def describe(simulation: Simulation) -> str:
    engine = simulation.engine
    plan = engine.ready()
    chosen = "as given" if engine.status.fixed_dt else "chosen from the scene"
    lines = [
        f"World of {count(len(simulation.store.entities))} at time {engine.time:g}",
        f"step: dt = {engine.dt:g}, {chosen}",
    ]
    for stage in Stage:
        systems = [system for system in simulation.systems if stage in stages_of(system)]
        if systems:
            lines += [f"{stage.name.lower()}:", *(f"  {line(s, plan)}" for s in systems)]
    if approximation := plan.approximation():
        lines.append(approximation)
    return "\n".join(lines)


def stages_of(system: Any) -> set[Stage]:
    return {stage_of(system), *([Stage.RULES] if is_rule(system) else [])}


def count(number: int) -> str:
    return f"{number:,} {'entity' if number == 1 else 'entities'}"


def line(system: Any, plan: Plan) -> str:
    plain = repr(system).startswith("<") or Stage.DRAWING in stages_of(system)
    text = type(system).__name__ if plain else repr(system)
    if id(system) in plan.subjects:
        rows = plan.subjects[id(system)].nonzero()[0]
        names = [str(plan.entity(row)).removeprefix("entity ") for row in rows[:NAMES_SHOWN]]
        names += ["..."] * (len(rows) > NAMES_SHOWN)
        text += f" acts on {count(len(rows))}" + (f" ({', '.join(names)})" if names else "")
    return text + (f"; {plan.notes[id(system)]}" if id(system) in plan.notes else "")
