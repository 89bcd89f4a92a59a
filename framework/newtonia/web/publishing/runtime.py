"""The bundle that all scenes share: Pyodide, the wheels, Newtonia, its kernels and its font."""

import gzip
import io
import json
import tarfile
import zipfile
import zlib
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PurePosixPath

from newtonia.components.css_colors import COLORS, css_names
from newtonia.core.base.discovery import DEMOS, PLUGINS, locate
from newtonia.core.base.package import PACKAGE, PUBLISHED
from newtonia.view.output.page.document import font_face
from newtonia.view.paint.lettering import ADVANCES, ADVANCES_OF
from newtonia.web.publishing import downloads
from newtonia.web.publishing.bundles import LIBRARY, SITE_PACKAGES, Files, bundle, joined, stamp
from newtonia.web.publishing.data_files import PICTURES, as_published
from newtonia.web.publishing.kernels import linked_kernels
from newtonia.web.publishing.programs import run_in_node, scratch_folder

STANDARD_LIBRARY = "pyodide/python_stdlib.zip"
OF_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
OWN_PACKAGES = ("newtonia", "newtonia_demos", "newtonia_plugins")
NOT_FOR_BROWSERS = {"cli", "warming", "publishing", "native", "compiling"}  # of its folders
UNUSED_FOLDERS = {"tests", "f2py", "_pyinstaller", "_examples", "include"}  # of the wheels
# Latin, Greek and Cyrillic; then punctuation, arrows, mathematics and symbols.
LETTERS = frozenset(map(chr, [*range(0x20, 0x500), *range(0x1D00, 0x1F00), *range(0x2000, 0x2768)]))

# Only Pyodide's own version of Python can write its bytecode.
COMPILE = f"""
import py_compile, sys, zipfile
from pathlib import Path

import newtonia, newtonia.web.live.stage, numpy.linalg, numpy.ma, numpy.polynomial, numpy.random

for name in newtonia.__all__:
    getattr(newtonia, name)
files = {{getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}}
with zipfile.ZipFile("/host/compiled.zip", "w") as compiled:
    for file in sorted(file for file in files if file.startswith("/lib/") and file.endswith(".py")):
        archive, _, inner = file.partition(".zip/")
        source = zipfile.Path(archive + ".zip", inner) if inner else Path(file)
        Path("/tmp/source.py").write_bytes(source.read_bytes())
        name = "{LIBRARY}/" + inner if inner else file
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile("/tmp/source.py", "/tmp/code", name, True, invalidation_mode=unchecked)
        compiled.write("/tmp/code", name)
"""


def runtime() -> bytes:
    """The last one is kept, under a name that follows from all that it is made of."""
    files = pyodide() | wheels() | own_files() | announcement("newtonia")
    place = f"{SITE_PACKAGES}/newtonia/{PUBLISHED.name}"
    files |= {f"{place}/{name}": data for name, data in (linked_kernels() | tables()).items()}
    name = f"runtime-{stamp(joined(files) + Path(__file__).read_bytes())}"
    with suppress(OSError, EOFError, zlib.error):  # it is missing, or damaged
        gzip.decompress(kept := (downloads.cache_folder() / name).read_bytes())
        return kept
    fonts = "".join(font_face(LETTERS, bold) for bold in (False, True))
    made = bundle(with_bytecode(files) | {"fonts.css": fonts.encode()})
    for older in downloads.cache_folder().glob("runtime-*"):
        older.unlink(missing_ok=True)
    downloads.keep(name, made)
    return made


def pyodide() -> Files:
    wanted = {f"package/{name}" for name in (*OF_PYODIDE, PurePosixPath(STANDARD_LIBRARY).name)}
    with tarfile.open(fileobj=io.BytesIO(downloads.get(downloads.PYODIDE))) as archive:
        found = ((member, archive.extractfile(member)) for member in archive)
        return {
            member.name.replace("package", "pyodide", 1): file.read()
            for member, file in found
            if file and member.name in wanted
        }


def unzipped(contents: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def wheels() -> Files:
    files = {}
    for pin in downloads.WHEELS:
        for name, contents in unzipped(downloads.get(pin)).items():
            path = PurePosixPath(name)
            is_about = path.parts[0].endswith(".dist-info") and not name.endswith(("/", "RECORD"))
            if is_about or (path.suffix in (".py", ".so") and not UNUSED_FOLDERS & {*path.parts}):
                files[f"{SITE_PACKAGES}/{name}"] = contents
    return files


def own_files() -> Files:
    files = {}
    for package in OWN_PACKAGES:
        folder = PACKAGE if package == "newtonia" else Path(locate(package).origin or "").parent
        for path in folder.rglob("*.*"):
            inner = path.relative_to(folder.parent)
            if path.suffix in (".py", *PICTURES) and not NOT_FOR_BROWSERS & {*inner.parts}:
                files[f"{SITE_PACKAGES}/{inner.as_posix()}"] = as_published(path)
    return files


def announcement(name: str) -> Files:
    """What makes the demos and plugins of an installed package known."""
    package = metadata.distribution(name)
    lines = []
    for group in (DEMOS, PLUGINS):
        points = package.entry_points.select(group=group)
        lines += [f"[{group}]", *(f"{point.name} = {point.value}" for point in points)]
    folder = f"{SITE_PACKAGES}/{name.replace('-', '_')}-{package.version}.dist-info"
    return {
        f"{folder}/METADATA": f"Name: {name}\nVersion: {package.version}\n".encode(),
        f"{folder}/entry_points.txt": "\n".join(lines).encode(),
    }


def tables() -> Files:
    """What Pillow would otherwise be asked."""
    widths = [{sign: ADVANCES_OF[bold][sign] for sign in sorted(LETTERS)} for bold in (False, True)]
    return {ADVANCES: json.dumps(widths).encode(), COLORS: json.dumps(css_names()).encode()}


def with_bytecode(files: Files) -> Files:
    """The modules that a page imports go compiled, which more than halves the time to start."""
    with scratch_folder() as folder:
        run_in_node(COMPILE, [bundle(files, level=0)], folder)
        compiled = unzipped((folder / "compiled.zip").read_bytes())
    standard = unzipped(files[STANDARD_LIBRARY])
    files = dict(files)
    for inner, code in compiled.items():
        name = f"/{inner}"
        home, name = (files, name) if name in files else (standard, name[len(LIBRARY) + 1 :])
        del home[name]
        home[f"{name}c"] = code
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:  # the bundle is compressed
        for name in sorted(standard):
            archive.writestr(zipfile.ZipInfo(name), standard[name])
    return files | {STANDARD_LIBRARY: stored.getvalue()}
