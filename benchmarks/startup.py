"""The README's example from a new process, beside a bare script with one cached Numba function."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Report, best_times, seconds

README = Path(__file__).parents[1] / "README.md"
BARE = """
import numba

@numba.njit(cache=True)
def double(x):
    return 2 * x

double(1.0)
"""


def main(folder):
    example = re.search(r"```python\n(.*?)```", README.read_text("utf-8"), re.DOTALL)[1]
    (folder / "example.py").write_text(re.sub(r"(?m)^show\(.*", "", example), "utf-8")
    (folder / "bare.py").write_text(BARE)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}

    def running(*arguments):
        command = [sys.executable, *arguments]
        return lambda: subprocess.run(
            command, cwd=folder, env=environment, check=True, capture_output=True
        )

    running("bare.py")()
    (first,) = best_times(running("example.py"), rounds=1)
    works = running("bare.py"), running("example.py"), running("-m", "newtonia", "demos")
    bare, warm, listing = best_times(*works, rounds=7)
    report = Report("Start-up")
    report.add("First run (time)", seconds(first), seconds(bare), first / bare, at_most=30)
    report.add("Later runs (time)", seconds(warm), seconds(bare), warm / bare, at_most=2.5)
    report.add("newtonia demos (time)", seconds(listing), seconds(bare), listing / bare)
    report.show()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
