"""`Merge`: pauses a step when two balls touch, makes one entity of them and finishes the step."""

from typing import ClassVar

from newtonia.components.matter import Radius
from newtonia.components.motion import Position
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import CLOCK_SLACK
from newtonia.core.plan.checkpoint import rewind
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import kinetic_energy
from newtonia.core.plan.stages import Stage
from newtonia.core.world.access import simulation_of
from newtonia.core.world.system import System, settings
from newtonia.systems.collision.shapes import SHAPES
from newtonia.systems.contacts.systems import Collision
from newtonia.systems.merge import swept_spheres, time_of_impact
from newtonia.systems.merge.balls import Balls
from newtonia.systems.merge.combine import combine, find_clumps
from newtonia.systems.merge.tolerances import MOST_BALLS_TIMED


@settings
class Merge(System):
    """Balls that touch become one, with their total mass, momentum and volume.

    The fixed one, else the heavier, survives and inherits the links. It is the `a` of the Impact.
    """

    _stage: ClassVar[Stage] = Stage.CONTACTS
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        if any(isinstance(system, Collision) for system in plan.systems):
            raise SceneError(
                "Bodies that touch either bounce or combine. Remove Collision or Merge."
            )
        rows = plan.rows(Position, Radius)
        plan.acts_on(self, rows)
        plan.upkeep.copied.add(Radius)
        plan.require_mass(self, rows)
        plan.warnings += [
            f"Merge joins only balls, so a {shape.__name__} touches nothing. Give it a Radius."
            for shape in SHAPES
            if (plan.has(shape) & ~plan.has(Radius)).any()
        ]
        if len(rows) > 1:  # around the walls as well, which must not see a paused step
            plan.later(Stage.RULES, lambda: plan.shared(Merging).install(self))


class Merging:
    """Merge's part in one plan."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.simulation = simulation_of(plan.store.world)
        self.engine = self.simulation.engine
        self.balls: Balls | None = None

    def install(self, system: Merge) -> None:
        plan = self.plan
        rows = self.plan.rows(Position, Radius)
        if not plan.advance:
            return
        self.balls = Balls.sized_for(plan.state, plan.advance, rows, plan.values(Radius)[:, 0])
        few = len(rows) <= MOST_BALLS_TIMED
        plan.advance = plan.bind(
            time_of_impact.advance if few else swept_spheres.advance, self.balls
        )
        plan.after_step.append(self.finish_step)
        plan.notes[id(system)] = "at the instant of touch" if few else "to within a step"

    def finish_step(self) -> None:
        """Each merge makes a new plan, which may pause again before the step is over."""
        merging = self
        end = self.engine.clock.time
        while merging.balls is not None and merging.balls.count:
            merging = merging.merge(merging.balls).shared(Merging)
            if self.simulation.stepper.may_stop():  # `until` was waiting for this merge
                return
            merging.resume(end)

    def merge(self, balls: Balls) -> Plan:
        """Go back to the pause and merge there. The kinetic energy that this takes is dissipated.
        The pair's potential energy leaves the account as a removed body's does."""
        engine = self.engine
        old = self.plan.state
        rewind(balls.paused, old)
        engine.clock.restart(old.time, engine.clock.dt)
        kinetic = kinetic_energy(old)
        reports = old.reports_impacts
        for clump in find_clumps(self.plan, balls):
            combine(clump)
        plan = engine.ready()
        with engine.evaluation(plan):
            plan.project_velocities()
        heat = kinetic - kinetic_energy(plan.state)
        plan.state.dissipated += heat
        plan.state.supplied += heat  # `begin_step` books the whole change of energy there
        plan.state.reports_impacts = reports
        return engine.begin_step()

    def resume(self, end: float) -> None:
        """Move on to the step's end, or to the next pause."""
        engine = self.engine
        plan = self.plan
        clock = self.engine.clock
        while end - clock.time > CLOCK_SLACK * end:
            stop = min(end, clock.time + clock.dt)  # the merge may have shortened dt
            engine.move(part=stop - clock.time, end=stop)
            self.simulation.events.collect_impacts(plan)
            if plan.state.wants_python:
                plan.state.wants_python = False
                for work in plan.after_step:
                    if work != self.finish_step:
                        work()
                if self.balls is not None and self.balls.count:
                    return
        clock.restart(end, clock.dt)
