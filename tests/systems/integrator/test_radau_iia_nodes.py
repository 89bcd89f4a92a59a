"""The implicit method's tables."""

import warnings

import numpy as np
from numpy.polynomial import Legendre

from newtonia.systems.integrator import radau_iia


def test_they_are_the_same_where_numpy_gives_roots_as_complex_numbers(monkeypatch):
    usual, roots = radau_iia.tables(), Legendre.roots
    monkeypatch.setattr(Legendre, "roots", lambda series: roots(series).astype(complex))
    with warnings.catch_warnings(action="error"):
        np.testing.assert_equal(radau_iia.tables.__wrapped__(), usual)
