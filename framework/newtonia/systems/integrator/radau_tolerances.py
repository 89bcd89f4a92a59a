"""The tolerances of the Gauss–Radau method, each with its reason."""

# The estimate bounds the error of a step across a jump in a force. On smooth motion it gives about
# 25 steps per turn of a circle, and the true error is then below rounding.
RADAU_TOLERANCE = 1e-13
# The error is estimated from the curve's last two terms. At these weights, a jump in a force counts
# for about its own size wherever it falls, and rounding noise is not magnified.
LAST_TERM_WEIGHT = 2e-5
SPARE_TERM_WEIGHT = 2e-4
# An unsettled step errs the same way each time, so it must be far within the allowed error.
SETTLED_SHARE = 1e-4
MOST_PASSES = 12
# A step is at most this many times the last, or the last curve is no guide to the next.
FASTEST_GROWTH = 3.0
