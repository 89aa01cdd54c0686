"""The answer of `vault_list`: rows of notes, the lines that contain a text, or an overview of the whole vault."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import escape, nfc
from mini_tars.messages import config as say_config
from mini_tars.messages import vault as say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import Note, tag_key, texts_in
from mini_tars.vault.reading import naming
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.filters import Wanted
from mini_tars.vault.reading.quoting import brief, path_and_title

MAX_ROWS = 1_000
MAX_CONTAINS = 1_024
LINES_OF_A_NOTE = 50
LINES_BUDGET = 20_000  # characters of matching lines in one answer
IN_OVERVIEW = 100  # folders, tags and properties, each

_SORTS = ("path", "modified")
_CONTEXT = 100  # characters kept before a match in a long line


class Request(NamedTuple):
    """The filter for `vault_list`, and its other arguments as the client sent them, unchecked."""

    wanted: Wanted | None
    limit: object
    offset: object
    sort: object
    since: object
    contains: object
    overview: object


def list_notes(catalog: Catalog, request: Request, now: datetime) -> str:
    start, count = offset(request.offset), coerce.limit(request.limit, default=200, most=MAX_ROWS)
    by_time, since, sought = _sort(request.sort) == "modified", _day(request.since, now), _pattern(request.contains)
    notes = sorted(filter(request.wanted, catalog.notes.values()), key=lambda note: nfc(note.path))
    if sought:  # templates are left out, since their `- [ ]` is nobody's task
        notes = [note for note in notes if catalog.layout.searches(note.path) and sought.search(nfc(note.text))]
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
        lines = _matching_lines(note, sought) if sought else []
        room -= sum(map(len, lines))
        rows.append("\n".join([_row(note, times.get(note.path)), *lines]))
    if (end := start + len(rows)) < len(notes):
        rows.append(say.MORE_NOTES(count=len(notes) - end, next=end))
    return "\n".join([say.NOTES(count=len(notes)), *rows])


def offset(value: object) -> int:
    """Return an `offset` argument as a number, which is 0 if it is absent. A negative one is refused."""
    if (number := 0 if coerce.absent(value) else coerce.integer("offset", value)) < 0:
        raise say_config.OUT_OF_RANGE(name="offset", least=0, most=coerce.MAX_ID)
    return number


def _sort(value: object) -> str:
    if (order := "path" if coerce.absent(value) else coerce.string("sort", value).strip().lower()) not in _SORTS:
        raise say.BAD_SORT()
    return order


def _day(value: object, now: datetime) -> date | None:
    if coerce.absent(value):
        return None
    text = coerce.string("since", value).strip()
    try:
        return (naming.day_named(text, now) or datetime.fromisoformat(text)).date()
    except ValueError:
        raise say.BAD_SINCE() from None


def _pattern(value: object) -> re.Pattern[str] | None:
    if coerce.absent(value):
        return None
    text = coerce.at_most("contains", coerce.string("contains", value), MAX_CONTAINS)
    return re.compile(re.escape(nfc(text)), re.IGNORECASE)


def _modified(catalog: Catalog, note: Note, now: datetime) -> datetime:
    try:
        return datetime.fromtimestamp(os.lstat(catalog.root / note.path).st_mtime, now.tzinfo)
    except (OSError, ValueError, OverflowError):  # the file has just been removed
        return now


def _row(note: Note, modified: datetime | None) -> str:
    status = ", ".join(texts_in(note.properties.get("status", "")))
    tipo, status, tags = (brief(value) or "—" for value in (note.tipo, status, ", ".join(note.tags)))
    when = ", " + say.MODIFIED(time=f"{modified:%Y-%m-%d %H:%M}") if modified else ""
    return f"- {path_and_title(note)} (tipo: {tipo}, status: {status}, tags: {tags}{when})"


def _matching_lines(note: Note, sought: re.Pattern[str]) -> list[str]:
    found = _lines_with(nfc(note.text), sought)
    lines = [f"  {escape(nfc(note.path))}:{number} > {brief(line)}" for number, line in islice(found, LINES_OF_A_NOTE)]
    if left := sum(1 for _ in found):
        lines.append("  " + say.AND_MORE(count=left))
    return lines


def _lines_with(text: str, sought: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    number, counted, position = 1, 0, 0
    while match := sought.search(text, position):
        start = text.rfind("\n", 0, match.start()) + 1
        end = len(text) if (newline := text.find("\n", match.start())) < 0 else newline
        number, counted, position = number + text.count("\n", counted, start), start, end + 1
        shown_from = max(start, match.start() - _CONTEXT)
        yield number, "…" * (shown_from > start) + text[shown_from:end].removesuffix("\r")


def _overview(notes: list[Note]) -> str:
    spelled: dict[str, str] = {}
    tags = (spelled.setdefault(tag_key(tag), tag) for note in notes for tag in note.tags)
    lines = [
        say.NOTES(count=len(notes)),
        say.OVERVIEW_FOLDERS(counts=_counted(folder for note in notes for folder in _folders_above(note.path))),
        say.OVERVIEW_TAGS(counts=_counted(tags)),
        say.OVERVIEW_PROPERTIES(counts=_counted(key for note in notes for key in note.properties)),
    ]
    return "\n".join(lines)


def _folders_above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield f"{nfc(path)}/"


def _counted(names: Iterable[str]) -> str:
    commonest = sorted(Counter(names).items(), key=lambda item: (-item[1], item[0]))
    return listed((f"{brief(name)} ({count})" for name, count in commonest), most=IN_OVERVIEW)
