"""Restitution after a slice's sub-steps, which have only stopped each impact."""

from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import dot, put, row
from newtonia.core.plan.rigid_body import inertia_times, is_spinning
from newtonia.core.plan.state import State
from newtonia.systems.constraints.laws import rebound_impulse, time_to_close
from newtonia.systems.constraints.motion import angular_of, linear_of, set_motion
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.substeps.planar import apply_planar
from newtonia.systems.constraints.substeps.solver import Substeps, block_at, lane_at, outcome_of
from newtonia.systems.constraints.substeps.sweeps import correct_impulses, warm_start
from newtonia.systems.constraints.tolerances import REBOUND_SWEEPS


@kernel
def close_gaps(sub: Substeps) -> bool:
    """The last sweep only slows what would strike in the next sub-step. Half a bounce now and half
    then would all but cancel, so those count as touching. Gives whether there were any."""
    table, found = sub.rows.table, False
    for this in table[: sub.rows.count]:
        if min(this.blow * this.restitution, this.error, this.force) > 0.0:
            this.error, found = 0.0, True
    for c in sub.heap.table[: sub.heap.count]:
        if min(table[c.place].blow * table[c.place].restitution, c.gap, c.force[0]) > 0.0:
            c.gap, found = 0.0, True
    for note in sub.notes[: sub.note_count if sub.is_packed else 0]:
        if note.blow * note.restitution > 0.0:
            block, lane = block_at(sub, note.place), lane_at(note.place)
            if min(block.gap[lane], block.normal[lane]) > 0.0:
                block.gap[lane], found = 0.0, True
    return found


@kernel
def rebound(sub: Substeps, state: State, absorbed: float) -> float:
    """Send struck bodies off again, with no more energy than was absorbed. Gives what they got."""
    rows = sub.rows
    for i in bodies_of(rows):
        put(sub.before, i, linear_of(rows.motion[i]))
        put(sub.spin_before, i, angular_of(rows.motion[i]))
    set_impulses(sub, 1.0)
    supplied = supply_of_impulses(sub)
    warm_start(sub, 1.0)
    apply_planar(rows.motion, sub.packed)
    set_impulses(sub, 0.0)
    for _ in range(REBOUND_SWEEPS):
        correct_impulses(sub, state, 0.0)
    (linear, square), supplied = energy_of_kicks(sub, state), supplied + supply_of_impulses(sub)
    linear -= supplied
    share = min(1.0, time_to_close(absorbed, -linear, -square))
    state.supplied += share * supplied
    for i in bodies_of(rows):
        motion, v, omega = rows.motion[i], row(sub.before, i), row(sub.spin_before, i)
        set_motion(
            motion,
            v + share * (linear_of(motion) - v),
            omega + share * (angular_of(motion) - omega),
        )
    return share * (linear + 0.5 * share * square)


@kernel
def set_impulses(sub: Substeps, share: float) -> None:
    """Give each struck contact or stop this share of its rebound, and every other row nothing."""
    for this in sub.rows.table[: sub.rows.count]:
        this.force = 0.0
    for this in sub.rows.table[: sub.rows.joint_rows]:
        this.force = share * rebound_impulse(this.blow * this.impulse, this.restitution)
    for note in sub.notes[: sub.note_count]:
        impulse = share * rebound_impulse(note.blow * outcome_of(sub, note)[0], note.restitution)
        if sub.is_packed:
            c, lane = block_at(sub, note.place), lane_at(note.place)
            c.normal[lane], c.tangent[lane] = impulse, 0.0
        else:
            sub.rows.table[note.place].force = impulse


@kernel
def supply_of_impulses(sub: Substeps) -> float:
    """The work that motors and moving surfaces do in the rows' present impulses."""
    work = 0.0
    for this in sub.rows.table[: sub.rows.count if sub.rows.has_drives else 0]:
        work -= this.force * this.known_rate
    for surface in sub.surfaces[: sub.surface_count]:
        c, lane = block_at(sub, surface.place), lane_at(surface.place)
        work -= c.normal[lane] * surface.opening + c.tangent[lane] * surface.slip
    return work


@kernel(inline=True)
def energy_of_kicks(sub: Substeps, state: State) -> tuple[float, float]:
    """A share s of the changes of velocity adds the energy s · first + ½ s² · second."""
    linear = square = 0.0
    for i in bodies_of(sub.rows):
        motion, v, omega = sub.rows.motion[i], row(sub.before, i), row(sub.spin_before, i)
        change = linear_of(motion) - v
        linear += state.mass[i] * dot(v, change)
        square += state.mass[i] * dot(change, change)
        if is_spinning(state, i):
            change = angular_of(motion) - omega
            momentum = inertia_times(state, i, change)
            linear, square = linear + dot(omega, momentum), square + dot(change, momentum)
    return linear, square
