"""Writes reference.md from the docstrings. Run it after changing one of a public name."""

import importlib
import inspect
import pkgutil
import re
import typing
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType, MethodType

import attrs

import newtonia
import newtonia_plugins

PAGE = Path(__file__).with_name("reference.md")
HEAD = """# Reference

<!-- docs/reference.py writes this page from the docstrings. -->

Everything here but the example plugins is imported from `newtonia`, and `help(Spring)` shows the
same words. The manual's own words are [explained here](README.md#words-that-the-pages-use).

All motion is three-dimensional, in 64-bit floats. A missing z is 0, and a scene that starts in the
plane stays in it exactly. y points up, angles are radians, and any consistent units work.
"""
SECTIONS = {
    "Worlds and events": "World Entity Impact Broken Entered Left Units SI ASTRONOMICAL",
    "Bodies": """Position Velocity Mass Fixed Orientation AngularVelocity Inertia Material Driven
        Conveyor Push Layer Sensor rigid_body resting_on in_orbit explode""",
    "Shapes": "Radius Box Polygon Segment Incline Capsule Cylinder Polyhedron Polyline Curve",
    "Links": "Spring Rod Rope Pivot Hinge Slider Weld Gear Wire Motor Breakable chain",
    "Systems": """Integrator Gravity Drag Pushes Springs Joints WallBounce Collision Friction
        RigidRotation Periodic Merge""",
    "Measuring": """energy momentum angular_momentum forces acceleration orbit pressure touching
        near ray record sweep ensemble read_data fit""",
    "Showing and keeping": """Render Name Color Trail Sprite show save_image save_video save_html
        save load""",
    "Extending": """component System Force ShapeForce PairForce Link LinkForce LinkConstraint
        ContactLaw Rate Constraint compiled""",
    "Errors": "SceneError SimulationError SceneWarning",
}
PLUGINS = "Example plugins"
STOCK = (tuple, Mapping)  # whose methods need no words here
NOT_MADE_BY_USERS = (Exception, newtonia.Entity)


def call_of(name, value):
    """As a user writes it."""
    if not callable(value) or (inspect.isclass(value) and issubclass(value, NOT_MADE_BY_USERS)):
        return name
    given = inspect.signature(value).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in given if one.name != "self"]
    text = str(inspect.Signature(bare)).replace(repr(newtonia.SI), "SI").replace("'", '"')
    return name + re.sub(r"\*\w+, \*\*named", "", text)  # which only catch mistakes


def markdown(docstring):
    """A paragraph of `name: meaning` lines becomes a list, and an indented one a block."""
    paragraphs = []
    for paragraph in inspect.cleandoc(docstring).split("\n\n"):
        if paragraph.startswith("    "):
            paragraph = f"```text\n{inspect.cleandoc(chr(10) + paragraph)}\n```"
        elif re.match(r"[a-z_, ]+: ", paragraph):
            paragraph = re.sub(r"^([a-z_, ]+): ", r"- `\1`: ", paragraph, flags=re.MULTILINE)
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def members(kind):
    """The methods and readings that it has beyond what its public bases have."""
    bases = [base for base in kind.__mro__[1:] if getattr(newtonia, base.__name__, None) is base]
    for name in dir(kind):
        member = getattr(kind, name, None)
        is_inherited = any(getattr(base, name, None) == member for base in [*bases, *STOCK])
        is_described = isinstance(member, FunctionType | MethodType | property)
        if is_described and member.__doc__ and not (name.startswith("_") or is_inherited):
            words = " ".join(member.__doc__.split())
            yield f"- `.{call_of(name, member)}`: {words}"


def results(function):
    """The classes that it gives, which have no public names."""
    given = typing.get_type_hints(function).get("return")
    for kind in (given, *typing.get_args(given)):
        is_ours = inspect.isclass(kind) and kind.__module__.startswith("newtonia.")
        if is_ours and kind.__name__ not in newtonia.__all__:
            yield kind


def described_result(kind):
    fields = attrs.fields_dict(kind) if attrs.has(kind) else getattr(kind, "_fields", ())
    names = ", ".join(f"`.{name}`" for name in fields if not name.startswith("_"))
    heading = f"**Gives `{kind.__name__}`**" + (f", with {names}." if names else ".")
    return [f"{heading} {markdown(kind.__doc__)}", "\n".join(members(kind))]


def entry(name, value, level="###"):
    if isinstance(value, newtonia.Units):
        units = f"{value.length_label}, {value.mass_label} and {value.time_label}"
        return [f"{level} {name}", f"The `Units` {units}, in which `.G` is {value.G:.5g}."]
    parts = [f"{level} {name}", f"`{call_of(name, value)}`", markdown(value.__doc__)]
    if inspect.isfunction(value):
        return parts + [part for kind in results(value) for part in described_result(kind)]
    return parts if issubclass(value, Exception) else [*parts, "\n".join(members(value))]


def plugin_entries():
    for found in pkgutil.iter_modules(newtonia_plugins.__path__):
        module = importlib.import_module(f"newtonia_plugins.{found.name}")
        yield from (f"### {module.__name__}", markdown(module.__doc__))
        for name, value in vars(module).items():
            if getattr(value, "__module__", None) == module.__name__ and value.__doc__:
                yield from entry(name, value, "####")


def link_to(title):
    return f"[{title}](#{title.lower().replace(' ', '-')})"


def page():
    parts = [HEAD.strip(), " · ".join(map(link_to, [*SECTIONS, PLUGINS]))]
    for title, names in SECTIONS.items():
        parts += [f"## {title}", " · ".join(map(link_to, names.split()))]
        for name in names.split():
            parts += entry(name, getattr(newtonia, name))
    parts += [f"## {PLUGINS}", *plugin_entries()]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
