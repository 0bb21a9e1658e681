"""Vectors from wherever they are kept: arrays, tensors, Arrow lists, and columns of arrays.

`kithnn.Index` uses this too, so it imports only NumPy.
"""

import ctypes
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Data: TypeAlias = Any  # from a library that need not be installed
DenseRows: TypeAlias = Array | tuple[Array, str] | tuple[Array, str, int]

NATIVE_TYPES = frozenset(map(np.dtype, ("float64", "float32", "float16", "uint8", "int8")))


class Vectors(NamedTuple):
    """One vector or a matrix of them. NumPy has no bfloat16, so those are held as uint16 bits."""

    array: Array
    dtype: str

    @classmethod
    def of_bytes(cls, values: bytearray, dtype: str, n_columns: int) -> "Vectors":
        """Take rows as the library stores them."""
        if dtype == "bool":
            packed = np.frombuffer(values, np.uint8).reshape(-1, -(-n_columns // 8))
            return cls(np.unpackbits(packed, axis=1, count=n_columns).view(bool), dtype)
        array = np.frombuffer(values, "uint16" if dtype == "bfloat16" else dtype)
        return cls(array.reshape(-1, n_columns), dtype)

    @property
    def native(self) -> DenseRows:
        """The rows as the extension takes them, copied only if they must change."""
        rows = np.atleast_2d(self.array)
        if self.dtype == "bool":
            return np.ascontiguousarray(np.packbits(rows, axis=1)), "bool", rows.shape[1]
        rows = rows if is_row_major(rows) else rows.copy("C")
        return (rows, "bfloat16") if self.dtype == "bfloat16" else rows

    def numbers(self) -> Array:
        """Give the same values in a type that NumPy has."""
        if self.dtype != "bfloat16":
            return self.array
        return np.left_shift(self.array, 16, dtype=np.uint32).view(np.float32)


def is_row_major(values: Array) -> bool:
    """Whether each row's values are adjacent. There may be gaps between the rows."""
    return values.flags.aligned and (
        values.flags.c_contiguous
        or (
            values.ndim == 2
            and values[0].flags.c_contiguous
            and values.strides[0] >= values[0].nbytes
        )
    )


def narrowest_type(values: Array) -> type[np.generic]:
    """For values of a type that the library lacks."""
    if values.dtype.kind == "f":
        return np.float32 if values.dtype.itemsize <= 4 else np.float64
    low, high = int(values.min(initial=0)), int(values.max(initial=0))
    if low >= 0 and high <= 255:
        return np.uint8
    return np.float32 if max(-low, high) <= 2**24 else np.float64


class _Tensor(ctypes.Structure):
    """The start of DLPack's DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
    )


_UNSIGNED, _BFLOAT, _CPUS = 1, 4, (1, 3)  # DLPack's codes; the second CPU is pinned memory
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Exported:
    """A tensor on its way to NumPy, with bfloat16 relabelled as uint16."""

    def __init__(self, tensor: Data) -> None:
        self._capsule = tensor.__dlpack__()
        about = _Tensor.from_address(_capsule_pointer(self._capsule, b"dltensor"))
        self.is_bfloat16 = (about.code, about.bits) == (_BFLOAT, 16)
        if self.is_bfloat16:
            about.code = _UNSIGNED

    def __dlpack__(self, **_: object) -> Data:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPUS[0], 0


def _from_dlpack(tensor: Data) -> Vectors:
    if tensor.__dlpack_device__()[0] not in _CPUS:
        raise ValueError("The tensor is on another device. Copy it to the CPU first.")
    # PyTorch exports no tensor that records gradients.
    exported = _Exported(tensor.detach() if getattr(tensor, "requires_grad", False) else tensor)
    array = np.from_dlpack(exported)
    return Vectors(array, "bfloat16" if exported.is_bfloat16 else array.dtype.name)


def _from_arrow(lists: Data) -> Vectors:
    lists = lists.combine_chunks() if hasattr(lists, "combine_chunks") else lists
    lists = getattr(lists, "storage", lists)
    if lists.null_count:
        row = lists.is_null().to_numpy(zero_copy_only=False).argmax()
        raise ValueError(f"Row {row} is missing: each row must be a vector.")
    values = lists.flatten().to_numpy(zero_copy_only=False)
    return Vectors(values.reshape(len(lists), lists.type.list_size), values.dtype.name)


def _is_vector(item: Data) -> bool:
    return isinstance(item, list | tuple) or getattr(item, "ndim", 0) > 0


def _stack(column: Data) -> Vectors:
    rows = [_read(item) for item in column]
    for number, row in enumerate(rows):
        if row.array.ndim != 1:
            raise ValueError(f"Row {number} is missing or is no vector.")
        if len(row.array) != len(rows[0].array):
            raise ValueError(
                f"Row {number} has {len(row.array)} values, but row 0 has {len(rows[0].array)}."
            )
    if all(row.dtype == "bfloat16" for row in rows):
        return Vectors(np.stack([row.array for row in rows]), "bfloat16")
    array = np.stack([row.numbers() for row in rows])
    return Vectors(array, array.dtype.name)


def _is_arrow_list(X: Data) -> bool:
    kind = getattr(X, "type", None)
    return hasattr(getattr(kind, "storage_type", kind), "list_size")


def _is_tensor(X: Data) -> bool:
    """Arrow's arrays have DLPack too, but only for some of their types."""
    return hasattr(X, "__dlpack__") and hasattr(X, "ndim") and not isinstance(X, np.ndarray)


def _is_column_of_vectors(array: Array) -> bool:
    is_column = array.dtype == object and array.ndim > 0 and array.size == len(array)
    return is_column and any(map(_is_vector, array.flat))


def _read(X: Data) -> Vectors:
    if _is_arrow_list(X):
        return _from_arrow(X)
    if _is_tensor(X):
        return _from_dlpack(X)
    if isinstance(X, list | tuple) and X and (_is_tensor(X[0]) or isinstance(X[0], np.ndarray)):
        return _stack(X) if _is_vector(X[0]) else _read(np.asarray(X))
    array = np.asarray(X)
    if _is_column_of_vectors(array):
        return _stack(array.flat)
    name = array.dtype.name
    return Vectors(array.view(np.uint16) if name == "bfloat16" else array, name)


def find_vectors(X: Data) -> Vectors | None:
    """Give the vectors of what scikit-learn cannot read as a matrix, and None for anything else."""
    one = X[0] if isinstance(X, list | tuple) and X else X
    if _is_arrow_list(X) or _is_tensor(one) or str(getattr(one, "dtype", "")) == "bfloat16":
        return _read(X)
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if not hasattr(X, "__array__") or not (shape or hasattr(X, "type")):  # Arrow has no shapes
        return None
    if len(shape) > 1 and shape[1] != 1:
        return None
    array = np.asarray(X)
    is_array_column = len(shape) == 1 and array.ndim == 2  # as polars has
    return _read(array) if is_array_column or _is_column_of_vectors(array) else None


def as_vectors(X: Data) -> Vectors:
    """Read one vector or a matrix of them, in a type that the library has. No value is rounded."""
    vectors = _read(X)
    array = vectors.array
    if array.ndim == 0 and array.dtype == object:  # such as a sparse matrix, or a generator
        raise TypeError(f"Expected dense vectors, as in an array, but got {type(X).__name__}.")
    if array.ndim not in (1, 2):
        raise ValueError(f"Expected a vector or a matrix of them, but got the shape {array.shape}.")
    if vectors.dtype in ("bfloat16", "bool") or array.dtype in NATIVE_TYPES:
        return vectors
    if array.dtype == object:  # such as a data frame's nullable numbers
        array = np.array(array.tolist())
    if array.dtype.kind not in "biuf":
        raise ValueError(f"Vectors must hold real numbers, but these hold {array.dtype}.")
    converted = array.astype(narrowest_type(array))
    if converted.dtype == np.float64:
        with np.errstate(invalid="ignore"):
            is_rounded = (converted.astype(array.dtype) != array) & ~np.isnan(converted)
        if is_rounded.any():
            row, column = np.argwhere(np.atleast_2d(is_rounded))[0]
            raise ValueError(
                f"Row {row}, column {column} is {np.atleast_2d(array)[row, column]!s}, which "
                "float64 cannot hold. Accept the rounding with astype('float64')."
            )
    return Vectors(converted, converted.dtype.name)
