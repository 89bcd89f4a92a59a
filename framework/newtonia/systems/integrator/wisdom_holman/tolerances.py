"""The thresholds and limits of the Wisdom–Holman method, each with its reason."""

import math

# --- Kepler's equation

# Up to this |β X²|, about the square of the angle turned, Stumpff's series are right to rounding.
LARGEST_SERIES_ARGUMENT = 0.25
# Newton's method squares the error, so a correction below this share of X leaves only rounding.
LAST_CORRECTION = 1e-9
# Halving alone would narrow any bracket to one number in this many tries.
MOST_ITERATIONS = 2200
# Dividing by four this often brings any finite number within the series' reach.
MOST_QUARTERINGS = 520

# --- Jacobi's coordinates

# The bodies are sorted again when a mass is this many times as far out as one that comes after it.
# Each sorting shifts the energy by about the method's error, so orbits that merely cross must not.
OUT_OF_ORDER = 2.0

# --- Warnings

# With under ten steps to a turn, the kicks begin to resonate with the orbit.
LARGEST_TURN = math.tau / 10
# An encounter is missed if it may put a velocity out by this share of the orbital speed.
# Jupiter and Saturn, in steps of 100 days, come to a fiftieth of it.
LARGEST_ENCOUNTER_ERROR = 1e-3
# Encounters are looked for with this many of the heaviest planets. All pairs would undo a tree.
MOST_WATCHED = 32
