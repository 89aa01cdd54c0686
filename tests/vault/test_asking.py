"""Naming a note, listing by what it holds, and a search that knows days and its own doubts."""

import os
import re
import threading
from contextlib import contextmanager
from datetime import datetime

import pytest
from support import connected, posix_only, run
from vaults import NOW, make, opened

from mini_tars.mcp_server import build_server
from mini_tars.service import Service
from mini_tars.store import Store
from mini_tars.tools.facts import FactTools
from mini_tars.tools.vault import VaultTools

RELAUNCH = "Projects/Site relaunch.md"
FRONTMATTER = (
    '---\naliases: [New site]\nstatus: Active\nclient: "[[Clients/Acme|them]]"\ntags:\n  - work/web\npaid: true\n---'
)
WORK = {
    RELAUNCH: f"{FRONTMATTER}\nThe launch is in May.\n\n## Tasks\n\n- [ ] Buy the domain\n- [x] Draw a logo\n\n"
    "### Later\n\n- [ ] Translate\n\n## Budget\n\nTwelve thousand.\n",
    "Projects/Garden.md": "---\nstatus: [active, slow]\npaid: false\n---\nBeans by the fence. #home\n",
    "Clients/Acme/Meeting notes.md": "They want a shop and a long list of other things besides.\n\n## Lunch\n\nSoup.\n",
    "Clients/Bolt/Meeting notes.md": "They sign with a jwt.\n",
    "Guias/Fazer backup do vault.md": "Copie a pasta para outro disco.\n",
    "Guias/Discos.md": "O disco de backup fica na gaveta.\n",
    "Daily/2026-03-03.md": "Fixed the gutter.\n",
    "Daily/2026-03-04.md": "Painted the gutter.\n",
    "Yesterday.md": "A song about yesterday.\n",
    "Templates/Task.md": "- [ ] \n",
    ".obsidian/daily-notes.json": '{"folder": "Daily"}',
}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    root = make(tmp_path_factory.mktemp("work"), WORK)
    for path in WORK:
        day = {RELAUNCH: 3, "Projects/Garden.md": 4}.get(path, 1)
        os.utime(root / path, (datetime(2026, 3, day, 9).timestamp(),) * 2)
    with opened(root) as client:
        yield client


def cited(answer):
    return re.findall(r"(?m)^(?!> )(.+?\.md:\d+) ", answer)


def rows(answer):
    return re.findall(r"(?m)^- (.+?\.md) — ", answer)


@pytest.mark.parametrize(
    "name", ["Site relaunch", "[[Site relaunch]]", "[[site relaunch#Tasks|it]]", "new site", "projects/SITE relaunch"]
)
def test_a_note_is_named_as_people_name_it(work, name):
    assert work.call("vault_get_note", path=name).startswith(RELAUNCH)
    assert RELAUNCH in work.call("vault_backlinks", path=name)


def test_today_and_yesterday_are_daily_notes(work):
    assert work.call("vault_get_note", path="today").endswith("Painted the gutter.\n")
    assert work.call("vault_get_note", path="yesterday").endswith("Fixed the gutter.\n")
    assert work.call("vault_get_note", path="Yesterday.md").endswith("A song about yesterday.\n")


def test_an_ambiguous_name_lists_the_candidates_and_an_unknown_one_suggests(work):
    both = "Clients/Acme/Meeting notes.md, Clients/Bolt/Meeting notes.md"
    assert both in work.refusal("vault_get_note", path="Meeting notes")
    assert work.call("vault_get_note", path="bolt/meeting notes").endswith("jwt.\n")
    for name in ("Site relanch", "relaunch"):
        assert work.refusal("vault_get_note", path=name).endswith(f"Did you mean one of these? {RELAUNCH}")


def test_the_frontmatter_is_shown_as_it_is_in_the_file(work):
    assert f"Frontmatter:\n{FRONTMATTER}\nLinks:" in work.call("vault_get_note", path=RELAUNCH)


def test_one_section_is_read_with_its_subsections(work):
    head, _, section = work.call("vault_get_note", path=RELAUNCH, heading="tasks").partition("\n\n")
    assert head.endswith("starts at line 11]")
    assert section == "## Tasks\n\n- [ ] Buy the domain\n- [x] Draw a logo\n\n### Later\n\n- [ ] Translate\n\n"
    assert "Budget" in work.refusal("vault_get_note", path=RELAUNCH, heading="Costs")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"status": "active"}, ["Projects/Garden.md", RELAUNCH]),
        ({"folder": "projects"}, ["Projects/Garden.md", RELAUNCH]),
        ({"where": {"paid": True}}, [RELAUNCH]),
        ({"where": '{"Status": ["slow", "active"]}'}, ["Projects/Garden.md", RELAUNCH]),
        ({"where": {"client": "acme"}}, [RELAUNCH]),
        ({"where": {"client": None}, "folder": "Projects"}, ["Projects/Garden.md"]),
        ({"since": "2026-03-03", "sort": "modified"}, ["Projects/Garden.md", RELAUNCH]),
        ({"since": "today"}, ["Projects/Garden.md"]),
        ({"sort": "modified", "limit": 1, "offset": 1}, [RELAUNCH]),
    ],
)
def test_a_list_is_filtered_and_sorted(work, arguments, expected):
    assert rows(work.call("vault_list", **arguments)) == expected


@pytest.mark.parametrize("wrong", [{"sort": "size"}, {"since": "March"}, {"where": "paid"}])
def test_a_list_refuses_what_it_cannot_read(work, wrong):
    assert f"`{next(iter(wrong))}`" in work.refusal("vault_list", **wrong)


def test_open_tasks_are_listed_with_their_lines(work):
    assert work.call("vault_list", contains="- [ ]").splitlines()[2:] == [
        f"  {RELAUNCH}:13 > - [ ] Buy the domain",
        f"  {RELAUNCH}:18 > - [ ] Translate",
    ]


def test_an_overview_counts_folders_tags_and_properties(work):
    assert work.call("vault_list", overview=True, folder="Projects").splitlines() == [
        "2 note(s):",
        "Folders: Projects/ (2)",
        "Tags: home (1), work/web (1)",
        "Properties: paid (2), status (2), aliases (1), client (1), tags (1)",
    ]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Acme", "Clients/Acme/Meeting notes.md:1"),
        ("site relaunch", f"{RELAUNCH}:9"),
        ("what did I do yesterday", "Daily/2026-03-03.md:1"),
        ("o que fiz ontem?", "Daily/2026-03-03.md:1"),
        ("the gutter today", "Daily/2026-03-04.md:1"),
        ("como faço backup do meu cofre", "Guias/Fazer backup do vault.md:1"),
    ],
)
def test_a_search_knows_folders_openings_days_and_verbs(work, query, first):
    answer = work.call("vault_search", query=query)
    assert cited(answer)[0] == first
    assert "No strong match" not in answer or "cofre" in query


def test_a_search_says_when_it_does_not_know(work):
    answer = work.call("vault_search", query="which insurer covers flood damage to the fence")
    assert re.search(r"Projects/Garden.md:5 \(score [\d.]+, weak match\)", answer)
    assert "search again with `keywords`" in answer
    assert work.call("vault_search", query="jwy").endswith("Similar terms found in the vault: jwt")


def test_long_passages_share_the_room_and_a_cut_list_says_so(tmp_path):
    text = "![](data:image/png;base64," + "QUJD" * 300 + ")\n" + "Some filler words.\n" * 50 + "A heron stands here.\n"
    with opened(tmp_path, {f"{number}.md": text + "More filler.\n" * 20 for number in range(50)}) as client:
        answer = client.call("vault_search", query="heron", limit=20)
        assert [place.partition(":")[2] for place in cited(answer)] == ["52"] * 20
        assert answer.count("> A heron stands here.") == answer.count("snippet truncated") == 20
        assert "more result(s) cut" not in answer
        assert "more result(s) cut" in client.call("vault_search", query="heron", limit=50)


@posix_only
def test_a_linked_folder_and_an_unreadable_setting_are_reported(tmp_path):
    root = make(tmp_path / "vault", {"a.md": "A heron.", ".obsidian/app.json": "{"})
    (root / "Shared").symlink_to(make(tmp_path / "outside", {"b.md": "A heron."}))
    with opened(root) as client:
        for answer in (client.call("vault_list"), client.call("vault_search", query="heron")):
            assert "a symlinked folder is never read: Shared" in answer
            assert "defaults hold: .obsidian/app.json" in answer


def test_a_vault_given_twice_is_warned_of(tmp_path):
    first, second = (make(tmp_path / name, {"a.md": f"A heron in {name}."}) for name in ("one", "two"))
    done = run("vault", "search", "heron", "--vault", first, "--vault", second)
    assert f"only {second} is used" in done.err
    assert "A heron in two." in done.out


@contextmanager
def with_facts(db, vault):
    with Store(db) as store:
        tools = FactTools(Service(store), vault.strong_passages).all() + vault.all()
        with connected(build_server(tools, "")) as client:
            yield client


def test_a_search_of_facts_points_to_the_vault(db, tmp_path):
    vault = VaultTools(make(tmp_path / "vault", WORK), lambda: NOW, read_only=False, auto_push=False)
    vault.warm_up()
    with with_facts(db, vault) as client:
        reply = client.call("search", query="relaunch budget")
        assert reply["notes"][0] == {"data": {"path": RELAUNCH, "line": 20}}
        assert "vault_get_note" in reply["hint"]
        reply = client.call("search", query="which insurer covers flood damage to the fence")
        assert "notes" not in reply
        assert "vault_search" in reply["hint"]
        client.call("remember", text="The relaunch budget is twelve thousand.")
        assert "notes" not in client.call("search", query="relaunch budget")


def test_a_search_of_facts_is_answered_while_the_vault_is_busy_or_gone(db, tmp_path):
    released = threading.Event()

    def stuck_clock():
        released.wait()
        return NOW

    busy = VaultTools(make(tmp_path / "vault", WORK), stuck_clock, read_only=True, auto_push=False)
    gone = VaultTools(tmp_path / "gone", lambda: NOW, read_only=True, auto_push=False)
    try:
        for vault in (busy, gone):
            with with_facts(db, vault) as client:
                reply = client.call("search", query="relaunch budget")
                assert "notes" not in reply
                assert "vault_search" in reply["hint"]
    finally:
        released.set()
