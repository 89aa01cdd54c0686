"""A client's JSON or TOML file, read so that it can be written back with nothing lost."""

import codecs
import difflib
import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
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
_EMPTY: tuple[object, ...] = ({}, [])


class ClientFile:
    """A client's settings file.

    Change `content`, which is empty for a missing or blank file, then call `save`.
    """

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        self.path = path
        self._data = data
        self._is_toml = path.suffix == ".toml"
        try:
            self._text = (data or b"").decode("utf-8-sig")
            self.content = self._parse()
        except (ValueError, RecursionError, TOMLKitError) as error:
            raise self._refusal_of(error) from None
        if not isinstance(self.content, MutableMapping):
            raise phrases.WRONG_SHAPE(file=path, key="{}")

    @staticmethod
    def read(path: Path) -> "ClientFile":
        with _reaching(path):
            try:
                return ClientFile(path, path.read_bytes())
            except FileNotFoundError:
                return ClientFile(path)

    def _parse(self) -> Any:
        if self._is_toml:
            return tomlkit.parse(self._text)
        return json_text.loads(self._text)

    def _refusal_of(self, error: Exception) -> DomainError:
        reason = str(error)
        is_another_encoding = isinstance(error, UnicodeError) or b"\0" in (self._data or b"")
        if is_another_encoding:
            reason = say("it is saved as UTF-16 or Windows-1252, and must be saved as UTF-8")
        return refused(
            "client_error",
            "{file} has a fault ({reason}), so this client's files were not changed. "
            "Mend it, or edit it by hand.",
            file=self.path,
            reason=reason,
        )

    def value(self, *keys: str) -> Any:
        """Return the plain value under these keys, one for each level, or None."""
        value = _plain(self.content)
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def append(self, *keys: str, item: object) -> None:
        """Add an item to the list under these keys, making the list if it is missing."""
        *outer_keys, key = keys
        table = self.table(*outer_keys)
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
        *outer_keys, last_key = keys
        if not self._is_toml or self._is_inline(outer_keys):
            self.table(*outer_keys)[last_key] = values
            return
        nested = values
        for key in reversed(keys):
            nested = {key: nested}
        before = tomlkit.dumps(self.content).rstrip()
        text = f"{before}\n\n{tomlkit.dumps(nested)}"
        self.content = tomlkit.parse(text.lstrip())

    def _is_inline(self, keys: Sequence[str]) -> bool:
        """Tell whether a table on the way to these keys is in braces, and so takes no additions."""
        table = self.content
        for key in keys:
            table = table.get(key, {})
            if isinstance(table, InlineTable):
                return True
        return False

    def remove(self, *keys: str | int) -> None:
        """Remove the value under these keys, one for each level."""
        parent = self.content
        for key in keys[:-1]:
            parent = parent[key]
        del parent[keys[-1]]

    def set_default(self, key: str, value: Any) -> None:
        """Set a top-level key of a TOML file, with a comment that marks it, unless the user has."""
        if key not in self.content:
            self.content[key] = tomlkit.item(value).comment(_OUR_MARK)

    def drop_default(self, key: str, value: object) -> None:
        """Remove a key that is still as `set_default` left it."""
        if self.value(key) == value and _OUR_MARK in self.content[key].trivia.comment:
            del self.content[key]

    def drop_if_empty(self, *keys: str) -> None:
        """Remove an empty table or list, unless the file had it so before our first change."""
        if self.value(*keys) in _EMPTY and self._first_version().value(*keys) not in _EMPTY:
            self.remove(*keys)

    def drop_if_new(self, key: str) -> None:
        """Remove a top-level key that the file did not have before our first change."""
        first = self._first_version()
        if key in self.content and first.exists and key not in first.content:
            self.remove(key)

    def _first_version(self) -> "ClientFile":
        """Return the file as it was before our first change, or as missing if that is not known."""
        try:
            return ClientFile(self.path, self._path_of_copy(1).read_bytes())
        except (OSError, DomainError):
            return ClientFile(self.path)

    def table(self, *keys: str) -> Table:
        """Return the table under these keys, making those that are missing."""
        table: Table = self.content
        for key in keys:
            if key not in table:
                has_headers = self._is_toml and not isinstance(table, InlineTable)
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
        if any(value not in _EMPTY for value in values):
            return False
        has_a_comment = re.search(r"#|//|/\*", self.as_text())
        return not has_a_comment

    @property
    def is_changed(self) -> bool:
        return bool(_plain(self.content) != _plain(self._parse()))

    def as_text(self) -> str:
        """Return the content as text, with the comments and the layout that the file had."""
        if not self._is_toml:
            return json_text.updated(self._text, self.content)
        text = _with_comments(tomlkit.dumps(self.content), self._text)
        return re.sub(r"(\r?\n)\s*\Z", r"\1", text)  # a table that was taken out leaves a gap

    def as_bytes(self) -> bytes:
        """Return the content as bytes, with the file's own line endings and byte-order mark."""
        text = self.as_text()
        if "\r\n" in self._text:
            text = re.sub(r"\r?\n", "\r\n", text)
        had_mark = (self._data or b"").startswith(codecs.BOM_UTF8)
        return text.encode("utf-8-sig" if had_mark else "utf-8")

    def stage(self, temporary: Path) -> None:
        """Write the new content beside the real file, with its permissions."""
        target = expand(self.path)
        if self.exists and not os.access(target, os.W_OK):
            raise refused(
                "client_error",
                "{file} is read-only. This client's files were not changed. "
                "Make it writable, or edit it by hand.",
                file=self.path,
            )
        data = self.as_bytes()
        # Beside a dotted key, tomlkit can write a table where it swallows the keys that follow.
        read_back = ClientFile(self.path, data)
        if read_back.value() != self.value():
            raise phrases.WRONG_SHAPE(file=self.path, key=", ".join(self.content))
        target.parent.mkdir(parents=True, exist_ok=True)
        files.create(temporary, data)
        if self.exists:
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))

    def keep_copy(self) -> Path | None:
        """Copy the file as it was read, if it existed, to a new name, and return that path."""
        if self._data is None:
            return None
        copy = files.free_name(self._path_of_copy)
        files.create(copy, self._data)
        return copy

    def _path_of_copy(self, number: int) -> Path:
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
        for temporary in staged.values():
            if os.path.exists(temporary):
                temporary.unlink()
    return copies


@contextmanager
def _reaching(path: Path) -> Iterator[None]:
    """Turn a failure of the system inside the block into a refusal that names the file."""
    try:
        yield
    except OSError as error:
        raise phrases.OUT_OF_REACH(file=path, reason=error.strerror) from None


def _plain(content: Any) -> Any:
    """Return TOML content as plain dicts, as tomlkit's edited tables do not compare reliably."""
    return content.unwrap() if isinstance(content, tomlkit.TOMLDocument) else content


def _with_comments(text: str, original: str) -> str:
    """Put back the comment lines that an edit lost.

    To tomlkit, those above a table belong to the table before.
    """
    old = original.splitlines(keepends=True)
    new = text.splitlines(keepends=True)

    def is_a_lost_comment(line: str) -> bool:
        return line.lstrip().startswith("#") and old.count(line) > new.count(line)

    lines = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_part = old[old_start:old_end]
        new_part = new[new_start:new_end]
        lines += new_part
        if old_part != new_part:
            lines += [line for line in old_part if is_a_lost_comment(line)]
    return "".join(lines)
