"""What an import read of files that may be imported again, and the hashes that show later what has changed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import identity
from mini_tars.common.text import wording
from mini_tars.facts.draft import Draft


class Rule(NamedTuple):
    """One item of an imported file, which becomes one fact."""

    draft: Draft
    body: str  # its text without the headings and the lead-in
    written_at: datetime | None = None
    # In one of our own Markdown files:
    uid: str = ""
    is_as_exported: bool = False
    replaces: tuple[str, ...] = ()  # the identities of the items that it is a correction of
    # In a rule file:
    gist: str = ""  # its text without the headings that do not change its meaning


class ImportedFile(NamedTuple):
    """A file as it reads now."""

    name: str  # from the repository's root, or else absolute
    location: Path
    project: str | None
    source: str
    rules: Sequence[Rule]
    digests: Mapping[str, str]  # of the file and of those that it includes, by their paths from its folder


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


def digest_of(file: Path) -> str:
    """Hash a file, or return "" if it cannot be read. Line endings do not count, since git may change them."""
    try:
        return identity.derived(repr(file.read_bytes().replace(b"\r\n", b"\n"))) if file.is_file() else ""
    except OSError:
        return ""
