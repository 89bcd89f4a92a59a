"""When an island is handed from the direct solver to sub-steps, and when it is handed back.

Work is counted in rough nanoseconds. Times are in units of the island's own time scale, which for
everyday bodies is about a sixth of a second.
"""

# An island with contacts is too large for the direct solver beyond so many bodies, or so many
# unknown forces: one to a contact, three with friction, five with rolling.
MOST_BODIES, MOST_UNKNOWNS = 300, 400

# An island can save up so much work, which bounds its slowest step. It earns this share of it in
# each time scale, however many steps that takes.
WHOLE_BUDGET, INCOME = 1.6e7, 0.4

# Any method takes a trial step in each step. So much of the work of that is not charged.
FREE_WORK = 4e5

# A quiet step costs about so much for each body that is integrated, each joint, and each further
# island. The budget grows with it, since no method could spare that. Where joints are alone, it
# also allows for a dense mesh of them.
BODY_WORK, JOINT_WORK, LONE_JOINT_WORK, ISLAND_WORK = 800.0, 4e3, 5e4, 6e3

# A fast body's time scale is the time in which it moves so many sizes.
SIZES_PER_TIME_SCALE = 4.0

# An island that has spent its budget waits so many time scales, and twice as many on each further
# failure, up to this factor. One that was too large, and breaks up, waits the first figure.
FIRST_WAIT, MOST_BACK_OFF = 4.0, 32.0

# A body is taken to reach this many times as far as its present motion would carry it.
REACH = 1.25

# Islands that turn out to meet are joined and done again. In this round, so are all that could.
MOST_ROUNDS = 5

# A large pile may run into another island by this share of a size before that is done.
PILE_OVERLAP = 0.5

# In an approximated island, free motion may weaken the forces by this share within a trial
# step. That is twice what a damper does in a default step. A step is halved so many times at most.
FORCE_CHANGE, MOST_HALVINGS = 1 / 16, 6

# That is found from this share of the motion, so that the forces answer it linearly.
PROBE = 1e-3

# A reaction is predicted to be at most so many times the load, and so many times the last one.
MOST_CANCELLED, REACTION_GROWTH = 2.0, 2.0

# A body still yields to this share of a change in its load, so that its motion tells the load.
LEAST_YIELD = 0.01
