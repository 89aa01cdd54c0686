"""Finding the note that a person means by a name."""

import difflib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from mini_tars.common.text import fold, nfc, shorten
from mini_tars.messages import phrases, refused
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import Note, original_of, stem
from mini_tars.vault.notes.templates import ISO_DAY
from mini_tars.vault.reading.catalog import Catalog

YESTERDAY = ("yesterday", "ontem")

_DAYS_AHEAD = {"today": 0, "hoje": 0, "tomorrow": 1, "amanha": 1} | dict.fromkeys(YESTERDAY, -1)
_WIKI_LINK = re.compile(r"!?\[\[([^|#\]]*)(?:#([^|]*))?.*\]\]")
LONGEST_SHOWN = 300
MOST_CANDIDATES = 20
_MOST_SUGGESTED = 5


def day_named(name: str, now: datetime) -> datetime | None:
    """Return the day that YYYY-MM-DD, "today", "yesterday" or "tomorrow" means, or None for any
    other name.
    """
    if (days := _DAYS_AHEAD.get(fold(name.strip()))) is not None:
        return now + timedelta(days)
    with suppress(ValueError):
        if ISO_DAY.fullmatch(name.strip()):
            return datetime.combine(date.fromisoformat(name.strip()), now.timetz())
    return None


def daily_note_named(catalog: Catalog, name: str, now: datetime) -> datetime | None:
    """Return the day whose daily note `name` means.

    Until that note exists, a date means any note of that name.
    """
    if (day := day_named(name, now)) and name.strip()[0].isdigit():
        has_a_namesake = any(stem(path) == name.strip() for path in catalog.notes)
        return (
            None if has_a_namesake and catalog.layout.daily_path(day) not in catalog.notes else day
        )
    return day


def heading_in(name: str) -> str:
    """Return the heading that a link such as `[[Plan#Log#Today]]` names, as `Log > Today`, or else
    "".
    """
    link = _WIKI_LINK.fullmatch(name.strip())
    return " > ".join(link[2].split("#")) if link and link[2] and "^" not in link[2] else ""


def find(catalog: Catalog, name: str, now: datetime) -> Note:
    """Return the note that a path, name, alias, wiki link or day means, or refuse an unknown or
    ambiguous one.

    Only notes that the scan found are returned, so no name can lead a reader out of the vault. A
    conflict copy is found only by its own file name.
    """
    if (day := daily_note_named(catalog, name, now)) and (daily := catalog.layout.daily_path(day)):
        name = daily
    if name in catalog.notes or catalog.problem_with(name):
        return catalog.note(name)
    link = _WIKI_LINK.fullmatch(name.strip())
    wanted = nfc(link[1] if link else name).strip().removeprefix("./")
    for fits in _ways_to_fit(wanted):
        found = sorted(path for path, note in catalog.notes.items() if fits(note))
        if len(found) > 1:
            raise refused(
                "unknown_note",
                "More than one note is called {name}. Give the path of one: {paths}",
                name=shorten(name, LONGEST_SHOWN),
                paths=listed(found, most=MOST_CANDIDATES),
            )
        if found:
            return catalog.notes[found[0]]
    if near := _near(catalog, wanted[:LONGEST_SHOWN]):
        raise refused(
            "unknown_note",
            "Note not found: {path}. Did you mean one of these? {paths}",
            path=shorten(name, LONGEST_SHOWN),
            paths=listed(near),
        )
    raise phrases.UNKNOWN_NOTE(path=shorten(name, LONGEST_SHOWN))


def _ways_to_fit(name: str) -> Iterator[Callable[[Note], bool]]:
    """Yield tests of whether a note fits `name`, from the surest to the loosest.

    A bare name is not tried as a path, or a note at the root would hide its namesakes.
    """
    key = _key(name)
    if "/" in name or name.lower().endswith(".md"):
        yield lambda note: nfc(note.path) in (name, f"{name}.md")
        yield lambda note: _key(note.path) == key
    yield lambda note: f"/{_key(note.path)}".endswith(f"/{key}")
    yield lambda note: key in map(_key, note.aliases) and not original_of(note.path)


def _key(name: str) -> str:
    return nfc(name).casefold().removesuffix(".md")


def _near(catalog: Catalog, name: str) -> list[str]:
    """Return the paths of notes whose name or alias is spelled like `name`, then of those whose
    name contains it.
    """
    called: dict[str, list[str]] = {}
    for path, note in sorted(catalog.notes.items()):
        for own in () if original_of(path) else (stem(path), *note.aliases):
            called.setdefault(fold(own), []).append(path)
    wanted = fold(stem(name))
    alike = difflib.get_close_matches(wanted, called, _MOST_SUGGESTED, cutoff=0.75)
    longer = [own for own in called if len(wanted) > 2 and wanted in own]
    return list(dict.fromkeys(path for own in alike + longer for path in called[own]))[
        :_MOST_SUGGESTED
    ]
