"""What was read of a file that gives facts, and the hashes by which its rules are known again."""

from collections.abc import Mapping, Sequence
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
    # of the file and of those that it includes, by their paths from its folder
    digests: Mapping[str, str]

    def marks(self) -> list[RuleMarks]:
        """Return the marks of its rules, with no identities yet."""
        if self.source == TEAM:
            return [_team_marks(rule, *self.digests.values()) for rule in self.rules]
        return list(map(_rule_marks, self.rules))


class ImportedFiles(NamedTuple):
    """All that one import has read."""

    documents: Sequence[ImportedFile]
    skipped: Sequence[tuple[str, str]] = ()


class TeamFolder(NamedTuple):
    digests: Mapping[str, str] = {}  # of each file that may be read, by its path from the root
    problems: Sequence[tuple[str, str]] = ()  # the others, each with the cause


class FileReader(Protocol):
    """Reads the files that are followed. `transfer` has it, which is a layer above this one."""

    def team_folder(self, root: Path) -> TeamFolder: ...
    def team_file(self, root: Path, name: str, project: str) -> ImportedFile: ...
    def imported(self, record: ImportRecord, file: Path) -> ImportedFile | None: ...


def mark_of(text: str) -> str:
    """Hash a text's wording."""
    return identity.derived(wording(text))


def _rule_marks(rule: Rule) -> RuleMarks:
    """Hash a rule's wording, labels and lists.

    The hashes are stored, so these spellings may never change.
    """
    given = rule.draft.given.get
    labels = (
        f"NamedLabels(kind={given('kind')!r}, importance={given('importance')!r}, "
        f"tags={given('tags')!r})"
    )
    details = identity.derived(
        labels, repr(given("keywords")), repr(given("files")), str(given("expires"))
    )
    gist = (
        identity.derived(mark_of(rule.gist), repr(sorted(given("files", ())))) if rule.gist else ""
    )
    return RuleMarks(mark_of(rule.titled or rule.draft.text), mark_of(rule.body), details, "", gist)


def _team_marks(rule: Rule, digest: str) -> RuleMarks:
    given = dict(rule.draft.given)
    if seen := given.get("seen"):
        # and not the project, which may be renamed
        given["seen"] = [sorted(seen.held.items()), seen.exact]
    details = identity.derived(rule.draft.text, to_json(sorted(given.items())))
    return RuleMarks(mark_of(rule.draft.text), digest, details, "", revision=rule.revision)


def digest_of(file: Path) -> str:
    """Hash a file, or return "" if it cannot be read."""
    signature = signature_of(file)
    if not signature or signature.size > _LARGEST_HASHED:
        return ""
    return _remembered_digest(file, signature) if signature.has_settled() else _digest_now(file)


@lru_cache(maxsize=1_000)
def _remembered_digest(file: Path, _signature: Signature) -> str:
    return _digest_now(file)


def _digest_now(file: Path) -> str:
    try:
        return digest_of_bytes(file.read_bytes()) if file.is_file() else ""
    except OSError:
        return ""


def digest_of_bytes(data: bytes) -> str:
    """Hash a file's content. Line endings do not count, since git may change them."""
    return identity.derived(repr(data.replace(b"\r\n", b"\n")))
