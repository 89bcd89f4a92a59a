"""Every public name and signature is kept for good. Add lines to the list; never change one."""

import inspect
from pathlib import Path

import attrs

import newtonia
from newtonia import Gravity, Mass, Position, Velocity, World, energy, orbit, record

PINNED = Path(__file__).with_name("public_names.txt")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature(
        [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    )


def members(name, kind):
    for member in sorted({*dir(kind), *(attrs.fields_dict(kind) if attrs.has(kind) else ())}):
        value = getattr(kind, member, None)
        if not member.startswith("_") and not hasattr(Exception, member):
            is_method = callable(value) and inspect.isroutine(value)
            yield f"{name}.{member}{signature(value) if is_method else ''}"


def interface():
    for name in sorted(newtonia.__all__):
        value = getattr(newtonia, name)
        is_error = isinstance(value, type) and issubclass(value, Exception)
        made_by_users = callable(value) and not is_error and name != "Entity"
        yield f"{name}{signature(value) if made_by_users else ''}"
        if isinstance(value, type):
            yield from members(name, value)
    world = World(Gravity(G=1))
    _, planet = world.spawn_many({Position: [(0, 0), (1, 0)], Velocity: (0, 0), Mass: [9, 1]})
    results = {"energy": energy(world), "orbit": orbit(planet), "record": record(world, 0, 1)}
    for name, result in results.items():
        yield from members(f"{name}(...)", type(result))


def test_the_public_interface_is_as_pinned():
    assert list(interface()) == PINNED.read_text("utf-8").splitlines()


def test_a_star_import_gives_exactly_the_public_names():
    exec("from newtonia import *", names := {})
    assert names.keys() - {"__builtins__"} == set(newtonia.__all__)
