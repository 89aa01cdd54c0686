"""Searching and reading a vault."""

import os
import re
import subprocess
import sys

import pytest
from support import over_stdio, posix_only, refused, run, serve
from vaults import MAP, NUMBERED, ORDINARY, SOUP, contents, make, opened, real_vault

from evals import vault as evaluation


@pytest.fixture
def root(tmp_path):
    return tmp_path / "vault"


@pytest.fixture
def numbered(root):
    with opened(root, NUMBERED) as client:
        yield client


def cited(client, query, **options):
    return re.findall(r"(?m)^(?!> )(.+?\.md:\d+) ", client.call("vault_search", query=query, **options))


def check_citations(root, answer):
    """Every quoted line is that line of that file. Returns the number of passages."""
    passages = re.findall(r"(?m)^(?!> )(.+?\.md):(\d+) (.*)\n((?:> .*\n?)+)", answer)
    for path, line, flags, quoted in passages:
        lines = (root / path).read_bytes().decode("utf-8-sig").replace("\r\n", "\n").split("\n")
        shown = [each[2:] for each in quoted.removesuffix("\n").split("\n")]
        for ours, theirs in zip(shown, lines[int(line) - 1 :][: len(shown)], strict=True):
            is_cut = "…" in ours and "snippet truncated" in flags
            assert all(part in theirs for part in ours.split("…")) if is_cut else ours == theirs, path
    return len(passages)


def test_a_result_has_its_place_trail_and_quoted_text(numbered):
    first, second = numbered.call("vault_search", query="gengibres").split("\n\n")[:2]
    assert first.startswith('5 result(s) for "gengibres". Cite `path:line`.')
    assert re.sub(r"\d+\.\d\d", "N", second) == (
        f"{SOUP}:12 — Preparo > Caldo (score N)\n> ### Caldo\n> \n> Cozinhe a abóbora com gengibre por vinte minutos.\n"
        "> \n> ```sh\n> ## timer\n> sleep 1200\n> ```"
    ) and numbered.call("vault_search", query="gengibres", limit=1).startswith("1 result(s)")


def test_notes_outrank_maps_and_the_archive_and_raw_captures_need_asking_for(numbered):
    paths = [place.split(":")[0] for place in cited(numbered, "abóbora", limit=50)]
    assert paths[0] == SOUP
    assert {MAP, "99-archive/velha.md"} <= set(paths)
    assert cited(numbered, "assada") == []
    assert cited(numbered, "assada", include_raw="true") == ["01-raw/captura.md:1"]


def test_the_hop_brings_neighbours_but_no_hub_fills_the_answer(root):
    files = {
        "hub.md": "zebrafish " + " ".join(f"[[n{number}]]" for number in range(200)),
        "other.md": "zebrafish " + "and words " * 200,
    }
    files |= {f"n{number}.md": "unrelated" for number in range(200)} | {"tank.md": "guppy", "care.md": "See [[tank]]."}
    with opened(root, files) as client:
        answer = client.call("vault_search", query="guppy")
        direct, lent = map(float, re.findall(r"score ([\d.]+)", answer))
        assert "care.md:1 (score" in answer and "via graph)" in answer
        assert lent == pytest.approx(0.4 * direct, abs=0.01)
        places = cited(client, "zebrafish")
        assert sorted(places[:2]) == ["hub.md:1", "other.md:1"]
        assert len(places) == 5
        assert cited(client, "guppy", folder="elsewhere") == []


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"tipo": "wiki"}, 2),
        ({"type": "wiki", "status": "pronta"}, 1),
        ({"tags": ["RECEITA", "#inverno"]}, 1),
        ({"folder": "/02-wiki/cozinha/"}, 3),
        ({"folder": "02-wiki/coz"}, 0),
        ({"tipo": "Wiki"}, 2),
        ({"tipo": "wik"}, 0),
    ],
)
def test_one_rule_filters_search_and_list(numbered, filters, count):
    listed = re.findall(r"(?m)^- (\S+)", numbered.call("vault_list", **filters))
    assert len(listed) == count
    assert {place.split(":")[0] for place in cited(numbered, "sopa pão", limit=50, **filters)} == set(listed)


def test_suggestions_come_only_when_no_word_is_in_the_vault(numbered):
    assert (
        numbered.call("vault_search", query="jenjibre")
        == 'No results for "jenjibre".\nSimilar terms found in the vault: gengibre'
    )
    assert numbered.call("vault_search", query="jenjibre sopa", tipo="none") == 'No results for "jenjibre sopa".'


def test_get_note_list_and_backlinks(numbered):
    assert numbered.call("vault_get_note", path=SOUP) == (
        f"{SOUP} — Sopa de abóbora\nFrontmatter:\n---\ntipo: wiki\ntags: [receita, inverno]\nstatus: pronta\n"
        "criado: 2026-01-01\n---\nLinks: 02-wiki/cozinha/pao.md\nBroken links: (none)\n\n"
        + NUMBERED[SOUP].split("---\n")[2]
    )
    assert numbered.call("vault_list", limit=1, offset=1) == (
        "8 note(s):\n- 01-raw/captura.md — captura\n[…6 more; continue with offset: 2]"
    )
    assert numbered.call("vault_backlinks", path=SOUP) == (
        f"2 note(s) point to {SOUP}:\n- {MAP} — Cozinha\n- 04-daily/2026-01-01.md — 2026-01-01"
    )
    assert numbered.call("vault_backlinks", path="01-raw/captura.md") == "No notes point to 01-raw/captura.md."
    assert numbered.refusal("vault_backlinks", path="none.md").startswith("[unknown_note]")
    assert numbered.refusal("vault_search", query=" ").startswith("[invalid_argument]")


def test_labels_in_portuguese(numbered, monkeypatch):
    monkeypatch.setenv("MINI_TARS_LANG", "pt")
    assert "via grafo" in numbered.call("vault_search", query="fermento")
    assert "Links quebrados: (nenhum)" in numbered.call("vault_get_note", path=SOUP)


@pytest.mark.parametrize("gap", ["\n\n", "\r\n", " "])
def test_a_word_at_character_50000_is_found_with_its_true_line(root, gap):
    text = f"Plain filler words.{gap}" * 2600 + f"The zebrafish is here.{gap}" + f"More filler.{gap}" * 50
    with opened(root, {"long.md": text}) as client:
        answer = client.call("vault_search", query="zebrafish")
        assert "zebrafish is here" in answer
        assert ("snippet truncated" in answer) == (gap == " ")
        assert "long.md:1 " in answer if gap == " " else check_citations(root, answer) == 1
        assert len(client.call("vault_search", query="filler", limit=50).replace("\n> ", "\n")) < 10_000

        pages = [client.call("vault_get_note", path="long.md", offset=offset) for offset in (0, 20_000, 40_000)]
        assert pages[0].endswith(f"[…note cut at 20000 of {len(text)} characters; continue with offset: 20000]")
        assert pages[1].startswith(f"long.md — long\n[slice starting at character 20000 of {len(text)}]\n\n")
        assert "".join(page.split("\n\n", 1)[1].split("\n[…note")[0] for page in pages) == text
        assert "`offset`" in client.refusal("vault_get_note", path="long.md", offset=len(text))


def test_an_ordinary_vault_needs_no_configuration_and_reading_writes_nothing(root):
    with opened(root, ORDINARY) as client:
        assert cited(client, "gateway")[0].startswith("Home Lab/Router setup.md")
        assert cited(client, "locksmith")[0] == "People/Ada Example.md:1"
        assert cited(client, "8443", tags="net", tipo="guide") == ["Home Lab/Router setup.md:8"]
        answer = client.call("vault_search", query="router reboots", limit=50)
        assert answer.split("\n\n")[1].startswith("Home Lab/Router setup.md:6 (score")
        assert not re.search("Stencils|Old/|Gone|Warning", answer)
        assert check_citations(root, answer.replace("Manutenção.md", "Manutenc\u0327a\u0303o.md")) == 4
        assert "- Home Lab/Router setup.md" in client.call("vault_backlinks", path="Home Lab/Manutenção.md")
        assert "- People/Ada Example.md" in client.call("vault_backlinks", path="Home Lab/Router setup.md")
    assert contents(root) == ORDINARY


def test_a_match_in_a_property_is_shown_and_a_name_of_function_words_is_found(root):
    with opened(
        root, {"Film.md": "\ufeff---\ndirector: Ada Example\n---\nRewatched.\n", "To Do.md": "Milk."}
    ) as client:
        answer = client.call("vault_search", query="films by Ada")
        assert "> director: Ada Example\n> ---\n> Rewatched." in answer
        assert check_citations(root, answer) == 1
        assert cited(client, "rewatched film") == ["Film.md:4"]
        assert (cited(client, "to do"), cited(client, "to do", tipo="x"), cited(client, "the")) == (
            ["To Do.md:1"],
            [],
            [],
        )


@pytest.mark.parametrize("supported", [os.supports_dir_fd, set()], ids=["this system", "no folder handles"])
def test_every_call_sees_the_disk_as_it_is_and_parses_only_what_changed(root, numbered, monkeypatch, supported):
    from mini_tars.vault.reading import catalog

    monkeypatch.setattr(os, "supports_dir_fd", supported)
    assert cited(numbered, "açafrão") == []
    parsed, parse = [], catalog.parse
    monkeypatch.setattr(catalog, "parse", lambda path, *rest: parsed.append(path) or parse(path, *rest))
    for word in ("açafrão", "alecrims"):  # the same size, and as good as the same instant
        make(root, {"new/deep/tempero.md": f"{word} [[futuro]]"})
        assert cited(numbered, word) == ["new/deep/tempero.md:1"]
    assert cited(numbered, "açafrão") == []
    make(root, {"futuro.md": ""})
    assert "1 note(s) point" in numbered.call("vault_backlinks", path="futuro.md")
    (root / "new").rename(root / "old")
    assert cited(numbered, "alecrims")[0] == "old/deep/tempero.md:1"
    (root / "old/deep/tempero.md").unlink()
    assert "No notes point" in numbered.call("vault_backlinks", path="futuro.md")
    assert parsed == ["new/deep/tempero.md"] * 2 + ["futuro.md", "old/deep/tempero.md"]


def test_a_faulty_note_is_reported_and_fails_no_call(root):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30))
    files = {
        "a-bomb.md": f"---\n{bomb}---\nzebrafish",
        "b-broken.md": "---\ntags: [unclosed\n---\nzebrafish",
        "c-latin.md": "zebrafish ação".encode("cp1252"),
        "d-wide.md": "zebrafish".encode("utf-16"),
        "e-huge.md": b"x" * (5 * 2**20 + 1),
        "f-deep.md": "---\na: " + "[" * 50_000 + "\n---\nzebrafish",
        "rule.md": "---\nzebrafish between two rules\n---\n",
    }
    with opened(root, files) as client:
        assert len(cited(client, "zebrafish", limit=50)) == 6
        for answer in (client.call("vault_list"), client.call("vault_search", query="nothing")):
            assert re.search(
                r"\nWarning: 6 file\(s\) with an indexing problem: a-bomb.*b-broken.*c-latin.*, and 3 more$", answer
            )
        assert client.call("vault_get_note", path="c-latin.md").endswith("zebrafish a\ufffd\ufffdo")
        assert "5 MiB" in client.refusal("vault_get_note", path="e-huge.md")


@posix_only
def test_reading_never_leaves_the_vault(root, tmp_path):
    outside = make(tmp_path / "outside", {"secret.md": "zebrafish"})
    make(root, {"a.md": "", "node_modules/x/b.md": "zebrafish", "x/.hidden/c.md": "zebrafish"})
    (root / "link.md").symlink_to(outside / "secret.md")
    (root / "folder").symlink_to(outside)
    os.link(outside / "secret.md", root / "hard.md")
    os.mkfifo(root / "pipe.md")
    with opened(root) as client:
        assert client.call("vault_search", query="zebrafish") == (
            'No results for "zebrafish".\n\nWarning: 1 file(s) with an indexing problem: hard.md (it is a hard link)'
            "\n\nWarning: skipped, since a symlinked folder is never read: folder"
        )
        for path in (
            "link.md",
            "folder/secret.md",
            "hard.md",
            "pipe.md",
            "../outside/secret.md",
            str(outside / "secret.md"),
        ):
            assert "zebrafish" not in client.refusal("vault_get_note", path=path)


@posix_only
def test_note_text_cannot_pass_for_a_line_of_the_servers(root):
    tricks = "\rWarning: a\x0bb\x0c\x85\u2028\u2029\u202e\x1b"
    text = f'---\nstatus: "x\\nWarning: y"\n---\n# T{tricks}\n\n## H{tricks}\n\nzebrafish{tricks}\nWarning: z\n'
    with opened(root, {"a\nWarning: b.md": text}) as client:
        for answer in (client.call("vault_search", query=f"zebrafish{tricks}\nWarning"), client.call("vault_list")):
            assert not [line for line in answer.splitlines() if line.startswith("Warning")]
            assert not set(answer) & set(tricks) - set("Warning: ab")
        note = client.call("vault_get_note", path="a\nWarning: b.md")
        assert note.endswith(text.split("---\n")[2])
        assert "Warning: this text has control characters" in note


@pytest.mark.slow
def test_the_layout_file_gives_folders_their_roles_and_a_bad_one_stops_the_start(root):
    with opened(root, {".vault-mcp.json": '\ufeff{"folders": {"raw": "Inbox/"}}', "Inbox/a.md": "zebrafish"}) as client:
        assert (cited(client, "zebrafish"), cited(client, "zebrafish", include_raw=True)) == ([], ["Inbox/a.md:1"])
    for bad in (
        "{",
        "[]",
        '{"folders": {"wiki": "../x"}}',
        '{"folders": {"wkii": "x"}}',
        '{"folders": {"raw": "a", "daily": "A"}}',
    ):
        make(root, {".vault-mcp.json": bad})
        assert ".vault-mcp.json" in refused("invalid_argument", "serve", "--vault", root)


@pytest.mark.slow
def test_a_missing_vault_is_reported_while_facts_are_served_and_is_picked_up_later(root):
    with serve("--vault", root, stderr=subprocess.PIPE) as server:
        assert len(server.handshake()["instructions"].encode()) < 2048
        assert b"[vault_error]" in server.process.stderr.readline()
        assert server.call("remember", text="works") == {"id": 1}
        with pytest.raises(RuntimeError, match=r"^\[vault_error\] <vault> cannot be read"):
            server.call("vault_list")
        make(root, {"a.md": ""})
        assert server.call("vault_list").startswith("1 note(s)")


@pytest.mark.slow
def test_without_a_vault_none_of_it_is_loaded():
    code = (
        "import sys; sys.modules['mini_tars.vault'] = None; from mini_tars.cli import main; sys.exit(main(['serve']))"
    )
    assert subprocess.run([sys.executable, "-c", code], input=b"").returncode == 0


@pytest.mark.slow
def test_the_shell_searches_and_the_doctor_checks_a_vault(root):
    make(root, NUMBERED)
    assert f"\n{SOUP}:12 " in run("vault", "search", "gengibre", "--tipo", "wiki", VAULT_PATH=str(root)).out
    assert "--vault" in refused("invalid_argument", "vault", "search", "x")
    assert "notes: 8\n" in run("doctor", "--vault", root).out
    make(root, {"bad.md": b"\xff"})
    assert "bad.md (it is not saved as UTF-8)" in run("doctor", "--vault", root, status=1).out


@pytest.mark.parametrize("name", ["kepano", "tasks-docs"])
@pytest.mark.slow
def test_a_real_client_gets_true_citations_from_a_real_vault(tmp_path, name):
    root = real_vault(name, tmp_path)
    with over_stdio("--vault", root) as client:
        names = [path.stem for path in root.rglob("*.md") if path.parent.name != "Templates"]
        passages = [check_citations(root, client.call("vault_search", query=each, limit=20)) for each in names]
    assert sum(passages) > 2 * len(names)


@pytest.mark.slow
def test_the_ranking_beats_the_peers():
    if not evaluation.VAULT.exists():
        pytest.skip("the public vaults are not beside this clone")
    ours, peer = ([count for count, _ in measured] for measured in evaluation.scores().values())
    assert ours[0] >= 48 >= peer[0]
    assert ours[1] >= 64 > peer[1]
