"""Vectors are read from tensors, Arrow lists and columns of arrays, in their own type."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from kithnn._common.vectors import _capsule_pointer, _Tensor, as_vectors, find_vectors

ROWS = np.arange(-6, 6, dtype=np.float32).reshape(4, 3)


class Tensor:
    """Has nothing but DLPack. With `is_bfloat16`, it exports uint16 bits under that type."""

    def __init__(self, array, is_bfloat16=False, device=1):
        self.array, self.ndim = array, array.ndim
        self.is_bfloat16, self.device = is_bfloat16, device

    def __dlpack__(self):
        capsule = self.array.__dlpack__()
        if self.is_bfloat16:
            _Tensor.from_address(_capsule_pointer(capsule, b"dltensor")).code = 4
        return capsule

    def __dlpack_device__(self):
        return self.device, 0


def bfloat16_tensor(rows):
    return Tensor((rows.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16), True)


def arrow_lists(rows):
    return pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])


FORMS = {
    "dlpack": Tensor,
    "list of tensors": lambda rows: [Tensor(row) for row in rows],
    "arrow": arrow_lists,
    "arrow slice": lambda rows: arrow_lists(np.vstack([rows, rows]))[len(rows) :],
    "arrow chunks": lambda rows: pa.chunked_array([arrow_lists(rows[:1]), arrow_lists(rows[1:])]),
    "arrow tensors": pa.FixedShapeTensorArray.from_numpy_ndarray,
    "arrow ragged type": lambda rows: pa.array(list(rows)),
    "polars array": pl.Series,
    "polars list": lambda rows: pl.Series(rows).arr.to_list(),
    "pandas column": lambda rows: pd.Series(list(rows)),
    "pandas frame": lambda rows: pd.DataFrame({"vector": list(rows)}),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_each_form_keeps_its_values_and_type(form, dtype):
    for read in (as_vectors, find_vectors):
        vectors = read(FORMS[form](ROWS.astype(dtype)))
        assert vectors.dtype == dtype
        np.testing.assert_array_equal(vectors.array, ROWS)


def test_bfloat16_travels_as_its_bits():
    tensor = bfloat16_tensor(ROWS)
    for given in (tensor, [bfloat16_tensor(row) for row in ROWS]):
        vectors = as_vectors(given)
        assert (vectors.dtype, vectors.native[1]) == ("bfloat16", "bfloat16")
        np.testing.assert_array_equal(vectors.numbers(), ROWS)
    assert np.shares_memory(as_vectors(tensor).array, tensor.array)


def test_other_types_are_converted_exactly():
    assert as_vectors([[1, 2], [3, -4]]).dtype == "float32"
    assert as_vectors([2**40, 1]).native.tolist() == [[2**40, 1]]
    packed, name, n_bits = as_vectors(ROWS > 0).native
    assert (packed.tolist(), name, n_bits) == ([[0], [0], [0x60], [0xE0]], "bool", 3)


def test_what_scikit_learn_reads_is_left_to_it():
    for given in (ROWS, ROWS[0], ROWS.tolist(), pd.DataFrame(ROWS), pd.DataFrame(ROWS[:, :1])):
        assert find_vectors(given) is None


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (pa.array([[1.0], None], pa.list_(pa.float32(), 1)), "Row 1 is missing"),
        (pd.Series([None, np.ones(2)]), "Row 0 is missing"),
        (pd.Series([np.ones(2), np.ones(3)]), "Row 1 has 3 values"),
        (Tensor(ROWS, device=2), "another device"),
        (np.ones((2, 2, 2)), "shape"),
        ([["a"]], "real numbers"),
        ([[0, 2**53 + 1]], "column 1 is 9007199254740993"),
    ],
)
def test_bad_vectors_are_named(given, words):
    with pytest.raises(ValueError, match=words):
        as_vectors(given)
