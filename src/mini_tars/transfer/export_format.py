"""The export format: writing the current version, and reading every version."""

import json
import marshal
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from typing import Any

from mini_tars.common import coerce, dates, identity
from mini_tars.common.text import escape, shorten
from mini_tars.errors import DomainError
from mini_tars.facts import fields
from mini_tars.facts.draft import Export
from mini_tars.facts.staleness import clean_path
from mini_tars.messages import refusals
from mini_tars.models import Fact, ImportRecord, Labels, Rename, RuleMarks, Seen, SideTables, first_uid
from mini_tars.transfer.streaming import Packed

VERSION = 3
MAX_FACTS = 2_000_000

_ALWAYS = ("id", "text", "date", "project", "created_at", "superseded_by", "meta", "uid", "keywords")
_IF_ANY = ("files", "seen", "expires", "retired", "edits", "aliases")
_FIELDS = _ALWAYS + _IF_ANY


def dump(export: Export) -> bytes:
    """One fact to a line, so that two exports can be compared with ordinary tools."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = (escape(encode(_record(fact))) for fact in export.facts)
    parts = export.side_tables._asdict() | {"imports": list(map(_import_row, export.side_tables.imports))}
    side_tables = "".join(f' "{key}": {escape(encode(value))},' for key, value in parts.items() if value)
    head = f'{{"schema_version": {VERSION}, "next_id": {export.next_id},{side_tables} "facts": [\n'
    return (head + ",\n".join(lines) + "\n]}\n").encode()


def _record(fact: Fact) -> dict[str, object]:
    values = fact._asdict() | {"seen": fact.seen and fact.seen._asdict()}
    return {name: values[name] for name in _FIELDS if name in _ALWAYS or values[name]}


class _CheckedFacts:
    """Kept as bytes, which take a quarter of the room, and unpacked one at a time."""

    def __init__(self, packed: list[bytes]) -> None:
        self._packed = packed

    @staticmethod
    def pack(fact: Fact) -> bytes:
        plain: list[Any] = [[*value] if isinstance(value, Labels | Seen) else value for value in fact]
        return marshal.dumps(plain)

    def __iter__(self) -> Iterator[Fact]:
        for fact in map(Fact._make, map(marshal.loads, self._packed)):
            yield fact._replace(labels=Labels(*fact.labels), seen=fact.seen and Seen(*fact.seen))

    def __len__(self) -> int:
        return len(self._packed)


def load(document: Any, zone: tzinfo) -> Export:
    """Check what `streaming.parse` made of an export, from end to end, before anything is stored."""
    if not isinstance(document, dict) or "schema_version" not in document:
        raise refusals.NOT_AN_EXPORT()
    version = document["schema_version"]
    if str(version).removesuffix(".0") not in map(str, range(1, VERSION + 1)):
        raise refusals.UNKNOWN_EXPORT_VERSION(found=shorten(str(version), 20), known=VERSION)
    if not isinstance(records := document.get("facts"), Packed):
        raise refusals.NOT_AN_EXPORT()
    if len(records) > MAX_FACTS:
        raise refusals.FILE_TOO_MANY(limit=f"{MAX_FACTS:,}")
    successors: dict[int, int | None] = {}
    uids = set()
    for position, record in enumerate(records):
        try:
            fact = _fact(marshal.loads(record), zone)
        except DomainError as error:
            raise refusals.FILE_FACT(position=position + 1, problem=error.message) from None
        if fact.uid in uids:  # a line copied by hand, to make a new fact
            fact = fact._replace(uid=identity.fresh())
        if fact.id in successors:
            raise refusals.FILE_REPEATED_ID(id=fact.id)
        uids.add(fact.uid)
        successors[fact.id], records[position] = fact.superseded_by, _CheckedFacts.pack(fact)
    _check_links(successors)
    try:
        return Export(_CheckedFacts(records), _id("next_id", document.get("next_id") or 1), _side_tables(document))
    except DomainError as error:
        raise refusals.FILE_FIELD(problem=error.message) from None


def _fact(record: Any, zone: tzinfo) -> Fact:
    if not isinstance(record, dict):
        raise refusals.NOT_OBJECT(name="fact")
    for name in record.keys() - _FIELDS:  # a misspelt `superseded_by` would bring an old fact back
        raise refusals.UNKNOWN_ARGUMENT(name=shorten(name, 40), known=", ".join(_FIELDS))
    for name in ("id", "text", "date", "created_at"):
        if record.get(name) is None:
            raise refusals.MISSING(name=name)
    fields.text(record["text"])
    successor, meta = record.get("superseded_by"), fields.meta(record.get("meta"))
    fact = Fact(
        id=_id("id", record["id"]),
        text=coerce.string("text", record["text"]),
        date=dates.read_day(record["date"], zone).isoformat(),
        project=fields.stored_as(fields.any_project(record.get("project"))),
        created_at=dates.timestamp(_moment("created_at", record["created_at"])),
        superseded_by=None if coerce.absent(successor) else _id("superseded_by", successor),
        meta=meta,
        labels=Labels.from_meta(meta),
        keywords=coerce.keywords(record.get("keywords")) or (),
        files=tuple(clean_path(path, None) for path in fields.files(record.get("files")) or ()),
        seen=_seen(record.get("seen")),
        expires=_day(record.get("expires"), zone),
        retired=_day(record.get("retired"), zone),
        edits=_edits(record.get("edits")),
        aliases=tuple(_uids("aliases", record.get("aliases"))),
    )
    return fact._replace(uid=_uid(record.get("uid")) or first_uid(fact.id, fact.created_at, fact.date, fact.text))


def _side_tables(document: dict[str, Any]) -> SideTables:
    renames = _rows("renames", document.get("renames"), width=3)
    return SideTables(
        [(remote, project) for remote, project in _rows("remotes", document.get("remotes"), width=2)],
        _uids("forgotten", document.get("forgotten")),
        [Rename(dates.instant(_moment("renames", at)), old, new) for at, old, new in renames],
        [_imported(record) for record in _list("imports", document.get("imports"))],
    )


def _import_row(record: ImportRecord) -> list[object]:
    """Only a rule file's entries have a gist."""
    return [*record[:-1], [entry if entry.gist_mark else entry[:-1] for entry in record.entries]]


def _imported(record: object) -> ImportRecord:
    match record:
        case [str(project), str(name), str(location), dict(digests), list(entries)]:
            if all(isinstance(entry, list) and list(map(type, entry)) in ([str] * 4, [str] * 5) for entry in entries):
                return ImportRecord(project, name, location, digests, [RuleMarks(*entry) for entry in entries])
    raise refusals.NOT_LIST(name="imports")


def _list(name: str, value: object) -> list[Any]:
    if not isinstance(items := value or [], list):
        raise refusals.NOT_LIST(name=name)
    return items


def _rows(name: str, value: object, *, width: int) -> list[list[str]]:
    rows = _list(name, value)
    if not all(isinstance(row, list) and len(row) == width for row in rows):
        raise refusals.NOT_LIST(name=name)
    return [[coerce.required(name, item) for item in row] for row in rows]


def _uids(name: str, value: object) -> list[str]:
    return list(filter(None, map(_uid, coerce.strings(name, value)))) if value else []


def _day(value: object, zone: tzinfo) -> str | None:
    return None if coerce.absent(value) else dates.read_day(value, zone).isoformat()


def _seen(value: object) -> Seen | None:
    seen = Seen.from_record(value)
    return seen and seen._replace(held={clean_path(path, None): anchors for path, anchors in seen.held.items()})


def _edits(value: object) -> dict[str, str]:
    if not isinstance(value, dict | None):
        raise refusals.NOT_OBJECT(name="edits")
    return {name: dates.instant(_moment("edits", when)) for name, when in (value or {}).items()}


def _uid(value: object) -> str | None:
    if coerce.absent(value):
        return None
    if not identity.is_valid(uid := coerce.string("uid", value).strip()):
        raise refusals.FILE_UID()
    return uid


def _id(name: str, value: object) -> int:
    number = coerce.integer(name, value)
    if not 0 < number < coerce.MAX_ID // 2:  # leaves room for the facts that follow
        raise refusals.OUT_OF_RANGE(name=name, least=1, most=coerce.MAX_ID // 2 - 1)
    return number


def _moment(name: str, value: Any) -> datetime:
    try:
        moment = dates.read_moment(value.strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment
    except (AttributeError, ValueError, OverflowError):
        raise refusals.NOT_TIMESTAMP(name=name) from None


def _check_links(successors: dict[int, int | None]) -> None:
    reached_from: dict[int, int] = {}
    for start in successors:
        fact_id = start
        while (following := successors[fact_id]) and fact_id not in reached_from:
            reached_from[fact_id] = start
            if following not in successors:
                raise refusals.FILE_MISSING_LINK(id=fact_id, missing=following)
            fact_id = following
            if reached_from.get(fact_id) == start:
                raise refusals.FILE_LOOP(id=fact_id)
