"""The separate forces on one body, for its free-body diagram."""

from newtonia.core.ecs.entity import Entity, owner_of
from newtonia.core.jit import Floats, call
from newtonia.core.world.access import simulation_of


def forces_on(body: Entity) -> list[tuple[str, Floats]]:
    """(name, force) for each force, joint and contact. A test particle counts as unit mass."""
    engine = simulation_of(owner_of(body)).engine
    plan = engine.evaluate_forces()
    state, row = plan.state, plan.row(body)
    if not state.moves[row]:
        return []
    with engine.evaluation(plan):
        reactions = [found for reaction in plan.reactions for found in reaction(row)]
        state.fresh, forces = False, []
        for name, push, _ in plan.forces:
            state.acceleration[row] = 0.0
            call(push, state)
            forces.append((name, state.acceleration[row] * (state.mass[row] or 1.0)))
    state.failed_force = -1
    return [(name, force) for name, force in forces + reactions if force.any()]
