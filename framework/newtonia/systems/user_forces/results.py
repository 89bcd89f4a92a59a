"""Checking and storing the array that a user's force returns, with no silent broadcasting."""

from typing import Any

import numpy as np

from newtonia.core.jit import Floats

Slots = tuple[tuple[type, str], ...]
"""The component and the field of each rate, in the order in which they are first returned."""


class WrongResult(Exception):
    """Its text completes the sentence "Wind.force ..."."""


def numbers_in(result: Any) -> Floats:
    if result is None:
        raise WrongResult("returned nothing. End it with `return ...`.")
    try:
        array = np.asarray(result)
    except ValueError:
        raise WrongResult(
            "returned parts of different shapes. Start from np.zeros_like(bodies.position), "
            "and fill its columns."
        ) from None
    if array.dtype.kind not in "fiub":
        found = "complex numbers" if array.dtype.kind == "c" else f"{result!r:.60}"
        raise WrongResult(f"returned {found}, where an array of real numbers belongs.")
    return array


def wrong_shape(array: Floats, wanted: str, remedy: str) -> WrongResult:
    found = f"an array of shape {array.shape}" if array.ndim else "a single number"
    return WrongResult(f"returned {found}, but must return {wanted}. {remedy}")


def store_forces(result: Any, out: Floats) -> None:
    array = numbers_in(result)
    count = len(out)
    if array.shape not in ((count, 2), (count, 3)):
        raise wrong_shape(
            array,
            f"one row per body: shape ({count}, 3), or ({count}, 2) in the plane",
            "Start from np.zeros_like(bodies.position), and fill its columns.",
        )
    out[:, 2] = 0.0
    out[:, : array.shape[1]] = array


def store_torques(result: Any, out: Floats) -> None:
    if (array := numbers_in(result)).shape != out.shape:
        raise wrong_shape(
            array,
            f"one row per body: shape {out.shape}",
            "In the plane, start from np.zeros_like(bodies.position) and fill column 2, for z.",
        )
    out[:] = array


def store_energies(result: Any, out: Floats) -> None:
    array = numbers_in(result)
    if array.shape not in (out.shape, ()):
        raise wrong_shape(
            array,
            f"one energy per body, shape {out.shape}, or their total",
            "Add up over x, y and z with .sum(axis=1).",
        )
    out[:] = 0.0
    out[: array.size] = array


def store_pair_forces(result: Any, out: Floats) -> None:
    if (array := numbers_in(result)).shape not in (out.shape, ()):
        raise wrong_shape(
            array,
            f"one number per pair, like r: shape {out.shape}",
            "Give only its size, positive to repel. It acts along the line between the two.",
        )
    out[:] = array


def store_pair_energies(result: Any, out: Floats) -> None:
    if (array := numbers_in(result)).shape != out.shape:
        raise wrong_shape(
            array, f"one energy per pair, like r: shape {out.shape}", "Newtonia adds them up."
        )
    out[:] = array


def store_tensions(result: Any, out: Floats) -> None:
    if (array := numbers_in(result)).shape not in (out.shape, ()):
        raise wrong_shape(
            array,
            f"one number per link, like links.length: shape {out.shape}",
            "Give only its size, positive to pull. It acts along the link.",
        )
    out[:] = array
