"""Running git: no shell, no prompt, no access to our standard input, and a time limit."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import IO, NamedTuple

from mini_tars.common import environment, files

# Inherited from a git hook or alias, these would point every call at some other repository.
_REDIRECTS = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)
_SECONDS_TO_END = 5  # after it is told to, until it is killed


class GitResult(NamedTuple):
    status: int | None  # None if git is missing or ran out of time
    output: str
    complaint: str


def run(folder: Path, *arguments: str, seconds: float = 30, offline: bool = False) -> GitResult:
    """Run git in `folder`. It never raises: the result tells whether git ran, and how it ended.

    If `offline`, git fails where a partial clone would otherwise fetch a missing object.
    """
    program = files.program("git")
    if not program:
        return GitResult(None, "", "")
    try:
        # As bytes, so that accents reach git under any locale.
        words = [word.encode("utf-8", "surrogateescape") for word in arguments]
        return _run([os.fsencode(program), *words], folder, _variables(offline), seconds)
    except (OSError, ValueError):
        return GitResult(None, "", "")


def _variables(offline: bool) -> dict[str, str]:
    inherited = environment.variables()
    variables = {name: value for name, value in inherited.items() if name not in _REDIRECTS}
    variables["GIT_TERMINAL_PROMPT"] = "0"
    variables["GIT_OPTIONAL_LOCKS"] = "0"
    if offline:
        variables["GIT_NO_LAZY_FETCH"] = "1"
        variables["GIT_ALLOW_PROTOCOL"] = ""  # older releases know only this one
    return variables


def _run(
    command: list[bytes], folder: Path, variables: dict[str, str], seconds: float
) -> GitResult:
    # Files and not pipes: a hook's background job would hold a pipe open long after git has ended.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        status = _wait(process, seconds)
        return GitResult(status, _text_in(output), _text_in(errors))


def _text_in(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8", "replace")


def _wait(process: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    """Return a process's status, or end it and return None if it runs out of time."""
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.terminate()  # not killed, so that git removes its lock files
    try:
        process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    return None
