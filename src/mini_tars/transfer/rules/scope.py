"""The files that a rule file's rules apply to: its frontmatter's globs, as few and as short as a
fact can cite.
"""

import re
from collections.abc import Iterator
from typing import Any

from mini_tars.common import globs
from mini_tars.common.paths import MAX_PATH_LENGTH, clean_path
from mini_tars.errors import DomainError
from mini_tars.fields import MAX_FILES
from mini_tars.messages import say
from mini_tars.transfer.collector import Collector

_KEYS = ("paths", "globs", "applyto")
_EVERYTHING = ("*", "**", "**/*")
_DEEPEST_FOLDER = 8  # to which a path is widened


def of(values: dict[str, Any], folder: str, name: str, collector: Collector) -> tuple[str, ...]:
    """Return the globs of the frontmatter's `values`, from the file's own `folder`; else that
    folder.
    """
    is_always = str(values.get("alwaysapply")).strip().lower() == "true"
    written = [] if is_always else [item for key in _KEYS for item in listed(values.get(key))]
    if any(glob in _EVERYTHING for glob in written):
        written = list(filter(globs.is_negation, written))
    paths = []
    for glob in dict.fromkeys(written):
        sign, bare = ("!", glob[1:]) if globs.is_negation(glob) else ("", glob)
        try:
            path = clean_path(
                sign + folder + ("**/" if folder and "/" not in bare else "") + _rooted(bare), None
            )
            globs.refuse_complex(path)
            paths.append(path)
        except DomainError as error:
            collector.skip(name, error)
    if all(map(globs.is_negation, paths)):
        paths = [folder.rstrip("/"), *paths] if folder else []
    if (packed := _packed(paths)) is not None:
        return packed
    collector.skip(
        f"{name} (paths)",
        say(
            "they are too many to cite, so the rules cite their folders, or else no file. Use "
            "globs to shorten the list."
        ),
    )
    return next(filter(None, map(_packed, _ever_wider(paths))), ())


def listed(value: object) -> list[str]:
    """List the globs in a value, which is a list or a text."""
    texts = [
        text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)
    ]
    lists = (text.strip()[1:-1] if re.fullmatch(r"\s*\[.*\]\s*", text) else text for text in texts)
    items = (item.strip().strip("\"'") for text in lists for item in globs.separate(text))
    return [item for item in items if item not in ("", "!", "null")]


def _rooted(glob: str) -> str:
    return glob.removeprefix("./").lstrip("/")


def _packed(paths: list[str]) -> tuple[str, ...] | None:
    """Join the last paths in braces, as few as will do, or return None.

    A stored hash depends on this form.
    """
    paths = list(dict.fromkeys(paths))
    if len(paths) <= MAX_FILES:
        return tuple(paths)
    for alone in reversed(range(MAX_FILES)):
        cited = [path for path in paths[alone:] if not globs.is_negation(path)]
        left_out = [path[1:] for path in paths[alone:] if globs.is_negation(path)]
        if (
            len(packed := (*paths[:alone], *_in_braces("", cited), *_in_braces("!", left_out)))
            <= MAX_FILES
        ):
            return packed
    return None


def _in_braces(sign: str, paths: list[str]) -> list[str]:
    groups: list[list[str]] = []
    for path in paths:
        if not groups or len(sign + ",".join([*groups[-1], path])) + 2 > MAX_PATH_LENGTH:
            groups.append([])
        groups[-1].append(path)
    return [
        sign + (group[0] if len(group) == 1 else "{" + ",".join(group) + "}") for group in groups
    ]


def _ever_wider(paths: list[str]) -> Iterator[list[str]]:
    """Yield the paths cut to ever fewer folders, and then the same without the negations."""
    cited = [(path, globs.fixed_folders(path)) for path in paths if not globs.is_negation(path)]
    for negations in (list(filter(globs.is_negation, paths)), []):
        for depth in range(_DEEPEST_FOLDER, 0, -1):
            yield [*("/".join(folders[:depth]) or path for path, folders in cited), *negations]
