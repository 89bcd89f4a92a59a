"""Running the Python blocks and `newtonia` commands of a page of the manual.

A page's Python blocks share one namespace. One that starts with a comment such as `# scene.py` is
also saved under that name, for the commands that follow it.
"""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

from newtonia.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELLS = ("sh", "bash", "shell", "console")
BRIEFLY = ["--for", "0.02"]  # the last --for wins


def run_page(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("NEWTONIA_NO_WINDOW", "1")
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "path", list(sys.path))
    script, text = ModuleType("__main__"), page.read_text("utf-8")
    monkeypatch.setitem(sys.modules, "__main__", script)
    blocks = list(BLOCK.finditer(text))
    assert 2 * len(blocks) == text.count("```"), (
        "A fence is indented or unclosed, and would not run."
    )
    for block in blocks:
        language, code = block.groups()
        assert language in ("python", *SHELLS, "text", "toml", "json", "")
        if language == "python":
            if named := re.match(r"# (\w+\.py)\n", code):
                Path(named[1]).write_text(code, "utf-8")
            lines_above = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(lines_above + code, str(page), "exec"), vars(script))
        elif language in SHELLS:
            for command in re.split(r"\n|&&", code.replace("\\\n", " ")):
                run_command(shlex.split(command, comments=True), monkeypatch)


def run_command(words, monkeypatch):
    """Installing and testing are left to CI. Of other commands, the files named must exist."""
    for word in words:
        if re.match(r"(benchmarks|tests|docs|demos|plugins|\.ci)/", word):
            assert any(ROOT.glob(word)), f"There is no {word}"
    if words[:1] == ["cd"] and Path(words[1]).is_dir():
        monkeypatch.chdir(words[1])
    if words[:1] != ["newtonia"]:
        return
    if words[1] == "run" and words[2] == Path.cwd().name:  # written by `new`, but not installed
        sys.path.append(str(Path.cwd()))
        words[2] = str(next(Path().glob("*/demo.py")))
    with pytest.raises(SystemExit) as ending:
        main(words[1:] + BRIEFLY * (words[1] == "run"))
    assert ending.value.code == 0, shlex.join(words)
