"""A client's JSON or TOML file, read so that it can be written back with nothing lost."""

import codecs
import json
import os
import re
import stat
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mini_tars.common import files
from mini_tars.common.paths import expand
from mini_tars.messages import assistants as say

Table = MutableMapping[str, Any]


class ClientFile:
    """A client's settings file. Change `content`, which is empty for a missing or blank file, then call `save`."""

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        self.path, self._data = path, data
        try:
            self._text = (data or b"").decode("utf-8-sig")
            self.content = self._parse()
            if not isinstance(self.content, MutableMapping):
                raise say.WRONG_SHAPE(file=path, key="{}")
            self.as_bytes()
        except (ValueError, RecursionError, ArithmeticError, TOMLKitError) as error:
            raise say.NOT_PLAIN(file=path, reason=error) from None

    @staticmethod
    def read(path: Path) -> "ClientFile":
        with _reaching(path):
            try:
                return ClientFile(path, path.read_bytes())
            except FileNotFoundError:
                return ClientFile(path)

    def _parse(self) -> Any:
        if self.path.suffix == ".toml":
            return tomlkit.parse(self._text)
        text = self._text if self._text.strip() else "{}"
        return json.loads(text, object_pairs_hook=_without_repeats, parse_float=_exact, parse_constant=_exact)

    def table(self, key: str) -> Table:
        """Return the top-level table under `key`, making it if it is missing."""
        if key not in self.content:
            self.content[key] = tomlkit.table(is_super_table=True) if self.path.suffix == ".toml" else {}
        if not isinstance(table := self.content[key], MutableMapping):
            raise say.WRONG_SHAPE(file=self.path, key=key)
        return table

    @property
    def is_changed(self) -> bool:
        return bool(_plain(self.content) != _plain(self._parse()))

    def as_text(self) -> str:
        if self.path.suffix == ".toml":
            return tomlkit.dumps(self.content)
        indented = re.search(r'(?m)^[ \t]+(?=")', self._text)
        return json.dumps(self.content, ensure_ascii=False, indent=indented[0] if indented else 2) + "\n"

    def as_bytes(self) -> bytes:
        """Return the content as bytes, with the line endings and the byte-order mark that the file had."""
        text = re.sub(r"\r?\n", "\r\n", self.as_text()) if "\r\n" in self._text else self.as_text()
        return text.encode("utf-8-sig" if (self._data or b"").startswith(codecs.BOM_UTF8) else "utf-8")

    def stage(self, temporary: Path) -> None:
        """Write the new content beside the real file, with its permissions."""
        target = expand(self.path)
        if self._data is not None and not os.access(target, os.W_OK):
            raise say.READ_ONLY(file=self.path)
        # Beside a dotted key, tomlkit can write a table where it swallows the keys that follow.
        if _plain(ClientFile(self.path, self.as_bytes()).content) != _plain(self.content):
            raise say.WRONG_SHAPE(file=self.path, key=", ".join(self.content))
        target.parent.mkdir(parents=True, exist_ok=True)
        files.create(temporary, self.as_bytes())
        if self._data is not None:
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))

    def keep_copy(self) -> Path | None:
        """Copy the file as it was read, if it existed, under a name that no earlier copy has, and return that path."""
        if self._data is None:
            return None
        copy = files.free_name(lambda number: self.path.with_name(f"{self.path.name}.mini-tars-{number}.bak"))
        files.create(copy, self._data)
        return copy


def save(changed: Sequence[ClientFile]) -> dict[Path, Path | None]:
    """Write the files, and return each one's backup copy. No file is replaced until all are ready; links stay links."""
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
        raise say.OUT_OF_REACH(file=path, reason=error.strerror) from None


def _plain(content: Any) -> Any:
    """Return TOML content as plain dicts, since tomlkit's own tables do not compare reliably once they are edited."""
    return content.unwrap() if isinstance(content, tomlkit.TOMLDocument) else content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(say.REPEATED_KEY(key=key))
        table[key] = value
    return table


def _exact(text: str) -> float:
    if Decimal(repr(number := float(text))) != Decimal(text):
        raise ValueError(say.INEXACT_NUMBER(number=text))
    return number
