"""Our estimators inside other people's, each beside the same thing built on sklearn.neighbors.

The data is continuous, so no distances tie and both libraries must find the same neighbours.
"""

import kithnn
import numpy as np
import pytest
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from imblearn.under_sampling import EditedNearestNeighbours
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.cluster import DBSCAN, SpectralClustering
from sklearn.datasets import make_blobs, make_classification, make_regression, make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.manifold import TSNE, Isomap, trustworthiness
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits


def both(compute):
    """What `compute` gives with our module, and what it gives with scikit-learn's."""
    return compute(kithnn), compute(neighbors)


@pytest.fixture(scope="module")
def classes():
    """Training rows, their labels and queries, from three overlapping classes of unlike sizes."""
    X, y = make_classification(
        400, 8, n_informative=5, n_classes=3, weights=[0.6, 0.25, 0.15], random_state=0
    )
    return X[:300], y[:300], X[300:]


@pytest.fixture(scope="module")
def values():
    X, y = make_regression(400, 6, noise=5, random_state=0)
    return X[:300], y[:300], X[300:]


@pytest.fixture(scope="module")
def clusters():
    return make_blobs(200, 3, centers=4, random_state=2)[0]


def test_pipeline(classes):
    X, y, queries = classes

    def fit(module):
        return make_pipeline(StandardScaler(), PCA(4), module.KNeighborsClassifier()).fit(X, y)

    ours, theirs = both(fit)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_grid_search(classes, n_jobs):
    X, y, queries = classes
    grid = {"n_neighbors": [1, 4, 9], "weights": ["uniform", "distance"], "p": [1, 2]}

    def search(module):
        model = module.KNeighborsClassifier()
        return GridSearchCV(model, grid, cv=3, n_jobs=n_jobs, error_score="raise").fit(X, y)

    ours, theirs = both(search)
    assert_array_equal(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.best_params_ == theirs.best_params_
    assert_array_equal(ours.predict(queries), theirs.predict(queries))


@pytest.mark.parametrize(
    "options", [{}, {"max_samples": 0.5, "max_features": 0.5}, {"bootstrap": False, "n_jobs": 2}]
)
def test_bagging_classifier(classes, options):
    X, y, queries = classes

    def fit(module):
        return BaggingClassifier(module.KNeighborsClassifier(), random_state=0, **options).fit(X, y)

    ours, theirs = both(fit)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))


def test_bagging_regressor(values):
    X, y, queries = values

    def predict(module):
        model = BaggingRegressor(module.KNeighborsRegressor(), random_state=0)
        return model.fit(X, y).predict(queries)

    assert_allclose(*both(predict))


@pytest.mark.parametrize(
    ("graph", "voter"),
    [(kithnn, kithnn), (kithnn, neighbors), (neighbors, kithnn)],
    ids=["both ours", "our graph", "our votes"],
)
def test_classifier_on_a_precomputed_graph(classes, graph, voter):
    X, y, queries = classes
    model = make_pipeline(
        graph.KNeighborsTransformer(n_neighbors=9), voter.KNeighborsClassifier(metric="precomputed")
    )
    expected = neighbors.KNeighborsClassifier().fit(X, y).predict_proba(queries)
    assert_allclose(model.fit(X, y).predict_proba(queries), expected)


def test_tsne(clusters):
    def embed(module):
        tsne = TSNE(
            perplexity=10, metric="precomputed", init="random", random_state=0, max_iter=300
        )
        graph = module.KNeighborsTransformer(n_neighbors=31)
        with threadpool_limits(1, "openmp"):  # TSNE's threads add in no fixed order
            return make_pipeline(graph, tsne).fit_transform(clusters)

    ours, theirs = both(embed)
    assert_allclose(ours, theirs, atol=1e-3)
    assert trustworthiness(clusters, ours) > 0.95


def test_isomap():
    X, _ = make_swiss_roll(350, random_state=0)

    def embed(module):
        isomap = Isomap(n_neighbors=10, metric="precomputed", eigen_solver="dense")
        model = make_pipeline(module.KNeighborsTransformer(n_neighbors=10), isomap)
        return np.vstack([model.fit_transform(X[:300]), model.transform(X[300:])])

    assert_allclose(*both(embed), atol=1e-8)


def test_dbscan(clusters):
    graph = kithnn.RadiusNeighborsTransformer(radius=1.2)
    labels = make_pipeline(graph, DBSCAN(eps=1.2, metric="precomputed")).fit_predict(clusters)

    assert_array_equal(labels, DBSCAN(eps=1.2).fit_predict(clusters))
    assert {-1, 0, 1} < set(labels)


def test_spectral_clustering(classes):
    X, _, _ = classes

    def cluster(module):
        spectral = SpectralClustering(3, affinity="precomputed_nearest_neighbors", random_state=0)
        return make_pipeline(module.KNeighborsTransformer(n_neighbors=10), spectral).fit_predict(X)

    assert_array_equal(*both(cluster))


def test_local_outlier_factor(classes):
    X, _, _ = classes
    ours = neighbors.LocalOutlierFactor(metric="precomputed", contamination=0.1)
    theirs = neighbors.LocalOutlierFactor(contamination=0.1)
    labels = make_pipeline(kithnn.KNeighborsTransformer(n_neighbors=20), ours).fit_predict(X)

    assert_array_equal(labels, theirs.fit_predict(X))
    assert_allclose(ours.negative_outlier_factor_, theirs.negative_outlier_factor_)


def test_local_outlier_factor_of_new_rows(classes):
    X, _, queries = classes
    ours = make_pipeline(
        kithnn.KNeighborsTransformer(n_neighbors=20),
        neighbors.LocalOutlierFactor(metric="precomputed", novelty=True),
    )
    theirs = neighbors.LocalOutlierFactor(novelty=True)
    assert_allclose(ours.fit(X).score_samples(queries), theirs.fit(X).score_samples(queries))


@pytest.mark.parametrize(
    "sampler",
    [
        lambda index: SMOTE(k_neighbors=index(6), random_state=0),
        lambda index: BorderlineSMOTE(k_neighbors=index(6), m_neighbors=index(11), random_state=0),
        lambda index: ADASYN(n_neighbors=index(6), random_state=0),
        lambda index: EditedNearestNeighbours(n_neighbors=index(4)),
    ],
    ids=["SMOTE", "BorderlineSMOTE", "ADASYN", "EditedNearestNeighbours"],
)
def test_imbalanced_learn(classes, sampler):
    X, y, _ = classes

    def resample(module):
        return sampler(lambda k: module.NearestNeighbors(n_neighbors=k)).fit_resample(X, y)

    (our_rows, our_labels), (their_rows, their_labels) = both(resample)
    assert len(our_rows) != len(X)
    assert_array_equal(our_rows, their_rows)
    assert_array_equal(our_labels, their_labels)
