"""The tolerances and limits of joints, with their reasons."""

from newtonia.core.base.tolerances import EPSILON

# A length is known only to this share of the coordinates of its ends and of their way in a step.
ROUNDING = 2 * EPSILON

# A pivot at rest at the origin has no coordinates to speak of. This is nothing in any unit.
LEAST_ROUNDING = 1e-100

# A rope within this many roundings of its length is at full length.
FULL_LENGTH = 256

# Under error control dt need only be short enough to watch, which 100 steps a swing are.
CONTROLLED_MARGIN = 2.0

# A body with more joints than twice this is split into parts, which keeps the matrix sparse.
ENDS_PER_PART = 8

# A body that they twist cannot be split, and costs the cube of the number of their rows.
MOST_ROWS_ON_A_SPINNING_BODY = 400
