"""Which text is a link, and where it leads."""

import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from vaults import opened, real_vault

from mini_tars.common import frontmatter
from mini_tars.vault.notes import markdown
from mini_tars.vault.notes.note import parse
from mini_tars.vault.notes.resolver import Resolver
from mini_tars.vault.reading import disk
from mini_tars.vault.reading.catalog import Catalog


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[A]] [[B.md|shown]] [[C#H1#H2]] [[D#^block]] [[#own]] ![[pic.png|100x145]] [[ E ]]", "A B.md C D pic.png E"),
        ("| [[A\\|text]] | [[B#h\\|text]] |", "A B"),
        ('[x](My%20Note.md#h) [y](<B C.md> "title") ![z](p(1).png) [`c`](D)', "My_Note.md B_C.md p(1).png D"),
        ("[x](https://example.com/a.md) [m](mailto:a@example.com) [s](#own) \\[[A]] b](C)", ""),
        ("`[[A]]` ``x ` [[B]]`` [[C]] `unclosed\n\n[[D]]`", "C D"),
        ("```\n[[A]]\n```\n[[B]]\n~~~~\n~~~\n[[C]]\n~~~~\n[[D]]", "B D"),
        ("- item\n  ```\n  [[A]]\n  ```\n> [!note]\n> ```\n> [[B]]\n\n[[C]]", "C"),
        ("text\n\n    [[A]]\n\n- item\n\n    [[B]]\n\t- [[C]]", "B C"),
        ("%%[[A]]%% <!-- [[B]] -->\n%%\n[[C]]\n%%\n[[D]]", "A D"),
        ("---\nup: \"[[A]]\"\nlist:\n  - '[[It''s]]'\nbare: [[B]]\n# \"[[C]]\"\n---\n[[D]]", "A It's D"),
        ("---\ntitle: Ação 🌱, '80s\nup: \"[[A]]\"\nby: Bob's [[B]]\nt: |\n  - '[[C]]'\n---\n", "A"),
        ("Type <!-- to start.\n\n[[A]]\n- <!-- x\n- [[B]] -->\n\nx <!--\n[[C]] -->\n<!--\n\n[[D]]", "A B"),
        ("[^1]: note\n\n    more [[A]]\n\nCosts `5\n> [!note] [[B]] and `x`", "A B"),
    ],
)
def test_links_are_found_as_obsidian_finds_them(text, targets):
    for data in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig")):
        form, _ = disk.decode(data)
        found = [link for link in parse("n.md", form).links if link.counts]
        assert " ".join(link.target.replace(" ", "_") for link in found) == targets
        assert all(form[link.span[0]] == link.target[0] and form[link.span[1] - 1] == link.target[-1] for link in found)


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        (
            "---\nTags: a, b\nother: '#no'\n---\n#A #c/d, #2024 #v2 x#no `#no` #🌱\n# Heading\nhttp://x/#no",
            "a b c/d v2 🌱",
        ),
        ("---\ntag: '#one'\n---\n", "one"),
        ('---\n{"tags": ["3.10", 007]}\n---\n', "3.10 007"),
        ("---\n---\n<!-- #no --> %% #yes %%", "yes"),
    ],
)
def test_tags_are_read_in_every_form(text, tags):
    assert " ".join(parse("n.md", text).tags) == tags


@pytest.mark.parametrize(
    ("target", "source", "expected"),
    [
        ("Note", "a/b/s.md", "Note.md"),
        ("./Note", "a/b/s.md", "a/b/Note.md"),
        ("../Twin.md", "long/x/s.md", "long/Twin.md"),
        ("twin", "long/s.md", "long/Twin.md"),
        ("Twin", "s.md", "a/Twin.md"),
        ("b/note", "s.md", "a/b/Note.md"),
        ("case", "s.md", "z/case.md"),
        ("v1.2", "s.md", "a/v1.2.md"),
        ("pic.png", "s.md", "img/pic.png"),
        ("pic", "s.md", None),
        ("Ação", "s.md", "Ac\u0327a\u0303o.md"),
        ("wrong/Note", "s.md", "Note.md"),
        ("wrong/Twin", "s.md", None),
    ],
)
def test_targets_resolve_in_obsidians_order(target, source, expected):
    files = "Note.md a/b/Note.md a/Twin.md b/Twin.md long/Twin.md a/Case.md z/case.md a/v1.2.md img/pic.png"
    assert Resolver([*files.split(), "Ac\u0327a\u0303o.md"]).resolve(target, source) == expected


def test_an_alias_does_not_resolve_but_its_note_is_named(tmp_path):
    files = {"a.md": "[[Gateway]] [[none]] ![[p.png]]", "Router.md": "---\naliases: gateway\n---\n", "p.png": ""}
    with opened(tmp_path / "vault", files) as client:
        assert "Links: p.png\nBroken links: Gateway (an alias of Router.md), none\n" in client.call(
            "vault_get_note", path="a.md"
        )


LINES = [
    "",
    "text",
    "# h",
    "```",
    "````",
    "~~~",
    "  ```",
    "- a",
    "- ```",
    "> ```",
    "> a",
    ">",
    "    a",
    "\ta",
    "1. a",
    "``` a`",
    "---",
    ">     a",
]
COMMONMARK = MarkdownIt()


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(LINES), max_size=9))
@pytest.mark.slow
def test_code_blocks_are_those_of_a_commonmark_parser(lines):
    text = "".join(f"{line}\n" for line in lines)
    expected = {
        line for token in COMMONMARK.parse(text) if token.type in ("fence", "code_block") for line in range(*token.map)
    }
    found = {
        line
        for start, end in markdown.code_blocks(text)
        for line in range(text.count("\n", 0, start), text.count("\n", 0, end))
    }
    assert found == expected


def test_the_links_left_unresolved_in_a_real_vault_are_its_missing_images(tmp_path):
    """The copy of that vault has no images, so each of these is really broken; no link to a note is."""
    root = real_vault("tasks-docs", tmp_path)
    with Catalog(root).current() as catalog:
        links = [(link, path) for path, note in catalog.notes.items() for link in note.links if link.counts]
        unresolved = [link.target for link, path in links if not catalog.resolver.follow(link, path, strict=True)]
    assert len(links) > 1100
    assert [target for target in unresolved if not re.fullmatch(r"[\w ./-]+\.png", target)] == []
    assert (len(unresolved), list(root.rglob("*.png"))) == (129, [])


YAML_LINES = [
    "a: 1",
    "b:",
    "- x",
    "  - 'y'",
    "  c: [d, {e: f}]",
    "g: &n [1]",
    "h: *n",
    "i: {{date}}",
    "j: |",
    "...",
    "k: a: b",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(YAML_LINES), max_size=6, unique=True))
def test_properties_are_those_that_the_yaml_library_builds(lines):
    source = "".join(f"{line}\n" for line in lines)
    try:
        expected = yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
    except yaml.YAMLError:
        expected = None
    assert frontmatter.load(source) == (expected if isinstance(expected, dict) else None)
