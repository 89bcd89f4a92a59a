"""The installed demos with their topics, read from their source without running any of it."""

import ast
import hashlib
from importlib import metadata
from typing import Any, Literal, NamedTuple

from newtonia.core.base.discovery import DEMOS, Entry, announced, locate

# In the order of a course. A demo with no TOPIC gets the last one of whose names it uses any.
TOPICS = {
    "Motion and forces": (),
    "Spinning": ("RigidRotation",),
    "Collisions and friction": ("Collision",),
    "Oscillations": ("Springs",),
    "Pendulums and machines": ("Joints",),
    "Orbits": ("G=", "in_orbit"),
    "Particles and fields": ("PairForce", "Charge"),
}


class Demo(NamedTuple):
    entry: Entry
    topic: str
    stamp: str  # changes with its source, and so names its pictures; with none, it has no picture
    sort: Literal["demo", "lesson", "new", "file", "folder"] = "demo"

    def matches(self, search: str) -> bool:
        return has_words(f"{self.entry.name} {self.entry.summary} {self.topic}", search)

    def is_named(self, search: str) -> bool:
        return bool(search) and has_words(self.entry.name, search)


def has_words(text: str, search: str) -> bool:
    return all(word in text.casefold() for word in search.casefold().split())


def catalogue() -> list[Demo]:
    """By topic, and then by name."""
    version = metadata.version("newtonia")
    order = list(TOPICS)
    demos = [described(entry, version) for entry in announced(DEMOS)]
    order += sorted({demo.topic for demo in demos} - set(order))
    return sorted(demos, key=lambda demo: (order.index(demo.topic), demo.entry.name))


def described(entry: Entry, version: str) -> Demo:
    source = ""
    if not entry.problem:
        loader: Any = (spec := locate(entry.target.partition(":")[0])).loader
        source = (loader.get_source(spec.name) if loader else None) or ""
    return Demo(entry, topic_of(ast.parse(source)), stamp_of(entry.target, version, source))


def stamp_of(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def topic_of(tree: ast.Module) -> str:
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name("TOPIC")], ast.Constant(str(topic))) | ast.AnnAssign(
                ast.Name("TOPIC"), _, ast.Constant(str(topic))
            ) if topic.strip():
                known = {name.lower(): name for name in TOPICS}
                return known.get(topic.strip().lower(), topic.strip())
    used = {getattr(node, part, "") for node in ast.walk(tree) for part in ("id", "attr")}
    used |= {f"{node.arg}=" for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    return [topic for topic, names in TOPICS.items() if not names or used & set(names)][-1]
