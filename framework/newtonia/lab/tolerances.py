"""The lab's limits and tolerances, each with its reason."""

# --- Reading

# A file, or all that a zip or workbook unpacks to: some three million rows from a phone's sensor.
LARGEST_FILE_BYTES = 200_000_000
# Rows times columns, the empty ones too. A cell takes about 200 bytes while it is read.
MOST_CELLS = 20_000_000
# Files in a zip. phyphox writes one for each sensor.
MOST_MEMBERS = 1_000
# Runs, one below another, in one table.
MOST_STACKED_RUNS = 10_000
# The lines, and at most the characters, in which the separator and the headings are looked for.
OPENING_LINES = 500
OPENING_CHARACTERS = 1_000_000

# --- Fitting

# A difference quotient should change the model by this share of the data's spread. A simulation
# is good to about 1e-12, so the derivative gets seven digits.
RESPONSE = 1e-5
# A change in the model below this share of its own size may be rounding.
NOISE = 1e-12
# Residuals below this share of the data's spread are the simulation's own error.
EXACT = 1e-7
# The fit has converged when one more step would move it by less than this share of its errors.
SETTLED = 0.05
# A combination of parameters that changes the model by less than this share of what each does
# alone cannot be told from the error of the derivatives.
DEGENERATE = 1e-6
# Searches, each rescaled and with the limits found so far, and the trials in one of them.
MOST_ROUNDS = 12
MOST_TRIALS = 60
# The search is given up once a value is this many times off its guess, and a trial has come to take
# twice as many times as long, and longer than this.
RUNAWAY = 10
SLOW_TRIAL_SECONDS = 1.0
