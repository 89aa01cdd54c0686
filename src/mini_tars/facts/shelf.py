"""The current facts of some projects at one moment, in outline: enough to choose among them."""

from collections import defaultdict
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common.text import fold
from mini_tars.models import MEMORIES, RULES, ImportRecord, Labels, Scope, kind_key, read_list, read_meta

if TYPE_CHECKING:
    from mini_tars.store import Store

ESSENTIAL, PREFERENCE, NOTABLE, ORDINARY, IMPORTED = range(5)


class Outline(NamedTuple):
    """Enough of a fact to tell whether, and how early, it is shown unasked."""

    id: int
    uid: str
    is_general: bool
    rank: int
    source: object
    file: str  # that it was imported from, or ""
    files: tuple[str, ...]
    length: int
    text: str  # only if it cites files


def rank_of(labels: Labels, source: object) -> int:
    if labels.importance == 3:
        return ESSENTIAL
    if source == RULES:
        return IMPORTED
    if kind_key(labels.kind) == "preference":
        return PREFERENCE
    return NOTABLE if labels.importance == 2 else ORDINARY


class Shelf:
    """Each part is read when it is first asked for. `Warm` makes a new shelf whenever a fact or the day changes."""

    def __init__(self, store: "Store", scope: Scope, today: date) -> None:
        self._store, self._scope, self._today = store, scope, today

    @cached_property
    def outlines(self) -> dict[int, Outline]:
        """Every fact by its id, newest first."""
        origin_in = cache(_origin_in)  # records repeat a great deal
        outlines = {}
        for fact_id, uid, is_general, meta, files, length, text in self._store.standings(self._scope, self._today):
            cited = read_list(files) if files else ()
            outlines[fact_id] = Outline(fact_id, uid, is_general, *origin_in(meta), cited, length, text)
        return outlines

    @cached_property
    def by_rank(self) -> list[Outline]:
        """The facts by rank, then newest first; imported rules from the top of their files, the root's first."""
        positions = {entry.uid: at for record in self.imports for at, entry in enumerate(record.entries)}

        def place(outline: Outline) -> tuple[int, ...]:
            if outline.rank != IMPORTED:
                return (outline.rank,)
            return IMPORTED, "/" in outline.file, positions.get(outline.uid, outline.id), outline.id

        return sorted(self.outlines.values(), key=place)

    @cached_property
    def from_files(self) -> list[Outline]:
        """The facts that some imported file holds, and that a client may therefore have loaded by itself."""
        in_records = {entry.uid for record in self.imports for entry in record.entries}
        return [each for each in self.outlines.values() if each.source in (RULES, MEMORIES) or each.uid in in_records]

    @cached_property
    def imports(self) -> list[ImportRecord]:
        return [each for each in self._store.imports() if self._scope is None or fold(each.project) in self._scope]

    @cached_property
    def citations(self) -> dict[tuple[str, ...], list[int]]:
        """The ids of the facts that cite files, by the paths that they cite."""
        paths: dict[int, tuple[str, ...]] = defaultdict(tuple)
        for fact_id, path in self._store.listed("files", self._scope, self._today):
            paths[fact_id] += (path,)
        ids = defaultdict(list)
        for fact_id, cited in paths.items():
            ids[cited].append(fact_id)
        return dict(ids)

    @cached_property
    def avoided(self) -> dict[str, list[int]]:
        """The ids of the facts that stop commands, by pattern."""
        ids = defaultdict(list)
        for fact_id, pattern in self._store.listed("avoid", self._scope, self._today):
            ids[pattern].append(fact_id)
        return dict(ids)


def _origin_in(meta: str | None) -> tuple[int, object, str]:
    """Return what a fact's record says of its rank, its source and the file that it was imported from."""
    record = read_meta(meta) or {}
    source, file = record.get("source"), record.get("file")
    return rank_of(Labels.from_json(meta), source), source, file if isinstance(file, str) else ""
