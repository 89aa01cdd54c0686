"""Finding a note's tasks, each with its state and the day on which it is due."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.common.markdown_marks import LIST_MARK
from mini_tars.vault.notes.markdown import Markdown
from mini_tars.vault.notes.note import Note

_TASK = re.compile(rf"(?m)^[ \t>]*+(?:{LIST_MARK}[ \t]++)+\[(.)\][ \t\xa0]++\S.*")
_DUE_MARK = r"[📅📆🗓]\ufe0f?|[\[(]due::"  # the Tasks plugin's, and Dataview's
_RECURS = re.compile(r"🔁|[\[(]repeat::")
_DUE = re.compile(rf"(?:{_DUE_MARK})\s*(?:\[\[)?(\d{{4}}-\d\d-\d\d)")
# Any other mark is open, as it is to the Tasks plugin.
_STATES = {"x": "done", "X": "done", "-": "cancelled"}


class Task(NamedTuple):
    start: int  # of its line, in the note's text
    state: str  # "open", "done" or "cancelled"
    due: str  # YYYY-MM-DD, or ""


def ends_a_series(before: str, after: str) -> bool:
    """Tell whether an edit ticks a recurring task and adds no next one.

    Only the Tasks plugin would add it.
    """
    old = _count_recurring(before)
    new = _count_recurring(after)
    return new["open"] < old["open"] and new["done"] > old["done"]


def _count_recurring(text: str) -> Counter[str]:
    """Count the recurring tasks in each state."""
    return Counter(_state(line) for line in _TASK.finditer(text) if _RECURS.search(line[0]))


def tasks_in(note: Note) -> Iterator[Task]:
    """Yield the tasks that are outside code and comments."""
    if not _TASK.search(note.text):
        return
    prose = Markdown(note.text, note.body).outside_code_and_comments()
    for line in _TASK.finditer(prose):
        due = _DUE.search(line[0])
        yield Task(line.start(), _state(line), due[1] if due else "")


def _state(line: re.Match[str]) -> str:
    return _STATES.get(line[1], "open")
