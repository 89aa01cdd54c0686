"""A NumPy array that grows at its end in amortised constant time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


class Column:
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
