"""Finding the demos and plugins that installed packages announce through entry points.

An entry point names a module, a package of modules, or a function or class in a module. Listing
reads the source and runs none of it, so it is quick, and a broken package stops nothing else.
"""

import ast
import pkgutil
from collections.abc import Iterator
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from typing import Any, NamedTuple

DEMOS = "newtonia.demos"
PLUGINS = "newtonia.plugins"


class Entry(NamedTuple):
    name: str
    package: str  # the distribution that announces it
    target: str  # "module" or "module:attribute"
    summary: str = ""
    problem: str = ""  # why it is broken, as far as is known

    def load(self) -> Any:
        return pkgutil.resolve_name(self.target if ":" in self.target else f"{self.target}:")


def announced(group: str) -> list[Entry]:
    """Newtonia's own come first. Of two with one name, the later is called package/name."""
    found: dict[str, Entry] = {}
    points = metadata.entry_points(group=group)
    for point in sorted(points, key=lambda p: (package_of(p) != "newtonia", package_of(p), p.name)):
        for entry in entries_of(point):
            name = f"{entry.package}/{entry.name}" if entry.name in found else entry.name
            found[name] = entry._replace(name=name)
    return list(found.values())


def package_of(point: metadata.EntryPoint) -> str:
    return point.dist.name if point.dist else ""


def entries_of(point: metadata.EntryPoint) -> Iterator[Entry]:
    whole = Entry(point.name, package_of(point), point.value)
    try:
        spec = locate(point.module)
    except Exception as error:
        yield whole._replace(problem=in_a_line(error))
        return
    if point.attr or spec.submodule_search_locations is None:
        yield read(whole._replace(target=f"{point.module}:{point.attr or ''}"), spec)[0]
        return
    modules = pkgutil.iter_modules(spec.submodule_search_locations)
    members = {point.module: point.name} | {
        f"{point.module}.{name}": name.replace("_", "-") for _, name, _ in modules if name[0] != "_"
    }
    for module, name in members.items():
        entry, defined = read(whole._replace(name=name, target=module), locate(module))
        if entry.problem or point.group == PLUGINS or "build" in defined:
            yield entry


def locate(module: str) -> ModuleSpec:
    """As `find_spec`, which would run the packages above the module."""
    parent = module.rpartition(".")[0]
    if parent:
        spec = PathFinder.find_spec(module, locate(parent).submodule_search_locations or [])
    else:
        spec = find_spec(module)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    return spec


def read(entry: Entry, spec: ModuleSpec) -> tuple[Entry, set[str]]:
    """The entry with its summary or its problem, and the names that its module defines."""
    loader: Any = spec.loader
    try:
        source = loader.get_source(spec.name) if loader else None
        tree = ast.parse(source or "", spec.origin or spec.name)
    except Exception as error:
        return entry._replace(problem=in_a_line(error)), set()
    defined: dict[str, str | None] = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined[node.name] = ast.get_docstring(node)
        elif isinstance(node, ast.ImportFrom):
            defined.update({alias.asname or alias.name: None for alias in node.names})
    text = defined.get(entry.target.partition(":")[2]) or ast.get_docstring(tree)
    summary = (text or defined.get("build") or "").partition("\n")[0]
    return entry._replace(summary=summary), set(defined)


def try_loading(entry: Entry) -> tuple[Entry, Any]:
    """What the entry names; or None, and the entry with its problem."""
    try:
        return entry, entry.load()
    except (Exception, SystemExit) as error:
        return entry._replace(problem=in_a_line(error)), None


def import_installed() -> list[Entry]:
    """Import every installed plugin and demo, and give the broken ones."""
    tried = [try_loading(entry)[0] for group in (PLUGINS, DEMOS) for entry in announced(group)]
    return [entry for entry in tried if entry.problem]


def in_a_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
