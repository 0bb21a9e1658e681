"""docs/cli.md has the synopsis of the help, and pairs the flags with the names in kithnn."""

import io
import re
import subprocess

import numpy as np
import pandas as pd
from kithnn import KNeighborsClassifier, TableClassifier
from pages import read


def test_the_command_can_predict_as_kithnn_does(build, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((400, 3)) * [1, 5, 20], columns=[*"abc"])
    table["label"] = random.integers(0, 4, 400)
    train, new = table[:200], table[200:].drop(columns="label")
    train.to_csv(tmp_path / "train.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)

    def predict(*flags):
        command = [build / "kith", "predict", "train.csv", "new.csv", "-k", "5", "-q", *flags]
        output = subprocess.check_output(command, cwd=tmp_path)
        return pd.read_csv(io.BytesIO(output)).prediction.tolist()

    model = KNeighborsClassifier(5).fit(train.drop(columns="label"), train.label)
    expected = model.predict(new).tolist()
    assert predict("--scale", "none", "--ties", "lowest") == expected
    assert predict("--scale", "none") != expected
    assert predict("--ties", "lowest") != expected


def test_each_setting_of_fit_is_a_parameter(build):
    usage = subprocess.check_output([build / "kith", "fit", "--help"], text=True)
    flags = set(re.findall(r"^  (?:-\w, )?(-[\w-]+)", usage, re.M))
    of_files = {"--delimiter", "--header", "--skip", "--encoding", "--plain-quotes"}
    of_files |= {"--format", "--sheet", "--ids-from"}
    of_output = {"--json", "--output", "--quiet", "--verbose", "--help", "--version"}
    of_y = {"--task", "--label", "--labels"}
    parameters = set(TableClassifier().get_params())
    _, names = read("docs/cli.md").split("## Names in Python and C")
    rows = [line.split("|") for line in names.splitlines() if "| `-" in line]
    paired = {
        flag: parameter
        for _, _, command, python, *_ in rows
        for flag, parameter in zip(
            re.findall(r"`(-[\w-]+)", command), re.findall(r"`(\w+)", python), strict=False
        )
    }
    settings = flags - of_files - of_output - of_y
    assert {paired[flag] for flag in settings} == parameters - {"memory"}


def test_the_synopsis_is_that_of_the_help(build):
    usage = subprocess.check_output([build / "kith", "--help"], text=True)
    synopsis = re.compile(r"kith \w+ +(?:SOURCE|TABLE|TRAIN|MODEL)\b.*")
    documented, actual = (
        [line.split() for line in text.splitlines() if synopsis.match(line.strip())]
        for text in (read("docs/cli.md"), usage)
    )
    assert documented == actual != []
