import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def sample(rng):
    """Rows without ties, their labels, and queries."""
    return rng.normal(size=(300, 6)), rng.integers(0, 4, 300), rng.normal(size=(40, 6))
