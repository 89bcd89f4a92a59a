"""The stages of a step, in the order in which they are put together."""

import enum


class Stage(enum.IntEnum):
    """The parts of a step, in order. Drawing happens between steps, and only reads."""

    FORCES = enum.auto()
    INTEGRATION = enum.auto()
    JOINTS = enum.auto()
    ROTATION = enum.auto()
    CONTACTS = enum.auto()
    DRIVES = enum.auto()
    RULES = enum.auto()
    DRAWING = enum.auto()
