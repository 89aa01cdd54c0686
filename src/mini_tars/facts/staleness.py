"""Checking a fact's files in a working tree: are they there, and do they still bear it out?"""

import os
import re
import stat
import time
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import repositories
from mini_tars.common.branches import Branches
from mini_tars.common.files import Signature
from mini_tars.common.globs import fixed_folders, is_complex, is_glob, is_negation, matches
from mini_tars.common.history import History
from mini_tars.common.paths import MAX_PATH_LENGTH, is_inside
from mini_tars.common.text import decode, nfc
from mini_tars.common.whereabouts import Whereabouts
from mini_tars.common.working_tree import WorkingTree
from mini_tars.errors import DomainError
from mini_tars.facts import anchors
from mini_tars.models import Evidence

MAX_FILE_BYTES = 1_000_000
MAX_READS = 20  # files that one `check` looks at
MAX_WALKED = 20_000  # names that one walk of the tree looks at

_MAX_CACHED = 20_000
_RECENT_SECONDS = 0.1
_NOT_WALKED = (".git", "node_modules")
_EXTENSIONS = set(
    """
    c cc cfg conf cpp cs css dart ex exs go gradle graphql h hpp html ini java js json jsx kt lock
    lua md mdx mjs php prisma proto py rb rs rst scala scss sh sql svelte swift tf toml ts tsx txt
    vue xml yaml yml
    """.split()
)

_BETWEEN_WORDS = r"[\s`\"'“”‘’<>,;|—]+"
_PLACE_IN_FILE = r"::|:\d|#"  # after a path: a test, a line number or a heading
_SIGN_OF_A_PATH = r"[./]|^[A-Z][a-z]+file$|^[A-Z]{6,}$"  # or a name like Makefile or LICENSE
_PLAIN_PATH = r"[\w.][\w./\[\]()-]*"


class _Walk(NamedTuple):
    """What a walk of some folders found. It holds for as long as they keep their signatures."""

    paths: list[str]
    names: set[str]  # the last part of each path
    is_whole: bool
    folders: dict[str, Signature | None]
    unmatched: set[str]  # globs tried in vain


class Checkout:
    """One working tree, which is only read.

    `held` notes what a file holds as a fact is saved, and `check` compares. Unless it `walks` the
    tree, a glob is missing only if the folder that it starts in is.

    Threads may share it: each cache entry is set in one step, and is verified when used.
    """

    def __init__(self, root: Path, *, walks: bool = True) -> None:
        self.root = root
        self.tree = WorkingTree(root)
        self.history = History(self.tree)
        self.branches = Branches(self.tree)
        self.whereabouts = Whereabouts(self.tree)
        self._may_walk = walks
        self._prefix = os.path.join(os.path.realpath(root), "")
        self._known_evidence: dict[tuple[str, ...], tuple[Signature, Evidence]] = {}
        self._last_matches: dict[str, str] = {}  # by glob
        self._walks: dict[str, _Walk] = {}  # by the folder that each starts in
        self._recent: tuple[float, _Walk] | None = None  # of the whole tree, after when it was seen

    # The paths in a text

    def paths_in(self, text: str) -> list[str]:
        """Return the paths in `text` that exist."""
        # Cleaning costs more than looking, so a relative path is looked for first.
        words = _path_like_words(text)
        likely = [word for word in words if os.path.isabs(word) or self._exists(word)]
        return [path for path in self._cited_paths(likely) if self._exists(path)]

    def absent_paths_in(self, text: str) -> list[str]:
        """Return what in `text` is clearly a path of this repository, yet is not there."""
        words = [word.removeprefix("./") for word in _path_like_words(text)]
        paths = [word for word in words if self._is_clearly_a_path(word)]
        return self._cited_paths(path for path in paths if self._is_nowhere(path))

    def _cited_paths(self, words: Iterable[str]) -> list[str]:
        """Return, once each and cleaned, those of these paths that a fact may cite."""
        paths = [self._as_cited(word) for word in words]
        return list(dict.fromkeys(path for path in paths if path))

    def _as_cited(self, path: str) -> str | None:
        """Return a path as a fact cites it, or None if it may not be cited."""
        try:
            return repositories.cited(path, self.root)
        except DomainError:
            return None

    def _is_clearly_a_path(self, word: str) -> bool:
        if not re.fullmatch(_PLAIN_PATH, word):
            return False
        folders = word.split("/")
        stem, _, extension = folders.pop().rpartition(".")
        is_file = bool(stem) and extension in _EXTENSIONS
        if not folders:
            # Libraries are named like scripts: Node.js.
            return is_file and extension != "js" and "." not in stem
        top = folders[0]
        may_be_an_address = "." in top[1:]  # example.com/a.html
        is_named_like_a_library = extension == "js" and stem[:1].isupper()
        may_be_two_libraries = is_named_like_a_library and len(folders) == 1  # React/Next.js
        if may_be_an_address or may_be_two_libraries:
            return is_file and os.path.isdir(self._prefix + top)
        if is_file:
            return True
        # With no extension, "docs/new-intro" is as likely to be a branch.
        return word.endswith("/") and os.path.isdir(self._prefix + top)

    def _is_nowhere(self, word: str) -> bool:
        """Tell whether no path ends in `word`.

        People leave out the first folders, so every depth is tried.
        """
        if self._exists(word):
            return False
        walk = self._recent_walk()
        path = word.rstrip("/")
        if not walk.is_whole:
            return "/" in path and self._exists(path.partition("/")[0])
        if path.rpartition("/")[2] not in walk.names:
            return True
        ending = "/" + path
        return not any(walked.endswith(ending) for walked in walk.paths)

    # What a file holds

    def held(self, text: str, path: str) -> tuple[str, ...] | None:
        """Return the anchors of `text` that a file holds now, or None if nothing is there."""
        if not self._exists(path):
            return () if self._is_matched_glob(path) else None
        content = self._read(path)
        if content is None:
            return ()
        # The words of another path say where something is, and not what this file holds.
        for named_path in self.paths_in(text):
            if named_path not in path:
                text = text.replace(named_path, "_")
        return anchors.shared(nfc(text), path, content)

    def has(self, path: str) -> bool:
        """Tell whether a path is there, or a glob is known to match."""
        return self._exists(path) or self._is_matched_glob(path)

    def _is_matched_glob(self, path: str) -> bool:
        return is_glob(path) and self._any_match(path) is True

    def is_gone(self, path: str) -> bool:
        """Tell whether a path is not here, and is known to have neither moved nor been left out."""
        return not self.has(path) and self.whereabouts.fate_of(path).is_gone

    def in_another_case(self, path: str, held: Sequence[str]) -> tuple[str, ...]:
        """Return those identifiers in `held` that the file has only in another case."""
        identifiers = [anchor for anchor in held if anchors.is_identifier(anchor)]
        if not identifiers:
            return ()
        return anchors.lost(self._read(path) or "", identifiers, exact=identifiers)

    # What became of a file

    def check(
        self, seen: Mapping[str, Sequence[str]], exact: Sequence[str] = ()
    ) -> tuple[Evidence, ...]:
        """Tell what became of the files that have changed or moved since they `held` this."""
        changes = []
        for path in list(seen)[:MAX_READS]:
            evidence = self._evidence(path, seen[path], exact)
            if evidence.missing:
                evidence = self._evidence_of_missing(path, seen[path], exact)
            if evidence != Evidence(path):
                changes.append(evidence)
        return tuple(changes)

    def _evidence(self, path: str, held: Sequence[str], exact: Sequence[str]) -> Evidence:
        """Tell whether a file is missing from its path, or else which anchors it has lost."""
        try:
            status = os.stat(self._on_disk(path))
        except OSError as error:
            return Evidence(path, missing=self._is_missing(path, error))
        except ValueError:  # no file can have such a name
            return Evidence(path)
        key = (path, *held, "", *exact)
        signature = Signature.of(status)
        known_signature, known_evidence = self._known_evidence.get(key, (None, None))
        if known_evidence and known_signature == signature:
            return known_evidence

        was_settled = signature.has_settled()  # before the reading
        content = self._read(path) if held else None
        if content is None:
            return Evidence(path)
        evidence = Evidence(path, lost=anchors.lost(content, held, exact))
        if was_settled:
            if len(self._known_evidence) >= _MAX_CACHED:
                self._known_evidence.clear()
            self._known_evidence[key] = signature, evidence
        return evidence

    def _is_missing(self, path: str, error: OSError) -> bool:
        """Tell whether a path that gave this error is missing from a tree that is still there."""
        if is_glob(path):
            # The error says nothing: to Windows, a name with `*` is not missing but invalid.
            is_missing = self._any_match(path) is False
        else:
            is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        return is_missing and os.path.isdir(self._prefix)

    def _evidence_of_missing(
        self, path: str, held: Sequence[str], exact: Sequence[str]
    ) -> Evidence:
        """Tell whether a missing file is gone, or else what it holds where it has moved to."""
        if not self._as_cited(path):  # an imported path may lead out of the repository
            return Evidence(path)
        fate = self.whereabouts.fate_of(path)
        if not fate.moved_to:
            return Evidence(path, missing=fate.is_gone)
        evidence = self._evidence(fate.moved_to, held, exact)
        return evidence._replace(path=path, moved_to=fate.moved_to)

    def with_commit(self, evidence: Evidence, exact: Sequence[str]) -> Evidence:
        """Add the commit that removed the first lost word, if git can tell."""
        if not evidence.lost:
            return evidence
        anchor = evidence.lost[0]
        words = re.findall(r"[^\W_]+", anchor)
        last_word = words[-1] if words else anchor
        paths = [evidence.path]
        if evidence.moved_to:
            paths.insert(0, evidence.moved_to)
        holds_anchor = partial(anchors.holds, anchor=anchor, is_exact=anchor in exact)
        commit = self.history.commit_that_removed(last_word, paths, holds_anchor)
        return evidence._replace(commit=commit)

    # The disk

    def _on_disk(self, path: str) -> str:
        """Return the file's full name.

        Paths are stored composed, while a name made on macOS may be decomposed.
        """
        if path.isascii() or os.path.lexists(self._prefix + path):
            return self._prefix + path
        return self._prefix + unicodedata.normalize("NFD", path)

    def _exists(self, path: str) -> bool:
        return os.path.exists(self._on_disk(path))

    def _read(self, path: str) -> str | None:
        """Return a file's text as `text_of` does, or None if it is outside the repository."""
        file = self._on_disk(path)
        if not is_inside(self._prefix, file):
            return None
        return text_of(file)

    def _any_match(self, glob: str) -> bool | None:
        """Tell whether any path matches a glob. None if that cannot be told, or not quickly."""
        last_match = self._last_matches.get(glob)
        if last_match and self._exists(last_match):
            return True
        start = "".join(folder + "/" for folder in fixed_folders(glob))
        if is_negation(glob) or not is_inside(self._prefix, self._prefix + start):
            return None
        is_too_slow = not self._may_walk or is_complex(glob)
        if is_too_slow and self._exists(start):
            return None
        walk = self._current_walk(start)
        if glob not in walk.unmatched:
            for path in walk.paths:
                if matches(glob, path):
                    self._last_matches[glob] = path
                    return True
            walk.unmatched.add(glob)
        return False if walk.is_whole else None

    def _recent_walk(self) -> _Walk:
        """Return a walk of the whole tree, unchecked if it was just seen.

        A review asks about thousands of texts in a row.
        """
        if self._recent:
            seen_at, walk = self._recent
            if time.monotonic() - seen_at <= _RECENT_SECONDS:
                return walk
        walk = self._current_walk("")
        self._recent = time.monotonic(), walk
        return walk

    def _current_walk(self, start: str) -> _Walk:
        """Return a walk from a folder: the last one, unless a folder has changed since."""
        walk = self._walks.get(start)
        if not walk or not self._is_current(walk):
            walk = self._walk(start)
            self._walks[start] = walk
        return walk

    def _is_current(self, walk: _Walk) -> bool:
        for folder, signature in walk.folders.items():
            if not signature or signature != self._folder_signature(folder):
                return False
        return True

    def _folder_signature(self, folder: str) -> Signature | None:
        try:
            signature = Signature.of(os.stat(self._on_disk(folder)))
        except OSError:
            return None
        return signature if signature.has_settled() else None

    def _walk(self, start: str) -> _Walk:
        """List the paths below a folder, breadth first, up to the limit."""
        paths: list[str] = []
        folders: dict[str, Signature | None] = {}
        waiting = deque([start])
        was_all_readable = True
        while waiting and len(paths) <= MAX_WALKED:
            folder = waiting.popleft()
            folders[folder] = self._folder_signature(folder)
            try:
                self._list_folder(folder, paths, waiting)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                was_all_readable = False
        names = {path.rpartition("/")[2] for path in paths}
        is_whole = was_all_readable and len(paths) <= MAX_WALKED
        return _Walk(paths, names, is_whole, folders, unmatched=set())

    def _list_folder(self, folder: str, paths: list[str], waiting: deque[str]) -> None:
        """Add what a folder has to `paths`, and the folders among that to `waiting`."""
        with os.scandir(self._on_disk(folder)) as entries:
            for entry in entries:
                if len(paths) > MAX_WALKED:
                    return
                if entry.name in _NOT_WALKED:
                    continue
                path = folder + nfc(entry.name)
                paths.append(path)
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(path + "/")


def text_of(file: str | Path) -> str | None:
    """Return a file's text, or None unless it is a regular text file within the limit."""
    try:
        status = os.stat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return None
        with open(file, "rb") as opened:
            text = decode(opened.read(MAX_FILE_BYTES), "replace")
    except (OSError, ValueError):
        return None
    return None if "\0" in text else nfc(text)


def _path_like_words(text: str) -> Iterator[str]:
    """Yield the words that look like paths, without their punctuation or line number."""
    words = re.split(_BETWEEN_WORDS, text.replace("](", " "))
    code_spans = text.split("`")[1::2]
    words += [span for span in code_spans if " " in span]
    for written in words:
        is_plain_word = written.isalpha() and written.islower()
        if is_plain_word or "://" in written or len(written) > MAX_PATH_LENGTH:
            continue
        if "()" in written.partition("::")[0]:  # a call: response.json()
            continue
        word = re.split(_PLACE_IN_FILE, written)[0]
        word = word.lstrip("([{*").rstrip(".:!?)]}*")
        word = word.replace("\\", "/")
        if word.strip("./") and re.search(_SIGN_OF_A_PATH, word):
            yield word
