"""The JSON export: writing the current version, and reading every version."""

import json
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import Any, cast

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


def dump(snapshot: Snapshot) -> bytes:
    """Write an export, with one fact to a line, so that two can be compared with ordinary tools."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = (escape(encode(_record(fact))) for fact in snapshot.facts)
    tables = snapshot.side_tables._asdict() | {
        "imports": list(map(_import_row, snapshot.side_tables.imports))
    }
    members = "".join(
        f' "{key}": {escape(encode(value))},' for key, value in tables.items() if value
    )
    head = f'{{"schema_version": {VERSION}, "next_id": {snapshot.next_id},{members} "facts": [\n'
    return (head + ",\n".join(lines) + "\n]}\n").encode()


def _record(fact: Fact) -> dict[str, object]:
    values = ((field, fields.plain(fact, field.name)) for field in fields.STORED)
    return {field.name: value for field, value in values if value or field.is_always_exported}


def load(document: Any, zone: tzinfo) -> Snapshot:
    """Check what `parse_export` made of an export, from end to end, before anything is stored."""
    if not isinstance(document, dict) or "schema_version" not in document:
        raise phrases.NOT_AN_EXPORT()
    version = document["schema_version"]
    if str(version).removesuffix(".0") not in map(str, range(1, VERSION + 1)):
        raise phrases.UNKNOWN_EXPORT_VERSION(found=shorten(str(version), 20), known=VERSION)
    if not isinstance(records := document.get("facts"), list | Stream):
        raise phrases.NOT_AN_EXPORT()
    facts: Facts
    if isinstance(records, Stream):
        facts = Stream(lambda: _facts(records, zone), _checked_count(_facts(records, zone)))
    else:
        _checked_count(facts := list(_facts(records, zone)))
    try:
        return Snapshot(
            facts, fields.stored_id("next_id", document.get("next_id") or 1), _side_tables(document)
        )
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
    for name in record.keys() - _KEYS:  # a misspelt `superseded_by` would bring an old fact back
        raise phrases.UNKNOWN_ARGUMENT(name=shorten(name, 40), known=", ".join(_KEYS))
    values = fields.clean(record, fields.Surroundings(zone))
    for name in _REQUIRED:
        if name not in values:
            raise (
                phrases.EMPTY_TEXT()
                if name == "text" and record.get(name)
                else phrases.MISSING(name=name)
            )
    fact = Fact(
        project=values.pop("project", None), labels=Labels.from_meta(values.get("meta")), **values
    )
    return fact._replace(uid=fact.uid or first_uid(fact.id, fact.created_at, fact.date, fact.text))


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
        if (successor := successors[fact_id]) in successors:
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
    renames = _rows("renames", document.get("renames"), width=3)
    return SideTables(
        [
            (remote, project)
            for remote, project in _rows("remotes", document.get("remotes"), width=2)
        ],
        list(fields.uids("forgotten", document.get("forgotten"))),
        [Rename(dates.instant(fields.moment("renames", at)), old, new) for at, old, new in renames],
        list(filter(_is_followed, map(_imported, _list("imports", document.get("imports"))))),
        [_place(record) for record in _list("places", document.get("places"))],
    )


def _place(record: object) -> Place:
    match record:
        case [str(project), str(folder), int(stamp), str(remote), str(commit)] if (
            stamp.bit_length() < 64
        ):
            return Place(
                readable(project), readable(folder), stamp, readable(remote), readable(commit)
            )
    raise phrases.NOT_LIST(name="places")


def _import_row(record: ImportRecord) -> list[object]:
    """Return an import's record as it is exported.

    An entry's last parts are left out if they are empty.
    """
    return [
        *record[:-1],
        [[*entry[:4], *_without_empty_end(entry[4:])] for entry in record.entries],
    ]


def _without_empty_end(parts: tuple[str, ...]) -> tuple[str, ...]:
    return _without_empty_end(parts[:-1]) if parts and not parts[-1] else parts


def _is_an_entry(entry: object) -> bool:
    has_its_parts = isinstance(entry, list) and 4 <= len(entry) <= len(RuleMarks._fields)
    return has_its_parts and all(isinstance(part, str) for part in cast(list[object], entry))


def _is_followed(record: ImportRecord) -> bool:
    """Tell a followed file's record from that of a Markdown export, which version 4 kept too."""
    return not any(entry.gist_mark.startswith("id:") for entry in record.entries)


def _imported(record: object) -> ImportRecord:
    match record:
        case [str(project), str(name), str(location), dict(digests), list(entries)]:
            if all(map(_is_an_entry, entries)):
                return ImportRecord(
                    project, name, location, digests, [RuleMarks(*entry) for entry in entries]
                )
    raise phrases.NOT_LIST(name="imports")


def _list(name: str, value: object) -> list[Any]:
    if not isinstance(items := value or [], list):
        raise phrases.NOT_LIST(name=name)
    return items


def _rows(name: str, value: object, *, width: int) -> list[list[str]]:
    rows = _list(name, value)
    if not all(isinstance(row, list) and len(row) == width for row in rows):
        raise phrases.NOT_LIST(name=name)
    return [[coerce.required(name, item) for item in row] for row in rows]
