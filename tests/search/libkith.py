"""Just enough of the C API, through ctypes, to search NumPy arrays."""

import ctypes as c
import os
from pathlib import Path

import numpy as np

METRICS = ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "hamming", "haversine"]
ALGORITHMS = ["auto", "brute", "filter"]
TYPES = [np.float64, np.float32, np.uint8]


def struct(**fields):
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})


Matrix = struct(values=c.c_void_p, type=c.c_int, n=c.c_size_t, d=c.c_size_t, stride=c.c_size_t)
Space = struct(metric=c.c_int, p=c.c_double, weights=c.c_void_p, kinds=c.c_void_p, earth=c.c_bool)
Run = struct(n_threads=c.c_size_t, progress=c.c_void_p, context=c.c_void_p)
IndexOptions = struct(space=Space, algorithm=c.c_int, borrow=c.c_bool, isa=c.c_char_p, run=Run)
SearchOptions = struct(excluded=c.c_void_p, stats=c.c_void_p, run=Run)


def as_matrix(x):
    x = np.ascontiguousarray(x, x.dtype if x.dtype in TYPES else np.float64)
    matrix = Matrix(x.ctypes.data, TYPES.index(x.dtype), *x.shape)
    matrix.array = x
    return c.pointer(matrix)


def search(train, queries, k, metric, algorithm="auto", isa=None, n_threads=0):
    library = c.CDLL(str(Path(os.environ["KITH_COMMAND"]).with_name("libkith.so")))
    run, index, error = Run(n_threads), c.c_void_p(), c.create_string_buffer(1024)
    space, engine = Space(METRICS.index(metric)), ALGORITHMS.index(algorithm)
    options = IndexOptions(space, engine, False, isa and isa.encode(), run)
    status = library.kith_index_create(as_matrix(train), c.byref(options), c.byref(index), error)
    assert status == 0, error.value
    rows, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
    outputs = [c.c_void_p(array.ctypes.data) for array in (rows, distances)]
    status = library.kith_index_search(
        index, as_matrix(queries), c.c_size_t(k), c.byref(SearchOptions(run=run)), *outputs, error
    )
    library.kith_index_free(index)
    assert status == 0, error.value
    return rows, distances
