"""Every tolerance and limit of the contacts, with its reason.

Each is a pure number, applied to the bodies' own sizes and speeds.
"""

from newtonia.core.base.tolerances import EPSILON

# --- Touching

# Bodies touch when the gap is under this share of the smaller. Error control holds a gap to less.
TOUCH = 1e-11
# A gap is also uncertain by this share of the coordinates that it was found from.
ROUNDING = 32 * EPSILON
# A speed under this share of the scene's greatest is rounding, and no approach.
SPEED_NOISE = 1e-13
# A point or a Segment is given this share of an outline's size as its thickness, so that it is
# always clear which side of a Segment it lies on.
SKIN = 1e-9
# A bounce that would rise less than this many gap tolerances ends in rest. For an elastic one that
# is rounding. Otherwise it cuts off the last ten-thousandth of the time that bouncing lasts.
LOWEST_ELASTIC_BOUNCE = 4.0
LOWEST_BOUNCE = 1000.0
# Friction can keep a jammed body chattering for ever. After so many flights in one step, the lowest
# bounce that can lose energy rises as the square of their number, by this factor at most.
PATIENT_FLIGHTS, MOST_HASTE = 200, 1e4
# A link that holds two shapes within each other by this share of their sizes is a mistake.
MISFIT = 1e-6
# Joints lock a contact if they leave less than this share of its response to a push.
LOCKED = 1e-9
# An approach under this share of the sliding speed is a seam in the floor, and is not reported.
GRAZING = 1e-5

# The default step lets the fastest body cross the scene no more than this many times. Steps are
# right at any length, but atoms in SI would strike each other a billion times in 1/60 s.
MOST_CROSSINGS = 8

# --- Candidates

# After an impact a ball is seldom faster than this many times the scene's r.m.s. speed. If it is,
# the slice is done again.
PACE = 3.0
# Bodies within this share of their size are candidates even when at rest.
LEAST_LEEWAY = 0.1
# A slice is short enough for a body at that pace to move this many sizes; in a thin gas, more.
LEAST_STRETCH = 2.0
# So few bodies can all be paired with each other, however long the step.
FEW_BODIES = 24
# With more candidates than this for each body, shorter slices are cheaper.
MOST_PAIRS_PER_BODY = 8

# --- Flights

# Homing in on an impact takes about five moves. A graze takes more, and is then taken up again.
MOST_APPROACHES = 50
# In a crowd, a ball that rattles or loses energy so often in one slice is coming to rest.
MOST_RATTLES = 64
MOST_LOSSES = 12
# About ten seconds' work. More impacts than this in one slice mean that a ball is wedged.
MOST_IMPACTS = 100_000_000

# --- Exact steps

# Each event moves the whole world, so beyond these many shaped or moving bodies it is a crowd.
MOST_EXACT_SHAPES = 300
MOST_EXACT_BODIES = 5000
# The unknown forces solved together: one to a contact, three with friction, five with rolling.
MOST_UNKNOWNS = 240
# A step is left to the crowd's method after this much arithmetic on problems with more than a few
# unknowns (some ten milliseconds), or this many flights of one body (some ten seconds).
FEW_UNKNOWNS = 30
MOST_WORK = 3e7
MOST_BODY_FLIGHTS = 4e6
# It is tried again after this many steps, and after twice as many on each further failure.
FIRST_WAIT, LONGEST_WAIT = 8, 128
# Added to the scaled matrix's diagonal, so that redundant contacts share their load. Each
# refinement shrinks its effect by this figure times the ratio of masses.
REGULARISER = 1e-10
REFINEMENTS = 3
# Forces are found when no contact is out by more than the first share of the load. The second is
# accepted at the last round, since friction can converge slowly.
SOLVED, NEARLY_SOLVED = 1e-11, 1e-7
MOST_ROUNDS = 24
# The load is taken to be at least this many times the noise, so that rounding decides nothing.
NOISE_IN_LOAD = 1e10
# A contact slips, or is about to, above this many times the noise in speed or in load.
SLIP = 100.0
# A held contact has lifted off or broken away above this share of the load: more than SLIP allows,
# so that the next flight is sure to notice.
BREAKAWAY = 1e-8
# That instant is found to this share of a step. The error in the motion goes as its square.
EVENT_TIME = 1e-8
# Under this many times the noise, the direction of slip is taken from the start of the flight.
FAINT_SLIP = 1e5
# A slip is turning if it gains this much sideways for what it gains or loses ahead. A flight then
# changes it by no more than the second share of itself.
TURNING_SLIP, SAFE_SHARE = 1e-3, 0.8
# A contact has left its face or corner when it is this share of a size beyond it.
SAME_POINT = 1e-6
# A held contact that moves at this many times the noise has been jerked by a rope. The second is
# for fixed-step methods, which drift far more.
JOLT, ROUGH_JOLT = 1e5, 1e11
# An instant, as a share of a step. Wedged bodies get the impulse that carries them through one.
INSTANT = 1e-6
# The trial impulse that measures joints, beside the load: too small to slacken a loaded rope.
PROBE = 1 / 64
# An outline turns by no more than this over its number of corners in one flight, in radians.
MOST_TURN = 1.0
# A flight with contacts held is given up after this many evaluations of the forces, or when the
# integrator's step falls under this share of dt, a little before it would itself give up.
MOST_EVALUATIONS, SHORTEST_INNER_STEP = 3000, 1e-14
# A flight is shortened so often at most. Each time gains a third of a digit or more.
MOST_RETRIES = 100
# A shock that has rattled down to this share of its speed, or for this many rounds plus a few for
# each contact, has collapsed: the bodies move on together. Elastic shocks may take far longer.
COLLAPSED = 1e-7
MOST_LOSSY_ROUNDS = 200
MOST_ELASTIC_ROUNDS = 1_000_000

# --- Crowds

# Sub-steps in a step. Fewer let a pile sag visibly; the most is sixteen times the cost.
LEAST_SUBSTEPS, MOST_SUBSTEPS = 4, 64
# Fewer bodies than this take more sub-steps in proportion, up to the second figure times as many.
# That costs little, and the sag falls as its square.
FINE_BODIES, MOST_FINENESS = 1000, 16
# In a sub-step, a body falls from rest by no more than half this share of its size.
FALL_PER_SUBSTEP = 1e-3
# Sub-steps grow more while a load squeezes some contact by this share of its size, and fewer
# below half of it, by these factors for each step. Gently, since a change jolts the pile.
MOST_SAG = 0.15
STIFFEN, SOFTEN = 1.01, 0.995
# Contacts are springs of this angular frequency times the sub-step, and this damping ratio. They
# are overdamped, and as stiff as one pass over them can follow. Stacked boxes begin to hum at
# the balls' figure, so they get a lower one and twice the sub-steps.
BALL_STIFFNESS, OUTLINE_STIFFNESS, DAMPING = 1.5, 0.9, 10.0
# An overlap is undone by no more than this share of a size in a sub-step, so nothing is flung.
MOST_PUSH = 0.02
# Bodies this near, as a share of their size, can be resting on each other.
NEAR = 0.02
# An approach that the load could cause in this many steps is resting, not an impact.
RESTING_STEPS = 2.0
# Static friction acts while the slip is under this share of that speed.
STICKING = 0.02
# A body glides along a contact if under this share of its change of velocity is along the normal.
GLIDING = 0.01
# An overlap with a wall or obstacle is undone by this share in each sub-step.
RIGID_PUSH = 0.25
# Passes that give bouncing contacts their rebound.
REBOUND_PASSES = 3
# In one slice, bodies in contact move by no more than this many sizes, or turn by this angle;
# but a slice is never shorter than this share of a step.
MOST_SLIDE, MOST_SWING = 2.0, 0.25
SHORTEST_SLICE = 1 / 256
