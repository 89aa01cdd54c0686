"""Small text helpers that every layer shares: folding, escaping, shortening, JSON and decoding."""

import json
import re
import unicodedata

# Accents of Latin, Greek and Cyrillic, and the optional vowel points of Hebrew and Arabic.
# Other scripts' marks are letters in their own right, and stay.
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]"
# What could drive a terminal or fake a line: controls, separators, bidi marks, lone surrogates.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def unaccent(text: str) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text)
    bare = nfc(re.sub(_ACCENTS, "", decomposed))
    return bare.replace("ı", "i")  # Turkish "I" loses its dot


def fold(text: str) -> str:
    """Return the form in which names are compared: no case, no accents."""
    return unaccent(text).casefold()


def wording(text: str) -> str:
    """Return the form in which two facts' texts are compared: no case, single spaces.

    Accents count.
    """
    return " ".join(nfc(text.casefold()).split())


def escape(text: str, *, keep: str = "") -> str:
    """Return `text` on one line, with unsafe characters other than `keep` spelled as in JSON."""
    if text.isprintable():  # nearly always, and then a hook need not compile the pattern
        return text
    return re.sub(_UNSAFE, lambda unsafe: _spell(unsafe[0], keep), text)


def _spell(character: str, keep: str) -> str:
    if character in keep:
        return character
    return _SHORT_ESCAPES.get(character, f"\\u{ord(character):04x}")


def readable(text: str) -> str:
    """Replace lone surrogates with U+FFFD: they stand for bytes that cannot be sent as UTF-8."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def to_json(value: object) -> str:
    """Return compact JSON that keeps accents readable and is safe to print."""
    return escape(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def decode(data: bytes, errors: str = "strict") -> str:
    """Decode UTF-8 or UTF-16, with or without a byte-order mark, as `json.loads` does."""
    return data.decode(json.detect_encoding(data), errors)


def head_and_tail(text: str, count: int) -> str:
    """Return a long text's first and last `count` characters, and a short one whole."""
    if len(text) <= 2 * count:
        return text
    return f"{text[:count]}\n{text[-count:]}"
