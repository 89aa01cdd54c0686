"""The Markdown export of releases 0.2.0 and 0.3.0 is read once, as ordinary facts."""

import re
import shutil

import pytest
from support import FIXTURES, exported, run

RELEASED = FIXTURES / "released"
TEXT = (RELEASED / "facts-0.3.0.md").read_text("utf-8")
ITEM = "- Firings start on Tuesday."


@pytest.fixture
def file(tmp_path):
    return tmp_path / "facts.md"


def texts():
    return {fact["text"] for fact in exported()["facts"]}


def test_its_facts_do_not_follow_the_file(file):
    file.write_text(TEXT, "utf-8")
    run("import", file)
    before = run("list").out
    file.write_text(TEXT.replace("Tuesday", "Monday"), "utf-8")
    assert run("list").out == before
    assert "imports" not in exported()


def test_the_memory_that_wrote_it_gains_nothing(db):
    shutil.copyfile(RELEASED / "memory-0.3.0.db", db)
    before = exported()["facts"]
    run("import", RELEASED / "facts-0.3.0.md", "--project", "kiln")
    assert exported()["facts"] == before


@pytest.mark.parametrize(
    "item",
    [
        f"<<<<<<< HEAD\n- Other.\n=======\n{ITEM}",
        ITEM.removeprefix("- "),
        f'{ITEM}\n  <!-- {{"date":"2026-01-01"}} -->',
        "- Half of a character: &#55357;.",
        "- The token is ghp_" + "aB3d" * 9,
        "-",
    ],
)
def test_a_file_that_cannot_be_read_whole_changes_nothing(file, db, item):
    file.write_text(TEXT.replace(ITEM, item), "utf-8")
    assert re.search(r"line \d+", run("import", file, status=1).err)
    assert not db.exists()


def test_items_are_read_as_people_type_them(file):
    pasted = TEXT.replace("\n- ", "\n-\xa0").replace("  <!-- {", "\xa0\xa0<!-- {")
    file.write_text(pasted + "\n- Smile &#55357;&#56832; &#128512;\n\nLoose.\n", "utf-8")
    assert "not a list item" in run("import", file).out
    assert {ITEM.removeprefix("- "), "Smile 😀 😀"} <= texts()
