"""`View`: the documents of an index that one search can find, and the word statistics drawn from
them alone.
"""

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.index import ABSENT, Index


class View:
    """The slots that a search can find, which are the `visible` ones.

    Word statistics come from them alone.

    `retired` slots are hidden, but lend their words to the documents whose ids `successors` gives
    for them.
    """

    def __init__(self, index: Index, visible: Array, *, retired: Array, successors: Array) -> None:
        self._prior_documents = index.weights.prior_documents
        self.visible = visible
        # In id order, so that a document keeps its neighbours when an edit moves it to another
        # slot.
        self.slots = index.slots.in_id_order.compress(visible.take(index.slots.in_id_order))
        self.ids = index.ids.values.take(self.slots)
        total_length = index.lengths.values.take(self.slots).sum(dtype=np.float64)
        self.average_length = max(float(total_length) / max(len(self.slots), 1), 1.0)
        self.retired = retired.nonzero()[0]
        heirs = _heirs(index, retired, successors)
        reached = (heirs != ABSENT) & visible.take(heirs)
        self.lenders, self.heirs = self.retired[reached], heirs[reached]

    def idf(self, having: Array | int) -> Array:
        total = len(self.slots)
        return np.asarray(
            np.log((total + self._prior_documents + 1) / (np.minimum(having, total) + 0.5))
        )


def _heirs(index: Index, retired: Array, successors: Array) -> Array:
    """Return, for each retired slot, the first of its chain of successors that is not retired, if
    it is near enough.
    """
    heirs = retired.nonzero()[0]
    waiting = np.arange(len(heirs))
    for _ in range(index.weights.generations):
        if not len(waiting):
            break
        heirs[waiting] = following = index.slots.of(successors.take(heirs.take(waiting)))
        waiting = waiting[(following != ABSENT) & retired.take(following)]
    return heirs
