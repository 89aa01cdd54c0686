"""Filling in a note template, and writing and recognising Moment.js dates.

A template may have Templater's tokens and Obsidian's own.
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

_TEMPLATER_TITLE = r"(?P<title>tp\.file\.title)"
_TEMPLATER_DATE = r"""tp\.date\.now\(\s*(?:["'](?P<format>[^"'\n]*)["'])?\s*\)"""
_TEMPLATER_TOKEN = rf"<%[-_]?\s*(?:{_TEMPLATER_TITLE}|{_TEMPLATER_DATE})\s*[-_]?%>"
_OBSIDIAN_TOKEN = r"\{\{\s*(?P<core>title|date|time)\s*(?::(?P<core_format>[^}\n]*))?\}\}"
_TOKEN = re.compile(f"{_TEMPLATER_TOKEN}|{_OBSIDIAN_TOKEN}|(?P<unknown><%)")

_WORD = re.compile(r"[^\W\d]+(?:-feira)?")
_ENGLISH_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}  # else "th"
_SATURDAY = 5  # as `weekday` counts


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
    """
    janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
    """.split(),
    "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo".split(),
    "º",
)
_BRAZILIAN_CAPITALISED = _BRAZILIAN._replace(days=[day.capitalize() for day in _BRAZILIAN.days])
_LANGUAGES = (ENGLISH, _BRAZILIAN, _BRAZILIAN_CAPITALISED)


class Formats(NamedTuple):
    """The formats of a bare `{{date}}` and `{{time}}`, and the language of every date."""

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
        own_format = token["format"] or (token["core_format"] or "").strip()
        usual_format = {"date": formats.date, "time": formats.time}.get(token["core"], DATE)
        return format_date(own_format or usual_format, now, formats.names)

    return _TOKEN.sub(value, template)


def format_date(pattern: str, now: datetime, names: Names = ENGLISH) -> str:
    """Format `now` by a Moment.js pattern. Only the common tokens are known.

    Text in square brackets is written as it is.
    """
    values = _moment_values(now, names)
    tokens = "|".join(values)
    return re.sub(rf"\[([^\]]*)\]|{tokens}", lambda token: values.get(token[0], token[1]), pattern)


def _moment_values(now: datetime, names: Names) -> dict[str, str]:
    """Return what each Moment.js token stands for. A token comes before any that it starts with."""
    month = names.months[now.month - 1]
    weekday = names.days[now.weekday()]
    ordinal = names.ordinal or _ENGLISH_ORDINALS.get(now.day, "th")
    day_of_year = f"{now:%j}"
    half_of_day = "AM" if now.hour < 12 else "PM"
    # In English, a week ends on Saturday and belongs to that day's year.
    saturday = now + timedelta((_SATURDAY - now.weekday()) % 7)
    values = {
        "YYYY": f"{now.year:04}",
        "YY": f"{now.year % 100:02}",
        "gggg": str(saturday.year),
        "GGGG": str(now.isocalendar().year),
        "Q": str((now.month + 2) // 3),
        "MMMM": month,
        "MMM": month[:3],
        "DDDD": day_of_year,
        "DDD": day_of_year.lstrip("0"),
        "Do": f"{now.day}{ordinal}",
        "dddd": weekday,
        "ddd": weekday[:3],
        "dd": weekday[:2],
        "d": str(now.isoweekday() % 7),
        "A": half_of_day,
        "a": half_of_day.lower(),
    }
    numbers = {
        "M": now.month,
        "W": now.isocalendar().week,
        "w": (saturday.timetuple().tm_yday + 6) // 7,
        "D": now.day,
        "H": now.hour,
        "h": now.hour % 12 or 12,
        "m": now.minute,
        "s": now.second,
    }
    for letter, number in numbers.items():
        values[letter * 2] = f"{number:02}"
        values[letter] = str(number)
    return values


def is_a_day(name: str, pattern: str) -> bool:
    """Tell whether `name` has the shape of a date that `moment` formats by `pattern`."""
    sample = format_date(pattern, datetime(2020, 1, 1))
    has_two_digits = bool(re.search(r"\d\d", name))
    return has_two_digits and _shape(name) == _shape(sample)


def _shape(text: str) -> str:
    """Return `text` with each number as `0` and each word as `a`."""
    return _WORD.sub("a", re.sub(r"\d+", "0", nfc(text)))


def language_of(notes: Iterable[str], pattern: str) -> Names:
    """Return the language in which most of these daily notes are named.

    It is English if they do not tell.
    """
    vocabularies = _vocabularies(pattern)
    if len(set(vocabularies)) == 1:  # the pattern reads the same in every language
        return ENGLISH
    written = [set(_WORD.findall(nfc(name))) for name in notes]
    votes = []
    for vocabulary in vocabularies:
        votes.append(sum(words <= vocabulary for words in written))
    return _LANGUAGES[votes.index(max(votes))]


@cache
def _vocabularies(pattern: str) -> list[frozenset[str]]:
    """Return, for each language, every word that the pattern can give."""
    days = []
    for month in range(1, 13):
        days += [datetime(2020, month, day) for day in range(1, 8)]  # each day of the week
    vocabularies = []
    for names in _LANGUAGES:
        dates = " ".join(format_date(pattern, day, names) for day in days)
        vocabularies.append(frozenset(_WORD.findall(dates)))
    return vocabularies
