"""The tolerances and limits of joints, with their reasons."""

from newtonia.core.base.tolerances import EPSILON

# A length is known only to this share of the coordinates of its ends and of their way in a step.
ROUNDING = 2 * EPSILON

# A pivot at rest at the origin has no coordinates to speak of. This is nothing in any unit.
LEAST_ROUNDING = 1e-100

# A rope within this many roundings of its length is at full length.
FULL_LENGTH = 256

# A body with more joints than twice this is split into parts, which keeps the matrix sparse.
ENDS_PER_PART = 8

# A body that they twist cannot be split, and costs the cube of the number of their rows.
MOST_ROWS_ON_A_SPINNING_BODY = 400

# A rope has a row for each wheel that it grips, and each row needs a key of its own.
MOST_PULLEYS = 500

# A rope has come off a wheel when it lies on it through less than this many radians, or when it
# runs out of the wheel's plane by more than this share of its length.
LEAST_WRAP = -1e-6
MOST_SKEW = 0.5

# A joint gives a thin rod this share of its largest moment about its length. With less, the
# rounding in its spin would shorten the integrator's steps.
LEAST_MOMENT = 1e-5

# A motor's position may begin this far from its link's: in radians, or as a share of the lengths.
MISPLACED = 1e-6

# A motor that its limit has held back makes up its lag at a rate of once in so many steps.
CATCH_UP_STEPS = 8.0

# Links whose loads are within this share of each other, for their strengths, break together.
EQUAL_LOAD = 1e-11

# A corner catches a bead that would rise less than this share of a section beyond it, which cuts
# off its last swings in a valley. It lets go of one that has moved back by the second share, or
# whose load leans onwards by that many radians.
LOWEST_SWING = 1e-7
LET_GO = 1e-6

# A rope swings past meeting or leaving a peg by this angle. That costs its square in energy.
PAST_THE_PEG = 1e-7

# It has come off a peg when it bends the other way by this angle, which rounding cannot do.
LEAST_WRAP_ON_PEG = -1e-9

# An end has reached a peg when this share of the rope is left between them.
WOUND_UP = 1e-3
