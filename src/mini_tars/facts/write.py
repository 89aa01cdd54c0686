"""Writing one fact: storing a new one, a correction or a repeat, editing one, and reviving one.

All run in a write.
"""

from collections.abc import Collection, Mapping
from datetime import date, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from mini_tars import fields, lifecycle
from mini_tars.common import dates
from mini_tars.facts import projects, removal
from mini_tars.facts.draft import Draft, refuse_early_expiry
from mini_tars.facts.repository import CurrentRepository
from mini_tars.lifecycle import repeat_key
from mini_tars.messages import refused
from mini_tars.models import FILES_SOURCES, Fact, Outlook, default_importance

if TYPE_CHECKING:
    from mini_tars.store import Store


class WriteContext(NamedTuple):
    """The context of a write: who made it, when, and in which project and repository."""

    source: str
    default_project: str | None
    now: datetime
    outlook: Outlook
    repository: CurrentRepository

    @property
    def today(self) -> date:
        return self.outlook.today

    def stamped(self, before: Fact, after: Fact) -> Fact:
        return lifecycle.stamped(before, after, self.now)


class Stored(NamedTuple):
    """What a `remember` did."""

    fact: Fact
    duplicate: bool
    updated: bool = False  # a repeat changed the fact's keywords, labels, files or expiry
    superseded: int | None = None  # the predecessor that this call linked
    # a file that bore the predecessor out says nothing of this correction
    is_unwatched: bool = False
    # the last day of the predecessor, if this correction has none
    dropped_expiry: str | None = None
    corrected_team_fact: bool = False
    dropped_stops: Mapping[str, tuple[str, ...]] = {}  # likewise, its `avoid` and `avoid_editing`


def remember(store: "Store", draft: Draft, supersedes: int | None, context: WriteContext) -> Stored:
    """Store a new fact, or add to the current one that it repeats, and make it the correction of
    `supersedes`.
    """
    old = _correctable(store, supersedes, draft, context) if supersedes else None
    home = (
        old.project
        if old and not draft.project
        else fields.stored_as(draft.project or context.default_project)
    )
    # The fact being corrected is never a repeat, so that its spelling, date or labels can change.
    anywhere = context.outlook._replace(absent=frozenset())
    same_fact = partial(
        twin, store, draft.text, home, day=draft.given.get("date"), successor_of=old
    )
    repeated = same_fact(context.outlook) or same_fact(anywhere)
    files_from = None if "files" in draft.given else old
    if repeated:
        added = _added_to(repeated, draft, old, context)
        fact = context.repository.confirmed(
            added, files_from, keeps_missing="files" not in draft.given
        )
        if repeated.id in context.outlook.absent:  # the person says it, though its file does not
            fact = lifecycle.marked(fact, lifecycle.OWNED, context.now)
        # it is confirmed on the default one
        if fact.branch and not context.repository.on_its_branch(fact).branch:
            fact = fact._replace(branch=None, branch_commit=None)
        if (fact := context.stamped(repeated, fact)) != repeated:
            store.update(fact)
    else:
        new = new_fact(draft, home and projects.Spellings(store).of(home), old, context)
        fact = store.insert(
            context.repository.confirmed(context.repository.on_its_branch(new), files_from)
        )
    context.repository.tie(fact.project)
    if old:
        supersede(store, old, fact, context)
    updated = repeated is not None and fact != repeated
    held, held_before = (each.seen.held if each and each.seen else {} for each in (fact, old))
    is_unwatched = any(held_before.get(path) and not anchors for path, anchors in held.items())
    return Stored(
        fact,
        duplicate=repeated is not None,
        updated=updated,
        superseded=supersedes,
        is_unwatched=is_unwatched,
        dropped_expiry=old.expires if old and not fact.expires else None,
        corrected_team_fact=supersedes in context.outlook.team_files,
        dropped_stops=_stops_left_behind(old, fact, draft) if old else {},
    )


def _stops_left_behind(old: Fact, new: Fact, draft: Draft) -> dict[str, tuple[str, ...]]:
    unsaid = [
        name for name in fields.STOPPING if name not in draft.given and not getattr(new, name)
    ]
    return {name: getattr(old, name) for name in unsaid if getattr(old, name)}


def relabel(
    store: "Store", fact_id: int, draft: Draft, supersedes: int | None, context: WriteContext
) -> Stored:
    """Add keywords to a fact and set the other fields that `draft` gives, without confirming it."""
    before, given = _correctable(store, fact_id, draft, context), dict(draft.given)
    if "keywords" in given:
        given["keywords"] = fields.BY_NAME["keywords"].on_repeat(before.keywords, given["keywords"])
    if supersedes == fact_id:
        raise refused(
            "invalid_argument",
            "#{id} cannot replace itself. To reword it, give the new text with `supersedes`.",
            id=fact_id,
        )
    fact = edit(store, fact_id, Draft("", given=given), (), context)
    if supersedes:
        supersede(store, _correctable(store, supersedes, draft, context), fact, context)
    return Stored(fact, duplicate=True, updated=fact != before, superseded=supersedes)


def twin(
    store: "Store",
    text: str,
    project: str | None,
    outlook: Outlook,
    *,
    day: str | None = None,
    successor_of: Fact | None = None,
) -> Fact | None:
    """Return the newest current fact that says the same in the same project, and has the date `day`
    if that is given.

    As the `successor_of` a fact, it is another fact, and one with no successor of its own, which
    could close a loop.
    """
    key = repeat_key(text, project)
    alike = (
        fact
        for fact in store.worded_like(text, outlook)
        if repeat_key(fact.text, fact.project) == key
    )
    if successor_of:
        alike = (fact for fact in alike if fact.id != successor_of.id and not fact.superseded_by)
    return next((fact for fact in alike if day in (None, fact.date)), None)


def _correctable(store: "Store", fact_id: int, draft: Draft, context: WriteContext) -> Fact:
    fact = store.get(fact_id)
    projects.refuse_if_anothers(fact, draft.project, context.default_project)
    if fact.superseded_by and fact.id not in context.outlook.reinstated:
        raise refused(
            "already_superseded",
            "Fact {id} was already superseded; the current one is {current}. Supersede {current} "
            "instead.",
            id=fact.id,
            current=store.chain(fact.id)[-1].id,
        )
    return fact


def supersede(store: "Store", old: Fact, new: Fact, context: WriteContext) -> None:
    """Link `old` to `new`.

    If `old` was a change still to come, the facts that it would end now end with `new`.
    """
    if old.superseded_by in context.outlook.unmerged and old.superseded_by != new.id:
        # That branch's correction still stands there, now in place of the new fact.
        store.update(context.stamped(new, new._replace(superseded_by=old.superseded_by)))
    waiting = (
        store.predecessors(old.id) if old.date > str(context.today) and new.date <= old.date else []
    )
    for fact in (*waiting, old):
        store.update(context.stamped(fact, fact._replace(superseded_by=new.id)))


def new_fact(draft: Draft, project: str | None, old: Fact | None, context: WriteContext) -> Fact:
    """Build a fact from what the call gives, else what it inherits from `old`, else the defaults."""
    blank = Fact(0, draft.text, str(context.today), project, dates.timestamp(context.now))
    fact = fields.with_values(
        blank, _importance_by_kind(draft) | _inherited(old) | dict(draft.given), context.source
    )
    return fact._replace(meta=fact.labels.record(context.source) | (draft.meta or {}))


def _added_to(fact: Fact, repeat: Draft, old: Fact | None, context: WriteContext) -> Fact:
    """Return a fact with what its repeat gives.

    It keeps its labels, and inherits only the lists that it lacks.
    """
    inherited = _inherited(old).items()
    lacking = {
        name: value
        for name, value in inherited
        if fields.BY_NAME[name].column and not getattr(fact, name)
    }
    given = {
        name: fields.BY_NAME[name].on_repeat(getattr(fact, name), value)
        for name, value in repeat.given.items()
    }
    return fields.with_values(
        fact, ({} if fact.meta else _importance_by_kind(repeat)) | lacking | given, context.source
    )


def _inherited(old: Fact | None) -> dict[str, Any]:
    """Return the fields that a correction takes from `old`.

    A fact from 0.0.1 has no labels to give.
    """
    inheritable = (
        field
        for field in fields.FIELDS
        if old and field.is_inherited and (field.column or old.meta)
    )
    return {field.name: getattr(old, field.name) for field in inheritable}


def _importance_by_kind(draft: Draft) -> dict[str, Any]:
    return {"importance": default_importance(draft.given.get("kind", ""))}


def edit(
    store: "Store", fact_id: int, changes: Draft, cleared: Collection[str], context: WriteContext
) -> Fact:
    """Change a fact in place.

    What `changes` leaves out stays, unless it is among the `cleared` fields.
    """
    before = store.get(fact_id)
    after = fields.with_values(
        before, _edited_values(store, before, changes, cleared), context.source
    )
    if "date" in changes.given:
        refuse_early_expiry(after.date, after.expires)
    if repeat_key(after.text, after.project) != repeat_key(before.text, before.project):
        repeated = twin(store, after.text, after.project, context.outlook)
        if repeated and store.holds(before.id, context.outlook):
            raise refused(
                "invalid_argument",
                "Fact {id} would then repeat fact {twin}. Retire it instead: mini-tars retire {id}",
                id=before.id,
                twin=repeated.id,
            )
    if (after.text, after.files, after.project) != (before.text, before.files, before.project):
        after = context.repository.edited(before, after)
    if (after.text, after.project) != (
        before.text,
        before.project,
    ) and before.source in FILES_SOURCES:
        after = lifecycle.marked(after, lifecycle.OWNED, context.now)
    if (after := context.stamped(before, after)) != before:
        store.update(after)
        context.repository.tie(after.project)
        removal.unlink_cancelled(store, [after], context.today)
    return after


def _edited_values(
    store: "Store", fact: Fact, changes: Draft, cleared: Collection[str]
) -> Mapping[str, Any]:
    values = {name: fields.DEFAULTS[name] for name in cleared}
    if "importance" in cleared:
        values["importance"] = default_importance(values.get("kind", fact.kind))
    if changes.text:
        values["text"] = changes.text
    if changes.project:
        project = fields.stored_as(changes.project)
        values["project"] = project and projects.Spellings(store).of(project)
    return values | dict(changes.given)


def revive(store: "Store", fact: Fact, context: WriteContext) -> Fact:
    """Make a fact hold again, whatever ended it. A fact that had replaced it stays, unlinked."""
    repeated = twin(store, fact.text, fact.project, context.outlook)
    if repeated and not store.holds(fact.id, context.outlook):
        raise refused(
            "invalid_argument",
            "Fact {id} would repeat fact {twin}, which is current. Keep that one, or first run: "
            "mini-tars retire {twin}",
            id=fact.id,
            twin=repeated.id,
        )
    after = lifecycle.revived(fact, context.now, context.today)
    if after == fact and fact.id in context.outlook.absent:  # only its file had ended it
        after = lifecycle.marked(fact, lifecycle.OWNED, context.now)
    if after != fact:
        store.update(after)
    return after
