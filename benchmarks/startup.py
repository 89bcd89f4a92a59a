"""What a new user waits for: the install, each demo's first run, and compiling if nothing fits.

It installs this checkout into a new environment, and needs a display for the README's command.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
import tomllib
import venv
from pathlib import Path

from harness import Report, seconds

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "is compiling"
ONE_STEP = "--for", "0.02"  # so that the window closes as soon as the ball has moved


class Installation:
    def __init__(self, folder):
        self.folder, self.home = folder, None
        venv.create(folder / "environment", with_pip=True)
        self.python = min(folder.glob("environment/[bS]*/python*"))  # in bin or Scripts
        ours = ("NUMBA_", "NEWTONIA_", "PYTHON", "XDG_")
        self.settings = {key: text for key, text in os.environ.items() if not key.startswith(ours)}

    def time(self, *arguments, **settings):
        """The seconds that this takes, and what it prints to standard error."""
        start, settings = time.perf_counter(), self.settings | settings
        done = subprocess.run(
            [self.python, "-m", *arguments],
            cwd=self.folder,
            env=settings,
            capture_output=True,
            text=True,
        )
        if done.returncode or "No window" in done.stderr:
            raise SystemExit(done.stderr)
        return time.perf_counter() - start, done.stderr

    def newtonia(self, *arguments, first=False):
        """A first run has an empty home and cache, as after a school's log-out."""
        if first:
            self.home = tempfile.mkdtemp(dir=self.folder)
        places = dict.fromkeys(("HOME", "USERPROFILE", "NUMBA_CACHE_DIR"), self.home)
        return self.time("newtonia", *arguments, **places)

    def set_writable(self, writable):
        for path in (self.folder / "environment").rglob("*"):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode & ~0o222 | 0o200 * writable)


def first_and_later(installation, *arguments):
    first, said = installation.newtonia(*arguments, first=True)
    return first, installation.newtonia(*arguments)[0], NOTICE in said


def shipped(report, installation, command):
    first, later, _ = first_and_later(installation, *command, *ONE_STEP)
    report.add("The README's command", seconds(first), seconds(later), first / later, at_most=3)
    names = sorted(path.stem for path in ROOT.glob("demos/*/[!_]*.py"))
    runs = {name: first_and_later(installation, "run", name, "--headless") for name in names}
    worst = max(runs, key=lambda name: runs[name][0] / runs[name][1])
    first, later, _ = runs[worst]
    work = f"The worst of {len(runs)} demos: {worst}"
    report.add(work, seconds(first), seconds(later), first / later, at_most=3)
    compiling = [name for name, (_, _, compiles) in runs.items() if compiles]
    report.add("Demos that compile", ", ".join(compiling) or "none", "", len(compiling), at_most=0)


def unshipped(report, installation, command):
    for work, arguments in ("The README's command", [*command, *ONE_STEP]), ("warm", ["warm"]):
        first, later, _ = first_and_later(installation, *arguments)
        report.add(f"With nothing shipped: {work}", seconds(first), seconds(later), first / later)


def main(folder):
    readme = (ROOT / "README.md").read_text("utf-8")
    command = re.search(r"pip install \. && newtonia (.*)", readme)[1].split()
    installation, report = Installation(folder), Report("Start-up: a first run beside a later one")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    libraries, _ = installation.time("pip", "install", *project["dependencies"])
    own, _ = installation.time("pip", "install", ROOT)
    work = "pip install ., beside installing its libraries"
    report.add(work, seconds(own), seconds(libraries), own / libraries, at_most=2.5)
    installation.set_writable(False)
    shipped(report, installation, command)
    installation.set_writable(True)
    shutil.rmtree(next(folder.glob("environment/**/newtonia/shipped")))
    unshipped(report, installation, command)
    report.show()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
