"""Judges an answer by a float64 brute force on a sample of the queries."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from workloads import Array, Problem

N_SAMPLED = 20
# Rows this close in distance may swap: it is above float64's rounding and below float32's.
TOLERANCE = 1e-12


def distances(rows: Any, query: Any, metric: str) -> Array:
    if not isinstance(rows, np.ndarray):  # Only cosine is sparse here, on rows of length 1 or 0.
        return 1 - (rows @ query.T).toarray().ravel()
    x, q = rows.astype(np.float64), query.astype(np.float64)
    if metric == "cosine":
        lengths = np.linalg.norm(x, axis=1) * np.linalg.norm(q)
        return 1 - x @ q / np.where(lengths > 0, lengths, 1)
    if metric == "haversine":
        north, east = np.sin((x - q) / 2).T
        return 2 * np.arcsin(np.sqrt(north**2 + np.cos(x[:, 0]) * np.cos(q[0]) * east**2))
    order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[metric]
    return np.linalg.norm(x - q, order, axis=1)


def sample_of(problem: Problem) -> Array:
    return np.linspace(0, problem.shape[1] - 1, N_SAMPLED).astype(int)


def imputed(rows: Array, query: int, k: int) -> Array:
    filled = rows[query].copy()
    squares = np.ma.masked_invalid((rows - filled) ** 2).mean(axis=1).filled(np.inf)
    nearest_first = rows[np.argsort(squares, kind="stable")]
    for column in np.flatnonzero(np.isnan(filled)):
        values = nearest_first[:, column]
        filled[column] = values[~np.isnan(values)][:k].mean()
    return filled


def outlier_factor(rows: Array, query: int, k: int) -> float:
    lengths_sq = np.einsum("ij,ij->i", rows, rows)

    @cache
    def nearest(row: int) -> tuple[Array, Array]:
        """Measures a generous shortlist, as there are k * k of these searches."""
        shortlist = np.sort(np.argpartition(lengths_sq - 2 * (rows @ rows[row]), 4 * k)[: 4 * k])
        shortlist = shortlist[shortlist != row]
        found = distances(rows[shortlist], rows[row], "euclidean")
        order = np.argsort(found, kind="stable")[:k]
        return shortlist[order], found[order]

    def reachability(row: int) -> float:
        others, found = nearest(row)
        return float(np.maximum(found, [nearest(other)[1][-1] for other in others]).mean())

    return reachability(query) * float(np.mean([1 / reachability(x) for x in nearest(query)[0]]))


def judge_for(problem: Problem, query: int) -> Callable[[Any], bool]:
    """Tells whether an answer to this query is right. Any of several tied rows will do."""
    if problem.tool in ("KNNImputer", "LocalOutlierFactor"):
        reference = imputed if problem.tool == "KNNImputer" else outlier_factor
        answer = reference(problem.train, query, problem.k)
        return lambda found: np.allclose(found, answer, rtol=1e-8)
    point = (problem.train if problem.queries is None else problem.queries)[query]
    blocks = range(0, problem.shape[0], 256 * 1024 // min(problem.shape[2], 1024))
    true = np.concatenate(
        [distances(problem.train[i : i + blocks.step], point, problem.metric) for i in blocks]
    )
    if problem.labels is not None:
        votes = np.bincount(problem.labels[np.argsort(true, kind="stable")[: problem.k]])
        return lambda found: bool(found == votes.argmax())
    if problem.radius is not None:
        return lambda found: set(found) == set(np.flatnonzero(true <= problem.radius))
    others = np.delete(true, query) if problem.queries is None else true
    expected = np.sort(np.partition(others, problem.k)[: problem.k])
    floor = TOLERANCE if problem.metric == "cosine" else 0
    return lambda found: (
        len(set(found)) == problem.k
        and np.allclose(true[found], expected, rtol=TOLERANCE, atol=floor)
    )
