"""The only entry point to search: it takes documents under the caller's ids, and gives back ids."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mini_tars.search import prompts, similar
from mini_tars.search.affinity import Affinity, Stems, Vectors
from mini_tars.search.column import Array, Column
from mini_tars.search.index import Frozen, Index
from mini_tars.search.language.analysis import terms
from mini_tars.search.language.periods import split_period
from mini_tars.search.language.query import Query, parse
from mini_tars.search.ranking import Match, Ranking, rank
from mini_tars.search.slots import ABSENT
from mini_tars.search.view import View
from mini_tars.search.weights import Weights

__all__ = [
    "Collection",
    "Document",
    "Frozen",
    "Match",
    "Only",
    "Query",
    "Ranking",
    "Succession",
    "Weights",
    "Within",
    "split_period",
]

_STILL_HOLDS = np.iinfo(np.int32).max  # as the day from which a document is retired
_KEPT_VIEWS = 16
_FEW_DEAD_SLOTS = 100


class Document(NamedTuple):
    """A fact or a part of a note as search sees it: its texts, and what filters and weights it.

    Documents of one `group` whose ids are next to each other are read as each other's context.
    """

    id: int
    texts: tuple[str, ...]  # one for each of the collection's fields
    group: Hashable
    shelf: str = ""  # what `Within` chooses by
    day: int = 1  # as `date.toordinal` gives it
    labels: frozenset[str] = frozenset()  # what `Only` chooses by
    prior: float = 1.0  # multiplies its scores


class Succession(NamedTuple):
    """The retirement of a document from `day` on, or never if None.

    Its words then find its successor, if any.
    """

    id: int
    successor: int | None
    day: int | None


class Within(NamedTuple):
    """The choice of documents that exist for a search. Word statistics come from these alone."""

    shelves: frozenset[str] | None = None  # None is all of them
    history: bool = False  # retired documents are found like any other
    as_of: date | None = None  # leaves out later documents too
    today: date = date.max  # what is retired from a later day still holds
    without: frozenset[int] = frozenset()  # the ids of documents that do not exist for it
    unretired: frozenset[int] = frozenset()  # and of those that hold, whatever was recorded


class Only(NamedTuple):
    """A filter on which of the documents `Within` a search may be returned. It changes no score."""

    labels: frozenset[str] = frozenset()  # all of these
    since: date = date.min
    until: date = date.max
    groups: frozenset[Hashable] | None = None


class Collection:
    """A searchable set of documents: an `Index` of their words, and columns that say which count.

    Fill it with `add` or `thaw`, `link` the retired documents, then `read` a query and `search` for
    it. Results depend only on the documents held, and not on the changes that led to them. It is
    for one thread at a time. After a change that raised, start a new one.
    """

    def __init__(
        self,
        fields: Sequence[float] = (1.0,),
        weights: Weights | None = None,
        *,
        keywords_field: int | None = None,
    ) -> None:
        """Start empty.

        `fields` is the weight of each of a document's texts, in halves. One may hold keywords.
        """
        self._index = Index(fields, weights or Weights(), keywords_field)
        self._shelf_codes: dict[Hashable, int] = {}
        self._group_codes: dict[Hashable, int] = {}
        self._slots_by_label: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._views: dict[Within, View] = {}
        self._stems = Stems(self._index)
        self._vectors: WeakKeyDictionary[View, Vectors] = WeakKeyDictionary()
        self._has_priors = False
        # By slot:
        self._is_live = Column(np.bool_)  # neither hidden nor replaced
        self._hashes = Column(np.int64)
        self._shelves = Column(np.int32)
        self._priors = Column(np.float64)
        self._successors = Column(np.int64)  # ids, which outlast an edit of the successor
        self._retired_from = Column(np.int32)

    # Changing it

    def add(self, documents: Sequence[Document]) -> None:
        """Add documents with distinct ids.

        One that differs from the one held under its id replaces it, unlinked.
        """
        self._append(self._not_held(documents), None)

    def freeze(self, ids: Sequence[int]) -> Frozen:
        """Return what the index holds for these documents, as plain data that `thaw` can load."""
        return self._index.freeze(self._index.slots.of(ids))

    def thaw(self, frozen: Frozen, documents: Sequence[Document]) -> None:
        """Fill an empty collection.

        `documents` are the frozen ones, in order, under any ids and with no texts.
        """
        self._append(documents, frozen)

    def _append(self, documents: Sequence[Document], frozen: Frozen | None) -> None:
        if not documents:
            return
        ids, texts, groups, shelves, days, labels, priors = zip(*documents, strict=True)
        self.hide(ids)
        for slot, its_labels in enumerate(labels, start=len(self._index)):
            for label in its_labels:
                self._slots_by_label[label].append(slot)

        group_codes = _codes_of(groups, self._group_codes)
        if frozen:
            self._index.thaw(frozen, ids, days=days, groups=group_codes)
        else:
            self._index.add(ids, list(chain.from_iterable(texts)), days=days, groups=group_codes)

        self._is_live.extend(np.ones(len(ids)))
        self._hashes.extend([hash(document) for document in documents])
        self._shelves.extend(_codes_of(shelves, self._shelf_codes))
        self._priors.extend(priors)
        if set(priors) != {1}:
            self._has_priors = True
        self._successors.extend(np.full(len(ids), ABSENT))
        self._retired_from.extend(np.full(len(ids), _STILL_HOLDS))
        self._views.clear()

    def _not_held(self, documents: Sequence[Document]) -> list[Document]:
        """Return the documents that are new, hidden or changed."""
        slots = self._index.slots.of([document.id for document in documents]).tolist()
        is_live = self._is_live.values
        hashes = self._hashes.values
        not_held = []
        for document, slot in zip(documents, slots, strict=True):
            is_held = slot != ABSENT and is_live[slot] and hashes[slot] == hash(document)
            if not is_held:
                not_held.append(document)
        return not_held

    def hide(self, ids: Iterable[int]) -> None:
        """Leave these documents out of every search. An id that is not held is ignored."""
        slots = self._index.slots.of(list(ids))
        if len(slots):
            self._is_live.values[slots[slots != ABSENT]] = False
            self._views.clear()

    def link(self, successions: Sequence[Succession]) -> None:
        """Record when each document is retired, and which succeeds it.

        An id that is not held is ignored.
        """
        if not successions:
            return
        ids, successors, days = zip(*successions, strict=True)
        slots = self._index.slots.of(ids)
        successor_ids = np.array([ABSENT if heir is None else heir for heir in successors])
        retired_from = np.array([day or _STILL_HOLDS for day in days])
        is_held = slots != ABSENT
        self._successors.values[slots[is_held]] = successor_ids[is_held]
        self._retired_from.values[slots[is_held]] = retired_from[is_held]
        self._views.clear()

    def predecessors(self, ids: Iterable[int]) -> list[int]:
        """Return the ids of the documents whose successor is one of `ids`."""
        successors = self._successors.values
        linked_slots = (self._is_live.values & (successors != ABSENT)).nonzero()[0]
        slots = linked_slots[np.isin(successors.take(linked_slots), list(ids))]
        return list(self._index.ids.values[slots].tolist())

    @property
    def is_mostly_dead(self) -> bool:
        """Tell whether most slots are of hidden or replaced documents, so that a rebuild pays."""
        live = int(np.count_nonzero(self._is_live.values))
        dead = len(self._index) - live
        return dead > max(live, _FEW_DEAD_SLOTS)

    # Asking it

    def read(self, text: str, today: date | None = None, keywords: Sequence[str] = ()) -> Query:
        """Parse `text` into a query. With no `today`, times are words like any other."""
        return parse(text, self._index.weights, today, keywords)

    def search(self, query: Query, within: Within, limit: int, only: Only | None = None) -> Ranking:
        """Return the `limit` documents that best answer a query."""
        view = self._view(within)
        priors = self._priors.values if self._has_priors else None
        return rank(self._index, query, view, limit, eligible=self._eligible(only), priors=priors)

    def similar(
        self, statement: str, keywords: Sequence[str], within: Within, *, without: int
    ) -> list[int]:
        """Return the ids that `statement` may contradict, likeliest first.

        `without` is the id under which it is held itself.
        """
        return list(self.similar_scores(statement, keywords, within, without=without))

    def similar_scores(
        self, statement: str, keywords: Sequence[str], within: Within, *, without: int
    ) -> dict[int, float]:
        """Return the ids that `similar` finds, with the score of each."""
        view = self._view(within)
        return similar.same_subject(self._index, statement, keywords, view, without=without)

    def closeness(self, groups: Mapping[Within, Sequence[int]]) -> dict[int, float]:
        """Estimate quickly, from 0 to 1, how near each held id is to another in its `Within`."""
        measure = similar.Closeness(self._index)
        closeness_by_id: dict[int, float] = {}
        for within, ids in groups.items():
            closeness_by_slot = measure.within(self._view(within))
            slots = self._index.slots.of(ids)
            closeness_by_id.update(zip(ids, closeness_by_slot[slots].tolist(), strict=True))
        return closeness_by_id

    def later_change_to(
        self, statement: str, held_as: int, within: Within, only: Only | None = None
    ) -> int | None:
        """Guess quickly which later document may have overtaken `statement`.

        `held_as` is the id under which it is held itself.
        """
        is_candidate = self._view(within).visible
        eligible = self._eligible(only)
        if eligible is not None:
            is_candidate = is_candidate & eligible
        [slot] = self._index.slots.of([held_as])
        return similar.announced_since(self._index, statement, slot, is_candidate)

    def mentioned_in(
        self, prompt: str, within: Within, background: prompts.Background
    ) -> list[int]:
        """Return the ids of the documents that a user's prompt is clearly about."""
        return prompts.mentioned_in(self._index, prompt, self._view(within), background)

    def best_for_task(
        self, prompt: str, within: Within, hidden: Iterable[int], most: int
    ) -> list[int]:
        """Return the ids that have anything in common with a task, the best first.

        The two measures, BM25 and the cosine, count alike.
        """
        relevance = prompts.relevance(self._index, prompt, self._view(within))
        cosines = self._affinity(prompt, within).cosines
        scores = _as_shares_of_best(relevance) + _as_shares_of_best(cosines)
        return self._best_ids(scores, hidden, most)

    def alike(self, text: str, within: Within, hidden: Iterable[int], most: int) -> list[int]:
        """Return the ids of the documents that an edit or a file is clearly about, best first."""
        return self._best_ids(self._affinity(text, within).where_clear(), hidden, most)

    def _best_ids(self, score_by_slot: Array, hidden: Iterable[int], most: int) -> list[int]:
        """Return the ids with the highest scores, and none with 0. Ties go to the higher id."""
        id_by_slot = self._index.ids.values
        slots = score_by_slot.nonzero()[0]
        slots = slots[~np.isin(id_by_slot.take(slots), list(hidden))]
        ids = id_by_slot.take(slots)
        order = np.lexsort((-ids, -score_by_slot.take(slots).round(6)))
        return list(ids.take(order[:most]).tolist())

    def _affinity(self, text: str, within: Within) -> Affinity:
        view = self._view(within)
        if view not in self._vectors:
            self._vectors[view] = Vectors(self._index, view, self._stems)
        return self._vectors[view].affinity(text)

    def words_shared(self, query: Query, within: Within) -> dict[int, float]:
        """Return how many of the query's words each of the best-matching documents has, by id."""
        shared = similar.overlap(self._index, query, self._view(within))
        if shared is None:
            return {}
        return dict(zip(shared.ids.tolist(), shared.words_shared.tolist(), strict=True))

    def terms_matched(self, query: Query, text: str) -> set[str]:
        """Return the terms of the query that `text`, a part of some document, has in any form."""
        lexicon = self._index.lexicon
        ids_in_text = {lexicon.ids.get(term) for term, _ in terms(text)}
        matched = set()
        for term in query.terms:
            if not ids_in_text.isdisjoint(lexicon.forms(term, query.language)):
                matched.add(term)
        return matched

    # Choosing documents. Each mask has an entry for each slot.

    def _view(self, within: Within) -> View:
        if within in self._views:
            return self._views[within]
        present = self._present(within)
        retired = present & self._retired(within)
        successors = self._successors.values
        view = View(self._index, present & ~retired, retired=retired, successors=successors)
        if len(self._views) >= _KEPT_VIEWS:
            self._views.clear()
        self._views[within] = view
        return view

    def _present(self, within: Within) -> Array:
        """Tell which slots exist for a search, retired or not."""
        last_day = (within.as_of or date.max).toordinal()
        present: Array = self._is_live.values & (self._index.days.values <= last_day)
        if within.shelves is not None:
            on_a_shelf = np.zeros_like(present)
            for shelf in within.shelves:
                on_a_shelf |= self._shelves.values == self._shelf_codes.get(shelf, ABSENT)
            present &= on_a_shelf
        if within.without:
            present &= ~np.isin(self._index.ids.values, list(within.without))
        return present

    def _retired(self, within: Within) -> Array:
        """Tell which slots no longer hold on the day of a search."""
        if within.history:
            return np.zeros(len(self._index), bool)
        day = (within.as_of or within.today).toordinal()
        retired = self._retired_from.values <= day
        if within.unretired:
            retired &= ~np.isin(self._index.ids.values, list(within.unretired))
        return retired

    def _eligible(self, only: Only | None) -> Array | None:
        """Tell which slots pass a filter. Returns None if there is nothing to filter by."""
        if only is None or only == Only():
            return None
        days = self._index.days.values
        eligible: Array = (days >= only.since.toordinal()) & (days <= only.until.toordinal())
        for label in only.labels:
            has_label = np.zeros_like(eligible)
            has_label[np.array(self._slots_by_label.get(label, ()), np.intp)] = True
            eligible &= has_label
        if only.groups is not None:
            codes = [self._group_codes.get(group, ABSENT) for group in only.groups]
            eligible &= np.isin(self._index.groups.values, codes)
        return eligible


def _codes_of(names: Iterable[Hashable], codes: dict[Hashable, int]) -> list[int]:
    """Return the code of each name. A new name is added to `codes`, with the next number."""
    return [codes.setdefault(name, len(codes)) for name in names]


def _as_shares_of_best(scores: Array) -> Array:
    best = scores.max(initial=0)
    return np.asarray(scores / (best or 1))
