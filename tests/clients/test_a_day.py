"""A day of work in each real program, from `setup --write`. No test approves a tool of ours."""

import json
import sys
from collections.abc import Callable
from typing import NamedTuple

import pytest
from programs import CLAUDE, CODEX, COPILOT, GEMINI, PROGRAMS, Home, obstacle, our_tool, own_tool
from support import repository

pytestmark = pytest.mark.programs

STANDING, SAVED = "Releases are signed on Thursdays.", "Walnut shelves are oiled twice."
RULE = "Never fire the kiln on a Sunday."
FIX = "A thermocouple drift error means that the pyrometer needs a reset."
ABOUT_THE_EDIT = "Recipes give silica and feldspar in grams, never in ounces."
FIRST_PROMPT, TASK = "Good morning, keeper.", "Count the bowls."


class Ways(NamedTuple):
    """How to drive one program through the day."""

    own_tools: list[str]  # what a user answers to its questions about its own shell and editor
    prompt: list[str]
    resume: list[str]
    subagent: list  # steps; the subagent itself takes those in the middle
    compact: Callable[[Home], list[str]]  # prepares a compaction, and returns the words of the run that has it


def lower_geminis_threshold(home):
    settings = json.loads((home.folder / GEMINI.settings_file).read_text())
    settings["model"]["compressionThreshold"] = 0.000001
    home.write(GEMINI.settings_file, json.dumps(settings))
    return ["--resume", "latest", "-p", "Go on."]


WAYS = {
    "claude": Ways(
        ["--allowedTools", "Bash,Write"],
        ["-p"],
        ["--continue", "-p"],
        [own_tool("Agent", description="d", prompt=TASK, subagent_type="general-purpose", run_in_background=False)],
        lambda _home: ["--continue", "-p", "/compact"],
    ),
    "codex": Ways(
        CODEX.before_prompt,
        [],
        ["resume", "--last"],
        [
            own_tool("collaboration.spawn_agent", message=TASK, task_name="t", fork_turns="none"),
            own_tool("collaboration.wait_agent", timeout_ms=20_000),
        ],
        lambda _home: ["-c", "model_auto_compact_token_limit=1", "resume", "--last", "Go on."],
    ),
    "gemini": Ways(
        ["--allowed-tools", "run_shell_command,write_file"],
        ["-p"],
        ["--resume", "latest", "-p"],
        [
            own_tool("invoke_agent", agent_name="generalist", prompt=TASK),
            own_tool("read_file", file_path="fire.sh"),
            own_tool("complete_task", result={"response": "Twelve."}),
        ],
        lower_geminis_threshold,
    ),
    "copilot": Ways(
        ["--allow-tool", "shell", "--allow-tool", "write"],
        ["-p"],
        ["--continue", "-p"],
        [own_tool("task", agent_type="general-purpose", name="n", description="d", prompt=TASK, mode="sync")],
        lambda _home: ["--continue", "-p", "/compact"],
    ),
}


@pytest.fixture(autouse=True)
def runnable():
    if reason := obstacle():
        pytest.skip(reason)


@pytest.fixture
def studio(tmp_path):
    folder = repository(tmp_path / "studio")
    scripts = {"fire.sh": "echo fired >> firings", "check.sh": "echo 'pyrometer error: thermocouple drift'; exit 3"}
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o700)
    return folder


def home_with_facts(tmp_path, program, studio):
    """A memory so large that its brief has the standing rule, and none of the other three."""
    home = Home(tmp_path, [program])
    if program is CLAUDE:
        home.write(CLAUDE.settings_file, "{}")
    old = ("--date", "2020-01-01")
    for words in ([STANDING, "--importance", "3"], [RULE, "--avoid", "fire.sh --hot", *old], [FIX, *old]):
        home.mini_tars("remember", *words, cwd=studio)
    home.mini_tars("remember", ABOUT_THE_EDIT, *old, cwd=studio)
    filler = (" ".join(f"shelf{number}x{place}" for place in range(15)) for number in range(100))
    (tmp_path / "filler.json").write_text(json.dumps([{"name": "Shelf", "observations": list(filler)}]))
    home.mini_tars("import", tmp_path / "filler.json", cwd=studio)
    home.mini_tars("setup", program.client, "--write")
    return home


def first_with(text, requests):
    return next((place for place, request in enumerate(requests) if text in request.text), None)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_a_day(tmp_path, studio, program, subtests):
    home, ways = home_with_facts(tmp_path, program, studio), WAYS[program.name]

    def send(words, *steps):
        return home.send(program, [*ways.own_tools, *words], *steps, cwd=studio)

    requests = send(
        [*ways.prompt, FIRST_PROMPT],
        our_tool("remember", text=SAVED),
        program.shell("./fire.sh --hot"),
        program.shell("./check.sh | tail -5"),
        program.write(studio / "recipe.txt", "silica 3 ounces, feldspar 5 ounces"),
    )
    with subtests.test("start"):
        assert requests[0].text.count(STANDING) == 1
        assert requests[0].our_tools.keys() >= {"remember", "search", "list_recent"}
    with subtests.test("save"):
        if program is COPILOT:
            pytest.skip("save: Copilot CLI has no lasting approval outside a folder, and cannot ask with -p")
        assert SAVED in home.mini_tars("list", cwd=studio)
    with subtests.test("a stop, a piped failure and an edit"):
        assert [first_with(text, requests) for text in (RULE, FIX, ABOUT_THE_EDIT)] == [2, 3, 4]
        assert not (studio / "firings").exists()

    with subtests.test("resume"):
        [request] = send([*ways.resume, "I am back."])
        assert STANDING in request.text
        assert FIRST_PROMPT in request.text

    with subtests.test("subagent"):
        requests = send([*ways.resume, "Delegate it."], *ways.subagent)
        subagents = [request for request in requests if "Delegate it." not in request.text]
        assert STANDING in subagents[-1].text

    with subtests.test("compaction"):
        look = program.shell("ls") if program is GEMINI else None  # whose next tool call is what brings the brief
        send(ways.compact(home), look)
        request = send([*ways.resume, "Carry on."])[-1]
        assert STANDING in request.text

    with subtests.test("a missing hook"):
        (tmp_path / "bin" / "mini-tars-hook").unlink()
        requests = send([*ways.prompt, "Fire it."], program.shell("./fire.sh --hot; echo status-$?"))
        assert STANDING not in requests[0].text
        assert "status-0" in requests[-1].text


def test_copilot_brings_a_fact_for_a_slow_failure_and_has_our_tools_beside_forty_others(tmp_path, studio):
    home = home_with_facts(tmp_path, COPILOT, studio)
    (tmp_path / "crowd.py").write_text(
        "from mcp.server import MCPServer\n"
        "server = MCPServer('crowd')\n"
        "for number in range(40):\n"
        "    server.add_tool(lambda text='': text, name=f'tool{number}', description='Echoes.')\n"
        "server.run()\n"
    )
    servers = json.loads((home.folder / ".copilot/mcp-config.json").read_text())
    servers["mcpServers"]["crowd"] = {"command": sys.executable, "args": [str(tmp_path / "crowd.py")], "tools": ["*"]}
    home.write(".copilot/mcp-config.json", json.dumps(servers))
    slow = own_tool("bash", command="sleep 3; ./check.sh", description="run", mode="async", shellId="slow")
    requests = home.ask(COPILOT, "Go on.", slow, own_tool("read_bash", shellId="slow", delay=10), cwd=studio)
    assert "crowd" in requests[0].text
    assert requests[0].our_tools.keys() >= {"remember", "search"}
    assert first_with(FIX, requests) == 2


@pytest.mark.parametrize("rival", ["CLAUDE.local.md", ".claude/CLAUDE.md", "../CLAUDE.md"])
def test_claude_code_is_offered_the_rules_of_an_agents_file_that_it_passes_over(tmp_path, studio, rival):
    home = Home(tmp_path, [CLAUDE])
    (studio / "AGENTS.md").write_text(f"- {RULE}\n")
    (studio / rival).parent.mkdir(exist_ok=True)
    (studio / rival).write_text("Be brief.\n")
    home.mini_tars("import", "AGENTS.md", cwd=studio)
    home.mini_tars("setup", "claude-code", "--write")
    [request] = home.ask(CLAUDE, "Go on.", cwd=studio)
    assert request.text.count(RULE) == 1


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_learn_gives_one_repositorys_prompts_and_nothing_else(tmp_path, studio, program):
    home, other, secret = Home(tmp_path, [program]), repository(tmp_path / "garden"), "Tr0ub4dor3xQ9"
    home.mini_tars("remember", STANDING, cwd=studio)
    home.mini_tars("setup", program.client, "--write")
    home.ask(program, f"Always wedge twice. DB_PASSWORD={secret}", program.shell("./check.sh"), cwd=studio)
    home.ask(program, "Water the ferns.", cwd=other)
    prompts = json.loads(home.mini_tars("learn", "--json", cwd=studio))["prompts"]
    assert [(each["client"], each["data"]["text"]) for each in prompts] == [
        (program.client, "Always wedge twice. DB_PASSWORD=***")
    ]
