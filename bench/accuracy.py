"""Scores Kith, told only the task, beside LightGBM and scikit-learn's usual neighbours pipeline.

The folder has an `index.csv` with each table's name and task, and NAME.csv.gz with the target
last. docs/learned-space.md gives the method. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from kithnn import TableClassifier, TableRegressor
from matplotlib.figure import Figure
from report import save, table
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

Array = np.ndarray[Any, Any]

KITH, PLAIN, BOOSTED, PIPELINE = "Kith", "Kith, plain", "LightGBM", "scikit-learn kNN"
N_TEST = 2000


class Problem(NamedTuple):
    name: str
    X: pd.DataFrame
    y: Array  # classes are numbers from 0
    n_classes: int  # 0 in regression


# Each gives a probability for each class of the problem, or one column of values.
Model = Callable[[Problem, pd.DataFrame], Array]


def outputs(model: Any, problem: Problem, queries: pd.DataFrame) -> Array:
    if not problem.n_classes:
        return np.reshape(model.predict(queries), (-1, 1))
    probabilities = np.zeros((len(queries), problem.n_classes))
    probabilities[:, model.classes_] = model.predict_proba(queries)
    return probabilities


def kith(problem: Problem, queries: pd.DataFrame, **settings: Any) -> Array:
    model = (TableClassifier if problem.n_classes else TableRegressor)(**settings)
    return outputs(model.fit(problem.X, problem.y), problem, queries)


def pipeline(problem: Problem, queries: pd.DataFrame) -> Array:
    numbers = problem.X.select_dtypes("number").columns
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), problem.X.columns.difference(numbers)),
        sparse_threshold=0,
    )
    neighbours = KNeighborsClassifier() if problem.n_classes else KNeighborsRegressor()
    return outputs(make_pipeline(columns, neighbours).fit(problem.X, problem.y), problem, queries)


def boosted(problem: Problem, queries: pd.DataFrame) -> Array:
    """The mean of five boosters, each stopped by its own fifth of the rows."""
    kinds = {0: "regression", 2: "binary"}
    settings = {
        "objective": kinds.get(problem.n_classes, "multiclass"),
        "num_class": 1 if problem.n_classes in kinds else problem.n_classes,
        "learning_rate": 0.06,
        "num_leaves": 16,
        "min_data_in_leaf": 10,
        "feature_fraction": 0.6,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "max_bin": 127,
        "verbose": -1,
    }
    both = pd.concat([problem.X, queries])
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude="number"), "category"))
    both.columns = range(both.shape[1])
    X, queries, parts = both[: len(problem.y)], both[len(problem.y) :], []
    for fifth in range(5):
        held = np.arange(len(X)) % 5 == fifth
        rows = lightgbm.Dataset(X[~held], problem.y[~held])
        stopping = [rows.create_valid(X[held], problem.y[held])]
        stop = lightgbm.early_stopping(30, verbose=False)
        booster = lightgbm.train(settings, rows, 600, stopping, callbacks=[stop])
        parts.append(np.reshape(booster.predict(queries), (len(queries), -1)))
    mean: Array = np.mean(parts, axis=0)
    return np.hstack([1 - mean, mean]) if problem.n_classes == 2 else mean


MODELS: dict[str, Model] = {
    KITH: kith,
    PLAIN: lambda problem, queries: kith(problem, queries, weights="linear"),
    BOOSTED: boosted,
    PIPELINE: pipeline,
}


def read_problems(folder: Path) -> Iterator[Problem]:
    for entry in pd.read_csv(folder / "index.csv").itertuples():
        X = pd.read_csv(folder / f"{entry.name}.csv.gz")
        y = X.pop(X.columns[-1])
        if entry.task == "classify":
            yield Problem(entry.name, X, pd.factorize(y)[0], y.nunique())
        else:
            yield Problem(entry.name, X, y.to_numpy(float), 0)


def made_up_problem(n_rows: int) -> Problem:
    """Twenty normal columns, of which six matter, alone and in pairs."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, 20))
    odds = X[:, 0] + np.sin(2 * X[:, 1]) + X[:, 2] * X[:, 3] + np.abs(X[:, 4]) - X[:, 5] ** 2
    y = (2 * odds + random.logistic(size=n_rows) > 0).astype(int)
    return Problem(f"{n_rows:,} made-up rows", pd.DataFrame(X).add_prefix("x"), y, 2)


def splits(n_rows: int, n_test: int | None) -> list[tuple[Array, Array]]:
    """Given `n_test`, all other rows train. Otherwise at most 4,000 do."""
    order = np.random.RandomState(0).permutation(n_rows)
    if n_test:
        return [(order[n_test:], order[:n_test])]
    if n_rows >= 5000:
        n_train = min(4000, 3 * n_rows // 4)
        return [(order[:n_train], order[n_train : n_train + N_TEST])]
    quarters = np.arange(n_rows) % 4
    return [(order[quarters != i], order[quarters == i]) for i in range(4 if n_rows < 2500 else 2)]


def measure(model: Model, problem: Problem, train: Array, test: Array) -> dict[str, float]:
    known = problem._replace(X=problem.X.iloc[train].reset_index(drop=True), y=problem.y[train])
    start = time.perf_counter()
    predicted, truth = model(known, problem.X.iloc[test]), problem.y[test]
    seconds = time.perf_counter() - start
    if not problem.n_classes:
        return {"score": 100 * r2_score(truth, predicted), "loss": np.nan, "seconds": seconds}
    own = predicted[np.arange(len(test)), truth]
    loss = -np.log(own.clip(0.001)).mean()
    return {"score": 100 * np.mean(predicted.argmax(1) == truth), "loss": loss, "seconds": seconds}


def compare(problems: list[Problem], names: list[str], n_test: int | None) -> pd.DataFrame:
    """Prints, and gives, each problem's means over its splits, by figure and model."""
    results = pd.DataFrame(
        {"table": problem.name, "model": name, **measure(MODELS[name], problem, *split)}
        for problem in problems
        for split in splits(len(problem.y), n_test)
        for name in names
    ).pivot_table(index="table", columns="model", sort=False, dropna=False)

    def row(title: str, figures: pd.Series) -> list[str]:
        scores = [f"{figures['score', name]:.2f}" for name in names]
        times = figures["seconds"]
        return [title, *scores, f"{times[KITH]:.2f} s", f"{times[BOOSTED] / times[KITH]:.1f}"]

    rows = [row(*each) for each in results.iterrows()]
    rows.append(row("**Mean**", results.mean()))
    rows.append(["**Mean log loss**", *(f"{results['loss', name].mean():.3f}" for name in names)])
    rows[-1] += ["", ""]
    print(table(["Table", *names, "Kith's time", "LightGBM's over it"], rows), "\n", flush=True)
    return results


def compare_on_few_rows(problems: list[Problem]) -> None:
    """What a learned space gains over a tuned plain one, which sets the rows that it needs."""

    def learned(problem: Problem, queries: pd.DataFrame) -> Array:
        return kith(problem, queries, scale="learned")

    def gain(problem: Problem, n_rows: int, seed: int) -> float:
        order = np.random.default_rng(seed).permutation(len(problem.y))
        split = order[:n_rows], order[n_rows : n_rows + 500]
        scores = [measure(model, problem, *split)["score"] for model in (learned, MODELS[PLAIN])]
        return scores[0] - scores[1]

    rows = []
    for n_rows in 20, 50, 100, 200:
        gains = np.array([gain(problem, n_rows, seed) for problem in problems for seed in (0, 1)])
        shares = np.mean(gains > 1), np.mean(gains < -1)
        rows.append([str(n_rows), f"{np.median(gains):+.1f}", *(f"{x:.0%}" for x in shares)])
    print(table(["Rows", "Median gain", "Over a point better", "Over a point worse"], rows), "\n")


def draw(scores: pd.DataFrame, path: Path) -> None:
    gaps = scores.sub(scores[BOOSTED], axis=0).sort_values(KITH)
    figure = Figure(figsize=(8, 1.3 + 0.22 * len(gaps)), layout="constrained")
    axes = figure.subplots()
    floor = -12
    for name, colour, size in [(PIPELINE, "#c0703a", 22), (KITH, "#2a7ab0", 40)]:
        label = f"{name}: {gaps[name].mean():+.1f} on average"
        axes.scatter(gaps[name].clip(floor), gaps.index, size, colour, label=label, zorder=2)
    axes.axvline(0, color="#333", linewidth=0.8)
    axes.grid(axis="y", color="#eee")
    axes.set(xlabel=f"Points of accuracy or R², cut off at {floor}", ymargin=0.02)
    axes.set_title("Ahead of early-stopped LightGBM (the line), on each table", loc="left")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    save(figure, path)


def lead(results: pd.DataFrame) -> float:
    return float((results["score", KITH] - results["score", BOOSTED]).mean())


def speed(results: pd.DataFrame) -> float:
    return float(results["seconds", BOOSTED].sum() / results["seconds", KITH].sum())


def main() -> int:
    parts = ["small", "large", "few", "million"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts, help="one part, in place of all")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the first part in")
    options = parser.parse_args()
    if not (options.folder / "index.csv").exists():
        parser.error(f"{options.folder} has no index.csv: set KITH_DATA to the folder above it")
    warnings.simplefilter("ignore", UserWarning)
    problems = list(read_problems(options.folder))

    checks = []  # each a name, a figure, and the least that it should be
    if options.only in (None, "small"):
        results = compare(problems, list(MODELS), None)
        checks.append(("Lead over LightGBM", lead(results), 0.5))
        checks.append(("Minus the log loss", -results["loss", KITH].mean(), -0.375))
        checks.append(("Speed over LightGBM's", speed(results), 2))
        if options.chart:
            draw(results["score"], options.chart)
    if options.only in (None, "large"):
        large = [problem for problem in problems if len(problem.y) >= 10_000]
        checks.append(("Lead on large tables", lead(compare(large, [KITH, BOOSTED], N_TEST)), -0.3))
    if options.only in (None, "few"):
        compare_on_few_rows(problems)
    if options.only in (None, "million"):
        results = compare([made_up_problem(1_010_000)], [KITH, BOOSTED], 10_000)
        checks.append(("Speed at a million rows", speed(results), 1))
    for name, figure, least in checks:
        print(f"{name}: {figure:.3f}, target {least}{'' if figure >= least else ', missed'}")
    return any(figure < least for _, figure, least in checks)


if __name__ == "__main__":
    sys.exit(main())
