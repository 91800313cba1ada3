import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from blick.garbage import collect_seldom

# Tests run side by side, and NumPy's threads would only wait for each other's cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
collect_seldom()

pytest_plugins = [
    "tests.support.browsers",
    "tests.support.servers",
    "tests.support.sites",
    "tests.support.postgres",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data that lies beside the repository and is not part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data folder ../shared is missing")
    return folder
