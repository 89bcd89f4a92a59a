"""Building the kernels' `State` on a world's columns, and updating it after an edit."""

import numpy as np

from newtonia.core.ecs.spec import ROLES
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Flags, Table, kernel
from newtonia.core.numerics.quaternions import COLUMNS
from newtonia.core.numerics.vectors import norm, put, row
from newtonia.core.plan.rigid_body import inertia_times, inverse_inertia_times
from newtonia.core.plan.state import IMPACT_COLUMNS, State, is_driven

MOTION_ROLES = ("position", "velocity", "orientation", "angular_velocity")
TENSOR_ENTRIES = [[0, 3, 4], [3, 1, 5], [4, 5, 2]]  # of xx, yy, zz, xy, xz, yz


def column(store: Store, role: str, width: int) -> Table:
    return store.column(ROLES[role]) if role in ROLES else np.zeros((store.columns.count, width))


def is_held(store: Store) -> Flags:
    """For each row, whether it is Fixed or Driven, so that no force moves it."""
    return store.role_mask("fixed") | store.role_mask("driven")


def build_state(store: Store) -> State:
    moves = store.role_mask("position") & store.role_mask("velocity") & ~is_held(store)
    mass = column(store, "mass", 1)[:, 0]
    state = State(
        ids=store.columns.ids[: len(moves)].copy(),
        position=column(store, "position", 3),
        velocity=column(store, "velocity", 3),
        acceleration=np.zeros((len(moves), 3)),
        mass=mass,
        inverse_mass=np.zeros(len(mass)),
        moves=moves,
        still=np.flatnonzero(~moves),
        impacts=np.zeros((0, IMPACT_COLUMNS)),
        failed_force=-1,
        torqued=np.zeros(len(moves), np.bool_),
        twisted=np.zeros(len(moves), np.bool_),
        selected=np.arange(len(moves)),
        selected_count=len(moves),
    )
    invert_masses(state)
    state.drive.known_until = np.inf
    if (driven := store.role_mask("driven")).any():
        state.drive.driven = driven
        state.drive.acceleration, state.drive.angular_acceleration = np.zeros((2, len(moves), 3))
        state.drive.top_speed, state.drive.top_spin = np.zeros((2, len(moves)))
        state.drive.on_parabola = np.zeros(len(moves), np.bool_)
    if store.role_mask("orientation").any() or store.role_mask("inertia").any():
        add_orientations(state, store)
    return state


def invert_masses(state: State) -> None:
    np.divide(1.0, state.mass, out=state.inverse_mass, where=state.moves & (state.mass > 0))


def add_orientations(state: State, store: Store) -> None:
    count = len(state.ids)
    if len(state.orientation) == count:
        return
    state.orientation = column(store, "orientation", COLUMNS)
    state.orientation[~store.role_mask("orientation"), :4] = 1, 0, 0, 0
    state.angular_velocity = column(store, "angular_velocity", 3)
    state.angular_momentum, state.torque = np.zeros((2, count, 3))
    state.inertia = column(store, "inertia", 6)[:, TENSOR_ENTRIES]
    state.inverse_inertia = np.zeros((count, 3, 3))
    state.spins = np.zeros(count, np.bool_)
    state.selected_turning = np.zeros(count, np.int64)


def apply_edits(state: State, store: Store) -> None:
    """Bring what follows from the motion columns up to date, after Python has written to them."""
    fixed = store.role_mask("fixed")
    state.velocity[fixed] = 0.0
    if len(state.orientation):
        state.angular_velocity[fixed] = 0.0
        update_angular_momenta(state)
    state.fresh = False


@kernel
def update_angular_momenta(state: State) -> None:
    """L = I ω for each body whose ω was changed. The others keep their L to the last bit."""
    for i in range(len(state.angular_momentum)):
        omega = row(state.angular_velocity, i)
        implied = inverse_inertia_times(state, i, row(state.angular_momentum, i))
        if (not state.spins[i] or norm(omega - implied) > 0.0) and not is_driven(state, i):
            put(state.angular_momentum, i, inertia_times(state, i, omega))
