"""A page's limits and precision, each with its reason."""

LARGEST_PAGE = 50_000_000  # bytes; a phone still opens it in seconds
SLOPE_STEPS = 2048  # of a face's depth, which is then good to a quarter of a pixel across the sheet
PART_STEPS = 2**24  # across a picture, of which a deep zoom shows a sliver
# Steps to a pixel in which places are stored. The finer holds still on a sharp, zoomed screen.
FINE = 8
COARSE = 2
LARGEST_FINE_BATCH = 2_000  # points; nobody follows one speck in a larger crowd
# A chunk starts afresh, so the time bar can jump to it. The player holds three at once.
CHUNK_FRAMES = 60
CHUNK_NUMBERS = 1_500_000
MOST_DESCRIBED = 12  # bodies that get all the rows of the inspector, which take milliseconds each
MOST_READINGS = 500_000  # bodies times frames, up to which a crowd's motion is stored as numbers
MOST_SPARE_VELOCITIES = 200  # arrows that are stored though the scene does not ask for them
MOST_UNLIKE = 50  # the most that a scene is shrunk by, so as to share a camera with another
