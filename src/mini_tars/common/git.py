"""Running git: no shell, no prompt, no access to our standard input, and a time limit."""

import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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


class GitResult(NamedTuple):
    status: int | None  # None if git is missing or ran out of time
    output: str
    complaint: str


def run(folder: Path, *arguments: str, seconds: float = 30, offline: bool = False) -> GitResult:
    """Run git in `folder`. It never raises: the result tells whether git ran, and how it ended.

    If `offline`, git fails where a partial clone would otherwise fetch a missing object.
    """
    if not (program := files.program("git")):
        return GitResult(None, "", "")
    variables = {
        name: value for name, value in environment.variables().items() if name not in _REDIRECTS
    }
    variables |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
    if offline:
        # older releases know only the second
        variables |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    # Files and not pipes: a hook's background job would hold a pipe open long after git has ended.
    try:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            # As bytes, so that accents reach git under any locale.
            command = [
                os.fsencode(program),
                *(word.encode("utf-8", "surrogateescape") for word in arguments),
            ]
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
            output.seek(0)
            errors.seek(0)
            return GitResult(
                status, *(file.read().decode("utf-8", "replace") for file in (output, errors))
            )
    except (OSError, ValueError):
        return GitResult(None, "", "")


def _wait(process: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.terminate()  # not killed, so that git removes its lock files
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        process.kill()
        process.wait()
        return None
