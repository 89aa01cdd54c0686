"""Reading the JSON Lines file of `@modelcontextprotocol/server-memory`: entities with observations,
and relations.
"""

import re
import time
from contextlib import suppress
from typing import Any

from mini_tars.common import coerce
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch
from mini_tars.messages import phrases, refused
from mini_tars.models import Labels
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector

_SOURCE = "server-memory"


def _lines(text: str) -> list[str]:
    # `splitlines` would also cut at characters that JSON leaves in strings
    return re.split(r"\r\n|\r|\n", text)


def recognises(text: str) -> bool:
    for line in _lines(text[:1_000_000])[:20]:
        with suppress(DomainError):
            _record(line)
            return True
    return False


def read(text: str, collector: Collector) -> Batch:
    now = time.time()
    for number, line in enumerate(_lines(text), 1):
        origin = f"line {number}"
        try:
            statements = _statements(_record(line)) if line.strip() else []
        except DomainError as error:
            collector.skip(origin, error)
            continue
        for position, (subject, statement, when) in enumerate(statements, 1):
            place = f"{origin}.{position}" if len(statements) > 1 else origin
            try:
                if "\ufffd" in f"{subject}{statement}":
                    raise phrases.FILE_ENCODING()
                collector.add(statement, Labels().record(_SOURCE), when or now, subject=subject)
            except DomainError as error:
                collector.skip(place, error)
    return collector.batch(dated=False)


def _record(line: str) -> dict[str, Any]:
    with suppress(DomainError):
        # as bytes, each line may have a mark
        record = input_files.parse_json(line.encode("utf-8", "surrogatepass"))
        if isinstance(record, dict) and _type_of(record) in ("entity", "relation"):
            return record
    raise refused(
        "invalid_export_file",
        "It is not an entity or a relation in valid JSON. Mend the line and import again.",
    )


def _type_of(record: dict[str, Any]) -> str:
    if record.keys() >= {"from", "to", "relationType"}:
        return "relation"
    if "name" in record and not record.keys().isdisjoint(("observations", "entityType")):
        return "entity"
    return str(record.get("type")).strip().lower()


def _statements(record: dict[str, Any]) -> list[tuple[str, object, object]]:
    """List a record's statements as (subject, text, time), since an observation alone does not say
    what it is about.
    """
    when = _time_of(record)
    if _type_of(record) == "relation":
        source, relation, target = (_field(record, name) for name in ("from", "relationType", "to"))
        return [("", f"{source} {relation.replace('_', ' ')} {target}", when)]
    kind = "" if coerce.absent(record.get("entityType")) else f" ({_field(record, 'entityType')})"
    entity = _field(record, "name") + kind
    observations = record.get("observations") or []
    statements: list[tuple[str, object, object]] = []
    for each in observations if isinstance(observations, list) else [observations]:
        details = (
            each
            if isinstance(each, dict) and not each.keys().isdisjoint(("text", "content"))
            else {"text": each}
        )
        statements.append(
            (
                f"{entity}: ",
                details.get("text") or details.get("content"),
                _time_of(details) or when,
            )
        )
    return statements or [("", entity, when)]


def _time_of(record: dict[str, Any]) -> object:
    return record.get("timestamp") or record.get("createdAt") or record.get("created_at")


def _field(record: dict[str, Any], name: str) -> str:
    return coerce.required(name, record.get(name))
