"""Reading a file to import: within its size limit, as Unicode text or strict JSON.

A large export is streamed.
"""

import io
import json
import math
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, BinaryIO, Generic, TypeVar

from mini_tars.common.text import decode
from mini_tars.messages import Refusal, phrases, refused

MAX_IMPORT_BYTES = 512 * 2**20  # of an export
MAX_OTHER_BYTES = 64 * 2**20  # of another program's memory, which is read whole
SQLITE_HEADER = b"SQLite format 3\0"
_PIECE = 2**16  # characters of a long line that are parsed at a time
_BLOCK_BYTES = 2**20

_Item = TypeVar("_Item")
_Event = tuple[str, str, Any]  # the path to a value, what the parser met there, and the value

_FILE_JSON = Refusal(
    "invalid_export_file",
    "The JSON is broken or cut short at line {line}, column {column}. Mend it there, or export "
    "again.",
)
_FILE_NUMBER = Refusal(
    "invalid_export_file",
    "The file holds NaN, Infinity or a number too large for JSON. Replace it with null.",
)
_FILE_REPEATED_KEY = Refusal(
    "invalid_export_file", "One record has `{key}` twice. Remove one, or separate the two records."
)


def read_limited(file: BinaryIO, limit: int = MAX_OTHER_BYTES) -> bytes:
    """Read all of a file.

    One that is too large is refused by its size, and a pipe as soon as it passes the limit.
    """
    if file.seekable():
        start = file.tell()
        end = file.seek(0, io.SEEK_END)
        refuse_past(limit, end - start)
        file.seek(start)
    data = io.BytesIO()
    while block := file.read(_BLOCK_BYTES):
        data.write(block)
        refuse_past(limit, data.tell())
    return data.getvalue()


def refuse_past(limit: int, size: int) -> None:
    if size > limit:
        raise refused(
            "invalid_export_file",
            "The file is larger than the limit of {megabytes} MiB. Check that it is the right one.",
            megabytes=limit // 2**20,
        )


def text_of(data: bytes) -> str:
    try:
        return decode(data)
    except UnicodeError:
        raise phrases.FILE_ENCODING() from None


def parse_json(source: str | bytes) -> Any:
    """Parse JSON strictly: a repeated key, or a number that is not finite, is refused."""
    if not source.strip():
        raise refused("invalid_export_file", "The file is empty. Export it again.")
    try:
        return json.loads(
            source, object_pairs_hook=_without_repeats, parse_constant=_finite, parse_float=_finite
        )
    except json.JSONDecodeError as error:
        raise _FILE_JSON(line=error.lineno, column=error.colno) from None
    except UnicodeError:
        raise phrases.FILE_ENCODING() from None
    except ValueError:
        raise _FILE_NUMBER() from None
    except RecursionError:
        raise phrases.NOT_AN_EXPORT() from None


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError
    return number


class _Record(dict[str, Any]):
    """A JSON object that refuses a repeated key.

    A lost `},{` joins two facts, and the first would vanish.
    """

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self:
            raise _FILE_REPEATED_KEY(key=key[:40])
        super().__setitem__(key, value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise _FILE_REPEATED_KEY(key=repeated[:40])
    return record


def parse_export(data: bytes) -> Any:
    """Parse what may be an export.

    Whole, it takes eight times its size in memory, so a large one is streamed. Its `facts` are then
    a `Stream`.
    """
    if len(data) <= MAX_OTHER_BYTES:
        return parse_json(text_of(data))
    import ijson  # here, because few exports are this large

    def items(prefix: str, events: Iterator[_Event]) -> Iterator[Any]:
        return ijson.items(events, prefix, map_type=_Record)  # type: ignore[no-any-return]

    outside_facts = (event for event in _events(data) if not event[0].startswith("facts.item"))
    [document] = items("", outside_facts)
    if isinstance(document, dict) and document.get("facts") == []:
        return document | {"facts": Stream(lambda: items("facts.item", _events(data)))}
    return document


class Stream(Generic[_Item]):
    """Items that are read anew for each pass over them, so that they are never all in memory."""

    def __init__(self, read: Callable[[], Iterator[_Item]], count: int = 0) -> None:
        self._read = read
        self._count = count

    def __iter__(self) -> Iterator[_Item]:
        return self._read()

    def __len__(self) -> int:
        return self._count


def _events(data: bytes) -> Iterator[_Event]:
    """Yield the parser's events. It is fed UTF-8 a line at a time, so that a fault has a place."""
    import ijson

    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data))
    line = 1
    column = 0
    parsed = ijson.sendable_list()
    parser = ijson.parse_coro(parsed)
    try:
        while piece := text.readline(_PIECE):
            parser.send(piece.encode())
            for path, kind, value in parsed:
                if type(value) is Decimal:
                    value = _finite(str(value))
                yield path, kind, value
            parsed.clear()
            if piece.endswith("\n"):
                line += 1
                column = 0
            else:
                column += len(piece)
        parser.close()
    except ijson.JSONError:
        raise _FILE_JSON(line=line, column=column + 1) from None
    except UnicodeError:
        raise phrases.FILE_ENCODING() from None
    except ValueError:
        raise _FILE_NUMBER() from None
