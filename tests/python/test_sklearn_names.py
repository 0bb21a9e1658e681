"""Every name of sklearn.neighbors, and what deriving from its classes must keep."""

import inspect

import kithnn
import numpy as np
import pytest
from imblearn import under_sampling
from numpy.testing import assert_array_equal
from sklearn import neighbors
from sklearn.datasets import make_classification

OURS = [name for name in neighbors.__all__ if getattr(kithnn, name) is not getattr(neighbors, name)]
CLASSES = [name for name in OURS if inspect.isclass(getattr(neighbors, name))]


def test_every_name_is_offered():
    assert set(neighbors.__all__) <= set(kithnn.__all__)
    assert len(OURS) == 12


@pytest.mark.parametrize("name", CLASSES)
def test_our_classes_derive_from_theirs_and_search_by_our_methods(name):
    ours = getattr(kithnn, name)
    assert issubclass(ours, getattr(neighbors, name))
    searches = "fit kneighbors kneighbors_graph radius_neighbors radius_neighbors_graph query"
    searches += " query_radius transform predict_proba score_samples"
    for method in searches.split() + ["predict"] * (name != "LocalOutlierFactor"):
        owner = next((each for each in ours.__mro__ if method in vars(each)), ours)
        assert owner.__module__.startswith("kithnn"), method


def test_scikit_learn_takes_our_fitted_estimator(sample):
    X, _, queries = sample
    ours = kithnn.NearestNeighbors().fit(X)
    theirs = neighbors.NearestNeighbors().fit(ours)
    assert_array_equal(theirs.kneighbors(queries)[1], ours.kneighbors(queries)[1])
    assert (neighbors.kneighbors_graph(ours, 3) != neighbors.kneighbors_graph(X, 3)).nnz == 0
    with pytest.raises(AttributeError, match="removed"):
        neighbors.NearestNeighbors().fit(ours.remove(0))


SAMPLERS = {
    "condensed": lambda module: under_sampling.CondensedNearestNeighbour(
        n_neighbors=module.KNeighborsClassifier(1), random_state=0
    ),
    "one-sided": lambda module: under_sampling.OneSidedSelection(
        n_neighbors=module.KNeighborsClassifier(1), random_state=0
    ),
    "cleaning": lambda module: under_sampling.NeighbourhoodCleaningRule(
        n_neighbors=module.NearestNeighbors(n_neighbors=4)
    ),
    "cleaning-in-two-steps": lambda module: under_sampling.NeighbourhoodCleaningRule(
        n_neighbors=module.KNeighborsClassifier(3),
        edited_nearest_neighbours=under_sampling.EditedNearestNeighbours(
            n_neighbors=module.NearestNeighbors(n_neighbors=4)
        ),
    ),
}


@pytest.mark.parametrize("sampler", SAMPLERS.values(), ids=SAMPLERS)
def test_samplers_of_imbalanced_learn_that_check_the_class(sampler):
    X, y = make_classification(150, 6, weights=[0.75], flip_y=0.1, random_state=0)
    kept = []
    for module in kithnn, neighbors:
        fitted = sampler(module)
        fitted.fit_resample(X, y)
        kept.append(np.sort(fitted.sample_indices_))
    assert_array_equal(*kept)
    assert len(kept[0]) < len(X)
