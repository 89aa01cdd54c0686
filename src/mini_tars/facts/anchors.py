"""Finding the names and numbers ("anchors") that a fact shares with a file it cites, to notice when
they go.

An anchor is a name, a number, or a name and the number that follows it in the file ("TIMEOUT 30").
Every part is spelled as in the fact, so nothing of the file is ever stored.
"""

import re
from collections.abc import Collection, Iterable

MAX_TERMS = 40  # of one fact: each is a pass over the file

_NUMBER = r"\d+(?:[.,_]\d+)*"
_TERM = rf"(?<![\w.])v?({_NUMBER})|[^\W\d]\w*"
_LINE_NUMBERS = r"(?::|#L)\d+(?:[-:]L?\d+)?"  # after a path
_NUMBER_START = r"(?:(?<!\w)|(?<=\bv))(?<!\d\.)"
# A pair is made only of close neighbours on one line, but is looked for further and across lines:
# so neither a formatter that breaks the line nor a line that moves can part it.
_CLOSE = r"(?:[^\w\n]++[^\W\d]\w*+){0,2}?[^\w\n]++v?"
_FURTHER = r"(?:\W++[^\W\d]\w*+){0,6}?\W++v?"
_ASSIGNED = r"""["']?[ \t]*+[:=][ \t]*+["']?"""


def shared(text: str, path: str, content: str) -> tuple[str, ...]:
    """Return the anchors of `text` that `content`, the file at `path`, holds."""
    names, numbers, plain_words = _terms(text, path)
    names = [name for name in names if holds(content, name)]
    numbers = [number for number in numbers if holds(content, number)]
    pairs = [
        f"{word} {number}"
        for words, gap in ((names, _CLOSE), (plain_words, _ASSIGNED))
        for word in words
        if numbers and re.search(_pattern(word) + gap + r"\d", content, re.IGNORECASE)
        for number in numbers
        if re.search(_pattern(word) + gap + _pattern(number), content, re.IGNORECASE)
    ]
    return (*names, *numbers, *pairs)


def holds(content: str, anchor: str, *, is_exact: bool = False) -> bool:
    pattern = _FURTHER.join(map(_pattern, anchor.split(" ", 1)))
    return re.search(pattern, content, re.NOFLAG if is_exact else re.IGNORECASE) is not None


def names_in(text: str) -> list[str]:
    """Return the names in `text`: of code, of products, and whatever has a capital that no sentence
    start explains.
    """
    return _terms(text, "_")[0]


def is_identifier(anchor: str) -> bool:
    """Tell whether an anchor is a name whose case is part of it: `McpError`, `MAX_SIZE` or
    `user_id`.
    """
    return bool(re.fullmatch(r"[^\W\d]\w*", anchor)) and (
        "_" in anchor or anchor[1:] != anchor[1:].lower()
    )


def lost(content: str, anchors: Iterable[str], exact: Collection[str]) -> tuple[str, ...]:
    """Return the anchors that `content` does not hold.

    A pair is left out if one of its parts says as much.
    """
    gone = [anchor for anchor in anchors if not holds(content, anchor, is_exact=anchor in exact)]
    return tuple(
        anchor for anchor in gone if " " not in anchor or set(anchor.split(" ")).isdisjoint(gone)
    )


def still_said(anchors: Iterable[str], text: str) -> tuple[str, ...]:
    """Return those of `anchors` that an edited text still has."""
    return tuple(
        anchor for anchor in anchors if all(holds(text, part) for part in anchor.split(" "))
    )


def _pattern(term: str) -> str:
    if not re.fullmatch(_NUMBER, term):
        return rf"(?<!\w){re.escape(term)}(?!\w)"
    if re.fullmatch(r"[1-9]\d{0,2}(?:[.,_]?\d{3})+", term):
        digits = "[.,_]?".join(re.findall(r"\d{1,3}?(?=(?:\d{3})*$)", re.sub(r"\D", "", term)))
    else:
        digits = "[.,_]".join(re.split("[.,_]", term))
    return rf"{_NUMBER_START}{digits}(?!_?\d)"


def _terms(text: str, path: str) -> tuple[list[str], list[str], list[str]]:
    """Return the names, the numbers and the other words of `text`, without those of `path`."""
    from mini_tars.search.language.thesaurus import is_member

    text = re.sub(rf"(?<!\w){re.escape(path)}(?!\w)(?:{_LINE_NUMBERS})?", "_", text)
    spellings = f"{path} {path.lower()} {path.upper()}"
    own_words = {"_", *re.findall(r"\w+", spellings), *re.findall(r"[^\W_]+", spellings)}
    backticked = set(re.findall(r"\w+", " ".join(text.split("`")[1::2])))
    names, numbers, plain_words = [], [], []
    for found in re.finditer(_TERM, text):
        word, before = found[0], text[: found.start()].rstrip(" \"'(*")
        if found[1]:
            numbers.append(found[1])
        elif (
            len(word) > 1 and word not in own_words
        ):  # `Draft` is a name of its own, even in draft.py
            is_code = (
                re.search(r"[_\d]", word)
                or word[1:] != word[1:].lower()
                or text.startswith("(", found.end())
            )
            is_proper = word[0].isupper() and before[-1:] not in ".!?:\n"
            if (
                is_code
                or is_proper
                or word in backticked
                or before.endswith("--")
                or is_member(word.lower())
            ):
                names.append(word)
            elif len(word) > 3:
                plain_words.append(word)
    return _first(names), _first(numbers), _first(plain_words)


def _first(terms: list[str]) -> list[str]:
    return list(dict.fromkeys(terms))[:MAX_TERMS]
