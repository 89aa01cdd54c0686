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

CUT = Message('cut: `search` for "#{id}" gives the rest')


class Page:
    """A heading and the facts under it.

    A fact is given whole or not at all, up to `LONGEST_SHOWN` characters.
    """

    def __init__(
        self, heading: str, checked: Callable[[Fact], Fact], *, is_dated: bool = False
    ) -> None:
        """Only the facts that may fit are `checked` against their files."""
        self._heading, self._checked, self._is_dated = heading, checked, is_dated
        self.facts: list[Fact] = []
        self._lines: dict[int, str] = {}
        self._explanations: dict[str, None] = {}
        self._length = len(heading)

    def fill(self, facts: Iterable[Fact], size: int) -> bool:
        """Add, in order, each fact with which the page stays within `size` characters.

        Tells whether all did.
        """
        were_added = [self._add(fact, size) for fact in facts if fact.id not in self._lines]
        return all(were_added)

    def _add(self, fact: Fact, size: int) -> bool:
        if self._length + min(len(fact.text), LONGEST_SHOWN) > size:
            return False
        fact = self._checked(fact)
        text = line(fact, is_dated=self._is_dated)
        explanations = [each for each in _explanations_of(fact) if each not in self._explanations]
        length = self._length + sum(len(each) + 1 for each in (text, *explanations))
        if length > size:
            return False
        self.facts.append(fact)
        self._lines[fact.id] = text
        self._explanations |= dict.fromkeys(explanations)
        self._length = length
        return True

    def ids(self) -> list[int]:
        return list(self._lines)

    def text(self, only: Collection[int] | None = None) -> str:
        lines = [text for fact_id, text in self._lines.items() if only is None or fact_id in only]
        return "\n".join([" ".join([self._heading, *self._explanations]), *lines])


def line(fact: Fact, *, is_dated: bool = False) -> str:
    quoted = quote(shorten(fact.text, LONGEST_SHOWN), _LONGEST_QUOTED)
    notes = remarks.on_checkout(fact, _name)
    if fact.expires:
        notes.append(f"expires: {escape(fact.expires)}")
    if fact.superseded_by:
        notes.append(f"superseded_by: {fact.superseded_by}")
    if quoted != _quoted(fact.text):
        notes.append(CUT(id=fact.id))
    label = f"#{fact.id} {escape(fact.date)}" if is_dated else f"#{fact.id}"
    return " ".join([label, quoted, *(f"[{_untagged(note)}]" for note in notes)])


def ids_in(text: str) -> list[int]:
    """Return the ids of the facts that a text shows."""
    return list(map(int, re.findall(r"(?m)^#(\d+) (?:\S+ )?\"", text)))


def _name(path: str) -> str:
    """Return a path or a branch as it is, or quoted if it could pass for anything else."""
    return (
        path
        if re.fullmatch(rf"[\w./@+*-]{{1,{_LONGEST_NAME}}}", path)
        else quote(path, _LONGEST_NAME)
    )


def _explanations_of(fact: Fact) -> list[str]:
    """Return the sentences that explain the marks on a fact."""
    if fact.unmerged:
        return [
            say(
                "A fact marked unmerged was saved on that branch, and may not hold in this "
                "checkout."
            )
        ]
    return [
        *(
            [
                say(
                    "A fact marked stale needs checking against that file, and then correcting, "
                    "retiring or repeating."
                )
            ]
            if fact.stale
            else []
        ),
        *(
            [say("A fact marked team comes from a file in this repository.")]
            if fact.team_file
            else []
        ),
    ]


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
