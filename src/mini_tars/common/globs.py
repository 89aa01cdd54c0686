"""Globs over repository-relative POSIX paths."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

import bracex

from mini_tars.messages import refused

if TYPE_CHECKING:
    from wcmatch.glob import WcMatcher

MAX_DEPTH = 4  # of braces
MAX_EXPANSIONS = 200
MAX_WILDCARDS = 50

# Brackets around a whole name or stem, as in app/[id]/[...slug].tsx, unless they hold ranges or
# start with a `!`.
_ROUTE = (
    r"(?<![^/{,])\["  # at the start of a name
    r"(?![!^]|(?:[^\W_]-[^\W_]|[^\w\]]|_)++\])"  # not a negation, nor only ranges and signs
    r"[^\]/]++\]++"
    r"(?![^/.,}])"  # at the end of the name, or of its stem
)


def is_glob(path: str) -> bool:
    has_class = "[" in path and "]" in path and "[" in re.sub(_ROUTE, "", path)
    has_braces = "{" in path and "}" in path
    return "*" in path or "?" in path or has_class or has_braces


def is_negation(pattern: str) -> bool:
    return pattern.startswith("!")


def fixed_folders(pattern: str) -> list[str]:
    """Return the names of a pattern's folders, up to its first wildcard or brace."""
    folders = []
    for name in pattern.split("/")[:-1]:
        if is_glob(name) or "{" in name:
            break
        folders.append(name)
    return folders


def fixed_part(path: str) -> str:
    """Return a path itself, or the folder that a glob starts in."""
    return "/".join(fixed_folders(path)) if is_glob(path) else path


def split_at_commas(text: str) -> list[str]:
    """Split a list of globs at its commas. Those between braces separate nothing."""
    commas: list[int] = []
    opened: list[int] = []  # for each open brace, the number of commas before it
    for mark in re.finditer("[{},]", text):
        if mark[0] == ",":
            commas.append(mark.start())
        elif mark[0] == "{":
            opened.append(len(commas))
        elif opened:
            del commas[opened.pop() :]
    items = []
    start = 0
    for end in [*commas, len(text)]:
        if end > start:
            items.append(text[start:end])
        start = end + 1
    return items


def is_complex(pattern: str) -> bool:
    """Tell whether a glob is past the limits, and so too slow to try on every file."""
    depth = max(_brace_depths(pattern), default=0)
    wildcards = len(re.findall(r"\*+|[?\[]", pattern))
    return depth > MAX_DEPTH or wildcards > MAX_WILDCARDS or not _alternatives(pattern)


def _brace_depths(pattern: str) -> list[int]:
    """Return how many braces are open after each one."""
    steps = {"{": 1, "}": -1}
    return list(accumulate(steps[brace] for brace in re.findall("[{}]", pattern)))


def _alternatives(pattern: str) -> list[str]:
    """Spell out a glob's braces. One with too many alternatives gives none."""
    if "{" not in pattern:
        return [pattern]
    try:
        return bracex.expand(pattern, limit=MAX_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        return []


def refuse_complex(*patterns: str) -> None:
    if any(is_complex(pattern) for pattern in patterns):
        raise refused(
            "invalid_path",
            "A glob is too complex: the limits are braces {depth} deep, {expansions} alternatives "
            "and {wildcards} wildcards. Write it as several simpler ones.",
            depth=MAX_DEPTH,
            expansions=MAX_EXPANSIONS,
            wildcards=MAX_WILDCARDS,
        )


def any_covers(patterns: Collection[str], path: str) -> bool:
    """Tell whether a fact's `patterns` cover `path`.

    They do if one is the path itself, or if one matches and no negation does.
    """
    if path in patterns:
        return True
    if not any(matches(pattern, path) for pattern in patterns if not is_negation(pattern)):
        return False
    return not any(matches(pattern[1:], path) for pattern in patterns if is_negation(pattern))


def matches(pattern: str, path: str) -> bool:
    """Tell whether `pattern` names `path` or a folder above it.

    A glob with no slash does so at any depth.
    """
    pattern = pattern.removeprefix("./").rstrip("/")
    path = path.rstrip("/")
    if path == pattern or path.startswith(pattern + "/"):
        return True
    from_root = pattern.lstrip("/")
    if not is_glob(pattern) or not path.startswith(fixed_part(from_root)):
        return False
    if _is_a_list(from_root):
        return any(matches(choice, path) for choice in split_at_commas(from_root[1:-1]))
    anchored = from_root if "/" in pattern else f"**/{pattern}"
    return _matcher(anchored).match(path)


def _is_a_list(pattern: str) -> bool:
    """Tell whether a glob is one pair of braces. Each of its choices means what it would alone."""
    if not pattern.startswith("{") or not pattern.endswith("}"):
        return False
    *inside, last = _brace_depths(pattern)
    closes_only_at_the_end = last == 0 and min(inside) > 0
    return closes_only_at_the_end and len(split_at_commas(pattern[1:-1])) > 1


@lru_cache(maxsize=4096)
def _matcher(pattern: str) -> "WcMatcher[str]":
    """Compile a glob, so that it matches what it names and all that is below."""
    from wcmatch import glob  # here, since it is slow to load and most hooks match no glob

    with_plain_routes = re.sub(_ROUTE, lambda route: _as_a_name(route[0]), pattern)
    with_plain_brackets = _as_a_name(pattern)  # post-[id].tsx may be a file's name
    patterns = []
    for spelling in {with_plain_routes, with_plain_brackets}:
        for alternative in _alternatives(spelling):
            patterns += [alternative, f"{alternative}/**"]
    return glob.compile(patterns, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX | glob.CASE)


def _as_a_name(text: str) -> str:
    """Make the opening brackets in a glob stand for themselves."""
    return text.replace("[", "[[]")
