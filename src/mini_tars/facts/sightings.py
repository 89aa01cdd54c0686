"""What a project's followed files say in one checkout, in terms of the versions that have rows."""

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mini_tars.common.paths import is_inside
from mini_tars.errors import DomainError
from mini_tars.facts.imported_files import (
    FileReader,
    ImportedFile,
    TeamFolder,
    digest_of,
    entries_in,
)
from mini_tars.facts.staleness import Checkout
from mini_tars.facts.versions import Versions
from mini_tars.models import ImportRecord, RuleMarks

_SAME_PURPOSE = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


@dataclass
class Sightings:
    """What a `Survey` saw."""

    rules: list[RuleMarks] = field(default_factory=list)  # of the imported files
    team: dict[str, RuleMarks] = field(default_factory=dict)  # by file
    unrecorded: list[ImportedFile] = field(default_factory=list)  # their records are out of date
    problems: list[tuple[str, str]] = field(default_factory=list)  # files, each with the cause


def followed_file(record: ImportRecord, checkout: Checkout | None) -> tuple[Path | None, bool]:
    """Return the file that a record stands for in a checkout, if any, and whether git tracks it."""
    was_tracked = not record.location
    if not checkout or os.path.isabs(record.name):
        if was_tracked:
            return None, True
        return Path(record.location), False
    if was_tracked:
        return _tracked_file_or_successor(record.name, checkout), True
    in_checkout = checkout.root / record.name
    if checkout.tree.tracks(record.name):
        return in_checkout, True
    if os.path.lexists(record.location):
        return Path(record.location), False
    return in_checkout, False  # it has moved


def _tracked_file_or_successor(name: str, checkout: Checkout) -> Path:
    """Return a tracked file, or the other assistant's that it became: CLAUDE.md, now AGENTS.md."""
    file = checkout.root / name
    if file.name not in _SAME_PURPOSE or os.path.lexists(file):
        return file
    new_name = checkout.whereabouts.fate_of(name).moved_to or name
    moved = checkout.root / new_name
    is_successor = moved.parent == file.parent and moved.name in _SAME_PURPOSE
    return moved if is_successor else file


def digests_at(file: Path, record: ImportRecord) -> dict[str, str]:
    """Return the present digests of the parts that a file had when it was recorded."""
    return {part: digest_of(file.parent / part) for part in [*record.digests, file.name]}


class Survey:
    """One look at the files of one project. With no reader, each counts as it was last recorded.

    `known_uids` are the identities that have a row, or were forgotten.
    """

    def __init__(
        self, reader: FileReader | None, checkout: Checkout | None, known_uids: Container[str]
    ) -> None:
        self._reader = reader
        self._checkout = checkout
        self._known_uids = known_uids
        self.sightings = Sightings()

    def look_at_imported(self, records: Sequence[ImportRecord]) -> None:
        """Note the rules that these imported files have now."""
        versions = Versions(entry for entry in entries_in(records) if entry.uid in self._known_uids)
        for record in records:
            try:
                rules = self._present_rules(record, versions)
            except DomainError as error:  # as in the middle of a merge
                self.sightings.problems.append((record.name, error.message))
                rules = _last_recorded(record)
            self.sightings.rules += rules

    def _present_rules(self, record: ImportRecord, versions: Versions) -> list[RuleMarks]:
        """Return the known versions that a file has, and note it if its record is out of date."""
        file, is_tracked = followed_file(record, self._checkout)
        if not file or not self._reader:
            return _last_recorded(record)
        if not os.path.isfile(file):
            return [] if is_tracked else _last_recorded(record)
        if is_tracked and self._checkout and not is_inside(str(self._checkout.root), str(file)):
            return []
        is_newly_tracked = is_tracked and bool(record.location)
        if digests_at(file, record) == record.digests and not is_newly_tracked:
            return _last_recorded(record)
        document = self._reader.imported(record, file)
        if not document:
            return _last_recorded(record)

        entries = [marks._replace(uid=versions.uid_of(marks) or "") for marks in document.marks()]
        known = [entry for entry in entries if entry.uid]
        has_new_rule = len(known) < len(entries)
        # Two checkouts of a tracked file would take turns at the record, so only a new rule changes
        # it.
        if has_new_rule or is_newly_tracked or not is_tracked:
            location = "" if is_tracked else str(file)
            self.sightings.unrecorded.append(document._replace(location=location))
        return known

    def look_at_team(
        self, records: Sequence[ImportRecord], folder: TeamFolder | None, project: str
    ) -> None:
        """Note the version that each team file has now. One that is new is read."""
        if folder is None or not self._reader or not self._checkout:
            for record in records:
                for entry in _last_recorded(record):
                    self.sightings.team[record.name] = entry
            return

        self.sightings.problems += folder.problems
        known = self._known_by_name_and_digest(records)
        for name, digest in folder.digests.items():
            if (name, digest) in known:
                self.sightings.team[name] = known[name, digest]
                continue
            try:
                document = self._reader.team_file(self._checkout.root, name, project)
            except DomainError as error:
                self.sightings.problems.append((name, error.message))
            else:
                self.sightings.unrecorded.append(document)

    def _known_by_name_and_digest(
        self, records: Sequence[ImportRecord]
    ) -> dict[tuple[str, str], RuleMarks]:
        known = {}
        for record in records:
            for entry in record.entries:
                if entry.uid in self._known_uids:
                    known[record.name, entry.body_mark] = entry
        return known


def _last_recorded(record: ImportRecord) -> list[RuleMarks]:
    return [entry for entry in record.entries if not entry.left]
