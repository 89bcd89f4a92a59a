"""Rewinding gives back the bits that were watched, every edit is booked, and memory is bounded."""

import itertools
import random
from types import SimpleNamespace

import attrs
import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Cylinder,
    Drag,
    Gravity,
    Impact,
    Inertia,
    Mass,
    Position,
    Render,
    System,
    Trail,
    Velocity,
    WallBounce,
    World,
    energy,
)
from newtonia.view.paint.shapes import Text
from newtonia.view.window.carrying_over import number_named
from newtonia.view.window.entry import apply
from newtonia.view.window.session import Session
from newtonia.view.window.settings import Setting
from newtonia_demos import (
    asteroid_belt,
    cluster,
    double_pendulum,
    integrators,
    lander,
    newtons_cradle,
    spinning_block,
    spring,
    thrown_ball,
    tumbling_blocks,
)

pytestmark = pytest.mark.usefixtures("unhurried")

SIZE = (1280, 720)
SCENES = {
    "thrown": lambda: thrown_ball.build(height=3, drag=0.02),
    "spring": spring.build,
    "pendulum": double_pendulum.build,
    "cradle": newtons_cradle.build,
    "blocks": lambda: tumbling_blocks.build(blocks=5),
    "merging": lambda: cluster.build(bodies=60),
    "explosion": lambda: asteroid_belt.build(pieces=20),
}


def bits(world):
    arrays = [world.array(kind).tobytes() for kind in (Position, Velocity, AngularVelocity, Mass)]
    return *arrays, energy(world), world.rng.bit_generator.state["state"]["state"]


def watch(session, seconds, seen=None):
    session.player.playing = True
    for _ in range(round(seconds * 10)):
        session.player.play(0.1, session.keyboard.before_step())
        if seen is not None:
            seen[session.view.world.time] = bits(session.view.world)
    assert session.player.error is None


def seek(session, time):
    session.player.seek(time)
    return words(session)


def words(session):
    return " ".join(s.text for s in session.frame(SIZE, 0).shapes if isinstance(s, Text))


@pytest.mark.parametrize("scene", SCENES)
def test_any_rewinding_and_plotting_leaves_the_bits_of_a_plain_run(scene):
    world, twin, seen = SCENES[scene](), SCENES[scene](), {}
    session = Session(world)
    watch(session, 2.5, seen)
    session.bench.sidebar.switch_plot(number_named(world.query(Velocity)[0][0], "speed"))
    for time in np.random.default_rng(0).permutation(list(seen))[:8]:
        assert "cannot be rewound" not in seek(session, time)
        assert (world.time, bits(world)) == (time, seen[time])
    watch(session, 3)
    assert world.time > max(seen)
    twin.run(world.time)
    assert bits(world) == bits(twin)


@pytest.mark.parametrize("scene", ["thrown", "spring", "pendulum", "cradle"])
@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_rewinds_and_undos_the_account_closes_and_the_past_repeats(scene, seed):
    world, rng, seen = SCENES[scene](), np.random.default_rng(seed), {}
    session = Session(world)
    editor, timeline, undone = session.bench.editor, session.player.timeline, []
    for choice in rng.integers(0, 6, 14):
        body = world.query(Velocity)[-1][0]
        if choice == 0:
            seek(session, rng.uniform(0, timeline.end))
            continue
        count = len(editor.undos)
        if choice == 1:
            apply(editor, Setting(body, Mass, "value"), rng.uniform(0.5, 2))
        elif choice == 2:
            apply(editor, Setting(body, Velocity, "vector"), rng.normal(), 0)
        elif choice == 3 and editor.undos:
            editor.undo()
        elif choice == 4:
            editor.reset()
        if len(editor.undos) < count:
            seen = undone.pop()
        elif choice in (1, 2, 4):
            undone += [seen] * (len(editor.undos) > count)
            seen = {time: state for time, state in seen.items() if time < world.time}
        before = dict(seen)
        watch(session, 0.7, seen)
        edited = {moment.time for moment in timeline.moments if not moment.follows}
        assert all(seen[time] == before[time] for time in before.keys() - edited)
        assert energy(world).error == pytest.approx(0, abs=1e-6)
    for time in seen.keys() - edited:
        seek(session, time)
        assert bits(world) == seen[time]


def test_what_was_steered_by_a_key_is_shown_again_and_a_touch_starts_a_new_run(two_balls):
    world, seen = two_balls(drift=1), {}
    world.system(Render).key("up", lambda dt: world["red"].apply_impulse((0, dt)), held=True)
    session = Session(world)
    watch(session, 0.5, seen)
    session.keyboard.press("up")
    watch(session, 1, seen)
    session.keyboard.release("up")
    watch(session, 0.5, seen)
    seek(session, 0)
    watch(session, 2, again := {})
    assert again == seen
    assert world["red"][Velocity].y == pytest.approx(1)
    seek(session, 0.2)
    session.keyboard.press("up")
    watch(session, 0.1)
    session.keyboard.release("up")
    watch(session, 1.7)
    assert world["red"][Velocity].y == pytest.approx(0.1)
    assert session.view.last_run.trails.states[:, 0, 4][
        session.view.last_run.trails.count - 1
    ] == pytest.approx(1)


def test_trails_and_plots_come_back_from_long_ago(two_balls):
    world = two_balls(drift=1, speed=1)
    world["red"][Trail] = Trail(2)
    world.system(Render).plot("x", lambda: world["red"][Position].x, duration=1)
    session = Session(world)
    watch(session, 40)
    (samples,) = session.view.dashboard.plots.run.values()
    assert samples.rows[0, 0] > 5
    seek(session, 3.3)
    (samples,), trails = session.view.dashboard.plots.run.values(), session.view.trails
    assert samples.rows[[0, -1], 0] == pytest.approx((0, 3.3))
    assert samples.rows[:, 2] == pytest.approx(2 + samples.rows[:, 0])
    assert trails.times[[0, trails.count - 1]] == pytest.approx((0, 3.3))


def test_memory_is_bounded_and_the_oldest_times_can_still_be_reached(planet, monkeypatch):
    monkeypatch.setattr("newtonia.view.tolerances.HISTORY_BYTES", (3e5, 3e5))
    world, seen = planet(), {}
    session = Session(world)
    watch(session, 2, seen)
    watch(session, 60)
    moments = session.player.timeline.moments
    assert 2e5 < sum(moment.size for moment in moments) <= 3e5
    gaps = np.diff([moment.time for moment in moments])
    assert 3 * gaps[-1] < gaps[0]
    seek(session, time := max(seen))
    assert bits(world) == seen[time]


def test_a_rule_gets_back_its_fields_and_keeps_sharing_what_it_shared(two_balls):
    @attrs.define
    class Jostle(System):
        log: list
        rng: np.random.Generator
        velocity: Velocity

        def process(self, dt):
            self.log.append(self.world.time)
            self.velocity.y = self.rng.normal() + self.world.rng.normal()

    world, log, seen = two_balls(), [], {}
    world.add(Jostle(log, world.rng, world["red"][Velocity]))
    session = Session(world)
    watch(session, 1, seen)
    assert "cannot be rewound" not in seek(session, 0.2)
    assert len(log) == 12
    watch(session, 0.8)
    assert bits(world) == seen[world.time]


COUNT = 0


def outside_state(kind):
    hits, box, counter = [], SimpleNamespace(total=0), itertools.count()

    def count():
        global COUNT
        COUNT += 1

    class Rule(System):
        steps = 0

        def in_class(self, dt):
            Rule.steps += 1

        def in_box(self, dt):
            box.total += dt

        process = {
            "Rule.steps": in_class,
            "box in": in_box,
            "hits in": lambda self, dt: hits.append(dt),
            "COUNT in": lambda self, dt: count(),
            "random in": lambda self, dt: random.random(),
            "np.random in": lambda self, dt: np.random.normal(),
            "counter in": lambda self, dt: next(counter),
        }[kind]
        del in_class, in_box

    return Rule()


@pytest.mark.parametrize(
    "kind",
    ["Rule.steps", "box in", "hits in", "COUNT in", "random in", "np.random in", "counter in"],
)
def test_state_outside_the_world_is_named(two_balls, kind):
    session = Session(two_balls(outside_state(kind)))
    watch(session, 0.5)
    assert f"cannot be rewound, and stays as it is: {kind}" in seek(session, 0.2)


@pytest.mark.parametrize("demo", [lander, spinning_block, integrators])
def test_rules_and_keys_with_no_such_state_are_not_blamed(demo):
    session = Session(demo.build())
    watch(session, 0.2)
    assert session.player.not_rewound() == []


def test_a_new_plot_does_not_replay_a_handler_that_keeps_a_list(two_balls):
    world, hits = two_balls(Gravity(field=(0, -10)), WallBounce(bottom=0)), []
    world.on(Impact, hits.append)
    session = Session(world)
    watch(session, 1)
    session.bench.sidebar.switch_plot(number_named(world["red"], "speed"))
    assert len(hits) == 2
    assert "could not be replayed" in words(session)
    assert "the list behind append" in seek(session, 0.2)


def test_a_replay_that_comes_out_differently_says_so(two_balls):
    hidden = {"deep": {"count": 0}}

    class Nudge(System):
        def process(self, dt):
            hidden["deep"]["count"] += 1
            self.world["red"][Velocity].x = hidden["deep"]["count"]

    session = Session(two_balls(Nudge()))
    watch(session, 1)
    seek(session, 0.1)
    watch(session, 0.6)
    assert "did not repeat what was watched" in words(session)
    assert session.player.timeline.end == session.view.world.time


def test_a_reset_keeps_settings_and_what_was_done_at_the_start_and_can_be_undone(two_balls):
    world = two_balls(Drag(), drift=1)
    session, red = Session(world), world["red"]
    editor = session.bench.editor
    apply(editor, Setting(red, Velocity, "vector"), 3.0, 0)
    watch(session, 1)
    apply(editor, Setting(red, Mass, "value"), 2.0)
    apply(editor, Setting(world.system(Drag), None, "linear"), 1.0)
    apply(editor, Setting(red, Velocity, "vector"), 5.0, 1)
    editor.delete(world["blue"])
    before = bits(world)
    editor.reset()
    watch(session, 1)
    assert red[Velocity].vector == pytest.approx((3 * np.exp(-world.time / 2), 0, 0))
    assert "blue" in world
    editor.undo()
    assert bits(world) == before
    editor.reset(keep_settings=False)
    assert bits(world) == bits(two_balls(Drag(), drift=1))


@pytest.mark.parametrize(
    ("shape", "field"), [(Box(1, 2), "width"), (Box(1, 2), "depth"), (Cylinder(1, 0), "height")]
)
def test_a_typed_size_gives_a_uniform_body_the_inertia_of_its_new_shape(shape, field):
    body = World().spawn(Mass(3), shape, Inertia.of(shape, 3))
    Setting(body, type(shape), field).set(4.0)
    assert body[Inertia].matrix == pytest.approx(Inertia.of(body[type(shape)], 3).matrix)
