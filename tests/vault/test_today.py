"""Today's note is the one that Obsidian would open, made from the user's template."""

import json
from datetime import UTC

import pytest
import yaml
from vaults import NOW, NUMBERED, contents, opened

from mini_tars.vault.notes.moment import format_date

PERIODIC = ".obsidian/plugins/periodic-notes/data.json"
CORE = ".obsidian/daily-notes.json"


def started_today(root, files):
    """Append to today's note, and return the new files."""
    files = {name: each if isinstance(each, str) else json.dumps(each) for name, each in files.items()}
    with opened(root, files) as client:
        client.call("vault_edit_note", path="today", append="- new")
    return {name: text for name, text in contents(root).items() if name not in files}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("yyyy-MM-DD", "2026-03-04"),
        ("LL", "March 4, 2026"),
        ("ll|L|l|LT|llll", "Mar 4, 2026|03/04/2026|3/4/2026|11:30 PM|Wed, Mar 4, 2026 11:30 PM"),
        ("GGGG-[W]WW-E", "2026-W10-3"),
        ("Wo wo Mo Qo DDDo do e", "10th 10th 3rd 1st 63rd 3rd 3"),
        ("YYYY-MM-DD Z ZZ", "2026-03-04 +00:00 +0000"),
        ("Y YY gg [LL] \\D kk SSS X", "2026 26 26 LL D 23 000 1772667000"),
    ],
)
def test_moments_tokens(pattern, expected):
    assert format_date(pattern, NOW.replace(tzinfo=UTC)) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({CORE: {"format": "yyyy-MM-DD"}, "a.md": ""}, "2026-03-04.md"),
        ({CORE: {"format": "LL"}, "2 de março de 2026.md": ""}, "4 de março de 2026.md"),
        ({CORE: {"folder": "Journal"}}, "Journal/2026-03-04.md"),
        ({".obsidian/app.json": {}}, "2026-03-04.md"),
        ({PERIODIC: {"daily": {"enabled": True, "folder": "Days", "format": "YYYY/DD-MM"}}}, "Days/2026/04-03.md"),
        ({PERIODIC: {"calendarSets": [{"id": "A", "day": {"enabled": True, "folder": "D"}}]}}, "D/2026-03-04.md"),
        ({PERIODIC: {"daily": {"enabled": False, "folder": "Days"}}, CORE: {"folder": "Core"}}, "Core/2026-03-04.md"),
        (
            {PERIODIC: {"daily": {"enabled": True, "folder": "Days"}}, ".obsidian/community-plugins.json": []},
            "2026-03-04.md",
        ),
        (
            {PERIODIC: {"daily": {"enabled": True, "folder": "Days"}}, ".obsidian/core-plugins.json": []},
            "Days/2026-03-04.md",
        ),
    ],
)
def test_it_is_where_the_settings_say(tmp_path, files, expected):
    assert started_today(tmp_path / "v", files) == {expected: "- new\n"}


@pytest.mark.parametrize(("settings", "folder"), [({}, "04-daily"), ({"folder": "Journal"}, "Journal")])
def test_a_numbered_vault_keeps_its_form(tmp_path, settings, folder):
    [(path, text)] = started_today(tmp_path / "v", NUMBERED | {CORE: settings}).items()
    assert path == f"{folder}/2026-03-04.md" and "## Capturas" in text


def test_days_named_in_an_unknown_language_are_not_guessed(tmp_path):
    with opened(tmp_path / "v", {CORE: '{"format": "YYYY-MM-DD dddd"}', "2026-03-03 Dienstag.md": ""}) as client:
        assert "Give the note's path" in client.refusal("vault_edit_note", path="today", append="x")


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("- [ ] <% tp.file.cursor() %>", "- [ ] "),
        ("# <% tp.file.title %><% tp.file.cursor(1) %>", "# 2026-03-04"),
        (
            "[[{{yesterday}}]] [[{{ tomorrow }}]] {{date+1M:MMM}} {{DATE-2d}}",
            "[[2026-03-03]] [[2026-03-05]] Apr 2026-03-02",
        ),
        ('<% tp.date.now("YYYY-MM-DD", -1, tp.file.title, "YYYY-MM-DD") %>', "2026-03-03"),
        ("<% tp.date.now('MMMM', 'P-1M') %> <% tp.date.tomorrow() %>", "February 2026-03-05"),
        ('<% tp.date.weekday("ddd D", 1) %> <% tp.file.creation_date() %>', "Mon 2 2026-03-04 23:30"),
        ("<% moment(tp.file.title, 'YYYY-MM-DD').subtract(1, 'days').format('dddd, Do') %>", "Tuesday, 3rd"),
        ("a\n<%- tp.date.now() -%>\nb <%+ tp.file.title %>", "a2026-03-04b <%+ tp.file.title %>"),
    ],
)
def test_plain_calls_are_filled_in(tmp_path, template, expected):
    made = started_today(tmp_path / "v", {CORE: {"template": "T/Day"}, "T/Day.md": f"{template}\n"})
    assert made["2026-03-04.md"].startswith(f"{expected}\n")


@pytest.mark.parametrize(
    "script",
    ["<%* tR += 1 %>", "<%*\nlet a = 1\n%>", "<% tp.web.daily_quote() %>", "<% tp.date.now(run()) %>", "<% open"],
)
def test_a_script_is_refused(tmp_path, script):
    with opened(tmp_path / "v", {CORE: '{"template": "T/Day"}', "T/Day.md": script}) as client:
        assert "needs Templater" in client.refusal("vault_edit_note", path="today", append="x")
    assert len(contents(tmp_path / "v")) == 2


@pytest.mark.parametrize("title", ["@Bo sync", "Issue #12", "It's a, b", "007", "{{date}}", "Plain"])
def test_the_whole_title_goes_into_valid_yaml(tmp_path, title):
    template = (
        "---\ntitle: {{title}}\nb: On <% tp.file.title %> # c\nc: \"{{title}}\"\nd: '{{title}}'\n"
        "aliases:\n  - {{title}}\ne: [x, {{title}}]\n---\n# {{title}}\n"
    )
    with opened(tmp_path / "v", {"Templates/Call.md": template}) as client:
        assert "Warning: the frontmatter" not in client.call("vault_write_note", path=f"{title}.md", template="Call")
    _, frontmatter, body = contents(tmp_path / "v")[f"{title}.md"].split("---\n")
    expected = {"title": title, "b": f"On {title}", "c": title, "d": title, "aliases": [title], "e": ["x", title]}
    assert (yaml.safe_load(frontmatter), body) == (expected, f"# {title}\n")


def test_broken_daily_settings_are_named(tmp_path):
    with opened(tmp_path / "v", {CORE: '{"folder": "Days",}', "a.md": ""}) as client:
        assert CORE in client.refusal("vault_edit_note", path="today", append="x")


def test_templaters_template_for_the_folder_is_used(tmp_path):
    templater = {"trigger_on_file_creation": True, "folder_templates": [{"folder": "Log", "template": "T/Day.md"}]}
    files = {CORE: {"folder": "Log/Days"}, ".obsidian/plugins/templater-obsidian/data.json": templater}
    made = started_today(tmp_path / "v", files | {"T/Day.md": "# <% tp.file.title %>\n"})
    assert made == {"Log/Days/2026-03-04.md": "# 2026-03-04\n\n- new\n"}
