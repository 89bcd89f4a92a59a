"""`bodies`: the read-only arrays that a user's force is given, one row per body."""

import functools
import math
from collections.abc import Callable
from typing import Any, NoReturn

import attrs
import numpy as np

from newtonia.components.plugin_link import END_FIELDS, Link
from newtonia.core.base.errors import SceneError, UnknownField, suggestion
from newtonia.core.ecs.spec import ROLES, number_kind, spec_of
from newtonia.core.jit import (
    Floats,
    Hook,
    Ints,
    Matrices,
    Quaternions,
    Record,
    Table,
    Vec,
    Vectors,
    kernel,
)
from newtonia.core.numerics.quaternions import ABOUT_Z, to_world, unwrap
from newtonia.core.numerics.vectors import put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.integrator.steady_forces import steady_forces_of
from newtonia.systems.user_forces.close_pairs import ClosePairs, build_close_pairs, close_pairs

ROW_BY_ROW = (
    "A force gets all its bodies at once, as arrays with one row each: bodies.position is "
    "(N, 3), so bodies.position[:, 0] holds every x and bodies.position[i] is body i."
)


class Bodies:
    """Finds each attribute when it is first read. From then on, reading it costs nothing."""

    def __init__(self, count: int, find: Callable[[str], Any]) -> None:
        vars(self).update(_count=count, _find=find)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = vars(self)[name] = self._find(name)
        return found

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise SceneError(
            "A force only reads its bodies. Return the force; the Integrator moves them."
        )

    def pairs(self, cutoff: float) -> tuple[Any, ...]:
        """i, j, offset and r, for each pair that is closer than this. The offset is from j to i."""
        return close_pairs(self._find("close pairs"), self.position, cutoff)

    def __len__(self) -> int:
        return int(self._count)

    def __getitem__(self, key: Any) -> NoReturn:
        raise SceneError(ROW_BY_ROW)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise SceneError("Name one of its fields, as in bodies.fuel.mass or bodies.position.")


def some_of(bodies: Bodies, rows: Ints) -> Bodies:
    """These rows of the bodies, as they are when each attribute is first read."""

    def find(name: str) -> Any:
        if name == "close pairs":
            return bodies._find(name)
        whole = getattr(bodies, name)
        return some_of(whole, rows) if type(whole) is Bodies else whole.take(rows, axis=0)

    return Bodies(len(rows), find)


def group(label: str, fields: dict[str, Any]) -> Bodies:
    """A component with several fields."""

    def refuse(name: str) -> NoReturn:
        raise UnknownField(f"{label} has no field {name!r}. {suggestion(name, fields)}")

    found = Bodies(len(next(iter(fields.values()))), refuse)
    vars(found).update({name: read_only(values) for name, values in fields.items()})
    return found


def read_only(array: Any) -> Any:
    view = array.view()
    view.flags.writeable = False
    return view


class Motion(Record):
    rows: Ints
    position: Vectors
    velocity: Vectors


@kernel
def gather_motion(motion: Motion, state: State) -> None:
    position = motion.position
    velocity = motion.velocity
    for k, i in enumerate(motion.rows):
        put(position, k, row(state.position, i))
        put(velocity, k, row(state.velocity, i))


class Rotations(Record):
    rows: Ints
    angular_velocity: Vectors
    quaternion: Quaternions
    parts: Table  # w, x, y and z
    angle: Floats
    total_angle: Floats
    matrix: Matrices


@kernel
def gather_rotations(rotations: Rotations, state: State) -> None:
    q = state.orientation
    matrix = rotations.matrix
    for k, i in enumerate(rotations.rows):
        put(rotations.angular_velocity, k, row(state.angular_velocity, i))
        for part in range(4):
            rotations.quaternion[k, part] = rotations.parts[part, k] = q[i, part]
        for j in range(3):
            axis = to_world(q, i, Vec(1.0 * (j == 0), 1.0 * (j == 1), 1.0 * (j == 2)))
            matrix[k, 0, j] = axis.x
            matrix[k, 1, j] = axis.y
            matrix[k, 2, j] = axis.z
        rotations.angle[k] = math.atan2(matrix[k, 1, 0], matrix[k, 0, 0])
        rotations.total_angle[k] = unwrap(rotations.angle[k], q[i, ABOUT_Z])


class Numbers(Record):
    rows: Ints
    column: Table
    fields: Table  # a row for each


@kernel
def gather_numbers(numbers: Numbers, state: State) -> None:
    for k, i in enumerate(numbers.rows):
        for field in range(len(numbers.fields)):
            numbers.fields[field, k] = numbers.column[i, field]


Given = tuple[dict[str, Any], Hook]
"""Arrays that take the place of the motion, as a link's length does, and what updates them."""


class Selection:
    """Some rows of a world as `bodies`. Calling `refresh` brings their motion up to date."""

    def __init__(self, plan: Plan, rows: Ints, given: Given | None = None) -> None:
        self.plan = plan
        self.rows = rows
        # Of two components with one name, those that the bodies have come last, and so win.
        kinds = sorted(plan.store.columns, key=lambda kind: plan.store.mask(kind)[rows[0]])
        self.kinds = {spec.name: kind for kind in kinds if (spec := spec_of(kind))}
        self.bodies = Bodies(len(rows), self.find)
        self.moving: dict[str, Any] = dict(given[0]) if given else {}
        self.varying: dict[type, Table] = {}
        self.is_motion_read = False  # the velocities or the spins are
        self.is_settled = False  # the plan has been told whether they are
        hooks = [given[1]] if given else [self.follow_motion(), self.follow_rotations()]
        self.own = list(self.moving) if given else ["position", "velocity"]
        self.refresh = Hook.chain([*hooks, *map(self.follow, plan.varying)])

    @functools.cached_property
    def close_pairs(self) -> ClosePairs:
        return build_close_pairs(self.plan, len(self.rows))

    def follow(self, kind: type) -> Hook:
        """A component that a `Rate` changes."""
        column = self.plan.store.column(kind)
        numbers = Numbers(rows=self.rows, column=column, fields=column[self.rows].T.copy())
        self.varying[kind] = numbers.fields
        return self.plan.bind(gather_numbers, numbers)

    def follow_motion(self) -> Hook:
        state = self.plan.state
        rows = self.rows
        if rows[-1] - rows[0] + 1 == len(rows):
            hook = Hook()
            span = slice(rows[0], rows[-1] + 1)
            position = state.position[span]
            velocity = state.velocity[span]
        else:
            position = state.position[rows]
            velocity = state.velocity[rows]
            motion = Motion(rows=rows, position=position, velocity=velocity)
            hook = self.plan.bind(gather_motion, motion)
        self.moving.update(position=read_only(position), velocity=read_only(velocity))
        return hook

    def follow_rotations(self) -> Hook:
        state = self.plan.state
        count = len(self.rows)
        has = self.plan.store.role_mask
        if not (has("orientation")[self.rows].all() or has("angular_velocity")[self.rows].all()):
            return Hook()
        self.plan.orient()
        rotations = Rotations(
            rows=self.rows,
            angular_velocity=np.empty((count, 3)),
            quaternion=np.empty((count, 4)),
            parts=np.empty((4, count)),
            angle=np.empty(count),
            total_angle=np.empty(count),
            matrix=np.empty((count, 3, 3)),
        )
        gather_rotations(rotations, state)
        names = ("angle", "total_angle", "quaternion", "matrix")
        fields = {name: getattr(rotations, name) for name in names}
        fields.update(zip("wxyz", rotations.parts, strict=True))
        self.moving["orientation"] = group("Orientation", fields)
        self.moving["angular_velocity"] = read_only(rotations.angular_velocity)
        return self.plan.bind(gather_rotations, rotations)

    def offered(self) -> list[str]:
        """The attributes that every one of these bodies has."""
        has = self.plan.store.mask
        rows = self.rows
        held = [
            name for name, kind in self.kinds.items() if own_fields(kind) and has(kind)[rows].all()
        ]
        return sorted({*self.own, *held})

    def find(self, name: str) -> Any:
        if name == "close pairs":
            return self.close_pairs
        if name in ("velocity", "angular_velocity", "speed"):
            self.plan.state.uses_velocity = self.is_motion_read = True
            self.plan.shared(steady_forces_of).are_in_doubt |= self.is_settled
        if name in self.own:
            return self.moving[name]
        kind = self.kinds.get(name) or ROLES.get(name)
        if kind is None:
            raise UnknownField(f"The bodies have no {name!r}. {self.hint_for(name)}")
        if not (has := self.plan.has(kind)[self.rows]).all():
            raise UnknownField(
                f"{self.plan.entity(self.rows[has.argmin()])} has no {kind.__name__}. Give it one, "
                f"or leave such bodies out by adding {kind.__name__} to `requires`."
            )
        if name in self.moving:
            return self.moving[name]
        fields = self.fields_of(kind)
        if not fields:
            raise UnknownField(f"{kind.__name__} has no fields. Each needs a type: `value: float`.")
        return read_only(*fields.values()) if len(fields) == 1 else group(kind.__name__, fields)

    def hint_for(self, name: str) -> str:
        for kind in self.plan.store.columns:
            if kind.__name__.lower() == name.replace("_", "") and not spec_of(kind):
                return f"Put @component above class {kind.__name__}, so that forces can read it."
        return ROW_BY_ROW if name in ("x", "y", "z") else suggestion(name, self.offered())

    def keep_current(self, kind: type, index: int, numbers: Floats) -> None:
        """Only forces read a user's own components, so following those here is enough."""
        column = self.plan.store.column(kind)[:, index]
        upkeep = self.plan.upkeep
        if kind in upkeep.updates or not kind.__module__.startswith("newtonia."):
            upkeep.follow(kind, lambda _: np.copyto(numbers, column[self.rows], "unsafe"))
        else:
            upkeep.copied.add(kind)

    def fields_of(self, kind: Any) -> dict[str, Any]:
        plan = self.plan
        fields = {}
        for field in own_fields(kind):
            if number_kind(field):
                index = kind._spec.numbers.index(field.name)
                column = plan.values(kind)[self.rows, index]
                column = self.varying[kind][index] if kind in self.varying else column
                exact = EXACT_TYPES.get(getattr(field.type, "__name__", field.type), float)
                fields[field.name] = column.astype(exact, copy=False)
                self.keep_current(kind, index, fields[field.name])
            else:
                held = [getattr(plan.entity(i)[kind], field.name) for i in self.rows.tolist()]
                fields[field.name] = as_array(held)
                if kind.__module__.startswith("newtonia."):
                    plan.upkeep.copied.add(kind)
        return fields


def own_fields(kind: Any) -> list[Any]:
    """A link's ends are left out, so that one with a single number is read as that."""
    left_out = (*kind._spec.hidden, *(END_FIELDS if issubclass(kind, Link) else ()))
    return [field for field in attrs.fields(kind) if field.name not in left_out]


EXACT_TYPES: dict[Any, type] = {"int": np.int64, "bool": np.bool_}


def as_array(values: list[Any]) -> Any:
    try:
        return np.array(values)
    except ValueError:  # of different lengths
        return np.fromiter(values, object, len(values))
