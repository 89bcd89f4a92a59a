"""`read_data`: runs that share a time or stand one below another, clocks, and long files."""

import cProfile
import datetime
import pstats
import tracemalloc
import warnings

import numpy as np
import openpyxl
import pytest

from newtonia import SceneError, SceneWarning, read_data

SAVINGS = [
    (separator, decimal, end, title)
    for separator, decimal in [",.", ";,", ";.", "\t.", "\t,"]
    for end, title in [("\n", ""), ("\r\n", "Group B, second try\n\n")]
]


@pytest.fixture
def read(tmp_path):
    def read_text(text, *run, encoding="utf-8", **options):
        (path := tmp_path / "lab.txt").write_bytes(text.encode(encoding))
        return read_data(path, *run, **options)

    return read_text


@pytest.fixture(params=SAVINGS, ids=repr)
def saved(request, read):
    """Reads a text, written with | and points, after saving it in another way."""
    separator, decimal, end, title = request.param

    def read_saved(text, *run):
        text = title + text.replace(".", decimal).replace("|", separator)
        return read(text.replace("\n", end), *run)

    return read_saved


def table(data):
    return {f"{name} {data.units[name]}".strip(): data[name].tolist() for name in data}


def test_pascos_runs_may_share_one_time(saved):
    text = "Time (s) Auto|Force (N) Run #1|Force (N) Run #3\n0|1.5|7\n0.02|2.5|8\n"
    assert table(saved(text, 1)) == {"time s": [0, 0.02], "Force N": [1.5, 2.5]}
    assert table(saved(text, "Run #3")) == {"time s": [0, 0.02], "Force N": [7, 8]}
    with pytest.raises(SceneError, match="2 runs"):
        saved(text)
    one = saved("Time (s) Auto|Force (N) heavy cart\n0|1.5\n")
    assert table(one) == {"time s": [0], "Force N": [1.5]}


def vernier(run, rows, heads="Time|Force|Angle of the arm\nt|F|a\ns|N|"):
    return f"Vernier Format 2\ncart 3/4/2025 14:02:11\n{run}\n{heads}\n\n{rows}\n"


def test_a_vernier_column_has_a_long_name_and_a_short_one(saved):
    data = saved(vernier("Latest", "0|1.5|3\n0.5|2.5|4"))
    assert table(data) == {"time s": [0, 0.5], "F N": [1.5, 2.5], "a": [3, 4]}
    assert (data["force"].tolist(), data.units["Force"]) == ([1.5, 2.5], "N")


@pytest.mark.parametrize("short", ["T|T", "|"])
def test_short_names_that_tell_nothing_give_way_to_the_long(saved, short):
    data = saved(vernier("Essai", "0|0.5\n20|1.5", f"Temps|Tension\n{short}\nms|V"))
    assert table(data) == {"time ms": [0, 20], "Tension V": [0.5, 1.5]}


def test_verniers_data_sets_are_runs(saved):
    text = vernier("Run 1", "0|1.5|3\n" * 600) + vernier("Run 2", "0|9.5", "Time|Speed\nT|v\ns|m/s")
    assert saved(text, "Run 1")["Force"].tolist() == [1.5] * 600
    assert table(saved(text, 2)) == {"time s": [0], "v m/s": [9.5]}


@pytest.mark.parametrize(
    ("between", "name", "heading"),
    [
        ("\nTrial 2\nt (s)|y (m)\n", "Trial 2", "y m"),
        ("Trial 2|\n|\nt (s)|y (cm)\n", "Trial 2", "y cm"),
        ("t (s)|y (m)\n", "run 2", "y m"),
        ("\nt|v\ns|m/s\n", "run 2", "v m/s"),
        ("\nTrial 2\n", "Trial 2", "y m"),
        ("\n", "run 2", "y m"),
    ],
)
def test_trials_one_below_another_are_runs(saved, between, name, heading):
    text = f"Trial 1\nt (s)|y (m)\n0|1.5\n0.1|1.25\n{between}0|2.5\n0.1|2.25\n"
    assert table(saved(text, 1)) == {"time s": [0, 0.1], "y m": [1.5, 1.25]}
    assert table(saved(text, name)) == {"time s": [0, 0.1], heading: [2.5, 2.25]}
    with pytest.raises(SceneError, match="2 runs"):
        saved(text)


def test_each_trial_keeps_its_own_columns_length_and_summary(read):
    long = "".join(f"{k},1\n" for k in range(6000))
    text = f"t,y\n{long}mean,1\nt,y,v\n0,2,3\n"
    with pytest.warns(SceneWarning, match="line 6002, 'mean 1'"):
        assert read(text, 1)["time"].tolist() == list(range(6000))
    assert table(read(text, 2)) == {"time": [0], "y": [2], "v": [3]}
    assert read("t,y\n0,1\n1,2\nt,y,v\n0,3,4\n1,5,6\n", 1)["y"].tolist() == [1, 2]
    assert read("Brass\nL,T\n1,2\n\nSteel\nL,T\n3,4\n", "steel")["T"].tolist() == [4]
    assert read("t,y\n0,1\n1,2\n\n2,3\n3,4\n")["y"].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("heading", "times", "seconds"),
    [
        ("time (min:s)", ["0:00", "0:45", "61:00"], [0, 45, 3660]),
        ("time [mm:ss]", ["0:00", "59:30", "1:00:30"], [0, 3570, 3630]),
        ("time (h:min)", ["0:00", "0:45", "25:00"], [0, 2700, 90000]),
        ("time", ["0:00.0", "0:45.5", "1:00.25"], [0, 45.5, 60.25]),
    ],
)
def test_a_stopwatchs_times_become_seconds(saved, heading, times, seconds):
    data = saved(f"{heading}|T (°C)\n" + "".join(f"{time}|20.5\n" for time in times))
    assert table(data) == {"time s": seconds, "T °C": [20.5] * 3}


def test_minutes_or_hours_is_asked_only_where_it_matters(saved):
    with pytest.raises(SceneError, match=r"minutes and seconds, or in hours.*time \(min:s\)"):
        saved("time|T (°C)\n0:00|80.5\n0:45|78.5\n")
    assert list(saved("Clock|t (s)|x\n9:15|0|1.5\n9:16|60|2.5\n")) == ["time", "x"]


@pytest.mark.parametrize("style", ["[h]:mm:ss", "h:mm:ss"])
def test_a_workbooks_durations_are_seconds_however_long(tmp_path, style):
    book, hours = openpyxl.Workbook(), [0, 0.5, 23, 24, 36.25, 480]
    book.active.append(["Time (h)", "Height（m）", "Day"])
    for hour in hours:
        book.active.append([hour / 24, 1.234, datetime.date(2025, 3, 4)])
        book.active.cell(book.active.max_row, 1).number_format = style
    book.save(tmp_path / "cooling.xlsx")
    with warnings.catch_warnings(action="error"):  # calamine deprecates one of its defaults
        data = read_data(tmp_path / "cooling.xlsx", decimal=",")
    assert table(data) == {"time s": [3600 * hour for hour in hours], "Height m": [1.234] * 6}


@pytest.mark.parametrize(
    ("heading", "encoding"),
    [
        ("Время;Путь", "cp1251"),
        ("t (с);x (м)", "cp1251"),
        ("Χρόνος;x", "cp1253"),
        ("时间;x", "gbk"),
    ],
)
def test_another_alphabet_in_an_old_encoding_is_refused_with_advice(read, heading, encoding):
    with pytest.raises(SceneError, match="CSV UTF-8"):
        read(f"{heading}\n0;1,5\n", encoding=encoding)
    assert [*read(f"{heading}\n0;1,5\n").values()][1] == [1.5]


def test_western_accents_are_not_taken_for_another_alphabet(read):
    data = read("Durée;Größe (Å);Pää;Hæð (µm²)\n1;2;3;4\n", encoding="cp1252")
    assert list(data) == ["Durée", "Größe", "Pää", "Hæð"]


def long_table(separator, row="{k}|1.250", middle=None):
    rows = [row.format(k=k) for k in range(9000)]
    rows[3000] = middle or rows[3000]
    return "\n".join(["t|x", *rows]).replace("|", separator)


def test_the_middle_of_a_long_file_is_read_as_its_ends_are(read):
    for separator in (",", ";", "\t", " ", "   "):
        assert set(read(long_table(separator), decimal=".")["x"]) == {1.25}
    assert set(read(long_table(";"), decimal=",")["x"]) == {1250}
    assert set(read(long_table(";", middle="3000|1.000.000"))["x"]) == {1250, 1e6}
    assert set(read(long_table(";", "{k}|1,250"))["x"]) == {1.25}
    assert set(read(long_table("\t", "{k}|1,250", "3000|0,5"))["x"]) == {1.25, 0.5}
    for gap in ("", "NaN"):
        x = read(long_table(",", middle=f"3000|{gap}"))["x"]
        assert np.flatnonzero(np.isnan(x)).tolist() == [3000]
    for middle, message in [("3000|1_0", "'1_0' under"), ("3000|1|2", "a number with no heading")]:
        with pytest.raises(SceneError, match=f"line 3002.*{message}"):
            read(long_table(",", middle=middle))
    with pytest.raises(SceneError, match=r"line 3002: 1\.250 may be"):
        read(long_table(";", "{k}|7", "3000|1.250"))


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_a_cell_of_a_long_file_costs_no_call_and_no_object(read, marks):
    def work(count):
        row = marks[0].join([f"0{marks[1]}123456"] * 10)
        text = marks[0].join("tabcdefghi") + f"\n{row}" * count
        tracemalloc.start()
        with cProfile.Profile() as profile:
            read(text)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([pstats.Stats(profile).total_calls, peak])

    blocks = 20 * 2048
    calls, memory = (work(3000 + blocks) - work(3000)) / (10 * blocks)
    assert calls < 0.01
    assert memory < 100  # bytes, of which a text of its own would take 57
