"""The rules about projects: what a name covers, how it is spelled, and renaming."""

from typing import TYPE_CHECKING

from mini_tars.common import dates
from mini_tars.common.text import fold
from mini_tars.facts import fields, repeats
from mini_tars.facts.occasion import Occasion
from mini_tars.messages import refusals
from mini_tars.models import UNFILTERED, Scope

if TYPE_CHECKING:
    from mini_tars.store import Store

_NEAR_NAMES = 3


def with_general_facts(project: str | None) -> Scope:
    return frozenset({fold(project or ""), ""})


def scope(name: str | None, default: str | None) -> Scope:
    """The default project comes with the facts that have none; any other is seen alone."""
    if (name := fields.stored_as(name or default)) is None:
        return None
    return with_general_facts(name) if fold(name) == fold(default or "") else frozenset({fold(name)})


class Spellings:
    """Each project goes by the first spelling that was stored."""

    def __init__(self, store: "Store") -> None:
        self._first = {fold(name): name for name in reversed(store.spellings())}

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._first

    def of(self, name: str) -> str:
        return self._first.setdefault(fold(name), name)

    def near(self, name: str) -> list[str]:
        import difflib  # here, so that the shell does not load it at every start

        key = fold(name)
        alike = difflib.get_close_matches(key, self._first, _NEAR_NAMES)
        containing = [other for other in sorted(self._first) if key in other or other in key]
        return [self._first[other] for other in dict.fromkeys(alike + containing)][:_NEAR_NAMES]


def rename(store: "Store", old: str, new: str, occasion: Occasion) -> tuple[str, int]:
    """Inside a write. Returns the spelling used, and the number of facts moved."""
    spellings, today, instant = Spellings(store), occasion.today, dates.instant(occasion.now)
    if old not in spellings:
        raise refusals.UNKNOWN_PROJECT(name=old)
    if fold(new) == fold(old) or new not in spellings:
        return new, store.rename_project(fold(old), new, instant)
    name, arriving = spellings.of(new), store.recent(frozenset({fold(old)}), UNFILTERED, None, today)
    twins = [(fact, repeats.twin(store, fact.text, name, today)) for fact in arriving]
    count = store.rename_project(fold(old), name, instant)
    for fact, twin in twins:
        if twin:
            repeats.join(store, fact.id, twin.id)
    return name, count
