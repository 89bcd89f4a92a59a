"""Building the kernels' `State` on a world's columns, and updating it after an edit."""

import numpy as np

from newtonia.core.ecs.spec import ROLES
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Flags, Record, Table, Vec, kernel
from newtonia.core.numerics.quaternions import COLUMNS
from newtonia.core.numerics.vectors import extent, norm, put, row
from newtonia.core.plan.rigid_body import inertia_times, inverse_inertia_times
from newtonia.core.plan.state import IMPACT_COLUMNS, State, is_driven, stale_rows

MOTION_ROLES = ("position", "velocity", "orientation", "angular_velocity")
TENSOR_ENTRIES = [[0, 3, 4], [3, 1, 5], [4, 5, 2]]  # of xx, yy, zz, xy, xz, yz


class Matter(Record):
    """What the state is derived from, besides its own columns."""

    fixed: Flags
    oriented: Flags = Record.blank()
    inertia: Table = Record.blank()
    thickened: Flags = Record.blank()  # a joint has changed its tensor


def column(store: Store, role: str, width: int) -> Table:
    return store.column(ROLES[role]) if role in ROLES else np.zeros((store.columns.count, width))


def is_held(store: Store) -> Flags:
    """For each row, whether it is Fixed or Driven, so that no force moves it."""
    return store.role_mask("fixed") | store.role_mask("driven")


def build_state(store: Store) -> State:
    moves = store.role_mask("position") & store.role_mask("velocity") & ~is_held(store)
    count = len(moves)
    state = State(
        is_roomy=store.columns.is_roomy,
        ids=store.columns.ids[:count],
        stale=np.arange(count),
        stale_count=count,
        position=column(store, "position", 3),
        velocity=column(store, "velocity", 3),
        acceleration=np.zeros((count, 3)),
        mass=column(store, "mass", 1)[:, 0],
        inverse_mass=np.zeros(count),
        moves=moves,
        impacts=np.zeros((0, IMPACT_COLUMNS)),
        failed_force=-1,
        torqued=np.zeros(count, np.bool_),
        twisted=np.zeros(count, np.bool_),
        selected=np.arange(count),
        selected_count=count,
    )
    state.drive.known_until = np.inf
    if (driven := store.role_mask("driven")).any():
        state.drive.driven = driven
        state.drive.acceleration, state.drive.angular_acceleration = np.zeros((2, count, 3))
        state.drive.top_speed, state.drive.top_spin = np.zeros((2, count))
        state.drive.on_parabola = np.zeros(count, np.bool_)
    return state


def add_orientations(state: State, matter: Matter, store: Store) -> None:
    count = len(state.ids)
    state.orientation = column(store, "orientation", COLUMNS)
    state.angular_velocity = column(store, "angular_velocity", 3)
    state.angular_momentum, state.torque = np.zeros((2, count, 3))
    state.inertia, state.inverse_inertia = np.zeros((2, count, 3, 3))
    state.spins = np.zeros(count, np.bool_)
    state.selected_turning = np.zeros(count, np.int64)
    matter.oriented = store.role_mask("orientation")
    matter.inertia = column(store, "inertia", 6)
    matter.thickened = np.zeros(count, np.bool_)


@kernel
def derive_masses(_: Matter, state: State) -> None:
    state.selected_count = len(state.selected)
    for i in stale_rows(state):
        has_mass = state.moves[i] and state.mass[i] > 0.0
        state.inverse_mass[i] = 1.0 / state.mass[i] if has_mass else 0.0


@kernel
def derive_tensors(matter: Matter, state: State) -> None:
    state.turning_count = len(state.turning)
    for k, i in enumerate(state.turning):
        state.selected_turning[k] = i
    for i in stale_rows(state):
        if not matter.oriented[i]:
            state.orientation[i, 0] = 1.0
        if not matter.thickened[i]:
            entries = matter.inertia[i]
            put(state.inertia[i], 0, Vec(entries[0], entries[3], entries[4]))
            put(state.inertia[i], 1, Vec(entries[3], entries[1], entries[5]))
            put(state.inertia[i], 2, Vec(entries[4], entries[5], entries[2]))


@kernel
def take_in_motion(matter: Matter, state: State, known_id: int) -> int:
    """After Python has written to its columns. Gives a row that was Fixed and yet moving, among
    those with later ids; or -1."""
    culprit = -1
    for i in state.still:
        if matter.fixed[i] and stop(state, i) and state.ids[i] > known_id and culprit < 0:
            culprit = i
    update_angular_momenta(state)
    state.stale_count = 0
    state.fresh = False
    return culprit


@kernel(inline=True)
def stop(state: State, i: int) -> bool:
    """Gives whether it was moving."""
    speed = extent(row(state.velocity, i))
    put(state.velocity, i, Vec(0.0, 0.0, 0.0))
    if len(state.orientation):
        speed += extent(row(state.angular_velocity, i))
        put(state.angular_velocity, i, Vec(0.0, 0.0, 0.0))
    return speed > 0.0


@kernel
def update_angular_momenta(state: State) -> None:
    """L = I ω for each body whose ω was changed. The others keep their L to the last bit."""
    for i in range(len(state.angular_momentum)):
        omega = row(state.angular_velocity, i)
        momentum = row(state.angular_momentum, i)
        if is_driven(state, i) or extent(omega) + extent(momentum) == 0.0:
            continue
        if not state.spins[i] or norm(omega - inverse_inertia_times(state, i, momentum)) > 0.0:
            put(state.angular_momentum, i, inertia_times(state, i, omega))
