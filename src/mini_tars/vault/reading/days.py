"""Which notes belong to the days that a question names."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from mini_tars.vault.notes.note import Note, stem
from mini_tars.vault.reading.catalog import Catalog

_MOST_DAYS = 400  # whose daily notes are looked for, from the latest
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def notes_of(catalog: Catalog, spans: Sequence[tuple[date, date]]) -> list[str]:
    """Their daily notes, the latest first; then notes with such a day in their name or as their date."""
    latest = (
        last - timedelta(back) for first, last in spans for back in range(min((last - first).days + 1, _MOST_DAYS))
    )
    days = sorted(set(latest), reverse=True)[:_MOST_DAYS]
    daily = (catalog.layout.daily_path(datetime.combine(day, time())) for day in days)
    written = set(map(date.isoformat, days))
    dated = sorted(path for path, note in catalog.notes.items() if _day_of(note) in written)
    return list(dict.fromkeys([*(path for path in daily if path and path in catalog.notes), *dated]))


def _day_of(note: Note) -> str | None:
    found = _DAY.search(stem(note.path)) or _DAY.match(note.value("date", "data", "created", "criado"))
    return found[0] if found else None
