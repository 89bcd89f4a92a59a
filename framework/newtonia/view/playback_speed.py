"""The default playback speed, in simulated time per second, chosen from the scene's motion."""

import numpy as np

from newtonia.core.base.units import SI
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.framing import opening_box
from newtonia.view.number_format import Measures, round_step
from newtonia.view.render import Render
from newtonia.view.scene.world_arrays import WorldArrays

EVERYDAY_SECONDS = (3e-3, 200.0)  # a scene in SI that changes in such a time runs in real time
WATCHING_SECONDS = 3.0  # any other is played so as to change in this time


def render_of(world: World) -> Render:
    return next(
        (system for system in simulation_of(world).systems if isinstance(system, Render)), Render()
    )


def natural_speed(world: World) -> float:
    """Simulated time per second: the Render's own, or else real time, or one that is watchable."""
    if (speed := render_of(world).speed) is not None:
        return speed
    time = scene_time_scale(world)
    if time is None or (world.units == SI and EVERYDAY_SECONDS[0] < time < EVERYDAY_SECONDS[1]):
        return 1.0
    unit = Measures(world.units).time(10 * time / WATCHING_SECONDS).size
    return round_step(0.6 * time / WATCHING_SECONDS / unit) * unit


def scene_time_scale(world: World) -> float | None:
    """The time in which the typical body crosses the scene, or its velocity turns or grows."""
    arrays = WorldArrays(world)
    rows, size = np.flatnonzero(arrays.moves), np.ptp(opening_box(arrays), axis=0).max()
    if not len(rows):
        return None
    state = simulation_of(world).engine.evaluate_forces().state
    speeds = np.linalg.norm(arrays.velocity[rows], axis=1)
    pulls = np.linalg.norm(state.acceleration[rows], axis=1)
    rates = np.maximum(speeds / size, np.sqrt(pulls / size))
    if arrays.G and (circling := (speeds > 0) & ~arrays.stars[rows]).any():
        rates = np.maximum(
            rates, np.minimum(pulls / np.where(circling, speeds, np.inf), 30 * rates)
        )
        rates = rates[circling]
    rates = rates[rates > 0]
    return 1 / float(np.quantile(rates, 0.5, method="lower")) if len(rates) else None
