"""Finding the forces in a user's file, and bodies to test each on: its scene's, or made-up ones."""

import copy
import inspect
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from newtonia.cli.scenes import blank_module, execute
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import AngularVelocity, Orientation, Position, Velocity
from newtonia.components.volumes import SOLIDS
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import DECLARED, spec_of
from newtonia.core.plan.system_checks import BASES
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.systems.immersion.shape_force import ShapeForce
from newtonia.systems.user_forces.bytecode import names_used
from newtonia.systems.user_forces.class_checks import required_kinds
from newtonia.systems.user_forces.pair_force import PairForce, cutoff_of
from newtonia.systems.user_forces.plugin import Plugin, methods_of

MADE_UP_BODIES, MOST_BODIES = 4, 6
BUILT_IN = (Mass, Radius, Inertia)
SPINNING = {Orientation, AngularVelocity, Inertia}


class Specimen(NamedTuple):
    force: Any
    bodies: list[dict[type, Any]]
    scene: World | None
    source: str  # in words


class Reading(NamedTuple):
    kinds: list[type[Plugin]]
    values: list[Any]  # the file's globals, and the world that its build() gives
    error: Exception | None  # that stopped the file part way


def read_file(path: Path) -> Reading:
    """Run the file, with no window. What it has defined by then is examined even if it fails."""
    module, built, error = blank_module(path), [], None
    try:
        execute(module)
        if callable(build := getattr(module, "build", None)) and not needed_by(build):
            built.append(build())
    except Exception as caught:
        error = caught
    values = [*vars(module).values(), *built]
    own = [v for v in values if isinstance(v, type) and v.__module__ == module.__name__]
    forces = [kind for kind in own if issubclass(kind, Plugin) or hasattr(kind, "force")]
    used = [type(s) for v in values if isinstance(v, World) for s in simulation_of(v).systems]
    # A base class that leaves the force to its subclasses is not examined by itself.
    whole = [
        kind
        for kind in forces
        if any(hasattr(kind, name) for name in BASES) or not kind.__subclasses__()
    ]
    kinds: list[Any] = whole or [kind for kind in used if issubclass(kind, Plugin)]
    return Reading(list(dict.fromkeys(kinds)), values, error)


def needed_by(function: Any) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [p for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]


def specimen_of(kind: type[Plugin], values: list[Any]) -> Specimen:
    for world in (value for value in values if isinstance(value, World)):
        for force in (system for system in simulation_of(world).systems if type(system) is kind):
            if bodies := bodies_in(world, force):
                return Specimen(force, varied(bodies), world, "its scene's bodies")
    made = [value for value in values if type(value) is kind]
    force = made[0] if made else made_up(kind)
    World(force)  # refuses a class that is wrongly written
    settings = "settings and " if needed_by(kind) and not made else ""
    return Specimen(force, varied(made_up_bodies(force)), None, f"made-up {settings}bodies")


def bodies_in(world: World, force: Any) -> list[dict[type, Any]]:
    """Copies of a few of the bodies on which it acts, which lie near each other."""
    paired = isinstance(force, PairForce)
    found = world.query(Position, *required_kinds(force))
    found = [row for row in found if paired or Velocity in row[0]]
    if len(found) < 1 + paired:
        return []
    if len(found) > MOST_BODIES:
        distances = [np.linalg.norm(row[1].vector - found[0][1].vector) for row in found]
        found = [found[k] for k in sorted(np.argsort(distances)[:MOST_BODIES])]
    wanted = [Position, Velocity, Orientation, AngularVelocity, *BUILT_IN, *kinds_read(force)]
    wanted += SOLIDS if isinstance(force, ShapeForce) else ()
    return [{kind: copy.copy(e[kind]) for kind in wanted if kind in e} for e, *_ in found]


def kinds_read(force: Any) -> list[type]:
    names, module = names_used(force, *methods_of(force)), type(force).__module__
    known = sorted(DECLARED.values(), key=lambda kind: kind.__module__ == module)
    named = {spec.name: kind for kind in known if (spec := spec_of(kind)) and spec.name in names}
    required = required_kinds(force)
    taken = {spec.name for kind in required if (spec := spec_of(kind))}
    return [*required, *(kind for name, kind in named.items() if name not in taken)]


def made_up_bodies(force: Any) -> list[dict[type, Any]]:
    rng, bodies = np.random.default_rng(0), []
    kinds = [k for k in kinds_read(force) if k not in (Position, Velocity, *BUILT_IN)]
    turns = hasattr(force, "torque") or SPINNING.intersection(kinds_read(force))
    reach = cutoff_of(force) if isinstance(force, PairForce) else np.inf
    size = reach / 3 if reach < np.inf else 1.0
    for _ in range(MADE_UP_BODIES):
        body: dict[type, Any] = {kind: made_up(kind, rng) for kind in kinds}
        body[Position] = Position(*rng.normal(0, size, 2))
        body[Velocity] = Velocity(*rng.normal(0, 1, 2))
        body[Mass], body[Radius] = Mass(rng.uniform(0.5, 2)), Radius(rng.uniform(0.2, 0.6))
        if turns:
            body |= {Inertia: Inertia(1), AngularVelocity: AngularVelocity(1)}
        bodies.append(body)
    return bodies


def made_up(kind: Any, rng: np.random.Generator | None = None) -> Any:
    """An instance, with some value for each parameter that has no default."""
    values: dict[str, Any] = {}
    for k, parameter in enumerate(needed_by(kind)):
        hint = str(parameter.annotation).lower()
        number = rng.uniform(0.5, 0.95) if rng else 0.9 - 0.07 * (k % 8)
        if any(word in hint for word in ("tuple", "list", "array", "sequence")):
            flat = hint.count("float") == 2
            values[parameter.name] = (number, 0.6, 0.0)[: 2 if flat else 3]
        else:
            words = re.findall(r"\w+", hint)
            values[parameter.name] = 2 if "int" in words else True if "bool" in words else number
    try:
        return kind(**values)
    except Exception as error:
        raise SceneError(
            f"No {kind.__name__} could be made up to try ({error}). Add a build() that makes "
            "a world with one."
        ) from None


def varied(bodies: list[dict[type, Any]]) -> list[dict[type, Any]]:
    """Bodies that are alike, or of unit mass, would hide a missing or a one-sided factor."""
    rng = np.random.default_rng(2)
    for part in (part for body in bodies for part in body.values()):
        spec, own = spec_of(type(part)), not type(part).__module__.startswith("newtonia.")
        for name in spec.numbers if spec and (own or type(part) is Mass) else ():
            if type(value := getattr(part, name)) is float:
                with suppress(ValueError):  # its own checks know better
                    setattr(part, name, value * rng.uniform(0.6, 0.95))
    return bodies
