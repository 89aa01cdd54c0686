"""The only entry point to search: a collection takes documents under the caller's ids, and answers
with ids.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mini_tars.search import prompts, similar
from mini_tars.search.affinity import Affinity, Stems, Vectors
from mini_tars.search.column import Array, Column
from mini_tars.search.index import ABSENT, Frozen, Index
from mini_tars.search.language.analysis import terms
from mini_tars.search.language.periods import split_period
from mini_tars.search.language.query import Query, parse
from mini_tars.search.ranking import Match, Ranking, rank
from mini_tars.search.similar import Closeness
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

_STILL_HOLDS = np.iinfo(np.int32).max
_KEPT_VIEWS = 16
_FEW_DEAD_SLOTS = 100


class Document(NamedTuple):
    """A fact or a part of a note as search sees it: its texts, and what it is filtered and weighted
    by.
    """

    id: int
    texts: tuple[str, ...]  # one for each of the collection's fields
    # documents of one group whose ids are next to each other are read as each other's context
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
    """A searchable set of documents: an `Index` of their words, and columns that say which are
    live, and where.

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
        """Start empty. `fields` is the weight of each of a document's texts, in halves.

        One may hold keywords.
        """
        self._index = Index(fields, weights or Weights(), keywords_field)
        self._shelf_codes: dict[str, int] = {}
        self._group_codes: dict[Hashable, int] = {}
        self._labelled: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))  # slots
        self._views: dict[Within, View] = {}
        self._stems = Stems(self._index)
        self._vectors: WeakKeyDictionary[View, Vectors] = WeakKeyDictionary()
        self._has_priors = False
        # By slot:
        self._live = Column(np.bool_)
        self._hashes = Column(np.int64)
        self._shelves = Column(np.int32)
        self._priors = Column(np.float64)
        self._successors = Column(np.int64)  # ids, which outlast an edit of the successor
        self._until = Column(np.int32)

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
        for slot, keys in enumerate(labels, len(self._index)):
            for key in keys:
                self._labelled[key].append(slot)
        group_codes = [
            self._group_codes.setdefault(group, len(self._group_codes)) for group in groups
        ]
        if frozen:
            self._index.thaw(frozen, ids, days=days, groups=group_codes)
        else:
            self._index.add(
                ids, [text for fields in texts for text in fields], days=days, groups=group_codes
            )
        self._live.extend(np.ones(len(ids)))
        self._hashes.extend(list(map(hash, documents)))
        self._shelves.extend(
            [self._shelf_codes.setdefault(shelf, len(self._shelf_codes)) for shelf in shelves]
        )
        self._priors.extend(priors)
        self._has_priors |= set(priors) != {1}
        self._successors.extend(np.full(len(ids), ABSENT))
        self._until.extend(np.full(len(ids), _STILL_HOLDS))
        self._views.clear()

    def _not_held(self, documents: Sequence[Document]) -> list[Document]:
        slots = self._index.slots.of([document.id for document in documents]).tolist()
        live, hashes = self._live.values, self._hashes.values
        return [
            document
            for document, slot in zip(documents, slots, strict=True)
            if slot == ABSENT or not live[slot] or hashes[slot] != hash(document)
        ]

    def hide(self, ids: Iterable[int]) -> None:
        """Leave these documents out of every search. An id that is not held is ignored."""
        slots = self._index.slots.of(list(ids))
        if len(slots):
            self._live.values[slots[slots != ABSENT]] = False
            self._views.clear()

    def link(self, successions: Sequence[Succession]) -> None:
        """Record when each document is retired, and which succeeds it.

        An id that is not held is ignored.
        """
        if not successions:
            return
        slots = self._index.slots.of([each.id for each in successions])
        successors = np.array(
            [ABSENT if each.successor is None else each.successor for each in successions]
        )
        until = np.array([each.day or _STILL_HOLDS for each in successions])
        held = slots != ABSENT
        self._successors.values[slots[held]] = successors[held]
        self._until.values[slots[held]] = until[held]
        self._views.clear()

    def predecessors(self, ids: Iterable[int]) -> list[int]:
        """Return the ids of the documents whose successor is one of `ids`."""
        linked = (self._live.values & (self._successors.values != ABSENT)).nonzero()[0]
        slots = linked[np.isin(self._successors.values.take(linked), list(ids))]
        return list(self._index.ids.values[slots].tolist())

    @property
    def is_mostly_dead(self) -> bool:
        """Tell whether hidden and replaced documents, which keep their slots, are the majority: a
        rebuild then pays.
        """
        live = int(np.count_nonzero(self._live.values))
        return len(self._index) - live > max(live, _FEW_DEAD_SLOTS)

    # Asking it

    def read(self, text: str, today: date | None = None, keywords: Sequence[str] = ()) -> Query:
        """Parse `text` into a query. With no `today`, times are words like any other."""
        return parse(text, self._index.weights, today, keywords)

    def search(self, query: Query, within: Within, limit: int, only: Only | None = None) -> Ranking:
        priors = self._priors.values if self._has_priors else None
        return rank(
            self._index,
            query,
            self._view(within),
            limit,
            eligible=self._eligible(only),
            priors=priors,
        )

    def similar(
        self, statement: str, keywords: Sequence[str], within: Within, *, without: int
    ) -> list[int]:
        """Return the ids that `statement`, which is held under the id `without`, may contradict,
        likeliest first.
        """
        return similar.same_subject(
            self._index, statement, keywords, self._view(within), without=without
        )

    def similar_scores(
        self, statement: str, keywords: Sequence[str], within: Within, *, without: int
    ) -> dict[int, float]:
        """Return the ids that `similar` finds, with the score of each."""
        return similar.same_subject_scores(
            self._index, statement, keywords, self._view(within), without=without
        )

    def closeness(self, groups: Mapping[Within, Sequence[int]]) -> dict[int, float]:
        """Estimate quickly, from 0 to 1, how much each held id has in common with another in its
        `Within`.
        """
        closeness, found = Closeness(self._index), dict[int, float]()
        for within, ids in groups.items():
            found.update(
                zip(
                    ids,
                    closeness.within(self._view(within))[self._index.slots.of(ids)].tolist(),
                    strict=True,
                )
            )
        return found

    def announced_since(
        self, statement: str, held_as: int, within: Within, only: Only | None = None
    ) -> int | None:
        """Guess quickly which later document may have overtaken `statement`, which is held under
        the id `held_as`.
        """
        visible, eligible = self._view(within).visible, self._eligible(only)
        [slot] = self._index.slots.of([held_as])
        return similar.announced_since(
            self._index, statement, slot, visible if eligible is None else visible & eligible
        )

    def mentioned_in(
        self, prompt: str, within: Within, background: prompts.Background
    ) -> list[int]:
        """Return the ids of the documents that a user's prompt is clearly about."""
        return prompts.mentioned_in(self._index, prompt, self._view(within), background)

    def best_for_task(
        self, prompt: str, within: Within, hidden: Iterable[int], most: int
    ) -> list[int]:
        """Return the ids that have anything in common with a task, the best first, by two measures
        that count alike.
        """
        measures = (
            prompts.relevance(self._index, prompt, self._view(within)),
            self._affinity(prompt, within).cosines,
        )
        scores = np.sum([measure / (measure.max(initial=0) or 1) for measure in measures], axis=0)
        return self._best(scores, hidden, most)

    def alike(self, text: str, within: Within, hidden: Iterable[int], most: int) -> list[int]:
        """Return the ids of the documents that an edit or a file is clearly about, the best first."""
        return self._best(self._affinity(text, within).where_clear(), hidden, most)

    def _best(self, scores: Array, hidden: Iterable[int], most: int) -> list[int]:
        slots = scores.nonzero()[0]
        slots = slots[~np.isin(self._index.ids.values.take(slots), list(hidden))]
        ids = self._index.ids.values.take(slots)
        order = np.lexsort((-ids, -scores.take(slots).round(6)))
        return list(ids.take(order[:most]).tolist())

    def _affinity(self, text: str, within: Within) -> Affinity:
        view = self._view(within)
        if view not in self._vectors:
            self._vectors[view] = Vectors(self._index, view, self._stems)
        return self._vectors[view].affinity(text)

    def words_shared(self, query: Query, within: Within) -> dict[int, float]:
        """Return how many of the query's words each of the best-matching documents has, by id."""
        shared = similar.overlap(self._index, query, self._view(within))
        return dict(zip(shared.ids.tolist(), shared.words.tolist(), strict=True)) if shared else {}

    def terms_matched(self, query: Query, text: str) -> set[str]:
        """Return the terms of the query that `text`, a part of some document, has in any form."""
        lexicon = self._index.lexicon
        present = {lexicon.ids.get(term) for term, _ in terms(text)}
        return {
            term
            for term in query.terms
            if not present.isdisjoint(lexicon.forms(term, query.language))
        }

    def _view(self, within: Within) -> View:
        if within not in self._views:
            if len(self._views) >= _KEPT_VIEWS:
                self._views.clear()
            day = (within.as_of or within.today).toordinal()
            present = self._live.values & (
                self._index.days.values <= (within.as_of or date.max).toordinal()
            )
            if within.shelves is not None:
                codes = [self._shelf_codes.get(shelf, ABSENT) for shelf in within.shelves]
                present &= np.logical_or.reduce(
                    [self._shelves.values == code for code in codes], dtype=bool
                )
            if within.without:
                present &= ~np.isin(self._index.ids.values, list(within.without))
            retired = (
                np.zeros_like(present) if within.history else present & (self._until.values <= day)
            )
            if within.unretired:
                retired &= ~np.isin(self._index.ids.values, list(within.unretired))
            self._views[within] = View(
                self._index, present & ~retired, retired=retired, successors=self._successors.values
            )
        return self._views[within]

    def _eligible(self, only: Only | None) -> Array | None:
        if only is None or only == Only():
            return None
        days = self._index.days.values
        eligible: Array = (days >= only.since.toordinal()) & (days <= only.until.toordinal())
        for key in only.labels:
            labelled = np.zeros_like(eligible)
            labelled[np.array(self._labelled.get(key, ()), np.intp)] = True
            eligible &= labelled
        if only.groups is not None:
            codes = [self._group_codes.get(group, ABSENT) for group in only.groups]
            eligible &= np.isin(self._index.groups.values, codes)
        return eligible
