"""The examples in the docstrings run, and print what they show."""

import doctest
import sys

import kithnn


def test_docstrings():
    names = {getattr(getattr(kithnn, name), "__module__", "") for name in kithnn.__all__}
    names = {name for name in names if name.startswith("kithnn")}
    results = [doctest.testmod(sys.modules[name]) for name in sorted(names)]
    assert sum(each.attempted for each in results) > 10
    assert not any(each.failed for each in results)
