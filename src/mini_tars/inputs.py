"""Tolerant reading of arguments: each function returns a clean value or raises a coded refusal."""

import re

from mini_tars.models import refusal

MAX_TEXT = 2_000
MAX_QUERY = 4_000
MAX_PROJECT = 100
MAX_ID = 2**53  # the largest integer that every JSON reader keeps exact

_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


def absent(value: object) -> bool:
    """Clients send null or an empty string for an argument that they mean to leave out."""
    return value is None or (isinstance(value, str) and not value.strip())


def string(name: str, value: object) -> str:
    if type(value) is int:  # some clients turn "2024" into a number
        return str(value)
    if not isinstance(value, str):
        raise refusal("invalid_argument.string", name=name)
    try:
        # Under an ASCII locale, Python hands over UTF-8 command-line bytes as escapes.
        return value.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise refusal("invalid_argument.encoding", name=name) from None


def integer(name: str, value: object) -> int:
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and (found := re.fullmatch(r"\s*([-+]?[0-9]{1,30})(\.0+)?\s*", value)):
        return int(found[1])
    raise refusal("invalid_argument.integer", name=name)


def boolean(name: str, value: object) -> bool:
    if absent(value):
        return False
    if isinstance(value, int | str) and (word := str(value).strip().lower()) in _SWITCHES:
        return _SWITCHES[word]
    raise refusal("invalid_argument.boolean", name=name)


def limit(value: object, *, default: int, most: int) -> int:
    return default if absent(value) else max(1, min(integer("limit", value), most))


def fact_id(name: str, value: object) -> int:
    number = integer(name, value)
    if not 0 < number <= MAX_ID:
        raise refusal("unknown_id", id=number)
    return number


def fact_text(value: object) -> str:
    if not isinstance(value, str):
        raise refusal("invalid_argument.string", name="text")
    text = string("text", value).strip()
    if not text:
        raise refusal("empty_text")
    if len(text) > MAX_TEXT:
        raise refusal("text_too_long", length=len(text), limit=MAX_TEXT)
    return text


def query(value: object) -> str:
    text = string("query", value).strip()
    if len(text) > MAX_QUERY:
        raise refusal("text_too_long.query", length=len(text), limit=MAX_QUERY)
    return text


def project(value: object) -> str | None:
    if absent(value):
        return None
    name = string("project", value).strip()
    if len(name) > MAX_PROJECT:
        raise refusal("invalid_project", length=len(name), limit=MAX_PROJECT)
    return name
