"""Which slot holds each id."""

import numpy as np
from numpy.typing import ArrayLike

from mini_tars.search.column import Array, Column

ABSENT = -1


class Slots:
    """Two columns in id order, since a search needs that order as well as the map."""

    def __init__(self) -> None:
        self._ids, self._slots = Column(np.int64), Column(np.intp)

    @property
    def in_id_order(self) -> Array:
        return self._slots.values

    def of(self, ids: ArrayLike) -> Array:
        """The latest slot of each id, or `ABSENT`."""
        places, known = self._find(np.asarray(ids, np.int64))
        if not known.any():
            return np.full(len(places), ABSENT)
        return np.where(known, self._slots.values.take(places, mode="clip"), ABSENT)

    def assign(self, ids: Array, slots: Array) -> None:
        places, known = self._find(ids)
        self._slots.values[places[known]] = slots[known]
        last = max(len(self._ids.values) - 1, 0)
        self._ids.extend(ids[~known])
        self._slots.extend(slots[~known])
        if (np.diff(self._ids.values[last:]) < 0).any():  # seldom, as new ids are mostly the highest
            order = self._ids.values.argsort(kind="stable")
            for column in (self._ids, self._slots):
                column.values[:] = column.values[order]

    def _find(self, ids: Array) -> tuple[Array, Array]:
        """The place of each id, which means nothing unless it is there, and whether it is."""
        held = self._ids.values
        has_no_gaps = len(held) and held[-1] - held[0] == len(held) - 1
        places = ids - held[0] if has_no_gaps else held.searchsorted(ids)
        return places, held.take(places, mode="clip") == ids if len(held) else np.zeros(len(ids), bool)
