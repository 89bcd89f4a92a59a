"""Playing a run as an inline animation in a Jupyter notebook."""

import base64
import io

from IPython.display import display

from newtonia.core.world.world import World
from newtonia.view.output.encoders import stream_gif
from newtonia.view.output.offscreen import film
from newtonia.view.playback_speed import natural_speed

NAME = "An animation of the world"
SIZE, FPS = (880, 496), 25
SECONDS, LONGEST_SECONDS = 10, 20  # a longer run is played faster, to keep the notebook small


def play_inline(world: World, duration: float | None) -> None:
    """As a GIF, which every notebook viewer plays and which is saved with the notebook."""
    speed = natural_speed(world)
    duration = duration or SECONDS * speed
    speed = max(speed, duration / LONGEST_SECONDS)
    count, file = max(1, round(duration / speed * FPS)), io.BytesIO()
    stream_gif(file, film(world, duration, count, FPS, speed, SIZE), FPS)
    gif = base64.b64encode(file.getvalue()).decode()
    # An export to HTML drops the first form, and some viewers refuse the second.
    forms = {"image/gif": gif, "text/html": f'<img src="data:image/gif;base64,{gif}" alt="{NAME}">'}
    display(forms | {"text/plain": NAME}, raw=True)
