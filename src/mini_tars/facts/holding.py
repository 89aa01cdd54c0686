"""Which of one project's facts hold in one checkout, by its files and the branches it merged."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cache, cached_property

from mini_tars import lifecycle
from mini_tars.common import dates
from mini_tars.common.branches import Work
from mini_tars.facts.imported_files import entries_in, mark_of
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
from mini_tars.store import OnBranch, Origin, Store


class Holding:
    """Works out one project's `Outlook`.

    `key` is the project's folded name. `ids` has the id of each identity in `records` that has a
    row.
    """

    def __init__(
        self,
        store: Store,
        key: str,
        records: Sequence[ImportRecord],
        ids: Mapping[str, int],
        sightings: Sightings,
        checkout: Checkout | None,
    ) -> None:
        self._store = store
        self._records = records
        self._sightings = sightings
        self._checkout = checkout
        self._read_json = cache(read_meta)  # records repeat a great deal

        rows = store.origins(set(ids.values()), key) if ids else []
        self._rows = {row.id: row for row in rows}
        # Another process may have forgotten a fact since `ids` were read.
        ids = {uid: fact_id for uid, fact_id in ids.items() if fact_id in self._rows}
        self._ids = ids
        self._rows_by_uid = {uid: self._rows[fact_id] for uid, fact_id in ids.items()}
        self._team_files: dict[int, str] = {}  # by id; of several that have a fact, the first
        for name, entry in reversed(sightings.team.items()):
            if entry.uid in ids:
                self._team_files[ids[entry.uid]] = name

    def outlook(self, today: date, on_branches: Sequence[OnBranch]) -> Outlook:
        unmerged, abandoned = self._unmerged_and_abandoned(on_branches)
        reinstated = self._reinstated(unmerged.keys(), today)
        absent = self._lacking_from_files()
        absent |= self._ended_by_the_team
        absent |= self._hidden_by_their_wording(reinstated)
        absent |= self._repeats_of_team_facts(absent, reinstated)
        team_files = {
            fact_id: name
            for fact_id, name in self._team_files.items()
            if self._is_worded_as_in(self._rows[fact_id], name)
        }
        return Outlook(
            today,
            absent=frozenset(absent),
            reinstated=frozenset(reinstated),
            unmerged=unmerged,
            abandoned=frozenset(abandoned),
            team_files=team_files,
            replaced_by=self._replacements(absent),
            problems=self._sightings.problems,
        )

    # Files

    @cached_property
    def _owned_by_files(self) -> set[int]:
        """The facts that came from a file, and that the person has not made their own since."""
        owned = set()
        for fact_id in self._ids.values():
            row = self._rows[fact_id]
            meta = self._read_json(row.meta) or {}
            edits = self._read_json(row.edits) or {}
            if _is_from_a_file(meta) and lifecycle.OWNED not in edits:
                owned.add(fact_id)
        return owned

    def _lacking_from_files(self) -> set[int]:
        """Return the files' facts that no file has in this checkout."""
        present = {self._ids.get(entry.uid) for entry in self._sightings.rules}
        return self._owned_by_files - present - self._team_files.keys()

    @cached_property
    def _ended_by_the_team(self) -> set[int]:
        """The person's own shared facts that a team file rewords here, or a commit here removed."""
        present_revisions = {entry.revision for entry in self._sightings.team.values()}
        team_records = [record for record in self._records if record.is_a_team_file]
        ended = set()
        missing = {}  # the revision of each shared fact that no file has here
        for record in team_records:
            for entry in reversed(record.entries):
                row = self._rows_by_uid.get(entry.uid)
                if not row or row.id in self._team_files or not self._is_shared_as(row, entry.mark):
                    continue
                if entry.revision in present_revisions:
                    ended.add(row.id)
                missing[row.id] = entry.revision
        unexplained = missing.keys() - ended
        if self._checkout and unexplained:
            removed_revisions = self._checkout.history.ended_revisions(TEAM_FOLDER)
            ended |= {fact_id for fact_id in unexplained if missing[fact_id] in removed_revisions}
        return ended

    def _is_shared_as(self, row: Origin, mark: str) -> bool:
        """Tell whether the person has shared a fact, and it still has the wording of this mark."""
        edits = self._read_json(row.edits) or {}
        is_shared = edits.get(lifecycle.SHARED, "") > edits.get(lifecycle.OWNED, "")
        return is_shared and mark_of(row.text) == mark

    def _hidden_by_their_wording(self, reinstated: set[int]) -> set[int]:
        """Return the files' other versions of each wording that the person has ended.

        A wording is ended by forgetting, retiring or correcting a fact that has it.
        """
        versions = [
            (entry, self._rows_by_uid.get(entry.uid)) for entry in entries_in(self._records)
        ]
        some_have_no_row = any(row is None for _, row in versions)
        forgotten = self._store.forgotten() if some_have_no_row else set()
        ended_ids = set()
        ended_marks = set()
        for entry, row in versions:
            if row and _has_ended(row, reinstated):
                ended_ids.add(row.id)
                ended_marks.add(entry.mark)
            elif not row and entry.uid in forgotten:
                ended_marks.add(entry.mark)
        worded_so = {row.id for entry, row in versions if row and entry.mark in ended_marks}
        return (worded_so & self._owned_by_files) - ended_ids

    def _repeats_of_team_facts(self, absent: set[int], reinstated: set[int]) -> set[int]:
        """Return the facts that only say again what a team file says.

        One that stops something is no mere repeat.
        """
        current = [
            row
            for row in self._rows.values()
            if row.id not in absent and not _has_ended(row, reinstated)
        ]
        first_in_a_file = {
            row.checksum: row.id for row in reversed(current) if row.id in self._team_files
        }
        repeats = set()
        for row in current:
            original_id = first_in_a_file.get(row.checksum, row.id)
            if original_id != row.id and not row.has_stops:
                repeats.add(row.id)
        return repeats

    def _is_worded_as_in(self, row: Origin, team_file: str) -> bool:
        """Tell whether a fact still has its team file's wording, and no private one."""
        edits = self._read_json(row.edits) or {}
        if "text" not in edits:
            return True
        return mark_of(row.text) == self._sightings.team[team_file].mark

    def _replacements(self, absent: set[int]) -> dict[int, int]:
        """Return, for each absent version of a team file, the fact that the file has here."""
        replacements: dict[int, int] = {}
        for record in self._records:
            present = self._sightings.team.get(record.name)
            if not present or present.uid not in self._ids or len(record.entries) <= 1:
                continue
            version_ids = [self._ids.get(entry.uid) for entry in record.entries]
            for earlier_id in absent.intersection(version_ids):
                replacements[earlier_id] = self._ids[present.uid]
        return replacements

    # Branches

    def _unmerged_and_abandoned(
        self, on_branches: Sequence[OnBranch]
    ) -> tuple[dict[int, str], set[int]]:
        """Return the facts not merged here, with their branches, and those whose branch is gone."""
        works = {}
        first_saved_at: dict[Work, float] = {}
        for fact_id, _, branch, commit, created_at, meta in on_branches:
            is_preference = kind_key(Labels.from_json(meta).kind) == "preference"
            if is_preference or fact_id in self._team_files:
                continue
            work = Work(branch, commit or "")
            works[fact_id] = work
            first_saved_at.setdefault(work, dates.read_moment(created_at).timestamp())
        if not self._checkout or not works:
            return {}, set()
        is_gone = self._checkout.branches.unmerged(first_saved_at)  # by each unmerged work
        unmerged = {fact_id: work.branch for fact_id, work in works.items() if work in is_gone}
        abandoned = {fact_id for fact_id in unmerged if is_gone[works[fact_id]]}
        return unmerged, abandoned

    def _reinstated(self, unmerged: Collection[int], today: date) -> set[int]:
        """Return the facts that hold here because none of their later corrections does."""
        void = {*unmerged, *self._ended_by_the_team}
        links = self._store.links_before(void, today) if void else []
        if not links:
            return set()
        successors = {fact_id: successor for fact_id, successor, _ in links}
        for fact in self._store.facts_by_id(sorted(void - successors.keys())):
            if fact.superseded_by:
                successors[fact.id] = fact.superseded_by

        reinstated = set()
        for fact_id, _, would_hold in links:
            if not would_hold or fact_id in void:
                continue
            # What the team has ended brings back only a fact that its file has gone back to.
            not_holding = void if fact_id in self._team_files else unmerged
            if all(later in not_holding for later in lifecycle.ids_after(successors, fact_id)):
                reinstated.add(fact_id)
        return reinstated


def _is_from_a_file(meta: Mapping[str, object]) -> bool:
    source = meta.get("source")
    if source == MEMORIES:  # Claude Code has the same name as a client that saves facts
        return "file" in meta
    return source in FILES_SOURCES


def _has_ended(row: Origin, reinstated: set[int]) -> bool:
    is_superseded = row.superseded_by is not None and row.id not in reinstated
    return row.is_retired or is_superseded
