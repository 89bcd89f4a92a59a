"""Playing a run inline in a Jupyter notebook, with the player of `save_html`."""

import base64
import html
import io
import math

from IPython.display import display

from newtonia.core.world.world import World
from newtonia.view.output.encoders import stream_gif
from newtonia.view.output.offscreen import film
from newtonia.view.output.page.document import document
from newtonia.view.output.page.film import Timing, least_bytes, record_films
from newtonia.view.playback_speed import natural_speed

NAME = "An animation of the world"
SIZE = (880, 496)
FPS = 25
CONTROLS_HEIGHT = 112  # pixels, in two rows and a line of notes
# A longer run is played faster, to keep the notebook small.
SECONDS = 10
LONGEST_SECONDS = 20
LARGEST_PLAYER = 2_000_000  # bytes at the least; a larger crowd makes a smaller GIF
# An untrusted notebook removes the iframe and the style, and so shows this instead.
STAND_IN = (
    '<div class="newtonia-still"><img src="data:image/png;base64,{still}" alt="{name}">'
    "<p>To play this, trust the notebook or run the cell again.</p></div>"
    "<style>iframe + .newtonia-still {{ display: none; }}</style>"
)


def play_inline(world: World, duration: float | None) -> None:
    """Either form is saved with the notebook, and needs no kernel to play."""
    speed = natural_speed(world)
    duration = duration or SECONDS * speed
    timing = Timing(duration, FPS, max(speed, duration / LONGEST_SECONDS))
    forms = as_player if least_bytes(world, timing) <= LARGEST_PLAYER else as_gif
    display(forms(world, timing) | {"text/plain": NAME}, raw=True)


def as_player(world: World, timing: Timing) -> dict[str, str]:
    """In an iframe, so that it and the notebook leave each other's keys and styles alone."""
    films = record_films({"": world}, timing, SIZE, limit=math.inf, for_phones=False)
    style = f"width: 100%; max-width: {SIZE[0]}px; height: {SIZE[1] + CONTROLS_HEIGHT}px; border: 0"
    frame = (
        f'<iframe title="{NAME}" style="{style}" sandbox="allow-scripts allow-downloads" '
        f'allowfullscreen srcdoc="{html.escape(document(films, "Newtonia"))}"></iframe>'
    )
    films[0].poster(SIZE).save(file := io.BytesIO(), "PNG")
    still = base64.b64encode(file.getvalue()).decode()  # also for an export to PDF
    return {"text/html": frame + STAND_IN.format(name=NAME, still=still), "image/png": still}


def as_gif(world: World, timing: Timing) -> dict[str, str]:
    frames = film(world, timing.duration, timing.frames - 1, FPS, timing.speed, SIZE)
    stream_gif(file := io.BytesIO(), frames, FPS)
    gif = base64.b64encode(file.getvalue()).decode()
    # An export to HTML drops the first form, and some viewers refuse the second.
    return {"image/gif": gif, "text/html": f'<img src="data:image/gif;base64,{gif}" alt="{NAME}">'}
