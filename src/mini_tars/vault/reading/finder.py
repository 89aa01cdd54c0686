"""Searching notes: the facts' engine over weighted passages, then one hop along the links."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mini_tars.common.text import fold
from mini_tars.search.column import Array, Column
from mini_tars.search.index import Index
from mini_tars.search.language.analysis import terms
from mini_tars.search.language.query import Query, parse
from mini_tars.search.overlap import overlap
from mini_tars.search.ranking import rank
from mini_tars.search.view import View
from mini_tars.vault.notes.chunks import LONGEST_PASSAGE, Chunk
from mini_tars.vault.notes.note import Note, stem, texts_in
from mini_tars.vault.reading.catalog import Catalog

FIELDS = {"names": 3.0, "trail": 3.0, "tags": 2.0, "prose": 1.0, "code": 0.5}
K1, B = 1.2, 0.75  # passages repeat their words and differ in length far more than facts do
STRUCTURAL = 0.3  # a map's or a daily note's short line would beat the note that it points to
ARCHIVED = 0.4
SAME_NOTE = 0.7  # for each better passage of the same note, so that one note does not fill the answer
HOP = 0.4
HOP_FROM = 8  # the best direct hits
HUB = 10  # links; a note with more passes on less

_NAMED_ELSEWHERE = ("tags", "tag", "aliases", "alias")


class Result(NamedTuple):
    note: Note
    chunk: Chunk
    score: float
    weak: bool = True
    via_graph: bool = False


class Finder:
    """Use it inside `catalog.current()`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._clear()

    def _clear(self) -> None:
        self._index = Index(tuple(FIELDS.values()), k1=K1, b=B)
        self._chunks: list[Chunk] = []  # by slot
        self._notes: list[Note | None] = []  # by group; None once replaced
        self._groups: dict[str, int] = {}
        self._priors, self._raw = Column(float), Column(bool)  # by group; a prior of 0 hides the note
        self._views: dict[bool, tuple[View, Array]] = {}
        self._state: tuple[object, object] = (None, None)

    def catch_up(self) -> None:
        catalog, layout = self._catalog, self._catalog.layout
        if self._state == (catalog.revision, layout):
            return
        if self._state[1] != layout or len(self._notes) > 2 * len(self._groups) + 100:  # mostly replaced notes by now
            self._clear()
        self._state = None, None  # if anything below fails, the next call starts again from nothing
        for path, group in list(self._groups.items()):
            if catalog.notes.get(path) is not self._notes[group]:
                self._notes[group], self._priors.values[group] = None, 0
                del self._groups[path]
        new = [catalog.notes[path] for path in sorted(catalog.notes.keys() - self._groups.keys())]
        self._groups |= {note.path: group for group, note in enumerate(new, len(self._notes))}
        self._notes += new
        self._priors.extend([self._prior(note) for note in new])
        self._raw.extend([layout.holds("raw", note.path) for note in new])
        groups = [self._groups[note.path] for note in new for _ in note.chunks]
        slots = range(len(self._chunks), len(self._chunks) + len(groups))
        self._index.add(slots, [text for note in new for text in _fields(note)], days=[0] * len(groups), groups=groups)
        self._chunks += [chunk for note in new for chunk in note.chunks]
        self._views.clear()
        self._state = catalog.revision, layout

    def _prior(self, note: Note) -> float:
        layout = self._catalog.layout
        damping = (STRUCTURAL if layout.is_structural(note) else 1) * (
            ARCHIVED if layout.holds("archive", note.path) else 1
        )
        return damping * layout.searches(note.path)

    def _view(self, include_raw: bool) -> tuple[View, Array]:
        self.catch_up()
        if include_raw not in self._views:
            priors = (self._priors.values * (include_raw | ~self._raw.values)).take(self._index.groups.values)
            self._views[include_raw] = View(self._index, priors > 0), priors
        return self._views[include_raw]

    def search(
        self, text: str, limit: int, *, include_raw: bool = False, wanted: Callable[[Note], bool] | None = None
    ) -> tuple[list[Result], list[str]]:
        """The best passages; or, if no word of `text` is in the vault, words that are spelled alike."""
        view, priors = self._view(include_raw)
        groups, eligible = self._index.groups.values, view.visible
        if wanted:
            eligible = eligible & np.array([bool(note and wanted(note)) for note in self._notes], bool).take(groups)
        if not (query := parse(text)).terms:
            return self._named(text, eligible)[:limit], []
        ranking = rank(self._index, query, view, limit + 20, eligible=eligible, priors=priors)
        direct, earlier = [], Counter[str]()
        for hit in ranking.hits:
            if note := self._notes[groups[hit.id]]:
                direct.append(
                    Result(note, self._chunks[hit.id], hit.score * SAME_NOTE ** earlier[note.path], hit.weak_match)
                )
                earlier[note.path] += 1
        if not direct:
            filtered_out = rank(self._index, query, self._view(True)[0], 1).hits
            return [], [] if filtered_out else ranking.suggestions
        results = _ordered(self._hop(_ordered(direct), eligible, max(limit // 2, 1)))[:limit]
        return [self._with_properties(result, query) for result in results], []

    def _named(self, name: str, eligible: Array) -> list[Result]:
        """For a query of function words alone, such as "To Do": the notes that are called that."""
        found = (self._notes[group] for group in np.unique(self._index.groups.values[eligible]))
        wanted = fold(name)
        return _ordered(
            [Result(note, note.chunks[0], 1) for note in found if note and wanted in map(fold, _names(note))]
        )

    def _with_properties(self, result: Result, query: Query) -> Result:
        """A first passage starts at the frontmatter if that has a word of the query that the passage lacks."""
        note, chunk, lexicon = result.note, result.chunk, self._index.lexicon
        if not note.properties or chunk is not note.chunks[0] or chunk.start > LONGEST_PASSAGE:
            return result

        def matched(text: str) -> set[str]:
            present = {lexicon.ids.get(term) for term, _ in terms(text)}
            return {term for term in query.terms if not present.isdisjoint(lexicon.forms(term, query.language))}

        words = matched(_properties(note))
        if words and words - matched(" ".join((*_names(note), note.text[chunk.start : chunk.end]))):
            return result._replace(chunk=chunk._replace(start=int(note.text.startswith("\ufeff")), line=1))
        return result

    def _hop(self, direct: list[Result], eligible: Array, most: int) -> list[Result]:
        """A neighbour of a good hit brings one passage: its best, or else its first."""
        catalog, lent = self._catalog, dict[str, float]()
        for source in direct[:HOP_FROM]:
            neighbours = catalog.outgoing[source.note.path] | catalog.incoming[source.note.path]
            share = source.score * HOP / max(len(neighbours) / HUB, 1) ** 0.5
            for path in neighbours & self._groups.keys():
                lent[path] = max(lent.get(path, 0), share * self._priors.values[self._groups[path]])
        best = {result.note.path: result for result in reversed(direct)}
        results = list(direct)
        for path in sorted(lent, key=lambda path: (-lent[path], path)):
            if path in best:
                results[results.index(best[path])] = best[path]._replace(score=max(best[path].score, lent[path]))
            elif most and eligible[self._index.groups.values.searchsorted(self._groups[path])]:
                note, most = catalog.notes[path], most - 1
                results.append(Result(note, note.chunks[0], lent[path], via_graph=True))
        return results

    def words_shared(self, text: str, note: Note) -> float:
        """The most words of `text` that one of the note's passages has, if it is among the best."""
        shared = overlap(self._index, parse(text), self._view(False)[0])
        if shared is None:
            return 0
        own = self._index.groups.values[shared.ids] == self._groups[note.path]
        return float(shared.words[own].max(initial=0))


def _ordered(results: list[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (-round(result.score, 4), result.note.path, result.chunk.start))


def _names(note: Note) -> list[str]:
    return list(dict.fromkeys((stem(note.path), note.title, *note.aliases)))


def _properties(note: Note) -> str:
    return " ".join(texts_in([value for key, value in note.properties.items() if key.lower() not in _NAMED_ELSEWHERE]))


def _fields(note: Note) -> list[str]:
    """The texts of `FIELDS`, for each chunk in turn."""
    names, properties = " ".join(_names(note))[:1000], _properties(note)
    texts = []
    for chunk in note.chunks:
        prose, code, position = [properties], [], chunk.prose
        for start, end in note.code[max(bisect_left(note.code, (position, 0)) - 1, 0) :]:
            if start >= chunk.end:
                break
            if end > position:
                prose.append(note.text[position:start])
                position, start = min(end, chunk.end), max(start, position)
                code.append(note.text[start:position])
        prose.append(note.text[position : chunk.end])
        texts += [names, chunk.trail[:1000], " ".join(note.tags), " ".join(prose), " ".join(code)]
        properties = ""
    return texts
