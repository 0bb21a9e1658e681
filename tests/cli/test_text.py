"""Columns of free text."""

import csv
import gzip

import numpy as np
import pytest

FILLER = ["please", "help", "today", "again", "the", "my", "very", "is", "need", "now"]
TOPICS = {"billing": ["card", "invoice", "refund"], "outage": ["down", "slow", "timeout"]}


def tickets(n_rows, seed=0):
    random = np.random.default_rng(seed)
    for label in random.choice(list(TOPICS), n_rows):
        words = [*random.choice(FILLER, 5), *random.choice(TOPICS[label], 2)]
        yield " ".join(random.permutation(words)), random.integers(18, 70), label


def roles(kith, *arguments):
    return [column["role"] for column in kith.json("info", *arguments)["columns"]]


@pytest.fixture
def mixed(kith):
    return kith.write("mixed.csv", ["note", "age", "label"], tickets(300))


@pytest.fixture
def alone(kith):
    return kith.write("alone.csv", ["note", "label"], [row[::2] for row in tickets(300)])


@pytest.mark.parametrize("flags", [(), ("-k", 9)])
def test_text_alone_goes_by_cosine(kith, alone, flags):
    scores = kith.json("eval", alone, *flags)
    assert (scores["metric"], scores["scale"]) == ("cosine", "none")
    assert scores["accuracy"] > 0.95


def test_distances_are_those_of_tf_idf(kith):
    long = "a " * 150  # too long for pieces of words
    table = kith.write("t.csv", ["note"], [[long + "b"], [long + "B c"], [long + "d"]])
    kith.write("q.csv", ["note"], [["c c b unknown"]])
    found = kith.json("search", table, "q.csv", "--text", "note", "--header", "yes", "-k", 3)
    a, b, c = 1 + np.log(150), 1 + np.log(4 / 3), 1 + np.log(4 / 2)
    query, rows = np.array([0, b, (1 + np.log(2)) * c]), np.array([[a, b, c], [a, b, 0]])
    cosines = rows @ query / np.linalg.norm(rows, axis=1) / np.linalg.norm(query)
    assert [one["distance"] for one in found] == pytest.approx([*(1 - cosines), 1], abs=1e-6)


def test_a_script_without_spaces(kith):
    random = np.random.default_rng(0)
    words = {"rain": "今天下雨", "sun": "天气晴朗"}
    rows = [
        ["".join(random.choice(list("我们你他的了在是有"), 6)) + words[label], label]
        for label in random.choice(list(words), 80)
    ]
    assert kith.json("eval", kith.write("t.csv", ["note", "label"], rows))["accuracy"] == 1


@pytest.mark.parametrize(
    ("filler", "topics", "space"),
    [
        ("прошу помочь сегодня снова очень нужно", ["счёт", "сбой"], " "),
        ("παρακαλώ βοήθεια ξανά πολύ τώρα είναι", ["κάρτα", "πτώση"], " "),
        ("فضلك مساعدة اليوم مرة أخرى الآن", ["فاتورة", "عطل"], " "),
        ("कृपया मदद आज फिर बहुत अभी", ["बिल", "खराब"], " "),
        ("សូម ជួយ ថ្ងៃនេះ ម្តងទៀត ណាស់ ឥឡូវ", ["កាត", "យឺត"], ""),
    ],
    ids=["Russian", "Greek", "Arabic", "Hindi", "Khmer"],
)
def test_text_is_found_in_any_script(kith, filler, topics, space):
    random = np.random.default_rng(0)
    rows = [
        [space.join(random.permutation([*random.choice(filler.split(), 5), topics[y]])), age, y]
        for age, y in zip(random.integers(18, 70, 200), random.integers(0, 2, 200), strict=True)
    ]
    mixed = kith.write("mixed.csv", ["note", "age", "label"], rows)
    assert roles(kith, mixed) == ["text", "number", "label"]
    alone = kith.write("alone.csv", ["note", "label"], [row[::2] for row in rows])
    assert kith.json("eval", alone)["accuracy"] > 0.9


def test_text_beside_other_columns_enters_the_learned_space(kith, mixed):
    assert roles(kith, mixed) == ["text", "number", "label"]
    scores = kith.json("eval", mixed)
    assert (scores["scale"], scores["accuracy"] > 0.95) == ("learned", True)


def test_the_flags_override_the_guess(kith, mixed):
    assert roles(kith, mixed, "--text", "none")[0] == "left out"
    assert kith.json("eval", mixed, "-k", 5)["accuracy"] < 0.65
    assert kith.json("eval", mixed, "-k", 5, "--text", "note")["accuracy"] > 0.95
    flags = ("--text", "note", "--scale", "standard")
    assert "text beside other features" in kith.error("eval", mixed, *flags, code=2)


@pytest.mark.parametrize("k", [(), ("-k", 5)])
def test_text_beside_other_columns_takes_the_weights_and_no_other_metric(kith, mixed, k):
    flags = ("eval", mixed, "--text", "note", *k)
    assert kith.json(*flags)["weights"] == "exponential"
    for weights in ("uniform", "distance"):
        scores = kith.json(*flags, "--weights", weights)
        assert (scores["scale"], scores["weights"]) == ("learned", weights)
    assert "text beside other features" in kith.error(*flags, "--metric", "euclidean", code=2)


def test_a_model_with_text_beside_other_columns_takes_new_settings(kith, mixed):
    kith.json("fit", mixed, "--text", "note", "--weights", "uniform", "-o", "m.kith")
    for flags in (["-k", 7], ["-k", 7, "--scale", "auto"]):
        for command in (["eval", "m.kith"], ["fit", "m.kith", "-o", "n.kith"]):
            model = kith.json(*command, *flags)
            assert (model["scale"], model["k"], model["weights"]) == ("learned", 7, "uniform")
    assert kith.json("eval", mixed, "--text", "note", "--scale", "auto", "-k", 5)["k"] == 5
    kith.json("shrink", "m.kith", "-k", 3, "--method", "edit", "-o", "s.kith")


def test_tune_tries_only_the_space_that_reads_the_text(kith, mixed):
    flags = ("tune", mixed, "--text", "note", "-k", 5)
    for space in (("--metric", "manhattan"), ("--scale", "auto")):
        assert {one["scale"] for one in kith.json(*flags, *space)["candidates"]} == {"learned"}
    for space in (("--metric", "manhattan,euclidean"), ("--scale", "standard")):
        assert "text beside other features" in kith.error(*flags, *space, code=2)


def test_names_are_neither_stored_nor_required(kith):
    random = np.random.default_rng(0)
    names = [f"{random.choice(FILLER)} Private{i}" for i in range(300)]
    ages = random.normal(40, 10, 300)
    rows = zip(names, ages, ages + random.normal(0, 5, 300) > 40, strict=True)
    kith.run("fit", kith.write("t.csv", ["name", "age", "label"], rows), "-o", "m.kith")
    assert b"Private" not in (kith.folder / "m.kith").read_bytes()
    assert kith.rows("predict", "m.kith", kith.write("q.csv", ["age"], [[65]]))[1] == ["True"]


@pytest.mark.parametrize("table", ["alone", "mixed"])
def test_a_saved_model_answers_alike_and_forgets_removed_words(kith, table, request):
    source = request.getfixturevalue(table)
    new = list(tickets(20, 1))
    queries = kith.write("q.csv", ["note", "age", "label"], new)
    kith.run("fit", source, "-o", "m.kith")
    expected = kith.rows("predict", source, queries, "--proba")
    assert kith.rows("predict", "m.kith", queries, "--proba") == expected

    added = kith.write("a.csv", ["note", "age", "label"], [["xylophone down slow", 30, "outage"]])
    kith.run("add", "m.kith", added)
    assert b"xylophone" in (kith.folder / "m.kith").read_bytes()
    kith.run("remove", "m.kith", "--ids", "1,2,3,301")
    assert b"xylophone" not in (kith.folder / "m.kith").read_bytes()
    assert kith.json("eval", "m.kith", queries)["accuracy"] >= 0.95


@pytest.mark.parametrize("table", ["alone", "mixed"])
def test_the_other_commands_take_text(kith, table, request):
    source = request.getfixturevalue(table)
    queries = kith.write("q.csv", ["note", "age"], [["refund my card", 30], ["", 30]])
    why = kith.json("explain", source, queries, "--row", 1)
    assert (why["prediction"], why["columns"][0]["name"]) == ("billing", "note")
    assert all(row[0] for row in kith.rows("predict", source, queries, "--interval", 0.9))
    assert len(kith.json("audit", source)["label_issues"]) < 5
    assert "9" in kith.run("tune", source, "-k", "3,9")[0]
    kith.run("shrink", source, "--method", "condense", "-o", "small.kith")
    assert kith.rows("predict", "small.kith", queries)[1] == ["billing"]
    assert "no projections" in kith.error("shrink", source, "--dims", 1, "-o", "p.kith", code=2)


def test_spam(kith, data):
    scores = kith.json("eval", data / "tables" / "SMSSpamCollection", "--label", 1)
    assert scores["accuracy"] >= 0.975


def test_banking77(kith, data):
    with gzip.open(data / "texts" / "texts.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = [row for row in csv.reader(file) if row[0] == "banking77"]
    files = [
        kith.write(f"{part}.csv", ["label", "text"], [row[2:] for row in rows if row[1] == part])
        for part in ("train", "test")
    ]
    assert kith.json("eval", *files)["accuracy"] >= 0.84
