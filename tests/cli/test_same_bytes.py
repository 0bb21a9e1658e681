"""Another build, $KITH_REFERENCE or else the portable kernels, writes the same bytes."""

import os

import numpy as np
import pytest


@pytest.mark.parametrize(
    "flags",
    [
        ["--label", "kind"],
        ["--label", "x", "--task", "regress"],
        ["--label", "kind", "-k", "5", "--metric", "minkowski", "--p", "1.5"],
    ],
    ids=["learned", "regression", "minkowski"],
)
def test_models_and_predictions_have_the_same_bytes(kith, flags):
    random = np.random.default_rng(0)
    x, y, z = random.normal(size=(3, 600))
    kinds, towns = np.where(x * y > 0, "even", "odd"), random.choice(["Oslo", "Århus"], 600)
    kith.write("t.csv", ["x", "y", "z", "town", "kind"], zip(x, y, z, towns, kinds, strict=True))

    def results(command, name, **environment):
        other, options = type(kith)(command, kith.folder), {"env": {**os.environ, **environment}}
        other.run("fit", "t.csv", *flags, "-o", name, **options)
        predictions, _ = other.run("predict", name, "t.csv", "--interval", 0.9, "--json", **options)
        return (kith.folder / name).read_bytes(), predictions

    reference = os.environ.get("KITH_REFERENCE", kith.path)
    expected = results(reference, "theirs.kith", KITH_ISA="portable", OMP_NUM_THREADS="1")
    assert results(kith.path, "ours.kith") == expected
