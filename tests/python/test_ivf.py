"""Approximate search by cells, through Index, the scikit-learn classes and Dask."""

import gzip
import pickle
from pathlib import Path

import dask.array as da
import kithnn.dask
import numpy as np
import pytest
from kithnn import Index, KNeighborsClassifier, NearestNeighbors, TableNeighbors
from numpy.testing import assert_array_equal

FASHION = Path("/usr/share/datasets/fashion-mnist")


def topics(n_rows, seed):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(60, 32))
    rows = centres[random.integers(0, 60, n_rows + 500)] + random.normal(size=(n_rows + 500, 32))
    return np.split(rows.astype(np.float32), [n_rows])


def recall_of(distances, true_distances):
    assert (distances >= true_distances).all()
    return (distances <= true_distances[:, -1:]).mean()


def check_index(rows, queries, others, other_queries, metric, recall):
    """Plain, with a filter that allows 1%, and after half of the rows are replaced."""
    both = Index(rows.shape[1], metric, recall=recall), Index(rows.shape[1], metric)

    def delivered(queries, **filters):
        return recall_of(*(index.search(queries, **filters)[0] for index in both))

    for index in both:
        index.add(rows)
    assert both[0].why_exact is None
    assert recall - 0.01 <= delivered(queries) < 1
    assert abs(delivered(queries) - both[0].measured_recall) < 0.03
    assert delivered(queries[:200], allow=np.arange(0, len(rows), 100)) >= recall - 0.01
    for part in np.array_split(np.arange(len(rows) // 2), 5):
        for index in both:
            index.add(others[part], ids=2 * part)
    assert both[0].why_exact is None
    assert min(delivered(queries), delivered(other_queries)) >= recall - 0.01


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "inner_product"])
def test_an_index_delivers_its_recall(metric):
    check_index(*topics(12_000, 0), *topics(6_000, 1), metric, 0.9)


@pytest.mark.parametrize("recall", [0.8, 0.95])
def test_it_does_on_real_images(data, recall):
    def images(folder, part):
        content = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=16).reshape(-1, 784)

    if not FASHION.exists():
        pytest.skip("needs Debian's dataset-fashion-mnist")
    folders = FASHION, data / "mnist"
    parts = [(images(each, "train"), images(each, "t10k")[:2000]) for each in folders]
    check_index(*parts[0], *parts[1], "euclidean", recall)


def test_a_file_answers_the_same_whether_it_is_mapped_or_built_again(monkeypatch, tmp_path):
    rows, queries = topics(12_000, 0)
    index = Index(32, "cosine", recall=0.8, seed=3)
    for part in np.array_split(rows, 3):
        index.add(part)
    index.remove([5, 7])
    index.save(tmp_path / "x.kith")
    mapped = Index.open(tmp_path / "x.kith")
    monkeypatch.setenv("KITH_ISA", "portable")
    for other in Index.open(tmp_path / "x.kith", n_jobs=1), pickle.loads(pickle.dumps(mapped)):
        assert (other.recall, other.measured_recall) == (0.8, mapped.measured_recall)
        assert_array_equal(other.search(queries), mapped.search(queries))
    assert 0.79 <= mapped.measured_recall < 1
    assert_array_equal(mapped.search(queries[3])[1], mapped.search(queries)[1][3])


def test_an_index_says_when_it_is_exact():
    index = Index(3, recall=0.9)
    assert (index.recall, index.measured_recall, index.why_exact) == (
        0.9,
        1,
        "there are no vectors",
    )
    index.add(np.eye(3))
    assert "under 8,192 rows" in index.why_exact
    assert "recall=0.9" in repr(index)
    assert_array_equal(index.search([1, 0, 0])[1], [0, 1, 2])
    assert (Index(3).recall, Index(3).why_exact) == (None, None)
    for recall in 0, 95, True, float("nan"):
        with pytest.raises(ValueError, match="recall must be above 0"):
            Index(3, recall=recall)


def test_the_estimators_deliver_their_recall_and_keep_it_in_pickles():
    rows, queries = topics(12_000, 0)
    exact = NearestNeighbors(n_neighbors=15).fit(rows)
    model = NearestNeighbors(n_neighbors=15, algorithm="ivf", recall=0.9).fit(rows)
    for asked in queries, None:
        assert 0.89 <= recall_of(model.kneighbors(asked)[0], exact.kneighbors(asked)[0]) < 1
    model.partial_fit(queries[:100])
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.recall_ == model.recall_ < 1
    assert_array_equal(loaded.kneighbors(queries), model.kneighbors(queries))
    with pytest.warns(UserWarning, match="'ivf' searches exactly here.*8,192 rows"):
        assert KNeighborsClassifier(algorithm="ivf").fit(rows[:50], np.arange(50) % 2).recall_ == 1
    with pytest.warns(UserWarning, match="'ivf' searches exactly here"):
        TableNeighbors(recall=0.9).fit(np.eye(9))


def test_each_partition_delivers_the_recall():
    rows, queries = topics(20_000, 0)
    model = kithnn.dask.NearestNeighbors(n_neighbors=10, algorithm="ivf", recall=0.8)
    model.fit(da.from_array(rows, ((10_000, 0, 9_900, 100), 32)))
    truth = NearestNeighbors(n_neighbors=10).fit(rows).kneighbors(queries)[0]
    assert 0.79 <= recall_of(model.kneighbors(queries)[0].compute(), truth) < 1
    assert 0.79 <= model.recall_ < 1
    with pytest.warns(UserWarning, match="in each partition, IVF would be no faster") as caught:
        model.fit(da.from_array(rows[:300], (100, 32)))
    assert (len(caught), model.recall_) == (1, 1)
