"""The installed scikit-learn's own tests, with our estimators swapped in."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("modules", "least_passed"),
    [
        (["neighbors.tests.test_neighbors"], 900),
        (["neighbors.tests.test_lof", "neighbors.tests.test_neighbors_pipeline"], 40),
        (["impute.tests.test_knn"], 30),
    ],
    ids=["neighbors", "others", "imputer"],
)
def test_all_pass_but_for_the_listed_failures(tmp_path, modules, least_passed):
    options = "-q --tb=line --assert=plain -p no:cacheprovider -p swap_in_kithnn"
    names = [f"sklearn.{module}" for module in modules]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options.split(), "--pyargs", *names],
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
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > least_passed
    assert "swapped in: kithnn." in run.stdout
