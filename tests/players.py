"""Reading what the player of `save_html` shows, and a scene to play."""

import base64
import io

import numpy as np
from PIL import Image

from newtonia import (
    Color,
    Fixed,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Trail,
    Velocity,
    World,
)

ARROW, WEIGHT = (25, 196, 143), (230, 159, 0)
NOTE_TEXTS = """() => {
  const pens = CanvasRenderingContext2D.prototype;
  const fillText = (window.plainFillText ||= pens.fillText);
  window.painted = [];
  pens.fillText = function (text, x, y) {
    const [{ canvas }, place] = [this, this.getTransform().transformPoint({ x, y })];
    const scale = (this.getTransform().a * canvas.clientWidth) / canvas.width;
    const inside = Math.min(place.x, place.y, canvas.width - place.x, canvas.height - place.y);
    if (inside > 0) painted.push([text, /([\\d.]+)px/.exec(this.font)[1] * scale]);
    fillText.call(this, text, x, y);
  };
}"""


def painted_texts(page):
    """Each text on a canvas, with its size on the screen."""
    settled(page).evaluate(NOTE_TEXTS)
    page.keyboard.press("Escape")  # which paints the frame again
    return [tuple(pair) for pair in settled(page).evaluate("painted")]


def settled(page):
    page.locator("[aria-busy=false]").wait_for()
    return page


def frame_of(page):
    address = settled(page).locator("#sheet").evaluate("canvas => canvas.toDataURL()")
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")


def where(page, color, tolerance=12):
    """The x and y of each pixel of about this color."""
    return np.argwhere(np.abs(np.array(frame_of(page), int) - color).max(axis=2) < tolerance).T[
        ::-1
    ]


def red_ball(page):
    """In the page's own pixels."""
    pixels = np.array(image := frame_of(page), int)
    y, x = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1:].max(axis=2) < 10))
    scale = page.locator("#sheet").bounding_box()["width"] / image.width
    return {"x": float(np.median(x) * scale), "y": float(np.median(y) * scale)}


def facts(page):
    labels = settled(page).locator("dt").evaluate_all("all => all.map(dt => dt.firstChild.data)")
    rows = zip(labels, page.locator("dd").all_inner_texts(), strict=True)
    return {"name": page.locator("#name").inner_text(), **dict(rows)}


def thrown(g=2.0, title="A throw", name="ball"):
    """y = 1 + 3 t − g t² / 2."""
    world = World(Gravity(field=(0, -g)), Integrator(), Render(title, region=(0, 10, 0, 5)))
    parts = Position(1, 1), Velocity(2, 3), Mass(2), Radius(0.3), Color("#ff0000"), Trail()
    ball = world.spawn(*parts, Name(name))
    world.spawn(Position(9, 4), Radius(0.2), Fixed())
    render = world.system(Render)
    render.velocities = True
    render.plot("Height (m)", {name: lambda: ball[Position].y})
    render.slider(Gravity, "field.y", -10, 0)
    return world
