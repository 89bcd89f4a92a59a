"""`save` and `load`: a world continues bit for bit, and a damaged file is refused."""

import enum
import gc
import hashlib
import json
import math
import sys

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import bits
from newtonia import (
    ASTRONOMICAL,
    Force,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Push,
    Render,
    SceneError,
    SceneWarning,
    Spring,
    Springs,
    System,
    Velocity,
    World,
    component,
    energy,
    load,
    save,
)
from newtonia.storage import container, snapshot


class Mood(enum.Enum):
    CALM = 1
    WILD = 2


@component
class Charge:
    value: float
    mood: Mood = Mood.CALM


@attrs.define
class Diary:
    entries: object


@attrs.define
class Field(Force):
    strength: float
    requires = (Charge,)

    def force(self, bodies, time):
        return np.outer(bodies.charge.value, (self.strength * math.cos(time), 0, 0))


class Jostle(System):
    def __init__(self, target):
        self.target, self.kicks = target, []

    def process(self, dt):
        self.kicks.append(self.world.rng.normal())
        self.target[Velocity].y += self.kicks[-1] * dt


def scene(method="auto"):
    world = World(Gravity(G=1), Springs(), Field(0.3), Integrator(method), seed=5)
    world.spawn(Position(9, 9)).destroy()
    sun = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Name('Söl\n"☉"'))
    probe = world.spawn(Position(1, 0), Velocity(0, 1), Mass(0.1), Charge(2, Mood.WILD), Name("p"))
    world.spawn(Spring(sun, probe, 0.5, damping=0.01))
    world.add(Jostle(probe))
    return world


def outcome(world):
    return bits(world), world.dt, energy(world), world.rng.random()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scene.newtonia"


@pytest.mark.parametrize("method", ["auto", "verlet", "radau"])
@pytest.mark.parametrize(
    "last_act",
    [
        lambda world: None,
        lambda world: world.run(0.001),
        lambda world: world["p"].apply_impulse((0.01, 0)),
        lambda world: world.spawn(Position(5, 0), Velocity(0, 0.4), Mass(0.1)),
        lambda world: setattr(world.system(Field), "strength", 1.0),
    ],
)
def test_a_loaded_world_continues_bit_for_bit(path, method, last_act):
    unbroken, saved = scene(method), scene(method)
    for world in (unbroken, saved):
        world.run(0.25)
        last_act(world)
    save(saved, str(path))
    worlds = [unbroken, saved, load(path)]
    for world in worlds:
        world.run(0.25)
    first, *others = map(outcome, worlds)
    assert others == [first, first]
    assert worlds[2]["p"][Charge] == Charge(2, Mood.WILD)
    assert worlds[2].system(Jostle).kicks == unbroken.system(Jostle).kicks


def test_links_still_go_with_their_bodies(path):
    save(scene(), path)
    world = load(path)
    world['Söl\n"☉"'].destroy()
    assert world.query(Spring) == []


def test_declared_data_comes_back_as_it_was(path):
    world = World(units=ASTRONOMICAL)
    gone, shared = world.spawn(), [1]
    gone.destroy()
    values = [
        math.inf,
        -0.0,
        10**30,
        (1, "2"),
        {(1, 2): {3}},
        np.float32(0.1),
        Position(1, 2),
        Mass,
    ]
    world.spawn(Diary([values, shared, shared, gone, world.rng, np.eye(2, dtype=">i2")]))
    save(world, path)
    loaded = load(path)
    copies, first, second, handle, rng, array = loaded.query(Diary)[0][1].entries
    assert repr(copies) == repr(values)
    assert (first is second, handle.alive, rng is loaded.rng) == (True, False, True)
    assert (array.tolist(), loaded.units) == ([[1, 0], [0, 1]], ASTRONOMICAL)
    assert loaded.rng.spawn(1)[0].random() == world.rng.spawn(1)[0].random()


class Undeclared:
    pass


@pytest.mark.parametrize(
    ("part", "name"), [(Undeclared(), "Undeclared"), (Diary([print]), r"Diary\.entries")]
)
def test_what_cannot_be_kept_is_named_and_the_old_file_stays(path, part, name):
    path.write_text("precious")
    world = World()
    world.spawn(part)
    with pytest.raises(SceneError, match=name):
        save(world, path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["precious"]


def test_functions_that_the_physics_does_not_need_are_left_out_with_a_warning(path):
    world = World(render := Render(title="Fall"))
    render.key("x", lambda: None)
    world.on(str, print)
    with pytest.warns(SceneWarning, match="handlers.*Render"):
        save(world, path)
    assert load(path).system(Render).title == "Fall"


def rewritten(path, old, new):
    """The file with one text replaced, and a checksum that fits."""
    body = path.read_bytes()[:-32]
    assert old in body
    body = body.replace(old, new)
    path.write_bytes(body + hashlib.sha256(body).digest())
    return path


@pytest.mark.parametrize("name", ["lost_plugin:Magnet", "subprocess:Popen", "newtonia:load"])
def test_a_class_that_is_not_a_known_plugin_is_named_and_never_imported(path, monkeypatch, name):
    (path.parent / "lost_plugin.py").write_text("class Magnet: pass")
    monkeypatch.syspath_prepend(path.parent)
    save(World(Integrator()), path)
    with pytest.raises(SceneError, match=name.partition(":")[2]):
        load(rewritten(path, b"newtonia:Integrator", name.encode()))
    assert "lost_plugin" not in sys.modules


def test_a_field_added_since_gets_its_default_and_a_removed_one_is_named(path):
    world = World()
    world.spawn(Position(1, 2, 3))
    save(world, path)
    stored = json.loads(path.read_bytes().split(b"\n")[1])["components"][0]["numbers"]["z"]
    entry = b',"z":' + json.dumps(stored, separators=(",", ":")).encode()
    assert load(rewritten(path, entry, b"")).array(Position).tolist() == [[1, 2, 0]]
    save(world, path)
    with pytest.raises(SceneError, match="field w"):
        load(rewritten(path, b'"z":', b'"w":'))


def test_bad_files_are_refused_with_their_cause(path, monkeypatch):
    with pytest.raises(SceneError, match="Cannot read"):
        load(path)
    with pytest.raises(SceneError, match="Cannot write"):
        save(World(), path / "inside")
    save(scene(), path)
    whole = path.read_bytes()
    for content, cause in [
        (b"", "not a Newtonia snapshot"),
        (b"\x89PNG\r\n", "not a Newtonia snapshot"),
        (whole[: len(whole) // 2], "truncated"),
        (whole.replace(b"snapshot 3", b"snapshot 4"), "newer"),
    ]:
        path.write_bytes(content)
        with pytest.raises(SceneError, match=cause):
            load(path)
    path.write_bytes(whole)
    monkeypatch.setattr(container, "LARGEST_SNAPSHOT_BYTES", len(whole) - 1)
    with pytest.raises(SceneError, match="too large"):
        load(path)
    with pytest.raises(SceneError, match="limit"):
        save(scene(), path)


def edited(path, edit):
    """The file with its document changed by `edit`, and a checksum that fits."""
    text = path.read_bytes().split(b"\n")[1]
    edit(document := json.loads(text))
    return rewritten(path, text, json.dumps(document).encode())


def seeded(**seeds):
    return lambda document: document["rng"].update(seeds={"dict": [*seeds.items()], "number": -1})


def doubling(depth):
    """A list that holds a list twice, which holds a list twice, and so on."""
    inner = [doubling(depth - 1), {"same": 100 + depth - 1}] if depth else [1]
    return {"list": inner, "number": 100 + depth}


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda d: d["events"].extend([d["ids"] | {"number": -1}] * 1000), "overlap"),
        (lambda d: d["ids"].update(shape=[10**6, 0]), "with shape"),
        (lambda d: d["components"][0]["rows"].update(shape=[10**6, 0]), "with shape"),
        (lambda d: d["components"][0].update(rows=d["ids"]), "do not rise"),
        (seeded(pool_size=10_000), "pool"),
        (seeded(entropy=doubling(14)), "seed of over"),
    ],
)
def test_a_small_file_cannot_ask_for_much_memory_or_time(path, edit, cause):
    save(scene(), path)
    with pytest.raises(SceneError, match=cause):
        load(edited(path, edit))


@pytest.mark.parametrize("change", [{"shape": [1]}, {"shape": [1, 1]}, {"array": "<c16"}])
def test_history_of_the_wrong_shape_or_type_is_refused(path, change):
    world = World(Gravity(G=1), Integrator("radau"))
    world.spawn_many({Position: [(0, 0), (1, 0)], Velocity: [(0, 0), (0, 1)], Mass: 1})
    world.step()
    save(world, path)

    def edit(document):
        document["history"].pop("radau.g")  # which leaves bytes to spare
        document["history"]["radau.y"].update(change)

    with pytest.raises(SceneError, match=r"radau\.y does not fit"):
        load(edited(path, edit))


CALLS = []


@attrs.define
class Bomb:
    """Stands for any class that is defined here and does something when it is called."""

    def __attrs_post_init__(self):
        CALLS.append(self)


BOMB = {"class": f"{__name__}:Bomb"}
READOUT = {"object": "newtonia.view.widgets:Readout", "number": -1}


@pytest.mark.parametrize(
    ("system", "field", "value"),
    [
        (Render(), "_extras", {"tuple": [READOUT | {"fields": {"label": "", "value": BOMB}}]}),
        (Render(), "color_by", BOMB),
        (Integrator(), "method", BOMB),
        (Field(1), "force", BOMB),
        (Field(1), "potential", BOMB),
        (Jostle(None), "process", BOMB),
        (Jostle(None), "draw", BOMB),
    ],
)
def test_a_snapshot_cannot_have_a_class_called(path, system, field, value):
    save(World(system), path)
    with pytest.raises(SceneError, match=r"in place of|plots, sliders"):
        load(edited(path, lambda d: d["systems"][0]["fields"].update({field: value})))
    assert not CALLS


def test_nor_through_a_component(path):
    world = World()
    world.spawn(Push(world.spawn(Position(0, 0), Velocity(0, 0), Mass(1)), (1, 0)))
    save(world, path)

    def edit(document):
        (table,) = (t for t in document["components"] if t["class"] == "newtonia:Push")
        table["objects"][0]["force"] = BOMB

    with pytest.raises(SceneError, match="in place of a function"):
        load(edited(path, edit))


def test_ids_and_rows_are_stored_alike_where_numpys_whole_numbers_have_32_bits(path, monkeypatch):
    def narrowed(*arguments, take_apart=snapshot.take_apart):
        contents = take_apart(*arguments)
        ids, rows = (np.int32(column) for column in (contents.layout.ids, contents.layout.rows))
        contents.layout = contents.layout._replace(ids=ids, rows=rows)
        return contents

    save(world := scene(), path)
    wide = path.read_bytes()
    monkeypatch.setattr(snapshot, "take_apart", narrowed)
    save(world, path)
    assert path.read_bytes() == wide


def test_loading_does_not_set_off_the_collector_which_would_go_through_all_objects_again(path):
    world = World()
    world.spawn_many({Position: np.zeros((20_000, 3))})
    save(world, path)
    before = gc.get_stats()[0]["collections"]
    load(path)
    assert gc.get_stats()[0]["collections"] - before <= 2
    assert gc.isenabled()


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    world, path = scene(), tmp_path_factory.mktemp("damage") / "scene.newtonia"
    world.run(0.1)
    save(world, path)
    return path, path.read_bytes(), outcome(world)


@settings(max_examples=300)
@given(where=st.floats(0, 1), removed=st.integers(0, 5000), added=st.binary(max_size=8))
def test_a_damaged_snapshot_loads_whole_or_is_refused(sound, where, removed, added):
    path, whole, expected = sound
    start = int(where * len(whole))
    damaged = whole[:start] + added + whole[start + removed :]
    path.write_bytes(damaged)
    if damaged == whole:
        assert outcome(load(path)) == expected
    else:
        with pytest.raises(SceneError):
            load(path)
