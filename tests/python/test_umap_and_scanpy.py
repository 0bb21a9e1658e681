"""Our neighbours in UMAP and scanpy. Those are heavy, so the tests that need them may skip."""

import pickle
import sys
import types

import kithnn
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.datasets import make_blobs


def test_the_index_answers_as_umap_asks(sample, monkeypatch):
    stand_in = types.SimpleNamespace(NNDescent=type("NNDescent", (), {}))
    monkeypatch.setitem(sys.modules, "pynndescent", stand_in)
    monkeypatch.setitem(sys.modules, "kithnn._drop_in.umap", None)  # to be restored afterwards
    del sys.modules["kithnn._drop_in.umap"]
    X, _, queries = sample
    X[1] = X[0]
    search = kithnn.NearestNeighbors(n_neighbors=8).fit(X)
    rows, distances, index = search.precomputed_knn()
    assert isinstance(index, stand_in.NNDescent)
    assert_array_equal(rows[:, 0], np.arange(300))
    assert_allclose(distances, search.kneighbors(X)[0], rtol=1e-6)
    expected = search.kneighbors(queries, 3)[1]
    search.remove(expected[0])
    assert_array_equal(
        pickle.loads(pickle.dumps(index)).query(queries, 3, epsilon=0.1)[0], expected
    )
    index.update(queries)
    assert index.neighbor_graph[0].shape == (340, 8)
    with pytest.raises(ValueError, match="removed"):
        search.precomputed_knn()


@pytest.mark.filterwarnings("error:.*precomputed_knn")
def test_umap_embeds_transforms_and_updates():
    umap = pytest.importorskip("umap")
    X, y = make_blobs(700, 10, centers=4, random_state=0)
    knn = kithnn.NearestNeighbors(n_neighbors=15).fit(X[:600]).precomputed_knn()
    reducer = pickle.loads(pickle.dumps(umap.UMAP(precomputed_knn=knn, n_epochs=30).fit(X[:600])))
    assert type(reducer._knn_search_index) is type(knn[2])
    voter = kithnn.KNeighborsClassifier().fit(reducer.embedding_, y[:600])
    assert voter.score(reducer.transform(X[600:]), y[600:]) > 0.95
    reducer.update(X[600:])
    assert reducer.embedding_.shape == (700, 2)


def test_scanpy_gets_the_graph_that_scikit_learn_gives():
    scanpy = pytest.importorskip("scanpy")
    X, graphs = make_blobs(500, 10, random_state=0)[0], []
    for module in kithnn, neighbors:
        cells = scanpy.AnnData(X)
        scanpy.pp.neighbors(cells, transformer=module.KNeighborsTransformer(n_neighbors=15))
        graphs.append(cells.obsp["connectivities"].toarray())
    assert_allclose(*graphs, atol=1e-5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_row_is_at_exactly_0_from_itself(dtype):
    """UMAP measures from a row's least distance above 0. scikit-learn's brute force may leave 1e-6
    for the row itself, which moves its connectivities by up to 0.7."""
    X = make_blobs(500, 50, random_state=0)[0].astype(dtype)
    graph = kithnn.KNeighborsTransformer(n_neighbors=15).fit_transform(X)
    assert_array_equal(graph.indices[::16], np.arange(500))
    assert not graph.data[::16].any()
