import numpy as np
import pytest


def roles(kith, *arguments):
    return [column["role"] for column in kith.json("info", *arguments)["columns"]]


@pytest.mark.usefixtures("blobs")
def test_the_choice_is_told_as_flags_that_repeat_it(kith):
    out, err = kith.run("predict", "train.csv", "test.csv", "--weights", "linear")
    flags = err.split("kith: chose ")[1].split(",")[0].split()
    assert kith.run("predict", "train.csv", "test.csv", *flags)[0] == out


@pytest.mark.parametrize(
    ("key", "value"), [("metric", "chebyshev"), ("scale", "minmax"), ("weights", "uniform")]
)
@pytest.mark.usefixtures("blobs")
def test_what_is_given_is_not_chosen(kith, key, value):
    scores = kith.json("eval", "train.csv", f"--{key}", value)
    assert [model[key] for model in [scores, *scores["by_fold"]]] == [value] * 6


@pytest.mark.usefixtures("blobs")
def test_eval_shows_the_settings_that_fit_saves(kith):
    scores = kith.json("eval", "train.csv", "--scale", "auto")
    saved = kith.json("fit", "train.csv", "--scale", "auto", "-o", "m")
    assert all(scores[key] == saved[key] for key in ("k", "metric", "scale", "weights"))


def test_scored_rows_take_no_part_in_the_choice(kith):
    """Were the labels of these rows seen, relevance would find the columns that fit them."""
    random = np.random.default_rng(0)
    table = np.c_[random.normal(size=(60, 1000)).round(3), np.arange(60) % 2]
    noise = kith.write("noise.csv", [*(f"c{i}" for i in range(1000)), "label"], table.tolist())
    assert kith.json("eval", noise, noise, "--scale", "relevance", "-k", 9)["accuracy"] > 0.8
    assert kith.json("eval", noise)["accuracy"] < 0.7


def test_a_missing_number_takes_the_training_mean(kith):
    train = kith.write("t.csv", ["a", "b"], [[1, 0], [5, 0], ["NA", 7], [12, 0]])
    queries = kith.write("q.csv", ["a", "b"], [["", 0], [100, 0], [6, 7]])
    out, err = kith.run("search", train, queries, "-k", 1)
    assert out.splitlines()[1:] == ["1,1,2,1", "2,1,4,88", "3,1,3,0"]
    assert "q.csv: a typical training value stands in for 1 missing number, in column 'a'" in err


def test_a_missing_coordinate_is_not_made_up(kith):
    towns = kith.write("t.csv", ["lat", "lon"], [[1, 2], ["", 3], [4, 5]])
    assert "line 3, column 1 (lat)" in kith.error("search", towns, "--metric", "haversine")


def test_far_out_values_are_reported(kith, pets):
    queries = kith.write("q.csv", ["height", "length"], [[12, 1], [1, -999], [1, 800]])
    (warning,) = kith.run("predict", pets[0], queries, "-k", 1, "--quiet")[1].splitlines()
    assert "line 3, column 2 (length): -999 is far outside the training range of 1 to 9" in warning
    assert "2 such values" in warning


def test_far_values_are_judged_by_all_training_rows(kith):
    train = kith.write("t.csv", ["a"], [[i / 2] for i in range(5000)])
    assert kith.run("search", train, "-", "--quiet", input=b"a\n2400\n")[1] == ""


def test_dates_are_neither_ids_nor_plain_numbers(kith):
    days = [[f"2020-01-{day:02}", day % 3, day % 2] for day in range(1, 29)]
    train = kith.write("t.csv", ["day", "a", "label"], days[1::2] + days[::2][::-1])
    assert roles(kith, train) == ["number", "number", "label"]
    assert "it holds dates" in kith.error("predict", train, "-", input=b"day,a\n17,1\n")


def test_labels_match_by_value_across_decimal_marks(kith, tmp_path):
    (tmp_path / "t").write_text("a;label\n0,5;1,0\n9,5;2,5\n")
    (tmp_path / "q").write_text("a,label\n0.5,1\n9.5,2.50\n")
    assert kith.json("eval", "t", "q", "-k", 1, "--task", "classify")["correct"] == 2


@pytest.fixture
def fraud(kith):
    """One row in twenty is fraud, and even where it is likeliest it is outnumbered."""
    rows = [[i + 0.5, "fraud" if i >= 320 and i % 4 == 0 else "fine"] for i in range(400)]
    return kith.write("t.csv", ["amount", "label"], rows)


def test_eval_says_when_a_rare_class_is_ignored(kith, fraud):
    _, err = kith.run("eval", fraud, "-k", 25, "--quiet")
    assert "no better than the majority baseline" in err
    assert "never predicts the class 'fraud': --balanced" in err


@pytest.mark.parametrize("flags", [(), ("-k", 25)])
def test_balanced_votes_find_a_rare_class(kith, fraud, flags):
    scores = kith.json("eval", fraud, "--balanced", *flags)
    assert scores["balanced"] is True
    assert scores["balanced_accuracy"] > 0.85


def test_a_good_model_gets_no_warning(kith, pets):
    assert kith.run("eval", pets[0], pets[0], "-k", 1, "--quiet")[1] == ""


@pytest.mark.parametrize("n_rows", [1, 2, 3])
def test_tiny_tables_need_no_k(kith, n_rows):
    train = kith.write("t.csv", ["a", "label"], [[i, "x"] for i in range(n_rows)])
    assert kith.rows("predict", train, train)[1:] == [["x"]] * n_rows


def test_info_describes_a_table_that_cannot_be_learned_from(kith):
    table = kith.write("t.csv", ["id", "a", "b"], [[7, 1.5, "x\x1b[2J"], [8, "", "y"], [9, 3, "y"]])
    out, err = kith.run("info", table)
    assert "cannot tell which column is the label" in err
    assert [line.split() for line in out.splitlines()[-3:]] == [
        ["1", "id", "id", "numbers", "0", "7", "to", "9"],
        ["2", "a", "number", "numbers", "1", "1.5", "to", "3"],
        ["3", "b", "category", "text", "0", "2,", "such", "as", r"x\x1b[2J"],
    ]
    assert roles(kith, table, "--label", "b") == ["id", "number", "label"]


@pytest.mark.usefixtures("blobs")
def test_other_weights_do_not_get_the_k_of_a_learned_model(kith):
    assert kith.json("fit", "train.csv", "-o", "m.kith")["scale"] == "learned"
    question = "test.csv", "--weights", "uniform"
    assert kith.rows("predict", "m.kith", *question) == kith.rows("predict", "train.csv", *question)
    assert kith.json("eval", "m.kith", *question, "-k", 3)["scale"] == "learned"


@pytest.mark.usefixtures("blobs")
@pytest.mark.parametrize("test", [["test.csv"], []], ids=["test set", "folds"])
def test_other_weights_keep_a_learned_space_whose_k_was_given(kith, test):
    kith.json("fit", "train.csv", "--scale", "learned", "-k", 7, "-o", "m.kith")
    model = kith.json("eval", "m.kith", *test, "--weights", "uniform")
    assert (model["scale"], model["k"], model["weights"]) == ("learned", 7, "uniform")


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_k_is_tuned_for_other_weights_in_a_learned_space(kith, weights):
    """128 voters would outvote each small class."""
    random = np.random.default_rng(0)
    for name in ("train.csv", "test.csv"):
        labels = random.choice(6, 300, p=[0.5, 0.1, 0.1, 0.1, 0.1, 0.1])
        rows = [[random.normal(10 * c), random.normal(), f"c{c}"] for c in labels]
        kith.write(name, ["a", "b", "label"], rows)
    kith.json("fit", "train.csv", "--scale", "learned", "-o", "m.kith")
    for source in (["m.kith"], ["train.csv", "--scale", "learned"]):
        scores = kith.json("eval", *source, "test.csv", "--weights", weights)
        assert (scores["scale"], scores["weights"]) == ("learned", weights)
        assert scores["k"] < 50
        assert scores["accuracy"] > 0.97
