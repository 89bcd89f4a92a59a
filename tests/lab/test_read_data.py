"""`read_data`: each program's layout, however it was saved, and files that cannot be trusted."""

import itertools
import math
import pickle
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from newtonia import (
    Gravity,
    Integrator,
    Position,
    SceneError,
    SceneWarning,
    Velocity,
    World,
    read_data,
    record,
)
from newtonia.lab.reading import files

NAN = math.nan
T, X, Y = [0, 0.04, 0.08, 0.125], [-0.125, 1.5, 2250.75, 3], [0.3, NAN, 1.234, -7e-5]


@pytest.fixture
def read(tmp_path):
    def read_text(text, *run, encoding="utf-8", **options):
        (path := tmp_path / "lab.CSV").write_bytes(text.encode(encoding))
        return read_data(str(path), *run, **options)

    return read_text


def same(found, expected):
    np.testing.assert_array_equal(found, np.array(expected, float), strict=True)


def java(number):
    mantissa, power = f"{number:.9E}".split("E")
    return f"{mantissa}E{int(power)}"


def lines(columns, separator, decimal=".", figure=repr, empty=""):
    rows = itertools.zip_longest(*columns, fillvalue=NAN)
    cells = ([empty if x != x else figure(x).replace(".", decimal) for x in row] for row in rows)
    return "".join(separator.join(row) + "\n" for row in cells)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name.replace("_", " "))
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("separator", "\t ,;")
def test_tracker_with_every_separator_and_decimal_mark(read, separator, decimal):
    heading = separator.join(["t", "x", "v_{y}"])
    text = f"mass A\n{heading}\n{lines([T, X, Y], separator, decimal, java)}"
    for data in (read(text), read(text.replace("\n", "\r\n"), "mass A"), read(text, 1)):
        assert data.units == {"time": "", "x": "", "vy": ""}
        same([data["time"], data["t"], data["X"], data["vy"], data["v_{y}"]], [T, T, X, Y, Y])


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("separator", "\t ,;")
def test_trackers_tracks_share_their_time(read, separator, decimal):
    late = [NAN, NAN, 5, 6]
    headings = "#multi:\n,mass A,,mass B,,\nt,x,y,x,y,\n".replace(",", separator)
    text = headings + lines([T, X, Y, late, late], separator, decimal, java)
    same(list(read(text, "mass A").values()), [T, X, Y])
    same(list(read(text, "MASS B").values()), [T, late, late])
    same(read(text, 2)["y"], late)
    with pytest.raises(SceneError, match="2 runs or tracks: 'mass A', 'mass B'"):
        read(text)
    for wrong in (0, 3, "mass C"):
        with pytest.raises(SceneError, match="no single run"):
            read(text, wrong)


def phyphox(separator=",", decimal=".", columns=(T, X, Y[:3])):
    heading = '"Time (s)","Acceleration x (m/s^2)","Acceleration y (m/s^2)"\n'
    return heading.replace(",", separator) + lines(columns, separator, decimal, java, "NaN")


@pytest.mark.parametrize("marks", [",.", "\t.", "\t,", ";.", ";,"])
def test_phyphox_pads_short_columns(read, marks):
    data = read(phyphox(*marks))
    same([data["time"], data["acceleration x"], data["Acceleration y"]], [T, X, [*Y[:3], NAN]])
    assert data.units["acceleration x"] == data.units.get("ACCELERATION Y") == "m/s^2"


def test_phyphoxs_zip_and_workbook_have_a_run_for_each_sensor(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Accelerometer.csv", phyphox())
        archive.writestr("meta/time.csv", '"event","experiment time"\n"START",0.0\n')
        archive.writestr("__MACOSX/._Accelerometer.csv", b"\0\5\x16\7")
    same(read_data(path)["acceleration x"], X)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("Pressure.csv", '"Time (s)";"Pressure (hPa)"\n1,0E0;1,013E3\n')
    same(read_data(path, "pressure")["pressure"], [1013])
    with pytest.raises(SceneError, match="'Accelerometer', 'Pressure'"):
        read_data(path)
    rows = [["Time (s)", "x (m)"], *zip(T, [1.234, 2.345, "3,5", None], strict=True)]
    notes = [["event", "experiment time"], ["START", 0]]
    book = workbook(tmp_path / "a.xlsx", Raw_Data=rows, Metadata_Time=notes, Notes=[["Hello"]])
    same(list(read_data(book).values()), [T, [1.234, 2.345, 3.5, NAN]])


@pytest.mark.parametrize(
    "heading",
    [
        '"Latest: Time (s)";"Latest: Position (m)";"Latest: Acceleration (m/s²)"',
        "Data Set 1:Time(s);Data Set 1:Position(m);Data Set 1:Acceleration(m/s²)",
    ],
)
def test_vernier_puts_the_run_first(read, heading):
    for marks in (";,", ",."):
        data = read(heading.replace(";", marks[0]) + "\n" + lines([T, X, Y], *marks))
        assert data.units == {"time": "s", "Position": "m", "Acceleration": "m/s²"}
        same(list(data.values()), [T, X, Y])


def test_verniers_runs_go_by_their_own_number_or_else_their_place(read):
    heading = ",".join(f"{run}: {c}" for run in ("Latest", "Run 3") for c in ("Time (s)", "x (m)"))
    text = f"{heading}\n{lines([T, X, T[:2], [8, 9]], ',')}"
    same(read(text, 1)["x"], X)
    same(read(text, 3)["x"], [8, 9])
    with pytest.raises(SceneError, match="no single run 2"):
        read(text, 2)


def test_pascos_runs_stand_side_by_side(read):
    names = ("Date and Time", "Time (s)", "Angle, Ch 1+2 (rad)", "Force (N)")
    heading = ",".join(f'"{name} Run #{run}"' for run in (1, 2) for name in names)
    text = f"{heading}\n1/2/24 9:00,0,1,,1/2/24 9:05,0.5,7,\n1/2/24 9:00,0.1,2,,,,,\n"
    first, second = (read(text, run, encoding="utf-8-sig") for run in ("Run #1", 2))
    same(list(first.values()), [[0, 0.1], [1, 2], [NAN, NAN]])
    same([second["time"], second["angle, ch 1+2"]], [[0.5], [7]])
    with pytest.raises(SceneError, match="holds text"):
        first["date and time"]
    same(read("Time (s) Run #1,x Run #1,Time (s) Run #2,x Run #2\n,,1,2\n")["x"], [2])
    same(read("Run #1,Run #1,Run #2,Run #2\nt,x,t,x\n1,2,3,4\n", 2)["x"], [4])
    unquoted = read("Time (s) Run #1,Angle, Ch 1 (rad) Run #1,Force (N) Run #1\n1,2,3\n")
    same([unquoted["angle, ch 1"], unquoted["force"]], [[2], [3]])
    same(read("t,x,,t,x\n1,2,,3,4\n", 2)["x"], [4])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "heading",
    [
        "t / s;Höhe / cm",
        "Zeit [s];Höhe [cm]",
        "Zeit;Höhe\ns;cm",
        "t;Höhe\n(s);(cm)",
        "t in s;Höhe/cm",
    ],
)
def test_a_students_spreadsheet(read, heading, encoding):
    text = f"Fallversuch 2, Gruppe µ;\nMasse;2,7\n;\n\n{heading}\n;\n{lines([T, X], ';', ',')}\n"
    with pytest.warns(SceneWarning, match=rf"line {text.count(chr(10)) + 1}, 'Mittelwert 563,8'"):
        data = read(f"{text}Mittelwert;563,8\n".replace("\n", "\r"), encoding=encoding)
    assert data.units == {"time": "s", "Höhe": "cm"}
    same([data["time"], data["höhe"]], [T, X])


@pytest.mark.parametrize(
    "text",
    [
        "t   x\n0   1.5\n10  -2\n",
        "  t (s)   x (m)\n      0     1.5\n     10      -2\n",
        "# t x\n0 1.5\n10 -2\n",
        "# t,x\n0, 1.5\n10, -2\n",
        "t, x, note\n0, 1.5\n10, -2\n",
        "sep=;\nt;x\n0;1,5\n10;−2",
        't,x\n0,"1,5"\n10,-2\n',
        ",,\n,t,x\n,0,1.5\n,10,-2\n,,\n",
        "t,x\n0 s,1.5 m\n10 s,-2 m\n",
        "t\tx\n0:00:00\t1.5\n0:00:10\t-2\n",
        '"t\n(s)",x,note\n0,1.5,"two\nlines"\n10,-2,\n',
        "t,x,note\n0,1.5,max\n10,-2,\n",
        "t,x,,,\n0,1.5,,slope,3\n10,-2,,,\n",
        "t（s）,x\n０,１．５\n10,-2\n",
        "Time,12:30\nRate,10\nT,X\n0,1.5\n10,-2\n",
    ],
)
def test_other_ways_to_write_a_table(read, text):
    data = read(text)
    same([data["time"], data["x"]], [[0, 10], [1.5, -2]])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("t,x\n0,1\n1,2\nmean,1.5\n", 4),
        ("t,x\n0,1\n1,2\n\n,1.5\n", 5),
        ("t,x\n0,1\n1,2\nMean:\n1.5\n", 4),
        ("t,x\n0,1\n1,2\nmy estimate,7\n", 4),
        ("trial,t,x\nA,0,1\nB,1,2\naverage,0.5,1.5\n", 4),
        (",t,x\n,0,1\n,1,2\naverage,0.5,1.5\n", 4),
        ("t,x\n0,1\n# the door opened\n1,2\n", 3),
        ("t,x\n0,1\n#0.5,9\n1,2\n", 3),
        ("t,x\n0,1\nt,x\n1,2\n", 3),
        ("5,6\nt,x\n0,1\n1,2\n", 1),
    ],
)
def test_a_row_that_is_left_out_is_named(read, text, line):
    with pytest.warns(SceneWarning, match=f"line {line},"):
        same(list(read(text).values()), [[0, 1], [1, 2]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,x\n0,5,1,5\n", "line 2 has a number with no heading.*decimal marks"),
        ("t,x\n0,1\n1,2\n2,2,5\n", "line 4 has a number with no heading"),
        ("t\tx\n1\t0\t5\n2\t1\t6\n", "line 2 has a number with no heading"),
        ("t   x   y\n0   1   2\n1       3\n", "line 3 has fewer cells"),
        ("title\nt,x\n0,1\n1,2.3.4\n2,3\n", r"line 4: '2\.3\.4' under 'x' is not a number"),
        ("t,x\nO.5,1\n1,2\n2,3\n", "line 2: 'O.5'"),
        ("t,x\n0,1\n1,2\n2,3o\n", "line 4: '3o'"),
        ('"t\n(s)",x\n0,1\n1,?!\n2,3\n', "line 4: '\\?!'"),
        ('t,x,note\n0,1,"open\n1,2,\n', "line 2: a quotation mark"),
        ('t,x,note\n0,1,"open\n1,2,5"\n2,3,\n', "line 2: a quotation mark"),
        ("t\tx\n1\t1,250\n", 'line 2: 1,250 may be.*decimal=","'),
        ("t;x\n0,5;998\n1,5;1.002\n", "line 3: 1.002 may be"),
        ("t (s) left x (m) left y (m)\n0 1 2\n", "line 1 has more headings"),
        ("Time (s),Angle,Ch 1 (rad),Force (N)\n0,1,2\n", "line 1 has more headings"),
        ("#multi:\n,B,,A,\ny,x,y,x,t\n1,2,3,4,5\n", "line 3: only some of the runs"),
        ('"t","x\n","1"\n"2","3"\n', "line 1: a quotation mark"),
        ("0,1\n1,2\n", "no row of headings"),
        ("t,x\n", "no row of headings"),
        ("", "no row of headings"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(read, text, message):
    with pytest.raises(SceneError, match=message):
        read(text)


def test_thousands_are_read_where_the_file_or_the_user_settles_them(read):
    same(read("t\tx\n0,5\t1,250\n")["x"], [1.25])
    same(read("t;x\n1;1,250\n")["x"], [1.25])
    same(read("t;x\n1;1.250\n2;1.250,5\n3;1 000,5\n")["x"], [1250, 1250.5, 1000.5])
    same(read("t\tx\n1\t1,250\n", decimal=".")["x"], [1250])
    same(read("t\tx\n1\t1,250\n", decimal=",")["x"], [1.25])
    with pytest.raises(SceneError, match="line 2: '1 m' under 'x' is not a number"):
        read("t,x\n0,1 m\n1,2 m\n2,30 cm\n")["x"]
    same(read("x\n1,5\n2,5\n")["x"], [1.5, 2.5])
    same(read("t,x\n1,n/a\n2,#DIV/0!\n3,-\n4,5\n")["x"], [NAN, NAN, NAN, 5])


def test_names_that_are_alike_are_never_mixed_up(read):
    data = read("T (°C),t (s),v (m/s),V (V),x (m),x (cm),dx/dt\n20,1,2,3,4,400,6\n")
    same([data[n][0] for n in ("T", "time", "v", "V", "x (cm)", "dx/dt")], [20, 1, 2, 3, 400, 6])
    with pytest.raises(KeyError, match=r"may be 'x \(m\)' or 'x \(cm\)'"):
        data["x"]
    assert pickle.loads(pickle.dumps(data)).units["TIME"] == "s"
    periods = read("L (m),T (s)\n0.5,1.42\n1,2.01\n")
    assert list(periods) == ["L", "T"]
    with pytest.raises(KeyError, match="No column is clearly the time"):
        periods["time"]
    assert periods.plot().axes[0].get_xlabel() == "L (m)"


@pytest.mark.parametrize("decimal", ".,")
def test_our_own_csv_comes_back_bit_for_bit(tmp_path, decimal):
    world = World(Gravity(field=(0, -9.81)), Integrator())
    ball = world.spawn(Position(0, 1.234), Velocity(1 / 3, 0))
    quantities = {
        "r": lambda: ball[Position],
        "=θ; φ": (lambda: 1e-20, "(2 m)/s"),
        "gap": lambda: NAN,
    }
    quantities |= {"ball #2": lambda: 1.234, "all": lambda: np.arange(4)}
    written = record(world, 1, 0.1, **quantities)
    written.to_csv(tmp_path / "a.csv", decimal=decimal)
    data = read_data(tmp_path / "a.csv")
    for name in ("time", "r", "=θ; φ", "gap", "ball #2"):
        same(data[name], written[name])
    same(data["all[3]"], written["all"][:, 3])
    assert (data.units["r.y"], data.units["=θ; φ"]) == ("m", "(2 m)/s")


def test_a_long_file_is_whole_and_its_last_line_is_checked(read):
    times = np.arange(30_000) / 64
    text = "t;x\n" + lines([times.tolist(), (-times).tolist()], ";", ",")
    same(read(text)["x"], -times)
    with pytest.raises(SceneError, match="line 30002: '1,2,3'"):
        read(text + "7;1,2,3\n")


def test_what_is_too_large_is_refused_before_it_is_read(tmp_path, monkeypatch):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(SceneError, match="has 201 MB, and the limit is 200 MB"):
        read_data(tmp_path / "a.csv")
    (tmp_path / "wide.csv").write_text("t,x\n" + "0,1\n" * 5000 + "," * 5000)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "t", 1
    book.save(tmp_path / "far.xlsx")
    for name in ("wide.csv", "far.xlsx"):
        with pytest.raises(SceneError, match="limit is 20,000,000 cells"):
            read_data(tmp_path / name)
    monkeypatch.setattr(files, "LARGEST_FILE_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "0" * 2_000_000)
    with pytest.raises(SceneError, match="unpacks to 2 MB"):
        read_data(tmp_path / "a.zip")


def test_files_that_are_no_tables(tmp_path):
    whole = workbook(tmp_path / "throw.xlsx", Data=[["t"], [1]]).read_bytes()
    contents = {
        "cut.xlsx": whole[:900],
        "old.xls": b"\xd0\xcf\x11\xe0" * 200,
        "a.png": b"\x89PNG\0\0\0",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(SceneError, match="Export the data again"):
            read_data(tmp_path / name)
    with pytest.raises(OSError, match=r"Did you mean 'throw\.xlsx'"):
        read_data(tmp_path / "throw.xls")


def test_a_missing_library_gives_the_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)
    with pytest.raises(ImportError, match=r"read_data needs charset_n.*pip install scipy"):
        read("t,x\n0,1\n")


def test_the_classroom_sample_is_what_its_script_makes(tmp_path, monkeypatch):
    folder = Path(__file__).parents[2] / "docs/projects"
    monkeypatch.chdir(tmp_path)
    script, starter, _ = (folder / "measuring-drag.md").read_text("utf-8").split("```python")[1:]
    exec(script.partition("```")[0], {})
    kept, made = (list(read_data(f / "table-tennis.txt").values()) for f in (folder, tmp_path))
    assert np.array(kept) == pytest.approx(np.array(made), abs=2e-6)
    assert starter.partition("```")[0].count("\n") < 25


@pytest.mark.parametrize("damage", [("ö".encode(), b"\x99\x99"), (b"0,1\n", b"")])
def test_a_zip_with_a_damaged_name_or_lost_bytes_is_refused(tmp_path, damage):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("Höhe.csv", "t,x\n0,1\n")
    path.write_bytes(path.read_bytes().replace(*damage))
    with pytest.raises(SceneError, match="Cannot unpack"):
        read_data(path)
