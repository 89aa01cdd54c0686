"""Reading dates that have exactly one meaning, and writing UTC timestamps."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from mini_tars.common.calendar_names import MONTHS
from mini_tars.common.text import fold, shorten
from mini_tars.messages import refused

# Compiled when first used, which a hook never does.
_YEAR_FIRST = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
_YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|o)?"
_MONTH = r"(?P<month>[a-z]+)\.?"
_YEAR = r"(?P<year>\d{4})"
_WITH_MONTH_NAME = (
    rf"{_DAY}(?: de | of |[-/ ]){_MONTH}(?: de |,? |[-/]){_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
)


def read_day(value: object, zone: tzinfo) -> date:
    """Return the day that `value` names, or raise `invalid_date`.

    A timestamp gives its day in `zone`.
    """
    try:
        moment = _parse(value.strip()) if isinstance(value, str) else value
        if isinstance(moment, datetime):
            local = moment.astimezone(zone) if moment.tzinfo else moment
            return local.date()
        if isinstance(moment, date):
            return moment
    except (ValueError, OverflowError):
        pass  # refused below
    raise refused(
        "invalid_date",
        '"{value}" is not a date. Write it as YYYY-MM-DD.',
        value=shorten(str(value), 40),
    )


def start_of(period: str, now: datetime, zone: tzinfo) -> str:
    """Return the timestamp at which a day began, or that of a number of days ago: `7d`."""
    days_ago = re.fullmatch(r"\s*([0-9]{1,4})\s*[dD]\s*", period)
    if days_ago:
        return timestamp(now - timedelta(days=int(days_ago[1])))
    day = max(read_day(period, zone), date(1970, 1, 1))
    return timestamp(datetime.combine(day, time(), zone))


def _parse(text: str) -> date:
    numbers = re.fullmatch(_YEAR_FIRST, text)
    if numbers:
        year, month, day = map(int, numbers.groups())
        return date(year, month, day)

    numbers = re.fullmatch(_YEAR_LAST, text)
    if numbers:
        first, second, year = map(int, numbers.groups())
        month, day = sorted((first, second))
        if month != day and day <= 12:
            raise refused(
                "invalid_date",
                '"{value}" could be day/month or month/day. Write it as YYYY-MM-DD.',
                value=text,
            )
        return date(year, month, day)

    for pattern in _WITH_MONTH_NAME:
        parts = re.fullmatch(pattern, fold(text))
        if parts:
            return date(int(parts["year"]), MONTHS.get(parts["month"], 0), int(parts["day"]))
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
    """Return `wanted`, or just after `earlier` if a clock was ahead.

    An edit must outrank the one that it overwrites.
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
