"""The current facts of some projects at one moment, in outline: enough to choose among them."""

from collections import defaultdict
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common.text import fold
from mini_tars.models import (
    MEMORIES,
    NOTES,
    RULES,
    TEAM,
    ImportRecord,
    Labels,
    Outlook,
    Scope,
    kind_key,
    read_list,
    read_meta,
)

if TYPE_CHECKING:
    from mini_tars.store import Store

# A fact's rank. The first three are the standing rules, which cite no file and so may bear on any
# task.
(
    ESSENTIAL_PREFERENCE,
    STANDING_PREFERENCE,
    STANDING_ESSENTIAL,
    ESSENTIAL,
    PREFERENCE,
    NOTABLE,
    ORDINARY,
    IMPORTED,
) = range(8)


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
    checksum: int  # of its wording

    @property
    def is_a_standing_rule(self) -> bool:
        return self.rank <= STANDING_ESSENTIAL


def _rank(labels: Labels, source: object, *, cites_files: bool) -> int:
    is_essential = labels.importance == 3
    is_preference = kind_key(labels.kind) == "preference"
    if is_preference and not cites_files:
        return ESSENTIAL_PREFERENCE if is_essential else STANDING_PREFERENCE
    if is_essential:
        return ESSENTIAL if cites_files else STANDING_ESSENTIAL
    if source == RULES:
        return IMPORTED
    if is_preference:
        return PREFERENCE
    return NOTABLE if labels.importance == 2 else ORDINARY


class Shelf:
    """Each part is read when it is first asked for.

    `Warm` makes a new shelf whenever a fact or the day changes.
    """

    def __init__(self, store: "Store", scope: Scope, outlook: Outlook) -> None:
        self._store, self._scope, self._outlook = store, scope, outlook

    @cached_property
    def outlines(self) -> dict[int, Outline]:
        """Every fact by its id, newest first."""
        origin_in = cache(_origin_in)  # records repeat a great deal
        standings = self._store.standings(self._scope, self._outlook)
        outlines = {}
        for fact_id, uid, is_general, meta, files, length, text, checksum in standings:
            cited = read_list(files) if files else ()
            rank, source, file = origin_in(meta, bool(cited))
            outlines[fact_id] = Outline(
                fact_id, uid, is_general, rank, source, file, cited, length, text, checksum
            )
        return outlines

    @cached_property
    def by_rank(self) -> list[Outline]:
        """The facts by rank, then newest first; imported rules from the top of their files.

        The person's own standing rules precede the team's. Of other facts, the project's precede
        the general ones.
        """
        positions = {
            entry.uid: at for record in self.imports for at, entry in enumerate(record.entries)
        }

        def place(outline: Outline) -> tuple[int, ...]:
            if outline.rank != IMPORTED:
                is_anothers = (
                    outline.source == TEAM if outline.is_a_standing_rule else outline.is_general
                )
                return outline.rank, is_anothers
            return IMPORTED, "/" in outline.file, positions.get(outline.uid, outline.id), outline.id

        return sorted(self.outlines.values(), key=place)

    @cached_property
    def from_files(self) -> list[Outline]:
        """The facts that some imported file holds, and that a client may therefore have loaded by
        itself.
        """
        in_records = {entry.uid for record in self.imports for entry in record.entries}
        return [
            each
            for each in self.outlines.values()
            if each.source in (RULES, MEMORIES, NOTES) or each.uid in in_records
        ]

    @cached_property
    def imports(self) -> list[ImportRecord]:
        records = (record for record in self._store.imports() if not record.is_a_team_file)
        return [
            record
            for record in records
            if self._scope is None or fold(record.project) in self._scope
        ]

    @cached_property
    def citations(self) -> dict[tuple[str, ...], list[int]]:
        """The ids of the facts that cite files, by the paths that they cite."""
        ids = defaultdict(list)
        for outline in self.outlines.values():
            if outline.files:
                ids[outline.files].append(outline.id)
        return dict(ids)

    @cached_property
    def avoided(self) -> dict[str, list[int]]:
        """The ids of the facts that stop commands, by pattern."""
        ids = defaultdict(list)
        for fact_id, pattern in self._store.listed("avoid", self._scope, self._outlook):
            ids[pattern].append(fact_id)
        return dict(ids)

    @cached_property
    def protected(self) -> dict[tuple[str, ...], list[int]]:
        """The ids of the facts that stop edits, by the paths that they protect."""
        paths: dict[int, tuple[str, ...]] = defaultdict(tuple)
        for fact_id, path in self._store.listed("avoid_editing", self._scope, self._outlook):
            paths[fact_id] += (path,)
        ids = defaultdict(list)
        for fact_id, protected in paths.items():
            ids[protected].append(fact_id)
        return dict(ids)


def _origin_in(meta: str | None, cites_files: bool) -> tuple[int, object, str]:
    """Return what a fact's record says of its rank, its source and the file that it was imported
    from.
    """
    record = read_meta(meta) or {}
    source, file = record.get("source"), record.get("file")
    return (
        _rank(Labels.from_json(meta), source, cites_files=cites_files),
        source,
        file if isinstance(file, str) else "",
    )
