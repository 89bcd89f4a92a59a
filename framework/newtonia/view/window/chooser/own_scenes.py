"""The user's own scenes: a new one, and the scripts and snapshots in a folder."""

import os
from itertools import islice
from pathlib import Path

from newtonia.core.base.discovery import Entry
from newtonia.core.world.world import World
from newtonia.systems.contacts.systems import Collision, Friction, WallBounce
from newtonia.systems.gravity.system import Gravity
from newtonia.systems.integrator.system import Integrator
from newtonia.systems.rotation.system import RigidRotation
from newtonia.view.render import Render
from newtonia.view.window.chooser.catalogue import Demo

NEW = Demo(Entry("a new scene", "", ""), "", "", "new")
SUFFIXES = {".py": "A script", ".newtonia": "A snapshot"}
MOST_LISTED = 5000


def new_scene() -> World:
    """A floor on Earth."""
    return World(
        Gravity(field=(0, -9.81)),
        WallBounce(bottom=0, restitution=0.5),
        Collision(restitution=0.5),
        Friction(0.2),
        RigidRotation(),
        Integrator(),
        Render("My scene", region=(0, 8, 0, 4)),
    )


def scenes_in(folder: Path) -> list[Demo]:
    """And the folders round it. No file is read, let alone run, until it is chosen."""
    try:
        paths = sorted(islice(folder.iterdir(), MOST_LISTED), key=lambda p: p.name.casefold())
    except OSError:
        paths = []
    paths = [path for path in paths if not path.name.startswith((".", "__"))]
    folders = {path.name: path for path in paths if os.path.isdir(path)}  # noqa: PTH112
    files = [p for p in paths if p.suffix.lower() in SUFFIXES and p.name not in folders]
    above = {"..": folder.parent} if folder.parent != folder else {}
    return [
        *(
            Demo(
                Entry(p.name, "", str(p), SUFFIXES[p.suffix.lower()]),
                f"Scenes in {folder}",
                "",
                "file",
            )
            for p in files
        ),
        *(
            Demo(
                Entry(
                    name, "", str(path), "Up one folder" if path in above.values() else "A folder"
                ),
                "Folders",
                "",
                "folder",
            )
            for name, path in (above | folders).items()
        ),
    ]
