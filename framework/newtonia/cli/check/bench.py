"""A test world with one plugin and its bodies, which `newtonia check` places and measures."""

import copy
from typing import Any, NamedTuple

import numpy as np

from newtonia.cli.check.specimens import FEW, Specimen
from newtonia.components.matter import Mass
from newtonia.components.motion import Velocity
from newtonia.core.base.errors import SimulationError
from newtonia.core.base.tolerances import FALLBACK_STEP
from newtonia.core.jit import Floats, Hook, Orientations, Vec, Vectors, call
from newtonia.core.numerics.quaternions import turn
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.systems.integrator.system import Integrator
from newtonia.systems.periodic import Periodic
from newtonia.systems.rotation.system import RigidRotation
from newtonia.systems.user_forces.constraint import Surfaces
from newtonia.systems.user_forces.differences import adapt_steps
from newtonia.systems.user_forces.pair_force import PairForce, cutoff_of

POSES = 6
ASLANT = (0.1, 0.2, 1.0)
WIDENINGS = (1, 10, 100, 0.1, 1)  # a wall or a surface may act only far from the start


class Pose(NamedTuple):
    position: Vectors
    velocity: Vectors
    orientation: Orientations  # these two have no rows unless the bodies can turn
    angular_velocity: Vectors
    time: float

    def moved(self, body: int, axis: int, by: float) -> "Pose":
        position = self.position.copy()
        position[body, axis] += by
        return self._replace(position=position)

    def turned(self, body: int, axis: int, by: float) -> "Pose":
        orientation = self.orientation.copy()
        turn(orientation, body, Vec(*(by * np.eye(3)[axis])))
        return self._replace(orientation=orientation)

    def at_rest(self) -> "Pose":
        return self._replace(velocity=0 * self.velocity, angular_velocity=0 * self.angular_velocity)


class Unsound(SimulationError):
    """A fault after which nothing more can be learnt."""


class Bench:
    def __init__(self, specimen: Specimen) -> None:
        self.specimen = specimen
        self.force = copy.copy(specimen.force)
        self.paired = isinstance(self.force, PairForce)
        self.world = World(self.force, Integrator(), RigidRotation(), dt=1)
        for system in simulation_of(specimen.scene).systems if specimen.scene else ():
            if isinstance(system, Periodic) and not self.paired:
                self.world.add(copy.copy(system))
        plain = {Velocity: Velocity(0, 0), Mass: Mass(1)}
        bodies = [self.world.spawn(*(plain | body).values()) for body in specimen.bodies]
        for link in specimen.links:
            self.world.spawn(*link.between(bodies))
        self.count = len(bodies)  # the links' rows come after theirs
        self.probed = np.unique(np.linspace(0, self.count - 1, FEW).astype(int)).tolist()
        self.plan = simulation_of(self.world).engine.ready()
        self.state = state = self.plan.state
        self.surface = self.plan.shared(Surfaces).get(id(self.force))
        if specimen.scene:  # so that it still finds whatever it looks up there
            object.__setattr__(self.force, "world", specimen.scene)
        self.start = Pose._make([*(array.copy() for array in self.arrays()), 0.0])
        self.speed = float(np.abs(state.velocity).max()) or 1.0
        for widening in WIDENINGS:
            self.length = widening * self.typical_length()
            self.poses = self.choose_poses()
            self.acts = any(np.any(load) for pose in self.poses for load in self.measure(pose))
            if self.acts:
                break

    def arrays(self) -> tuple[Any, ...]:
        state = self.state
        arrays = state.position, state.velocity, state.orientation, state.angular_velocity
        return tuple(array[: self.count] for array in arrays)

    def typical_length(self) -> float:
        """The distance to a neighbour, or else to the origin."""
        x = self.start.position
        gaps = np.linalg.norm(x[self.probed, None] - x, axis=2)
        gap = float(gaps[gaps > 0].min()) if gaps.any() else 0.0
        if self.paired:
            return float(min(gap, cutoff_of(self.force) / 2)) if gap else 1.0
        if gap and (self.specimen.links or self.count > FEW):
            return gap
        return float(np.abs(x).max()) or 1.0

    def choose_poses(self) -> list[Pose]:
        """Near the start at first, then farther off. They leave the plane if the force does."""
        rng = np.random.default_rng(1)
        start = self.start
        position = self.within_reach()
        poses = []
        step = self.step()
        for k in range(POSES):
            spatial = start.position[:, 2].any() or (k >= POSES / 2 and self.is_spatial())
            axes = np.array([1.0, 1.0, spatial])
            spread = (0.15 if k % 3 == 0 else 0.7) * self.length
            pose = Pose(
                position + spread * rng.normal(size=position.shape) * axes,
                self.speed * rng.normal(size=position.shape) * axes,
                start.orientation,
                rng.normal(size=start.angular_velocity.shape) * (axes[2], axes[2], 1),
                k * 17.3 * step,
            )
            for body in self.probed if len(pose.orientation) else ():
                for axis in (0, 1, 2) if axes[2] else (2,):
                    pose = pose.turned(body, axis, rng.uniform(-1, 1))
            poses.append(pose)
        return poses

    def within_reach(self) -> Vectors:
        position = self.start.position
        if not self.paired or (reach := cutoff_of(self.force)) == np.inf:
            return position
        centred: Vectors = position - position.mean(axis=0)
        return centred * min(1.0, reach / (float(np.abs(centred).max()) or reach))

    def step(self) -> float:
        return self.specimen.scene.dt if self.specimen.scene else FALLBACK_STEP

    def is_spatial(self) -> bool:
        lift = self.length * np.outer(np.linspace(0.3, 0.7, len(self.start.position)), ASLANT)
        self.measure(self.start._replace(position=self.start.position + lift))
        return bool(np.nan_to_num(self.state.acceleration[:, 2]).any())

    def place(self, pose: Pose) -> None:
        for array, values in zip(self.arrays(), pose, strict=False):
            array[:] = values
        self.state.time = pose.time
        self.state.failed_force = -1

    def measure(self, pose: Pose) -> tuple[Vectors, Vectors]:
        """The forces and the torques, finite or not."""
        self.place(pose)
        simulation_of(self.world).engine.evaluate_forces()
        forces = self.state.acceleration * self.state.mass[:, None]
        return forces[: self.count], self.state.torque[: self.count].copy()

    def loads(self, pose: Pose) -> tuple[Vectors, Vectors]:
        forces, torques = self.measure(pose)
        for name, values in (("force", forces), ("torque", torques)):
            for body in np.flatnonzero(~np.isfinite(values).all(axis=1)):
                raise Unsound(
                    f"The {name} is NaN or infinite for a body at {in_words(pose.position[body])} "
                    f"with velocity {in_words(pose.velocity[body])}."
                )
        return forces, torques

    def forces(self, pose: Pose) -> Vectors:
        return self.loads(pose)[0]

    def potential(self, pose: Pose) -> float:
        self.place(pose)
        with simulation_of(self.world).engine.evaluation(self.plan):
            return call(Hook.chain(force.potential for force in self.plan.forces), self.state)

    def other_results(self, pose: Pose) -> dict[str, Floats]:
        """By method: the rates, or the errors and their gradient."""
        self.measure(pose)
        found = {"rate": self.state.quantity_rates.copy()} if len(self.state.quantities) else {}
        if surface := self.surface:
            with simulation_of(self.world).engine.evaluation(self.plan):
                call(Hook.chain([surface.error, surface.given_gradient]), self.state)
            found["error"] = surface.values.copy()
            found |= {"gradient": surface.given.copy()} if surface.has_gradient else {}
        return found

    def check_gradient(self, pose: Pose) -> None:
        """A constraint does that itself, when it first chooses its differences."""
        assert self.surface is not None
        self.place(pose)
        self.surface.steps[:] = 0.0
        with simulation_of(self.world).engine.evaluation(self.plan):
            call(self.plan.bind(adapt_steps, self.surface), self.state, 0.0)


def in_words(vector: Any) -> str:
    parts = vector if vector[2] else vector[:2]
    return f"({', '.join(f'{part + 0.0:.4g}' for part in parts)})"
