"""The files that a command plainly shows or changes.

What a generator or a script does with them cannot be seen.
"""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mini_tars.assistants.commands.runs import Run, joined
from mini_tars.assistants.commands.wrappers import Words

_SHOWING = {
    *"awk bat cat diff egrep gc get-content grep head jq less more nl rg sed select-string tac "
    "tail type yq".split()
}
_GITS_SHOWING = ("blame", "diff", "grep", "log", "show")
_REMOVING = {*"rm unlink rmdir shred del erase remove-item ri".split()}
_MOVING = {*"mv move move-item mi rename-item".split()}
_COPYING = {*"cp copy copy-item cpi install ln".split()}
_OVERWRITING = {*"tee truncate sponge tee-object".split()}
_SETTING_CONTENT = {*"set-content add-content clear-content out-file new-item".split()}
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document")}
_IN_PLACE = r"-[nErzsplaw0-9]*i.*|--in-place.*"
_CMDLETS_VALUED = (
    "-value",
    "-encoding",
    "-itemtype",
    "-inputobject",
    "-filter",
    "-include",
    "-exclude",
)


class Write(NamedTuple):
    path: str  # from where the line starts
    takes_folders: bool = False  # what is below the path goes too


def shown_by(run: Run) -> list[str]:
    """Return the words that may name a file whose content a command shows, as `cat`, `sed` and `rg`
    do.
    """
    return [*_operands(run.words), *run.source.read] if _shows(run) else []


def only_show(runs: Sequence[Run]) -> bool:
    """Tell whether a line does nothing but show files, so that an error in its output is no failure
    of its own.
    """
    acting = [
        run
        for run in runs
        if (run.is_guessing or not (run.command.inner or run.command.script))
        and run.program != "cd"
    ]
    return bool(acting) and all(map(_shows, acting))


def _shows(run: Run) -> bool:
    if run.program == "git":
        return next(iter(_operands(run.words)), "") in _GITS_SHOWING
    return run.program in _SHOWING


def written_by(run: Run) -> list[Write]:
    """Return the paths on this machine that a command writes, moves or removes."""
    is_outermost = not run.outer or run.outer.source is not run.source
    if run.is_remote:
        return []
    writes = [
        Write(joined(run.folder, write.path), write.takes_folders) for write in _changed_by(run)
    ]
    if is_outermost:  # the shell opens these, before any `-C` counts
        writes += [Write(joined(run.shells_folder, target)) for target in run.source.written]
    return [write for write in writes if write.path]


def _changed_by(run: Run) -> list[Write]:
    program, operands = run.program, _operands(run.words)
    if program == "git" and operands[:1] in (["rm"], ["mv"]) and "--cached" not in run.words:
        program, operands = operands[0], operands[1:]
    destination = [word for before, word in pairwise(run.words) if before.lower() == "-destination"]
    operands = [word for word in operands if word not in destination] + destination
    if program in _REMOVING:
        return [Write(path, takes_folders=True) for path in operands]
    if program in _MOVING:
        return [
            *(Write(path, takes_folders=True) for path in operands[:-1]),
            *_destinations(operands),
        ]
    if program in _COPYING:
        return _destinations(operands)
    if program in _OVERWRITING:
        return list(map(Write, operands))
    if program in _SETTING_CONTENT:
        return list(map(Write, operands[:1]))
    if program in ("sed", "gsed", "perl") and any(
        re.fullmatch(_IN_PLACE, word) for word in run.words[1:]
    ):
        return list(map(Write, [word for word in operands if word][1:]))  # the first is the script
    if program in _OUTPUT_OPTIONS:
        return [
            Write(path)
            for before, path in pairwise(run.words)
            if before in _OUTPUT_OPTIONS[program]
        ]
    if program == "dd":
        return [Write(word.removeprefix("of=")) for word in operands if word.startswith("of=")]
    return []


def _destinations(operands: Words) -> list[Write]:
    """Return where a copy or a move lands, whether its last word is a file or a folder."""
    if len(operands) < 2:
        return []
    *sources, target = operands
    inside = (posixpath.join(target, posixpath.basename(source.rstrip("/"))) for source in sources)
    return list(map(Write, [target, *inside]))


def _operands(words: Words) -> Words:
    """Return the words that are no option.

    Of options' values, only git's own and a cmdlet's text are known.
    """
    valued = ("-C", "-c") if words[:1] == ["git"] else ()
    pairs = pairwise(words)
    values_apart = (
        word
        for before, word in pairs
        if before not in valued and before.lower() not in _CMDLETS_VALUED
    )
    return [word for word in values_apart if not word.startswith("-")]
