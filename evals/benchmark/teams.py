"""A repository with many team files, and one with many abandoned branches."""

import json
from pathlib import Path

from evals.benchmark import corpus, timing
from evals.pipe import COMMAND

FILES = 1_000
BRANCHES, COMMITS = 20, 3_000
_GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com")


def with_team_files(repository: Path) -> tuple[Path, str]:
    """Returns the longest fact's text too."""
    timing.run("git", "init", repository)
    (repository / ".mini-tars").mkdir()
    texts = [fact["text"] for fact in corpus.export(FILES)["facts"]]
    for number, text in enumerate(texts):
        content = f'revision = "r{number}"\ntext = {json.dumps(text, ensure_ascii=False)}\n'
        (repository / ".mini-tars" / f"{number}.toml").write_text(content, "utf-8")
    timing.run(*_GIT, "-C", repository, "add", "-A")
    commit(repository)
    return repository, max(texts, key=len)


def with_branches(repository: Path, count: int) -> Path:
    """A long history, with `count` branches from its start that each have a fact and were never merged."""
    git = (*_GIT, "-C", repository)
    remember = (COMMAND, "remember", "--db", repository.with_suffix(".db"))
    timing.run("git", "init", "--initial-branch=main", repository)
    commit(repository)
    for number in range(BRANCHES):
        if number < count:
            timing.run(*git, "switch", "--create", f"try-{number}", "main")
            (repository / f"part{number}.txt").write_text("An experiment.\n", "utf-8")
            timing.run(*git, "add", "-A")
            commit(repository)
        timing.run(*remember, f"Part {number} uses queue {number}.", cwd=repository)
    timing.run(*git, "switch", "main")
    timing.run(*git, "fast-import", "--quiet", input=_history().encode())
    timing.run(*git, "reset", "--hard")
    return repository


def _history() -> str:
    commits = []
    for number in range(COMMITS):
        parent = "" if number else "from refs/heads/main^0\n"
        heading = f"commit refs/heads/main\ncommitter Test <test@example.com> {1_700_000_000 + number} +0000\n"
        commits.append(f"{heading}data 4\nWork\n{parent}M 644 inline part{number % 50}.txt\ndata 5\n{number:04}\n")
    return "".join(commits)


def commit(repository: Path) -> None:
    timing.run(*_GIT, "-C", repository, "commit", "--allow-empty", "--message", "Work")
