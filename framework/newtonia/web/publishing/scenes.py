"""What a name on the command line stands for, and all that its page needs."""

import base64
import io
import sys
from importlib.util import decode_source, find_spec
from pathlib import Path
from typing import Any, NamedTuple

from newtonia.core.base.discovery import Entry, locate
from newtonia.core.base.errors import SceneError, suggestion
from newtonia.view.output.page.index import OTHERS, THUMBNAIL
from newtonia.view.paint.raster import paint
from newtonia.view.playback_speed import render_of
from newtonia.view.view import DESIGN_SIZE
from newtonia.view.window.chooser.catalogue import catalogue
from newtonia.view.window.chooser.lessons import Lesson, read_lessons
from newtonia.view.window.waiting import still
from newtonia.web.live.scripts import HOME, Script
from newtonia.web.publishing.belongings import belongings, files_read
from newtonia.web.publishing.bundles import Files
from newtonia.web.publishing.data_files import as_published
from newtonia.web.publishing.imports import Imports
from newtonia.web.publishing.runtime import announcement

POSTER = 960, 540
SNAPSHOT = """from pathlib import Path

from newtonia import load


def build():
    return load(Path(__file__).with_name({name!r}))
"""


class Source(NamedTuple):
    name: str
    script: Script
    folder: Path
    topic: str = OTHERS
    summary: str = ""
    is_built_in: bool = False


class Scene(NamedTuple):
    source: Source
    title: str
    text: str
    theme: str
    poster: str  # both as JPEG, in base 64
    thumbnail: str
    taken: list[Path]  # the files that go with it
    files: Files


def find_sources(names: list[str]) -> list[Source]:
    """With no names, every demo and lesson."""
    demos = {demo.entry.name: demo for demo in catalogue()}
    lessons = {target.replace(" ", "-"): lesson for target, lesson in read_lessons().items()}
    sound = [name for name, demo in demos.items() if not demo.entry.problem]
    sources = []
    for name in dict.fromkeys(names or [*sound, *lessons]):
        plain = name.lower().replace("_", "-")
        path = Path(name).expanduser()
        if demo := demos.get(name) or demos.get(plain):
            sources.append(of_demo(demo.entry, demo.topic))
        elif plain in lessons:
            sources.append(of_lesson(plain, lessons[plain]))
        elif path.is_file():
            sources.append(of_file(path.resolve()))
        else:
            hint = suggestion(name, [*demos, *lessons, *map(str, Path().glob("*.py"))])
            raise SceneError(f"There is no demo, lesson or file {name!r}. {hint}")
    return sources


def of_demo(demo: Entry, topic: str) -> Source:
    if demo.problem:
        raise SceneError(f"The demo {demo.name} is broken: {demo.problem}")
    module, _, builder = demo.target.partition(":")
    path = Path(locate(module).origin or "")
    script = Script(path.name, module, decode_source(path.read_bytes()), builder or "build")
    return Source(demo.name, script, path.parent, topic, demo.summary, demo.package == "newtonia")


def of_lesson(name: str, lesson: Lesson) -> Source:
    module = name.replace("-", "_")
    heading = (lesson.title, lesson.question)
    script = Script(f"{module}.py", module, f"{lesson.script}\n", heading=heading)
    return Source(name, script, Path.cwd(), f"Lessons: {lesson.topic}", is_built_in=True)


def of_file(path: Path) -> Source:
    """Its classes are saved under its module's name, but it must not stand in for a library."""
    module = path.stem.replace(".", "_")
    spec = None if module in sys.modules else find_spec(module)
    if module in sys.modules or (spec and Path(spec.origin or "") != path):
        module = f"scene_{module}"
    is_script = path.suffix.lower() == ".py"
    code = decode_source(path.read_bytes()) if is_script else SNAPSHOT.format(name=path.name)
    return Source(path.stem, Script(f"{path.stem}.py", module, code), path.parent)


def gather(source: Source, imports: Imports) -> Scene:
    """Build it here, for its picture and to see which files it reads."""
    search_path = list(sys.path)
    module = sys.modules.get(source.script.module)
    sys.path.append(str(source.folder))
    try:
        with files_read() as read:
            world = source.script.build(source.folder)
            sheet = still(world, DESIGN_SIZE)
    finally:
        sys.path[:] = search_path
        forget(imports, source.script.module, module)
    data = belongings(imports, read)
    files = {place: as_published(path) for place, path in (imports.modules | data).items()}
    for top in imports.packages:
        files |= announcement(imports.plugins[top])
    render = render_of(world)
    poster = paint(sheet, POSTER)
    words = render.title or source.name, source.summary or render.caption, render.theme
    taken = sorted({*imports.modules.values(), *data.values()})
    return Scene(source, *words, jpeg(poster), jpeg(poster.resize(THUMBNAIL)), taken, files)


def forget(imports: Imports, name: str, module: Any) -> None:
    """The next scene may have modules of its own with the same names."""
    own = {str(path) for place, path in imports.modules.items() if place.startswith(HOME)}
    for other in [n for n, m in sys.modules.items() if file_of(m) in own]:
        del sys.modules[other]
    sys.modules.pop(name, None)
    if module:
        sys.modules[name] = module


def file_of(module: Any) -> str:
    return str(getattr(module, "__dict__", {}).get("__file__"))


def jpeg(image: Any) -> str:
    image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=80)
    return base64.b64encode(file.getvalue()).decode()
