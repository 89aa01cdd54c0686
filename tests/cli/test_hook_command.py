"""`mini-tars-hook`, fed what each client's documentation says that it sends."""

import io
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import COMMAND, git, over_stdio, repository, run, snapshot, sql

from mini_tars import hook as hooks
from mini_tars.common import folders

HOOK = str(Path(COMMAND).with_name("mini-tars-hook"))
TAX = "Zebrafish amounts are whole cents."


@pytest.fixture
def shop(tmp_path, service):
    service.remember(TAX, "2026-01-01", "shop", files=["billing/"])
    return repository(tmp_path / "shop")


def fire(event, *flags, encoding="utf-8", **options):
    data = event if isinstance(event, bytes) else json.dumps(event).encode(encoding)
    done = subprocess.run([HOOK, *flags], input=data, capture_output=True, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout) if done.stdout else None


@pytest.fixture
def session(shop, monkeypatch, capfd):
    """The same entry point in this process, for sessions of many events. It gives the ids that were shown."""

    def send(name, *flags, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(shop), **fields}
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        monkeypatch.setattr(sys, "argv", [HOOK, *flags])
        hooks.answer_the_event()
        output = capfd.readouterr().out
        send.text = json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""
        return [int(number) for number in re.findall(r"(?m)^#(\d+) ", send.text)]

    return send


def read(path):
    return {"tool_name": "Read", "tool_input": {"file_path": str(path)}}


PATCH = "*** Begin Patch\n*** Update File: README.md\n@@\n+x\n*** Add File: billing/tax.py\n+y\n*** End Patch"
ASKED = {"prompt": "how are zebrafish amounts kept?"}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("SessionStart", {"source": "startup"}),
        ("SubagentStart", {"agent_id": "a"}),
        ("UserPromptSubmit", ASKED),
        ("BeforeAgent", ASKED),
        ("PreToolUse", read("{shop}/billing/tax.py")),
        ("PostToolUse", read("{backslashed}\\billing\\tax.py")),
        ("PostToolUse", {"tool_name": "apply_patch", "tool_input": {"command": PATCH}}),
        ("PostToolUse", {"tool_name": "read_file", "tool_input": {"filePath": "{shop}/billing/tax.py"}}),
        ("AfterTool", {"tool_name": "replace", "tool_input": {"file_path": "billing/tax.py"}}),
    ],
)
def test_claude_codex_gemini_and_vs_code_get_their_json(shop, db, name, fields):
    text = json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(shop), **fields})
    text = text.replace("{shop}", shop.as_posix()).replace("{backslashed}", shop.as_posix().replace("/", "\\\\"))
    before = snapshot(db.parent)
    [output] = fire(text.encode()).values()
    assert output.keys() == {"hookEventName", "additionalContext"} and output["hookEventName"] == name
    assert output["additionalContext"].endswith(f'\n#1 {"" if "Start" in name else "2026-01-01 "}"{TAX}"')
    assert snapshot(db.parent) == before


def test_vs_codes_documented_names_and_a_windows_folder(shop):
    event = {"hookEventName": "PostToolUse", "sessionId": "s", "cwd": "c:\\work\\shop"}
    assert TAX in fire(event | read("C:\\work\\shop\\billing\\tax.py"))["hookSpecificOutput"]["additionalContext"]


@pytest.mark.slow
def test_cursor_gets_its_own_json_and_nothing_where_it_cannot_listen(shop, tmp_path):
    def send(name, conversation, **fields):
        event = {"hook_event_name": name, "conversation_id": conversation, "cursor_version": "2"}
        return fire(event | {"workspace_roots": [str(shop)]} | fields, encoding="utf-8-sig", cwd=tmp_path / "home")

    assert TAX in send("sessionStart", "a")["additional_context"]
    assert send("beforeSubmitPrompt", "b", **ASKED) == send("preToolUse", "b", **read(shop / "billing")) == {}
    assert send("postToolUse", "b", **read(shop / "billing" / "tax.py")).keys() == {"additional_context"}


@pytest.mark.slow
def test_whatever_it_is_given_it_exits_0_in_silence(shop):
    odd = {"hook_event_name": "PostToolUse", "cwd": "\0", "tool_input": {"file_path": 7, "command": [{}]}}
    for event in (b"", b"\xff{", b"[1]", {"hook_event_name": "Stop"}, {"hook_event_name": ["x"]}, odd):
        assert fire(event, "--help", "extra", "--db") is None
    assert fire({"hook_event_name": "PostToolUse", "cwd": str(shop)} | read(shop / "other.py")) is None
    assert fire({"hook_event_name": "PostToolUse", "cwd": str(shop)} | read(shop.parent / "billing" / "x")) is None


def test_a_file_gets_three_facts_at_a_time_the_most_specific_first(service, session, shop):
    service.remember("About all Python.", project="*", files=["*.py"])
    service.remember("About this file.", project="shop", files=["billing/tax.py"])
    service.remember("Essential.", project="shop", files=["billing/**"], importance=3)
    service.remember("Another project's.", project="lab", files=["billing/tax.py"])
    service.remember("Expired.", project="shop", files=["billing/tax.py"], expires="2020-01-01")
    assert [session("PostToolUse", **read(shop / "billing" / "tax.py")) for _ in range(3)] == [[4, 3, 2], [1], []]


@pytest.mark.slow
def test_in_a_long_session_nothing_is_said_twice_and_nothing_expired_at_all(service, session, shop):
    animals = [f"{animal}{letter}" for animal in ("okapi", "tapir", "lemur") for letter in "abcde"]
    for animal in animals:
        service.remember(f"The {animal} feeder runs hourly. " + "Note. " * 40, project="shop", files=[f"{animal}.py"])
    expired = service.remember("The okapia feeder is frozen.", project="shop", files=["*.py"], expires="2020-01-01")
    briefed, last_shown = session("SessionStart", "--brief-size=2000", source="startup"), {}
    briefed += session("UserPromptSubmit", prompt="tidy the zoo")
    assert 0 < len(briefed) < 15
    for number, animal in enumerate(animals * 2, 1):
        shown = session("UserPromptSubmit", prompt=f"{animal} feeder hourly")
        assert set(shown).isdisjoint(briefed)
        for fact_id in shown + session("PostToolUse", **read(shop / f"{animal}.py")):
            assert number - last_shown.get(fact_id, -20) >= 20
            last_shown[fact_id] = number
    assert expired not in last_shown and len(last_shown) >= 15


def test_a_fact_returns_after_20_prompts_a_compaction_or_in_a_subagent(session):
    assert session("UserPromptSubmit", **ASKED) == [1]
    assert session("SessionStart", source="resume") == []
    assert session("SubagentStart", agent_id="a") == session("UserPromptSubmit", session_id="t", **ASKED) == [1]
    assert session("UserPromptSubmit", prompt="<task-notification>zebrafish amounts</task-notification> Read it") == []
    assert [session("UserPromptSubmit", **ASKED) for _ in range(20)] == [[]] * 19 + [[1]]
    assert session("SessionStart", source="compact") == session("SessionStart", source="clear") == [1]
    assert session("PreCompress", trigger="auto") == session("BeforeAgent", **ASKED) == []
    assert session("PreCompress", trigger="manual") == [] and session("BeforeAgent", **ASKED) == [1]


def test_a_fact_of_the_brief_returns_once_for_its_file_and_never_for_a_prompt(service, session, shop):
    assert session("SessionStart") == [1]
    assert session("UserPromptSubmit", **ASKED) == []
    new = service.remember("Quorbles flush nightly. " + "More. " * 80, project="shop", files=["billing/"])
    assert [session("PostToolUse", **read(shop / "billing" / "tax.py")) for _ in range(2)] == [[new, 1], []]
    newest = service.remember("Saved by another assistant.", project="shop")
    assert session("SessionStart", source="resume") == [newest]


def test_a_prompt_builds_no_index_when_the_brief_held_everything(session, monkeypatch):
    session("SessionStart")
    built = []
    monkeypatch.setattr("mini_tars.facts.index.FactIndex", lambda *_: built.append(True))
    assert session("UserPromptSubmit", **ASKED) == [] == built
    session("UserPromptSubmit", session_id="unbriefed", **ASKED)
    assert built


@pytest.mark.parametrize(
    ("name", "flags", "most", "encoding"),
    [
        ("SubagentStart", [], 2_000, None),
        ("SessionStart", ["--client=codex"], 9_900, "utf-8"),
        ("SessionStart", ["--client=claude-code"], 9_500, None),
    ],
)
def test_a_brief_is_never_more_than_the_client_passes_on(service, session, name, flags, most, encoding):
    for number in range(120):
        service.remember(f"Regra {number}: " + "ação " * 15, project="shop", importance=3)
    session(name, "--brief-size=9500", *flags)
    assert most - 300 < len(session.text.encode(encoding) if encoding else session.text) <= most


def test_even_an_empty_memory_says_to_save(session, tmp_path):
    assert session("SessionStart", cwd=str(repository(tmp_path / "new"))) == []
    assert "no facts here yet. Save lasting rules" in session.text


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ("claude-code", {"agents", "gemini", "copilot"}),
        ("codex", {"claude", "gemini", "copilot", "note"}),
        ("gemini", {"claude", "agents", "shared", "copilot", "note"}),
        ("copilot", {"note"}),
        ("unnamed", {"claude", "agents", "shared", "gemini", "copilot", "note"}),
    ],
)
@pytest.mark.slow
def test_a_client_is_not_told_what_it_loads_itself(service, session, shop, tmp_path, client, expected):
    rules = {"CLAUDE.md": "claude shared", "AGENTS.md": "agents shared", "GEMINI.md": "gemini"}
    for name, words in (rules | {".github/copilot-instructions.md": "copilot"}).items():
        (shop / name).parent.mkdir(exist_ok=True)
        (shop / name).write_text("".join(f"- The {word} quorble needs tax.py frobbed.\n" for word in words.split()))
    (notes := tmp_path / "home/.claude/projects/shop/memory").mkdir(parents=True)
    (notes / "a.md").write_text("---\nname: a\ntype: project\n---\nThe note quorble needs tax.py frobbed.")
    (shop / "tax.py").touch()
    run("import", "--rules", cwd=shop)
    run("import", notes, "--project", "shop", cwd=shop)
    saved = service.writes.record(
        service.writes.draft("Saved through Claude Code.", "shop"), source="claude-code"
    ).fact.id
    start = session("SessionStart", "--client", client)
    assert saved in (start or session("BeforeAgent", "--client", client, prompt="Hi."))
    assert set(re.findall(r"The (\w+) quorble", session.text)) == expected
    for name, fields in (("UserPromptSubmit", {"prompt": "quorble frobbed"}), ("PostToolUse", read("tax.py"))):
        session(name, "--client", client, session_id=name, **fields)
        offered = set(re.findall(r"The (\w+) quorble", session.text))
        assert offered <= expected and (offered or name == "UserPromptSubmit" or expected == {"note"})
    assert len(service.search("quorble", 10)) == 6


def test_imported_rules_start_at_the_top_of_the_roots_files_and_wait_for_their_scope(session, shop):
    (shop / "web").mkdir()
    (shop / "web/AGENTS.md").write_text("- Frobnicate every quorble widget.\n")
    for name in ("AGENTS", "CLAUDE"):
        (shop / f"{name}.md").write_text("".join(f"- {name} has rule number {n}.\n" for n in range(200)))
    run("import", "--rules", cwd=shop)
    session("SessionStart", "--brief-size=1000")
    assert re.findall(r"(\w+) has rule number (\d+)", session.text)[:4] == [
        (name, number) for number in "01" for name in ("AGENTS", "CLAUDE")
    ]
    prompt = "frobnicate the quorble widget"
    session("UserPromptSubmit", prompt=prompt)
    assert "Frobnicate" not in session.text
    [rule] = session("PostToolUse", **read("web/a.ts"))
    assert session("UserPromptSubmit", session_id="t", prompt=f"{prompt} in web/a.ts") == [rule]
    assert session("UserPromptSubmit", session_id="u", prompt=prompt, cwd=str(shop / "web")) == [rule]


@pytest.mark.parametrize(
    ("tool", "file"),
    [("Write", ".claude/projects/-shop/memory/a.md"), ("replace", ".gemini/tmp/shop/memory/MEMORY.md")],
)
def test_a_write_to_a_clients_own_memory_asks_for_a_remember_once_a_prompt(session, tmp_path, db, tool, file):
    def is_told(tool, file):
        session("PostToolUse", tool_name=tool, tool_input={"file_path": str(tmp_path / "home" / file)})
        return "Other assistants will not see" in session.text

    before = snapshot(db.parent)
    assert not is_told("Read", file) and not is_told(tool, "shop/memory/a.md")
    assert [is_told(tool, file), is_told(tool, file)] == [True, False]
    session("UserPromptSubmit", prompt="and this")
    assert is_told(tool, file) and snapshot(db.parent) == before


def test_a_heading_the_repositorys_name_and_a_persons_habit_recall_nothing(service, session):
    def offered(prompt, session_id):
        return session("UserPromptSubmit", prompt=prompt, session_id=session_id)

    rule = service.remember("Quorble gizmos > Frobbing\nAlways wear the padded gloves.", project="shop")
    service.remember("The shop mascot sleeps.", project="shop")
    assert offered("list the quorble gizmos", "a") == offered("the shop mascot, drawn in watercolour", "b") == []
    assert offered("where are the padded gloves?", "c") == [rule]
    for task in ("Rename the table.", "Sort the imports."):
        offered(f"{task} Ponder stepwise.", "habit")
    pondering = service.remember("Owls ponder stepwise.", project="shop")
    assert offered("Add a column. Ponder stepwise.", "habit") == []
    assert offered("Add a column. Ponder stepwise.", "new") == [pondering]
    assert not any(b"ponder" in data for data in snapshot(folders.cache()).values())


def test_the_parts_that_every_path_shares_recall_nothing(service, session):
    service.remember("Never sort src/lib/quorble.ts.", project="shop")
    assert session("UserPromptSubmit", prompt="open src/lib/index.ts") == []
    assert session("UserPromptSubmit", prompt="can you sort the lines of src/lib/quorble.ts") == [2]


@pytest.mark.slow
def test_hooks_that_run_at_once_say_a_fact_once(shop):
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(shop)} | read(shop / "billing" / "a")
    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(fire, [event] * 6))) == 1


def test_the_record_holds_ids_alone_is_pruned_and_is_not_needed(session):
    records = folders.cache() / "sessions"
    session("SessionStart")
    [old] = records.iterdir()
    assert re.fullmatch(rb"- start \n- briefed 1\n- known 1:\d+\n", old.read_bytes())
    os.utime(old, (0, 0))
    session("SessionStart", session_id="../t")
    [new] = records.iterdir()
    assert new != old
    new.unlink()
    records.rmdir()
    records.write_text("in the way")
    assert session("SessionStart") == session("SessionStart") == [1]


def test_the_brief_keeps_the_users_rules_and_tells_the_day_and_the_vault(service, session, monkeypatch):
    rule = service.remember("Do not commit or push unless asked.", "2020-01-01", "*", kind="preference")
    for number in range(64):
        service.remember(f"Avatars of class {number} are {number} pixels wide.", project="shop", importance=3)
    monkeypatch.setenv("VAULT_PATH", "notes")
    monkeypatch.setenv("MINI_TARS_BRIEF_SIZE", "2000")
    assert rule in session("SessionStart")
    assert f"Today is {service.today()}." in session.text and "`vault_search`" in session.text


@pytest.mark.parametrize(
    "damage", [lambda db: db.write_text("damaged " * 99), lambda db: sql(db, "PRAGMA user_version = 99")]
)
def test_a_database_that_cannot_be_read_is_told_once_a_session(shop, db, damage):
    damage(db)
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(shop), **ASKED}
    output = fire(event)
    assert output["systemMessage"] == output["hookSpecificOutput"]["additionalContext"]
    assert "mini-tars doctor" in output["systemMessage"]
    assert fire(event) is None


NEVER = {"argparse", "mcp", "rapidfuzz", "mini_tars.vault"}
SEARCH = {"numpy", "snowballstemmer"}


@pytest.mark.parametrize(
    ("name", "fields", "answers", "unloaded"),
    [
        ("PostToolUse", read("other.py"), False, NEVER | SEARCH),
        ("PostToolUse", read("billing/tax.py"), True, NEVER | SEARCH),
        ("SessionStart", {}, True, NEVER | SEARCH),
        ("UserPromptSubmit", ASKED, True, NEVER),
        ("UserPromptSubmit", ASKED | {"cwd": "/a-project-with-no-facts"}, False, NEVER | SEARCH),
    ],
)
@pytest.mark.slow
def test_each_event_leaves_the_slow_modules_unloaded(shop, name, fields, answers, unloaded):
    def loaded_by(*command, **options):
        listing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run(command, env=listing, capture_output=True, encoding="utf-8", **options)
        return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    event = {"hook_event_name": name, "session_id": "s", "cwd": str(shop), **fields}
    fire(event | {"session_id": "earlier"})  # git is asked about renames once for each HEAD
    output, loaded = loaded_by(HOOK, input=json.dumps(event))
    _, anyway = loaded_by(sys.executable, "-c", "pass" if "numpy" in unloaded else "import numpy")
    assert (TAX in output) == answers and "mini_tars.hook" in loaded
    assert (loaded - anyway) & unloaded == set()


@pytest.mark.parametrize(
    "damage", [lambda db: db.write_text("damaged " * 99), lambda db: sql(db, "PRAGMA user_version = 99")]
)
def test_a_database_that_cannot_be_read_is_told_for_a_file_that_no_fact_cites(shop, db, damage):
    damage(db)
    output = fire({"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(shop)} | read("other.py"))
    assert "mini-tars doctor" in output["systemMessage"]


def test_a_file_in_a_submodule_gets_the_facts_of_the_parents_project(service, session, shop, tmp_path):
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", repository(tmp_path / "lib"), "lib")
    cites = service.remember("Vendored, so never edited.", project="shop", files=["lib/a.py"])
    assert session("PostToolUse", cwd=str(shop / "lib"), **read("b.py")) == []
    assert session("PostToolUse", cwd=str(shop / "lib"), **read("a.py")) == [cites]


@pytest.mark.parametrize(
    ("command", "is_read"),
    [
        ("cat billing/tax.py", True),
        ("sed -n '1,20p' \"billing/tax.py\" 2>/dev/null | head -5", True),
        ("cd billing && LC_ALL=C /usr/bin/rg -n 'a b' ./tax.py", True),
        (["bash", "-lc", "ls; nl -ba < billing/tax.py"], True),
        ("echo $(git show HEAD -- billing/tax.py)", True),
        ("Get-Content billing\\tax.py", True),
        ("rg tax billing/", False),
        ("cat billing/absent.py", False),
        ("cat > billing/tax.py <<'EOF'\ncat billing/tax.py\nEOF", False),
        ("echo 'cat billing/tax.py'; ls billing/tax.py # cat billing/tax.py", False),
    ],
)
def test_a_file_that_a_command_shows_counts_as_read(session, shop, command, is_read):
    (shop / "billing").mkdir()
    (shop / "billing" / "tax.py").touch()
    assert session("PostToolUse", tool_name="Bash", tool_input={"command": command}) == [1] * is_read


def test_the_files_own_repository_decides(service, session, shop, tmp_path, monkeypatch):
    service.remember("About the lab's billing.", project="lab", files=["billing/"])
    lab, tax = repository(tmp_path / "lab"), read(shop / "billing" / "tax.py")
    assert session("PostToolUse", session_id="parent", cwd=str(tmp_path), **tax) == [1]
    event = {"hook_event_name": "postToolUse", "workspace_roots": [str(lab), str(shop)]} | tax
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(lab))
    assert TAX in fire(b"\xef\xbb\xbf" * 2 + json.dumps(event).encode())["additional_context"]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop))
    git(shop, "worktree", "add", "-q", ".claude/worktrees/w1")
    edits = {"replacements": [{"filePath": str(shop / ".claude/worktrees/w1/billing/tax.py")}]}
    assert session("PostToolUse", tool_name="multi_replace_string_in_file", tool_input=edits) == [1]


@pytest.mark.slow
def test_a_file_in_another_worktree_is_cited_from_that_worktrees_root(shop, tmp_path):
    for place in (shop / ".claude/worktrees/feat", tmp_path / "beside"):
        git(shop, "worktree", "add", "-q", place)
    files = [
        ".claude/worktrees/feat/src/a.py",
        str(shop / ".claude/worktrees/feat/b.py"),
        str(tmp_path / "beside/c.py"),
    ]
    with over_stdio("--project", "auto", cwd=shop) as client:
        client.call("remember", text="Quorbles live here.", files=files)
        assert client.call("search", query="quorbles")["results"][0]["data"]["files"] == ["src/a.py", "b.py", "c.py"]
