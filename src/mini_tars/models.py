"""The values that the layers exchange: a fact, its labels, search filters, and a whole database as
a snapshot.
"""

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
RULES, MEMORIES, NOTES, TEAM = "rules", "claude-code", "notes", "team"
FILES_SOURCES = (RULES, MEMORIES, NOTES, TEAM)
TEAM_FOLDER = ".mini-tars"

_OTHER_NAMES = {"nota": "note", "ideia": "idea", "decisao": "decision", "preferencia": "preference"}
_OTHER_NAMES |= {"feedback": "preference"}  # as Claude Code calls one
_NOTABLE = ("idea", "decision", "preference")


def kind_key(kind: str) -> str:
    """Return the form in which kinds are compared: folded, and in English for the four built-in
    ones.
    """
    key = fold(kind.strip())
    return _OTHER_NAMES.get(key, key)


def default_importance(kind: str) -> int:
    return 2 if kind_key(kind) in _NOTABLE else 1


def label_keys(kind: str | None, tags: Iterable[str]) -> frozenset[str]:
    """Return a kind and tags in the form in which filters compare them."""
    return frozenset(
        [*([f"kind:{kind_key(kind)}"] if kind else []), *(f"tag:{fold(tag)}" for tag in tags)]
    )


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
    return tuple(
        [each if each.isascii() else readable(each) for each in items if isinstance(each, str)]
    )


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
        kind, importance, tags = (
            meta.get("kind"),
            str(meta.get("importance")).removesuffix(".0"),
            meta.get("tags"),
        )
        kind = kind if isinstance(kind, str) and kind.strip() else "note"
        tags = tags.split(",") if isinstance(tags, str) else tags if isinstance(tags, list) else []
        return Labels(
            readable(kind),
            int(importance) if importance in ("1", "2", "3") else default_importance(kind),
            tuple(
                readable(str(tag)).strip()
                for tag in tags
                if type(tag) in (str, int) and str(tag).strip()
            ),
        )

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
        } | self.as_meta()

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
        return labels.importance >= self.min_importance and self.keys <= label_keys(
            labels.kind, labels.tags
        )


UNFILTERED = Filters()


class Seen(NamedTuple):
    """What a fact's files were like when it was saved or last confirmed."""

    repository: str  # the project that the repository went by
    # for each file that existed: those of the fact's names and numbers that it had
    held: Mapping[str, Sequence[str]]
    # the identifiers among those that were in the same case, which then counts
    exact: tuple[str, ...] = ()

    @staticmethod
    def from_record(record: object) -> "Seen | None":
        """Read it from its JSON object.

        One that cannot be read gives None, so that no flag rests on it.
        """
        match record:
            case {"repository": str(repository), "held": dict(held), **rest} if all(
                map(_is_texts, held.values())
            ):
                exact = tuple(listed) if _is_texts(listed := rest.get("exact")) else ()
                return Seen(
                    repository, {path: tuple(anchors) for path, anchors in held.items()}, exact
                )
        return None

    def record(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value or key != "exact"}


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
    if any(each.missing for each in evidence):
        return "missing"
    return "changed" if any(each.lost for each in evidence) else None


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
    # when each field was last changed, so that a merge can tell the later edit
    edits: Mapping[str, str] = {}
    # the identities that it had elsewhere, where it was saved on its own
    aliases: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()  # patterns of the commands that it says not to run
    branch: str | None = None  # that it was saved on, unless that was the repository's default
    avoid_editing: tuple[str, ...] = ()  # the paths and globs that it says not to change by hand
    # where that branch then stood, as `common.branches.Work` has it
    branch_commit: str | None = None
    # Worked out when it is read, and never stored:
    stale: Staleness | None = None
    expired: bool = False
    evidence: tuple[Evidence, ...] = ()
    unmerged: str | None = None  # its branch, if this checkout has not merged that
    # for an unmerged fact, its predecessors, which still hold in this checkout
    corrects: tuple[int, ...] = ()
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


LEFT = "left"


class RuleMarks(NamedTuple):
    """What is remembered of one version of a file's rule: only hashes, so that a forgotten one is
    known, not kept.
    """

    mark: str  # of its wording
    body_mark: str  # of a rule's text without its headings, or of a team file's bytes
    details_mark: str
    uid: str  # of its fact
    gist_mark: str = ""  # shared by rules that differ only in headings which say nothing
    revision: str = ""  # as a team file states it
    left: str = ""  # not empty if the file no longer had it when it was last recorded


def as_having_left(entries: Iterable[RuleMarks], others: Iterable[RuleMarks]) -> list[RuleMarks]:
    """Return those `entries` that are not among `others`, marked as versions that their file no
    longer has.
    """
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
        return Outlook(
            self.today,
            self.absent | other.absent,
            self.reinstated | other.reinstated,
            {**self.unmerged, **other.unmerged},
            self.abandoned | other.abandoned,
            {**self.team_files, **other.team_files},
            {**self.replaced_by, **other.replaced_by},
            [*self.problems, *other.problems],
        )


class Place(NamedTuple):
    """A repository or a plain folder that uses a project, and what it can be known by after a move."""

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
    """Derive the identity of a fact from before version 3, the same in every copy and export of its
    database.

    Of the text it takes only the length, since an identity outlives a `forget`.
    """
    return identity.derived(fact_id, created_at, day, len(text))


class Hit(NamedTuple):
    """How well a fact matched a search."""

    id: int
    score: float
    weak_match: bool
