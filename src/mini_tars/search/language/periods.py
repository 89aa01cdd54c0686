"""The time that a question names, in English or Portuguese: "last week", "em março", "on 7 May
2023".
"""

import re
from collections.abc import Callable
from datetime import date, timedelta

from mini_tars.common.calendar_names import MONTHS, WEEKDAYS
from mini_tars.common.text import fold, nfc

Span = tuple[date, date]  # inclusive

_YEARS_BACK = 10  # a month named without a year is that month in any of these

_UNITS = {
    "day": "day",
    "dia": "day",
    "week": "week",
    "semana": "week",
    "month": "month",
    "mes": "month",
}
_UNITS |= {"year": "year", "ano": "year"}
_COUNTS = {
    name: number
    for number, names in enumerate(
        ("a one um uma", "two dois duas", "three tres", "four quatro", "five cinco"), 1
    )
    for name in names.split()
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
    *(unit + plural for unit in _UNITS for plural in ("", "s", "es")),
}

_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})(?:e?s)?"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})(?:-feira)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|o)?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
_CUE = (
    r"(?:(?P<cue>in|on|of|during|since|until|last|early|mid|late|em|de|desde|ate|dia)[ -](?:the "
    r")?)?"
)
_WITH_YEAR = rf"(?:\.?(?:,? ?| de | of |/){_YEAR})?"


def split_period(query: str, today: date) -> tuple[str, str, list[Span]]:
    """Return the query without the times that it names, the wording of those times, and their days."""
    query = " ".join(nfc(query).split())
    # Folded a character at a time, so that positions match those of the query.
    plain = (
        query.lower()
        if query.isascii()
        else "".join(fold(character)[:1] or " " for character in query)
    )
    if _TRIGGERS.isdisjoint(re.findall(r"[a-z]+", plain)) and not re.search(_YEAR, plain):
        return query, "", []
    named, spans = [], []
    for pattern, read in _RULES:
        for found in re.finditer(pattern, plain):
            try:
                days = read(found, query, today)
            except (ValueError, OverflowError):  # 31 February
                continue
            if days:
                spans += days
                named.append(query[found.start() : found.end()])
                blank = " " * len(found[0])
                query, plain = (
                    text[: found.start()] + blank + text[found.end() :] for text in (query, plain)
                )
    return query, " ".join(named), spans


def _calendar(found: re.Match[str], query: str, today: date) -> list[Span]:
    year, month, day = (found.groupdict().get(part) for part in ("year", "month", "day"))
    if not month:
        return [_around(date(int(found["year"]), 1, 1), "year")]
    if not (month.isdigit() or year or _is_month(found, query)):
        return []
    number = MONTHS.get(month) or int(month)
    years = [int(year)] if year else range(today.year - _YEARS_BACK, today.year + 1)
    having_it = [each for each in years if int(day or 1) <= _days_in(each, number)]  # 29 February
    return [
        _around(date(each, number, int(day or 1)), "day" if day else "month") for each in having_it
    ]


def _is_month(found: re.Match[str], query: str) -> bool:
    """Tell whether a month's name with no year means the month.

    A word with another meaning needs a sign of it.
    """
    written, cue = query[found.start("month") : found.end("month")], found["cue"]
    dated = bool(found.groupdict().get("day"))
    if query[: found.start("month")].lower().endswith("rio de "):
        return False
    if written.lower() == "marco":  # with no cedilla: a person, or a milestone
        return dated or cue == "em" or (bool(cue) and written.islower())
    if written.lower() in ("may", "march"):
        return bool(cue) or (written.istitle() and found.start() > 0) or (written == "March")
    return len(written) > 3 or (bool(cue) and (dated or cue in ("in", "em")))


def _day_and_month(found: re.Match[str], _query: str, _today: date) -> list[Span]:
    """Return both readings of a date such as 03/04/2026: it is ambiguous, and a boost can afford
    both.
    """
    first, second = int(found["first"]), int(found["second"])
    readings = {(month, day) for month, day in ((first, second), (second, first)) if month <= 12}
    return [_around(date(int(found["year"]), month, day), "day") for month, day in readings]


def _named_day(found: re.Match[str], _query: str, today: date) -> list[Span]:
    return [_around(today - timedelta(_DAYS_AGO[found[0]]), "day")]


def _last_weekday(found: re.Match[str], _query: str, today: date) -> list[Span]:
    return [
        _around(
            today - timedelta((today.weekday() - WEEKDAYS[found["weekday"]] - 1) % 7 + 1), "day"
        )
    ]


def _this(found: re.Match[str], _query: str, today: date) -> list[Span]:
    return [_around(today, _UNITS[found["unit"]])]


def _ago(found: re.Match[str], _query: str, today: date) -> list[Span]:
    return [_around(_back(found, today), _UNITS[found["unit"]])]


def _up_to_today(found: re.Match[str], _query: str, today: date) -> list[Span]:
    return [(_back(found, today), today)]


def _ahead(found: re.Match[str], _query: str, today: date) -> list[Span]:
    unit = _UNITS[found["unit"]]
    return [
        (_around(today, unit)[1] + timedelta(1), _around(_back(found, today, sign=-1), unit)[1])
    ]


def _is_plural(found: re.Match[str]) -> bool:
    return found.string[found.end("unit") :].startswith(("s", "es"))


def _back(found: re.Match[str], today: date, sign: int = 1) -> date:
    # "the last few days"
    written = found.groupdict().get("count") or ("three" if _is_plural(found) else "one")
    count, unit = sign * (_COUNTS.get(written) or int(written)), _UNITS[found["unit"]]
    if unit in ("day", "week"):
        return today - timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(
        today.year * 12 + today.month - 1 - count * (12 if unit == "year" else 1), 12
    )
    return date(year, month + 1, min(today.day, 28))


def _around(day: date, unit: str) -> Span:
    """Return the calendar day, week, month or year that holds `day`."""
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return monday, monday + timedelta(6)
    if unit == "month":
        return day.replace(day=1), day.replace(day=_days_in(day.year, day.month))
    return (date(day.year, 1, 1), date(day.year, 12, 31)) if unit == "year" else (day, day)


def _days_in(year: int, month: int) -> int:
    return 31 if month == 12 else (date(year, month + 1, 1) - date(year, month, 1)).days


# The rules run in order: what one has read is not seen by the next.
_RULES: list[tuple[str, Callable[[re.Match[str], str, date], list[Span]]]] = [
    (rf"(?<![\w./-]){pattern}(?![\w/-]|\.\w)", read)
    for pattern, read in (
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
    )
]
