"""What an import read of files that may be imported again, and the hashes that show later what has changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import identity
from mini_tars.common.text import wording
from mini_tars.facts.draft import Draft
from mini_tars.facts.repository import CurrentRepository
from mini_tars.models import Fact, ImportRecord, RuleMarks


class Rule(NamedTuple):
    """One item of an imported file, which becomes one fact."""

    draft: Draft
    body: str  # its text without the headings and the lead-in
    written_at: datetime | None = None
    # In one of our own Markdown files:
    uid: str = ""  # the item's id, usually its fact's identity
    is_as_exported: bool = False  # its text has not been edited by hand
    replaces: tuple[str, ...] = ()  # the ids of the items that it will correct on its day
    first: str = ""  # for a correction, the id of the item that began its chain
    revived: str = ""  # when someone last revived it
    # In a rule file:
    gist: str = ""  # its text without the headings that do not change its meaning


class SharedItem(NamedTuple):
    """A fact on its way into a shared file, with the `id` and `first` that it goes by there."""

    fact: Fact
    id: str
    first: str


class ImportedFile(NamedTuple):
    """A file as it reads now."""

    name: str  # from the repository's root, or else absolute
    location: Path
    project: str | None
    source: str
    rules: Sequence[Rule]
    digests: Mapping[str, str]  # of the file and of those that it includes, by their paths from its folder
    unread: str = ""  # the lines of a shared file that are no items

    def record(self, entries: Sequence[RuleMarks]) -> ImportRecord:
        return ImportRecord(self.project or "", self.name, str(self.location), self.digests, entries)


class ImportedFiles(NamedTuple):
    """All that one import has read."""

    documents: Sequence[ImportedFile]
    skipped: Sequence[tuple[str, str]] = ()
    folder: Path | None = None  # if all of it was looked through, so that a file which is gone can be noticed


def mark_of(text: str) -> str:
    """Hash a text's wording."""
    return identity.derived(wording(text))


def dated_mark_of(draft: Draft) -> str:
    """Hash an item of our own Markdown files, where a date tells two items apart."""
    return mark_of(f"{draft.given.get('date')} {draft.text}")


def details_mark_of(rule: Rule) -> str:
    """Hash a rule's labels, lists and expiry. The hash is stored, so this spelling may never change."""
    given = rule.draft.given.get
    labels = f"NamedLabels(kind={given('kind')!r}, importance={given('importance')!r}, tags={given('tags')!r})"
    avoided = [repr(given("avoid"))] if given("avoid") else []
    return identity.derived(labels, repr(given("keywords")), repr(given("files")), str(given("expires")), *avoided)


def place_of(record: ImportRecord, repository: CurrentRepository) -> Path:
    """Return where an imported file is now: in this clone, if it is that project's."""
    root = repository.root_of(record.project)
    return root / record.name if root else Path(record.location)


def changed_files(records: Iterable[ImportRecord], repository: CurrentRepository) -> Iterator[tuple[Path, str]]:
    """Yield the files that are no longer as they were imported or exported, each with its project."""
    for record in records:
        file = place_of(record, repository)
        if any(digest_of(file.parent / part) != digest for part, digest in record.digests.items()):
            yield file, record.project


def digest_of(file: Path) -> str:
    """Hash a file, or return "" if it cannot be read. Line endings do not count, since git may change them."""
    try:
        return identity.derived(repr(file.read_bytes().replace(b"\r\n", b"\n"))) if file.is_file() else ""
    except OSError:
        return ""
