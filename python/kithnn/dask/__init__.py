"""Exact k-nearest neighbours on Dask arrays and data frames, with one machine's answers."""

from importlib.util import find_spec

if find_spec("dask") is None:
    raise ImportError('kithnn.dask needs Dask: pip install "kithnn[dask]"')

from ._search import NearestNeighbors
from ._voting import KNeighborsClassifier, KNeighborsRegressor

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors"]
