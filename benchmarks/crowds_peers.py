"""The peers' side of crowds.py: reads a scene as JSON, and writes the result as JSON.

Box2D 3 and Box3D run at 60 Hz with four sub-steps, on one thread and with sleeping off.
"""

import json
import math
import sys
import time

RATE, SUBSTEPS, THICK = 60, 4, 10.0


def run_box2d(scene):
    import pyb2d3 as b2

    world = b2.World(gravity=(0, -scene["gravity"]))
    world.sleeping_enabled = False
    size = scene["size"]
    width = scene["width"]
    surface = b2.surface_material(friction=scene["friction"], restitution=0)
    slabs = [((width / 2, -THICK), (2 * width, THICK))]
    if scene["walled"]:
        slabs += [((x, width), (THICK, 2 * width)) for x in (-THICK, width + THICK)]
    for centre, halves in slabs:
        slab = world.create_static_body(position=centre)
        slab.create_shape(b2.shape_def(material=surface), b2.box(*halves))
    area = size**2 * (math.pi / 4 if scene["round"] else 1)
    matter = b2.shape_def(density=scene["mass"] / area, material=surface)
    bodies = [world.create_dynamic_body(position=tuple(place)) for place in scene["places"]]
    for body in bodies:
        shape = b2.circle(radius=size / 2) if scene["round"] else b2.box(size / 2, size / 2)
        body.create_shape(matter, shape)
    for first, second, pin in scene["hinges"]:
        hinge = b2.revolute_joint_def(
            body_a=bodies[first],
            body_b=bodies[second],
            local_anchor_a=bodies[first].local_point(tuple(pin)),
            local_anchor_b=bodies[second].local_point(tuple(pin)),
            enable_limit=True,
            lower_angle=-scene["stop"],
            upper_angle=scene["stop"],
        )
        world.create_revolute_joint(hinge)
    began = time.process_time()
    for _ in range(scene["duration"] * RATE):
        world.step(1 / RATE, SUBSTEPS)
    return {
        "seconds": time.process_time() - began,
        "places": [(body.position.x, body.position.y) for body in bodies],
        "angles": [body.angle for body in bodies],
    }


def run_box3d(scene):
    import robox3d

    gravity = (0, -scene["gravity"], 0)
    world = robox3d.World(gravity=gravity, substeps=SUBSTEPS, worker_count=1, enable_sleep=False)
    size = scene["size"]
    wide = 4 * scene["width"]
    slabs = [((0, -THICK, 0), (wide, THICK, wide))]
    for side in (-THICK, scene["width"] + THICK):
        slabs += [((side, 0, 0), (THICK, wide, wide)), ((0, 0, side), (wide, wide, THICK))]
    for centre, halves in slabs:
        slab = world.create_body(kind="static", position=centre)
        slab.add_box(halves, friction=scene["friction"])
    volume = size**3 * (math.pi / 6 if scene["round"] else 1)
    matter = {"density": scene["mass"] / volume, "friction": scene["friction"]}
    bodies = [world.create_body(position=place) for place in scene["places"]]
    for body in bodies:
        if scene["round"]:
            body.add_sphere(size / 2, **matter)
        else:
            body.add_box((size / 2,) * 3, **matter)
    began = time.process_time()
    world.step_n(scene["duration"] * RATE, 1 / RATE)
    return {
        "seconds": time.process_time() - began,
        "places": [[float(x) for x in body.position] for body in bodies],
    }


if __name__ == "__main__":
    run = {"box2d": run_box2d, "box3d": run_box3d}[sys.argv[1]]
    print(json.dumps(run(json.load(sys.stdin))))
