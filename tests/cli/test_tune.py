import numpy as np
import pytest


@pytest.mark.parametrize(
    ("text", "ks"),
    [
        ("3", [3]),
        ("5,1,5", [1, 5]),
        ("2-4", [2, 3, 4]),
        ("1:8:3,2", [1, 2, 4, 7]),
        ("1..2", [1, 2]),
    ],
)
@pytest.mark.usefixtures("blobs")
def test_k_takes_lists_and_ranges(kith, text, ks):
    flags = ["--metric", "manhattan", "--scale", "none", "--weights", "uniform"]
    found = kith.json("tune", "train.csv", "-k", text, *flags)["candidates"]
    assert [candidate["k"] for candidate in found] == ks


@pytest.mark.parametrize("split", [("--folds", 4), ("--holdout", 0.3, "--seed", 5)])
@pytest.mark.usefixtures("blobs")
def test_each_score_is_the_one_that_eval_gives(kith, split):
    grid = ["-k", "1,6", "--metric=euclidean,cosine", "--scale=none,relevance", "--weights=linear"]
    found = kith.json("tune", "train.csv", *grid, *split)["candidates"]
    assert len(found) == 8
    for own in found:
        flags = ["-k", own["k"], *(f"--{key}={own[key]}" for key in ("metric", "scale", "weights"))]
        scores = kith.json("eval", "train.csv", *flags, *split)
        assert [own["accuracy"], own["macro_f1"]] == pytest.approx(
            [scores["accuracy"], scores["macro_f1"]]
        )


@pytest.mark.usefixtures("blobs")
def test_the_best_is_marked(kith):
    result = kith.json("tune", "train.csv")
    best = result["best"]
    assert best["brier"] == min(candidate["brier"] for candidate in result["candidates"])
    out, _ = kith.run("tune", "train.csv")
    (marked,) = [line.split() for line in out.splitlines() if line.endswith("* best")]
    assert marked[:4] == [best["metric"], best["scale"], best["weights"], str(best["k"])]

    result = kith.json("tune", "train.csv", "--score", "accuracy")
    assert result["best"]["accuracy"] == max(own["accuracy"] for own in result["candidates"])


@pytest.mark.usefixtures("blobs")
def test_the_columns_line_up(kith):
    grid = ["-k", 3, "--metric=cosine,sqeuclidean", "--scale=none", "--weights=uniform,exponential"]
    table = kith.run("tune", "train.csv", *grid)[0].split("\n\n")[1].splitlines()
    assert len(table) == 5
    assert len({len(line.removesuffix("  * best")) for line in table}) == 1


@pytest.fixture
def visits(kith):
    """Three like rows for each patient, whose label they say nothing about."""
    random = np.random.default_rng(0)
    patients = [[f"p{i}", *random.normal(size=2), i % 2] for i in range(100)]
    return kith.write("t.csv", ["patient", "a", "b", "label"], patients * 3)


def test_duplicates_are_reported(kith, visits):
    assert "200 rows repeat" in kith.run("tune", visits, "-k", 1, "--plain-folds")[0]
    assert kith.json("tune", visits, "-k", 1)["n_duplicates"] == 200


@pytest.mark.parametrize("split", [(), ("--folds", 5), ("--holdout", 0.4)])
def test_a_group_never_scores_itself(kith, visits, split):
    for flags, is_flattered in [(["--drop", "patient"], True), (["--group", "patient"], False)]:
        job = [visits, "-k", 1, "--plain-folds", *split, *flags]
        assert (kith.json("tune", *job)["best"]["accuracy"] > 0.8) == is_flattered
        assert (kith.json("eval", *job)["accuracy"] > 0.8) == is_flattered


def test_a_model_keeps_its_groups(kith, visits):
    kith.run("fit", visits, "--group", "patient", "-o", "m")
    assert kith.json("tune", "m") == kith.json("tune", visits, "--group", "patient")


def test_a_grid_that_cannot_serve(kith, visits):
    assert "column 1 (patient): cosine" in kith.error("tune", visits, "--metric", "cosine")
    assert "500" in kith.error("tune", visits, "-k", 500, code=2)


def test_a_learned_space_has_not_seen_the_rows_that_score_it(kith):
    """If it had, leave-one-out would flatter the nearest row, and folds would not."""
    flags = ("tune", "t.csv", "--scale", "learned", "--weights", "uniform", "-k", 1)
    gaps = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        features = random.normal(size=(600, 30))
        labels = np.where(features[:, 0] + random.normal(0, 1.2, 600) > 0, "a", "b")
        names = [f"x{j}" for j in range(30)]
        kith.write("t.csv", [*names, "label"], np.column_stack([features, labels]))
        alone, folds = (kith.json(*flags, *split)["best"] for split in ([], ["--folds", 5]))
        gaps.append(alone["brier"] - folds["brier"])
    assert np.mean(gaps) > -0.02
