"""What a heading says: a column's name, its unit, and whether it is the time."""

import re
import unicodedata
from typing import NamedTuple

TIME_NAMES = re.compile(
    r"(elapsed |relative )?time( elapsed)?|zeit|temps|tiempo|tempo|tijd|tid|aika|czas|čas|idő|zaman"
    r"|timp|время|час|χρόνος|时间|時間|시간"
)
TIME_UNITS = re.compile(
    r"[mµμun]?s|secs?|seconds?|sek|min|minutes?|h|hours?|days?|years?|(hh?|mm?|min)(:[a-z.]+)+",
    re.I,
)
SYMBOL = r"(?:[kcdmµμunMh]?(?:m|s|g|N|J|W|V|A|T|C|Hz|Pa|rad|l|L|Ω|K)|min|h|sec|deg|°[CF]?|%|1|rpm)"
POWER = r"(?:\^?[-−]?\d|[⁻¹²³]+)?"
UNIT = re.compile(rf"{SYMBOL}{POWER}(?:[ ·*/.]+{SYMBOL}{POWER})*")
BRACKETED = re.compile(r"(.*?)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[(?!\d+\])([^\[\]]*)\])")
AFTER_NAME = re.compile(r"(.+?)(\s+/\s+|\s*/\s*|\s+in\s+|\s*,\s*)(.+)")

# Another alphabet, read as Western European, has words or units of accented letters alone.
GARBLED = re.compile(r"[¡-ÿ]{4}|\b[À-ÖØ-öø-ÿ]{3}\b|[(\[][À-ÄÆ-ÖÙ-öù-ÿ/]+[)\]]")


class Heading(NamedTuple):
    text: str  # as in the file
    name: str
    unit: str
    long_name: str = ""  # which finds the column too


def heading_of(text: str, unit_below: str = "") -> Heading:
    """From "x (m)", "x [m]", "x / m", "x in m" or "x, m"; but "dx/dt" is a name."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    text = re.sub(r"(^|[,;])'(?=[\s\"]*[-=+@])", r"\1", text)  # the guard of our own CSV
    name = text
    unit = ""
    if (found := BRACKETED.fullmatch(text)) and found[1]:
        name = found[1]
        unit = found[2] or found[3] or ""
    elif (found := AFTER_NAME.fullmatch(text)) and (found[2] == " / " or UNIT.fullmatch(found[3])):
        name = found[1]
        unit = found[3]
    if unit_below and not unit:
        bracketed = BRACKETED.fullmatch(unit_below)
        unit = (
            (bracketed[2] or bracketed[3] or "") if bracketed and not bracketed[1] else unit_below
        )
        unit = unit.removeprefix("in ").removeprefix("/").strip()
    return Heading(text, without_subscripts(name.rstrip(" :/")) or text, unit.strip(" -–—"))


def without_subscripts(name: str) -> str:
    """Older versions of Tracker write v_{x} for vx."""
    return re.sub(r"_\{(.*?)\}", r"\1", name)


def is_unit(text: str) -> bool:
    bracketed = text.lstrip().startswith(("(", "[")) and BRACKETED.fullmatch(text)
    bare = text.removeprefix("in ").removeprefix("/").strip()
    return bool(
        (bracketed and not bracketed[1]) or UNIT.fullmatch(bare) or TIME_UNITS.fullmatch(bare)
    )


def time_rank(heading: Heading) -> int:
    """2 for a name that means the time, 1 for a T that may, and 0 for any other."""
    if heading.unit and UNIT.fullmatch(heading.unit) and not TIME_UNITS.fullmatch(heading.unit):
        return 0
    names = (re.sub(r",? t$", "", name.lower()) for name in (heading.name, heading.long_name))
    if heading.name == "t" or any(map(TIME_NAMES.fullmatch, names)):
        return 2
    return int(heading.name == "T")
