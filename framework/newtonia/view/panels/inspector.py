"""The inspector panel: the position, velocity, orbit and other numbers of the selected body."""

import math

import numpy as np

from newtonia.components.matter import Inertia
from newtonia.components.motion import AngularVelocity
from newtonia.components.names import Name
from newtonia.core.ecs.spec import spec_of
from newtonia.view.number_format import Unit, figure, vector_figure
from newtonia.view.scene.arrows import in_words
from newtonia.view.scene.frame import Frame

MOST_ROWS = 14


def body_name(frame: Frame, row: int) -> str:
    body = frame.arrays.entity(row)
    return body[Name].text if Name in body else str(body)


def facts(frame: Frame, row: int) -> list[tuple[str, str]]:
    arrays, measures = frame.arrays, frame.measures
    axes = 3 if frame.camera.three_d else 2

    def vector(values: np.ndarray, unit: Unit) -> str:
        return unit.after(vector_figure(values[:axes] / unit.size, 6 - axes))

    place, speed = arrays.position[row], math.hypot(*arrays.velocity[row])
    found = [("position", vector(place, measures.length(math.hypot(*place))))]
    if arrays.moves[row]:
        found += [("velocity", vector(arrays.velocity[row], measures.speed(speed)))]
        found += [("speed", measures.speed(speed)(speed))]
    if arrays.mass[row]:
        found += [("mass", measures.mass(arrays.mass[row]))]
    if arrays.has(Inertia)[row]:
        spin, time = arrays.values(AngularVelocity)[row], measures.time(0)
        rate = math.hypot(*spin) if axes == 3 else spin[2]
        found += [("spin", f"{figure(rate * time.size)} rad/{time.label}")]
    return (found + orbit_facts(frame, row) + plugin_facts(frame, row))[:MOST_ROWS]


def orbit_facts(frame: Frame, row: int) -> list[tuple[str, str]]:
    if (orbit := frame.arrays.orbit(row)) is None:
        return []
    length, time = frame.measures.length, frame.measures.time
    found = [
        ("orbits", body_name(frame, frame.arrays.store.row_of(orbit.primary))),
        ("eccentricity", figure(round(orbit.eccentricity, 9))),
        ("periapsis", length(orbit.periapsis)(orbit.periapsis)),
    ]
    if math.isinf(orbit.period):
        return [*found, ("period", "none: it escapes")]
    far, period = orbit.apoapsis, orbit.period
    return [*found, ("apoapsis", length(far)(far)), ("period", time(period)(period))]


def plugin_facts(frame: Frame, row: int) -> list[tuple[str, str]]:
    """The number fields of components that are not Newtonia's own."""
    found = []
    for kind, column in list(frame.arrays.store.columns.items()):
        spec = spec_of(kind)
        if spec and column.present[row] and not kind.__module__.startswith("newtonia."):
            for name, value in zip(spec.numbers, column.values[row].tolist(), strict=True):
                field = "" if len(spec.numbers) == 1 else f" {name.replace('_', ' ')}"
                found.append((in_words(kind.__name__) + field, figure(value)))
    return found
