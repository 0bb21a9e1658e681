"""Probabilities, the decisions that follow them, and classes with few rows."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier


def payments(seed, n_rows):
    """About 2% are fraud, which two of six columns make likelier."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(n_rows, 6)).round(4)
    is_fraud = random.random(n_rows) < 1 / (1 + np.exp(4.6 - rows[:, 0] - 0.7 * rows[:, 1]))
    return rows, is_fraud


def write(kith, name, rows, is_fraud):
    labelled = [
        [*row, "fraud" if y else "ok"] for row, y in zip(rows.tolist(), is_fraud, strict=True)
    ]
    return kith.write(name, [*"abcdef", "label"], labelled)


@pytest.fixture
def rare(kith):
    """The files, and which test rows are fraud."""
    test = payments(1, 3000)
    return (write(kith, "train.csv", *payments(0, 3000)), write(kith, "test.csv", *test)), test[1]


def column(records, name):
    return np.array([record[name] for record in records])


@pytest.mark.parametrize("flags", [[], ["--metric", "euclidean"]], ids=["default", "plain"])
def test_a_rare_class_gets_probabilities_at_its_true_rate(kith, rare, flags):
    files, is_fraud = rare
    plain = kith.json("predict", *files, "--proba", *flags)
    p = column(plain, "p_fraud")
    assert p.min() > 0
    assert metrics.log_loss(is_fraud, p) < metrics.log_loss(
        is_fraud, np.full(3000, is_fraud.mean())
    )
    assert p.mean() == pytest.approx(is_fraud.mean(), abs=0.007)

    balanced = kith.json("predict", *files, "--proba", "--balanced", *flags)
    np.testing.assert_array_equal(column(balanced, "p_fraud"), p)
    assert (
        metrics.balanced_accuracy_score(is_fraud, column(balanced, "prediction") == "fraud") > 0.65
    )


def test_k_grows_past_63_only_while_that_helps(kith):
    rows, _ = payments(2, 3000)
    faint = write(kith, "faint.csv", *payments(0, 3000))
    clear = write(kith, "clear.csv", rows, rows[:, 0] * rows[:, 1] > 0)
    for source, grows in (faint, True), (clear, False):
        assert (kith.json("eval", source, source, "--metric", "euclidean")["k"] > 63) == grows
        tried = column(kith.json("tune", source, "--scale", "none")["candidates"], "k")
        assert (tried.max() > 63) == grows


def test_scores_of_two_classes_are_scikit_learns(kith, rare):
    files, is_fraud = rare
    p = column(kith.json("predict", *files, "-k", 30, "--proba"), "p_fraud")
    score = kith.json("eval", *files, "-k", 30)
    assert score["positive_class"] == "fraud"
    assert score["log_loss"] == pytest.approx(metrics.log_loss(is_fraud, p))
    assert score["roc_auc"] == pytest.approx(metrics.roc_auc_score(is_fraud, p))
    assert score["average_precision"] == pytest.approx(metrics.average_precision_score(is_fraud, p))
    of_ok = kith.json("eval", *files, "-k", 30, "--positive", "ok")["average_precision"]
    assert of_ok == pytest.approx(metrics.average_precision_score(~is_fraud, 1 - p))


def test_scores_of_more_classes_are_means(kith, blobs):
    job, truth = ("train.csv", "test.csv", "-k", 9, "--weights", "distance"), blobs[3]
    predicted = kith.json("predict", *job, "--proba")
    p = np.column_stack([column(predicted, f"p_{c}") for c in range(3)])
    score = kith.json("eval", *job)
    assert score["positive_class"] is None
    assert score["log_loss"] == pytest.approx(metrics.log_loss(truth, p))
    assert score["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, p, multi_class="ovr"))
    each = metrics.average_precision_score(np.eye(3)[truth], p, average=None)
    assert column(score["per_class"], "average_precision") == pytest.approx(each)


def test_very_many_classes_are_ranked_against_a_sample(kith):
    random = np.random.default_rng(0)
    labels = np.arange(9000) % 600
    rows = random.normal(size=(600, 3))[labels] + random.normal(size=(9000, 3)) / 8
    table = [[*row, f"c{label:03}"] for row, label in zip(rows.tolist(), labels, strict=True)]
    files = [
        kith.write(f"{i}.csv", [*"abc", "label"], part)
        for i, part in enumerate([table[:1800], table[1800:]])
    ]
    p = KNeighborsClassifier(3).fit(rows[:1800], labels[:1800]).predict_proba(rows[1800:])
    exact = metrics.average_precision_score(np.eye(600)[labels[1800:]], p)
    sampled = kith.json("eval", *files, "-k", 3, "--scale", "none")["average_precision"]
    assert sampled != pytest.approx(exact, abs=1e-9)
    assert sampled == pytest.approx(exact, abs=0.05)


def test_the_report_plots_the_probabilities(kith, rare):
    kith.run("eval", *rare[0], "-k", 50, "--interval", 0.9, "--report", "r.html")
    page = (kith.folder / "r.html").read_text(encoding="utf-8")
    for part in "ROC curve", "Precision-recall curve", "Calibration plot", "Log loss", ">coverage<":
        assert part in page


def test_a_threshold_is_saved_with_the_model(kith, rare):
    (train, test), _ = rare
    kith.run("fit", train, "-k", 50, "--positive", "fraud", "--threshold", 0.06, "-o", "m.kith")
    for threshold, flags in (0.06, []), (0.1, ["--threshold", 0.1]):
        predicted = kith.json("predict", "m.kith", test, "--proba", *flags)
        is_flagged = column(predicted, "prediction") == "fraud"
        assert is_flagged.any()
        np.testing.assert_array_equal(is_flagged, column(predicted, "p_fraud") >= threshold)
    row = int(is_flagged.argmax()) + 1
    assert "threshold decides" in " ".join(
        kith.run("explain", "m.kith", test, "--row", row)[0].split()
    )


def test_a_threshold_needs_a_class_that_exists(kith, pets):
    assert "--positive" in kith.error("predict", *pets, "-k", 1, "--threshold", 0.3, code=2)
    assert "'cat', 'dog'" in kith.error("predict", *pets, "-k", 1, "--positive", "eel", code=2)


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("task", ["classify", "regress"])
def test_remote_queries_are_rejected(kith, task, copies):
    rows, queries = payments(0, 2000)[0], payments(1, 2000)[0]
    queries[:10, 2] += 9
    labels = (rows[:, 0] + rows[:, 1] > 0) * 1 if task == "classify" else rows[:, :2].sum(axis=1)
    kith.write("t.csv", [*"abcdef", "label"], np.c_[rows, labels].tolist() * copies)
    kith.write("q.csv", [*"abcdef", "label"], np.c_[queries, labels].tolist())
    kith.run("fit", "t.csv", "--task", task, "--reject", 0.99, "-o", "m.kith")
    predicted = kith.json("predict", "m.kith", "q.csv")
    is_empty = np.equal(column(predicted, "prediction"), None)
    assert is_empty[:10].all()
    assert 0.003 < is_empty[10:].mean() < 0.02
    assert predicted == kith.json("predict", "t.csv", "q.csv", "--task", task, "--reject", 0.99)
    bounded = kith.json("predict", "m.kith", "q.csv", "--interval", 0.9)
    assert column(bounded, "prediction").tolist() == column(predicted, "prediction").tolist()
    assert kith.json("eval", "m.kith", "q.csv")["n_rejected"] == is_empty.sum()
    assert kith.json("explain", "m.kith", "q.csv", "--row", 1)["is_rejected"]
    assert f"{is_empty.sum()} of 2,000 queries" in kith.run("predict", "m.kith", "q.csv", "-q")[1]


@pytest.mark.parametrize("flags", [[], ["-k", 5]], ids=["default", "textbook"])
def test_sets_cover_a_rare_class(kith, rare, flags):
    score = kith.json("eval", *rare[0], "--interval", 0.9, *flags)
    assert min(column(score["per_class"], "coverage")) >= 0.8
    assert score["mean_set_size"] < 1.8


def test_sets_cover_a_class_that_a_sample_would_miss(kith):
    random = np.random.default_rng(0)
    for name, n_rows, n_frauds in ("train.csv", 60_000, 40), ("test.csv", 400, 200):
        is_fraud = np.arange(n_rows) < n_frauds
        rows = random.normal(size=(n_rows, 2)) + 2 * is_fraud[:, None]
        kith.write(name, [*"ab", "label"], np.c_[rows, is_fraud].round(5).tolist())
    score = kith.json("eval", "train.csv", "test.csv", "-k", 5, "--interval", 0.9)
    assert min(column(score["per_class"], "coverage")) >= 0.8


def test_rarity_alone_makes_no_suspect(kith, rare):
    assert kith.json("audit", rare[0][0])["label_issues"] == []


def test_wrong_labels_of_a_rare_class_are_still_found(kith):
    rows, _ = payments(0, 2000)
    is_fraud = np.arange(2000) < 80
    rows[:40] += 5
    issues = kith.json("audit", write(kith, "t.csv", rows, is_fraud), "--top", 80)["label_issues"]
    assert sorted(column(issues, "row")) == list(range(41, 81))


def test_info_credits_kith_only_with_its_own_choices(kith, blobs):
    kith.run("fit", "train.csv", "--reject", 0.9, "-o", "m")
    assert "(chosen by Kith), reject 0.9" in kith.run("info", "m")[0]
