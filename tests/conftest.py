"""Settings for all tests: the quick tier, and property tests that are seeded and never timed."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from browsers import device, download, new_context, tap, visit  # noqa: F401
from textbook import DEFAULTS

# `pytest -m quick` runs these folders and files. Keep them under a minute with warm kernels.
QUICK = [
    Path(__file__).parent / name
    for name in (
        "cli/test_check.py",
        "cli/test_gallery.py",
        "cli/test_packages.py",
        "cli/test_run.py",
        "core",
        "demos/test_first_demos.py",
        "lab/test_read_data.py",
        "measure/test_orbits.py",
        "measure/test_record.py",
        "storage",
        "systems/constraints",
        "systems/contacts/test_resting.py",
        "systems/gravity/test_default_step.py",
        "systems/gravity/test_gravity.py",
        "systems/integrator",
        "systems/joints/test_ropes.py",
        "systems/merge",
        "systems/user_forces/test_force.py",
        "systems/user_forces/test_mistakes.py",
        "systems/user_forces/test_together.py",
        "view/test_drawing.py",
        "view/test_playback.py",
        "view/test_scene.py",
        "view/test_settings.py",
        "whole/test_imports.py",
        "whole/test_public_names.py",
    )
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(params=["auto", "substeps"])
def solver(request, monkeypatch):
    """That of each world which names none. See `textbook.py`."""
    monkeypatch.setitem(DEFAULTS, "solver", request.param)
    return request.param


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    if missing := [str(path) for path in QUICK if not path.exists()]:
        raise pytest.UsageError(f"The quick tier lists {', '.join(missing)}, which is not there.")
    for item in items:
        if any(item.path.is_relative_to(path) for path in QUICK):
            item.add_marker("quick")


@pytest.fixture(scope="session", autouse=True)
def whatever_any_test_ran_can_be_compiled_ahead():
    """The annotations of a kernel in the catalogue must be the types that it is really given."""
    yield
    from newtonia.core.jit.native.kernels import KERNELS
    from newtonia.core.jit.native.runner import ENTRY_POINTS
    from newtonia.warming.catalogue import signatures, whole_kernels

    listed = {kernel: signatures(kernel) for kernel in whole_kernels()}
    hooks = {key[0] for key in ENTRY_POINTS if key[0] in KERNELS}
    used = {k for k in hooks if k.__module__.startswith("newtonia.")} | set(listed)
    assert not [(k, s) for k in used for s in k.overloads if s not in listed.get(k, ())]
