"""Facts that are checked and not yet stored. `remember` and every importer come through `checked`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple, Protocol

from mini_tars.common.text import to_json
from mini_tars.facts import fields, secrets
from mini_tars.facts.fields import NamedLabels
from mini_tars.messages import refusals
from mini_tars.models import Fact, Meta, SideTables


class Facts(Protocol):
    """They can be gone through more than once, and need not all be in memory."""

    def __iter__(self) -> Iterator[Fact]: ...

    def __len__(self) -> int: ...


Progress = Callable[[Facts], Iterable[Fact]]


class Draft(NamedTuple):
    text: str
    project: str | None = None  # as given, so it may be `EVERYWHERE`
    labels: NamedLabels = NamedLabels()
    meta: Meta | None = None  # another program's record
    keywords: tuple[str, ...] | None = None  # None if the call leaves them out
    files: tuple[str, ...] | None = None  # as given
    day: date | None = None
    expires: date | None = None


def checked(draft: Draft, *, allow_secrets: bool, needs_text: bool = True) -> Draft:
    clean = draft._replace(
        text=fields.text(draft.text) if needs_text else "",
        project=fields.project(draft.project),
        meta=fields.meta(draft.meta),
    )
    if draft.day and draft.expires and draft.expires < draft.day:
        raise refusals.EXPIRES_TOO_EARLY(expires=draft.expires, date=draft.day)
    if not allow_secrets:
        _refuse_secrets_in(clean)
    return clean


def _refuse_secrets_in(draft: Draft) -> None:
    lists = *(draft.labels.tags or ()), *(draft.keywords or ()), *(draft.files or ())
    secrets.refuse_secrets(draft.text, draft.project or "", draft.labels.kind or "", *lists, to_json(draft.meta))


class Export(NamedTuple):
    """A whole database."""

    facts: Facts
    next_id: int = 1
    side_tables: SideTables = SideTables()


class Batch(NamedTuple):
    """Facts to merge. Their ids mean something only among themselves."""

    facts: Facts
    origins: Mapping[int, str] = {}  # by id: where in the source it came from
    skipped: Sequence[tuple[str, str]] = ()  # origin and reason
    dated: bool = True  # False if the dates are only our guess, and so say nothing about repeats
    events: bool = False  # True if the same words twice in a day are two things that happened
    side_tables: SideTables | None = None  # None unless it is one of our exports
