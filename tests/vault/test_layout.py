"""Which folders have a role, and which of Obsidian's settings hold."""

import pytest
from support import posix_only
from vaults import contents, make, opened

from mini_tars.vault.reading import disk, layout

LESSON = {"titulo": "Caramel", "insight": "Stop at 170.", "contexto": "Flan", "dominio": "food"}
PLUGINS = ".obsidian/core-plugins.json"
DAILY = ".obsidian/daily-notes.json"


def learned(tmp_path, files):
    """The files that a lesson adds."""
    files = {"food/a.md": "text"} | files
    with opened(tmp_path / "vault", files) as client:
        client.call("vault_learn", **LESSON, confirm_novo_dominio=True)
    return {path: text for path, text in contents(tmp_path / "vault").items() if path not in files}


@pytest.mark.parametrize(
    ("folders", "written"),
    [
        ("01-projects 03-resources 99-archive", "food"),
        ("00-index", "food"),
        ("04-daily", "04-daily food"),
        ("02-wiki", "00-index 02-wiki 04-daily"),
        ("01-raw 99-archive", "00-index 02-wiki 04-daily"),
    ],
)
def test_one_numbered_folder_does_not_make_a_vault_numbered(tmp_path, folders, written):
    added = learned(tmp_path, {f"{folder}/n.md": "text" for folder in folders.split()})
    assert {path.split("/")[0] for path in added} == set(written.split())


def test_a_lone_archive_keeps_its_role(tmp_path):
    with opened(tmp_path / "vault", {"99-archive/old.md": "text"}) as client:
        assert "vault_move" in client.refusal("vault_write_note", path="99-archive/new.md", content="text")


@pytest.mark.parametrize(
    ("settings", "daily"),
    [
        ({}, []),
        ({".obsidian/app.json": "{}"}, ["2026-03-04.md"]),
        ({DAILY: "{}", PLUGINS: '["daily-notes"]'}, ["2026-03-04.md"]),
        ({DAILY: '{"folder": "J"}', PLUGINS: '{"daily-notes": true}'}, ["J/2026-03-04.md"]),
        ({DAILY: '{"folder": "J"}', PLUGINS: '{"daily-notes": false}'}, []),
        ({DAILY: '{"folder": "J"}', PLUGINS: '["graph"]'}, []),
        ({DAILY: '{"folder": "J"}', PLUGINS: "[]"}, []),
        ({DAILY: '{"folder": "J'}, []),
    ],
)
def test_daily_notes_are_where_obsidian_would_keep_them(tmp_path, settings, daily):
    assert sorted(learned(tmp_path, settings)) == [*daily, "food/caramel.md"]


def test_a_daily_note_in_the_default_place_is_not_deleted(tmp_path):
    with opened(tmp_path / "vault", {".obsidian/app.json": "{}", "2026-01-01.md": "text"}) as client:
        assert "daily" in client.refusal("vault_delete", path="2026-01-01.md", confirm=True)


def test_templates_follow_the_formats_set_in_obsidian(tmp_path):
    files = {
        DAILY: '{"template": "Day"}',
        ".obsidian/templates.json": '{"dateFormat": "DD/MM/YYYY", "timeFormat": "h:mm a"}',
        "Day.md": "{{date}} {{time}} {{date:YY}} <% tp.date.now() %>\n",
    }
    assert learned(tmp_path, files)["2026-03-04.md"].startswith("04/03/2026 11:30 pm 26 2026-03-04\n")


def test_unreadable_settings_are_named(tmp_path):
    root = make(tmp_path / "vault", {DAILY: "{", ".obsidian/app.json": "[]", PLUGINS: '["daily-notes"]'})
    assert layout.load(root, ["a.md"]).problems == (DAILY, ".obsidian/app.json")


@posix_only
def test_linked_folders_are_named_and_not_entered(tmp_path):
    root = make(tmp_path / "vault", {"a/n.md": ""})
    (root / "a/link").symlink_to(make(tmp_path / "outside", {"o.md": ""}))
    (root / "file.md").symlink_to(root / "a/n.md")
    watcher = disk.Watcher(root)
    watcher.look()
    assert (watcher.linked_folders, watcher.files) == (["a/link"], {"a/n.md"})
    (root / "a/link").unlink()
    watcher.look()
    assert watcher.linked_folders == []
