"""Which facts an assistant is shown unasked, given what it has loaded and where it works."""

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
_MOST_FOR_OUTPUT = 2
# Any output is full of the project's tools and folders, so it must share more than a prompt.
_BAR_FOR_OUTPUT = 1.47


class Assistant(NamedTuple):
    """The assistant that is to be told: what it has read by itself, and where it works."""

    has_loaded: Callable[[str], bool]  # a rule file, by the name that it was imported under
    paths: Sequence[str]


class Candidates(NamedTuple):
    """The facts that a brief is made from, in order.

    They are not yet checked against their files.
    """

    standing: list[Fact]
    others: list[Fact]
    may_all_fit: bool
    total: int  # of the current facts that the assistant does not have


class Chooser:
    """The current facts of a service's project, as one assistant should get them."""

    def __init__(self, service: Service, assistant: Assistant) -> None:
        self._service = service
        self._assistant = assistant
        self._shelf = service.offers.shelf()

    def is_empty(self) -> bool:
        return not self._shelf.outlines

    def for_brief(self, size: int, first: Sequence[int] = ()) -> Candidates:
        """Return enough facts to fill `size` characters.

        The standing rules lead, then come those named `first`, and then the others by rank.
        """
        outlines = self._shelf.outlines
        by_rank = self._shelf.by_rank
        rules = takewhile(lambda outline: outline.is_a_standing_rule, by_rank)
        in_order = chain(rules, self._outlines_of(first), by_rank)
        ids = _ids_to_fill(size, in_order, self._withheld)
        facts = self._service.reads.by_id(ids)
        return Candidates(
            standing=[fact for fact in facts if outlines[fact.id].is_a_standing_rule],
            others=[fact for fact in facts if not outlines[fact.id].is_a_standing_rule],
            may_all_fit=len(ids) + len(self._withheld) == len(outlines),
            total=len(outlines) - len(self._loaded),
        )

    def for_task(self, prompt: str, shown: Collection[int], size: int) -> list[Fact]:
        """Return enough facts to fill `size` characters: the best matches, then others by rank."""
        hidden = self._withheld.union(shown)
        best_ids = []
        if self._has_any_beyond(hidden):
            best_ids = self._service.offers.ids_for_task(prompt, hidden, _MOST_FOR_A_TASK)
        in_order = chain(self._outlines_of(best_ids), self._shelf.by_rank)
        return self._service.reads.by_id(_ids_to_fill(size, in_order, hidden))

    def _outlines_of(self, ids: Iterable[int]) -> list[Outline]:
        outlines = self._shelf.outlines
        return [outlines[fact_id] for fact_id in ids if fact_id in outlines]

    def for_prompt(
        self, prompt: str, shown: Collection[int], habitual: Collection[str]
    ) -> list[Fact]:
        """Return the facts that match a prompt, in which the `habitual` words count for nothing."""
        hidden = self._withheld.union(shown)
        if not self._has_any_beyond(hidden):
            return []
        return self._service.offers.for_prompt(prompt, hidden, habitual)

    def for_output(self, output: str) -> list[Fact]:
        """Return the facts that match the output of a failed command."""
        if not self._has_any_beyond(self._withheld):
            return []
        facts = self._service.offers.for_prompt(output, self._withheld, bar=_BAR_FOR_OUTPUT)
        return facts[:_MOST_FOR_OUTPUT]

    def for_text(self, text: str, shown: Collection[int], most: int) -> list[Fact]:
        """Return the facts that the text of an edit or a file is clearly about."""
        hidden = self._withheld.union(shown)
        if not self._has_any_beyond(hidden):
            return []
        ids = self._service.offers.ids_for_code(text, hidden, most)
        return self._service.reads.by_id(ids)

    def for_files(
        self, offered: Collection[int], briefed: Collection[int], most: int
    ) -> list[Fact]:
        """Return the first facts that cite the assistant's files.

        The unseen ones lead, then the essential ones, and then those that name the very file.
        """
        own_paths = set(self._assistant.paths)

        def order(outline: Outline) -> tuple[int, ...]:
            was_seen = outline.id in briefed
            is_minor = outline.rank > ESSENTIAL
            names_no_file = own_paths.isdisjoint(outline.files)
            return was_seen, is_minor, names_no_file, outline.rank, -outline.id

        citing = self._citing_its_files(hidden=self._loaded.union(offered))
        citing.sort(key=order)
        return self._service.reads.by_id(outline.id for outline in citing[:most])

    def _citing_its_files(self, hidden: set[int]) -> list[Outline]:
        """Return the facts that cite the assistant's files, also by a name from before a move."""
        citations = self._shelf.citations
        moves = self._service.offers.new_paths(set(chain.from_iterable(citations)))
        citing = []
        for paths, ids in citations.items():
            current_paths = [moves.get(path, path) for path in paths]
            if not self._is_at_work_in(current_paths):
                continue
            for fact_id in ids:
                outline = self._shelf.outlines[fact_id]
                if fact_id not in hidden and not self._only_mentions_a_folder(outline, moves):
                    citing.append(outline)
        return citing

    def _only_mentions_a_folder(self, outline: Outline, moves: Mapping[str, str]) -> bool:
        """Tell whether a fact's only tie to the files is that it mentions a folder above them."""
        firm_paths = []
        for path in outline.files:
            current_path = moves.get(path, path)
            if current_path in self._assistant.paths or _is_a_scope(path, outline):
                firm_paths.append(current_path)
        return not self._is_at_work_in(firm_paths)

    def are_all_among(self, ids: Collection[int]) -> bool:
        """Tell whether these are all the facts that the assistant may be offered."""
        return not self._has_any_beyond(self._withheld.union(ids))

    def _has_any_beyond(self, hidden: set[int]) -> bool:
        """Tell whether there is anything to search.

        If not, as in most repositories, no index is built.
        """
        return any(fact_id not in hidden for fact_id in self._shelf.outlines)

    @cached_property
    def _withheld(self) -> set[int]:
        """The facts that are not offered: the loaded ones, and rules for other folders."""
        imported = self._shelf.from_files
        return self._loaded | {outline.id for outline in imported if self._is_out_of_scope(outline)}

    @cached_property
    def _loaded(self) -> set[int]:
        """The facts that the assistant has from a file.

        A rule that two files hold names only the first of them, so the imports are asked too.
        """
        has_loaded = cache(self._assistant.has_loaded)
        loaded_uids: set[str] = set()
        for record in self._shelf.imports:
            if has_loaded(record.name):
                loaded_uids.update(entry.uid for entry in record.entries)

        def is_loaded(outline: Outline) -> bool:
            if outline.uid in loaded_uids:
                return True
            return outline.source == RULES and has_loaded(outline.file)

        return {outline.id for outline in self._shelf.from_files if is_loaded(outline)}

    def _is_out_of_scope(self, outline: Outline) -> bool:
        """Tell whether an imported rule has a scope that the work is not in.

        A path in its text is no scope.
        """
        if outline.source != RULES:
            return False
        has_scope = any(_is_a_scope(path, outline) for path in outline.files)
        return has_scope and not self._is_at_work_in(outline.files)

    def _is_at_work_in(self, patterns: Collection[str]) -> bool:
        return any(globs.any_covers(patterns, path) for path in self._assistant.paths)


def _ids_to_fill(size: int, outlines: Iterable[Outline], hidden: Collection[int]) -> list[int]:
    """Return the first ids, each once, until their texts alone are longer than `size`."""
    chosen: dict[int, None] = {}
    for outline in outlines:
        if size < 0:
            break
        if outline.id not in hidden and outline.id not in chosen:
            chosen[outline.id] = None
            size -= min(outline.length, LONGEST_SHOWN)
    return list(chosen)


def _is_a_scope(path: str, outline: Outline) -> bool:
    """Tell whether a fact was given a path as what it is about, and does not merely mention it."""
    if globs.is_glob(path):
        return True
    is_a_plain_word = path.islower() and "/" not in path and "." not in path
    as_mentioned = f"{path}/" if is_a_plain_word else path
    return as_mentioned not in outline.text or outline.file.startswith(f"{path}/")
