"""What is slow to work out, and so is kept between calls: indexes, shelves and working trees."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.common import folders
from mini_tars.facts.following import Following
from mini_tars.facts.shelf import Shelf
from mini_tars.facts.staleness import Checkout
from mini_tars.models import Outlook, Scope
from mini_tars.store import Store

if TYPE_CHECKING:  # search is not loaded until it is needed
    from mini_tars.facts.index import FactIndex
    from mini_tars.search.weights import Weights

_MOST_KEPT = 8  # of each kind


class Warm:
    """What is kept about one database. Threads may share it.

    Each thing in it checks for itself that it is up to date, or is made again. `walks` is as for
    `Checkout`. The index of the `lender` is used for the projects that it already covers.
    """

    def __init__(
        self,
        store: Store,
        *,
        walks: bool = True,
        lender: "Warm | None" = None,
        weights: "Weights | None" = None,
    ) -> None:
        self.following = Following(store)
        self._store = store
        self._walks = walks
        self._lender = lender
        self._weights = weights
        self._making_index = threading.Lock()
        self._indexes: list[FactIndex] = []
        self._shelves: tuple[object, dict[object, Shelf]] = None, {}  # as of a cursor
        self._kept_checkout = lru_cache(_MOST_KEPT)(self._new_checkout)

    def index(self, scope: Scope) -> "FactIndex":
        """Return an index that covers these projects."""
        lent = self._lender._index_covering(scope) if self._lender else None
        if lent:
            return lent
        with self._making_index:
            return self._index_covering(scope) or self._new_index(scope)

    def _index_covering(self, scope: Scope) -> "FactIndex | None":
        for index in self._indexes:
            if index.covers(scope):
                return index
        return None

    def _new_index(self, scope: Scope) -> "FactIndex":
        from mini_tars.facts.index import FactIndex  # here, since NumPy is slow to load

        index = FactIndex(self._store, scope, self._weights)
        still_useful = [] if scope is None else self._indexes[: _MOST_KEPT - 1]
        self._indexes = [index, *still_useful]
        return index

    def shelf(self, scope: Scope, outlook: Outlook) -> Shelf:
        """Return the shelf of these projects, a new one if the database has changed."""
        cursor = self._store.cursor()
        read_at, shelves = self._shelves
        if read_at != cursor:
            shelves = {}
            self._shelves = cursor, shelves
        key = scope, outlook.today, outlook.absent, outlook.reinstated
        return shelves.setdefault(key, Shelf(self._store, scope, outlook))

    def checkout(self, root: Path) -> Checkout:
        """Return the working tree at a root. One is kept for each root and cache folder."""
        return self._kept_checkout(root, folders.cache())

    def _new_checkout(self, root: Path, _cache_folder: Path) -> Checkout:
        return Checkout(root, walks=self._walks)
