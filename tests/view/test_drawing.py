"""Turning frames, colors by number, sprites, heat maps and fields of arrows."""

import math

import numpy as np
import pytest
from PIL import Image

from newtonia import (
    AngularVelocity,
    Box,
    Color,
    Fixed,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Name,
    Orientation,
    Position,
    Radius,
    Render,
    RigidRotation,
    SceneError,
    SceneWarning,
    Sprite,
    System,
    Trail,
    Velocity,
    WallBounce,
    World,
    load,
    save,
)
from newtonia.view.paint.raster import paint
from newtonia.view.paint.shapes import Balls, Lines, Pictures, Text
from newtonia.view.playback import advance
from newtonia.view.reference_frame import frame_of
from newtonia.view.theme import THEMES
from newtonia.view.view import View

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SIZE = (1280, 720)
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
LOWEST, MIDDLE, HIGHEST = (0x50, 0x30, 0x9A), (0x1F, 0x9E, 0x9A), (0xF4, 0xDC, 0x32)
NIGHT = tuple(255 * part for part in THEMES["dark"].background[:3])


class Shot:
    """A picture of a world after some time, and the colors at the world's points in it."""

    def __init__(self, world, time=0.0):
        self.view = View(world, playback_speed=1)
        self.view.sheet(SIZE)
        for share in np.linspace(0, 1, 41)[1:] if time else ():
            advance(world, share * time, self.view.look)
            self.view.aim(math.inf)
        self.sheet = self.view.sheet(SIZE)
        self.pixels = np.array(paint(self.sheet, SIZE), int)

    def place(self, *point):
        return self.view.camera.project(np.array([*point, 0.0][:3], float))[:2]

    def color(self, *point):
        x, y = self.place(*point)
        return pytest.approx(self.pixels[int(y), int(x)].tolist(), abs=6)

    def shapes(self, kind):
        return [shape for shape in self.sheet.shapes if isinstance(shape, kind)]

    def words(self):
        return [text.text for text in self.shapes(Text)]

    def fills(self):
        """Of the balls, from left to right."""
        (balls,) = self.shapes(Balls)
        return pytest.approx(255 * balls.colors[np.argsort(balls.centers[:, 0]), :3], abs=2)


def drawing(draw, **looks):
    class Drawer(System):
        def draw(self, canvas):
            draw(canvas)

    return World(Drawer(), Render(**{"region": (0, 4, 0, 2), "grid": False, **looks}))


def turntable(*systems, **looks):
    """A puck slides out along x at 0.5 m/s, over a table that turns at 1 rad/s."""
    render = Render(**{"frame": "table", "region": (-2, 2, -2, 2), "names": False, **looks})
    world = World(Integrator(), RigidRotation(), render, *systems)
    parts = Mass(1), Box(0.2, 0.2), Inertia(1, 1, 1), AngularVelocity(1)
    world.spawn(Name("table"), Position(5, 1), Velocity(0, 0), *parts)
    world.spawn(Name("puck"), Position(5, 1), Velocity(0.5, 0), Trail())
    return world


def test_a_straight_path_is_a_spiral_on_a_turntable():
    shot = Shot(world := turntable(grid=False), 3)
    camera, (trail,) = shot.view.camera, shot.shapes(Lines)
    seen = (trail.ends - camera.stage.middle) @ (1, -1j) / camera.scale
    time = abs(seen) / 0.5
    assert np.abs(seen - 0.5 * time * np.exp(-1j * time)).max() * camera.scale < 0.5
    assert (time.min(), time.max()) == pytest.approx((0, 3), abs=0.3)
    assert shot.place(*world["puck"][Position].vector) == pytest.approx(trail.ends[-1])
    assert camera.point_at(*trail.ends[-1]) == pytest.approx([6.5, 1, 0])


def test_walls_turn_in_the_view_and_the_canvas_still_covers_it():
    regions = []

    class Asker(System):
        def draw(self, canvas):
            regions.append(canvas.region)

    shot = Shot(turntable(WallBounce(bottom=0), Asker(), grid=False), 0.8)
    assert shot.color(5, -0.2) == [255 * part for part in THEMES["dark"].wall[:3]]
    assert shot.color(4, 0.2) == NIGHT
    corners = np.array([shot.view.camera.point_at(x, y) for x in (0, 1280) for y in (0, 720)])
    assert regions[-1] == pytest.approx((*np.sort(corners[:, 0])[::3], 0, corners[:, 1].max()))


@pytest.mark.parametrize("tilt", [0, 0.5, math.pi / 2, math.pi])
def test_two_bodies_stay_level_and_a_trojan_stays_put(tilt):
    world = World(Gravity(G=1), Integrator(), Render(frame=("sun", "planet"), trails=True))
    axes = np.array([[1, 0, 0], [0, math.cos(tilt), math.sin(tilt)]]).round(15)
    for name, (x, y) in {"sun": (-0.01, 0), "planet": (0.99, 0), "L4": (0.49, 0.75**0.5)}.items():
        body = world.spawn(Name(name), Position(*(x, y) @ axes), Velocity(*(-y, x) @ axes))
        if name != "L4":
            body[Mass] = Mass(1 - abs(x))
    first, last = Shot(world.copy()), Shot(world, 4)
    sun, planet, trojan = last.view.frame.flat[:, :2]
    assert (sun[1], sun[0] < planet[0]) == (pytest.approx(planet[1], abs=1e-6), True)
    assert trojan == pytest.approx(first.view.frame.flat[2, :2], abs=0.01)
    trails = last.view.trails
    assert trails.count < 30  # rounding alone takes no samples
    assert np.abs(trails.states[: trails.count, :, 3:]).max() < 1e-6


def test_the_spin_of_a_pairs_frame_is_the_rate_at_which_its_axes_turn():
    world = World(Integrator())
    pair = tuple(
        world.spawn(Position(*p), Velocity(*v))
        for p, v in [((0, 1, 0), (1, 0, 2)), ((2, 0, 3), (0, 3, -1))]
    )
    before = frame_of(pair, orbiting=False)
    world.run(1e-6)
    rates = (frame_of(pair, orbiting=False).axes - before.axes).T / 1e-6
    assert rates == pytest.approx(np.cross(before.spin, before.axes.T), abs=1e-5)


def test_a_frame_whose_body_is_gone_is_the_worlds_again():
    view = Shot(world := turntable(), 1).view
    world["table"].destroy()
    view.sheet(SIZE)
    assert (view.camera.axes.tolist(), view.trails.count) == (np.eye(3).tolist(), 0)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ("tabel", "Render.frame.*table"),
        (("puck", "puck"), "two different ones"),
        (("table", "puck", "puck"), "one body, or two"),
        (3, "an entity or its name"),
    ],
)
def test_a_bad_frame_is_refused(frame, message):
    with pytest.raises(SceneError, match=message):
        Shot(turntable(frame=frame))


def three(color_by):
    world = World(Integrator(), Render(color_by=color_by, region=(-1, 5, -1, 1)))
    for k in range(3):
        world.spawn(Position(k, 0), Velocity(3 * k, 4 * k), Mass(5 - k), Radius(0.2))
    world.spawn(Position(3, 0), Radius(0.2), Fixed(), Color("#ff0000"))
    return world


def test_speed_gives_the_colors_that_the_bar_has_at_those_figures():
    shot = Shot(three("speed"))
    assert np.array([LOWEST, MIDDLE, HIGHEST, RED]) == shot.fills()
    title = next(text for text in shot.shapes(Text) if text.text == "Speed (m/s)")
    figures = {text.text: text.x for text in shot.shapes(Text) if text.y == title.y + 37}
    middle = round((figures["4"] + figures["6"]) / 2)
    assert shot.pixels[round(title.y) + 18, middle] == pytest.approx(MIDDLE, abs=6)


def test_a_function_gives_one_bodys_number_or_all():
    def weight(body):
        return body[Mass].value

    world = three(weight)
    assert "Weight" in Shot(world).words()
    assert np.array([HIGHEST, MIDDLE, LOWEST, RED]) == Shot(world).fills()
    for numbers in (lambda: world.array(Mass), lambda: [5, 4, 3, None]):
        world.system(Render).color_by = numbers
        assert np.array([HIGHEST, MIDDLE, LOWEST, RED]) == Shot(world).fills()


def test_the_color_scale_holds_still_while_bodies_slow_down():
    view = Shot(world := three("speed")).view
    world.assign({Velocity: (1, 0)})
    view.sheet(SIZE)
    assert view.frame.color_scales[0][:2] == (0, 10)


@pytest.mark.parametrize(
    ("color_by", "message"),
    [
        ("sped", 'must be "speed"'),
        (Mass, 'must be "speed"'),
        (lambda a, b: 1, 'must be "speed"'),
        (lambda: [1, 2], "2 numbers for 4 bodies"),
        (lambda: 1, "one number for each"),
        (lambda body: body[Position].vector, "one number for each"),
        (lambda body: World()["sun"], "sun"),
    ],
)
def test_a_bad_coloring_is_refused(color_by, message):
    with pytest.raises(SceneError, match=message):
        Shot(three(color_by))


def test_a_snapshot_keeps_the_frame_and_leaves_functions_out(tmp_path):
    world = turntable(color_by="speed", editable=False)
    world.system(Render).frame = world["table"], "puck"
    save(world, tmp_path / "a.newtonia")
    render = (twin := load(tmp_path / "a.newtonia")).system(Render)
    assert (render.frame, render.color_by) == ((twin["table"], "puck"), "speed")
    assert (render.editable, render.pointer) == (False, None)
    world.system(Render).color_by = lambda body: 1
    with pytest.warns(SceneWarning, match="holds no functions"):
        save(world, tmp_path / "a.newtonia")
    assert load(tmp_path / "a.newtonia").system(Render).color_by is None


@pytest.mark.parametrize("camera", ["2d", "3d"])
def test_a_sprite_moves_and_turns_with_its_body(flag, camera):
    world = World(Render(region=(0, 4, 0, 2), grid=False, camera=camera))
    world.spawn(Position(3, 1), Orientation(math.pi / 2), Radius(0.7), Sprite(flag, 1.6))
    shot = Shot(world)
    seen = [shot.color(x, y) for x, y in [(2.8, 0.6), (2.8, 1.4), (3.2, 0.6), (3.2, 1.4), (3.5, 1)]]
    assert seen == [RED, GREEN, BLUE, NIGHT, NIGHT]


@pytest.mark.parametrize("camera", ["2d", "3d"])
@pytest.mark.parametrize("width", [20, 1e9])
def test_a_picture_that_reaches_far_out_of_view_is_in_its_place(camera, width):
    table = [[0, 1], [2, 1]]
    region = 2 - width, 2 + width, 1 - width, 1 + width
    shot = Shot(drawing(lambda canvas: canvas.image(table, region), camera=camera))
    seen = [shot.color(x, y) for x, y in [(1.97, 0.97), (2.03, 0.97), (1.97, 1.03)]]
    assert seen == [LOWEST, MIDDLE, HIGHEST]


def test_a_sprite_stands_on_the_far_side_of_a_slab_and_reaches_into_it(flag):
    world = World(Render(region=(-3, 3, -1, 1, -3, 3), grid=False, camera="3d"))
    world.spawn(Position(0, -0.5, 0), Box(6, 1, 6))
    world.spawn(Position(0, 0, -2), Orientation(0), Sprite(flag, 2))
    shot = Shot(world)
    assert shot.color(-0.5, 0.1, -2) == RED
    assert shot.color(-0.5, -0.2, -2) != BLUE


def test_copies_and_snapshots_hold_a_sprites_picture_once(flag, tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (99, 99, 4), np.uint8)).save(flag)
    world = World(Integrator(), Render(region=(0, 50, -5, 5)))
    world.spawn_many({Position: np.arange(50)[:, None] * (1, 0), Sprite: Sprite(flag, 0.9)})
    before = Shot(world).pixels
    flag.unlink()
    save(world, tmp_path / "a.newtonia")
    assert 99 * 99 * 4 < (tmp_path / "a.newtonia").stat().st_size < 2 * 99 * 99 * 4
    for twin in (world.copy(), load(tmp_path / "a.newtonia")):
        shot = Shot(twin)
        assert (np.array_equal(shot.pixels, before), len(shot.shapes(Pictures))) == (True, 1)


def test_a_sprite_can_be_given_another_picture_but_not_a_missing_one(flag, tmp_path):
    world = World(Render(region=(0, 4, 0, 2)))
    sprite = world.spawn(Position(2, 1), Sprite(flag, 1))[Sprite]
    saved = world.copy()
    Image.new("P", (4, 4), WHITE).save(tmp_path / "white.gif")
    sprite.path = tmp_path / "white.gif"
    (tmp_path / "white.gif").unlink()
    sprite.width = 2
    with pytest.raises(SceneError, match=r"no picture at .*ship\.png"):
        sprite.path = "ship.png"
    assert Shot(world).color(1.2, 1.1) == WHITE
    world.restore(saved)
    assert Shot(world).color(1.7, 1.1) == RED


def test_a_file_that_is_no_picture_is_refused(flag, tmp_path):
    flag.write_bytes(flag.read_bytes()[:60])
    for path in (flag, tmp_path, __file__):
        with pytest.raises(SceneError, match="as a picture"):
            Sprite(path, 1)
    with pytest.raises(SceneError, match="must name a picture"):
        Sprite(None, 1)


def test_a_heat_map_lies_as_its_meshgrid_does():
    x, y = np.meshgrid([0.5, 1.5, 2.5, 3.5], [0.5, 1.5])
    values = np.where(x > 3, np.nan, x + 4 * y)
    shot = Shot(drawing(lambda c: c.image(values, (0, 4, 0, 2), limits=(2.5, 6.5), label="V")))
    seen = [shot.color(*point) for point in [(0.9, 0.9), (2.1, 0.1), (0.1, 1.1), (3.5, 0.5)]]
    assert seen == [LOWEST, MIDDLE, HIGHEST, NIGHT]
    assert (len(shot.shapes(Pictures)), "V" in shot.words()) == (1, True)


@pytest.mark.parametrize("read", [str, Image.open, lambda p: np.array(Image.open(p)) / 255])
def test_a_picture_stands_upright_and_may_be_faint(flag, read):
    shot = Shot(drawing(lambda canvas: canvas.image(read(flag), (0, 4, 0, 2), 0.5)))
    assert shot.color(1, 1.5) == np.add(RED, NIGHT) / 2
    assert shot.color(1, 0.5) == np.add(BLUE, NIGHT) / 2


def test_a_field_of_arrows_is_one_shape_without_its_singular_points():
    points = np.dstack(np.meshgrid([1, 2], [0.5, 1.5]))
    vectors = [[(0.5, 0), (0, 0)], [(np.inf, np.nan), (0, -0.25)]]
    shot = Shot(drawing(lambda canvas: canvas.arrows(points, vectors, "red")))
    (lines,) = shot.shapes(Lines)
    assert lines.starts[:2] == pytest.approx(np.array([shot.place(1, 0.5), shot.place(2, 1.5)]))
    assert lines.ends == pytest.approx(np.array([shot.place(1.5, 0.5), shot.place(2, 1.25)] * 3))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda c: c.image([1, 2], (0, 1, 0, 1)), "table of real numbers"),
        (lambda c: c.image([[1, 2], [3]], (0, 1, 0, 1)), "table of real numbers"),
        (lambda c: c.image([[1j]], (0, 1, 0, 1)), "table of real numbers"),
        (lambda c: c.image([[(0, -1, 0)]], (0, 1, 0, 1)), "from 0 to 1"),
        (lambda c: c.image([[1]], (1, 0, 0, 1)), "from low to high"),
        (lambda c: c.image(np.zeros((1, 5000)), (0, 1, 0, 1)), "coarser grid"),
        (lambda c: c.image("map.png", (0, 1, 0, 1)), "no picture at"),
        (lambda c: c.arrows(np.zeros((3, 2)), np.zeros((2, 2))), "not 2 for 3"),
        (lambda c: c.arrows(np.zeros((2, 9)), (1, 0)), "np.dstack"),
    ],
)
def test_bad_fields_are_refused(draw, message):
    with pytest.raises(SceneError, match=message):
        Shot(drawing(draw))
