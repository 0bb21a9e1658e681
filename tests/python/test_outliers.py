"""LocalOutlierFactor beside scikit-learn's."""

import pickle

import kithnn
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import neighbors


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    "settings", [{}, {"metric": "cosine"}, {"p": 1, "contamination": 0.1, "n_neighbors": 3}]
)
def test_results_are_scikit_learns(sample, form, settings):
    X, queries = form(sample[0]), form(2 * sample[2])
    ours, theirs = (
        m.LocalOutlierFactor(novelty=True, **settings).fit(X) for m in (kithnn, neighbors)
    )
    assert_allclose(ours.negative_outlier_factor_, theirs.negative_outlier_factor_, rtol=1e-11)
    assert_allclose(ours.offset_, theirs.offset_, rtol=1e-11)
    assert_allclose(ours.score_samples(queries), theirs.score_samples(queries), rtol=1e-11)
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(queries), theirs.predict(queries))
    assert_array_equal(
        *(m.LocalOutlierFactor(**settings).fit_predict(X) for m in (kithnn, neighbors))
    )


def test_duplicates_get_scikit_learns_scores_and_its_warning():
    X = np.append(np.zeros(10), [1, 10, 12, 15])[:, None]
    scores = []
    for module in kithnn, neighbors:
        with pytest.warns(UserWarning, match="Duplicate values"):
            scores.append(module.LocalOutlierFactor(2).fit(X).negative_outlier_factor_)
    assert_allclose(*scores, rtol=1e-12)


def test_a_row_that_shares_no_column_has_a_factor_of_one(sample):
    X = sample[0].copy()
    X[0] = np.nan
    scores = kithnn.LocalOutlierFactor(metric="nan_euclidean").fit(X).negative_outlier_factor_
    assert scores[0] == -1
    assert_allclose(scores[1:], neighbors.LocalOutlierFactor().fit(X[1:]).negative_outlier_factor_)


def test_rows_cannot_come_or_go(sample):
    fitted = kithnn.LocalOutlierFactor().fit(sample[0])
    assert not hasattr(fitted, "remove")
    assert not hasattr(fitted, "partial_fit")
