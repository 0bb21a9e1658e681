"""The examples in the docstrings and in docs/python.md run, and print what they show."""

import doctest
import re
import sys
from pathlib import Path

import kithnn
import pytest


def test_docstrings():
    names = {getattr(getattr(kithnn, name), "__module__", "") for name in kithnn.__all__}
    names = {name for name in names if name.startswith("kithnn")}
    results = [doctest.testmod(sys.modules[name]) for name in sorted(names)]
    assert sum(each.attempted for each in results) > 10
    assert not any(each.failed for each in results)


@pytest.mark.filterwarnings("ignore:algorithm='lsh' searches exactly")
def test_the_manual(capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    code, shown = (
        "".join(re.findall(f"```{kind}\n(.*?)```", page, re.S)) for kind in ("python", "text")
    )
    exec(code, {})
    assert capsys.readouterr().out == shown != ""
