"""The tolerances and limits of rotation, with their reasons."""

from newtonia.core.base.tolerances import EPSILON

# ω and L that part by less than this angle are parallel, but for the rounding in R I⁻¹ Rᵀ L.
PARALLEL = 32 * EPSILON
# A principal moment below this share of the largest is a zero, blurred by finding the axes.
ZERO_MOMENT = 64 * EPSILON
# The series for a turn through this many radians reaches rounding within the terms allowed.
LONGEST_TURN = 0.25
MOST_TERMS = 24
# A tumble of more pieces than this takes seconds for each step, and is nearly always a slip.
MOST_PIECES = 10_000_000
# The energy correction stops at rounding, which Newton's method reaches in three or four turns.
ENERGY_ROUNDING = 4 * EPSILON
MOST_CORRECTIONS = 8
