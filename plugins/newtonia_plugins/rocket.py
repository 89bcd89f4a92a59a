"""A rocket that burns its own mass. One class is both a force and a rule."""

import math
from typing import Any

import attrs
import numpy as np

from newtonia import Force, Mass, SceneError, component


@component
class Motor:
    """Burns `fuel` at a steady rate from the time `ignition`, and pushes towards `heading`."""

    empty_mass: float
    fuel: float
    burn_rate: float
    exhaust_speed: float
    heading: float = math.pi / 2
    ignition: float = 0.0

    def __attrs_post_init__(self) -> None:
        if self.empty_mass <= 0 or self.fuel < 0 or self.burn_rate < 0:
            raise SceneError("A Motor needs a positive empty_mass, and no negative fuel or rate.")


def fuel_left(motor: Any, time: float) -> Any:
    return np.clip(motor.fuel - motor.burn_rate * (time - motor.ignition), 0, motor.fuel)


@attrs.define
class Thrust(Force):
    """m dv/dt = burn rate × exhaust speed, with m falling as the fuel goes."""

    requires = (Motor,)

    def force(self, bodies: Any, time: float) -> Any:
        motor = bodies.motor
        fuel = fuel_left(motor, time)
        thrust = motor.burn_rate * motor.exhaust_speed * ((time >= motor.ignition) & (fuel > 0))
        # Mass changes only between steps, so give the force that has the true acceleration.
        size = bodies.mass * thrust / (motor.empty_mass + fuel)
        return np.column_stack((size * np.cos(motor.heading), size * np.sin(motor.heading)))

    def process(self, dt: float) -> None:
        for _, motor, mass in self.world.query(Motor, Mass):
            if (now := motor.empty_mass + fuel_left(motor, self.world.time)) != mass.value:
                mass.value = now
