"""When two facts say the same, and what is done about it."""

from datetime import date
from typing import TYPE_CHECKING

from mini_tars.common.text import fold, wording
from mini_tars.models import Fact

if TYPE_CHECKING:
    from mini_tars.store import Store

Key = tuple[str, str]


def key(text: str, project: str | None) -> Key:
    """Facts with one key are repeats, unless each was given a date of its own."""
    return wording(text), fold(project or "")


def twin(
    store: "Store",
    text: str,
    project: str | None,
    today: date,
    *,
    day: date | None = None,
    successor_of: Fact | None = None,
) -> Fact | None:
    """The newest active fact that says the same in the same project, on `day` if there is one.

    As the `successor_of` a fact, it is another fact, and one with no successor of its own, which could close a loop.
    """
    alike = (fact for fact in store.worded_like(text, today) if key(fact.text, fact.project) == key(text, project))
    if successor_of:
        alike = (fact for fact in alike if fact.id != successor_of.id and not fact.superseded_by)
    return next((fact for fact in alike if not day or fact.date == day.isoformat()), None)


def join(store: "Store", one: int, other: int) -> None:
    """Leave only the later of two facts' chains current."""
    earlier, later = sorted((store.chain(one)[-1], store.chain(other)[-1]), key=lambda fact: (fact.date, fact.id))
    if earlier.id != later.id:
        store.link(earlier.id, later.id)
