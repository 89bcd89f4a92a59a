"""Putting the crowd's solver together. This happens only once a scene needs it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from newtonia.core.jit import Floats, Hook
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.systems.contacts.crowd.accounts import Pile
from newtonia.systems.contacts.crowd.contacts import COLOURS, Listing
from newtonia.systems.contacts.crowd.lag import Totals
from newtonia.systems.contacts.crowd.memory import FIRST, NORMAL, PRESS, RUB, SECOND
from newtonia.systems.contacts.crowd.pile import settle
from newtonia.systems.contacts.crowd.sweeps import Motion
from newtonia.systems.contacts.plumbing import zeros
from newtonia.systems.contacts.tolerances import (
    BALL_STIFFNESS,
    FINE_BODIES,
    MOST_FINENESS,
    OUTLINE_STIFFNESS,
)

if TYPE_CHECKING:
    from newtonia.systems.contacts.parts import Parts


def build_pile(parts: "Parts") -> Hook:
    plan, state = parts.plan, parts.plan.state
    count = len(state.ids)
    turning = state.inverse_inertia[:, 2, 2] if len(state.spins) else np.zeros(count)
    masses = {
        "inverse_mass": np.append(parts.bodies.inverse_mass[:count], 0.0),
        "inverse_inertia": np.append(turning * parts.bodies.mobile[:count], 0.0),
    }
    motion = Motion(**masses, **zeros("velocity spin moved turned", (count + 1, 3)))
    listing = Listing(
        queue=parts.queue,
        survey=parts.survey(),
        memory=parts.memory,
        motion=motion,
        colours=np.zeros(count, np.int64),
        starts=np.zeros(COLOURS + 2, np.int64),
    )
    affordable = min(MOST_FINENESS, FINE_BODIES // len(parts.bodies.movers))
    pile = Pile(
        listing=listing,
        proposed=Checkpoint.sized_for(state),
        stiffness=OUTLINE_STIFFNESS if parts.outlines_move else BALL_STIFFNESS,
        fineness=max(2 if parts.outlines_move else 1, affordable),
        uniform=parts.uniform,
        size=parts.typical_size,
        rejoin=parts.rejoin,
        rows=np.zeros(count, np.int64),
        pressed=np.zeros(count + 1, np.bool_),
        twist=np.zeros((count + 1, 3)),
        free=Motion(**masses, **zeros("velocity spin", (count + 1, 3))),
        totals=Totals(
            mass=np.zeros(count),
            **zeros("grounded glides", count, np.bool_),
            **zeros("force growth", (count, 3)),
            **zeros("gain spin_gain", (count + 1, 3)),
        ),
    )
    return plan.bind(settle, pile)


def crowd_reactions(parts: "Parts", row: int) -> Iterator[tuple[Floats, Floats]]:
    """The normal force and the friction that each of a row's contacts last bore."""
    forces, own = parts.memory.forces[: parts.memory.count], parts.plan.state.ids[row]
    for sign, mine in ((1, forces[:, FIRST] == own), (-1, forces[:, SECOND] // 2 == own)):
        for found in forces[mine]:
            yield sign * found[PRESS] * found[NORMAL : NORMAL + 3], sign * found[RUB : RUB + 3]
