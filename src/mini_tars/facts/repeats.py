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
    store: "Store", text: str, project: str | None, *, day: date | None = None, other_than: Fact | None = None
) -> Fact | None:
    """The newest active fact that says the same in the same project, on `day` if there is one."""
    alike = (fact for fact in store.worded_like(text) if key(fact.text, fact.project) == key(text, project))
    others = (fact for fact in alike if not other_than or fact.id != other_than.id)
    return next((fact for fact in others if not day or fact.date == day.isoformat()), None)


def join(store: "Store", one: int, other: int) -> None:
    """Leave only the later of two facts' chains current."""
    earlier, later = sorted((store.chain(one)[-1], store.chain(other)[-1]), key=lambda fact: (fact.date, fact.id))
    if earlier.id != later.id:
        store.link(earlier.id, later.id)
