"""The tolerances and limits of the constraint solvers, with their reasons.

Each is a pure number, applied to an island's own sizes and speeds.
"""

from newtonia.core.base.tolerances import EPSILON

# --- Noise

# A speed under this share of the island's greatest is rounding, and no approach.
SPEED_NOISE = 1e-13

# The load is taken to be at least this many times the noise, so that rounding decides nothing.
NOISE_IN_LOAD = 1e10

# A contact slips, or is about to, above this many times the noise in speed or in load.
SLIP = 100.0

# --- The linear system. A pivot is the share of a diagonal entry that the rows before it leave.

# A smaller pivot is rounding alone.
SMALLEST_PIVOT = 4 * EPSILON

# For each such factor in the smallest pivot, as from a huge mass ratio, solve again for the rest.
REFINE_BELOW = 1e-4

# A row with a pivot of this size is surely needed. The weaker ones are examined together, in so
# many rounds at most.
CLEAR_PIVOT = 1e-2
MOST_RANK_ROUNDS = 100

# Below this a row only repeats others: links within 3e-6 radians of parallel are parallel.
REDUNDANT_PIVOT = 1e-11

# A dead point: the pivot is this small, and within one step has fallen to this share of itself.
DEAD_PIVOT = 1e-8
COLLAPSE = 1e-2

# A row left out as redundant may accelerate by this share of the load, and no more.
UNHELD = 1e-4

# Motors whose speeds differ by more than this share of the island's greatest are fighting.
DISAGREEMENT = 1e-6

# A driven body that jams no more contacts than this stops the run.
MOST_JAMMED = 8

# Friction that is this many times the load has wedged a body.
WEDGING = 1e6

# The shares of a load that redundant links carry are found to this accuracy.
SHARING = 1e-13

# --- The active set

# Added to the diagonal, so that redundant contacts share their load; less where masses differ by
# over 1e4. Each refinement shrinks its effect by this figure times the ratio of masses.
REGULARISER = 1e-10
LEAST_REGULARISER = 1e-14
REFINEMENTS = 3

# Forces are found when no row is out by more than the first share of the load. The second is
# accepted at the last round, since friction can converge slowly. The third needs no Newton step.
SOLVED = 1e-11
NEARLY_SOLVED = 1e-7
ROUNDING_IN_LOAD = 4 * EPSILON
MOST_ROUNDS = 18

# Redundant contacts share their load evenly in so many rounds at most. For that they yield by
# so many times the regulariser, at which its bias and its rounding are both 1e-8.
MOST_SHARINGS = 8
YIELDING = 100.0

# Their friction yields so many times more, and so takes that small a share of what they could bear.
SOFTER_FRICTION = 4e6

# --- Projection

# Drift needs a pass or two, and an overlap a few more. A body dragged far from its chain can need
# hundreds.
MOST_DRIFT_PASSES = 12
MOST_OVERLAP_PASSES = 60
MOST_JOINT_PASSES = 5000

# An error beyond this share of a row's length that cannot be removed means rows that contradict.
CONTRADICTION = 1e-5

# An error of more tolerances than this after an edit is no rounding, so its removal is booked.
EDIT = 4.0

# --- Impacts

# A bounce that would rise less than this many tolerances ends in rest. For an elastic one that is
# rounding. Otherwise it cuts off the last thirty-thousandth of the time that bouncing lasts.
LOWEST_ELASTIC_BOUNCE = 4.0
LOWEST_BOUNCE = 100.0

# Friction can keep a jammed body chattering for ever. As that uses up its island's budget, the
# lowest bounce that can lose energy rises, by this factor at most.
MOST_BOUNCE_FACTOR = 1e5

# To end a faint rebound in a row with a smaller pivot would take a hundred times its speed from the
# bodies, so that is not done.
WEDGE_PIVOT = 1e-4

# A slip that begins may turn through the angle with this cosine in one trial step.
VEERING = 0.5

# An approach under this share of the sliding speed is a seam in the floor, and is not reported.
GRAZING = 1e-5

# A shock that has rattled down to this share of its speed, or for this many rounds plus a few for
# each row, has collapsed: the bodies move on together. That may itself take a few rounds.
COLLAPSED = 1e-7
MOST_LOSSY_ROUNDS = 200
MOST_COLLAPSED_ROUNDS = 100

# An instant, as a share of a step. Wedged bodies get the impulse that carries them through one.
INSTANT = 1e-6

# --- Events

# A resting contact has lifted off or broken away above this share of the load: more than SLIP
# allows, so that the next trial step is sure to notice.
BREAKAWAY = 1e-8

# A link breaks when its load is above its strength by this share.
OVERLOAD = 1e-10

# One that bears this share of its strength is also looked at halfway through each trial step.
NEAR_BREAKING = 0.25

# Such an event is found to within this many times its threshold, or to this share of a step.
EVENT_WINDOW = 4.0
EVENT_TIME = 1e-8

# Under this many times the noise, the direction of slip is taken from the start of the trial step.
FAINT_SLIP = 1e5

# A slip is turning if it gains this much sideways for what it gains or loses ahead. A trial step
# then changes it by no more than the second share of itself.
TURNING_SLIP = 1e-3
SAFE_SHARE = 0.8

# A trial step is given up after this many evaluations of the forces, or when the integrator's step
# falls under this share of dt, a little before it would itself give up.
MOST_EVALUATIONS = 3000
SHORTEST_INNER_STEP = 1e-14

# Or when a contact that is held would pull with so many times the greatest push at its start.
MOST_PULL = 30.0

# Or when it leaves a held contact moving at so many times the noise, which is 1e-4 of the greatest
# speed. The integrator has then stepped over a spike of force.
MOST_RATE_DRIFT = 1e9

# A trial step is shortened, or begun again with no time gained, so often at most.
MOST_RETRIES = 100

# --- Work. These are rough nanoseconds, but counted, so that a run repeats on any machine.

WORK_TO_SWEEP = 20.0  # a row
WORK_TO_UPDATE = 30.0  # a row
WORK_TO_COLLIDE = 120.0  # a pair of shapes
WORK_FOR_AN_ENTRY = 5.0  # a pair of ends on one body
WORK_TO_ELIMINATE = 1.2  # a multiplication
WORK_TO_INTEGRATE = 50.0  # a body, for each evaluation of the forces
WORK_FOR_A_TRIAL = 1000.0  # a trial step's own

# Elastic impacts are cheap to follow, and never end in a jam, so they cost only this share. So do
# the short steps that a quick force asks for, which no other method could spare.
ELASTIC_DISCOUNT = 1 / 16

# A face's friction depends on its centre of pressure, so the forces are found again this often.
MOST_RECENTRINGS = 10
