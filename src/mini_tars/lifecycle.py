"""The rules of a fact's life: until when it holds, when two say the same, and what follows it in its chain.

Nothing here reads or writes. The store calls `end_of` from its SQL, and hands the days that it gives to the index.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from mini_tars import fields
from mini_tars.common import coerce
from mini_tars.common.text import fold, to_json, wording
from mini_tars.models import Fact

NEVER = "~"  # as an end: it sorts after every day
Successors = Mapping[int, int | None]  # each fact's `superseded_by`, by its id


def end_of(expires: str | None, retired: str | None, replaced_on: str | None, today: str) -> str:
    """Return the first day on which a fact no longer holds. `replaced_on` is the date of its correction.

    A retirement counts at once, even if it was made in a zone where it is already tomorrow.
    """
    ends = [replaced_on or NEVER, min(retired, today) if retired else NEVER]
    with suppress(ValueError, OverflowError):  # with no expiry, or one on the last day of the calendar
        ends.append(str(date.fromisoformat(expires or "") + timedelta(days=1)))
    return min(ends)


def has_expired(fact: Fact, today: date) -> bool:
    return end_of(fact.expires, None, None, str(today)) <= str(today)


def is_cancelled(fact: Fact) -> bool:
    """Tell whether a fact was retired before its own day. It never came to hold, so it replaces nothing."""
    return fact.retired is not None and fact.retired < fact.date


def cut_from_chain(fact: Fact, replaced_on: str, today: date) -> Fact:
    """Return a fact without its link to a correction dated `replaced_on`, and still ending when it did."""
    fact = fact._replace(superseded_by=None)
    if replaced_on <= str(today):
        return fact._replace(retired=fact.retired or replaced_on)
    last_day = str(date.fromisoformat(replaced_on) - timedelta(days=1))
    return fact._replace(expires=min(last_day, fact.expires or NEVER))


def repeat_key(text: str, project: str | None) -> tuple[str, str]:
    """Return what two facts share if they say the same: the text without case or spacing, and the project."""
    return wording(text), fold(project or "")


def handed_on(facts: Iterable[Fact], leaving: Collection[int], today: date) -> dict[int, int | None]:
    """Return the new successor of each fact whose own is `leaving` the chain, by being forgotten or cancelled.

    That is the next one that stays, else a current fact that has said the same since, else None: it holds again.
    `facts` include those leaving, their predecessors, and any that say the same as a predecessor.
    """

    def would_hold(fact: Fact) -> bool:
        return str(today) < end_of(fact.expires, fact.retired, None, str(today))

    by_id = sorted(facts, key=lambda fact: fact.id)
    successors = {fact.id: fact.superseded_by for fact in by_id}
    unlinked = (fact for fact in by_id if not fact.superseded_by and fact.id not in leaving)
    current = {repeat_key(fact.text, fact.project): fact.id for fact in unlinked if would_hold(fact)}
    links: dict[int, int | None] = {}
    for fact in reversed([fact for fact in by_id if fact.superseded_by in leaving]):
        key = repeat_key(fact.text, fact.project)
        links[fact.id] = next(
            (each for each in following(successors, fact.id) if each not in leaving), current.get(key)
        )
        if links[fact.id] is None and fact.id not in leaving and would_hold(fact):
            current[key] = fact.id
    return links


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

    Each field comes from the side that changed it later, and a retirement on either side holds.
    """
    values = {each.name: _winner(each, ours, theirs) for each in fields.EDITABLE}
    edits = {name: max(ours.edits.get(name, ""), theirs.edits.get(name, "")) for name in {**ours.edits, **theirs.edits}}
    retired = min(filter(None, (ours.retired, theirs.retired)), default=None)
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
