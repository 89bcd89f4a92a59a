"""The tolerances and limits of the stepper, with their reasons.

A size is that of the thinner body of a pair. Work is counted in bodies, contact points and rows
that are visited, so that a run repeats on any machine.
"""

from newtonia.core.jit import kernel

# --- Contacts

# Bodies touch when the gap is under this share of a size, and at rest they overlap by no more.
SLOP = 1e-4

# Near each other, two bodies move by no more than this share of the lesser radius in a sub-step.
STRIDE = 0.25

# --- Sweeps

# They aim at rates that are right to this share of the speeds in play. An impact must keep its
# energy, and so is solved more closely.
SOLVED = 5e-5
IMPACT_SOLVED = 1e-8
# A rope or a stop pulls on a whole linkage, so the same error in its rate is a larger one in its
# force. A lone one is solved so many times more closely.
BOUNDED_CARE = 30.0

# After this much work they also stop when no contact sinks by SLOP in the sub-step. That allowance
# grows as the cube of the work, up to the overlap that is allowed. A projection, which goes on in
# later sub-steps and changes no velocity, is given the second figure, and a rebound the third.
EFFORT = 2e4
PROJECTION_EFFORT = 4e3
IMPACT_EFFORT = 1e6

# Solving a joint's equality is as much work as visiting so many points.
VISITS_TO_EQUALITY = 3

# With N sub-steps to a step each starts nearer its answer, and so gets 1 / √N of that effort.
# A large pile gets at least so many sweeps for that effort. With fewer it heaves as a spring does.
FEWEST_SWEEPS = 8.0

# What a solve does not need of its effort is saved up, to this much. So one that is hard but rare,
# such as the first of a tall tower, is done in full.
SAVED_EFFORT = 2e6

# After so many sweeps, elimination is tried on a problem of up to so many points and rows, if the
# savings allow so many factorisations. A visit is worth so much of the direct solver's work.
SWEEPS_BEFORE_ELIMINATION = 16
MOST_ELIMINATED = 2000
FEWEST_FACTORISATIONS = 4
WORK_OF_VISIT = 5.0

# Friction and its normal force can chase each other round, or run away in a wedge. So after so many
# restarts or sweeps, friction keeps the bound that it has.
MOST_RESTARTS = 24
MOST_FOLLOWING = 1000

# A force has run away at this many times what would hold up its island, or stop it in a step.
RUNAWAY = 1e3

# After this much they stop in any case, and the run warns.
MOST_EFFORT = 2e7

# --- Impacts

# In each step, an island may spend this much work on ending sub-steps at the instants of impacts.
TIMING_WORK = 4000

# A bounce that lasts less than this share of a sub-step is then not followed.
SHORTEST_BOUNCE = 1 / 8

# A contact that strikes again at once is at rest, unless it is faster than so many times what its
# bodies gain by falling meanwhile.
CHATTER = 8.0

# A shock passes on for this much work at one instant. If it loses energy, it collapses much sooner.
SHOCK_WORK = 4e6
LOSSY_SHOCK_WORK = 2e4

# --- Error control

# The energy that may be gained or lost unbooked. A sub-step is allowed the first share of the
# kinetic energy. Where contacts make heat, a whole step is allowed the second, and the third share
# of that heat.
ENERGY_DRIFT = 1e-5
LOSSY_DRIFT = 3e-5
HEAT_ERROR = 4e-3

# Without impacts a joint's errors cancel over each swing. With elastic ones they add up, so a whole
# step is allowed only this, and a sub-step a third of it. That is 0.1 % in ten seconds.
JOINTED_DRIFT = 1.5e-6

# One that is out by this factor, beyond what the step's earlier ones have spared, is taken again.
REJECTED = 5.0

# For that, a step may be cut into so many sub-steps; but after this much work, only into few.
MOST_SUBSTEPS = 4096.0
CONTROL_WORK = 2e7
FEW_SUBSTEPS = 16.0

# The first sub-step after an edit is this share of the usual.
FIRST_SHARE = 1 / 32

# Past this much work in a step, and so many visits to each body, point and row, the rest of the
# step is taken in a few sub-steps of a few sweeps, and the run warns. Preparing a sub-step or a
# round counts as so many visits.
MOST_WORK = 1e8
MOST_VISITS = 1e4
VISITS_TO_PREPARE = 8.0

# A link under tension vibrates across its length through no more than this angle in a sub-step.
MOST_PHASE = 0.7

# A link breaks at the end of a sub-step, so with one that can, a step has at least so many.
BREAKABLE_SUBSTEPS = 16

# At the end of a step, the joints are shut in so many passes at most.
MOST_CLOSINGS = 5

# --- Sleep

# An island sleeps when no body has moved by SLOP in the time of this many falls through a size.
STILL_FALLS = 3.0

# It wakes when the force on one of its bodies changes by this share.
LOAD_CHANGE = 1e-6


@kernel(inline=True)
def care_for(extent: float) -> float:
    """A small problem can afford a smaller error, and has no crowd in which to hide one."""
    return min(max(extent / 300.0, 0.01), 1.0)
