"""The first page of a folder of scenes: a card for each, by topic."""

import re
import string
from pathlib import Path
from typing import NamedTuple

from newtonia.view.output.page.document import as_html, asset

INDEX = "index.html"
OTHERS = "Other scenes"
THUMBNAIL = 480, 270
CARD = """<a href="{file}"><img src="data:image/jpeg;base64,{picture}" alt="">
<h3>{title}</h3><p>{text}</p><small>{note}</small></a>"""
SECTION = '<section id="topic-{number}"><h2>{topic}</h2><div>\n{cards}\n</div></section>'
LINK = '<a href="#topic-{number}">{topic}</a>'


class Card(NamedTuple):
    file: str
    topic: str
    title: str
    text: str
    note: str
    picture: str  # a JPEG, in base 64


def file_names(scenes: list[str]) -> list[str]:
    """Plain, and each its own, also on a disk that ignores letter case."""
    names = ["index"]
    for scene in scenes:
        name = re.sub(r"\W+", "-", Path(scene).stem.lower()).strip("-") or "scene"
        numbered = (f"{name}-{number}" for number in range(2, len(scenes) + 3))
        names.append(next(free for free in (name, *numbered) if free not in names))
    return [f"{name}.html" for name in names[1:]]


def index_of(cards: list[Card], topics: list[str], heading: str, remark: str) -> str:
    """The topics come in this order, and then any others."""
    groups: dict[str, list[str]] = {topic: [] for topic in topics}
    for card in cards:
        escaped = Card(*map(as_html, card))._asdict()
        groups.setdefault(card.topic, []).append(CARD.format(**escaped))
    parts = [
        {"number": number, "topic": as_html(topic), "cards": "\n".join(groups[topic])}
        for number, topic in enumerate(filter(groups.get, groups), 1)
    ]
    links, sections = ("\n".join(map(form.format_map, parts)) for form in (LINK, SECTION))
    template = string.Template(asset("index.html"))
    return template.substitute(heading=heading, remark=remark, links=links, sections=sections)
