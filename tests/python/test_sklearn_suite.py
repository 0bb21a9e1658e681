"""The installed scikit-learn's own tests, with our estimators swapped in."""

import os
import re
import subprocess
import sys
from pathlib import Path


def test_neighbors_passes_but_for_the_listed_failures(tmp_path):
    options = "-q --tb=line --assert=plain -p no:cacheprovider -p swap_in_kithnn"
    module = "sklearn.neighbors.tests.test_neighbors"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options.split(), "--pyargs", module],
        cwd=tmp_path,
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *filter(None, sys.path)]),
            "SKLEARN_RUN_FLOAT32_TESTS": "1",
        },
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > 900
    assert "xfailed" in run.stdout  # which scikit-learn's own classes would not have
