"""The text that shows facts to a model unasked: a session's opening brief, and the facts offered later.

Each fact is one line, and its text is a JSON string: it cannot start a line, close its quotes or open a tag.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import NamedTuple

from mini_tars.common.text import escape, shorten, to_json
from mini_tars.facts.brief import ESSENTIAL, IMPORTED, PREFERENCE, rank
from mini_tars.messages import Message
from mini_tars.messages import assistants as say
from mini_tars.models import Fact

MAX_BRIEF = 2_000  # characters, the last line break included
MOST_IN_BRIEF = 90  # more lines than can fit

_IN_BRIEF = 300  # characters of each fact
_FOR_PROMPT = 2_400
_GENERAL_SHARE = 1 / 3


class Brief(NamedTuple):
    """The summary of facts that opens a session."""

    text: str
    whole: list[int]  # the facts that it shows uncut


def opening(project: str | None, today: date, *, has_vault: bool) -> str:
    """Return the brief's first line, which names the project and the day, and mentions the vault if there is one."""
    start = say.BRIEF_PROJECT(project=quote(project, 120)) if project else say.BRIEF_GENERAL()
    return " ".join([start, say.TODAY(day=today), *[say.VAULT()] * has_vault])


def brief(first_line: str, facts: Sequence[Fact], total: int, checked: Callable[[Fact], Fact]) -> Brief:
    """Fit `facts`, given in order of rank, into a brief. Only those shown are `checked` against their files."""
    room = MAX_BRIEF - len(first_line) - len(say.BRIEF_MORE(count=total)) - 2
    chosen = _choose(facts, room, checked)
    if warning := _on_staleness(chosen.values()):
        chosen = _choose(facts, room - len(warning), checked)
    shown = [chosen[fact.id] for fact in facts if fact.id in chosen]
    lines = [first_line + warning, *(_line(fact, _IN_BRIEF) for fact in shown)]
    if total > len(shown):
        lines.append(say.BRIEF_MORE(count=total - len(shown)))
    whole = [fact.id for fact in shown if len(_quoted(fact.text)) <= _IN_BRIEF]
    return Brief("\n".join(lines), whole)


def _choose(facts: Sequence[Fact], room: int, checked: Callable[[Fact], Fact]) -> dict[int, Fact]:
    """Return, by id, the facts that fit in `room` characters.

    Rules for every project are sure of a third of it. Beyond that, only essential ones precede the project's own facts.
    """
    rules = [fact for fact in facts if rank(fact) in (ESSENTIAL, PREFERENCE)]
    general = [fact for fact in rules if fact.project is None]
    general_ids = {fact.id for fact in general}
    others = [fact for fact in facts if fact.id not in general_ids and rank(fact) != IMPORTED]
    turns = (
        (general, int(room * _GENERAL_SHARE)),
        ([fact for fact in rules if fact.project], room),
        ([fact for fact in general if rank(fact) == ESSENTIAL], room),
        (others if any(fact.project for fact in others) else [], room),
        (facts, room),
    )
    chosen: dict[int, Fact] = {}
    for candidates, share in turns:
        for fact in map(checked, (each for each in candidates if each.id not in chosen)):
            size = len(_line(fact, _IN_BRIEF)) + 1
            if size > min(share, room):
                break
            chosen[fact.id], share, room = fact, share - size, room - size
    return chosen


def offered(heading: Message, facts: Sequence[Fact]) -> str:
    """Return `heading` and a line for each fact, with a warning if any is stale."""
    return "\n".join([heading() + _on_staleness(facts), *(_line(fact, _FOR_PROMPT) for fact in facts)])


def _line(fact: Fact, limit: int) -> str:
    marks = {"stale": fact.stale, "expires": fact.expires, "superseded_by": fact.superseded_by}
    marked = "".join(f" [{name}: {escape(str(value))}]" for name, value in marks.items() if value)
    return f"#{fact.id} {escape(fact.date)} {quote(fact.text, limit)}{marked}"


def _on_staleness(facts: Iterable[Fact]) -> str:
    return f" {say.STALE()}" if any(fact.stale for fact in facts) else ""


def quote(text: str, limit: int) -> str:
    """Return `text` as a JSON string, shortened to at most `limit` characters."""
    while len(quoted := _quoted(text)) > limit:
        text = shorten(text, min(len(text) - 1, len(text) * limit // len(quoted)))
    return quoted


def _quoted(text: str) -> str:
    """Return `text` as a JSON string in which no `<` can open a tag, since clients wrap this output in tags."""
    return re.sub(r"<(?=\s*/|[^\s\d=])", r"\\u003c", to_json(text)) if "<" in text else to_json(text)
