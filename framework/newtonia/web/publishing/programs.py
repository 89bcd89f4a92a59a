"""The other programs that publishing needs, and running them."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from newtonia.core.base.errors import SceneError

OLDEST_NODE = 20
PATIENCE = 900  # seconds, for any one of them


class ProgramFailed(SceneError):
    """Its text is the end of what the program said."""


def run(command: list[str], folder: Path) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ProgramFailed(str(error)) from None
    if done.returncode:
        raise ProgramFailed((done.stderr or done.stdout).strip()[-2000:])
    return done.stdout


def linker() -> list[str]:
    """LLVM's, which comes with Zig."""
    if find_spec("ziglang") is None:
        raise SceneError(
            "Publishing needs a linker for WebAssembly, which the extra `web` brings. In "
            'Newtonia\'s folder, run: python -m pip install ".[web]"'
        )
    return [sys.executable, "-m", "ziglang", "wasm-ld"]


def of_node(name: str) -> str:
    """The path of node or npm."""
    if not (path := shutil.which(name)):
        raise SceneError(
            f"Publishing needs {name}, which comes with Node.js. Install Node.js {OLDEST_NODE} or "
            "later, and open a new terminal."
        )
    return path


def require_programs() -> None:
    linker()
    version = run([of_node("node"), "--version"], Path()).strip()
    if int(version.removeprefix("v").partition(".")[0]) < OLDEST_NODE:
        raise SceneError(f"Node.js {version} is too old. Install {OLDEST_NODE} or later.")


def page_asset(*names: str) -> str:
    folder = files("newtonia.web").joinpath("page")
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in names)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="newtonia-") as name:
        yield Path(name)


def run_in_node(script: str, bundles: list[bytes], folder: Path) -> str:
    """Run Python as a page would have it, and give what it prints. It sees `folder` as /host."""
    (folder / "main.py").write_text(script, "utf-8")
    (folder / "main.mjs").write_text(page_asset("bundle.js", "python.js", "node.js"), "utf-8")
    names = [f"{number}.bundle" for number in range(len(bundles))]
    for name, bundle in zip(names, bundles, strict=True):
        (folder / name).write_bytes(bundle)
    return run([of_node("node"), "main.mjs", str(folder), *names], folder)
