"""The reading of dates that have exactly one meaning, and the writing of UTC timestamps."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from mini_tars.common.calendar_names import MONTHS
from mini_tars.common.text import fold, shorten
from mini_tars.messages import refused

# Compiled when first used, which a hook never does.
_YEAR_FIRST = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
_YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|o)?"
_NAMED = (
    rf"{_DAY}(?: de | of |[-/ ])(?P<month>[a-z]+)\.?(?: de |,? |[-/])(?P<year>\d{{4}})",
    rf"(?P<month>[a-z]+)\.? {_DAY},? (?P<year>\d{{4}})",
)


def read_day(value: object, zone: tzinfo) -> date:
    """Return the day that `value` names, or raise `invalid_date`.

    A timestamp gives its day in `zone`.
    """
    try:
        moment = _parse(value.strip()) if isinstance(value, str) else value
        if isinstance(moment, datetime):
            return (moment.astimezone(zone) if moment.tzinfo else moment).date()
        if isinstance(moment, date):
            return moment
    except (ValueError, OverflowError):
        pass
    raise refused(
        "invalid_date",
        '"{value}" is not a date. Write it as YYYY-MM-DD.',
        value=shorten(str(value), 40),
    )


def start_of(period: str, now: datetime, zone: tzinfo) -> str:
    """Return the timestamp at which a day began, or that of a number of days ago: `7d`."""
    if days := re.fullmatch(r"\s*([0-9]{1,4})\s*[dD]\s*", period):
        return timestamp(now - timedelta(int(days[1])))
    day = max(read_day(period, zone), date(1970, 1, 1))
    return timestamp(datetime.combine(day, time(), zone))


def _parse(text: str) -> date:
    if found := re.fullmatch(_YEAR_FIRST, text):
        return date(*map(int, found.groups()))
    if found := re.fullmatch(_YEAR_LAST, text):
        low, high = sorted((int(found[1]), int(found[2])))
        if low != high and high <= 12:
            raise refused(
                "invalid_date",
                '"{value}" could be day/month or month/day. Write it as YYYY-MM-DD.',
                value=text,
            )
        return date(int(found[3]), low, high)
    for pattern in _NAMED:
        if found := re.fullmatch(pattern, fold(text)):
            return date(int(found["year"]), MONTHS.get(found["month"], 0), int(found["day"]))
    return read_moment(text.replace("/", "-"))


def read_moment(text: str) -> datetime:
    """Read ISO 8601 or raise `ValueError`.

    `fromisoformat` alone takes a week for its Monday, and any digit for `T`.
    """
    if not re.fullmatch(r"\d{4}(-?)\d\d\1\d\d(?:[Tt _].+)?", text):
        raise ValueError
    return datetime.fromisoformat(text)


def timestamp(moment: datetime) -> str:
    """Return `moment` as `created_at` holds it: UTC, to the second.

    One with no zone is taken as UTC.
    """
    in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return in_utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def instant_after(earlier: str, wanted: str) -> str:
    """Return `wanted`, or just after `earlier` if a clock was ahead: an edit must outrank the one
    it overwrites.
    """
    if wanted > earlier:
        return wanted
    try:
        return instant(read_moment(earlier) + timedelta(microseconds=1))
    except (ValueError, OverflowError):
        return wanted


def instant(moment: datetime) -> str:
    """Return `moment` as `timestamp` does, but to the microsecond, for putting edits in order."""
    return f"{timestamp(moment)[:-1]}.{moment.microsecond:06}Z"
