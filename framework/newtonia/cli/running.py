"""`newtonia run`: running a scene in a window, into a file, or with no display."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from newtonia.cli.pages import page_speed
from newtonia.cli.summary import final_state, summary
from newtonia.cli.watching import Scene, choose_demo
from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import require_writable, unused_path
from newtonia.core.run.status import SOLVERS
from newtonia.core.world.world import World
from newtonia.measure.recording import record_bodies
from newtonia.storage.snapshot import save
from newtonia.view.output.files import save_html, save_image, save_video
from newtonia.view.playback_speed import natural_speed
from newtonia.view.show import NoWindow

SUFFIXES = (".png", ".gif", ".mp4", ".csv", ".html", ".newtonia")
SECONDS_WATCHED = 10  # the default duration is what a window would show in this time
CSV_INTERVALS = 200


class Request(NamedTuple):
    scene: str
    settings: list[str]
    duration: float | None
    headless: bool
    json: bool
    output: Path | None
    every: float | None
    decimal_comma: bool
    solver: str | None


def run_scene(request: Request) -> None:
    refuse_bad_options(request)
    windowed = not (request.headless or request.json or request.output)
    if not request.scene:
        choose_demo(
            windowed and not (request.settings or request.solver) and request.duration is None
        )
        return
    # With --json, whatever the scene prints stays out of the way.
    with redirect_stdout(sys.stderr if request.json else sys.stdout):
        scene = Scene(request.scene, request.settings, request.solver)
        output = request.output
        if windowed:
            try:
                scene.watch(request.duration)
                return
            except NoWindow as reason:
                print(f"{reason} Running the scene without one.", file=sys.stderr)
                # Nobody asked for this picture, so it replaces nothing.
                output = unused_path(Path(f"{Path(request.scene).stem}.png"))
        world = scene.world
        duration = request.duration
        if duration is None:
            duration = SECONDS_WATCHED * natural_speed(world)
        run_into(world, duration, output, request)
        if output:
            print(f"Wrote {output}")
        result = json.dumps(final_state(world)) if request.json else summary(world)
    print(result)


def refuse_bad_options(request: Request) -> None:
    """Before the scene is built and run, which may take long."""
    checks.optional(checks.not_negative)(request.duration, "--for")
    checks.optional(checks.positive)(request.every, "--every")
    checks.optional(checks.one_of(*SOLVERS))(request.solver, "--solver")
    suffix = request.output.suffix.lower() if request.output else None
    if suffix not in (None, *SUFFIXES):
        raise SceneError(f"--output must end in one of {', '.join(SUFFIXES)}: {request.output}")
    if request.every is not None and suffix != ".csv":
        raise SceneError("--every spaces the rows of a table. Add --output NAME.csv.")
    if request.decimal_comma and suffix != ".csv":
        raise SceneError("--decimal-comma is for the numbers of a table. Add --output NAME.csv.")
    if request.output and not request.output.expanduser().parent.is_dir():
        raise SceneError(f"There is no folder {request.output.parent}. Make it first.")
    if request.output:
        require_writable(request.output)


def run_into(world: World, duration: float, output: Path | None, request: Request) -> None:
    if output is None:
        world.run(duration)
    elif (suffix := output.suffix.lower()) == ".png":
        save_image(world, output, duration)
    elif suffix == ".csv":
        write_table(world, duration, output, request)
    elif suffix == ".html":
        save_html(world, output, duration, speed=page_speed(world, duration))
    elif suffix == ".newtonia":
        world.run(duration)
        save(world, output)
    else:
        save_video(world, output, duration, speed=natural_speed(world))


def write_table(world: World, duration: float, output: Path, request: Request) -> None:
    decimal = "," if request.decimal_comma else "."
    try:
        table = record_bodies(world, duration, request.every or duration / CSV_INTERVALS or 1)
    except (Exception, KeyboardInterrupt) as error:
        if hasattr(error, "recording"):
            partial = unused_path(output)  # it must not replace a whole table
            error.recording.to_csv(partial, decimal=decimal)
            print(f"Wrote the samples until the run stopped to {partial}", file=sys.stderr)
        raise
    table.to_csv(output, decimal=decimal)
