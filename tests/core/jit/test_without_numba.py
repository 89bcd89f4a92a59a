"""Where there is no Numba, the package still imports, and its kernels run as plain Python."""

import subprocess
import sys

SCRIPT = """
import sys

sys.modules.update(dict.fromkeys(["numba", "llvmlite", "loky", "PIL", "arcade"]))
from newtonia import *

class Wind(Force):
    @compiled
    def force(self, bodies, time):
        return bodies.mass[:, None] * (4, 0, 0)

world = World(Gravity(field=(0, -10)), Wind(), WallBounce(bottom=-100), Integrator())
ball = world.spawn(Position(0, 0), Velocity(0, 0), Mass(3), Radius(1))
world.run(0.5)
print(round(ball[Position].x, 9), round(ball[Position].y, 9))
"""


def test_a_ball_falls_in_the_wind():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "0.5 -1.25\n"
