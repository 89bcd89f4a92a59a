"""The README and the docs: every example runs, and every link leads somewhere."""

import re
import runpy

import pytest

import newtonia
from newtonia.core.base.discovery import DEMOS, announced
from pages import BLOCK, ROOT, run_page

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
PROJECTS = [page for page in PAGES if page.parent.name == "projects" and page.stem != "README"]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda p: p.relative_to(ROOT).as_posix())


@each([page for page in PAGES if page.name != "lessons.md"])  # which has a test of its own
@pytest.mark.filterwarnings("ignore:A snapshot holds no functions")  # as a demo's sliders are
@pytest.mark.filterwarnings("error:RigidRotation turns nothing")
def test_every_block_runs(page, tmp_path, monkeypatch):
    run_page(page, tmp_path, monkeypatch)


@each(PAGES)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_reference_is_what_the_docstrings_say_of_every_public_name():
    writer = runpy.run_path(str(ROOT / "docs/reference.py"))
    assert sorted(" ".join(writer["SECTIONS"].values()).split()) == sorted(newtonia.__all__)
    assert writer["PAGE"].read_text("utf-8") == writer["page"](), "Run `python docs/reference.py`."


def test_every_picture_is_shown_and_every_one_shown_is_there():
    shown = {
        (page.parent / path).resolve()
        for page in PAGES
        for path in re.findall(r'[("]([\w./-]*images/[\w/-]+\.png)', page.read_text("utf-8"))
    }
    assert shown == set((ROOT / "docs/images").resolve().rglob("*.png"))


def test_the_readme_lists_every_demo():
    text = (ROOT / "README.md").read_text("utf-8")
    ours = [demo.name for demo in announced(DEMOS) if demo.package == "newtonia"]
    assert [name for name in ours if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PROJECTS, ids=lambda p: p.stem)
def test_a_project_has_a_question_a_starter_and_a_checked_answer(page):
    _, _question, starter, answer = re.split(
        r"## (?:Question|Starter|Answer)", page.read_text("utf-8")
    )
    assert "```python" in starter
    assert "\nassert " in answer
