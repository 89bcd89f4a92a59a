import pytest


@pytest.fixture(params=[1.0, 1e-6, 1e6], ids=["metres", "megametres", "micrometres"])
def u(request):
    """One metre, in the scene's unit of length."""
    return request.param
