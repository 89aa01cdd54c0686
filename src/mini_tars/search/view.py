"""The documents of an index that one search can find, and the word statistics of those alone."""

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.index import Index
from mini_tars.search.slots import ABSENT


class View:
    """The slots that a search can find, which are the `visible` ones.

    Each array that it is given has an entry for each slot. `retired` slots are hidden, but lend
    their words to the documents whose ids `successors` gives for them.
    """

    def __init__(self, index: Index, visible: Array, *, retired: Array, successors: Array) -> None:
        self._prior_documents = index.weights.prior_documents
        self.visible = visible

        # In id order, so that a document keeps its neighbours when an edit gives it a new slot.
        in_id_order = index.slots.in_id_order
        self.slots = in_id_order.compress(visible.take(in_id_order))
        self.ids = index.ids.values.take(self.slots)
        total_length = index.lengths.values.take(self.slots).sum(dtype=np.float64)
        self.average_length = max(float(total_length) / max(len(self.slots), 1), 1.0)

        self.retired_slots = retired.nonzero()[0]
        heirs = _heirs(index, retired, successors)
        has_visible_heir = (heirs != ABSENT) & visible.take(heirs)
        # Each slot in `lenders` lends its words to the slot at the same place in `heirs`.
        self.lenders = self.retired_slots[has_visible_heir]
        self.heirs = heirs[has_visible_heir]

    def idf(self, having: Array | int) -> Array:
        """Return the rarity (inverse document frequency) of words that this many documents have."""
        total = len(self.slots)
        ratio = (total + self._prior_documents + 1) / (np.minimum(having, total) + 0.5)
        return np.asarray(np.log(ratio))


def _heirs(index: Index, retired: Array, successors: Array) -> Array:
    """Return, for each retired slot, the first of its chain of successors that is not retired.

    If the chain ends first, that is `ABSENT`. If it is too long, that is a slot still retired.
    """
    heirs = retired.nonzero()[0]
    unsettled = np.arange(len(heirs))  # places in `heirs`
    for _ in range(index.weights.generations):
        if not len(unsettled):
            break
        next_slots = index.slots.of(successors.take(heirs.take(unsettled)))
        heirs[unsettled] = next_slots
        unsettled = unsettled[(next_slots != ABSENT) & retired.take(next_slots)]
    return heirs
