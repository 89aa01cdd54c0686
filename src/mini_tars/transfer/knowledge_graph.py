"""Reading the JSON Lines of `@modelcontextprotocol/server-memory`: entities and relations."""

import re
import time
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch
from mini_tars.messages import phrases, refused
from mini_tars.models import Labels
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector

_SOURCE = "server-memory"


class _Statement(NamedTuple):
    """What becomes one fact: an observation, a relation, or an entity with no observation."""

    subject: str  # since an observation alone does not say what it is about
    text: object
    when: object


def recognises(text: str) -> bool:
    """Tell whether one of a text's first lines is an entity or a relation."""
    first_lines = _lines(text[:1_000_000])[:20]
    return any(_record_in(line) for line in first_lines)


def read(text: str, collector: Collector) -> Batch:
    now = time.time()
    for number, line in enumerate(_lines(text), 1):
        if not line.strip():
            continue
        origin = f"line {number}"
        try:
            statements = _statements_in(line)
        except DomainError as error:
            collector.skip(origin, error)
            continue
        for position, statement in enumerate(statements, 1):
            place = f"{origin}.{position}" if len(statements) > 1 else origin
            try:
                _add(statement, now, collector)
            except DomainError as error:
                collector.skip(place, error)
    return collector.batch(dated=False)


def _add(statement: _Statement, now: float, collector: Collector) -> None:
    if "\ufffd" in f"{statement.subject}{statement.text}":
        raise phrases.FILE_ENCODING()
    meta = Labels().record(_SOURCE)
    collector.add(statement.text, meta, statement.when or now, subject=statement.subject)


def _lines(text: str) -> list[str]:
    # `splitlines` would also cut at characters that JSON leaves in strings.
    return re.split(r"\r\n|\r|\n", text)


def _record_in(line: str) -> dict[str, Any] | None:
    """Return the entity or relation that a line holds, or None."""
    try:
        # As bytes, so that each line may have a byte-order mark.
        record = input_files.parse_json(line.encode("utf-8", "surrogatepass"))
    except DomainError:
        return None
    if isinstance(record, dict) and _type_of(record) in ("entity", "relation"):
        return record
    return None


def _type_of(record: dict[str, Any]) -> str:
    if record.keys() >= {"from", "to", "relationType"}:
        return "relation"
    if "name" in record and ("observations" in record or "entityType" in record):
        return "entity"
    return str(record.get("type")).strip().lower()


def _statements_in(line: str) -> list[_Statement]:
    record = _record_in(line)
    if not record:
        raise refused(
            "invalid_export_file",
            "It is not an entity or a relation in valid JSON. Mend the line and import again.",
        )
    if _type_of(record) == "relation":
        return [_statement_of_relation(record)]
    return _statements_of_entity(record)


def _statement_of_relation(record: dict[str, Any]) -> _Statement:
    source = _field(record, "from")
    relation = _field(record, "relationType").replace("_", " ")
    target = _field(record, "to")
    return _Statement("", f"{source} {relation} {target}", _time_of(record))


def _statements_of_entity(record: dict[str, Any]) -> list[_Statement]:
    kind = ""
    if not coerce.is_absent(record.get("entityType")):
        kind = f" ({_field(record, 'entityType')})"
    entity = _field(record, "name") + kind
    when = _time_of(record)

    observations = record.get("observations")
    if not observations:
        return [_Statement("", entity, when)]
    if not isinstance(observations, list):
        observations = [observations]
    statements = []
    for observation in observations:
        details = _details_of(observation)
        text = details.get("text") or details.get("content")
        statements.append(_Statement(f"{entity}: ", text, _time_of(details) or when))
    return statements


def _details_of(observation: object) -> dict[str, Any]:
    """Return an observation as an object with its text, whether or not it was written as one."""
    if isinstance(observation, dict) and ("text" in observation or "content" in observation):
        return observation
    return {"text": observation}


def _time_of(record: dict[str, Any]) -> object:
    return record.get("timestamp") or record.get("createdAt") or record.get("created_at")


def _field(record: dict[str, Any], name: str) -> str:
    return coerce.required(name, record.get(name))
