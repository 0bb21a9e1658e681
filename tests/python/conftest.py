import signal

import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def _no_spinning():
    """On matrices as small as ours, BLAS's and OpenMP's threads spend their time waiting."""
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1, "blas"):
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # for child processes
        patch.setenv("OMP_WAIT_POLICY", "passive")
        yield


@pytest.fixture(autouse=True)
def _default_ctrl_c():
    """A shell makes its background jobs ignore the signal."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def sample(rng):
    """Rows without ties, their labels, and queries."""
    return rng.normal(size=(300, 6)), rng.integers(0, 4, 300), rng.normal(size=(40, 6))
