"""The energy account and the momenta of a whole world."""

import attrs
import numpy as np

from newtonia.core.jit import Floats
from newtonia.core.world.access import require_world, simulation_of
from newtonia.core.world.world import World


@attrs.frozen
class Energy:
    """Every entry is booked where it arises, so `error` is a real check on the simulation."""

    kinetic: float
    potential: float
    total: float
    dissipated: float  # by drag, friction, damping, impacts and merges
    supplied: float  # by other forces, changing potentials, edits, spawns and removals
    error: float  # total + dissipated − supplied − the starting total


def energy(world: World) -> Energy:
    """The world's energy now, and the account of where it came from and went."""
    engine = simulation_of(require_world(world, "energy")).engine
    plan, status = engine.ready(), engine.status
    kinetic, potential = engine.energies(plan)
    total, dissipated, supplied = kinetic + potential, plan.state.dissipated, plan.state.supplied
    if status.energy_before_edits is not None:
        supplied += total - status.energy_before_edits
    start = total if status.starting_energy is None else status.starting_energy
    error = total + dissipated - supplied - start
    return Energy(kinetic, potential, total, dissipated, supplied, error)


def momentum(world: World) -> Floats:
    """Σ m v, as a 3-vector."""
    state = simulation_of(require_world(world, "momentum")).engine.ready().state
    total: Floats = (state.mass[:, None] * state.velocity).sum(axis=0)
    return total


def angular_momentum(world: World) -> Floats:
    """Σ r × m v + Σ I ω about the origin, as a 3-vector."""
    state = simulation_of(require_world(world, "angular_momentum")).engine.ready().state
    orbital = np.cross(state.position, state.mass[:, None] * state.velocity)[state.moves]
    total: Floats = orbital.sum(axis=0) + state.angular_momentum.sum(axis=0)
    return total
