"""Filling in a note template (Templater's and Obsidian's tokens), and writing and recognising
Moment.js dates.
"""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from mini_tars.common.text import nfc

DATE = "YYYY-MM-DD"
TIME = "HH:mm"
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")  # what `DATE` writes

_TOKEN = re.compile(
    r"""<%[-_]?\s*(?:(?P<title>tp\.file\.title)|tp\.date\.now\(\s*(?:["'](?P<format>[^"'\n]*)["'])?\s*\))\s*[-_]?%>"""
    r"|\{\{\s*(?P<core>title|date|time)\s*(?::(?P<core_format>[^}\n]*))?\}\}"
    r"|(?P<unknown><%)"
)


class Names(NamedTuple):
    """How Moment.js writes a date's words in one language.

    A short name is the first three letters.
    """

    months: list[str]
    days: list[str]  # from Monday
    ordinal: str = ""  # after a day's number; English has several


ENGLISH = Names(
    "January February March April May June July August September October November December".split(),
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
)
_BRAZILIAN = Names(
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro".split(),
    "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo".split(),
    "º",
)
_LANGUAGES = (
    ENGLISH,
    _BRAZILIAN,
    _BRAZILIAN._replace(days=[day.capitalize() for day in _BRAZILIAN.days]),
)
_WORD = re.compile(r"[^\W\d]+(?:-feira)?")


class Formats(NamedTuple):
    """The formats that a bare `{{date}}` and `{{time}}` are written in, and the language of every
    date.
    """

    date: str = DATE
    time: str = TIME
    names: Names = ENGLISH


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
        return moment(
            token["format"] or (token["core_format"] or "").strip() or usual, now, formats.names
        )

    return _TOKEN.sub(value, template)


def moment(pattern: str, now: datetime, names: Names = ENGLISH) -> str:
    """Format `now` by a Moment.js pattern. Only the common tokens are known."""
    month, day = names.months[now.month - 1], names.days[now.weekday()]
    suffix = names.ordinal or {
        1: "st",
        2: "nd",
        3: "rd",
        21: "st",
        22: "nd",
        23: "rd",
        31: "st",
    }.get(now.day, "th")
    values = {
        "YYYY": f"{now.year:04}",
        "YY": f"{now.year % 100:02}",
        "MMMM": month,
        "MMM": month[:3],
    }
    values |= {
        "dddd": day,
        "ddd": day[:3],
        "Do": f"{now.day}{suffix}",
        "Q": str((now.month + 2) // 3),
    }
    # in English, a week ends on it and belongs to its year
    saturday = now + timedelta((5 - now.weekday()) % 7)
    values |= {"gggg": str(saturday.year), "GGGG": str(now.isocalendar().year), "DDDD": f"{now:%j}"}
    values |= {"dd": day[:2], "d": str(now.isoweekday() % 7), "A": "AP"[now.hour // 12] + "M"}
    values |= {"a": values["A"].lower(), "DDD": values["DDDD"].lstrip("0")}
    numbers = {
        "M": now.month,
        "D": now.day,
        "H": now.hour,
        "h": now.hour % 12 or 12,
        "m": now.minute,
        "s": now.second,
    }
    numbers |= {"W": now.isocalendar().week, "w": (saturday.timetuple().tm_yday + 6) // 7}
    for letter, number in numbers.items():
        values |= {letter * 2: f"{number:02}", letter: str(number)}
    return re.sub(
        rf"\[([^\]]*)\]|{'|'.join(values)}", lambda token: values.get(token[0], token[1]), pattern
    )


def is_a_day(name: str, pattern: str) -> bool:
    """Tell whether `name` has the shape of a date that `moment` formats by `pattern`."""

    def shape(text: str) -> str:
        return _WORD.sub("a", re.sub(r"\d+", "0", nfc(text)))

    return shape(name) == shape(moment(pattern, datetime(2020, 1, 1))) and bool(
        re.search(r"\d\d", name)
    )


def language_of(notes: Iterable[str], pattern: str) -> Names:
    """Return the language in which most of these daily notes are named.

    It is English if they do not tell.
    """
    vocabularies = _vocabularies(pattern)
    if len(set(vocabularies)) == 1:
        return ENGLISH
    written = [set(_WORD.findall(nfc(name))) for name in notes]
    votes = [sum(words <= vocabulary for words in written) for vocabulary in vocabularies]
    return _LANGUAGES[votes.index(max(votes))]


@cache
def _vocabularies(pattern: str) -> list[frozenset[str]]:
    """Return, for each language, every word that the pattern can give."""
    days = [datetime(2020, month, day) for month in range(1, 13) for day in range(1, 8)]
    return [
        frozenset(_WORD.findall(" ".join(moment(pattern, day, names) for day in days)))
        for names in _LANGUAGES
    ]
