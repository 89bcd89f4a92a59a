"""Putting the player, its letters and the films into one HTML document."""

import base64
import functools
import html
import io
import json
import string
import unicodedata
from importlib.resources import files
from typing import Any

from fontTools import subset
from fontTools.ttLib import TTFont

from newtonia.view.output.page.film import Film
from newtonia.view.output.page.pictures import png_address
from newtonia.view.output.page.tolerances import FINE
from newtonia.view.paint.glyphs import font
from newtonia.view.paint.lettering import CAPITAL_HEIGHT, FINE_SIZE
from newtonia.view.paint.raster import shading

SCRIPTS = (
    "unpack.js",
    "depth.js",
    "pictures.js",
    "paint.js",
    "trails.js",
    "bodies.js",
    "layout.js",
    "numbers.js",
    "player.js",
)
SHADING_SIZE = 128
NOTICES = [0, 1, 2, 13, 14]  # of a font's names: its copyright, family and licence


def document(films: list[Film], fallback_title: str, home: str = "") -> str:
    """Users' text goes in as escaped JSON, and the player only ever sets it as text.

    `home` is the address of a gallery to link back to.
    """
    data = {
        "films": [film.contents() for film in films],
        "home": home,
        **painters_settings(),
    }
    letters = {bold: set[str]().union(*(f.letters[bold] for f in films)) for bold in (False, True)}
    return string.Template(asset("page.html")).substitute(
        title=as_html(films[0].view.options.title or fallback_title),
        style="".join(font_face(frozenset(signs), bold) for bold, signs in letters.items() if signs)
        + asset("page.css"),
        data=as_script(data),
        script="\n".join(map(asset, SCRIPTS)),
    )


def painters_settings() -> dict[str, Any]:
    lit = png_address(shading(SHADING_SIZE, 255, False).convert("LA"))
    return {"shading": lit, "capitalHeight": CAPITAL_HEIGHT, "fine": FINE}


def as_script(data: Any) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")


def asset(name: str) -> str:
    return files(__package__).joinpath("player", name).read_text("utf-8")


def as_html(text: str) -> str:
    return html.escape(text.encode(errors="replace").decode())


@functools.lru_cache(maxsize=8)
def font_face(signs: frozenset[str], bold: bool) -> str:
    """Just these letters of the window's font, without kerning, since the layout counts on that."""
    options = subset.Options(hinting=False, layout_features=[], name_IDs=NOTICES)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH", "kern"]
    subsetter = subset.Subsetter(options)
    file = io.BytesIO()
    text = "".join(signs)
    subsetter.populate(text=text + unicodedata.normalize("NFC", text))
    with TTFont(font(FINE_SIZE, bold).path, recalcTimestamp=False, lazy=True) as face:
        subsetter.subset(face)
        face.flavor = "woff"
        face.save(file)
    address = f"data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()}"
    weight = "bold" if bold else "normal"
    return f"@font-face {{ font-family: Sheet; font-weight: {weight}; src: url({address}); }}\n"
