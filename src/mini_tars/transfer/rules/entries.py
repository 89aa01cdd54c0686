"""The marks of a log of lessons: dates in its headings, and the metadata at the end of an entry."""

import re
from collections.abc import Sequence
from datetime import date

from mini_tars.common.calendar_names import MONTH_NAMES
from mini_tars.common.text import fold

_FIELD = re.compile(
    r"[-*+ \t]*(source|tags?|status|priority|logged|date|area|id|author|category|severity|related "
    r"files|see also"
    r"|fonte|origem|etiquetas?|prioridade|data|autor|categoria)[*_]*:"
)
_TELLING_FIELDS = {"source", "tag", "tags", "fonte", "origem", "etiqueta", "etiquetas"}
_MONTHS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
_DAYS = (
    r"(?<!\d)(?P<year>20\d\d)[-/.]?(?P<month>[01]\d)[-/.]?(?P<day>[0-3]\d)(?!\d)",
    r"\b(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>20\d\d)\b",
    r"\b(?P<day>\d\d?) (?:de )?(?P<month>[a-z]{3,9})\.?,? (?:de )?(?P<year>20\d\d)\b",
    r"\b(?P<day>\d\d?)/(?P<month>\d\d?)/(?P<year>20\d\d)\b",
    r"\b(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>20\d\d)\b",  # only if the day cannot come first
)


def day_in(headings: Sequence[str]) -> str:
    """Return the day in the innermost heading that has one, or ""."""
    for heading in reversed(headings):
        for found in filter(None, (re.search(pattern, fold(heading)) for pattern in _DAYS)):
            month = (
                int(found["month"]) if found["month"].isdigit() else _MONTHS.get(found["month"], 0)
            )
            try:
                return str(date(int(found["year"]), month, int(found["day"])))
            except ValueError:
                continue
    return ""


def is_metadata_heading(heading: str) -> bool:
    return fold(heading).strip("*_: ") in ("metadata", "meta", "metadados")


def is_a_field(line: str) -> bool:
    return _FIELD.match(fold(line)) is not None


def are_metadata(items: Sequence[str]) -> bool:
    """Tell whether a list holds nothing but an entry's fields, its source or tags among them."""
    found = [_FIELD.match(fold(item)) for item in items]
    return (
        len(found) > 1
        and all(found)
        and any(field[1] in _TELLING_FIELDS for field in found if field)
    )
