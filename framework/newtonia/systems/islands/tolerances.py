"""When an island is handed from the direct solver to sub-steps, and when it is handed back.

Work is counted in rough nanoseconds. Times are in units of the island's own time scale, which for
everyday bodies is about a sixth of a second.
"""

# An island with contacts is too large for the direct solver beyond so many bodies, or so many
# unknown forces: one to a contact, three with friction, five with rolling.
MOST_BODIES = 300
MOST_UNKNOWNS = 400

# An island can save up so much work, which bounds its slowest step. It earns this share of it in
# each time scale, however many steps that takes.
WHOLE_BUDGET = 1.6e7
INCOME = 0.4

# One that sleeps in sub-steps gets so many times as much, since it need settle only once.
SETTLING = 2.0

# Any method takes a trial step in each step. So much of the work of that is not charged.
FREE_WORK = 4e5

# A quiet step costs about so much for each body that is integrated, each joint, and each further
# island. The budget grows with it, since no method could spare that. Where joints are alone, it
# also allows for a dense mesh of them.
BODY_WORK = 800.0
JOINT_WORK = 4e3
LONE_JOINT_WORK = 5e4
ISLAND_WORK = 6e3

# A fast body's time scale is the time in which it moves so many sizes.
SIZES_PER_TIME_SCALE = 4.0

# An island that has spent its budget waits so many time scales, and twice as many on each further
# failure, up to this factor. One that was too large, and breaks up, waits the first figure.
FIRST_WAIT = 4.0
MOST_BACK_OFF = 32.0

# A body is taken to reach this many times as far as its present motion would carry it.
REACH = 1.25

# Islands that turn out to meet are joined and done again. In this round, so are all that could.
MOST_ROUNDS = 5

# The closing kick of an interval may be this share of a body's speed: (ωH)² for a vibration. One
# that is out by the second factor is taken again.
FORCE_CHANGE = 1e-2
REJECTED_INTERVAL = 4.0

# For that, no speed counts as less than this share of a size, or of a radian, in a step.
AT_REST = 1e-4

# When a step's intervals have visited so many bodies, none is shorter than this part of the step.
INTERVAL_WORK = 4e6
FEWEST_INTERVALS = 1024.0

# A force that reads velocities is found again before this share of the bodies have been struck,
# leaving aside so many. Else it would miss those that are struck twice.
MOST_STRUCK = 0.15
FEW_STRUCK = 4.0

# A body in free flight turns in so many pieces in an interval at most.
MOST_TURNS = 4096.0

# While anything is approximated, the account is checked once in so many steps. The run warns if it
# is out by this share of the energy in play.
AUDIT_STEPS = 8
MOST_ACCOUNT_ERROR = 0.01
