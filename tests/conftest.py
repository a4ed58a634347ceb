import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora. CI must have it; elsewhere its tests are skipped."""
    folder = os.environ.get("SPEECHECOC_DATA")
    if folder:
        return Path(folder).resolve()
    if os.environ.get("SPEECHECOC_NO_SKIP"):
        pytest.fail("SPEECHECOC_DATA is not set")
    pytest.skip("set SPEECHECOC_DATA to the folder of public corpora")
