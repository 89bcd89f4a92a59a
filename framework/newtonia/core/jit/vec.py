"""`Vec`: a 3-vector with + − × ÷ that lives in registers, so kernels read like the textbook."""

from collections.abc import Iterator


class Vec:
    __slots__ = ("x", "y", "z")
    __array_ufunc__ = None  # so that a NumPy number times a Vec is a Vec

    def __init__(self, x: float, y: float, z: float) -> None:
        self.x = x
        self.y = y
        self.z = z

    def __add__(self, other: "Vec") -> "Vec":
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec") -> "Vec":
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vec":
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Vec":
        return Vec(self.x / divisor, self.y / divisor, self.z / divisor)

    def __neg__(self) -> "Vec":
        return Vec(-self.x, -self.y, -self.z)

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y, self.z))

    def __repr__(self) -> str:
        return f"Vec({self.x}, {self.y}, {self.z})"
