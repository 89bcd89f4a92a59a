"""The tolerances and limits of users' forces, each with its reason."""

# --- A potential that changes with time

# Its slope is taken over this share of a step: rounding then stays near 1e-12 of it a step.
TIME_NUDGE = 2.0**-13
# An interval is searched for a jump while one half changes this many times as much as the other.
JUMP_CONTRAST = 1.25
# A change smaller than this share of a potential or a force may be rounding.
SMALLEST_JUMP = 1e-12
# These place a jump to within the rounding of a step's length.
MOST_HALVINGS = 53

# --- Measured time scales

# The first nudge, as a share of the largest coordinate. Each next one is 16 times smaller.
FIRST_NUDGE = 1e-6
# Enough to come down from 1 to the size of an atom, for a body that starts at the origin.
MOST_NUDGES = 8
NUDGE_AGREEMENT = 0.05
# A collision is brief and rare, and Verlet follows it well in about 25 steps.
COLLISION_SLACK = 4.0
# The fastest body then moves a quarter of the cut-off in a step, at most.
CROSSING_SLACK = 8.0

# --- Pairs

# This many pairs go to the user's method at once: its arrays then stay in the processor's cache.
BATCH_SIZE = 8192
# Among fewer bodies, testing every pair is as quick as searching.
FEWEST_TO_SEARCH = 64
# The search looks this share beyond the cut-off, so that its list lasts for many steps.
SKIN = 0.2
# Above this many moving bodies "auto" gives up error control, which costs 12 evaluations a step...
CROWD = 500
# ... and many more whenever a pair crosses a cut-off, where the force is not smooth.
CROWD_WITH_CUTOFF = 32

# --- Watching for brief things

# The margins of so many of a force's bodies are followed.
MOST_WATCHED = 64
# A force on so many bodies or pairs is sampled at every glance, and one on more less often. A
# stride then holds so many samples at most.
SAMPLED_BODIES = 16
MOST_SAMPLES = 1024
# A third difference above this share of the lower ones is a jump or a kink.
ROUGHNESS = 0.1

# --- Compiling

# A notebook may change a global a few times. More often suggests a loop, at a second each time.
MOST_QUIET_RECOMPILES = 8

# --- Constraints

# A body has three coordinates, and a room has six walls.
MOST_CONSTRAINT_ROWS = 64

# Two conditions make a curve if they cross at more than this angle. Their slopes are found to less.
LEAST_CROSSING = 1e-6
# A difference spans at most this share of the coordinates, and so many steps of the world.
LONGEST_DIFFERENCE = 2.0**-7
LONGEST_TIME_DIFFERENCE = 8.0
# Where those of the fourth order are this near, those of the sixth are right to about 1e-13.
DIFFERENCES_AGREE = 1e-9
# Enough halvings to reach rounding, and as many doublings to come back.
MOST_STEP_CHANGES = 100
# A wrong formula for a gradient is off by far more than this share.
GRADIENTS_AGREE = 1e-6
