"""All the joints of one plan: their kernels put together, and what can be read from them."""

import math
from collections.abc import Iterator

import numpy as np

from newtonia.components.links import Link, Pivot, Rope
from newtonia.core.jit import Floats, Hook
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import accelerate
from newtonia.systems.joints import events, projection
from newtonia.systems.joints.aiming import Aim, aim
from newtonia.systems.joints.constraints import ALONG_AXIS, swing_rate
from newtonia.systems.joints.redundancy import Loops, drop_redundant, shared_tensions
from newtonia.systems.joints.ropes import Ropes, choose_ropes, find_resting_ropes
from newtonia.systems.joints.solver import Solver, push
from newtonia.systems.joints.sparse import Matrix
from newtonia.systems.joints.table import SEAM, build_state
from newtonia.systems.joints.tolerances import CONTROLLED_LEEWAY
from newtonia.systems.link_ends import Ends, turning_give


class Mechanism:
    def __init__(self, plan: Plan, links: list[Link], ends: Ends) -> None:
        self.plan, self.links = plan, links
        self.indices = {id(link): index for index, link in enumerate(links)}
        self.layout = layout = build_state(plan, links, ends)
        c = self.constraints = layout.constraints
        self.solver = Solver(
            constraints=c,
            matrix=layout.matrix,
            linear=c.inverse_mass * layout.parts,
            angular=np.ones(len(c.moves)),
            b=self.per_row(),
            multiplier=self.per_row(),
            correction=self.per_row(),
            tension=self.per_row(),
            taut=~c.is_rope,
            least_pivot=self.per_row(),
            may_pull=c.is_rope.copy(),
            margin=self.per_row(),
            has_ropes=bool(c.is_rope.any()),
        )
        self.ropes = self.make_ropes()
        self.loops = self.make_loops() if layout.has_loop else None

    def per_row(self) -> Floats:
        return np.zeros(len(self.constraints.form))

    def make_ropes(self) -> Ropes:
        ropes = Ropes(
            solver=self.solver,
            rows=np.flatnonzero(self.constraints.is_rope),
            rate=self.per_row(),
            excess=self.per_row(),
            unit=self.per_row(),
            share=self.per_row(),
        )
        if self.solver.has_ropes:
            self.solver.choose_ropes = self.plan.bind(choose_ropes, ropes)
            self.solver.find_resting_ropes = self.plan.bind(find_resting_ropes, ropes)
        return ropes

    def make_loops(self) -> Loops:
        c, matrix, state = self.constraints, self.solver.matrix, self.plan.state
        # How readily each body gives way, which the weights below divide out.
        give = state.inverse_mass.copy()
        np.maximum.at(give, c.ends.body[c.twists], turning_give(c.ends, state)[c.twists])
        weight = np.divide(1.0, give, out=np.zeros_like(give), where=give > 0)[c.ends.body]
        weights = weight[c.moves | c.twists]
        loops = Loops(
            solver=self.solver,
            shape=Matrix.with_pattern(matrix.start, matrix.column),
            linear=c.inverse_mass * weight,
            angular=weight,
            probe=np.random.default_rng(0).uniform(0.5, 1.5, len(c.form)),
            trial=self.per_row(),
            unexplained=self.per_row(),
            mass_ratio=weights.min() / weights.max() if weights.any() else 1.0,
        )
        self.solver.drop_redundant = self.plan.bind(drop_redundant, loops)
        return loops

    def add_forces(self) -> None:
        plan = self.plan
        plan.add_constraint(plan.bind(push, self.solver))
        plan.hold = plan.bind(projection.hold, self.solver)
        plan.add_time_scale("Joints", self.shortest_time, can_lengthen=True)
        plan.aim_drift = self.aim_drift
        plan.reactions.append(self.reactions)
        for kind in {type(link) for link in self.links}:
            plan.readouts[kind] = lambda row, kind=kind: self.tension(plan.entity(row)[kind])  # type: ignore[misc]

    def aim_drift(self, swing: Hook) -> Hook:
        if not np.isin(self.constraints.twisted, self.plan.state.turning).all():
            return Hook()  # a teaching scheme turns them, outside the drift
        start, best = (Checkpoint.sized_for(self.plan.state) for _ in range(2))
        return self.plan.bind(aim, Aim(solver=self.solver, swing=swing, start=start, best=best))

    def wrap_advance(self) -> None:
        plan = self.plan
        if not plan.advance:
            return
        stepping = projection.Stepping(
            solver=self.solver,
            move=plan.advance,
            potential=Hook.chain(force.potential for force in plan.forces),
            hold=plan.hold,
            restore_lengths=plan.bind(projection.restore_lengths, self.solver),
        )
        if not (self.solver.has_ropes or self.loops):
            plan.advance = plan.bind(projection.advance, stepping)
            return
        pieces = events.Pieces(
            stepping=stepping,
            ropes=self.ropes,
            fixed_step=plan.fixed_step,
            start=Checkpoint.sized_for(plan.state),
            start_direction=np.zeros_like(self.constraints.direction),
            overshoot=self.per_row(),
            early=self.per_row(),
            late=self.per_row(),
        )
        pieces.begin = plan.bind(events.begin, pieces)
        pieces.attempt = plan.bind(events.attempt, pieces)
        if self.loops:
            pieces.require_finite_tension = plan.bind(events.require_finite_tension, pieces)
        plan.advance = plan.bind(events.advance, pieces)

    # Readings, just after `accelerate`.

    def tensions(self) -> Floats:
        return shared_tensions(self.loops) if self.loops else self.solver.tension

    def tension(self, link: Link) -> float:
        found = self.tensions()[self.layout.link == self.indices[id(link)]]
        if isinstance(link, Pivot):
            return math.hypot(*found)
        # Within its tolerance a rope may be pushing, on the point of going slack.
        return max(0.0, float(found[0])) if isinstance(link, Rope) else float(found[0])

    def reactions(self, row: int) -> Iterator[tuple[str, Floats]]:
        c, link = self.constraints, self.layout.link.repeat(2)
        here = (c.ends.body == row) & (link != SEAM)
        if here.any():
            forces = -self.tensions().repeat(2)[here, None] * c.direction[here]
            for index in np.unique(link[here]):
                yield type(self.links[index]).__name__, forces[link[here] == index].sum(axis=0)

    def shortest_time(self) -> float:
        """1/ω of the quickest swing. A tension T gives a link the sideways stiffness T / length."""
        c, state = self.constraints, self.plan.state
        accelerate(state)
        give = c.inverse_mass / c.size.repeat(2)
        swivels = c.twists & (c.form != ALONG_AXIS).repeat(2)
        give[swivels] += turning_give(c.ends, state)[swivels] / np.linalg.norm(
            c.arm[swivels], axis=1
        )
        squared = np.abs(self.solver.tension) * give.reshape(-1, 2).sum(axis=1)
        rate = max(swing_rate(c, state), math.sqrt(squared.max()))
        time = 1 / rate if rate else math.inf
        return time if self.plan.fixed_step else CONTROLLED_LEEWAY * time
