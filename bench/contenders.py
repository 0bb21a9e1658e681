"""Kith and its peers, each with its best ordinary settings and on all cores.

A contender imports its library and returns a function that fits a problem's rows. That returns a
function from queries to each one's neighbours' row numbers, or to classes if there are labels.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from workloads import Array, Problem

Query = Callable[[Any], Any]
Fit = Callable[[Problem], Query]

# Trees are hopeless beyond this many columns, and brute force below that.
TREE_COLUMNS, BRUTE_COLUMNS = 16, 4
POWERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}


def unit_rows(rows: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows / np.where(lengths > 0, lengths, 1)


def estimator(module_name: str, normalise: bool = False, **settings: Any) -> Fit:
    """With `normalise`, cosine is searched as Euclidean on unit rows, which may be quicker."""
    from sklearn.model_selection import GridSearchCV

    module = importlib.import_module(module_name)
    is_ours = module_name == "kithnn"  # Each is asked for the order that it finds rows in.

    imputer = (module if is_ours else importlib.import_module("sklearn.impute")).KNNImputer

    def fit(problem: Problem) -> Query:
        if problem.tool == "KNNImputer":
            return lambda _: imputer(n_neighbors=problem.k).fit_transform(problem.train)
        if problem.tool == "LocalOutlierFactor":
            detector = module.LocalOutlierFactor(problem.k, **settings).fit(problem.train)
            return lambda _: -detector.negative_outlier_factor_
        if problem.tool == "KDTree":
            tree = module.KDTree(problem.train)
            return lambda queries: tree.query(queries, problem.k)[1]
        metric = "euclidean" if normalise else problem.metric
        train = unit_rows(problem.train) if normalise else problem.train
        if problem.grid and is_ours:
            return (
                module.KNeighborsClassifierCV(**problem.grid, cv=5)
                .fit(train, problem.labels)
                .predict
            )
        if problem.grid:
            search = GridSearchCV(module.KNeighborsClassifier(), problem.grid, cv=5, n_jobs=-1)
            return search.fit(train, problem.labels).predict
        if problem.labels is not None:
            model = module.KNeighborsClassifier(problem.k, metric=metric, **settings)
            return model.fit(train, problem.labels).predict
        index = module.NearestNeighbors(n_neighbors=problem.k, metric=metric, **settings).fit(train)
        if problem.radius is not None:
            return lambda queries: index.radius_neighbors(
                queries, problem.radius, sort_results=is_ours
            )[1]
        if normalise and problem.queries is not None:
            return lambda queries: index.kneighbors(unit_rows(queries))[1]
        return lambda queries: index.kneighbors(queries)[1]

    return fit


def answer(problem: Problem, search: Callable[[Array, int], Array]) -> Query:
    """Gives a bare k-nearest search what it lacks, in the cheapest way."""
    if problem.queries is None:
        return lambda _: search(problem.train, problem.k + 1)[:, 1:]
    if problem.labels is None:
        return lambda queries: search(queries, problem.k)
    labels, n_classes = problem.labels, problem.labels.max() + 1

    def classify(queries: Array) -> Array:
        cells = labels[search(queries, problem.k)] + n_classes * np.arange(len(queries))[:, None]
        votes = np.bincount(cells.ravel(), minlength=n_classes * len(queries))
        return votes.reshape(-1, n_classes).argmax(axis=1)

    return classify


def faiss_flat() -> Fit:
    import faiss

    metrics = {
        "euclidean": faiss.METRIC_L2,
        "manhattan": faiss.METRIC_L1,
        "chebyshev": faiss.METRIC_Linf,
        "cosine": faiss.METRIC_INNER_PRODUCT,
    }

    def fit(problem: Problem) -> Query:
        def prepared(rows: Array) -> Array:
            if problem.metric != "cosine":
                return np.asarray(rows, np.float32)
            rows = np.array(rows, np.float32)
            faiss.normalize_L2(rows)
            return rows

        index = faiss.IndexFlat(problem.train.shape[1], metrics[problem.metric])
        index.add(prepared(problem.train))
        if (radius := problem.radius) is None:
            return answer(problem, lambda queries, k: index.search(prepared(queries), k)[1])

        def within(queries: Array) -> list[Array]:
            starts, _, rows = index.range_search(prepared(queries), radius**2)
            return np.split(rows, starts[1:-1].astype(np.int64))

        return within

    return fit


def ckdtree() -> Fit:
    from scipy.spatial import cKDTree

    def fit(problem: Problem) -> Query:
        tree = cKDTree(problem.train, balanced_tree=False)
        settings = {"p": POWERS[problem.metric], "workers": -1}
        if problem.radius is not None:
            return lambda queries: tree.query_ball_point(queries, problem.radius, **settings)
        return answer(problem, lambda queries, k: tree.query(queries, k, **settings)[1])

    return fit


def pykdtree() -> Fit:
    from pykdtree.kdtree import KDTree

    def fit(problem: Problem) -> Query:
        tree = KDTree(problem.train)
        return answer(problem, lambda queries, k: tree.query(queries, k)[1])

    return fit


scikit_learn = partial(estimator, "sklearn.neighbors", n_jobs=-1)
intelex = partial(estimator, "sklearnex.neighbors", n_jobs=-1)

# A name's first word is the library. Of its settings, the fastest counts.
CONTENDERS: dict[str, Callable[[], Fit]] = {
    "Kith": partial(estimator, "kithnn"),
    "Kith filter": partial(estimator, "kithnn", algorithm="filter"),
    "Kith kd_tree": partial(estimator, "kithnn", algorithm="kd_tree"),
    "Kith scan": partial(estimator, "kithnn", algorithm="scan"),
    "scikit-learn default": partial(estimator, "sklearn.neighbors"),
    "scikit-learn brute": partial(scikit_learn, algorithm="brute"),
    "scikit-learn unit": partial(scikit_learn, algorithm="brute", normalise=True),
    "scikit-learn kd_tree": partial(scikit_learn, algorithm="kd_tree"),
    "scikit-learn ball_tree": partial(scikit_learn, algorithm="ball_tree"),
    "intelex brute": partial(intelex, algorithm="brute"),
    "intelex kd_tree": partial(intelex, algorithm="kd_tree"),
    "FAISS": faiss_flat,
    "cKDTree": ckdtree,
    "pykdtree": pykdtree,
}


def peers_for(problem: Problem) -> list[str]:
    """Those that offer this search themselves, less the settings that would take minutes."""
    if problem.tool == "KDTree":
        return ["cKDTree"]
    if problem.tool == "KNNImputer":
        return ["scikit-learn default"]
    if problem.tool == "LocalOutlierFactor":
        is_narrow = problem.shape[2] < TREE_COLUMNS
        return ["scikit-learn default", "scikit-learn brute"] + ["scikit-learn kd_tree"] * is_narrow
    if problem.metric == "haversine":
        return ["scikit-learn ball_tree"]
    if problem.grid or not isinstance(problem.train, np.ndarray):
        return ["scikit-learn brute"]
    n_rows, _, n_columns = problem.shape
    is_nearest = problem.radius is None
    names = []
    if n_columns >= BRUTE_COLUMNS:
        names += ["scikit-learn brute", "FAISS"] + ["intelex brute"] * is_nearest
        names += ["scikit-learn unit"] * (problem.metric == "cosine")
    if n_columns < TREE_COLUMNS or (n_columns == TREE_COLUMNS and n_rows <= 20_000):
        names += ["scikit-learn kd_tree", "cKDTree"]
        names += ["intelex kd_tree", "pykdtree"] * (is_nearest and problem.metric == "euclidean")
    return names
