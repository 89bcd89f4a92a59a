"""The tolerances and limits of joints, with their reasons."""

from newtonia.core.base.tolerances import EPSILON

# --- Lengths

# A length is known only to this share of the coordinates of its ends: its "blur".
BLUR = 2 * EPSILON
# A pivot at the origin has no coordinates to speak of. This is nothing in any unit.
LEAST_BLUR = 1e-100
# A rope within this many blurs of its length is at full length. An event is located as closely.
REACH = 256
# An error of more reaches than this does not come from stepping, so its repair is booked.
EDIT = 4
# An error beyond this share of a link's size that cannot be repaired means links that contradict.
CONTRADICTION = 1e-5
# A repair swings a link or a body by at most this many radians at a time, so that J still holds.
LONGEST_SHIFT = 0.25
# Drift needs one or two passes. A body dragged far from its chain can need hundreds.
MOST_PASSES = 5000

# --- The equations. A pivot is the share of a diagonal entry that the rows before it leave.

# A smaller pivot is rounding alone.
SMALLEST_PIVOT = 4 * EPSILON
# For each such factor in the smallest pivot, as from a huge mass ratio, solve again for the rest.
REFINE_BELOW = 1e-4
# A row with a pivot of this size is surely needed. The weaker ones are examined together.
CLEAR_PIVOT = 1e-2
# Below this a row only repeats others: links within 3e-6 radians of parallel are parallel.
REDUNDANT_PIVOT = 1e-11
# A dead point: the pivot is this small, and within one step has fallen to this share of itself.
DEAD_PIVOT = 1e-6
COLLAPSE = 1e-2
# A row left out as redundant may accelerate by this share of what is around it, and no more.
UNHELD = 1e-4
# The shares of a load that redundant links carry are found to this accuracy.
SHARING = 1e-13

# --- Ropes

# A rope that pushes with this share of the accelerations around it has gone slack.
PUSH = 1e-10
# A rope that could slacken by no more than this many reaches stays taut. Two ropes would
# otherwise jerk each other for ever, each time by less.
SMALLEST_HOP = 400
# Between checks, no link swings by more than this many radians, however long dt is.
LONGEST_SWING = 0.25
# Past this many events in a step, the ropes are only caught at its end.
MOST_EVENTS = 64
# Enough halvings to reach the rounding of the time itself.
MOST_TRIALS = 100

# --- Sizes

# Under error control dt need only be short enough to watch, which 100 steps a swing are.
CONTROLLED_LEEWAY = 2.0
# A body with more constraints than this is split into parts, which keeps A sparse.
ENDS_PER_PART = 8
# A body that they twist cannot be split, and costs the cube of their number.
MOST_ENDS_ON_A_SPINNING_BODY = 400
