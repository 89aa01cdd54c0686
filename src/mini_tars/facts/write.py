"""What `remember` does with a checked draft: store a new fact, correct one, or add to one that it repeats."""

from typing import TYPE_CHECKING

from mini_tars.facts import fields, projects, repeats
from mini_tars.facts.draft import Draft
from mini_tars.messages import refusals
from mini_tars.models import Fact, default_importance

if TYPE_CHECKING:
    from mini_tars.store import Store
from datetime import date, datetime
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common import coerce, dates
from mini_tars.common.text import fold
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.staleness import MAX_FILES
from mini_tars.models import Labels

if TYPE_CHECKING:
    from mini_tars.store import Store

# The fields that can change in place. A merge takes each from the side that changed it later.
EDITABLE = ("text", "date", "project", "kind", "importance", "tags", "keywords", "files", "seen", "expires")


class WriteContext(NamedTuple):
    source: str
    default_project: str | None
    now: datetime
    today: date
    repository: CurrentRepository

    def stamped(self, before: Fact, after: Fact) -> Fact:
        """`after`, with the time of each change."""
        changed = [name for name in EDITABLE if getattr(before, name) != getattr(after, name)]
        stamps = {name: dates.instant_after(before.edits.get(name, ""), dates.instant(self.now)) for name in changed}
        return after._replace(edits={**before.edits, **stamps})


class Stored(NamedTuple):
    fact: Fact
    duplicate: bool
    updated: bool = False  # a repeat changed the fact's keywords, labels, files or expiry
    superseded: int | None = None  # the predecessor that this call linked


def record(store: "Store", draft: Draft, supersedes: int | None, context: WriteContext) -> Stored:
    """Inside a write. A correction inherits the project, labels, keywords and files that the call does not name."""
    old = _latest(store, supersedes) if supersedes else None
    home = old.project if old and not draft.project else fields.stored_as(draft.project or context.default_project)
    # The fact being corrected is never a repeat, so that its spelling, date or labels can change.
    repeated = repeats.twin(store, draft.text, home, context.today, day=draft.day, successor_of=old)
    if old and draft.keywords is None and not (repeated and repeated.keywords):
        draft = draft._replace(keywords=old.keywords)
    files_from = old if draft.files is None else None

    if repeated:
        fact = context.stamped(repeated, context.repository.confirmed(_added_to(repeated, draft, context), files_from))
        if fact != repeated:
            store.update(fact)
    else:
        new = _new_fact(draft, home and projects.Spellings(store).of(home), old, context)
        fact = store.insert(context.repository.confirmed(new, files_from))
    context.repository.tie(fact)
    if old:
        _supersede(store, old, fact, context.today)
    updated = repeated is not None and fact != repeated
    return Stored(fact, duplicate=repeated is not None, updated=updated, superseded=supersedes)


def _latest(store: "Store", fact_id: int) -> Fact:
    fact = store.get(fact_id)
    if fact.superseded_by:
        raise refusals.ALREADY_SUPERSEDED(id=fact.id, current=store.chain(fact.id)[-1].id)
    return fact


def _supersede(store: "Store", old: Fact, new: Fact, today: date) -> None:
    """If `old` was a change still to come, the facts that it would have ended now end with `new`."""
    waiting = store.predecessors(old.id) if old.date > str(today) and new.date <= old.date else []
    for fact in (*waiting, old):
        store.link(fact.id, new.id)


def _new_fact(draft: Draft, project: str | None, old: Fact | None, context: WriteContext) -> Fact:
    labels = _labels_over(old, draft.labels)
    return Fact(
        id=0,
        text=draft.text,
        date=(draft.day or context.today).isoformat(),
        project=project,
        created_at=dates.timestamp(context.now),
        meta=labels.record(context.source) | (draft.meta or {}),
        labels=labels,
        keywords=draft.keywords or (),
        files=context.repository.paths(draft.files or ()),
        expires=draft.expires.isoformat() if draft.expires else None,
    )


def _added_to(fact: Fact, repeat: Draft, context: WriteContext) -> Fact:
    named = [path for path in context.repository.paths(repeat.files or ()) if path not in fact.files]
    return with_labels(fact, _labels_over(fact, repeat.labels), context.source)._replace(
        keywords=_newest_keywords(fact.keywords, repeat.keywords or ()),
        files=(*fact.files, *named)[-MAX_FILES:],
        expires=repeat.expires.isoformat() if repeat.expires else fact.expires,
    )


def _labels_over(earlier: Fact | None, named: fields.NamedLabels) -> Labels:
    usual = Labels(importance=default_importance(named.kind or ""))
    return named.over(earlier.labels if earlier and earlier.meta else usual)


def with_labels(fact: Fact, labels: Labels, source: str) -> Fact:
    """The rest of its record, which may be another program's, stays as it is."""
    if labels == fact.labels:
        return fact
    meta = fact.meta | labels.as_meta() if fact.meta else labels.record(source)
    return fact._replace(meta=meta, labels=labels)


def _newest_keywords(held: tuple[str, ...], given: tuple[str, ...]) -> tuple[str, ...]:
    """Both lists. Past the limit, the oldest of those that were not given again make room."""
    keywords, wanted = coerce.distinct((*held, *given)), set(map(fold, given))
    excess = max(len(keywords) - coerce.MAX_KEYWORDS, 0)
    dropped = [keyword for keyword in keywords if fold(keyword) not in wanted][:excess]
    return tuple(keyword for keyword in keywords if keyword not in dropped)


CLEARABLE = ("project", "kind", "tags", "importance", "keywords", "files", "expires")


def edit(store: "Store", fact_id: int, changes: Draft, cleared: frozenset[str], context: WriteContext) -> Fact:
    """Inside a write. What `changes` leaves out or empty stays, unless it is among the `cleared`."""
    before = store.get(fact_id)
    after = _changed(store, _without(before, cleared, context), changes, context)
    if after.expires and after.expires < after.date and changes.day:
        raise refusals.EXPIRES_TOO_EARLY(expires=after.expires, date=after.date)
    if repeats.key(after.text, after.project) != repeats.key(before.text, before.project):
        twin = repeats.twin(store, after.text, after.project, context.today)
        if twin and store.holds(before.id, context.today):
            raise refusals.WOULD_REPEAT(id=before.id, twin=twin.id)
    if (after.text, after.files, after.project) != (before.text, before.files, before.project):
        after = context.repository.edited(before, after)
    if (after := context.stamped(before, after)) != before:
        store.update(after)
    return after


def _without(fact: Fact, cleared: frozenset[str], context: WriteContext) -> Fact:
    kind = "note" if "kind" in cleared else fact.kind
    labels = fact.labels._replace(
        kind=kind,
        importance=default_importance(kind) if "importance" in cleared else fact.importance,
        tags=() if "tags" in cleared else fact.tags,
    )
    return with_labels(fact, labels, context.source)._replace(
        project=None if "project" in cleared else fact.project,
        keywords=() if "keywords" in cleared else fact.keywords,
        files=() if "files" in cleared else fact.files,
        expires=None if "expires" in cleared else fact.expires,
    )


def _changed(store: "Store", fact: Fact, changes: Draft, context: WriteContext) -> Fact:
    project = fields.stored_as(changes.project or fact.project)
    return with_labels(fact, changes.labels.over(fact.labels), context.source)._replace(
        text=changes.text or fact.text,
        date=changes.day.isoformat() if changes.day else fact.date,
        project=projects.Spellings(store).of(project) if project and changes.project else project,
        keywords=fact.keywords if changes.keywords is None else changes.keywords,
        files=fact.files if changes.files is None else context.repository.paths(changes.files),
        expires=changes.expires.isoformat() if changes.expires else fact.expires,
    )
