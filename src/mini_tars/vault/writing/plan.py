"""A change to a vault, worked out in full before anything is written."""

import difflib
import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from mini_tars.common.text import escape, nfc
from mini_tars.messages import Message, vault, vault_applying, vault_writing
from mini_tars.vault.display import shown_lines
from mini_tars.vault.reading import disk
from mini_tars.vault.writing import paths

MAX_DIFF = 20_000  # characters


@dataclass
class File:
    origin: str  # where it is now
    before: bytes | None  # None: it does not exist
    text: str | None  # what it should hold; None: it should not exist
    encoding: disk.Encoding = disk.UTF8
    optional: bool = False  # failing to write it is only a warning

    @property
    def after(self) -> bytes | None:
        return None if self.text is None else self.encoding.encode(self.text)


@dataclass
class Plan:
    root: Path
    path: str = ""  # the note that the call is about
    shown_as: str = ""  # in the headline, in place of `path`
    headline: Message = vault_writing.EDITED
    subject: str = ""
    details: dict[Message, list[str]] = field(default_factory=dict)  # the files that the answer lists
    reason: str = ""
    warnings: list[str] = field(default_factory=list)
    files: dict[str, File] = field(default_factory=dict)  # by the path that each will have
    commit_if_unchanged: bool = False  # `path`, so that repeating the call repeats a commit that failed
    may_plan_again: bool = True  # if `path` changes meanwhile; False if that would discard text the caller never saw
    undo: Callable[[str | None], str] | None = None  # from the commit's id, the command that takes the change back

    def read(self, path: str) -> str | None:
        """The file's text as planned so far, or None if there is none. Raises `invalid_path`."""
        if path not in self.files:
            try:
                data = disk.read(self.root / path)
                self.files[path] = File(path, data, *disk.decode(data))
            except FileNotFoundError:
                self.files[path] = File(path, None, None)
            except disk.Unreadable as error:
                raise vault.PATH_UNREADABLE(path=path, reason=error.args[0]()) from error
            except OSError as error:
                raise vault.PATH_UNREADABLE(path=path, reason=error.strerror) from error
        return self.files[path].text

    def locate(self, path: str) -> str:
        return paths.located(self.root, path)

    def write(
        self, path: str, text: str | None, *, optional: bool = False, encoding: disk.Encoding | None = None
    ) -> bool:
        """Returns whether that changes anything. The file keeps its encoding unless one is given."""
        self.read(path)
        file = self.files[path]
        encoding = encoding or file.encoding
        if (file.text, file.encoding) == (text, encoding):
            return False
        if file.before is not None and not _writable(self.root / file.origin):
            raise vault_applying.PATH_READ_ONLY(path=file.origin)
        if text and len(encoding.encode(text)) > disk.MAX_NOTE_BYTES:
            raise vault_applying.NOTE_TOO_LONG(path=path)
        file.text, file.encoding, file.optional = text, encoding, optional
        return True

    def move(self, source: str, target: str) -> None:
        self.read(source)
        self.files = {
            target: self.files.pop(source),
            **{path: each for path, each in self.files.items() if path != target},
        }

    def changes(self) -> dict[str, File]:
        """The call's own note first."""
        changed = [
            (path, file) for path, file in self.files.items() if path != file.origin or file.after != file.before
        ]
        return dict(sorted(changed, key=lambda change: change[1].optional))

    def diff(self) -> str:
        lines: list[str] = []
        for path, file in self.changes().items():
            old = None if file.before is None else disk.decode(file.before)[0]
            lines.append("--- /dev/null" if old is None else f"--- a/{escape(nfc(file.origin))}")
            lines.append("+++ /dev/null" if file.text is None else f"+++ b/{escape(nfc(path))}")
            for line in list(difflib.unified_diff(_lines(old), _lines(file.text)))[2:]:
                lines += shown_lines(line.removesuffix("\n")) + ["\\ No newline at end of file"] * (line[-1] != "\n")
        text = "\n".join(lines)
        return text if len(text) <= MAX_DIFF else f"{text[:MAX_DIFF]}\n{vault_applying.DIFF_CUT(limit=MAX_DIFF)}"


def _lines(text: str | None) -> list[str]:
    *whole, last = (text or "").split("\n")
    return [line + "\n" for line in whole] + [last] * bool(last)


def _writable(file: Path) -> bool:
    """A rename would replace a read-only file, but its owner meant it to stay as it is."""
    return os.access(file, os.W_OK) and bool(file.stat().st_mode & stat.S_IWUSR)
