"""Putting bodies back where their contacts want them: after drift, or from a start in overlap."""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Flags, Hook, Record, call, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, clear, copy_into, row
from newtonia.core.plan.checkpoint import Checkpoint, remember
from newtonia.core.plan.rigid_body import is_spinning, kinetic_energy, update_angular_velocity
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import gap_tolerance
from newtonia.systems.contacts.exact.coulomb import solve
from newtonia.systems.contacts.exact.impacts import CHANGED, FAILED, UNCHANGED
from newtonia.systems.contacts.exact.lasting import Lasting
from newtonia.systems.contacts.exact.linear import response, solve_as_held
from newtonia.systems.contacts.exact.problem import DRIVEN, Problem, assemble, include, kick
from newtonia.systems.contacts.geometry.features import Features
from newtonia.systems.contacts.tolerances import INSTANT, LOCKED, LOWEST_BOUNCE, MISFIT, SLIP

HELD_INSIDE = (
    "The joints hold {a} inside {b}, so the two cannot be moved apart. Lengthen or move the link, "
    "or make a shape smaller. Two bodies that one Pivot joins may overlap."
)


class Mending(Record):
    rough: Problem  # for velocities
    smooth: Problem  # for positions, which friction does not resist
    before: Checkpoint
    potential: Hook
    jointed: Flags
    rejoin: Hook = Record.blank()
    jolt: float = 0.0  # with joints: beyond this many times the noise, a speed is no mere drift
    after_crowd: bool = False  # any overlap is the sag that the crowd's solver allows


@kernel
def displace(mending: Mending, state: State) -> None:
    """Apply λ as a displacement: kick the bodies from rest, and let them move for unit time."""
    before = mending.before
    remember(before, state)
    clear(state.velocity)
    clear(state.angular_velocity)
    clear(state.angular_momentum)
    kick(mending.smooth, state)
    for i in mending.smooth.bodies.movers:
        add_to(state.position, i, row(state.velocity, i))
        if is_spinning(state, i):
            turn(state.orientation, i, row(state.angular_velocity, i))
    copy_into(state.velocity, before.velocity)
    copy_into(state.angular_momentum, before.angular_momentum)
    for i in range(len(state.spins)):
        if state.spins[i]:
            update_angular_velocity(state, i)


@kernel
def measure_drift(mending: Mending, state: State, lasting: Lasting) -> float:
    """Aim at stopping each held row that should be at rest, and give the fastest one's speed."""
    held, rough, fastest = lasting.problem, mending.rough, 0.0
    assemble(rough, state, lasting.features, 0.0)
    for r in range(held.count * held.stride):
        offset = r % held.stride
        block = r - (offset + 1) % 2 if offset else r
        rough.target[r] = rough.speed[r]
        rough.limit[r] = 0.0 if lasting.mode[block] == DRIVEN else held.limit[r]
        if offset == 0 or rough.limit[block] > 0.0:
            fastest = max(fastest, abs(rough.speed[r]))
    return fastest


@kernel
def any_slip_reversed(problem: Problem, lasting: Lasting) -> bool:
    heading, speed, found = lasting.heading, problem.speed, False
    for r in range(problem.count * problem.stride):
        if lasting.mode[r] == DRIVEN:
            along = heading[r] * speed[r] + heading[r + 1] * speed[r + 1]
            found |= along > SLIP * problem.bodies.noise
    return found


@kernel
def tighten(mending: Mending, state: State, lasting: Lasting, after_flight: bool) -> bool:
    """Take the drift out of the held contacts: their gaps, rates, and any slip while stuck.

    After a flight it gives False, and does nothing, if a rope has jerked one of them. Before a
    flight it gives False if it ended a rebound, and that reversed some slip.
    """
    held, features, rough, smooth = lasting.problem, lasting.features, mending.rough, mending.smooth
    bodies, gapes = held.bodies, False
    rough.count = smooth.count = 0
    for c in range(held.count):
        include(rough, features, held.feature[c])
        include(smooth, features, held.feature[c])
    drift = measure_drift(mending, state, lasting)
    if after_flight and mending.jolt and drift > mending.jolt * bodies.noise:
        return False
    for c in range(held.count):
        a, b, point = held.who[c, 0], held.who[c, 1], row(features.point, held.feature[c])
        smooth.target[c] = rough.gap[c]
        gapes |= abs(rough.gap[c]) > gap_tolerance(bodies, state, a, b, point) / 2
    if gapes:
        assemble(smooth, state, features, 0.0)
        solve_as_held(smooth)
        displace(mending, state)
        drift = measure_drift(mending, state, lasting)
    if drift > bodies.noise / 4:
        before = kinetic_energy(state)
        solve_as_held(rough)
        kick(rough, state)
        state.dissipated += max(0.0, before - kinetic_energy(state))
        if not after_flight and drift > SLIP / 8 * bodies.noise:
            measure_drift(mending, state, lasting)
            return not any_slip_reversed(rough, lasting)
    return True


@kernel
def unjam(mending: Mending, state: State, lasting: Lasting) -> bool:
    """Where no forces obey the laws, friction has wedged the bodies, as in Painlevé's paradox.

    Then an impulse stops the slip at once: the one that gets them through the next instant.
    """
    held, rough = lasting.problem, mending.rough
    rough.count, rough.floor = 0, 0.0
    for c in range(held.count):
        include(rough, lasting.features, held.feature[c])
    assemble(rough, state, lasting.features, 0.0)
    for r in range(held.count * held.stride):
        rough.target[r] = rough.speed[r] + INSTANT * state.dt * held.target[r]
    if not solve(rough):
        return False
    before = kinetic_energy(state)
    kick(rough, state)
    lost = before - kinetic_energy(state)
    state.dissipated += lost
    return lost > 0.0


@kernel
def require_way_out(mending: Mending, state: State) -> None:
    """If pushes λ that should part the bodies move nothing, so that λ · A λ = 0, they are locked.
    Joints that lock an overlap would fight it for ever, and gain energy by it."""
    smooth, size, worst = mending.smooth, mending.smooth.bodies.size, 0
    moved = unhindered = 0.0
    for c in range(smooth.count):
        moved += smooth.force[c] * (response(smooth, c) - smooth.target[c])
        unhindered += smooth.weight[c] * smooth.force[c] ** 2
        if smooth.force[c] * smooth.gap[c] < smooth.force[worst] * smooth.gap[worst]:
            worst = c
    a, b = smooth.who[worst, 0], smooth.who[worst, 1]
    jointed = mending.jointed[a] or (b >= 0 and mending.jointed[b])
    deep = -smooth.gap[worst] > MISFIT * min(size[a], size[b])
    if jointed and deep and abs(moved) < LOCKED * unhindered:
        state.culprit, state.other = a, b
        raise Fault(HELD_INSIDE)


@kernel
def separate(mending: Mending, state: State, features: Features) -> int:
    """Move overlapping bodies apart, as little as will do, and leave their velocities alone."""
    smooth, bodies, deepest, fits = mending.smooth, mending.smooth.bodies, 0.0, True
    smooth.count = 0
    for k in range(features.count):
        if features.touching[k]:
            fits &= include(smooth, features, k)
            a, b, point = features.who[k, 0], features.who[k, 1], row(features.point, k)
            tolerance = gap_tolerance(bodies, state, a, b, point)
            if -features.gap[k] > tolerance:
                deepest = max(deepest, -features.gap[k] / tolerance)
    if deepest == 0.0:
        return UNCHANGED
    assemble(smooth, state, features, 0.0)
    for c in range(smooth.count):
        smooth.target[c] = smooth.gap[c]
    solved = fits and solve(smooth)
    if fits and not mending.after_crowd:
        require_way_out(mending, state)
    if not solved:
        return FAILED
    if deepest <= LOWEST_BOUNCE:  # mere drift, whose energy is rounding
        displace(mending, state)
        return CHANGED
    before = call(mending.potential, state) + kinetic_energy(state)
    displace(mending, state)
    gained = call(mending.potential, state) + kinetic_energy(state) - before
    gained += call(mending.rejoin, state)
    if mending.after_crowd:
        state.dissipated -= gained
    else:
        state.supplied += gained
    return CHANGED
