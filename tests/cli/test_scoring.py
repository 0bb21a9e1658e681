"""A score is what new rows will get, and its result says what bears on it."""

import numpy as np
import pytest
from scoring_cases import CASES, TUNED, K, columns_of, days


def write(kith, columns, name="t.csv", rows=slice(None)):
    cells = (np.asarray(column)[rows].tolist() for column in columns.values())
    return kith.write(name, columns, zip(*cells, strict=True))


def case(kith, name, **options):
    return write(kith, columns_of(name), **options)


def score(result):
    return result["accuracy"] if "accuracy" in result else result["r2"]


def roles(kith, *arguments):
    return {each["name"]: each["role"] for each in kith.json("info", *arguments)["columns"]}


@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_table_gets_its_split_and_its_score(kith, name):
    flags = [] if name in TUNED else ["-k", K, "--weights", "distance"]
    expected, result = CASES[name], kith.json("eval", case(kith, name), *flags)
    split = result["split"]
    assert (split["kind"], split["time"] or split["group"]) == (expected.kind, expected.column)
    assert expected.low <= score(result) <= expected.high
    assert ("shuffled" in result) == (expected.kind != "shuffled")
    if expected.shuffled:
        assert score(result["shuffled"]) >= expected.shuffled


@pytest.mark.parametrize("name", ["doubled", "rounded", "panel", "panel_id", "walk"])
def test_tuning_holdouts_and_saved_models_go_by_the_same_split(kith, name):
    train, limit = case(kith, name), CASES[name].high + 0.1
    kith.run("fit", train, "-k", 1, "-o", "m")
    split = kith.json("eval", train, "-k", 1)["split"]
    for source in [train, "m"]:
        for flags in [[], ["--folds", 3], ["--holdout", 0.4]]:
            tuned = kith.json("tune", source, "-k", 1, "--weights", "uniform", *flags)
            scored = kith.json("eval", source, "-k", 1, *flags)
            assert tuned["split"] == scored["split"] == split
            assert max(score(tuned["best"]), score(scored)) < limit
        sizes = kith.json("shrink", source, "-k", 1, "--dims", 1, "--holdout", 0.4, "-o", "small")
        assert sizes["split"] == split
        assert sizes["full"]["score"] < limit


@pytest.mark.parametrize("name", ["doubled", "rounded", "panel", "panel_id", "walk"])
def test_a_flag_restores_plain_folds(kith, name):
    train = case(kith, name)
    plain = kith.json("eval", train, "-k", 1, "--plain-folds")
    assert plain["split"]["kind"] == "shuffled"
    assert score(plain) == score(kith.json("eval", train, "-k", 1)["shuffled"]) > 0.85


@pytest.mark.parametrize("name", ["panel", "panel_id"])
def test_a_saved_model_knows_its_customers(kith, name):
    is_later = np.arange(1200) % 8 == 0
    kith.run("fit", case(kith, name, rows=~is_later), "-o", "m")
    later = write(kith, columns_of(name), "later.csv", is_later)
    assert kith.json("eval", "m", later)["accuracy"] > 0.9
    kith.run("add", "m", later)
    assert kith.json("eval", "m", "-k", 3)["accuracy"] < 0.62


def test_probabilities_for_a_new_customer_stay_near_the_prior(kith):
    train = case(kith, "panel", rows=slice(960))
    new = write(kith, columns_of("panel"), "new.csv", slice(960, None))
    assert kith.json("eval", train, new)["log_loss"] < 0.85


def test_the_printed_result_and_the_report_carry_the_doubts(kith):
    columns = columns_of("panel_id")
    out, _ = kith.run("eval", write(kith, columns), "-k", 3, "-q", "--report", "r.html")
    page = (kith.folder / "r.html").read_text().replace("&#39;", "'")
    for words in ["for new values of 'customer_id'", "known values of", "customer_id (group)"]:
        assert words in out
        assert words in page
    assert "The target is <b><bdi>label</bdi></b>" in page


@pytest.mark.parametrize("name", ["threshold", "subtype"])
def test_the_result_names_a_column_that_gives_the_label_away(kith, name):
    random = np.random.default_rng(0)
    noise, today = random.normal(size=(2, 80)).round(3)
    kinds = random.choice(["red_oak", "white_oak", "wych_elm", "field_elm"], 80)
    telling, label = {
        "threshold": (today, np.where(today > 0, "up", "down")),
        "subtype": (kinds, [kind[-3:] for kind in kinds]),
    }[name]
    train = write(kith, {"noise": noise, "telling": telling, "label": label})
    kith.run("fit", train, "-o", "m")
    for job in [["eval", train], ["eval", "m"], ["eval", "m", train], ["tune", train]]:
        assert "'telling'" in kith.run(*job, "-q", "--report", "r.html")[0]
        assert any("'telling'" in warning for warning in kith.json(*job)["warnings"])
        assert "given away by column &#39;telling" in (kith.folder / "r.html").read_text()


def test_a_walk_is_no_better_than_the_mean(kith):
    train = case(kith, "walk")
    assert "no better than the mean" in kith.run("eval", train, "-q")[0]
    assert kith.json("eval", train)["no_better"]
    assert not kith.json("eval", case(kith, "sensor"))["no_better"]


def test_the_future_gets_the_reported_score_and_coverage(kith):
    past = case(kith, "sensor", rows=slice(900))
    future = write(kith, columns_of("sensor"), "future.csv", slice(900, None))
    kith.run("fit", past, "-o", "m")
    result = kith.json("eval", "m", future, "--interval", 0.9)
    assert result["r2"] >= 0.6
    assert result["coverage"] >= 0.8
    assert kith.json("eval", past)["r2"] == pytest.approx(result["r2"], abs=0.2)


def test_intervals_of_a_walk_are_as_wide_as_its_drift(kith):
    past = case(kith, "walk", rows=slice(800))
    future = write(kith, columns_of("walk"), "future.csv", slice(800, None))
    job = ["eval", past, future, "-k", 5, "--interval", 0.9]
    assert kith.json(*job)["coverage"] > 0.8
    assert kith.json(*job, "--plain-folds")["coverage"] < 0.6


def test_intervals_allow_for_a_drift_that_the_space_has_learned(kith):
    random = np.random.default_rng(0)
    x, z, noise = random.normal(size=(3, 1200))
    hour = np.arange(1200)
    columns = {"date": days(1200), "x": x.round(3), "z": z.round(3)}
    columns["target"] = (x + x * hour / 400 + noise / 4).round(3)
    past = write(kith, columns, rows=slice(1000))
    future = write(kith, columns, "future.csv", slice(1000, None))
    assert kith.json("eval", past, future, "--interval", 0.9)["coverage"] > 0.8


def test_a_date_is_a_feature_only_if_it_helps_forward(kith):
    assert roles(kith, case(kith, "birth_date"))["born"] == "number"
    train = case(kith, "idle_date")
    assert roles(kith, train)["date"] == "time"
    assert roles(kith, train, "--time", "none")["date"] == "number"
    assert kith.json("eval", train, "-k", 3)["left_out"] == [{"column": "date", "role": "time"}]
    assert len(kith.rows("predict", train, "-", "-k", 3, input=b"x,z\n1,0\n")) == 2


def test_a_model_keeps_its_order_in_time_as_it_changes(kith):
    columns, order = columns_of("idle_date"), np.random.default_rng(0).permutation(600)
    flags = ["--time", "date", "-k", 3]
    kith.run("fit", write(kith, columns, rows=order[:300]), *flags, "-o", "m")
    kith.run("add", "m", write(kith, columns, rows=order[300:]))
    whole = kith.json("eval", write(kith, columns), *flags)
    assert kith.json("eval", "m")["r2"] == pytest.approx(whole["r2"], abs=1e-9)
    kith.run("shrink", "m", "--dims", 1, "-o", "small")
    assert kith.json("eval", "small")["split"]["time"] == "date"


@pytest.mark.parametrize("flags", [["--drop", "date"], ["--id", "date"]])
def test_a_sorted_date_orders_the_rows_whatever_its_role(kith, flags):
    kith.run("fit", case(kith, "walk"), *flags, "-k", 3, "-o", "m")
    assert kith.json("eval", "m")["split"]["time"] == "date"


def test_any_number_can_be_the_time_and_a_holdout_is_the_latest(kith):
    steps = np.random.default_rng(0).permutation(200)
    train = write(kith, {"step": steps, "x": steps % 7, "label": np.where(steps < 150, "a", "b")})
    result = kith.json("eval", train, "--time", "step", "-k", 1, "--holdout", 0.25)
    assert (result["n_train"], result["n_test"], result["correct"]) == (150, 50, 0)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--time", "label"], "it is the label"),
        (["--time", "word"], "neither dates nor numbers"),
        (["--time", "same"], "do not differ"),
        (["--time", "x", "--drop", "x"], "not sorted by it"),
    ],
)
def test_a_column_that_is_no_time_is_refused(kith, flags, words):
    x = np.arange(30) % 7
    train = write(kith, {"x": x, "word": [*"ab"] * 15, "same": x * 0, "label": x % 2})
    assert words in kith.error("eval", train, *flags, code=2)


def test_customers_in_time_are_scored_as_new_and_as_known(kith):
    columns = columns_of("panel")
    by_visit = np.argsort(np.arange(1200) % 8, kind="stable")
    train = write(kith, {"date": days(1200)[np.argsort(by_visit)], **columns}, rows=by_visit)
    result = kith.json("eval", train)
    assert (result["split"]["time"], result["split"]["group"]) == ("date", "customer")
    assert result["accuracy"] < 0.7 < 0.85 < result["forward_known"]["accuracy"]


def test_a_wrong_label_cannot_hide_behind_its_copies(kith):
    x = np.random.default_rng(0).normal(size=(200, 2)).round(4)
    label = np.where(x[:, 0] > 0, "yes", "no")
    wrong = x[:, 0].argmax()
    label[wrong] = "no"
    rows = [*range(200), *[wrong] * 7]
    train = write(kith, {"a": x[:, 0], "b": x[:, 1], "label": label}, rows=rows)
    found = [
        {each["row"] - 1 for each in kith.json("audit", train, *flags)["label_issues"]}
        for flags in ([], ["--plain-folds"])
    ]
    assert wrong in found[0] - found[1]


def test_tune_prints_its_best_ten(kith):
    job = ["tune", case(kith, "birth_date"), "-k", "1-9", "--metric", "euclidean"]
    best = sorted(each["rmse"] for each in kith.json(*job)["candidates"])
    printed = [
        [float(line.split()[4]) for line in out.splitlines() if line.startswith("euclidean")]
        for out in (kith.run(*job)[0], kith.run(*job, "-v")[0])
    ]
    assert printed[0] == pytest.approx(best[:10], rel=1e-5)
    assert len(printed[1]) == len(best) > 10


def test_wines_score_as_their_distinct_rows_do(kith, data):
    wines = data / "tables/winequality-white.csv"
    (kith.folder / "d.csv").write_text("\n".join(dict.fromkeys(wines.read_text().splitlines())))
    scores = [
        kith.json("eval", each, "--label", "quality", "--folds", 3)["accuracy"]
        for each in (wines, "d.csv")
    ]
    assert scores[0] == pytest.approx(scores[1], abs=0.03)


def test_air_quality_is_scored_forward(kith, data):
    result = kith.json("eval", data / "tables/AirQualityUCI.csv", "--label", "NO2(GT)")
    assert result["split"]["time"] == "Date"
    assert result["r2"] < result["shuffled"]["r2"] - 0.05


@pytest.mark.parametrize(
    ("name", "label", "n_copies"),
    [
        ("iris.data", "5", 3),
        ("titanic-train.csv", "Survived", 100),
        ("adult.data", "15", 24),
        ("housing.csv", "median_house_value", 0),
        ("penguins.csv", "species", 0),
        ("vote.arff", "Class", 0),
        ("pendigits.tra", "17", 0),
        ("letter-recognition.data", "1", 0),
    ],
)
def test_sound_tables_raise_no_alarm(kith, data, name, label, n_copies):
    job = [data / "tables" / name, "--label", label, "-k", 5, "--holdout", 0.05]
    split = kith.json("eval", *job)["split"]
    assert split["time"] is split["group"] is None
    assert split["n_copies"] <= n_copies
