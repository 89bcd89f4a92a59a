"""The peer's side of machines.py: reads a scene as JSON, and writes the result as JSON.

Exudyn uses the generalized-α method with a spectral radius of 0.8.
"""

import json
import math
import sys
import time

G = 9.81


def run_exudyn(scene):
    import exudyn
    from exudyn import itemInterface as items

    container = exudyn.SystemContainer()
    system, length, spin = container.AddSystem(), scene["crank"], scene["speed"]
    ground, fixed = system.AddObject(items.ObjectGround()), system.AddNode(items.NodePointGround())
    start = {
        "referenceCoordinates": [length / 2, 0, 0],
        "initialVelocities": [0, spin * length / 2, spin],
    }
    turning = system.AddNode(items.Rigid2D(**start))
    crank = system.AddObject(items.RigidBody2D(mass=1, inertia=length**2 / 12, nodeNumber=turning))
    sliding = system.AddNode(items.Node1D(referenceCoordinates=[length + scene["rod"]]))
    piston = system.AddObject(items.Mass1D(mass=scene["piston"], nodeNumber=sliding))
    weight = system.AddMarker(items.MarkerBodyMass(bodyNumber=crank))
    system.AddLoad(items.LoadMassProportional(markerNumber=weight, loadVector=[0, -G, 0]))

    def points(*ends):
        markers = (items.MarkerBodyPosition(bodyNumber=b, localPosition=[x, 0, 0]) for b, x in ends)
        return [system.AddMarker(marker) for marker in markers]

    system.AddObject(items.RevoluteJoint2D(markerNumbers=points((ground, 0), (crank, -length / 2))))
    ends = points((crank, length / 2), (piston, 0))
    system.AddObject(items.DistanceConstraint(markerNumbers=ends, distance=scene["rod"]))
    angle = system.AddMarker(items.MarkerNodeCoordinate(nodeNumber=turning, coordinate=2))
    if scene["drive"] == "speed":
        still = system.AddMarker(items.MarkerNodeCoordinate(nodeNumber=fixed, coordinate=0))
        motor = items.CoordinateConstraint(
            markerNumbers=[still, angle], offset=spin, velocityLevel=True
        )
        system.AddObject(motor)
    else:
        torque = items.LoadCoordinate(
            markerNumber=angle,
            load=scene["torque"],
            loadUserFunction=lambda _, t, load: load * math.cos(t),
        )
        system.AddLoad(torque)
    system.Assemble()
    settings = exudyn.SimulationSettings()
    settings.timeIntegration.endTime = scene["duration"]
    settings.timeIntegration.numberOfSteps = scene["steps"]
    settings.timeIntegration.generalizedAlpha.spectralRadius = 0.8
    settings.solution.file.write = False
    began = time.process_time()
    exudyn.SolveDynamic(system, settings)
    spent, kinds = time.process_time() - began, exudyn.OutputVariableType
    found = [
        system.GetObjectOutputBody(piston, kind, [0, 0, 0])[0]
        for kind in (kinds.Position, kinds.Velocity)
    ]
    return {"seconds": spent, "piston": found}


if __name__ == "__main__":
    print(json.dumps({"exudyn": run_exudyn}[sys.argv[1]](json.load(sys.stdin))))
