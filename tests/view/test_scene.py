"""What is drawn lies where the physics says."""

from functools import partial

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newtonia import (
    ASTRONOMICAL,
    SI,
    AngularVelocity,
    Box,
    Color,
    Drag,
    Fixed,
    Force,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Name,
    Orientation,
    Periodic,
    Pivot,
    Polygon,
    Position,
    Radius,
    Render,
    RigidRotation,
    Rod,
    Rope,
    Segment,
    Spring,
    Springs,
    System,
    Trail,
    Units,
    Velocity,
    WallBounce,
    World,
)
from newtonia.view.number_format import Measures, figure
from newtonia.view.paint.raster import paint
from newtonia.view.paint.shapes import Balls, Lines, Polygons, Text
from newtonia.view.playback import advance
from newtonia.view.scene.bodies import CIRCLE
from newtonia.view.theme import SERIES, THEMES
from newtonia.view.view import View

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SIZE = (1280, 720)


def shapes(sheet, kind):
    return [shape for shape in sheet.shapes if isinstance(shape, kind)]


def texts(sheet):
    return {shape.text for shape in shapes(sheet, Text)}


def watched(world, duration, frames=20):
    view = View(world)
    view.sheet(SIZE)
    for time in np.linspace(0, duration, frames + 1):
        advance(world, time, view.look)
        view.aim(np.inf)
    return view, view.sheet(SIZE)


def line_points(view, sheet):
    """The ends and middles of all lines, in the world."""
    ends = [(s.starts, s.ends, (s.starts + s.ends) / 2) for s in shapes(sheet, Lines)]
    return np.array([view.camera.point_at(*point) for point in np.vstack(sum(ends, ()))])[:, :2]


def test_the_picture_is_steady_at_neptune():
    world = World(Render(follow="Neptune", region=(-50, 50, -50, 50)))
    world.spawn(Name("Neptune"), Position(4.5e12, 1e12))
    world.spawn(Position(4.5e12 + 10, 1e12))
    view = View(world)
    (balls,) = shapes(view.sheet(SIZE), Balls)
    expected = [(640, 360), (640 + 10 * view.camera.scale, 360)]
    assert balls.centers == pytest.approx(np.array(expected), abs=1e-9)


def test_a_tiny_body_stays_visible_and_a_huge_one_has_a_true_edge():
    world = World(Render(region=(-10, 10, -5, 5), grid=False))
    world.spawn(Position(0, -6.4e9), Radius(6.4e9), Color("#ff0000"))
    world.spawn(Position(0, 3), Radius(1e-9), Color("#00ff00"))
    pixels = np.asarray(paint(View(world).sheet(SIZE), SIZE)).astype(int)
    assert (pixels[363:, :, 0] > 200).all()
    assert (pixels[60:357, :, 0] < 200).all()
    assert (pixels[60:357, :, 1] > 120).sum() > 25


@pytest.mark.parametrize("frames", [1, 200])
def test_a_trail_follows_the_orbit_to_a_pixel_at_any_speed(planet, frames):
    view, sheet = watched(planet(0.7, grid=False), 3.3, frames)
    x, y = line_points(view, sheet).T
    assert np.abs(np.hypot(x, y) - (0.49 + 0.51 * x)).max() * view.camera.scale < 1
    assert x.min() == pytest.approx(-0.49 / 1.51, abs=0.01)


def test_a_trail_lasts_as_long_as_asked_and_can_be_relative(two_balls):
    world = two_balls(drift=1, grid=False)
    world["red"][Trail], world["blue"][Velocity] = Trail(1.25), Velocity(0, 0.25)
    view, sheet = watched(world, 3)
    assert line_points(view, sheet).min(axis=0) == pytest.approx((3.75, 3))
    view.camera_control.follow(world["blue"])
    view.options.relative_trails = True
    (trail,) = shapes(view.sheet(SIZE), Lines)
    assert view.camera.point_at(*trail.starts[0])[:2] == pytest.approx((3.75, 3 + 1.25 / 4))


@pytest.mark.parametrize("velocity", [(3, 1), (100, 3), (90, 7)], ids=str)
def test_a_trail_does_not_streak_across_a_periodic_box(velocity):
    world = World(Periodic(0, 40, 0, 0.5), Integrator(), Render(grid=False, speed=1))
    world.spawn(Position(39, 0.25), Velocity(*velocity), Trail())
    view, sheet = watched(world, 1)
    trail = shapes(sheet, Lines)[-1]
    across, down = (trail.ends - trail.starts).T
    assert across.min() > 0 and across.sum() > 0.5 * velocity[0] * view.camera.scale
    assert -down / across == pytest.approx(velocity[1] / velocity[0])


def test_a_periodic_box_is_framed_and_outlined():
    world = World(Periodic(0, 8, 0, 4), Integrator(), Render(grid=False))
    world.spawn(Position(1, 1), Velocity(1, 0))
    view, sheet = watched(world, 0.1)
    ends = np.vstack([[*edge.starts, *edge.ends] for edge in shapes(sheet, Lines)])
    corners = [view.camera.point_at(*pixel)[:2] for pixel in (ends.min(axis=0), ends.max(axis=0))]
    assert np.array(corners) == pytest.approx(np.array([(0, 4), (8, 0)]))
    assert sheet.area.holds(*ends.min(axis=0)) and sheet.area.holds(*ends.max(axis=0))


def test_a_rope_whose_two_ends_are_fixed_is_drawn():
    world = World(Joints(), Integrator(), Render(grid=False))
    load = world.spawn(Position(0, -2), Velocity(0, 0), Mass(1), Radius(0.05))
    world.spawn(Rope((-1, 0), (1, 0), over=[load]))
    view, sheet = watched(world, 0.1)
    for end in ((-1, 0), (0, -2), (1, 0)):
        assert np.hypot(*(line_points(view, sheet)[:, :2] - end).T).min() < 0.1


def test_a_moons_trail_is_round_as_its_planet_sees_it(planet):
    looks = {"follow": "planet", "relative_trails": True, "inspector": False, "grid": False}
    world = planet(region=(-2e-3, 2e-3, -2e-3, 2e-3), **looks)
    world["planet"][Mass] = Mass(1e-6)
    world.spawn(Position(1.001, 0), Velocity(0, 1 + 1e-3**0.5), Trail())
    view, sheet = watched(world, 0.4, 100)
    del sheet.shapes[[isinstance(shape, Lines) for shape in sheet.shapes].index(True) + 1 :]
    distances = np.hypot(*(line_points(view, sheet) - view.camera.center[:2]).T)
    assert distances == pytest.approx(np.full(len(distances), 1e-3), rel=0.01)


def test_a_trail_reaches_the_wall_between_two_steps():
    world = World(WallBounce(right=1), Integrator(), Render(grid=False), dt=0.3)
    world.spawn(Position(0, 0), Velocity(1, 1), Trail())
    view, sheet = watched(world, 1.8)
    del sheet.shapes[:2]  # the wall
    x, y = line_points(view, sheet).T
    assert x.max() == pytest.approx(1)
    assert x == pytest.approx(1 - np.abs(y - 1))


@pytest.mark.parametrize("speed", [0.3, 1, 2**0.5, 1.5, -0.8, 0])
def test_the_conic_is_that_of_the_state(planet, speed):
    view, sheet = watched(planet(speed, orbits=True, grid=False, trails=False), 0.2)
    x, y = line_points(view, sheet).T
    latus = speed**2
    assert len(x) > 20
    assert np.abs(np.hypot(x, y) - (latus + (1 - latus) * x)).max() * view.camera.scale < 2


def test_a_free_body_diagram_has_a_labelled_arrow_for_each_force():
    @attrs.define
    class SideWind(Force):
        def force(self, bodies, time):
            return np.tile([5.0, 0, 0], (len(bodies.position), 1))

    looks = Render(forces=True, grid=False, region=(-5, 5, -5, 5))
    world = World(Gravity(field=(0, -10)), Drag(2), SideWind(), Integrator(), looks)
    world.spawn(Position(0, 0), Velocity(0, -4), Mass(2))
    sheet = View(world).sheet(SIZE)
    ball = shapes(sheet, Balls)[0].centers[0]
    assert {"gravity 20 N", "drag 8 N", "side wind 5 N"} <= texts(sheet)
    tips = [s.corners[0, 0] - ball for s in shapes(sheet, Polygons) if s.corners.shape[1] == 3]
    assert np.array(tips) / tips[0][1] == pytest.approx(np.array([(0, 1), (0, -0.4), (0.25, 0)]))


def test_a_free_body_diagram_includes_contacts():
    world = World(Gravity(field=(0, -10)), WallBounce(bottom=0), Integrator(), Render(forces=True))
    world.add(RigidRotation())
    world.spawn(Position(0, 1), Velocity(0, 0), Mass(2), Box(3, 2), Inertia.box(2, 3, 2))
    assert {"gravity 20 N", "normal force 20 N"} <= texts(watched(world, 0.5)[1])


def test_a_huge_crowd_is_thinned_but_leaves_no_holes():
    world = World(Render(region=(-30, 30, -30, 30)))
    world.spawn_many({Position: world.rng.normal(size=(40_000, 2))})
    view = View(world, playback_speed=1)
    (drawn,) = shapes(view.sheet(SIZE), Balls)
    pixels = np.unique(np.floor(view.camera.project(world.array(Position))[:, :2]), axis=0)
    assert np.array_equal(np.unique(np.floor(drawn.centers), axis=0), pixels)
    assert len(drawn.centers) == len(pixels) < 10_000


@pytest.mark.parametrize("swap", [1, -1])
@pytest.mark.parametrize("shape", [Radius(1), Box(2, 2, 2)])
def test_the_nearer_body_hides_the_further(swap, shape):
    world = World(Render(camera="3d", grid=False))
    world.spawn(Position(0, 0, 2 * swap), shape, Color("#ff0000"))
    world.spawn(Position(0, 0, -2 * swap), Radius(1), Color("#00ff00"))
    view = View(world)
    view.sheet(SIZE)
    view.camera.yaw = view.camera.pitch = 0
    red, green, _ = paint(view.sheet(SIZE), SIZE, 1).getpixel((640, 360))
    assert (red > green) == (swap > 0)


def test_the_camera_frames_a_flight_and_ignores_a_body_that_escapes(planet):
    world = World(Gravity(field=(0, -9.81)), Drag(0.1), Integrator())
    world.spawn(Position(0, 0), Velocity(10, 20), Mass(1))
    view, _ = watched(world, 9)
    assert view.camera.stage.holds(*view.frame.flat[0, :2])
    world = planet()
    world.spawn(Position(0, 1), Velocity(3, 0))
    scale = watched(world, 0)[0].camera.scale
    assert watched(world, 30)[0].camera.scale == pytest.approx(scale)


def test_a_system_draws_its_own_shapes_behind_the_bodies(two_balls):
    class Pond(System):
        def draw(self, canvas):
            left, right, bottom, _ = canvas.region
            canvas.polygon([(left, 3), (right, 3), (right, bottom), (left, bottom)], "#00ff00")
            canvas.circle((5, 4), 0.5, "white")
            canvas.circle((5, 4), 0.7, filled=False)
            canvas.line(np.array([(0, 4), (1, 4)], np.float32), dashed=True)
            canvas.arrow((8, 4), (1, 0), label="wind")
            canvas.text((3, 4), "$x^2$\n<b>")

    view = View(two_balls(Pond()))
    sheet = view.sheet(SIZE)
    picture = paint(sheet, SIZE)

    def at(x, y):
        return picture.getpixel(tuple(view.camera.project(np.array([x, y, 0]))[:2].astype(int)))

    assert (at(4.3, 1.3), at(5, 4)) == ((0, 255, 0), (255, 255, 255))
    assert at(2, 2.9)[1] < 60
    assert {"wind", "$x^2$\n<b>"} <= texts(sheet)


def test_plots_and_histograms_lie_on_their_theory(two_balls):
    world = two_balls(Gravity(field=(0, -1)), grid=False)
    render, red = world.system(Render), world["red"]
    render.plot("y", lambda: red[Position].y, theory=lambda t: 3 - t * t / 2)
    render.histogram("u", lambda: np.arange(0.5, 400) / 100, theory=lambda x: 0.25, bins=8)
    _, sheet = watched(world, 2)
    lines = [line for line in shapes(sheet, Lines) if len(line.starts) > 5]
    curve, parabola, level = lines
    on_theory = np.interp(curve.ends[:, 0], *parabola.starts.T)
    inside = curve.ends[:, 0] < parabola.starts[-1, 0]
    assert curve.ends[inside, 1] == pytest.approx(on_theory[inside], abs=0.5)
    bars = shapes(sheet, Polygons)[-1]
    assert bars.corners[:, 0, 1] == pytest.approx([level.starts[0, 1]] * 8)


def test_a_long_plot_and_trail_keep_a_bounded_history(planet):
    world = planet()
    world.system(Render).plot("x", lambda: world.time)
    view = View(world)
    for _ in range(3500):
        world.run(0.25)
        view.look()
    (samples,) = view.dashboard.plots.run.values()
    assert samples.rows[[0, -1], 0] == pytest.approx((0, 875), abs=1)
    assert view.trails.count <= 3000
    assert view.trails.times[view.trails.count - 1] == world.time


def test_a_script_can_change_the_render_while_it_is_shown(two_balls):
    world = two_balls()
    view = View(world)
    view.options.names = False
    world.system(Render).caption, world.system(Render).follow = "Landed", "blue"
    assert "Landed" in texts(view.sheet(SIZE))
    assert "red" not in texts(view.sheet(SIZE))
    assert view.camera.center == pytest.approx((7, 2, 0))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (100, "100"),
        (-1234.56, "−1,235"),
        (0.99999, "1"),
        (6.674e-11, "6.674×10⁻¹¹"),
        (-1e9, "−10⁹"),
        (1.1e9, "1.1×10⁹"),
    ],
)
def test_figures(value, text):
    assert figure(value) == text


def test_labels_follow_the_worlds_units():
    odd = Measures(Units(length=1e6, mass=5.974e24, G=1))
    assert odd.length(384)(384) == "384,000 km"
    assert odd.clock(86400 * 27.3 / 50.08, 3000) == "27.30 days"
    assert odd.speed(1.5)(1.5, 2) == "30 km/s"
    assert Measures(ASTRONOMICAL).speed(0.017)(0.017) == "0.017 au/day"
    assert Measures(SI).clock(1.234, 1) == "1.23 s"


@pytest.mark.parametrize("name", THEMES)
def test_text_and_curves_stand_out_from_the_background(name):
    def luminance(color):
        rgb = np.array(color[:3])
        linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    def contrast(color):
        return np.exp(abs(np.log(luminance(color) / luminance(theme.background))))

    theme = THEMES[name]
    assert min(map(contrast, (theme.ink, theme.muted, theme.accent, theme.alarm))) > 4.5
    assert min(map(contrast, theme.legible(SERIES))) > 3


@given(st.integers(0, 10**6), st.sampled_from([1e-10, 1, 1e12]), st.booleans())
def test_any_scene_at_any_scale_and_zoom_can_be_drawn(seed, size, solid):
    rng = np.random.default_rng(seed)
    overlays = {name: rng.random() < 0.6 for name in ("velocities", "orbits", "names", "grid")}
    gravity = Gravity(G=size**3) if rng.random() < 0.5 else Gravity(field=(0, -size))
    systems = gravity, Springs(), Joints(), RigidRotation(), Integrator()
    world = World(*systems, Render(trails=True, **overlays), dt=0.01)
    if rng.random() < 0.5:
        world.add(WallBounce(bottom=-9 * size, left=-9 * size if rng.random() < 0.5 else None))
    outlines = Radius(size / 9), Box(size, size / 3), Polygon(size * CIRCLE[:-1:9]), Color("pink")
    bodies = []
    for index in range(rng.integers(6)):
        place, velocity = rng.normal(size=(2, 3)) * size * (1, 1, solid)
        spin = Inertia(size**2 / 9), AngularVelocity(1), Orientation(rng.normal())
        parts = outlines[rng.integers(4)], Name(f"b{index}"), *spin[: 3 * rng.integers(2)]
        bodies.append(world.spawn(Position(*place), Velocity(*velocity), Mass(1), *parts))
    for body in bodies[:2]:
        hook = (0, 5 * size)
        links = Spring(body, hook, 1), Rod(body, hook), Rope(body, hook, 20 * size)
        world.spawn([*links, Pivot(body, at=hook)][rng.integers(3 + (Inertia in body))])
    if rng.random() < 0.5:
        world.spawn(Name("ramp"), Position(0, 0), Segment((0, 0), (size, size)), Fixed())
    view = View(world, playback_speed=1)
    view.sheet(SIZE)
    for zoom in (1, 1e-6, 1e9, 1e30):
        view.camera_control.follow(bodies[0] if bodies and rng.random() < 0.5 else None)
        view.camera_control.zoom(zoom, (500, 300))
        for shape in view.sheet(SIZE).shapes:
            numbers = shape[:2] if isinstance(shape, Text | Lines | Balls) else shape[:1]
            assert all(np.abs(part).max() < 1e4 for part in numbers), shape


@pytest.mark.parametrize("link", [Rod, partial(Spring, stiffness=200)])
def test_a_pendulum_with_a_large_bob_fills_the_frame(link):
    world = World(Gravity(field=(0, -9.81)), Joints(), Springs(), Integrator())
    bob = world.spawn(Position(0.5, -0.85), Velocity(0, 0), Mass(1), Radius(0.2))
    world.spawn(link(bob, (0, 0)))
    view, _ = watched(world, 2)
    assert 0.75 < 1.2 * view.camera.scale / view.camera.stage.height < 1


def test_derived_units_are_si_whatever_the_worlds_are():
    cgs = Measures(Units(length=0.01, mass=0.001))
    assert (cgs.force(1e5), cgs.energy(1e7), cgs.of("momentum")(1e5)) == ("1 N", "1 J", "1 kg m/s")
    assert cgs.of("acceleration")(981) == "981 cm/s²"
    argon = Measures(Units(length=0.34e-9, time=2e-12))
    assert (argon.length(2)(2), argon.time(3)(3)) == ("0.68 nm", "6 ps")
