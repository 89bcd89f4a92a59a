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

# --- The sums

# Up to this many bodies, visiting each pair once is quicker than filling vector lanes.
FEW_BODIES = 7
# A block of this many bodies fits in 4 kB, beyond which a processor confuses its addresses.
LANES = 48
# The widest vector instructions take this many numbers. A block is padded to a multiple of it.
LANES_AT_ONCE = 8
# Beyond this many pairs, error control would slow a live view to a crawl: "auto" then uses Verlet.
CROWD_PAIRS = 500**2
# A crowd's step has missed an encounter if its estimated errors in velocity, squared and summed,
# come to this share of the squared speeds. A resolved orbit gives 1e-6.
LARGEST_VELOCITY_ERROR = 1e-3
# A thread takes about 0.1 ms to start and stop, and this many pairs take about 0.3 ms.
PAIRS_PER_THREAD = 600_000
# Threads take pieces as they come free, which evens out unequal groups and busy cores.
PIECES_PER_THREAD = 8
# A piece of this many pairs takes some 20 ms, after which Ctrl-C is seen.
PIECE_PAIRS = 40_000_000

# --- The tree

# Up to this many masses, the direct sum is as quick as the tree, and exact.
FEWEST_TREE_MASSES = 128
# Measured best on a Plummer sphere. Larger leaves and groups mean shorter walks but longer lists.
LEAF_SIZE = 8
GROUP_SIZE = 96
# A cell is far enough away if its width is under theta times its distance. Its width is taken as
# this many radii, which makes the error a little less than a classic octree's at the same theta.
WIDTH_PER_RADIUS = 1.5
# About how many cells and bodies pull on a group at theta = 1. It only sizes the threads' pieces.
TYPICAL_LIST = 400
