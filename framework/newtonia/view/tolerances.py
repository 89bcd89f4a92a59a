"""The viewer's limits, each with its reason. Sizes that are a matter of taste stand where used."""

# --- Files

SIDES = (64, 4096)  # pixels; the largest picture takes some 300 MB while it is drawn
MOST_FRAMES = 108_000  # an hour at 30 frames a second; more is nearly always a slip of units
FRAME_RATES = {".gif": (0.01, 100), ".mp4": (0.01, 240)}  # a GIF counts in hundredths of a second

# --- What can still be read on a screen

FEW = 30  # bodies that can each be told apart; more are a crowd
MOST_LABELS = 40
MOST_DIAGRAMS = 8  # free-body diagrams, with no body chosen
MOST_CONICS = 20
MOST_VELOCITIES = 1000

# --- What can be drawn in a few milliseconds

MOST_TRAILS = 500
# Of one trail.
MOST_SAMPLES = 3000
LEAST_SAMPLES = 80
ALL_SAMPLES = 40_000  # of all trails together
MOST_PIECES = 12_000  # straight pieces of trail in one frame
MOST_PLOT_SAMPLES = 2048  # several for each pixel of a plot
LARGEST_WHOLE_CROWD = 30_000  # of a larger one, only one speck is drawn in each pixel

# --- What is kept for rewinding and undoing

MOMENT_SECONDS = 0.5  # of watching between saved moments; a replay of so much is not noticed
STEERED_SECONDS = 0.05  # the same while a key or the mouse steers, which no replay can repeat
SAVING_SHARE = 0.03  # of the window's time, at most, goes to saving moments
MOST_MOMENTS = 600
FEWEST_MOMENTS = 4
HISTORY_BYTES = (32e6, 400e6)  # for a small world, and at most; between, room for 24 moments
MOST_UNDOS = 50
REPLAY_SECONDS = 1.0  # for which a new plot may hold the window, to fill in its past
MOST_REPLAYED = 20_000  # entities; a larger world takes longer than that just to be put back

# --- Scripts

MOST_SCRIPTED = 200  # entities; each takes a line
SCRIPT_STEPS = 8  # for which a script is run beside its world, before it is saved
SCRIPT_TOLERANCE = 1e-8  # of the scene's size, by which the two may then differ

# --- Precision

# A reading below this share of the scene's own sizes, speeds or forces is left by rounding and by
# the solvers' tolerances, and is shown as zero.
NOISE = 1e-11
ROUNDING = 1e-14  # of a position; within one step, this much makes a speed and an acceleration

# Past this many pixels between the origin and the view, float64 cannot tell the pixels apart.
FARTHEST_PIXEL = 1e14
SCALES = (1e-100, 1e100)  # pixels to the unit of length, whose squares must stay finite
FLATNESS = 0.2  # pixels by which a straight piece may miss a trail's curve
