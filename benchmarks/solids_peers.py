"""The peer's side of solids.py: reads a heap of cubes as JSON, and writes the result as JSON.

MuJoCo runs at its defaults, with room for all the contacts.
"""

import json
import sys
import time


def run_mujoco(scene):
    import mujoco

    def text(numbers):
        return " ".join(map(str, numbers))

    half, friction = scene["side"] / 2, scene["friction"]
    cubes = "".join(
        f'<body pos="{text(place)}" quat="{text(turn)}"><freejoint/>'
        f'<geom type="box" size="{half} {half} {half}" mass="1"/></body>'
        for place, turn in zip(scene["places"], scene["turns"], strict=True)
    )
    planes = [((0, 0, 0), (0, 0, 1))]
    if room := scene["room"]:
        far = (*room, 0)
        planes += [
            ((0, 0, 0), (1, 0, 0)),
            ((0, 0, 0), (0, 1, 0)),
            (far, (-1, 0, 0)),
            (far, (0, -1, 0)),
        ]
    walls = "".join(
        f'<geom type="plane" size="0 0 1" pos="{text(at)}" zaxis="{text(n)}"/>' for at, n in planes
    )
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><size memory="1G"/><default><geom friction="{friction}"/></default>'
        f"<worldbody>{walls}{cubes}</worldbody></mujoco>"
    )
    data, began = mujoco.MjData(model), time.process_time()
    mujoco.mj_step(model, data, round(scene["duration"] / model.opt.timestep))
    spent, poses = time.process_time() - began, data.qpos.reshape(-1, 7)
    return {"seconds": spent, "places": poses[:, :3].tolist(), "turns": poses[:, 3:].tolist()}


if __name__ == "__main__":
    print(json.dumps({"mujoco": run_mujoco}[sys.argv[1]](json.load(sys.stdin))))
