"""Following a scene's imports: its own modules and plugins go with it, and others are refused."""

import ast
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from newtonia.core.base.discovery import DEMOS, PLUGINS, announced
from newtonia.core.base.errors import SceneError
from newtonia.web.live.scripts import HOME, Script
from newtonia.web.live.stage import LACKING
from newtonia.web.publishing.bundles import SITE_PACKAGES
from newtonia.web.publishing.downloads import WHEELS
from newtonia.web.publishing.runtime import OWN_PACKAGES

NOT_IN_PYODIDE = {"curses", "dbm", "idlelib", "multiprocessing", "tkinter", "turtle", "winsound"}
THERE = {*OWN_PACKAGES, "attr", *(pin.release[0] for pin in WHEELS), *sys.stdlib_module_names}
NEVER_TRUE = ("__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING")


class Root(NamedTuple):
    """A folder that holds modules, and its place in a browser."""

    folder: Path
    place: str

    def place_of(self, path: Path) -> str:
        return f"{self.place}/{path.relative_to(self.folder).as_posix()}"


def running_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All but those that cannot run in a page."""
    yield node
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.If) and ast.unparse(node.test) in NEVER_TRUE:
        children = list(node.orelse)
    for child in children:
        yield from running_nodes(child)


def optional_imports(tree: ast.AST) -> set[ast.AST]:
    """Those that the code can do without."""
    caught = ("ImportError", "ModuleNotFoundError")
    return {
        statement
        for node in ast.walk(tree)
        if isinstance(node, ast.Try)
        and any(name in ast.unparse(h.type or h) for h in node.handlers for name in caught)
        for statement in node.body
    }


class Imports:
    def __init__(self, script: Script, folder: Path) -> None:
        self.beside = Root(folder, HOME)
        entries = [entry for group in (PLUGINS, DEMOS) for entry in announced(group)]
        self.plugins = {e.target.replace(":", ".").partition(".")[0]: e.package for e in entries}
        self.modules: dict[str, Path] = {}  # by their places in a browser
        self.packages: dict[str, Root] = {}  # the installed ones that go with it, by name
        self.trees: list[ast.AST] = []
        self.follow(script.code, folder / script.file, script.module.rpartition(".")[0])
        if "." in script.module:
            self.add(script.module)

    def follow(self, code: str | bytes, path: Path, package: str) -> None:
        self.trees.append(tree := ast.parse(code, path))
        optional = optional_imports(tree)
        for node in running_nodes(tree):
            for name in modules_named(node, package):
                if not self.add(name) and node not in optional:
                    raise SceneError(
                        f"{path.name}, line {getattr(node, 'lineno', 0)}, imports "
                        f"{name.partition('.')[0]}, which a browser lacks. {LACKING} Do without "
                        'it, or move what needs it under `if __name__ == "__main__":`.'
                    )

    def add(self, name: str) -> bool:
        """With the packages above it. Says whether a browser will have it."""
        top, *rest = name.split(".")
        if top in THERE:
            return top not in NOT_IN_PYODIDE
        if not (root := self.root_of(top)):
            return False
        for depth in range(len(rest) + 1):
            stem = root.folder.joinpath(top, *rest[:depth])
            for path in (stem / "__init__.py", stem.with_suffix(".py")):
                if path.is_file() and root.place_of(path) not in self.modules:
                    self.modules[root.place_of(path)] = path
                    package = ".".join(path.parent.relative_to(root.folder).parts)
                    self.follow(path.read_bytes(), path, package)
        return True

    def root_of(self, top: str) -> Root | None:
        if top in self.plugins and (spec := find_spec(top)) and spec.origin:
            folder = Path(spec.origin).parents[bool(spec.submodule_search_locations)]
            self.packages[top] = Root(folder, SITE_PACKAGES)
            return self.packages[top]
        return self.beside if PathFinder.find_spec(top, [str(self.beside.folder)]) else None


def modules_named(node: ast.AST, package: str) -> list[str]:
    """What follows `from a import` may be a module too."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and (package or not node.level):
        module = resolve_name("." * node.level + (node.module or ""), package)
        return [f"{module}.{alias.name}" for alias in node.names]
    return []
