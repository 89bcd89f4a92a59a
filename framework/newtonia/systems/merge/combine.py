"""A perfectly inelastic collision: making one entity out of several balls that touch."""

import math
from typing import Any

import attrs
import numpy as np

from newtonia.components.frames import body_point
from newtonia.components.links import LINKS, hand_over_links, path_of
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import AngularVelocity, Fixed, Orientation, Position, Velocity
from newtonia.components.pushes import hand_over_pushes
from newtonia.core.base.checks import Triple
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.jit import Floats, Ints, Table, as_python
from newtonia.core.plan.plan import Plan
from newtonia.systems.merge.balls import Balls, rank


@attrs.frozen
class Clump:
    """Balls that become one, as they are just before. The first survives."""

    members: list[Entity]
    mass: Floats
    radius: Floats
    position: Table
    velocity: Table
    jointed: Ints
    moves: bool
    spins: bool


def find_clumps(plan: Plan, balls: Balls) -> list[Clump]:
    """Follow chains of touches, but never join two balls that are both fixed."""
    state = plan.state
    rank_of = as_python(rank)
    group_of: dict[int, list[int]] = {}
    touches = balls.touches[: balls.count].tolist()
    for a, b in sorted(touches, key=lambda touch: rank_of(state, touch[0]), reverse=True):
        groups = [group_of.setdefault(i, [i]) for i in (a, b)]
        lost, kept = sorted(groups, key=lambda group: rank_of(state, group[0]))
        if lost is not kept and state.moves[lost[0]]:
            kept += lost
            group_of.update(dict.fromkeys(lost, kept))
    return [
        Clump(
            members=[plan.entity(i) for i in rows],
            mass=state.mass[rows],
            radius=balls.radius[rows],
            position=state.position[rows],
            velocity=state.velocity[rows],
            jointed=np.flatnonzero(plan.jointed[rows]),
            moves=bool(state.moves[first]),
            spins=len(state.spins) > 0 and bool(state.spins[first]),
        )
        for first, rows in sorted(group_of.items())
        if first == rows[0] and len(rows) > 1
    ]


def combine(clump: Clump) -> None:
    survivor, *lost = clump.members
    attachments = attachments_on(clump.members) if clump.spins else []
    if clump.moves:
        centre = mean(clump, clump.position)
        velocity = mean(clump, clump.velocity)
        if clump.spins:
            gather_spin(clump, clump.position - centre, clump.velocity - velocity)
        elif len(clump.jointed):  # moving it would stretch its rod
            centre = clump.position[clump.jointed[0]]
        survivor[Position].vector = centre
        survivor[Velocity].vector = velocity
    if Mass in survivor or Fixed in survivor:
        survivor[Mass] = Mass(math.fsum(clump.mass))
    survivor[Radius].value = math.cbrt(math.fsum(clump.radius**3))
    for ball in lost:
        hand_over_links(ball, survivor)
        hand_over_pushes(ball, survivor)
        ball.destroy()
    for attachment in attachments:
        reattach(survivor, *attachment)


def mean(clump: Clump, vectors: Table) -> Floats:
    """Weighted by mass, and exact along any axis on which they all agree."""
    result: Floats = vectors[0] + clump.mass @ (vectors - vectors[0]) / clump.mass.sum()
    return result


def gather_spin(clump: Clump, arms: Table, slips: Table) -> None:
    """Give the survivor the inertia and the angular momentum of the balls stuck together:

    I = Σ Iᵢ + m (r² − r rᵀ)        L = Σ Iᵢ ωᵢ + m r × v
    """
    levers = clump.mass[:, None] * arms
    inertia = (levers * arms).sum() * np.eye(3) - levers.T @ arms
    momentum = np.cross(levers, slips).sum(axis=0)
    for ball in clump.members:
        if Inertia in ball:
            turn = ball[Orientation].matrix
            own = turn @ ball[Inertia].matrix @ turn.T
            inertia = inertia + own
            momentum = momentum + own @ ball[AngularVelocity].vector
    survivor = clump.members[0]
    turn = survivor[Orientation].matrix
    tensor = turn.T @ inertia @ turn
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = tensor
    survivor[Inertia] = Inertia(xx, yy, zz, xy, xz, yz)
    survivor[AngularVelocity].vector = np.linalg.pinv(inertia, hermitian=True) @ momentum


def attachments_on(balls: list[Entity]) -> list[tuple[Entity, type, str, Triple]]:
    """Each link's end on one of these balls, with the world point at which it is attached."""
    return [
        (link, kind, side, path_of(link[kind])[end])
        for link in store_of(balls[0]).links_to(*balls)
        for kind in LINKS
        if kind in link
        for side, end in (("a", 0), ("b", -1))
        if getattr(link[kind], side) in balls
    ]


def reattach(survivor: Entity, link: Entity, kind: Any, side: str, point: Triple) -> None:
    """Keep a link's end where it was, though the body's centre has moved."""
    if link.alive and hasattr(link[kind], "at"):
        link[kind].at = point
    elif link.alive and hasattr(link[kind], f"at_{side}"):
        setattr(link[kind], f"at_{side}", body_point(survivor, point))
