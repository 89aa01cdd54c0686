"""The rules of a fact's life: until when it holds, when two say the same, its chain, and which
change is the later.

Nothing here reads or writes. The store calls `end_of` from its SQL, and hands the days that it
gives to the index.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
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


def end_of(expires: str | None, retired: str | None, replaced_on: str | None, today: str) -> str:
    """Return the first day on which a fact no longer holds.

    `replaced_on` is the date of its correction.

    A retirement counts at once, even if it was made in a zone where it is already tomorrow.
    """
    ends = [replaced_on or NEVER, min(retired, today) if retired else NEVER]
    # with no expiry, or one on the last day of the calendar
    with suppress(ValueError, OverflowError):
        ends.append(str(date.fromisoformat(expires or "") + timedelta(days=1)))
    return min(ends)


def has_expired(fact: Fact, today: date) -> bool:
    return end_of(fact.expires, None, None, str(today)) <= str(today)


def is_only_retired(fact: Fact) -> bool:
    """Tell whether a fact was retired, with no correction in its place."""
    return bool(fact.retired and not fact.superseded_by)


def differ(one: Fact, other: Fact) -> bool:
    """Tell whether two states of a fact differ in more than their stamps and what their files held."""
    return one._replace(edits={}, seen=None) != other._replace(edits={}, seen=None)


def is_cancelled(fact: Fact) -> bool:
    """Tell whether a fact was retired before its own day.

    It never came to hold, so it replaces nothing.
    """
    return fact.retired is not None and fact.retired < fact.date


def cut_from_chain(fact: Fact, replaced_on: str, today: date) -> Fact:
    """Return a fact without its link to a correction dated `replaced_on`, and still ending when it
    did.
    """
    fact = fact._replace(superseded_by=None)
    if replaced_on <= str(today):
        return fact._replace(retired=fact.retired or replaced_on)
    last_day = str(date.fromisoformat(replaced_on) - timedelta(days=1))
    return fact._replace(expires=min(last_day, fact.expires or NEVER))


def stamped(before: Fact, after: Fact, now: datetime) -> Fact:
    """Return `after` with the time of each field that differs from `before`, and of a new ending,
    for merges.
    """
    edited = [
        each.name
        for each in fields.EDITABLE
        if getattr(before, each.name) != getattr(after, each.name)
    ]
    ended = [name for name in _ENDINGS if getattr(after, name) not in (None, getattr(before, name))]
    stamps = {name: _stamp(before, now, name) for name in edited}
    stamps |= {name: _stamp(before, now, name, _REVIVED) for name in ended}
    return after._replace(edits={**after.edits, **stamps})


def _stamp(fact: Fact, now: datetime, *outranked: str) -> str:
    return dates.instant_after(
        max(fact.edits.get(name, "") for name in outranked), dates.instant(now)
    )


def revived(fact: Fact, now: datetime, today: date) -> Fact:
    """Return a fact without its retirement, its link to a correction, and an expiry that has
    passed.
    """
    after = fact._replace(
        retired=None, superseded_by=None, expires=None if has_expired(fact, today) else fact.expires
    )
    if after == fact:
        return fact
    stamp = _stamp(fact, now, _REVIVED, *_ENDINGS)
    return stamped(fact, after._replace(edits={**fact.edits, _REVIVED: stamp}), now)


def marked(fact: Fact, name: str, now: datetime) -> Fact:
    """Return a fact as `OWNED` or as `SHARED` from now on. Of the two, the later counts."""
    return fact._replace(edits={**fact.edits, name: _stamp(fact, now, OWNED, SHARED)})


def is_undone(ending: str, ended: Fact, other: Fact) -> bool:
    """Tell whether the `other` copy of a fact was revived after this one got its "retired" or
    "superseded_by".
    """
    return other.edits.get(_REVIVED, "") > ended.edits.get(ending, "")


def has_left_its_file(fact: Fact) -> bool:
    is_by_an_import = fact.edits.get(_LEFT_ITS_FILE, "") == fact.edits.get("retired")
    return is_by_an_import and is_only_retired(fact)


def repeat_key(text: str, project: str | None) -> tuple[str, str]:
    """Return what two facts share if they say the same: the text without case or spacing, and the
    project.
    """
    return wording(text), fold(project or "")


def handed_on(
    facts: Iterable[Fact], leaving: Collection[int], today: date
) -> dict[int, int | None]:
    """Return the new successor of each fact whose own is `leaving` the chain, by being forgotten or
    cancelled.

    That is the next one that stays, else a current fact that has said the same since, else None: it
    holds again. `facts` include those leaving, their predecessors, and any that say the same as a
    predecessor.
    """

    def would_hold(fact: Fact) -> bool:
        return str(today) < end_of(fact.expires, fact.retired, None, str(today))

    by_id = sorted(facts, key=lambda fact: fact.id)
    successors = {fact.id: fact.superseded_by for fact in by_id}
    unlinked = (fact for fact in by_id if not fact.superseded_by and fact.id not in leaving)
    current = {
        repeat_key(fact.text, fact.project): fact.id for fact in unlinked if would_hold(fact)
    }
    links: dict[int, int | None] = {}
    for fact in reversed([fact for fact in by_id if fact.superseded_by in leaving]):
        key = repeat_key(fact.text, fact.project)
        links[fact.id] = next(
            (each for each in following(successors, fact.id) if each not in leaving),
            current.get(key),
        )
        if links[fact.id] is None and fact.id not in leaving and would_hold(fact):
            current[key] = fact.id
    return links


def without_keywords_of(facts: Iterable[Fact], forgotten: Collection[int]) -> list[Fact]:
    """Return the later corrections of forgotten facts, without the keywords that they share with
    those.

    A keyword that a correction's own text has is kept. Only the facts that change are returned.
    """
    by_id = {fact.id: fact for fact in facts}
    successors = {fact.id: fact.superseded_by for fact in by_id.values()}
    unwanted: dict[int, set[str]] = {}
    for fact_id in by_id.keys() & forgotten:
        for later in following(successors, fact_id):
            unwanted.setdefault(later, set()).update(map(fold, by_id[fact_id].keywords))
    changed = []
    for fact_id in (unwanted.keys() & by_id.keys()).difference(forgotten):
        fact = by_id[fact_id]
        gone = {
            keyword for keyword in unwanted[fact_id] if not _has_phrase(fold(fact.text), keyword)
        }
        kept = tuple(keyword for keyword in fact.keywords if fold(keyword) not in gone)
        if kept != fact.keywords:
            changed.append(fact._replace(keywords=kept))
    return changed


def _has_phrase(text: str, phrase: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text) is not None


def following(successors: Successors, start: int) -> Iterator[int]:
    """Yield the ids that come after `start` in its chain. A loop is gone round once."""
    passed, fact_id = {start}, successors.get(start)
    while fact_id and fact_id not in passed:
        yield fact_id
        passed.add(fact_id)
        fact_id = successors.get(fact_id)


def broken_links(successors: Successors) -> Iterator[int]:
    """Yield each fact whose link leads to a missing fact, or closes a loop."""
    reached_from: dict[int, int] = {}
    for start in successors:
        fact_id = start
        while (successor := successors[fact_id]) is not None and fact_id not in reached_from:
            reached_from[fact_id] = start
            if successor not in successors or reached_from.get(successor) == start:
                yield fact_id
                break
            fact_id = successor


def reconciled(ours: Fact, theirs: Fact) -> Fact:
    """Make one fact of two copies, the same whichever side does it.

    Each field comes from the side that changed it later, and a retirement on either side holds,
    unless the other has revived the fact since. Links are left as `ours` has them, since an id
    means nothing on the other side.
    """
    values = {each.name: _winner(each, ours, theirs) for each in fields.EDITABLE}
    edits = {
        name: max(ours.edits.get(name, ""), theirs.edits.get(name, ""))
        for name in {**ours.edits, **theirs.edits}
    }
    standing = (
        one.retired
        for one, other in ((ours, theirs), (theirs, ours))
        if not is_undone("retired", one, other)
    )
    retired = min(filter(None, standing), default=None)
    return fields.with_values(ours, values, theirs.source)._replace(edits=edits, retired=retired)


def _winner(merged: fields.Field, ours: Fact, theirs: Fact) -> Any:
    name = merged.name
    one, other = getattr(ours, name), getattr(theirs, name)
    our_time, their_time = ours.edits.get(name, ""), theirs.edits.get(name, "")
    if one == other or our_time != their_time:
        return one if our_time >= their_time else other
    # Each side saved it on its own, so neither overrules the other.
    if merged.most:
        return coerce.distinct((*one, *other))[: merged.most]
    return max(one, other, key=lambda value: (value != fields.DEFAULTS.get(name), to_json(value)))
