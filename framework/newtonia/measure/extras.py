"""Importing the libraries of the extra `lab` when they are first needed."""

from importlib import import_module
from typing import Any

LAB = ("scipy", "pandas", "python-calamine", "charset-normalizer")


def lab_library(module: str, needed_by: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{needed_by} needs {module.partition('.')[0]}, of Newtonia's extra `lab`. "
            f"Install that with: python -m pip install {' '.join(LAB)}"
        ) from error
