"""Noting whether all forces are smooth functions of position, so that Gauss–Radau can be used."""

import numpy as np

from newtonia.core.plan.plan import Plan


class Smooth:
    """For `plan.shared`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.forces: set[int] = set()
        self.residuals = np.zeros(plan.state.position.shape)
        """What rounding has dropped from each position, or zeros. Two close bodies far from the
        origin have few digits in their distance, so a force may add these to it."""

    def alone(self) -> bool:
        """Whether there is no other force, which might switch on unseen in a long step."""
        return not self.plan.constraints and 0 < len(self.forces) == len(self.plan.forces)
