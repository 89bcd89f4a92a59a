"""Putting bodies back inside the walls, when an edit has left them outside."""

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import to_body
from newtonia.core.numerics.vectors import row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, gap_tolerance, is_non_spherical
from newtonia.systems.collision.pieces import reach_along
from newtonia.systems.laws.wall_bounce import height_above


@kernel
def way_back_in(colliders: Colliders, state: State, i: int) -> Vec:
    """The shortest move that puts a body inside all the walls."""
    move = Vec(0.0, 0.0, 0.0)
    here = row(state.position, i)
    for wall in range(-len(colliders.walls.offset), 0):
        normal = row(colliders.walls.normal, wall)
        height = height_above(colliders.walls, wall, here)
        if height < colliders.bound[i] and state.moves[i]:
            reach = colliders.radius[i]
            if is_non_spherical(colliders, i):
                local = to_body(state.orientation, i, normal)
                reach = -colliders.bound[i]
                for piece in colliders.pieces.table[colliders.first[i] : colliders.first[i + 1]]:
                    reach = max(reach, reach_along(colliders.pieces, piece, -local))
            if reach - height > gap_tolerance(colliders, i, wall, here):
                move += (reach - height) * normal
    return move
