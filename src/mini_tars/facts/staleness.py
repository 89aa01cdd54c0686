"""Checking the files that a fact cites against a working tree: are they there, and do they still
bear it out?
"""

import os
import re
import stat
import time
import unicodedata
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile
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
_EXTENSIONS = (
    "c cc cfg conf cpp cs css dart ex exs go gradle graphql h hpp html ini java js json jsx kt "
    "lock lua md mdx mjs php "
    "prisma proto py rb rs rst scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml"
)


class _Tree(NamedTuple):
    """What a walk of some folders found, which holds for as long as its folders keep their
    signatures.
    """

    paths: list[str]
    names: set[str]
    is_whole: bool
    folders: dict[str, Signature | None]
    unmatched: set[str]  # globs tried in vain


class Checkout:
    """One working tree, which is only read.

    `held` notes what a file holds as a fact is saved, and `check` compares.

    Threads may share it: each cache entry is set in one step, and is verified when used.
    """

    def __init__(self, root: Path, *, walks: bool = True) -> None:
        """Unless it `walks` the tree, a glob is missing only if the folder that it starts in is."""
        self.root, self._walks = root, walks
        self._prefix = os.path.join(os.path.realpath(root), "")
        tree = WorkingTree(root)
        self.tree = tree
        self.history = History(tree)
        self.branches = Branches(tree)
        self.whereabouts = Whereabouts(tree)
        self._known: dict[tuple[str, ...], tuple[Signature, Evidence]] = {}
        self._trees: dict[str, _Tree] = {}
        self._last_match: dict[str, str] = {}
        self._recent: tuple[float, _Tree] | None = None

    def paths_in(self, text: str) -> list[str]:
        """Return the paths in `text` that exist."""
        # Cleaning costs more than looking, so a relative path is looked for first.
        likely = [
            word for word in _path_like_words(text) if os.path.isabs(word) or self._exists(word)
        ]
        return list(
            dict.fromkeys(
                path for path in map(self._cleaned, likely) if path and self._exists(path)
            )
        )

    def absent_paths_in(self, text: str) -> list[str]:
        """Return what in `text` is clearly a path of this repository, yet is not there."""
        words = [word.removeprefix("./") for word in _path_like_words(text)]
        absent = [
            word for word in words if self._is_clearly_a_path(word) and self._is_nowhere(word)
        ]
        return list(dict.fromkeys(filter(None, map(self._cleaned, absent))))

    def held(self, text: str, path: str) -> tuple[str, ...] | None:
        """Return the names and numbers of `text` that the file holds now, or None if nothing is
        there.
        """
        if not self._exists(path):
            return () if is_glob(path) and self._any_match(path) else None
        content = self._read(path)
        if content is None:
            return ()
        # The words of another path say where something is, and not what this file holds.
        for other in self.paths_in(text):
            if other != path and other not in path:
                text = text.replace(other, "_")
        return anchors.shared(nfc(text), path, content)

    def in_another_case(self, path: str, held: Sequence[str]) -> list[str]:
        """Return those identifiers in `held` that the file has only in another case."""
        names = list(filter(anchors.is_identifier, held))
        return list(anchors.lost(self._read(path) or "", names, exact=names)) if names else []

    def check(
        self, seen: Mapping[str, Sequence[str]], exact: Sequence[str] = ()
    ) -> tuple[Evidence, ...]:
        """Tell what became of those files that have changed or moved, given what `held` said of
        each at saving.
        """
        found = []
        for path in list(seen)[:MAX_READS]:
            evidence = self._evidence(path, seen[path], exact)
            if evidence.missing:
                evidence = self._evidence_of_missing(path, seen[path], exact)
            if evidence != Evidence(path):
                found.append(evidence)
        return tuple(found)

    def _evidence_of_missing(
        self, path: str, held: Sequence[str], exact: Sequence[str]
    ) -> Evidence:
        if not self._cleaned(path):  # an imported path may lead out of the repository
            return Evidence(path)
        fate = self.whereabouts.fate_of(path)
        if fate.moved_to:
            return self._evidence(fate.moved_to, held, exact)._replace(
                path=path, moved_to=fate.moved_to
            )
        return Evidence(path, missing=fate.is_gone)

    def is_gone(self, path: str) -> bool:
        """Tell whether a path is not here, and there is evidence that it has neither moved nor been
        left out.
        """
        return self.held("", path) is None and self.whereabouts.fate_of(path).is_gone

    def with_commit(self, evidence: Evidence, exact: Sequence[str]) -> Evidence:
        """Add the commit that removed the first lost word, if git can tell."""
        if not evidence.lost:
            return evidence
        anchor, paths = evidence.lost[0], [*filter(None, [evidence.moved_to]), evidence.path]
        has_it = partial(anchors.holds, anchor=anchor, is_exact=anchor in exact)
        last_word = re.findall(r"[^\W_]+", anchor)[-1:] or [anchor]
        return evidence._replace(
            commit=self.history.commit_that_removed(last_word[0], paths, has_it)
        )

    def _evidence(self, path: str, held: Sequence[str], exact: Sequence[str]) -> Evidence:
        try:
            status = os.stat(self._on_disk(path))
        except OSError as error:
            # whatever the error: to Windows, a name with `*` is not missing but invalid
            if is_glob(path):
                is_gone = self._any_match(path) is False
            else:
                is_gone = isinstance(error, FileNotFoundError | NotADirectoryError)
            return Evidence(path, missing=is_gone and os.path.isdir(self._prefix))
        except ValueError:
            return Evidence(path)
        key, signature = (path, *held, "", *exact), Signature.of(status)
        if (cached := self._known.get(key)) and cached[0] == signature:
            return cached[1]
        is_settled, content = signature.has_settled(), self._read(path) if held else None
        if content is None:
            return Evidence(path)
        evidence = Evidence(path, lost=anchors.lost(content, held, exact))
        if is_settled:
            if len(self._known) >= _MAX_CACHED:
                self._known.clear()
            self._known[key] = signature, evidence
        return evidence

    def _cleaned(self, path: str) -> str | None:
        try:
            return repositories.cited(path, self.root)
        except DomainError:
            return None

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
        """Return the file's text, or None unless it is a regular text file, inside the repository
        and the limit.
        """
        file = self._on_disk(path)
        return text_of(file) if is_inside(self._prefix, file) else None

    def _is_clearly_a_path(self, word: str) -> bool:
        if not re.fullmatch(r"[\w.][\w./\[\]()-]*", word):
            return False
        top, slash, _ = word.partition("/")
        stem, _, extension = word.rpartition("/")[2].rpartition(".")
        is_file = bool(stem) and extension in _EXTENSIONS.split()
        if not slash:
            # libraries are named like scripts: Node.js
            return is_file and extension != "js" and "." not in stem
        if "." in top[1:] or (extension == "js" and stem[:1].isupper() and word.count("/") == 1):
            # example.com/a.html, React/Next.js
            return is_file and os.path.isdir(self._prefix + top)
        # With no extension, "docs/new-intro" is as likely to be a branch.
        return is_file or (word.endswith("/") and os.path.isdir(self._prefix + top))

    def _is_nowhere(self, word: str) -> bool:
        """Tell whether no path ends in `word`.

        People leave out the first folders, so every depth is tried.
        """
        if self._exists(word):
            return False
        tree, path = self._recent_tree(), word.rstrip("/")
        if not tree.is_whole:
            return "/" in path and self._exists(path.partition("/")[0])
        return path.rpartition("/")[2] not in tree.names or not any(
            each.endswith("/" + path) for each in tree.paths
        )

    def _any_match(self, glob: str) -> bool | None:
        """Tell whether any path matches a glob; None if that cannot be told, or would take too
        long.
        """
        if (last := self._last_match.get(glob)) and self._exists(last):
            return True
        start = "".join(folder + "/" for folder in fixed_folders(glob))
        if is_negation(glob) or not is_inside(self._prefix, self._prefix + start):
            return None
        if (not self._walks or is_complex(glob)) and self._exists(start):
            return None
        tree = self._tree(start)
        if glob not in tree.unmatched:
            if match := next((path for path in tree.paths if matches(glob, path)), None):
                self._last_match[glob] = match
                return True
            tree.unmatched.add(glob)
        return False if tree.is_whole else None

    def _recent_tree(self) -> _Tree:
        """Return the whole tree, unchecked if it was just seen: a review asks about thousands of
        texts in a row.
        """
        recent = self._recent
        if recent is None or time.monotonic() - recent[0] > _RECENT_SECONDS:
            tree = self._tree("")
            recent = self._recent = time.monotonic(), tree
        return recent[1]

    def _tree(self, start: str) -> _Tree:
        tree = self._trees.get(start)
        if tree is None or not all(
            was and was == self._folder_signature(each) for each, was in tree.folders.items()
        ):
            tree = self._trees[start] = self._walk(start)
        return tree

    def _folder_signature(self, folder: str) -> Signature | None:
        try:
            signature = Signature.of(os.stat(self._on_disk(folder)))
        except OSError:
            return None
        return signature if signature.has_settled() else None

    def _walk(self, start: str) -> _Tree:
        paths: list[str] = []
        folders: dict[str, Signature | None] = {}
        waiting, is_whole = deque([start]), True
        while waiting and len(paths) <= MAX_WALKED:
            folder = waiting.popleft()
            folders[folder] = self._folder_signature(folder)
            try:
                with os.scandir(self._on_disk(folder)) as entries:
                    for entry in takewhile(lambda _: len(paths) <= MAX_WALKED, entries):
                        if entry.name not in _NOT_WALKED:
                            paths.append(folder + nfc(entry.name))
                            if entry.is_dir(follow_symlinks=False):
                                waiting.append(paths[-1] + "/")
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                is_whole = False
        names = {path.rpartition("/")[2] for path in paths}
        return _Tree(paths, names, is_whole and len(paths) <= MAX_WALKED, folders, set())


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
    """Yield the words that have a slash or a dot, or are named like Makefile, without punctuation
    or line number.
    """
    quoted_with_spaces = [span for span in text.split("`")[1::2] if " " in span]
    for written in [
        *re.split(r"[\s`\"'“”‘’<>,;|—]+", text.replace("](", " ")),
        *quoted_with_spaces,
    ]:
        if (
            (written.isalpha() and written.islower())
            or "://" in written
            or len(written) > MAX_PATH_LENGTH
        ):
            continue
        if "()" in written.partition("::")[0]:  # a call: response.json()
            continue
        word = (
            re.split(r"::|:\d|#", written)[0].lstrip("([{*").rstrip(".:!?)]}*").replace("\\", "/")
        )
        if word.strip("./") and re.search(r"[./]|^[A-Z][a-z]+file$|^[A-Z]{6,}$", word):
            yield word
