"""Results against the reference, and the shapes that they are written in."""

import knn_reference as reference
import numpy as np
import pytest

FILES = ("train.csv", "test.csv")


@pytest.mark.parametrize("algorithm", ["auto", "brute", "filter"])
@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "hamming"]
)
def test_search(kith, blobs, metric, algorithm):
    rows, _, queries, _ = blobs
    flags = ["--metric", metric, "--algorithm", algorithm] + ["--p", 3] * (metric == "minkowski")
    header, *found = kith.rows("search", *FILES, "-k", 4, *flags)
    found = np.array(found, float).reshape(len(queries), 4, 4)
    distances = reference.distances(queries, rows, metric, p=3)
    assert header == ["query", "rank", "neighbor", "distance"]
    assert (np.arange(1, 41) == found[:, :, 0].T).all()
    assert (found[:, :, 1] == [1, 2, 3, 4]).all()
    assert (found[:, :, 2] - 1 == np.argsort(distances, kind="stable")[:, :4]).all()
    np.testing.assert_allclose(found[:, :, 3], np.sort(distances)[:, :4], rtol=1e-12, atol=1e-15)


def test_search_among_the_rows_themselves_by_id(kith):
    points = kith.write("points.csv", ["id", "x"], [["007", 0], ["b", 0], ["c", 3], ["d", 50]])
    out, err = kith.run("search", points, "--radius", 3)
    assert out.split() == [
        "query,rank,neighbor,distance",
        *["007,1,b,0", "007,2,c,3", "b,1,007,0", "b,2,c,3", "c,1,007,3", "c,2,b,3"],
    ]
    assert "1 of 4 queries had no row inside the radius" in err
    out, err = kith.run("search", points)
    assert len(out.split()) == 1 + 4 * 3
    assert "the 3 nearest rows (-k, --radius)" in err


def test_haversine_gives_kilometres(kith):
    places = kith.write("places.csv", ["lon", "lat"], [[0, 0], [0, 90], [90, 60]])
    found = kith.json("search", places, "-k", 1, "--metric", "haversine")
    assert [row["distance"] for row in found] == pytest.approx([10007.5, 3335.8, 3335.8], abs=0.1)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
@pytest.mark.parametrize(
    ("weights", "ties"),
    [("uniform", "nearest"), ("uniform", "lowest"), ("distance", "nearest"), ("linear", "nearest")],
)
def test_predict_classes(kith, blobs, scale, weights, ties):
    rows, labels, queries, _ = blobs
    distances = reference.distances(*reference.scaled(queries, rows, scale))
    classes, shares = reference.classify(distances, labels, 4, weights, ties)
    flags = ["--scale", scale, "--weights", weights, "--ties", ties]
    header, *found = kith.rows("predict", *FILES, "-k", 4, "--proba", *flags)
    assert header == ["prediction", "p_0", "p_1", "p_2"]
    np.testing.assert_allclose(np.array(found, float), np.c_[classes, shares], atol=1e-12)


def test_eval_classes(kith, blobs):
    rows, labels, queries, truth = blobs
    distances = reference.distances(*reference.scaled(queries, rows, "standard"))
    confusion = np.zeros((3, 3), int)
    np.add.at(confusion, (truth, reference.classify(distances, labels, 5)[0]), 1)
    hits, n_true, n_predicted = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    f1 = 2 * hits / (n_true + n_predicted)

    score = kith.json("eval", *FILES, "-k", 5)
    settings = [score[key] for key in ("task", "k", "metric", "weights", "scale", "n_train")]
    assert settings == ["classify", 5, "euclidean", "uniform", "standard", 120]
    assert (score["correct"], score["accuracy"]) == (hits.sum(), hits.sum() / 40)
    assert score["macro_f1"] == pytest.approx(f1.mean())
    assert score["majority_accuracy"] == n_true.max() / 40
    assert score["confusion"] == confusion.tolist()
    per_class = np.c_[hits / n_predicted, hits / n_true, f1, n_true]
    found = [[c["precision"], c["recall"], c["f1"], c["support"]] for c in score["per_class"]]
    np.testing.assert_allclose(found, per_class)

    out, _ = kith.run("eval", *FILES, "-k", 5)
    lines = [line.split() for line in out.splitlines()]
    assert f"Macro F1  {f1.mean():.6f}\n" in out
    assert ["1", *(f"{value:.4f}" for value in per_class[1, :3]), str(n_true[1])] in lines
    assert [line[1:] for line in lines[-3:]] == [[str(n or ".") for n in row] for row in confusion]


def test_regression(kith, blobs):
    rows, _, queries, _ = blobs
    distances = reference.distances(queries[:, 1:], rows[:, 1:])
    expected = reference.regress(distances, rows[:, 0], 6, "distance")
    flags = ["--label", "a", "--drop", "label", "-k", 6, "--weights", "distance", "--scale", "none"]
    found = [row["prediction"] for row in kith.json("predict", *FILES, *flags)]
    np.testing.assert_allclose(found, expected, rtol=1e-11)

    errors = expected - queries[:, 0]
    mse = np.mean(errors**2)
    score = kith.json("eval", *FILES, *flags)
    assert [score["rmse"], score["mae"], score["r2"]] == pytest.approx(
        [mse**0.5, np.abs(errors).mean(), 1 - mse / queries[:, 0].var()]
    )
    assert f"RMSE      {mse**0.5:.6g}\n" in kith.run("eval", *FILES, *flags)[0]


def test_task_overrides_what_the_labels_suggest(kith, blobs):
    rows, labels, queries, _ = blobs
    found = kith.json("predict", *FILES, "-k", 4, "--task", "regress", "--scale", "none")
    expected = reference.regress(reference.distances(queries, rows), labels, 4)
    assert [row["prediction"] for row in found] == expected.tolist()


def test_a_fold_for_each_row_is_leave_one_out(kith, blobs):
    rows, labels, _, _ = blobs
    distances = reference.distances(rows, rows) + np.diag(np.full(120, np.inf))
    score = kith.json("eval", "train.csv", "-k", 3, "--folds", 120, "--scale", "none")
    assert score["correct"] == (reference.classify(distances, labels, 3)[0] == labels).sum()


@pytest.mark.usefixtures("blobs")
def test_splits_follow_the_seed_alone(kith):
    job = ("eval", "train.csv", "-k", 3, "--holdout", 0.25)
    score = kith.json(*job)
    assert (score["n_train"], score["n_test"]) == (90, 30)
    assert score == kith.json(*job, "--seed", 0, "--threads", 3)
    assert score != kith.json(*job, "--seed", 1)


@pytest.mark.usefixtures("blobs")
def test_each_choice_names_its_flag(kith):
    out, err = kith.run("eval", "train.csv", "-k", 3, "-v")
    assert "120, in 5 folds" in out
    assert set(kith.run("eval", "train.csv", "-k", 3)[1].splitlines()) < set(err.splitlines())
    for flag in ["delimiter", "header", "label", "task", "folds", "seed", "scale", "algorithm"]:
        assert f"--{flag}" in err
    assert kith.run("eval", "train.csv", "-k", 3, "--quiet") == (out, "")


def test_queries_outside_the_radius(kith, pets):
    job = ("predict", *pets, "--radius", 0.5, "--scale", "none")
    out, err = kith.run(*job, "--quiet")
    assert out == 'prediction\ncat\n""\n'
    assert "1 of 2 queries had no row inside the radius" in err
    assert kith.json(*job, "--proba")[1] == {"prediction": None, "p_cat": None, "p_dog": None}
    assert kith.rows(*job, "--outside", "nearest")[1:] == [["cat"], ["dog"]]
    assert "new.csv" in kith.error(*job, "--outside", "error")


def test_id_and_kept_columns_come_first_as_they_were_written(kith, pets):
    header = ["height", "prediction", "Id", "length"]
    queries = kith.write("q.csv", header, [["1.10", 'a "b", c', "007", 1], [9, "", "x", 9]])
    assert kith.rows("predict", pets[0], queries, "-k", 1, "--keep", "2,HEIGHT,id") == [
        ["Id", "input_prediction", "height", "prediction"],
        ["007", 'a "b", c', "1.10", "cat"],
        ["x", "", "9", "dog"],
    ]
    assert "weight" in kith.error("predict", *pets, "-k", 1, "--keep", "weight")


def test_categories_are_only_equal_or_unequal(kith):
    zones = kith.write("zones.csv", ["zone", "x"], [[1, 0], [90, 1], [2, 3]])
    flags = ["--categorical", "zone", "--metric", "manhattan", "--scale", "none"]
    found = kith.json("search", zones, "-k", 1, *flags)
    assert [(row["neighbor"], row["distance"]) for row in found] == [(2, 2), (1, 2), (2, 3)]


@pytest.mark.parametrize(
    ("n_classes", "shape"),
    [(10, "Confusion matrix"), (40, "The commonest mistakes"), (1100, "No confusion matrix")],
)
def test_many_classes_stay_readable(kith, n_classes, shape):
    names = [f"a rather long name {i:04}" for i in range(n_classes)]
    train = [[i + 0.5, name] for i, name in enumerate(names)]
    kith.write("train.csv", ["x", "label"], train)
    kith.write("test.csv", ["x", "label"], [*train, [1.5, names[0]], [1.5, names[0]]])
    out, _ = kith.run("eval", *FILES, "-k", 1)
    lines = out.splitlines()
    assert shape in out
    assert max(map(len, lines)) <= 120
    assert len(lines) < 60
    if n_classes == 40:
        assert lines[-1].split() == [*names[0].split(), *names[1].split(), "2"]
