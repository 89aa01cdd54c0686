"""`mini-tars-hook`, a whole process at a time, against a Python that only starts."""

import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from evals.benchmark import corpus, moves, teams, timing
from evals.benchmark.timing import ratio
from evals.pipe import COMMAND, Pipe

HOOK = Path(COMMAND).with_name("mini-tars-hook")
ROUNDS, ROUNDS_ALONE = 31, 5
MANY, MOST = 5_000, 50_000
FILES = [f"src/part{number % 10}/module{number}.py" for number in range(200)]
_COMMAND = "cd web && pnpm test --run 2>&1 | tail -5"
_LONG_COMMAND = "cat > notes.txt <<'EOF'\n" + "".join(f"line {n} of the notes\n" for n in range(45_000)) + "EOF"
BARE = "import sqlite3, json, argparse"


def measure(folder: Path) -> Iterator[list[str]]:
    """Yield a row for each hook: its time with a server running, and with none."""
    many, one_of_many = _project(folder / "many", MANY)
    most, one_of_most = _project(folder / "most", MOST)
    moved = moves.project(folder / "moved")
    team, one_of_the_team = teams.with_team_files(folder / "team")
    branchy, straight = (teams.with_branches(folder / f"branches-{count}", count) for count in (teams.BRANCHES, 0))
    hook = partial(_hook, environment=os.environ | {"XDG_CACHE_HOME": str(folder / "cache")})
    start = {"hook_event_name": "SessionStart", "source": "startup"}
    timers = {
        "Bare Python": partial(timing.run, sys.executable, "-c", BARE),
        "Session start": hook(many, start),
        "The first prompt, which fills the brief": hook(many, _prompt_about(one_of_many), after=start),
        "A later prompt": hook(many, _prompt_about(one_of_many)),
        "A file that no fact is about": hook(many, _reading("README.md"), answers=False),
        "A cited file": hook(many, _reading(FILES[0])),
        "Before an edit": hook(many, _editing(one_of_many) | {"hook_event_name": "PreToolUse"}, answers=False),
        "After an edit": hook(many, _editing(one_of_many)),
        "Before a harmless command": hook(many, _running("Pre", _COMMAND), answers=False),
        "After it": hook(many, _running("Post", _COMMAND), answers=False),
        "A stop": hook(many, _running("Pre", "tool0 --flag400")),
        "A failed command": hook(many, _failing(one_of_many)),
        "Before a command of 1 MB": hook(many, _running("Pre", _LONG_COMMAND), answers=False),
        "After it, with an output of 1 MB": hook(many, _running("Post", _LONG_COMMAND), answers=False),
        f"A prompt, {MOST:,} facts": hook(most, _prompt_about(one_of_most)),
        f"Session start, {moves.FACTS} facts whose files have moved": hook(moved, start, saying=moves.REMARK),
        f"Session start, {teams.FILES:,} team files": hook(team, start),
        "A later prompt there": hook(team, _prompt_about(one_of_the_team)),
        "Before a harmless command there": hook(team, _running("Pre", _COMMAND), answers=False),
        "The first start in a fresh clone of it": lambda: hook(_fresh_clone(team), start)(),
        f"The first start after a commit, {teams.COMMITS:,} commits": _after_a_commit(straight, hook(straight, start)),
        f"The same, with {teams.BRANCHES} abandoned branches": _after_a_commit(branchy, hook(branchy, start)),
    }
    alone = _medians(timers, ROUNDS_ALONE)
    with ExitStack() as stack:
        for repository in (many, most, moved, team, branchy, straight):
            command = [COMMAND, "serve", "--db", repository.with_suffix(".db")]
            server = stack.enter_context(Pipe(command, cwd=repository, stderr=subprocess.DEVNULL))
            server.handshake()
            server.call("search", query="ready")
        served = _medians(timers, ROUNDS)
    for name in timers:
        yield [name, *(ratio(each[name], each["Bare Python"]) for each in (served, alone))]


def _medians(timers: dict[str, Callable[[], float]], count: int) -> dict[str, float]:
    """Time each in turns, after one round that fills the caches."""
    rounds = [[timer() for timer in timers.values()] for _ in range(count + 1)][1:]
    return dict(zip(timers, map(median, zip(*rounds, strict=True)), strict=True))


def _project(repository: Path, size: int) -> tuple[Path, str]:
    """A repository whose facts all have keywords, of which a fifth cite a file and a twelfth avoid a command.

    Returns the newest's text too.
    """
    timing.run("git", "init", repository)
    timing.run("git", "-C", repository, "remote", "add", "origin", f"https://example.com/{repository.name}.git")
    for name in FILES:
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(Path(__file__).read_text("utf-8") + "TIMEOUT = 30\n", "utf-8")
    (repository / "README.md").write_text(" ".join(f"word{number % 400}" for number in range(1_000)), "utf-8")
    export = corpus.with_keywords(corpus.export(size), own_words=False)
    export["schema_version"] = 5
    for fact in export["facts"]:
        fact["project"] = repository.name
    for fact, name in zip(export["facts"][::5], itertools.cycle(FILES[: size // 25]), strict=False):
        fact["text"] += " TIMEOUT is 30."
        fact["files"] = [name]
        fact["seen"] = {"repository": repository.name, "held": {name: ["TIMEOUT", "30", "TIMEOUT 30"]}}
    for number, fact in enumerate(export["facts"][::12]):
        fact["avoid"] = [f"tool{number % 40} --flag{number}"]
        fact["avoid_editing"] = [f"generated/part{number % 40}/**"]
    source = repository.with_suffix(".json")
    source.write_text(json.dumps(export), "utf-8")
    timing.run(COMMAND, "import", source, "--db", repository.with_suffix(".db"))
    return repository, max((fact["text"] for fact in export["facts"][-20:] if not fact["superseded_by"]), key=len)


def _fresh_clone(repository: Path) -> Path:
    """Its database does not exist yet, so no server answers for it."""
    clone = repository.with_name(f"clone-{os.urandom(4).hex()}")
    timing.run("git", "clone", repository, clone)
    return clone


def _after_a_commit(repository: Path, timer: Callable[[], float]) -> Callable[[], float]:
    def timed() -> float:
        teams.commit(repository)
        return timer()

    return timed


def _reading(path: str) -> dict[str, object]:
    return {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": path}}


def _editing(fact: str) -> dict[str, object]:
    """Thirty lines of code, with a fact's words in a comment."""
    code = Path(corpus.__file__).read_text("utf-8")[-1500:]
    given = {"file_path": "src/new.py", "old_string": "", "new_string": f"{code}\n# {fact}"}
    return {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": given}


def _running(when: str, command: str) -> dict[str, object]:
    """After a command, its output is as long as it is and has no exit code, which is the costliest kind."""
    event = {"hook_event_name": f"{when}ToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    return event | ({"tool_response": command} if when == "Post" else {})


def _failing(fact: str) -> dict[str, object]:
    tool = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    return {"hook_event_name": "PostToolUseFailure", **tool, "error": f"Exit code 2\nError: {fact}"}


def _prompt_about(fact: str) -> dict[str, object]:
    """A long one, with pasted code."""
    pasted = Path(corpus.__file__).read_text("utf-8")[-1500:]
    prose = ". ".join([*corpus.questions(8), fact])
    return {"hook_event_name": "UserPromptSubmit", "prompt": f"{prose}\n```\n{pasted}\n```"}


def _hook(
    repository: Path,
    event: dict[str, object],
    *,
    answers: bool = True,
    saying: bytes = b"",
    after: dict[str, object] | None = None,
    environment: dict[str, str],
) -> Callable[[], float]:
    """Each call is the first of a session, so that nothing is left out as already shown, or comes `after` one event."""
    command = [HOOK, "--client", "claude-code", "--db", repository.with_suffix(".db")]

    def timed() -> float:
        place = {"cwd": str(repository), "session_id": os.urandom(8).hex()}
        if after:
            subprocess.run(command, input=json.dumps(after | place).encode(), env=environment, capture_output=True)
        sent = json.dumps(event | place).encode()
        began = time.perf_counter()
        answer = subprocess.run(command, input=sent, env=environment, capture_output=True, check=True).stdout
        taken = (time.perf_counter() - began) * 1000
        is_expected = (b"\\n#" in answer) == answers and saying in answer
        if not is_expected or b"mini-tars doctor" in answer:  # a hook that fails is quick, and exits 0
            raise RuntimeError(f"the hook timed did not give the answer expected: {answer!r}")
        return taken

    return timed
