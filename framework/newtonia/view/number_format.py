"""Formatting numbers for the screen: significant figures, axis ticks and units."""

import math
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.base.units import AU, DAY, Units
from newtonia.core.jit import Floats

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LARGEST_PLAIN = 1e6
TICK_SLACK = 1e-9
DIGITS = 4  # of every reading, in whichever panel it stands
PARSEC = 648_000 / math.pi * AU
BRIEF = {"zs": 1e-21, "as": 1e-18, "fs": 1e-15, "ps": 1e-12, "ns": 1e-9, "µs": 1e-6}
DERIVED = {  # the SI label, and the powers of mass, length and time
    "acceleration": ("m/s²", 0, 1, -2),
    "momentum": ("kg m/s", 1, 1, -1),
    "torque": ("N m", 1, 2, -2),
    "power": ("W", 1, 2, -3),
    "stiffness": ("N/m", 1, 0, -2),
}


def figure(value: float, digits: int = DIGITS) -> str:
    """Such as "0.25", "−1,200" or "6.67×10⁻¹¹"."""
    if not math.isfinite(value):
        return str(value).replace("inf", "∞").replace("-", "−")
    mantissa, _, power = f"{value + 0.0:.{digits - 1}e}".partition("e")
    if -5 < int(power) < 6:
        text = trimmed(f"{value + 0.0:,.{max(0, digits - 1 - int(power))}f}")
    else:
        text = f"{trimmed(mantissa)}×10{str(int(power)).translate(RAISED)}"
        text = text.replace("1×", "") if trimmed(mantissa) in ("1", "-1") else text
    return text.replace("-", "−")


def trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text


def vector_figure(parts: Any) -> str:
    """Parts that are only rounding beside the largest read as zero."""
    least = 1e-9 * max(map(abs, parts), default=0.0)
    return f"({', '.join(figure(0.0 if abs(part) < least else part) for part in parts)})"


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20, ... that is at least this."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(decade * k for k in (1, 2, 5, 10) if decade * k >= least * (1 - TICK_SLACK))


def ticks(low: float, high: float, step: float) -> Floats:
    first = math.ceil(low / step - TICK_SLACK)
    last = math.floor(high / step + TICK_SLACK)
    return (float(first) + np.arange(last - first + 1)) * step


def tick_figure(value: float, step: float) -> str:
    """With enough digits to tell it from its neighbours."""
    return figure(value, min(15, 2 + int(math.log10(max(abs(value), step) / step))))


class Unit(NamedTuple):
    label: str
    size: float  # in the world's own unit

    def __call__(self, value: float, digits: int = DIGITS) -> str:
        return self.after(figure(value / self.size, digits))

    def after(self, text: str) -> str:
        plural = self.label in ("day", "year") and text != "1"
        gap = "" if self.label == "°" else " "
        return f"{text}{gap}{self.label}{'s' * plural}".rstrip()


BARE = Unit("", 1.0)


class Measures:
    """Labels quantities in the world's units. A unit that has no name of its own, such as
    "50.08 s", or one far too small for the number, gives way to a familiar one."""

    def __init__(self, units: Units) -> None:
        self.units = units
        self.force = self.in_si("N", 1, 1, -2)
        self.energy = self.in_si("J", 1, 2, -2)
        named = is_name(units.mass_label)
        self.mass = Unit(units.mass_label, 1.0) if named else Unit("kg", 1 / units.mass)

    def in_si(self, label: str, mass: int, length: int, time: int) -> Unit:
        """The SI unit with these powers."""
        units = self.units
        return Unit(label, units.mass**-mass * units.length**-length * units.time**-time)

    def of(self, dimension: str, typical: float = 0.0) -> Unit:
        """The unit for a dimension such as "speed"; for one that is not known, none."""
        if dimension in ("length", "time", "speed"):
            return getattr(self, dimension)(typical)  # type: ignore[no-any-return]
        if dimension in ("mass", "force", "energy"):
            return getattr(self, dimension)  # type: ignore[no-any-return]
        length = self.units.length_label
        time = self.time(0)
        if dimension == "acceleration" and is_name(length) and time.label == self.units.time_label:
            return Unit(f"{length}/{time.label}²", 1.0)
        if dimension in ("angle", "degrees"):
            return Unit("°", math.radians(1) if dimension == "angle" else 1.0)
        if dimension == "spin":
            return Unit(f"rad/{time.label}", 1 / time.size)
        return self.in_si(*DERIVED.get(dimension, ("", 0, 0, 0)))

    def length(self, typical: float) -> Unit:
        size = self.units.length
        least = {"fm": 1e-15} if size < 1e-12 else {"nm": 1e-9} if size < 1e-6 else {"m": 1.0}
        familiar = {name: (0.0, small) for name, small in least.items()}
        familiar |= {"km": (1e4, 1e3), "au": (0.05 * AU, AU), "pc": (0.2 * PARSEC, PARSEC)}
        return chosen(self.units.length_label, size, typical, familiar)

    def time(self, typical: float) -> Unit:
        year = 365.25 * DAY
        least = {name: size for name, size in BRIEF.items() if 0.1 <= self.units.time / size < 100}
        familiar = {name: (0.0, size) for name, size in (least or {"s": 1.0}).items()}
        familiar |= {"h": (7200, 3600.0), "day": (2 * DAY, DAY), "year": (10 * year, year)}
        familiar["Myr"] = (1e5 * year, 1e6 * year)
        return chosen(self.units.time_label, self.units.time, typical, familiar)

    def speed(self, typical: float) -> Unit:
        length = self.units.length_label
        time = self.units.time_label
        label = f"{length}/{time}" if is_name(time) else time
        familiar = {"m/s": (0, 1.0), "km/s": (1e4, 1e3)}
        return chosen(label, self.units.length / self.units.time, typical, familiar)

    def clock_unit(self, time: float, playback_speed: float) -> Unit:
        return self.time(max(time, 10 * playback_speed))

    def clock(self, time: float, playback_speed: float) -> str:
        """With as many decimals as can be followed at this much simulated time per second."""
        unit = self.clock_unit(time, playback_speed)
        decimals = max(0, 2 - math.floor(math.log10(playback_speed / unit.size) + TICK_SLACK))
        if decimals > 6 or time / unit.size >= LARGEST_PLAIN:
            return unit(time)
        return unit.after(f"{time / unit.size:,.{decimals}f}")


def is_name(label: str) -> bool:
    return label[0].isalpha()


def chosen(
    label: str, size: float, typical: float, familiar: dict[str, tuple[float, float]]
) -> Unit:
    """`familiar` gives, in SI, the amount from which each unit is used, and its size."""
    if is_name(label) and abs(typical) < LARGEST_PLAIN / 10:
        return Unit(label, 1.0)
    name = [name for name, (start, _) in familiar.items() if not abs(typical) * size < start][-1]
    return Unit(name, familiar[name][1] / size)
