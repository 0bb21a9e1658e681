"""On rows without ties, parameters, attributes and results are scikit-learn's."""

import inspect

import kithnn
import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.pipeline import make_pipeline

NAMES = [name for name in neighbors.__all__ if "neighbors" in name.lower()]
VOTERS = [name for name in NAMES if name.endswith(("Classifier", "Regressor"))]


def both(name, **parameters):
    if name.startswith("Radius"):
        parameters.setdefault("radius", 3.5)
    return getattr(kithnn, name)(**parameters), getattr(neighbors, name)(**parameters)


@pytest.mark.parametrize("name", NAMES)
def test_parameters_and_defaults(name):
    ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (kithnn, neighbors))
    for key, parameter in theirs.items():
        if parameter.kind != parameter.VAR_KEYWORD:
            assert (ours[key].default, ours[key].kind) == (parameter.default, parameter.kind)
    assert all(f"{key} : " in getattr(kithnn, name).__doc__ for key in ours)


@pytest.mark.parametrize("name", [name for name in NAMES if name[0].isupper()])
@pytest.mark.parametrize("p", [1, 2, 3])
def test_fitted_attributes(name, p, sample):
    X, y, _ = sample
    table = pd.DataFrame(X, columns=list("abcdef"))
    ours, theirs = (model.fit(table, y) for model in both(name, p=p))
    for key, value in vars(theirs).items():
        if key.endswith("_"):
            np.testing.assert_equal(getattr(ours, key), value, key)


@pytest.mark.parametrize("name", VOTERS)
@pytest.mark.parametrize("weights", ["uniform", "distance", lambda d: 1 / (1 + d)])
@pytest.mark.parametrize("n_outputs", [1, 3])
def test_predictions(name, weights, n_outputs, sample, rng):
    X, _, queries = sample
    y = rng.integers(0, 4, (len(X), n_outputs)).squeeze().astype(float)
    ours, theirs = (model.fit(X, y) for model in both(name, weights=weights))
    for Q in (queries, X[:9], None):
        assert ours.predict(Q).dtype == theirs.predict(Q).dtype
        assert_allclose(ours.predict(Q), theirs.predict(Q), atol=1e-12)
        if hasattr(theirs, "predict_proba"):
            assert_allclose(ours.predict_proba(Q), theirs.predict_proba(Q), atol=1e-12)
    if n_outputs == 1:
        assert ours.score(None, y) == pytest.approx(theirs.score(None, y))


@pytest.mark.parametrize(
    "make_labels",
    [
        lambda y: np.array(["owl", "ant", "eel", "bear"])[y],
        lambda y: pd.Series(np.array(["owl", "ant", "eel", "bear"])[y]),
        lambda y: pd.Series(np.array(["owl", "ant", "eel", "bear"])[y], dtype="category"),
        lambda y: pd.Series(y, dtype="Int64"),
        lambda y: (10**6 - 10**6 * y).tolist(),
        lambda y: y.astype(np.int8),
        lambda y: y.astype(np.float32),
        lambda y: y > 1,
    ],
)
def test_labels_of_any_kind_and_tied_votes(make_labels, sample):
    X, y, queries = sample
    ours, theirs = (m.fit(X, make_labels(y)) for m in both("KNeighborsClassifier", n_neighbors=4))
    assert_array_equal(ours.classes_, theirs.classes_, strict=True)
    assert_array_equal(ours.predict(queries), theirs.predict(queries), strict=True)


@pytest.mark.parametrize("label", ["most_frequent", -1, 2])
@pytest.mark.filterwarnings("ignore:Outlier label")
def test_outliers(label, sample):
    X, y, queries = sample
    models = both("RadiusNeighborsClassifier", radius=1.2, outlier_label=label)
    ours, theirs = (model.fit(X, y) for model in models)
    assert 0 in map(len, ours.radius_neighbors(queries)[1])
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))


@pytest.mark.parametrize("sort_results", [False, True])
def test_radius_lists(sort_results, sample):
    X, _, queries = sample
    ours, theirs = (model.fit(X) for model in both("NearestNeighbors", algorithm="brute"))
    for Q in (queries, None):
        found, expected = (
            model.radius_neighbors(Q, 1.5, sort_results=sort_results) for model in (ours, theirs)
        )
        assert list(map(list, found[1])) == list(map(list, expected[1]))
        assert_allclose(np.concatenate(found[0]), np.concatenate(expected[0]))


def test_a_radius_for_each_query(sample, rng):
    X, _, queries = sample
    radii = rng.uniform(0, 3, len(queries))
    ours, theirs = (model.fit(X) for model in both("NearestNeighbors", algorithm="kd_tree"))
    found, expected = (model.radius_neighbors(queries, radii)[1] for model in (ours, theirs))
    assert list(map(list, found)) == list(map(sorted, expected))


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
def test_graphs(mode, sample):
    X, _, queries = sample
    for name, size in (("kneighbors_graph", 4), ("radius_neighbors_graph", 1.5)):
        for include_self in (False, True, "auto"):
            ours, theirs = (
                getattr(module, name)(X, size, mode=mode, include_self=include_self)
                for module in (kithnn, neighbors)
            )
            assert (type(ours), ours.nnz) == (type(theirs), theirs.nnz)
            assert_allclose(ours.toarray(), theirs.toarray())
    for name in ("KNeighborsTransformer", "RadiusNeighborsTransformer"):
        ours, theirs = (model.fit(X) for model in both(name, mode=mode))
        assert_allclose(ours.transform(queries).toarray(), theirs.transform(queries).toarray())
        assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


def test_vote_weight_is_routed_through_a_pipeline(sample, rng):
    X, y, queries = sample
    weights = rng.random(len(X))
    with sklearn.config_context(enable_metadata_routing=True):
        model = kithnn.KNeighborsRegressor().set_fit_request(vote_weight=True)
        routed = make_pipeline(model).fit(X, y, vote_weight=weights).predict(queries)
    assert_array_equal(routed, kithnn.KNeighborsRegressor().fit(X, y, weights).predict(queries))
