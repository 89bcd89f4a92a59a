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
# Beyond this many pairs, a method of high order would slow a live view to a crawl.
CROWD_PAIRS = 500**2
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


# --- Close encounters in a crowd

# Masses are a cloud if those beyond the heaviest so many hold more than this share of them all.
MOST_EXACT_MASSES = 64
CLOUD_SHARE = 0.01
# The common step's tolerance, as in `integrator/crowd.py`; and that with a softening.
COMMON_TOLERANCE = 3e-6
SOFTENED_TOLERANCE = 1e-4
# A body's own step is this share of the time in which it passes or falls onto its nearest partner.
ACCURACY = 0.04
# Those hold from so many masses on. Fewer can afford more, up to the method for a few bodies.
FULL_CROWD = 300
# A body reaches so many times as far as a typical one flies in a common step; but no further than
# where its kick in that step is the last share of a typical speed.
REACH_OF_FLIGHT = 8.0
NEGLIGIBLE_KICK = 2.5e-6
# And so many times the radius at which an orbit round it turns by a radian in that step.
REACH_OF_FALL = 12.0
# A body with all of the mass takes so many whole steps as that step, since its well is so deep.
CENTRAL_STEPS = 4.0
# Within this share of the reach, all of the pull is near.
INNER_REACH = 0.1
# The typical speed is found anew when it is out by this factor.
SPEED_CHANGE = 1.3
# A body with more than so many times that speed is circling a partner, and gets no further.
FASTEST_PASSER = 16.0
# With so few masses, each is compared with every body.
FEW_MASSES = 32
# A plunge is not followed within this share of the reach, if its energy is under the second share
# of the depth there. That leaves out under a thousandth of the orbit's period.
DEEP = 1e-4
PARABOLIC = 0.01
# A step of its own is at least this share of the common one, which holds at most so many blocks.
SHORTEST_BLOCK = 2.0**-50
MOST_BLOCKS = 20_000_000
