"""`avoid`, the commands that it stops, and the facts that a failed command brings."""

import json

import pytest
from support import exported, hook, refused, run, snapshot

from mini_tars.common import folders

PNPM = "We use pnpm, never npm."
FIX = "A quorble handshake timeout means that the flux rig needs a power cycle."
ERROR = "flux: error: quorble handshake timeout on rig 3"


def before(command, *flags, **fields):
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    return hook(event | fields, *flags)


def test_gemini_and_cursor_are_stopped_in_their_own_words(service):
    service.remember(PNPM, avoid=["npm install"])
    gemini = before("npm install", hook_event_name="BeforeTool", tool_name="run_shell_command")
    assert gemini["decision"] == "deny" and PNPM in gemini["reason"]
    cursor = hook({"hook_event_name": "beforeShellExecution", "conversation_id": "c", "command": "npm install"})
    assert cursor["permission"] == "deny" and PNPM in cursor["agent_message"]


def test_nothing_is_stopped_that_could_not_be_waived_or_is_not_current_and_in_scope(service, db, monkeypatch):
    service.remember("Another project's.", project="lab", avoid=["make"])
    service.remember("Expired.", avoid=["make"], date="2020-01-01", expires="2020-01-02")
    service.remember("Make is fine now.", supersedes=service.remember("Old.", avoid=["make"]), avoid=[])
    assert before("make") is None
    service.remember(PNPM, avoid=["npm install"])
    assert before("npm install", session_id="") is before("npm install", "--guards=off") is None
    run("config", "guards", "off")
    assert before("npm install") is None
    monkeypatch.setenv("MINI_TARS_GUARDS", "1")
    folders.cache().mkdir(parents=True, exist_ok=True)
    (folders.cache() / "sessions").write_text("in the way")
    assert before("npm install") is None
    db.write_text("damaged " * 99)
    assert before("npm install") is None


def test_avoid_is_added_to_edited_merged_and_erased(client, db, tmp_path):
    def avoided(*flags):
        return [fact.get("avoid") for fact in exported(*flags)["facts"]]

    client.call("remember", text=PNPM, project="shop", avoid=["npm  install"])
    assert client.call("remember", text=PNPM, project="shop", avoid=["npm ci"])["updated"]
    client.call("remember", text="We use pnpm 10, never npm.", supersedes=1, avoid=["npm install", "npm ci"])
    assert client.call("search", query="pnpm")["results"][0]["data"]["avoid"] == ["npm install", "npm ci"]
    other = "--db", tmp_path / "other.db"
    for patterns in (["yarn -D", "yarn -d"], None):
        run("edit", 2, *(word for each in patterns or ["none"] for word in ("--avoid", each)))
        assert avoided()[1:] == [patterns]
    run("edit", 2, "--avoid", "zyzzyva")
    run("import", "-", "--merge", *other, stdin=json.dumps(exported()).encode())
    assert ["zyzzyva"] in avoided(*other) and "zyzzyva" in run("show", 2).out
    run("forget", 2)
    assert not any(b"zyzzyva" in data for data in snapshot(db.parent).values())


@pytest.mark.parametrize(
    ("code", "patterns"),
    [
        ("invalid_argument", "* *"),
        ("invalid_argument", "x" * 201),
        ("invalid_argument", ",".join("abcdefghijk")),
        ("looks_like_secret", "curl ghp_" + "a1B2" * 9),
    ],
)
def test_a_bad_pattern_is_refused(code, patterns):
    refused(code, "remember", PNPM, "--avoid", patterns)


@pytest.mark.parametrize(
    ("name", "command", "result", "is_offered"),
    [
        ("PostToolUseFailure", "make", {"error": f"Exit code 2\n{ERROR}"}, True),
        ("PostToolUseFailure", "make", {"error": "noise\n" * 200_000 + ERROR}, True),
        ("AfterTool", "make", {"tool_response": {"llmContent": f"Output: {ERROR}\nExit Code: 2"}}, True),
        ("PostToolUse", "make", {"tool_result": {"text_result_for_llm": f"{ERROR}\n<shellId: 1 exit code 2>"}}, True),
        ("PostToolUse", "make", {"tool_response": ERROR}, True),
        ("postToolUse", "make", {"tool_output": json.dumps({"exitCode": 1, "stdout": ERROR})}, True),
        ("PostToolUseFailure", "make", {"error": ERROR, "is_interrupt": True}, False),
        ("PostToolUseFailure", "make", {"error": "Exit code 1\nmake: no rule for the target"}, False),
        ("PostToolUse", "make", {"tool_response": {"stdout": ERROR}}, False),
        ("AfterTool", "make", {"tool_response": {"llmContent": f"Output: {ERROR}"}}, False),
        ("PostToolUse", "make", {"tool_result": {"text_result_for_llm": f"{ERROR}\n<shellId: 1 exit code 0>"}}, False),
        ("PostToolUse", "make", {"tool_response": "flux rig: quorble handshake, 0 errors"}, False),
        ("PostToolUse", "cd logs; rg error | head", {"tool_response": ERROR}, False),
    ],
)
def test_a_failure_brings_its_fact_once_even_after_the_brief(service, name, command, result, is_offered):
    service.remember(FIX)
    assert FIX in str(hook({"hook_event_name": "SessionStart", "session_id": "s"}))
    event = {"hook_event_name": name, "session_id": "s", "tool_name": "Bash", "tool_input": {"command": command}}
    assert [FIX in str(hook(event | result)) for _ in range(2)] == [is_offered, False]
    assert not any(b"handshake" in data for data in snapshot(folders.cache()).values())


@pytest.mark.slow
def test_the_demo_stops_a_command():
    assert "$ npm install\n    mini-tars stopped this command" in run("demo").out
    assert not (folders.cache() / "sessions").exists()
