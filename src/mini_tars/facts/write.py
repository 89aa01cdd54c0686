"""Writing one fact: storing a new one, a correction or a repeat, editing one, and reviving one.

All run inside a write.
"""

from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from mini_tars import fields, lifecycle
from mini_tars.common import dates
from mini_tars.facts import projects, removal
from mini_tars.facts.draft import Draft, refuse_early_expiry
from mini_tars.facts.repository import CurrentRepository, held_for
from mini_tars.lifecycle import repeat_key
from mini_tars.messages import refused
from mini_tars.models import FILES_SOURCES, Fact, Outlook, default_importance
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
        """Return `after`, with the time of this write on what differs from `before`."""
        return lifecycle.stamped(before, after, self.now)


class Stored(NamedTuple):
    """What a `remember` did."""

    fact: Fact
    duplicate: bool
    updated: bool = False  # a repeat changed the fact's keywords, labels, files or expiry
    superseded: int | None = None  # the predecessor that this call linked
    is_unwatched: bool = False  # a file that bore the predecessor out says nothing of this one
    dropped_expiry: str | None = None  # the predecessor's last day, if this correction has none
    corrected_team_fact: bool = False
    dropped_stops: Mapping[str, tuple[str, ...]] = {}  # the predecessor's, that this one lacks


# Remembering


def remember(store: Store, draft: Draft, supersedes: int | None, context: WriteContext) -> Stored:
    """Store a new fact, or add to the current one that it repeats.

    Either becomes the correction of `supersedes`.
    """
    old = _correctable(store, supersedes, draft, context) if supersedes else None
    project = _project_for(draft, old, context)
    repeated = _repeated_by(store, draft, project, old, context)
    if repeated:
        fact = _store_repeat(store, repeated, draft, old, context)
    else:
        fact = _store_new(store, draft, project, old, context)
    context.repository.tie(fact.project)

    is_repeat = repeated is not None
    stored = Stored(fact, is_repeat, updated=is_repeat and fact != repeated, superseded=supersedes)
    if not old:
        return stored
    _supersede(store, old, fact, context)
    return stored._replace(
        is_unwatched=_is_unwatched(old, fact),
        dropped_expiry=None if fact.expires else old.expires,
        corrected_team_fact=old.id in context.outlook.team_files,
        dropped_stops=_stops_left_behind(old, fact, draft),
    )


def _project_for(draft: Draft, old: Fact | None, context: WriteContext) -> str | None:
    """Return the project that a draft names, else that of the corrected fact, else the default."""
    if old and not draft.project:
        return old.project
    return fields.stored_project(draft.project or context.default_project)


def _repeated_by(
    store: Store, draft: Draft, project: str | None, old: Fact | None, context: WriteContext
) -> Fact | None:
    """Return the fact that a draft repeats: one that holds here, or else in another checkout.

    The fact being corrected is never a repeat, so that its spelling, date or labels can change.
    """
    day = draft.given.get("date")
    anywhere = context.outlook._replace(absent=frozenset())
    for outlook in (context.outlook, anywhere):
        twin = find_twin(store, draft.text, project, outlook, day=day, successor_of=old)
        if twin:
            return twin
    return None


def _store_repeat(
    store: Store, repeated: Fact, draft: Draft, old: Fact | None, context: WriteContext
) -> Fact:
    """Add what a draft gives to the fact that it repeats, which it also confirms."""
    fact = _added_to(repeated, draft, old, context)
    if "files" in draft.given:
        fact = context.repository.confirmed(fact)
    else:
        fact = context.repository.confirmed(fact, old, keeps_missing=True)
    if repeated.id in context.outlook.absent:  # the person says it, though its file does not
        fact = lifecycle.marked(fact, lifecycle.OWNED, context.now)
    if fact.branch and not context.repository.on_its_branch(fact).branch:
        # It is now confirmed on the default branch.
        fact = fact._replace(branch=None, branch_commit=None)
    fact = context.stamped(repeated, fact)
    if fact != repeated:
        store.update(fact)
    return fact


def _store_new(
    store: Store, draft: Draft, project: str | None, old: Fact | None, context: WriteContext
) -> Fact:
    fact = new_fact(draft, projects.stored_spelling(store, project), old, context)
    fact = context.repository.on_its_branch(fact)
    files_from = None if "files" in draft.given else old
    fact = context.repository.confirmed(fact, files_from)
    return store.insert(fact)


def _is_unwatched(old: Fact, new: Fact) -> bool:
    """Tell whether a file that held something of a fact holds nothing of its correction."""
    held_before = held_for(old)
    return any(held_before.get(path) and not anchors for path, anchors in held_for(new).items())


def _stops_left_behind(old: Fact, new: Fact, draft: Draft) -> dict[str, tuple[str, ...]]:
    """Return the `avoid` and `avoid_editing` of a fact that its correction says nothing about."""
    stops = {}
    for name in fields.STOPPING:
        is_unsaid = name not in draft.given and not getattr(new, name)
        if is_unsaid and getattr(old, name):
            stops[name] = getattr(old, name)
    return stops


def find_twin(
    store: Store,
    text: str,
    project: str | None,
    outlook: Outlook,
    *,
    day: str | None = None,
    successor_of: Fact | None = None,
) -> Fact | None:
    """Return the newest current fact that says the same in the same project.

    It has the date `day`, if that is given. As the `successor_of` a fact, it is another fact, and
    one with no successor of its own, which could close a loop.
    """
    key = repeat_key(text, project)
    for fact in store.worded_like(text, outlook):
        if repeat_key(fact.text, fact.project) != key:
            continue
        if successor_of and (fact.id == successor_of.id or fact.superseded_by):
            continue
        if day is None or day == fact.date:
            return fact
    return None


# Correcting


def _correctable(store: Store, fact_id: int, draft: Draft, context: WriteContext) -> Fact:
    """Return a fact. Refuses one of another project, or one that is superseded already."""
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


def _supersede(store: Store, old: Fact, new: Fact, context: WriteContext) -> None:
    """Link `old` to `new`.

    If `old` was a change still to come, the facts that it would end now end with `new`.
    """
    if old.superseded_by in context.outlook.unmerged and old.superseded_by != new.id:
        # That branch's correction still stands there, now in place of the new fact.
        store.update(context.stamped(new, new._replace(superseded_by=old.superseded_by)))
    is_overtaken = old.date > str(context.today) and new.date <= old.date
    waiting = store.predecessors(old.id) if is_overtaken else []
    for fact in (*waiting, old):
        store.update(context.stamped(fact, fact._replace(superseded_by=new.id)))


# The values of the fields


def new_fact(draft: Draft, project: str | None, old: Fact | None, context: WriteContext) -> Fact:
    """Build a fact from what the call gives, else what it inherits from `old`, else defaults."""
    blank = Fact(0, draft.text, str(context.today), project, dates.timestamp(context.now))
    values = {"importance": _importance_by_kind(draft), **_inherited_from(old), **draft.given}
    fact = fields.with_values(blank, values, context.source)
    meta = fact.labels.record(context.source) | (draft.meta or {})
    return fact._replace(meta=meta)


def _added_to(fact: Fact, repeat: Draft, old: Fact | None, context: WriteContext) -> Fact:
    """Return a fact with what its repeat gives.

    It keeps its labels, and inherits only the lists that it lacks.
    """
    values: dict[str, Any] = {}
    if not fact.meta:  # it has no labels to keep
        values["importance"] = _importance_by_kind(repeat)
    for name, value in _inherited_from(old).items():
        if fields.BY_NAME[name].column and not getattr(fact, name):
            values[name] = value
    for name, value in repeat.given.items():
        values[name] = fields.BY_NAME[name].on_repeat(getattr(fact, name), value)
    return fields.with_values(fact, values, context.source)


def _inherited_from(old: Fact | None) -> dict[str, Any]:
    """Return the fields that a correction takes from `old`.

    A fact from 0.0.1 has no labels to give.
    """
    if not old:
        return {}
    values = {}
    for field in fields.FIELDS:
        if field.is_inherited and (field.column or old.meta):
            values[field.name] = getattr(old, field.name)
    return values


def _importance_by_kind(draft: Draft) -> int:
    return default_importance(draft.given.get("kind", ""))


# Changing a fact in place


def relabel(
    store: Store, fact_id: int, draft: Draft, supersedes: int | None, context: WriteContext
) -> Stored:
    """Add keywords to a fact and set the other fields that `draft` gives, without confirming it."""
    before = _correctable(store, fact_id, draft, context)
    given = dict(draft.given)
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
        old = _correctable(store, supersedes, draft, context)
        _supersede(store, old, fact, context)
    return Stored(fact, duplicate=True, updated=fact != before, superseded=supersedes)


def edit(
    store: Store, fact_id: int, changes: Draft, cleared: Collection[str], context: WriteContext
) -> Fact:
    """Change a fact in place.

    What `changes` leaves out stays, unless it is among the `cleared` fields.
    """
    before = store.get(fact_id)
    values = _edited_values(store, before, changes, cleared)
    after = fields.with_values(before, values, context.source)
    if "date" in changes.given:
        refuse_early_expiry(after.date, after.expires)
    _refuse_new_repeat(store, before, after, context)

    is_restated = after.text != before.text or after.project != before.project
    if is_restated or after.files != before.files:
        after = context.repository.edited(before, after)
    if is_restated and before.source in FILES_SOURCES:
        after = lifecycle.marked(after, lifecycle.OWNED, context.now)
    after = context.stamped(before, after)
    if after != before:
        store.update(after)
        context.repository.tie(after.project)
        removal.unlink_cancelled(store, [after], context.today)
    return after


def _edited_values(
    store: Store, fact: Fact, changes: Draft, cleared: Collection[str]
) -> dict[str, Any]:
    values = {name: fields.DEFAULTS[name] for name in cleared}
    if "importance" in cleared:
        values["importance"] = default_importance(values.get("kind", fact.kind))
    if changes.text:
        values["text"] = changes.text
    if changes.project:
        values["project"] = projects.stored_spelling(store, fields.stored_project(changes.project))
    values.update(changes.given)
    return values


def _refuse_new_repeat(store: Store, before: Fact, after: Fact, context: WriteContext) -> None:
    """Refuse an edit that would make a current fact say the same as another."""
    if repeat_key(after.text, after.project) == repeat_key(before.text, before.project):
        return
    twin = find_twin(store, after.text, after.project, context.outlook)
    if twin and store.holds(before.id, context.outlook):
        raise refused(
            "invalid_argument",
            "Fact {id} would then repeat fact {twin}. Retire it instead: mini-tars retire {id}",
            id=before.id,
            twin=twin.id,
        )


def revive(store: Store, fact: Fact, context: WriteContext) -> Fact:
    """Make a fact hold again, whatever ended it. A fact that had replaced it stays, unlinked."""
    twin = find_twin(store, fact.text, fact.project, context.outlook)
    if twin and not store.holds(fact.id, context.outlook):
        raise refused(
            "invalid_argument",
            "Fact {id} would repeat fact {twin}, which is current. Keep that one, or first run: "
            "mini-tars retire {twin}",
            id=fact.id,
            twin=twin.id,
        )
    after = lifecycle.revived(fact, context.now, context.today)
    if after == fact and fact.id in context.outlook.absent:  # only its file had ended it
        after = lifecycle.marked(fact, lifecycle.OWNED, context.now)
    if after != fact:
        store.update(after)
    return after
