"""Rule files, as people write them, become rules that each stand alone."""

import random
import re
import statistics
import textwrap
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from mini_tars.transfer.rules.splitting import split

FOLDER = Path(__file__).parents[1] / "fixtures" / "rules"
FORBIDDEN = {
    "init.md.txt": ["Force-push to main", "Edit an applied migration"],
    "contents-and-tables.md.txt": ["Commit generated clients", "Raise a timeout"],
    "xml-tags.md.txt": ["Log a card number", "Retry a charge"],
    "bold-headings.md.txt": ["Desligar o modo estrito", "Publicar na sexta-feira"],
    "plain-lines.txt": ["Block the main thread", "Keep a context", "Catch a cancellation"],
    "memory-bank.md.txt": ["Apagar reservas pagas", "Rodar migrações à mão"],
}
NO_RULE = r"(?s:<!--.*?-->)|</?\w[^>\n]*>|\[!\[.*|- \[.*\]\(#.*|## Table of Contents|## Próximos passos"


def texts(document):
    return [piece.text for piece in split(document)]


def words(text):
    return set(re.findall(r"[^\W_]+", text))


def leaves_a_fence_open(text):
    return any(
        "OUTSIDE_IT" in token.content for token in MarkdownIt().parse(text + "\n\nOUTSIDE_IT") if token.type == "fence"
    )


def assert_stands_alone(fact):
    assert len(fact) <= 2_000
    assert not leaves_a_fence_open(fact), fact
    assert not re.fullmatch(r"#+ .*|.*:\**|\*\*[^*.]*\*\*", fact.split("\n")[-1]), fact


@pytest.mark.parametrize("name", FORBIDDEN)
def test_a_file_keeps_its_words_and_its_prohibitions(name):
    document = (FOLDER / name).read_text(encoding="utf-8")
    facts = texts(document)
    titled = [piece.titled or piece.text for piece in split(document)]
    assert words(re.sub(NO_RULE, "", document.removeprefix("# CLAUDE.md"))) <= words("\n".join(titled))
    for fact in facts:
        assert_stands_alone(fact)
    prohibitions = [fact for fact in facts if re.search("(?i)never|nunca", fact)]
    for item in FORBIDDEN[name]:
        assert [fact in prohibitions for fact in facts if item in fact] == [True]
    assert statistics.median(map(len, facts)) < 400


CODE = "```\nx\n```"
CASES = {
    "headings": ("# A\n## B\n- one\n## C\ntwo", ["B\none", "C\ntwo"]),
    "lead-in": ("Never:\n- one\n- two\n\nThree.", ["Never:\none", "Never:\ntwo", "Three."]),
    "lead-in right under an item": ("Always:\n- one\nNever:\n- two", ["Always:\none", "Never:\ntwo"]),
    "lead-in past an example": (f"Never:\n- one\n{CODE}\n- two", [f"Never:\none\n{CODE}", "Never:\ntwo"]),
    "lead-in to subsections": ("# A\nNever:\n## B\n- one\n# C\ntwo", ["A > Never > B\none", "C\ntwo"]),
    "nested items": ("- one\n  - two\n- three", ["one\n- two", "three"]),
    "steps": (f"1. one\n{CODE}\n2. two", [f"1. one\n{CODE}\n2. two"]),
    "code": (f"Run this.\n\n{CODE}", [f"Run this.\n{CODE}"]),
    "indented code": ("# A\nRun:\n\n    # all\n    make\n\nTwo.", ["Run:\n# all\nmake", "Two."]),
    "code two paragraphs after its warning": (
        f"Never do this:\n\nIt leaks.\n\nHere is what it looks like:\n\n{CODE}\n\nTwo.",
        [f"Never do this:\nIt leaks.\nHere is what it looks like:\n{CODE}", "Two."],
    ),
    "bold caption after a warning": (
        f"Don't do this:\nIt leaks.\n\n**What it looks like:**\n\n{CODE}",
        [f"Don't do this:\nIt leaks.\n**What it looks like:**\n{CODE}"],
    ),
    "indented code after a warning": (
        "Nunca faça isto:\n\nVaza.\n\n    # tudo\n    make\n\nDois.",
        ["Nunca faça isto:\nVaza.\n# tudo\nmake", "Dois."],
    ),
    "warning in an item": (
        f"- one\n- Never do this:\n\nIt leaks all the memory.\n\n{CODE}",
        ["one", f"Never do this:\nIt leaks all the memory.\n{CODE}"],
    ),
    "warning before a tag": (
        f"Never do this:\n\nIt leaks.\n\n<example>\n{CODE}\n</example>",
        [f"Never do this:\nIt leaks.\n{CODE}"],
    ),
    "second example of a warning": (
        f"Never do this:\n{CODE}\nor this, which is worse:\n{CODE}",
        [f"Never do this:\n{CODE}\nor this, which is worse:\n{CODE}"],
    ),
    "advice after a warning": (
        f"Never do this:\n\nIt leaks.\n\nClose it like this instead:\n\n{CODE}",
        ["Never do this:\nIt leaks.", f"Close it like this instead:\n{CODE}"],
    ),
    "code after a warning's list": (
        f"Never:\n- one\n\nRun the tests with:\n\n{CODE}",
        ["Never:\none", f"Run the tests with:\n{CODE}"],
    ),
    "announced image": ("Like this:\n\n![a](b.png)", ["Like this:\n![a](b.png)"]),
    "long lead-in": (f"Never {'ever ' * 50}do:\n- one", [f"Never {'ever ' * 50}do:\none"]),
    "open fence": ("```\nx", [CODE]),
    "table": ("Ports:\n\n|a|b|\n|-|-|\n|1|2|", ["Ports:\n|a|b|\n|-|-|\n|1|2|"]),
    "contents": ("## Contents\n- [A](#a)\n## A\none", ["A\none"]),
    "badges": ("[![CI](a.svg)](b)\n\none", ["one"]),
    "comments": ("- one\n<!-- a\nb -->\n- `<!-- two -->`", ["one", "`<!-- two -->`"]),
    "tags": ("<never_do>\n    - one\n</never_do>\ntwo", ["never do\none", "two"]),
    "lead-in to a tag": (
        "Never:\n<ul>\n<li>one</li>\n<li>two</li>\n</ul>\nThree",
        ["Never\none", "Never\ntwo", "Three"],
    ),
    "lead-in to tagged rules": ("Never:\n<rule>one</rule>\n<rule>two</rule>", ["Never:\none", "Never:\ntwo"]),
    "no-break spaces": ("#\xa0Never\n-\xa0one\n\xa0\xa0-\xa0two\n-\xa0three", ["Never\none\n- two", "Never\nthree"]),
    "words before a picture": ("Our colours:\n<p>\n<img src=a.png>\n</p>", ["Our colours:"]),
    "HTML heading": ("<h1>A</h1>\n\n## B\none", ["B\none"]),
    "bold headings": ("**Do**\n- one\n**Never**\n- two\n**C**\nThree", ["Do\none", "Never\ntwo", "C\nThree"]),
    "bold under bold": ("**Never**\n\n**SQL**\n- one", ["Never > SQL\none"]),
    "plain lines": ("Never\nDo one.\nDo two.", ["Never\nDo one.", "Never\nDo two."]),
    "typed bullets": ("Never:\n• one\n• two", ["Never:\none", "Never:\ntwo"]),
    "wrapped prose": ("Ask before\nyou write\nany code.", ["Ask before\nyou write\nany code."]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_shape(case):
    document, expected = CASES[case]
    assert texts(document) == expected


@pytest.mark.parametrize(
    ("opening", "line", "closing"),
    [("```sh\n", "echo {}", "\n```"), ("|a|b|\n|-|-|\n", "|row|{}|", ""), ("", "{}. step", "")],
)
def test_each_part_of_a_long_block_repeats_what_it_needs(opening, line, closing):
    lines = [line.format(number) for number in range(1, 600)]
    facts = texts("# Never\n" + opening + "\n".join(lines) + closing)
    start = "Never\n" + opening
    assert len(facts) > 1
    assert all(fact.startswith(start) and fact.endswith(closing) and len(fact) <= 2_000 for fact in facts)
    assert [each for fact in facts for each in fact.removeprefix(start).removesuffix(closing).split("\n")] == lines


@pytest.mark.parametrize("seed", range(40))
def test_code_that_is_warned_against_never_stands_without_the_warning(seed):
    chance = random.Random(seed)
    between = ["It leaks a handle each time.", "Here is what it looks like:", "> Seen twice in production.", "Example:"]
    code = ["leak()\n" * chance.choice([1, 3, 400]) for _ in range(2)]
    code = [chance.choice([f"```\n{each}```", textwrap.indent(each, "    ")]) for each in code]
    parts = ["Never do this:", *chance.sample(between, chance.randrange(4)), code[0]]
    parts += chance.choice([[], ["or this, which is just as slow:", code[1]]])
    facts = [fact for fact in texts("\n\n".join(parts)) if "leak()" in fact]
    assert facts and all(fact.startswith("Never do this:") for fact in facts)


def generated(chance):
    def phrase(length=5):
        return " ".join(f"w{chance.getrandbits(40)}" for _ in range(length))

    def lines(form):
        return "\n".join(form.format(phrase()) for _ in range(chance.choice([1, 3, 80])))

    shapes = [
        lambda: f"## {phrase(2)}\n{phrase()}.",
        lambda: f"**{phrase(2)}**\n{lines('- {}')}",
        lambda: f"{phrase(chance.choice([2, 60]))}:\n{lines('- {}')}",
        lambda: f"- {phrase()}:\n{lines('  - {}')}",
        lambda: f"- {phrase()}:\n  ```\n{lines('  {}')}\n  ```",
        lambda: lines("1. {}"),
        lambda: lines("1. {}:\n   ```\n   code\n   ```"),
        lambda: f"{phrase()}:\n\n````md\n{lines('# {}')}\n```\n````",
        lambda: f"|a|b|\n|-|-|\n{lines('|{}|x|')}",
        lambda: phrase(600),
        lambda: f"<part>\n{lines('    - {}')}\n</part>",
        lambda: f"<!-- {phrase()}",
    ]
    ending = chance.choice(["", f"\n\n```\n{lines('{}')}"])
    return "\n\n".join(chance.choice(shapes)() for _ in range(8)) + ending


@pytest.mark.parametrize("seed", range(25))
def test_any_document_keeps_its_words_in_facts_that_stand_alone(seed):
    document = generated(random.Random(seed))
    facts = texts(document)
    assert set(re.findall(r"w\d+", document)) <= words("\n".join(facts))
    for fact in facts:
        assert_stands_alone(fact)
