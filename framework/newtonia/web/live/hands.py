"""What the page's keys, mouse and fingers do to a session. Places are in the page's pixels."""

import math

from newtonia.view.window.commands import SIGNS
from newtonia.view.window.pointer import Pan
from newtonia.view.window.session import Session

KEY_NAMES = {" ": "space", "spacebar": "space"}
NOWHERE = -1.0, -1.0
Place = tuple[float, float]


def key_name(key: str) -> str:
    """The window's name for one of the browser's, such as "ArrowLeft"."""
    return KEY_NAMES.get(key.lower(), key.lower().removeprefix("arrow"))


class Hands:
    """Each public method answers the page's event of that name. A mouse is one more finger."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.pointer = session.pointer
        self.keyboard = session.keyboard
        self.fingers: dict[int, Place] = {}  # those that are down, but not on a key
        self.keys: dict[int, str] = {}  # the scene's keys, by the fingers that hold them
        self.pinched = False  # since the first of these fingers came down

    def _on_sheet(self, x: float, y: float) -> Place:
        return x * self.pointer.pixel, y * self.pointer.pixel

    def press(self, finger: int, x: float, y: float, sideways: bool) -> None:
        place = self._on_sheet(x, y)
        if name := self._key_at(place):
            self.keys[finger] = name
            self.keyboard.press(name)
            return
        self.fingers[finger] = place
        if len(self.fingers) == 1:
            self.pinched = False
            self.pointer.press(*place, sideways)
        elif self.pointer.gesture is None or isinstance(self.pointer.gesture, Pan):
            self.pinched = True
            self.pointer.pressed = self.pointer.gesture = None
        else:  # the first finger holds something, and goes on with that
            del self.fingers[finger]

    def _key_at(self, place: Place) -> str | None:
        bench = self.session.bench
        if bench.question or bench.helping or bench.player.error or self.pointer.popup:
            return None
        rows = self.session.view.dashboard.key_rows
        return next((name for rect, name in rows if rect.holds(*place)), None)

    def move(self, finger: int, x: float, y: float) -> None:
        place = self._on_sheet(x, y)
        if finger not in self.fingers:
            if not (self.fingers or self.keys):
                self.pointer.place = place
            return
        before = list(self.fingers.values())
        self.fingers[finger] = place
        if not self.pinched:
            self.pointer.drag(*place)
        elif len(self.fingers) == 2:
            self._pinch(before, list(self.fingers.values()))

    def _pinch(self, before: list[Place], after: list[Place]) -> None:
        """The scene stays under both fingers."""
        control = self.session.view.camera_control
        old, new = (((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in (before, after))
        control.pan(new[0] - old[0], new[1] - old[1])
        control.zoom(max(math.dist(*after), 1) / max(math.dist(*before), 1), new)

    def release(self, finger: int) -> None:
        if name := self.keys.pop(finger, None):
            self.keyboard.release(name)
        elif self.fingers.pop(finger, None) and not self.pinched:
            self.pointer.release()

    def leave(self) -> None:
        if not self.fingers:
            self.pointer.place = NOWHERE

    def scroll(self, x: float, y: float, notches: float) -> None:
        self.pointer.scroll(*self._on_sheet(x, y), notches)

    def key_down(self, key: str, control: bool, repeated: bool) -> None:
        if key == "Escape":
            self.session.dismiss()
            return
        if not repeated and key not in SIGNS:
            self.keyboard.press("ctrl+" * control + key_name(key))
        if len(key) == 1 and not control:
            self.keyboard.type(key)

    def key_up(self, key: str) -> None:
        self.keyboard.release(key_name(key))

    def blur(self) -> None:
        """The release of what is held will go elsewhere."""
        for name in list(self.keyboard.down):
            self.keyboard.release(name)
