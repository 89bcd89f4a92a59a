"""One arrow of a free-body diagram."""

from typing import NamedTuple

from newtonia.core.jit import Floats


class Share(NamedTuple):
    name: str  # such as "Gravity", "Rod" or "Normal force"
    force: Floats
    torque: Floats  # about the body's centre
    sources: tuple[object, ...]  # the system, and the link or the touching body if there is one
    point: Floats | None = None  # where a contact or a link acts


NORMAL_FORCE = "Normal force"
FRICTION_FORCE = "Friction"
