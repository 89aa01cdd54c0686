"""Filling in a note template (Templater's and Obsidian's tokens), and writing and recognising Moment.js dates."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

DATE = "YYYY-MM-DD"
TIME = "HH:mm"

_TOKEN = re.compile(
    r"""<%[-_]?\s*(?:(?P<title>tp\.file\.title)|tp\.date\.now\(\s*(?:["'](?P<format>[^"'\n]*)["'])?\s*\))\s*[-_]?%>"""
    r"|\{\{\s*(?P<core>title|date|time)\s*(?::(?P<core_format>[^}\n]*))?\}\}"
    r"|(?P<unknown><%)"
)
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()


class Formats(NamedTuple):
    """The formats that a bare `{{date}}` and `{{time}}` are written in."""

    date: str = DATE
    time: str = TIME


def render(template: str, title: str, now: datetime, formats: Formats) -> str | None:
    """Return the template filled in, or None if it has a token that only Templater could run.

    It is filled in one pass, so that the title stays plain text.
    """
    if any(token["unknown"] for token in _TOKEN.finditer(template)):
        return None

    def value(token: re.Match[str]) -> str:
        if token["title"] or token["core"] == "title":
            return title
        usual = {"date": formats.date, "time": formats.time}.get(token["core"], DATE)
        return moment(token["format"] or (token["core_format"] or "").strip() or usual, now)

    return _TOKEN.sub(value, template)


def moment(pattern: str, now: datetime) -> str:
    """Format `now` by a Moment.js pattern. Only the common tokens are known, and names are in English."""
    month, day = _MONTHS[now.month - 1], _DAYS[now.weekday()]
    suffix = "th" if now.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(now.day % 10, "th")
    values = {"YYYY": f"{now.year:04}", "YY": f"{now.year % 100:02}", "MMMM": month, "MMM": month[:3]}
    values |= {"dddd": day, "ddd": day[:3], "Do": f"{now.day}{suffix}", "Q": str((now.month + 2) // 3)}
    saturday = now + timedelta((5 - now.weekday()) % 7)  # in English, a week ends on it and belongs to its year
    values |= {"gggg": str(saturday.year), "GGGG": str(now.isocalendar().year), "DDDD": f"{now:%j}"}
    values |= {"dd": day[:2], "d": str(now.isoweekday() % 7), "A": "AP"[now.hour // 12] + "M"}
    values |= {"a": values["A"].lower(), "DDD": values["DDDD"].lstrip("0")}
    numbers = {"M": now.month, "D": now.day, "H": now.hour, "h": now.hour % 12 or 12, "m": now.minute, "s": now.second}
    numbers |= {"W": now.isocalendar().week, "w": (saturday.timetuple().tm_yday + 6) // 7}
    for letter, number in numbers.items():
        values |= {letter * 2: f"{number:02}", letter: str(number)}
    return re.sub(rf"\[([^\]]*)\]|{'|'.join(values)}", lambda token: values.get(token[0], token[1]), pattern)


def is_a_day(name: str, pattern: str) -> bool:
    """Tell whether `name` has the shape of a date that `moment` formats by `pattern`."""

    def shape(text: str) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", text))

    return shape(name) == shape(moment(pattern, datetime(2020, 1, 1))) and bool(re.search(r"\d\d", name))
