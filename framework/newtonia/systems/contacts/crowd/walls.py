"""Keeping a crowd inside its walls."""

from newtonia.core.jit import Hook, Record, Vec, call, kernel
from newtonia.core.numerics.quaternions import to_body
from newtonia.core.numerics.vectors import add_to, dot, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies, clearance, gap_tolerance, is_outline, room_of


class Room(Record):
    bodies: Bodies
    potential: Hook


@kernel(inline=True)
def way_back_in(bodies: Bodies, state: State, i: int) -> Vec:
    """The shortest move that puts a body inside all the walls."""
    move, here = Vec(0.0, 0.0, 0.0), row(state.position, i)
    for wall in range(-len(bodies.wall_offset), 0):
        normal = row(bodies.wall_normal, wall)
        height = dot(normal, here) - bodies.wall_offset[wall]
        if height < bodies.bound[i] and state.moves[i]:
            reach = bodies.radius[i]
            if is_outline(bodies, i):
                local, reach = to_body(state.orientation, i, normal), -bodies.bound[i]
                for k in range(bodies.first[i], bodies.first[i + 1]):
                    reach = max(reach, -dot(local, row(bodies.corner, k)))
            if reach - height > gap_tolerance(bodies, state, i, wall, here):
                move += (reach - height) * normal
    return move


@kernel
def confine(room: Room, state: State, _: float) -> None:
    """Move in whatever was put outside. The energy that this takes counts as supplied."""
    before, moved = 0.0, False
    corners, x, bound = room_of(room.bodies), state.position, room.bodies.bound
    for i in room.bodies.movers:
        if clearance(corners, row(x, i)) >= bound[i]:
            continue
        move = way_back_in(room.bodies, state, i)
        if dot(move, move) > 0.0:
            if not moved:
                before, moved, state.fresh = call(room.potential, state), True, False
            add_to(state.position, i, move)
    if moved:
        state.supplied += call(room.potential, state) - before
