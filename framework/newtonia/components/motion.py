"""Components for where a body is and how it moves: position, velocity, orientation and spin."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, SupportsIndex

import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.angles import from_polar, in_degrees
from newtonia.core.base.checks import warn_if_degrees
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component, detached, hidden_number, overwrite
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.jit import Floats, Table, as_python
from newtonia.core.numerics.quaternions import unwrap


class ReadOnlyCopy(np.ndarray[Any, np.dtype[np.float64]]):
    """A copy of a component's numbers. Setting an item would change nothing, so it raises."""

    def __setitem__(self, key: Any, value: Any) -> None:
        raise SceneError(
            "This array is a copy, so setting an item would not change the body. "
            "Assign a field such as `.x`, or the whole array."
        )

    def __iadd__(self, other: Any) -> Any:  # type: ignore[misc]
        return self + self._with_z(other)

    def __isub__(self, other: Any) -> Any:  # type: ignore[misc]
        return self - self._with_z(other)

    def _with_z(self, other: Any) -> Any:
        return checks.vector(other, "A vector") if self.shape == (3,) and np.ndim(other) else other

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)

    def __getitem__(self, key: Any) -> Any:
        item = self.view(np.ndarray)[key]
        if isinstance(item, np.ndarray) and item.base is not None:
            item = item.view(ReadOnlyCopy)
        return item

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return np.array(self).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(np.array(self))


def read_only_copy(values: Any) -> Floats:
    return np.array(values, float).view(ReadOnlyCopy)


class HasVector(Component):
    """`.vector` for a component whose fields are x, y and z."""

    def __new__(cls, *parts: Any, **named: Any) -> Self:
        if len(parts) == 1 and not named and np.iterable(parts[0]):
            name = cls.__name__
            raise SceneError(f"{name} takes separate numbers. Unpack them: {name}(*vector).")
        return object.__new__(cls)

    @classmethod
    def _brought(cls) -> Self:
        return cls(0, 0, 0)

    if not TYPE_CHECKING:

        def __iter__(self, *_: object) -> NoReturn:
            raise TypeError(f"A {type(self).__name__} is not a list. Read `.x`, `.y` or `.vector`.")

        __getitem__ = __iter__

    @property
    def vector(self) -> Floats:
        """A NumPy copy. Assign it whole, or with `+=`."""
        parts: Any = self
        return read_only_copy((parts.x, parts.y, parts.z))

    @vector.setter
    def vector(self, value: Any) -> None:
        numbers = checks.vector(value, type(self).__name__ + ".vector")
        if (entity := self._entity) is None:
            vars(self).update(zip("xyz", numbers, strict=True))
        else:
            store_of(entity).set_numbers(entity, type(self), numbers)


@component
class Position(HasVector):
    """The place of a body's centre of mass."""

    x: float
    y: float
    z: float = 0.0

    _role: ClassVar[str] = "position"

    @classmethod
    def polar(cls, r: float, degrees: float) -> Self:
        """This far from the origin, in a direction anticlockwise from +x."""
        return cls(*from_polar(r, degrees, "Position"))

    @classmethod
    def _smooth_way(cls, entity: Entity) -> str:
        is_anchor = (Fixed in entity or Velocity not in entity) and store_of(entity).links_to(
            entity
        )
        return "Give it Driven(position=lambda t: ...) instead." if is_anchor else ""


@component
class Velocity(HasVector):
    """Only a body with a velocity moves."""

    x: float
    y: float
    z: float = 0.0

    _role: ClassVar[str] = "velocity"
    _needs: ClassVar[str] = "Integrator"
    _instead: ClassVar[dict[str, str]] = {
        "speed": "Scale the whole vector, as in `v.vector = v.vector * 3 / v.speed`."
    }

    @classmethod
    def polar(cls, r: float, degrees: float) -> Self:
        """This speed, in a direction anticlockwise from +x."""
        return cls(*from_polar(r, degrees, "Velocity"))

    @property
    def speed(self) -> float:
        """The size of the velocity."""
        return math.hypot(self.x, self.y, self.z)


@component
class Fixed(Component):
    """Pulls, anchors and blocks, but never moves. Any velocity that it has is set to zero."""

    _role: ClassVar[str] = "fixed"


@component
class AngularVelocity(HasVector):
    """Radians per unit of time, in the world frame. `AngularVelocity(5)` is about z."""

    x: float
    y: float
    z: float

    _role: ClassVar[str] = "angular_velocity"

    def __init__(self, x: float | None = None, y: float | None = None, z: float | None = None):
        if y is None and z is None:
            z = x
            x = None
        elif z is None and x is not None:
            raise SceneError("AngularVelocity takes one number, about z, or all of x, y and z.")
        self.x, self.y, self.z = (0.0 if part is None else part for part in (x, y, z))

    @staticmethod
    def _table_of(given: Table) -> Table | None:
        """Many at once; or None, and then each is made alone."""
        if given.shape[1] not in (1, 3) or not np.isfinite(given).all():
            return None
        return np.pad(given.astype(float), ((0, 0), (3 - given.shape[1], 0)))


@component
class Orientation(Component):
    """A turn by `angle` radians, or by `degrees`, about `axis`. It is held as a unit quaternion."""

    w: float
    x: float
    y: float
    z: float
    # The sums that count whole turns. See `core/numerics/quaternions.py`.
    _turned_x: float = hidden_number()
    _turned_y: float = hidden_number()
    _turned_z: float = hidden_number()
    _about_z: float = hidden_number()

    _role: ClassVar[str] = "orientation"

    def __init__(
        self, angle: float = 0.0, axis: Any = (0, 0, 1), *, degrees: float | None = None
    ) -> None:
        if degrees is not None:
            if angle:
                raise SceneError("Orientation takes either an angle in radians, or degrees.")
            angle = math.radians(in_degrees(degrees, "Orientation.degrees"))
        warn_if_degrees(checks.number(angle, "Orientation.angle"), "Orientation.angle")
        self._fill(angle, axis)

    def _fill(self, angle: Any, axis: Any) -> None:
        angle = checks.number(angle, "Orientation.angle")
        direction = unit(checks.vector(axis, "Orientation.axis"), "Orientation.axis")
        u = (math.sin(angle / 2) * part + 0.0 for part in direction)  # never -0.0
        x, y, z = (angle * part for part in direction)
        vars(self).update(zip("wxyz", (math.cos(angle / 2), *u), strict=True))
        vars(self).update(_turned_x=x, _turned_y=y, _turned_z=z, _about_z=z)

    def _check(self) -> None:
        if not math.isclose(math.hypot(self.w, self.x, self.y, self.z), 1, rel_tol=1e-9):
            raise SceneError("Assign an Orientation's whole `.quaternion` or its `.angle`.")

    @property
    def angle(self) -> float:
        """The turn about z, from -π to π."""
        w = self.w
        x = self.x
        y = self.y
        z = self.z
        return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)

    @angle.setter
    def angle(self, value: float) -> None:
        turned = detached(self)
        turned._fill(value, (0, 0, 1))
        overwrite(self, turned)

    @property
    def degrees(self) -> float:
        """`angle`, from -180 to 180."""
        return math.degrees(self.angle)

    @degrees.setter
    def degrees(self, value: float) -> None:
        self.angle = math.radians(checks.number(value, "Orientation.degrees"))

    @property
    def total_angle(self) -> float:
        """`angle` with all the whole turns that the body has made."""
        return as_python(unwrap)(self.angle, self._about_z)

    @total_angle.setter
    def total_angle(self, value: float) -> None:
        self.angle = value

    @property
    def quaternion(self) -> Floats:
        """(w, x, y, z), from the body frame to the world's."""
        return read_only_copy((self.w, self.x, self.y, self.z))

    @quaternion.setter
    def quaternion(self, value: Any) -> None:
        label = "Orientation.quaternion"
        if not np.iterable(value) or len([*value]) != 4:
            raise SceneError(f"{label} must be (w, x, y, z), not {value!r}.")
        turned = detached(self)
        parts = [checks.number(part, label) for part in value]
        vars(turned).update(zip("wxyz", unit(parts, label), strict=True))
        overwrite(self, turned)

    @property
    def matrix(self) -> Table:
        """The rotation matrix, whose columns are the body's axes in the world frame."""
        return read_only_copy(rotation_matrices(np.array([self.quaternion]))[0])


def turns_of(orientation: Orientation) -> Floats:
    """∫ ω dt, in the body's own frame."""
    return np.array([orientation._turned_x, orientation._turned_y, orientation._turned_z])


def unit(parts: Any, label: str) -> list[float]:
    if (size := math.hypot(*parts)) == 0:
        raise SceneError(f"{label} has no direction, since all its parts are zero.")
    return [part / size for part in parts]


def rotation_matrices(quaternions: Table) -> Table:
    """(N, 3, 3) from (N, 4)."""
    w, x, y, z = quaternions.T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    return np.array(rows).transpose(2, 0, 1)
