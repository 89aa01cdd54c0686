"""Reading mindflow's ContextStore: a SQLite table of events, each with a JSON payload."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from mini_tars.common import coerce
from mini_tars.common.text import to_json
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch
from mini_tars.messages import phrases, refused
from mini_tars.storage.connections import connect
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector

# What older payloads lack, by the event's kind: type, routine_id, importance, tags.
_DEFAULTS: dict[str, tuple[str, str | None, int, list[str]]] = {
    "ideia": ("capture", None, 2, ["ideia"]),
    "gratidao": ("capture", None, 3, ["gratidão"]),
    "briefing": ("routine_result", "briefing", 1, []),
    "brisa": ("routine_result", "brisa", 1, []),
    "setup": ("system", "setup", 2, ["setup", "perfil"]),
}


def read(path: Path, collector: Collector) -> Batch:
    for event_id, source, kind, payload, created_at in _events(path):
        origin = f"event {event_id}"
        try:
            record = _payload(payload)
            text = record.pop("text", None)
            if coerce.absent(text) and (
                extras := {key: record[key] for key in ("profile", "actions") if record.get(key)}
            ):
                text = to_json(extras)
            collector.add(text, _meta(record, source, kind), created_at)
        except DomainError as error:
            collector.skip(origin, error)
    return collector.batch(events=True)


def _payload(data: bytes | None) -> dict[str, Any]:
    with suppress(DomainError):
        if isinstance(record := input_files.parse_json(data or b""), dict):
            return record
    raise phrases.NOT_OBJECT(name="payload")


def _meta(payload: dict[str, Any], source: str | None, kind: str | None) -> dict[str, Any]:
    defaults = _DEFAULTS.get(kind or "", ("capture", None, 1, []))
    record = {
        "source": source,
        **dict(zip(("type", "routine_id", "importance", "tags"), defaults, strict=True)),
    }
    version = payload.get("version")
    return (
        record
        | payload
        | {"version": "1" if version in (None, "0", 0) else version, "kind": kind or "nota"}
    )


def _events(path: Path) -> list[tuple[Any, ...]]:
    with path.open("rb") as file:
        resting_wal = file.read(20)[18:] == b"\2\2" and not Path(f"{path}-wal").exists()
    # Even a reader creates side files for a WAL database, unless it is told that nothing will
    # change.
    try:
        with closing(connect(path, "immutable" if resting_wal else "ro")) as connection:
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            blob = "CAST(payload AS BLOB)"
            return connection.execute(
                f"SELECT id, CAST(source AS TEXT), CAST(kind AS TEXT), {blob}, created_at FROM "
                "events ORDER BY id"
            ).fetchall()
    except sqlite3.Error as error:
        raise refused(
            "invalid_export_file",
            "{path} is not a readable mindflow database. For a mini-tars one, export it and "
            "import that file.",
            path=path,
        ) from error
