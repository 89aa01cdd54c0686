"""Which facts an assistant is shown unasked, given what it has loaded by itself and where it works."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, takewhile
from typing import NamedTuple

from mini_tars.common import globs
from mini_tars.facts.shelf import ESSENTIAL, Outline
from mini_tars.models import RULES, Fact
from mini_tars.service import Service

LONGEST_SHOWN = 600  # characters of a fact
_MOST_FOR_A_TASK = 100
# any output is full of the project's tools and folders, so it must share more than a prompt
_BAR_FOR_OUTPUT = 1.47
_MOST_FOR_OUTPUT = 2


class Reader(NamedTuple):
    """The assistant that is to be told: what it has read by itself, and where it works."""

    # a rule file, by the name that it was imported under
    has_loaded: Callable[[str], bool] = lambda _name: False
    paths: Sequence[str] = ()


class Candidates(NamedTuple):
    """The facts that a brief is made from, in order.

    They are not yet checked against their files.
    """

    standing: list[Fact]
    others: list[Fact]
    may_all_fit: bool
    total: int  # of the current facts that the reader does not have


class Chooser:
    """The current facts of a service's project, as one reader should get them."""

    def __init__(self, service: Service, reader: Reader) -> None:
        self._service, self._reader = service, reader
        self._shelf = service.offers.shelf()

    def is_empty(self) -> bool:
        return not self._shelf.outlines

    def for_brief(self, size: int, first: Sequence[int] = ()) -> Candidates:
        """Return enough facts to fill `size` characters: the standing rules, then those named
        `first`, then by rank.
        """
        outlines = self._shelf.outlines
        rules = takewhile(lambda outline: outline.is_a_standing_rule, self._shelf.by_rank)
        wanted = (outlines[fact_id] for fact_id in first if fact_id in outlines)
        chosen = self._filling(size, chain(rules, wanted, self._shelf.by_rank), self._withheld)
        facts = self._service.reads.by_id(chosen)
        return Candidates(
            standing=[fact for fact in facts if outlines[fact.id].is_a_standing_rule],
            others=[fact for fact in facts if not outlines[fact.id].is_a_standing_rule],
            may_all_fit=len(chosen) + len(self._withheld) == len(outlines),
            total=len(outlines) - len(self._loaded),
        )

    def for_task(self, prompt: str, shown: Collection[int], size: int) -> list[Fact]:
        """Return enough facts to fill `size` characters: those that match a task best, then the
        others by rank.
        """
        outlines, hidden = self._shelf.outlines, self._withheld.union(shown)
        best = (
            self._service.offers.ids_for_task(prompt, hidden, _MOST_FOR_A_TASK)
            if self._has_any_beyond(hidden)
            else []
        )
        matching = (outlines[fact_id] for fact_id in best if fact_id in outlines)
        return self._service.reads.by_id(
            self._filling(size, chain(matching, self._shelf.by_rank), hidden)
        )

    def _filling(
        self, size: int, outlines: Iterable[Outline], hidden: Collection[int]
    ) -> list[int]:
        """Return the first ids, until their texts alone are longer than `size`."""
        chosen: dict[int, None] = {}
        for outline in outlines:
            if size < 0:
                break
            if outline.id not in hidden and outline.id not in chosen:
                chosen[outline.id] = None
                size -= min(outline.length, LONGEST_SHOWN)
        return list(chosen)

    def for_prompt(
        self, prompt: str, shown: Collection[int], habitual: Collection[str]
    ) -> list[Fact]:
        hidden = self._withheld.union(shown)
        if not self._has_any_beyond(hidden):
            return []
        return self._service.offers.for_prompt(prompt, hidden, habitual)

    def for_output(self, output: str) -> list[Fact]:
        if not self._has_any_beyond(self._withheld):
            return []
        return self._service.offers.for_prompt(output, self._withheld, bar=_BAR_FOR_OUTPUT)[
            :_MOST_FOR_OUTPUT
        ]

    def for_text(self, text: str, shown: Collection[int], most: int) -> list[Fact]:
        """Return the facts that the text of an edit or a file is clearly about."""
        hidden = self._withheld.union(shown)
        if not self._has_any_beyond(hidden):
            return []
        return self._service.reads.by_id(self._service.offers.ids_for_code(text, hidden, most))

    def for_files(
        self, offered: Collection[int], briefed: Collection[int], most: int
    ) -> list[Fact]:
        """Return the first facts that cite the reader's files: unseen, then essential, then those
        that name one.
        """
        citations = self._shelf.citations
        moves = self._service.offers.new_paths({path for paths in citations for path in paths})
        citing = []
        for paths, ids in citations.items():
            if self._is_at_work_in([moves.get(path, path) for path in paths]):
                citing += [self._shelf.outlines[fact_id] for fact_id in ids]
        hidden = self._loaded.union(offered)
        citing = [
            each
            for each in citing
            if each.id not in hidden and not self._only_names_a_folder(each, moves)
        ]

        def place(outline: Outline) -> tuple[int, ...]:
            names_the_file = not set(self._reader.paths).isdisjoint(outline.files)
            return (
                outline.id in briefed,
                outline.rank > ESSENTIAL,
                not names_the_file,
                outline.rank,
                -outline.id,
            )

        return self._service.reads.by_id(outline.id for outline in sorted(citing, key=place)[:most])

    def _only_names_a_folder(self, outline: Outline, moves: Mapping[str, str]) -> bool:
        """Tell whether all that ties a fact to the reader's files is a folder above them, which its
        text mentions.
        """
        others = []
        for path in outline.files:
            now = moves.get(path, path)
            if now in self._reader.paths or _is_a_scope(path, outline):
                others.append(now)
        return not self._is_at_work_in(others)

    def are_all_among(self, ids: Collection[int]) -> bool:
        """Tell whether these are all the facts that the reader may be offered."""
        return not self._has_any_beyond(self._withheld.union(ids))

    def _has_any_beyond(self, hidden: set[int]) -> bool:
        """Tell whether there is anything to search.

        If not, as in most repositories, no index is built.
        """
        return any(fact_id not in hidden for fact_id in self._shelf.outlines)

    @cached_property
    def _withheld(self) -> set[int]:
        return self._loaded | {
            outline.id for outline in self._shelf.from_files if self._waits(outline)
        }

    @cached_property
    def _loaded(self) -> set[int]:
        """The facts that the reader has from a file.

        A rule that two files hold names only the first of them.
        """
        has_loaded = cache(self._reader.has_loaded)
        records = [record for record in self._shelf.imports if has_loaded(record.name)]
        in_loaded_files = {entry.uid for record in records for entry in record.entries}

        def is_loaded(outline: Outline) -> bool:
            return outline.uid in in_loaded_files or (
                outline.source == RULES and has_loaded(outline.file)
            )

        return {outline.id for outline in self._shelf.from_files if is_loaded(outline)}

    def _waits(self, outline: Outline) -> bool:
        """Tell whether an imported rule has a scope that the work is not in.

        A path in its text is no scope.
        """
        has_scope = outline.source == RULES and any(
            _is_a_scope(path, outline) for path in outline.files
        )
        return has_scope and not self._is_at_work_in(outline.files)

    def _is_at_work_in(self, patterns: Collection[str]) -> bool:
        return any(globs.cite(patterns, path) for path in self._reader.paths)


def _is_a_scope(path: str, outline: Outline) -> bool:
    """Tell whether a fact was given a path as what it is about, and does not merely mention it."""
    as_mentioned = path if "/" in path or "." in path or not path.islower() else f"{path}/"
    return (
        globs.is_glob(path)
        or as_mentioned not in outline.text
        or outline.file.startswith(f"{path}/")
    )
