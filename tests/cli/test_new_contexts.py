"""The brief is there whenever the context is new, and a failure brings its fact however it arrives."""

import json

import pytest
from support import hook, repository, run

STANDING = "Releases are signed on Thursdays."
FIX = "A thermocouple drift error means that the pyrometer needs a reset."
OUTPUT = "pyrometer error: thermocouple drift"
READ = {"tool_name": "read_file", "tool_input": {"file_path": "a.txt"}}


@pytest.fixture
def shop(tmp_path):
    folder = repository(tmp_path / "shop")
    run("remember", STANDING, "--importance", 3, cwd=folder)
    return folder


def conversation(client, folder):
    def send(name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(folder), **fields}
        return json.dumps(hook(event, "--client", client))

    return send


@pytest.mark.parametrize("next_event", ["UserPromptSubmit", "PostToolUse"])
def test_in_copilot_it_returns_at_a_resume_and_once_after_a_compaction(shop, next_event):
    send = conversation("copilot", shop)
    assert STANDING in send("SessionStart", source="new")
    assert STANDING in send("SessionStart", source="resume")
    send("PreCompact")
    assert [STANDING in send(next_event, prompt="Go on.", **READ) for _ in range(2)] == [True, False]


def test_in_gemini_it_follows_the_prompt_and_returns_after_a_silent_compression(shop, tmp_path):
    send, transcript = conversation("gemini", shop), tmp_path / "session.jsonl"
    assert send("SessionStart", source="startup") == "null"
    assert STANDING in send("BeforeAgent", prompt="Hi.", transcript_path=str(transcript))
    for summary, is_new in (("One", True), ("One", False), ("Two", True)):
        with transcript.open("a") as file:
            file.write(f'{{"$set":{{"messages":[{{"text":"<state_snapshot>{summary}</state_snapshot>"}}]}}}}\n')
        assert (STANDING in send("AfterTool", transcript_path=str(transcript), **READ)) == is_new


def test_geminis_subagent_gets_a_brief_and_uses_up_none_of_its_parents_offers(shop):
    send, delegation = conversation("gemini", shop), {"tool_name": "invoke_agent", "tool_input": {"prompt": "Look."}}
    send("SessionStart")
    send("BeforeAgent", prompt="Hi.")
    run("remember", FIX, "--files", "a.txt", cwd=shop)
    send("BeforeTool", **delegation)
    assert STANDING in send("AfterTool", **READ)
    send("AfterTool", **delegation)
    answer = send("AfterTool", **READ)
    assert FIX in answer and STANDING not in answer


@pytest.mark.parametrize(
    ("command", "is_brought"),
    [("make test 2>&1 | tail", True), ("make test; echo done", True), ("make test", False), ("cat log | tail", False)],
)
@pytest.mark.parametrize(
    "response",
    [{"stdout": OUTPUT, "stderr": ""}, {"llmContent": OUTPUT}, {"text_result_for_llm": f"{OUTPUT}\n<exit code 0>"}],
)
def test_a_failure_behind_a_pipe_brings_its_fact(shop, command, response, is_brought):
    run("remember", FIX, cwd=shop)
    tool = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response}
    assert (FIX in conversation("claude-code", shop)("PostToolUse", **tool)) == is_brought


def test_a_failure_in_cursors_own_event_brings_its_fact(shop):
    run("remember", FIX, cwd=shop)
    send, tool = conversation("cursor", shop), {"tool_name": "Shell", "tool_input": {"command": "make"}}
    assert FIX in json.loads(send("postToolUseFailure", error_message=OUTPUT, **tool))["additional_context"]
    assert send("beforeShellExecution", command="make") == "{}"


@pytest.mark.parametrize(
    ("client", "other_file", "content", "is_offered"),
    [
        ("claude-code", "README.md", "", False),
        ("claude-code", "../home/.claude/CLAUDE.md", "", False),
        ("claude-code", "CLAUDE.local.md", "", True),
        ("claude-code", ".claude/CLAUDE.md", "", True),
        ("claude-code", "../CLAUDE.md", "", True),
        ("gemini", "README.md", "", True),
        ("gemini", ".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}}', False),
    ],
)
def test_a_rule_is_withheld_only_from_a_client_that_really_loads_it(shop, client, other_file, content, is_offered):
    (shop / "AGENTS.md").write_text("- Wedge the clay twice.\n")
    run("import", "AGENTS.md", cwd=shop)
    (shop / other_file).parent.mkdir(exist_ok=True)
    (shop / other_file).write_text(content)
    assert ("Wedge" in run("brief", "--client", client, cwd=shop).out) == is_offered
