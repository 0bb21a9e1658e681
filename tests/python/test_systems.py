"""What differs on users' machines: the locale, the console's encoding, and NumPy's integers."""

import html
import locale
import pickle
from contextlib import suppress

import kithnn
import numpy as np
import pytest
from kithnn import Index, KNeighborsClassifier, NearestNeighbors, TableRegressor
from numpy.testing import assert_equal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TABLE = [[f"{i % 17 / 4}", i / 8, "Århus" if i % 3 else "Lund"] for i in range(60)]
AMOUNTS = np.arange(60) / 16


def results():
    model = TableRegressor(3).fit(TABLE, AMOUNTS)
    return [model.explain(TABLE[1:2])[0], model.audit(), kithnn.evaluate(model)], model


def all_that_is_shown():
    pages, model = results()
    texts = [text for each in pages for text in (repr(each), each.to_html())]
    return texts, repr(model.choices_), pickle.dumps(model)


def set_decimal_comma():
    for name in "de_DE.UTF-8", "fr_FR.UTF-8", "de-DE":
        with suppress(locale.Error):
            locale.setlocale(locale.LC_NUMERIC, name)
            if locale.localeconv()["decimal_point"] == ",":
                return
    pytest.skip("no locale with a decimal comma is installed")


def test_a_decimal_comma_changes_nothing():
    before = locale.setlocale(locale.LC_NUMERIC)
    expected = all_that_is_shown()
    try:
        set_decimal_comma()
        assert all_that_is_shown() == expected
        assert locale.localeconv()["decimal_point"] == ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def test_results_can_be_written_in_cp1252():
    pages, model = results()
    for each in *pages, model, model.choices_, model.kneighbors(TABLE[:1]):
        assert repr(each).encode("cp1252")
    for each in pages:  # which say that they are UTF-8
        assert each.to_html().encode("cp1252").decode("utf-8") == each.to_html()
    assert "Århus" in html.unescape(pages[0].to_html())


def row_numbers(X, y, queries, folder):
    """Make the calls in which row numbers that NumPy has counted go to the library."""
    classifier = KNeighborsClassifier(3).fit(X, y).remove([5])
    gapped = np.where(np.eye(*X.shape, dtype=bool), np.nan, X)
    gapped[7] = np.nan
    index = Index(X.shape[1])
    index.add(X)
    TableRegressor(3).fit(X, y).save(folder / "table.kith")
    kithnn.TableNeighbors(3, scale="none").fit(X).save(folder / "vectors.kith")
    return [
        pickle.loads(pickle.dumps(classifier)).predict(queries),
        classifier.kneighbors(queries[:2], exclude=[[1, 2], [3]]),
        classifier.explain(None)[0].rows,
        classifier.label_issues()["row"],
        NearestNeighbors().fit(X).radius_neighbors(queries[:2], [1, 2])[1].tolist(),
        kithnn.LocalOutlierFactor(metric="nan_euclidean").fit(gapped).negative_outlier_factor_,
        index.ids,
        Index.open(folder / "vectors.kith").search(queries[:2], exclude=[[1], []]),
        kithnn.load(folder / "table.kith").partial_fit(queries, y[:40]).ids_,
    ]


def test_numpy_may_count_in_int32(sample, tmp_path, monkeypatch):
    """As NumPy 1 does on Windows."""

    def in_int32(function):
        def narrowed(*args, **kwargs):
            values = function(*args, **kwargs)
            is_default = values.dtype == np.int64 and "dtype" not in kwargs
            return values.astype(np.int32) if is_default else values

        return narrowed

    expected = row_numbers(*sample, tmp_path)
    for name in "arange", "cumsum":
        monkeypatch.setattr(np, name, in_int32(getattr(np, name)))
    assert_equal(row_numbers(*sample, tmp_path), expected)
