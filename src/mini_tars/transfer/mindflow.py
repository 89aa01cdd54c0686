"""Reading mindflow's ContextStore: a SQLite table of events, each with a JSON payload."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import to_json
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch
from mini_tars.messages import phrases, refused
from mini_tars.storage.connections import connect
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector

_EVENTS = """
    SELECT id, CAST(source AS TEXT), CAST(kind AS TEXT), CAST(payload AS BLOB), created_at
    FROM events
    ORDER BY id
"""


class _Defaults(NamedTuple):
    """What older payloads lack."""

    type: str
    routine_id: str | None
    importance: int
    tags: list[str]


_DEFAULTS_BY_KIND = {
    "ideia": _Defaults("capture", None, 2, ["ideia"]),
    "gratidao": _Defaults("capture", None, 3, ["gratidão"]),
    "briefing": _Defaults("routine_result", "briefing", 1, []),
    "brisa": _Defaults("routine_result", "brisa", 1, []),
    "setup": _Defaults("system", "setup", 2, ["setup", "perfil"]),
}


def read(path: Path, collector: Collector) -> Batch:
    for event_id, source, kind, data, created_at in _events(path):
        try:
            payload = _payload(data)
            text = _take_text(payload)
            collector.add(text, _meta(payload, source, kind), created_at)
        except DomainError as error:
            collector.skip(f"event {event_id}", error)
    return collector.batch(events=True)


def _payload(data: bytes | None) -> dict[str, Any]:
    try:
        payload = input_files.parse_json(data or b"")
    except DomainError:
        payload = None
    if not isinstance(payload, dict):
        raise phrases.NOT_OBJECT(name="payload")
    return payload


def _take_text(payload: dict[str, Any]) -> object:
    """Remove and return a payload's text. Its profile and actions stand in for a missing one."""
    text = payload.pop("text", None)
    extras = {key: payload[key] for key in ("profile", "actions") if payload.get(key)}
    if coerce.is_absent(text) and extras:
        return to_json(extras)
    return text


def _meta(payload: dict[str, Any], source: str | None, kind: str | None) -> dict[str, Any]:
    defaults = _DEFAULTS_BY_KIND.get(kind or "", _Defaults("capture", None, 1, []))
    meta = {"source": source, **defaults._asdict(), **payload}
    if payload.get("version") in (None, "0", 0):
        meta["version"] = "1"
    meta["kind"] = kind or "nota"
    return meta


def _events(path: Path) -> list[tuple[Any, ...]]:
    with path.open("rb") as file:
        is_in_wal_mode = file.read(20)[18:] == b"\2\2"
    # Even a reader creates side files for a WAL database, unless told that nothing will change.
    is_resting = is_in_wal_mode and not Path(f"{path}-wal").exists()
    try:
        with closing(connect(path, "immutable" if is_resting else "ro")) as connection:
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            return connection.execute(_EVENTS).fetchall()
    except sqlite3.Error as error:
        raise refused(
            "invalid_export_file",
            "{path} is not a readable mindflow database. For a mini-tars one, export it and "
            "import that file.",
            path=path,
        ) from error
