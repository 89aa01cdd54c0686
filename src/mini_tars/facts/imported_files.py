"""What was read of a file that gives facts, and the hashes by which its rules are known again."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

from mini_tars.common import identity
from mini_tars.common.files import Signature, signature_of
from mini_tars.common.text import to_json, wording
from mini_tars.facts.draft import Draft
from mini_tars.models import TEAM, ImportRecord, RuleMarks

_LARGEST_HASHED = 16 * 2**20  # bytes; above the limit of any file that is read


class Rule(NamedTuple):
    """One item of a file, which becomes one fact."""

    draft: Draft
    body: str  # its text without the headings and the lead-in
    written_at: datetime | None = None
    gist: str = ""  # its text without the headings that do not change its meaning
    titled: str = ""  # its text with the file's title too, by which it is known
    revision: str = ""  # of a team file


class ImportedFile(NamedTuple):
    """A file as it reads now."""

    name: str  # from the repository's root, or else absolute
    location: str  # as in `ImportRecord`
    project: str | None
    source: str
    rules: Sequence[Rule]
    digests: Mapping[str, str]  # of the file and its includes, by their paths from its folder

    def marks(self) -> list[RuleMarks]:
        """Return the marks of its rules, with no identities yet."""
        if self.source == TEAM:
            [digest] = self.digests.values()  # a team file includes no other
            return [_team_marks(rule, digest) for rule in self.rules]
        return [_rule_marks(rule) for rule in self.rules]


class ImportedFiles(NamedTuple):
    """All that one import has read."""

    documents: Sequence[ImportedFile]
    skipped: Sequence[tuple[str, str]] = ()


class TeamFolder(NamedTuple):
    """The team files that a checkout has."""

    digests: Mapping[str, str] = {}  # of each file that may be read, by its path from the root
    problems: Sequence[tuple[str, str]] = ()  # the others, each with the cause


class FileReader(Protocol):
    """Reads the files that are followed. `transfer` has it, which is a layer above this one."""

    def team_folder(self, root: Path) -> TeamFolder: ...
    def team_file(self, root: Path, name: str, project: str) -> ImportedFile: ...
    def imported(self, record: ImportRecord, file: Path) -> ImportedFile | None: ...


def entries_in(records: Iterable[ImportRecord]) -> list[RuleMarks]:
    """Return every version of a rule that has been seen in these files."""
    entries: list[RuleMarks] = []
    for record in records:
        entries.extend(record.entries)
    return entries


def uids_in(records: Iterable[ImportRecord]) -> set[str]:
    """Return the identities of all the facts that these files have given."""
    return {entry.uid for entry in entries_in(records)}


def mark_of(text: str) -> str:
    """Hash a text's wording."""
    return identity.derived(wording(text))


def _rule_marks(rule: Rule) -> RuleMarks:
    """Hash a rule's wording, labels and lists.

    The hashes are stored, so these spellings may never change.
    """
    given = rule.draft.given
    labels = (
        f"NamedLabels(kind={given.get('kind')!r}, "
        f"importance={given.get('importance')!r}, "
        f"tags={given.get('tags')!r})"
    )
    details_mark = identity.derived(
        labels, repr(given.get("keywords")), repr(given.get("files")), str(given.get("expires"))
    )
    gist_mark = ""
    if rule.gist:
        files = sorted(given.get("files", ()))
        gist_mark = identity.derived(mark_of(rule.gist), repr(files))
    return RuleMarks(
        mark=mark_of(rule.titled or rule.draft.text),
        body_mark=mark_of(rule.body),
        details_mark=details_mark,
        uid="",
        gist_mark=gist_mark,
    )


def _team_marks(rule: Rule, digest: str) -> RuleMarks:
    """Hash a team file's wording and fields. `digest` is of the whole file."""
    given = dict(rule.draft.given)
    seen = given.get("seen")
    if seen:  # its project is left out, since that may be renamed
        given["seen"] = [sorted(seen.held.items()), seen.exact]
    return RuleMarks(
        mark=mark_of(rule.draft.text),
        body_mark=digest,
        details_mark=identity.derived(rule.draft.text, to_json(sorted(given.items()))),
        uid="",
        revision=rule.revision,
    )


def digest_of(file: Path) -> str:
    """Hash a file, or return "" if it cannot be read."""
    signature = signature_of(file)
    if not signature or signature.size > _LARGEST_HASHED:
        return ""
    if signature.has_settled():
        return _remembered_digest(file, signature)
    return _digest_now(file)


@lru_cache(maxsize=1_000)
def _remembered_digest(file: Path, _signature: Signature) -> str:
    return _digest_now(file)


def _digest_now(file: Path) -> str:
    try:
        if not file.is_file():
            return ""
        return digest_of_bytes(file.read_bytes())
    except OSError:
        return ""


def digest_of_bytes(data: bytes) -> str:
    """Hash a file's content. Line endings do not count, since git may change them."""
    return identity.derived(repr(data.replace(b"\r\n", b"\n")))
