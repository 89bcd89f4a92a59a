"""The tolerances and limits of collision detection, with their reasons."""

from newtonia.core.base.tolerances import EPSILON

# --- Touching

# Bodies touch when the gap is under this share of the smaller. Error control holds a gap to less.
TOUCH = 1e-11

# A gap is also uncertain by this share of the coordinates that it was found from.
ROUNDING = 32 * EPSILON

# A point or a Segment is given a thickness, so that it is always clear which side of a Segment it
# lies on. That is this share of the smallest non-spherical shape, or of the largest thin one that
# is free, so as to be far above the gap at which those touch. It is no less than so many roundings.
SKIN = 1e-9
ROUNDINGS_IN_SKIN = 200.0

# A contact has left its face or corner, or a bead its section, when so many tolerances beyond it.
OVERHANG = 16.0

# Sub-steps let bodies overlap by this share of the smaller at most.
NEAR = 0.02

# A shape turns by no more than this over its number of corners in one trial step, in radians.
MOST_TURN = 1.0

# --- Solids

# Flat shapes share a plane if they lean apart by less than this angle, or share of their size.
IN_PLANE = 0.1 * SKIN

# Points of two solids strike together if their gaps are within so many tolerances.
TOGETHER = 3000.0

# Edges that cross at less than this angle have no sure common normal, so a face's stands in.
PARALLEL = 1e-4

# A rim that leans by less than this angle has no lowest point.
LEVEL = 1e-13

# A cylinder's end that lies flat rests on so many points of its rim. In sub-steps, so does any face
# at most.
MOST_POINTS = 8

# In a pile, two edges are the contact only if they beat every face by this share of a size.
EDGE_BIAS = 2e-3

# Two points of a capsule within this share of its radius have the same gap, to the tolerance.
SAME_PLACE = 1e-5

# --- Tracks

# A smooth curve is cut into bends that turn by about this angle.
MOST_BEND = 0.25

# A ball that fills a bend leaves its centre this share of the bend's radius, at least.
SHARPEST = 1e-6

# A body looks for pieces of a track at least this share of the track's size ahead.
LEAST_LOOK = 0.01

# But on a Polyline it looks no further than so many stretches of the mean length.
STRETCHES_AHEAD = 2.0

# A track crosses itself only between places this share of its length apart.
SHORTEST_LOOP = 1e-3

# A body still rides a track when it hops by its own size plus this share of a loop's length.
HOP = 0.02

# --- The broad phase

# After an impact a ball is seldom faster than this many times the r.m.s. speed. If it is, the
# slice is done again.
SPEED_ALLOWANCE = 3.0

# Bodies within this share of their size may touch even if they are at rest, since others jostle.
LEAST_MARGIN = 0.1

# With more candidates than so many for each body and so many besides, shorter slices are cheaper.
MOST_PAIRS_PER_BODY = 8
SPARE_PAIRS = 2000

# But a slice is always long enough for a body at that speed to move this many sizes.
LEAST_STRETCH = 2.0


# Points whose normals have a cosine above this are one face, and share their friction.
SAME_FACE = 1.0 - 1e-5

# The direct solver finds its forces again if they move a face's friction by this share of a size.
RECENTRE = 1e-10
