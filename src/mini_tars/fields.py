"""A fact's fields, each declared once, and the readers of a call's ids and query.

A field has its limit, its check, its column and its way of merging. The database row, the export,
`remember`, `edit`, merging and the check for secrets all follow `FIELDS`.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.common import coerce, dates, globs, identity, repositories
from mini_tars.common.paths import clean_path
from mini_tars.common.text import fold, to_json
from mini_tars.messages import phrases, refused
from mini_tars.models import Fact, Labels, Meta, Seen, read_list, read_meta

EVERYWHERE = "*"  # as a project: stored with none, searched in all
MAX_TEXT = 2_000
MAX_QUERY = 4_000
MAX_PROJECT = 100
MAX_KIND = 40
MAX_TAGS = 20
MAX_TAG = 64
MAX_FILES = 10
MAX_AVOIDED = MAX_FILES  # `_more` cuts both lists at one length
MAX_PATTERN = 200
MAX_BRANCH = 255
MAX_META_DEPTH = 32
MAX_STORED_ID = coerce.MAX_ID // 2 - 1  # of an imported fact: it leaves room for those that follow

_LIST_IN_TEXT = r"""\s*\[\s*["'\]]"""  # how `["a", "b"]` or `[]` starts, and a glob does not
_EXCEPTION = r"(?<!\S)!\S+"  # a word such as `!--dry-run` in the pattern of a command


class Surroundings(NamedTuple):
    """What a check needs beside the value: the zone of days, and the root that paths start from."""

    zone: tzinfo
    root: Path | None = None
    start: Path | None = None  # a shell's working directory, which a path is tried from first


class Field(NamedTuple):
    """One attribute of `Fact`.

    Its name is also its key in an export, and its argument if a call can give it. `check` takes
    that name and a value from outside, and returns the clean value or refuses it.
    """

    name: str
    check: Callable[[str, Any, Surroundings], Any]
    column: str | None = None  # None for a label, which is kept inside `meta`
    from_json: Callable[[str | None], Any] | None = None  # reads the column, if that holds JSON
    is_always_exported: bool = False  # the others are left out when empty
    is_editable: bool = False  # each change is stamped, and a merge takes the later one
    is_argument: bool = False  # of `remember`, and of `edit`
    is_inherited: bool = False  # by a correction that does not give it
    most: int = 0  # items, for a list; a merge of two unstamped lists keeps the items of both
    # What saving the same fact again makes of the value held and the value given.
    on_repeat: Callable[[Any, Any], Any] = lambda _held, given: given


# Checks of single values


def fact_id(name: str, value: object) -> int:
    """Read the id that a call names, also as the brief and the shell print it: `#7`."""
    if isinstance(value, str):
        value = value.strip().removeprefix("#")
    number = coerce.integer(name, value)
    if not 0 < number <= coerce.MAX_ID:
        raise phrases.UNKNOWN_ID(id=number)
    return number


def fact_ids(values: Iterable[object]) -> list[int]:
    """Read several ids, and drop the repeats."""
    return list(dict.fromkeys(fact_id("id", value) for value in values))


def id_in(query: str) -> int | None:
    """Return the id in a query that is nothing else, such as `#7`."""
    return int(query[1:]) if re.fullmatch(r"#[0-9]{1,15}", query) else None


def stored_id(name: str, value: object, *_: object) -> int:
    """Check an id that an imported file gives."""
    number = coerce.integer(name, value)
    if not 0 < number <= MAX_STORED_ID:
        raise phrases.OUT_OF_RANGE(name=name, least=1, most=MAX_STORED_ID)
    return number


def text(value: object) -> str:
    """Check a fact's text, and return it without the spaces around it."""
    if not isinstance(value, str):
        raise phrases.NOT_TEXT(name="text")
    clean = coerce.string("text", value).strip()
    if not clean:
        raise phrases.EMPTY_TEXT()
    if len(clean) > MAX_TEXT:
        raise refused(
            "text_too_long",
            "The text has {length} characters and the limit is {limit}. "
            "Split it into separate facts.",
            length=len(clean),
            limit=MAX_TEXT,
        )
    return clean


def query(value: object) -> str:
    """Check a query, and return it without the spaces around it."""
    clean = coerce.string("query", value).strip()
    if len(clean) > MAX_QUERY:
        raise refused(
            "text_too_long",
            "The query has {length} characters and the limit is {limit}. "
            "Search with its key words.",
            length=len(clean),
            limit=MAX_QUERY,
        )
    return clean


def project(value: object, *, name: str = "project") -> str | None:
    """Check the name of a project, if one is given."""
    clean = coerce.trimmed(name, value)
    if clean and len(clean) > MAX_PROJECT:
        raise refused(
            "invalid_project",
            "`{name}` has {length} characters and the limit is {limit}. Use a shorter one.",
            name=name,
            length=len(clean),
            limit=MAX_PROJECT,
        )
    return clean


def stored_project(project: str | None) -> str | None:
    """Return the project that is stored for a given name: none, for `*`."""
    return None if project == EVERYWHERE else project


def importance(name: str, value: object, *_: object) -> int:
    number = coerce.integer(name, value)
    if number not in (1, 2, 3):
        raise phrases.OUT_OF_RANGE(name=name, least=1, most=3)
    return number


def meta(name: str, value: object, *_: object) -> Meta:
    """Check a record. A value nested too deeply to be read back safely is kept as its JSON text."""
    if not isinstance(value, dict):
        raise phrases.NOT_OBJECT(name=name)
    try:
        return {key: to_json(item) if _is_too_deep(item) else item for key, item in value.items()}
    except RecursionError:
        raise phrases.NOT_OBJECT(name=name) from None


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list):
        return False
    if depth >= MAX_META_DEPTH:
        return True
    items = value.values() if isinstance(value, dict) else value
    return any(_is_too_deep(item, depth + 1) for item in items)


def moment(name: str, value: Any) -> datetime:
    """Read a timestamp. One that has a zone comes back in UTC."""
    try:
        when = dates.read_moment(value.strip())
        return when.astimezone(UTC) if when.tzinfo else when
    except (AttributeError, ValueError, OverflowError):
        raise refused(
            "invalid_argument",
            "`{name}` must be a timestamp such as 2026-03-04T12:00:00Z.",
            name=name,
        ) from None


def uids(name: str, value: object, *_: object) -> tuple[str, ...]:
    """Check a list of identities."""
    return tuple(_uid(name, uid) for uid in coerce.strings(name, value or []))


def _uid(name: str, value: object, *_: object) -> str:
    uid = coerce.string(name, value).strip()
    if not identity.is_valid(uid):
        raise refused(
            "invalid_export_file",
            "`uid` is not one that mini-tars wrote. Remove it, and the fact gets a new one.",
        )
    return uid


def _exact_text(name: str, value: object, *_: object) -> str:
    """Check a text, and keep the spaces around it, which an early release stored."""
    text(value)
    return coerce.string(name, value)


def _any_project(name: str, value: object, *_: object) -> str | None:
    """Check a project's name of any length, as 0.0.1 stored them."""
    return stored_project(coerce.trimmed(name, value))


def _day(_name: str, value: object, surroundings: Surroundings) -> str:
    return dates.read_day(value, surroundings.zone).isoformat()


def _timestamp(name: str, value: object, *_: object) -> str:
    return dates.timestamp(moment(name, value))


def _kind(name: str, value: object, *_: object) -> str:
    return coerce.at_most(name, coerce.string(name, value).strip(), MAX_KIND)


def _tags(name: str, value: object, *_: object) -> tuple[str, ...] | None:
    return coerce.words(name, value, most=MAX_TAGS, longest=MAX_TAG)


def _keywords(_name: str, value: object, *_: object) -> tuple[str, ...] | None:
    return coerce.keywords(value)


def _files(name: str, value: object, surroundings: Surroundings) -> tuple[str, ...] | None:
    """Check cited paths and globs. In a text, the commas of `*.{ts,tsx}` separate nothing."""
    if value == "null":
        return None
    if isinstance(value, str) and not re.match(_LIST_IN_TEXT, value):
        value = globs.split_at_commas(value)
    paths = dict.fromkeys(coerce.strings(name, value))
    if len(paths) > MAX_FILES:
        raise phrases.TOO_MANY(name=name, limit=MAX_FILES)
    cited = [repositories.cited(path, surroundings.root, surroundings.start) for path in paths]
    return tuple(dict.fromkeys(cited))


def _avoid(name: str, value: object, *_: object) -> tuple[str, ...] | None:
    """Check the patterns of commands. Case counts in them, since `-d` is not `-D`."""
    if value == "null":
        return None
    patterns = dict.fromkeys(" ".join(pattern.split()) for pattern in coerce.strings(name, value))
    if len(patterns) > MAX_AVOIDED:
        raise phrases.TOO_MANY(name=name, limit=MAX_AVOIDED)
    for pattern in patterns:
        without_exceptions = re.sub(_EXCEPTION, "", coerce.at_most(name, pattern, MAX_PATTERN))
        if not re.search(r"\w", without_exceptions):
            raise refused(
                "invalid_argument",
                '"{pattern}" in `avoid` has no literal word, so it would stop every command. '
                "Give the words that mark the command, such as `npm install`.",
                pattern=pattern,
            )
    return tuple(patterns)


def _branch(name: str, value: object, *_: object) -> str:
    return coerce.at_most(name, coerce.string(name, value), MAX_BRANCH)


def _seen(_name: str, value: object, *_: object) -> Seen | None:
    seen = Seen.from_record(value)
    if seen is None:
        return None
    held = {clean_path(path, None): anchors for path, anchors in seen.held.items()}
    return seen._replace(held=held)


def _edits(name: str, value: object, *_: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise phrases.NOT_OBJECT(name=name)
    return {field: dates.instant(moment(name, when)) for field, when in value.items()}


# Readers of columns that hold JSON


def _read_seen(stored: str | None) -> Seen | None:
    return Seen.from_record(read_meta(stored))


def _read_edits(stored: str | None) -> Meta:
    return read_meta(stored) or {}


# What a repeat makes of two lists


def _more_keywords(held: tuple[str, ...], given: tuple[str, ...]) -> tuple[str, ...]:
    """Join two lists. Past the limit, the oldest of those that were not given again make room."""
    keywords = coerce.distinct((*held, *given))
    excess = max(len(keywords) - coerce.MAX_KEYWORDS, 0)
    folded_given = {fold(keyword) for keyword in given}
    not_given_again = [keyword for keyword in keywords if fold(keyword) not in folded_given]
    dropped = not_given_again[:excess]
    return tuple(keyword for keyword in keywords if keyword not in dropped)


def _more(held: tuple[str, ...], given: tuple[str, ...]) -> tuple[str, ...]:
    """Join two lists of files or of commands. Past the limit, the oldest make room."""
    joined = tuple(dict.fromkeys((*held, *given)))
    return joined[-MAX_FILES:]


# The fields

_ARGUMENT: dict[str, Any] = {"is_argument": True, "is_editable": True}
_INHERITED: dict[str, Any] = _ARGUMENT | {"is_inherited": True}

# In the order of an export's keys.
FIELDS = (
    Field("id", stored_id, "id", is_always_exported=True),
    Field("text", _exact_text, "text", is_always_exported=True, is_editable=True),
    Field("date", _day, "fact_date", is_always_exported=True, **_ARGUMENT),
    Field("project", _any_project, "project", is_always_exported=True, is_editable=True),
    Field("created_at", _timestamp, "created_at", is_always_exported=True),
    Field("superseded_by", stored_id, "superseded_by", is_always_exported=True),
    Field("meta", meta, "meta", read_meta, is_always_exported=True),
    Field("kind", _kind, **_INHERITED),
    Field("tags", _tags, most=MAX_TAGS, **_INHERITED),
    Field("importance", importance, **_INHERITED),
    Field("uid", _uid, "uid", is_always_exported=True),
    Field(
        "keywords",
        _keywords,
        "keywords",
        read_list,
        is_always_exported=True,
        most=coerce.MAX_KEYWORDS,
        on_repeat=_more_keywords,
        **_INHERITED,
    ),
    # A correction inherits only the files that are still there: see `CurrentRepository.confirmed`.
    Field("files", _files, "files", read_list, most=MAX_FILES, on_repeat=_more, **_ARGUMENT),
    Field("seen", _seen, "seen", _read_seen, is_editable=True),
    Field("expires", _day, "expires", **_ARGUMENT),
    Field("retired", _day, "retired"),
    Field("edits", _edits, "edits", _read_edits),
    Field("aliases", uids, "aliases", read_list),
    # A correction may reverse a rule, so it inherits neither list of what to stop.
    Field("avoid", _avoid, "avoid", read_list, most=MAX_AVOIDED, on_repeat=_more, **_ARGUMENT),
    Field("branch", _branch, "branch", is_editable=True),
    Field(
        "avoid_editing",
        _files,
        "avoid_editing",
        read_list,
        most=MAX_FILES,
        on_repeat=_more,
        **_ARGUMENT,
    ),
    Field("branch_commit", _branch, "branch_commit", is_editable=True),
)
BY_NAME = {field.name: field for field in FIELDS}
STORED = [field for field in FIELDS if field.column]
EDITABLE = [field for field in FIELDS if field.is_editable]
ARGUMENTS = [field.name for field in FIELDS if field.is_argument]
STOPPING = ("avoid", "avoid_editing")  # the lists of what a fact says to stop
DEFAULTS: dict[str, Any] = Labels._field_defaults | Fact._field_defaults | {"project": None}


def clean(values: Mapping[str, object], surroundings: Surroundings) -> dict[str, Any]:
    """Check each value as the field of its name.

    One that is null or blank was left out, and is dropped.
    """
    clean_values = {}
    for name, value in values.items():
        if coerce.is_absent(value):
            continue
        clean_value = BY_NAME[name].check(name, value, surroundings)
        if clean_value is not None:
            clean_values[name] = clean_value
    return clean_values


def json_value(fact: Fact, name: str) -> Any:
    """Return a field's value as JSON should write it."""
    value = getattr(fact, name)
    return value.record() if isinstance(value, Seen) else value


def with_values(fact: Fact, values: Mapping[str, Any], source: str) -> Fact:
    """Return a fact with these fields set.

    New labels go into its `meta`, whose other keys stay as they are.
    """
    label_values = {name: value for name, value in values.items() if name in Labels._fields}
    other_values = {name: value for name, value in values.items() if name not in Labels._fields}
    labels = fact.labels._replace(**label_values)
    fact = fact._replace(**other_values)
    if labels == fact.labels:
        return fact
    if not fact.meta:
        return fact._replace(meta=labels.record(source), labels=labels)
    return fact._replace(meta=fact.meta | labels.as_meta(), labels=labels)
