"""`Question`: what the window asks before it drops the user's work."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Question(NamedTuple):
    title: str
    text: str
    answers: Mapping[str, Callable[[], object]]  # by the words on their buttons; "cancel" is added
