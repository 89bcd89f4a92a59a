"""How small a reading must be to be only rounding, such as the speed of a body at rest."""

import math

import numpy as np

from newtonia.components.matter import Mass
from newtonia.components.motion import Velocity
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.systems.gravity.system import Gravity
from newtonia.view.tolerances import NOISE, ROUNDING


def noise_of(world: World, dimension: str, mass: float | None = None) -> float:
    """From the scene's size, its fastest body and its field. `mass` is by default the least."""
    simulation = simulation_of(world)
    store = simulation.store
    status = simulation.engine.status
    if not (size := status.length):  # no plan has been made, so nothing has been computed
        return 0.0
    if mass is None:
        masses = store.values(Mass)[store.mask(Mass)]
        mass = float(masses.min()) if len(masses) else 0.0
    fields = [s.field for s in simulation.systems if isinstance(s, Gravity) and s.field]
    g = sum(math.hypot(*field) for field in fields)
    fastest = max(float(np.abs(store.values(Velocity)).max(initial=0.0)), math.sqrt(g * size))
    speed = NOISE * fastest + ROUNDING * size / status.dt
    acceleration = NOISE * g + ROUNDING * size / status.dt**2
    return {
        "length": NOISE * size,
        "angle": NOISE,
        "speed": speed,
        "spin": speed / size,
        "acceleration": acceleration,
        "momentum": mass * speed,
        "force": mass * acceleration,
        "torque": mass * acceleration * size,
        "energy": mass * max(speed**2, NOISE * g * size),
        "power": mass * g * speed,
    }.get(dimension, 0.0)
