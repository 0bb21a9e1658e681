import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("KITH_DATA"):
        pytest.skip("needs real data: set KITH_DATA")
    return Path(os.environ["KITH_DATA"]).resolve()
