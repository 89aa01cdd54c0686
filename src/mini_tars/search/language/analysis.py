"""Turning text into search terms. Facts, notes and queries all pass through the one chain below.

text -> pieces between spaces -> tokens without accents or clitics -> terms

A term has one of three roles. A WORD is something the text says, and a query is answered when its
words are found. A PART lies inside a word, and a SPELLING is an identifier as written; they widen
and order.

    src/main.py     words src, main, py     spellings src/main.py, main.py
    parseInvoice    word parseinvoice       spelling parseInvoice, parts parse, invoice
"""

import re
from collections.abc import Iterator
from functools import cache

from mini_tars.common.text import unaccent
from mini_tars.search.language.words import NAMES_LIKE_STOP_WORDS, STOP_WORDS

WORD, PART, SPELLING = range(3)
Term = tuple[str, int]  # the text and its role

MAX_TERM = 80  # characters; what is longer is data, and its beginning identifies it

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao, kana, Han, Hangul
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # its vowel signs are not \w
_CLITICS = r"(?i)\b\w{1,7}n['’]t\b|(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\b[dl]['’](?=\w)"
_HUMPS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
# emoji
_PICTURES = "[\u231a-\u23ff\u2600-\u27bf\u2b1b-\u2b55\U0001f1e6-\U0001f3fa\U0001f400-\U0001faff]"
_MOST_HUMPS = 6  # more than this is a hash, not a name


class _Patterns:
    """The token patterns.

    Those for Asian scripts take 10 ms to compile, so a hook does without until it meets one.
    """

    def __init__(self, is_asian: bool) -> None:
        alnum = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC}])" if is_asian else r"[^\W_]"
        unspaced = f"[{_UNSPACED}]+" if is_asian else "(?!)"
        segment = rf"{alnum}+(?:(?<=\d)\.\d{alnum}*)*(?:(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z]))?"
        self.segments = re.compile(segment)
        self.tokens = re.compile(
            rf"({unspaced})|(?:(?<![\w.])\.)?{segment}(?:[-_./\\:@]{{1,3}}{segment})*"
        )


_patterns = cache(_Patterns)


def _is_asian(character: str) -> bool:
    """Tell whether `character` is in the ranges that cover `_INDIC` and `_UNSPACED`."""
    return "\u0900" <= character <= "\u0eff" or "\u3040" <= character <= "\ud7af"


def terms(text: str) -> list[Term]:
    return [term for piece in text.split() for term in piece_terms(piece)]


def distinct_terms(text: str) -> list[Term]:
    """Return a text's terms in the order in which they first come."""
    pieces = dict.fromkeys(text.split())
    return list(dict.fromkeys(term for piece in pieces for term in piece_terms(piece)))


def piece_terms(piece: str) -> list[Term]:
    """Return the terms of a run of text with no spaces.

    They need no context, so an index can cache them.
    """
    plain = piece.strip(',;!?()[]"*`').rstrip(".:")
    if not plain.isascii():
        plain = unaccent(plain)
    is_ascii = plain.isascii()
    if is_ascii and plain.isalpha() and plain.islower():  # most pieces
        return [] if plain in STOP_WORDS else [(plain[:MAX_TERM], WORD)]
    if is_ascii and plain.isalnum():
        return _segment_terms(plain)
    found: list[Term] = (
        [] if is_ascii else [(symbol, WORD) for symbol in re.findall(_PICTURES, plain)]
    )
    patterns = _patterns(not is_ascii and any(map(_is_asian, plain)))
    if "'" in plain or "’" in plain:
        plain = re.sub(_CLITICS, " ", plain)
    for token in patterns.tokens.finditer(plain):
        found += _unspaced_terms(token[0]) if token[1] else _token_terms(token[0], patterns)
    return found


def _unspaced_terms(run: str) -> Iterator[Term]:
    """Yield single characters and pairs of them, which is how scripts with no spaces between words
    are matched.
    """
    for position, character in enumerate(run):
        yield character, WORD if len(run) == 1 else PART
        if position:
            yield run[position - 1 : position + 1], WORD


def _token_terms(token: str, patterns: _Patterns) -> list[Term]:
    if token.isalnum():
        return _segment_terms(token)
    segments = patterns.segments.findall(token)
    found = [term for segment in segments for term in _segment_terms(segment)]
    if segments != [token]:
        path = token.casefold().replace("\\", "/")
        for compound in dict.fromkeys((path, *path.split("/"))) if "/" in path else (path,):
            if compound and not patterns.segments.fullmatch(compound):
                found.append((compound[:MAX_TERM], SPELLING))
    return found


def _segment_terms(segment: str) -> list[Term]:
    word = segment.casefold()[:MAX_TERM]
    if word in STOP_WORDS:
        # IT, OS, US; Will
        is_name = (len(word) > 1 and segment.isupper()) or segment in NAMES_LIKE_STOP_WORDS
        return [(segment, SPELLING)] if is_name else []
    found = [(word, WORD)]
    # Go the language, before go the verb
    if len(word) == 2 and segment.istitle() and word.isalpha():
        found.append((segment, SPELLING))
    elif not (segment.isalpha() and segment[1:].islower()):
        humps = _HUMPS.findall(segment)
        if 1 < len(humps) <= _MOST_HUMPS:
            if segment.isalpha():
                found.append((segment[:MAX_TERM], SPELLING))
            parts = map(str.lower, humps)
            found += [
                (part[:MAX_TERM], PART)
                for part in parts
                if len(part) > 1 and part not in STOP_WORDS
            ]
    return found
