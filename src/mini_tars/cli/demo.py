"""`mini-tars demo`: the real server and a real client, on a database that is thrown away."""

import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import anyio

from mini_tars.cli.client import call, connect
from mini_tars.common.text import to_json
from mini_tars.messages import say


def demo(_arguments: Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="mini-tars-demo-") as folder:
        anyio.run(_play, Path(folder) / "memory.db")
    print(f"\n{say('demo.end')}")


async def _play(database: Path) -> None:
    async with connect(database) as client:

        async def step(tool: str, **arguments: Any) -> dict[str, Any]:
            print(f"  > {tool} {to_json(arguments)}")
            reply = await call(client, tool, **arguments)
            if "error" in reply:
                raise RuntimeError(reply["error"])
            print("\n".join(f"    {line}" for line in _describe(reply)), flush=True)
            return reply

        print(say("demo.connected", tools=", ".join(tool.name for tool in (await client.list_tools()).tools)))
        print(f"\n{say('demo.remember')}")
        first = await step("remember", text=say("demo.fact.deploy"), project="kiln")
        await step("remember", text=say("demo.fact.database"), project="kiln")
        await step("remember", text=say("demo.fact.commits"))
        print(f"\n{say('demo.correct')}")
        await step("remember", text=say("demo.fact.correction"), supersedes=first["id"])
        print(f"\n{say('demo.search')}")
        await step("search", query=say("demo.query.deploy"))
        print(f"\n{say('demo.history')}")
        await step("search", query=say("demo.query.deploy"), include_superseded=True)
        print(f"\n{say('demo.unknown')}")
        await step("search", query=say("demo.query.unknown"))


def _describe(reply: dict[str, Any]) -> list[str]:
    if "id" in reply:
        return [say("fact.stored", id=reply["id"])]
    lines = [
        f"#{result['id']} {result['data']['text']}"
        + (f" ({say('fact.superseded', id=result['superseded_by'])})" if "superseded_by" in result else "")
        + (f" ({say('fact.weak')})" if result["weak_match"] else "")
        for result in reply["results"]
    ]
    return lines or [say("search.nothing")]
