"""The JSON export: writing the current version, and reading every version."""

import json
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import Any

from mini_tars import fields, lifecycle
from mini_tars.common import coerce, dates, identity
from mini_tars.common.text import escape, readable, shorten
from mini_tars.errors import DomainError
from mini_tars.messages import phrases, refused
from mini_tars.models import (
    Fact,
    Facts,
    ImportRecord,
    Labels,
    Place,
    Rename,
    RuleMarks,
    SideTables,
    Snapshot,
    first_uid,
)
from mini_tars.transfer.input_files import Stream

VERSION = 5
MAX_FACTS = 2_000_000
_KEYS = [field.name for field in fields.STORED]
_REQUIRED = ("id", "text", "date", "created_at")
_REQUIRED_MARKS = 4  # of a `RuleMarks`; the later ones are left out if they are empty


def dump(snapshot: Snapshot) -> bytes:
    """Write an export, with one fact to a line, so that two can be compared with ordinary tools."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    tables = snapshot.side_tables._asdict()
    tables["imports"] = [_import_row(record) for record in snapshot.side_tables.imports]

    head = f'{{"schema_version": {VERSION}, "next_id": {snapshot.next_id},'
    for name, rows in tables.items():
        if rows:
            head += f' "{name}": {escape(encode(rows))},'
    lines = (escape(encode(_record(fact))) for fact in snapshot.facts)
    return (head + ' "facts": [\n' + ",\n".join(lines) + "\n]}\n").encode()


def _record(fact: Fact) -> dict[str, object]:
    record = {}
    for field in fields.STORED:
        value = fields.json_value(fact, field.name)
        if value or field.is_always_exported:
            record[field.name] = value
    return record


def _import_row(record: ImportRecord) -> list[object]:
    entries = [_entry_row(entry) for entry in record.entries]
    return [record.project, record.name, record.location, record.digests, entries]


def _entry_row(entry: RuleMarks) -> list[str]:
    row = list(entry)
    while len(row) > _REQUIRED_MARKS and not row[-1]:
        row.pop()
    return row


def load(document: Any, zone: tzinfo) -> Snapshot:
    """Check what `parse_export` made of an export, from end to end, before anything is stored."""
    if not isinstance(document, dict) or "schema_version" not in document:
        raise phrases.NOT_AN_EXPORT()
    version = document["schema_version"]
    known_versions = [str(number) for number in range(1, VERSION + 1)]
    if str(version).removesuffix(".0") not in known_versions:
        raise phrases.UNKNOWN_EXPORT_VERSION(found=shorten(str(version), 20), known=VERSION)

    records = document.get("facts")
    facts: Facts
    if isinstance(records, Stream):
        count = _checked_count(_facts(records, zone))
        facts = Stream(lambda: _facts(records, zone), count)
    elif isinstance(records, list):
        facts = list(_facts(records, zone))
        _checked_count(facts)
    else:
        raise phrases.NOT_AN_EXPORT()

    try:
        next_id = fields.stored_id("next_id", document.get("next_id") or 1)
        return Snapshot(facts, next_id, _side_tables(document))
    except DomainError as error:
        raise refused(
            "invalid_export_file", "In the export: {problem}", problem=error.message
        ) from None


def _facts(records: Iterable[Any], zone: tzinfo) -> Iterator[Fact]:
    uids = set()
    for position, record in enumerate(records, 1):
        if position > MAX_FACTS:
            raise refused(
                "invalid_export_file",
                "The file has more than {limit} facts. Export a project at a time.",
                limit=f"{MAX_FACTS:,}",
            )
        try:
            fact = _fact(record, zone)
        except DomainError as error:
            raise refused(
                "invalid_export_file",
                "Item {position} of `facts`: {problem}",
                position=position,
                problem=error.message,
            ) from None
        if fact.uid in uids:  # a line copied by hand, to make a new fact
            fact = fact._replace(uid=identity.derived(fact.uid, fact.id))
        uids.add(fact.uid)
        yield fact


def _fact(record: Any, zone: tzinfo) -> Fact:
    if not isinstance(record, dict):
        raise phrases.NOT_OBJECT(name="fact")
    unknown = record.keys() - _KEYS
    if unknown:  # a misspelt `superseded_by` would bring an old fact back
        raise phrases.UNKNOWN_ARGUMENT(name=shorten(unknown.pop(), 40), known=", ".join(_KEYS))

    values = fields.clean(record, fields.Surroundings(zone))
    for name in _REQUIRED:
        if name in values:
            continue
        if name == "text" and record.get(name):
            raise phrases.EMPTY_TEXT()
        raise phrases.MISSING(name=name)

    project = values.pop("project", None)
    fact = Fact(project=project, labels=Labels.from_meta(values.get("meta")), **values)
    if fact.uid:
        return fact
    return fact._replace(uid=first_uid(fact.id, fact.created_at, fact.date, fact.text))


def _checked_count(facts: Iterable[Fact]) -> int:
    """Count the facts, and refuse a repeated id, a link to a missing fact or a loop."""
    successors: dict[int, int | None] = {}
    for fact in facts:
        if fact.id in successors:
            raise refused(
                "invalid_export_file",
                "Two facts have the id {id}. Give one of them an unused id.",
                id=fact.id,
            )
        successors[fact.id] = fact.superseded_by
    for fact_id in lifecycle.broken_links(successors):
        successor = successors[fact_id]
        if successor in successors:
            raise refused(
                "invalid_export_file",
                "The `superseded_by` links of fact {id} form a loop. Set the current fact's link "
                "to null.",
                id=successor,
            )
        raise refused(
            "invalid_export_file",
            "Fact {id} is superseded by {missing}, which is not in the file. Add it, or set the "
            "link to null.",
            id=fact_id,
            missing=successor,
        )
    return len(successors)


def _side_tables(document: dict[str, Any]) -> SideTables:
    rename_rows = _rows_of_texts(document, "renames", width=3)
    remote_rows = _rows_of_texts(document, "remotes", width=2)
    remotes = [(remote, project) for remote, project in remote_rows]
    forgotten = list(fields.uids("forgotten", document.get("forgotten")))
    renames = [_rename(*row) for row in rename_rows]
    imports = [_import_record(row) for row in _rows(document, "imports")]
    followed = [record for record in imports if _is_followed(record)]
    places = [_place(row) for row in _rows(document, "places")]
    return SideTables(remotes, forgotten, renames, followed, places)


def _rows(document: dict[str, Any], name: str) -> list[Any]:
    rows = document.get(name) or []
    if not isinstance(rows, list):
        raise phrases.NOT_LIST(name=name)
    return rows


def _rows_of_texts(document: dict[str, Any], name: str, *, width: int) -> list[list[str]]:
    rows = _rows(document, name)
    if not all(isinstance(row, list) and len(row) == width for row in rows):
        raise phrases.NOT_LIST(name=name)
    return [[coerce.required(name, item) for item in row] for row in rows]


def _rename(at: str, old: str, new: str) -> Rename:
    moment = fields.moment("renames", at)
    return Rename(dates.instant(moment), old, new)


def _import_record(row: object) -> ImportRecord:
    match row:
        case [str(project), str(name), str(location), dict(digests), list(entries)]:
            if all(_is_an_entry(entry) for entry in entries):
                marks = [RuleMarks(*entry) for entry in entries]
                return ImportRecord(project, name, location, digests, marks)
    raise phrases.NOT_LIST(name="imports")


def _is_an_entry(entry: object) -> bool:
    if not isinstance(entry, list):
        return False
    has_its_parts = _REQUIRED_MARKS <= len(entry) <= len(RuleMarks._fields)
    return has_its_parts and all(isinstance(part, str) for part in entry)


def _is_followed(record: ImportRecord) -> bool:
    """Tell a followed file's record from that of a Markdown export, which version 4 kept too."""
    return not any(entry.gist_mark.startswith("id:") for entry in record.entries)


def _place(row: object) -> Place:
    match row:
        case [str(project), str(folder), int(stamp), str(remote), str(commit)]:
            if stamp.bit_length() < 64:
                return Place(
                    readable(project), readable(folder), stamp, readable(remote), readable(commit)
                )
    raise phrases.NOT_LIST(name="places")
