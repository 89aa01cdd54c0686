"""`mini-tars demo`: the real server and a real client, on a database that is thrown away."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from argparse import Namespace
from pathlib import Path
from typing import Any

import anyio

from mini_tars.assistants.setup.clients import HOOK_MODULE
from mini_tars.cli.mcp_client import call, connect, own_server
from mini_tars.common import git
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.facts.remarks import on_file
from mini_tars.messages import Message, phrases, say
from mini_tars.models import TEAM_FOLDER, Evidence

# The user's git may have no name set, or may sign its commits, or run hooks.
_PLAIN_GIT = (
    *("-c", "user.name=demo", "-c", "user.email=demo@example.com"),
    *("-c", "commit.gpgsign=false", "-c", f"core.hooksPath={os.devnull}"),
)

_DEMO_END = Message("Done. The temporary database is gone, and yours was not touched.")
_DEMO_REMEMBER = Message("1. Remember three facts.")
_DEMO_CORRECT = Message("2. Correct the first one.")
_DEMO_SEARCH = Message("3. Ask: only the current fact comes back.")
_DEMO_QUERY_DEPLOY = Message("when do we deploy to production?")
_DEMO_HISTORY = Message("4. The history is there when you want it.")
_DEMO_UNKNOWN = Message("5. Ask something it was never told.")
_DEMO_OTHER_WORDS = Message("6. Ask in other words, in Portuguese.")
_DEMO_STALE = Message("7. A fact cites a file. When the file changes, the fact says so.")
_DEMO_STOP = Message(
    "8. A fact can name commands to avoid. The hook stops the assistant before it runs one:"
)
_DEMO_TEAM = Message(
    "9. Share that fact. A teammate's fresh clone, with no memory of its own, is stopped too:"
)


def demo(_arguments: Namespace, _settings: Settings) -> None:
    with tempfile.TemporaryDirectory(prefix="mini-tars-demo-") as folder:
        anyio.run(_play, Path(folder))
    print(f"\n{_DEMO_END()}")


async def _play(folder: Path) -> None:
    repository = folder / "kiln"
    repository.mkdir()
    has_git = git.run(repository, "init", "--quiet").status == 0
    server = own_server(folder / "memory.db", repository)
    # so the hook's records are thrown away too
    variables = server.variables | {"XDG_CACHE_HOME": str(folder)}
    async with connect(server) as client:

        async def step(tool: str, **arguments: Any) -> dict[str, Any]:
            print(f"  > {tool} {to_json(arguments)}")
            reply = await call(client, tool, **arguments)
            if "error" in reply:
                raise RuntimeError(reply["error"])
            print("\n".join(f"    {line}" for line in _describe(reply)), flush=True)
            return reply

        print(
            say(
                "Started a server on a temporary database. Its tools: {tools}",
                tools=", ".join(tool.name for tool in (await client.list_tools()).tools),
            )
        )
        print(f"\n{_DEMO_REMEMBER()}")
        first = await step("remember", text=say("We deploy to production on Fridays."))
        await step("remember", text=say("Invoices are kept in PostgreSQL, for its transactions."))
        await step("remember", text=say("Prefers short commit subjects."), project="*")
        print(f"\n{_DEMO_CORRECT()}")
        await step(
            "remember", text=say("Production deploys moved to Tuesdays."), supersedes=first["id"]
        )
        print(f"\n{_DEMO_SEARCH()}")
        await step("search", query=_DEMO_QUERY_DEPLOY())
        print(f"\n{_DEMO_HISTORY()}")
        await step("search", query=_DEMO_QUERY_DEPLOY(), include_superseded=True)
        print(f"\n{_DEMO_UNKNOWN()}")
        await step("search", query=say("who designed the logo?"))
        print(f"\n{_DEMO_OTHER_WORDS()}")
        await step("search", query=say("qual banco de dados usamos?"))
        if has_git:
            print(f"\n{_DEMO_STALE()}")
            (repository / ".nvmrc").write_text("20\n", "utf-8")
            await step("remember", text=say("Node 20 is pinned in .nvmrc."))
            print("  $ echo 22 > .nvmrc")
            (repository / ".nvmrc").write_text("22\n", "utf-8")
            await step("search", query=say("which Node version?"))
        print(f"\n{_DEMO_STOP()}")
        rule = await step("remember", text=say("We use pnpm, never npm."), avoid=["npm install"])
        _try_npm_install(repository, folder / "memory.db", variables)
    if has_git:
        print(f"\n{_DEMO_TEAM()}")
        _share_and_clone(rule["id"], folder, variables)
        _try_npm_install(folder / "teammate", folder / "teammate.db", variables)


def _share_and_clone(fact_id: int, folder: Path, variables: dict[str, str]) -> None:
    """Share a fact of `kiln`, commit its file, and clone the repository as `teammate`."""
    repository = folder / "kiln"
    print(f"  $ mini-tars share {fact_id}")
    share = [
        sys.executable,
        "-P",
        "-m",
        "mini_tars",
        "share",
        str(fact_id),
        "--db",
        str(folder / "memory.db"),
    ]
    subprocess.run(share, cwd=repository, env=variables, capture_output=True, check=True)
    print(f"  $ git add {TEAM_FOLDER} && git commit")
    git.run(repository, "add", "--force", TEAM_FOLDER)
    git.run(repository, *_PLAIN_GIT, "commit", "--message", "Share a fact")
    print("  $ git clone kiln teammate && cd teammate")
    git.run(folder, *_PLAIN_GIT, "clone", "kiln", "teammate")


def _try_npm_install(repository: Path, database: Path, variables: dict[str, str]) -> None:
    """Ask the real hook about the command, as a client does before it runs one, and print the
    answer.
    """
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": repository.name,
        "cwd": str(repository),
        "tool_name": "Bash",
        "tool_input": {"command": "npm install"},
    }
    hook = [sys.executable, "-P", "-m", HOOK_MODULE, "--db", str(database), "--guards", "on"]
    answer = subprocess.run(
        hook, input=to_json(event).encode(), env=variables, capture_output=True, check=True
    )
    reason = json.loads(answer.stdout)["hookSpecificOutput"]["permissionDecisionReason"]
    print("  $ npm install")
    print(textwrap.indent(reason, "    "))


def _describe(reply: dict[str, Any]) -> list[str]:
    if "id" in reply:
        return [phrases.FACT_STORED(id=reply["id"])]
    lines = [
        f"#{result['id']} {result['data']['text']}"
        + (
            f" ({phrases.FACT_SUPERSEDED(id=result['superseded_by'])})"
            if "superseded_by" in result
            else ""
        )
        + (f" ({phrases.FACT_WEAK()})" if result["weak_match"] else "")
        + "".join(f" ({on_file(Evidence(**each))})" for each in result["data"].get("evidence", ()))
        for result in reply["results"]
    ]
    return lines or [phrases.SEARCH_NOTHING()]
