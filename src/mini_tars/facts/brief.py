"""Choosing the facts to show unasked: those for a session's brief, and for a file that an assistant has just read."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common import globs
from mini_tars.common.text import fold
from mini_tars.models import MEMORIES, RULES, Fact, ImportRecord, Labels, Scope, kind_key, read_list, read_meta

if TYPE_CHECKING:
    from mini_tars.store import Standing, Store

FOR_A_FILE = 3
LONGEST_SHOWN = 300  # characters of a fact
ESSENTIAL, PREFERENCE, NOTABLE, ORDINARY, IMPORTED = range(5)


class Reader(NamedTuple):
    """The assistant that is to be told: what it has read by itself, and where it works."""

    has_loaded: Callable[[str], bool] = lambda _name: False  # a rule file, by the name that it was imported under
    has_memories: bool = False  # those of Claude Code's memory folder
    paths: Sequence[str] = ()


ANYONE = Reader()


class Foremost(NamedTuple):
    """The candidates for a brief."""

    facts: list[Fact]  # by rank, then newest first; imported rules from the top of their files
    total: int  # of the current facts that the reader does not have


class Offerable(NamedTuple):
    """The ids of the current facts, by whether a reader may be offered them now."""

    ids: set[int]
    withheld: set[int]


class _Origin(NamedTuple):
    """What a fact's record says about its place in a brief."""

    rank: int
    source: object
    file: str  # that it was imported from, or ""


def rank(fact: Fact) -> int:
    return _rank(fact.labels, fact.source)


def _rank(labels: Labels, source: object) -> int:
    if labels.importance == 3:
        return ESSENTIAL
    if source == RULES:
        return IMPORTED
    return PREFERENCE if kind_key(labels.kind) == "preference" else NOTABLE if labels.importance == 2 else ORDINARY


def _origin_in(meta: str | None) -> _Origin:
    return _origin_of(Labels.from_json(meta), read_meta(meta))


def _origin_of(labels: Labels, record: Mapping[str, object] | None) -> _Origin:
    source, file = map((record or {}).get, ("source", "file"))
    return _Origin(_rank(labels, source), source, file if isinstance(file, str) else "")


class Selection:
    """The current facts in a scope, as one reader should get them."""

    def __init__(
        self,
        store: "Store",
        scope: Scope,
        today: date,
        reader: Reader,
        moves: Callable[[Iterable[str]], dict[str, str]],
    ) -> None:
        self._moves = moves
        self._store, self._scope, self._today, self._reader = store, scope, today, reader
        self._origin, self._has_loaded = cache(_origin_in), cache(reader.has_loaded)

    def foremost(self, size: int) -> Foremost:
        """Return enough of the project's facts to fill `size` characters, and as many of those for every project."""
        with self._store.reading():
            unknown = [each for each in self._store.standings(self._scope, self._today) if not self._is_loaded(each)]
            chosen, room = [], {True: size, False: size}
            for each in sorted((each for each in unknown if not self._waits(each)), key=self._place):
                if room[each.is_general] > 0:
                    chosen.append(each.id)
                    room[each.is_general] -= min(each.length, LONGEST_SHOWN)
            return Foremost(self._store.several(chosen), len(unknown))

    def offerable(self) -> Offerable:
        with self._store.reading():
            standings = self._store.standings(self._scope, self._today)
            withheld = {each.id for each in standings if self._is_loaded(each) or self._waits(each)}
        return Offerable({each.id for each in standings} - withheld, withheld)

    def citing(self, offered: Collection[int], briefed: Collection[int]) -> list[Fact]:
        """Return the first few facts that cite the reader's files: unseen, then essential, then those that name one."""
        paths, files = self._reader.paths, defaultdict[int, tuple[str, ...]](tuple)
        with self._store.reading():
            listed = self._store.listed("files", self._scope, self._today)
        moves = self._moves({pattern for _, pattern in listed})  # which may wait for git, so with the file unlocked
        for fact_id, pattern in listed:
            files[fact_id] += (moves.get(pattern, pattern),)
        with self._store.reading():
            is_cited = cache(self._is_at_work_in)
            ids = {fact_id for fact_id, patterns in files.items() if is_cited(patterns)}.difference(offered)
            facts = self.not_loaded(list(filter(None, map(self._store.find, sorted(ids, reverse=True)))))
        facts.sort(key=lambda it: (it.id in briefed, it.importance < 3, set(paths).isdisjoint(it.files), rank(it)))
        return facts[:FOR_A_FILE]

    def not_loaded(self, facts: Sequence[Fact]) -> list[Fact]:
        return [fact for fact in facts if not self._has(fact.uid, _origin_of(fact.labels, fact.meta))]

    def _is_loaded(self, standing: "Standing") -> bool:
        return self._has(standing.uid, self._origin(standing.meta))

    def _has(self, uid: str, origin: _Origin) -> bool:
        """Tell whether the reader has a fact from a file. A rule that two files hold names only the first of them."""
        if origin.source == MEMORIES and origin.file:  # with no file, Claude Code saved it through `remember`
            return self._reader.has_memories
        return uid in self._loaded_uids or (origin.source == RULES and self._has_loaded(origin.file))

    def _waits(self, standing: "Standing") -> bool:
        """Tell whether an imported rule has a scope that the work is not in. A path in its text is no scope."""
        if not standing.files or (origin := self._origin(standing.meta)).source != RULES:
            return False
        files = tuple(read_list(standing.files))
        has_scope = any(
            globs.is_glob(path) or path not in standing.text or origin.file.startswith(f"{path}/") for path in files
        )
        return has_scope and not self._is_at_work_in(files)

    def _is_at_work_in(self, patterns: tuple[str, ...]) -> bool:
        return any(globs.cite(patterns, path) for path in self._reader.paths)

    def _place(self, standing: "Standing") -> tuple[int, ...]:
        origin = self._origin(standing.meta)
        if origin.rank != IMPORTED:
            return (origin.rank,)
        return IMPORTED, "/" in origin.file, self._positions.get(standing.uid, standing.id), standing.id

    @cached_property
    def _records(self) -> list[ImportRecord]:
        return [each for each in self._store.imports() if self._scope is None or fold(each.project) in self._scope]

    @cached_property
    def _loaded_uids(self) -> set[str]:
        return {entry.uid for record in self._records if self._has_loaded(record.name) for entry in record.entries}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {entry.uid: at for record in self._records for at, entry in enumerate(record.entries)}
