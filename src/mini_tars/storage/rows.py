"""A fact as a row of the `facts` table, and back."""

from collections.abc import Sequence
from typing import Any

from mini_tars.common.text import to_json
from mini_tars.models import Fact, Labels, Seen, read_list, read_meta
from mini_tars.storage import schema

COLUMNS = (
    *("id", "text", "fact_date", "project", "created_at", "superseded_by", "meta"),
    *("uid", "keywords", "files", "seen", "expires", "retired", "edits", "aliases", "text_checksum"),
)


def row_of(fact: Fact) -> tuple[object, ...]:
    return (
        *fact[:6],
        None if fact.meta is None else to_json(fact.meta),
        fact.uid or None,
        _json(fact.keywords),
        _json(fact.files),
        _json(fact.seen and fact.seen._asdict()),
        fact.expires,
        fact.retired,
        _json(fact.edits),
        _json(fact.aliases),
        schema.checksum(fact.text),
    )


def fact_of(row: Sequence[Any]) -> Fact:
    fact_id, text, day, project, created_at, successor, meta = row[:7]
    uid, keywords, files, seen, expires, retired, edits, aliases, _checksum = row[7:]
    return Fact(
        fact_id,
        text,
        day,
        project,
        created_at,
        successor,
        meta=read_meta(meta),
        labels=Labels.from_json(meta),
        uid=uid,
        keywords=read_list(keywords),
        files=read_list(files),
        seen=Seen.from_record(read_meta(seen)),
        expires=expires,
        retired=retired,
        edits=read_meta(edits) or {},
        aliases=read_list(aliases),
    )


def _json(value: object) -> str | None:
    return to_json(value) if value else None
