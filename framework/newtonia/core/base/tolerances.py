"""The engine's tolerances and limits, each with its reason.

Each is a pure number, applied to the bodies' own sizes and speeds, so that atoms and planets
behave alike. The one exception is the fallback step.
"""

EPSILON = 2.0**-52  # the spacing of float64 numbers near 1

# A link or a shape turns by no more than this angle in a sub-step, in a pass of a projection, or
# between checks for events. Beyond that its points and its J would not hold.
MOST_SWING = 0.25

# Two faces bear a load together, or make a shallow hollow, if the cosine between them is more.
ALIKE = 0.95

# Guards against rounding, which contacts and joints share. Each but the first is a share of a size.
TINY = 1e-300  # stands in for zero in a divisor
LAST_DIGITS = 1e-15  # moves a number by a few of its last bits
SUM_ROUNDING = 1e-12  # what a long sum can be out by
FAINT = 1e-9  # surely more than that, and too little to show in any result
SLIGHT = 1e-6  # surely more than what a search or a square root leaves, yet not meant
LEAST_SHARE = 1e-3  # the floor of a scale that could vanish, beside one that does not


# --- The step

# One frame of a screen, in the world's unit of time: the step when nothing suggests another.
FALLBACK_STEP = 1 / 60
# About 200 steps per oscillation: smooth on screen, and within 1e-3 for a second-order method.
STEPS_PER_TIME_SCALE = 32
# Error control resolves the motion by itself, so it needs only about 30 steps per oscillation.
CONTROLLED_SLACK = 8.0
# With error control, this share of the moving bodies may be slower than the step allows for. Any
# number may be quicker, but by no more than the second factor, or their inner steps would run out.
SLOWER_BODIES = 0.25
MOST_HASTE = 2.0**14
# In a web that is no more than so many links across, one can still follow each body's own swing.
SMALL_WEB = 8
# In SI, a scene that would step by no more than this many seconds is watched in real time, so it
# gets the fallback step or less.
EVERYDAY_STEP = 2.0
# There, nothing that lasts so many seconds is missed. Elsewhere, nor is the second share of a step.
GLANCE = 0.25e-3
GLANCE_SHARE = 1 / 64
# Beyond this share of a time scale, even a stable fixed-step method is visibly wrong.
LONGEST_SAFE_STEP = 0.5
# Times that differ by no more than this share are the same instant, reached by different sums.
CLOCK_SLACK = 8 * EPSILON

# --- Error control

# The error allowed in one inner step, as a share of the body's speed. It leaves six digits after
# a million inner steps, and stands well above rounding.
DEFAULT_TOLERANCE = 1e-12
# A stride that runs ahead of the world is held to less. Steps cut short by dt are far within the
# tolerance, and a stride should be nearly as good, read anywhere inside it.
FREE_TOLERANCE = 1e-14
# An implicit stride has this much rounding in its estimate of the error.
SMALLEST_IMPLICIT_TOLERANCE = 1e-13
# A stride covers at most this many of the world's steps, so that it stays finite.
FURTHEST_AHEAD = 2.0**40
# Below this, the error estimate is rounding noise.
SMALLEST_TOLERANCE = 1e-15
# A body at rest is held to this share of the fastest body's speed, not to its own.
SLOWEST_SHARE = 1e-3
# Nor is any speed less than this, in any units. The tail of a pulse begins where numbers underflow.
NO_SPEED = 1e-60
# An error that cannot move a position by this share of itself in a whole step is rounding.
ROUNDING_FLOOR = 16 * EPSILON
# Forces that hardly depend on position get this share of that, so that a dying motion ends.
LEAST_ROUNDING = 1e-6
# More inner steps than this in one step mean a singular or chattering force, not a hard one.
MOST_INNER_STEPS = 100_000
# So do this many trials that overflow, or are shorter than this share of the step. Finding the
# instant of a jump in a force takes a few dozen.
MOST_FAILED_TRIALS = 1_000
SHORTEST_USEFUL_STEP = 1e-13
# Above this many moving bodies "auto" gives up error control, which costs 12 force evaluations.
LARGEST_CONTROLLED_CROWD = 20_000
# An implicit kick or turn has settled when a pass changes it by less than this share.
IMPLICIT_TOLERANCE = 4 * EPSILON
MOST_IMPLICIT_PASSES = 60

# --- Sizes

# Around 12 GB of moving bodies. More is nearly always a slip, and would exhaust the memory.
MOST_ENTITIES = 10_000_000
# What an entity's Python objects take, and those of each of its components.
ENTITY_BYTES = 450
COMPONENT_BYTES = 280
# Entities that come one at a time ask for memory once in so many.
ENTITIES_AT_ONCE = 2**16
# Memory that must be left over, for small things and for loading kernels.
SPARE_BYTES = 2**26
# Rounding may carry a flat body's moments just past the triangle inequality, in float32 too.
INERTIA_SLACK = 1e-6
# 800 MB of samples.
MOST_RECORDED_NUMBERS = 100_000_000
# Beside its numbers, a sample needs its time, its place in their order, and room to find those.
SAMPLE_BYTES = 40
# Each run of an ensemble holds a future of about 2 kB while it waits.
MOST_RUNS = 1_000_000
# Room for the most entities, each with a position, a velocity and a mass.
LARGEST_SNAPSHOT_BYTES = 2**30
# Seeding a generator costs its pool's size times that of pool and seed. NumPy's pool has 4 words.
LARGEST_SEED_POOL = 256
LONGEST_SEED = 4096
