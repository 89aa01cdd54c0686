"""The person can see what the memory did, and settle what a review lists."""

import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from people import alone
from support import COMMAND, over_stdio, refused, snapshot

from mini_tars.common import folders

RULE = "We use pnpm, never npm."
INSTALL = {"tool_name": "Bash", "tool_input": {"command": "npm install zyzzyva"}}


@pytest.fixture
def ana(tmp_path):
    person = alone(tmp_path)
    person.save(RULE, "--avoid", "npm install")
    return person


def conversations(person, *flags):
    return json.loads(person("activity", "--json", *flags).out)["conversations"]


def use(person, fact_id=1):
    return json.loads(person("show", fact_id, "--json").out)["use"]


def reviewed(person):
    items = json.loads(person("review", "--json").out)["items"]
    return [(item["reason"], *(fact["id"] for fact in item["facts"])) for item in items]


def test_a_conversation_shows_what_was_shown_saved_stopped_and_overridden(ana, tmp_path):
    def send(name, **fields):
        ana.hook(name, "--client", "codex", session_id="today", **fields)

    send("SessionStart")
    saved = ana.save("Kilns are hot.")
    send("PostToolUse", tool_name="mcp__mini-tars__remember", tool_response=json.dumps({"id": saved}))
    for _ in range(3):
        send("PreToolUse", **INSTALL)
    [today] = [each for each in conversations(ana) if each["client"] == "codex"]
    deeds = {what: [(each["id"], each["moment"]) for each in today[what]] for what in list(today)[2:]}
    stop = [(1, "command")]
    assert deeds == {"saved": [(2, "remember")], "shown": [(1, "start")], "stopped": stop, "overridden": stop}
    assert f"  stopped at a command: #1 {RULE}\n" in ana("activity").out
    assert [each["saved"][0]["id"] for each in conversations(ana) if each["client"] == "cli"] == [1]
    assert use(ana) | {"last_shown": None} == {"shown": 1, "stopped": 1, "last_shown": None}
    assert conversations(ana, "--since", "2099-01-01") == conversations(ana.at(alone(tmp_path, "blog").folder)) == []


def test_the_record_holds_no_text_and_may_be_lost(ana):
    ana.brief()
    ana.hook("PreToolUse", **INSTALL)
    record = folders.cache() / "activity"
    written = repr(snapshot(record))
    assert "stopped" in written and not any(word in written for word in ("npm", "zyzzyva", "shop"))
    ana("forget", 1)
    assert "#1 (forgotten)" in ana("activity").out
    for file in record.rglob("*.log"):
        file.write_bytes(b"\xff cut short\n")
    assert conversations(ana) == []
    shutil.rmtree(record)
    record.touch()
    assert "no facts here yet" in ana.brief()


def test_looking_at_the_brief_is_no_use(ana):
    ana("brief", "--client", "codex")
    assert use(ana) == {"shown": 0, "stopped": 0, "last_shown": None}


@pytest.mark.slow
def test_fifty_hooks_at_once_lose_no_entry(ana):
    command = [Path(COMMAND).with_name("mini-tars-hook"), "--db", ana.db]
    with over_stdio("--db", ana.db, cwd=ana.folder) as server:
        server.tools()
        hooks = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(50)]
        for number, each in enumerate(hooks):
            event = {"hook_event_name": "SessionStart", "session_id": str(number), "cwd": str(ana.folder)}
            each.stdin.write(json.dumps(event).encode())
            each.stdin.close()
        answers = [each.stdout.read() for each in hooks]
    for each in hooks:
        each.stdout.close()
        each.wait()
    assert use(ana)["shown"] == sum(RULE.encode() in answer for answer in answers) == 50


@pytest.mark.parametrize(
    ("client", "event", "key"),
    [
        ("claude-code", "PreToolUse", "systemMessage"),
        ("codex", "PreToolUse", "systemMessage"),
        ("gemini", "BeforeTool", "systemMessage"),
        ("copilot", "PreToolUse", "message"),
        ("cursor", "preToolUse", "user_message"),
    ],
)
def test_the_person_sees_a_stop_in_one_line(ana, client, event, key):
    sent = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(ana.folder), **INSTALL})
    command = [Path(COMMAND).with_name("mini-tars-hook"), "--db", ana.db, "--client", client]
    first_line = subprocess.check_output(command, input=sent.encode()).splitlines()[0]
    assert json.loads(first_line)[key] == f'mini-tars stopped a command: #1 "{RULE}"'


def test_a_stop_that_is_usually_overridden_is_listed_until_it_is_changed(ana):
    for session in "ab":
        assert reviewed(ana) == []
        for _ in range(2):
            ana.hook("PreToolUse", session_id=session, **INSTALL)
    assert reviewed(ana) == [("overridden", 1)]
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=1)):
        ana("edit", 1, "--avoid", "npm install !--global")
        assert reviewed(ana) == []


@pytest.mark.parametrize(
    ("days", "expected"), [(range(0, 99, 7), [("unused", 2)]), (range(0, 85, 7), []), ([0, 98], [])]
)
def test_a_fact_that_90_days_of_use_never_needed_is_listed_and_still_holds(ana, days, expected):
    ana.save("Kilns are hot.")
    ana.save("Walnut is oiled.")
    for day in days:
        with time_machine.travel(datetime.now(UTC) + timedelta(day)):
            ana.is_stopped("npm install")
            ana("search", "walnut")
    with time_machine.travel(datetime.now(UTC) + timedelta(day)):
        assert reviewed(ana) == expected
        assert len(ana.texts()) == 3
        assert len(list((folders.cache() / "activity").rglob("*.log"))) <= 13


def test_a_dismissed_item_returns_only_when_the_fact_or_its_evidence_changes(ana):
    ana.write("setup.cfg", "python = 3.11\nport = 8080\n")
    stale, passing = ana.save("setup.cfg has Python 3.11 and port 8080."), ana.save("Use the old queue for now.")
    ana.write("setup.cfg", "python = 3.12\nport = 8080\n")
    refused("invalid_argument", "review", "--dismiss", stale, 1, "--db", ana.db, cwd=ana.folder)
    assert reviewed(ana) == [("stale", stale), ("time_bound", passing)]
    ana("review", "--dismiss", stale, passing)
    ana.commit()
    assert reviewed(ana) == []
    ana.write("setup.cfg", "python = 3.12\nport = 9090\n")
    ana("edit", passing, "--text", "Use the new queue for now.")
    assert reviewed(ana) == [("stale", stale), ("time_bound", passing)]
