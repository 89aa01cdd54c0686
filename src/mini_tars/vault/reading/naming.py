"""Finding the note that a person means by a name."""

import difflib
import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta

from mini_tars.common.text import fold, nfc, shorten
from mini_tars.messages import phrases, refused
from mini_tars.vault.display import listed
from mini_tars.vault.notes.moment import ISO_DAY
from mini_tars.vault.notes.note import Note, original_of, stem
from mini_tars.vault.reading.catalog import Catalog

LONGEST_SHOWN = 300  # characters of a name, in a refusal
MOST_CANDIDATES = 20

_MOST_SUGGESTED = 5
_DAYS_AHEAD = {"today": 0, "hoje": 0, "tomorrow": 1, "amanha": 1, "yesterday": -1, "ontem": -1}
_WIKI_LINK = re.compile(r"!?\[\[(?P<target>[^|#\]]*)(?:#(?P<anchor>[^|]*))?.*\]\]")


def day_named(name: str, now: datetime) -> datetime | None:
    """Return the day that YYYY-MM-DD, "today", "yesterday" or "tomorrow" means, or else None."""
    name = name.strip()
    days_ahead = _DAYS_AHEAD.get(fold(name))
    if days_ahead is not None:
        return now + timedelta(days_ahead)
    if not ISO_DAY.fullmatch(name):
        return None
    try:
        day = date.fromisoformat(name)
    except ValueError:
        return None
    return datetime.combine(day, now.timetz())


def daily_note_named(catalog: Catalog, name: str, now: datetime) -> datetime | None:
    """Return the day whose daily note `name` means.

    Until that note exists, a date means any note of that name.
    """
    name = name.strip()
    day = day_named(name, now)
    if not day:
        return None
    is_a_date = name[0].isdigit()
    has_a_namesake = is_a_date and any(stem(path) == name for path in catalog.notes)
    if has_a_namesake and catalog.layout.daily_path(day) not in catalog.files:
        return None
    return day


def heading_in(name: str) -> str:
    """Return the heading that a link names, or else "": `Log > Today` for `[[Plan#Log#Today]]`."""
    link = _WIKI_LINK.fullmatch(name.strip())
    anchor = link["anchor"] if link else ""
    if not anchor or "^" in anchor:  # which names a block
        return ""
    return anchor.replace("#", " > ")


def find(catalog: Catalog, name: str, now: datetime) -> Note:
    """Return the one note that a path, name, alias, wiki link or day means, or refuse the name.

    Only notes that the scan found are returned, so no name can lead a reader out of the vault. A
    conflict copy is found only by its own file name.
    """
    asked_as = name
    day = daily_note_named(catalog, name, now)
    if day:
        name = catalog.layout.daily_path(day) or name
    if name in catalog.notes or name in catalog.hidden or catalog.problem_with(name):
        return catalog.note(name)

    link = _WIKI_LINK.fullmatch(name.strip())
    target = link["target"] if link else name
    wanted = nfc(target).strip().removeprefix("./")
    for fits in _ways_to_fit(wanted):
        paths = sorted(path for path, note in catalog.notes.items() if fits(note))
        if len(paths) > 1:
            raise refused(
                "unknown_note",
                "More than one note is called {name}. Give the path of one: {paths}",
                name=shorten(name, LONGEST_SHOWN),
                paths=listed(paths, most=MOST_CANDIDATES),
            )
        if paths:
            return catalog.notes[paths[0]]
        for path, note in catalog.hidden.items():
            if fits(note):
                catalog.refuse_if_hidden(path, asked_as)

    suggestions = _paths_named_like(catalog, wanted[:LONGEST_SHOWN])
    if suggestions:
        raise refused(
            "unknown_note",
            "Note not found: {path}. Did you mean one of these? {paths}",
            path=shorten(name, LONGEST_SHOWN),
            paths=listed(suggestions),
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


def _paths_named_like(catalog: Catalog, name: str) -> list[str]:
    """Return the notes with a name or alias spelled like `name`, then with one that contains it."""
    paths_by_name: dict[str, list[str]] = {}
    for path, note in sorted(catalog.notes.items()):
        if original_of(path):
            continue
        for own_name in (stem(path), *note.aliases):
            paths_by_name.setdefault(fold(own_name), []).append(path)

    wanted = fold(stem(name))
    similar_names = difflib.get_close_matches(wanted, paths_by_name, _MOST_SUGGESTED, cutoff=0.75)
    if len(wanted) > 2:
        similar_names += [own_name for own_name in paths_by_name if wanted in own_name]
    paths = []
    for similar in similar_names:
        paths += paths_by_name[similar]
    return list(dict.fromkeys(paths))[:_MOST_SUGGESTED]
