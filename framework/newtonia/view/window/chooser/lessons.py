"""The manual's lessons as scenes: each is its script without the last paragraph, which measures."""

import re
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from newtonia.core.base.discovery import Entry
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.playback_speed import render_of
from newtonia.view.window.chooser.catalogue import Demo, stamp_of

PREFIX = "lesson "  # of a lesson's target, before its number
LESSON = re.compile(
    r"^## (?P<topic>[^\n]+)$|^### (?P<number>\d+)\. (?P<title>[^\n]+)\n\n(?:!\[[^\n]+\n\n)?"
    r"(?P<question>.+?)\n\n.*?```python\n(?P<script>.+?)```",
    re.MULTILINE | re.DOTALL,
)


class Lesson(NamedTuple):
    topic: str
    title: str
    question: str
    script: str


def page() -> str:
    """A wheel has a copy beside this file, and a checkout has only the manual's."""
    here = Path(__file__)
    places = [here.with_suffix(".md"), *(root / "docs/lessons.md" for root in here.parents[5:6])]
    return next((path.read_text("utf-8") for path in places if path.is_file()), "")


def read_lessons() -> dict[str, Lesson]:
    """By their targets. One that builds no single world has nothing to show."""
    found = {}
    topic = ""
    for match in LESSON.finditer(page()):
        topic = match["topic"] or topic
        script = (match["script"] or "").rpartition("\n\n")[0]
        if re.search(r"^world = ", script, re.MULTILINE):
            title = f"{match['number']}. {match['title']}"
            question = " ".join(match["question"].split())
            found[PREFIX + match["number"]] = Lesson(topic, title, question, script)
    return found


def lessons() -> list[Demo]:
    version = metadata.version("newtonia")
    return [
        Demo(
            Entry(title, "newtonia", target, question),
            f"Lessons: {topic}",
            stamp_of(version, script),
            "lesson",
        )
        for target, (topic, title, question, script) in read_lessons().items()
    ]


def build_lesson(target: str) -> World:
    lesson = read_lessons()[target]
    names = dict[str, Any]()
    exec(lesson.script, names)
    return entitled(names["world"], lesson.title, lesson.question)


def entitled(world: World, title: str, question: str) -> World:
    render = render_of(world)
    render.title = title
    render.caption = question
    if not any(system is render for system in simulation_of(world).systems):
        world.add(render)
    return world
