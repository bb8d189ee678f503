"""Settings for every test: repeatable property tests, no screen, and hands off the user's own cache and data."""

import os

import pytest
from hypothesis import HealthCheck, settings

# No deadline: whichever example comes first pays for compiling the kernels.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True, scope="session")
def _private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DUDO_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("DUDO_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield
