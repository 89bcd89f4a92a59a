"""Surfaces that move whatever pushes them: those of driven bodies, and conveyors' belts."""

from newtonia.core.jit import Floats, Vec, kernel
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import cross, norm
from newtonia.core.plan.state import State, is_driven


@kernel(inline=True)
def surface_moves(belt_speed: Floats, state: State, i: int) -> bool:
    return is_driven(state, i) or (i >= 0 and len(belt_speed) > 0 and belt_speed[i] != 0.0)


@kernel(inline=True)
def belt_velocity(belt_speed: Floats, state: State, i: int, outward: Vec) -> Vec:
    """Clockwise about the body's own z."""
    if i < 0 or len(belt_speed) == 0 or belt_speed[i] == 0.0:
        return Vec(0.0, 0.0, 0.0)
    along = cross(outward, to_world(state.orientation, i, Vec(0.0, 0.0, 1.0)))
    return along * (belt_speed[i] / norm(along)) if norm(along) > 0.0 else along
