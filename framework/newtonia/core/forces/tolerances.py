"""The tolerances and limits of users' forces, each with its reason."""

# --- A potential that changes with time

# Its slope is taken over this share of a step: truncation and rounding both stay near 1e-9.
TIME_NUDGE = 2.0**-13
# An interval is searched for a jump while one half changes this many times as much as the other.
JUMP_CONTRAST = 1.25
