"""The answer of `vault_list`: notes, with their tasks or matching lines, or an overview."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import escape, nfc
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import Note, tag_key
from mini_tars.vault.notes.tasks import tasks_in
from mini_tars.vault.reading import naming
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.filters import NoteFilter, texts_of
from mini_tars.vault.reading.quoting import brief, path_and_title

MAX_ROWS = 1_000
MAX_CONTAINS = 1_024  # characters
LINES_OF_A_NOTE = 50  # the most that are quoted
LINES_BUDGET = 20_000  # characters of matching lines in one answer
IN_OVERVIEW = 100  # folders, tags and properties, each

_CONTEXT = 100  # characters kept before a match in a long line

_Lines = list[tuple[int, str]]  # each with its number
_LineFinder = Callable[[Note], _Lines]

_NOTES = Message("{count} note(s):")


class Request(NamedTuple):
    """The filter for `vault_list`, and its other arguments as the client sent them, unchecked."""

    wanted: NoteFilter
    limit: object
    offset: object
    sort: object
    since: object
    contains: object
    overview: object
    tasks: object
    due: object


def list_notes(catalog: Catalog, request: Request, now: datetime) -> str:
    """Check the request, and return its answer."""
    start = offset(request.offset)
    count = coerce.limit(request.limit, default=200, most=MAX_ROWS)
    by_time = _one_of("sort", request.sort, "path", "modified") == "modified"
    since = _day("since", request.since, now)
    find_lines = _line_finder(request, now)
    wanted = request.wanted
    wanted.refuse_if_not_understood(catalog.notes.values())

    notes = _chosen_notes(catalog, wanted, find_lines)
    times = {}
    if by_time or since:
        times = {note.path: _modified(catalog, note, now) for note in notes}
    if since:
        notes = [note for note in notes if times[note.path].date() >= since]
    if by_time:
        notes.sort(key=lambda note: times[note.path], reverse=True)
    if coerce.boolean("overview", request.overview):
        return _overview(notes)

    rows = _rows(notes[start : start + count], wanted.asked, times, find_lines)
    lines = [_NOTES(count=len(notes)), *rows]
    end = start + len(rows)
    if end < len(notes):
        left = len(notes) - end
        lines.append(say("[…{count} more; continue with offset: {next}]", count=left, next=end))
    if not notes:
        lines += _warnings_of_unused(wanted.asked, catalog)
    return "\n".join(lines)


def _chosen_notes(
    catalog: Catalog, wanted: NoteFilter, find_lines: _LineFinder | None
) -> list[Note]:
    """Return, by path, the notes that pass the filter and have any lines that are asked for."""
    notes = [note for note in catalog.notes.values() if wanted.admits(note)]
    if find_lines or wanted.reads_notes:  # a template's status and tasks are nobody's
        notes = [note for note in notes if catalog.layout.searches(note.path)]
    if find_lines:
        notes = [note for note in notes if find_lines(note)]
    return sorted(notes, key=lambda note: nfc(note.path))


def _rows(
    notes: list[Note],
    asked: Sequence[str],
    times: dict[str, datetime],
    find_lines: _LineFinder | None,
) -> list[str]:
    """Return each note's row with its quoted lines, until those have used up their budget."""
    rows = []
    room = LINES_BUDGET
    for note in notes:
        if room <= 0:
            break
        quoted = _quoted(note, find_lines(note)) if find_lines else []
        room -= sum(len(line) for line in quoted)
        row = _row(note, asked, times.get(note.path))
        rows.append("\n".join([row, *quoted]))
    return rows


def _warnings_of_unused(properties: Sequence[str], catalog: Catalog) -> Iterator[str]:
    """Yield a warning for each of these properties that no note has."""
    for name in properties:
        if any(texts_of(note, name) for note in catalog.notes.values()):
            continue
        text = say(
            "no note has the property {name}. `overview` lists those in use; for the dates of "
            "tasks, use `due`.",
            name=brief(name),
        )
        yield phrases.WARNING(text=text)


def offset(value: object) -> int:
    """Return an `offset` argument as a number, which is 0 if it is absent.

    A negative one is refused.
    """
    if coerce.is_absent(value):
        return 0
    number = coerce.integer("offset", value)
    if number < 0:
        raise phrases.OUT_OF_RANGE(name="offset", least=0, most=coerce.MAX_ID)
    return number


def _one_of(name: str, value: object, *choices: str) -> str | None:
    if coerce.is_absent(value):
        return None
    choice = coerce.string(name, value).strip().lower()
    if choice not in choices:
        raise refused(
            "invalid_argument",
            "`{name}` must be one of: {choices}.",
            name=name,
            choices=", ".join(choices),
        )
    return choice


def _day(name: str, value: object, now: datetime) -> date | None:
    if coerce.is_absent(value):
        return None
    text = coerce.string(name, value).strip()
    named = naming.day_named(text, now)
    if named:
        return named.date()
    try:
        return datetime.fromisoformat(text).date()
    except ValueError:
        raise refused(
            "invalid_argument",
            "`{name}` must be a day: YYYY-MM-DD, today, yesterday or tomorrow.",
            name=name,
        ) from None


def _line_finder(request: Request, now: datetime) -> _LineFinder | None:
    """Return what finds the lines to cite in a note, or None if the request asks for no lines."""
    contains = ""
    if not coerce.is_absent(request.contains):
        contains = coerce.string("contains", request.contains)
    contains = coerce.at_most("contains", contains, MAX_CONTAINS)
    sought = re.compile(re.escape(nfc(contains)), re.IGNORECASE)
    due = _day("due", request.due, now)
    state = _one_of("tasks", request.tasks, "open", "done", "all")

    if state or due:
        return lambda note: _task_lines(note, state or "open", due, sought)
    if contains:
        return lambda note: _matching_lines(note, sought)
    return None


def _task_lines(note: Note, state: str, due: date | None, sought: re.Pattern[str]) -> _Lines:
    """Return the tasks that are in this state, are due by that day, and hold what is sought."""
    tasks = [task for task in tasks_in(note) if state in ("all", task.state)]
    if due:
        tasks = [task for task in tasks if task.due and task.due <= due.isoformat()]
    lines = _lines_at(note.text, [task.start for task in tasks])
    return [(number, line) for number, line in lines if sought.search(nfc(line))]


def _matching_lines(note: Note, sought: re.Pattern[str]) -> _Lines:
    text = nfc(note.text)
    places = (match.start() for match in sought.finditer(text))
    return list(_lines_at(text, places))


def _lines_at(text: str, places: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Yield, once each and with their numbers, the lines that hold these places.

    The places must be in order. A long line is shown from near its place.
    """
    number = 1
    counted_to = 0
    end = -1
    for place in places:
        if place <= end:
            continue  # it is in the line that was just given
        start = text.rfind("\n", 0, place) + 1
        end = text.find("\n", place)
        if end < 0:
            end = len(text)
        number += text.count("\n", counted_to, start)
        counted_to = start
        shown_from = max(start, place - _CONTEXT)
        ellipsis = "…" if shown_from > start else ""
        yield number, ellipsis + text[shown_from:end].removesuffix("\r")


def _modified(catalog: Catalog, note: Note, now: datetime) -> datetime:
    try:
        status = os.lstat(catalog.root / note.path)
        return datetime.fromtimestamp(status.st_mtime, now.tzinfo)
    except (OSError, ValueError, OverflowError):  # the file has just been removed
        return now


def _row(note: Note, asked: Sequence[str], modified: datetime | None) -> str:
    """Return a note's row: its path and title, its usual properties, and those `asked` about."""
    usual = {"tipo": [note.tipo], "status": texts_of(note, "status"), "tags": list(note.tags)}
    extra = {name: texts_of(note, name) for name in asked if name.lower() not in usual}
    details = []
    for name, texts in (usual | extra).items():
        if any(texts):
            details.append(f"{brief(name)}: {brief(', '.join(texts))}")
    if modified:
        details.append(say("modified: {time}", time=f"{modified:%Y-%m-%d %H:%M}"))
    row = f"- {path_and_title(note)}"
    return f"{row} ({', '.join(details)})" if details else row


def _quoted(note: Note, lines: _Lines) -> list[str]:
    path = escape(nfc(note.path))
    quoted = [f"  {path}:{number} > {brief(line)}" for number, line in lines[:LINES_OF_A_NOTE]]
    left_out = len(lines) - len(quoted)
    if left_out:
        quoted.append("  " + phrases.AND_MORE(count=left_out))
    return quoted


def _overview(notes: list[Note]) -> str:
    """Return how many of the notes have each folder, tag and property."""
    folders: Counter[str] = Counter()
    tags: Counter[str] = Counter()
    properties: Counter[str] = Counter()
    first_spellings: dict[str, str] = {}
    for note in notes:
        for folder in _folders_above(note.path):
            folders[folder] += 1
        for tag in note.tags:
            spelling = first_spellings.setdefault(tag_key(tag), tag)
            tags[spelling] += 1
        for key in note.properties:
            properties[key] += 1
    lines = [
        _NOTES(count=len(notes)),
        say("Folders: {counts}", counts=_commonest_first(folders)),
        say("Tags: {counts}", counts=_commonest_first(tags)),
        say("Properties: {counts}", counts=_commonest_first(properties)),
    ]
    return "\n".join(lines)


def _folders_above(path: str) -> Iterator[str]:
    folder = posixpath.dirname(path)
    while folder:
        yield f"{nfc(folder)}/"
        folder = posixpath.dirname(folder)


def _commonest_first(counts: Counter[str]) -> str:
    names = sorted(counts, key=lambda name: (-counts[name], name))
    return listed((f"{brief(name)} ({counts[name]})" for name in names), most=IN_OVERVIEW)
