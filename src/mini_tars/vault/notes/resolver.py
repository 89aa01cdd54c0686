"""Resolving a link to the file that it leads to, both for reading links and for rewriting them."""

import operator
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from mini_tars.common.text import nfc
from mini_tars.vault.notes.links import Link

# The marks that say how a target is followed.
_USUAL = "+"
_WHOLE_PATH = "="
_NOT_COUNTED = "-"

_Files = list[tuple[str, str]]  # each path as it is spelled on disk, and in NFC; shortest first


def name_key(path: str) -> str:
    """Return the file name as a key.

    Two paths or targets with different keys can never mean the same file.
    """
    return nfc(path.rpartition("/")[2]).lower().removesuffix(".md")


def marked(link: Link) -> str:
    """Return the link's target after one character that says how it is followed.

    The link graph needs no more.
    """
    if not link.counts:
        return _NOT_COUNTED + link.target
    if link.syntax == "card":
        return _WHOLE_PATH + link.target
    return _USUAL + link.target


@lru_cache(maxsize=2**15)
def target_name(marked_target: str) -> str:
    """Return the `name_key` of a target that `marked` gave."""
    return name_key(marked_target[1:])


def relative_path(path: str, source: str) -> str:
    """Return `path` relative to the folder of the note `source`."""
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}"))


class Resolver:
    """A set of files, indexed by name to find the one that a link leads to."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: defaultdict[str, _Files] = defaultdict(list)
        for path in sorted(files, key=lambda path: (len(nfc(path)), path)):
            self._by_name[name_key(path)].append((path, nfc(path)))

    def follow(self, link: Link, source: str, *, strict: bool = False) -> str | None:
        """Return the path that a link in the note `source` leads to, or None if it is broken."""
        if link.syntax == "card":
            return self._by_whole_path(link.target)
        return self.resolve(link.target, source, strict=strict)

    def reach(self, marked_target: str, source: str) -> str | None:
        """Return the path that a target from `marked` leads to.

        Returns None if its link is broken or does not count.
        """
        mark = marked_target[0]
        target = marked_target[1:]
        if mark == _USUAL:
            return self.resolve(target, source)
        if mark == _WHOLE_PATH:
            return self._by_whole_path(target)
        return None

    def _by_whole_path(self, target: str) -> str | None:
        """Return the file whose whole path is `target`, since a canvas holds whole paths."""
        for path, normal in self._by_name.get(name_key(target), ()):
            if normal == nfc(target):
                return path
        return None

    def resolve(self, target: str, source: str, *, strict: bool = False) -> str | None:
        """Return the path that `target` leads to from the note `source`, or None.

        The order is Obsidian's: a relative path, the root, the source's folder, the shortest path
        that ends in the target. Of those that end in it, one below the source's folder comes first.
        Last, unless `strict`, a path that is wrong but for its file name leads to the shallowest
        file of that name.
        """
        namesakes = self._by_name.get(name_key(target))
        if not namesakes:
            return None
        first_path = namesakes[0][0]
        is_a_bare_name = "/" not in target and "." not in target
        if is_a_bare_name and len(namesakes) == 1 and first_path.endswith(".md"):
            return first_path  # nearly every link

        target = nfc(target)
        folder = nfc(source.rpartition("/")[0])
        spellings = [target, f"{target}.md"] if _has_extension(target) else [f"{target}.md"]
        for spelling in spellings:
            path = _best_fit(namesakes, spelling, folder)
            if path:
                return path
        if strict:
            return None
        return _shallowest(namesakes)


def _has_extension(path: str) -> bool:
    return "." in path.rpartition("/")[2]


def _best_fit(files: _Files, target: str, folder: str) -> str | None:
    """Return the file that a target with its extension means in `folder`, by Obsidian's order."""
    from_root = "/" + target.lstrip("/")
    # A path with ./ or ../ in it can only fit as this one.
    from_folder = "/" + posixpath.normpath(posixpath.join(folder, target))
    below = [(path, normal) for path, normal in files if normal.startswith(f"{folder}/")]
    return (
        _first_fit(files, operator.eq, from_root)
        or _first_fit(files, operator.eq, from_folder)
        or _first_fit(below, str.endswith, from_root)
        or _first_fit(files, str.endswith, from_root)
    )


def _first_fit(files: _Files, fits: Callable[[str, str], bool], place: str) -> str | None:
    """Return the first file that fits `place` in the same case, or else in any case."""
    for path, normal in files:
        if fits(f"/{normal}", place):
            return path
    for path, normal in files:
        if fits(f"/{normal}".lower(), place.lower()):
            return path
    return None


def _shallowest(files: _Files) -> str | None:
    """Return the file with an extension that is nearest to the root, or None if several tie."""
    paths = [path for path, _ in files if _has_extension(path)]
    least_depth = min((path.count("/") for path in paths), default=0)
    shallowest = [path for path in paths if path.count("/") == least_depth]
    return shallowest[0] if len(shallowest) == 1 else None
