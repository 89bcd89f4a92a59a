"""The `newtonia` command. Each command imports what it needs, so help and lists appear at once."""

from pathlib import Path
from typing import Annotated

import typer

from newtonia.cli.error_messages import brief_complaints

app = typer.Typer(
    help="An entity-component physics framework for teachers and students.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def demos() -> None:
    """List the demos."""
    from newtonia.cli.lists import list_demos

    list_demos()


@app.command()
def run(
    scene: Annotated[
        str, typer.Argument(help="A demo's name, a .py file that has build(), or a snapshot.")
    ] = "",
    duration: Annotated[
        float | None,
        typer.Option(
            "--for",
            metavar="TIME",
            help="Simulated time, in the world's unit. Without a window the default is "
            "what a window would show in ten seconds.",
        ),
    ] = None,
    headless: Annotated[bool, typer.Option("--headless", help="Open no window.")] = False,
    json: Annotated[
        bool, typer.Option("--json", help="Print the final state and energy account as JSON.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a .png, .gif, .mp4, .html, .csv or .newtonia."),
    ] = None,
    every: Annotated[
        float | None,
        typer.Option(metavar="TIME", help="The time between rows of a .csv file."),
    ] = None,
    decimal_comma: Annotated[
        bool, typer.Option("--decimal-comma", help="Write a .csv file as 1,5;2,5 and not 1.5,2.5.")
    ] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A keyword of build(). May be repeated."),
    ] = None,
    solver: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For contacts and joints: auto, exact or substeps."),
    ] = None,
) -> None:
    """Run a demo, a scene file or a snapshot.

    It opens a window, unless --headless, --json or --output is given. With no scene, the window
    offers the demos. A .py file is built again whenever it is saved.
    """
    from newtonia.cli.running import Request, run_scene

    run_scene(
        Request(
            scene, settings or [], duration, headless, json, output, every, decimal_comma, solver
        )
    )


@app.command()
def gallery(
    folder: Annotated[Path, typer.Argument(help="Where the pages go. It is made if need be.")],
    scenes: Annotated[
        list[str] | None,
        typer.Argument(help="Demos, .py files or snapshots. By default every demo."),
    ] = None,
    seconds: Annotated[float, typer.Option(help="How long each page plays.")] = 10,
) -> None:
    """Write a page for each demo, and an index of them. They play offline."""
    from newtonia.cli.demo_gallery import write_gallery

    write_gallery(folder, scenes or [], seconds)


@app.command()
def publish(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the site goes.")
    ],
    scenes: Annotated[
        list[str] | None,
        typer.Argument(help="Demos, lessons, .py files or snapshots. By default all built in."),
    ] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then show it on this computer.")] = False,
) -> None:
    """Write a web site on which scenes run live, and pupils change their code."""
    from newtonia.cli.publishing import publish_and_report

    publish_and_report(scenes or [], output, serve)


@app.command()
def plugins() -> None:
    """List the installed plugins, and how to import them."""
    from newtonia.cli.lists import list_plugins

    list_plugins()


@app.command()
def new(name: Annotated[str, typer.Argument(help="Such as my-plugin.")]) -> None:
    """Write a plugin package with a force, a demo and a test."""
    from newtonia.cli.scaffold import write_package

    write_package(name)


@app.command()
def check(file: Annotated[Path, typer.Argument(help="A .py file that defines forces.")]) -> None:
    """Examine the forces, constraints and rates in a file, as a tutor would."""
    from newtonia.cli.check.report import check_file

    raise typer.Exit(0 if check_file(file) else 1)


@app.command()
def warm(
    web: Annotated[bool, typer.Option("--web", help="For `newtonia publish` too.")] = False,
) -> None:
    """Compile every kernel now, on all cores, so that no scene waits for one."""
    from newtonia.cli.warm import warm_and_report

    warm_and_report(web)


def main(arguments: list[str] | None = None) -> None:
    with brief_complaints():
        app(arguments, prog_name="newtonia")
