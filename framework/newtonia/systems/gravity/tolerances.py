"""Gravity's thresholds and limits, each with its reason."""

# --- The default step

# The step follows the orbits about this many of the heaviest bodies, if they hold most of the mass.
PRINCIPAL_BODIES = 32
# Only this many bodies are examined, so that a spawn stays cheap in a large world.
MOST_ORBITS_EXAMINED = 2048
CLOUD_SAMPLE = 192
# In a cloud of like masses, this share of the bodies may change faster than the step allows for.
CLOUD_QUANTILE = 0.1
# A passage through periapsis may shorten a body's time scale by this much. A plunge has no limit.
DEEPEST_PLUNGE = 64
# With error control the step need only show the encounter, and inner steps resolve it.
DEEPEST_SHOWN_PLUNGE = 8
# A long ellipse may lengthen it by this much. A near parabola would have no limit.
LONGEST_COAST = 16
# A close pair may shorten the step to this fraction of a typical body's,
SHORTEST_SHARE_OF_TYPICAL = 1 / 64
# but the step never holds more than this many of the pair's own, or inner steps would run out.
MOST_PAIR_STEPS = 1024
