"""The window as a lab bench, driven by real clicks, drags and keys."""

import csv
import math
from pathlib import Path

import attrs
import numpy as np
import pytest
from PIL import Image

from newtonia import (
    Box,
    Collision,
    Drag,
    Fixed,
    Force,
    Friction,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Material,
    Motor,
    Polyline,
    Position,
    Radius,
    Render,
    RigidRotation,
    Rod,
    Segment,
    Spring,
    Springs,
    Trail,
    Velocity,
    WallBounce,
    Wire,
    World,
    energy,
    load,
)
from newtonia.view.paint.shapes import Lines, Polygons, Text
from newtonia.view.theme import FAINT, THEMES, mixed
from newtonia_demos import bouncing_ball, double_pendulum, lander, spring

pytestmark = [pytest.mark.window, pytest.mark.usefixtures("unhurried", "empty_folder")]


def added_plot(desk):
    plots = desk.view.dashboard.plots
    return plots.run[list(plots.added.values())[-1]].rows


def assert_booked(world, supplied):
    """Now, and still after the next steps."""
    twin = world.copy()
    twin.run(0.2)
    for each in (world, twin):
        assert energy(each).supplied == pytest.approx(supplied, abs=1e-8)
        assert energy(each).error == pytest.approx(0, abs=1e-8)


# Rewinding.


def test_the_time_bar_scrubs_back_and_play_goes_on_with_the_same_bits(desk):
    world, twin = desk.open(double_pendulum.build()), double_pendulum.build()
    desk.watch(2)
    end, bar = world.time, desk.zone("time")
    desk.drag((bar.right, bar.top), (bar.left + bar.width / 4, bar.top))
    desk.wait(0.2)
    assert world.time == pytest.approx(end / 4, abs=0.02)
    trails, (samples,) = desk.view.trails, desk.view.dashboard.plots.run.values()
    assert trails.times[trails.count - 1] == samples.rows[-1, 0] == world.time
    time = world.time
    desk.key("Left")
    assert world.time == pytest.approx(time - world.dt)
    desk.watch(2)
    twin.run(world.time)
    assert world.time > end
    assert np.array_equal(world.arrays(Position, Velocity), twin.arrays(Position, Velocity))


# Plotting.


def test_a_click_on_a_number_plots_it_from_the_start_and_another_takes_it_away(desk, two_balls):
    world = desk.open(two_balls(Gravity(field=(0, -1))))
    desk.watch(1.5)
    desk.select(world["red"])
    desk.press("velocity y")
    time, _, velocity = added_plot(desk).T
    assert (time[0], time[-1]) == (0, world.time) and len(time) > 40
    assert velocity == pytest.approx(-time)
    desk.select(world["blue"])
    desk.press("velocity y")
    assert desk.words().count("Velocity y (m/s) × red blue") == 1
    desk.press("velocity y")
    assert len(desk.view.dashboard.plots.added) == 1
    desk.press("close Velocity y (m/s)")
    assert "Velocity y" not in desk.words()


def test_a_link_is_selected_plotted_and_edited(desk):
    world = desk.open(spring.build(stiffness=10, amplitude=0.5))
    desk.click(*desk.camera.project(np.array([-0.6, 0, 0]))[:2])
    desk.press("tension")
    desk.watch(1)
    time, _, tension = added_plot(desk).T
    assert tension == pytest.approx(5 * np.cos(math.sqrt(10) * time), abs=1e-7)
    desk.press("edit", "Spring.stiffness")
    desk.type("30")
    assert desk.view.selected[Spring].stiffness == 30
    assert_booked(world, 10 * world["mass"][Position].x ** 2)


@pytest.mark.parametrize("theme", THEMES)
def test_the_last_run_stays_as_a_faint_curve_and_trail(desk, two_balls, theme):
    def faint_lines():
        color = mixed(THEMES[theme].legible([1, 0, 0, 1]), THEMES[theme].background, FAINT)
        shapes = desk.session.frame((1280, 720), 0).shapes
        return [s for s in shapes if isinstance(s, Lines) and np.allclose(s.colors, color)]

    world = two_balls(drift=1, theme=theme)
    world["red"][Trail] = Trail()
    world.system(Render).plot("x", {"red": lambda: world["red"][Position].x})
    desk.open(world)
    desk.watch(2)
    reached = desk.where(world["red"])
    assert not faint_lines()
    desk.press("reset")
    trail, _curve = faint_lines()
    assert trail.ends[-1] == pytest.approx(reached)
    desk.press("show", "show last run")
    assert not faint_lines()


# Editing.


def test_typed_values_are_booked_and_undone(desk, two_balls):
    world = desk.open(two_balls(Gravity(field=(0, -2)), WallBounce(bottom=-9), drift=1))
    red = world["red"]
    red[Inertia] = Inertia.sphere(1, 0.3)
    world.add(RigidRotation())
    desk.watch(0.5)
    before, own = energy(world), red[Velocity].speed ** 2 / 2 + 2 * red[Position].y
    desk.select(red)
    desk.press("edit", "Mass.value")
    desk.type("2,5")
    assert (red[Mass].value, red[Inertia].zz) == pytest.approx((2.5, 0.4 * 2.5 * 0.09))
    assert_booked(world, 1.5 * own)
    desk.press("Velocity.vector.x")
    desk.type("-6/2")
    assert red[Velocity].x == -3
    assert_booked(world, 1.5 * own + 1.25 * 8)
    desk.press("Material.restitution", "key .", "key 5", "key OK")
    assert red[Material] == Material(restitution=0.5)
    desk.press("undo")
    desk.key("z", "ctrl+z")
    assert (energy(world), Material in red) == (before, False)
    assert "undo" not in desk.words()


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [("-1", "greater than zero"), ("abc", "not a number"), ("1,000", "Write 1.000 or 1000")],
)
def test_a_bad_value_is_refused_in_place(desk, two_balls, typed, complaint):
    world = desk.open(two_balls())
    desk.select(world["red"])
    desk.press("edit", "Mass.value")
    desk.type(typed)
    assert complaint in desk.words()
    desk.key("Escape")
    assert (world["red"][Mass].value, desk.session.bench.editor.undos) == (1, [])
    assert (desk.window.wanted, desk.player.rate, desk.session.bench.text_size) == (True, 1, 1)


def test_a_value_that_the_world_cannot_take_is_taken_back(desk, two_balls):
    world = desk.open(two_balls(WallBounce(left=0, right=10)))
    desk.select(world["red"])
    desk.press("edit", "Radius.value")
    desk.type("6")
    assert "does not fit" in desk.words()
    assert world["red"][Radius].value == 0.3


def test_any_systems_field_can_be_typed_and_a_system_added(desk, two_balls):
    @attrs.define
    class Fan(Force):
        push: float = 0.0
        on: bool = False

        def force(self, bodies, time):
            return np.tile([self.push * self.on, 0, 0], (len(bodies.position), 1))

    world = desk.open(two_balls(Fan()))
    desk.key("w")
    desk.press("Fan.on", "Fan.push")
    desk.type("3")
    desk.press("add Drag", "Drag.linear", "key 1", "key ×2", "key OK")
    desk.watch(1)
    assert world.system(Drag).linear == 2
    assert world["red"][Velocity].x == pytest.approx(1.5 * (1 - math.exp(-2 * world.time)))


def test_the_tip_of_an_arrow_sets_the_velocity_even_from_rest(desk, two_balls):
    world = desk.open(two_balls(drift=2, velocities=True))
    desk.watch(0.2)
    red = world["red"]
    x, y = desk.where(red)
    desk.drag((x + 115, y), (x + 115, y - 57.5))
    assert red[Velocity].vector == pytest.approx((2, 1, 0), abs=0.02)
    assert_booked(world, red[Velocity].speed ** 2 / 2 - 2)
    world = desk.open(two_balls())
    desk.select(world["blue"])
    desk.press("edit")
    (handle,), (x, y) = desk.view.arrows.tips.values(), desk.where(world["blue"])
    desk.drag(handle, (x - 80, y + 80))
    assert world["blue"][Velocity].x == pytest.approx(world["blue"][Velocity].y, rel=0.02)
    assert world["blue"][Velocity].x < 0


def test_a_machine_is_built_with_the_mouse_saved_and_taken_apart(desk):
    def pixel(x, y):
        desk.wait(2, frame=2)
        return desk.camera.project(np.array([x, y, 0.0]))[:2]

    world = desk.open(World(Gravity(field=(0, -10)), Integrator(), Render(region=(0, 10, 0, 5))))
    desk.watch(0.1)
    desk.press("add", "add ball")
    desk.drag(pixel(3, 3), pixel(3.5, 3))
    desk.press("add", "add box")
    desk.drag(pixel(6, 1), pixel(8, 2))
    (ball, radius), (box, sides) = world.query(Radius) + world.query(Box)
    assert (radius.value, sides.width, sides.height) == pytest.approx((0.5, 2, 1), abs=0.02)
    assert world.array(Position)[:, :2] == pytest.approx(np.array([(3, 3), (7, 1.5)]), abs=0.02)
    desk.press("add", "add rod")
    desk.drag(pixel(3, 3), pixel(5, 4.5))
    desk.press("add", "add spring")
    desk.drag(pixel(7, 1.5), pixel(3, 3))
    (_, rod), (_, coil) = world.query(Rod) + world.query(Spring)
    assert (rod.a, coil.a, coil.b, rod.length) == (ball, box, ball, pytest.approx(2.5, abs=0.03))
    assert world.system(Joints) and world.system(Springs)
    assert_booked(world, 10 * world.array(Position)[:, 1].sum())
    desk.press("save", "save snapshot of the world")
    twin = load("newtonia.newtonia")
    desk.watch(0.5)
    twin.run(world.time - twin.time)
    assert np.array_equal(twin.array(Position), world.array(Position))
    desk.select(ball)
    before = energy(world)
    desk.key("Delete")
    assert world.query() == [(box,)]
    assert energy(world).supplied == pytest.approx(
        before.supplied + energy(world).total - before.total
    )
    desk.press("undo")
    assert (len(world.query()), ball.alive, energy(world)) == (4, True, before)
    desk.press("add", "add rod")
    desk.drag(pixel(9, 4), pixel(9.5, 4.5))
    assert "needs two ends" in desk.words()


def test_deleting_a_body_that_a_script_plots_leaves_a_gap_and_no_error(desk):
    world = desk.open(spring.build())
    desk.select(world["mass"])
    desk.press("delete")
    desk.watch(0.3)
    assert desk.player.error is None
    desk.press("undo")
    assert "damping (kg/s)" in desk.words()


@pytest.mark.parametrize("started", [False, True])
def test_dragging_while_paused_books_the_hands_work_and_leaves_the_plots_alone(
    desk, started, monkeypatch
):
    monkeypatch.setattr("newtonia.view.window.grab.SWING_SECONDS", 60)
    world = desk.open(double_pendulum.build())
    desk.watch(0.6 * started)
    (samples,) = desk.view.dashboard.plots.run.values()
    before, tip, earlier = energy(world), world.query(Mass)[1][0], samples.rows.copy()
    desk.drag(desk.where(tip), desk.camera.project(np.array([-0.6, -1.5, 0]))[:2])
    assert tip[Position].vector == pytest.approx((-0.6, -1.5, 0), abs=0.03)
    assert not world.array(Velocity).any()
    assert energy(world).dissipated == before.dissipated
    assert_booked(world, (9.81 * world.array(Position)[:, 1].sum() - before.total) * started)
    twin = world.copy()
    desk.watch(0.3)
    (samples,) = desk.view.dashboard.plots.run.values()
    later = samples.rows[len(earlier) :]
    assert np.array_equal(samples.rows[: len(earlier) - 1], earlier[:-1])
    (gap,) = np.flatnonzero(np.isnan(later[:, 2]))  # no line leads to the new state
    assert gap <= 1 and len(later) > 10
    for time, _, tension in later[gap + 1 :]:
        twin.run(max(0, time - twin.time))
        assert tension == pytest.approx(twin.query(Rod)[0][1].tension)


def test_a_shorter_rod_lifts_its_bob_at_once_and_is_booked(desk):
    world = desk.open(double_pendulum.build(links=1, angle=0))
    desk.watch(0.1)
    desk.click(*desk.camera.project(np.array([0, -1.0, 0]))[:2])
    desk.press("edit", "Rod.length", "key ÷2")
    assert world.array(Position)[0] == pytest.approx((0, -1, 0))
    assert_booked(world, 9.81)


# Reading.


def test_a_ramp_is_selected_anywhere_along_it_and_things_are_named_by_their_shape(desk):
    world = World(Collision(), Integrator(), Render(region=(0, 10, 0, 5)))
    world.spawn(Position(0, 0), Segment((1, 1), (9, 2)), Fixed())
    world.spawn(Polyline([(1, 4), (2, 2.5), (3, 4)]))
    for x in (5, 7):
        world.spawn(Position(x, 4), Velocity(0, 0), Mass(1), Radius(0.3))
    desk.open(world)
    for place, name in (((7, 1.75), "segment"), ((2.5, 3.25), "polyline"), ((7, 4), "ball 2")):
        desk.click(*desk.camera.project(np.array([*place, 0.0]))[:2])
        desk.wait(1)
        assert f"{name} × read" in desk.words()
    desk.click(*desk.camera.project(np.array([2, 3.8, 0]))[:2])
    assert desk.view.selected is None
    desk.press("add", "add box")
    desk.click(*desk.camera.project(np.array([7.2, 4, 0]))[:2])
    assert "no room for a box: ball 2 is in the way" in desk.words()


def block_on_a_slope(friction):
    """Gravity is tilted instead of the floor."""
    systems = Gravity(field=(3, -8)), WallBounce(bottom=0), Friction(friction), RigidRotation()
    world = World(*systems, Integrator(), Render(region=(-4, 8, 0, 5), forces=True, grid=False))
    parts = Position(0, 0.5), Velocity(0, 0), Mass(2), Box(2, 1), Inertia.box(2, 2, 1)
    return world, world.spawn(*parts)


def test_the_inspector_reads_acceleration_force_momentum_and_energy(desk):
    world, block = block_on_a_slope(0.25)
    desk.open(world)
    desk.watch(1)
    desk.key("Right")
    desk.select(block)
    rows, t = desk.table(), world.time
    expected = {
        "acceleration": [1, 0],
        "net force": [2, 0],
        "momentum": [2 * t, 0],
        "kinetic energy": [t * t],
        "potential energy": [8 - 3 * t * t],
        "total energy": [8 - 2 * t * t],
    }
    for name, values in expected.items():
        assert rows[name] == [f"{value:.4g}" for value in values]
    desk.press("total energy")
    time, _, total = added_plot(desk).T
    assert total == pytest.approx(8 - 2 * time**2)


def test_a_body_at_rest_reads_zero_and_its_contact_forces_start_at_the_floor(desk):
    world, block = block_on_a_slope(0.9)
    desk.open(world)
    desk.watch(0.5)
    block[Velocity].x = 3e-17
    desk.key("v")
    desk.select(block)
    rows = desk.table()
    for name in ("velocity", "acceleration", "net force", "momentum", "spin", "kinetic energy"):
        assert set(rows[name]) == {"0"}
    assert "10⁻" not in desk.words()
    shapes = desk.session.frame((1280, 720), 0).shapes
    heads = [k for k, s in enumerate(shapes) if isinstance(s, Polygons) and s.corners.shape[1] == 3]
    tails = [
        desk.camera.point_at(*shapes[k - 1].corners[0, [0, 3]].mean(axis=0)) for k in heads[:3]
    ]
    # The normal force stands where its torque cancels that of friction: 0.5 × 6 / 16.
    assert np.array(tails)[:2, :2] == pytest.approx(np.array([(0, 0.5), (3 / 16, 0)]))
    assert tails[2][1] == pytest.approx(0)


def test_a_hinge_and_its_motor_are_read_and_edited_with_no_code_of_their_own(desk):
    world = World(Joints(), RigidRotation(), Integrator(), Render(region=(-4, 4, -2, 2)))
    wheel = world.spawn(Position(0, 0), Velocity(0, 0), Mass(2), Radius(1), Inertia.disc(2, 1))
    world.spawn(Hinge(wheel, at=(0, 0)), Motor(torque=lambda t: 2 * t))
    desk.open(world)
    desk.watch(1)
    desk.key("Right")
    desk.select(wheel)
    t = world.time
    assert f"speed {t * t:.4g} rad/s" in desk.words() and f"load {2 * t:.4g} N m" in desk.words()
    desk.press("edit")
    assert desk.table()["torque"] == ["a function"]
    desk.press("Motor.torque")
    desk.type("0")
    desk.press("Hinge.stiffness")
    desk.type("4")
    assert_booked(world, t**4 / 2 + 2 * (t**3 / 3) ** 2)
    desk.press("Hinge.limits")
    desk.type("(-1, 2)")
    assert desk.table()["limits"] == ["−1", "2"]


def test_a_wire_is_reached_through_its_bead_which_is_dragged_along_it(desk):
    world = World(Gravity(field=(0, -10)), Joints(), Integrator(), Render(region=(-4, 4, -2, 3)))
    bead = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Radius(0.1))
    world.spawn(Wire(bead, world.spawn(Position(0, 0), Polyline([(-4, -3), (4, 3)]))))
    desk.open(world)
    desk.key("Right")
    before = energy(world).total
    desk.drag(desk.where(bead), desk.camera.project(np.array([1.0, 2, 0]))[:2])
    assert bead[Position].vector == pytest.approx((1.6, 1.2, 0), abs=0.02)
    assert_booked(world, 10 * bead[Position].y - before)
    desk.select(bead)
    desk.press("wire")
    assert float(desk.table()["distance"][0]) == pytest.approx(7, abs=0.03)


def test_the_ruler_the_protractor_and_the_stopwatch(desk, two_balls):
    world = desk.open(two_balls())
    world["blue"][Velocity].x = 0.5
    desk.press("measure", "measure ruler")
    desk.key("a")
    tools = desk.session.bench.instruments
    red, blue = desk.where(world["red"]) + 5, desk.where(world["blue"]) - 5
    corner = desk.camera.project(np.array([7.0, 3, 0]))[:2]
    for handle, place in zip(tools.ruler, (red, blue), strict=True):
        desk.drag(desk.camera.project(handle.point)[:2], place)
    assert "5.099 m Δx 5  Δy −1" in desk.words()
    for handle, place in zip(tools.protractor, (corner, red, blue), strict=True):
        desk.drag(desk.camera.project(handle.point)[:2], place)
    angle = next(float(word[:-1]) for word in desk.words().split() if word.endswith("°"))
    assert angle == pytest.approx(math.degrees(math.atan(1 / 5)), abs=0.2)
    desk.watch(0.5)
    desk.press("measure", "measure stopwatch", "start or stop")
    started = desk.player.time
    desk.watch(1.5)
    desk.key("k")
    timed = desk.player.time - started
    assert f"Δx {5 + desk.player.time / 2:.4g}" in desk.words()
    desk.watch(0.5)
    assert timed > 1 and f"Stopwatch × {timed:.2f} s" in desk.words()
    desk.rewind(1)
    assert f"Stopwatch × {world.time - started:.2f} s" in desk.words()


def test_the_bouncing_ball_is_a_beach_ball_on_earth(desk):
    world = desk.open(bouncing_ball.build())
    desk.key("f")
    desk.select(world["ball"])
    assert "gravity 4.905 N" in desk.words()
    assert "mass 0.5 kg" in desk.words()


@pytest.mark.parametrize(("speed", "verdict"), [(0.05, "Landed at 2.4"), (0.3, "Crashed at 12.1")])
def test_the_lander_tells_a_crash_from_a_landing(desk, speed, verdict):
    world = lander.build()
    ship, moon = world["Ship"], world["Moon"]
    ship[Position].vector = moon[Position].vector + np.array([0.2315, 0, 0])
    ship[Velocity].vector = moon[Velocity].vector - np.array([speed, 0, 0])
    world.dt = 0.002
    desk.open(world)
    desk.watch(0.3)
    assert verdict in desk.words()
    desk.rewind(0)
    assert verdict not in desk.words()


# Projecting and keeping.


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_text_grows_on_a_key_and_every_control_stays_in_reach(desk, size):
    def title_width():
        pixels = desk.pixels()[: size[1] // 20, : size[0] // 3]
        return np.ptp(np.flatnonzero((pixels.min(axis=2) > 200).any(axis=0)))

    world = desk.open(spring.build())
    desk.resize(*size)
    usual = title_width()
    desk.key("b", "b")
    desk.wait(2, frame=2)
    assert title_width() == pytest.approx(1.5 * usual, rel=0.03)
    desk.select(world["mass"])
    desk.press("velocity x", "edit", "Mass.value", "key ×2", "key OK", "more cards")
    assert world["mass"][Mass].value == 2
    sheet = desk.session.frame(size, 0)
    assert all(sheet.area.holds(*zone.rect[2:]) for zone in desk.session.pointer.zones)
    assert all(sheet.area.holds(s.x, s.y) for s in sheet.shapes if isinstance(s, Text))
    desk.press("text")
    assert title_width() == usual


def test_the_picture_and_the_plots_are_saved_over_nothing(desk, two_balls):
    world = two_balls(drift=1, title="Two balls: a/b")
    world.system(Render).plot("=x", lambda: world["red"][Position].x)
    Path("two-balls-a-b.png").write_text("mine")
    desk.open(world)
    desk.watch(0.5)
    shown = desk.pixels()[:648]
    desk.key("s")
    assert "two-balls-a-b-2.png" in desk.words()
    with Image.open("two-balls-a-b-2.png") as picture:
        assert (np.abs(np.asarray(picture) - shown).max(axis=2) > 80).mean() < 0.01
    assert Path("two-balls-a-b.png").read_text() == "mine"
    desk.key("x")
    heading, *rows = csv.reader(Path("two-balls-a-b.csv").read_text("utf-8-sig").splitlines())
    time, x = np.array(rows, float).T
    assert (heading, time[-1]) == (["time (s)", "'=x"], world.time)
    assert x == pytest.approx(2 + time)
    desk.press("save", "save plots as CSV, with decimal commas")
    assert Path("two-balls-a-b-2.csv").read_text("utf-8-sig").splitlines()[1] == "0,0;2,0"


def test_esc_leaves_the_full_screen_before_it_closes(desk, two_balls):
    desk.open(two_balls())
    desk.key("F11")
    assert desk.window.fullscreen
    desk.move(300, 300)
    desk.key("Escape")
    assert (desk.window.fullscreen, desk.window.wanted) == (False, True)
