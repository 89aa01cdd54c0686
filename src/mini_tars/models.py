"""The values that the layers exchange."""

from dataclasses import dataclass, field
from typing import Any

from mini_tars import labels
from mini_tars.errors import DomainError as DomainError  # docs/python.md names it here


@dataclass(frozen=True, slots=True)
class Fact:
    id: int
    text: str
    date: str
    project: str | None
    created_at: str
    superseded_by: int | None = None
    meta: dict[str, Any] | None = field(default=None, hash=False)  # the record as stored

    @property
    def kind(self) -> str:
        return labels.read(self.meta).kind

    @property
    def importance(self) -> int:
        return labels.read(self.meta).importance

    @property
    def tags(self) -> tuple[str, ...]:
        return labels.read(self.meta).tags


@dataclass(frozen=True, slots=True)
class Hit:
    id: int
    score: float
    weak_match: bool
