"""The part of an index that exists for a search."""

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.index import Index

# Idf is computed as if this many unrelated documents were present too. In a small collection, where
# counts say little, it then treats words about equally.
PRIOR_DOCUMENTS = 100

INHERITED = 0.7  # the weight of a word in a document that this one replaced
GENERATIONS = 4  # how far down a chain of replacements a word is handed


class View:
    """Only `visible` slots are found, and word statistics come from them alone.

    `retired` slots are hidden, but lend their words to the slots that `successors` gives for them.
    """

    def __init__(
        self, index: Index, visible: Array, *, retired: Array | None = None, successors: Array | None = None
    ) -> None:
        self.visible = visible
        self.slots = visible.nonzero()[0]
        total_length = index.lengths.values.take(self.slots).sum(dtype=np.float64)
        self.average_length = max(float(total_length) / max(len(self.slots), 1), 1.0)
        self.retired = self.lenders = self.heirs = self.slots[:0]
        if retired is not None and successors is not None:
            self.retired = retired.nonzero()[0]
            heirs, waiting = self.retired.copy(), np.arange(len(self.retired))
            for _ in range(GENERATIONS):
                heirs[waiting] = following = successors.take(heirs.take(waiting))
                waiting = waiting[retired.take(following)]
            reached = visible.take(heirs)
            self.lenders, self.heirs = self.retired[reached], heirs[reached]

    def idf(self, having: Array | int) -> Array:
        total = len(self.slots)
        return np.asarray(np.log((total + PRIOR_DOCUMENTS + 1) / (np.minimum(having, total) + 0.5)))
