import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    """The folder of the built command and library."""
    if "KITH_COMMAND" not in os.environ:
        pytest.fail("set KITH_COMMAND to the built command, as `make test` does")
    return Path(os.environ["KITH_COMMAND"]).resolve().parent
