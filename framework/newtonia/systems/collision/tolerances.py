"""The tolerances and limits of collision detection, with their reasons."""

from newtonia.core.base.tolerances import EPSILON

# --- Touching

# Bodies touch when the gap is under this share of the smaller. Error control holds a gap to less.
TOUCH = 1e-11

# A gap is also uncertain by this share of the coordinates that it was found from.
ROUNDING = 32 * EPSILON

# A point or a Segment is given this share of the smallest outline as its thickness, and no less
# than so many roundings, so that it is always clear which side of a Segment it lies on.
SKIN, ROUNDINGS_IN_SKIN = 1e-9, 200.0

# A contact has left its face or corner when it is this many tolerances beyond it.
OVERHANG = 16.0

# Bodies this near, as a share of their size, can be resting on each other in a soft pile.
NEAR = 0.02

# An outline turns by no more than this over its number of corners in one trial step, in radians.
MOST_TURN = 1.0

# A contact point stays valid while the bodies move by so many sizes, or turn by this angle.
MOST_SLIDE, MOST_SWING = 2.0, 0.25

# --- The broad phase

# After an impact a ball is seldom faster than this many times the r.m.s. speed. If it is, the
# slice is done again.
SPEED_ALLOWANCE = 3.0

# Bodies within this share of their size are candidates even when at rest.
LEAST_MARGIN = 0.1

# With more candidates than so many for each body and so many besides, shorter slices are cheaper.
MOST_PAIRS_PER_BODY, SPARE_PAIRS = 8, 2000

# But a slice is always long enough for a body at that speed to move this many sizes.
LEAST_STRETCH = 2.0
