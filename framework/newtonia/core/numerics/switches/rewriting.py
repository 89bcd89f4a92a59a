"""A twin of a function's code that shows its operands to an onlooker, and otherwise does the same.

It is made from the bytecode, so a function needs no source file. An onlooker is called as
`onlooker[value]`, and gives the value with which the code goes on.
"""

import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from bytecode import BinaryOp, Bytecode, Instr


class Onlookers(NamedTuple):
    comparing: Any  # is given the two operands, and so are the next two
    dividing: Any  # for % and //
    raising: Any  # for **
    loading: Any  # is given whatever is looked up, in case it is a function


DIVISIONS = (
    BinaryOp.REMAINDER,
    BinaryOp.FLOOR_DIVIDE,
    BinaryOp.INPLACE_REMAINDER,
    BinaryOp.INPLACE_FLOOR_DIVIDE,
)
POWERS = (BinaryOp.POWER, BinaryOp.INPLACE_POWER)
LOOK_UPS = ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "LOAD_DEREF", "BINARY_SUBSCR", "FOR_ITER")
SUBSCRIPT = getattr(BinaryOp, "SUBSCR", None)  # from Python 3.14, which browsers run, an operator


def rewrite(code: CodeType, onlookers: Onlookers) -> CodeType:
    listing = Bytecode.from_code(code)
    old = list(listing)
    listing.clear()
    for item in old:
        listing.extend(replacement(item, onlookers) if isinstance(item, Instr) else [item])
    return listing.to_code()


def replacement(step: Instr, onlookers: Onlookers) -> list[Instr]:
    steps = list(steps_for(step, onlookers))
    for new in steps:
        new.location = step.location  # so that a traceback names the user's own line
    return steps


def steps_for(step: Instr, onlookers: Onlookers) -> Iterator[Instr]:
    if step.name == "COMPARE_OP":
        yield from show_operands(onlookers.comparing)
    elif step.name == "BINARY_OP" and step.arg in DIVISIONS:
        yield from show_operands(onlookers.dividing)
    elif step.name == "BINARY_OP" and step.arg in POWERS:
        yield from show_operands(onlookers.raising)
    elif step.name == "LOAD_CONST" and isinstance(step.arg, CodeType):
        step = Instr("LOAD_CONST", rewrite(step.arg, onlookers))
    if step.name in LOOK_UPS or (step.name == "BINARY_OP" and step.arg == SUBSCRIPT):
        yield from show_look_up(step, onlookers.loading)
    else:
        yield step


def show_top(onlooker: Any) -> Iterator[Instr]:
    yield Instr("LOAD_CONST", onlooker)
    yield Instr("SWAP", 2)
    yield Instr("BINARY_OP", SUBSCRIPT) if sys.version_info >= (3, 14) else Instr("BINARY_SUBSCR")


def show_operands(onlooker: Any) -> Iterator[Instr]:
    yield Instr("BUILD_TUPLE", 2)
    yield from show_top(onlooker)
    yield Instr("UNPACK_SEQUENCE", 2)
    yield Instr("SWAP", 2)


def show_look_up(step: Instr, onlooker: Any) -> Iterator[Instr]:
    """One that prepares a call also leaves a blank on the stack. That is put there afterwards."""
    prepares_call = step.name == "LOAD_METHOD"
    if prepares_call:
        step = Instr("LOAD_ATTR", step.arg)
    elif isinstance(step.arg, tuple):
        prepares_call = bool(step.arg[0])
        step = Instr(step.name, (False, step.arg[1]))
    yield step
    yield from show_top(onlooker)
    if prepares_call:
        yield Instr("PUSH_NULL")
    if prepares_call and sys.version_info < (3, 13):  # there the blank goes below the function
        yield Instr("SWAP", 2)
