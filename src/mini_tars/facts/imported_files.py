"""Facts that come from a file which people keep editing, and what is remembered of that file."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import identity
from mini_tars.common.text import wording
from mini_tars.facts.draft import Draft


class Rule(NamedTuple):
    draft: Draft
    body: str  # its text without the headings and the lead-in
    written_at: datetime | None = None
    # In one of our own Markdown files:
    uid: str = ""
    is_as_exported: bool = False
    # In a rule file:
    gist: str = ""  # its text without the headings that do not change its meaning


class ImportedFile(NamedTuple):
    name: str  # from the repository's root, or else absolute
    location: Path
    project: str | None
    source: str
    rules: Sequence[Rule]
    digests: Mapping[str, str]  # of the file and of those that it includes, by their paths from its folder


class ImportedFiles(NamedTuple):
    documents: Sequence[ImportedFile]
    skipped: Sequence[tuple[str, str]] = ()
    folder: Path | None = None  # if all of it was looked through, so that a file which is gone can be noticed


def mark_of(text: str) -> str:
    return identity.derived(wording(text))


def dated_mark_of(draft: Draft) -> str:
    """For our own Markdown files, where a date tells two items apart."""
    return mark_of(f"{draft.day} {draft.text}")


def digest_of(file: Path) -> str:
    """Empty if it cannot be read. Line endings do not count, since git may change them."""
    try:
        return identity.derived(repr(file.read_bytes().replace(b"\r\n", b"\n"))) if file.is_file() else ""
    except OSError:
        return ""
