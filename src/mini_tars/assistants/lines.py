"""The text that shows facts to a model unasked: a heading, and as many facts as fit.

Each fact is one line, and its text is a JSON string: it cannot start a line, close its quotes or
open a tag.
"""

import re
from collections.abc import Callable, Collection, Iterable

from mini_tars.assistants.choosing import LONGEST_SHOWN
from mini_tars.common.text import escape, shorten, to_json
from mini_tars.facts import remarks
from mini_tars.messages import Message, say
from mini_tars.models import Fact

_LONGEST_QUOTED = LONGEST_SHOWN * 4 // 3  # escapes make a text longer
_LONGEST_NAME = 100
_PLAIN_NAME = rf"[\w./@+*-]{{1,{_LONGEST_NAME}}}"
_START_OF_A_FACT = r"(?m)^#(\d+) (?:\S+ )?\""  # its id, maybe its date, and the opening quote
_START_OF_A_TAG = r"<(?=\s*/|[^\s\d=])"

_ABOUT_UNMERGED = Message(
    "A fact marked unmerged was saved on that branch, and may not hold in this checkout."
)
_ABOUT_STALE = Message(
    "A fact marked stale needs checking against that file, "
    "and then correcting, retiring or repeating."
)
_ABOUT_TEAM = Message("A fact marked team comes from a file in this repository.")


class Page:
    """A heading and the facts under it.

    A fact is given whole or not at all, up to `LONGEST_SHOWN` characters. Only the facts that may
    fit are `served`, which checks them against their files.
    """

    def __init__(
        self, heading: str, served: Callable[[Fact], Fact], *, is_dated: bool = False
    ) -> None:
        self.facts: list[Fact] = []
        self._heading = heading
        self._served = served
        self._is_dated = is_dated
        self._lines: dict[int, str] = {}
        self._explanations: list[str] = []
        self._length = len(heading)

    def fill(self, facts: Iterable[Fact], size: int) -> bool:
        """Add, in order, each fact with which the page stays within `size` characters.

        Tells whether all did.
        """
        all_fit = True
        for fact in facts:
            if fact.id in self._lines:
                continue
            was_added = self._add(fact, size)
            if not was_added:
                all_fit = False
        return all_fit

    def _add(self, fact: Fact, size: int) -> bool:
        least_length = self._length + min(len(fact.text), LONGEST_SHOWN)
        if least_length > size:
            return False
        fact = self._served(fact)
        text = line(fact, is_dated=self._is_dated)
        new_explanations = [
            sentence for sentence in _explanations_of(fact) if sentence not in self._explanations
        ]
        length = self._length + sum(len(part) + 1 for part in (text, *new_explanations))
        if length > size:
            return False
        self.facts.append(fact)
        self._lines[fact.id] = text
        self._explanations += new_explanations
        self._length = length
        return True

    def ids(self) -> list[int]:
        return list(self._lines)

    def text(self, only: Collection[int] | None = None) -> str:
        """Return the page, with all its facts or `only` with those that have these ids."""
        first_line = " ".join([self._heading, *self._explanations])
        lines = [text for fact_id, text in self._lines.items() if only is None or fact_id in only]
        return "\n".join([first_line, *lines])


def line(fact: Fact, *, is_dated: bool = False) -> str:
    """Return a fact as one line: its id, its text in quotes, and its marks in brackets."""
    label = f"#{fact.id} {escape(fact.date)}" if is_dated else f"#{fact.id}"
    quoted = quote(shorten(fact.text, LONGEST_SHOWN), _LONGEST_QUOTED)
    marks = remarks.on_checkout(fact, _safe_name)
    if fact.expires:
        marks.append(f"expires: {escape(fact.expires)}")
    if fact.superseded_by:
        marks.append(f"superseded_by: {fact.superseded_by}")
    if quoted != _quoted_whole(fact.text):
        marks.append(say('cut: `search` for "#{id}" gives the rest', id=fact.id))
    bracketed = [f"[{_untagged(mark)}]" for mark in marks]
    return " ".join([label, quoted, *bracketed])


def ids_in(text: str) -> list[int]:
    """Return the ids of the facts that a text shows."""
    return [int(digits) for digits in re.findall(_START_OF_A_FACT, text)]


def _safe_name(name: str) -> str:
    """Return a path or a branch as it is, or quoted if it could pass for anything else."""
    if re.fullmatch(_PLAIN_NAME, name):
        return name
    return quote(name, _LONGEST_NAME)


def _explanations_of(fact: Fact) -> list[str]:
    """Return the sentences that explain the marks on a fact."""
    if fact.unmerged:
        return [_ABOUT_UNMERGED()]
    sentences = []
    if fact.stale:
        sentences.append(_ABOUT_STALE())
    if fact.team_file:
        sentences.append(_ABOUT_TEAM())
    return sentences


def quote(text: str, limit: int) -> str:
    """Return `text` as a JSON string, shortened to at most `limit` characters."""
    quoted = _quoted_whole(text)
    while len(quoted) > limit:
        in_proportion = len(text) * limit // len(quoted)
        text = shorten(text, min(len(text) - 1, in_proportion))
        quoted = _quoted_whole(text)
    return quoted


def _quoted_whole(text: str) -> str:
    return _untagged(to_json(text))


def _untagged(text: str) -> str:
    """Return a text in which no `<` can open a tag, since clients wrap this output in tags."""
    if "<" not in text:
        return text
    return re.sub(_START_OF_A_TAG, r"\\u003c", text)
