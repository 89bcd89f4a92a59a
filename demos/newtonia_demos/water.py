"""A dam bursts, and the flood floats a box: smoothed particle hydrodynamics (SPH)."""

from typing import Any

import attrs
import numpy as np

import newtonia as nt

TOPIC = "Particles and fields"
DENSITY, G = 1000.0, 9.81


@nt.component
class Drop:
    pass


@attrs.define
class Water(nt.Force):
    """Each drop is a smear of radius `reach`: Wendland's W = 7 (1 − q)⁴ (1 + 4q) / π reach², with
    q = r / reach. Their sum is the density ρ, and the pressure is sound² (ρ − DENSITY)."""

    reach: float
    sound: float
    viscosity: float = 0.06  # Monaghan's α, which calms the drops' jostling
    requires = (Drop,)

    @nt.compiled
    def force(self, bodies: Any, time: float) -> Any:
        first, second, offset, r = bodies.pairs(self.reach)
        mass, v, count = bodies.mass[0], bodies.velocity, len(bodies)  # all drops are alike
        peak = mass * 7 / (np.pi * self.reach**2)
        near = 1 - r / self.reach  # 1 − q
        smear = near * near * near * near * (5 - 4 * near)
        density = peak * (1 + np.bincount(first, smear, count) + np.bincount(second, smear, count))
        stress = self.sound**2 * np.maximum(density - DENSITY, 0.0) / density**2
        x, y, vx, vy = offset[:, 0], offset[:, 1], v[:, 0], v[:, 1]
        closing = np.maximum(0.0, (vx[second] - vx[first]) * x + (vy[second] - vy[first]) * y)
        damping = self.viscosity * self.sound * self.reach / (2 * DENSITY)
        size = stress[first] + stress[second] + damping * closing / (r * r + self.reach**2 / 400)
        size *= near * near * near * (20 * mass * peak / self.reach**2)
        push = np.zeros((count, 2))
        for axis in range(2):
            part = size * offset[:, axis]
            push[:, axis] = np.bincount(first, part, count) - np.bincount(second, part, count)
        return push


def build(across: int = 32, width: float = 64.0, box: bool = True) -> nt.World:
    """The column is twice as high as it is wide, with `across` drops in a row."""
    gap = width / across
    water = Water(reach=2 * gap, sound=5 * np.sqrt(2 * G * width))
    render = nt.Render(title="A dam bursts", color_by="speed", grid=False)
    contacts = nt.WallBounce(0, 4.5 * width, 0, restitution=0), nt.Collision(0), nt.RigidRotation()
    systems = nt.Gravity(field=(0, -G)), water, *contacts, nt.Integrator()
    world = nt.World(*systems, render, dt=0.11 * water.reach / water.sound, solver="substeps")
    places = (np.indices((across, 2 * across)).reshape(2, -1).T + 0.5) * gap
    radii = gap / 2 * world.rng.uniform(0.9, 1, len(places))  # equal ones would stack up a wall
    drop = {nt.Velocity: (0, 0), nt.Mass: DENSITY * gap**2, nt.Radius: radii, Drop: Drop()}
    world.spawn_many({nt.Position: places, nt.Layer: nt.Layer("water", ignores="water"), **drop})
    if box:
        crate = nt.rigid_body(nt.Box(width / 2, width / 4), density=400)
        world.spawn(nt.Position(width / 2, 2.125 * width), *crate, nt.Color("orange"))
    return world
