"""Moving and deleting notes."""

import json
import random
import re
import subprocess

import pytest
import yaml
from support import git, posix_only, repository
from vaults import INDEX, MAP, NUMBERED, SOUP, contents, make, opened, real_vault

from mini_tars.vault.reading.catalog import Catalog

GARDEN_MAP = "02-wiki/horta/horta-moc.md"


def move(client, old, new, **options):
    return client.call("vault_move", **{"from": old, "to": new}, **options)


@pytest.fixture
def root(tmp_path):
    return repository(make(tmp_path / "vault", NUMBERED))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("| [[Sopa\\|ver]] | [[Sopas]] |", "| [[Mãe's caldo\\|ver]] | [[Sopas]] |"),
        ("![[sopa#A#B|Sopa]] [[Sopa.md#^x|Sopa]]", "![[Mãe's caldo#A#B|Sopa]] [[Mãe's caldo.md#^x|Mãe's caldo]]"),
        ("[[a/Sopa]] [[../a/Sopa]]", "[[b/Mãe's caldo]] [[../b/Mãe's caldo]]"),
        ('[x](../a/Sopa.md#h "t") [y](<Sopa>)', "[x](../b/Mãe's%20caldo.md#h \"t\") [y](<Mãe's caldo>)"),
        (
            "---\nup: '[[Sopa]]' # c\nl: [\"[[Sopa]]\"]\n---\n",
            "---\nup: '[[Mãe''s caldo]]' # c\nl: [\"[[Mãe's caldo]]\"]\n---\n",
        ),
        ("<!-- [[Sopa]] -->\r\n%%\r\n[[Sopa]]\r\n%%", "<!-- [[Mãe's caldo]] -->\r\n%%\r\n[[Mãe's caldo]]\r\n%%"),
        (
            "---\na: é, '80s\nup: \"[[Sopa]]\"\nb: it's\n---\n",
            "---\na: é, '80s\nup: \"[[Mãe's caldo]]\"\nb: it's\n---\n",
        ),
        (
            '[a][1]\n\n[1]: Sopa.md\n[2]: <../a/Sopa.md#h> "t"\n',
            "[a][1]\n\n[1]: Mãe's%20caldo.md\n[2]: <../b/Mãe's caldo.md#h> \"t\"\n",
        ),
        ("`[[Sopa]]`\n> ```\n> [[Sopa]]\n> ```\n[[Gone]]", None),
    ],
)
@pytest.mark.slow
def test_links_follow_a_move_in_their_authors_form(tmp_path, before, after):
    with opened(tmp_path / "v", {"a/Sopa.md": "", "Sopas.md": "", "c/n.md": before}) as client:
        move(client, "a/Sopa.md", "b/Mãe's caldo.md")
    assert contents(tmp_path / "v") == {"b/Mãe's caldo.md": "", "Sopas.md": "", "c/n.md": after or before}


def test_own_relative_links_captured_names_and_canvas_cards_are_mended(tmp_path):
    canvas = {"nodes": [{"type": "file", "file": "a/n.md"}, {"type": "text", "text": 'see "[[n]]"\n'}]}
    files = {"a/n.md": "[[./pic.png]] [[n#top]]", "a/pic.png": "", "deep/Twin.md": "", "c.md": "[[Twin]]"}
    with opened(tmp_path / "v", files | {"b.canvas": json.dumps(canvas)}) as client:
        assert "b.canvas" in client.refusal("vault_delete", path="a/n.md")
        answer = move(client, "a/n.md", "Twin.md")
    assert answer.startswith(
        "Note moved: a/n.md → Twin.md\nLinks fixed in: Twin.md, b.canvas, c.md\nMOC/index updated: (nothing)\n"
    )
    now = contents(tmp_path / "v")
    assert (now["Twin.md"], now["c.md"]) == ("[[./a/pic.png]] [[Twin#top]]", "[[deep/Twin]]")
    assert now["b.canvas"] == json.dumps(canvas).replace("a/n.md", "Twin.md").replace("[[n]]", "[[Twin]]")


@pytest.mark.parametrize(
    "formula", ['file.hasLink(link("{}"))', """'up == link("{}", "see")'""", '"up == link(\\"{}\\")"', "link('{}')"]
)
def test_a_link_in_a_base_follows_a_move(tmp_path, formula):
    def base(name):
        return f"filters:\n  and:\n    - {formula.format(name)}\n"

    with opened(tmp_path / "v", {"Sopa.md": "", "b.base": base("Sopa")}) as client:
        assert "Links fixed in: b.base" in move(client, "Sopa.md", "Caldo verde.md")
        assert contents(tmp_path / "v")["b.base"] == base("Caldo verde")
        move(client, "Caldo verde.md", "Mãe's.md")
        assert "b.base" in client.call("vault_backlinks", path="Mãe's.md")
    assert yaml.safe_load(contents(tmp_path / "v")["b.base"])


def test_a_change_of_domain_carries_the_entry_and_a_daily_note_keeps_its_wording(root, client):
    move(client, SOUP, "02-wiki/horta/creme.md")
    now = contents(root)
    assert now[MAP] == NUMBERED[MAP].replace("- [[sopa]] — Sopa de abóbora.\n", "").replace("01-02", "03-04")
    assert now[GARDEN_MAP] == NUMBERED[GARDEN_MAP].replace("_Nada ainda._", "- [[creme]] — Sopa de abóbora.").replace(
        "01-01\n", "01-01\natualizado: 2026-03-04\n"
    )
    assert now["04-daily/2026-01-01.md"].endswith("- 09:00 [[creme|sopa]] (aprendizado)\n")
    assert git(root, "log", "-1", "--format=%s") == f"docs(vault): mover {SOUP} para 02-wiki/horta/creme.md\n"


def test_a_link_below_its_notes_folder_stays_so_and_code_in_a_card_is_left_alone(tmp_path):
    card = json.dumps({"nodes": [{"text": "`[[d]]`\n```\n[[d]]\n```\n[[d|x]]"}]})
    with opened(tmp_path / "v", {"P/n.md": "[x](sub/d.md) [[P/sub/d]]", "P/sub/d.md": "", "c.canvas": card}) as client:
        move(client, "P/sub/d.md", "P/sub/e.md")
    now = contents(tmp_path / "v")
    assert (now["P/n.md"], now["c.canvas"]) == ("[x](sub/e.md) [[P/sub/e]]", card.replace("d|x", "e|x"))


@pytest.mark.parametrize(
    ("item", "stays", "joins"),
    [
        ("- [[n]] and [[setup]] are basic", "- [[m]] and [[setup]] are basic\n", "- [[m]]"),
        ("- [[n]] — Parent.\n  - [[setup]]", "- [[m]] — Parent.\n  - [[setup]]\n", "- [[m]]"),
        ("  - [[n]] (draft)\n    More.", "", "- [[m]] (draft)\n  More."),
        (
            "- [[n#Top|Nice]] — [[setup]], [d](./setup.md), [[n#Two]]",
            "",
            "- [[m#Top|Nice]] — [[02-wiki/a/setup]], [d](../a/setup.md), [[m#Two]]",
        ),
    ],
)
@pytest.mark.parametrize("eol", ["\n", "\r\n"])
@pytest.mark.slow
def test_an_entry_moves_whole_with_its_links_and_never_takes_another_note(tmp_path, item, stays, joins, eol):
    head = "---\natualizado: 2026-03-04\n---\n## Notas\n\n- Topic\n"
    maps = {"02-wiki/a/a-moc.md": f"{head}{item}\n- Last\n", "02-wiki/b/b-moc.md": head}
    files = dict.fromkeys(("02-wiki/a/n.md", "02-wiki/a/setup.md", "02-wiki/b/setup.md"), "")
    with opened(tmp_path / "v", files | {path: text.replace("\n", eol) for path, text in maps.items()}) as client:
        assert ("a-moc.md" in client.refusal("vault_delete", path="02-wiki/a/n.md")) == bool(stays)
        move(client, "02-wiki/a/n.md", "02-wiki/b/m.md")
    expected = [f"{head}{stays}- Last\n", f"{head}{joins}\n"]
    assert [contents(tmp_path / "v")[path] for path in maps] == [text.replace("\n", eol) for text in expected]


def test_a_name_that_no_wiki_link_can_spell_gets_a_markdown_link(root, client):
    move(client, "01-raw/captura.md", "02-wiki/horta/C# notes.md")
    assert "- [C# notes](C%23%20notes.md)\n" in contents(root)[GARDEN_MAP]
    assert GARDEN_MAP in client.call("vault_backlinks", path="02-wiki/horta/C# notes.md")


def test_a_daily_note_at_the_root_is_never_deleted(tmp_path):
    files = {".obsidian/daily-notes.json": '{"format": "YYYY-MM-DD"}', "2026-01-01.md": "", "2026 plans.md": ""}
    with opened(tmp_path / "v", files) as client:
        assert client.refusal("vault_delete", path="2026-01-01.md", confirm=True).startswith("[protected_note]")
        assert client.call("vault_delete", path="2026 plans.md", confirm=True).startswith("Note deleted")


def test_unarchiving_restores_the_summary_and_never_invents_one(root, client):
    move(client, SOUP, "99-archive/sopa.md")
    assert "[[sopa]]" not in contents(root)[MAP]
    move(client, "99-archive/sopa.md", "99-archive/2026/antiga.md")
    move(client, "99-archive/2026/antiga.md", SOUP)
    move(client, "99-archive/velha.md", "02-wiki/cozinha/velha.md")
    assert "forma.\n- [[sopa]] — Sopa de abóbora.\n- [[velha]]\n\n" in contents(root)[MAP]


def test_a_move_is_known_by_its_trailer(root, client):
    move(client, SOUP, "99-archive/sopa.md")
    git(root, "commit", "--amend", "-m", "Reworded\n\n" + git(root, "log", "-1", "--format=%b"))
    move(client, "99-archive/sopa.md", SOUP)
    assert "- [[sopa]] — Sopa de abóbora.\n" in contents(root)[MAP]


def test_a_new_domain_needs_confirming(root, client):
    ends = {"from": "01-raw/captura.md", "to": "02-wiki/forno/assada.md"}
    assert "cozinha, horta" in client.refusal("vault_move", **ends)
    assert contents(root) == NUMBERED
    client.call("vault_move", **ends, confirm_novo_dominio=True)
    assert "## Notas\n\n- [[assada]]\n\n" in contents(root)["02-wiki/forno/forno-moc.md"]
    assert contents(root)[INDEX].endswith("Receitas.\n- [[../02-wiki/forno/forno-moc|forno]]\n")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (SOUP, SOUP, "already at"),
        (SOUP, MAP, "already exists"),
        ("x.md", "y.md", "not found"),
        (SOUP, "a#b.md", "could not name"),
    ],
)
def test_a_move_that_cannot_work_changes_nothing(root, client, old, new, words):
    assert words in client.refusal("vault_move", **{"from": old, "to": new})
    assert contents(root) == NUMBERED


def test_a_rename_may_change_only_case_and_an_untracked_note_may_move(root, client):
    make(root, {"new.md": "x"})
    assert "Commit: no" in move(client, "new.md", "New.md")
    assert contents(root) == NUMBERED | {"New.md": "x"}


def check_random_moves(root, seed, count):
    """Every link leads where it led, and every byte outside the rewritten targets and aliases is the same."""
    chance, catalog = random.Random(seed), Catalog(root)

    def survey():
        with catalog.current():
            return {
                path: (note, [catalog.resolver.follow(link, path, strict=True) for link in note.links])
                for path, note in catalog.sources.items()
            }

    def outside_links(note, places):
        spans = [span for at in places for span in (note.links[at].span, note.links[at].alias) if span]
        edges = [0, *(edge for span in spans for edge in span), len(note.text)]
        return [note.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    rewritten = 0
    with opened(root) as client:
        after, now = survey(), contents(root)
        for number in range(count):
            before, files = after, now
            notes = sorted(path for path in before if path.endswith(".md"))
            old = chance.choice(notes)
            folder = chance.choice(["", "New folder/", *(path[: path.rfind("/") + 1] for path in notes)])
            name = chance.choice(
                [old.rpartition("/")[2], chance.choice(notes).rpartition("/")[2], f"Ação (d'{number}) 5%.md"]
            )
            if (new := folder + name).lower() in map(str.lower, notes):
                continue
            move(client, old, new)
            after, now = survey(), contents(root)
            assert now.keys() == files.keys() - {old} | {new}
            for path, (was, targets) in before.items():
                note, reached = after[new if path == old else path]
                assert len(reached) == len(targets)
                assert all(
                    got == (new if meant == old else meant)
                    for got, meant in zip(reached, targets, strict=True)
                    if meant
                )
                places = [at for at, link in enumerate(was.links) if link.target != note.links[at].target]
                assert outside_links(was, places) == outside_links(note, places)
                # Only a link to the moved note, from it, or that its new name would capture, may be touched.
                assert all(
                    old in (path, targets[at]) or name[:-3].lower() in was.links[at].target.lower() for at in places
                )
                rewritten += len(places)
            assert all(now[path] == text for path, text in files.items() if path not in before)
    return rewritten


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_random_moves_in_generated_vaults_keep_every_link(tmp_path, seed):
    chance = random.Random(seed)
    paths = chance.sample(
        [f"{folder}{name}" for folder in ("", "a/", "a/b/", "c d/") for name in ("Sopa", "pão", "x y", "v1.2")], 9
    )
    forms = [
        "[[{}]]",
        "![[{}#h|alias]]",
        "| [[{}\\|t]] |",
        "[t](<{}.md>)",
        "`[[{}]]`",
        "%%\n[[{}]]\n%%",
        "```\n[[{}]]\n```",
    ]

    def target(source):
        path = chance.choice([*paths, "missing"])
        return chance.choice([path, path.rpartition("/")[2], path.upper(), ("../" * source.count("/") or "./") + path])

    files = {"board.canvas": json.dumps({"nodes": [{"file": f"{path}.md"} for path in paths]}), "a/pic.png": "[[Sopa]]"}
    for path in paths:
        lines = [chance.choice(forms).format(target(path)) for _ in range(6)] + [
            f"[p]({target(path).replace(' ', '%20')})"
        ]
        text = f'---\nup: "[[{target(path)}]]" # note\n---\n' + "\n\n".join(lines)
        files[f"{path}.md"] = chance.choice([text, "\ufeff" + text.replace("\n", "\r\n")])
    assert check_random_moves(make(tmp_path / "vault", files), seed, 20) > 20


@pytest.mark.parametrize("name", ["kepano", "tasks-docs"])
@pytest.mark.slow
def test_random_moves_in_real_vaults_keep_every_link(tmp_path, name):
    assert check_random_moves(real_vault(name, tmp_path), 1, 60) > 20


def test_delete_refuses_in_order(root, client):
    make(root, {"untracked.md": ""})
    for path, start in {
        "99-archive/none.md": "[invalid_path]",
        "none.md": "[unknown_note]",
        MAP: "[protected_note]",
        INDEX: "[protected_note]",
        "04-daily/2026-01-01.md": "[protected_note]",
    }.items():
        assert client.refusal("vault_delete", path=path, confirm=True).startswith(start)
    assert f"1 note(s) point to 02-wiki/cozinha/pao.md: {SOUP}." in client.refusal(
        "vault_delete", path="02-wiki/cozinha/pao.md"
    )
    assert contents(root) == NUMBERED | {"untracked.md": ""}
    client.call("vault_delete", path="untracked.md", confirm=True)
    assert contents(root) == NUMBERED | {".trash/untracked.md": ""}


def test_delete_removes_the_entry_and_keeps_a_copy_of_uncommitted_edits(root, client):
    make(root, {"02-wiki/cozinha/pao.md": "edited"})
    answer = client.call("vault_delete", path="02-wiki/cozinha/pao.md", confirm=True)
    assert f"MOC/index updated: {MAP}\nCommit: yes\nTo undo" in answer
    assert "Copy of 02-wiki/cozinha/pao.md as it was, with text that git does not hold" in answer
    assert "pao" not in contents(root)[MAP]
    assert contents(root)[SOUP] == NUMBERED[SOUP]


@posix_only
@pytest.mark.parametrize("with_git", [True, False])
def test_the_undo_command_brings_a_deleted_note_back(tmp_path, with_git):
    files = {"a b/it's $HOME.md": "text", ".trash/it's $HOME.md": "earlier"}
    root = repository(make(tmp_path / "v", files)) if with_git else make(tmp_path / "v", files)
    with opened(root) as client:
        answer = client.call("vault_delete", path="a b/it's $HOME.md", confirm=True)
        assert client.call("vault_list") == "0 note(s):"
    subprocess.run(re.search(r"inside the vault: (.*)", answer)[1], shell=True, cwd=root, check=True)
    assert contents(root) == files


def test_unarchiving_finds_the_summary_under_a_heading_in_the_other_language(tmp_path):
    files = {
        ".vault-mcp.json": '{"folders": {"wiki": "Wiki", "archive": "Old"}}',
        "Wiki/food/food-moc.md": "# Food\n\n## Notas\n\n- [[soup]] — With pumpkin.\n",
        "Wiki/food/soup.md": "Boil it.\n",
    }
    root = repository(make(tmp_path / "v", files))
    with opened(root) as client:
        move(client, "Wiki/food/soup.md", "Old/soup.md")
        assert "soup" not in contents(root)["Wiki/food/food-moc.md"]
        move(client, "Old/soup.md", "Wiki/food/soup.md")
    assert "- [[soup]] — With pumpkin.\n" in contents(root)["Wiki/food/food-moc.md"]
