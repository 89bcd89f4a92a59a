"""Making a matplotlib figure of stacked panels, and showing it or writing it to a file."""

import os
from typing import Any

from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import as_path, atomic_write

MOST_IN_LEGEND = 9


def stacked_panels(*heights: float) -> tuple[Any, list[Any]]:
    """Panels of these heights in inches, which share their horizontal axis."""
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(
        len(heights),
        sharex=True,
        squeeze=False,
        figsize=(7, 1 + sum(heights)),
        height_ratios=heights,
        layout="constrained",
    )
    for axis in axes[:, 0]:
        axis.grid(alpha=0.3)
    return figure, list(axes[:, 0])


def add_legend(axis: Any, lines: list[Any], labels: list[str]) -> None:
    if 1 < len(lines) <= MOST_IN_LEGEND:
        for text in axis.legend(lines, labels).get_texts():
            text.set_parse_math(False)


def present(figure: Any, path: str | os.PathLike[str] | None) -> Any:
    """Write the figure to `path` if that is given, or else show it where there is a screen."""
    from matplotlib import pyplot

    try:
        if path is not None:
            kind = as_path(path).suffix[1:].lower() or "png"
            if kind not in figure.canvas.get_supported_filetypes():
                raise SceneError(f"A plot cannot be written as {path}. Use .png, .pdf or .svg.")
            with atomic_write(path) as draft:
                figure.savefig(draft, format=kind)
        elif figure.canvas.required_interactive_framework:
            pyplot.show()
    finally:
        pyplot.close(figure)  # a notebook shows the returned figure, and would otherwise show two
    return figure
