"""The default playback speed, in simulated time per second, chosen from the scene's motion."""

import math

import numpy as np

from newtonia.components.drives import Driven, Motor
from newtonia.core.base.units import SI
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.step_size import rates_of
from newtonia.core.plan.time_scales import Change
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.framing import opening_box
from newtonia.view.number_format import Measures, round_step
from newtonia.view.render import Render
from newtonia.view.scene.noise import noise_of
from newtonia.view.scene.world_arrays import WorldArrays

EVERYDAY_SECONDS = (3e-3, 200.0)  # a scene in SI that changes in such a time runs in real time
WATCHING_SECONDS = 3.0  # any other is played so as to change in this time
RESTING_SHARE = 1e-3  # of the quickest body's rate; a slower one is taken to be at rest
MOST_RADIANS = 30.0  # of its quickest swing, within which a scene with links counts as changed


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
    rows = np.flatnonzero(arrays.moves)
    size = np.ptp(opening_box(arrays), axis=0).max()
    if not len(rows):
        return None
    plan = simulation_of(world).engine.evaluate_forces()
    speeds = np.linalg.norm(arrays.velocity[rows], axis=1)
    pulls = np.linalg.norm(plan.state.acceleration[rows], axis=1)
    speeds[speeds < noise_of(world, "speed")] = 0.0
    pulls[pulls < noise_of(world, "acceleration")] = 0.0
    rates = np.maximum(speeds / size, np.sqrt(pulls / size))
    if arrays.G and (circling := (speeds > 0) & ~arrays.stars[rows]).any():
        rates = np.maximum(
            rates, np.minimum(pulls / np.where(circling, speeds, np.inf), 30 * rates)
        )
        rates = rates[circling]
    rates = rates[rates > (0.0 if arrays.G else RESTING_SHARE * rates.max())]
    if not len(rates):
        return None
    time = 1 / float(np.quantile(rates, 0.5, method="lower"))
    return time if arrays.G else min(time, longest_wait(plan, arrays))


def longest_wait(plan: Plan, arrays: WorldArrays) -> float:
    """A scene that is nearly at rest still swings at its own pace, or at that of its drive."""
    swings = [rates_of(scale) for scale in plan.time_scales if scale.change is Change.SWING]
    quickest = max((float(rates.max(initial=0.0)) for rates in swings), default=0.0)
    swinging = MOST_RADIANS / quickest if quickest and arrays.joins else math.inf
    if arrays.world.units != SI:
        return swinging
    driven = arrays.has(Driven).any() or arrays.has(Motor).any()
    return WATCHING_SECONDS if driven else max(swinging, WATCHING_SECONDS)
