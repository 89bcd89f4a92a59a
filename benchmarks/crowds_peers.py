"""The peer's side of crowds.py: reads a scene as JSON, and writes the result as JSON.

Box2D 3 runs at 60 Hz with four sub-steps, on one thread and with sleeping off.
"""

import json
import math
import sys
import time

RATE, SUBSTEPS, THICK = 60, 4, 10.0


def run_box2d(scene):
    import pyb2d3 as b2

    world, size, width = b2.World(gravity=(0, -scene["gravity"])), scene["size"], scene["width"]
    world.sleeping_enabled = False
    surface = b2.surface_material(friction=scene["friction"], restitution=0)
    slabs = [((width / 2, -THICK), (2 * width, THICK))]
    if scene["walled"]:
        slabs += [((x, width), (THICK, 2 * width)) for x in (-THICK, width + THICK)]
    for centre, halves in slabs:
        slab = world.create_static_body(position=centre)
        slab.create_shape(b2.shape_def(material=surface), b2.box(*halves))
    area = size**2 * (math.pi / 4 if scene["round"] else 1)
    matter, bodies = b2.shape_def(density=scene["mass"] / area, material=surface), []
    for place in scene["places"]:
        bodies.append(world.create_dynamic_body(position=tuple(place)))
        shape = b2.circle(radius=size / 2) if scene["round"] else b2.box(size / 2, size / 2)
        bodies[-1].create_shape(matter, shape)
    began = time.perf_counter(), time.process_time()
    for _ in range(scene["duration"] * RATE):
        world.step(1 / RATE, SUBSTEPS)
    return {
        "elapsed": time.perf_counter() - began[0],
        "seconds": time.process_time() - began[1],
        "places": [(body.position.x, body.position.y) for body in bodies],
    }


if __name__ == "__main__":
    print(json.dumps(run_box2d(json.load(sys.stdin))))
