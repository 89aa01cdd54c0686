"""Which facts an assistant is shown unasked, given what it has loaded by itself and where it works."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from mini_tars.common import globs
from mini_tars.facts.shelf import Outline, rank_of
from mini_tars.models import MEMORIES, RULES, Fact
from mini_tars.service import Service

FOR_A_FILE = 3
LONGEST_SHOWN = 300  # characters of a fact
_BAR_FOR_OUTPUT = 1.35  # any output is full of the project's tools and folders, so it must share more than a prompt
_MOST_FOR_OUTPUT = 2


class Reader(NamedTuple):
    """The assistant that is to be told: what it has read by itself, and where it works."""

    has_loaded: Callable[[str], bool] = lambda _name: False  # a rule file, by the name that it was imported under
    has_memories: bool = False  # those of Claude Code's memory folder
    paths: Sequence[str] = ()


class Candidates(NamedTuple):
    """The facts that a brief is made from. They are not yet checked against their files."""

    facts: list[Fact]  # by rank, then newest first; imported rules from the top of their files
    total: int  # of the current facts that the reader does not have


def rank(fact: Fact) -> int:
    return rank_of(fact.labels, fact.source)


class Chooser:
    """The current facts of a service's project, as one reader should get them."""

    def __init__(self, service: Service, reader: Reader) -> None:
        self._service, self._reader = service, reader
        self._shelf = service.shelf()

    def is_empty(self) -> bool:
        return not self._shelf.outlines

    def for_brief(self, size: int) -> Candidates:
        """Return enough of the project's facts to fill `size` characters, and as many of those for every project."""
        withheld = self._withheld
        room = {True: size, False: size}  # by whether a fact is for every project
        chosen = []
        for outline in self._shelf.by_rank:
            if room[outline.is_general] > 0 and outline.id not in withheld:
                chosen.append(outline.id)
                room[outline.is_general] -= min(outline.length, LONGEST_SHOWN)
        return Candidates(self._service.facts_by_id(chosen), len(self._shelf.outlines) - len(self._loaded))

    def for_prompt(self, prompt: str, shown: Collection[int], habitual: Collection[str]) -> list[Fact]:
        hidden = self._withheld.union(shown)
        if not self._has_any_beyond(hidden):
            return []
        return self._service.recall(prompt, hidden, habitual)

    def for_output(self, output: str) -> list[Fact]:
        if not self._has_any_beyond(self._withheld):
            return []
        return self._service.recall(output, self._withheld, bar=_BAR_FOR_OUTPUT)[:_MOST_FOR_OUTPUT]

    def for_files(self, offered: Collection[int], briefed: Collection[int]) -> list[Fact]:
        """Return the first few facts that cite the reader's files: unseen, then essential, then those that name one."""
        citations = self._shelf.citations
        moves = self._service.moves({path for paths in citations for path in paths})
        ids: set[int] = set()
        for paths, citing in citations.items():
            if self._is_at_work_in([moves.get(path, path) for path in paths]):
                ids.update(citing)
        ids.difference_update(offered)
        if not ids:
            return []

        def place(fact: Fact) -> tuple[int, ...]:
            names_the_file = not set(self._reader.paths).isdisjoint(fact.files)
            return fact.id in briefed, fact.importance < 3, not names_the_file, rank(fact), -fact.id

        facts = sorted(self._service.facts_by_id(ids - self._loaded), key=place)
        return list(map(self._service.served, facts[:FOR_A_FILE]))

    def for_command(self, matches: Callable[[str], bool]) -> list[Fact]:
        """Return the facts, newest first, that have a pattern in `avoid` which `matches`."""
        ids = {fact_id for pattern, ids in self._shelf.avoided.items() if matches(pattern) for fact_id in ids}
        return list(map(self._service.served, self._service.facts_by_id(sorted(ids, reverse=True))))

    def _has_any_beyond(self, hidden: set[int]) -> bool:
        """Tell whether there is anything to search. If not, as in most repositories, no index is built."""
        return any(fact_id not in hidden for fact_id in self._shelf.outlines)

    @cached_property
    def _withheld(self) -> set[int]:
        return self._loaded | {outline.id for outline in self._shelf.from_files if self._waits(outline)}

    @cached_property
    def _loaded(self) -> set[int]:
        """The facts that the reader has from a file. A rule that two files hold names only the first of them."""
        has_loaded = cache(self._reader.has_loaded)
        records = [record for record in self._shelf.imports if has_loaded(record.name)]
        in_loaded_files = {entry.uid for record in records for entry in record.entries}

        def is_loaded(outline: Outline) -> bool:
            if outline.source == MEMORIES and outline.file:  # with no file, Claude Code saved it through `remember`
                return self._reader.has_memories
            return outline.uid in in_loaded_files or (outline.source == RULES and has_loaded(outline.file))

        return {outline.id for outline in self._shelf.from_files if is_loaded(outline)}

    def _waits(self, outline: Outline) -> bool:
        """Tell whether an imported rule has a scope that the work is not in. A path in its text is no scope."""
        if outline.source != RULES:
            return False

        def is_a_scope(path: str) -> bool:
            return globs.is_glob(path) or path not in outline.text or outline.file.startswith(f"{path}/")

        return any(map(is_a_scope, outline.files)) and not self._is_at_work_in(outline.files)

    def _is_at_work_in(self, patterns: Collection[str]) -> bool:
        return any(globs.cite(patterns, path) for path in self._reader.paths)
