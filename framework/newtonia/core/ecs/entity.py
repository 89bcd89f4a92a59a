"""`Entity`: the handle through which a script reads and changes one body's components."""

from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from newtonia.core.base import checks
from newtonia.core.base.errors import NotFound, SceneError, UnknownField
from newtonia.core.ecs.component_checks import require_component, require_kind
from newtonia.core.ecs.impulse import kick
from newtonia.core.ecs.spec import DECLARED, ROLES

if TYPE_CHECKING:
    from newtonia.core.ecs.store import Owner, Store

T = TypeVar("T")

READINGS = {
    **{
        name: f"Read `{name}(entity)`."
        for name in ("acceleration", "energy", "momentum", "angular_momentum", "forces")
    },
    "force": "Read `forces(entity).net`.",
    "speed": "Read `entity[Velocity].speed`.",
    "angle": "Read `entity[Orientation].angle`.",
}

GONE = -1  # the row of a destroyed entity


class Entity:
    """A thing in a world. `entity[Position]` is its live component. Made by `World.spawn`.

    Reading that sees the present state, and assigning a field changes it. `entity[Mass] = Mass(2)`
    replaces or adds a component, `del entity[Trail]` removes one, and `Mass in entity` tests for
    one. Any other object is a component too, and is kept as it is.
    """

    __slots__ = ("__weakref__", "_id", "_parts", "_row", "_world")

    def __init__(self, world: "Owner", key: int, row: int = GONE) -> None:
        self._world = world
        self._id = key
        self._row = row
        self._parts: dict[type, Any] = {}  # esper's own table of its components

    @property
    def alive(self) -> bool:
        """False once it has been destroyed."""
        return self._row != GONE

    def destroy(self) -> None:
        """Remove this entity and the links to it. Doing so twice is harmless."""
        if self._row != GONE:
            self._world._store.destroy(self)

    def apply_impulse(self, vector: Any, at: Any = None) -> None:
        """Change the momentum by `vector`. If `at` is a world point, the spin changes too."""
        impulse = checks.vector(vector, "The impulse")
        point = None if at is None else checks.vector(at, "`at`")
        if self._row == GONE:
            raise absent(self, Entity)
        kick(self, self._parts, impulse, point)

    def __getitem__(self, kind: type[T]) -> T:
        try:
            return self._parts[kind]  # type: ignore[no-any-return]
        except (KeyError, TypeError):
            pass
        raise absent(self, require_kind(kind))

    def __setitem__(self, kind: type[T], value: T) -> None:
        if type(value) is not require_kind(kind):
            name = kind.__name__
            raise SceneError(f"entity[{name}] takes a {name}(...), not {value!r}.")
        self._world._store.put(self, require_component(value))

    def __delitem__(self, kind: type) -> None:
        self._world._store.take(self, require_kind(kind))

    def __contains__(self, kind: type) -> bool:
        return require_kind(kind) in self._parts

    def __repr__(self) -> str:
        if not self.alive:
            return f"destroyed entity {self._id}"
        if (name := ROLES.get("name")) and name in self:
            return f"entity {self._parts[name].text!r}"
        return f"entity {self._id}"

    def __getattr__(self, name: str) -> NoReturn:
        guess = name.title().replace("_", "")
        known = {kind.__name__ for kind in DECLARED.values()}
        hint = (
            f"Its data is in components, as in `entity[{guess if guess in known else 'Position'}]`."
        )
        raise UnknownField(f"An entity has no {name!r}. {READINGS.get(name, hint)}")

    __iter__ = None  # or Python would iterate by trying entity[0]

    def __copy__(self) -> "Entity":
        return self

    def __reduce__(self) -> Any:
        # The copied world brings the handle to life.
        return Entity, (None, self._id), (None, {"_world": self._world})


def absent(entity: Entity, kind: type) -> SceneError:
    if not entity.alive:
        return SceneError(f"{entity} is gone. Test `entity.alive` before using it.")
    name = kind.__name__
    return NotFound(f"{entity} has no {name}. Add one with `entity[{name}] = {name}(...)`.")


# Users see every plain attribute of an Entity, so the rest of Newtonia reads it through these.


def id_of(entity: Entity) -> int:
    """Rises in spawn order, and is never used again."""
    return entity._id


def owner_of(entity: Entity) -> "Owner":
    return entity._world


def store_of(entity: Entity) -> "Store":
    return entity._world._store
