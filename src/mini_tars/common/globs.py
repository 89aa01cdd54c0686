"""Globs over repository-relative POSIX paths."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate, takewhile

import bracex
from wcmatch import glob

from mini_tars.messages import refused

MAX_DEPTH = 4  # of braces
MAX_EXPANSIONS = 200
MAX_WILDCARDS = 50

_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX | glob.CASE
# Brackets around a whole name or stem, as in app/[id]/[...slug].tsx, unless they hold ranges or
# start with a `!`.
_ROUTE = r"(?<![^/{,])\[(?![!^]|(?:[^\W_]-[^\W_]|[^\w\]]|_)++\])[^\]/]++\]++(?![^/.,}])"


def is_glob(path: str) -> bool:
    has_class = "[" in path and "]" in path and "[" in re.sub(_ROUTE, "", path)
    return "*" in path or "?" in path or has_class or ("{" in path and "}" in path)


def is_negation(pattern: str) -> bool:
    return pattern.startswith("!")


def fixed_folders(pattern: str) -> list[str]:
    """Return the names of the folders that a pattern starts with, up to its first wildcard or
    brace.
    """
    return list(
        takewhile(lambda part: not is_glob(part) and "{" not in part, pattern.split("/")[:-1])
    )


def fixed_part(path: str) -> str:
    """Return a path itself, or the folder that a glob starts in."""
    return "/".join(fixed_folders(path)) if is_glob(path) else path


def separate(text: str) -> list[str]:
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
    items = (
        text[start + 1 : end]
        for start, end in zip([-1, *commas], [*commas, len(text)], strict=True)
    )
    return list(filter(None, items))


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
    if any(map(is_complex, patterns)):
        raise refused(
            "invalid_path",
            "A glob is too complex: the limits are braces {depth} deep, {expansions} alternatives "
            "and {wildcards} wildcards. Write it as several simpler ones.",
            depth=MAX_DEPTH,
            expansions=MAX_EXPANSIONS,
            wildcards=MAX_WILDCARDS,
        )


def cite(patterns: Collection[str], path: str) -> bool:
    """Tell whether a fact's `patterns` cover `path`: one is the path itself, or one matches and no
    negation does.
    """
    return path in patterns or (
        any(matches(pattern, path) for pattern in patterns if not is_negation(pattern))
        and not any(matches(pattern[1:], path) for pattern in patterns if is_negation(pattern))
    )


def matches(pattern: str, path: str) -> bool:
    """Tell whether `pattern` names `path` or a folder above it.

    A glob with no slash does so at any depth.
    """
    pattern, path = pattern.removeprefix("./").rstrip("/"), path.rstrip("/")
    if path == pattern or path.startswith(pattern + "/"):
        return True
    from_root = pattern.lstrip("/")
    if not is_glob(pattern) or not path.startswith(fixed_part(from_root)):
        return False
    if _is_a_list(from_root):
        return any(matches(choice, path) for choice in separate(from_root[1:-1]))
    anchored = from_root if "/" in pattern else f"**/{pattern}"
    return _matcher(anchored).match(path)


def _is_a_list(pattern: str) -> bool:
    """Tell whether a glob is one pair of braces. Each of its choices means what it would alone."""
    if not pattern.startswith("{") or not pattern.endswith("}"):
        return False
    *inside, last = _brace_depths(pattern)
    return last == 0 and min(inside) > 0 and len(separate(pattern[1:-1])) > 1


@lru_cache(maxsize=4096)
def _matcher(pattern: str) -> "glob.WcMatcher[str]":
    """Compile a glob, so that it matches what it names and all that is below."""
    with_plain_routes = re.sub(_ROUTE, lambda route: _as_a_name(route[0]), pattern)
    with_plain_brackets = _as_a_name(pattern)  # post-[id].tsx may be a file's name
    spellings = [
        alternative + below
        for spelling in {with_plain_routes, with_plain_brackets}
        for alternative in _alternatives(spelling)
        for below in ("", "/**")
    ]
    return glob.compile(spellings, flags=_FLAGS)


def _as_a_name(text: str) -> str:
    """Make the opening brackets in a glob stand for themselves."""
    return text.replace("[", "[[]")
