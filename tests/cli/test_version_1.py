"""Model files that release 0.1 wrote must give the answers that it gave."""

import json
import shutil
from pathlib import Path

import pytest

# Never remake these files: they stand for the models that users have saved. Beside each NAME.kith
# is NAME.json, which names its file of queries and holds what 0.1 answered. The data is made up.
VERSION_1 = Path(__file__).with_name("version-1")
SAVED = {
    path.stem: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(VERSION_1.glob("*.json"))
}


def having(key):
    return [name for name, saved in SAVED.items() if key in saved]


def files(name):
    return VERSION_1 / f"{name}.kith", VERSION_1 / SAVED[name]["queries"]


def without_version(described):
    return {key: value for key, value in described.items() if key not in ("version", "file_bytes")}


def with_keys_of(saved, result):
    """Leaves out the keys that later releases added."""
    if isinstance(saved, dict):
        return {key: with_keys_of(saved[key], result[key]) for key in saved}
    if isinstance(saved, list):
        return [with_keys_of(*pair) for pair in zip(saved, result, strict=True)]
    return result


def nearly(saved):
    if isinstance(saved, dict):
        return {key: nearly(value) for key, value in saved.items()}
    if isinstance(saved, list):
        return [nearly(value) for value in saved]
    return pytest.approx(saved, rel=1e-14, abs=0) if isinstance(saved, float) else saved


def test_the_answers_are_there():
    assert SAVED


@pytest.mark.parametrize("name", SAVED)
def test_info(kith, name):
    model, _ = files(name)
    assert without_version(kith.json("info", model)) == without_version(SAVED[name]["info"])


@pytest.mark.parametrize("name", SAVED)
def test_search(kith, name):
    assert kith.rows("search", *files(name)) == SAVED[name]["search"]


@pytest.mark.parametrize("name", having("predict"))
def test_predict(kith, name):
    flags = ["--proba"] if SAVED[name]["info"]["task"] == "classify" else []
    assert kith.rows("predict", *files(name), *flags) == SAVED[name]["predict"]


@pytest.mark.parametrize("name", having("explain"))
def test_explain(kith, name):
    saved = SAVED[name]["explain"]
    result = with_keys_of(saved, kith.json("explain", *files(name), "--row", 2))
    # Release 0.1 took these two metrics' last bits from the system's libm.
    used_libm = SAVED[name]["info"]["metric"] in ("haversine", "minkowski")
    assert result == (nearly(saved) if used_libm else saved)


@pytest.mark.parametrize("name", having("intervals"))
def test_intervals(kith, name):
    assert kith.rows("predict", *files(name), "--interval", 0.8) == SAVED[name]["intervals"]


@pytest.mark.parametrize("name", SAVED)
def test_rows_can_be_added_and_removed(kith, name):
    """The queries have labels, and serve as the added rows."""
    model, queries = files(name)
    saved = SAVED[name]
    shutil.copyfile(model, kith.folder / "m.kith")
    labels = ["--labels", VERSION_1 / saved["labels"]] if "labels" in saved else []
    kith.run("add", "m.kith", queries, *labels)
    kith.run("remove", "m.kith", "--ids", saved["id_to_remove"])
    assert kith.rows("search", "m.kith", queries) == saved["search_after_changes"]
