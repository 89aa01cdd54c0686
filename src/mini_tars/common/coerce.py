"""Tolerant reading of arguments: each function returns a clean value or raises a coded refusal."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from mini_tars.common.text import fold
from mini_tars.messages import refusals

EVERYWHERE = "*"  # as a project: stored with none, searched in all

MAX_TEXT = 2_000
MAX_QUERY = 4_000
MAX_PROJECT = 100
MAX_KIND = 40
MAX_TAGS = 20
MAX_TAG = 64
MAX_ID = 2**53  # the largest integer that every JSON reader keeps exact

# The argument's own closing tag, then the next argument or the end of the call, with no code quotes around them.
_LEAKED_MARKUP = (
    r"(?<![`'\"])</(?:{name}|(?:\w+:)?parameter)>\s*"
    r"(?:<(?:\w+:)?parameter\s+name=[\"']?\w+[\"']?>(?:(?!```)[^`]|`[^`\n]+`)*|</(?:\w+:)?invoke>\s*(?:</[\w:]+>\s*)?)\Z"
)
_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


def absent(value: object) -> bool:
    """Clients send null or an empty string for an argument that they mean to leave out."""
    return value is None or (isinstance(value, str) and not value.strip())


def string(name: str, value: object) -> str:
    if type(value) is int:  # some clients turn "2024" into a number
        return str(value)
    if not isinstance(value, str):
        raise refusals.NOT_TEXT(name=name)
    try:
        # Under an ASCII locale, Python hands over UTF-8 command-line bytes as escapes.
        return value.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise refusals.NOT_UNICODE(name=name) from None


def whole(name: str, text: str) -> str:
    """Refuses a text that ends in the markup of the tool call itself, which has swallowed the arguments after it."""
    if re.search(_LEAKED_MARKUP.format(name=name), text[-10_000:]):
        raise refusals.LEAKED_MARKUP(name=name)
    return text


def required(name: str, value: object) -> str:
    if not (text := string(name, "" if value is None else value).strip()):
        raise refusals.MISSING(name=name)
    return text


def integer(name: str, value: object) -> int:
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and (found := re.fullmatch(r"\s*([-+]?[0-9]{1,30})(\.0+)?\s*", value)):
        return int(found[1])
    raise refusals.NOT_INTEGER(name=name)


def boolean(name: str, value: object) -> bool:
    if absent(value):
        return False
    if isinstance(value, int | str) and (word := str(value).strip().lower()) in _SWITCHES:
        return _SWITCHES[word]
    raise refusals.NOT_BOOLEAN(name=name)


def limit(value: object, *, default: int, most: int) -> int:
    return default if absent(value) else max(1, min(integer("limit", value), most))


def fact_id(name: str, value: object) -> int:
    number = integer(name, value)
    if not 0 < number <= MAX_ID:
        raise refusals.UNKNOWN_ID(id=number)
    return number


def fact_text(value: object) -> str:
    if not isinstance(value, str):
        raise refusals.NOT_TEXT(name="text")
    text = string("text", value).strip()
    if not text:
        raise refusals.EMPTY_TEXT()
    if len(text) > MAX_TEXT:
        raise refusals.TEXT_TOO_LONG(length=len(text), limit=MAX_TEXT)
    return text


def query(value: object) -> str:
    text = string("query", value).strip()
    if len(text) > MAX_QUERY:
        raise refusals.QUERY_TOO_LONG(length=len(text), limit=MAX_QUERY)
    return text


def project(value: object, *, name: str = "project") -> str | None:
    if absent(value):
        return None
    text = string(name, value).strip()
    if len(text) > MAX_PROJECT:
        raise refusals.PROJECT_TOO_LONG(name=name, length=len(text), limit=MAX_PROJECT)
    return text


def strings(name: str, value: object) -> list[str]:
    """A list, or what clients make of one: its JSON, or its items with commas between them."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):  # [a, b] or ['a', 'b']
            value = [item.strip(" \t\n[]'\"") for item in value.split(",")]
    items = string(name, value).split(",") if type(value) in (str, int) else value
    if not isinstance(items, Iterable) or isinstance(items, Mapping | bytes):
        raise refusals.NOT_LIST(name=name)
    items = [item for item in items if not absent(item)]
    if any(type(item) not in (str, int) for item in items):
        raise refusals.NOT_LIST(name=name)
    return [string(name, item).strip() for item in items]


def importance_level(name: str, value: object) -> int | None:
    if absent(value):
        return None
    if (number := integer(name, value)) not in (1, 2, 3):
        raise refusals.OUT_OF_RANGE(name=name, least=1, most=3)
    return number


def labels(*, kind: object = None, tags: object = None, importance: object = None) -> dict[str, Any]:
    """Those of `kind`, `tags` and `importance` that were given. An empty list of tags counts as given."""
    named: dict[str, Any] = {}
    if not absent(kind):
        named["kind"] = at_most("kind", string("kind", kind).strip(), MAX_KIND)
    if not absent(tags) and tags != "null":
        distinct: dict[str, str] = {}
        for tag in strings("tags", tags):
            distinct.setdefault(fold(at_most("tags", tag, MAX_TAG)), tag)
        if len(distinct) > MAX_TAGS:
            raise refusals.TOO_MANY(name="tags", limit=MAX_TAGS)
        named["tags"] = tuple(distinct.values())
    if number := importance_level("importance", importance):
        named["importance"] = number
    return named


def at_most(name: str, text: str, limit: int) -> str:
    if len(text) > limit:
        raise refusals.TOO_LONG(name=name, limit=limit)
    return text
