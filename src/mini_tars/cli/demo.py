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
from mini_tars.messages import cli as say
from mini_tars.models import TEAM_FOLDER, Evidence

# The user's git may have no name set, or may sign its commits, or run hooks.
_PLAIN_GIT = (
    *("-c", "user.name=demo", "-c", "user.email=demo@example.com"),
    *("-c", "commit.gpgsign=false", "-c", f"core.hooksPath={os.devnull}"),
)


def demo(_arguments: Namespace, _settings: Settings) -> None:
    with tempfile.TemporaryDirectory(prefix="mini-tars-demo-") as folder:
        anyio.run(_play, Path(folder))
    print(f"\n{say.DEMO_END()}")


async def _play(folder: Path) -> None:
    repository = folder / "kiln"
    repository.mkdir()
    has_git = git.run(repository, "init", "--quiet").status == 0
    server = own_server(folder / "memory.db", repository)
    variables = server.variables | {"XDG_CACHE_HOME": str(folder)}  # so the hook's records are thrown away too
    async with connect(server) as client:

        async def step(tool: str, **arguments: Any) -> dict[str, Any]:
            print(f"  > {tool} {to_json(arguments)}")
            reply = await call(client, tool, **arguments)
            if "error" in reply:
                raise RuntimeError(reply["error"])
            print("\n".join(f"    {line}" for line in _describe(reply)), flush=True)
            return reply

        print(say.DEMO_CONNECTED(tools=", ".join(tool.name for tool in (await client.list_tools()).tools)))
        print(f"\n{say.DEMO_REMEMBER()}")
        first = await step("remember", text=say.DEMO_FACT_DEPLOY())
        await step("remember", text=say.DEMO_FACT_DATABASE())
        await step("remember", text=say.DEMO_FACT_COMMITS(), project="*")
        print(f"\n{say.DEMO_CORRECT()}")
        await step("remember", text=say.DEMO_FACT_CORRECTION(), supersedes=first["id"])
        print(f"\n{say.DEMO_SEARCH()}")
        await step("search", query=say.DEMO_QUERY_DEPLOY())
        print(f"\n{say.DEMO_HISTORY()}")
        await step("search", query=say.DEMO_QUERY_DEPLOY(), include_superseded=True)
        print(f"\n{say.DEMO_UNKNOWN()}")
        await step("search", query=say.DEMO_QUERY_UNKNOWN())
        print(f"\n{say.DEMO_OTHER_WORDS()}")
        await step("search", query=say.DEMO_QUERY_DATABASE())
        if has_git:
            print(f"\n{say.DEMO_STALE()}")
            (repository / ".nvmrc").write_text("20\n", "utf-8")
            await step("remember", text=say.DEMO_FACT_NODE())
            print("  $ echo 22 > .nvmrc")
            (repository / ".nvmrc").write_text("22\n", "utf-8")
            await step("search", query=say.DEMO_QUERY_NODE())
        print(f"\n{say.DEMO_STOP()}")
        rule = await step("remember", text=say.DEMO_FACT_PNPM(), avoid=["npm install"])
        _try_npm_install(repository, folder / "memory.db", variables)
    if has_git:
        print(f"\n{say.DEMO_TEAM()}")
        _share_and_clone(rule["id"], folder, variables)
        _try_npm_install(folder / "teammate", folder / "teammate.db", variables)


def _share_and_clone(fact_id: int, folder: Path, variables: dict[str, str]) -> None:
    """Share a fact of `kiln`, commit its file, and clone the repository as `teammate`."""
    repository = folder / "kiln"
    print(f"  $ mini-tars share {fact_id}")
    share = [sys.executable, "-P", "-m", "mini_tars", "share", str(fact_id), "--db", str(folder / "memory.db")]
    subprocess.run(share, cwd=repository, env=variables, capture_output=True, check=True)
    print(f"  $ git add {TEAM_FOLDER} && git commit")
    git.run(repository, "add", "--force", TEAM_FOLDER)
    git.run(repository, *_PLAIN_GIT, "commit", "--message", "Share a fact")
    print("  $ git clone kiln teammate && cd teammate")
    git.run(folder, *_PLAIN_GIT, "clone", "kiln", "teammate")


def _try_npm_install(repository: Path, database: Path, variables: dict[str, str]) -> None:
    """Ask the real hook about the command, as a client does before it runs one, and print the answer."""
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": repository.name,
        "cwd": str(repository),
        "tool_name": "Bash",
        "tool_input": {"command": "npm install"},
    }
    hook = [sys.executable, "-P", "-m", HOOK_MODULE, "--db", str(database), "--guards", "on"]
    answer = subprocess.run(hook, input=to_json(event).encode(), env=variables, capture_output=True, check=True)
    reason = json.loads(answer.stdout)["hookSpecificOutput"]["permissionDecisionReason"]
    print("  $ npm install")
    print(textwrap.indent(reason, "    "))


def _describe(reply: dict[str, Any]) -> list[str]:
    if "id" in reply:
        return [say.FACT_STORED(id=reply["id"])]
    lines = [
        f"#{result['id']} {result['data']['text']}"
        + (f" ({say.FACT_SUPERSEDED(id=result['superseded_by'])})" if "superseded_by" in result else "")
        + (f" ({say.FACT_WEAK()})" if result["weak_match"] else "")
        + "".join(f" ({on_file(Evidence(**each))})" for each in result["data"].get("evidence", ()))
        for result in reply["results"]
    ]
    return lines or [say.SEARCH_NOTHING()]
