"""Joints push along the mean J̄ of their old and new directions, as contacts do.

The work of an impulse is λ J̄ (v₀ + v₁) / 2. A sub-step asks for J̄ v₁ = −J̄ v₀, so that is zero
however large λ is, even if an impact has come within the sub-step. What is then left of the joints'
own rates, J₁ v₁, is taken off afterwards, and costs only its square in energy.
"""

from newtonia.core.jit import kernel, reserve
from newtonia.core.numerics.vectors import as_vec, assign, dot, row, unsigned
from newtonia.core.plan.rigid_body import is_spinning
from newtonia.core.plan.state import State
from newtonia.systems.constraints.linear_system import used_rows
from newtonia.systems.constraints.rows import ends_of, set_gradient
from newtonia.systems.substeps.bodies import store_velocities
from newtonia.systems.substeps.equalities import solve_equalities
from newtonia.systems.substeps.joints import add_joints
from newtonia.systems.substeps.packing import begin_problem
from newtonia.systems.substeps.stepper import Substeps


@kernel
def keep_joint_directions(sub: Substeps) -> None:
    """J₀, before the rows are brought up to date."""
    rows = sub.rows
    reserve(sub, "directions", rows.end_count)
    for e in range(unsigned(rows.end_count)):
        assign(sub.directions[e].linear, as_vec(rows.ends[e].linear))
        assign(sub.directions[e].angular, as_vec(rows.ends[e].angular))


@kernel
def turn_joints_to_middle(sub: Substeps, state: State) -> None:
    """Give the equalities J̄, and keep J₁ in place of J₀."""
    rows = sub.rows
    for r in used_rows(sub.direct.problem):
        old_rate = sub.links[r].known_rate
        for e in ends_of(rows.table[r]):
            end = rows.ends[e]
            kept = sub.directions[e]
            linear = as_vec(end.linear)
            angular = as_vec(end.angular)
            mean_linear = (linear + as_vec(kept.linear)) / 2.0
            mean_angular = (angular + as_vec(kept.angular)) / 2.0
            if state.moves[end.body]:
                old_rate += dot(mean_linear, row(sub.start.velocity, end.body))
            if is_spinning(state, end.body):
                old_rate += dot(mean_angular, row(sub.start.angular_velocity, end.body))
            assign(kept.linear, linear)
            assign(kept.angular, angular)
            set_gradient(rows, state, end, mean_linear, mean_angular)
        sub.links[r].old_rate = old_rate


@kernel
def turn_joints_to_end(sub: Substeps, state: State) -> None:
    rows = sub.rows
    for r in used_rows(sub.direct.problem):
        sub.links[r].old_rate = 0.0
        for e in ends_of(rows.table[r]):
            kept = sub.directions[e]
            set_gradient(rows, state, rows.ends[e], as_vec(kept.linear), as_vec(kept.angular))
    sub.factorised = False


@kernel
def stop_joint_rates(sub: Substeps, state: State) -> None:
    begin_problem(sub)
    add_joints(sub, state, 0.0)
    solve_equalities(sub.equalities)
    store_velocities(sub, state)
