"""Ties, thresholds, rejection and rare classes in the estimators."""

import pickle

import kithnn
import numpy as np
import pytest
from kithnn import KNeighborsClassifier, TableClassifier, TableRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics


def rare(seed, n_rows=3000):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 4))
    return X, random.random(n_rows) < 1 / (1 + np.exp(4.6 - X[:, 0] - 0.7 * X[:, 1]))


def test_only_the_table_estimators_share_places():
    X, y = np.zeros((10, 1)), np.arange(10) >= 3
    X[-1] = 7
    assert_allclose(TableClassifier(3).fit(X, y).predict_proba([[0]]), [[1 / 3, 2 / 3]])
    assert_allclose(TableRegressor(3).fit(X, y * 1.5).predict([[0]]), [1])
    assert_allclose(TableRegressor(3, ties="lowest").fit(X, y * 1.5).predict([[0]]), [0])
    for model in TableClassifier(3, ties="lowest"), KNeighborsClassifier(3):
        assert_array_equal(model.fit(X, y).predict_proba([[0]]), [[1, 0]])


@pytest.mark.parametrize("classes", [[False, True], [True, False], [0.0, 1.0], ["ok", "fraud"]])
def test_a_threshold_is_kept(classes, tmp_path):
    (X, y), (new, _) = rare(0), rare(1)
    model = TableClassifier(50, positive=classes[1], threshold=0.06)
    model.fit(X, np.array(classes)[y * 1]).save(tmp_path / "m.kith")
    p = model.predict_proba(new)[:, list(model.classes_).index(classes[1])]
    assert (p >= 0.06).any()
    for each in model, pickle.loads(pickle.dumps(model)), kithnn.load(tmp_path / "m.kith"):
        assert_array_equal(each.predict(new) == classes[1], p >= 0.06)
        assert each.threshold == 0.06


def test_a_threshold_needs_its_class():
    with pytest.raises(ValueError, match="positive"):
        TableClassifier(5, threshold=0.1).fit(*rare(0))


def test_remote_queries_get_no_prediction():
    X, y = rare(0)
    new = [[0, 0, 0, 0], [0, 0, 6, 6]]
    with pytest.warns(UserWarning, match="1 of 2 queries were farther"):
        assert TableClassifier(5, reject=0.99).fit(X, y).predict(new).tolist() == [False, None]
    with pytest.warns(UserWarning, match="1 of 2 queries were farther"):
        values = TableRegressor(5, reject=0.99).fit(X, X[:, :2].sum(axis=1)).predict(new)
    assert np.isnan(values).tolist() == [False, True]


@pytest.mark.filterwarnings("ignore:the model")
def test_an_evaluation_scores_the_probabilities_of_a_rare_class():
    model, (new, truth) = TableClassifier().fit(*rare(0, 6000)), rare(1, 9000)
    p = model.predict_proba(new)[:, 1]
    result = kithnn.evaluate(model, new, truth, level=0.9)
    assert p.min() > 0
    assert result.scores["log_loss"] == pytest.approx(metrics.log_loss(truth, p))
    assert result.scores["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, p))
    assert result.classes["coverage"][1] == model.predict_set(new)[truth, 1].mean() >= 0.8


@pytest.mark.parametrize("kind", [KNeighborsClassifier, TableClassifier])
def test_sets_of_many_classes_stay_small_at_a_high_level(kind):
    """Like sentence embeddings: topics of related classes, and 3% of rows nearer a sibling's."""
    random = np.random.default_rng(0)
    centres = np.repeat(random.normal(size=(26, 32)), 3, axis=0) + random.normal(size=(78, 32)) / 2
    y = random.integers(0, 78, 11000)
    written_as = np.where(random.random(len(y)) < 0.03, y // 3 * 3 + (y + 1) % 3, y)
    X = centres[written_as] + random.normal(size=(len(y), 32)) / 4
    sets = kind(5, metric="cosine").fit(X[:9000], y[:9000]).predict_set(X[9000:], level=0.99)
    assert sets.sum(axis=1).mean() < 5
    assert sets[np.arange(2000), y[9000:]].mean() > 0.98
