"""Creatures of masses and muscles evolve a gait: the one that gets farthest has the children."""

from itertools import combinations
from typing import Any

import numpy as np

import newtonia as nt

TOPIC = "Pendulums and machines"
BODY = np.array([(-0.5, 0.05), (0.5, 0.05), (-0.3, 0.6), (0.3, 0.6)])
BEAT, STROKE, TRIAL = 7.0, 0.18, 3.0  # in rad/s; a share of a muscle's length; in seconds


@nt.component
class Muscle(nt.Link):
    rest: float
    phase: float


class Muscles(nt.LinkForce):
    """A damped spring whose rest length swings."""

    requires = (Muscle,)

    @nt.compiled
    def tension(self, links: Any, time: float) -> Any:
        wanted = links.muscle.rest * (1 + STROKE * np.sin(BEAT * time + links.muscle.phase))
        return 300 * (links.length - wanted) + 8 * links.speed


def places(world: nt.World) -> Any:
    """How far each walker has got."""
    return world.array(nt.Position)[:, 0].reshape(-1, len(BODY)).mean(axis=1)


def breed(world: nt.World, start: nt.World, rng: np.random.Generator) -> None:
    """Go back to the start, with the leader's phases and small changes of them."""
    genes = world.array(Muscle).reshape(len(places(world)), -1, 2)
    changes = rng.normal(0, 0.6, genes.shape[:2])
    changes[0] = 0
    genes[:, :, 1] = genes[places(world).argmax(), :, 1] + changes
    world.restore(start)
    world.assign({Muscle: genes.reshape(-1, 2)})


def build(count: int = 8, generations: int = 3) -> nt.World:
    """Gives the walkers of the last generation, at the start."""
    ground = nt.WallBounce(bottom=0, restitution=0), nt.Collision(0), nt.Friction(0.8)
    systems = nt.Gravity(field=(0, -9.81)), Muscles(), *ground, nt.Integrator()
    world = nt.World(*systems, dt=1 / 60, solver="substeps")
    for k in range(count):
        looks = nt.Radius(0.05), nt.Color("sky" if k else "orange"), nt.Layer("legs", "legs")
        feet = [world.spawn(nt.Position(*p), nt.Velocity(0, 0), nt.Mass(1), *looks) for p in BODY]
        for a, b in combinations(range(len(BODY)), 2):
            rest = float(np.linalg.norm(BODY[a] - BODY[b]))
            world.spawn(Muscle(feet[a], feet[b], rest, world.rng.uniform(0, 2 * np.pi)))
    start = world.copy()
    for generation in range(generations):
        world.run(TRIAL)
        breed(world, start, np.random.default_rng(generation))  # the world's own would go back too
    caption = "The orange one won the last race. The others are its children."
    render = world.add(nt.Render(title="Walkers", caption=caption, region=(-2, 12, -0.5, 3)))
    render.plot("The leader's distance (m)", lambda: places(world).max())
    return world
