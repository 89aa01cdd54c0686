"""The text that shows facts to a model unasked: a session's opening brief, and the facts offered later.

Each fact is one line, and its text is a JSON string: it cannot start a line, close its quotes or open a tag.
"""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from mini_tars.assistants.choosing import LONGEST_SHOWN, Candidates, rank
from mini_tars.common.text import escape, shorten, to_json
from mini_tars.facts import remarks
from mini_tars.facts.shelf import ESSENTIAL, IMPORTED, PREFERENCE
from mini_tars.messages import assistants as say
from mini_tars.models import Fact

MAX_OFFER = 1_200  # characters

_GENERAL_SHARE = 1 / 3
_LONGEST_NAME = 100
_SHORTEST = 60  # characters to which a fact is ever cut


class Brief(NamedTuple):
    """The summary of facts that opens a session."""

    first_line: str
    facts: list[Fact]
    left_out: int

    def text(self) -> str:
        lines = [self.first_line + _on_marks(self.facts), *map(_line, self.facts)]
        return "\n".join([*lines, say.BRIEF_MORE(count=self.left_out)] if self.left_out else lines)


def brief(sentences: Sequence[str], candidates: Candidates, size: int, checked: Callable[[Fact], Fact]) -> Brief:
    """Fit the opening `sentences` and then the facts into `size` characters, a last line break included.

    Only the facts that may be shown are `checked` against their files.
    """
    facts, total = candidates
    last_line = len(say.BRIEF_MORE(count=total)) + 2
    fitting = sum(end + last_line <= size for end in accumulate(len(each) + 1 for each in sentences))
    first_line = " ".join(sentences[:fitting])
    room = size - len(first_line) - last_line
    chosen = _choose(facts, room, checked)
    if warning := _on_marks(chosen.values()):
        chosen = _choose(facts, room - len(warning), checked)
    return Brief(first_line, [chosen[fact.id] for fact in facts if fact.id in chosen], total - len(chosen))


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
            size = len(_line(fact)) + 1
            if size > min(share, room):
                break
            chosen[fact.id], share, room = fact, share - size, room - size
    return chosen


def offered(heading: str, facts: Sequence[Fact], longest: int = LONGEST_SHOWN) -> str:
    """Return `heading` and a dated line for each fact, each cut at `longest` and all within `MAX_OFFER`."""
    first_line = heading + _on_marks(facts)
    frames = sum(len(_line(fact._replace(text=""), is_dated=True)) for fact in facts)
    share = (MAX_OFFER - len(first_line) - len(say.CUT()) - frames) // len(facts)
    limit = max(min(longest, share), _SHORTEST)
    first_line += f" {say.CUT()}" if any(len(_quoted(fact.text)) > limit for fact in facts) else ""
    return "\n".join([first_line, *(_line(fact, limit, is_dated=True) for fact in facts)])


def _line(fact: Fact, limit: int = LONGEST_SHOWN, *, is_dated: bool = False) -> str:
    marks = {"expires": fact.expires, "superseded_by": fact.superseded_by}
    notes = [
        *remarks.on_checkout(fact, _name),
        *(f"{key}: {escape(str(value))}" for key, value in marks.items() if value),
    ]
    marked = "".join(f" [{_untagged(note)}]" for note in notes)
    label = f"#{fact.id} {escape(fact.date)}" if is_dated else f"#{fact.id}"
    return f"{label} {quote(fact.text, limit)}{marked}"


def _name(path: str) -> str:
    """Return a path or a branch as it is, or quoted if it could pass for anything else."""
    return path if re.fullmatch(rf"[\w./@+*-]{{1,{_LONGEST_NAME}}}", path) else quote(path, _LONGEST_NAME)


def _on_marks(facts: Collection[Fact]) -> str:
    """Return the sentences that explain the marks on these facts, each after a space."""
    on_stale = f" {say.STALE()}" if any(each.stale and not each.unmerged for each in facts) else ""
    on_unmerged = f" {say.UNMERGED()}" if any(each.unmerged for each in facts) else ""
    return on_stale + on_unmerged


def quote(text: str, limit: int) -> str:
    """Return `text` as a JSON string, shortened to at most `limit` characters."""
    while len(quoted := _quoted(text)) > limit:
        text = shorten(text, min(len(text) - 1, len(text) * limit // len(quoted)))
    return quoted


def _quoted(text: str) -> str:
    return _untagged(to_json(text))


def _untagged(text: str) -> str:
    """Return a text in which no `<` can open a tag, since clients wrap this output in tags."""
    return re.sub(r"<(?=\s*/|[^\s\d=])", r"\\u003c", text) if "<" in text else text
