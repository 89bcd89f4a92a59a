"""The current island, as the code that makes its rows or follows its parabolas sees it."""

from newtonia.core.jit import Floats, Ints, Record
from newtonia.core.numerics.neighbours import Pairs
from newtonia.core.plan.checkpoint import Checkpoint


class Members(Record):
    """Its bodies are in `Rows.bodies`."""

    pairs: Pairs = Record.blank()  # that may touch
    pair_count: int = 0
    joints: Ints = Record.blank()
    joint_count: int = 0


class Trial(Record):
    """A step that the bodies have taken as if nothing were in their way."""

    start: Checkpoint
    origin: Checkpoint  # where they stood when their pairs were listed
    travel: Floats  # how far each has been from there
