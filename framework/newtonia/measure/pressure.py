"""The pressure in a periodic box, by the virial theorem: p V d = Σ m v² + Σ r · F."""

import math

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.numerics.images import lengths_of
from newtonia.core.world.access import require_world, simulation_of
from newtonia.core.world.world import World


def pressure(world: World) -> float:
    """From the motion about the centre of mass, and the pair forces and springs as they now are.

    If two axes wrap it is a force per length. Impacts are not in it, since they take no time.
    """
    engine = simulation_of(require_world(world, "pressure")).engine
    plan = engine.evaluate_forces()
    state = plan.state
    lengths = np.array(lengths_of(state.cell))
    places = state.position[state.moves]
    if not lengths.any() or (len(places) and np.ptp(places[:, lengths == 0], axis=0).any()):
        raise SceneError(
            "pressure needs a volume, so space must wrap on each axis along which the bodies are "
            "spread. Add Periodic(left=0, right=10, bottom=0, top=10), say."
        )
    mass = state.mass * state.moves
    velocity = state.velocity - mass @ state.velocity / (mass.sum() or 1.0)
    with engine.evaluation(plan):
        virial = math.fsum(find() for find in plan.virials)
    motion = mass @ (velocity**2).sum(axis=1)
    return float((motion + virial) / (np.count_nonzero(lengths) * lengths[lengths > 0].prod()))
