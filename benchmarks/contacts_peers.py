"""The peers' side of contacts.py: reads a scene as JSON, and writes the result as JSON.

It imports nothing but the peer, so that any interpreter can run it. Both run at 60 Hz with their
own default or recommended settings. Sleeping is off, as it is by default in pymunk.
"""

import json
import sys
import time

RATE = 60


def walls(scene):
    """The corners of four thick slabs, or three."""
    low, right, thick = 0.0, scene["width"], 10.0
    top = right if scene["lid"] else 3 * right
    boxes = [(-thick, -thick, right + thick, low), (-thick, low, low, top)]
    boxes += [(right, low, right + thick, top), (-thick, top, right + thick, top + thick)]
    for x0, y0, x1, y1 in boxes[: 4 if scene["lid"] else 3]:
        yield [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def timed(step, scene):
    began = time.process_time()
    for _ in range(scene["duration"] * RATE):
        step()
    return time.process_time() - began


def places_of(bodies):
    """Read these while the world is alive: Box2D frees its bodies with it."""
    return [tuple(body.position) for body in bodies]


def run_pymunk(scene):
    import pymunk

    space, bodies = pymunk.Space(), []
    space.gravity = 0, -scene["gravity"]
    shapes = [pymunk.Poly(space.static_body, corners) for corners in walls(scene)]
    for place, velocity in zip(scene["places"], scene["velocities"], strict=True):
        body = pymunk.Body(scene["mass"], scene["mass"] * scene["radius"] ** 2 / 2)
        body.position, body.velocity = place, velocity
        bodies.append(body)
        shapes.append(pymunk.Circle(body, scene["radius"]))
    for shape in shapes:  # it multiplies the two shapes' values
        shape.friction, shape.elasticity = scene["friction"] ** 0.5, scene["restitution"] ** 0.5
    space.add(*bodies, *shapes)
    spent = timed(lambda: space.step(1 / RATE), scene)
    kinetic = sum(
        b.mass * b.velocity.dot(b.velocity) + b.moment * b.angular_velocity**2 for b in bodies
    )
    return f"pymunk {pymunk.version}", spent, places_of(bodies), kinetic / 2


def run_box2d(scene):
    import Box2D

    world, bodies = Box2D.b2World(gravity=(0, -scene["gravity"]), doSleep=False), []
    surface = {"friction": scene["friction"], "restitution": scene["restitution"]}
    for corners in walls(scene):
        world.CreateStaticBody().CreatePolygonFixture(vertices=corners, **surface)
    density = scene["mass"] / (Box2D.b2_pi * scene["radius"] ** 2)
    for place, velocity in zip(scene["places"], scene["velocities"], strict=True):
        bodies.append(world.CreateDynamicBody(position=place, linearVelocity=velocity))
        bodies[-1].CreateCircleFixture(radius=scene["radius"], density=density, **surface)
    spent = timed(lambda: world.Step(1 / RATE, 8, 3), scene)
    kinetic = sum(
        b.mass * b.linearVelocity.lengthSquared + b.inertia * b.angularVelocity**2 for b in bodies
    )
    return f"Box2D {Box2D.__version__}", spent, places_of(bodies), kinetic / 2


if __name__ == "__main__":
    run = {"pymunk": run_pymunk, "box2d": run_box2d}[sys.argv[1]]
    name, spent, places, kinetic = run(json.load(sys.stdin))
    print(json.dumps({"name": name, "seconds": spent, "places": places, "kinetic": kinetic}))
