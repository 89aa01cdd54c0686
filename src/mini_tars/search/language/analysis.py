"""Turning text into search terms. Facts, notes and queries all pass through the one chain below.

    text -> pieces between spaces -> tokens without accents or clitics -> segments -> terms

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

WORD, PART, SPELLING = range(3)  # a query's term that has several roles takes the lowest
Term = tuple[str, int]  # the text and its role

MAX_TERM = 80  # characters; what is longer is data, and its beginning identifies it
_MOST_HUMPS = 6  # more than this is a hash, not a name

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao, kana, Han, Hangul
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # its vowel signs are not \w
_EMOJI = "[\u231a-\u23ff\u2600-\u27bf\u2b1b-\u2b55\U0001f1e6-\U0001f3fa\U0001f400-\U0001faff]"
_CLITICS = (
    r"(?i)\b\w{1,7}n['’]t\b"  # the whole of "doesn't"
    r"|(?<=\w)['’](?:s|d|m|ll|re|ve)\b"  # the end of "we'll"
    r"|\b[dl]['’](?=\w)"  # the start of "d'agua"
)
_HUMPS = re.compile(
    r"[A-Z]{2,}s(?![a-z])"  # URLs
    r"|[A-Z]+(?![a-z])"  # HTTP
    r"|[A-Z]?[a-z]+"  # parse, Invoice
    r"|\d+(?:\.\d+)*"  # 3.11
)


class _Patterns:
    """The patterns of a token, such as `src/main.py`, and of its segments, such as `main`.

    Those for Asian scripts take 10 ms to compile, so a hook does without until it meets one.
    """

    def __init__(self, is_asian: bool) -> None:
        if is_asian:
            alnum = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC}])"
            unspaced_run = f"[{_UNSPACED}]+"
        else:
            alnum = r"[^\W_]"
            unspaced_run = "(?!)"  # never matches
        decimals = rf"(?:(?<=\d)\.\d{alnum}*)*"  # 3.11.2
        signs = r"(?:(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z]))?"  # C++, C#
        segment = f"{alnum}+{decimals}{signs}"
        leading_dot = r"(?:(?<![\w.])\.)?"  # .env
        joiner = r"[-_./\\:@]{1,3}"
        self.segments = re.compile(segment)
        self.tokens = re.compile(f"({unspaced_run})|{leading_dot}{segment}(?:{joiner}{segment})*")


_patterns = cache(_Patterns)


def _is_asian(character: str) -> bool:
    """Tell whether `character` is in the ranges that cover `_INDIC` and `_UNSPACED`."""
    return "\u0900" <= character <= "\u0eff" or "\u3040" <= character <= "\ud7af"


def terms(text: str) -> list[Term]:
    """Return a text's terms in order, with every repetition."""
    all_terms = []
    for piece in text.split():
        all_terms += piece_terms(piece)
    return all_terms


def distinct_terms(text: str) -> list[Term]:
    """Return a text's terms in the order in which they first come."""
    all_terms = []
    for piece in dict.fromkeys(text.split()):
        all_terms += piece_terms(piece)
    return list(dict.fromkeys(all_terms))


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

    all_terms: list[Term] = []
    is_asian = False
    if not is_ascii:
        all_terms = [(emoji, WORD) for emoji in re.findall(_EMOJI, plain)]
        is_asian = any(map(_is_asian, plain))
    if "'" in plain or "’" in plain:
        plain = re.sub(_CLITICS, " ", plain)
    patterns = _patterns(is_asian)
    for token in patterns.tokens.finditer(plain):
        unspaced_run = token[1]
        if unspaced_run:
            all_terms += _unspaced_terms(unspaced_run)
        else:
            all_terms += _token_terms(token[0], patterns)
    return all_terms


def _unspaced_terms(run: str) -> Iterator[Term]:
    """Yield single characters and pairs of them, for a script with no spaces between its words."""
    character_role = WORD if len(run) == 1 else PART
    for position, character in enumerate(run):
        yield character, character_role
        if position:
            yield run[position - 1 : position + 1], WORD


def _token_terms(token: str, patterns: _Patterns) -> list[Term]:
    """Return the terms of a token's segments, and then its spellings if it is more than one."""
    if token.isalnum():
        return _segment_terms(token)
    segments = patterns.segments.findall(token)
    all_terms = []
    for segment in segments:
        all_terms += _segment_terms(segment)
    if segments == [token]:
        return all_terms

    path = token.casefold().replace("\\", "/")
    compounds = [path]
    if "/" in path:
        compounds += dict.fromkeys(path.split("/"))
    for compound in compounds:
        if compound and not patterns.segments.fullmatch(compound):
            all_terms.append((compound[:MAX_TERM], SPELLING))
    return all_terms


def _segment_terms(segment: str) -> list[Term]:
    """Return a segment as a word, then its spelling if the case says something, then its parts."""
    word = segment.casefold()[:MAX_TERM]
    if word in STOP_WORDS:
        is_acronym = len(word) > 1 and segment.isupper()  # IT, OS, US
        if is_acronym or segment in NAMES_LIKE_STOP_WORDS:
            return [(segment, SPELLING)]
        return []
    if len(word) == 2 and segment.istitle() and word.isalpha():
        return [(word, WORD), (segment, SPELLING)]  # Go the language, before go the verb

    all_terms = [(word, WORD)]
    is_plain_word = segment.isalpha() and segment[1:].islower()
    if is_plain_word:
        return all_terms
    humps = _HUMPS.findall(segment)
    if not 1 < len(humps) <= _MOST_HUMPS:
        return all_terms
    if segment.isalpha():
        all_terms.append((segment[:MAX_TERM], SPELLING))
    for hump in humps:
        part = hump.lower()
        if len(part) > 1 and part not in STOP_WORDS:
            all_terms.append((part[:MAX_TERM], PART))
    return all_terms
