"""The rules about projects: what a name covers, how it is spelled, and renaming."""

import difflib
from datetime import date, datetime

from mini_tars import fields, lifecycle
from mini_tars.common import dates
from mini_tars.common.text import fold, shorten, wording
from mini_tars.messages import phrases, refused
from mini_tars.models import Fact, Rename, Scope, SideTables
from mini_tars.store import Store

_MOST_NEAR_NAMES = 3


def with_general_facts(project: str | None) -> Scope:
    """Return the scope of one project together with the facts that have none."""
    return frozenset({fold(project or ""), ""})


def scope(name: str | None, default: str | None) -> Scope:
    """Return the projects that a call sees.

    The default project comes with the facts that have none, and any other comes alone.
    """
    project = fields.stored_project(name or default)
    if project is None:
        return None
    if fold(project) == fold(default or ""):
        return with_general_facts(project)
    return frozenset({fold(project)})


def refuse_if_anothers(fact: Fact, named: str | None, default: str | None) -> None:
    """Refuse a fact of another project, unless the call has `named` that.

    With no default project, no fact is another's.
    """
    if not fact.project or not fields.stored_project(default):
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

    def __init__(self, store: Store) -> None:
        self._first = {fold(name): name for name in reversed(store.spellings())}

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._first

    def of(self, name: str) -> str:
        """Return the spelling that a project goes by. For a new one, that is `name` from now on."""
        return self._first.setdefault(fold(name), name)

    def near(self, name: str) -> list[str]:
        """Return the few stored names that may have been meant by this one."""
        wanted = fold(name)
        alike = difflib.get_close_matches(wanted, self._first, _MOST_NEAR_NAMES)
        overlapping = [key for key in sorted(self._first) if wanted in key or key in wanted]
        keys = list(dict.fromkeys(alike + overlapping))
        return [self._first[key] for key in keys[:_MOST_NEAR_NAMES]]


def stored_spelling(store: Store, project: str | None) -> str | None:
    """Return the spelling under which a fact of this project, or of none, is to be stored."""
    if not project:
        return project
    return Spellings(store).of(project)


def rename(store: Store, old: str, new: str, now: datetime, today: date) -> tuple[str, int]:
    """Move a project's facts to another, inside a write.

    Of a fact that both projects held, only the later stays current. Returns the spelling used, and
    the number of facts moved.
    """
    if old not in Spellings(store):
        raise phrases.UNKNOWN_PROJECT(name=old)
    twins = _twins_across(store, fold(old), fold(new), today)
    last_renamed_at = max((earlier.at for earlier in store.side_tables().renames), default="")
    renamed_at = dates.instant_after(last_renamed_at, dates.instant(now))
    moved = carry_out(store, Rename(renamed_at, old, new))
    for fact, twin in twins:
        _join_chains(store, fact, twin, now)
    return moved[0].project or new, len(moved)


def _twins_across(store: Store, old_key: str, new_key: str, today: date) -> list[tuple[Fact, Fact]]:
    """Return the current facts of one project that another has too, each with that other's."""
    if old_key == new_key:
        return []
    repeats = store.possible_repeats(today)
    in_old = [fact for fact in repeats if fold(fact.project or "") == old_key]
    in_new = {wording(fact.text): fact for fact in repeats if fold(fact.project or "") == new_key}
    return [(fact, in_new[wording(fact.text)]) for fact in in_old if wording(fact.text) in in_new]


def _join_chains(store: Store, fact: Fact, twin: Fact, now: datetime) -> None:
    """Leave only the later of two facts' chains current."""
    ends = [store.chain(fact.id)[-1], store.chain(twin.id)[-1]]
    earlier, later = sorted(ends, key=lambda end: (end.date, end.id))
    if earlier.id != later.id:
        superseded = earlier._replace(superseded_by=later.id)
        store.update(lifecycle.stamped(earlier, superseded, now))


def carry_out(store: Store, rename: Rename) -> list[Fact]:
    """Move a project's facts and ties, and return the facts.

    The rename is recorded, so that a merge can do the same elsewhere.
    """
    old_key = fold(rename.old)
    new_name = rename.new
    if fold(new_name) != old_key:  # or else the spelling is just what changes
        new_name = Spellings(store).of(new_name)
    as_spelled_here = rename._replace(new=new_name)
    moved = [renamed(fact, as_spelled_here) for fact in store.of_project(old_key)]
    store.move(moved)
    store.move_side_entries(old_key, new_name)
    store.add_side_entries(SideTables(renames=[rename]))
    return moved


def renamed(fact: Fact, rename: Rename) -> Fact:
    """Return a fact as a rename leaves it, the same on every machine that applies that rename."""
    if not fact.project or fold(fact.project) != fold(rename.old):
        return fact
    stamp = dates.instant_after(fact.edits.get("project", ""), rename.at)
    return fact._replace(project=rename.new, edits={**fact.edits, "project": stamp})
