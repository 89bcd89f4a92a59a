"""Makes the README's pictures, in docs/images/. Run it as `python docs/gallery.py`."""

from importlib import import_module
from pathlib import Path

from PIL import Image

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


if __name__ == "__main__":
    main()
