"""The peers' side of islands.py: reads a scene as JSON, and writes the result as JSON.

Box2D 3 runs at 60 Hz with four sub-steps, on one thread and with sleeping off. Exudyn uses the
generalized-α method with a spectral radius of 0.8.
"""

import json
import math
import sys
import time

G = 9.81


def run_box2d(scene):
    import pyb2d3 as b2

    world, pins = b2.World(gravity=(0, -G)), scene["pins"]
    world.sleeping_enabled = False
    surface = b2.surface_material(friction=scene["friction"], restitution=0)
    width, height = scene["plank"]
    wood = b2.shape_def(density=scene["plank_mass"] / (width * height), material=surface)
    ground, planks = world.create_static_body(), []
    for left, right, turn in zip(pins, pins[1:], scene["turns"], strict=False):
        centre = (left[0] + right[0]) / 2, (left[1] + right[1]) / 2
        planks.append(world.create_dynamic_body(position=centre, rotation=turn))
        planks[-1].create_shape(wood, b2.box(width / 2, height / 2))
    for a, b, pin in zip([ground, *planks], [*planks, ground], map(tuple, pins), strict=True):
        anchors = {"local_anchor_a": a.local_point(pin), "local_anchor_b": b.local_point(pin)}
        world.create_revolute_joint(a, b, **anchors)
    density = scene["disc_mass"] / (math.pi * scene["radius"] ** 2)
    for place in scene["discs"]:
        disc = world.create_dynamic_body(position=tuple(place))
        disc.create_shape(
            b2.shape_def(density=density, material=surface), b2.circle(radius=scene["radius"])
        )
    spent, poses = 0.0, []
    for _ in range(4 * scene["duration"]):
        began = time.process_time()
        for _ in range(15):
            world.step(1 / 60, 4)
        spent += time.process_time() - began
        poses.append([(p.position.x, p.position.y, p.angle) for p in planks])
    return {"seconds": spent, "poses": poses}


def run_exudyn(scene):
    import exudyn
    from exudyn import itemInterface as items

    container = exudyn.SystemContainer()
    system = container.AddSystem()
    ground = system.AddObject(items.ObjectGround())

    def rod(x, y, angle, speed, spin):
        node = system.AddNode(
            items.Rigid2D(referenceCoordinates=[x, y, angle], initialVelocities=[speed, 0, spin])
        )
        body = system.AddObject(items.RigidBody2D(mass=1, inertia=1 / 12, nodeNumber=node))
        weight = system.AddMarker(items.MarkerBodyMass(bodyNumber=body))
        system.AddLoad(items.LoadMassProportional(markerNumber=weight, loadVector=[0, -G, 0]))
        return body

    def pin(*ends):
        markers = [
            system.AddMarker(items.MarkerBodyPosition(bodyNumber=body, localPosition=[x, 0, 0]))
            for body, x in ends
        ]
        system.AddObject(items.RevoluteJoint2D(markerNumbers=markers))

    cranks = [rod(x, 0.5, math.pi / 2, 0.5, -1) for x in range(3)]
    for x, crank in enumerate(cranks):
        pin((ground, x), (crank, -0.5))
    for x in range(2):
        coupler = rod(x + 0.5, 1, 0, 1, 0)
        pin((coupler, -0.5), (cranks[x], 0.5))
        pin((coupler, 0.5), (cranks[x + 1], 0.5))
    system.Assemble()
    settings = exudyn.SimulationSettings()
    settings.timeIntegration.endTime, settings.timeIntegration.numberOfSteps = 10, scene["steps"]
    settings.timeIntegration.generalizedAlpha.spectralRadius = 0.8
    settings.solution.file.write = False
    began = time.process_time()
    exudyn.SolveDynamic(system, settings)
    spent = time.process_time() - began
    tip = system.GetObjectOutputBody(cranks[0], exudyn.OutputVariableType.Position, [0.5, 0, 0])
    return {"seconds": spent, "tip": list(tip[:2])}


if __name__ == "__main__":
    print(json.dumps({"box2d": run_box2d, "exudyn": run_exudyn}[sys.argv[1]](json.load(sys.stdin))))
