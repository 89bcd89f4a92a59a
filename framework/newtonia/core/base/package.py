"""Where Newtonia is installed, by which its own source files are told from a user's."""

import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
IN_BROWSER = sys.platform == "emscripten"
PUBLISHED = PACKAGE / "published"  # what `newtonia publish` has worked out for a browser
