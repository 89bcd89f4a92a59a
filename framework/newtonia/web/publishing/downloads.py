"""Getting Pyodide and the wheels for it, once, each pinned by its SHA-256.

npm and pip fetch them, so a school's own registry, proxy and certificates apply.
"""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from numba.misc.appdirs import user_cache_dir

from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import FileError, atomic_write
from newtonia.web.publishing.programs import ProgramFailed, of_node, run, scratch_folder

PYTHON = "3.14"
PLATFORM = "pyemscripten_2026_0_wasm32"
SILENT_SECONDS = 20  # after which a registry counts as out of reach


class Pin(NamedTuple):
    file: str
    sha256: str

    @property
    def release(self) -> list[str]:
        """Its name and its version."""
        return self.file.removesuffix(".tgz").split("-")[:2]


PYODIDE = Pin(
    "pyodide-314.0.8.tgz", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
)
WHEELS = (
    Pin(
        "attrs-26.2.0-py3-none-any.whl",
        "8ce5fc34601b12750c76ec11f80e940ae90a292b2f881d7f20a2a5a7a6a5f410",
    ),
    Pin(
        "bytecode-0.19.3-py3-none-any.whl",
        "d478d898113f078fafd04245ee8afc11f9e396e8255e69cd571de5c8ed7fb6ac",
    ),
    Pin(
        "esper-3.9-py3-none-any.whl",
        "5477d7bf27fe622baa2b9c2a0bf536c70336b2e8590105ef85200f1dbc67eea9",
    ),
    Pin(
        f"numpy-2.6.0-cp314-cp314-{PLATFORM}.whl",
        "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    ),
)


def cache_folder() -> Path:
    return Path(user_cache_dir("newtonia", False), "web")


def keep(name: str, contents: bytes) -> None:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot make {cache_folder()}: {error.strerror}.") from None
    with atomic_write(cache_folder() / name) as draft:
        draft.write_bytes(contents)


def checked(pin: Pin, folder: Path) -> bytes | None:
    with suppress(OSError):
        if hashlib.sha256(contents := (folder / pin.file).read_bytes()).hexdigest() == pin.sha256:
            return contents
    return None


def get(pin: Pin) -> bytes:
    return checked(pin, cache_folder()) or download(pin)


def download(pin: Pin) -> bytes:
    tool, command = ("npm", with_npm(pin)) if pin.file.endswith(".tgz") else ("pip", with_pip(pin))
    print(f"Getting {pin.file}", file=sys.stderr)
    with scratch_folder() as folder:
        try:
            run(command, folder)
        except ProgramFailed as failure:
            said = "\n".join(str(failure).splitlines()[:4])
            raise SceneError(
                f"{tool} cannot get {pin.file}. Only the first publishing needs the network: "
                f"connect, or check {tool}'s registry and proxy. Or copy the file from another "
                f"computer into {cache_folder()}. {tool} said:\n{said}"
            ) from None
        contents = checked(pin, folder)
    if contents is None:
        raise SceneError(
            f"What {tool} got is not the {pin.file} that Newtonia was tested with, so it was "
            f"not used. Try again, and if this comes back, check {tool}'s registry."
        )
    keep(pin.file, contents)
    return contents


def with_npm(pin: Pin) -> list[str]:
    patience = ["--fetch-retries=0", f"--fetch-timeout={1000 * SILENT_SECONDS}"]
    return [of_node("npm"), "pack", "@".join(pin.release), "--ignore-scripts", *patience]


def with_pip(pin: Pin) -> list[str]:
    target = ["--only-binary=:all:", f"--python-version={PYTHON}", f"--platform={PLATFORM}"]
    patience = ["--retries=1", f"--timeout={SILENT_SECONDS}"]
    wanted = "==".join(pin.release)
    return [sys.executable, "-m", "pip", "download", wanted, "--no-deps", *target, *patience]
