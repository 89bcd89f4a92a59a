"""One textbook for both solvers.

A file whose `pytestmark` is `BOTH_SOLVERS` runs each test twice. As the world chooses, it is held
to the tolerances that it states. With `solver="substeps"` it is held to 1 %: of the largest value
that is expected, or else of the scale that the test has divided by.
"""

import numpy as np
import pytest

from newtonia import World

BOTH_SOLVERS = pytest.mark.usefixtures("solver")
ONE_PERCENT = 0.01
DEFAULTS = World.__init__.__kwdefaults__  # the fixture `solver` sets the one for new worlds


def in_substeps():
    return DEFAULTS["solver"] == "substeps"


def exact_only(reason):
    """For a test of what only the exact solver promises."""
    return pytest.mark.parametrize("solver", ["auto"], indirect=True, ids=[reason])


def approx(expected, rel=None, abs=None, scale=None):
    if in_substeps():
        largest = scale or np.abs(np.asarray(expected, float)).max(initial=0.0) or 1.0
        return pytest.approx(expected, rel=rel, abs=max(abs or 0.0, ONE_PERCENT * largest))
    return pytest.approx(expected, rel=rel, abs=abs)


def tiny(share):
    """A bound on what should be zero, as a share of its scale."""
    return max(share, ONE_PERCENT) if in_substeps() else share
