"""Makes the pictures in docs/images/.

python docs/gallery.py               # all but the window's, which screenshots.py makes
python docs/gallery.py lessons/ top  # those whose names start so
"""

import io
import re
import shutil
import sys
import tempfile
from contextlib import chdir
from functools import partial
from importlib import import_module
from pathlib import Path

import lesson_pictures
import machine_pictures
from PIL import Image
from playwright.sync_api import sync_playwright

import newtonia as nt
from newtonia import Render, save_image
from newtonia.view.output.encoders import indexed

DOCS = Path(__file__).resolve().parent
# Each demo, the simulated time at which it is caught, and its theme.
PICTURES = [
    ("orbits", 2.5, "dark"),
    ("forces", 3.2, "light"),
    ("top", 3.3, "dark"),
    ("double-pendulum", 6.2, "light"),
    ("pile", 3.2, "dark"),
    ("gas", 6.0, "light"),
    ("kirkwood", 12_000 * 365.25, "dark"),
    ("roller-coaster", 1.55, "light"),
    ("dominoes", 1.6, "dark"),
    ("bridge", 5, "light"),
    ("floating", 12, "light"),
]


ZIGZAG = [(-0.8, 0.6), (-0.4, -0.5), (0.2, 0.1), (0.8, -0.4)]
FLAT_SHAPES = {
    "Radius": nt.Radius(0.6),
    "Box": nt.Box(1.4, 1),
    "Polygon": nt.Polygon([(-0.6, -0.6), (0.8, -0.6), (0.8, 0), (0, 0), (0, 0.8), (-0.6, 0.8)]),
    "Segment": nt.Segment((-0.7, 0.5), (0.7, -0.5)),
    "Polyline": nt.Polyline(ZIGZAG),
    "Curve": nt.Curve(ZIGZAG),
}
PYRAMID = [(x, -0.5, z) for x in (-0.6, 0.6) for z in (-0.6, 0.6)] + [(0, 0.8, 0)]
SOLID_SHAPES = {
    "Radius": nt.Radius(0.6),
    "Box": nt.Box(1.2, 1, 0.8),
    "Cylinder": nt.Cylinder(0.5, 1.2),
    "Cylinder, height 0": nt.Cylinder(0.6, 0),
    "Capsule": nt.Capsule(0.9, 0.35),
    "Polyhedron": nt.Polyhedron(PYRAMID),
}


class Captions(nt.System):
    def draw(self, canvas):
        for _, place, name in self.world.query(nt.Position, nt.Name):
            canvas.text((place.x, -1.2), name.text, size=22)


def row_of(shapes, camera):
    region = -1.2, 2.2 * len(shapes) + (1 if camera == "3d" else -1), -1.5, 1, -0.7, 0.7
    world = nt.World(Render(camera=camera, region=region, names=False, grid=False), Captions())
    colors = "sky", "orange", "green", "pink", "purple", "red"
    for k, (name, shape) in enumerate(shapes.items()):
        world.spawn(nt.Name(name), nt.Position(2.2 * k, 0), shape, nt.Color(colors[k]))
    return world


def shapes(kinds, camera):
    world = row_of(kinds, camera)
    world.system(Render).theme = "light"
    return world, 0


def demo(name, time, theme):
    world = import_module(f"newtonia_demos.{name.replace('-', '_')}").build()
    world.system(Render).theme = theme
    return world, time


def wrecking_ball():
    render = Render(region=(-5, 6, -0.3, 5.3), theme="light")
    solid = nt.WallBounce(bottom=0, restitution=0), nt.Collision(0), nt.Friction(0.5)
    gravity = nt.Gravity(field=(0, -9.81))
    world = nt.World(gravity, *solid, nt.Joints(), nt.RigidRotation(), nt.Integrator(), render)
    brick, rest = nt.Box(0.4, 0.25), nt.Velocity(0, 0)
    for row in range(12):
        for x in range(5):
            place = nt.Position(1 + 0.41 * x + 0.1 * (row % 2), 0.125 + 0.25 * row)
            world.spawn(place, rest, nt.Mass(1), brick, nt.Inertia.of(brick, 1), nt.Color("orange"))
    ball = world.spawn(nt.Position(-4, 5), rest, nt.Mass(60), nt.Radius(0.5), nt.Color("gray"))
    world.spawn(nt.Rod(ball, (0, 5)))
    return world, 1.6


def photograph(scene, size):
    world, time = scene()
    save_image(world, "scene.png", time, size=size)
    return Image.open("scene.png")


def run_page(name):
    text = (DOCS / name).read_text("utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})


def drag():
    run_page("projects/measuring-drag.md")
    return Image.open("drag.png")


def page_shots(*sizes, keys=("Shift+ArrowRight", "Shift+ArrowRight", "f")):
    run_page("lab.md")
    shots = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, height in sizes:
            viewport, touch = {"width": width, "height": height}, min(width, height) < 500
            tab = browser.new_page(viewport=viewport, has_touch=touch, reduced_motion="reduce")
            tab.goto(Path("throw.html").resolve().as_uri())
            for key in (None, *keys, None if touch else "b"):
                if key:
                    tab.keyboard.press(key)
                tab.wait_for_selector("[aria-busy=false]")
            shots.append(Image.open(io.BytesIO(tab.screenshot())))
    return shots


def page():
    return page_shots((960, 650))[0]


def page_on_phone():
    upright, sideways = page_shots((390, 844), (844, 390))
    both = Image.new("RGB", (1254, 844), "white")
    both.paste(upright)
    both.paste(sideways, (410, 227))
    return both.resize((836, 563), Image.Resampling.LANCZOS)


def figure(lesson):
    exec(lesson_pictures.scripts()[lesson], {})
    picture = Image.open(lesson_pictures.FIGURES[lesson])
    picture.thumbnail((640, 400))
    return picture


def painters():
    """For each picture's name, a function that gives it. They write into the working folder."""
    wide = {name: partial(demo, name, time, theme) for name, time, theme in PICTURES}
    wide["flat-shapes"] = partial(shapes, FLAT_SHAPES, "2d")
    wide["solid-shapes"] = partial(shapes, SOLID_SHAPES, "3d")
    wide["wrecking-ball"] = wrecking_ball
    found = {name: partial(photograph, scene, (800, 450)) for name, scene in wide.items()}
    for name, scene in machine_pictures.SCENES.items():
        found[f"machines/{name}"] = partial(photograph, scene, (800, 300))
    for name in lesson_pictures.VIEWS:
        scene = partial(lesson_pictures.scene, name)
        found[f"lessons/{name}"] = partial(photograph, scene, (720, 320))
    found |= {f"lessons/{name}": partial(figure, name) for name in lesson_pictures.FIGURES}
    return found | {"drag": drag, "page": page, "page-phone": page_on_phone}


def main(starts):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, paint in painters().items():
            if name.startswith(starts):
                path = DOCS / "images" / f"{name}.png"
                path.parent.mkdir(parents=True, exist_ok=True)
                indexed(paint().convert("RGB")).save(path, optimize=True)
                print(path)


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or "")
