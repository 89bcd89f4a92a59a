"""Fuzzing `load` and `read_data`: a damaged file gives a result or a `SceneError`, and soon.

    python tests/whole/damaged_files.py 10000        # that many seeds for each of the two
    python tests/whole/damaged_files.py 1 --first 77  # one seed again; failed files are kept

Each file is read in a forked process of its own, under a cap on memory and on processor time.
"""

import argparse
import copy
import hashlib
import io
import json
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import openpyxl

from newtonia import SceneError, load, read_data, save
from newtonia_demos import atwood, brachistochrone, bridge, dice, rocket

SECONDS, MORE_BYTES = 10, 2**30
READ, REFUSED, FAILED = 0, 3, 4
SNAPSHOTS = Path(__file__).parents[1] / "storage/snapshots"

# --- Snapshots

VALUES = [None, True, 0, -1, 1, 2, 0.5, -1e308, 10**9, 2**63, 10**400, "", "x", "<f8", "|O", "V0"]
VALUES += [[], {}, [[]], [10**9], [10**9, 0], {"float": "nan"}, {"float": "inf"}, {"world": True}]
VALUES += [{"entity": 1}, {"entity": 999}, {"same": 0}, {"tuple": []}, {"class": "newtonia:Mass"}]


def snapshots(folder):
    for demo in (atwood, brachistochrone, bridge, dice, rocket):
        (world := demo.build()).step()
        save(world, folder / "sound")
        yield (folder / "sound").read_bytes()
    for name in ("workbench-1", "joints-1", "orbit-1", "resting-1"):
        yield (SNAPSHOTS / f"{name}.newtonia").read_bytes()


def places_in(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


def damaged_snapshot(sound, rng):
    """With a checksum that fits, since the checksum alone would refuse any damage."""
    first_line, text, arrays = sound[:-32].split(b"\n", 2)
    document = json.loads(text)
    for _ in range(rng.choice((0, 1, 1, 1, 2, 4))):
        places = list(places_in(document))
        (node, key), (other, other_key) = rng.choice(places), rng.choice(places)
        match rng.randrange(4):
            case 0:
                del node[key]
            case 1:
                node[key] = copy.deepcopy(other[other_key])
            case _:
                node[key] = copy.deepcopy(rng.choice(VALUES))
    text = json.dumps(document).encode()
    match rng.randrange(8):
        case 0:
            text = damaged_bytes(text, rng)
        case 1 | 2:
            arrays = damaged_bytes(arrays, rng)
    body = b"\n".join([first_line, text, arrays])
    return body + hashlib.sha256(body).digest()


# --- Lab files

TEXTS = [
    "t (s),x (m),y (m)\n0,1.5,2\n0.1,1.6,\n0.2,1.7e-3,NaN\nmean,1.6,2\n",
    "Versuch 1\r\n\r\nZeit [s];Höhe [m]\r\n0,0;1.234,5\r\n0,1;0,47\r\n0,2;#DIV/0!\r\n",
    "#multi:\n\tmass A\t\tmass B\t\nt\tx\tv_{x}\tx\tv_{x}\n0\t1\t\t2\t\n0.1\t2\t3\t4\t5\n",
    "mass A\nt;x;y\n0,000E0;1,500E-1;2,000E0\n3,333E-2;1,600E-1;1,900E0\n",
    '"Latest: Time (s)","Latest: Force (N)"\n"0","1.5"\n"0.02","1.6"\n',
    "Time (s) Run #1,x (m) Run #1,Time (s) Run #2,x (m) Run #2\n0,1,0,2\n1,2,1,3\n",
    "  t    r.x   r.y\n  s    m     m\n  0 s  1.0   2.0\n  1 s  1.5   2.5\n",
]
PIECES = [bytes([byte]) for byte in b"\0\n\r\t \"',;|.-+#()[]{}<>/:e019\xff"]
PIECES += [text.encode() for text in ("1e999", "nan", "²", "١", "\u2028", "\ufeff", "−", "Run #")]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def excel_workbook():
    book = openpyxl.Workbook()
    for row in (["A title"], [], ["t (s)", "y (m)"], [0, 1.5], [0.1, 1.25], ["mean", 1.375]):
        book.active.append(row)
    book.save(file := io.BytesIO())
    members = unzipped(file.getvalue())
    del members["docProps/core.xml"]  # which has the date, and so differs from run to run
    return zipped(members)


def open_document():
    cell = '<table:table-cell table:number-columns-repeated="1" office:value-type='
    word, number = (
        cell + '"string" office:string-value="{}"/>',
        cell + '"float" office:value="{}"/>',
    )
    rows = [word.format("t") + word.format("y"), number.format(0) * 2, number.format(1.5) * 2]
    table = "".join(
        f'<table:table-row table:number-rows-repeated="1">{row}</table:table-row>' for row in rows
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="Fall">{table}</table:table>',
        }
    )


def lab_files(_folder):
    yield from (text.encode() for text in TEXTS)
    yield from (TEXTS[1].encode(encoding) for encoding in ("utf-16", "cp1252"))
    yield zipped({"Accelerometer.csv": TEXTS[0], "meta/device.csv": "property,value\n"})
    yield from 2 * [excel_workbook(), open_document()]


def damaged_lab_file(sound, rng):
    if not sound.startswith(b"PK") or rng.random() < 0.25:
        return damaged_bytes(sound, rng)
    members = unzipped(sound)
    name = rng.choice([n for n in members if re.search(r"sheet|workbook|content|Strings|csv", n)])
    members[name] = damaged_bytes(members[name], rng)
    return zipped(members)


def damaged_bytes(content, rng):
    for _ in range(rng.choice((1, 1, 2, 5))):
        start = rng.randint(0, len(content))
        end = start + rng.choice((0, 1, 1, 4, 30))
        match rng.randrange(8):
            case 0:
                new = rng.randbytes(end - start)
            case 1:
                new = (content[start:end] or rng.choice(PIECES)) * rng.choice((2, 10, 3000))
            case 2:
                new, end = b"", rng.choice((end, len(content)))
            case 3 | 4 if numbers := list(re.finditer(rb"\d+", content)):
                start, end = rng.choice(numbers).span()
                new = b"9" * rng.choice((1, 3, 6, 9, 12, 400))
            case _:
                new = rng.choice(PIECES)
        content = content[:start] + new + content[end:]
    return content


# --- Reading under a cap


def read_a_run(path):
    try:
        return read_data(path)
    except SceneError:
        return read_data(path, 1)


READERS = {
    "load": (load, snapshots, damaged_snapshot),
    "read_data": (read_a_run, lab_files, damaged_lab_file),
}


def cap():
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, [pages * resource.getpagesize() + MORE_BYTES] * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(10 * SECONDS)  # for a wait that takes no processor time


def outcome(read, path):
    """READ, REFUSED, FAILED, or minus the signal that ended the reader."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    ending = FAILED
    try:
        cap()
        read(path)
        ending = READ
    except SceneError:
        ending = REFUSED
    except BaseException:
        traceback.print_exc(limit=-3)
    finally:
        os._exit(ending)


def fuzz(name, seeds, folder):
    """Gives the number of failures."""
    read, make, damage = READERS[name]
    path, sound, counts = folder / "file", list(make(folder)), Counter()
    for content in sound:  # which also imports all that the children need
        path.write_bytes(content)
        read(path)
    for seed in seeds:
        rng = random.Random(seed)
        path.write_bytes(damage(rng.choice(sound), rng))
        counts[ending := outcome(read, path)] += 1
        if ending not in (READ, REFUSED):
            kept = shutil.copy(path, f"{name}-{seed}.damaged")
            print(f"{name} failed with {ending} at seed {seed}: {kept}", flush=True)
    failed = len(seeds) - counts[READ] - counts[REFUSED]
    print(f"{name}: {counts[READ]} read, {counts[REFUSED]} refused, {failed} failed", flush=True)
    return failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--only", choices=READERS)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    seeds = range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as scratch:
        names = [options.only] if options.only else READERS
        sys.exit(any([fuzz(name, seeds, Path(scratch)) for name in names]))  # noqa: C419
