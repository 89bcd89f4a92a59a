"""`Render`: the system whose settings say what is drawn, and how."""

import inspect
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import attrs

from newtonia.components.names import some_text
from newtonia.core.base.checks import checked, flag, one_of, optional, positive
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.view.widgets import (
    Click,
    Histogram,
    Key,
    Plot,
    Quantity,
    Readout,
    Slider,
    Theory,
    region,
    takes,
)

Widget = Plot | Histogram | Readout | Slider | Key | Click


def body(value: Any, label: str) -> Entity | str:
    if not isinstance(value, Entity | str):
        raise SceneError(f"{label} must be an entity or its name, not {value!r}.")
    return value


def one_or_two_bodies(value: Any, label: str) -> Entity | str | tuple[Entity | str, ...]:
    if not isinstance(value, tuple | list):
        return body(value, label)
    if len(value) != 2:
        raise SceneError(f"{label} must be one body, or two as in (sun, earth), not {value!r}.")
    return tuple(body(each, f"Each of {label}") for each in value)


def coloring(value: Any, label: str) -> str | Callable[..., Any]:
    """Only true functions pass, since a snapshot can name a class or fill in an object."""
    is_function = inspect.isroutine(value) or isinstance(value, partial)
    is_speed = isinstance(value, str) and value == "speed"
    if not (is_speed or (is_function and (takes(value, 1) or takes(value, 0)))):
        raise SceneError(
            f'{label} must be "speed", or a function such as `lambda body: body[Mass].value`, '
            f"not {value!r}."
        )
    result: str | Callable[..., Any] = value
    return result


@attrs.define
class Mouse:
    """What a window tells a Render. It is no field of that, since it is no part of the world."""

    place: Floats | None = None
    is_read: bool = False  # by the script, so that its moves may steer the world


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
    frame: a body, or its name, with which the view and the trails move and turn; or two, which
        then stay on a level line. The region and the grid are then in that frame.
    color_by: "speed"; a function of a body that gives its number; or a function of nothing that
        gives them all, in spawn order. A bar shows the scale.
    editable: with False, the mouse moves no body.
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
            canvas.image(potential, (-1, 1, -1, 1))                # a heat map, or a picture
            canvas.arrows(points, 0.1 * field)

    Each takes its color (whatever `Color` takes; by default the theme's ink) and then its
    opacity after the geometry. Widths, and `text`'s `size`, are in pixels.

    Plots, readouts, sliders, keys, clicks and a function in `color_by` refer to one world, so a
    copy of it leaves them behind.
    """

    title: str = checked(some_text, "")
    caption: str = checked(some_text, "")
    region: tuple[float, ...] | None = checked(optional(region), None, kw_only=True)
    follow: Entity | str | None = checked(optional(body), None, kw_only=True)
    frame: Entity | str | tuple[Entity | str, ...] | None = checked(
        optional(one_or_two_bodies), None, kw_only=True
    )
    color_by: str | Callable[..., Any] | None = checked(optional(coloring), None, kw_only=True)
    editable: bool = checked(flag, True, kw_only=True)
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
    _extras: tuple[Widget, ...] = attrs.field(default=(), init=False, repr=False)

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

    def click(self, action: Callable[[Floats], object]) -> None:
        """Call `action(point)` at each click on the scene, with the world's (x, y, z) there.

        It takes the place of the viewer's own use of a click, which is to select.
        """
        self._extras += (Click(action),)

    @property
    def pointer(self) -> Floats | None:
        """The world's (x, y, z) under the pointer. None unless that is over a window's scene."""
        mouse = mouse_of(self)
        mouse.is_read = True
        return None if mouse.place is None else mouse.place.copy()

    def __getstate__(self) -> dict[str, Any]:
        color_by = None if callable(self.color_by) else self.color_by
        return super().__getstate__() | {"_extras": (), "color_by": color_by}


MICE: weakref.WeakKeyDictionary[Render, Mouse] = weakref.WeakKeyDictionary()


def mouse_of(render: Render) -> Mouse:
    return MICE.setdefault(render, Mouse())


def widgets_of(render: Render) -> tuple[Widget, ...]:
    """In the order in which the script asked for them."""
    return render._extras
