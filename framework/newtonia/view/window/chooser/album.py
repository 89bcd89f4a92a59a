"""`Album`: the demos' pictures, which are taken in the background and kept in the user's cache."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from numba.misc.appdirs import user_cache_dir

from newtonia.view.theme import THEMES
from newtonia.view.window.chooser import photographer
from newtonia.view.window.chooser.catalogue import Demo
from newtonia.view.window.chooser.photographer import MOVING, STILL, picture_path


class Album:
    def __init__(self, demos: list[Demo]) -> None:
        self.folder = Path(user_cache_dir("newtonia", False), "pictures")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            probe = self.folder / f".probe-{os.getpid()}"
            probe.touch()  # on Windows, `tempfile` would try 2³¹ names in a locked folder
            probe.unlink()
        except OSError:  # as on a locked-down school computer
            self.spare = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self.folder = Path(self.spare.name)
        jobs = [(d, stage) for stage in (STILL, MOVING) for d in demos if not d.entry.problem]
        self.taken = {demo.stamp: stage for demo, stage in jobs if self.has(demo, stage)}
        self.waiting = [(d, s) for d, s in jobs if self.taken.get(d.stamp) not in (s, MOVING)]
        self.process: subprocess.Popen[bytes] | None = None

    def has(self, demo: Demo, stage: str) -> bool:
        return all(picture_path(self.folder, demo.stamp, stage, t).exists() for t in THEMES)

    def path(self, demo: Demo, theme: str) -> Path | None:
        stage = self.taken.get(demo.stamp)
        return picture_path(self.folder, demo.stamp, stage, theme) if stage else None

    def is_coming(self, demo: Demo) -> bool:
        return (demo, STILL) in self.waiting

    def update(self) -> None:
        """Take in the pictures that have come, and see that the rest are being taken."""
        ended = self.process is not None and self.process.poll() is not None
        while self.waiting and self.has(*self.waiting[0]):
            demo, stage = self.waiting.pop(0)
            self.taken[demo.stamp] = stage
        if ended:  # and the demo that it stopped at is left out
            self.waiting = [job for job in self.waiting if job[0] != self.waiting[0][0]]
            self.process = None
        if self.waiting and not self.process:
            self.start()

    def start(self) -> None:
        words = [word for d, stage in self.waiting for word in (d.entry.target, d.stamp, stage)]
        paths = os.pathsep.join(str(Path(path).resolve()) for path in sys.path)
        settings = {"NEWTONIA_NO_WINDOW": "1", "NUMBA_NUM_THREADS": "1", "PYTHONPATH": paths}
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(
            [sys.executable, "-m", photographer.__name__, *words],
            cwd=self.folder,
            env=os.environ | settings,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
        )

    def stop(self) -> None:
        """`update` goes on from here."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
