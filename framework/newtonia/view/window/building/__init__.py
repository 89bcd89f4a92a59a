"""What a drag with each tool adds to the scene."""
