"""A large JSON object, read a member at a time. Parsed whole, an export takes eight times its size in memory."""

import io
import json
import marshal
import re
from collections.abc import Iterator
from typing import Any

from mini_tars.messages import refusals
from mini_tars.transfer import input_files

_CHUNK = 2**20  # characters
_LARGEST_VALUE = 64 * _CHUNK
_LONGEST_NUMBER = 1_000
_SPACE = re.compile(r"[ \t\r\n]*")


class Packed(list[bytes]):
    """The items of a JSON array, each as `marshal` writes it."""


def parse(data: bytes, *, packing: str) -> Any:
    """As `reading.parse_json`, but the array under the key `packing` comes back `Packed`."""
    with input_files.json_refusals():
        window = _Window(data)
        if not window.peek():
            raise refusals.FILE_EMPTY()
        document = _object(window, packing) if window.peek() == "{" else window.value()
        if window.peek():
            raise window.broken()
        return document


def _object(window: "_Window", packing: str) -> dict[str, Any]:
    pairs = []
    for _ in window.items("{", "}"):
        if window.peek() != '"':
            raise window.broken()
        key = window.value()
        window.expect(":")
        if key == packing and window.peek() == "[":
            pairs.append((key, Packed(marshal.dumps(window.value()) for _ in window.items("[", "]"))))
        else:
            pairs.append((key, window.value()))
    return input_files.without_repeated_keys(pairs)


class _Window:
    def __init__(self, data: bytes) -> None:
        self._source = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), newline="")
        self._text, self._at = "", 0
        self._lines_passed = self._columns_passed = 0

    def _widen(self) -> bool:
        if not (more := self._source.read(max(_CHUNK, len(self._text) - self._at))):
            return False
        passed = self._text[: self._at]
        self._lines_passed += passed.count("\n")
        self._columns_passed = len(passed) - passed.rfind("\n") - 1 + self._columns_passed * ("\n" not in passed)
        self._text, self._at = self._text[self._at :] + more, 0
        return True

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            spaces = _SPACE.match(self._text, self._at)
            self._at = spaces.end() if spaces else self._at
            if self._at < len(self._text) or not self._widen():
                return self._text[self._at : self._at + 1]

    def expect(self, character: str) -> None:
        if self.peek() != character:
            raise self.broken()
        self._at += 1

    def items(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each item, which the caller reads."""
        self.expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._at += 1
                yield
        self.expect(closing)

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = input_files.DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if len(self._text) - self._at > _LARGEST_VALUE or not self._widen():
                    raise self.broken(error.pos) from None
            else:
                if end + _LONGEST_NUMBER < len(self._text) or not self._widen():  # or a number may go on
                    self._at = end
                    return value

    def broken(self, at: int | None = None) -> Exception:
        before = self._text[: self._at if at is None else at]
        column = len(before) - before.rfind("\n") + self._columns_passed * ("\n" not in before)
        return refusals.FILE_JSON(line=self._lines_passed + before.count("\n") + 1, column=column)
