"""The rules about projects: what a name covers, how it is spelled, and renaming."""

import difflib
from datetime import date, datetime
from typing import TYPE_CHECKING

from mini_tars import fields, lifecycle
from mini_tars.common import dates
from mini_tars.common.text import fold, shorten, wording
from mini_tars.messages import phrases, refused
from mini_tars.models import Fact, Rename, Scope, SideTables

if TYPE_CHECKING:
    from mini_tars.store import Store

_NEAR_NAMES = 3


def with_general_facts(project: str | None) -> Scope:
    """Return the scope of one project together with the facts that have none."""
    return frozenset({fold(project or ""), ""})


def scope(name: str | None, default: str | None) -> Scope:
    """Return the projects that a call sees: the default one with the facts that have none, and any
    other alone.
    """
    if (name := fields.stored_as(name or default)) is None:
        return None
    return (
        with_general_facts(name) if fold(name) == fold(default or "") else frozenset({fold(name)})
    )


def refuse_if_anothers(fact: Fact, named: str | None, default: str | None) -> None:
    """Refuse a fact of another project, unless the call has `named` that.

    With no default, none is another's.
    """
    if not fact.project or not fields.stored_as(default):
        return
    if fold(fact.project) not in (fold(named or ""), fold(default or "")):
        raise refused(
            "other_project",
            'Fact {id} belongs to another project, "{name}", and nothing was changed. Check the '
            "id. If that fact is the one meant, name its project in `project`.",
            id=fact.id,
            name=shorten(fact.project, fields.MAX_PROJECT),
        )


class Spellings:
    """The stored project names. Each project goes by the first spelling that was stored."""

    def __init__(self, store: "Store") -> None:
        self._first = {fold(name): name for name in reversed(store.spellings())}

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._first

    def of(self, name: str) -> str:
        return self._first.setdefault(fold(name), name)

    def near(self, name: str) -> list[str]:
        key = fold(name)
        alike = difflib.get_close_matches(key, self._first, _NEAR_NAMES)
        containing = [other for other in sorted(self._first) if key in other or other in key]
        return [self._first[other] for other in dict.fromkeys(alike + containing)][:_NEAR_NAMES]


def rename(store: "Store", old: str, new: str, now: datetime, today: date) -> tuple[str, int]:
    """Move a project's facts to another, inside a write.

    Returns the spelling used, and the number of facts moved.

    Of a fact that both projects held, only the later stays current.
    """
    if old not in Spellings(store):
        raise phrases.UNKNOWN_PROJECT(name=old)
    repeats = store.possible_repeats(today) if fold(new) != fold(old) else []
    there = {wording(fact.text): fact for fact in repeats if fold(fact.project or "") == fold(new)}
    latest = max((each.at for each in store.side_tables().renames), default="")
    moved = carry_out(store, Rename(dates.instant_after(latest, dates.instant(now)), old, new))
    for fact in repeats:
        if fold(fact.project or "") == fold(old) and (twin := there.get(wording(fact.text))):
            _join_chains(store, fact.id, twin.id, now)
    return moved[0].project or new, len(moved)


def _join_chains(store: "Store", one: int, other: int, now: datetime) -> None:
    """Leave only the later of two facts' chains current."""
    earlier, later = sorted(
        (store.chain(one)[-1], store.chain(other)[-1]), key=lambda fact: (fact.date, fact.id)
    )
    if earlier.id != later.id:
        store.update(lifecycle.stamped(earlier, earlier._replace(superseded_by=later.id), now))


def carry_out(store: "Store", rename: Rename) -> list[Fact]:
    """Move the facts and the ties, and record the rename, so that a merge can do the same
    elsewhere.
    """
    key = fold(rename.old)
    name = rename.new if fold(rename.new) == key else Spellings(store).of(rename.new)
    moved = [renamed(fact, rename._replace(new=name)) for fact in store.of_project(key)]
    store.move(moved)
    store.move_ties(key, name)
    store.note(SideTables(renames=[rename]))
    return moved


def renamed(fact: Fact, rename: Rename) -> Fact:
    """Return a fact as a rename leaves it, the same on every machine that applies that rename."""
    if not fact.project or fold(fact.project) != fold(rename.old):
        return fact
    stamp = dates.instant_after(fact.edits.get("project", ""), rename.at)
    return fact._replace(project=rename.new, edits={**fact.edits, "project": stamp})
