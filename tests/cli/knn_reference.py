"""k-nearest neighbours the slow and obvious way, sharing nothing with the product."""

import numpy as np


def distances(queries, rows, metric="euclidean", p=None):
    gaps = np.abs(queries[:, None, :] - rows[None, :, :])
    if metric == "cosine":
        norms = np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(rows, axis=1))
        return 1 - queries @ rows.T / norms
    if metric == "hamming":
        return (gaps > 0).mean(axis=2)
    order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf, "minkowski": p}[metric]
    return np.linalg.norm(gaps, ord=order, axis=2)


def scaled(queries, rows, scale):
    spread = {"none": 1, "standard": rows.std(axis=0), "minmax": np.ptp(rows, axis=0)}[scale]
    return queries / spread, rows / spread


def voters(row_distances, k, weights):
    """One query's neighbours, nearest first, and their weights."""
    order = np.argsort(row_distances, kind="stable")
    near = row_distances[order]
    votes = {"uniform": np.ones(k), "distance": 1 / near[:k], "linear": near[k] - near[:k]}
    return order[:k], votes[weights]


def classify(all_distances, labels, k, weights="uniform", ties="nearest"):
    predictions, shares = [], []
    for row_distances in all_distances:
        rows, votes = voters(row_distances, k, weights)
        totals = np.bincount(labels[rows], votes, labels.max() + 1)
        shares.append(totals / totals.sum())
        while ties == "nearest" and (totals == totals.max()).sum() > 1:
            rows, votes = rows[:-1], votes[:-1]
            totals = np.bincount(labels[rows], votes)
        predictions.append(totals.argmax())
    return np.array(predictions), np.array(shares)


def regress(all_distances, targets, k, weights="uniform"):
    found = (voters(row_distances, k, weights) for row_distances in all_distances)
    return np.array([np.average(targets[rows], weights=votes) for rows, votes in found])
