"""The files that a command plainly shows or changes.

What a generator or a script does with them cannot be seen.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from mini_tars.assistants.commands.runs import Run, joined
from mini_tars.assistants.commands.wrappers import Words

# Programs, by what they do to the files among their words.
_SHOWING = set(
    """
    awk bat cat diff egrep gc get-content grep head jq less more nl rg sed select-string tac tail
    type yq
    """.split()
)
_REMOVING = set("rm unlink rmdir shred del erase remove-item ri".split())
_MOVING = set("mv move move-item mi rename-item".split())
_COPYING = set("cp copy copy-item cpi install ln".split())
_OVERWRITING = set("tee truncate sponge tee-object".split())
_SETTING_CONTENT = set("set-content add-content clear-content out-file new-item".split())
_STREAM_EDITORS = {"sed", "gsed", "perl"}

_GITS_SHOWING = {"blame", "diff", "grep", "log", "show"}
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document")}
_IN_PLACE = r"-[nErzsplaw0-9]*i.*|--in-place.*"
# The options that take the next word as their value.
_GITS_VALUED = {"-C", "-c"}
_CMDLETS_VALUED = set("-value -encoding -itemtype -inputobject -filter -include -exclude".split())


class Write(NamedTuple):
    """A path that a command writes, moves or removes."""

    path: str  # from where the line starts
    takes_folders: bool = False  # what is below the path goes too


def shown_by(run: Run) -> list[str]:
    """Return the words that may name a file which a command shows, as `cat`, `sed` and `rg` do."""
    if not _shows(run):
        return []
    return [*_operands(run.words), *run.source.read]


def only_show(runs: Sequence[Run]) -> bool:
    """Tell whether a line only shows files, so that an error in its output is not its own."""
    acting = [run for run in runs if run.program != "cd" and not _only_wraps(run)]
    return bool(acting) and all(_shows(run) for run in acting)


def _only_wraps(run: Run) -> bool:
    return bool(run.command.inner or run.command.script) and not run.is_guessing


def _shows(run: Run) -> bool:
    if run.program != "git":
        return run.program in _SHOWING
    operands = _operands(run.words)
    return bool(operands) and operands[0] in _GITS_SHOWING


def written_by(run: Run) -> list[Write]:
    """Return the paths on this machine that a command writes, moves or removes."""
    if run.is_remote:
        return []
    writes = [write._replace(path=joined(run.folder, write.path)) for write in _changed_by(run)]
    is_outermost = not run.outer or run.outer.source is not run.source
    if is_outermost:  # the shell opens these, before any `-C` counts
        writes += _writes(joined(run.shells_folder, target) for target in run.source.written)
    return [write for write in writes if write.path]


def _changed_by(run: Run) -> list[Write]:
    """Return what a program itself changes, by the paths as they are written."""
    program = run.program
    operands = _operands(run.words)
    is_gits_rm_or_mv = program == "git" and operands[:1] in (["rm"], ["mv"])
    if is_gits_rm_or_mv and "--cached" not in run.words:
        program = operands.pop(0)
    operands = _with_destination_last(operands, run.words)

    if program in _REMOVING:
        return _removals(operands)
    if program in _MOVING:
        return _removals(operands[:-1]) + _destinations(operands)
    if program in _COPYING:
        return _destinations(operands)
    if program in _OVERWRITING:
        return _writes(operands)
    if program in _SETTING_CONTENT:
        return _writes(operands[:1])
    if program in _STREAM_EDITORS and _edits_in_place(run):
        script_and_files = [word for word in operands if word]
        return _writes(script_and_files[1:])
    if program in _OUTPUT_OPTIONS:
        options = _OUTPUT_OPTIONS[program]
        return _writes(word for before, word in pairwise(run.words) if before in options)
    if program == "dd":
        return _writes(word.removeprefix("of=") for word in operands if word.startswith("of="))
    return []


def _with_destination_last(operands: Words, words: Words) -> Words:
    """Move the value of a cmdlet's `-Destination` to the end, where `cp` and `mv` have theirs."""
    destinations = [word for before, word in pairwise(words) if before.lower() == "-destination"]
    sources = [word for word in operands if word not in destinations]
    return sources + destinations


def _edits_in_place(run: Run) -> bool:
    return any(re.fullmatch(_IN_PLACE, word) for word in run.words[1:])


def _writes(paths: Iterable[str]) -> list[Write]:
    return [Write(path) for path in paths]


def _removals(paths: Words) -> list[Write]:
    return [Write(path, takes_folders=True) for path in paths]


def _destinations(operands: Words) -> list[Write]:
    """Return where a copy or a move lands, whether its last word is a file or a folder."""
    if len(operands) < 2:
        return []
    *sources, target = operands
    names = [posixpath.basename(source.rstrip("/")) for source in sources]
    inside_target = [posixpath.join(target, name) for name in names]
    return _writes([target, *inside_target])


def _operands(words: Words) -> Words:
    """Return the words after the program that are no option.

    Of options' values, only git's own and a cmdlet's text are known.
    """
    is_git = words[:1] == ["git"]
    operands = []
    for before, word in pairwise(words):
        is_a_value = before.lower() in _CMDLETS_VALUED or (is_git and before in _GITS_VALUED)
        if not is_a_value and not word.startswith("-"):
            operands.append(word)
    return operands
