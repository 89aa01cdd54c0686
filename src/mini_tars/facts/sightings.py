"""What the files that a project follows say in one checkout, in terms of the versions that have
rows.
"""

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mini_tars.common.paths import is_inside
from mini_tars.errors import DomainError
from mini_tars.facts.imported_files import FileReader, ImportedFile, TeamFolder, digest_of
from mini_tars.facts.staleness import Checkout
from mini_tars.facts.versions import Versions
from mini_tars.models import ImportRecord, RuleMarks

_SAME_PURPOSE = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


@dataclass
class Sightings:
    rules: list[RuleMarks] = field(default_factory=list)
    team: dict[str, RuleMarks] = field(default_factory=dict)  # by file
    # files whose records are to be brought up to date
    unrecorded: list[ImportedFile] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)


def place_of(record: ImportRecord, checkout: Checkout | None) -> tuple[Path | None, bool]:
    """Return where an imported file is followed from a checkout, if anywhere, and whether git
    tracks it.
    """
    in_checkout = (
        checkout.root / record.name if checkout and not os.path.isabs(record.name) else None
    )
    if not record.location:
        return in_checkout and _or_its_successor(in_checkout, record.name, checkout), True
    if checkout and in_checkout and checkout.tree.tracks(record.name):
        return in_checkout, True
    has_moved = in_checkout and not os.path.lexists(record.location)
    return in_checkout if has_moved else Path(record.location), False


def _or_its_successor(file: Path, name: str, checkout: Checkout | None) -> Path:
    """Return a tracked file, or the other assistant's file that it was renamed to, as `CLAUDE.md`
    to `AGENTS.md`.
    """
    if not checkout or file.name not in _SAME_PURPOSE or os.path.lexists(file):
        return file
    moved = checkout.root / (checkout.whereabouts.fate_of(name).moved_to or name)
    return moved if moved.parent == file.parent and moved.name in _SAME_PURPOSE else file


def digests_at(file: Path, record: ImportRecord) -> dict[str, str]:
    """Return the present digests of the parts that a file had when it was recorded."""
    return {part: digest_of(file.parent / part) for part in [*record.digests, file.name]}


class Survey:
    """One look at the files of one project.

    With no reader, each file counts as it was last recorded.
    """

    def __init__(
        self, reader: FileReader | None, checkout: Checkout | None, known: Container[str]
    ) -> None:
        """`known` are the identities that have a row, or were forgotten."""
        self._reader, self._checkout, self._known = reader, checkout, known
        self.found = Sightings()

    def look_at_imported(self, records: Sequence[ImportRecord]) -> None:
        versions = Versions(
            entry for record in records for entry in record.entries if entry.uid in self._known
        )
        for record in records:
            try:
                self.found.rules += self._rules_of(record, versions)
            except DomainError as error:  # as in the middle of a merge
                self.found.problems.append((record.name, error.message))
                self.found.rules += _last_recorded(record)

    def _rules_of(self, record: ImportRecord, versions: Versions) -> list[RuleMarks]:
        file, is_tracked = place_of(record, self._checkout)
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
        marks = [entry._replace(uid=versions.uid_of(entry) or "") for entry in document.marks()]
        # Two checkouts of a tracked file would take turns at the record, so only a new rule changes
        # it.
        if is_newly_tracked or not is_tracked or not all(entry.uid for entry in marks):
            self.found.unrecorded.append(
                document._replace(location="" if is_tracked else str(file))
            )
        return [entry for entry in marks if entry.uid]

    def look_at_team(
        self, records: Sequence[ImportRecord], folder: TeamFolder | None, project: str
    ) -> None:
        if folder is None or not self._reader or not self._checkout:
            self.found.team = {
                record.name: entry for record in records for entry in _last_recorded(record)
            }
            return
        self.found.problems += folder.problems
        entries = (
            (record.name, entry)
            for record in records
            for entry in record.entries
            if entry.uid in self._known
        )
        by_content = {(name, entry.body_mark): entry for name, entry in entries}
        for name, digest in folder.digests.items():
            if entry := by_content.get((name, digest)):
                self.found.team[name] = entry
                continue
            try:
                self.found.unrecorded.append(
                    self._reader.team_file(self._checkout.root, name, project)
                )
            except DomainError as error:
                self.found.problems.append((name, error.message))


def _last_recorded(record: ImportRecord) -> list[RuleMarks]:
    return [entry for entry in record.entries if not entry.left]
