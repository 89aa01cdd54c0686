"""One slip at the shell loses nothing, and a file in another shape gets a message that names the cause."""

import json
from datetime import UTC, datetime

import pytest
import time_machine
from support import exported, posix_only, refused, run, snapshot

from mini_tars import config


@pytest.mark.parametrize("content", [b"# My rules\n", b'{"name": "shop"}', b'{"facts": []}', b"[]", b"\x89PNG\0"])
def test_export_replaces_no_file_but_an_export_unless_forced(tmp_path, content):
    run("remember", "One.")
    file = tmp_path / "CLAUDE.md"
    file.write_bytes(content)
    assert "--force" in refused("invalid_argument", "export", file)
    assert file.read_bytes() == content
    run("export", file, "--force")
    run("export", file)


def test_forgetting_a_corrected_fact_takes_its_keywords_out_of_the_corrections_and_the_backups(db):
    run("remember", "The client is Zorblat.", "--keywords", "quuxcorp,billing")
    run("remember", "The client left, and billing stops.", "--supersedes", 1)
    run("remember", "The client left, and billing has stopped.", "--supersedes", 2)
    run("remember", "#3", "--keywords", "churn")
    run("forget", 1)
    assert [fact["keywords"] for fact in exported()["facts"]] == [["billing"], ["billing", "churn"]]
    assert [name for name, data in snapshot(db.parent).items() if b"quuxcorp" in data] == []


@posix_only
def test_a_fact_for_today_holds_until_the_users_midnight(monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    with time_machine.travel(datetime(2026, 12, 30, 4, 12, tzinfo=UTC).timestamp()):
        run("remember", "Deploys are frozen today.", "--expires", "2026-12-29")
        assert "frozen" in run("list").out
    with time_machine.travel(datetime(2026, 12, 30, 8, 1, tzinfo=UTC).timestamp()):
        assert run("list").out == ""


def test_a_correction_says_that_the_old_fact_had_an_end_and_how_to_keep_it(client):
    client.call("remember", text="Deploys are frozen.", expires="2999-01-01")
    hint = client.call("remember", text="Deploys are frozen, except hotfixes.", supersedes=1)["hint"]
    assert '"#2"' in hint and "2999-01-01" in hint
    client.call("remember", text="#2", expires="2999-01-01")
    assert "edit 3 --expires 2999-01-01" in run("remember", "Only staging is frozen.", "--supersedes", 2).err


def test_a_settings_file_in_another_encoding_is_named_as_that():
    config.settings_file().parent.mkdir(parents=True)
    config.settings_file().write_bytes("# configuração\n".encode("cp1252"))
    assert "Save it as UTF-8" in refused("invalid_argument", "list")
    assert "Save it as UTF-8" in refused("invalid_argument", "config", "tz", "UTC")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_clients_file_in_another_encoding_is_named_as_that(tmp_path, encoding):
    file = tmp_path / "home/.gemini/settings.json"
    file.parent.mkdir()
    file.write_bytes('{"theme": "ação"}'.encode(encoding))
    assert "must be saved as UTF-8" in run("setup", "gemini", "--write", status=1).err


@pytest.mark.parametrize("name", ["facts.json", "facts.md"])
def test_an_export_in_a_code_fence_is_named_as_that(tmp_path, name):
    run("remember", "One.")
    (tmp_path / name).write_text(f"```json\n{json.dumps(exported(), indent=1)}\n```\n")
    assert "code fence" in refused("invalid_export_file", "import", tmp_path / name, "--merge")
