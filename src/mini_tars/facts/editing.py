"""Changing a fact in place. It keeps its id, its identity and its history."""

from typing import TYPE_CHECKING

from mini_tars.facts import fields, projects, repeats
from mini_tars.facts.draft import Draft
from mini_tars.facts.occasion import Occasion
from mini_tars.facts.recording import with_labels
from mini_tars.messages import refusals
from mini_tars.models import Fact, default_importance

if TYPE_CHECKING:
    from mini_tars.store import Store

CLEARABLE = ("project", "kind", "tags", "importance", "keywords", "files", "expires")


def edit(store: "Store", fact_id: int, changes: Draft, cleared: frozenset[str], occasion: Occasion) -> Fact:
    """Inside a write. What `changes` leaves out or empty stays, unless it is among the `cleared`."""
    before = store.get(fact_id)
    after = _changed(store, _without(before, cleared, occasion), changes, occasion)
    if after.expires and after.expires < after.date and changes.day:
        raise refusals.EXPIRES_TOO_EARLY(expires=after.expires, date=after.date)
    if repeats.key(after.text, after.project) != repeats.key(before.text, before.project):
        twin = repeats.twin(store, after.text, after.project, occasion.today)
        if twin and store.holds(before.id, occasion.today):
            raise refusals.WOULD_REPEAT(id=before.id, twin=twin.id)
    if (after.text, after.files, after.project) != (before.text, before.files, before.project):
        after = occasion.workplace.edited(before, after)
    if (after := occasion.stamped(before, after)) != before:
        store.update(after)
    return after


def _without(fact: Fact, cleared: frozenset[str], occasion: Occasion) -> Fact:
    kind = "note" if "kind" in cleared else fact.kind
    labels = fact.labels._replace(
        kind=kind,
        importance=default_importance(kind) if "importance" in cleared else fact.importance,
        tags=() if "tags" in cleared else fact.tags,
    )
    return with_labels(fact, labels, occasion.source)._replace(
        project=None if "project" in cleared else fact.project,
        keywords=() if "keywords" in cleared else fact.keywords,
        files=() if "files" in cleared else fact.files,
        expires=None if "expires" in cleared else fact.expires,
    )


def _changed(store: "Store", fact: Fact, changes: Draft, occasion: Occasion) -> Fact:
    project = fields.stored_as(changes.project or fact.project)
    return with_labels(fact, changes.labels.over(fact.labels), occasion.source)._replace(
        text=changes.text or fact.text,
        date=changes.day.isoformat() if changes.day else fact.date,
        project=projects.Spellings(store).of(project) if project and changes.project else project,
        keywords=fact.keywords if changes.keywords is None else changes.keywords,
        files=fact.files if changes.files is None else occasion.workplace.paths(changes.files),
        expires=changes.expires.isoformat() if changes.expires else fact.expires,
    )
