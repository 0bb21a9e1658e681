"""Writes models and their answers to a folder. Every system must write the same bytes."""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from kithnn import (
    Index,
    KNNImputer,
    LocalOutlierFactor,
    NearestNeighbors,
    TableClassifier,
    TableRegressor,
    evaluate,
)

WORDS = ["prize", "call", "lunch", "today", "win", "Øl", "meeting", "free", "later", "Straße"]


def make_table(random, n):
    """By arithmetic alone, as NumPy's own functions differ between systems."""
    age, town = random.integers(18, 80, n), random.choice(["Oslo", "Århus", "Lund"], n)
    income = 20_000 / (random.random(n) + 0.05)
    score = age / 20 + (town == "Oslo") + (income > 50_000) + random.random(n)
    return pd.DataFrame(
        {
            "id": 2**60 + np.arange(n),
            "age": age,
            "income": np.where(random.random(n) < 0.05, np.nan, income),
            "town": town,
            "price": [f"{each:.25f}" for each in random.random(n)],
            "born": pd.Timestamp("1890-01-01")
            + pd.to_timedelta(random.integers(0, 50_000, n), "D"),
            "note": [" ".join(random.choice(WORDS, 8)) for _ in range(n)],
            "plan": np.array(["basic", "plus", "top"])[np.digitize(score, [3, 4.2])],
            "spend": score * 100,
        }
    )


def write_tables(random, folder):
    table, queries = make_table(random, 1500), make_table(random, 50)
    plans, spends = table.drop(columns="spend"), table.drop(columns="plan")
    for name, model, rows, target in [
        ("learned", TableClassifier(), plans, "plan"),
        ("learned-amounts", TableRegressor(), spends, "spend"),
        ("plain", TableClassifier(5, metric="manhattan"), plans, "plan"),
    ]:
        model.fit(rows, target).save(folder / f"{name}.kith")
        predict = model.predict_proba if target == "plan" else model.predict
        np.save(folder / name, predict(queries))
        (folder / f"{name}.txt").write_bytes(str(model.explain(queries[:1])).encode())
    scores = evaluate(TableClassifier(5), plans, "plan")
    (folder / "scores.txt").write_bytes(str(scores).encode())


def write_searches(random, folder):
    topics = random.random((100, 48)) - 0.5
    rows = topics[random.integers(0, 100, 20_000)] + (random.random((20_000, 48)) - 0.5) / 2
    index = Index(48, "cosine", recall=0.9)
    index.add(rows.astype(np.float32))
    assert index.why_exact is None
    np.save(folder / "cells", index.search(rows[:500] + topics[0] / 2, 10))

    for number, (n_columns, settings) in enumerate(
        [(48, {}), (6, {"p": 3}), (6, {"p": 1.5}), (2, {"metric": "haversine"})]
    ):
        search = NearestNeighbors(**settings).fit(rows[:2000, :n_columns] * 2)
        np.save(folder / f"search-{number}", search.kneighbors())
    np.save(folder / "outliers", LocalOutlierFactor().fit(rows[:500]).negative_outlier_factor_)
    gappy = np.where(random.random((300, 48)) < 0.1, np.nan, rows[:300])
    np.save(folder / "filled", KNNImputer().fit_transform(gappy))


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    output = Path(sys.argv[1])
    output.mkdir(parents=True, exist_ok=True)
    write_tables(np.random.default_rng(0), output)
    write_searches(np.random.default_rng(1), output)
