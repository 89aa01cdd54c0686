"""What is slow to work out about a database, and so is kept from call to call: indexes, shelves and
working trees.
"""

import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.common import folders
from mini_tars.facts.following import Following
from mini_tars.facts.shelf import Shelf
from mini_tars.facts.staleness import Checkout
from mini_tars.models import Outlook, Scope

if TYPE_CHECKING:
    from mini_tars.facts.index import FactIndex
    from mini_tars.search.weights import Weights
    from mini_tars.store import Store

_MOST_KEPT = 8  # of each kind


class Warm:
    """Threads may share it.

    Each thing in it checks for itself that it is up to date, or is made again.
    """

    def __init__(
        self,
        store: "Store",
        *,
        walks: bool = True,
        lender: "Warm | None" = None,
        weights: "Weights | None" = None,
    ) -> None:
        """`walks` is as for `Checkout`.

        The index of the `lender` is used for the projects that it already covers.
        """
        self._store, self._walks, self._lender, self._weights = store, walks, lender, weights
        self._making_index = threading.Lock()
        self._indexes: list[FactIndex] = []
        self._shelves: tuple[object, dict[object, Shelf]] = None, {}  # as of a cursor
        self.following = Following(store)
        self._checkout = lru_cache(_MOST_KEPT)(self._new_checkout)

    def index(self, scope: Scope) -> "FactIndex":
        """Return an index that covers these projects.

        The first one is made here, since NumPy is slow to load.
        """
        if self._lender and (lent := self._lender._covering(scope)):
            return lent
        with self._making_index:
            if index := self._covering(scope):
                return index
            from mini_tars.facts.index import FactIndex

            index = FactIndex(self._store, scope, self._weights)
            others = [] if scope is None else self._indexes[: _MOST_KEPT - 1]
            self._indexes = [index, *others]
            return index

    def _covering(self, scope: Scope) -> "FactIndex | None":
        return next((index for index in self._indexes if index.covers(scope)), None)

    def shelf(self, scope: Scope, outlook: Outlook) -> Shelf:
        cursor = self._store.cursor()
        read_at, shelves = self._shelves
        if read_at != cursor:
            shelves = {}
            self._shelves = cursor, shelves
        return shelves.setdefault((scope, *outlook[:3]), Shelf(self._store, scope, outlook))

    def checkout(self, root: Path) -> Checkout:
        return self._checkout(root, folders.cache())

    def _new_checkout(self, root: Path, _cache_folder: Path) -> Checkout:
        return Checkout(root, walks=self._walks)
