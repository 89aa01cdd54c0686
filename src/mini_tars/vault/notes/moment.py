"""Writing and recognising dates in the formats of Moment.js, which Obsidian uses."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from mini_tars.common.text import nfc

DATE = "YYYY-MM-DD"
TIME = "HH:mm"
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")  # what `DATE` writes

_LITERAL = r"\[(?P<bracketed>[^\[]*)\]|\\(?P<escaped>.)"
_LOCAL_TOKEN = re.compile(rf"{_LITERAL}|(?P<token>LTS|LT|L{{1,4}}|l{{1,4}})")
_WORD = re.compile(r"[^\W\d]+(?:-feira)?")
_SATURDAY = 5  # as `weekday` counts


class Names(NamedTuple):
    """How Moment.js writes a date in one language. A short name is the first three letters."""

    months: list[str]
    days: list[str]  # from Monday
    local_formats: dict[str, str]
    ordinal: str = ""  # after a number; English has several


ENGLISH = Names(
    "January February March April May June July August September October November December".split(),
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
    {
        "LT": "h:mm A",
        "LTS": "h:mm:ss A",
        "L": "MM/DD/YYYY",
        "LL": "MMMM D, YYYY",
        "LLL": "MMMM D, YYYY h:mm A",
        "LLLL": "dddd, MMMM D, YYYY h:mm A",
    },
)
_BRAZILIAN = Names(
    """
    janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
    """.split(),
    "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo".split(),
    {
        "LT": "HH:mm",
        "LTS": "HH:mm:ss",
        "L": "DD/MM/YYYY",
        "LL": "D [de] MMMM [de] YYYY",
        "LLL": "D [de] MMMM [de] YYYY [às] HH:mm",
        "LLLL": "dddd, D [de] MMMM [de] YYYY [às] HH:mm",
    },
    "º",
)
_BRAZILIAN_CAPITALISED = _BRAZILIAN._replace(days=[day.capitalize() for day in _BRAZILIAN.days])
_LANGUAGES = (ENGLISH, _BRAZILIAN, _BRAZILIAN_CAPITALISED)


class Formats(NamedTuple):
    """The formats of a bare `{{date}}` and `{{time}}` and of a daily note's name.

    `names` is the language of every date.
    """

    date: str = DATE
    time: str = TIME
    daily: str = DATE
    names: Names = ENGLISH


def format_date(pattern: str, now: datetime, names: Names = ENGLISH) -> str:
    """Format `now` by a Moment.js pattern. Text in square brackets is written as it is."""
    values = _values(now, names)
    tokens = "|".join(sorted(values, key=len, reverse=True))

    def value(match: re.Match[str]) -> str:
        if match["token"]:
            return values[match["token"]]
        return match["bracketed"] or match["escaped"] or ""

    return re.sub(f"{_LITERAL}|(?P<token>{tokens})", value, _without_local_tokens(pattern, names))


def _without_local_tokens(pattern: str, names: Names) -> str:
    """Spell out `LL` and its like. In lower case, they have short names and no leading zeros."""

    def spelled_out(match: re.Match[str]) -> str:
        token = match["token"]
        if not token:
            return match[0]
        long_form = names.local_formats[token.upper()]
        if token.isupper():
            return long_form
        return re.sub("MMMM|MM|DD|dddd", lambda part: part[0][1:], long_form)

    return _LOCAL_TOKEN.sub(spelled_out, pattern)


def _values(now: datetime, names: Names) -> dict[str, str]:
    """Return what each token stands for."""
    # In English and in Brazil, a week ends on Saturday and belongs to that day's year.
    saturday = now + timedelta((_SATURDAY - now.weekday()) % 7)
    counts = {
        "Q": (now.month + 2) // 3,
        "M": now.month,
        "W": now.isocalendar().week,
        "w": (saturday.timetuple().tm_yday + 6) // 7,
        "D": now.day,
        "DDD": now.timetuple().tm_yday,
        "d": now.isoweekday() % 7,
        "y": now.year,
    }
    values = {}
    for token, number in counts.items():
        values[token] = str(number)
        values[f"{token}o"] = _ordinal(number, names)
    for token in "MWwD":
        values[token * 2] = f"{counts[token]:02}"
    for letter, year in (("Y", now.year), ("g", saturday.year), ("G", now.isocalendar().year)):
        values[letter * 2] = f"{year % 100:02}"
        values[letter * 4] = f"{year:04}"
        values[letter * 5] = f"{year:05}"
    values |= dict.fromkeys(("Y", "yy", "yyy", "yyyy"), str(now.year))

    month = names.months[now.month - 1]
    weekday = names.days[now.weekday()]
    values |= {"MMMM": month, "MMM": month[:3], "DDDD": f"{now:%j}"}
    values |= {"dddd": weekday, "ddd": weekday[:3], "dd": weekday[:2]}
    values |= {"e": values["d"], "E": str(now.isoweekday()), "YYYYYY": f"+{now.year:06}"}
    values |= {"N": "AD", "NN": "AD", "NNN": "AD", "NNNN": "Anno Domini", "NNNNN": "AD"}
    return values | _values_of_the_time(now)


def _values_of_the_time(now: datetime) -> dict[str, str]:
    counts = {
        "H": now.hour,
        "h": now.hour % 12 or 12,
        "k": now.hour or 24,
        "m": now.minute,
        "s": now.second,
    }
    values = {}
    for token, number in counts.items():
        values[token] = str(number)
        values[token * 2] = f"{number:02}"
    fraction = f"{now.microsecond // 1000:03}000000"
    values |= {"S" * digits: fraction[:digits] for digits in range(1, 10)}

    half_of_day = "AM" if now.hour < 12 else "PM"
    in_a_zone = now if now.tzinfo else now.astimezone()
    offset = f"{in_a_zone:%z}"[:5]
    seconds = in_a_zone.timestamp()
    values |= {"A": half_of_day, "a": half_of_day.lower()}
    values |= {"Z": f"{offset[:3]}:{offset[3:]}", "ZZ": offset, "z": "", "zz": ""}
    return values | {"X": str(int(seconds)), "x": str(int(seconds * 1000))}


def _ordinal(number: int, names: Names) -> str:
    if names.ordinal:
        return f"{number}{names.ordinal}"
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def is_a_day(name: str, pattern: str) -> bool:
    """Tell whether `name` has the shape of a date in this format, in any known language."""
    has_two_digits = bool(re.search(r"\d\d", name))
    return has_two_digits and _shape(name) in _shapes_of(pattern)


@cache
def _shapes_of(pattern: str) -> frozenset[str]:
    samples = (format_date(pattern, datetime(2020, 1, 1), names) for names in _LANGUAGES)
    return frozenset(map(_shape, samples))


def _shape(text: str) -> str:
    """Return `text` with each number as `0` and each word as `a`."""
    return _WORD.sub("a", re.sub(r"\d+", "0", nfc(text)))


def language_of(notes: Iterable[str], pattern: str) -> Names | None:
    """Return the language in which most of these daily notes are named.

    It is English if they do not tell, and None if it is one that is not known here.
    """
    vocabularies = _vocabularies(pattern)
    if len(set(vocabularies)) == 1:  # the pattern reads the same in every language
        return ENGLISH
    written = [set(_WORD.findall(nfc(name))) for name in notes if is_a_day(name, pattern)]
    votes = []
    for vocabulary in vocabularies:
        votes.append(sum(words <= vocabulary for words in written))
    if max(votes) * 2 < len(written):
        return None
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
