"""Searching notes: ranking passages with the facts' engine, a named day's notes first, then one hop
along the links.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from mini_tars.common.text import fold, nfc
from mini_tars.search.collection import Match, Only, Query, split_period
from mini_tars.vault.notes.chunks import LONGEST_PASSAGE, Chunk
from mini_tars.vault.notes.note import Note, original_of, stem
from mini_tars.vault.notes.templates import ISO_DAY
from mini_tars.vault.reading import indexing
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.indexing import NoteIndex, shelves

# for each better passage of the same note, so that one note does not fill the answer
SAME_NOTE = 0.7
PASSAGES_OF_A_DAY = 3  # taken from each note of a day that the query names
HOP = 0.4  # the share of a hit's score that a linked note gets
HOP_FROM = 8  # how many of the best direct hits pass on a share
HUB = 10  # links; a note with more passes on less


class Result(NamedTuple):
    note: Note
    chunk: Chunk
    score: float
    weak: bool = True
    via_graph: bool = False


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
        """Return the best passages and, if none is strong, words of the vault that are spelled like
        the query's.
        """
        self.catch_up()

        def eligible(path: str) -> bool:
            held = self._notes[path]
            return (
                bool(held.ids)
                and (include_raw or not held.raw)
                and (wanted is None or wanted(held.note))
            )

        if not (query := self._collection.read(text, keywords=keywords)).terms:
            return self._named(text, eligible)[:limit], []
        only = (
            Only(groups=frozenset(path for path in self._notes if eligible(path)))
            if wanted
            else None
        )
        ranking = self._collection.search(query, shelves(include_raw), limit + 20, only)
        direct = self._results(ranking.matches)
        if today:
            direct = self._with_days_first(direct, text, today, eligible)
        if not direct:
            filtered_out = self._collection.search(query, shelves(include_raw=True), 1).matches
            return [], [] if filtered_out else ranking.suggestions
        shown: dict[tuple[Note, Chunk], Result] = {}
        for result in _ordered(self._hop(_ordered(direct), eligible, max(limit // 2, 1))):
            if len(shown) < limit:
                passage = self._opening_if_named(result, query)
                shown.setdefault((passage.note, passage.chunk), passage)
        return [
            self._with_properties(result, query) for result in shown.values()
        ], ranking.suggestions

    def _results(self, matches: Iterable[Match]) -> list[Result]:
        """Turn matches, which come best first, into results.

        Each further passage of the same note scores less.
        """
        found, earlier = [], Counter[str]()
        for match in matches:
            note, chunk = self._passages[match.id]
            found.append(
                Result(note, chunk, match.score * SAME_NOTE ** earlier[note.path], match.weak)
            )
            earlier[note.path] += 1
        return found

    def _opening_if_named(self, result: Result, query: Query) -> Result:
        """Return the note's first passage in place of a result that matched by the note's name or
        tags alone.
        """
        note, chunk, matched = result.note, result.chunk, self._collection.terms_matched
        if chunk is note.chunks[0] or not matched(
            query, " ".join((*indexing.names_of(note), *note.tags))
        ):
            return result
        has_its_own = matched(query, f"{chunk.trail} {note.text[chunk.start : chunk.end]}")
        return result if has_its_own else result._replace(chunk=note.chunks[0])

    def _with_days_first(
        self, direct: list[Result], text: str, today: date, eligible: Callable[[str], bool]
    ) -> list[Result]:
        """Put first the notes of a day that `text` names, if they answer the rest of it or the rest
        asks nothing.
        """
        rest, _, spans = split_period(text, today)
        if not (
            paths := list(filter(eligible, _notes_of_days(self._catalog, spans))) if spans else []
        ):
            return direct
        query = self._collection.read(rest)
        if any(query.weights[at] >= 1 for at in query.words):
            only = Only(groups=frozenset(paths))
            matches = self._collection.search(
                query, shelves(include_raw=True), HOP_FROM, only
            ).matches
            raised = self._results(match for match in matches if not match.weak)
        else:  # only everyday words, as in "what did I do yesterday"
            passages = (
                self._passages[each]
                for path in paths
                for each in self._notes[path].ids[:PASSAGES_OF_A_DAY]
            )
            raised = [
                Result(*passage, 1 / place, weak=False) for place, passage in enumerate(passages, 1)
            ]
        best, shown = (
            max((result.score for result in direct), default=0),
            {result[:2] for result in raised},
        )
        others = [result for result in direct if result[:2] not in shown]
        return [result._replace(score=best + result.score) for result in raised] + others

    def word_counter(self, text: str, keywords: Sequence[str]) -> Callable[[str], int]:
        """Return a function that counts how many words of this query a piece of a note has."""
        query = self._collection.read(text, keywords=keywords)
        return lambda piece: len(self._collection.terms_matched(query, piece))

    def _named(self, name: str, eligible: Callable[[str], bool]) -> list[Result]:
        """Return the notes that are called `name`.

        This serves a query of function words alone, such as "To Do".
        """
        found = (self._notes[path].note for path in filter(eligible, self._notes))
        wanted = fold(name)
        return _ordered(
            [
                Result(note, note.chunks[0], 1, weak=False)
                for note in found
                if wanted in map(fold, indexing.names_of(note))
            ]
        )

    def _with_properties(self, result: Result, query: Query) -> Result:
        """Extend a first passage back over the frontmatter, if that has a word of the query that
        the passage lacks.
        """
        note, chunk, matched = result.note, result.chunk, self._collection.terms_matched
        if not note.properties or chunk is not note.chunks[0] or chunk.start > LONGEST_PASSAGE:
            return result
        words = matched(query, indexing.property_text(note))
        if words and words - matched(
            query, " ".join((*indexing.names_of(note), note.text[chunk.start : chunk.end]))
        ):
            return result._replace(chunk=chunk._replace(start=0, line=1))
        return result

    def _hop(
        self, direct: list[Result], eligible: Callable[[str], bool], most: int
    ) -> list[Result]:
        """Lend part of each good hit's score to its linked notes.

        Each brings its best passage, or else its first.
        """
        catalog, lent = self._catalog, dict[str, float]()
        for source in direct[:HOP_FROM]:
            neighbours = catalog.graph.neighbours(source.note.path)
            share = source.score * HOP / max(len(neighbours) / HUB, 1) ** 0.5
            for path in neighbours & self._notes.keys():
                lent[path] = max(lent.get(path, 0), share * self._notes[path].prior)
        best = {result.note.path: result for result in reversed(direct)}
        results = list(direct)
        for path in sorted(lent, key=lambda path: (-lent[path], path)):
            if path in best:
                results[results.index(best[path])] = best[path]._replace(
                    score=max(best[path].score, lent[path])
                )
            elif most and eligible(path):
                note, most = catalog.notes[path], most - 1
                results.append(Result(note, note.chunks[0], lent[path], via_graph=True))
        return results

    def words_shared(self, text: str, note: Note) -> float:
        """Return the most words of `text` that one of the note's passages has, counting only the
        best matches.
        """
        self.catch_up()
        shared = self._collection.words_shared(
            self._collection.read(text), shelves(include_raw=False)
        )
        return max(
            (words for passage, words in shared.items() if passage in self._notes[note.path].ids),
            default=0,
        )


def _ordered(results: list[Result]) -> list[Result]:
    """Return the results best first, with a conflict copy always below its original."""
    best = {
        nfc(result.note.path): result.score
        for result in sorted(results, key=lambda result: result.score)
    }

    def capped(result: Result) -> Result:
        original = best.get(original_of(result.note.path) or "")
        return (
            result
            if original is None
            else result._replace(score=min(result.score, original * SAME_NOTE))
        )

    return sorted(
        map(capped, results),
        key=lambda result: (-round(result.score, 4), result.note.path, result.chunk.start),
    )


_MOST_DAYS = 400  # how many days' notes are looked for, from the latest


def _notes_of_days(catalog: Catalog, spans: Sequence[tuple[date, date]]) -> list[str]:
    """Return the daily notes of these days, latest first, then notes with such a day in their name
    or as a date.
    """
    latest = (
        last - timedelta(back)
        for first, last in spans
        for back in range(min((last - first).days + 1, _MOST_DAYS))
    )
    days = sorted(set(latest), reverse=True)[:_MOST_DAYS]
    daily = (catalog.layout.daily_path(datetime.combine(day, time())) for day in days)
    written = set(map(date.isoformat, days))
    dated = sorted(
        path
        for path, note in catalog.notes.items()
        if _day_of(note) in written and not original_of(path)
    )
    return list(
        dict.fromkeys([*(path for path in daily if path and path in catalog.notes), *dated])
    )


def _day_of(note: Note) -> str | None:
    found = ISO_DAY.search(stem(note.path)) or ISO_DAY.match(
        note.value("date", "data", "created", "criado")
    )
    return found[0] if found else None
