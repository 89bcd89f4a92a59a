"""Components for what a body is made of: its mass, radius, material and inertia."""

from typing import ClassVar

import numpy as np

from newtonia.components.motion import AngularVelocity, Orientation, read_only_copy
from newtonia.components.shapes import Box, Capsule, Cylinder, Incline, Polygon, Polyhedron, Segment
from newtonia.components.tracks import Curve, Polyline, pieces_of
from newtonia.core.base.checks import checked, fraction, not_negative, optional, positive
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import INERTIA_SLACK
from newtonia.core.ecs.component import Component, component
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Table
from newtonia.core.numerics.moments import moments_of_curve, moments_of_hull, moments_of_polygon
from newtonia.core.plan.state_arrays import TENSOR_ENTRIES

ROUNDING_IN_SPREAD = 1e-14  # a smaller product of inertia is zero by symmetry


@component
class Mass(Component):
    """A body with none is a test particle: it falls and bounces off walls, and pulls nothing."""

    value: float = checked(positive)

    _role: ClassVar[str] = "mass"


@component
class Radius(Component):
    """Makes a body a ball, or a disc in the plane."""

    value: float = checked(positive)


@component
class Material(Component):
    """Overrides the systems' values in this body's contacts.

    Where both bodies state one, the lower restitution and the geometric mean of friction apply.
    """

    restitution: float | None = checked(optional(fraction), None)
    friction: float | None = checked(optional(not_negative), None)
    static_friction: float | None = checked(optional(not_negative), None)

    _needs: ClassVar[str] = "Collision"

    def _check(self) -> None:
        if self.static_friction is not None and self.static_friction < (self.friction or 0):
            raise SceneError("Material.static_friction must be at least as large as its friction.")


@component
class Inertia(Component):
    """The entries of the inertia tensor in the body frame. `Inertia(2)` is alike about all axes.

    It brings an `Orientation` and an `AngularVelocity`. A body with none never spins.
    """

    xx: float
    yy: float
    zz: float
    xy: float
    xz: float
    yz: float

    _role: ClassVar[str] = "inertia"
    _needs: ClassVar[str] = "RigidRotation"
    _brings: ClassVar[tuple[type, ...]] = (Orientation, AngularVelocity)

    def __init__(
        self,
        xx: float,
        yy: float | None = None,
        zz: float | None = None,
        xy: float = 0.0,
        xz: float = 0.0,
        yz: float = 0.0,
    ) -> None:
        if (yy is None) != (zz is None):
            raise SceneError("Inertia takes one moment for every axis, or all of xx, yy and zz.")
        moments = (xx, xx, xx) if yy is None else (xx, yy, zz)
        self.__attrs_init__(*moments, xy, xz, yz)  # type: ignore[attr-defined]

    def _check(self) -> None:
        diagonal = not (self.xy or self.xz or self.yz)
        moments = (self.xx, self.yy, self.zz) if diagonal else np.linalg.eigvalsh(self.matrix)
        least, middle, most = sorted(moments)
        if most <= 0 or least + middle < most * (1 - INERTIA_SLACK) or (diagonal and least < 0):
            raise SceneError(
                f"No body has the principal moments {least:g}, {middle:g} and {most:g}: none is "
                "negative, and the two smaller add up to at least the largest, which is positive. "
                "For a body in the plane, give its one moment: Inertia(moment)."
            )

    @classmethod
    def _smooth_way(cls, entity: Entity) -> str:
        return "Move weights on a Slider with a Motor instead, or change it with a Rate."

    @property
    def matrix(self) -> Table:
        """The tensor, as a 3 × 3 array."""
        entries = np.array([self.xx, self.yy, self.zz, self.xy, self.xz, self.yz])
        return read_only_copy(entries[TENSOR_ENTRIES])

    @classmethod
    def disc(cls, mass: float, radius: float) -> "Inertia":
        """A uniform disc in the x-y plane: ½ m r² about z."""
        moment = mass_radius_squared(mass, radius) / 2
        return cls(moment / 2, moment / 2, moment)

    @classmethod
    def ring(cls, mass: float, radius: float) -> "Inertia":
        """A thin ring in the x-y plane: m r² about z."""
        moment = mass_radius_squared(mass, radius)
        return cls(moment / 2, moment / 2, moment)

    @classmethod
    def sphere(cls, mass: float, radius: float) -> "Inertia":
        """A uniform solid sphere: ⅖ m r²."""
        return cls(0.4 * mass_radius_squared(mass, radius))

    @classmethod
    def rod(cls, mass: float, length: float) -> "Inertia":
        """A thin uniform rod along x: m L² / 12 about its middle, and nothing about its length."""
        moment = positive(mass, "The mass") * positive(length, "The length") ** 2 / 12
        return cls(0.0, moment, moment)

    @classmethod
    def box(cls, mass: float, width: float, height: float, depth: float | None = None) -> "Inertia":
        """A uniform block with these sides along x, y and z. With no depth, a flat plate."""
        share = positive(mass, "The mass") / 12
        sides = {"width": width, "height": height, "depth": 0.0 if depth is None else depth}
        x, y, z = (not_negative(side, f"The {name}") ** 2 for name, side in sides.items())
        return cls(share * (y + z), share * (x + z), share * (x + y))

    @classmethod
    def of(cls, shape: object, mass: float) -> "Inertia":
        """A uniform shape, about its centroid. A `Radius` is a solid sphere, and a line a wire."""
        spread = spread_of(shape)
        spread = np.where(np.abs(spread) > ROUNDING_IN_SPREAD * spread.trace(), spread, 0.0)
        (x, xy, xz), (_, y, yz), (_, _, z) = spread * positive(mass, "The mass")
        return cls(y + z, x + z, x + y, 0.0 - xy, 0.0 - xz, 0.0 - yz)


def spread_of(shape: object) -> Table:
    """The mean of r rᵀ over a uniform shape, with r measured from its centroid."""
    match shape:
        case Radius():
            return np.eye(3) * shape.value**2 / 5
        case Box():
            return np.diag(np.square([shape.width, shape.height, shape.depth or 0.0]) / 12)
        case Cylinder():
            return np.diag([shape.radius**2 / 4, shape.radius**2 / 4, shape.height**2 / 12])
        case Capsule():
            return spread_of_capsule(shape.length, shape.radius)
        case Polygon() | Incline():
            return moments_of_polygon(shape.vertices)[1]
        case Polyhedron():
            return moments_of_hull(tuple(shape.vertices))[1]
        case Segment():
            return spread_of(Polyline([shape.start, shape.end]))
        case Polyline() | Curve():
            return moments_of_curve(pieces_of(shape))[1]
    raise SceneError(
        f"Inertia.of takes a shape and then a mass, as in Inertia.of(Box(1, 2, 3), 5), and "
        f"{shape!r} is no shape."
    )


def spread_of_capsule(length: float, radius: float) -> Table:
    """A cylinder, and two half balls whose centroids lie ⅜ r beyond its ends."""
    in_ends = 4 * radius / (3 * length + 4 * radius)  # a share of the volume
    across = radius**2 * ((1 - in_ends) / 4 + in_ends / 5)
    of_ends = length**2 / 4 + 3 / 8 * length * radius + radius**2 / 5
    return np.diag([(1 - in_ends) * length**2 / 12 + in_ends * of_ends, across, across])


def mass_radius_squared(mass: float, radius: float) -> float:
    return positive(mass, "The mass") * positive(radius, "The radius") ** 2
