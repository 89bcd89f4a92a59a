"""Many files as one download. page/bundle.js reads it.

It is compressed here, since not every file host would do that.
"""

import gzip
import hashlib
import json
import struct

from newtonia.web.publishing.downloads import PYTHON

Files = dict[str, bytes]  # one whose name starts with a slash goes onto Python's disk
LIBRARY = f"/lib/python{PYTHON}"
SITE_PACKAGES = f"{LIBRARY}/site-packages"


def joined(files: Files) -> bytes:
    names = sorted(files)
    listed = json.dumps([(name, len(files[name])) for name in names]).encode()
    return b"".join([struct.pack("<I", len(listed)), listed, *map(files.__getitem__, names)])


def bundle(files: Files, level: int = 9) -> bytes:
    return gzip.compress(joined(files), level, mtime=0)


def stamp(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()[:16]
