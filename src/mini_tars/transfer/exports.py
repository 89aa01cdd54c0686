"""The export format: writing the current version, and reading every version."""

import json
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from mini_tars.common import coerce, dates
from mini_tars.common.text import escape, shorten
from mini_tars.errors import DomainError
from mini_tars.facts.merging import Progress
from mini_tars.messages import refusals
from mini_tars.models import Fact
from mini_tars.store import Store

VERSION = 2

_FIELDS = ("id", "text", "date", "project", "created_at", "superseded_by", "meta")


@dataclass(frozen=True, slots=True)
class Export:
    facts: list[Fact]
    next_id: int = 1


def take(store: Store) -> Export:
    with store.reading():
        return Export(store.all(), store.next_id())


def restore(store: Store, export: Export, progress: Progress = iter) -> None:
    """Fill an empty database, keeping ids and links. All or nothing."""
    with store.writing():
        if not store.is_empty():
            raise refusals.DATABASE_NOT_EMPTY(path=store.path)
        store.restore(progress(export.facts), export.next_id)


def dump(export: Export) -> bytes:
    """One fact to a line, so that two exports can be compared with ordinary tools."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = (escape(encode({name: getattr(fact, name) for name in _FIELDS})) for fact in export.facts)
    head = f'{{"schema_version": {VERSION}, "next_id": {export.next_id}, "facts": [\n'
    return (head + ",\n".join(lines) + "\n]}\n").encode()


def load(document: Any, zone: tzinfo) -> Export:
    """Check a parsed export from end to end, before anything is stored."""
    if not isinstance(document, dict) or "schema_version" not in document:
        raise refusals.NOT_AN_EXPORT()
    version = document["schema_version"]
    if str(version).removesuffix(".0") not in map(str, range(1, VERSION + 1)):
        raise refusals.UNKNOWN_EXPORT_VERSION(found=shorten(str(version), 20), known=VERSION)
    if not isinstance(document.get("facts"), list):
        raise refusals.NOT_AN_EXPORT()
    facts: dict[int, Fact] = {}
    for position, record in enumerate(document["facts"], 1):
        try:
            fact = _fact(record, zone)
        except DomainError as error:
            raise refusals.FILE_FACT(position=position, problem=error.message) from None
        if facts.setdefault(fact.id, fact) is not fact:
            raise refusals.FILE_REPEATED_ID(id=fact.id)
    _check_links(facts)
    try:
        return Export(list(facts.values()), _id("next_id", document.get("next_id") or 1))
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
    coerce.fact_text(record["text"])
    project, successor, meta = record.get("project"), record.get("superseded_by"), record.get("meta")
    if not isinstance(meta, dict | None):
        raise refusals.NOT_OBJECT(name="meta")
    return Fact(
        id=_id("id", record["id"]),
        text=coerce.string("text", record["text"]),
        date=dates.read_day(record["date"], zone).isoformat(),
        # No length limit: version 1 had none, and what it stored must come back.
        project=None if coerce.absent(project) else coerce.string("project", project),
        created_at=_created_at(record["created_at"]),
        superseded_by=None if coerce.absent(successor) else _id("superseded_by", successor),
        meta=meta,
    )


def _id(name: str, value: object) -> int:
    number = coerce.integer(name, value)
    if not 0 < number < coerce.MAX_ID // 2:  # leaves room for the facts that follow
        raise refusals.OUT_OF_RANGE(name=name, least=1, most=coerce.MAX_ID // 2 - 1)
    return number


def _created_at(value: Any) -> str:
    try:
        return dates.timestamp(datetime.fromisoformat(value.strip()))
    except (AttributeError, ValueError, OverflowError):
        raise refusals.NOT_TIMESTAMP(name="created_at") from None


def _check_links(facts: dict[int, Fact]) -> None:
    reached_from: dict[int, int] = {}
    for start in facts.values():
        fact = start
        while fact.superseded_by and fact.id not in reached_from:
            reached_from[fact.id] = start.id
            if fact.superseded_by not in facts:
                raise refusals.FILE_MISSING_LINK(id=fact.id, missing=fact.superseded_by)
            fact = facts[fact.superseded_by]
            if reached_from.get(fact.id) == start.id:
                raise refusals.FILE_LOOP(id=fact.id)
