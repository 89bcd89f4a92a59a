"""Times that are written with colons, as a stopwatch shows them."""

import re

CLOCK = re.compile(r"(\d{1,9}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?")
MINUTES = re.compile(r"(mm?|min)(:(ss?|sec)([.,]\w+)?)?|minutes?|s|sec|seconds?", re.I)
HOURS = re.compile(r"hh?(:(mm?|min))?|hours?", re.I)


def last_part(clocks: list[re.Match[str]], unit: str) -> int | None:
    """The seconds in the last part of a time such as 0:30; or None, if nothing settles that."""
    short = [clock for clock in clocks if not clock[3]]
    if HOURS.fullmatch(unit):
        return 60
    is_settled = not short or MINUTES.fullmatch(unit) or any(clock[4] for clock in short)
    return 1 if is_settled else None


def seconds_of(clock: re.Match[str], last: int = 1) -> float:
    whole = 60 * int(clock[1]) + int(clock[2])
    if clock[3]:
        whole = 60 * whole + int(clock[3])
    number = float(f"{whole}{(clock[4] or '').replace(',', '.')}")
    return number if clock[3] else number * last
