"""The command `demo`: the real server and a real client, on a database that is thrown away."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from argparse import Namespace
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import anyio

from mini_tars.assistants.setup.clients import HOOK_MODULE
from mini_tars.cli.mcp_client import call, connect, own_server
from mini_tars.cli.output import print_heading
from mini_tars.common import git
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.facts.remarks import on_file
from mini_tars.messages import Message, phrases, say
from mini_tars.models import TEAM_FOLDER, Evidence
from mini_tars.tools.tool import Reply

_Step = Callable[..., Awaitable[Reply]]  # takes a tool's name and arguments, and shows the call

# The user's git may have no name set, or may sign its commits, or run hooks.
_PLAIN_GIT = (
    *("-c", "user.name=demo"),
    *("-c", "user.email=demo@example.com"),
    *("-c", "commit.gpgsign=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
)
_RUN_MODULE = (sys.executable, "-P", "-m")

_STOP_HEADING = Message(
    "8. A fact can name commands to avoid. The hook stops the assistant before it runs one:"
)
_TEAM_HEADING = Message(
    "9. Share that fact. A teammate's fresh clone, with no memory of its own, is stopped too:"
)


def demo(_arguments: Namespace, _settings: Settings) -> None:
    with tempfile.TemporaryDirectory(prefix="mini-tars-demo-") as folder:
        try:
            anyio.run(_play, Path(folder))
        except* BrokenPipeError:  # the client's tasks wrap it in a group
            raise BrokenPipeError from None
    print_heading(say("Done. The temporary database is gone, and yours was not touched."))


async def _play(folder: Path) -> None:
    database = folder / "memory.db"
    repository = folder / "kiln"
    repository.mkdir()
    has_git = git.run(repository, "init", "--quiet").status == 0
    server = own_server(database, repository)
    # With this cache, the hook's records are thrown away too.
    variables = server.variables | {"XDG_CACHE_HOME": str(folder)}

    async with connect(server) as client:

        async def step(tool: str, **arguments: Any) -> Reply:
            print(f"  > {tool} {to_json(arguments)}")
            reply = await call(client, tool, **arguments)
            _print_reply(reply)
            return reply

        listing = await client.list_tools()
        tools = ", ".join(tool.name for tool in listing.tools)
        print(say("Started a server on a temporary database. Its tools: {tools}", tools=tools))
        await _remember_and_correct(step)
        await _ask(step)
        if has_git:
            await _change_a_cited_file(step, repository)
        print_heading(_STOP_HEADING())
        rule = await step("remember", text=say("We use pnpm, never npm."), avoid=["npm install"])
        _try_npm_install(repository, database, variables)

    if has_git:
        print_heading(_TEAM_HEADING())
        _share(rule["id"], repository, database, variables)
        print("  $ git clone kiln teammate && cd teammate")
        git.run(folder, *_PLAIN_GIT, "clone", "kiln", "teammate")
        _try_npm_install(folder / "teammate", folder / "teammate.db", variables)


async def _remember_and_correct(step: _Step) -> None:
    print_heading(say("1. Remember three facts."))
    first = await step("remember", text=say("We deploy to production on Fridays."))
    await step("remember", text=say("Invoices are kept in PostgreSQL, for its transactions."))
    await step("remember", text=say("Prefers short commit subjects."), project="*")

    print_heading(say("2. Correct the first one."))
    correction = say("Production deploys moved to Tuesdays.")
    await step("remember", text=correction, supersedes=first["id"])


async def _ask(step: _Step) -> None:
    question = say("when do we deploy to production?")
    print_heading(say("3. Ask: only the current fact comes back."))
    await step("search", query=question)

    print_heading(say("4. The history is there when you want it."))
    await step("search", query=question, include_superseded=True)

    print_heading(say("5. Ask something it was never told."))
    await step("search", query=say("who designed the logo?"))

    print_heading(say("6. Ask in other words, in Portuguese."))
    await step("search", query=say("qual banco de dados usamos?"))


async def _change_a_cited_file(step: _Step, repository: Path) -> None:
    print_heading(say("7. A fact cites a file. When the file changes, the fact says so."))
    file = repository / ".nvmrc"
    file.write_text("20\n", "utf-8")
    await step("remember", text=say("Node 20 is pinned in .nvmrc."))
    print("  $ echo 22 > .nvmrc")
    file.write_text("22\n", "utf-8")
    await step("search", query=say("which Node version?"))


def _share(fact_id: int, repository: Path, database: Path, variables: dict[str, str]) -> None:
    """Share a fact, and commit its file."""
    print(f"  $ mini-tars share {fact_id}")
    command = [*_RUN_MODULE, "mini_tars", "share", str(fact_id), "--db", str(database)]
    subprocess.run(command, cwd=repository, env=variables, capture_output=True, check=True)
    print(f"  $ git add {TEAM_FOLDER} && git commit")
    git.run(repository, "add", "--force", TEAM_FOLDER)
    git.run(repository, *_PLAIN_GIT, "commit", "--message", "Share a fact")


def _try_npm_install(repository: Path, database: Path, variables: dict[str, str]) -> None:
    """Ask the real hook about the command, as a client does before it runs one."""
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": repository.name,
        "cwd": str(repository),
        "tool_name": "Bash",
        "tool_input": {"command": "npm install"},
    }
    hook = [*_RUN_MODULE, HOOK_MODULE, "--db", str(database), "--guards", "on"]
    answer = subprocess.run(
        hook, input=to_json(event).encode(), env=variables, capture_output=True, check=True
    )
    reason = json.loads(answer.stdout)["hookSpecificOutput"]["permissionDecisionReason"]
    print("  $ npm install")
    print(textwrap.indent(reason, "    "))


def _print_reply(reply: Reply) -> None:
    if "error" in reply:
        raise RuntimeError(reply["error"])
    if "id" in reply:
        lines = [phrases.FACT_STORED(id=reply["id"])]
    elif reply["results"]:
        lines = [_as_line(result) for result in reply["results"]]
    else:
        lines = [phrases.SEARCH_NOTHING()]
    for line in lines:
        print(f"    {line}", flush=True)


def _as_line(result: Reply) -> str:
    notes = []
    if "superseded_by" in result:
        notes.append(phrases.FACT_SUPERSEDED(id=result["superseded_by"]))
    if result["weak_match"]:
        notes.append(phrases.FACT_WEAK())
    for evidence in result["data"].get("evidence", ()):
        notes.append(on_file(Evidence(**evidence)))
    in_brackets = "".join(f" ({note})" for note in notes)
    return f"#{result['id']} {result['data']['text']}{in_brackets}"
