"""Bytes to text and JSON, however an editor or a shell saved them."""

import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from mini_tars.common.text import decode
from mini_tars.messages import refusals

MAX_IMPORT_BYTES = 512 * 2**20  # of an export
MAX_OTHER_BYTES = 64 * 2**20  # of another program's memory, which is read whole
SQLITE_HEADER = b"SQLite format 3\0"


def read_limited(file: BinaryIO, limit: int = MAX_OTHER_BYTES) -> bytes:
    """A file that is too large is refused by its size, a pipe as soon as it passes the limit."""
    if file.seekable():
        start = file.tell()
        refuse_past(limit, file.seek(0, 2) - start)
        file.seek(start)
    data = io.BytesIO()
    while block := file.read(2**20):
        data.write(block)
        refuse_past(limit, data.tell())
    return data.getvalue()


def refuse_past(limit: int, size: int) -> None:
    if size > limit:
        raise refusals.FILE_TOO_LARGE(megabytes=limit // 2**20)


def text_of(data: bytes) -> str:
    try:
        return decode(data)
    except UnicodeError:
        raise refusals.FILE_ENCODING() from None


def parse_json(source: str | bytes) -> Any:
    if not source.strip():
        raise refusals.FILE_EMPTY()
    with json_refusals():
        return json.loads(source, **_STRICT)


@contextmanager
def json_refusals() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise refusals.FILE_JSON(line=error.lineno, column=error.colno) from None
    except UnicodeError:
        raise refusals.FILE_ENCODING() from None
    except ValueError:
        raise refusals.FILE_NUMBER() from None
    except RecursionError:
        raise refusals.NOT_AN_EXPORT() from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


def without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A lost `},{` joins two facts into valid JSON, and the first would vanish."""
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        repeated = next(key for key, first in zip(keys, [*record, None], strict=False) if key != first)
        raise refusals.FILE_REPEATED_KEY(key=repeated[:40])
    return record


_STRICT: dict[str, Any] = {
    "object_pairs_hook": without_repeated_keys,
    "parse_constant": _finite,
    "parse_float": _finite,
}
DECODER = json.JSONDecoder(**_STRICT)
