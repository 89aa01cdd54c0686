"""Tolerant reading of arguments: each function returns a clean value or raises a coded refusal."""

import json
import re
from collections.abc import Iterable, Mapping

from mini_tars.common.text import fold
from mini_tars.messages import Refusal, phrases, refused

MAX_ID = 2**53  # the largest integer that every JSON reader keeps exact
MAX_KEYWORDS = 20
MAX_KEYWORD = 64

# Leaked markup is the argument's own closing tag, then the next argument or the end of the call,
# with no code quotes around them.
_CLOSING_TAG = r"(?<![`'\"])</(?:{name}|(?:\w+:)?parameter)>\s*"
_NEXT_ARGUMENT = r"<(?:\w+:)?parameter\s+name=[\"']?\w+[\"']?>(?:(?!```)[^`]|`[^`\n]+`)*"
_END_OF_CALL = r"</(?:\w+:)?invoke>\s*(?:</[\w:]+>\s*)?"
_LEAKED_MARKUP = rf"{_CLOSING_TAG}(?:{_NEXT_ARGUMENT}|{_END_OF_CALL})\Z"

_WHOLE_NUMBER = r"\s*([-+]?[0-9]{1,30})(\.0+)?\s*"
_YES = ("1", "true", "yes", "on")
_NO = ("0", "false", "no", "off")

LEAKED_MARKUP = Refusal(
    "invalid_argument",
    "`{name}` ends in the markup of a tool call, so the arguments after it were lost. Make the "
    "call again.",
)


def is_absent(value: object) -> bool:
    """Tell whether an argument was left out. Clients send null or an empty string to mean that."""
    return value is None or (isinstance(value, str) and not value.strip())


def string(name: str, value: object) -> str:
    if type(value) is int:  # some clients turn "2024" into a number
        return str(value)
    if not isinstance(value, str):
        raise phrases.NOT_TEXT(name=name)
    try:
        # Under an ASCII locale, Python hands over UTF-8 command-line bytes as escapes.
        return value.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise phrases.NOT_UNICODE(name=name) from None


def refuse_leaked_markup(name: str, text: str) -> str:
    """Return `text`, or refuse it if it ends in the tool call's own markup.

    It has then swallowed the arguments after it.
    """
    if re.search(_LEAKED_MARKUP.format(name=name), text[-10_000:]):
        raise LEAKED_MARKUP(name=name)
    return text


def required(name: str, value: object) -> str:
    text = "" if value is None else string(name, value).strip()
    if not text:
        raise phrases.MISSING(name=name)
    return text


def trimmed(name: str, value: object) -> str | None:
    return None if is_absent(value) else string(name, value).strip()


def integer(name: str, value: object) -> int:
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str):
        number = re.fullmatch(_WHOLE_NUMBER, value)
        if number:
            return int(number[1])
    raise refused("invalid_argument", "`{name}` must be a whole number.", name=name)


def boolean(name: str, value: object) -> bool:
    if is_absent(value):
        return False
    if isinstance(value, int | str):
        word = str(value).strip().lower()
        if word in _YES:
            return True
        if word in _NO:
            return False
    raise refused("invalid_argument", "`{name}` must be true or false (1 or 0).", name=name)


def limit(value: object, *, default: int, most: int) -> int:
    if is_absent(value):
        return default
    return max(1, min(integer("limit", value), most))


def strings(name: str, value: object) -> list[str]:
    """Read a list of texts, which clients also send as its JSON or with commas between them."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):  # [a, b] or ['a', 'b']
            value = [item.strip(" \t\n[]'\"") for item in value.split(",")]
    if type(value) in (str, int):
        value = string(name, value).split(",")
    if not isinstance(value, Iterable) or isinstance(value, Mapping | bytes):
        raise phrases.NOT_LIST(name=name)
    items = [item for item in value if not is_absent(item)]
    if any(type(item) not in (str, int) for item in items):
        raise phrases.NOT_LIST(name=name)
    return [string(name, item).strip() for item in items]


def keywords(value: object) -> tuple[str, ...] | None:
    return words("keywords", value, most=MAX_KEYWORDS, longest=MAX_KEYWORD)


def words(name: str, value: object, *, most: int, longest: int) -> tuple[str, ...] | None:
    """Read a list of short texts, or return None if it was left out.

    An empty list counts as given.
    """
    if is_absent(value) or value == "null":
        return None
    items = distinct(at_most(name, item, longest) for item in strings(name, value))
    if len(items) > most:
        raise phrases.TOO_MANY(name=name, limit=most)
    return items


def distinct(items: Iterable[str]) -> tuple[str, ...]:
    """Return the items without repeats, ignoring case and accents.

    Each keeps its first spelling.
    """
    first: dict[str, str] = {}
    for item in items:
        first.setdefault(fold(item), item)
    return tuple(first.values())


def at_most(name: str, text: str, limit: int) -> str:
    if len(text) > limit:
        raise refused(
            "invalid_argument",
            "`{name}` takes at most {limit} characters. Shorten it.",
            name=name,
            limit=limit,
        )
    return text
