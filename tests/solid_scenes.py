"""What the tests of tracks and solids share."""

import numpy as np
from scipy.spatial.transform import Rotation

from newtonia import (
    AngularVelocity,
    Collision,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Orientation,
    Position,
    RigidRotation,
    Velocity,
    WallBounce,
    World,
    energy,
)
from textbook import ONE_PERCENT, in_substeps

G = 9.81
UNTURNED = Rotation.identity()
ASKEW = Rotation.from_rotvec((0.3, -0.7, 0.5))  # leaves no axis in any plane of two others
ON_END = Rotation.from_rotvec((-np.pi / 2, 0, 0))  # turns a cylinder's axis upright


def scene(*systems, friction=None, restitution=0.0, field=(0, -G, 0), floor=False):
    world = World(
        Gravity(field=field), Collision(restitution), RigidRotation(), Integrator(), *systems
    )
    if friction is not None:
        world.add(Friction(friction))
    if floor:
        world.add(WallBounce(bottom=0, restitution=restitution))
    return world


def facing(turn):
    orientation = Orientation()
    orientation.quaternion = turn.as_quat(scalar_first=True)
    return orientation


def solid(world, shape, at, turn=UNTURNED, velocity=(0, 0), spin=(0, 0, 0), mass=1.0):
    parts = Mass(mass), shape, Inertia.of(shape, mass), facing(turn), AngularVelocity(*spin)
    return world.spawn(Position(*at), Velocity(*velocity), *parts)


def is_exact(world, scale):
    """No island was approximated, and the account closes to a millionth of this energy."""
    account = energy(world)
    if in_substeps():
        return abs(account.error) < ONE_PERCENT * max(scale, account.kinetic + account.dissipated)
    return "Approximate" not in world.describe() and abs(account.error) < 1e-6 * scale
