"""heyoka's side of planets.py: reads a scene as JSON, and writes the result as JSON.

It uses `taylor_adaptive` at its default tolerance. Compiling is not timed.
"""

import json
import sys
import time

import heyoka
import numpy as np


def run_heyoka(scene):
    equations = heyoka.model.nbody(len(scene["masses"]), masses=scene["masses"], Gconst=scene["G"])
    start = np.hstack([scene["places"], scene["motions"]]).ravel()
    solver, times = heyoka.taylor_adaptive(equations, start), []
    for _ in range(scene["rounds"]):
        solver.time, solver.state[:] = 0.0, start
        began = time.process_time()
        solver.propagate_until(float(scene["duration"]))
        times.append(time.process_time() - began)
    end = solver.state.reshape(-1, 6)
    return {"seconds": min(times), "places": end[:, :3].tolist(), "motions": end[:, 3:].tolist()}


if __name__ == "__main__":
    print(json.dumps({"heyoka": run_heyoka}[sys.argv[1]](json.load(sys.stdin))))
