"""What the parts of a constrained step share."""

from newtonia.core.jit import Flags, Floats, Hook, Ints, Record, Vectors
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.systems.constraints.direct.solver import Direct
from newtonia.systems.constraints.members import Members, Trial
from newtonia.systems.constraints.rows import Rows
from newtonia.systems.integrator.lookout import Lookout
from newtonia.systems.islands.graph import Graph
from newtonia.systems.islands.ledger import Ledger
from newtonia.systems.substeps.stepper import Substeps


class Approximation(Record):
    """What only approximated islands need, so it is filled in for the first of them."""

    advance_by_substeps: Hook = Record.blank()
    correct_island: Hook = Record.blank()
    close_interval: Hook = Record.blank()
    advance_others: Hook = Record.blank()
    lookout: Lookout = Record.blank()
    is_loose: Flags = Record.blank()  # it is held, but nothing has touched it in this interval
    is_held: Flags = Record.blank()  # the body's forces are
    is_coasting: bool = (
        False  # those bodies are being moved steadily, while the others are integrated
    )
    longest: float = 0.0  # interval that error control allows
    spent: float = 0.0  # on the intervals of this slice
    is_retry: bool = False
    # As the interval began:
    acceleration: Vectors = Record.blank()
    torque: Vectors = Record.blank()
    dissipation: float = 0.0
    supply: float = 0.0
    end: Checkpoint = Record.blank()


class Solver(Record):
    rows: Rows
    members: Members
    graph: Graph
    direct: Direct
    stepper: Substeps
    trial: Trial
    group_start: Checkpoint = Record.blank()  # its totals alone
    ledger: Ledger

    only_exact: bool = False
    only_substeps: bool = False
    has_contacts: bool = False
    unknowns: int = 0  # in a contact
    uniform: bool = False  # every force is constant
    parabolic: bool = False  # and the integrator follows parabolas exactly
    only_balls: bool = False  # with no joints
    selectable: bool = False
    crowded: bool = False  # each evaluation of the forces is too dear for events
    is_laid_out: bool = False  # with joints alone, the islands never change

    left: float = 0.0  # of the step, as the current slice begins
    anyone_lags: bool = False

    # For each body, in the current slice:
    in_group: Ints  # the bodies of the current group
    done: Flags
    waits: Flags  # for a later slice
    waiting_since: Floats
    left_then: Floats
    advanced_with: Ints  # the first body of the group in which it was last advanced
    method: Ints
    asleep: Flags
    slept: Flags  # all through it
    dissipated: Floats  # by the group that it was the first of
    supplied: Floats

    approximation: Approximation = Record.blank()
    # The parts, as hooks so that each compiles once, and only for a scene that needs it.
    find_candidates: Hook = Record.blank()
    find_islands: Hook = Record.blank()
    advance_group: Hook = Record.blank()
    advance_islands: Hook = Record.blank()
    advance_directly: Hook = Record.blank()
    play_parabolas: Hook = Record.blank()
    approximate: Hook = Record.blank()
    shut_joints: Hook = Record.blank()  # all that a step of no length does
