"""Each lesson is a short script of its own, whose numbers agree with the textbook's formula."""

import re
from pathlib import Path

import pytest

from textbook import approx

PAGE = Path(__file__).parents[2] / "docs/lessons.md"
LESSONS = re.split(r"^### ", PAGE.read_text("utf-8"), flags=re.MULTILINE)[1:]
COMMENT = re.compile(r"^print\(.*\)  # (about )?(-?\d+\.?(\d*))", re.MULTILINE)


def test_the_lessons_are_numbered_in_order():
    assert len(LESSONS) >= 30
    assert [int(lesson.partition(".")[0]) for lesson in LESSONS] == [*range(1, len(LESSONS) + 1)]


def runs_of(lesson):
    solvers = ["auto", "substeps"] if re.search("Collision|WallBounce|Joints", lesson) else ["auto"]
    title = lesson.partition("\n")[0]
    return [pytest.param(lesson, solver, id=f"{title}-{solver}") for solver in solvers]


@pytest.mark.parametrize(
    ("lesson", "solver"), [run for text in LESSONS for run in runs_of(text)], indirect=["solver"]
)
@pytest.mark.filterwarnings("error:RigidRotation turns nothing")
def test_a_lesson_gives_the_textbooks_answer(lesson, solver, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    prose, script, _ = re.split(r"```(?:python)?\n", lesson)
    assert all(part in prose for part in ("![", "?", "**")), "No picture, question or formula"
    assert script.count("\n") < 25
    printed = []
    exec(script, {"__name__": "__main__", "print": lambda *numbers: printed.append(numbers)})
    assert printed
    for both, (about, stated, decimals) in zip(printed, COMMENT.findall(script), strict=True):
        simulated, formula = both
        assert simulated == approx(formula, rel=3e-3 if about else 1e-6)
        assert both == approx([float(stated)] * 2, abs=0.5 * 10.0 ** -len(decimals))
