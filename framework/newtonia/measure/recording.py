"""`record`: sampling quantities at set times during a run, without changing the run."""

import math
import reprlib
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from newtonia.components.motion import Orientation, Position, Velocity
from newtonia.components.names import Name
from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError, SimulationError, blame
from newtonia.core.base.memory import require_memory
from newtonia.core.base.progress import progress
from newtonia.core.base.tolerances import CLOCK_SLACK, MOST_RECORDED_NUMBERS, SAMPLE_BYTES
from newtonia.core.base.units import SI, Units
from newtonia.core.ecs.entity import Entity, id_of
from newtonia.core.ecs.spec import role_of, spec_of
from newtonia.core.jit import Floats
from newtonia.core.world.access import require_world, simulation_of
from newtonia.core.world.world import World
from newtonia.measure.table import Recording
from newtonia.measure.totals import energy

Quantity = Callable[[], Any] | tuple[Callable[[], Any], str]

# A spreadsheet has 16,384 columns, and a body takes up to ten.
MOST_TABULATED_BODIES = 1_600


def record(
    world: World,
    duration: float | ArrayLike | None = None,
    every: float | None = None,
    **quantities: Quantity,
) -> Recording:
    """Run as `world.run(duration)` does, sampling each function from the start to the end.

    With an array in place of the duration and the interval, sample at those times from now.
    A function gives a number, an array or a component. `y=(function, "m")` states a unit.
    If an error or Ctrl-C stops the run, the exception's `recording` has the samples so far.
    """
    start = require_world(world, "record").time
    given: Any = quantities.pop("times", None) if duration is None else duration
    if np.iterable(given) and not isinstance(given, str):
        if every is not None:
            raise SceneError("record takes an array of times or a duration and `every`, not both.")
        return sample_run(world, start + given_times(given), quantities)
    if every is None:
        raise SceneError(
            "record needs a duration and the time between samples, as in `record(world, 2, 0.1, "
            "y=...)`, or an array of times."
        )
    return sample_run(world, sample_times(start, given, every), quantities)


def sample_run(world: World, times: Floats, quantities: dict[str, Quantity]) -> Recording:
    """The times may come in any order. The world ends at the latest."""
    start = world.time
    end = float(times.max())
    stepper = simulation_of(world).stepper
    series = [Series(world, name, given, len(times)) for name, given in quantities.items()]
    require_room(len(times), sum(one.values[0].size for one in series))
    for one in series:
        one.values[times == start] = one.values[0]
    order = np.argsort(times, kind="stable")
    is_taken = times == start
    try:
        with progress("Recording") as report:
            for index in order[times[order] > start]:
                for _ in stepper.batches_towards(time := float(times[index])):
                    report((world.time - start) / (end - start))
                if time == end:
                    stepper.finish_at(end)
                with stepper.peek(time):
                    for one in series:
                        one.sample(index)
                is_taken[index] = True
    except (Exception, KeyboardInterrupt) as error:
        error.recording = table_of(world, times, series, is_taken)  # type: ignore[union-attr]
        error.add_note(f"Its `.recording` has the {is_taken.sum():,} samples that were taken.")
        raise
    return table_of(world, times, series, slice(None))


def table_of(world: World, times: Floats, series: list["Series"], rows: Any) -> Recording:
    return Recording(
        {"time": times[rows]} | {one.name: one.values[rows] for one in series},
        {"time": unit_labels(world.units)["time"]} | {one.name: one.unit for one in series},
    )


def given_times(given: Any) -> Floats:
    times = np.asarray(given if hasattr(given, "__len__") else list(given))
    if times.ndim != 1 or not len(times) or times.dtype.kind not in "iuf":
        raise SceneError(f"The times must be a flat list of numbers, not {reprlib.repr(given)}.")
    if len(gaps := np.flatnonzero(~np.isfinite(times))):
        raise SceneError(
            f"times[{gaps[0]}] is {times[gaps[0]]}. Leave out the rows that have no time, "
            "from the measurements too: `times[np.isfinite(times)]`."
        )
    if times.min() < 0:
        raise SceneError(
            f"The times count from now, and {times.min():g} is in the past. "
            "Start them at zero: `times - times.min()`."
        )
    return times.astype(float)


def sample_times(start: float, duration: float, every: float) -> Floats:
    duration = checks.not_negative(duration, "The duration")
    every = checks.positive(every, "`every`")
    require_room(duration / every, 1)
    counts = np.arange(math.ceil(duration / every * (1 - CLOCK_SLACK)))
    offsets = counts / (1 / every) if (1 / every).is_integer() else counts * every
    return np.append(start + offsets, start + duration)


def require_room(samples: float, numbers_each: int) -> None:
    remedy = "Sample less often, with a longer `every`."
    if (numbers := samples * numbers_each) > MOST_RECORDED_NUMBERS:
        raise SceneError(
            f"This would record {numbers:.3g} numbers, and the limit is "
            f"{MOST_RECORDED_NUMBERS:,}. {remedy}"
        )
    require_memory(samples * SAMPLE_BYTES + 8 * numbers, f"{samples:,.0f} samples", remedy)


class Series:
    """One quantity's samples. The first is taken at once, so that a slip shows before the run."""

    def __init__(self, world: World, name: str, given: Any, count: int) -> None:
        stated = isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], str)
        self.world = world
        self.name = name
        self.function = given[0] if stated else given
        if name == "time":
            raise SceneError("The time is always recorded. Give this quantity another name.")
        if not callable(self.function):
            raise SceneError(f"record takes functions. Write `{name}=lambda: ...`, not {given!r}.")
        first = self.function()
        role = role_of(first)
        self.unit: str = given[1] if stated else unit_labels(world.units).get(role, "")
        numbers = self.as_numbers(first)
        require_room(count, numbers.size)
        self.values = np.empty((count, *numbers.shape))
        self.values[0] = numbers

    def as_numbers(self, value: Any) -> Floats:
        numbers = np.asarray(numbers_of(value))
        if numbers.dtype.kind not in "biuf":
            raise SceneError(f"{self.name} must give a number or an array, not {value!r}.")
        return numbers

    def sample(self, index: int) -> None:
        try:
            numbers = self.as_numbers(self.function())
            if numbers.shape != self.values.shape[1:]:
                raise SceneError(
                    f"Its shape went from {self.values.shape[1:]} to {numbers.shape}. "
                    "Record something of one size, such as a sum or a count."
                )
        except SimulationError:
            raise
        except Exception as error:
            raise blame(f"the quantity {self.name}", error, self.world.time) from error
        self.values[index] = numbers


def numbers_of(value: Any) -> Any:
    """A component's number or numbers. Anything else stays as it is."""
    if not (spec := spec_of(type(value))) or not spec.numbers:
        return value
    parts = [getattr(value, field) for field in spec.numbers]
    return parts[0] if len(parts) == 1 else parts


def unit_labels(units: Units) -> dict[str, str]:
    """By a component's role, and for time and energy."""
    labels = units.length_label, units.mass_label, units.time_label
    length, mass, time = (f"({label})" if " " in label else label for label in labels)
    return {
        "time": units.time_label,
        "position": units.length_label,
        "mass": units.mass_label,
        "velocity": f"{length}/{time}",
        "angular_velocity": f"rad/{time}",
        "energy": "J" if units == SI else f"{mass} {length}²/{time}²",
    }


def record_bodies(world: World, duration: float, every: float) -> Recording:
    """Record the energy account and each moving body's motion. One that has gone gives NaN."""
    unit = unit_labels(world.units)
    quantities: dict[str, Quantity] = {
        f"{entry} energy" if entry != "error" else "energy error": (
            lambda entry=entry: getattr(energy(world), entry),  # type: ignore[misc]
            unit["energy"],
        )
        for entry in ("kinetic", "potential", "dissipated", "supplied", "error")
    }
    bodies = [body for (body,) in world.query() if Velocity in body or Orientation in body]
    for body, label in labelled(bodies if len(bodies) <= MOST_TABULATED_BODIES else []):
        for kind in (Position, Velocity, Orientation):
            if kind in body:
                role = role_of(kind)
                quantities[f"{label} {role}"] = (reader(body, kind), unit.get(role, ""))
    return sample_run(world, sample_times(world.time, duration, every), quantities)


def labelled(bodies: list[Entity]) -> list[tuple[Entity, str]]:
    names = [body[Name].text if Name in body else "" for body in bodies]
    uses = Counter(names)
    return [
        (body, name if name and uses[name] == 1 else f"{name or 'body'} #{id_of(body)}")
        for body, name in zip(bodies, names, strict=True)
    ]


def reader(body: Entity, kind: Any) -> Callable[[], Any]:
    count = len(numbers_of(body[kind]))
    return lambda: body[kind] if kind in body else [math.nan] * count
