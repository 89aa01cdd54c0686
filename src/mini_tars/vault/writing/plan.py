"""A change to a vault, worked out in full before anything is written."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mini_tars.common.text import escape, nfc
from mini_tars.messages import Message, phrases, refused
from mini_tars.vault.display import shown_lines
from mini_tars.vault.notes.note import lines_in
from mini_tars.vault.reading import disk
from mini_tars.vault.writing import diffing, paths, saving

MAX_DIFF = 20_000  # characters

_DIFF_CUT = Message("[…diff cut at {limit} characters]")


class Repeated(Exception):
    """The signal that a call asks for the interrupted change that was just finished.

    Its argument is that plan.
    """


class LastingWarning(str):
    """A warning that holds for every write to this vault, and so is given only once."""


@dataclass
class File:
    """One file in a plan: what it holds on disk, and what it should hold."""

    origin: str  # where it is now
    before: bytes | None  # None: it does not exist
    text: str | None  # what it should hold; None: it should not exist
    encoding: disk.Encoding = disk.UTF8
    optional: bool = False  # failing to write it is only a warning
    # lines that go only because a link in them is mended
    relinked: set[str] = field(default_factory=set)

    @property
    def old_text(self) -> str | None:
        return None if self.before is None else disk.decode(self.before)[0]

    @property
    def after(self) -> bytes | None:
        return None if self.text is None else self.encoding.encode(self.text)


@dataclass
class Plan:
    """The files that one call would change, with what its answer and its commit should say.

    A planner fills it in by `read`, `write` and `move`, which change nothing on disk. Then
    `applying.apply` writes its `changes`, and the answer shows its `diff`.
    """

    root: Path
    path: str = ""  # the note that the call is about
    shown_as: str = ""  # in the headline, in place of `path`
    headline: Message = phrases.EDITED
    subject: str = ""
    # the files that the answer lists
    details: dict[Message, list[str]] = field(default_factory=dict)
    reason: str = ""
    loss: str = ""  # of lines that the caller never saw, with the way to get them back
    warnings: list[str] = field(default_factory=list)
    files: dict[str, File] = field(default_factory=dict)  # by the path that each will have
    # where in the trash each is first copied, as it is now
    copies: dict[str, File] = field(default_factory=dict)
    interrupted: "Plan | None" = None  # a killed call's change, finished just before this one
    # commit `path` anyway, so that repeating the call retries a failed commit
    commit_if_unchanged: bool = False
    # if `path` changes meanwhile; False if that would discard text the caller never saw
    may_plan_again: bool = True
    # from the commit's id, the command that takes the change back
    undo: Callable[[str | None], str] | None = None
    last_whole: Callable[[str], str] = lambda _: ""  # as the catalog's
    # the caller wrote new text for the note or a section, without naming the old
    rewrites: bool = False

    def read(self, path: str) -> str | None:
        """Return the file's text as planned so far, or None if there is none.

        Raise `invalid_path` if unreadable.
        """
        if path not in self.files:
            try:
                data = saving.read_whole(self.root, path, self.last_whole(path))
                self.files[path] = File(path, data, *disk.decode(data))
            except FileNotFoundError:
                self.files[path] = File(path, None, None)
            except disk.Unreadable as error:
                raise phrases.PATH_UNREADABLE(path=path, reason=error.args[0]()) from error
            except OSError as error:
                raise phrases.PATH_UNREADABLE(path=path, reason=error.strerror) from error
        return self.files[path].text

    def locate(self, path: str) -> str:
        return paths.located(self.root, path)

    def write(
        self,
        path: str,
        text: str | None,
        *,
        optional: bool = False,
        encoding: disk.Encoding | None = None,
    ) -> bool:
        """Plan a file's text, or its removal for None, and tell whether that changes anything.

        The file keeps its encoding unless one is given.
        """
        self.read(path)
        file = self.files[path]
        encoding = encoding or file.encoding
        if (file.text, file.encoding) == (text, encoding):
            return False
        if file.before is not None and not _writable(self.root / file.origin):
            raise refused(
                "invalid_path", "{path} is read-only. Make it writable first.", path=file.origin
            )
        if text and len(encoding.encode(text)) > disk.MAX_NOTE_BYTES:
            raise refused(
                "text_too_long",
                "{path} would be over 5 MiB. Split it into several notes.",
                path=path,
            )
        file.text, file.encoding, file.optional = text, encoding, optional
        return True

    def relink(self, path: str, text: str) -> bool:
        """Plan as `write` does a text that differs only in how its links are spelled, and so loses
        nothing.
        """
        replaced = lines_in(self.read(path)) - lines_in(text)
        self.files[path].relinked |= replaced
        return self.write(path, text)

    def move(self, source: str, target: str) -> None:
        self.read(source)
        self.files = {
            target: self.files.pop(source),
            **{path: each for path, each in self.files.items() if path != target},
        }

    @property
    def moved(self) -> tuple[str, str] | None:
        """Return the old and the new path of the call's own note, if the plan moves it."""
        file = self.files.get(self.path)
        return (nfc(file.origin), nfc(self.path)) if file and file.origin != self.path else None

    def changes(self) -> dict[str, File]:
        """Return the files that change or move, by path, with the call's own note first."""
        changed = [
            (path, file)
            for path, file in self.files.items()
            if path != file.origin or file.after != file.before
        ]
        return dict(sorted(changed, key=lambda change: change[1].optional))

    def diff(self) -> str:
        text = ""
        for line in self._diff_lines():
            text += f"\n{line}" if text else line
            if len(text) > MAX_DIFF:
                return f"{text[:MAX_DIFF]}\n{_DIFF_CUT(limit=MAX_DIFF)}"
        return text

    def _diff_lines(self) -> Iterator[str]:
        for path, file in self.changes().items():
            yield "--- /dev/null" if file.before is None else f"--- a/{escape(nfc(file.origin))}"
            yield "+++ /dev/null" if file.text is None else f"+++ b/{escape(nfc(path))}"
            for line in diffing.hunks(file.old_text or "", file.text or ""):
                yield from shown_lines(line.removesuffix("\n"))
                if not line.endswith("\n"):
                    yield "\\ No newline at end of file"


def _writable(file: Path) -> bool:
    """A rename would replace a read-only file, but its owner meant it to stay as it is."""
    return os.access(file, os.W_OK) and bool(file.stat().st_mode & stat.S_IWUSR)
