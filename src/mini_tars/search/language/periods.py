"""The time that a question names, in English or Portuguese.

For example "last week", "em março" or "on 7 May 2023".
"""

import re
from collections.abc import Callable
from datetime import date, timedelta

from mini_tars.common.calendar_names import MONTHS, WEEKDAYS
from mini_tars.common.text import fold, nfc

Span = tuple[date, date]  # inclusive
# Takes a rule's match in the folded query, the query as it was written, and today.
_Reader = Callable[[re.Match[str], str, date], list[Span]]

_YEARS_BACK = 10  # a month named without a year is that month in any of these
_A_FEW = 3  # as in "the last few days"

_UNITS = {
    "day": "day",
    "dia": "day",
    "week": "week",
    "semana": "week",
    "month": "month",
    "mes": "month",
    "year": "year",
    "ano": "year",
}
_COUNTS = {
    **dict.fromkeys(("a", "one", "um", "uma"), 1),
    **dict.fromkeys(("two", "dois", "duas"), 2),
    **dict.fromkeys(("three", "tres"), 3),
    **dict.fromkeys(("four", "quatro"), 4),
    **dict.fromkeys(("five", "cinco"), 5),
}
_DAYS_AGO = {
    "today": 0,
    "hoje": 0,
    "yesterday": 1,
    "ontem": 1,
    "anteontem": 2,
    "day before yesterday": 2,
}

# Every rule needs one of these words or a year, and most questions have none.
_TRIGGERS = {
    *MONTHS,
    *WEEKDAYS,
    *_DAYS_AGO,
    *_UNITS,
    *(f"{unit}s" for unit in _UNITS),
    *(f"{unit}es" for unit in _UNITS),
}

_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})(?:e?s)?"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})(?:-feira)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|o)?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
_CUE_WORDS = "in|on|of|during|since|until|last|early|mid|late|em|de|desde|ate|dia"
_CUE = rf"(?:(?P<cue>{_CUE_WORDS})[ -](?:the )?)?"
_WITH_YEAR = rf"(?:\.?(?:,? ?| de | of |/){_YEAR})?"
# A time is no part of a longer word, path or number.
_START = r"(?<![\w./-])"
_END = r"(?![\w/-]|\.\w)"


def split_period(query: str, today: date) -> tuple[str, str, list[Span]]:
    """Return the query without the times that it names, their wording, and their days."""
    query = " ".join(nfc(query).split())
    folded = _folded_in_place(query)
    if _TRIGGERS.isdisjoint(re.findall(r"[a-z]+", folded)) and not re.search(_YEAR, folded):
        return query, "", []
    wordings = []
    all_spans = []
    for pattern, read in _RULES:
        for match in re.finditer(_START + pattern + _END, folded):
            try:
                spans = read(match, query, today)
            except (ValueError, OverflowError):  # 31 February
                continue
            if spans:
                all_spans += spans
                wordings.append(query[match.start() : match.end()])
                query = _blanked(query, match)
                folded = _blanked(folded, match)
    return query, " ".join(wordings), all_spans


def _folded_in_place(query: str) -> str:
    """Fold a character at a time, so that positions match those of the query."""
    if query.isascii():
        return query.lower()
    return "".join(fold(character)[:1] or " " for character in query)


def _blanked(text: str, match: re.Match[str]) -> str:
    return text[: match.start()] + " " * len(match[0]) + text[match.end() :]


def _calendar(match: re.Match[str], query: str, today: date) -> list[Span]:
    """Read a year, a month or a day of a month."""
    parts = match.groupdict()
    year = parts.get("year")
    month = parts.get("month")
    day = parts.get("day")
    if not month:
        return [_around(date(int(match["year"]), 1, 1), "year")]
    if not (month.isdigit() or year or _is_month(match, query)):
        return []

    month_number = MONTHS.get(month) or int(month)
    day_number = int(day or 1)
    unit = "day" if day else "month"
    years = [int(year)] if year else range(today.year - _YEARS_BACK, today.year + 1)
    spans = []
    for year_number in years:
        if day_number <= _days_in(year_number, month_number):  # few years have a 29 February
            spans.append(_around(date(year_number, month_number, day_number), unit))
    return spans


def _is_month(match: re.Match[str], query: str) -> bool:
    """Tell whether a month's name with no year means the month.

    A word with another meaning needs a sign of it.
    """
    before = query[: match.start("month")]
    written = query[match.start("month") : match.end("month")]
    cue = match["cue"]
    has_cue = bool(cue)
    has_day = bool(match["day"])
    if before.lower().endswith("rio de "):
        return False
    if written.lower() == "marco":  # with no cedilla: a person, or a milestone
        return has_day or cue == "em" or (has_cue and written.islower())
    if written.lower() in ("may", "march"):
        has_telling_capital = written.istitle() and match.start() > 0
        return has_cue or has_telling_capital or written == "March"
    is_whole_name = len(written) > 3
    return is_whole_name or (has_cue and has_day) or cue in ("in", "em")


def _day_and_month(match: re.Match[str], _query: str, _today: date) -> list[Span]:
    """Read a date such as 03/04/2026 both ways: it is ambiguous, and a boost can afford both."""
    year = int(match["year"])
    first = int(match["first"])
    second = int(match["second"])
    readings = {(month, day) for month, day in ((first, second), (second, first)) if month <= 12}
    return [_around(date(year, month, day), "day") for month, day in readings]


def _named_day(match: re.Match[str], _query: str, today: date) -> list[Span]:
    day = today - timedelta(days=_DAYS_AGO[match[0]])
    return [(day, day)]


def _last_weekday(match: re.Match[str], _query: str, today: date) -> list[Span]:
    days_ago = (today.weekday() - WEEKDAYS[match["weekday"]]) % 7
    day = today - timedelta(days=days_ago or 7)
    return [(day, day)]


def _this(match: re.Match[str], _query: str, today: date) -> list[Span]:
    return [_around(today, _UNITS[match["unit"]])]


def _ago(match: re.Match[str], _query: str, today: date) -> list[Span]:
    unit = _UNITS[match["unit"]]
    day = _moved(today, -_count(match), unit)
    return [_around(day, unit)]


def _up_to_today(match: re.Match[str], _query: str, today: date) -> list[Span]:
    first_day = _moved(today, -_count(match), _UNITS[match["unit"]])
    return [(first_day, today)]


def _ahead(match: re.Match[str], _query: str, today: date) -> list[Span]:
    unit = _UNITS[match["unit"]]
    _, end_of_this = _around(today, unit)
    _, last_day = _around(_moved(today, _count(match), unit), unit)
    return [(end_of_this + timedelta(days=1), last_day)]


def _count(match: re.Match[str]) -> int:
    """Return how many days, weeks, months or years are meant."""
    written = match.groupdict().get("count")
    if written:
        return _COUNTS.get(written) or int(written)
    is_plural = match.string[match.end("unit") :].startswith(("s", "es"))
    return _A_FEW if is_plural else 1


def _moved(day: date, count: int, unit: str) -> date:
    """Return the day that is `count` units later, or earlier if `count` is negative."""
    if unit == "day":
        return day + timedelta(days=count)
    if unit == "week":
        return day + timedelta(weeks=count)
    months = 12 * count if unit == "year" else count
    year, months_into_year = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, months_into_year + 1, min(day.day, 28))


def _around(day: date, unit: str) -> Span:
    """Return the calendar day, week, month or year that holds `day`."""
    if unit == "week":
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(days=6)
    if unit == "month":
        return day.replace(day=1), day.replace(day=_days_in(day.year, day.month))
    if unit == "year":
        return date(day.year, 1, 1), date(day.year, 12, 31)
    return day, day


def _days_in(year: int, month: int) -> int:
    if month == 12:
        return 31
    return (date(year, month + 1, 1) - date(year, month, 1)).days


# The rules run in order: what one has read is not seen by the next.
_RULES: list[tuple[str, _Reader]] = [
    (rf"{_YEAR}[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d))?", _calendar),
    (rf"(?P<first>\d\d?)/(?P<second>\d\d?)/{_YEAR}", _day_and_month),
    (rf"{_CUE}{_DAY} (?:de |of )?{_MONTH}{_WITH_YEAR}", _calendar),
    (rf"{_CUE}{_MONTH}(?:\.? {_DAY}(?!\d))?{_WITH_YEAR}", _calendar),
    (rf"(?:in|of|during|since|em|de|desde) {_YEAR}", _calendar),
    (rf"(?:{'|'.join(_DAYS_AGO)})", _named_day),
    (rf"(?:last|ultim[oa]) {_WEEKDAY}", _last_weekday),
    (rf"{_WEEKDAY} passad[oa]", _last_weekday),
    (rf"(?:(?:last|past|ultim[oa]s) (?:few|{_COUNT})|ultim[oa]s) {_UNIT}", _up_to_today),
    (rf"(?:past|the last|ultim[oa]) {_UNIT}(?! of| de)", _up_to_today),
    (rf"{_COUNT} {_UNIT} (?:ago|atras)", _ago),
    (rf"(?:ha|faz) {_COUNT} {_UNIT}", _ago),
    (rf"(?:last|previous) {_UNIT}(?! of)", _ago),
    (rf"{_UNIT} passad[oa]", _ago),
    (rf"(?:next|coming|proxim[oa])s? (?:few |{_COUNT} )?{_UNIT}", _ahead),
    (rf"{_UNIT} que vem", _ahead),
    (rf"(?:this|[nd]?es[st][ea]) {_UNIT}", _this),
]
