"""`explode`: replacing a ball by flying pieces that keep its mass, momentum and volume."""

import math
from collections.abc import Sequence

import numpy as np

from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import AngularVelocity, Fixed, Orientation, Position, Velocity
from newtonia.core.base.checks import not_negative, whole_number
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component_checks import require_component
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.jit import Table
from newtonia.core.world.access import world_of

# Each piece starts in a cell of its own, this many of its radii wide, and at most one radius from
# the cell's centre along each axis. So no two touch.
CELL_WIDTH = 4.5
MOST_PIECES = 100_000


def explode(body: Entity, pieces: int, speed: float, *components: object) -> Sequence[Entity]:
    """Replace a ball by equal pieces that fly apart, with its total mass, momentum and volume.

    `speed` is their root-mean-square speed away from the centre. Each piece also gets a copy of
    `components`, such as a `Color`. The pattern is drawn from `world.rng`.
    """
    pieces = whole_number(pieces, "pieces")
    speed = not_negative(speed, "speed")
    extras = {type(require_component(given)): given for given in components}
    require_explosive(body, pieces, set(extras))
    world = world_of(body)
    store_of(body).require_room(pieces, kinds=5)
    mass = body[Mass].value / pieces
    radius = body[Radius].value / math.cbrt(pieces)
    flat = not (world.array(Position)[:, 2].any() or world.array(Velocity)[:, 2].any())
    offsets = CELL_WIDTH * radius * scatter(world.rng, pieces, 2 if flat else 3)
    # Speed in proportion to distance adds no angular momentum, and no piece overtakes another.
    kicks = offsets * (speed / math.sqrt((offsets**2).sum() / pieces))
    debris = world.spawn_many(
        {
            Position: body[Position].vector + offsets,
            Velocity: body[Velocity].vector + kicks + swirl(body, offsets, mass),
            Mass: mass,
            Radius: radius,
            **extras,
        }
    )
    body.destroy()
    return debris


def require_explosive(body: Entity, pieces: int, extras: set[type]) -> None:
    if not isinstance(body, Entity):
        raise SceneError(f"explode takes an entity, not {body!r}.")
    for kind in (Position, Velocity, Mass, Radius):
        body[kind]  # raises, with the remedy, if it has none
        if kind in extras:
            raise SceneError(f"explode gives each piece its {kind.__name__}. Leave that out.")
    if Fixed in body:
        raise SceneError(f"{body} is Fixed, so it cannot explode. First `del body[Fixed]`.")
    if pieces < 2:
        raise SceneError(f"An explosion makes at least 2 pieces, not {pieces}.")
    if pieces > MOST_PIECES:
        raise SceneError(f"An explosion makes at most {MOST_PIECES:,} pieces. Ask for fewer.")


def scatter(rng: np.random.Generator, count: int, dimensions: int) -> Table:
    """Random points in a round patch of unit cells, one to a cell, with their mean at zero."""
    side = math.ceil((2 * count) ** (1 / dimensions)) + 1
    cells = np.indices([side] * dimensions).reshape(dimensions, -1).T - (side - 1) / 2
    points = cells + rng.uniform(-1, 1, cells.shape) / CELL_WIDTH
    points = points[np.argsort((points**2).sum(axis=1))[:count]]
    turn, _ = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))
    return np.pad((points - points.mean(axis=0)) @ turn, [(0, 0), (0, 3 - dimensions)])


def swirl(body: Entity, offsets: Table, mass: float) -> Table:
    """The velocities with which the pieces carry the body's spin away."""
    if not all(kind in body for kind in (Inertia, Orientation, AngularVelocity)):
        return np.zeros_like(offsets)
    turn = body[Orientation].matrix
    momentum = turn @ body[Inertia].matrix @ turn.T @ body[AngularVelocity].vector
    inertia = mass * ((offsets**2).sum() * np.eye(3) - offsets.T @ offsets)
    return np.cross(np.linalg.pinv(inertia, 1e-12, hermitian=True) @ momentum, offsets)
