"""`World`: the object that a script fills with systems and entities, and runs."""

import copy
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Never, TypeVar, cast

import esper
import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import NotFound, SceneError, WrongArguments, suggestion, warn
from newtonia.core.base.progress import progress
from newtonia.core.base.units import SI, Units
from newtonia.core.ecs.assign import assign
from newtonia.core.ecs.component_checks import require_kind
from newtonia.core.ecs.entity import Entity, id_of, owner_of
from newtonia.core.ecs.spawn_many import spawn_many
from newtonia.core.ecs.spec import ROLES, spec_of
from newtonia.core.jit import Floats
from newtonia.core.run.simulation import Simulation
from newtonia.core.run.status import SOLVERS
from newtonia.core.run.until import UntilSearch
from newtonia.core.world.contents import Contents, read_contents, write_contents
from newtonia.core.world.describe import describe
from newtonia.core.world.restoring import restore

T = TypeVar("T")


class World:
    """Holds the systems given, in any order, and the entities spawned into it.

    `dt` is the interval of rules and events; with None it is chosen from the scene. `units`
    labels output. `seed` starts `world.rng`. `solver` is for contacts and joints.

    `world["Earth"]` is the entity with that `Name`, and `"Earth" in world` tests for one. `run(2)`
    gives exactly the same numbers as `run(1)` twice, if each is a whole number of steps. Otherwise
    the last digits differ.
    """

    def __init__(
        self,
        *systems: esper.Processor,
        dt: float | None = None,
        units: Units = SI,
        seed: Any = 0,
        solver: str = "auto",
    ) -> None:
        if not isinstance(units, Units):
            raise SceneError(f"units must be SI, ASTRONOMICAL or a Units(...), not {units!r}.")
        try:
            rng = np.random.default_rng(seed)
        except (TypeError, ValueError):
            raise SceneError(f"seed must be a whole number from 0 up, not {seed!r}.") from None
        self._start(units, rng, secrets.token_hex(8))
        self.dt = dt
        self.solver = solver
        for system in systems:
            self.add(system)

    def _start(self, units: Units, rng: np.random.Generator, lineage: str) -> None:
        self.units = units
        self.rng = rng
        self._simulation = Simulation(self, lineage)
        self._store = self._simulation.store

    # Entities.

    def spawn(self, *components: object) -> Entity:
        """Make one entity, with copies of the components."""
        return self._store.create(components)

    def spawn_many(self, components: Mapping[type, Any]) -> Sequence[Entity]:
        """Make many, as in `{Position: points, Mass: 2.0}`. A single value goes to them all."""
        return spawn_many(self._store, components)

    def __getitem__(self, key: str | Entity) -> Entity:
        """The entity with this `Name`, or the counterpart of an entity in a copy of this world."""
        if isinstance(key, Entity):
            related = cast(World, owner_of(key))._simulation.lineage == self._simulation.lineage
            if not related or id_of(key) not in self._store.entities:
                raise NotFound(f"{key} is not in this world, and has no counterpart here.")
            return self._store.entities[id_of(key)]
        if not isinstance(key, str):
            raise SceneError(f"world[...] takes a name or an entity, not {key!r}. Try world.query.")
        named = self.query(ROLES["name"]) if "name" in ROLES else []
        found: list[Entity] = [entity for entity, name in named if name.text == key]
        if len(found) > 1:
            raise SceneError(f"{len(found)} entities are named {key!r}. Use world.query(Name).")
        if not found:
            names = [name.text for _, name in named]
            raise NotFound(f"No entity is named {key!r}. {suggestion(key, names)}")
        return found[0]

    def __contains__(self, key: str | Entity) -> bool:
        try:
            return bool(self[key])
        except NotFound:
            return False
        except SceneError:  # the name is shared, or the key is neither name nor entity
            return isinstance(key, str)

    __iter__ = None  # or Python would iterate by trying world[0]

    def query(self, *kinds: type) -> list[tuple[Any, ...]]:
        """(entity, component, ...) for each entity that has all these, in spawn order."""
        if not kinds:
            return [(entity,) for entity in self._store.entities.values()]
        return self._store.query(tuple(map(require_kind, kinds)))

    def array(self, kind: type) -> Floats:
        """A copy of a component's numbers in spawn order: (N, fields), or (N,) for one field."""
        return self.arrays(kind)[0]

    def arrays(self, *kinds: type) -> tuple[Floats, ...]:
        """As `array`, with aligned rows for the entities that have all these."""
        for kind in kinds:
            if not (spec := spec_of(require_kind(kind))) or (spec.objects and not spec.numbers):
                raise SceneError(f"{kind.__name__} holds no numbers. Read it with world.query.")
        rows = self._store.mask(*kinds).nonzero()[0]
        tables = [self._store.values(kind).take(rows, axis=0) for kind in kinds]
        return tuple(table[:, 0] if table.shape[1] == 1 else table for table in tables)

    def assign(
        self, components: Mapping[type, Any], to: Iterable[Entity] | Entity | None = None
    ) -> None:
        """The inverse of `arrays`, as in `{Velocity: v, Color: rgb}`: a row for each entity that
        has all these, or for each of the entities `to`. A single value goes to them all.

        A refusal changes nothing.
        """
        assign(self._store, components, to)

    # Systems and events.

    def add(self, system: T) -> T:
        """Add a system, and give it back. Assigning its fields takes effect at the next step."""
        self._simulation.add(system)
        return system

    def remove(self, system: Any) -> None:
        """Remove a system, given itself or its class."""
        self._simulation.remove(self.system(system) if isinstance(system, type) else system)

    def system(self, kind: type[T]) -> T:
        """The first system of this class."""
        if not isinstance(kind, type):
            raise SceneError(f"Name a system by its class, such as Gravity, not by {kind!r}.")
        for system in self._simulation.systems:
            if isinstance(system, kind):
                return system
        raise NotFound(f"The world has no {kind.__name__}. Add one with world.add(...).")

    def on(self, kind: type[T], handler: Callable[[T], object]) -> None:
        """Call `handler(event)` for each such event, after its step and in time order.

        A handler may spawn and destroy.
        """
        self._simulation.events.subscribe(kind, handler)

    def emit(self, event: object) -> None:
        """Send an event of your own, which is any object, to the handlers for its class."""
        if isinstance(event, type):
            raise SceneError(f"{event.__name__} is a class. Emit {event.__name__}(...).")
        self._simulation.events.waiting.append(event)

    # Time.

    @property
    def time(self) -> float:
        """The time on the world's clock."""
        return self._simulation.engine.time

    @property
    def dt(self) -> float:
        """The length of a step. Assign None to have it chosen from the scene."""
        return self._simulation.engine.dt

    @dt.setter
    def dt(self, value: float | None) -> None:
        value = checks.optional(checks.positive)(value, "dt")
        self._simulation.engine.outdate()
        self._simulation.engine.status.fixed_dt = value

    @property
    def solver(self) -> str:
        """How contacts and joints are solved: "exact", "substeps", or "auto", which is exact
        wherever that is affordable."""
        return self._simulation.engine.status.solver

    @solver.setter
    def solver(self, value: str) -> None:
        value = checks.one_of(*SOLVERS)(value, "solver")
        if value != self.solver:
            self._simulation.engine.outdate()
            self._simulation.engine.status.solver = value

    def step(self, *duration: Never, **named: Never) -> None:
        """Take one step of `dt`."""
        if duration or named:
            raise WrongArguments(
                "world.step() takes one step of world.dt. For a given time, use world.run(0.1)."
            )
        self._simulation.stepper.step()

    def run(self, duration: float, until: Callable[[], object] | type | None = None) -> bool:
        """Advance exactly `duration`. Stop sooner, and return True, at the instant when `until()`
        turns from false to true, or just after an event if `until` is its class."""
        start = self.time
        duration = checks.not_negative(duration, "The duration")
        end = start + duration
        stepper = self._simulation.stepper
        search = None if until is None else UntilSearch(stepper, until)
        with progress("Running") as report:
            for _ in search.steps_towards(end) if search else stepper.batches_towards(end):
                report((self.time - start) / duration)
        if search and search.found:
            return True
        stepper.finish_at(end)
        return False

    # The whole.

    def copy(self) -> "World":
        """An independent world that continues bit for bit, without the handlers. `copy[ball]` is
        the same ball there.
        """
        return copy.deepcopy(self)

    def restore(self, saved: "World") -> None:
        """Go back to `saved = world.copy()`, bit for bit. Entities and handlers stay valid, and
        those destroyed since live again.

        Call it between two runs.
        """
        if not isinstance(saved, World):
            raise SceneError(f"restore takes a copy, `saved = world.copy()`, not {saved!r}.")
        restore(self._simulation, saved._simulation)

    def describe(self) -> str:
        """The stages, their systems and what each acts on, the step and the method."""
        return describe(self._simulation)

    def __setattr__(self, name: str, value: Any) -> None:
        known = (
            name.startswith("_")
            or name in ("units", "rng")
            or hasattr(type(self), name)
            or name in vars(self)
        )
        if not known and type(self) is World:
            system = next(
                (s for s in self._simulation.systems if type(s).__name__.lower() == name), None
            )
            hint = f"world.system({type(system).__name__})" if system else "world.system(...)"
            warn(
                f"world.{name} is no setting, so it changes nothing and is not copied or saved. "
                f"To change a system, assign a field of {hint}."
            )
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        systems = ", ".join(type(system).__name__ for system in self._simulation.systems)
        return f"<World of {len(self._store.entities)} at time {self.time:g}: {systems}>"

    def __copy__(self) -> "World":
        return self.copy()

    def __getstate__(self) -> Contents:
        if self._simulation.events.handlers:
            warn("Event handlers stay behind. Call `on` again for the new world.")
        return read_contents(self._simulation)

    def __setstate__(self, contents: Contents) -> None:
        self._start(contents.units, contents.rng, contents.lineage)
        write_contents(self._simulation, contents)
