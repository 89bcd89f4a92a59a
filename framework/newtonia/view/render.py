"""`Render`: the system whose settings say what is drawn, and how."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import attrs
import numpy as np

from newtonia.components.names import some_text
from newtonia.core.base.checks import checked, flag, one_of, optional, positive
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.view.widgets import Histogram, Key, Plot, Quantity, Readout, Slider, Theory, interval


def region(value: Any, label: str) -> tuple[float, ...]:
    if not np.iterable(value) or isinstance(value, str) or len(edges := list(value)) not in (4, 6):
        raise SceneError(f"{label} must be (left, right, bottom, top), not {value!r}.")
    names = ("left and right", "bottom and top", "back and front")
    spans = zip(names, edges[::2], edges[1::2], strict=False)
    return tuple(end for name, *ends in spans for end in interval(ends, f"{label}'s {name}"))


def body(value: Any, label: str) -> Entity | str:
    if not isinstance(value, Entity | str):
        raise SceneError(f"{label} must be an entity or its name, not {value!r}.")
    return value


@settings
class Render(System):
    """What `show`, `save_image`, `save_video` and `save_html` draw. Without one, defaults apply.

        render = world.add(Render(title="A thrown ball", velocities=True, energy=True))
        render.plot("Height (m)", lambda: ball[Position].y)
        render.slider(Drag, "wind.x", -10, 10)
        render.key("up", lambda: ball.apply_impulse((0, 1)), "kick")

    The fields say how the view starts; keys and the mouse change the view, never the fields.

    title, caption: a heading, and a sentence under it that says what to watch for.
    region: (left, right, bottom, top), then optionally (back, front), to be kept in view. With
        None the camera frames the scene by itself.
    follow: an entity, or its name, to select and keep in the middle. Then only the region's
        size counts.
    camera: "2d", "3d", or "auto" for 3D when the scene leaves the plane or tumbles.
    speed: simulated time per second. With None, real time for everyday scenes, and otherwise a
        speed at which the motion can be watched. It never changes `dt`.
    theme: "dark", or "light" for a projector.
    trails: True for all bodies, False for none, None for those that have a `Trail`.
    relative_trails: draw the trails as the followed body sees them.
    velocities, forces: arrows on the selected body, or on all where there are few.
    orbits: the conic on which the selected body is moving now, or each one's if there are few.
    energy, names, grid, inspector: energy bars; labels; the grid and scale bar; the numbers of
        the selected body or link.

    Any system may draw shapes of its own, behind the bodies, in the world's coordinates:

        def draw(self, canvas):
            left, right, bottom, top = canvas.region      # in view, within the walls
            canvas.polygon([(left, 0), (right, 0), (right, bottom), (left, bottom)], "sky", 0.3)
            canvas.circle((0, 1), 0.5, "red", filled=False)
            canvas.line([(0, 0), (1, 1), (2, 0)], "gray", width=2, dashed=True)
            canvas.arrow((0, 0), (1, 0), "green", label="wind")    # from a point, by a vector
            canvas.text((0, 2), "surface")

    Each takes its color (whatever `Color` takes; by default the theme's ink) and then its
    opacity after the geometry. Widths, and `text`'s `size`, are in pixels.

    Plots, readouts, sliders and keys refer to one world, so a copy of it leaves them behind.
    """

    title: str = checked(some_text, "")
    caption: str = checked(some_text, "")
    region: tuple[float, ...] | None = checked(optional(region), None, kw_only=True)
    follow: Entity | str | None = checked(optional(body), None, kw_only=True)
    camera: str = checked(one_of("auto", "2d", "3d"), "auto", kw_only=True)
    speed: float | None = checked(optional(positive), None, kw_only=True)
    theme: str = checked(one_of("dark", "light"), "dark", kw_only=True)
    trails: bool | None = checked(optional(flag), None, kw_only=True)
    relative_trails: bool = checked(flag, False, kw_only=True)
    velocities: bool = checked(flag, False, kw_only=True)
    forces: bool = checked(flag, False, kw_only=True)
    orbits: bool = checked(flag, False, kw_only=True)
    energy: bool = checked(flag, False, kw_only=True)
    names: bool = checked(flag, True, kw_only=True)
    grid: bool = checked(flag, True, kw_only=True)
    inspector: bool = checked(flag, True, kw_only=True)
    _extras: tuple[Plot | Histogram | Readout | Slider | Key, ...] = attrs.field(
        default=(), init=False, repr=False
    )

    _stage: ClassVar[Stage] = Stage.DRAWING
    _single: ClassVar[bool] = True

    def plot(
        self,
        title: str,
        curves: Quantity | Mapping[str, Quantity],
        *,
        theory: Theory | None = None,
        against: Quantity | None = None,
        duration: float | None = None,
        limits: tuple[float, float] | None = None,
        log: bool = False,
        data: tuple[Any, Any] | None = None,
    ) -> None:
        """A live plot of `lambda: number`, or of several by name: `{"x": ..., "y": ...}`.

        It runs against time, or `against` another quantity. `theory(t)` is drawn dashed beside
        it. `duration` shows only the latest stretch of time, `limits` fixes the vertical range,
        and `log` plots magnitudes on a logarithmic axis. A curve that is named after a body takes
        its color, and one that gives None or NaN leaves a gap. `data=(times, values)` puts measured
        points behind the curves.
        """
        named = curves if isinstance(curves, Mapping) else {"": curves}
        self._extras += (Plot(title, named, theory, against, duration, limits, log, data),)

    def histogram(
        self,
        title: str,
        values: Quantity,
        *,
        theory: Theory | None = None,
        bins: int = 24,
        limits: tuple[float, float] | None = None,
    ) -> None:
        """A live histogram of `lambda: array`, beside the probability density `theory(x)`."""
        self._extras += (Histogram(title, values, theory, bins, limits),)

    def readout(self, label: str, value: Quantity) -> None:
        """A live line of text: the number, vector or words that `value()` gives."""
        self._extras += (Readout(label, value),)

    def slider(
        self, system: Any, field: str, low: float, high: float, label: str | None = None
    ) -> None:
        """A slider on a field of a system or a live component, or on one part, as in "wind.x".

        Once this Render is in a world, a system may be named by its class.
        """
        if isinstance(system, type):
            if not hasattr(self, "world"):
                raise SceneError(
                    f"To find the {system.__name__}, this Render must be in a world. "
                    "Call world.add(render) first, or give the system itself."
                )
            system = self.world.system(system)
        field = some_text(field, "A slider's field")
        label = field.replace("_", " ").replace(".", " ") if label is None else label
        self._extras += (Slider(system, field, label, (low, high)),)

    def key(
        self,
        name: str,
        action: Callable[..., object],
        label: str = "",
        *,
        held: bool = False,
        release: Callable[[], object] | None = None,
    ) -> None:
        """Call `action()` when a key goes down, and `release()` when it comes up.

        If `held`, call `action(dt)` before every step for as long as it is down. The name is a
        letter, a digit, "up", "down", "left", "right", "space", "enter", "tab" or "backspace".
        It takes the place of the viewer's own use of that key. The label is shown on screen.
        """
        self._extras += (Key(action, release, label, name, held),)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_extras": ()}


def widgets_of(render: Render) -> tuple[Plot | Histogram | Readout | Slider | Key, ...]:
    """In the order in which the script asked for them."""
    return render._extras
