"""`newtonia new`: a small package that is ready to install."""

import keyword
import re
from importlib import metadata, resources
from importlib.util import find_spec
from pathlib import Path
from string import Template

from newtonia.core.base.discovery import DEMOS, announced
from newtonia.core.base.errors import SceneError

FILES = {
    "pyproject": "pyproject.toml",
    "readme": "README.md",
    "physics": "$module/__init__.py",
    "demo": "$module/demo.py",
    "test": "tests/test_$module.py",
}


def write_package(given: str) -> None:
    folder = Path(given).expanduser()
    names = {"name": folder.name, "module": folder.name.lower().replace("-", "_")}
    require_free(folder, **names)
    folder.mkdir(parents=True)
    for template, target in FILES.items():
        text = (
            resources.files("newtonia.cli").joinpath(f"template/{template}.txt").read_text("utf-8")
        )
        path = folder / Template(target).substitute(names)
        path.parent.mkdir(exist_ok=True)
        path.write_text(Template(text).substitute(names), "utf-8")
    print(
        f"Wrote {folder}. The force is in {folder / names['module'] / '__init__.py'}. Next:\n\n"
        f'  cd "{folder}"\n'
        '  python -m pip install -e ".[test]"\n'
        f"  newtonia run {folder.name}\n"
        "  python -m pytest"
    )


def require_free(folder: Path, name: str, module: str) -> None:
    if not re.fullmatch(r"[A-Za-z]([_-]?[A-Za-z0-9])*", name) or keyword.iskeyword(module):
        raise SceneError(
            f"{name!r} cannot name a package. Use letters, digits and hyphens, starting with a "
            "letter, as in my-plugin, and no word of Python's own."
        )
    if folder.exists() or folder.is_symlink():
        raise SceneError(f"{folder} already exists, and is left as it is. Choose another name.")
    spec = find_spec(module)
    installed = (spec and spec.origin) or any(metadata.distributions(name=name))
    if installed or module.replace("_", "-") in [entry.name for entry in announced(DEMOS)]:
        raise SceneError(f"A package or demo called {name} is installed. Try my-{name}.")
