"""The names and numbers ("anchors") that a fact shares with a file, to notice when they go.

An anchor is a name, a number, or a pair: a word and the number that follows it in the file
("TIMEOUT 30"). Every part is spelled as in the fact, so nothing of the file is ever stored.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

MAX_TERMS = 40  # of one fact: each is a pass over the file

_WORD = r"[^\W\d]\w*"
_NUMBER = r"\d+(?:[.,_]\d+)*"
_NUMBER_IN_THOUSANDS = r"[1-9]\d{0,2}(?:[.,_]?\d{3})+"
_GROUP_OF_THOUSANDS = r"\d{1,3}?(?=(?:\d{3})*$)"
_NUMBER_START = r"(?:(?<!\w)|(?<=\bv))(?<!\d\.)"
_TERM = rf"(?<![\w.])v?(?P<number>{_NUMBER})|{_WORD}"
_LINE_NUMBERS = r"(?::|#L)\d+(?:[-:]L?\d+)?"  # after a path

# The gaps in a pair. It is made only of close neighbours on one line, but is looked for further and
# across lines: so neither a formatter that breaks the line nor a line that moves can part it.
_CLOSE = r"(?:[^\w\n]++[^\W\d]\w*+){0,2}?[^\w\n]++v?"
_FURTHER = r"(?:\W++[^\W\d]\w*+){0,6}?\W++v?"
_ASSIGNED = r"""["']?[ \t]*+[:=][ \t]*+["']?"""


class _Terms(NamedTuple):
    """The words of a fact that may become anchors."""

    names: list[str]
    numbers: list[str]
    plain_words: list[str]  # they count only where a file assigns a number to them


def shared(text: str, path: str, content: str) -> tuple[str, ...]:
    """Return the anchors of `text` that `content`, the file at `path`, holds."""
    terms = _terms_in(text, path)
    names = [name for name in terms.names if holds(content, name)]
    numbers = [number for number in terms.numbers if holds(content, number)]
    if not numbers:
        return tuple(names)
    name_pairs = _pairs_in(content, names, _CLOSE, numbers)
    word_pairs = _pairs_in(content, terms.plain_words, _ASSIGNED, numbers)
    return (*names, *numbers, *name_pairs, *word_pairs)


def _pairs_in(content: str, words: list[str], gap: str, numbers: list[str]) -> list[str]:
    """Return each word with each number that follows it in `content`, across a `gap`."""
    pairs = []
    for word in words:
        before_number = _pattern_for(word) + gap
        if not re.search(before_number + r"\d", content, re.IGNORECASE):
            continue
        for number in numbers:
            if re.search(before_number + _pattern_for(number), content, re.IGNORECASE):
                pairs.append(f"{word} {number}")
    return pairs


def holds(content: str, anchor: str, *, is_exact: bool = False) -> bool:
    """Tell whether `content` has an anchor: in any case, unless it `is_exact`."""
    pattern = _FURTHER.join(_pattern_for(part) for part in anchor.split(" ", 1))
    flags = re.NOFLAG if is_exact else re.IGNORECASE
    return re.search(pattern, content, flags) is not None


def names_in(text: str) -> list[str]:
    """Return the names in `text`: of code, of products, and any word capitalised mid-sentence."""
    return _terms_in(text, "_").names


def is_identifier(anchor: str) -> bool:
    """Tell whether an anchor is a name whose case is part of it, as `McpError` or `user_id`."""
    if not re.fullmatch(_WORD, anchor):
        return False
    return "_" in anchor or _has_inner_capital(anchor)


def lost(content: str, anchors: Iterable[str], exact: Collection[str]) -> tuple[str, ...]:
    """Return the anchors that `content` does not hold.

    A pair is left out if one of its parts is lost too, which says as much.
    """
    gone = [anchor for anchor in anchors if not holds(content, anchor, is_exact=anchor in exact)]
    return tuple(anchor for anchor in gone if not _is_pair_with_any(anchor, gone))


def _is_pair_with_any(anchor: str, parts: list[str]) -> bool:
    return " " in anchor and any(part in parts for part in anchor.split(" "))


def still_said(anchors: Iterable[str], text: str) -> tuple[str, ...]:
    """Return those of `anchors` that an edited text still has."""
    return tuple(
        anchor for anchor in anchors if all(holds(text, part) for part in anchor.split(" "))
    )


def _pattern_for(term: str) -> str:
    """Return the pattern of a whole word, or of a number with any separators: 1,000 or 1_000."""
    if not re.fullmatch(_NUMBER, term):
        return rf"(?<!\w){re.escape(term)}(?!\w)"
    if re.fullmatch(_NUMBER_IN_THOUSANDS, term):
        groups = re.findall(_GROUP_OF_THOUSANDS, re.sub(r"\D", "", term))
        digits = "[.,_]?".join(groups)
    else:
        digits = "[.,_]".join(re.split("[.,_]", term))
    return rf"{_NUMBER_START}{digits}(?!_?\d)"


def _terms_in(text: str, path: str) -> _Terms:
    """Return the names, the numbers and the other words of `text`, without those of `path`."""
    # Here, since the stemmer is slow to load and most hooks never need it.
    from mini_tars.search.language.thesaurus import is_member

    text = re.sub(rf"(?<!\w){re.escape(path)}(?!\w)(?:{_LINE_NUMBERS})?", "_", text)
    words_of_path = _words_of_path(path)
    code_spans = text.split("`")[1::2]
    backticked = set(re.findall(r"\w+", " ".join(code_spans)))

    names = []
    numbers = []
    plain_words = []
    for term in re.finditer(_TERM, text):
        word = term[0]
        if term["number"]:
            numbers.append(term["number"])
        elif len(word) == 1 or word in words_of_path:
            continue
        elif _is_written_as_a_name(term) or word in backticked or is_member(word.lower()):
            names.append(word)
        elif len(word) > 3:
            plain_words.append(word)
    return _Terms(_first_distinct(names), _first_distinct(numbers), _first_distinct(plain_words))


def _words_of_path(path: str) -> set[str]:
    """Return a path's words as it has them, in lower case and in upper case.

    No other case counts: `Draft` is a name of its own, even in draft.py.
    """
    spellings = f"{path} {path.lower()} {path.upper()}"
    return {"_", *re.findall(r"\w+", spellings), *re.findall(r"[^\W_]+", spellings)}


def _is_written_as_a_name(term: re.Match[str]) -> bool:
    """Tell whether a word looks like code, a proper name or an option, where it stands."""
    word = term[0]
    is_called = term.string.startswith("(", term.end())
    if is_called or _has_inner_capital(word) or re.search(r"[_\d]", word):
        return True
    before = term.string[: term.start()].rstrip(" \"'(*")
    starts_a_sentence = not before or before[-1] in ".!?:\n"
    is_proper = word[0].isupper() and not starts_a_sentence
    return is_proper or before.endswith("--")


def _has_inner_capital(word: str) -> bool:
    return word[1:] != word[1:].lower()


def _first_distinct(terms: list[str]) -> list[str]:
    return list(dict.fromkeys(terms))[:MAX_TERMS]
