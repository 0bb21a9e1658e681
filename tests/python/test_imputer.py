"""KNNImputer and nan_euclidean beside scikit-learn's, and filling tables as they are."""

import pickle
import tracemalloc

import kithnn
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import impute, neighbors


def hide(X, shares, rng):
    return np.where(rng.random(X.shape) < shares, np.nan, X)


@pytest.mark.parametrize("weights", ["uniform", "distance", lambda d: 1 / (1 + d)])
@pytest.mark.parametrize("width", [4, 40])
@pytest.mark.parametrize("k", [1, 5, 500])
def test_results_are_scikit_learns(rng, weights, width, k):
    # The last columns have so few values that a first search finds too few.
    X = hide(rng.normal(size=(340, width)), np.linspace(0, 0.98, width), rng)
    ours, theirs = (
        m.KNNImputer(n_neighbors=k, weights=weights).fit(X[:300]) for m in (kithnn, impute)
    )
    assert_allclose(ours.transform(X[250:]), theirs.transform(X[250:]), atol=1e-9)


@pytest.mark.parametrize("keeps_empty", [False, True])
@pytest.mark.parametrize("gap", [np.nan, -1])
def test_empty_rows_and_columns_with_flags_and_names(rng, keeps_empty, gap):
    X = hide(rng.random((60, 4)), [0.2, 1, 0.2, 0], rng).astype(np.float32)
    X[7] = np.nan
    frame = pd.DataFrame(np.where(np.isnan(X), gap, X), columns=list("abcd"))
    settings = {"missing_values": gap, "add_indicator": True, "keep_empty_features": keeps_empty}
    ours = kithnn.KNNImputer(**settings).set_output(transform="pandas").fit(frame)
    filled = pickle.loads(pickle.dumps(ours)).transform(frame)
    assert_allclose(filled, impute.KNNImputer(**settings).fit_transform(frame), atol=1e-6)
    assert "".join(filled.columns[:-4]) == ("abcd" if keeps_empty else "acd")
    assert (filled.dtypes == np.float32).all()


def test_filling_in_place_leaves_the_fit_as_it_was(rng):
    X = hide(rng.random((80, 3)), 0.2, rng)
    given, imputer = X.copy(), kithnn.KNNImputer(copy=False)
    assert imputer.fit_transform(given) is given
    assert_array_equal(imputer.transform(X.copy()), given)
    assert_array_equal(kithnn.KNNImputer().fit_transform(X), given)


def test_memory_follows_the_rows_and_not_their_pairs(rng):
    X = hide(rng.random((20_000, 4)), 0.1, rng)
    tracemalloc.start()
    filled = kithnn.KNNImputer().fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(filled).all()
    assert peak < 8 * X.nbytes


def test_nan_euclidean_runs_in_c_as_rows_come_and_go(rng):
    X, y = hide(rng.normal(size=(400, 5)), [0, 0.3, 0.3, 0.3, 0.3], rng), rng.normal(size=400)
    ours = kithnn.KNeighborsRegressor(metric="nan_euclidean").fit(X[:200], y[:200])
    ours = pickle.loads(pickle.dumps(ours.partial_fit(X[200:350], y[200:350]).remove(range(50))))
    assert ours._searcher.describe()["engine"] == "float filter for gaps"
    theirs = neighbors.KNeighborsRegressor(metric="nan_euclidean").fit(X[50:350], y[50:350])
    assert_allclose(ours.predict(X[350:]), theirs.predict(X[350:]))
    assert_array_equal(ours.kneighbors(X[350:])[1] - 50, theirs.kneighbors(X[350:])[1])


@pytest.fixture
def people(rng):
    height = rng.normal(170, 10, 200).round()
    frame = pd.DataFrame(
        {
            "person_id": [f"p{i}" for i in range(200)],
            "height": height,
            "shoe": pd.array((height / 4).round(), dtype="Int64"),
            "size": np.where(height > 170, "large", "small"),
            "target": rng.integers(0, 2, 200),
        }
    )
    gapped = frame.copy()
    gapped.loc[::7, "shoe"] = None
    gapped.loc[3::9, "size"] = None
    return frame, gapped


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas, pa.Table.from_pandas])
def test_a_table_is_filled_and_keeps_its_types(people, convert):
    frame, gapped = people
    given = convert(gapped)
    filled = kithnn.impute(given)
    assert type(filled) is type(given)
    assert getattr(filled, "schema", None) == getattr(given, "schema", None)
    result = filled if isinstance(filled, pd.DataFrame) else filled.to_pandas()
    assert (result["size"] == frame["size"]).mean() > 0.99
    assert (result["shoe"] - frame["shoe"]).abs().max() <= 1
    assert gapped["shoe"].isna().any()


def test_a_label_is_neither_filled_nor_used(people):
    _, gapped = people
    gapped.index = gapped.index[::-1]
    assert kithnn.impute(gapped).equals(
        kithnn.impute(gapped.assign(target=0)).assign(target=gapped["target"])
    )
    with pytest.warns(UserWarning, match="gaps in column .*size.* stay"):
        filled = kithnn.impute(gapped, label="size")
    assert filled["size"].equals(gapped["size"])
    assert filled["shoe"].notna().all()


@pytest.mark.parametrize("width", [1, 3, 120])
def test_an_array_is_filled_with_its_own_values_on_any_threads(rng, width):
    X = hide(rng.normal(size=(150, 1)) + rng.normal(0, 0.1, (150, width)), 0.1, rng)
    filled = kithnn.impute(X, n_jobs=1)
    assert all(np.isin(filled[:, j], X[:, j]).all() for j in range(width))
    assert_array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    assert_array_equal(filled, kithnn.impute(X, n_jobs=2))
    assert filled.std(axis=1).mean() < 0.12


@pytest.mark.parametrize("share", [0.6, 0.9])
def test_wide_rows_that_are_mostly_gaps(rng, share):
    X = hide(rng.normal(size=(300, 200)), share, rng)
    assert_allclose(kithnn.KNNImputer().fit_transform(X), impute.KNNImputer().fit_transform(X))
