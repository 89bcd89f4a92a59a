"""`newtonia gallery`: a page for each scene, written on every core, and an index of them."""

import base64
import io
import re
import string
from contextlib import chdir
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from newtonia.cli.scenes import find_world
from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import FileError, atomic_write
from newtonia.measure.parallel import run_all
from newtonia.view.output.files import PICTURE_SIZE
from newtonia.view.output.page.document import as_html, document
from newtonia.view.output.page.film import Timing, record_films
from newtonia.view.playback_speed import natural_speed
from newtonia.view.tolerances import MOST_FRAMES
from newtonia.view.window.chooser.catalogue import catalogue

FPS = 30
THUMBNAIL = (480, 270)
CARD = """<a href="{file}"><img src="data:image/jpeg;base64,{picture}" alt="">
<h3>{title}</h3><p>{text}</p><small>{name} · {size}</small></a>"""
SECTION = '<section id="topic-{number}"><h2>{topic}</h2><div>\n{cards}\n</div></section>'
LINK = '<a href="#topic-{number}">{topic}</a>'
INDEX = "index.html"
OTHERS = "Other scenes"


class Card(NamedTuple):
    name: str
    file: str
    title: str
    text: str
    size: str
    picture: str


def write_gallery(folder: Path, scenes: list[str], seconds: float) -> None:
    """A scene that fails is left out and reported, once the others are written."""
    if checks.positive(seconds, "--seconds") * FPS > MOST_FRAMES:
        raise SceneError(f"A page has at most {MOST_FRAMES:,} frames. Lower --seconds.")
    demos = catalogue()
    summaries = {demo.entry.name: demo.entry.summary for demo in demos}
    if str(folder) in summaries or folder.suffix.lower() in (".py", ".html"):
        raise SceneError(f"The folder comes first: newtonia gallery pages {folder}")
    folder = folder.expanduser()
    scenes = list(dict.fromkeys(scenes or summaries))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another."
        ) from None
    tasks = list(zip(scenes, file_names(scenes), strict=True))
    work = partial(write_page, Path.cwd(), folder.resolve(), seconds)
    results, failures = run_all(work, tasks, None, "Gallery")
    if cards := [c._replace(text=summaries.get(c.name) or c.text) for c in results if c]:
        write_index(folder / INDEX, cards, {demo.entry.name: demo.topic for demo in demos})
        print(f"Wrote {folder / INDEX}, and {len(cards)} of {len(scenes)} pages beside it.")
    if failures:
        causes = (f"{scenes[k]}: {type(error).__name__}: {error}" for k, error in failures.items())
        raise SceneError("\n".join(["These scenes have no page.", *causes]))


def file_names(scenes: list[str]) -> list[str]:
    """Plain, and each its own, also on a disk that ignores letter case."""
    names = ["index"]
    for scene in scenes:
        name = re.sub(r"\W+", "-", Path(scene).stem.lower()).strip("-") or "scene"
        numbered = (f"{name}-{number}" for number in range(2, len(scenes) + 3))
        names.append(next(free for free in (name, *numbered) if free not in names))
    return [f"{name}.html" for name in names[1:]]


def write_page(home: Path, folder: Path, seconds: float, task: tuple[str, str]) -> Card:
    scene, file = task
    with chdir(home):  # a worker stays where it was started
        world = find_world(scene, [])
        speed = natural_speed(world)
        (film,) = record_films({"": world}, Timing(seconds * speed, FPS, speed), PICTURE_SIZE)
        film.poster(THUMBNAIL).save(picture := io.BytesIO(), "JPEG", quality=85)
    with atomic_write(folder / file) as draft:
        size = draft.write_bytes(document([film], scene, INDEX).encode())
    options = film.view.options
    jpeg = base64.b64encode(picture.getvalue()).decode()
    return Card(scene, file, options.title or scene, options.caption, f"{size / 1e6:.1f} MB", jpeg)


def write_index(path: Path, cards: list[Card], topics: dict[str, str]) -> None:
    """`topics` has that of each demo, in the order of a course."""
    groups: dict[str, list[str]] = {topic: [] for topic in (*topics.values(), OTHERS)}
    for card in cards:
        escaped = Card(*map(as_html, card))._asdict()
        groups[topics.get(card.name, OTHERS)].append(CARD.format(**escaped))
    parts = [
        {"number": number, "topic": as_html(topic), "cards": "\n".join(groups[topic])}
        for number, topic in enumerate(filter(groups.get, groups), 1)
    ]
    links, sections = ("\n".join(map(form.format_map, parts)) for form in (LINK, SECTION))
    template = string.Template(files(__package__).joinpath("gallery.html").read_text("utf-8"))
    with atomic_write(path) as draft:
        draft.write_bytes(template.substitute(links=links, sections=sections).encode())
