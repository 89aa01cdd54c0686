"""What `remember` does with a checked draft: store a new fact, correct one, or add to one that it repeats."""

from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import fold
from mini_tars.facts import fields, projects, repeats
from mini_tars.facts.draft import Draft
from mini_tars.messages import refusals
from mini_tars.models import Fact, Labels, default_importance

if TYPE_CHECKING:
    from mini_tars.store import Store


class Occasion(NamedTuple):
    """What a call does not say itself."""

    source: str
    default_project: str | None
    today: date
    timestamp: str


class Stored(NamedTuple):
    fact: Fact
    duplicate: bool
    updated: bool = False  # a repeat changed the fact's keywords or labels
    superseded: int | None = None  # the predecessor that this call linked


def record(store: "Store", draft: Draft, day: date | None, supersedes: int | None, occasion: Occasion) -> Stored:
    """Inside a write. A correction inherits the project, labels and keywords that the call does not name."""
    old = _active(store, supersedes) if supersedes else None
    home = old.project if old and not draft.project else fields.stored_as(draft.project or occasion.default_project)
    # The fact being corrected is never a repeat, so that its spelling, date or labels can change.
    repeated = repeats.twin(store, draft.text, home, day=day, other_than=old)
    if old and draft.keywords is None and not (repeated and repeated.keywords):
        draft = draft._replace(keywords=old.keywords)

    if repeated:
        fact = _relabelled(repeated, draft.labels, occasion.source)
        fact = fact._replace(keywords=_newest_keywords(fact.keywords, draft.keywords or ()))
    else:
        project = home and projects.Spellings(store).of(home)
        fact = store.insert(_new_fact(draft, day, project, old, occasion))
    updated = repeated is not None and fact != repeated
    if updated:
        store.update(fact)
    if old:
        store.link(old.id, fact.id)
    return Stored(fact, duplicate=repeated is not None, updated=updated, superseded=supersedes)


def _active(store: "Store", fact_id: int) -> Fact:
    fact = store.get(fact_id)
    if fact.superseded_by:
        raise refusals.ALREADY_SUPERSEDED(id=fact.id, current=store.chain(fact.id)[-1].id)
    return fact


def _new_fact(draft: Draft, day: date | None, project: str | None, old: Fact | None, occasion: Occasion) -> Fact:
    labels = _labels_over(old, draft.labels)
    return Fact(
        id=0,
        text=draft.text,
        date=(day or occasion.today).isoformat(),
        project=project,
        created_at=occasion.timestamp,
        meta=labels.record(occasion.source),
        labels=labels,
        keywords=draft.keywords or (),
    )


def _labels_over(earlier: Fact | None, named: fields.NamedLabels) -> Labels:
    usual = Labels(importance=default_importance(named.kind or ""))
    return named.over(earlier.labels if earlier and earlier.meta else usual)


def _relabelled(fact: Fact, named: fields.NamedLabels, source: str) -> Fact:
    """The rest of its record, which may be another program's, stays as it is."""
    labels = _labels_over(fact, named)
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
