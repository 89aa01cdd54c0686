"""The map from the ids of an index's documents to their slots."""

import numpy as np
from numpy.typing import ArrayLike

from mini_tars.search.column import Array, Column

ABSENT = -1


class Slots:
    """Each id's latest slot, kept as two columns in id order, since a search needs that order."""

    def __init__(self) -> None:
        self._ids = Column(np.int64)
        self._slots = Column(np.intp)

    @property
    def in_id_order(self) -> Array:
        return self._slots.values

    def of(self, ids: ArrayLike) -> Array:
        """Return the latest slot of each id, or `ABSENT`."""
        places, is_held = self._find(np.asarray(ids, np.int64))
        if not is_held.any():
            return np.full(len(places), ABSENT)
        return np.where(is_held, self._slots.values.take(places, mode="clip"), ABSENT)

    def assign(self, ids: Array, slots: Array) -> None:
        """Give each id its slot, in place of any that it had."""
        places, is_held = self._find(ids)
        self._slots.values[places[is_held]] = slots[is_held]
        last_old_place = max(len(self._ids.values) - 1, 0)
        self._ids.extend(ids[~is_held])
        self._slots.extend(slots[~is_held])
        is_out_of_order = (np.diff(self._ids.values[last_old_place:]) < 0).any()
        if is_out_of_order:  # seldom, as new ids are mostly the highest
            order = self._ids.values.argsort(kind="stable")
            for column in (self._ids, self._slots):
                column.values[:] = column.values[order]

    def _find(self, ids: Array) -> tuple[Array, Array]:
        """Return each id's place in the columns, and whether it is held.

        The place of one not held means nothing.
        """
        held_ids = self._ids.values
        if not len(held_ids):
            return np.zeros(len(ids), np.intp), np.zeros(len(ids), bool)
        has_no_gaps = held_ids[-1] - held_ids[0] == len(held_ids) - 1
        places = ids - held_ids[0] if has_no_gaps else held_ids.searchsorted(ids)
        return places, held_ids.take(places, mode="clip") == ids
