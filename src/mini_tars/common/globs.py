"""Globs over repository-relative POSIX paths.

A pattern is followed from every position in the path at once. It never backtracks, as a regular expression would, and
never spells out its braces, so the time is bounded by a polynomial in the two lengths.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate, groupby, takewhile
from math import prod

from mini_tars.messages import common as say

MAX_DEPTH = 4  # of braces
MAX_EXPANSIONS = 200
MAX_WILDCARDS = 50

_MAX_NESTING = 8  # in a stored glob; deeper braces are plain characters
# Brackets around a whole name or stem, as in app/[id]/[...slug].tsx, unless they hold ranges or start with a `!`.
_ROUTE = r"(?<![^/{,])\[(?![!^]|(?:[^\W_]-[^\W_]|[^\w\]]|_)++\])[^\]/]++\]++(?![^/.,}])"
_TOKEN = rf"(?s)({_ROUTE})|((?<![^/{{,])\*\*+/|\*+|\[[!^]?+[^/][^\]/]*\]|.)"
_Steps = list["str | list[_Steps]"]  # a wildcard, a class, a character, or the choices between braces


def is_glob(path: str) -> bool:
    has_class = "[" in path and "]" in path and "[" in re.sub(_ROUTE, "", path)
    return "*" in path or "?" in path or has_class or ("{" in path and "}" in path)


def is_negation(pattern: str) -> bool:
    return pattern.startswith("!")


def fixed_folders(pattern: str) -> list[str]:
    """Return the names of the folders that a pattern starts with, up to its first wildcard or brace."""
    return list(takewhile(lambda part: not is_glob(part) and "{" not in part, pattern.split("/")[:-1]))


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
    items = (text[start + 1 : end] for start, end in zip([-1, *commas], [*commas, len(text)], strict=True))
    return list(filter(None, items))


def is_complex(pattern: str) -> bool:
    """Tell whether a glob is past the limits, and so too slow to try on every file of a repository."""
    depth = max(accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", pattern)), default=0)
    wildcards = len(re.findall(r"\*+|[?\[]", pattern))
    return depth > MAX_DEPTH or wildcards > MAX_WILDCARDS or _expansions(_parse(pattern)) > MAX_EXPANSIONS


def refuse_complex(*patterns: str) -> None:
    if any(map(is_complex, patterns)):
        raise say.GLOB_TOO_COMPLEX(depth=MAX_DEPTH, expansions=MAX_EXPANSIONS, wildcards=MAX_WILDCARDS)


def _expansions(steps: _Steps) -> int:
    return prod(sum(map(_expansions, step)) for step in steps if isinstance(step, list))


def cite(patterns: Collection[str], path: str) -> bool:
    """Tell whether a fact's `patterns` cover `path`: one is the path itself, or one matches and no negation does."""
    return path in patterns or (
        any(matches(pattern, path) for pattern in patterns if not is_negation(pattern))
        and not any(matches(pattern[1:], path) for pattern in patterns if is_negation(pattern))
    )


def matches(pattern: str, path: str) -> bool:
    """Tell whether `pattern` names `path` or a folder above it. A glob with no slash does so at any depth."""
    pattern, path = pattern.removeprefix("./").rstrip("/"), path.rstrip("/")
    if path == pattern or path.startswith(pattern + "/"):
        return True
    if not is_glob(pattern) or _longest_literal(pattern) not in path:
        return False
    steps = _parse(pattern.lstrip("/") if "/" in pattern else "**/" + pattern)
    if len(steps) == 1 and isinstance(steps[0], list):  # a list in braces: each means what it would alone
        return any(matches(choice, path) for choice in separate(pattern.lstrip("/")[1:-1]))
    return any(end == len(path) or path[end] == "/" for end in _follow(steps, path, {0}))


@lru_cache(maxsize=1024)
def _longest_literal(pattern: str) -> str:
    """Return the longest run of plain characters, which every path that matches must hold."""
    characters = (step if isinstance(step, str) and len(step) == 1 else "*" for step in _parse(pattern.lstrip("/")))
    runs = groupby(characters, lambda character: character not in "*?")
    return max(("".join(run) for is_plain, run in runs if is_plain), key=len, default="")


@lru_cache(maxsize=1024)
def _parse(pattern: str) -> _Steps:
    steps: _Steps = []
    open_braces: list[tuple[_Steps, list[_Steps]]] = []  # for each, the steps before it and its finished choices
    for route, token in re.findall(_TOKEN, pattern):
        if route:
            steps.extend(route)
        elif token == "{" and len(open_braces) < _MAX_NESTING:
            open_braces.append((steps, []))
            steps = []
        elif token == "," and open_braces:
            open_braces[-1][1].append(steps)
            steps = []
        elif token == "}" and open_braces:
            before, choices = open_braces.pop()
            steps = [*before, [*choices, steps]] if choices else [*before, "{", *steps, "}"]
        else:
            steps.append(token)
    for before, choices in reversed(open_braces):
        steps = [*before, "{", *(step for choice in choices for step in [*choice, ","]), *steps]
    return steps


def _follow(steps: _Steps, path: str, positions: set[int]) -> set[int]:
    """Return where in `path` the steps can end, when they start at any of `positions`."""
    for step in steps:
        if not positions:
            break
        if isinstance(step, list):
            positions = {end for choice in step for end in _follow(choice, path, positions)}
        elif step.startswith("**") and step.endswith("/"):
            positions = positions | {at + 1 for at in range(min(positions), len(path)) if path[at] == "/"}
        elif step.startswith("**"):
            positions = set(range(min(positions), len(path) + 1))
        elif step == "*":
            positions = set(positions)
            for at in range(min(positions), len(path)):
                if at in positions and path[at] != "/":
                    positions.add(at + 1)
        else:
            as_written = {at + len(step) for at in positions if path.startswith(step, at)}  # post-[id].tsx
            if step == "?" or len(step) > 1:
                as_written |= {at + 1 for at in positions if at < len(path) and _allows(step, path[at])}
            positions = as_written
    return positions


def _allows(step: str, character: str) -> bool:
    if character == "/":
        return False
    if step == "?":
        return True
    negated = step[1] in "!^"
    members = re.findall(r"(?s)(.)(?:-(.))?", step[1 + negated : -1])
    return negated != any(low <= character <= (high or low) for low, high in members)
