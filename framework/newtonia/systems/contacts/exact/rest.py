"""A scene in a uniform field that has come wholly to rest stays so, bit for bit and at no cost."""

from newtonia.core.jit import Floats, Record, kernel
from newtonia.core.numerics.vectors import clear, row
from newtonia.core.plan.checkpoint import Checkpoint, remember
from newtonia.core.plan.state import State, tick
from newtonia.systems.contacts.bodies import Bodies, extent
from newtonia.systems.contacts.exact.touch import accelerations_of, spin_of
from newtonia.systems.contacts.tolerances import SLIP


class Rest(Record):
    """It only saves finding the same answer again, so it is not history."""

    bodies: Bodies
    still: Checkpoint
    asleep: bool = False


@kernel
def fall_asleep(rest: Rest, state: State, left: float) -> bool:
    """If every velocity and acceleration is only rounding, stop them all and let the time pass."""
    bodies = rest.bodies
    for i in range(len(state.position)):
        linear, angular = accelerations_of(state, i)
        speed = extent(row(state.velocity, i)) + state.dt * extent(linear)
        spin = extent(spin_of(state, i)) + state.dt * extent(angular)
        if speed + spin * bodies.bound[i] > SLIP * bodies.noise or (spin and not bodies.bound[i]):
            return False
    clear(state.velocity)
    for i in range(len(state.spins)):
        if state.spins[i]:
            clear(state.angular_velocity[i])
            clear(state.angular_momentum[i])
    remember(rest.still, state)
    rest.asleep = True
    tick(state, left)
    return True


@kernel(inline=True)
def are_equal(first: Floats, second: Floats) -> bool:
    equal, one, other = True, first.flat, second.flat
    for k in range(first.size):
        equal &= one[k] == other[k]
    return equal


@kernel
def sleeps_through(rest: Rest, state: State, h: float) -> bool:
    still = rest.still
    rest.asleep = (
        rest.asleep
        and are_equal(state.position, still.position)
        and are_equal(state.velocity, still.velocity)
        and are_equal(state.orientation, still.orientation)
        and are_equal(state.angular_momentum, still.angular_momentum)
    )
    if rest.asleep:
        tick(state, h)
    return rest.asleep
