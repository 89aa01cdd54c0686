"""The part of an index that exists for a search."""

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.index import Index

# Idf is computed as if this many unrelated documents were present too. In a small collection, where
# counts say little, it then treats words about equally.
PRIOR_DOCUMENTS = 100

_GENERATIONS = 4  # how far down a chain of replacements a word is handed


class View:
    """Only `visible` slots are found, and word statistics come from them alone.

    `retired` slots are hidden, but lend their words to the slots that `successors` gives for them.
    """

    def __init__(
        self, index: Index, visible: Array, *, retired: Array | None = None, successors: Array | None = None
    ) -> None:
        self.visible = visible
        self.retired = retired if retired is not None and retired.any() else None
        self._successors = successors
        self.slots = np.flatnonzero(visible)
        total_length = index.lengths.values.take(self.slots).sum(dtype=np.float64)
        self.average_length = max(float(total_length) / max(len(self.slots), 1), 1.0)

    def idf(self, having: Array | int) -> Array:
        total = len(self.slots)
        return np.asarray(np.log((total + PRIOR_DOCUMENTS + 1) / (np.minimum(having, total) + 0.5)))

    def heirs(self, slots: Array) -> tuple[Array, Array]:
        """The positions in `slots` of retired documents that have a visible heir, and those heirs."""
        if self.retired is None or self._successors is None:
            return slots[:0], slots[:0]
        lenders = np.flatnonzero(self.retired.take(slots))
        heirs = slots.take(lenders)
        for _ in range(_GENERATIONS):
            waiting = self.retired.take(heirs)
            if not waiting.any():
                break
            heirs = np.where(waiting, self._successors.take(heirs), heirs)
        reached = self.visible.take(heirs)
        return lenders[reached], heirs[reached]
