"""The files that a rule file applies to: its frontmatter's globs, as a fact can cite them."""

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


def cited_paths(
    values: dict[str, Any], folder: str, name: str, collector: Collector
) -> tuple[str, ...]:
    """Return the globs of the frontmatter's `values`, from the file's `folder`; else that folder.

    They are made as few and as short as a fact can cite.
    """
    paths = []
    for glob in _stated_globs(values):
        try:
            path = clean_path(_from_the_root(glob, folder), None)
            globs.refuse_complex(path)
            paths.append(path)
        except DomainError as error:
            collector.skip(name, error)
    cites_nothing = all(globs.is_negation(path) for path in paths)
    if cites_nothing:
        if not folder:
            return ()
        paths.insert(0, folder.rstrip("/"))

    packed = _packed(paths)
    if packed is not None:
        return packed
    reason = say(
        "they are too many to cite, so the rules cite their folders, or else no file. Use "
        "globs to shorten the list."
    )
    collector.skip(f"{name} (paths)", reason)
    for wider in _ever_wider(paths):
        packed = _packed(wider)
        if packed:
            return packed
    return ()


def always_apply(values: dict[str, Any]) -> str:
    """Return the frontmatter's `alwaysApply` in lower case. It may be neither true nor false."""
    return str(values.get("alwaysapply")).strip().lower()


def _stated_globs(values: dict[str, Any]) -> list[str]:
    """List the frontmatter's globs that narrow where its rules apply, without repeats."""
    if always_apply(values) == "true":
        return []
    stated = []
    for key in _KEYS:
        stated += globs_in(values.get(key))
    if any(glob in _EVERYTHING for glob in stated):
        stated = [glob for glob in stated if globs.is_negation(glob)]
    return list(dict.fromkeys(stated))


def globs_in(value: object) -> list[str]:
    """List the globs in a value, which is a list or a text."""
    texts = value if isinstance(value, list) else [value]
    items = []
    for text in texts:
        if not isinstance(text, str):
            continue
        if re.fullmatch(r"\s*\[.*\]\s*", text):  # a list that YAML could not read
            text = text.strip()[1:-1]
        items += [item.strip().strip("\"'") for item in globs.split_at_commas(text)]
    return [item for item in items if item not in ("", "!", "null")]


def _from_the_root(glob: str, folder: str) -> str:
    """Return a glob that is written from `folder` as one from the repository's root."""
    sign = "!" if globs.is_negation(glob) else ""
    bare = glob.removeprefix(sign)
    at_any_depth = "**/" if folder and "/" not in bare else ""
    return sign + folder + at_any_depth + bare.removeprefix("./").lstrip("/")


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
        packed = (*paths[:alone], *_in_braces("", cited), *_in_braces("!", left_out))
        if len(packed) <= MAX_FILES:
            return packed
    return None


def _in_braces(sign: str, paths: list[str]) -> list[str]:
    """Join paths into as few globs as the limit on a path's length allows."""
    groups: list[list[str]] = []
    for path in paths:
        if groups and len(_as_one_glob(sign, [*groups[-1], path])) <= MAX_PATH_LENGTH:
            groups[-1].append(path)
        else:
            groups.append([path])
    return [_as_one_glob(sign, group) for group in groups]


def _as_one_glob(sign: str, paths: list[str]) -> str:
    if len(paths) == 1:
        return sign + paths[0]
    return sign + "{" + ",".join(paths) + "}"


def _ever_wider(paths: list[str]) -> Iterator[list[str]]:
    """Yield the paths cut to ever fewer folders, and then the same without the negations."""
    cited = [(path, globs.fixed_folders(path)) for path in paths if not globs.is_negation(path)]
    all_negations = [path for path in paths if globs.is_negation(path)]
    for negations in (all_negations, []):
        for depth in range(_DEEPEST_FOLDER, 0, -1):
            widened = ["/".join(folders[:depth]) or path for path, folders in cited]
            yield widened + negations
