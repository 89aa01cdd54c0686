"""A fact's kind, importance and tags: reading them from any record, and filtering on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from mini_tars.common.text import fold, readable

_OTHER_NAMES = {"nota": "note", "ideia": "idea", "decisao": "decision", "preferencia": "preference"}
_NOTABLE = ("idea", "decision", "preference")


def kind_key(kind: str) -> str:
    key = fold(kind.strip())
    return _OTHER_NAMES.get(key, key)


def default_importance(kind: str) -> int:
    return 2 if kind_key(kind) in _NOTABLE else 1


def label_keys(kind: str | None, tags: Iterable[str]) -> frozenset[str]:
    """A kind and tags, in the form in which filters compare them."""
    return frozenset([*([f"kind:{kind_key(kind)}"] if kind else []), *(f"tag:{fold(tag)}" for tag in tags)])


@dataclass(frozen=True, slots=True)
class Labels:
    kind: str = "note"
    importance: int = 1
    tags: tuple[str, ...] = ()

    def record(self, source: str) -> dict[str, Any]:
        fixed = {"version": "1", "type": "capture", "routine_id": None, "source": source}
        return fixed | {"kind": self.kind, "importance": self.importance, "tags": list(self.tags)}


def read(meta: Mapping[str, Any] | None) -> Labels:
    """What is missing or unreadable, in an old or imported record, reads as its default."""
    if not meta:
        return Labels()
    kind, importance, tags = meta.get("kind"), str(meta.get("importance")).removesuffix(".0"), meta.get("tags")
    kind = kind if isinstance(kind, str) and kind.strip() else "note"
    tags = tags.split(",") if isinstance(tags, str) else tags if isinstance(tags, list) else []
    return Labels(
        readable(kind),
        int(importance) if importance in ("1", "2", "3") else default_importance(kind),
        tuple(readable(str(tag)).strip() for tag in tags if type(tag) in (str, int) and str(tag).strip()),
    )


@dataclass(frozen=True, slots=True)
class Filters:
    keys: frozenset[str] = frozenset()
    min_importance: int = 1
    since: date = date.min
    until: date = date.max

    def admit(self, labels: Labels) -> bool:
        return labels.importance >= self.min_importance and self.keys <= label_keys(labels.kind, labels.tags)


UNFILTERED = Filters()
