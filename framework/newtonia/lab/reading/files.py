"""Opening a text file, a workbook or a zip, as the tables that it holds."""

import io
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from newtonia.core.base.errors import SceneError, suggestion
from newtonia.core.base.files import FileError
from newtonia.lab.reading.cells import Cells, require_room
from newtonia.lab.reading.separators import cells_of
from newtonia.lab.reading.workbooks import typed_cells
from newtonia.lab.tolerances import LARGEST_FILE_BYTES, MOST_MEMBERS
from newtonia.measure.extras import lab_library

# How such files start.
ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
NOT_DATA = re.compile(r"(.*/)?(meta/|__MACOSX/|\.)|Metadata ")  # phyphox's notes, and macOS's
EXPORT = "Export the data again, as CSV UTF-8."


def tables_in(path: Path) -> list[Cells]:
    content = read(path)
    if content.startswith(OLD_EXCEL):
        return sheets(content, path.name)
    if not content.startswith(ZIP):
        return [cells_of(decoded(content, path.name), path.name, "")]
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_small(
                sum(member.file_size for member in archive.infolist()), path, "unpacks to"
            )
            if len(archive.infolist()) > MOST_MEMBERS:
                raise SceneError(f"{path.name} has over {MOST_MEMBERS:,} files. Unpack it first.")
            if WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return members(archive, path.name)
            require_compact(archive, path.name)
    except SceneError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise SceneError(f"Cannot unpack {path.name}: {error}. {EXPORT}") from None
    return sheets(content, path.name)


def read(path: Path) -> bytes:
    try:
        require_small(path.stat().st_size, path, "has")
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)  # a pipe does not tell its size
    except OSError as error:
        beside = [other.name for other in path.parent.glob(f"{path.name[:1]}*")]
        hint = suggestion(path.name, beside) if beside and not path.exists() else ""
        raise FileError(
            f"Cannot read {path}: {error.strerror}. {hint or 'Check its name and its folder.'}"
        ) from None
    require_small(len(content), path, "has")
    return content


def require_small(size: int, path: Path, verb: str) -> None:
    if size > LARGEST_FILE_BYTES:
        raise SceneError(
            f"{path.name} {verb} {size / 1e6:,.0f} MB, and the limit is "
            f"{LARGEST_FILE_BYTES / 1e6:,.0f} MB. Export only the part that you need."
        )


def decoded(content: bytes, source: str) -> str:
    detector = lab_library("charset_normalizer", "read_data")
    readings = detector.from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0)
    # A table has too few words to judge by, and accents are valid UTF-8 only if they are that.
    text = max(readings, key=lambda r: r.encoding == "utf_8" and not str(r).isascii(), default=None)
    if text is None or "\0" in str(text):
        raise SceneError(f"{source} is neither text, a workbook nor a zip. {EXPORT}")
    return str(text)


def members(archive: zipfile.ZipFile, source: str) -> list[Cells]:
    tables = []
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        place = f"{member.filename} in {source}"
        if path.suffix.lower() in TEXT_SUFFIXES and not NOT_DATA.match(member.filename):
            with archive.open(member) as file:  # unpacks no more than the size that was checked
                tables.append(
                    cells_of(decoded(file.read(member.file_size), place), place, path.stem)
                )
    if not tables:
        raise SceneError(
            f"{source} holds no CSV or text file. Unpack it, and name the data's file."
        )
    return tables


def require_compact(archive: zipfile.ZipFile, source: str) -> None:
    """The workbook's reader makes room for every cell up to the farthest one that is in use."""
    for member in archive.infolist():
        if member.filename.startswith("xl/worksheets/"):
            with archive.open(member) as file:
                sheet = file.read(member.file_size)
            letters = set(re.findall(rb' r="([A-Z]{1,3})\d+"[^>/]*>', sheet))
            rows = re.findall(rb' r="[A-Z]{1,3}(\d{1,9})"[^>/]*>', sheet)
            columns = (sum((c - 64) * 26**k for k, c in enumerate(name[::-1])) for name in letters)
            require_room(max(map(int, rows), default=0), max(columns, default=0), source)


def sheets(content: bytes, source: str) -> list[Cells]:
    calamine = lab_library("python_calamine", "read_data")
    tables = []
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in (name for name in book.sheet_names if not NOT_DATA.match(name)):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if rows := sheet.to_python(skip_empty_area=False):
                tables.append(typed_cells(rows, f"{source}, sheet {name!r}", name))
    except calamine.CalamineError as error:
        raise SceneError(f"Cannot read the workbook {source}: {error}. {EXPORT}") from None
    return tables
