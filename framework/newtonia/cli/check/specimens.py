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
from newtonia.components.plugin_link import Link
from newtonia.components.volumes import SOLIDS
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spec import DECLARED, spec_of
from newtonia.core.plan.system_checks import BASES
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.systems.immersion.shape_force import ShapeForce
from newtonia.systems.user_forces.bytecode import names_used
from newtonia.systems.user_forces.class_checks import link_kind_of, required_kinds
from newtonia.systems.user_forces.contact_law import ContactLaw
from newtonia.systems.user_forces.link_constraint import LinkConstraint
from newtonia.systems.user_forces.link_force import LinkForce
from newtonia.systems.user_forces.pair_force import PairForce, cutoff_of
from newtonia.systems.user_forces.plugin import Plugin, methods_of

MADE_UP_BODIES = 4
FEW = 6  # bodies, where those show as much as all would
BUILT_IN = (Mass, Radius, Inertia)
SPINNING = {Orientation, AngularVelocity, Inertia}


class Specimen(NamedTuple):
    force: Any
    bodies: list[dict[type, Any]]
    scene: World | None
    source: str  # in words
    links: tuple["Tie", ...] = ()


class Tie(NamedTuple):
    """A link whose ends are numbers among a specimen's bodies, or else fixed points."""

    kind: type
    fields: dict[str, Any]
    others: list[Any]  # the other components that the plugin reads

    def between(self, bodies: list[Entity]) -> list[Any]:
        ends = {end: bodies[k] for end in "ab" if isinstance(k := self.fields[end], int)}
        return [self.kind(**self.fields | ends), *self.others]


class Reading(NamedTuple):
    kinds: list[type[Plugin]]
    values: list[Any]  # the file's globals, and the world that its build() gives
    error: Exception | None  # that stopped the file part way


def read_file(path: Path) -> Reading:
    """Run the file, with no window. What it has defined by then is examined even if it fails."""
    module = blank_module(path)
    built = []
    error = None
    try:
        execute(module)
        if callable(build := getattr(module, "build", None)) and not needed_by(build):
            built.append(build())
    except Exception as caught:
        error = caught
    values = [*vars(module).values(), *built]
    own = [v for v in values if isinstance(v, type) and v.__module__ == module.__name__]
    forces = [
        kind for kind in own if issubclass(kind, Plugin) or callable(getattr(kind, "force", None))
    ]
    used = [type(s) for v in values if isinstance(v, World) for s in simulation_of(v).systems]
    # A base class that leaves the force to its subclasses is not examined by itself.
    whole = [
        kind
        for kind in forces
        if any(hasattr(kind, name) for name in BASES) or not kind.__subclasses__()
    ]
    kinds: list[Any] = whole or [kind for kind in used if issubclass(kind, Plugin)]
    return Reading(list(dict.fromkeys(kinds)), values, error)


def parameters_of(function: Any) -> list[inspect.Parameter]:
    return [p for p in inspect.signature(function).parameters.values() if "VAR" not in p.kind.name]


def needed_by(function: Any) -> list[inspect.Parameter]:
    return [p for p in parameters_of(function) if p.default is p.empty]


def specimen_of(kind: type[Plugin], values: list[Any]) -> Specimen:
    for world in (value for value in values if isinstance(value, World)):
        for force in (system for system in simulation_of(world).systems if type(system) is kind):
            bodies, links = links_in(world, force) if is_linked(force) else bodies_in(world, force)
            if bodies:
                return Specimen(force, varied(bodies), world, "its scene's bodies", links)
    made = [value for value in values if type(value) is kind]
    force = made[0] if made else made_up(kind)
    World(force)  # refuses a class that is wrongly written
    settings = "settings and " if needed_by(kind) and not made else ""
    links = made_up_links(force) if is_linked(force) else ()
    return Specimen(force, varied(made_up_bodies(force)), None, f"made-up {settings}bodies", links)


def is_linked(force: Any) -> bool:
    return isinstance(force, LinkForce | LinkConstraint)


def bodies_in(world: World, force: Any) -> tuple[list[dict[type, Any]], tuple[Tie, ...]]:
    """Copies of the bodies on which it acts. For a pair force, a few that lie near each other."""
    paired = isinstance(force, PairForce)
    found = world.query(Position, *required_kinds(force))
    found = [row for row in found if paired or Velocity in row[0] or isinstance(force, ContactLaw)]
    if len(found) < 1 + paired:
        return [], ()
    if paired and len(found) > FEW:
        distances = [np.linalg.norm(row[1].vector - found[0][1].vector) for row in found]
        found = [found[k] for k in sorted(np.argsort(distances)[:FEW])]
    return [parts_of(entity, force) for entity, *_ in found], ()


def parts_of(body: Entity, force: Any) -> dict[type, Any]:
    wanted = [Position, Velocity, Orientation, AngularVelocity, *BUILT_IN, *kinds_read(force)]
    wanted += SOLIDS if isinstance(force, ShapeForce) else ()
    return {kind: copy.copy(body[kind]) for kind in wanted if kind in body}


def links_in(world: World, force: Any) -> tuple[list[dict[type, Any]], tuple[Tie, ...]]:
    """Its links, and copies of their ends."""
    kind = link_kind_of(force)
    numbers: dict[Entity, int] = {}
    ties = []
    for entity, *_ in world.query(*required_kinds(force)):
        fields = {p.name: getattr(entity[kind], p.name) for p in parameters_of(kind)}
        for end in "ab":
            if isinstance(fields[end], Entity):
                fields[end] = numbers.setdefault(fields[end], len(numbers))
        others = [entity[k] for k in kinds_read(force) if k in entity and k is not kind]
        ties.append(Tie(kind, fields, others))
    return [parts_of(body, force) for body in numbers], tuple(ties)


def made_up_links(force: Any) -> tuple[Tie, ...]:
    """A chain through the made-up bodies."""
    kind = link_kind_of(force)
    rng = np.random.default_rng(3)
    others = [made_up(other, rng) for other in required_kinds(force) if other is not kind]
    return tuple(
        Tie(kind, made_up_values(kind, rng) | {"a": k, "b": k + 1}, others)
        for k in range(MADE_UP_BODIES - 1)
    )


def kinds_read(force: Any) -> list[type]:
    names = names_used(force, *methods_of(force))
    module = type(force).__module__
    known = sorted(DECLARED.values(), key=lambda kind: kind.__module__ == module)
    named = {spec.name: kind for kind in known if (spec := spec_of(kind)) and spec.name in names}
    required = required_kinds(force)
    taken = {spec.name for kind in required if (spec := spec_of(kind))}
    return [*required, *(kind for name, kind in named.items() if name not in taken)]


def made_up_bodies(force: Any) -> list[dict[type, Any]]:
    rng = np.random.default_rng(0)
    bodies = []
    kinds = [k for k in kinds_read(force) if k not in (Position, Velocity, *BUILT_IN)]
    kinds = [kind for kind in kinds if not issubclass(kind, Link)]
    turns = hasattr(force, "torque") or SPINNING.intersection(kinds_read(force))
    reach = cutoff_of(force) if isinstance(force, PairForce) else np.inf
    size = reach / 3 if reach < np.inf else 1.0
    for _ in range(MADE_UP_BODIES):
        body: dict[type, Any] = {kind: made_up(kind, rng) for kind in kinds}
        body[Position] = Position(*rng.normal(0, size, 2))
        body[Velocity] = Velocity(*rng.normal(0, 1, 2))
        body[Mass] = Mass(rng.uniform(0.5, 2))
        body[Radius] = Radius(rng.uniform(0.2, 0.6))
        if turns:
            body |= {Inertia: Inertia(1), AngularVelocity: AngularVelocity(1)}
        bodies.append(body)
    return bodies


def made_up_values(kind: Any, rng: np.random.Generator | None) -> dict[str, Any]:
    """One for each parameter that has no default."""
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
    return values


def made_up(kind: Any, rng: np.random.Generator | None = None) -> Any:
    try:
        return kind(**made_up_values(kind, rng))
    except Exception as error:
        raise SceneError(
            f"No {kind.__name__} could be made up to try ({error}). Add a build() that makes "
            "a world with one."
        ) from None


def varied(bodies: list[dict[type, Any]]) -> list[dict[type, Any]]:
    """Bodies that are alike, or of unit mass, would hide a missing or a one-sided factor."""
    rng = np.random.default_rng(2)
    for part in (part for body in bodies for part in body.values()):
        spec = spec_of(type(part))
        own = not type(part).__module__.startswith("newtonia.")
        for name in spec.numbers if spec and (own or type(part) is Mass) else ():
            if type(value := getattr(part, name)) is float:
                with suppress(ValueError):  # its own checks know better
                    setattr(part, name, value * rng.uniform(0.6, 0.95))
    return bodies
