"""The plain calls of the Templater plugin: a note's title, dates and the cursor.

They are recognised by their form. Nothing is ever run.
"""

import re
from calendar import monthrange
from datetime import datetime, timedelta

from mini_tars.vault.notes.moment import DATE, Names, format_date

TITLE = "tp.file.title"

_TEXT = r""""[^"\n]*"|'[^'\n]*'"""
_ARGUMENT = rf"{_TEXT}|[-+]?\d{{1,5}}|{re.escape(TITLE)}"
_ARGUMENTS = rf"\s*(?:(?:{_ARGUMENT})\s*(?:,\s*(?:{_ARGUMENT})\s*)*)?"
_CALL = re.compile(rf"(?P<name>tp\.\w+\.\w+)\((?P<arguments>{_ARGUMENTS})\)")
_MOMENT_CHAIN = re.compile(
    rf"moment\((?P<start>{_ARGUMENTS})\)"
    rf"(?:\.(?P<verb>add|subtract)\((?P<shift>{_ARGUMENTS})\))?"
    rf"\.format\(\s*(?P<format>{_TEXT})\s*\)"
)
_DURATION = re.compile(r"(?P<sign>-?)P(?P<count>-?\d{1,5})(?P<unit>[YMWD])")  # as `P-1M`

_DAYS_AHEAD = {"tp.date.tomorrow": 1, "tp.date.yesterday": -1}
_TIMES_OF_THE_FILE = ("tp.file.creation_date", "tp.file.last_modified_date")
_MONTHS_IN = {"y": 12, "year": 12, "q": 3, "quarter": 3, "month": 1}
_SECONDS_IN = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


class Script(Exception):
    """The error for a template that only Templater could run."""


def value_of(call: str, now: datetime, day_in_title: datetime | None, names: Names) -> str:
    """Return what a call for a date or the cursor gives. Raises `Script` for any other."""
    if re.fullmatch(r"tp\.file\.cursor\(\s*\d*\s*\)", call):
        return ""
    try:
        pattern, moment = _date_asked_for(call, now, day_in_title)
    except (ValueError, OverflowError):  # the arguments are not those that the call takes
        raise Script from None
    return format_date(pattern, moment, names)


def _date_asked_for(
    call: str, now: datetime, day_in_title: datetime | None
) -> tuple[str, datetime]:
    """Return the format and the moment of a call."""
    chain = _MOMENT_CHAIN.fullmatch(call)
    if chain:
        moment = _reference(_split(chain["start"]), now, day_in_title)
        if chain["verb"]:
            count, unit = _split(chain["shift"])
            sign = 1 if chain["verb"] == "add" else -1
            moment = shifted(moment, sign * int(count), unit)
        return chain["format"][1:-1], moment

    plain = _CALL.fullmatch(call)
    if not plain:
        raise Script
    name = plain["name"]
    pattern, *rest = _split(plain["arguments"]) or [""]
    if name in _TIMES_OF_THE_FILE:
        return pattern or "YYYY-MM-DD HH:mm", now
    if name in _DAYS_AHEAD:
        return pattern or DATE, now + timedelta(_DAYS_AHEAD[name])

    offset, *reference = rest or ["0"]
    moment = _reference(reference, now, day_in_title)
    if name == "tp.date.now":
        return pattern or DATE, _with_offset(moment, offset)
    if name == "tp.date.weekday":  # counted from Sunday
        return pattern or DATE, moment + timedelta(int(offset) - moment.isoweekday() % 7)
    raise Script


def _split(arguments: str) -> list[str]:
    """Return a call's arguments, without their quotes."""
    written = re.findall(_ARGUMENT, arguments)
    return [text[1:-1] if text[0] in "\"'" else text for text in written]


def _reference(arguments: list[str], now: datetime, day_in_title: datetime | None) -> datetime:
    """Return the moment that a call counts from: now, or the day in the note's title."""
    if not arguments:
        return now
    if arguments[0] != TITLE or not day_in_title:
        raise Script
    return day_in_title


def _with_offset(moment: datetime, offset: str) -> datetime:
    """Add a number of days, or a duration."""
    duration = _DURATION.fullmatch(offset)
    if not duration:
        return moment + timedelta(int(offset))
    sign = -1 if duration["sign"] else 1
    return shifted(moment, sign * int(duration["count"]), duration["unit"])


def shifted(moment: datetime, count: int, unit: str) -> datetime:
    """Add `count` of a unit as Moment.js names it: `d`, `day` or `days`; `M` is a month.

    Raises `ValueError` for an unknown unit.
    """
    name = "month" if unit == "M" else unit.lower()
    if len(name) > 1:
        name = name.removesuffix("s")
    if name in _MONTHS_IN:
        year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS_IN[name], 12)
        _, last_day = monthrange(year, month + 1)
        return moment.replace(year=year, month=month + 1, day=min(moment.day, last_day))
    for long_name, seconds in _SECONDS_IN.items():
        if name in (long_name, long_name[0]):
            return moment + timedelta(seconds=count * seconds)
    raise ValueError(unit)
