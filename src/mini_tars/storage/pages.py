"""A reader of the records in a damaged SQLite file's pages, for when SQLite gives up: sqlite.org/fileformat2.html."""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_HEADER = b"SQLite format 3\0"
_HEADER_BYTES = 100
_SIZES = (4096, 512, 1024, 2048, 8192, 16384, 32768, 65536)  # the usual one first
_INDEX_INTERIOR, _TABLE_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = _KINDS = (2, 5, 10, 13)
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_UNREADABLE = (ValueError, IndexError, struct.error)


class Record(NamedTuple):
    rowid: int | None  # None in an index, and in a table without rowids
    values: list[Any]  # empty if they could not be read


class Tree(NamedTuple):
    """The readable pages of one table or index, and whether they are all of it."""

    pages: set[int]
    is_whole: bool


class _Node(NamedTuple):
    kind: int
    cells: tuple[int, ...]  # where each starts
    children: list[int]


class Pages:
    """A database file's bytes, read as pages numbered from 1. Choose pages by `tree` or `in_use`, then read `records`.

    No content makes a method fail: what cannot be read is left out.
    """

    def __init__(self, data: bytes) -> None:
        self._data = data
        stated = int.from_bytes(data[16:18])
        stated = 65536 if stated == 1 else stated
        has_header = data.startswith(_HEADER) and stated in _SIZES and len(data) >= _HEADER_BYTES
        self._size = stated if has_header else _likeliest_size(data)
        self._numbers = range(1, -(-len(data) // self._size) + 1)
        self._nodes: dict[int, _Node] = {}
        for number in self._numbers:
            with suppress(*_UNREADABLE):
                self._nodes[number] = _node(self._page(number), _HEADER_BYTES if number == 1 else 0)
        # Apple's SQLite reserves the end of each page. With the header lost, that is what every page leaves blank.
        blank_ends = (len(page) - len(page.rstrip(b"\0")) for page in map(self._page, self._nodes))
        self._usable = self._size - (data[20] if has_header else min(blank_ends, default=0))

    def tree(self, root: int) -> Tree:
        found, is_whole, waiting = set(), True, [root]
        while waiting:
            number = waiting.pop()
            if number in found or number not in self._nodes:
                is_whole = False
            else:
                found.add(number)
                waiting += self._nodes[number].children
        return Tree(found, is_whole)

    def in_use(self) -> set[int]:
        """Return the pages of tables and indexes, apart from freed ones, which may still hold deleted rows.

        The lists of freed pages are known by their looks, since the header that leads to them may be lost.
        """
        others = (number for number in self._numbers if number not in self._nodes)
        return self._nodes.keys() - {freed for number in others for freed in self._listed_as_free(number)}

    def records(self, numbers: Iterable[int]) -> Iterator[Record]:
        for number in sorted(numbers):
            page, node = self._page(number), self._nodes[number]
            for start in node.cells if node.kind != _TABLE_INTERIOR else ():
                with suppress(*_UNREADABLE):
                    yield self._record(page, node.kind, start)

    def _page(self, number: int) -> bytes:
        return self._data[(number - 1) * self._size : number * self._size] if number in self._numbers else b""

    def _listed_as_free(self, number: int) -> tuple[int, ...]:
        page = self._page(number)
        with suppress(*_UNREADABLE):
            listed = struct.unpack_from(f">{int.from_bytes(page[4:8])}I", page, 8)
            if all(1 < each < 2**24 for each in listed):  # text, read as numbers, is far above this
                return listed
        return ()

    def _record(self, page: bytes, kind: int, start: int) -> Record:
        length, at = _varint(page, start + 4 if kind == _INDEX_INTERIOR else start)
        rowid = None
        if kind == _TABLE_LEAF:
            rowid, at = _varint(page, at)
        try:
            return Record(rowid, _values(self._payload(page, at, length, kind)))
        except _UNREADABLE:
            return Record(rowid, [])

    def _payload(self, page: bytes, at: int, length: int, kind: int) -> bytes:
        """Return a record's bytes, following the chain of overflow pages for what does not fit in its own page."""
        most = self._usable - 35 if kind == _TABLE_LEAF else (self._usable - 12) * 64 // 255 - 23
        if length <= most:
            return _exactly(page, at, length)
        least = (self._usable - 12) * 32 // 255 - 23
        here = least + (length - least) % (self._usable - 4)
        here = here if here <= most else least
        payload = bytearray(_exactly(page, at, here))
        following, visited = int.from_bytes(_exactly(page, at + here, 4)), set()
        while len(payload) < length:
            page = self._page(following)
            if following in visited or not any(page):
                raise ValueError
            visited.add(following)
            payload += _exactly(page, 4, min(length - len(payload), self._usable - 4))
            following = int.from_bytes(page[:4])
        return bytes(payload)


def _likeliest_size(data: bytes) -> int:
    """Guess the page size: the one at which most pages are filled up to their end, as SQLite fills them."""

    def fitting(size: int) -> int:
        count = 0
        for start in range(size, min(len(data), 2**22), size):
            with suppress(*_UNREADABLE):
                cells = _node(data[start : start + size], 0).cells
                count += size // 2 <= max(cells) < size
        return count

    return max(_SIZES, key=fitting)


def _node(page: bytes, start: int) -> _Node:
    kind, _, count = struct.unpack_from(">BHH", page, start)
    if kind not in _KINDS:
        raise ValueError
    if kind in (_INDEX_LEAF, _TABLE_LEAF):
        return _Node(kind, struct.unpack_from(f">{count}H", page, start + 8), [])
    last, *cells = struct.unpack_from(f">I{count}H", page, start + 8)
    return _Node(kind, tuple(cells), [*(int.from_bytes(page[at : at + 4]) for at in cells), last])


def _values(payload: bytes) -> list[Any]:
    end_of_header, at = _varint(payload, 0)
    values, position = [], end_of_header
    while at < end_of_header:
        code, at = _varint(payload, at)
        width = (code - 12) // 2 if code >= 12 else 8 if code == 7 else _INTEGER_BYTES.get(code, 0)
        values.append(_value(code, _exactly(payload, position, width)))
        position += width
    if position != len(payload):
        raise ValueError
    return values


def _value(code: int, data: bytes) -> object:
    if code in _INTEGER_BYTES:
        return int.from_bytes(data, signed=True)
    if code < 12:
        return _CONSTANTS.get(code)  # no column holds a real number
    # One mark for a broken character, however many bytes it had, so that a text keeps its length.
    return re.sub("[\udc80-\udcff]+", "\ufffd", data.decode("utf-8", "surrogateescape"))


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """Return the variable-length integer at `start`, and where it ends."""
    number = 0
    for at in range(start, start + 8):
        number = number << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return number, at + 1
    return number << 8 | data[start + 8], start + 9


def _exactly(data: bytes, start: int, length: int) -> bytes:
    if start + length > len(data):
        raise ValueError
    return data[start : start + length]
