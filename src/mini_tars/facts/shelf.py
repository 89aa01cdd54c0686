"""The current facts of some projects at one moment, in outline: enough to choose among them."""

from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from mini_tars.common.text import fold
from mini_tars.facts.imported_files import uids_in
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
from mini_tars.store import Store

# A fact's rank: the lower, the earlier it is shown. The first three are the standing rules, which
# cite no file and so may bear on any task.
ESSENTIAL_PREFERENCE = 0
STANDING_PREFERENCE = 1
STANDING_ESSENTIAL = 2
ESSENTIAL = 3
PREFERENCE = 4
NOTABLE = 5
ORDINARY = 6
IMPORTED = 7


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


class _Origin(NamedTuple):
    """The parts of an `Outline` that come from a fact's record."""

    rank: int
    source: object
    file: str


class Shelf:
    """The outlines and the stops of the current facts. Each part is read when first asked for.

    `Warm` makes a new shelf whenever a fact or the day changes.
    """

    def __init__(self, store: Store, scope: Scope, outlook: Outlook) -> None:
        self._store = store
        self._scope = scope
        self._outlook = outlook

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
        positions = {}
        for record in self.imports:
            for position, entry in enumerate(record.entries):
                positions[entry.uid] = position

        def order_of(outline: Outline) -> tuple[int, ...]:
            if outline.rank == IMPORTED:
                is_in_a_folder = "/" in outline.file
                position = positions.get(outline.uid, outline.id)
                return IMPORTED, is_in_a_folder, position, outline.id
            if outline.is_a_standing_rule:
                return outline.rank, outline.source == TEAM
            return outline.rank, outline.is_general

        return sorted(self.outlines.values(), key=order_of)

    @cached_property
    def from_files(self) -> list[Outline]:
        """The facts that some imported file holds, so that a client may have loaded them itself."""
        imported_uids = uids_in(self.imports)
        return [
            outline
            for outline in self.outlines.values()
            if outline.source in (RULES, MEMORIES, NOTES) or outline.uid in imported_uids
        ]

    @cached_property
    def imports(self) -> list[ImportRecord]:
        """The records of these projects' imported files, without the team's."""
        records = [record for record in self._store.imports() if not record.is_a_team_file]
        if self._scope is None:
            return records
        return [record for record in records if fold(record.project) in self._scope]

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
        for fact_id, pattern in self._store.list_items("avoid", self._scope, self._outlook):
            ids[pattern].append(fact_id)
        return dict(ids)

    @cached_property
    def protected(self) -> dict[tuple[str, ...], list[int]]:
        """The ids of the facts that stop edits, by the paths that they protect."""
        paths_by_id = defaultdict(list)
        for fact_id, path in self._store.list_items("avoid_editing", self._scope, self._outlook):
            paths_by_id[fact_id].append(path)
        ids = defaultdict(list)
        for fact_id, paths in paths_by_id.items():
            ids[tuple(paths)].append(fact_id)
        return dict(ids)


def _origin_in(meta: str | None, cites_files: bool) -> _Origin:
    record = read_meta(meta) or {}
    source = record.get("source")
    file = record.get("file")
    rank = _rank_of(Labels.from_json(meta), source, cites_files=cites_files)
    return _Origin(rank, source, file if isinstance(file, str) else "")


def _rank_of(labels: Labels, source: object, *, cites_files: bool) -> int:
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
