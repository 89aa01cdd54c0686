"""Resolving a link to the file that it leads to, both for reading links and for rewriting them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from mini_tars.common.text import nfc
from mini_tars.vault.notes.links import Link

_USUAL, _WHOLE_PATH, _NOT_COUNTED = "+=-"


def name_key(path: str) -> str:
    """Return the file name as a key.

    Two paths or targets with different keys can never mean the same file.
    """
    return nfc(path.rpartition("/")[2]).lower().removesuffix(".md")


def marked(link: Link) -> str:
    """Return the link's target after one character that says how it is followed.

    The link graph needs no more.
    """
    return (
        _NOT_COUNTED if not link.counts else _WHOLE_PATH if link.syntax == "card" else _USUAL
    ) + link.target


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
        self._named: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in sorted(files, key=lambda path: (len(nfc(path)), path)):
            self._named[name_key(path)].append((path, nfc(path)))

    def follow(self, link: Link, source: str, *, strict: bool = False) -> str | None:
        """Return the path that a link in the note `source` leads to, or None if the link is broken."""
        return (
            self._whole(link.target)
            if link.syntax == "card"
            else self.resolve(link.target, source, strict=strict)
        )

    def reach(self, marked_target: str, source: str) -> str | None:
        """Return the path that a target from `marked` leads to, or None if its link is broken or
        does not count.
        """
        mark, target = marked_target[0], marked_target[1:]
        return (
            self.resolve(target, source)
            if mark == _USUAL
            else self._whole(target)
            if mark == _WHOLE_PATH
            else None
        )

    def _whole(self, target: str) -> str | None:
        """Return the file whose whole path is `target`, since a canvas holds whole paths."""
        return next(
            (path for path, name in self._named.get(name_key(target), ()) if name == nfc(target)),
            None,
        )

    def resolve(self, target: str, source: str, *, strict: bool = False) -> str | None:
        """Return the path that `target` leads to from the note `source`, or None.

        The order is Obsidian's: a relative path, the root, the source's folder, the shortest path
        that ends in the target. Of those that end in it, one below the source's folder comes first.
        Last, unless `strict`, a path that is wrong but for its file name leads to the shallowest
        file of that name.
        """
        files = self._named.get(name_key(target))
        if not files:
            return None
        if (
            len(files) == 1
            and "/" not in target
            and "." not in target
            and files[0][0].endswith(".md")
        ):
            return files[0][0]  # nearly every link
        target, folder = nfc(target), nfc(source.rpartition("/")[0])
        below = [(path, name) for path, name in files if name.startswith(f"{folder}/")]
        for wanted in (
            (target, f"{target}.md") if "." in target.rpartition("/")[2] else (f"{target}.md",)
        ):
            beside = "/" + posixpath.normpath(posixpath.join(folder, wanted))
            rooted = "/" + wanted.lstrip("/")
            # A path with ./ or ../ in it can only fit as the second of these.
            steps = (
                (files, rooted, True),
                (files, beside, True),
                (below, rooted, False),
                (files, rooted, False),
            )
            for among, place, whole in steps:
                for case in (str, str.lower):
                    if path := next(
                        (
                            path
                            for path, name in among
                            if _ends_in(case("/" + name), case(place), whole)
                        ),
                        None,
                    ):
                        return path
        depths = [(path.count("/"), path) for path, _ in files if "." in path.rpartition("/")[2]]
        least = min((depth for depth, _ in depths), default=0)
        shallowest = [path for depth, path in depths if depth == least]
        return shallowest[0] if len(shallowest) == 1 and not strict else None


def _ends_in(path: str, place: str, whole: bool) -> bool:
    return path == place if whole else path.endswith(place)
