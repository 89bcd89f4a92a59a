"""Unit systems. They label output and give G; the physics works in any consistent units."""

import math

import attrs

from newtonia.core.base.checks import optional, positive
from newtonia.core.base.errors import SceneError

G_IN_SI = 6.6743e-11
AU = 149_597_870_700.0
DAY = 86_400.0
SOLAR_MASS = 1.32712440018e20 / G_IN_SI  # GM is known far better than either factor

LENGTHS = {"m": 1.0, "km": 1e3, "cm": 1e-2, "mm": 1e-3, "nm": 1e-9, "au": AU, "pc": 3.0856776e16}
MASSES = {"kg": 1.0, "g": 1e-3, "solar mass": SOLAR_MASS}
TIMES = {"s": 1.0, "ms": 1e-3, "min": 60.0, "h": 3600.0, "day": DAY, "year": 365.25 * DAY}
LABEL_SLACK = 1e-4  # a label shows four digits


@attrs.frozen(init=False)
class Units:
    """The sizes in SI of a world's units of length, mass and time, and G in those units.

    Give the sizes, and G follows. Or give G, and the last size that you leave out follows.
    Any other size that is left out is SI's.
    """

    length: float
    mass: float
    time: float
    G: float

    def __init__(
        self,
        length: float | None = None,
        mass: float | None = None,
        time: float | None = None,
        G: float | None = None,
    ) -> None:
        given = {"length": length, "mass": mass, "time": time, "G": G}
        given = {name: optional(positive)(value, f"Units.{name}") for name, value in given.items()}
        for name, value in completed(given).items():
            object.__setattr__(self, name, positive(value, f"The {name} of these Units"))

    @property
    def length_label(self) -> str:
        """Such as "m", "au" or "1000 km"."""
        return label(self.length, LENGTHS, "km" if 1e3 <= self.length < 1e7 else "m")

    @property
    def mass_label(self) -> str:
        return label(self.mass, MASSES, "kg")

    @property
    def time_label(self) -> str:
        """Such as "s", "day" or "50.08 s"."""
        return label(self.time, TIMES, "s")


def completed(given: dict[str, float | None]) -> dict[str, float]:
    """Solve G = G_SI mass time² / length³ for the last of the four that is not given."""
    values = {name: value or 1.0 for name, value in given.items()}
    length, mass, time, G = values.values()
    ratio = G_IN_SI * mass * time / length * time / length / length / G
    if not 0 < ratio < math.inf:
        raise SceneError(
            "These Units are too large or too small to work with. Check the exponents."
        )
    if missing := [name for name, value in given.items() if value is None]:
        power = {"length": 1 / 3, "mass": -1, "time": -1 / 2, "G": 1}[missing[-1]]
        values[missing[-1]] = ratio**power
    elif not math.isclose(ratio, 1):
        raise SceneError(f"In these units G is {G * ratio:.6g}, not {G:g}. Leave one of them out.")
    return values


def label(size: float, named: dict[str, float], base: str) -> str:
    for name, known in named.items():
        if math.isclose(size, known, rel_tol=LABEL_SLACK):
            return name
    return f"{size / named[base]:.4g} {base}"


SI = Units()
ASTRONOMICAL = Units(length=AU, mass=SOLAR_MASS, time=DAY)
