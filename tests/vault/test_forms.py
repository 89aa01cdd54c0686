"""Links and notes in their rarer forms: definitions, bases, drawings, and other ways of saving a file."""

import re

import pytest
import yaml
from vaults import contents, make, opened


def move(client, source, target):
    return client.call("vault_move", **{"from": source, "to": target})


def test_a_name_leads_to_the_note_below_the_linking_one(tmp_path):
    files = {"A/index.md": "[[Notes]]", "A/meetings/Notes.md": "", "Misc/Notes.md": "", "AB/x.md": "[[Notes]]"}
    with opened(tmp_path / "vault", files) as client:
        assert "Links: A/meetings/Notes.md" in client.call("vault_get_note", path="A/index.md")
        assert "Links: Misc/Notes.md" in client.call("vault_get_note", path="AB/x.md")


def test_a_move_rewrites_link_definitions(tmp_path):
    kept = "[^1]: Target.md\r\n[web]: https://example.com/Target.md\r\n[x]: Target.md is prose\r\n```\r\n[c]: Target.md"
    text = '[a][1]\r\n\r\n[1]: {0}\r\n[[{2}]]\r\n\r\n> [2]: <{1}#Part> "title"\r\n\r\n[3]: [[{2}]]\r\n' + kept
    root = make(tmp_path / "vault", {"Target.md": "", "a.md": text.format("Target.md", "Target.md", "Target")})
    with opened(root) as client:
        move(client, "Target.md", "New name.md")
        assert "- a.md" in client.call("vault_backlinks", path="New name.md")
    assert contents(root)["a.md"] == text.format("New%20name.md", "New name.md", "New name")


BASE = r"""filters:
  and:
    - author == link("Target")
    - 'list(x).contains(link("Target", "shown"))'
    - "file.hasLink(\"Target\")"
    - a == link('Target#Part')
    - 'a == link(''[[Target]]'')'
    - a == link("Other") && b == "Target"
"""


def test_a_move_rewrites_links_in_a_base_and_keeps_its_quoting_valid(tmp_path):
    root = make(tmp_path / "vault", {"Target.md": "", "Other.md": ""})
    with opened(root) as client:
        client.call("vault_list")
        make(root, {"Books.base": BASE})
        assert "Books.base" in move(client, "Target.md", "Ada's.md")
        assert yaml.safe_load(contents(root)["Books.base"])["filters"]["and"] == [
            """author == link("Ada's")""",
            """list(x).contains(link("Ada's", "shown"))""",
            """file.hasLink("Ada's")""",
            r"a == link('Ada\'s#Part')",
            r"a == link('[[Ada\'s]]')",
            'a == link("Other") && b == "Target"',
        ]
        move(client, "Ada's.md", "Target.md")
    assert contents(root)["Books.base"] == BASE


NOTE = (
    "---\ntags:\n  - pão\nstatus: pronta\nup: '[[Forno]]'\n---\n# Broa\n\nMilho e #farinha.\n\n"
    "```\n[[Nada]]\n```\n\n## Tempo\n\nAsse quarenta minutos, como no [[Fogão]].\n"
)
SAVED = [(end, codec) for end in ("\n", "\r\n", "\r") for codec in ("utf-8", "utf-8-sig", "utf-16")]


@pytest.mark.parametrize(("end", "codec"), SAVED)
@pytest.mark.slow
def test_a_note_reads_the_same_however_it_was_saved_and_an_edit_keeps_that(tmp_path, end, codec):
    def saved(text):
        return text.replace("\n", end).encode(codec)

    root = make(tmp_path / "vault", {"n.md": saved(NOTE), "Forno.md": "", "Fogão.md": ""})
    with opened(root) as client:
        assert "n.md:15 — Tempo" in client.call("vault_search", query="quarenta")
        assert "- n.md — Broa" in client.call("vault_list", tags=["pão", "farinha"], status="pronta")
        read = client.call("vault_get_note", path="n.md")
        assert "Links: Forno.md, Fogão.md\n" in read
        assert not re.search("Broken links:.*Nada", read)
        client.call("vault_edit_note", path="n.md", old_text="Tempo\n\nAsse", new_text="Tempo\n\nEspere.\nAsse")
        move(client, "Forno.md", "Lenha.md")
    assert (root / "n.md").read_bytes() == saved(NOTE.replace("Asse", "Espere.\nAsse").replace("Forno", "Lenha"))


@pytest.mark.parametrize("drawing", ["## Drawing\n```compressed-json", "# Drawing\n```json"])
def test_a_drawing_is_found_by_its_text_and_not_by_its_data(tmp_path, drawing):
    text = (
        "---\nexcalidraw-plugin: parsed\n---\n# Excalidraw Data\n\n## Text Elements\nTurbine [[Pump]] ^a1\n\n"
        f"%%\n{drawing}\nstrokeColor zzqx\n```\n%%"
    )
    root = make(tmp_path / "vault", {"Plan.excalidraw.md": text, "Pump.md": ""})
    with opened(root) as client:
        assert "Plan.excalidraw.md:" in client.call("vault_search", query="turbine")
        assert "Plan.excalidraw.md:" not in client.call("vault_search", query="zzqx")
        move(client, "Pump.md", "Valve.md")
        assert contents(root)["Plan.excalidraw.md"] == text.replace("Pump", "Valve")
        make(root, {"Plan.excalidraw.md": f"{text}\nAn afterthought.\n"})
        assert "Plan.excalidraw.md:" in client.call("vault_search", query="afterthought")


def test_unclosed_links_and_wide_gaps_hide_nothing(tmp_path):
    text = f"---\ntags: '#a{' ' * 99_000}#b'\n---\n{'[[a#' * 50_000} {'[[a|' * 50_000} [[b#x [1]|y [2] z]]"
    with opened(tmp_path / "vault", {"n.md": text, "b.md": ""}) as client:
        assert "- n.md" in client.call("vault_list", tags=["a", "b"])
        assert "- n.md" in client.call("vault_backlinks", path="b.md")
