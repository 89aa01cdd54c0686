"""Searching notes: ranking their passages with the facts' engine, then by day and by links."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from mini_tars.common.text import fold, nfc
from mini_tars.search.collection import Match, Only, Query, split_period
from mini_tars.vault.notes.chunks import LONGEST_PASSAGE, Chunk
from mini_tars.vault.notes.moment import ISO_DAY
from mini_tars.vault.notes.note import Note, original_of, stem
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.indexing import NoteIndex, names_of, property_text, shelves

# A score is multiplied by this for each better passage of the same note, so that one note does not
# fill the answer.
SAME_NOTE = 0.7
PASSAGES_OF_A_DAY = 3  # taken from each note of a day that the query names
HOP = 0.4  # the share of a hit's score that a linked note gets
HOP_FROM = 8  # how many of the best direct hits pass on a share
HUB = 10  # links; a note with more passes on less

_SPARE_MATCHES = 20  # ranked beyond the limit, since their order still changes
_MOST_DAYS = 400  # how many days' notes are looked for, from the latest

_PathTest = Callable[[str], bool]


class Result(NamedTuple):
    """A passage that a search found."""

    note: Note
    chunk: Chunk
    score: float
    weak: bool = True
    via_graph: bool = False

    @property
    def passage(self) -> tuple[Note, Chunk]:
        return self.note, self.chunk

    @property
    def text(self) -> str:
        return self.note.text[self.chunk.start : self.chunk.end]


class Finder(NoteIndex):
    """The search over a vault's index of passages. Use it inside `catalog.current()`.

    A search updates the index, ranks the passages, puts the notes of a named day first, adds the
    notes linked with the best hits, and last chooses which part of each note to show.
    """

    def search(
        self,
        text: str,
        limit: int,
        *,
        include_raw: bool = False,
        wanted: Callable[[Note], bool] | None = None,
        keywords: Sequence[str] = (),
        today: date | None = None,
    ) -> tuple[list[Result], list[str]]:
        """Return the best passages, and suggestions if none is strong.

        The suggestions are words of the vault that are spelled like the query's.
        """
        self.catch_up()

        def is_eligible(path: str) -> bool:
            entry = self._entries[path]
            if not entry.ids or (entry.is_raw and not include_raw):
                return False
            return wanted is None or wanted(entry.note)

        query = self._collection.read(text, keywords=keywords)
        if not query.terms:
            return self._notes_called(text, is_eligible)[:limit], []

        only = None
        if wanted:
            only = Only(groups=frozenset(path for path in self._entries if is_eligible(path)))
        within = shelves(include_raw=include_raw)
        ranking = self._collection.search(query, within, limit + _SPARE_MATCHES, only)
        direct = self._results(ranking.matches)
        if today:
            direct = self._with_days_first(direct, text, today, is_eligible)
        if not direct:
            filtered_out = self._collection.search(query, shelves(include_raw=True), 1).matches
            return [], [] if filtered_out else ranking.suggestions

        most_added = max(limit // 2, 1)
        results = self._with_linked_notes(_ordered(direct), is_eligible, most_added)
        return self._to_show(_ordered(results), query, limit), ranking.suggestions

    def word_counter(self, text: str, keywords: Sequence[str]) -> Callable[[str], int]:
        """Return a function that counts how many words of this query a piece of a note has."""
        query = self._collection.read(text, keywords=keywords)
        return lambda piece: len(self._collection.terms_matched(query, piece))

    def words_shared(self, text: str, note: Note) -> float:
        """Return the most words of `text` that one of the note's passages has.

        Only the passages that are among the best matches count.
        """
        self.catch_up()
        query = self._collection.read(text)
        shared = self._collection.words_shared(query, shelves(include_raw=False))
        in_this_note = [
            words
            for passage_id, words in shared.items()
            if passage_id in self._entries[note.path].ids
        ]
        return max(in_this_note, default=0)

    def _notes_called(self, name: str, is_eligible: _PathTest) -> list[Result]:
        """Return the opening of each note that is called `name`.

        This serves a query of function words alone, such as "To Do".
        """
        wanted = fold(name)
        results = []
        for path, entry in self._entries.items():
            note = entry.note
            if is_eligible(path) and wanted in map(fold, names_of(note)):
                results.append(Result(note, note.chunks[0], score=1, weak=False))
        return _ordered(results)

    def _results(self, matches: Iterable[Match]) -> list[Result]:
        """Turn matches, which come best first, into results.

        Each further passage of the same note scores less.
        """
        results = []
        better_passages: Counter[str] = Counter()  # by path
        for match in matches:
            note, chunk = self._passages[match.id]
            score = match.score * SAME_NOTE ** better_passages[note.path]
            results.append(Result(note, chunk, score, match.weak))
            better_passages[note.path] += 1
        return results

    def _with_days_first(
        self, direct: list[Result], text: str, today: date, is_eligible: _PathTest
    ) -> list[Result]:
        """Put first the notes of a day that `text` names.

        They must answer the rest of the text, unless the rest asks nothing.
        """
        rest, _, periods = split_period(text, today)
        if not periods:
            return direct
        paths = [path for path in _notes_of_days(self._catalog, periods) if is_eligible(path)]
        if not paths:
            return direct

        of_the_days = self._answers_among(paths, self._collection.read(rest))
        best_score = max((result.score for result in direct), default=0)
        raised = [result._replace(score=best_score + result.score) for result in of_the_days]
        raised_passages = {result.passage for result in raised}
        return raised + [result for result in direct if result.passage not in raised_passages]

    def _answers_among(self, paths: list[str], query: Query) -> list[Result]:
        """Return these notes' strong matches, or their first passages if the query asks nothing."""
        # One that asks nothing has only everyday words, as in "what did I do yesterday".
        asks_something = any(query.weights[word] >= 1 for word in query.words)
        if asks_something:
            only = Only(groups=frozenset(paths))
            ranking = self._collection.search(query, shelves(include_raw=True), HOP_FROM, only)
            return self._results(match for match in ranking.matches if not match.weak)

        results: list[Result] = []
        for path in paths:
            for passage_id in self._entries[path].ids[:PASSAGES_OF_A_DAY]:
                note, chunk = self._passages[passage_id]
                rank = len(results) + 1
                results.append(Result(note, chunk, score=1 / rank, weak=False))
        return results

    def _with_linked_notes(
        self, direct: list[Result], is_eligible: _PathTest, most_added: int
    ) -> list[Result]:
        """Lend part of each good hit's score to its linked notes.

        A note that is among the hits gets it for its best passage. Any other brings its first.
        """
        lent = self._lent_scores(direct[:HOP_FROM])
        best_at: dict[str, int] = {}  # where each note's best passage is among the hits
        for index, result in enumerate(direct):
            best_at.setdefault(result.note.path, index)

        results = list(direct)
        added: list[Result] = []
        for path in sorted(lent, key=lambda path: (-lent[path], path)):
            if path in best_at:
                best = direct[best_at[path]]
                results[best_at[path]] = best._replace(score=max(best.score, lent[path]))
            elif len(added) < most_added and is_eligible(path):
                note = self._catalog.notes[path]
                added.append(Result(note, note.chunks[0], lent[path], via_graph=True))
        return results + added

    def _lent_scores(self, hits: list[Result]) -> dict[str, float]:
        """Return, by path, the highest score that each note gets from a hit linked with it."""
        lent: dict[str, float] = {}
        for hit in hits:
            neighbours = self._catalog.graph.neighbours(hit.note.path)
            crowding = max(len(neighbours) / HUB, 1) ** 0.5
            share = hit.score * HOP / crowding
            for path in neighbours & self._entries.keys():
                lent[path] = max(lent.get(path, 0), share * self._entries[path].prior)
        return lent

    def _to_show(self, results: list[Result], query: Query, limit: int) -> list[Result]:
        """Return up to `limit` distinct passages, each as the part of its note to show."""
        by_passage: dict[tuple[Note, Chunk], Result] = {}
        for result in results:
            if len(by_passage) >= limit:
                break
            shown = self._opening_if_named(result, query)
            by_passage.setdefault(shown.passage, shown)
        return [self._with_properties(result, query) for result in by_passage.values()]

    def _opening_if_named(self, result: Result, query: Query) -> Result:
        """Return the note's first passage, if the result matched by its name or tags alone."""
        note = result.note
        opening = note.chunks[0]
        if result.chunk is opening:
            return result
        labels = " ".join([*names_of(note), *note.tags])
        if not self._collection.terms_matched(query, labels):
            return result
        if self._collection.terms_matched(query, f"{result.chunk.trail} {result.text}"):
            return result
        return result._replace(chunk=opening)

    def _with_properties(self, result: Result, query: Query) -> Result:
        """Extend a first passage back over the frontmatter, if only that has some query word."""
        note = result.note
        chunk = result.chunk
        has_short_frontmatter = note.properties and chunk.start <= LONGEST_PASSAGE
        if chunk is not note.chunks[0] or not has_short_frontmatter:
            return result
        in_properties = self._collection.terms_matched(query, property_text(note))
        if not in_properties:
            return result
        shown_anyway = " ".join([*names_of(note), result.text])
        if in_properties <= self._collection.terms_matched(query, shown_anyway):
            return result
        return result._replace(chunk=chunk._replace(start=0, line=1))


def _ordered(results: list[Result]) -> list[Result]:
    """Return the results best first, with a conflict copy always below its original."""
    best_scores: dict[str, float] = {}
    for result in results:
        path = nfc(result.note.path)
        best_scores[path] = max(result.score, best_scores.get(path, result.score))

    def capped(result: Result) -> Result:
        original = original_of(result.note.path)
        if original is None or original not in best_scores:
            return result
        return result._replace(score=min(result.score, best_scores[original] * SAME_NOTE))

    return sorted(
        map(capped, results),
        key=lambda result: (-round(result.score, 4), result.note.path, result.chunk.start),
    )


def _notes_of_days(catalog: Catalog, periods: Sequence[tuple[date, date]]) -> list[str]:
    """Return the paths of the notes of these days.

    First come the daily notes, latest first, and then notes with such a day in their name or as
    their date.
    """
    days = _latest_days(periods)
    paths = []
    for day in days:
        daily_path = catalog.layout.daily_path(datetime.combine(day, time()))
        if daily_path and daily_path in catalog.notes:
            paths.append(daily_path)
    iso_days = {day.isoformat() for day in days}
    paths += sorted(
        path
        for path, note in catalog.notes.items()
        if _day_of(note) in iso_days and not original_of(path)
    )
    return list(dict.fromkeys(paths))


def _latest_days(periods: Sequence[tuple[date, date]]) -> list[date]:
    days: set[date] = set()
    for first, last in periods:
        count = min((last - first).days + 1, _MOST_DAYS)
        days.update(last - timedelta(back) for back in range(count))
    return sorted(days, reverse=True)[:_MOST_DAYS]


def _day_of(note: Note) -> str | None:
    """Return the day in a note's name, or else the one that its date starts with."""
    in_name = ISO_DAY.search(stem(note.path))
    if in_name:
        return in_name[0]
    in_date = ISO_DAY.match(note.value("date", "data", "created", "criado"))
    return in_date[0] if in_date else None
