"""Writing the site. All is made and tried first, so a refusal leaves an older site as it was.

A site grows: a page that is not published again stays, with all that it needs.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import FileError, atomic_write
from newtonia.core.base.progress import progress
from newtonia.view.output.page.index import INDEX, OTHERS, Card, file_names, index_of
from newtonia.view.window.chooser.catalogue import TOPICS
from newtonia.web.publishing.bundles import bundle, stamp
from newtonia.web.publishing.imports import Imports
from newtonia.web.publishing.pages import page_of
from newtonia.web.publishing.programs import require_programs
from newtonia.web.publishing.rehearsal import rehearse
from newtonia.web.publishing.runtime import runtime
from newtonia.web.publishing.scenes import Scene, find_sources, gather

BUNDLES = "bundles"
CONTENTS = f"{BUNDLES}/contents.json"  # each page's card and bundles
WELCOME = "Newtonia scenes", "Each runs live in your browser. Drag things, and change the code."


def publish(names: list[str], folder: Path) -> dict[str, Scene]:
    """Gives the scenes by the names of their pages."""
    sources = find_sources(names)
    pages = file_names([source.name for source in sources])
    contents = contents_of(folder, pages)
    imports = [Imports(source.script, source.folder) for source in sources]
    require_programs()
    scenes = {}
    shared = runtime()
    with progress("Building the scenes") as report:
        for page, source, imported in zip(pages, sources, imports, strict=True):
            scenes[page] = gather(source, imported)
            report(len(scenes) / len(sources))
    files: dict[str, bytes] = {}
    for page, scene in scenes.items():
        bundles = [shared, bundle(scene.files)] if scene.files else [shared]
        if not scene.source.is_built_in:
            rehearse(scene.source.script, bundles)
        by_address = {f"{BUNDLES}/{stamp(one)}.bin": one for one in bundles}
        files = by_address | files | {page: page_of(scene, by_address).encode()}
        source = scene.source
        card = Card(page, source.topic, scene.title, scene.text, source.name, scene.thumbnail)
        contents[page] = {"card": card, "bundles": list(by_address)}
    write(folder, files, contents)
    return scenes


def contents_of(folder: Path, pages: list[str]) -> dict[str, Any]:
    """Those of an older site. No file is replaced that was not published."""
    if folder.exists() and not folder.is_dir():
        raise FileError(f"{folder} is a file. Name a folder for the site.")
    try:
        listed = dict(json.loads((folder / CONTENTS).read_bytes()))
    except (OSError, ValueError, TypeError):
        listed = {}
    for name in (*pages, *[INDEX] * (not listed)):
        if name not in listed and (folder / name).exists():
            raise SceneError(
                f"{folder / name} is not from `newtonia publish`, and would be replaced. Move it, "
                "or name another folder."
            )
    return {page: about for page, about in listed.items() if (folder / page).is_file()}


def write(folder: Path, files: dict[str, bytes], contents: dict[str, Any]) -> None:
    """Bundles come before the pages that name them, so the site works at every moment."""
    cards = [Card(*about["card"]) for about in contents.values()]
    index = index_of(cards, [OTHERS, *TOPICS], *WELCOME)
    bundles = {name: data for name, data in files.items() if name.startswith(f"{BUNDLES}/")}
    ordered = bundles | {CONTENTS: json.dumps(contents).encode()} | files | {INDEX: index.encode()}
    try:
        (folder / BUNDLES).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot make {folder}: {error.strerror}. Name another folder.") from None
    for name, data in ordered.items():
        with atomic_write(folder / name) as draft:
            draft.write_bytes(data)
    needed = {folder / name for about in contents.values() for name in about["bundles"]}
    for path in set((folder / BUNDLES).glob(f"{'[0-9a-f]' * 16}.bin")) - needed:
        with suppress(OSError):
            path.unlink()
