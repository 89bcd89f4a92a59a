"""Shortening Numba's long compile errors to the user's own line and a reason."""

import dis
import linecache
import re
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

NO_ATTRIBUTE = r"(?:Unknown|has no) attribute '(\w+)'"
REASONS = {
    r"Use of unsupported NumPy function 'numpy\.([\w.]+)'": "np.{0} is not available there",
    r"Untyped global name '(\w+)'|Cannot determine Numba type": (
        "it can use only numbers, arrays and functions from outside, and not the world, an entity, "
        "a dict or another object"
    ),
    r"NameError: (name '\w+' is not defined)": "{0}",
    NO_ATTRIBUTE: ".{0} is not available there",
    r"Cannot unify (.*?) and (.*?) for '(\w+)": "`{2}` must keep one type, and is both {0} and {1}",
    r"Can't unify return type": "every `return` must give the same kind of array",
    r"No implementation of function": "an operation here is not available there for such values",
    r"unsupported opcode|[Uu]nsupported.*bytecode": "Numba does not know this part of Python",
}


def describe_failure(name: str, error: Exception, codes: list[CodeType]) -> str:
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    reasons = [
        reason.format(*found.groups())
        for pattern, reason in REASONS.items()
        if (found := re.search(pattern, text))
    ]
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    reasons += [line[:160] for line in lines if not line.startswith("Failed in")] + ["it failed"]
    files = {Path(code.co_filename).name: code.co_filename for code in codes}
    places = [
        (files[Path(file).name], int(line))
        for file, line in re.findall(r'File "(.*?)", line (\d+)', text)
        if Path(file).name in files
    ]
    if missing := re.search(NO_ATTRIBUTE, text):
        places += [place for step, place in steps_of(codes) if step.argval == missing[1]]
    places.append((codes[0].co_filename, codes[0].co_firstlineno))
    return report(name, *places[0], reasons[0].rstrip("."))


def describe_assignment(name: str, codes: list[CodeType]) -> str | None:
    """An assignment to a field would reach only the kernel's copy of it."""
    for step, place in steps_of(codes):
        if step.opname in ("STORE_ATTR", "STORE_GLOBAL"):
            reason = f"it assigns `{step.argval}`, and may only read fields and globals"
            return report(name, *place, reason)
    return None


def steps_of(codes: list[CodeType]) -> Iterator[tuple[dis.Instruction, tuple[str, int]]]:
    """Each instruction, with its file and line."""
    for code in codes:
        for step in dis.get_instructions(code):
            yield step, (code.co_filename, (step.positions and step.positions.lineno) or 0)


def report(name: str, file: str, line: int, reason: str) -> str:
    source = linecache.getline(file, line).strip()
    return "\n".join(
        [
            f"{name} cannot be compiled: {reason}.",
            f'  File "{file}", line {line}',
            *([f"    {source}"] if source else []),
            "Write that line another way, such as a loop over the bodies, or remove @compiled.",
        ]
    )
