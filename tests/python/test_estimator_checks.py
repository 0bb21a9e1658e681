"""scikit-learn's own checks of its estimator interface."""

import kithnn
import pytest
from sklearn.utils import estimator_checks

ESTIMATORS = [
    kithnn.NearestNeighbors(),
    kithnn.KNeighborsClassifier(),
    kithnn.KNeighborsRegressor(),
    kithnn.RadiusNeighborsClassifier(),
    kithnn.RadiusNeighborsRegressor(),
    kithnn.KNeighborsTransformer(),
    kithnn.RadiusNeighborsTransformer(),
    kithnn.LocalOutlierFactor(5),
    kithnn.LocalOutlierFactor(5, novelty=True),
    kithnn.KNNImputer(),
    kithnn.KNeighborsRegressor(metric="mahalanobis"),
    kithnn.KNeighborsRegressor(metric="precomputed"),
    kithnn.KNeighborsClassifier(metric="nan_euclidean"),
]


def expected_failures(estimator):
    if type(estimator) is kithnn.RadiusNeighborsClassifier and estimator.radius == 1:
        return {"check_class_weight_classifiers": "its rows lie too far apart for a radius of 1"}
    return {}


@estimator_checks.parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_check(estimator, check):
    check(estimator)


def test_class_weight_check_with_a_radius_that_reaches():
    estimator = kithnn.RadiusNeighborsClassifier(50.0)
    estimator_checks.check_class_weight_classifiers("RadiusNeighborsClassifier", estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS[:10], ids=repr)
def test_column_names(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)
