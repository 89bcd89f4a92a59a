"""`newtonia run`."""

import csv
import json
from pathlib import Path

import pytest
from PIL import Image
from pytest import approx

FALL = """
    from newtonia import Gravity, Integrator, Mass, Name, Position, Velocity, World

    def build(g: float = 10.0, balls: int = 1, name: str = "[red]ball", heavy: bool = False):
        print("building")
        world = World(Gravity(field=(0, -g)), Integrator())
        for _ in range(balls):
            world.spawn(Position(0, 0), Velocity(1, 0), Mass(5 if heavy else 1), Name(name))
        return world
"""


@pytest.fixture
def fall(write):
    return write("fall.py", FALL)


def test_json_is_the_final_state_and_nothing_else(newtonia, fall):
    result = newtonia("run", fall, "--headless", "--for", "2", "--json")
    state = json.loads(result.out)
    (ball,) = state["entities"]
    assert (result.code, state["time"], ball["name"], ball["mass"]) == (0, 2, "[red]ball", 1)
    assert ball["position"] + ball["velocity"] == approx([2, -20, 0, 1, -20, 0])
    assert state["energy"]["kinetic"] == approx(200.5)
    assert state["energy"]["error"] == approx(0, abs=1e-10)
    assert "building" in result.err


def test_settings_take_the_types_of_their_keywords(newtonia, fall):
    settings = ["g=2", "balls=2.0", "name=007", "heavy=yes"]
    result = newtonia("run", fall, "--json", "--for=1", *(f"--set={s}" for s in settings))
    balls = json.loads(result.out)["entities"]
    assert [(ball["name"], ball["mass"]) for ball in balls] == [("007", 5)] * 2
    assert balls[0]["position"][1] == approx(-1)


def test_a_setting_for_optional_text_stays_text(newtonia, write):
    scene = write("optional.py", FALL.replace("name: str", "name: str | None"))
    result = newtonia("run", scene, "--json", "--for=1", "--set=name=12")
    assert json.loads(result.out)["entities"][0]["name"] == "12"


def test_a_table_goes_on_after_a_spinning_body_is_destroyed(newtonia, write):
    scene = """
        from newtonia import *

        class Remove(System):
            def process(self, dt):
                for (body,) in self.world.query() if self.world.time > 0.5 else ():
                    body.destroy()

        def build():
            world = World(Integrator(), Remove())
            world.spawn(Position(0, 0), Velocity(1, 0), Orientation(1))
            return world
    """
    assert newtonia("run", write("gone.py", scene), "--for=1", "-o", "out.csv").code == 0
    assert len(Path("out.csv").read_text().splitlines()) > 10


def test_a_demo_runs_by_name(newtonia):
    result = newtonia("run", "thrown_ball", "--headless", "--for", "0.25")
    assert result.code == 0
    assert "Time: 0.25 s" in result.out


def test_a_table_has_the_rows_asked_for(newtonia, fall):
    assert newtonia("run", fall, "--for", "1", "--every", "0.25", "-o", "out.CSV").code == 0
    newtonia("run", fall, "--for", "1", "--every", "0.25", "--decimal-comma", "-o", "de.csv")
    assert Path("de.csv").read_text("utf-8-sig").splitlines()[2].startswith("0,25;")
    _, *rows = csv.reader(Path("out.CSV").read_text("utf-8-sig").splitlines())
    assert [float(row[0]) for row in rows] == [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(("name", "kind"), [("a.PNG", "PNG"), ("a.gif", "GIF")])
def test_a_picture_is_written_and_the_world_runs_for_the_time(newtonia, fall, name, kind):
    result = newtonia("run", fall, "--for", "0.1", "--output", name, "--json")
    assert json.loads(result.out)["time"] == approx(0.1)
    with Image.open(name) as picture:
        assert picture.format == kind


def test_a_snapshot_goes_on_as_the_unbroken_run_does(newtonia, fall):
    newtonia("run", fall, "--for", "1", "--output", "half.newtonia")
    resumed = newtonia("run", "half.newtonia", "--for", "1", "--json")
    assert resumed.out == newtonia("run", fall, "--for", "2", "--json").out
    assert '"time": 2.0' in resumed.out


def test_with_no_window_it_says_why_and_writes_a_picture_over_nothing(newtonia, fall):
    Path("fall.png").write_text("mine")
    result = newtonia("run", fall, "--for", "0.5")
    assert result.code == 0
    assert "window" in result.err
    assert "Wrote fall-2.png\nTime: 0.5 s" in result.out
    assert Path("fall.png").read_text() == "mine"
    assert Path("fall-2.png").read_bytes().startswith(b"\x89PNG")


def test_a_scene_may_import_its_neighbours_and_share_a_name_with_a_library(newtonia, write):
    write("lab/fall_parts.py", FALL)
    write("lab/json.py", "from fall_parts import build")
    assert json.loads(newtonia("run", "lab/json.py", "--for", "1", "--json").out)["time"] == 1


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["throne-ball"], "Did you mean 'thrown-ball'"),
        (["[/bold]"], "no demo or file '[/bold]'"),
        (["missing.py"], "no file missing.py"),
        (["notes.txt"], "snapshot"),
        (["notes.txt", "--set", "g=1"], "already built"),
        (["fall.py", "--set", "bals=2"], "Did you mean 'balls'"),
        (["fall.py", "--set", "balls=2.5"], "a whole number"),
        (["fall.py", "--set", "g=nan"], "a finite number"),
        (["fall.py", "--set", "heavy=very"], "true or false"),
        (["fall.py", "--set", "g"], "NAME=VALUE"),
        (["fall.py", "--for", "-1"], "--for must be zero or more"),
        (["fall.py", "--for", "inf"], "finite"),
        (["fall.py", "--output", "a.bmp"], ".png, .gif, .mp4, .csv"),
        (["fall.py", "--output", "nowhere/a.csv"], "no folder nowhere"),
        (["fall.py", "--for", "1e9", "--output", "x" * 300 + ".csv"], "Cannot write"),
        (["fall.py", "--every", "1"], "--output NAME.csv"),
        (["fall.py", "--decimal-comma"], "--output NAME.csv"),
    ],
)
def test_bad_options_get_one_line(newtonia, fall, write, arguments, advice):
    write("notes.txt", "Not a snapshot.")
    result = newtonia("run", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert advice in result.err


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("x = 1", "has no function build()"),
        ("def build(): pass", "End it with `return world`"),
        ("def build(size): pass", "--set size=VALUE"),
        ("def build(:", "line 1"),
        ("def build():\n  return 1 / 0", "line 2, in build\n    return 1 / 0"),
        ("import numpy\nnumpy.random.default_rng().uniform(size=-1)", "negative dimensions"),
        ("from newtonia import Mass\nMass(-1)", "greater than zero, not -1.\n  File"),
        (
            """
            from newtonia import *
            class Kick(System):
                def process(self, dt):
                    raise KeyError("oops")
            def build():
                return World(Kick())
            """,
            "Kick raised KeyError: 'oops'\n  File \"scene.py\", line 5, in process",
        ),
    ],
)
def test_a_faulty_scene_shows_only_its_own_lines(newtonia, write, text, advice):
    result = newtonia("run", write("scene.py", text), "--headless")
    assert result.code == 1
    assert advice in result.err
    assert result.err.count("\n") <= 5
    assert result.err.count('File "') == result.err.count('File "scene.py"')


def test_a_script_that_shows_itself_opens_no_window_of_its_own(newtonia, write):
    write("shown.py", FALL + "\n    from newtonia import show\n    show(build())")
    result = newtonia("run", "shown.py", "--headless", "--for", "1")
    assert result.code == 0
    assert "window" not in result.out + result.err


def test_the_solver_can_be_chosen(newtonia):
    assert "Approximate" not in newtonia("run", "atwood", "--headless", "--for=0.1").out
    result = newtonia("run", "atwood", "--headless", "--for=0.1", "--solver", "substeps")
    assert "as the world's solver asks" in result.out
    refusal = newtonia("run", "atwood", "--headless", "--solver", "substep")
    assert refusal.code != 0
    assert "substeps" in refusal.err


def test_a_table_that_is_cut_short_is_written_beside_the_last_whole_one(newtonia, write):
    scene = """
        from newtonia import *

        class Fuse(System):
            def process(self, dt):
                assert self.world.time < 0.35

        def build():
            world = World(Fuse(), Integrator())
            world.spawn(Position(0, 0), Velocity(2, 0))
            return world
    """
    Path("out.csv").write_text("whole")
    done = newtonia(
        "run", write("fuse.py", scene), "--for", "1", "--every", "0.1", "--output", "out.csv"
    )
    assert done.code == 1 and Path("out.csv").read_text() == "whole"
    (partial,) = set(Path().glob("*.csv")) - {Path("out.csv")}
    assert len(partial.read_text().splitlines()) == 5 and partial.name in done.err
