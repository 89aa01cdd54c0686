"""NumPy tools for the index: an array that grows, and runs of entries laid end to end."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


class Column:
    """An array, `values`, that grows at its end in amortised constant time."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: Array = np.empty(0, dtype)
        self.values = self._buffer

    def extend(self, values: ArrayLike) -> None:
        new = np.asarray(values, self._buffer.dtype)
        size = len(self.values)
        end = size + len(new)
        if end > len(self._buffer):
            self._buffer = np.empty(end + end // 2, self._buffer.dtype)
            self._buffer[:size] = self.values
        self._buffer[size:end] = new
        self.values = self._buffer[:end]


def run_starts(sizes: Array) -> Array:
    """Return where runs of these sizes start, if laid end to end: [2, 3, 1] gives [0, 2, 5]."""
    starts: Array = sizes.cumsum() - sizes
    return starts


def run_numbers(sizes: Array | list[int]) -> Array:
    """Return the run that each entry is in: sizes [2, 3] give [0, 0, 1, 1, 1]."""
    return np.repeat(np.arange(len(sizes)), sizes)


def run_places(starts: Array, sizes: Array) -> Array:
    """Return every place of some runs: starts [7, 0] and sizes [2, 3] give [7, 8, 0, 1, 2]."""
    shifts = np.repeat(starts - run_starts(sizes), sizes)
    places: Array = shifts + np.arange(sizes.sum())
    return places
