"""`State`: the positions, velocities and other arrays that kernels act on."""

from newtonia.core.base.tolerances import CLOCK_SLACK
from newtonia.core.jit import (
    Flags,
    Floats,
    Hook,
    Ints,
    Matrices,
    Orientations,
    Record,
    Table,
    Vec,
    Vectors,
    call,
    kernel,
    reserve,
)
from newtonia.core.numerics.images import Cell, laps, nearest_image
from newtonia.core.numerics.vectors import clear, put, row, unsigned
from newtonia.core.plan.drive import Drive

IMPACT_COLUMNS = 11  # time, a, b, point, normal, impulse, speed


class State(Record):
    """A world as kernels see it: one row per entity, in spawn order.

    Position, velocity, mass, orientation and angular velocity are the components' own columns.
    """

    time: float = 0.0
    dt: float = 0.0  # the world's whole step; a stage may be asked to advance by less
    haste: float = 0.0  # this and the next are as in `step_size.Step`
    is_damped: bool = False
    glance: float = 0.0  # nothing that lasts this long may be missed
    is_ahead: bool = False  # a stride is on trial that runs past the step's end
    step_end: float = 0.0  # the time at which the present step will end
    length: float = 0.0  # a typical distance from the origin, which sets the size of rounding
    edits: int = 0  # goes up whenever Python changes the motion, so that caches can notice
    ids: Ints = Record.blank()  # rising; unlike its row, an entity's id never changes
    is_roomy: bool = False  # some rows may be vacant, as in `ecs/columns.py`
    stale: Ints = Record.blank()  # the rows whose components have been edited: see `upkeep.py`
    stale_count: int = 0

    position: Vectors = Record.blank()
    velocity: Vectors = Record.blank()  # zero for a placed body that does not move
    mass: Floats = Record.blank()  # zero for a test particle
    inverse_mass: Floats = Record.blank()  # zero unless the row moves and has a mass
    moves: Flags = Record.blank()  # has Position and Velocity, and is not Fixed or Driven
    still: Ints = Record.blank()  # the rows that do not move

    # These have no rows at all until an entity has an Orientation or `Plan.orient` is called.
    orientation: Orientations = Record.blank()  # (1, 0, 0, 0) where there is none
    angular_velocity: Vectors = Record.blank()  # follows from the angular momentum, if it spins
    angular_momentum: Vectors = Record.blank()  # about the body's centre, in the world frame
    inertia: Matrices = Record.blank()  # in the body frame
    inverse_inertia: Matrices = Record.blank()  # zero unless the row spins
    spins: Flags = Record.blank()  # has Inertia, is not Fixed or Driven, and a system turns it
    turning: Ints = Record.blank()  # the spinning rows under torque: the integrator turns these

    torqued: Flags = Record.blank()  # a force may twist the row
    twisted: Flags = Record.blank()  # a contact or joint may

    drive: Drive = Record.blank()
    cell: Cell = Record.blank()

    # Other numbers of components that change within a step.
    quantities: Floats = Record.blank()  # those that a `Rate` governs
    quantity_rates: Floats = Record.blank()  # found with the accelerations
    memory: Floats = Record.blank()  # what links remember, such as the length that a winch has left
    memory_owner: Ints = Record.blank()  # a body that each goes with
    publish: Hook = Record.blank()  # writes both kinds into their components

    # The rows that are being advanced: all of them, except within the constraint solver.
    partial: bool = False
    constrained: bool = False  # contacts and joints add their forces
    selected: Ints = Record.blank()
    selected_count: int = 0
    selected_turning: Ints = Record.blank()
    turning_count: int = 0

    # What `accelerate` finds. Each force adds its share, which must follow from the state alone.
    forces: Hook = Record.blank()
    acceleration: Vectors = Record.blank()
    torque: Vectors = Record.blank()
    dissipation: float = 0.0  # power lost to drag and damping
    supply: float = 0.0  # power from forces with no potential, and from changing potentials
    powers: Hook = Record.blank()  # adds F·v to those two, for forces that have kept their F
    other_dissipation: float = 0.0  # those two before `powers` has run
    other_supply: float = 0.0
    fresh: bool = False  # all these still fit the bodies: whoever moves one must clear it
    uses_velocity: bool = False  # some force depends on velocity

    # The energy account, and the integrator's guess at its next inner step (zero for none).
    dissipated: float = 0.0
    supplied: float = 0.0
    inner_step: float = 0.0
    finest_stride: float = (
        0.0  # the shortest that error control has asked for, since `until` looked
    )

    # News for Python.
    reports_impacts: bool = False
    impacts: Table = Record.blank()
    impact_count: int = 0
    wants_python: bool = False  # end the compiled loop after this step, for `Plan.after_step`
    culprit: int = 0  # the rows that a `Fault` names as {a} and {b}
    other: int = 0
    failed_force: int = 0  # a force that gave NaN or infinity for the culprit, or -1


@kernel(inline=True)
def selected_rows(state: State) -> Ints:
    return state.selected[: state.selected_count]


@kernel(inline=True)
def stale_rows(state: State) -> Ints:
    return state.stale[: state.stale_count]


@kernel(inline=True)
def turning_rows(state: State) -> Ints:
    return state.selected_turning[: state.turning_count]


@kernel(inline=True)
def accelerate(state: State) -> None:
    """Find the accelerations, torques and power at the state's time, positions and velocities."""
    find_forces(state)
    update_power(state)


@kernel(inline=True)
def find_forces(state: State) -> None:
    call(state.drive.follow, state)
    if len(state.quantities):
        call(state.publish, state)
        clear(state.quantity_rates)
    if state.partial:
        for i in selected_rows(state):
            put(state.acceleration, i, Vec(0.0, 0.0, 0.0))
            if len(state.torque):
                put(state.torque, i, Vec(0.0, 0.0, 0.0))
    else:
        clear(state.acceleration)
        clear(state.torque)
    state.dissipation = 0.0
    state.supply = 0.0
    call(state.forces, state)
    for i in selected_rows(state) if state.partial else state.still:
        if not state.moves[i]:
            put(state.acceleration, i, Vec(0.0, 0.0, 0.0))
    state.other_dissipation = state.dissipation
    state.other_supply = state.supply
    state.fresh = True


@kernel(inline=True)
def update_power(state: State) -> None:
    """Find the power of the forces last found, at the present velocities."""
    state.dissipation = state.other_dissipation
    state.supply = state.other_supply
    call(state.powers, state)


@kernel(inline=True)
def time_ahead(state: State, h: float) -> float:
    """The time plus h, or the clock's own figure if only rounding lies between."""
    time = state.time + h
    return state.step_end if abs(time - state.step_end) <= CLOCK_SLACK * time else time


@kernel(inline=True)
def tick(state: State, h: float) -> None:
    state.time = time_ahead(state, h)
    call(state.drive.follow, state)


@kernel(inline=True)
def set_time(state: State, time: float) -> None:
    """For going back or forth within a step. The driven bodies go along."""
    state.time = time
    call(state.drive.follow, state)


@kernel(inline=True)
def is_driven(state: State, i: int) -> bool:
    return len(state.drive.driven) > 0 and i >= 0 and bool(state.drive.driven[i])


@kernel
def report_impact(
    state: State, time: float, a: int, b: int, point: Vec, normal: Vec, impulse: float, speed: float
) -> None:
    """Note an `Impact` between two rows; b is -1 for a wall. The normal points from b to a."""
    if not state.reports_impacts:
        return
    k = state.impact_count
    reserve(state, "impacts", k + 1)
    impacts = state.impacts
    impacts[k, 0] = time
    impacts[k, 1] = a
    impacts[k, 2] = b
    impacts[k, 3] = point.x
    impacts[k, 4] = point.y
    impacts[k, 5] = point.z
    impacts[k, 6] = normal.x
    impacts[k, 7] = normal.y
    impacts[k, 8] = normal.z
    impacts[k, 9] = impulse
    impacts[k, 10] = speed
    state.impact_count = k + 1


@kernel(inline=True)
def offset_from(state: State, a: int, b: int) -> Vec:
    """From the centre of b, or of its nearest image, to that of a."""
    apart = row(state.position, unsigned(a)) - row(state.position, unsigned(b))
    return nearest_image(state.cell, apart)


@kernel(inline=True)
def bring_near(state: State, a: int, b: int) -> Vec:
    """For a moment, move b to its image that is nearest to a. Hand the result to `put_back`."""
    if not state.cell.wraps or min(a, b) < 0:
        return Vec(0.0, 0.0, 0.0)
    place = row(state.position, b)
    put(state.position, b, place + laps(state.cell, row(state.position, a) - place))
    return place


@kernel(inline=True)
def put_back(state: State, a: int, b: int, place: Vec) -> None:
    if state.cell.wraps and min(a, b) >= 0:
        put(state.position, b, place)
