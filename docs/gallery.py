"""Makes the pictures in docs/images/. Run it as `python docs/gallery.py`."""

import re
import shutil
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import newtonia as nt
from newtonia import Render, save_image
from newtonia.view.output.encoders import indexed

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
]


def lab_pictures(folder):
    """From the very code that their pages show."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), sync_playwright() as playwright:
        for name in ("lab.md", "projects/measuring-drag.md"):
            text = (folder.parent / name).read_text("utf-8")
            exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 960, "height": 627}, reduced_motion="reduce")
        page.goto(Path("throw.html").resolve().as_uri())
        for key in (None, "Shift+ArrowRight", "Shift+ArrowRight", "f", "b"):
            if key:
                page.keyboard.press(key)
            page.wait_for_selector("[aria-busy=false]")
        page.screenshot(path="page.png")
        for name in ("page.png", "drag.png"):
            indexed(Image.open(name).convert("RGB")).save(folder / name, optimize=True)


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


def scenes():
    for name, time, theme in PICTURES:
        yield name, import_module(f"newtonia_demos.{name.replace('-', '_')}").build(), time, theme
    yield "flat-shapes", row_of(FLAT_SHAPES, "2d"), 0, "light"
    yield "solid-shapes", row_of(SOLID_SHAPES, "3d"), 0, "light"


def main():
    folder = Path(__file__).parent / "images"
    folder.mkdir(exist_ok=True)
    for name, world, time, theme in scenes():
        world.system(Render).theme = theme
        path = folder / f"{name}.png"
        save_image(world, path, time, size=(800, 450))
        with Image.open(path) as picture:
            small = indexed(picture)
        small.save(path, optimize=True)
        print(path)
    lab_pictures(folder.resolve())


if __name__ == "__main__":
    main()
