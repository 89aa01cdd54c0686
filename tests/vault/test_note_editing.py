"""Changing a part of a note, and writing back what was read, without harm to the rest."""

import random
import re

import pytest
import yaml
from support import git, posix_only, repository
from vaults import NUMBERED, ORDINARY, SOUP, contents, make, opened

from mini_tars.messages import phrases

TODAY = "Journal/2026/Mar/2026-03-04.md"
ROUTER = "Home Lab/Router setup.md"
BLOCK = "---\n# mine\ntags:\n  - work/web # main\n  - 'old'\n\nstatus:   open # for now\nn: 007\n---\n"
PLAN = "# Plan\n\n## Work\n\n- a\n\n### Notes\n\nProse.\n\n## Home\n- b\n  more\n### Notes\n```\n## Code\n```\n"


def warnings(answer):
    return [line for line in answer.split("\n") if line.startswith("Warning") and "git" not in line]


@pytest.mark.parametrize("language", ["en", "pt"])
def test_a_page_of_a_long_note_is_not_written_back(root, client, monkeypatch, language):
    monkeypatch.setenv("MINI_TARS_LANG", language)
    before = contents(make(root, {"a.md": "".join(f"Line {n} of a long account.\n" for n in range(1500))}))
    first = client.call("vault_get_note", path="a.md").partition("\n\n")[2]
    last = client.call("vault_get_note", path="a.md", offset=39_000)
    monkeypatch.setenv("MINI_TARS_LANG", "en")
    for page in (first, last):
        assert "would be lost" in client.refusal("vault_write_note", path="a.md", content=page)
        assert "would be lost" in client.refusal("vault_edit_note", path="a.md", append=page)
        assert "would be lost" in client.refusal("vault_edit_note", path="a.md", old_text="Line 0 ", new_text=page)
    assert contents(root) == before


def test_a_note_that_quotes_the_cut_line_can_still_be_written(root, client):
    text = phrases.CUT(page=1, total=2, next=1) + "\n"
    make(root, {"a.md": text})
    client.call("vault_write_note", path="a.md", content=text + "More.")
    assert contents(root)["a.md"] == text + "More."


@pytest.mark.parametrize("eol", ["\n", "\r\n"])
def test_writing_back_a_body_keeps_the_properties(root, client, eol):
    make(root, {"a.md": (BLOCK + "\nOld.\n").replace("\n", eol)})
    client.call("vault_write_note", path="a.md", content="\nNew.\n")
    assert contents(root)["a.md"] == (BLOCK + "\nNew.\n").replace("\n", eol)
    client.call("vault_write_note", path="a.md", content="x", frontmatter={"status": "done", "n": None})
    expected = BLOCK.replace("  open", "done").replace("n: 007\n", "") + "x"
    assert contents(root)["a.md"] == expected.replace("\n", eol)


def test_broken_yaml_is_warned_of_in_the_parsers_words(root, client):
    make(root, {"a.md": BLOCK})
    reason = "mapping values are not allowed (here|in this context), at line"
    answer = client.call("vault_edit_note", path="a.md", old_text="open", new_text="Blocked: waiting")
    assert re.search(f"{reason} 7$", warnings(answer)[0])
    assert re.search(f"{reason} 7", client.refusal("vault_edit_note", path="a.md", properties={"x": 1}))
    assert re.search(f"{reason} 2", client.call("vault_write_note", path="b.md", content="---\na: b: c\n---\n"))
    assert not warnings(client.call("vault_edit_note", path="a.md", old_text="Blocked: ", new_text=""))


@pytest.mark.parametrize(
    ("text", "old", "expected"),
    [
        ("e\u0301 revisa\u0303o e\u0301", "revisão", "e\u0301 X e\u0301"),
        ("é revisão é", "revisa\u0303o", "é X é"),
        ("\u00a0a\r\n10\u00a0kg\r\nb", "a\n10 kg", "\u00a0X\r\nb"),
        ("10 kg, 10\u00a0kg", "10 kg", "X, 10\u00a0kg"),
        ("a\u00a0la\u0303, a\u00a0la", "a la", "a\u00a0la\u0303, X"),
    ],
)
def test_old_text_matches_what_looks_the_same(edited, text, old, expected):
    assert edited(text, old_text=old, new_text="X") == expected


def test_a_loose_match_must_be_unique_too(root, client):
    make(root, {"a.md": "a\u00a0b a\u202fb"})
    assert "more than once" in client.refusal("vault_edit_note", path="a.md", old_text="a b", new_text="x")


@pytest.mark.parametrize("eol", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "heading", "addition", "expected"),
    [
        ("", None, "x", "x\n"),
        ("\nProse.", None, "\nx\ny\n\n", "\nProse.\n\nx\ny\n"),
        ("\n- a", "", "- [ ] x", "\n- a\n- [ ] x\n"),
        ("1. a\n   more\n\n", None, "2. x", "1. a\n   more\n2. x\n\n"),
        ("- a\n", None, "x", "- a\n\nx\n"),
        ("| a |\n|---|\n", None, "| x |", "| a |\n|---|\n| x |\n"),
        ("## A\n\n## B\n", "a", "- x", "## A\n\n- x\n\n## B\n"),
        ("## A\n- a\n  b\n## B\n", "## A", "- x", "## A\n- a\n  b\n- x\n## B\n"),
        ("# A\n## A\n# B\n", "## a", "x", "# A\n## A\n\nx\n# B\n"),
        ("## a > b\n", "A > B", "x", "## a > b\n\nx\n"),
        (PLAN, "WORK", "x", PLAN.replace("Prose.\n", "Prose.\n\nx\n")),
        (PLAN, "Home > Notes", "x", PLAN + "\nx\n"),
    ],
)
def test_appending(edited, eol, text, heading, addition, expected):
    eol = eol if text else "\n"
    assert edited(text.replace("\n", eol), append=addition, heading=heading) == expected.replace("\n", eol)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"append": "x", "heading": "Code"}, "# Plan, ## Work, ### Notes, ## Home, ### Notes"),
        ({"append": "x", "heading": "notes"}, "# Plan > ## Work > ### Notes, # Plan > ## Home > ### Notes"),
        ({}, "An edit is required"),
        ({"old_text": "", "new_text": "", "append": "", "properties": {}}, "An edit is required"),
        ({"heading": "Home", "old_text": "", "new_text": "", "append": ""}, "An edit is required"),
        ({"heading": "Home", "old_text": "", "new_text": ""}, "An edit is required"),
        ({"old_text": "Prose"}, "`new_text` is required"),
        ({"old_text": "Prose", "new_text": "x", "append": "x"}, "two calls"),
        ({"new_text": "x", "properties": {"a": 1}}, "two calls"),
        ({"old_text": "Prose", "new_text": "x", "heading": "Home"}, "not in a.md > Home"),
        ({"properties": {"a": 1}, "heading": "Work"}, "whole note"),
        ({"properties": ["a"]}, "JSON object"),
        ({"properties": {" ": 1}}, "blank"),
        ({"properties": dict.fromkeys(map(str, range(201)), 1)}, "at most 200"),
    ],
)
def test_an_unclear_edit_changes_nothing(root, client, arguments, words):
    make(root, {"a.md": PLAN})
    assert words in client.refusal("vault_edit_note", path="a.md", **arguments)
    assert contents(root)["a.md"] == PLAN


def test_unused_arguments_may_be_empty_and_two_ways_may_combine(edited):
    assert edited("a b", old_text=" ", new_text="", append="", heading=None, properties="") == "ab"
    both = edited("a\n", old_text="", new_text=None, append="b", properties='{"done": true}')
    assert both == "---\ndone: true\n---\n\na\n\nb\n"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"Status": "a: b"}, BLOCK.replace("  open", '"a: b"')),
        ({"tags": ["work/web", "old", "new"]}, BLOCK.replace("'old'\n", "'old'\n  - new\n")),
        ({"tags": None, "absent": None}, BLOCK.replace("tags:\n  - work/web # main\n  - 'old'\n", "")),
        ({"up": "[[Home]]", "due": "2026-05-01"}, BLOCK.replace("007\n", '007\nup: "[[Home]]"\ndue: 2026-05-01\n')),
    ],
)
def test_setting_properties(edited, changes, expected):
    assert edited(BLOCK + "Body", properties=changes) == expected + "Body"


def test_json_frontmatter_is_left_alone(root, client):
    make(root, {"a.md": '---\n{"a": 1}\n---\n'})
    for value in (2, None):
        assert "without harming" in client.refusal("vault_edit_note", path="a.md", properties={"a": value})


@pytest.mark.slow
def test_a_property_changes_no_byte_outside_its_own_lines(edited):
    forms = [
        *(" plain\n", "\n", ' "a # b" # c\n', " [a,\n  b\n]\n", "\n- a\n# between\n\n- b\n", "\n    - a # c\n"),
        *(" |\n  text\n\n  # text too\n", " >-\n  folded\n", "\n  k0: nested\n  b: [1]\n", " it's 007 # c\n"),
    ]
    values = [None, None, "x", "a: b", "007", "two\nlines", "ação #1", "", True, 3, 1.5, [], ["a", "b, c"], {"a": [1]}]
    chance = random.Random(7)
    for _ in range(150):
        eol = chance.choice(["\n", "\r\n"])
        entries = [chance.choice(["k{}:", '"k{}":', "k{} :"]).format(n) + chance.choice(forms) for n in range(4)]
        gaps = [chance.choice(["", "\n", "# remark\n"]) for _ in entries]
        parts = [part for pair in zip(entries, gaps, strict=True) for part in pair]
        index, value = chance.randrange(5), chance.choice(values)
        head = ("---\n" + "".join(parts[: 2 * index])).replace("\n", eol)
        tail = ("".join(parts[2 * index + 1 :]) + "---\nk1: body\n").replace("\n", eol)
        after = edited(
            head + "".join(entries[index : index + 1]).replace("\n", eol) + tail, properties={f"k{index}": value}
        )
        assert after.startswith(head) and after.endswith(tail)
        own = after[len(head) : -len(tail)]
        assert yaml.safe_load(own) == {f"k{index}": value} if value is not None else own == ""
        assert not re.search("[\r\n]", own.replace(eol, ""))


def test_appending_to_today_starts_it_from_the_template(tmp_path):
    root = repository(make(tmp_path / "v", ORDINARY))
    with opened(root) as client:
        assert "2026-03-03.md" in client.call("vault_edit_note", path="yesterday", append="x", preview=True)
        assert client.call("vault_edit_note", path="today", append="- a", heading="Log").startswith("Note created")
        assert client.call("vault_edit_note", path="Today", append="- b", heading="log").startswith("Note edited")
        client.call("vault_edit_note", path="hoje", append="c", heading="Log > Calls")
    start = "---\ncreated: 2026-03-04\n---\n# 2026-03-04 router\n"
    assert contents(root) == ORDINARY | {TODAY: start + "\n## Log\n\n- a\n- b\n\n### Calls\n\nc\n"}
    assert git(root, "status", "--short") == ""


def test_today_is_not_started_without_its_template(tmp_path):
    files = ORDINARY | {"Stencils/Day.md": "<% tp.system.prompt() %>"}
    with opened(tmp_path / "v", files) as client:
        assert "Templater" in client.refusal("vault_edit_note", path="today", append="x")
    assert contents(tmp_path / "v") == files


def test_losing_a_linked_heading_warns(root, client):
    text = "## Q: what now\n\n## Free\n"
    links = {"w.md": "[[a#Q what now|x]]", "m.md": "[x](a.md#q%20what%20now)", "n.md": "[[a]] [[other#Free]]"}
    for tool, arguments in (
        ("vault_edit_note", {"old_text": "what now", "new_text": "next"}),
        ("vault_write_note", {"content": ""}),
    ):
        make(root, links | {"a.md": text})
        assert warnings(client.call(tool, path="a.md", **arguments)) == [
            "Warning: the heading Q: what now is gone, and links to it remain in: m.md, w.md"
        ]
    make(root, {"a.md": text})
    assert not warnings(client.call("vault_write_note", path="a.md", content="### Q: What Now"))


@pytest.mark.parametrize("name", ["Router setup", "[[Router setup]]", "gateway", "home lab/router SETUP.md"])
def test_an_edit_takes_a_name_and_the_others_give_the_path(tmp_path, name):
    with opened(repository(make(tmp_path / "v", ORDINARY))) as client:
        client.call("vault_edit_note", path=name, old_text="Sundays", new_text="Mondays")
        if not name.endswith(".md"):
            assert client.refusal("vault_write_note", path=name, content="").endswith(ROUTER)
            assert client.refusal("vault_move", **{"from": name, "to": "b.md"}).endswith(ROUTER)
        assert client.refusal("vault_delete", path="router setup.md", confirm=True).endswith(ROUTER)
    assert contents(tmp_path / "v") == ORDINARY | {ROUTER: ORDINARY[ROUTER].replace("Sundays", "Mondays")}


def test_a_name_passes_no_guard_and_no_doubt(tmp_path):
    files = NUMBERED | {"01-raw/sopa.md": ""}
    with opened(tmp_path / "v", files) as client:
        assert "archive" in client.refusal("vault_edit_note", path="velha", append="x")
        assert f"01-raw/sopa.md, {SOUP}" in client.refusal("vault_edit_note", path="sopa", append="x")
        assert "01-raw/captura.md" in client.refusal("vault_edit_note", path="captrua", append="x")
    assert contents(tmp_path / "v") == files


@posix_only
@pytest.mark.parametrize("path", ["What next?.md", "[Work]/Plan.md", "👩\u200d💻 *.md"], ids=ascii)
def test_an_odd_name_that_exists_is_the_users_own(tmp_path, path):
    root, name = repository(make(tmp_path / "v", {path: "a", "What nexts.md": "kept"})), path.rpartition("/")[2]
    with opened(root) as client:
        assert not warnings(client.call("vault_edit_note", path=path, old_text="a", new_text="b"))
        client.call("vault_move", **{"from": path, "to": f"Done/{name}"})
        client.call("vault_move", **{"from": f"Done/{name}", "to": "Plain.md"})
        assert contents(root) == {"Plain.md": "b", "What nexts.md": "kept"}
        make(root, {path: "again"})
        client.call("vault_delete", path=path)
    assert contents(root) == {"Plain.md": "b", "What nexts.md": "kept", f".trash/{name}": "again"}


def test_a_note_that_git_never_had_is_deleted_into_the_trash(root):
    make(repository(root), {"Untitled.md": "draft"})
    with opened(root) as client:
        assert ".trash/Untitled.md" in client.call("vault_delete", path="Untitled.md")
    assert contents(root) == {"other.md": "", ".trash/Untitled.md": "draft"}
    assert git(root, "ls-files") == "other.md\n"


@posix_only
@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("Call 10:30.md", "cannot hold the name Call 10:30.md"),
        ("aux.md", "cannot hold the name aux.md"),
        ("Etc./a.md", "cannot hold the name Etc."),
        ("Trips/trip budget.md", "Trips/Trip Budget.md already exists"),
        ("trips/a.md", "Trips already exists"),
    ],
)
@pytest.mark.slow
def test_a_new_name_that_would_not_sync_warns(root, client, path, words):
    make(root, {"Trips/Trip Budget.md": ""})
    for answer in (
        client.call("vault_write_note", path=path, content="", preview=True),
        client.call("vault_move", **{"from": "other.md", "to": path}),
    ):
        assert [words in line for line in warnings(answer)] == [True]


def test_a_harmless_name_does_not_warn(client):
    assert not warnings(client.call("vault_write_note", path="auxiliary/console.md", content=""))
    assert not warnings(client.call("vault_move", **{"from": "other.md", "to": "Other.md"}))


def test_a_path_has_a_stated_depth(client):
    for tool, arguments in (("vault_write_note", {"content": ""}), ("vault_edit_note", {"append": "x"})):
        assert "more than 50 folders" in client.refusal(tool, path="a/" * 3000 + "a.md", **arguments)
    assert client.call("vault_write_note", path="a/" * 50 + "a.md", content="").startswith("Note created")
