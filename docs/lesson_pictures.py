"""The scenes in the pictures of lessons.md, from its own scripts. `gallery.py` draws them."""

import re
from pathlib import Path

from newtonia import Color, Position, Render, Trail, Velocity

LESSON = re.compile(r"images/lessons/([\w-]+)\.png.*?```python\n(.*?)```", re.DOTALL)
FORCES, VELOCITIES = {"forces": True}, {"velocities": True}

# The time at which each scene is caught, the region shown, and what else is drawn.
VIEWS = {
    "catching-up": (7, (60, 190, -12, 20), VELOCITIES),
    "free-fall": (1.4, (-15, 25, 0, 22), VELOCITIES | {"trails": True}),
    "a-projectile": (1.9, (-1, 40, -2, 9), VELOCITIES),
    "the-falling-target": (0.8, (-1, 14, -0.5, 5.7), {}),
    "a-hanging-lamp": (0.1, (-2.1, 2.1, -0.7, 0.9), FORCES),
    "weight-in-a-lift": (0.5, (-3, 3, -0.5, 3), FORCES),
    "a-block-on-a-slope": (1, (-0.3, 5.5, -0.2, 3.3), FORCES),
    "atwoods-machine": (0.6, (-2, 2, -2.8, 0.6), FORCES),
    "terminal-speed": (20, None, FORCES),
    "going-round-in-a-circle": (1.65, (-0.7, 0.7, -1, 0.05, -0.7, 0.7), FORCES),
    "braking-distance": (1.6, (-2, 33, -3, 6), FORCES | {"energy": True}),
    "a-winch-and-a-pulley": (1, (-2, 2, -2.7, 0.2), FORCES),
    "looping-the-loop": (1.2, (-3.4, 4, -0.3, 3.5), FORCES | {"trails": True}),
    "sliding-off-a-dome": (1.75, (-3, 3, -0.1, 2.4), VELOCITIES),
    "an-elastic-collision": (0.9, (-2.5, 2.5, -0.8, 0.8), VELOCITIES),
    "a-bouncing-ball": (5.7, (-0.3, 6, -0.3, 2.2), {}),
    "the-ballistic-pendulum": (0.45, (-1, 1.4, -0.15, 1.1), {}),
    "a-wedge-that-recoils": (0.6, (-0.5, 4, -0.2, 2.1), VELOCITIES),
    "a-rocket": (15.9, None, VELOCITIES),
    "a-ladder-against-a-wall": (0.1, (-5, 1, -0.4, 3.8), FORCES),
    "gears": (0.7, (-0.5, 1.7, -0.7, 0.7), {}),
    "a-yo-yo": (0.3, (-0.1, 0.1, -0.09, 0.07), FORCES),
    "a-rolling-race": (2, (-2.8, 2.8, -0.8, 1, -1, 1), {"camera": "3d"}),
    "pulling-in-a-whirling-puck": (5, (-1.2, 1.2, -1.1, 1.1), VELOCITIES),
    "a-gyroscope": (5.3, (-0.15, 0.15, -0.11, 0.11, -0.15, 0.15), {"camera": "3d"}),
    "a-mass-on-a-spring": (3, (-1.1, 0.6, -0.3, 0.3), {}),
    "a-swinging-rod": (3.3, (-0.6, 0.6, -1.1, 0.1), {}),
    "huygenss-cycloid": (0.5, (-3.3, 3.3, -0.3, 2.2), VELOCITIES),
    "resonance": (15, (-1.15, 0.4, -0.3, 0.3), {}),
    "keplers-third-law": (800, (-3.5, 0.8, -1.5, 1.5), {}),
    "a-transfer-to-a-higher-orbit": (18500, (-4.5e7, 1e7, -0.8e7, 1.9e7), {}),
    "coupled-oscillators": (20, (-2.1, 1.1, -0.6, 0.6), {}),
    "a-standing-wave": (0.15, (-0.1, 2.1, -0.3, 0.4), {}),
    "a-floating-block": (15, (-1, 1, -0.6, 0.6), FORCES),
    "the-pressure-of-a-gas": (1, (-0.05, 1.05, -0.05, 1.05), {}),
    "on-a-roundabout": (2, (-1.5, 1.2, -2.4, 0.4), VELOCITIES),
}
SPEED = "Speed (m/s)", lambda body: body[Velocity].speed
PLACE = "x (m)", lambda body: body[Position].x
PLOTS = {
    "terminal-speed": ("diver", *SPEED),
    "a-rocket": ("rocket", *SPEED),
    "a-mass-on-a-spring": ("block", *PLACE),
    "a-swinging-rod": ("rod", *PLACE),
    "resonance": ("block", *PLACE),
    "coupled-oscillators": ("right", *PLACE),
}
# These scripts draw their own picture.
FIGURES = {"finding-a-law": "law.png", "measuring-g": "fall.png"}


def scripts():
    return dict(LESSON.findall(Path(__file__).with_name("lessons.md").read_text("utf-8")))


def scene(name):
    """The script without its last paragraph, which measures."""
    exec(scripts()[name].rpartition("\n\n")[0], names := {})
    world, (time, region, looks) = names["world"], VIEWS[name]
    render = world.add(Render(region=region, theme="light", grid=False, **looks))
    for k, (body, _) in enumerate(world.query(Velocity)):
        body[Color] = Color(("sky", "orange")[k % 2])
        if Trail in body or looks.get("trails"):
            body[Trail] = Trail(2 * time)
    if name in PLOTS:
        body, title, reading = PLOTS[name]
        render.plot(title, lambda: reading(names[body]))
    return world, time
