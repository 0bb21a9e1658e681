"""Runs each program in examples/ as a user would, and checks the figures that it prints."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(program, *arguments, code=0):
    """The lines of the program's output or, if it is to fail, of its complaint."""
    command = [sys.executable, "-W", "error", EXAMPLES / program, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == code, result.stderr
    return (result.stderr if code else result.stdout).splitlines()


def test_digits():
    assert run("digits.py", EXAMPLES / "digits.csv") == ["1737 of 1797 correct"]


def test_spam(data):
    assert run("spam.py", data / "tables/SMSSpamCollection") == [
        "caught 154 of 182 spam messages",
        "blocked 4 of 1212 good messages",
    ]


def test_spam_names_a_line_without_a_label(tmp_path):
    path = tmp_path / "messages"
    path.write_text("ham\tSee you at noon\n\nspam,You have won\n")
    (message,) = run("spam.py", path, code=1)
    assert message == f"{path}, line 3: expected 'ham' or 'spam', then a tab"


def test_faces(data):
    *mistakes, score = run("faces.py", data / "faces/orl")
    assert score == "390 of 400 correct"
    assert len(mistakes) == 10
    assert "s5/10.pgm is taken for s40" in mistakes


def test_faces_in_the_wrong_folder(tmp_path):
    assert run("faces.py", tmp_path, code=2)[-1].endswith(f"no file matches {tmp_path}/*/*.pgm")


def test_recommend(data):
    assert run("recommend.py", data / "ratings/ml-latest-small") == [
        "0.573  Toy Story 2 (1999)",
        "0.566  Jurassic Park (1993)",
        "0.564  Independence Day (a.k.a. ID4) (1996)",
        "0.557  Star Wars: Episode IV - A New Hope (1977)",
        "0.547  Forrest Gump (1994)",
    ]


def test_recommend_leaves_out_what_was_seen(data):
    lines = run("recommend.py", data / "ratings/ml-latest-small", "--seen", "Toy Story 2 (1999)")
    assert (len(lines), lines[0]) == (5, "0.566  Jurassic Park (1993)")


def test_recommend_for_an_unknown_film(data):
    message = run("recommend.py", data / "ratings/ml-latest-small", "Toy Story 9", code=2)[-1]
    assert message.endswith("no rated film has the title 'Toy Story 9'")


def test_semantic_search_filters_and_keeps_its_index(tmp_path, monkeypatch, capsys):
    """Counts of letters stand in for the network, which would have to be downloaded."""
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return np.array([[text.count(letter) for letter in "abc"] for text in texts], float)

    program = runpy.run_path(EXAMPLES / "semantic_search.py")
    monkeypatch.setitem(program["main"].__globals__, "load_embedder", lambda: embed)
    (tmp_path / "texts.csv").write_text("text,kind\naaa,x\naab,y\nccc,y\n")
    for where in [], ["--where", "kind=y"]:
        monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "texts.csv"), "a", *where])
        program["main"]()
    lines = capsys.readouterr().out.splitlines()
    assert lines == ["1.000  aaa", "0.894  aab", "0.000  ccc", "0.894  aab", "0.000  ccc"]
    assert embedded == ["a", "aaa", "aab", "ccc", "a"]
