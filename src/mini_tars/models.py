"""The values that the layers exchange: a fact, its labels, filters, and a database's snapshot."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Protocol, TypeGuard

from mini_tars.common import identity
from mini_tars.common.text import fold, readable
from mini_tars.errors import DomainError as DomainError  # docs/python.md names it here

# Projects by their folded names, "" standing for facts with no project. None is every project.
Scope = frozenset[str] | None
Staleness = Literal["missing", "changed"]
Meta = dict[str, Any]  # a fact's record, as stored and exported

# The `source` of the facts from each kind of imported file.
RULES = "rules"
MEMORIES = "claude-code"
NOTES = "notes"
TEAM = "team"
FILES_SOURCES = (RULES, MEMORIES, NOTES, TEAM)
TEAM_FOLDER = ".mini-tars"

_ENGLISH_KINDS = {
    "nota": "note",
    "ideia": "idea",
    "decisao": "decision",
    "preferencia": "preference",
    "feedback": "preference",  # as Claude Code calls one
}
_NOTABLE_KINDS = ("idea", "decision", "preference")


def kind_key(kind: str) -> str:
    """Return the form in which kinds are compared: folded, and in English if it is built in."""
    key = fold(kind.strip())
    return _ENGLISH_KINDS.get(key, key)


def default_importance(kind: str) -> int:
    return 2 if kind_key(kind) in _NOTABLE_KINDS else 1


def label_keys(kind: str | None, tags: Iterable[str]) -> frozenset[str]:
    """Return a kind and tags in the form in which filters compare them."""
    keys = [f"tag:{fold(tag)}" for tag in tags]
    if kind:
        keys.append(f"kind:{kind_key(kind)}")
    return frozenset(keys)


def read_meta(stored: str | None) -> Meta | None:
    """Parse a stored JSON object.

    One that an edit by hand has broken reads as None, so that its fact stays usable.
    """
    try:
        meta = json.loads(stored) if stored else None
    except (ValueError, RecursionError):
        return None
    return meta if isinstance(meta, dict) else None


def read_list(stored: str | None) -> tuple[str, ...]:
    """Parse a stored JSON list of texts. One that an edit by hand has broken reads as empty."""
    try:
        items = json.loads(stored) if stored else []
    except (ValueError, RecursionError):
        return ()
    if not isinstance(items, list):
        return ()
    texts = []
    for item in items:
        if isinstance(item, str):
            texts.append(item if item.isascii() else readable(item))
    return tuple(texts)


def _read_tags(stored: object) -> tuple[str, ...]:
    """Read a record's tags, from a list or from one text with commas."""
    if isinstance(stored, str):
        stored = stored.split(",")
    if not isinstance(stored, list):
        return ()
    texts = [str(tag) for tag in stored if type(tag) in (str, int)]
    return tuple(readable(text).strip() for text in texts if text.strip())


class Labels(NamedTuple):
    """A fact's kind, importance and tags. They are stored inside its `meta` record."""

    kind: str = "note"
    importance: int = 1
    tags: tuple[str, ...] = ()

    @staticmethod
    def from_meta(meta: Mapping[str, Any] | None) -> "Labels":
        """Read the labels in a record.

        What an old or imported one lacks, or has unreadable, takes its default.
        """
        if not meta:
            return Labels()
        kind = meta.get("kind")
        if not isinstance(kind, str) or not kind.strip():
            kind = "note"
        digit = str(meta.get("importance")).removesuffix(".0")
        importance = int(digit) if digit in ("1", "2", "3") else default_importance(kind)
        return Labels(readable(kind), importance, _read_tags(meta.get("tags")))

    @staticmethod
    @lru_cache(1024)  # records repeat a great deal
    def from_json(stored: str | None) -> "Labels":
        return Labels.from_meta(read_meta(stored))

    def record(self, source: str) -> Meta:
        """Return the `meta` of a new fact with these labels, saved by `source`."""
        return {
            "version": "1",
            "type": "capture",
            "routine_id": None,
            "source": source,
            **self.as_meta(),
        }

    def as_meta(self) -> Meta:
        return {"kind": self.kind, "importance": self.importance, "tags": list(self.tags)}


class Filters(NamedTuple):
    """What a fact must have for a search or a list to return it."""

    keys: frozenset[str] = frozenset()  # from `label_keys`
    min_importance: int = 1
    since: date = date.min
    until: date = date.max
    # For an audit, in lists alone:
    saved_since: str = ""  # as `created_at` is written
    source: str = ""  # folded

    def admit(self, labels: Labels) -> bool:
        """Tell whether a fact with these labels passes. Its dates and source are not looked at."""
        if labels.importance < self.min_importance:
            return False
        return self.keys <= label_keys(labels.kind, labels.tags)


UNFILTERED = Filters()


class Seen(NamedTuple):
    """What a fact's files were like when it was saved or last confirmed."""

    repository: str  # the project that the repository went by
    held: Mapping[str, Sequence[str]]  # by existing file: the fact's names and numbers that it had
    exact: tuple[str, ...] = ()  # those identifiers that were in the same case, which then counts

    @staticmethod
    def from_record(record: object) -> "Seen | None":
        """Read it from its JSON object.

        One that cannot be read gives None, so that no flag rests on it.
        """
        if not isinstance(record, Mapping):
            return None
        repository = record.get("repository")
        held = record.get("held")
        exact = record.get("exact")
        if not isinstance(repository, str) or not isinstance(held, dict):
            return None
        if not all(_is_texts(anchors) for anchors in held.values()):
            return None
        return Seen(
            repository,
            held={path: tuple(anchors) for path, anchors in held.items()},
            exact=tuple(exact) if _is_texts(exact) else (),
        )

    def record(self) -> dict[str, Any]:
        """Return its JSON object."""
        record = self._asdict()
        if not self.exact:
            del record["exact"]
        return record


def _is_texts(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


class Evidence(NamedTuple):
    """What has become of one cited file."""

    path: str
    missing: bool = False
    lost: tuple[str, ...] = ()  # those of the fact's own words that the file no longer holds
    moved_to: str = ""
    commit: str = ""  # that removed the first of those words; only a review looks for it


def staleness_of(evidence: Sequence[Evidence]) -> Staleness | None:
    """Return the worst that has become of a fact's cited files, or None if all is well."""
    if any(file.missing for file in evidence):
        return "missing"
    if any(file.lost for file in evidence):
        return "changed"
    return None


class Fact(NamedTuple):
    """One remembered statement.

    `fields.FIELDS` says how each attribute is checked, stored and merged.
    """

    id: int
    text: str
    date: str
    project: str | None
    created_at: str
    superseded_by: int | None = None
    meta: Meta | None = None
    labels: Labels = Labels()  # as read from `meta`
    uid: str = ""  # the same in every database that has the fact, whatever is edited
    keywords: tuple[str, ...] = ()  # other words that it can be found by
    files: tuple[str, ...] = ()  # paths and globs, from the repository's root
    seen: Seen | None = None
    expires: str | None = None  # the last day on which it holds
    retired: str | None = None  # the day on which it was ended
    edits: Mapping[str, str] = {}  # when each field last changed, so a merge can tell the later
    aliases: tuple[str, ...] = ()  # the identities that it had where it was saved on its own
    avoid: tuple[str, ...] = ()  # patterns of the commands that it says not to run
    branch: str | None = None  # that it was saved on, unless that was the repository's default
    avoid_editing: tuple[str, ...] = ()  # the paths and globs that it says not to change by hand
    branch_commit: str | None = None  # where its branch stood, as `common.branches.Work` has it
    # Worked out when it is read, and never stored:
    stale: Staleness | None = None
    expired: bool = False
    evidence: tuple[Evidence, ...] = ()
    unmerged: str | None = None  # its branch, if this checkout has not merged that
    corrects: tuple[int, ...] = ()  # if unmerged: its predecessors, which hold in this checkout
    team_file: str | None = None  # that gives it in this checkout
    is_absent: bool = False  # its file does not have it in this checkout

    def __hash__(self) -> int:
        return hash((self.id, self.uid))

    @property
    def kind(self) -> str:
        return self.labels.kind

    @property
    def importance(self) -> int:
        return self.labels.importance

    @property
    def tags(self) -> tuple[str, ...]:
        return self.labels.tags

    @property
    def identities(self) -> tuple[str, ...]:
        return self.uid, *self.aliases

    @property
    def source(self) -> str:
        """The name of the client or channel that saved it, or "" if that is not known."""
        source = (self.meta or {}).get("source")
        return readable(source) if isinstance(source, str) else ""


class Rename(NamedTuple):
    """A project's change of name, kept so that a merge can repeat it on another machine."""

    at: str  # as in `Fact.edits`
    old: str
    new: str


LEFT = "left"  # as `RuleMarks.left`


class RuleMarks(NamedTuple):
    """What is remembered of one version of a file's rule.

    It is only hashes, so that a forgotten rule is known, not kept.
    """

    mark: str  # of its wording
    body_mark: str  # of a rule's text without its headings, or of a team file's bytes
    details_mark: str
    uid: str  # of its fact
    gist_mark: str = ""  # shared by rules that differ only in headings which say nothing
    revision: str = ""  # as a team file states it
    left: str = ""  # not empty if the file no longer had it when it was last recorded


def marked_as_left(entries: Iterable[RuleMarks], others: Iterable[RuleMarks]) -> list[RuleMarks]:
    """Return the `entries` that are not among `others`, marked as having left their file."""
    known = {entry._replace(left=LEFT) for entry in others}
    marked = dict.fromkeys(entry._replace(left=LEFT) for entry in entries)
    return [entry for entry in marked if entry not in known]


class ImportRecord(NamedTuple):
    """A file that is followed, with every version of its rules that has been seen."""

    project: str  # "" for none
    name: str  # from the repository's root, or else absolute
    location: str  # where it is followed; "" if git tracks it, so that each checkout has its own
    digests: Mapping[str, str]  # of the file and its includes, as they were last recorded
    entries: Sequence[RuleMarks]

    @property
    def is_a_team_file(self) -> bool:
        return self.name.startswith(f"{TEAM_FOLDER}/") and self.name.endswith(".toml")


class Outlook(NamedTuple):
    """Which facts hold on one day, in one checkout, where that differs from what their rows say."""

    today: date
    absent: frozenset[int] = frozenset()  # their files do not have them here
    reinstated: frozenset[int] = frozenset()  # their corrections do not hold here
    unmerged: Mapping[int, str] = {}  # the branch of each that this checkout has not merged
    abandoned: frozenset[int] = frozenset()  # those of them whose branch has been deleted
    team_files: Mapping[int, str] = {}
    replaced_by: Mapping[int, int] = {}  # for an absent team fact, what its file says here
    problems: Sequence[tuple[str, str]] = ()  # the files that were skipped, each with the cause

    def joined(self, other: "Outlook") -> "Outlook":
        """Return the two outlooks as one, on this one's day."""
        return Outlook(
            today=self.today,
            absent=self.absent | other.absent,
            reinstated=self.reinstated | other.reinstated,
            unmerged={**self.unmerged, **other.unmerged},
            abandoned=self.abandoned | other.abandoned,
            team_files={**self.team_files, **other.team_files},
            replaced_by={**self.replaced_by, **other.replaced_by},
            problems=[*self.problems, *other.problems],
        )


class Place(NamedTuple):
    """A repository or plain folder that uses a project, and how to know it after a move."""

    project: str
    folder: str
    stamp: int  # when git made the repository, in nanoseconds; 0 for a plain folder
    remote: str  # as it last was, or ""
    commit: str  # one that it had, or ""


class SideTables(NamedTuple):
    """What a database holds beside its facts."""

    remotes: Sequence[tuple[str, str]] = ()  # each with a project that it is tied to, oldest first
    forgotten: Sequence[str] = ()  # identities
    renames: Sequence[Rename] = ()  # of projects, oldest first
    imports: Sequence[ImportRecord] = ()
    places: Sequence[Place] = ()  # oldest first


class Facts(Protocol):
    """Facts that can be gone through more than once. They need not all be in memory."""

    def __iter__(self) -> Iterator[Fact]: ...
    def __len__(self) -> int: ...


class Snapshot(NamedTuple):
    """A whole database as a value: what an export, a backup or a salvage holds."""

    facts: Facts = ()
    next_id: int = 1
    side_tables: SideTables = SideTables()


def first_uid(fact_id: int, created_at: str, day: str, text: str) -> str:
    """Derive the identity of a fact from before version 3.

    It is the same in every copy and export of its database. Of the text it takes only the length,
    since an identity outlives a `forget`.
    """
    return identity.derived(fact_id, created_at, day, len(text))


class Hit(NamedTuple):
    """How well a fact matched a search."""

    id: int
    score: float
    weak_match: bool
