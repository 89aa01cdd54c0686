"""A section ends where a reader sees it end."""

import random

import pytest
from vaults import contents, make

from mini_tars.vault.notes import sections

LATER = "## Later\n- [ ] Call Bo\n"


@pytest.mark.parametrize(
    "body",
    [
        "Ship it %% not sure,\nask Bo\n%%\n",
        "%%\n## Hidden\n%%\n",
        "$$\na\n\nb\n==\n$$\n",
        "$$\n# x\n$$\n",
        "So $$\nx\n$$\n",
        "Price: $$\n",
    ],
)
def test_comments_and_maths_neither_end_a_section_nor_swallow_the_next(root, client, edited, body):
    later = f"{LATER}\n$$\ny\n$$\n"
    make(root, {"a.md": f"## Plan\n{body}\n{later}"})
    assert "Call Bo" in client.call("vault_list", tasks="open")
    assert edited(f"## Plan\n{body}\n{later}", heading="Plan", new_text="Done.") == f"## Plan\nDone.\n\n{later}"


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (f"## A\n- a\n\n---\n{LATER}", f"## A\n- a\n- new\n\n---\n{LATER}"),
        (f"## A\n\n***\n\n{LATER}", f"## A\n\n- new\n\n***\n\n{LATER}"),
        (f"## A\n---\n\n{LATER}", f"## A\n---\n\n- new\n\n{LATER}"),
        ("## A\n- a[^1]\n\n[^1]: One\n    more\n", "## A\n- a[^1]\n- new\n\n[^1]: One\n    more\n"),
        ("## A\n- a\n\n%%\nnever closed\n", "## A\n- a\n- new\n\n%%\nnever closed\n"),
    ],
)
def test_an_append_goes_above_what_closes_the_section(edited, before, expected):
    assert edited(before, heading="A", append="- new") == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a\n\n[^1]: One\n", "b", "b\n\n[^1]: One\n"),
        ("a\n\n---\n[^1]: One\n", "", "\n---\n[^1]: One\n"),
        ("[^1]: One\n\na\n", "b", "b\n\n[^1]: One\n"),
        ("a\n\n---\n\n[^1]: One\n", "b\n\n---\n\n[^1]: Two\n", "b\n\n---\n\n[^1]: Two\n"),
        ("a\n\n---\n\n[^1]: One\n", "b\n\n---\n", "b\n\n---\n\n[^1]: One\n"),
        ("a\n\n%% open\n\n## Draft\n", "b", "b\n\n%% open\n\n## Draft\n"),
    ],
)
def test_replacing_keeps_the_rule_and_anothers_footnote_once(edited, old, new, expected):
    above = "## First\nSee[^1]\n\n## Last\n"
    assert edited(above + old, heading="Last", new_text=new) == above + expected


def test_a_heading_is_found_without_its_emoji_unless_that_is_ambiguous(root, client, edited):
    assert edited("## ✅ Tasks\n- a\n", heading="Tasks", append="- b") == "## ✅ Tasks\n- a\n- b\n"
    assert edited("## Tasks 🗓️\n## Tasks\n- a\n", heading="tasks", append="- b") == "## Tasks 🗓️\n## Tasks\n- a\n- b\n"
    make(root, {".obsidian/app.json": "{}", "2026-03-04.md": "## ✅ Tasks\n- a\n", "b.md": "## ✅ Log\n## ❌ Log\n"})
    client.call("vault_edit_note", path="today", heading="Tasks", append="- b")
    assert contents(root)["2026-03-04.md"] == "## ✅ Tasks\n- a\n- b\n"
    assert "several headings" in client.refusal("vault_edit_note", path="b.md", heading="Log", append="x")
    assert "has no heading" in client.refusal("vault_edit_note", path="b.md", heading="🔴 Log", new_text="x")
    assert edited("## 1️⃣ One\n", heading="One", append="- b") == "## 1️⃣ One\n\n- b\n"


def test_tasks_are_read_as_obsidian_and_its_plugin_read_them(root, client):
    make(root, {"a.md": "- [ ]\u00a0Water the ferns [repeat:: every week]\n"})
    assert "Water the ferns" in client.call("vault_list", tasks="open")
    assert "recurs" in client.call("vault_edit_note", path="a.md", old_text="[ ]", new_text="[x]")


BLOCKS = [
    "Prose.\n",
    "- [ ] a\n  more\n",
    "Ship %% maybe,\nask\n%%\n",
    "%%\n## Hidden\n\n%%\n",
    "<!--\n## Hidden\n-->\n",
    "$$\nx\n\ny\n==\n$$\n",
    "```\n## Code\n%%\n$$\n```\n",
    "`%%` and `$$`\n",
    "| a |\n|---|\n| b |\n",
    "> [!note]\n> quoted\n",
    "### Below\ntext\n",
    "---\n\nAfter a rule.\n",
]
ENDINGS = ["", "", "---\n", "* * *\n", "[^x]: A footnote\n", "---\n\n[^x]: A footnote\n    more\n"]


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_changes_no_byte_outside_its_section(seed):
    chance = random.Random(seed)
    for _ in range(150):
        eol = chance.choice(["\n", "\r\n"])
        bodies = ["\n".join(chance.choices(BLOCKS, k=chance.randint(1, 3))) for _ in range(3)]
        endings = [chance.choice(ENDINGS) for _ in bodies]
        parts = ["---\na: 1\n---\nSee[^x]\n\n"]
        for number, (body, ending) in enumerate(zip(bodies, endings, strict=True)):
            parts += [f"## S{number}\n", f"\n{body}\n", f"{ending}\n" if ending else ""]
        parts = [part.replace("\n", eol) for part in parts]
        chosen = chance.randrange(3)
        text, head, tail = "".join(parts), "".join(parts[: 3 * chosen + 2]), "".join(parts[3 * chosen + 3 :])

        span = sections.span_of(text, f"S{chosen}", "a.md")
        replaced = sections.with_body(text, span, "New.")
        appended = sections.with_appended(text, "New.", sections.end_of_text(text, span))
        for after in (replaced, appended):
            assert after.startswith(head) and after.endswith(tail), text
        assert replaced[len(head) : len(replaced) - len(tail)].strip() == "New.", text
        own = appended[len(head) : len(appended) - len(tail)].replace(eol, "\n")
        assert own.strip() == f"{bodies[chosen]}\nNew.".strip(), text
