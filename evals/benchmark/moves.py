"""A repository with a long history, in which every file that a fact cites has moved since the fact was saved."""

import random
from collections.abc import Iterator
from pathlib import Path

from evals.benchmark import timing
from evals.pipe import COMMAND, Pipe

FACTS, FILES, COMMITS = 50, 500, 5_000
REMARK = b"moved to "  # what a brief says of such a fact

_EDITS, _LINES = 3, 100  # files that a commit edits, and lines in each


def project(repository: Path) -> Path:
    """Build the repository and its database: the facts are saved at the first commit, and the last is checked out."""
    git = ("git", "-C", repository)
    timing.run("git", "init", "--initial-branch=main", repository)
    timing.run(*git, "remote", "add", "origin", f"https://example.com/{repository.name}.git")
    timing.run(*git, "fast-import", input="".join(_history()).encode())
    timing.run(*git, "checkout", "--force", "--detach", f"main~{COMMITS - 1}")
    serve = [COMMAND, "serve", "--db", repository.with_suffix(".db"), "--project", "auto"]
    with Pipe(serve, cwd=repository) as server:
        server.handshake()
        for number in range(0, FILES, FILES // FACTS):
            server.call("remember", text=f"LIMIT_{number} is {number + 30}.", files=[_path("src", number)])
    timing.run(*git, "checkout", "main")
    return repository


def _history() -> Iterator[str]:
    """Yield a stream for `git fast-import`. Each commit edits a few files, and every tenth moves one.

    A file is edited as it moves, so git has to compare contents to see the rename.
    """
    chance = random.Random(0)
    paths = [_path("src", number) for number in range(FILES)]
    for commit in range(COMMITS):
        yield f"commit refs/heads/main\ncommitter A <a@example.com> {1_700_000_000 + commit * 3600} +0000\n"
        yield _data(f"Change {commit}")
        edited = set(chance.sample(range(FILES), _EDITS) if commit else range(FILES))
        moving, remainder = divmod(commit - 1, COMMITS // FILES)
        if not remainder:
            yield f"D {paths[moving]}\n"
            paths[moving] = _path("lib", moving)
            edited.add(moving)
        for number in sorted(edited):
            lines = "".join(f"value_{number}_{line} = compute({number}, {line})\n" for line in range(_LINES))
            yield f"M 100644 inline {paths[number]}\n"
            yield _data(f"LIMIT_{number} = {number + 30}\n{lines}revision = {commit}\n")


def _path(top: str, number: int) -> str:
    return f"{top}/part{number % 23}/module{number}.py"


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"
