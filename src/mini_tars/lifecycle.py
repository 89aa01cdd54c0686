"""The rules of a fact's life: its end, its repeats, its chain, and which change is the later.

Nothing here reads or writes. The store calls `end_of` from its SQL, and hands the days that it
gives to the index.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import Any

from mini_tars import fields
from mini_tars.common import coerce, dates
from mini_tars.common.text import fold, to_json, wording
from mini_tars.models import Fact

NEVER = "~"  # as an end: it sorts after every day
Successors = Mapping[int, int | None]  # each fact's `superseded_by`, by its id

# Beside the editable fields, `Fact.edits` has the time of each of these.
_ENDINGS = ("retired", "superseded_by")
_REVIVED = "revived"  # it outranks any ending from before it
_LEFT_ITS_FILE = "left_its_file"  # a retirement that an import made, before database version 5
OWNED = "owned"  # when the person said for themselves what a file had given
SHARED = "shared"  # when they last wrote it into a team file

_LISTS_OF_WORDS = ("keywords", "tags")


def end_of(expires: str | None, retired: str | None, replaced_on: str | None, today: str) -> str:
    """Return the first day on which a fact no longer holds.

    `replaced_on` is the date of its correction. A retirement counts at once, even if it was made in
    a zone where it is already tomorrow.
    """
    ends = [NEVER]
    if replaced_on:
        ends.append(replaced_on)
    if retired:
        ends.append(min(retired, today))
    if expires:
        ends.append(_day_after(expires))
    return min(ends)


def _day_after(day: str) -> str:
    try:
        return str(date.fromisoformat(day) + timedelta(days=1))
    except (ValueError, OverflowError):  # it is unreadable, or the last day of the calendar
        return NEVER


def has_expired(fact: Fact, today: date) -> bool:
    return end_of(fact.expires, None, None, str(today)) <= str(today)


def is_only_retired(fact: Fact) -> bool:
    """Tell whether a fact was retired, with no correction in its place."""
    return bool(fact.retired and not fact.superseded_by)


def differ(first: Fact, second: Fact) -> bool:
    """Tell whether two states of a fact differ, apart from stamps and what their files held."""
    return first._replace(edits={}, seen=None) != second._replace(edits={}, seen=None)


def is_cancelled(fact: Fact) -> bool:
    """Tell whether a fact was retired before its own day.

    It never came to hold, so it replaces nothing.
    """
    return fact.retired is not None and fact.retired < fact.date


def cut_from_chain(fact: Fact, replaced_on: str, today: date) -> Fact:
    """Return a fact without its link to a correction dated `replaced_on`, but ending as it did."""
    fact = fact._replace(superseded_by=None)
    if replaced_on <= str(today):
        return fact._replace(retired=fact.retired or replaced_on)
    last_day = str(date.fromisoformat(replaced_on) - timedelta(days=1))
    return fact._replace(expires=min(last_day, fact.expires or NEVER))


def stamped(before: Fact, after: Fact, now: datetime) -> Fact:
    """Return `after` with the time of each edit and new ending since `before`, for merges."""
    edits = dict(after.edits)
    for field in fields.EDITABLE:
        if getattr(before, field.name) != getattr(after, field.name):
            edits[field.name] = _stamp(before, now, field.name)
    for name in _ENDINGS:
        ending = getattr(after, name)
        if ending is not None and ending != getattr(before, name):
            edits[name] = _stamp(before, now, name, _REVIVED)
    return after._replace(edits=edits)


def _stamp(fact: Fact, now: datetime, *outranked: str) -> str:
    """Return a stamp for `now` that is later than the fact's stamps of the `outranked` names."""
    latest = max(fact.edits.get(name, "") for name in outranked)
    return dates.instant_after(latest, dates.instant(now))


def revived(fact: Fact, now: datetime, today: date) -> Fact:
    """Return a fact without its retirement, its link to a correction, or a past expiry."""
    after = fact._replace(retired=None, superseded_by=None)
    if has_expired(fact, today):
        after = after._replace(expires=None)
    if after == fact:
        return fact
    stamp = _stamp(fact, now, _REVIVED, *_ENDINGS)
    after = after._replace(edits={**fact.edits, _REVIVED: stamp})
    return stamped(fact, after, now)


def marked(fact: Fact, name: str, now: datetime) -> Fact:
    """Return a fact as `OWNED` or as `SHARED` from now on. Of the two, the later counts."""
    return fact._replace(edits={**fact.edits, name: _stamp(fact, now, OWNED, SHARED)})


def is_undone(ending: str, ended: Fact, other: Fact) -> bool:
    """Tell whether the `other` copy of a fact was revived after this one was ended.

    `ending` is "retired" or "superseded_by".
    """
    return other.edits.get(_REVIVED, "") > ended.edits.get(ending, "")


def has_left_its_file(fact: Fact) -> bool:
    """Tell whether an import retired a fact, because its file no longer had it."""
    is_by_an_import = fact.edits.get(_LEFT_ITS_FILE, "") == fact.edits.get("retired")
    return is_by_an_import and is_only_retired(fact)


def repeat_key(text: str, project: str | None) -> tuple[str, str]:
    """Return what two facts share if they say the same.

    That is the text without case or spacing, and the project.
    """
    return wording(text), fold(project or "")


def new_successors(
    facts: Iterable[Fact], leaving: Collection[int], today: date
) -> dict[int, int | None]:
    """Return the new successor of each fact whose own is `leaving`, as forgotten or cancelled.

    That is the next one that stays, else a current fact that has said the same since, else None: it
    holds again. `facts` include those leaving, their predecessors, and any that say the same as a
    predecessor.
    """

    def holds_if_unlinked(fact: Fact) -> bool:
        if fact.id in leaving:
            return False
        return str(today) < end_of(fact.expires, fact.retired, None, str(today))

    oldest_first = sorted(facts, key=lambda fact: fact.id)
    successors = {fact.id: fact.superseded_by for fact in oldest_first}
    current_by_key = {}
    for fact in oldest_first:
        if not fact.superseded_by and holds_if_unlinked(fact):
            current_by_key[repeat_key(fact.text, fact.project)] = fact.id

    links: dict[int, int | None] = {}
    for fact in reversed(oldest_first):
        if fact.superseded_by not in leaving:
            continue
        key = repeat_key(fact.text, fact.project)
        staying = (later for later in ids_after(successors, fact.id) if later not in leaving)
        successor = next(staying, current_by_key.get(key))
        links[fact.id] = successor
        if successor is None and holds_if_unlinked(fact):
            current_by_key[key] = fact.id
    return links


def without_keywords_of(facts: Iterable[Fact], forgotten: Collection[int]) -> list[Fact]:
    """Return the later corrections of forgotten facts, without the keywords that those had.

    A keyword that a correction's own text has is kept. Only the facts that change are returned.
    """
    by_id = {fact.id: fact for fact in facts}
    successors = {fact.id: fact.superseded_by for fact in by_id.values()}
    unwanted: dict[int, set[str]] = {}  # folded keywords, by the id of a correction
    for fact_id in by_id.keys() & forgotten:
        keywords = {fold(keyword) for keyword in by_id[fact_id].keywords}
        for later in ids_after(successors, fact_id):
            unwanted.setdefault(later, set()).update(keywords)

    changed = []
    corrections = unwanted.keys() & by_id.keys()
    for fact_id in corrections.difference(forgotten):
        fact = by_id[fact_id]
        text = fold(fact.text)
        gone = {keyword for keyword in unwanted[fact_id] if not _has_phrase(text, keyword)}
        kept = tuple(keyword for keyword in fact.keywords if fold(keyword) not in gone)
        if kept != fact.keywords:
            changed.append(fact._replace(keywords=kept))
    return changed


def _has_phrase(text: str, phrase: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text) is not None


def ids_after(successors: Successors, start: int) -> Iterator[int]:
    """Yield the ids that come after `start` in its chain. A loop is gone round once."""
    passed = {start}
    fact_id = successors.get(start)
    while fact_id and fact_id not in passed:
        yield fact_id
        passed.add(fact_id)
        fact_id = successors.get(fact_id)


def broken_links(successors: Successors) -> Iterator[int]:
    """Yield each fact whose link leads to a missing fact, or closes a loop."""
    reached_from: dict[int, int] = {}
    for start in successors:
        fact_id = start
        while fact_id not in reached_from:
            successor = successors[fact_id]
            if successor is None:
                break
            reached_from[fact_id] = start
            closes_a_loop = reached_from.get(successor) == start
            if closes_a_loop or successor not in successors:
                yield fact_id
                break
            fact_id = successor


def reconciled(ours: Fact, theirs: Fact) -> Fact:
    """Make one fact of two copies, the same whichever side does it.

    Each field comes from the side that changed it later, and a retirement on either side holds,
    unless the other has revived the fact since. Links are left as `ours` has them, since an id
    means nothing on the other side.
    """
    values = {field.name: _merged_value(field, ours, theirs) for field in fields.EDITABLE}
    edits = {}
    for name in {**ours.edits, **theirs.edits}:
        edits[name] = max(ours.edits.get(name, ""), theirs.edits.get(name, ""))
    retirements = []
    if ours.retired and not is_undone("retired", ours, theirs):
        retirements.append(ours.retired)
    if theirs.retired and not is_undone("retired", theirs, ours):
        retirements.append(theirs.retired)
    merged = fields.with_values(ours, values, theirs.source)
    return merged._replace(edits=edits, retired=min(retirements, default=None))


def _merged_value(field: fields.Field, ours: Fact, theirs: Fact) -> Any:
    our_value = getattr(ours, field.name)
    their_value = getattr(theirs, field.name)
    our_time = ours.edits.get(field.name, "")
    their_time = theirs.edits.get(field.name, "")
    if our_time < their_time:
        return their_value
    if our_time > their_time or our_value == their_value:
        return our_value

    # Each side saved it on its own, so neither overrules the other.
    if field.name in _LISTS_OF_WORDS:
        return coerce.distinct((*our_value, *their_value))[: field.most]
    if field.most:  # patterns and paths, in which `-d` is not `-D`
        return tuple(dict.fromkeys((*our_value, *their_value)))[: field.most]
    # Any value beats the default. Between two others, their JSON decides alike on both sides.
    default = fields.DEFAULTS.get(field.name)
    return max(our_value, their_value, key=lambda value: (value != default, to_json(value)))
