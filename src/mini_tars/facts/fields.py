"""Each field of a fact or a search: its limit, and its clean value or a refusal."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import to_json
from mini_tars.facts.staleness import MAX_FILES
from mini_tars.messages import refusals
from mini_tars.models import Labels, Meta

EVERYWHERE = "*"  # as a project: stored with none, searched in all

MAX_TEXT = 2_000
MAX_QUERY = 4_000
MAX_PROJECT = 100
MAX_KIND = 40
MAX_TAGS = 20
MAX_TAG = 64
MAX_META_DEPTH = 32


class NamedLabels(NamedTuple):
    """The labels that a call gives. None is one that it leaves out."""

    kind: str | None = None
    importance: int | None = None
    tags: tuple[str, ...] | None = None

    def over(self, base: Labels) -> Labels:
        tags = base.tags if self.tags is None else self.tags
        return Labels(self.kind or base.kind, self.importance or base.importance, tags)


def fact_id(name: str, value: object) -> int:
    """Also as the brief and the shell print it: `#7`."""
    number = coerce.integer(name, value.strip().removeprefix("#") if isinstance(value, str) else value)
    if not 0 < number <= coerce.MAX_ID:
        raise refusals.UNKNOWN_ID(id=number)
    return number


def fact_ids(values: Iterable[object]) -> list[int]:
    return list(dict.fromkeys(fact_id("id", value) for value in values))


def id_in(query: str) -> int | None:
    """The id, if the query is nothing else."""
    return int(query[1:]) if re.fullmatch(r"#[0-9]{1,15}", query) else None


def text(value: object) -> str:
    if not isinstance(value, str):
        raise refusals.NOT_TEXT(name="text")
    if not (clean := coerce.string("text", value).strip()):
        raise refusals.EMPTY_TEXT()
    if len(clean) > MAX_TEXT:
        raise refusals.TEXT_TOO_LONG(length=len(clean), limit=MAX_TEXT)
    return clean


def query(value: object) -> str:
    if len(clean := coerce.string("query", value).strip()) > MAX_QUERY:
        raise refusals.QUERY_TOO_LONG(length=len(clean), limit=MAX_QUERY)
    return clean


def any_project(value: object, *, name: str = "project") -> str | None:
    """Of any length, as 0.0.1 stored them."""
    return coerce.trimmed(name, value)


def project(value: object, *, name: str = "project") -> str | None:
    if (clean := any_project(value, name=name)) and len(clean) > MAX_PROJECT:
        raise refusals.PROJECT_TOO_LONG(name=name, length=len(clean), limit=MAX_PROJECT)
    return clean


def stored_as(project: str | None) -> str | None:
    return None if project == EVERYWHERE else project


def importance_level(name: str, value: object) -> int | None:
    if coerce.absent(value):
        return None
    if (number := coerce.integer(name, value)) not in (1, 2, 3):
        raise refusals.OUT_OF_RANGE(name=name, least=1, most=3)
    return number


def labels(*, kind: object = None, tags: object = None, importance: object = None) -> NamedLabels:
    return NamedLabels(
        None if coerce.absent(kind) else coerce.at_most("kind", coerce.string("kind", kind).strip(), MAX_KIND),
        importance_level("importance", importance),
        coerce.words("tags", tags, most=MAX_TAGS, longest=MAX_TAG),
    )


def files(value: object) -> tuple[str, ...] | None:
    """None if they were left out. In a text, the commas of `*.{ts,tsx}` separate nothing."""
    if coerce.absent(value) or value == "null":
        return None
    if isinstance(value, str) and not re.match(r"""\s*\[\s*["'\]]""", value):
        value = re.findall(r"(?:\{[^{}]*\}|[^,])+", value)
    if len(paths := tuple(dict.fromkeys(coerce.strings("files", value)))) > MAX_FILES:
        raise refusals.TOO_MANY(name="files", limit=MAX_FILES)
    return paths


def meta(value: object) -> Meta | None:
    """A value nested too deeply to be read back safely is kept as its JSON text."""
    if value is None:
        return None
    if not isinstance(value, dict):
        raise refusals.NOT_OBJECT(name="meta")
    try:
        return {key: to_json(item) if _is_too_deep(item) else item for key, item in value.items()}
    except RecursionError:
        raise refusals.NOT_OBJECT(name="meta") from None


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth >= MAX_META_DEPTH or any(_is_too_deep(item, depth + 1) for item in items)
