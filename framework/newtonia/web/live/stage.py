"""`Stage`: builds a scene from the page's code, and answers each request for a frame."""

import gc
import json
import os
import sys
import traceback
from functools import partial
from pathlib import Path
from typing import Any

from newtonia.core.base.errors import SceneError, SimulationError
from newtonia.core.world.world import World
from newtonia.view.paint.shapes import Sheet
from newtonia.view.panels import cards
from newtonia.view.window import saving, toolbar
from newtonia.view.window.carrying_over import carry_over
from newtonia.view.window.session import PAUSED, Session
from newtonia.web.live.frames import Frames
from newtonia.web.live.hands import Hands
from newtonia.web.live.scripts import HOME, Script

LEAST_SCALE = 0.62  # of the sheet on a phone; a smaller one cannot be read
TWO_CARDS = 2 * cards.WIDTH + 3 * cards.GAP + 1  # side by side, which the toolbar needs too
UPRIGHT = 1.15  # height over width, beyond which the cards go below the scene
UNBUILT = "The code has an error", "Mend it, and run it again."
DOWNLOADS = (".csv", ".json", ".newtonia", ".py", ".txt")
LACKING = "A page has only Newtonia, NumPy, attrs and most of Python's own library."


class PageSession(Session):
    picture: tuple[str, float] | None = None  # for the page to save: its name, and its height
    pictured = 0  # how many of the sheet's shapes it shows

    def frame(self, window_size: tuple[int, int], seconds: float) -> Sheet:
        self.view.cards_below = window_size[1] > UPRIGHT * window_size[0]
        return super().frame(window_size, seconds)

    def size_of_sheet(self, window_size: tuple[int, int]) -> tuple[float, float]:
        width, height = super().size_of_sheet(window_size)
        widest = max(window_size[0] / LEAST_SCALE, TWO_CARDS) / self.bench.text_size
        smaller = min(1.0, widest / width)
        return smaller * width, smaller * height

    def save_picture(self, sheet: Sheet, width: int) -> str:
        path = saving.free_path(self.view, ".png")
        self.picture = path.name, sheet.area.bottom - toolbar.HEIGHT
        self.pictured = len(sheet.shapes)
        return saving.saved(path)

    def words_for(self, error: Exception) -> tuple[str, str]:
        return UNBUILT if error is self.file_error else PAUSED


class Stage:
    def __init__(self, script: str) -> None:
        self.script = Script(*json.loads(script))
        Path(HOME).mkdir(exist_ok=True)
        os.chdir(HOME)
        sys.path.append(HOME)
        self.own_files = set(Path().iterdir())
        gc.freeze()  # or the collector would go through all that was imported, between frames
        self.frames = Frames()
        self.session: PageSession | None = None
        self.told: Exception | None = None  # the last error that the page has heard of

    def run(self, code: str, playing: bool) -> None:
        """If that fails, the old scene stays, with the error over it."""
        forget_own_modules()
        old = self.session
        try:
            new = PageSession(self.script._replace(code=code).build(Path(HOME)))
        except Exception as error:
            new = old or PageSession(World())
            new.show_file_error(error)
        else:
            if old and old.view.frame:
                new.bench.attempt(partial(carry_over, old, new))
            new.player.playing = playing and not new.player.error
        self.session = new
        self.hands = Hands(new)

    def frame(self, request: str) -> tuple[str, bytes, list[bytes], list[bytes]]:
        """Gives a description, the frame's numbers, new pictures, and the files to download."""
        events, width, height, seconds = json.loads(request)
        session = self.session
        assert session is not None
        for name, *arguments in events:
            session.player.attempt(partial(getattr(self.hands, name), *arguments))
        sheet = session.frame((width, height), seconds)
        picture = session.picture
        session.picture = None
        if picture:  # this one frame goes without the toolbar and the notices
            del sheet.shapes[session.pictured :]
        items, numbers, pixels = self.frames.encode(sheet)
        files = self.take_new_files()
        player = session.player
        about = {
            "items": items,
            "size": sheet.area[2:],
            "title": session.view.options.title,
            "time": player.time,
            "speed": player.speed,
            "moving": player.playing or player.sought is not None,
            "unsaved": bool(session.bench.editor.unsaved),
            "error": self.new_error(player.error),
            "picture": picture,
            "files": list(files),
        }
        return json.dumps(about), numbers, pixels, list(files.values())

    def take_new_files(self) -> dict[str, bytes]:
        """What the window or the script has saved."""
        files = {}
        for path in set(Path().iterdir()) - self.own_files:
            self.own_files.add(path)
            if path.suffix in DOWNLOADS and path.is_file():
                files[path.name] = path.read_bytes()
        return files

    def new_error(self, error: Exception | None) -> dict[str, Any] | None:
        if error is None or error is self.told:
            return None
        self.told = error
        return described(error, f"{HOME}/{self.script.file}")


def forget_own_modules() -> None:
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(f"{HOME}/"):
            del sys.modules[name]


def described(error: Exception, script: str) -> dict[str, Any]:
    """Its words, and the innermost line of the script that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    frames += traceback.extract_tb(error.__cause__.__traceback__) if error.__cause__ else []
    lines = [frame.lineno for frame in frames if frame.filename == script]
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, SceneError | SimulationError):
        text = str(error)
    elif isinstance(error, SyntaxError) and error.filename == script:
        text = f"{type(error).__name__}: {error.msg}"
        lines.append(error.lineno)
    elif isinstance(error, ModuleNotFoundError):
        text = f"There is no module {error.name} here. {LACKING}"
    return {"text": text, "line": lines[-1] if lines else None}
