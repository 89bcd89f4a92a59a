"""The peers' side of machines.py and random_machines.py: reads a scene as JSON, and writes JSON.

Exudyn uses the generalized-α method with a spectral radius of 0.8. MuJoCo uses Runge-Kutta, with
its soft constraints as stiff as the step allows.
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


def tag(kind, *inside, **fields):
    def text(value):
        return " ".join(map(str, value)) if isinstance(value, list) else value

    listed = " ".join(f'{name}="{text(v)}"' for name, v in fields.items() if v is not None)
    return f"<{kind} {listed}>{''.join(inside)}</{kind}>"


def mujoco_bodies(bodies, parent, stiff):
    """The children of one body, each in a frame at its centre of mass that is not turned."""
    origin = bodies[parent]["place"] if parent >= 0 else [0, 0, 0]
    for k, body in enumerate(bodies):
        if body["parent"] != parent:
            continue
        matter = {"quat": body["turn"], "mass": body["mass"], "diaginertia": body["moments"]}
        parts = [tag("inertial", pos=[0, 0, 0], **matter), tag("site", name=f"centre{k}")]
        at = [a - p for a, p in zip(body["at"], body["place"], strict=True)]
        if body["kind"] == "pivot":
            parts.append(tag("joint", type="ball", pos=at))
        elif body["kind"] != "weld":
            fittings = {name: body[name] for name in ("axis", "stiffness", "damping")}
            fittings.update(frictionloss=body["friction"], range=body["limits"])
            fittings.update(stiff("limit"), **stiff("friction"))
            kind = body["kind"].removesuffix("r")
            parts.append(tag("joint", name=f"joint{k}", type=kind, pos=at, **fittings))
        place = [p - o for p, o in zip(body["place"], origin, strict=True)]
        yield tag("body", *parts, *mujoco_bodies(bodies, k, stiff), name=f"body{k}", pos=place)


def mujoco_model(scene):
    def stiff(suffix=""):
        """Damped past critical, so that a stop or a rope does not rebound."""
        rate = 1 / (4 * scene["dt"])
        reference = [-(rate**2) / 100 if suffix == "limit" else -(rate**2) / 4, -rate]
        return {f"solref{suffix}": reference, f"solimp{suffix}": [0.9999, 0.9999, 0.001]}

    extra, parts = scene["extra"], []
    tree = [
        *mujoco_bodies(scene["bodies"], -1, stiff),
        tag("site", name="anchor", pos=scene.get("anchor")),
    ]
    if "held" in scene:
        ends = tag("site", site="anchor"), tag("site", site=f"centre{scene['held']}")
        settings = {
            "spring": {"stiffness": scene["stiffness"], "springlength": scene["length"]},
            "rope": {"range": [0, scene["length"]], **stiff("limit")},
        }
        parts.append(tag("tendon", tag("spatial", *ends, name="link", **settings.get(extra, {}))))
    if extra == "rod":
        parts.append(tag("equality", tag("tendon", tendon1="link", **stiff())))
    if extra == "gear":
        gear = {"joint1": "joint1", "joint2": "joint0", "polycoef": [0, scene["ratio"], 0, 0, 0]}
        parts.append(tag("equality", tag("joint", **gear, **stiff())))
    method = {"timestep": scene["dt"], "integrator": "RK4", "tolerance": 1e-14}
    option = tag("option", gravity=[0, 0, -scene["gravity"]], **method)
    return tag("mujoco", tag("compiler", angle="radian"), option, tag("worldbody", *tree), *parts)


def run_mujoco(scene):
    import mujoco

    model, bodies = mujoco.MjModel.from_xml_string(mujoco_model(scene)), scene["bodies"]
    motors = [
        (model.joint(f"joint{k}").dofadr[0], body["effort"], body["omega"])
        for k, body in enumerate(bodies)
        if body["kind"] in ("hinge", "slider") and body["effort"]
    ]

    def drive(_, data):
        for freedom, effort, omega in motors:
            data.qfrc_applied[freedom] = effort * math.sin(omega * data.time)

    data = mujoco.MjData(model)
    mujoco.set_mjcb_control(drive)  # at each stage, where a control would be held through the step
    mujoco.mj_step(model, data, round(scene["duration"] / scene["dt"]))
    mujoco.mj_kinematics(model, data)
    return [data.body(f"body{k}").xpos.tolist() for k in range(len(bodies))]


if __name__ == "__main__":
    peer = {"exudyn": run_exudyn, "mujoco": run_mujoco}[sys.argv[1]]
    print(json.dumps(peer(json.load(sys.stdin))))
