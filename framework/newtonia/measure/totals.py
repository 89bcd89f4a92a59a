"""The energy account and the momenta: of a whole world, of one body, or of several."""

import math
from collections.abc import Iterable
from typing import Any, NoReturn, overload

import attrs
import numpy as np

from newtonia.components.motion import Position, rotation_matrices
from newtonia.core.base.checks import vector
from newtonia.core.base.errors import SceneError, UnknownField
from newtonia.core.ecs.entity import Entity, owner_of
from newtonia.core.jit import Flags, Floats
from newtonia.core.plan.state import State
from newtonia.core.run.engine import Engine
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World

Bodies = Entity | Iterable[Entity]


@attrs.frozen
class Energy:
    """Every entry is booked where it arises, so `error` is a real check on the simulation."""

    kinetic: float
    potential: float
    total: float
    dissipated: float  # by drag, friction, damping, impacts and merges
    supplied: float  # by motors, other forces, changing potentials, edits, spawns and removals
    error: float  # total + dissipated − supplied − the starting total
    rotational: float = attrs.field(default=0.0, repr=False)  # the part of `kinetic` in spins

    @property
    def translational(self) -> float:
        """The kinetic energy that is not `rotational`."""
        return self.kinetic - self.rotational


@attrs.frozen
class BodyEnergy:
    """`potential` is what would go with these bodies: that of all the forces on them."""

    kinetic: float
    potential: float
    total: float
    translational: float
    rotational: float

    def __getattr__(self, name: str) -> NoReturn:
        raise UnknownField(
            f"A body's energy has no {name!r}. Only a whole world keeps an account of what is "
            "dissipated and supplied: read `energy(world)`."
        )


def chosen(subject: Any, call_name: str) -> tuple[Engine, Flags]:
    """The engine, and the rows that count. A world's totals leave out what is driven."""
    if isinstance(subject, World):
        engine = simulation_of(subject).engine
        state = engine.ready().state
        return engine, ~state.drive.driven if len(state.drive.driven) else np.ones_like(state.moves)
    several = np.iterable(subject) and not isinstance(subject, str)
    bodies = list(subject) if several else [subject]
    if not bodies or not all(isinstance(body, Entity) for body in bodies):
        raise SceneError(
            f"{call_name} takes a World, a body or a list of bodies, not {subject!r:.80}."
        )
    if any(owner_of(body) is not owner_of(bodies[0]) for body in bodies):
        raise SceneError(f"{call_name} cannot add up bodies from different worlds. Ask for each.")
    engine = simulation_of(owner_of(bodies[0])).engine
    plan = engine.ready()
    marked = np.zeros_like(plan.state.moves)
    marked[[plan.row(body) for body in bodies]] = True
    return engine, marked


def spins_of(state: State, marked: Flags) -> Floats:
    """I ω for each of these rows. The state keeps none for a driven body."""
    if not len(state.angular_momentum):
        return np.zeros((0, 3))
    spins = state.angular_momentum.copy()
    for i in np.flatnonzero(marked & state.drive.driven) if len(state.drive.driven) else ():
        turn = rotation_matrices(state.orientation[i : i + 1, :4])[0]
        spins[i] = turn @ state.inertia[i] @ turn.T @ state.angular_velocity[i]
    return spins[marked]


def rotational_energy(state: State, marked: Flags) -> float:
    spins = spins_of(state, marked)
    return float((spins * state.angular_velocity[marked]).sum()) / 2 if len(spins) else 0.0


@overload
def energy(world: World) -> Energy: ...
@overload
def energy(world: Bodies) -> BodyEnergy: ...
def energy(world: World | Bodies) -> Energy | BodyEnergy:
    """A world's energy now, with the account of where it came from and went; or some bodies'.

    `.error` is total + dissipated − supplied − the starting total. Give a body, or a list, in place
    of the world for their energy alone. `momentum` and `angular_momentum` take those too.
    """
    engine, marked = chosen(world, "energy")
    plan = engine.ready()
    state = plan.state
    rotational = rotational_energy(plan.state, marked)
    if not isinstance(world, World):
        translational = float(state.mass[marked] @ (state.velocity[marked] ** 2).sum(axis=1)) / 2
        with engine.evaluation(plan):
            potential = math.fsum(share(marked) for share in plan.potentials)
        kinetic = translational + rotational
        return BodyEnergy(kinetic, potential, kinetic + potential, translational, rotational)
    kinetic, potential, supplied, error = engine.account(plan)
    total = kinetic + potential
    return Energy(kinetic, potential, total, state.dissipated, supplied, error, rotational)


def momentum(world: World | Bodies) -> Floats:
    """Σ m v, as a 3-vector."""
    engine, marked = chosen(world, "momentum")
    state = engine.ready().state
    total: Floats = (state.mass[marked, None] * state.velocity[marked]).sum(axis=0)
    return total


def angular_momentum(world: World | Bodies, about: Any = (0, 0)) -> Floats:
    """Σ r × m v + Σ I ω, as a 3-vector. r is from `about`: a point, or a body's centre."""
    engine, marked = chosen(world, "angular_momentum")
    state = engine.ready().state
    centre = vector(about[Position] if isinstance(about, Entity) else about, "`about`")
    orbital = np.cross(state.position - centre, state.mass[:, None] * state.velocity)[marked]
    total: Floats = orbital.sum(axis=0) + spins_of(state, marked).sum(axis=0)
    return total
