"""`ReferenceFrame`: the moving, turning axes from which `Render(frame=...)` shows the world."""

import math
from typing import NamedTuple

import numpy as np

from newtonia.components.matter import Mass
from newtonia.components.motion import AngularVelocity, Orientation, Position, Velocity
from newtonia.core.ecs.entity import Entity, id_of
from newtonia.core.jit import Floats, Table

X, Y, Z = np.eye(3)
UPWARD = np.array([1e-6, 1e-3, 1.0])  # of an orbit's two normals, the one on this side is its z
LEAST_SINE = 1e-6  # two directions that are closer than this span no plane


class ReferenceFrame(NamedTuple):
    """Its origin and that point's velocity, its axes as columns, and its angular velocity."""

    ids: tuple[int, ...]  # of the bodies that carry it
    origin: Floats
    velocity: Floats
    axes: Table
    spin: Floats

    def from_world(self, points: Table) -> Table:
        return (points - self.origin) @ self.axes if self.ids else points

    def to_world(self, points: Table) -> Table:
        return self.origin + points @ self.axes.T if self.ids else points

    def states(self, positions: Table, velocities: Table) -> Table:
        """Rows of position and velocity as seen from here: v′ = v − v₀ − ω × r."""
        if self.ids:
            carried = self.velocity + np.cross(self.spin, positions - self.origin)
            velocities = (velocities - carried) @ self.axes
        return np.hstack([self.from_world(positions), velocities])


AT_REST = ReferenceFrame((), np.zeros(3), np.zeros(3), np.eye(3), np.zeros(3))


def frame_of(bodies: tuple[Entity, ...], orbiting: bool) -> ReferenceFrame:
    """The world's own, unless all the bodies are there."""
    if not bodies or not all(Position in body for body in bodies):
        return AT_REST
    return frame_of_body(*bodies) if len(bodies) == 1 else frame_of_pair(bodies, orbiting)


def vector_of(body: Entity, kind: type[Position | Velocity | AngularVelocity]) -> Floats:
    return np.array(body[kind].vector) if kind in body else np.zeros(3)


def frame_of_body(body: Entity) -> ReferenceFrame:
    axes = body[Orientation].matrix if Orientation in body else np.eye(3)
    motion = vector_of(body, Position), vector_of(body, Velocity)
    return ReferenceFrame((id_of(body),), *motion, axes, vector_of(body, AngularVelocity))


def frame_of_pair(pair: tuple[Entity, ...], orbiting: bool) -> ReferenceFrame:
    """At their centre of mass, with x from the first to the second.

    Its z is normal to their orbit, or else as near the world's z as can be.
    """
    positions, velocities = (
        np.array([vector_of(body, kind) for body in pair]) for kind in (Position, Velocity)
    )
    masses = np.array([body[Mass].value if Mass in body else 0.0 for body in pair])
    shares = masses / masses.sum() if masses.any() else np.full(2, 0.5)
    offset = positions[1] - positions[0]
    drift = velocities[1] - velocities[0]
    distance = math.hypot(*offset)
    x = offset / distance if distance else X
    swing = np.cross(x, drift)
    pole = Z if math.hypot(*x[:2]) > LEAST_SINE else Y
    if orbiting and math.hypot(*swing) > LEAST_SINE * math.hypot(*drift):
        pole = swing / math.copysign(math.hypot(*swing), swing @ UPWARD)
    side = np.cross(pole, x)
    y = side / math.hypot(*side)
    turning = swing / (distance or math.inf)
    roll = (pole @ x) * (pole @ turning) / (side @ side)  # which keeps y square to the pole
    axes = np.column_stack([x, y, np.cross(x, y)])
    ids = tuple(map(id_of, pair))
    return ReferenceFrame(ids, shares @ positions, shares @ velocities, axes, turning + roll * x)
