"""The JSON Lines file of `@modelcontextprotocol/server-memory`: entities with observations, and relations."""

import re
import time
from contextlib import suppress
from typing import Any

from mini_tars.common import coerce
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch
from mini_tars.messages import refusals
from mini_tars.models import Labels
from mini_tars.transfer import reading
from mini_tars.transfer.collector import Collector

_SOURCE = "server-memory"


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text)  # `splitlines` would also cut at characters that JSON leaves in strings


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
        for position, (subject, statement) in enumerate(statements, 1):
            place = f"{origin}.{position}" if len(statements) > 1 else origin
            try:
                collector.add(place, statement, Labels().record(_SOURCE), now, subject=subject)
            except DomainError as error:
                collector.skip(place, error)
    return collector.batch(dated=False)


def _record(line: str) -> dict[str, Any]:
    with suppress(DomainError):
        record = reading.parse_json(line.encode("utf-8", "surrogatepass"))  # as bytes, each line may have a mark
        if isinstance(record, dict) and str(record.get("type")).strip().lower() in ("entity", "relation"):
            return record
    raise refusals.FILE_GRAPH_LINE()


def _statements(record: dict[str, Any]) -> list[tuple[str, object]]:
    """Each as (subject, text), since an observation alone does not say what it is about."""
    if record["type"].strip().lower() == "relation":
        source, relation, target = (_field(record, name) for name in ("from", "relationType", "to"))
        return [("", f"{source} {relation.replace('_', ' ')} {target}")]
    kind = "" if coerce.absent(record.get("entityType")) else f" ({_field(record, 'entityType')})"
    entity = _field(record, "name") + kind
    observations = record.get("observations") or []
    observations = observations if isinstance(observations, list) else [observations]
    return [(f"{entity}: ", observation) for observation in observations] or [("", entity)]


def _field(record: dict[str, Any], name: str) -> str:
    return coerce.required(name, record.get(name))
