"""Globs over repository-relative POSIX paths.

A pattern is followed from every position in the path at once. It never backtracks, as a regular expression would, and
never spells out its braces, so the time is bounded by a polynomial in the two lengths.
"""

import re
from functools import lru_cache

_MAX_NESTING = 8  # deeper braces are plain characters
_Steps = list["str | list[_Steps]"]  # a wildcard, a class, a character, or the choices between braces


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or ("[" in path and "]" in path) or ("{" in path and "}" in path)


def matches(pattern: str, path: str) -> bool:
    """Tell whether `pattern` names `path` or a folder above it. A glob with no slash does so at any depth."""
    pattern, path = pattern.removeprefix("./").rstrip("/"), path.rstrip("/")
    if path == pattern or path.startswith(pattern + "/"):
        return True
    if not is_glob(pattern):
        return False
    ends = _follow(_parse(pattern.lstrip("/") if "/" in pattern else "**/" + pattern), path, {0})
    return any(end == len(path) or path[end] == "/" for end in ends)


@lru_cache(maxsize=1024)
def _parse(pattern: str) -> _Steps:
    steps: _Steps = []
    open_braces: list[tuple[_Steps, list[_Steps]]] = []  # for each, the steps before it and its finished choices
    for token in re.findall(r"(?s)(?<![^/{,])\*\*+/|\*+|\[[!^]?+[^/][^\]/]*\]|.", pattern):
        if token == "{" and len(open_braces) < _MAX_NESTING:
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
            as_written = {at + len(step) for at in positions if path.startswith(step, at)}  # app/[id]/*.tsx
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
