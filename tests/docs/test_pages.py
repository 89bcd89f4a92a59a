"""The README and the docs: every Python block and `newtonia` command runs, and every link leads
somewhere.

A page's Python blocks share one namespace. One that starts with a comment such as `# scene.py` is
also saved under that name, for the commands that follow it.
"""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

import newtonia
from newtonia.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
PROJECTS = [page for page in PAGES if page.parent.name == "projects" and page.stem != "README"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELLS = ("sh", "bash", "shell", "console")
BRIEFLY = ["--for", "0.02"]  # the last --for wins

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())


@each_page
@pytest.mark.filterwarnings("ignore:A snapshot holds no functions")  # as a demo's sliders are
def test_every_block_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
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


@each_page
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in newtonia.__all__ if not re.search(rf"`@?{name}\b", text)] == []


@pytest.mark.parametrize("page", PROJECTS, ids=lambda p: p.stem)
def test_a_project_has_a_question_a_starter_and_a_checked_answer(page):
    _, _question, starter, answer = re.split(
        r"## (?:Question|Starter|Answer)", page.read_text("utf-8")
    )
    assert "```python" in starter
    assert "\nassert " in answer
