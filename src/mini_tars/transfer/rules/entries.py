"""The marks of a log of lessons: dates in its headings, and the metadata at the end of an entry."""

import re
from collections.abc import Sequence
from datetime import date

from mini_tars.common.calendar_names import MONTHS
from mini_tars.common.text import fold

_FIELD_NAMES = (
    "source|tags?|status|priority|logged|date|area|id|author|category|severity"
    "|related files|see also"
    "|fonte|origem|etiquetas?|prioridade|data|autor|categoria"
)
_FIELD = re.compile(rf"[-*+ \t]*({_FIELD_NAMES})[*_]*:")
_TELLING_FIELDS = {"source", "tag", "tags", "fonte", "origem", "etiqueta", "etiquetas"}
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
        folded = fold(heading)
        for pattern in _DAYS:
            parts = re.search(pattern, folded)
            if not parts:
                continue
            month = _month_number(parts["month"])
            try:
                return str(date(int(parts["year"]), month, int(parts["day"])))
            except ValueError:
                continue
    return ""


def _month_number(month: str) -> int:
    return int(month) if month.isdigit() else MONTHS.get(month, 0)


def is_metadata_heading(heading: str) -> bool:
    return fold(heading).strip("*_: ") in ("metadata", "meta", "metadados")


def is_a_field(line: str) -> bool:
    return _FIELD.match(fold(line)) is not None


def are_metadata(items: Sequence[str]) -> bool:
    """Tell whether a list holds nothing but an entry's fields, its source or tags among them."""
    names = []
    for item in items:
        field = _FIELD.match(fold(item))
        if not field:
            return False
        names.append(field[1])
    return len(names) > 1 and any(name in _TELLING_FIELDS for name in names)
