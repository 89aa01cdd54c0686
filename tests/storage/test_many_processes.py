"""Several servers on one file."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from support import FIXTURES, exported, found, listed_backups, posix_only, raises, run, serve, snapshot, sql, undated

from mini_tars.service import Service
from mini_tars.storage import change_log
from mini_tars.store import Store


def ids(server, query, **options):
    return sorted(result["id"] for result in server.call("search", query=query, limit=10, **options)["results"])


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.slow
def test_eight_servers_that_start_together_and_write_flat_out_lose_nothing(db, old):
    if old:
        shutil.copyfile(FIXTURES / "database-v1.db", db)

    def work(number):
        with serve() as server:
            server.handshake()
            texts = [f"fact {number}x{each}" for each in range(40)]
            stored = {server.call("remember", text=text)["id"]: text for text in texts}
            server.call("forget", id=server.call("remember", text=f"brief {number}")["id"])
            assert server.call("search", query=texts[-1])["results"][0]["data"]["text"] == texts[-1]
            assert server.end() == 0  # a kill would leave it to chance which backups had been taken
            return stored

    with ThreadPoolExecutor(8) as pool:
        acknowledged = {fact_id: text for stored in pool.map(work, range(8)) for fact_id, text in stored.items()}
    facts = {fact["id"]: fact["text"] for fact in exported()["facts"]}
    assert len(acknowledged) == 320 == len(facts) - 5 * old
    assert acknowledged.items() <= facts.items()
    assert listed_backups()[0]["facts"] == len(facts)
    upgrade_backup = ["memory.db.bak-v1"] if old else []
    assert undated(db.parent) == ["memory.db", "memory.db.bak-DAY", "memory.db.bak-DAY-latest", *upgrade_backup]


@pytest.mark.slow
def test_eight_processes_that_open_an_old_file_at_one_instant_back_it_up_once(old_db):
    code = "import sys; from mini_tars.store import Store; print(flush=True); input(); Store(sys.argv[1]).close()"
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        openers = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", code, old_db], **pipes)) for _ in range(8)
        ]
        for opener in openers:
            opener.stdout.readline()
        for opener in openers:
            opener.stdin.write(b"\n")
        assert [opener.wait() for opener in openers] == [0] * 8
    assert sorted(snapshot(old_db.parent)) == ["memory.db", "memory.db.bak-v1"]


@pytest.mark.slow
def test_one_server_takes_parallel_calls():
    with serve() as server:
        server.handshake()
        server.request("tools/list", {})  # the index is built in the background from here on
        for number in range(20):
            server.send("tools/call", {"name": "remember", "arguments": {"text": f"fact {number}"}})
            server.send("tools/call", {"name": "search", "arguments": {"query": "fact"}})
        replies = [server.receive()["result"]["structuredContent"] for _ in range(40)]
    assert sorted(reply["id"] for reply in replies if "id" in reply) == list(range(1, 21))
    assert len(exported()["facts"]) == 20


@pytest.mark.slow
def test_first_searches_that_arrive_together_all_find_the_fact():
    run("remember", "Deploys happen on Friday.")
    with serve() as server:
        server.handshake()
        for _ in range(8):
            server.send("tools/call", {"name": "search", "arguments": {"query": "deploy"}})
        assert [len(server.receive()["result"]["structuredContent"]["results"]) for _ in range(8)] == [1] * 8


@pytest.mark.slow
def test_a_search_shows_every_earlier_commit_of_other_processes():
    with serve() as reader, serve() as writer:
        reader.handshake(), writer.handshake()
        assert ids(reader, "horta") == []
        run("import", FIXTURES / "export-v1.json")
        assert ids(reader, "horta") == [6]
        writer.call("remember", text="A horta fecha ao meio-dia.")
        assert ids(reader, "horta") == [6, 7]
        writer.call("remember", text="A horta fecha às 13h.", supersedes=7)
        assert ids(reader, "horta") == [6, 8]
        writer.call("forget", id=6)
        assert ids(reader, "horta") == [3, 8]
        assert ids(reader, "horta", include_superseded=True) == [1, 3, 7, 8]


@pytest.mark.slow
def test_catching_up_reads_only_what_changed(db, monkeypatch):
    steps = []
    connect = sqlite3.connect

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: steps.append(1), 10)
        return connection

    monkeypatch.setattr(sqlite3, "connect", counting)
    with Store(db) as one, Store(db) as other:
        reader, writer = Service(one), Service(other)
        with other.writing():
            for number in range(1, 3000):
                writer.remember(f"fact {number}", supersedes=number - 1 if number % 2 == 0 else None)
        reader.search("fact")
        writer.remember("newer", supersedes=1000)
        writer.forget(20)
        steps.clear()
        assert found(reader, "newer") == ["newer"]
        assert 0 < len(steps) * 10 < 1500  # SQLite instructions: fewer than one for each superseded row


def test_the_change_log_is_bounded_and_a_server_that_falls_behind_it_rebuilds(db, monkeypatch):
    monkeypatch.setattr(change_log, "KEPT", 5)
    with Store(db) as one, Store(db) as other:
        reader, writer = Service(one), Service(other)
        last = writer.remember("version 0")
        assert found(reader, "version") == ["version 0"]
        for number in range(1, 12):
            last = writer.remember(f"version {number}", supersedes=last)
        assert found(reader, "version") == ["version 11"]
    rows = sql(db, "SELECT * FROM changes")
    assert len(rows) == 5
    assert all(isinstance(value, int | None) for row in rows for value in row)


@posix_only  # Windows does not let an open file be replaced
@pytest.mark.parametrize("put", [os.replace, shutil.copyfile])
@pytest.mark.slow
def test_a_database_replaced_under_a_running_server_is_reopened(db, tmp_path, put):
    with Store(tmp_path / "other.db") as store:
        Service(store).remember("pears")
    with serve() as server:
        server.handshake()
        server.call("remember", text="plums")
        assert ids(server, "plums") == [1]
        put(tmp_path / "other.db", db)
        assert (ids(server, "plums"), ids(server, "pears")) == ([], [1])
        server.call("remember", text="figs")
        assert [fact["text"] for fact in exported()["facts"]] == ["pears", "figs"]

        put(shutil.copyfile(FIXTURES / "database-v1.db", tmp_path / "old.db"), db)
        assert ids(server, "horta") == [6]
        (tmp_path / "notes").write_text("not a database " * 99)
        put(tmp_path / "notes", db)
        with pytest.raises(RuntimeError, match=r"^\[storage_error\].*not a mini-tars database"):
            server.call("remember", text="lost?")


@pytest.mark.slow
def test_a_database_migrated_under_a_running_server_is_refused(db):
    with serve() as server:
        server.handshake()
        server.call("remember", text="plums")
        sql(db, "PRAGMA user_version = 99")
        for tool, arguments in (("search", {"query": "plums"}), ("remember", {"text": "figs"})):
            with pytest.raises(RuntimeError, match=r"^\[schema_too_new\]"):
                server.call(tool, **arguments)


def test_a_lock_that_is_never_released_is_reported_and_survived(db):
    with Store(db, wait_seconds=0.05) as store, closing(sqlite3.connect(db, isolation_level=None)) as hog:
        hog.execute("BEGIN EXCLUSIVE")
        with raises("storage_error", "locked"):
            Service(store).remember("waiting")
        hog.execute("ROLLBACK")
        assert Service(store).remember("waiting") == 1


WORDS = [
    "cache",
    "caches",
    "cached",
    "redis",
    "deploy",
    "deploys",
    "deplyo",
    "manutenção",
    "parseInvoice",
    "v1.2",
    "the",
]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
projects = st.sampled_from([None, "a", "A", "b"])
days = st.sampled_from(["2026-01-01", "2026-01-02", "2026-03-01"])
either = st.sampled_from([0, 1])


class TwoServices(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "memory.db"
        self.stores = [Store(self.path), Store(self.path)]
        self.services = [Service(store) for store in self.stores]
        self.expected = {}

    def teardown(self):
        for store in self.stores:
            store.close()
        self.folder.cleanup()

    @rule(who=either, text=texts, day=days, project=projects)
    def remember(self, who, text, day, project):
        self.expected.setdefault(self.services[who].remember(text, day, project), text)

    @precondition(lambda self: self.expected)
    @rule(who=either, text=texts, day=days, project=projects, data=st.data())
    def supersede(self, who, text, day, project, data):
        old = data.draw(st.sampled_from([fact.id for fact in self.services[who].list_recent(100)]))
        self.expected.setdefault(self.services[who].remember(text, day, project, old), text)

    @precondition(lambda self: self.expected)
    @rule(who=either, data=st.data())
    def forget(self, who, data):
        fact_id = data.draw(st.sampled_from(sorted(self.expected)))
        assert self.services[who].forget(fact_id).facts[0].text == self.expected.pop(fact_id)

    @precondition(lambda self: 0 < len(self.expected) < 4)
    @rule(who=either)
    def empty_and_restore(self, who):
        taken = self.services[who].transfers.export()
        for fact_id in self.expected:
            self.services[who].forget(fact_id)
        self.services[1 - who].search("cache")
        self.services[who].transfers.load(taken)

    @rule(
        who=either,
        query=texts,
        when=st.sampled_from(["", " in March 2026"]),
        project=projects,
        history=st.booleans(),
        as_of=st.none() | days,
    )
    def search(self, who, query, when, project, history, as_of):
        with Store(self.path) as fresh:
            expected = Service(fresh).reads.answer(query + when, 10, project, history=history, as_of=as_of)
        assert self.services[who].reads.answer(query + when, 10, project, history=history, as_of=as_of) == expected

    @invariant()
    def nothing_is_lost(self):
        assert {fact.id: fact.text for fact in self.stores[0].all()} == self.expected


TestTwoServices = pytest.mark.slow(TwoServices.TestCase)
TestTwoServices.settings = settings(max_examples=30, stateful_step_count=40)
