"""Which of one project's facts hold in one checkout: by what its files say, and by which branches
it has merged.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING

from mini_tars import lifecycle
from mini_tars.common import dates
from mini_tars.common.branches import Work
from mini_tars.facts.imported_files import mark_of
from mini_tars.facts.sightings import Sightings
from mini_tars.facts.staleness import Checkout
from mini_tars.models import (
    FILES_SOURCES,
    MEMORIES,
    TEAM_FOLDER,
    ImportRecord,
    Labels,
    Outlook,
    kind_key,
    read_meta,
)

if TYPE_CHECKING:
    from mini_tars.store import OnBranch, Origin, Store


def is_a_files(meta: Mapping[str, object] | None, edits: Collection[str]) -> bool:
    """Tell whether a fact came from a file, and the person has not made it their own since."""
    source = (meta or {}).get("source")
    # whose name as a client is the same
    is_saved_by_claude_code = source == MEMORIES and "file" not in (meta or {})
    is_from_a_file = source in FILES_SOURCES and not is_saved_by_claude_code
    return is_from_a_file and lifecycle.OWNED not in edits


class Holding:
    """Works out one project's `Outlook`."""

    def __init__(
        self,
        store: "Store",
        key: str,
        records: Sequence[ImportRecord],
        ids: Mapping[str, int],
        seen: Sightings,
        checkout: Checkout | None,
    ) -> None:
        """`key` is the project's folded name, and `ids` has the row of each identity in `records`
        that has one.
        """
        self._store, self._records, self._ids, self._seen, self._checkout = (
            store,
            records,
            ids,
            seen,
            checkout,
        )
        self._rows = {row.id: row for row in store.origins(set(ids.values()), key)} if ids else {}
        self._team_files = {
            ids[entry.uid]: name for name, entry in reversed(seen.team.items()) if entry.uid in ids
        }
        self._read = cache(read_meta)  # records repeat a great deal

    def outlook(self, today: date, on_branches: Sequence["OnBranch"]) -> Outlook:
        unmerged, abandoned = self._unmerged(on_branches)
        reinstated = self._reinstated(unmerged.keys(), today)
        absent = (
            self._lacking_from_files()
            | self._ended_by_the_team
            | self._hidden_by_their_wording(reinstated)
        )
        absent |= self._repeats(absent, reinstated)
        team_files = {
            key: name
            for key, name in self._team_files.items()
            if self._is_as_in(self._rows[key], name)
        }
        return Outlook(
            today,
            frozenset(absent),
            frozenset(reinstated),
            unmerged,
            frozenset(abandoned),
            team_files,
            self._replacements(absent),
            self._seen.problems,
        )

    # Files

    @cached_property
    def _owned_by_files(self) -> set[int]:
        rows = (self._rows[fact_id] for fact_id in self._ids.values())
        return {
            row.id for row in rows if is_a_files(self._read(row.meta), self._read(row.edits) or ())
        }

    def _lacking_from_files(self) -> set[int]:
        present = {self._ids.get(entry.uid) for entry in self._seen.rules}
        return self._owned_by_files - present - self._team_files.keys()

    @cached_property
    def _ended_by_the_team(self) -> set[int]:
        """The person's own shared facts that a team file has reworded here, or that a commit here
        has removed.
        """
        present = {entry.revision for entry in self._seen.team.values()}
        ended, missing = set(), {}
        for record in self._records:
            for entry in reversed(record.entries) if record.is_a_team_file else ():
                row = self._rows.get(self._ids.get(entry.uid, 0))
                if not row or row.id in self._team_files or not self._is_shared_as(row, entry.mark):
                    continue
                if entry.revision in present:
                    ended.add(row.id)
                missing[row.id] = entry.revision
        if self._checkout and missing.keys() - ended:
            removed = self._checkout.history.ended_revisions(TEAM_FOLDER)
            ended |= {fact_id for fact_id, revision in missing.items() if revision in removed}
        return ended

    def _is_shared_as(self, row: "Origin", mark: str) -> bool:
        edits = self._read(row.edits) or {}
        is_shared = edits.get(lifecycle.SHARED, "") > edits.get(lifecycle.OWNED, "")
        return is_shared and mark_of(row.text) == mark

    def _hidden_by_their_wording(self, reinstated: set[int]) -> set[int]:
        """Return the files' other versions of each wording that the person has forgotten, retired
        or corrected.
        """
        entries = [entry for record in self._records for entry in record.entries]
        rows = [self._rows.get(self._ids.get(entry.uid, 0)) for entry in entries]
        ended = {row.id for row in rows if row and _has_ended(row, reinstated)}
        forgotten = self._store.forgotten() if None in rows else set()
        pairs = list(zip(entries, rows, strict=True))
        marks = {
            entry.mark
            for entry, row in pairs
            if (row.id in ended if row else entry.uid in forgotten)
        }
        worded_so = {row.id for entry, row in pairs if row and entry.mark in marks}
        return (worded_so & self._owned_by_files) - ended

    def _repeats(self, absent: set[int], reinstated: set[int]) -> set[int]:
        """Return the facts that only say again what a team file says.

        One that stops something is no mere repeat.
        """
        rows = [
            row
            for row in self._rows.values()
            if row.id not in absent and not _has_ended(row, reinstated)
        ]
        first_in_a_file = {
            row.checksum: row.id for row in reversed(rows) if row.id in self._team_files
        }
        return {
            row.id
            for row in rows
            if first_in_a_file.get(row.checksum, row.id) != row.id and not row.has_stops
        }

    def _is_as_in(self, row: "Origin", name: str) -> bool:
        """Tell whether a fact still has its team file's wording, and no private one."""
        return (
            "text" not in (self._read(row.edits) or ())
            or mark_of(row.text) == self._seen.team[name].mark
        )

    def _replacements(self, absent: set[int]) -> dict[int, int]:
        replacements: dict[int, int] = {}
        for record in self._records:
            present = self._seen.team.get(record.name)
            if present and present.uid in self._ids and len(record.entries) > 1:
                earlier = absent.intersection(
                    self._ids.get(entry.uid, 0) for entry in record.entries
                )
                replacements |= dict.fromkeys(earlier, self._ids[present.uid])
        return replacements

    # Branches

    def _unmerged(self, on_branches: Sequence["OnBranch"]) -> tuple[dict[int, str], set[int]]:
        """Return the facts whose branch this checkout has not merged, and those of them whose
        branch is gone.
        """
        works, saved_at = {}, dict[Work, float]()
        for fact_id, _, branch, commit, created_at, meta in on_branches:
            if (
                kind_key(Labels.from_json(meta).kind) != "preference"
                and fact_id not in self._team_files
            ):
                works[fact_id] = Work(branch, commit or "")
                saved_at.setdefault(works[fact_id], dates.read_moment(created_at).timestamp())
        lacking = self._checkout.branches.unmerged(saved_at) if self._checkout and works else {}
        unmerged = {fact_id: work.branch for fact_id, work in works.items() if work in lacking}
        return unmerged, {fact_id for fact_id in unmerged if lacking[works[fact_id]]}

    def _reinstated(self, unmerged: Collection[int], today: date) -> set[int]:
        """Return the facts that hold here because none of their later corrections does."""
        void = {*unmerged, *self._ended_by_the_team}
        links = self._store.links_before(void, today) if void else []
        successors = {fact_id: successor for fact_id, successor, _ in links}
        void_facts = self._store.several(sorted(void - successors.keys())) if links else []
        successors |= {fact.id: fact.superseded_by for fact in void_facts if fact.superseded_by}
        reinstated = set()
        for fact_id, _, would_hold in links:
            later = set(lifecycle.following(successors, fact_id))
            # What the team has ended brings back only a fact that its file has gone back to.
            counts = void if fact_id in self._team_files else unmerged
            if would_hold and fact_id not in void and all(each in counts for each in later):
                reinstated.add(fact_id)
        return reinstated


def _has_ended(row: "Origin", reinstated: set[int]) -> bool:
    return row.is_retired or (row.superseded_by is not None and row.id not in reinstated)
