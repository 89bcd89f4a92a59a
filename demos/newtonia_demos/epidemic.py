"""An illness spreads through a crowd at each contact, and those who recover are immune."""

import attrs
import numpy as np

import newtonia as nt

TOPIC = "Particles and fields"
COLORS = np.array([(110, 170, 230), (230, 70, 60), (130, 200, 120)])  # well, ill and recovered
SIDE = 40


@nt.component
class Infection:
    since: float = -1.0  # the time of the contact; negative for those who have had none


@attrs.define
class Illness(nt.System):
    chance: float = 0.5
    duration: float = 5.0

    def stages(self) -> np.ndarray:
        """For each person: 0 if well, 1 if ill, and 2 if recovered."""
        since = self.world.array(Infection)
        return np.where(since < 0, 0, np.where(self.world.time - since < self.duration, 1, 2))

    def pass_on(self, impact: nt.Impact) -> None:
        if impact.b is None:
            return
        well, ill = sorted((impact.a[Infection], impact.b[Infection]), key=lambda i: i.since)
        is_catching = well.since < 0 <= ill.since and impact.time - ill.since < self.duration
        if is_catching and self.world.rng.random() < self.chance:
            well.since = impact.time

    def process(self, dt: float) -> None:
        self.world.assign({nt.Color: COLORS[self.stages()]})


def build(side: int = 22, chance: float = 0.5) -> nt.World:
    render = nt.Render(
        title="An epidemic",
        caption="Lower the chance of infection, and see the peak flatten.",
        grid=False,
    )
    illness = Illness(chance)
    walls = nt.WallBounce(0, SIDE, 0, SIDE)
    world = nt.World(nt.Collision(), walls, nt.Integrator(), illness, render, dt=1 / 60)
    places = (np.indices((side, side)).reshape(2, -1).T + 0.5) * SIDE / side
    motion = {nt.Position: places, nt.Velocity: world.rng.normal(0, 2.5, places.shape)}
    alike = {nt.Mass: 70, nt.Radius: 0.25, nt.Color: nt.Color("sky"), Infection: -1.0}
    people = world.spawn_many(motion | alike)
    for person in people[:: len(people) // 3 + 1]:
        person[Infection].since = 0.0
    world.on(nt.Impact, illness.pass_on)
    curves = {
        name: lambda stage=stage: np.count_nonzero(illness.stages() == stage)
        for stage, name in enumerate(("well", "ill", "recovered"))
    }
    render.plot("People", curves)
    render.slider(illness, "chance", 0, 1, "chance of infection")
    render.slider(illness, "duration", 1, 15, "ill for (s)")
    return world
