"""A rocket that burns its own mass. One class is both a force and a rate."""

import math
from typing import Any

import attrs
import numpy as np

from newtonia import Force, Mass, Rate, SceneError, component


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


def burn_rate(motor: Any, time: float) -> Any:
    return motor.burn_rate * ((time >= motor.ignition) & (fuel_left(motor, time) > 0))


@attrs.define
class Thrust(Force, Rate):
    """m dv/dt = burn rate × exhaust speed, while dm/dt = −burn rate."""

    requires = (Motor,)

    def force(self, bodies: Any, time: float) -> Any:
        motor = bodies.motor
        thrust = burn_rate(motor, time) * motor.exhaust_speed
        return np.column_stack((thrust * np.cos(motor.heading), thrust * np.sin(motor.heading)))

    def rate(self, bodies: Any, time: float) -> Any:
        return {Mass: -burn_rate(bodies.motor, time)}

    def process(self, dt: float) -> None:
        """The Motor says what the rocket weighs, so new fuel or a new burn rate sets the Mass."""
        for _, motor, mass in self.world.query(Motor, Mass):
            now = motor.empty_mass + fuel_left(motor, self.world.time)
            slack = 1e-9 if burn_rate(motor, self.world.time) else 0  # the integrator's error
            if not math.isclose(mass.value, now, rel_tol=slack):
                mass.value = now
