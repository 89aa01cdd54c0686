"""What `remember` does with a checked draft: store a new fact, correct one, or add to one that it repeats."""

from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common import coerce, dates
from mini_tars.common.text import fold
from mini_tars.facts import fields, projects, repeats
from mini_tars.facts.citations import MAX_FILES
from mini_tars.facts.draft import Draft
from mini_tars.facts.occasion import Occasion
from mini_tars.messages import refusals
from mini_tars.models import Fact, Labels, default_importance

if TYPE_CHECKING:
    from mini_tars.store import Store


class Stored(NamedTuple):
    fact: Fact
    duplicate: bool
    updated: bool = False  # a repeat changed the fact's keywords, labels, files or expiry
    superseded: int | None = None  # the predecessor that this call linked


def record(store: "Store", draft: Draft, supersedes: int | None, occasion: Occasion) -> Stored:
    """Inside a write. A correction inherits the project, labels, keywords and files that the call does not name."""
    old = _latest(store, supersedes) if supersedes else None
    home = old.project if old and not draft.project else fields.stored_as(draft.project or occasion.default_project)
    # The fact being corrected is never a repeat, so that its spelling, date or labels can change.
    repeated = repeats.twin(store, draft.text, home, occasion.today, day=draft.day, successor_of=old)
    if old and draft.keywords is None and not (repeated and repeated.keywords):
        draft = draft._replace(keywords=old.keywords)
    files_from = old if draft.files is None else None

    if repeated:
        fact = occasion.stamped(
            repeated, occasion.workplace.confirmed(_added_to(repeated, draft, occasion), files_from)
        )
        if fact != repeated:
            store.update(fact)
    else:
        new = _new_fact(draft, home and projects.Spellings(store).of(home), old, occasion)
        fact = store.insert(occasion.workplace.confirmed(new, files_from))
    occasion.workplace.tie(fact)
    if old:
        _supersede(store, old, fact, occasion.today)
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


def _new_fact(draft: Draft, project: str | None, old: Fact | None, occasion: Occasion) -> Fact:
    labels = _labels_over(old, draft.labels)
    return Fact(
        id=0,
        text=draft.text,
        date=(draft.day or occasion.today).isoformat(),
        project=project,
        created_at=dates.timestamp(occasion.now),
        meta=labels.record(occasion.source) | (draft.meta or {}),
        labels=labels,
        keywords=draft.keywords or (),
        files=occasion.workplace.paths(draft.files or ()),
        expires=draft.expires.isoformat() if draft.expires else None,
    )


def _added_to(fact: Fact, repeat: Draft, occasion: Occasion) -> Fact:
    named = [path for path in occasion.workplace.paths(repeat.files or ()) if path not in fact.files]
    return with_labels(fact, _labels_over(fact, repeat.labels), occasion.source)._replace(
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
