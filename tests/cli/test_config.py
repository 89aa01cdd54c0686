"""The settings file, and `mini-tars config`."""

import json
import os

import pytest
from support import raises, refused, run

from mini_tars.config import Settings, settings_file
from mini_tars.messages import language, use_language

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, XDG variables or TZ")


def write(text, encoding="utf-8"):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_bytes(text.encode(encoding))


def shown(*arguments, **options):
    return json.loads(run("config", "--json", *arguments, **options).out)["settings"]


def test_settings_are_never_read_from_the_working_directory(tmp_path):
    (tmp_path / "mini-tars").mkdir()
    for place in ("config.toml", "mini-tars/config.toml"):
        (tmp_path / place).write_text('project = "planted"')
    assert shown(cwd=tmp_path, XDG_CONFIG_HOME=".")["project"] == {"value": None, "origin": None}


def test_the_file_is_below_variables_and_flags(tmp_path):
    assert "MINI_TARS_DB" in run("config", "db", "mine.db", cwd=tmp_path).err
    assert shown(MINI_TARS_DB="")["db"] == {"value": str(tmp_path / "mine.db"), "origin": str(settings_file())}
    assert shown()["db"]["origin"] == "MINI_TARS_DB"
    assert shown("--db", "other.db")["db"]["origin"] == "--db"
    run("remember", "Deploys happen on Tuesday.", MINI_TARS_DB="")
    assert (tmp_path / "mine.db").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_changes_keep_comments_and_paths_are_relative_to_the_file(encoding):
    write('# mine\ndb = "here.db" # why\ntz = "UTC"\n', encoding)
    assert run("config", "db", MINI_TARS_DB="").out == f"{settings_file().parent / 'here.db'}\n"
    run("config", "vault_read_only", "yes")
    run("config", "--unset", "tz")
    assert settings_file().read_text() == '# mine\ndb = "here.db" # why\nvault_read_only = true\n'
    assert Settings.read().vault_read_only


@posix
def test_the_file_is_private():
    run("config", "tz", "UTC")
    assert settings_file().stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "words",
    ["tz Mars", "lang xx", "vault_read_only maybe", "vault nowhere", "db .", "token x", "--unset typo", "--unset"],
)
def test_a_bad_change_is_refused_and_writes_nothing(words):
    named = words.removeprefix("--unset ").split()[0]
    assert named in refused("invalid_argument", "config", *words.split())
    assert not settings_file().exists()


@pytest.mark.parametrize("line", ['tz = "Mars"', "db = 3", r'db = "C:\temp"', 'lang = "xx"', "vault_readonly = true"])
def test_a_bad_entry_is_named_and_can_be_mended(line):
    write(line)
    key = line.split()[0]
    for said in (refused("invalid_argument", "remember", "A fact."), run("config", status=1).err):
        assert f"`{key}" in said and str(settings_file()) in said
    run("config", "--unset", key)
    run("config")


def test_a_broken_file_is_refused_when_used_and_left_alone():
    write("tz = ")
    settings = Settings.read()
    assert settings.text("lang") == "en"
    with raises("invalid_argument", "config.toml"):
        settings.switch("vault_read_only")
    refused("invalid_argument", "config", "tz", "UTC")
    assert settings_file().read_text() == "tz = "


def test_the_language_comes_from_the_variables_then_the_file(monkeypatch):
    write('lang = "pt"')
    monkeypatch.delenv("MINI_TARS_LANG")
    use_language(Settings.read().text("lang"))
    assert language() == "pt"
    monkeypatch.setenv("VAULT_LANG", "en")
    assert Settings.read().text("lang") == "en"


def test_the_python_api_follows_two_variables_and_no_file(monkeypatch):
    write('tz = "UTC"\nbroken')
    monkeypatch.setenv("MINI_TARS_ALLOW_SECRETS", "1")
    settings = Settings.from_variables()
    assert (list(settings.chosen), str(settings.zone)) == (["allow_secrets"], "America/Sao_Paulo")


@posix
@pytest.mark.parametrize(
    ("machine", "zone"),
    [
        ("Asia/Tokyo", "Asia/Tokyo"),
        ("Europe/Lisbon", "Europe/Lisbon"),
        ("Atlantic/Reykjavik", "Atlantic/Reykjavik"),
        ("Etc/UTC", "America/Sao_Paulo"),
        ("GMT", "America/Sao_Paulo"),
    ],
)
def test_days_are_in_the_machines_zone_unless_that_is_utc(machine, zone, monkeypatch):
    monkeypatch.setenv("TZ", machine)
    assert str(Settings.read().zone) == zone
    run("config", "tz", "local")
    assert str(Settings.read().zone) == machine


def test_a_change_of_language_is_answered_in_the_new_one(monkeypatch):
    monkeypatch.delenv("MINI_TARS_LANG")
    monkeypatch.setenv("LC_ALL", "C")
    assert run("config", "lang", "pt").out.startswith("lang agora é pt")
    assert run("config", "--unset", "lang").out.startswith("Removed lang")


def test_the_briefs_size_is_a_number_within_its_limits():
    assert run("config", "brief_size").out == "8000\n"
    run("config", "brief_size", "500")
    assert json.loads(run("config", "brief_size", "--json").out)["settings"]["brief_size"]["value"] == 500
    for wrong in ("499", "9501", "big"):
        refused("invalid_argument", "config", "brief_size", wrong)
    assert "--brief-size 900" in run("setup", "codex", MINI_TARS_BRIEF_SIZE="900").out
