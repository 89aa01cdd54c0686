"""The answer of `vault_list`: rows of notes, their tasks or lines that hold a text, or an overview."""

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
MAX_CONTAINS = 1_024
LINES_OF_A_NOTE = 50
LINES_BUDGET = 20_000  # characters of matching lines in one answer
IN_OVERVIEW = 100  # folders, tags and properties, each

_CONTEXT = 100  # characters kept before a match in a long line

_Lines = list[tuple[int, str]]  # each with its number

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
    start, count = offset(request.offset), coerce.limit(request.limit, default=200, most=MAX_ROWS)
    by_time = _one_of("sort", request.sort, "path", "modified") == "modified"
    wanted, since, cite = request.wanted, _day("since", request.since, now), _citing(request, now)
    wanted.refuse_if_not_understood(catalog.notes.values())
    notes = sorted(filter(wanted.admits, catalog.notes.values()), key=lambda note: nfc(note.path))
    if cite or wanted.reads_notes:  # a template's status and tasks are nobody's
        notes = [
            note
            for note in notes
            if catalog.layout.searches(note.path) and (not cite or cite(note))
        ]
    times = {note.path: _modified(catalog, note, now) for note in notes} if by_time or since else {}
    if since:
        notes = [note for note in notes if times[note.path].date() >= since]
    if by_time:
        notes.sort(key=lambda note: times[note.path], reverse=True)
    if coerce.boolean("overview", request.overview):
        return _overview(notes)

    rows, room = [], LINES_BUDGET
    for note in notes[start : start + count]:
        if room <= 0:
            break
        lines = _quoted(note, cite(note)) if cite else []
        room -= sum(map(len, lines))
        rows.append("\n".join([_row(note, wanted.asked, times.get(note.path)), *lines]))
    if (end := start + len(rows)) < len(notes):
        rows.append(
            say("[…{count} more; continue with offset: {next}]", count=len(notes) - end, next=end)
        )
    for name in () if notes else wanted.asked:
        if not any(texts_of(note, name) for note in catalog.notes.values()):
            rows.append(
                phrases.WARNING(
                    text=say(
                        "no note has the property {name}. `overview` lists those in use; for the "
                        "dates of tasks, use `due`.",
                        name=brief(name),
                    )
                )
            )
    return "\n".join([_NOTES(count=len(notes)), *rows])


def offset(value: object) -> int:
    """Return an `offset` argument as a number, which is 0 if it is absent.

    A negative one is refused.
    """
    if (number := 0 if coerce.absent(value) else coerce.integer("offset", value)) < 0:
        raise phrases.OUT_OF_RANGE(name="offset", least=0, most=coerce.MAX_ID)
    return number


def _one_of(name: str, value: object, *choices: str) -> str | None:
    if coerce.absent(value):
        return None
    if (choice := coerce.string(name, value).strip().lower()) not in choices:
        raise refused(
            "invalid_argument",
            "`{name}` must be one of: {choices}.",
            name=name,
            choices=", ".join(choices),
        )
    return choice


def _day(name: str, value: object, now: datetime) -> date | None:
    if coerce.absent(value):
        return None
    text = coerce.string(name, value).strip()
    try:
        return (naming.day_named(text, now) or datetime.fromisoformat(text)).date()
    except ValueError:
        raise refused(
            "invalid_argument",
            "`{name}` must be a day: YYYY-MM-DD, today, yesterday or tomorrow.",
            name=name,
        ) from None


def _citing(request: Request, now: datetime) -> Callable[[Note], _Lines] | None:
    """Return what finds the lines to cite in a note, or None if the request asks for no lines."""
    contains = (
        "" if coerce.absent(request.contains) else coerce.string("contains", request.contains)
    )
    sought = re.compile(
        re.escape(nfc(coerce.at_most("contains", contains, MAX_CONTAINS))), re.IGNORECASE
    )
    due = _day("due", request.due, now)
    state = _one_of("tasks", request.tasks, "open", "done", "all") or ("open" if due else None)

    def task_lines(note: Note) -> _Lines:
        tasks = [task for task in tasks_in(note) if state in ("all", task.state)]
        starts = [task.start for task in tasks if not due or "" < task.due <= due.isoformat()]
        return [
            (number, line)
            for number, line in _lines_at(note.text, starts)
            if sought.search(nfc(line))
        ]

    def matching_lines(note: Note) -> _Lines:
        text = nfc(note.text)
        return list(_lines_at(text, (match.start() for match in sought.finditer(text))))

    return task_lines if state else matching_lines if contains else None


def _modified(catalog: Catalog, note: Note, now: datetime) -> datetime:
    try:
        return datetime.fromtimestamp(os.lstat(catalog.root / note.path).st_mtime, now.tzinfo)
    except (OSError, ValueError, OverflowError):  # the file has just been removed
        return now


def _row(note: Note, asked: Sequence[str], modified: datetime | None) -> str:
    values = {"tipo": [note.tipo], "status": texts_of(note, "status"), "tags": list(note.tags)}
    values |= {name: texts_of(note, name) for name in asked if name.lower() not in values}
    shown = [
        f"{brief(name)}: {brief(', '.join(texts))}" for name, texts in values.items() if any(texts)
    ]
    shown += [say("modified: {time}", time=f"{modified:%Y-%m-%d %H:%M}")] if modified else []
    return f"- {path_and_title(note)}" + (f" ({', '.join(shown)})" if shown else "")


def _quoted(note: Note, lines: _Lines) -> list[str]:
    quoted = [
        f"  {escape(nfc(note.path))}:{number} > {brief(line)}"
        for number, line in lines[:LINES_OF_A_NOTE]
    ]
    left_out = len(lines) - len(quoted)
    return [*quoted, "  " + phrases.AND_MORE(count=left_out)] if left_out else quoted


def _lines_at(text: str, places: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Yield, once each, the lines that hold these places, which are in order.

    A long one starts near its place.
    """
    number, counted, end = 1, 0, -1
    for place in places:
        if place > end:
            start = text.rfind("\n", 0, place) + 1
            end = len(text) if (newline := text.find("\n", place)) < 0 else newline
            number, counted = number + text.count("\n", counted, start), start
            shown_from = max(start, place - _CONTEXT)
            yield (
                number,
                ("…" if shown_from > start else "") + text[shown_from:end].removesuffix("\r"),
            )


def _overview(notes: list[Note]) -> str:
    spelled: dict[str, str] = {}
    tags = (spelled.setdefault(tag_key(tag), tag) for note in notes for tag in note.tags)
    lines = [
        _NOTES(count=len(notes)),
        say(
            "Folders: {counts}",
            counts=_counted(folder for note in notes for folder in _folders_above(note.path)),
        ),
        say("Tags: {counts}", counts=_counted(tags)),
        say(
            "Properties: {counts}",
            counts=_counted(key for note in notes for key in note.properties),
        ),
    ]
    return "\n".join(lines)


def _folders_above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield f"{nfc(path)}/"


def _counted(names: Iterable[str]) -> str:
    commonest = sorted(Counter(names).items(), key=lambda item: (-item[1], item[0]))
    return listed((f"{brief(name)} ({count})" for name, count in commonest), most=IN_OVERVIEW)
