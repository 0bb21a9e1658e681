import numpy as np
import pytest


@pytest.fixture
def people(kith):
    """Ids, categories and gaps, in train.csv and new.csv."""
    random = np.random.default_rng(6)
    rows = [
        [
            f"p{i}",
            "" if i % 7 == 0 else round(random.normal(40, 12), 1),
            f"{random.normal(3000, 900):.2f}",
            random.choice(["north", "south", "west"]),
            random.choice(["yes", "no"]),
        ]
        for i in range(90)
    ]
    header = ["id", "age", "income", "region", "label"]
    kith.write("train.csv", header, rows[:84])
    kith.write("new.csv", header[:4], [row[:4] for row in rows[84:]])
    return {row[0]: dict(zip(header, map(str, row), strict=True)) for row in rows}


def check_against_search_and_predict(kith, model, queries, row):
    explanation = kith.json("explain", model, queries, "--row", row)
    found = [
        hit for hit in kith.json("search", model, queries) if str(hit["query"]) == explanation["id"]
    ]
    assert found
    listed = [(n["id"], n["distance"]) for n in explanation["neighbors"]]
    assert listed[: len(found)] == [(str(hit["neighbor"]), hit["distance"]) for hit in found]
    # Any others share the last place.
    assert {distance for _, distance in listed[len(found) :]} <= {found[-1]["distance"]}
    assert explanation["prediction"] == kith.json("predict", model, queries)[row - 1]["prediction"]
    assert sum(n["vote_share"] for n in explanation["neighbors"]) == pytest.approx(1)
    for neighbour in explanation["neighbors"]:
        total = sum(cell["share"] for cell in neighbour["cells"])
        assert total == pytest.approx(1 if neighbour["distance"] else 0)
    return explanation


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-k 5",
        "-k 30 --metric manhattan --weights linear",
        "-k 4 --metric chebyshev --scale minmax",
        "-k 3 --metric minkowski --p 3 --weights distance --balanced",
        "--radius 1.5",
    ],
)
def test_distances_are_those_of_search_and_shares_add_up(kith, people, flags):
    kith.run("fit", "train.csv", "-o", "model", *flags.split())
    for row in (1, 6):
        explanation = check_against_search_and_predict(kith, "model", "new.csv", row)
        names = [column["name"] for column in explanation["columns"]]
        query = {"id": explanation["id"], "cells": explanation["columns"]}
        for shown in [query, *explanation["neighbors"]]:
            written = [people[shown["id"]][name] for name in names]
            assert [(c["value"], c["filled"]) for c in shown["cells"]] == [
                (w, w == "") for w in written
            ]


@pytest.mark.parametrize(
    ("train", "queries", "flags"),
    [
        ("titanic-train.csv", "titanic-test.csv", "--label Survived"),
        ("heart_scale", "heart_scale", "-k 7"),
        ("abalone.data", "abalone.data", "--label last --task regress -k 3"),
    ],
)
def test_real_tables(kith, data, train, queries, flags):
    tables = data / "tables"
    kith.run("fit", tables / train, "-o", "model", *flags.split())
    check_against_search_and_predict(kith, "model", tables / queries, 11)


def test_the_text_in_full(kith):
    rows = [["a", 0, 1, "cat"], ["b", 4, 5, "dog"], ["c", 6, "", "dog"], ["d", 40, 3, "cat"]]
    kith.write("pets.csv", ["id", "length", "height", "label"], rows)
    kith.write("new.csv", ["id", "length", "height"], [["rex", 3, 5]])
    assert (
        kith.run("explain", "pets.csv", "new.csv", "-k3", "--scale", "none")[0]
        == """\
Query       row 1 of new.csv (id rex)
Prediction  label = dog

Kith found the 3 rows of pets.csv that are most like this query: its
"neighbours". They vote, each with its own value of label.

  label  neighbours  vote
  dog             2   67%  #############
  cat             1   33%  #######

For a typical training row, the probability of label = dog is 67%, and for this
query it is 67%. Each of its values adds about so many points:

  column  value  adds
  length  3       0.0
  height  5       0.0

The neighbours, nearest first. A distance of 0 is a perfect match.

      id  label  distance  vote  differs most in
  #1  b   dog           1   33%  length (100%)
  #2  c   dog       3.606   33%  length (69%), height (31%)
  #3  a   cat           5   33%  height (64%), length (36%)

Their values beside the query's. "share" is how much of the distance comes from
each column, on average.

  column  share  query  #1   #2  #3
  length    68%      3   4    6   0
  height    32%      5   5  [3]   1

A value in [brackets] was missing, and filled in with the column's average.
"""
    )


@pytest.mark.parametrize(
    ("rule", "winner", "reason"), [("nearest", "dog", "farthest"), ("lowest", "cat", "sorted")]
)
def test_a_tie_is_told(kith, rule, winner, reason):
    kith.write("pets.csv", ["x", "label"], [[1, "dog"], [2, "cat"], [9, "cat"]])
    kith.write("new.csv", ["x"], [[0]])
    command = ["explain", "pets.csv", "new.csv", "--ties", rule]
    text = " ".join(kith.run(*command, "-k2")[0].split())
    assert f"The vote is a tie. It went to {winner}" in text
    assert reason in text
    assert kith.json(*command, "-k2")["tied"]
    assert "tie" not in kith.run(*command, "-k3")[0]


def test_a_query_outside_the_radius(kith, pets):
    command = ["explain", *pets, "--row", 2, "--radius", 0.01]
    assert "Prediction  none\n\nNo row of pets.csv is within" in kith.run(*command)[0]
    assert kith.json(*command)["neighbors"] == []
    nearest = kith.json(*command, "--outside", "nearest")
    assert (nearest["prediction"], nearest["is_outside"], nearest["n_voters"]) == ("dog", True, 2)
    assert "goes by the nearest" in " ".join(kith.run(*command, "--outside=nearest")[0].split())


def test_many_columns_and_neighbours_do_not_flood_the_terminal(kith):
    rows = np.random.default_rng(0).integers(0, 256, (200, 501)).tolist()
    header = [f"band{i}" for i in range(500)]
    kith.write("train.csv", [*header, "label"], [[*row[:500], row[500] % 30] for row in rows])
    kith.write("new.csv", header, [rows[0][1:]])
    command = ["explain", "train.csv", "new.csv", "-k", 150, "--task", "classify"]
    text = kith.run(*command)[0]
    assert len(text.splitlines()) < 75
    assert max(map(len, text.splitlines())) <= 100
    assert "and 130 more, with 87% of the vote" in text
    assert "488 more columns account for" in text
    assert "#30" in kith.run(*command, "--top", 30)[0].split("Their values")[1]
    everything = kith.json(*command)
    assert (len(everything["neighbors"]), len(everything["columns"])) == (150, 500)


def test_control_characters_in_names_ids_and_labels_are_escaped(kith):
    rows = [[f"r\x1b[{i}m", i // 2, f"c\x1b{i % 2}", f"a\n\x1b{i % 2}"] for i in (0, 1, 2, 2, 5)]
    rows[3][0] = "other"
    kith.write("odd.csv", ["id", "x\x1b", "kind", "y\x1b"], rows)
    for command in (["explain", "odd.csv", "odd.csv", "--row", 1], ["audit", "odd.csv"]):
        text = kith.run(*command, "-k2", "--label", "last")[0]
        assert "\x1b" not in text
        assert "r\\x1b[0m" in text


def test_the_row_must_be_named_and_exist(kith, pets):
    assert "has 2 rows: say which" in kith.error("explain", *pets, code=2)
    assert "--row 3 is past the end of new.csv" in kith.error("explain", *pets, "--row=3", code=2)


def test_images_are_drawn(kith):
    header = [f"p{i}" for i in range(6)]
    kith.write("train.csv", [*header, "label"], [[9, 0, 0, 9, 9, 9, "L"], [0, 9, 0, 0, 9, 0, "I"]])
    kith.write("new.csv", header, [[9, 0, 0, 9, 9, 5]])
    command = ["explain", "train.csv", "new.csv", "-k2", "--image"]
    assert kith.run(*command, "3x2")[0].splitlines()[-3:] == [
        "  query   #1: L   #2: I",
        "  @@....  @@....  ..@@..",
        "  @@@@**  @@@@@@  ..@@..",
    ]
    assert "needs 9 features" in kith.error(*command, "3x3", code=2)


@pytest.mark.parametrize("command", ["explain train.csv new.csv --row 2 -k3", "audit train.csv"])
def test_a_report_comes_beside_the_same_text(kith, people, tmp_path, command):
    text = kith.run(*command.split())[0]
    kith.run(*command.split(), "--report", "page.html", "-o", "out.txt")
    assert (tmp_path / "out.txt").read_text() == text
    first_listed = next(word for word in text.split() if word in people)
    assert first_listed in (tmp_path / "page.html").read_text()
