"""A running server answers the hooks, with the same answers as a hook gives alone, whatever becomes of that server."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import COMMAND, clone, git, hook, posix_only, repository, run, serve, snapshot, told

from evals.pipe import Pipe
from mini_tars.assistants import last_runs
from mini_tars.common import channel, folders

HOOK = str(Path(COMMAND).with_name("mini-tars-hook"))
CLIENT = ["--client", "claude-code"]
RULE = "We use pnpm, never npm."
NPM = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "npm install"}}


@pytest.fixture
def shop(tmp_path, db):
    (tmp_path / "shop").mkdir()
    run("remember", RULE, "--avoid", "npm install", "--project", "shop")
    return tmp_path / "shop"


@contextmanager
def running(*flags, **options):
    with serve(*flags, stderr=subprocess.DEVNULL, **options) as server:
        server.handshake()
        yield server
        if server.process.poll() is None and os.name == "posix":
            server.process.send_signal(signal.SIGCONT)
        server.end()


def was_by_a_server():
    return last_runs.last("claude-code").by_server


def brief_in(folder, *flags):
    shutil.rmtree(folders.cache() / "clients", ignore_errors=True)
    return told("SessionStart", *CLIENT, *flags, cwd=str(folder))


def announced(db):
    return channel.announcements(str(db), os.getcwd())


@pytest.mark.slow
def test_a_server_answers_through_a_private_channel_and_doctor_says_so(shop, db):
    assert RULE in brief_in(shop) and not was_by_a_server()
    with running():
        assert RULE in brief_in(shop) and was_by_a_server()
        assert channel.is_private(os.path.dirname(*announced(db)))
        assert "a running server answers them" in run("doctor").out
    assert announced(db) == []
    assert "no server is running" in run("doctor").out


@pytest.mark.slow
def test_a_killed_servers_leftovers_do_no_harm(shop, db):
    with serve() as server:
        server.handshake()
    assert len(announced(db)) == 1
    assert RULE in brief_in(shop)
    assert announced(db) == []


def mixed_session(seed):
    chance = random.Random(seed)
    tools = [
        ("PostToolUse", "Read", lambda n: {"file_path": f"part{n}.py"}),
        ("PostToolUse", "Edit", lambda n: {"file_path": f"part{n}.py", "new_string": f"quorble{n} = gizmo{n}()"}),
        ("PreToolUse", "Bash", lambda n: {"command": f"tool{n % 3} --now"}),
        ("PostToolUse", "Bash", lambda n: {"command": f"cat part{n}.py"}),
    ]
    yield {"hook_event_name": "SessionStart"}
    for _ in range(80):
        number, (name, tool, given) = chance.randrange(30), chance.choice(tools)
        failure = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": f"quorble{number} gizmo{number}"}
        events = [
            {"hook_event_name": name, "tool_name": tool, "tool_input": given(number)},
            {"hook_event_name": "UserPromptSubmit", "prompt": f"tune the quorble{number} gizmo{number}"},
            {"hook_event_name": "PostToolUseFailure", **failure},
            {"hook_event_name": "SessionStart", "source": "compact"},
        ]
        yield chance.choices(events, [10, 4, 2, 0.5])[0]


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
def test_a_mixed_session_gets_the_same_answers_with_a_server_and_without(shop, service, tmp_path, seed):
    for number in range(30):
        (shop / f"part{number}.py").write_text("x\n")
        text = f"The quorble{number} gizmo{number} is delicate. " + "Mind it. " * 9
        service.remember(text, project="shop", files=[f"part{number}.py"], avoid=[f"tool{number} --now"])
    repository(shop)

    def replay(session):
        place = {"session_id": session, "cwd": str(shop)}
        return [hook(event | place, *CLIENT, "--brief-size=1500") for event in mixed_session(seed)]

    alone = replay("alone")
    with running(cwd=repository(tmp_path / "blog")):
        shutil.rmtree(folders.cache() / "clients")
        assert replay("served") == alone
        assert [path.name for path in (folders.cache() / "clients").iterdir()] == ["claude-code.by-server"]
    assert sum(map(bool, alone)) > 20


@posix_only
@pytest.mark.slow
def test_the_hooks_folder_flags_and_variables_decide_and_not_the_servers(shop, db, tmp_path, monkeypatch):
    blog = repository(tmp_path / "blog")
    run("remember", "Posts are Markdown.", cwd=blog)
    with running(
        "--db", db, "--project", "blog", cwd=blog, env={"MINI_TARS_BRIEF_SIZE": "500", "MINI_TARS_GUARDS": "0"}
    ):
        for name, value in {"XDG_CACHE_HOME": "cache", "XDG_RUNTIME_DIR": "run", "TMPDIR": ""}.items():
            monkeypatch.setenv(name, str(tmp_path / value))
        monkeypatch.setenv("TZ", "Pacific/Kiritimati")
        monkeypatch.delenv("MINI_TARS_LANG")
        run("config", "lang", "pt")
        monkeypatch.chdir(shop)
        served = told("SessionStart", *CLIENT, session_id="s")
        assert RULE in served and "Posts" not in served and "Hoje é" in served and was_by_a_server()
        assert len(list((tmp_path / "cache/mini-tars/sessions").iterdir())) == 1
        assert hook(NPM | {"session_id": "s"}, *CLIENT)
    assert told("SessionStart", *CLIENT, session_id="t") == served


@pytest.mark.slow
def test_a_server_of_another_database_or_version_is_not_used(shop, db, tmp_path, monkeypatch):
    with running("--db", tmp_path / "other.db"):
        run("config", "db", db)
        monkeypatch.delenv("MINI_TARS_DB")
        assert RULE in brief_in(shop) and not was_by_a_server()
    with running():
        assert RULE in brief_in(shop) and was_by_a_server()
        monkeypatch.setattr(channel, "__version__", "99")
        assert RULE in brief_in(shop) and not was_by_a_server()


@posix_only
@pytest.mark.slow
def test_a_very_long_path_to_the_database_works(shop, tmp_path):
    deep = tmp_path.joinpath(*["d" * 60] * 5, "memory.db")
    with running("--db", deep) as server:
        server.call("remember", text="Deep down.")
        assert "Deep down." in brief_in(shop, "--db", deep) and was_by_a_server()


@pytest.mark.slow
def test_a_server_follows_writes_and_a_change_of_the_repositorys_settings(shop):
    clone(shop, "git@example.com:acme/shop")
    time.sleep(0.1)  # so that what git says is kept
    with running():
        assert RULE in brief_in(shop)
        run("remember", "Newer.", cwd=shop)
        assert "Newer." in brief_in(shop)
        git(shop, "config", "mini-tars.project", "other")
        assert RULE not in brief_in(shop) and was_by_a_server()


@posix_only
@pytest.mark.slow
def test_a_frozen_server_is_skipped_and_on_waking_does_nothing_with_the_event(shop, db):
    event = NPM | {"session_id": "s", "cwd": str(shop)}
    with running() as server:
        [announcement] = announced(db)
        server.process.send_signal(signal.SIGSTOP)
        assert RULE in json.dumps(hook(event, *CLIENT))
        assert announced(db) == []
        before = snapshot(folders.cache())
        server.process.send_signal(signal.SIGCONT)
        wait_until(lambda: announced(db) == [announcement])
        assert snapshot(folders.cache()) == before
        assert RULE in brief_in(shop) and was_by_a_server()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


SABOTAGED = """
import os, signal, sys
from mini_tars.assistants import moments
from mini_tars.cli import main

def sabotaged(visit, answer=moments.answer):
    moments.answer = answer
    {before}
    result = answer(visit)
    {after}
    return result

moments.answer = sabotaged
sys.exit(main(["serve"]))
"""


@posix_only
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("pass", "os.kill(os.getpid(), signal.SIGKILL)"),
        ("pass", "os.kill(os.getpid(), signal.SIGSTOP)"),
        ("os.kill(os.getpid(), signal.SIGSTOP)", "pass"),
        ("pass", "raise ValueError"),
    ],
    ids=["killed", "frozen after recording", "frozen before recording", "raising"],
)
@pytest.mark.slow
def test_what_a_server_records_and_does_not_deliver_counts_for_nothing(shop, before, after):
    event = NPM | {"session_id": "s", "cwd": str(shop)}
    command = [sys.executable, "-c", SABOTAGED.format(before=before, after=after)]
    with Pipe(command, stderr=subprocess.DEVNULL) as server:
        server.handshake()
        assert RULE in json.dumps(hook(event, *CLIENT))  # and not taken for the retry that overrides the stop
        if "SIGKILL" not in after:
            server.process.send_signal(signal.SIGCONT)
            assert server.call("list_recent", project="shop")["results"]
        assert RULE in json.dumps(hook(event | {"tool_input": {"command": "npm install left-pad"}}, *CLIENT))
        assert hook(event, *CLIENT) is None


@pytest.mark.slow
def test_two_servers_and_fifty_hooks_at_once_say_a_fact_once(shop):
    run("remember", "Amounts are whole cents.", "--files", "tax.py", "--project", "shop")
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(shop), "tool_name": "Read"}
    sent = json.dumps(event | {"tool_input": {"file_path": "tax.py"}}).encode()

    def fire(_):
        return subprocess.run([HOOK, *CLIENT], input=sent, capture_output=True, check=True).stdout

    with running() as first, running(), ThreadPoolExecutor(50) as pool:
        answers = pool.map(fire, range(50))
        assert first.call("search", query="cents", project="shop")["results"]
        assert sum(b"whole cents" in answer for answer in answers) == 1
        first.process.kill()
        first.process.wait()
        wait_until(lambda: RULE in brief_in(shop) and was_by_a_server())


@posix_only
@pytest.mark.slow
def test_with_a_server_the_hook_loads_nothing_of_ours_but_the_channel(shop):
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(shop)})
    with running():
        listing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run([HOOK], input=event, env=listing, capture_output=True, encoding="utf-8")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines() if "mini_tars" in line}
    assert RULE in done.stdout
    assert loaded == {"mini_tars", "mini_tars.hook", "mini_tars.common", "mini_tars.common.channel"}


def test_only_the_paths_of_the_events_own_project_are_traced(shop, service, tmp_path):
    service.remember("Elsewhere.", project="other", files=["gone/folder"])
    read = {"tool_name": "Read", "tool_input": {"file_path": "a.py"}}
    assert told("PostToolUse", cwd=str(repository(tmp_path / "monorepo")), **read) == ""
    assert not (folders.cache() / "moves").exists()
