"""Where Newtonia is installed, by which its own source files are told from a user's."""

from pathlib import Path

PACKAGE = Path(__file__).parents[2]
