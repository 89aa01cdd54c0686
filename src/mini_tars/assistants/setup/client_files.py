"""A client's JSON or TOML file, read so that it can be written back with nothing lost."""

import codecs
import difflib
import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import accumulate
from operator import getitem
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from mini_tars.assistants.setup import json_text
from mini_tars.common import files
from mini_tars.common.paths import expand
from mini_tars.errors import DomainError
from mini_tars.messages import phrases, refused, say

Table = MutableMapping[str, Any]

_OUR_MARK = "set by mini-tars"


class ClientFile:
    """A client's settings file.

    Change `content`, which is empty for a missing or blank file, then call `save`.
    """

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        self.path, self._data = path, data
        try:
            self._text = (data or b"").decode("utf-8-sig")
            self.content = self._parse()
            if not isinstance(self.content, MutableMapping):
                raise phrases.WRONG_SHAPE(file=path, key="{}")
        except (ValueError, RecursionError, TOMLKitError) as error:
            is_another_encoding = isinstance(error, UnicodeError) or b"\0" in (data or b"")
            raise refused(
                "client_error",
                "{file} has a fault ({reason}), so this client's files were not changed. Mend it, "
                "or edit it by hand.",
                file=path,
                reason=say("it is saved as UTF-16 or Windows-1252, and must be saved as UTF-8")
                if is_another_encoding
                else error,
            ) from None

    @staticmethod
    def read(path: Path) -> "ClientFile":
        with _reaching(path):
            try:
                return ClientFile(path, path.read_bytes())
            except FileNotFoundError:
                return ClientFile(path)

    def _parse(self) -> Any:
        return (
            tomlkit.parse(self._text)
            if self.path.suffix == ".toml"
            else json_text.loads(self._text)
        )

    def value(self, *keys: str) -> Any:
        """Return the plain value under these keys, one for each level, or None."""
        value = _plain(self.content)
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def append(self, *keys: str, item: object) -> None:
        """Add an item to the list under these keys, making the list if it is missing."""
        table, key = self.table(*keys[:-1]), keys[-1]
        if key not in table:
            table[key] = [item]
        elif isinstance(table[key], list):
            table[key].append(item)
        else:
            raise phrases.WRONG_SHAPE(file=self.path, key=key)

    def add_table(self, *keys: str, values: Mapping[str, Any]) -> None:
        """Add a table under these keys.

        In TOML it goes at the end, where it can swallow no key that follows.
        """
        if self.path.suffix != ".toml" or self._is_inline(keys[:-1]):
            self.table(*keys[:-1])[keys[-1]] = values
            return
        nested = reduce(lambda inner, key: {key: inner}, reversed(keys), values)
        self.content = tomlkit.parse(
            f"{tomlkit.dumps(self.content).rstrip()}\n\n{tomlkit.dumps(nested)}".lstrip()
        )

    def _is_inline(self, keys: Sequence[str]) -> bool:
        """Tell whether a table on the way to these keys is written in braces, and so closed to
        later additions.
        """
        tables = accumulate(keys, lambda table, key: table.get(key, {}), initial=self.content)
        return any(isinstance(table, InlineTable) for table in tables)

    def remove(self, *keys: str | int) -> None:
        """Remove the value under these keys, one for each level."""
        parent = reduce(getitem, keys[:-1], self.content)
        del parent[keys[-1]]

    def set_default(self, key: str, value: Any) -> None:
        """Set a top-level key of a TOML file unless the user has, with a comment by which
        `drop_default` knows it.
        """
        if key not in self.content:
            self.content[key] = tomlkit.item(value).comment(_OUR_MARK)

    def drop_default(self, key: str, value: object) -> None:
        if self.value(key) == value and _OUR_MARK in self.content[key].trivia.comment:
            del self.content[key]

    def drop_if_empty(self, *keys: str) -> None:
        """Remove a table or a list that we have emptied, unless the file had it so before our first
        change.
        """
        if self.value(*keys) in ({}, []) and self._first_version().value(*keys) not in ({}, []):
            self.remove(*keys)

    def drop_if_new(self, key: str) -> None:
        """Remove a top-level key that the file did not have before our first change."""
        first = self._first_version()
        if key in self.content and first.exists and key not in first.content:
            self.remove(key)

    def _first_version(self) -> "ClientFile":
        """Return the file as it was before our first change, or as missing if that cannot be told."""
        try:
            return ClientFile(self.path, self._copy(1).read_bytes())
        except (OSError, DomainError):
            return ClientFile(self.path)

    def table(self, *keys: str) -> Table:
        """Return the table under these keys, making those that are missing."""
        table: Table = self.content
        for key in keys:
            if key not in table:
                has_headers = self.path.suffix == ".toml" and not isinstance(table, InlineTable)
                table[key] = tomlkit.table(is_super_table=True) if has_headers else {}
            table = table[key]
            if not isinstance(table, MutableMapping):
                raise phrases.WRONG_SHAPE(file=self.path, key=key)
        return table

    @property
    def exists(self) -> bool:
        return self._data is not None

    @property
    def says_nothing(self) -> bool:
        """Whether it has no comment, and no setting but its format's version."""
        values = [value for key, value in self.value().items() if key != "version"]
        return all(value in ({}, []) for value in values) and not re.search(
            r"#|//|/\*", self.as_text()
        )

    @property
    def is_changed(self) -> bool:
        return bool(_plain(self.content) != _plain(self._parse()))

    def as_text(self) -> str:
        if self.path.suffix == ".toml":
            text = _with_comments(tomlkit.dumps(self.content), self._text)
            # a table that was taken out leaves a blank line
            return re.sub(r"(\r?\n)\s*\Z", r"\1", text)
        return json_text.updated(self._text, self.content)

    def as_bytes(self) -> bytes:
        """Return the content as bytes, with the line endings and the byte-order mark that the file
        had.
        """
        text = re.sub(r"\r?\n", "\r\n", self.as_text()) if "\r\n" in self._text else self.as_text()
        return text.encode(
            "utf-8-sig" if (self._data or b"").startswith(codecs.BOM_UTF8) else "utf-8"
        )

    def stage(self, temporary: Path) -> None:
        """Write the new content beside the real file, with its permissions."""
        target = expand(self.path)
        if self._data is not None and not os.access(target, os.W_OK):
            raise refused(
                "client_error",
                "{file} is read-only. This client's files were not changed. Make it writable, or "
                "edit it by hand.",
                file=self.path,
            )
        # Beside a dotted key, tomlkit can write a table where it swallows the keys that follow.
        if _plain(ClientFile(self.path, self.as_bytes()).content) != _plain(self.content):
            raise phrases.WRONG_SHAPE(file=self.path, key=", ".join(self.content))
        target.parent.mkdir(parents=True, exist_ok=True)
        files.create(temporary, self.as_bytes())
        if self._data is not None:
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))

    def keep_copy(self) -> Path | None:
        """Copy the file as it was read, if it existed, under a name that no earlier copy has, and
        return that path.
        """
        if self._data is None:
            return None
        copy = files.free_name(self._copy)
        files.create(copy, self._data)
        return copy

    def _copy(self, number: int) -> Path:
        return self.path.with_name(f"{self.path.name}.mini-tars-{number}.bak")


class OpenFiles:
    """The files that one change reads, each once."""

    def __init__(self, read: Callable[[Path], ClientFile] = ClientFile.read) -> None:
        self._read = read
        self.by_path: dict[Path, ClientFile] = {}

    def __call__(self, path: Path) -> ClientFile:
        if path not in self.by_path:
            self.by_path[path] = self._read(path)
        return self.by_path[path]


def delete(file: ClientFile) -> None:
    with _reaching(file.path):
        file.path.unlink()


def save(changed: Sequence[ClientFile]) -> dict[Path, Path | None]:
    """Write the files, and return each one's backup copy.

    No file is replaced until all are ready; links stay links.
    """
    staged = {file: files.temporary_beside(expand(file.path)) for file in changed}
    copies = {}
    try:
        for file, temporary in staged.items():
            with _reaching(file.path):
                file.stage(temporary)
        for file in changed:
            with _reaching(file.path):
                copies[file.path] = file.keep_copy()
        for file, temporary in staged.items():
            with _reaching(file.path):
                files.publish(temporary, expand(file.path))
    finally:
        for temporary in filter(os.path.exists, staged.values()):
            temporary.unlink()
    return copies


@contextmanager
def _reaching(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise phrases.OUT_OF_REACH(file=path, reason=error.strerror) from None


def _plain(content: Any) -> Any:
    """Return TOML content as plain dicts, since tomlkit's own tables do not compare reliably once
    they are edited.
    """
    return content.unwrap() if isinstance(content, tomlkit.TOMLDocument) else content


def _with_comments(text: str, original: str) -> str:
    """Put back the comment lines that an edit lost.

    To tomlkit, those above a table belong to the table before.
    """
    old, new = original.splitlines(keepends=True), text.splitlines(keepends=True)
    lines = []
    for _, start, end, new_start, new_end in difflib.SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        lost = [
            line
            for line in old[start:end]
            if line.lstrip().startswith("#") and old.count(line) > new.count(line)
        ]
        lines += new[new_start:new_end] + (lost if old[start:end] != new[new_start:new_end] else [])
    return "".join(lines)
