"""The values that the layers exchange."""

from dataclasses import dataclass, field
from typing import Any

from mini_tars import labels
from mini_tars.messages import say


class DomainError(Exception):
    """A refusal that a person or a model can act on. Its text is `[code] message`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}"


def refusal(key: str, /, **details: object) -> DomainError:
    """The error for a catalogue key, which is `code` or `code.case`."""
    return DomainError(key.partition(".")[0], say(key, **details))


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
