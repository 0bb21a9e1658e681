"""--metric mahalanobis, which is --scale whiten."""

import kithnn
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

FLAGS = ["--metric", "mahalanobis"]


@pytest.fixture
def frame(kith):
    """Its classes part along a direction in which the rows hardly vary."""
    a, b, c = np.random.default_rng(0).normal(size=(3, 240))
    frame = pd.DataFrame({"u": a + 50, "v": 1000 * (a + b / 50), "w": c / 1000, "flag": a > 1})
    frame = frame.astype(float).assign(label=np.where(b > 0, "up", "down"))
    frame[:200].to_csv(kith.folder / "train.csv", index=False)
    frame[200:].to_csv(kith.folder / "test.csv", index=False)
    return frame


def reference(frame):
    rows = frame[["u", "v", "w", "flag"]].fillna(frame[:200].mean(numeric_only=True))
    return cdist(rows[200:], rows[:200], "mahalanobis", VI=np.linalg.inv(np.cov(rows[:200].T)))


def distances(kith, source, *flags):
    hits = kith.json("search", source, "test.csv", "-k", 3, *flags)
    return np.reshape([hit["distance"] for hit in hits], (40, 3))


def test_distances_are_scipys_from_a_table_a_model_and_python(kith, frame):
    expected = np.sort(reference(frame))[:, :3]
    found = distances(kith, "train.csv", *FLAGS)
    assert_allclose(found, expected, rtol=1e-9)
    kith.run("fit", "train.csv", "--scale", "whiten", "-k", 3, "-o", "m.kith")
    assert (distances(kith, "m.kith") == found).all()
    search = kithnn.TableNeighbors(3, metric="mahalanobis").fit(frame[:200].drop(columns="label"))
    assert (search.kneighbors(frame[200:].drop(columns="label"))[0] == found).all()


@pytest.mark.parametrize("unit", [1, 1e-170, 1e170])
def test_gaps_categories_and_columns_that_add_nothing(kith, frame, unit):
    frame.loc[::9, "w"] = None
    kinds = np.array(["p", "q", "r"] * 80)
    expected = np.sqrt(reference(frame) ** 2 + 2 * (kinds[200:, None] != kinds[:200]))
    frame.insert(1, "kind", kinds)
    frame = frame.assign(u=frame["u"] * unit, same=7.5, twice=2 * frame["v"])
    frame[:200].to_csv(kith.folder / "train.csv", index=False)
    frame[200:].to_csv(kith.folder / "test.csv", index=False)
    assert_allclose(distances(kith, "train.csv", *FLAGS), np.sort(expected)[:, :3], rtol=1e-9)


def test_it_learns_what_standardising_cannot_and_survives_changes(kith, frame):
    def accuracy(source, *flags):
        return kith.json("eval", source, "test.csv", *flags)["accuracy"]

    assert accuracy("train.csv", "-k", 5, "--metric", "seuclidean") < 0.75
    assert accuracy("train.csv", *FLAGS) > 0.85
    kith.run("tune", "train.csv", "--scale", "standard,whiten")
    kith.run("fit", "train.csv", *FLAGS, "-k", 1, "-o", "m.kith")
    kith.run("shrink", "m.kith", "--method", "condense", "-o", "few.kith")
    assert accuracy("few.kith") > 0.75
    assert "whitened" in kith.run("shrink", "m.kith", "--dims", 2, "-o", "flat.kith")[1]
    kith.run("add", "m.kith", "test.csv")
    assert (distances(kith, "m.kith")[:, 0] == 0).all()


def test_refusals(kith, frame):
    for flags in [*FLAGS, "--scale", "none"], ["--scale", "none", *FLAGS]:
        assert "leave out --scale" in kith.error("eval", "train.csv", *flags, code=2)
    (kith.folder / "rows.svm").write_text("1 1:2 3:1\n0 2:5\n")
    assert "rows.svm: whitening" in kith.error("search", "rows.svm", "-k", 1, *FLAGS)
    texts = kith.write("texts.csv", ["note"], [[f"call me back on day {i}"] for i in range(9)])
    assert "only text" in kith.error(
        "search", texts, "--text", "1", "--delimiter", ",", *FLAGS, code=2
    )
    np.save(kith.folder / "wide.npy", np.eye(3, 2049))
    assert "up to 2048 columns" in kith.error("search", "wide.npy", "-k", 1, *FLAGS)
    np.save(kith.folder / "short.npy", np.eye(3))
    assert "needs more rows" in kith.error("search", "short.npy", "-k", 1, *FLAGS)
    with pytest.raises(ValueError, match="leave out scale"):
        kithnn.TableNeighbors(metric="mahalanobis", scale="none").fit(frame)
