"""Which forces an integrator may trust between the instants at which it looks at them."""

from newtonia.core.plan import Plan


def smooth_forces(_: Plan) -> set[int]:
    """For `plan.shared`: the numbers of the forces that are smooth functions of position alone."""
    return set()


def all_smooth(plan: Plan) -> bool:
    """No force can switch on unseen, however long a step is."""
    return not plan.constraints and 0 < len(plan.shared(smooth_forces)) == len(plan.forces)
