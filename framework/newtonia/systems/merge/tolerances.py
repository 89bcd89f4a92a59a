"""Merge's tolerances and limits, each with its reason."""

# Up to this many balls, the step stops at each touch. Among more, some pair is always close.
MOST_BALLS_TIMED = 500
# Balls touch when their gap is under this share of their radii, or is lost in rounding.
TOUCHING = 1e-12
# A piece of a step aims to close this share of a gap, so that it seldom has to be undone.
CLOSED_SHARE = 0.99
# It closes at most this share of the distance between centres, in which time even an inverse-square
# force cannot bring them together.
FURTHEST_APPROACH = 1 / 3
# A piece this short, as a share of dt, is accepted unexamined: the motion in it must be a jump.
SHORTEST_PIECE = 1e-13
# More pieces than this in one step mean that dt is far too long for the scene.
MOST_PIECES = 100_000
