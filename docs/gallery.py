"""Makes the pictures in docs/images/. Run it as `python docs/gallery.py`."""

import re
import shutil
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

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


def main():
    folder = Path(__file__).parent / "images"
    folder.mkdir(exist_ok=True)
    for name, time, theme in PICTURES:
        world = import_module(f"newtonia_demos.{name.replace('-', '_')}").build()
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
