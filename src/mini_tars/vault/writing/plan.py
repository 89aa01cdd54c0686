"""A change to a vault, worked out in full before anything is written."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mini_tars.common.text import escape, nfc
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import shown_lines
from mini_tars.vault.notes.note import lines_in
from mini_tars.vault.reading import disk, hiding
from mini_tars.vault.reading.hiding import Exclusions
from mini_tars.vault.writing import diffing, paths, saving

MAX_DIFF = 20_000  # characters


class Repeated(Exception):
    """The signal that a call asks for the interrupted change that was just finished."""

    def __init__(self, plan: "Plan") -> None:
        super().__init__(plan)
        self.plan = plan


class LastingWarning(str):
    """A warning that holds for every write to this vault, and so is given only once."""


@dataclass
class File:
    """One file in a plan: what it holds on disk, and what it should hold."""

    origin: str  # where it is now
    before: bytes | None  # None if it does not exist
    text: str | None  # what it should hold; None if it should not exist
    encoding: disk.Encoding = disk.UTF8
    optional: bool = False  # failing to write it is only a warning
    has_drafts: bool = False  # it has edits by the user that are not committed
    relinked: set[str] = field(default_factory=set)  # lines that go only to have a link mended

    @property
    def old_text(self) -> str | None:
        if self.before is None:
            return None
        text, _ = disk.decode(self.before)
        return text

    @property
    def after(self) -> bytes | None:
        return None if self.text is None else self.encoding.encode(self.text)

    def removed_lines(self) -> set[str]:
        return lines_in(self.old_text) - lines_in(self.text)

    def added_lines(self) -> set[str]:
        return lines_in(self.text) - lines_in(self.old_text)


@dataclass
class Plan:
    """The files that one call would change, with what its answer and its commit should say.

    A planner fills it in by `read`, `write` and `move`, which change nothing on disk. Then
    `applying.apply` writes its `changes`, and the answer shows its `diff`.
    """

    root: Path
    path: str = ""  # the note that the call is about

    # Every file that was read or written, by the path that it will have.
    files: dict[str, File] = field(default_factory=dict)
    # The files that are first copied as they are now, by the copy's path in the trash.
    copies: dict[str, File] = field(default_factory=dict)

    headline: Message = phrases.EDITED
    shown_as: str = ""  # in the headline, in place of `path`
    reason: str = ""
    # The lists of files in the answer, by their label.
    details: dict[Message, list[str]] = field(default_factory=dict)
    loss: str = ""  # of lines that the caller never saw, with the way to get them back
    warnings: list[str] = field(default_factory=list)
    # From the commit's id, makes the command that takes the change back.
    undo: Callable[[str | None], str] | None = None

    subject: str = ""  # the commit's
    # Commit `path` anyway, so that repeating the call retries a failed commit.
    commit_if_unchanged: bool = False
    # The caller wrote new text for the note or a section, without naming the old.
    rewrites: bool = False
    # Whether to start over if `path` changes meanwhile. Not if that would discard text that the
    # caller never saw.
    may_plan_again: bool = True

    # A killed call's change, which was finished just before this one.
    interrupted: "Plan | None" = None
    # From a note's path, gives the last text that the catalog saw whole.
    last_whole: Callable[[str], str] = lambda _: ""
    exclusions: Exclusions = field(default_factory=Exclusions)

    def read(self, path: str) -> str | None:
        """Return the file's text as planned so far, or None if there is none.

        Refuses a file that cannot be read, or that the user hides. So no plan can change one.
        """
        if path in self.files:
            return self.files[path].text
        file = self._read_from_disk(path)
        refusal = self.exclusions.refusal(path, file.text or "")
        if refusal:
            raise refusal
        self.files[path] = file
        return file.text

    def read_template(self, path: str) -> str | None:
        """Return a template's text, or None if there is none.

        Many people exclude their templates' folder in Obsidian, and still use what is in it.
        """
        text = self._read_from_disk(path).text
        refusal = hiding.refusal_if_private(path, text or "")
        if refusal:
            raise refusal
        return text

    def _read_from_disk(self, path: str) -> File:
        try:
            data = saving.read_whole(self.root, path, self.last_whole(path))
            text, encoding = disk.decode(data)
        except FileNotFoundError:
            return File(path, before=None, text=None)
        except disk.Unreadable as error:
            problem = error.args[0]
            raise phrases.PATH_UNREADABLE(path=path, reason=problem()) from error
        except OSError as error:
            raise phrases.PATH_UNREADABLE(path=path, reason=error.strerror) from error
        return File(path, data, text, encoding)

    def locate(self, path: str) -> str:
        """Return `path` as the disk spells it."""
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
        if text == file.text and encoding == file.encoding:
            return False
        if file.before is not None and not _is_writable(self.root / file.origin):
            raise refused(
                "invalid_path", "{path} is read-only. Make it writable first.", path=file.origin
            )
        if text and len(encoding.encode(text)) > disk.MAX_NOTE_BYTES:
            raise refused(
                "text_too_long",
                "{path} would be over 5 MiB. Split it into several notes.",
                path=path,
            )
        file.text = text
        file.encoding = encoding
        file.optional = optional
        return True

    def relink(self, path: str, text: str) -> bool:
        """Plan, as `write` does, a text that only respells its links and so loses nothing."""
        replaced = lines_in(self.read(path)) - lines_in(text)
        self.files[path].relinked |= replaced
        return self.write(path, text)

    def move(self, source: str, target: str) -> None:
        """Plan to move a file, ahead of the plan's other changes."""
        self.read(source)
        file = self.files.pop(source)
        self.files.pop(target, None)
        self.files = {target: file, **self.files}

    @property
    def moved(self) -> tuple[str, str] | None:
        """Return the old and the new path of the call's own note, if the plan moves it."""
        file = self.files.get(self.path)
        if not file or file.origin == self.path:
            return None
        return nfc(file.origin), nfc(self.path)

    def changes(self) -> dict[str, File]:
        """Return the files that change or move, by path, with the call's own note first."""
        required = {}
        optional = {}
        for path, file in self.files.items():
            if path == file.origin and file.after == file.before:
                continue
            if file.optional:
                optional[path] = file
            else:
                required[path] = file
        return required | optional

    def diff(self) -> str:
        """Return the unified diff of all the changes, cut at `MAX_DIFF`."""
        text = ""
        for line in self._diff_lines():
            if text:
                text += "\n"
            text += line
            if len(text) > MAX_DIFF:
                mark = say("[…diff cut at {limit} characters]", limit=MAX_DIFF)
                return f"{text[:MAX_DIFF]}\n{mark}"
        return text

    def _diff_lines(self) -> Iterator[str]:
        for path, file in self.changes().items():
            old_name = "/dev/null" if file.before is None else f"a/{escape(nfc(file.origin))}"
            new_name = "/dev/null" if file.text is None else f"b/{escape(nfc(path))}"
            yield f"--- {old_name}"
            yield f"+++ {new_name}"
            for line in diffing.hunks(file.old_text or "", file.text or ""):
                yield from shown_lines(line.removesuffix("\n"))
                if not line.endswith("\n"):
                    yield "\\ No newline at end of file"


def _is_writable(file: Path) -> bool:
    """Tell whether a file may be replaced.

    A rename would replace a read-only file too, but its owner meant it to stay as it is.
    """
    return os.access(file, os.W_OK) and bool(file.stat().st_mode & stat.S_IWUSR)
