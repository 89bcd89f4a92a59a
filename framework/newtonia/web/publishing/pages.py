"""A scene's page: one document, which then fetches its bundles."""

import string

from newtonia.view.output.page.document import as_html, as_script, asset, painters_settings
from newtonia.view.theme import THEMES
from newtonia.web.publishing.programs import page_asset
from newtonia.web.publishing.scenes import Scene

PAINTER = ("depth.js", "pictures.js", "paint.js")
SCRIPTS = ("bundle.js", "engine.js", "sheet.js", "hands.js", "pane.js", "main.js")
COLORS = ("background", "panel", "border", "ink", "muted", "accent", "alarm")


def page_of(scene: Scene, bundles: dict[str, bytes]) -> str:
    """`bundles` are by their addresses."""
    data = {
        "script": scene.source.script,
        "bundles": [(address, len(contents)) for address, contents in bundles.items()],
        "worker": page_asset("python.js", "worker.js"),
        **painters_settings(),
    }
    return string.Template(page_asset("page.html")).substitute(
        title=as_html(scene.title),
        style=theme_style(scene.theme) + page_asset("page.css"),
        poster=f"data:image/jpeg;base64,{scene.poster}",
        data=as_script(data),
        script="\n".join([*map(asset, PAINTER), page_asset(*SCRIPTS)]),
    )


def theme_style(name: str) -> str:
    colors = {color: getattr(THEMES[name], color)[:3] for color in COLORS}
    codes = {color: bytes(round(255 * p) for p in parts).hex() for color, parts in colors.items()}
    variables = "".join(f"--{color}: #{code}; " for color, code in codes.items())
    return f":root {{ {variables}color-scheme: {name}; }}\n"
