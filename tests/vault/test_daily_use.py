"""Tasks, comparisons, sections, templates, days and conflict copies, each in one call."""

import re
from itertools import count

import pytest
from vaults import contents, make, opened, real_vault

TASKS = """---
list: |
  - [ ] in the frontmatter
---
- [ ] late 📅 2026-03-01
* [ ] today [due:: 2026-03-04]
1. [/] begun 📅\ufe0f 2026-03-03
    + [x] finished 📅 2026-01-01 ✅ 2026-01-02
> - [ ] quoted, next week (due:: 2026-03-11)
- [-] dropped 📅 2026-01-01
- [ ] undated, as in `📅 2026-01-01` %% 📅 2026-01-01 %%
- [a](link.md)

```
- [ ] in code
```
<!--
- [ ] in a comment
-->
%%
- [ ] in another
%%
"""
PROJECTS = {
    "Late.md": "---\nstatus: active\ndue: 2026-03-01\nhours: 9\nowner:\n---\n",
    "Soon.md": '---\nstatus: [done]\nDue: "[[2026-03-05]]"\nhours: 10.5\n---\n',
    "Vague.md": "---\ndue: some day\nhours: many\n---\n",
    "Tasks.md": TASKS,
    "Templates/Meeting.md": "---\nstatus: active\ndate: {{date}}\ntags: [meet]\n---\n# {{title}}\n\n- [ ] Agenda\n",
    "Templates/Clever.md": "<% tp.system.prompt() %>",
}
BOARD = "---\nkanban-plugin: board\n---\n\n## To do\n\n- [ ] a\n\n\n## Done\n\n"
SETTINGS = '\n\n%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
ARCHIVE = "\n***\n\n## Archive\n\n- [x] z\n"
PLAN = "# Plan\n\n## Work\n\nCall Bo.\n\n### Later\n\nRest.\n\n## Home\nCall Bo.\n"


@pytest.fixture
def root(tmp_path):
    return make(tmp_path / "vault", PROJECTS)


@pytest.fixture
def edited(root, client):
    names = (f"n{number}" for number in count())

    def edit(text, link="", **arguments):
        make(root, {f"{(name := next(names))}.md": text})
        client.call("vault_edit_note", path=f"[[{name}{link}]]", **arguments)
        return contents(root)[f"{name}.md"]

    return edit


def rows(answer):
    return re.findall(r"(?m)^- (.+?)\.md — ", answer)


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"tasks": "open"}, [5, 6, 7, 9, 11]),
        ({"tasks": "Done"}, [8]),
        ({"tasks": "all"}, [5, 6, 7, 8, 9, 10, 11]),
        ({"due": "today"}, [5, 6, 7]),
        ({"due": "yesterday", "tasks": "open"}, [5, 7]),
        ({"due": "2026-01-01", "tasks": "all"}, [8, 10]),
        ({"tasks": "open", "contains": "WEEK"}, [9]),
    ],
)
@pytest.mark.parametrize("eol", ["\n", "\r\n"])
def test_tasks_are_cited(root, client, arguments, lines, eol):
    make(root, {"Tasks.md": TASKS.replace("\n", eol)})
    cited = re.findall(r"(?m)^  (\S+):(\d+) > (.*)", client.call("vault_list", **arguments))
    assert cited == [("Tasks.md", str(line), TASKS.split("\n")[line - 1]) for line in lines]


def test_the_tasks_of_a_real_vault_are_true_citations(tmp_path):
    root = real_vault("tasks-docs", tmp_path)
    with opened(root) as client:
        cited = re.findall(r"(?m)^  (.+?\.md):(\d+) > ", client.call("vault_list", tasks="all"))
    notes = contents(root)
    assert cited and all(re.search(r"\[.\] ", notes[path].split("\n")[int(line) - 1]) for path, line in cited)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"due": "<2026-03-05"}, ["Late"]),
        ({"due": "<= tomorrow"}, ["Late", "Soon"]),
        ({"due": ">today"}, ["Soon"]),
        ({"due": "tomorrow"}, ["Soon"]),
        ({"hours": 9.0}, ["Late"]),
        ({"hours": "10.50"}, []),
        ({"hours": ">9"}, ["Soon"]),
        ({"hours": [">=10", "many"]}, ["Soon", "Vague"]),
        ({"status": ["active", "done"]}, ["Late", "Soon"]),
        ({"status": ["done", None]}, ["Soon", "Tasks", "Vague"]),
    ],
)
def test_properties_are_compared(client, where, expected):
    assert rows(client.call("vault_list", where=where)) == expected


@pytest.mark.parametrize(
    "wrong",
    [{"where": {"due": value}} for value in ({"lt": 3}, "<soon", "<", "<2026-13-01", "!=3", "=3", [["a"]])]
    + [{"tasks": "late"}, {"due": "March"}],
)
def test_what_is_not_understood_is_refused(client, wrong):
    assert client.refusal("vault_list", **wrong).startswith("[invalid_argument]")


@pytest.mark.parametrize("value", ["=SUM(A1)", "<none>", "!=", ">100"])
def test_a_value_that_looks_like_a_comparison_is_found_as_written(root, client, value):
    make(root, {"Odd.md": f"---\nsize: '{value}'\n---\n"})
    assert rows(client.call("vault_list", where={"size": value})) == ["Odd"]


def test_rows_show_what_was_asked_and_nothing_empty(client):
    answer = client.call("vault_list", where={"due": "<today", "owner": None})
    assert answer == "1 note(s):\n- Late.md — Late (status: active, due: 2026-03-01)"
    assert "no note has the property deadline" in client.call("vault_list", where={"deadline": "<today"})


def test_templates_are_listed_only_by_their_folder(root, client):
    make(root, {"Templates/Plain.md": "---\nstatus: active\ntags: [meet]\n---\n"})
    assert rows(client.call("vault_list", status="active")) == ["Late"]
    assert rows(client.call("vault_list", tags=["meet"])) == []
    assert "Templates/Plain" in rows(client.call("vault_list", folder="Templates"))


@pytest.mark.parametrize("eol", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        (PLAN, {"heading": "Home", "old_text": "Bo", "new_text": "Al"}, PLAN[:-4] + "Al.\n"),
        (PLAN, {"heading": "Home", "new_text": "Nap."}, PLAN[:-9] + "Nap.\n"),
        (PLAN, {"heading": "Work", "new_text": "A\nB"}, "# Plan\n\n## Work\n\nA\nB\n\n## Home\nCall Bo.\n"),
        (PLAN, {"heading": "Later", "new_text": "### Later\n\nRun.\n\n"}, PLAN.replace("Rest", "Run")),
        (PLAN, {"heading": "Later", "new_text": ""}, PLAN.replace("Rest.\n\n", "")),
        (PLAN, {"link": "#Work#Later|it", "append": "Eat."}, PLAN.replace("Rest.\n", "Rest.\n\nEat.\n")),
        ("x\n## A", {"heading": "A", "new_text": "b"}, "x\n## A\n\nb\n"),
        (BOARD + "- [x] b\n" + SETTINGS, {"append": "- c"}, BOARD + "- [x] b\n- c\n" + SETTINGS),
        (BOARD + SETTINGS, {"heading": "Done", "append": "- c"}, BOARD + "- c\n\n" + SETTINGS),
        (BOARD + "- b\n" + ARCHIVE, {"heading": "Done", "append": "- c"}, BOARD + "- b\n- c\n" + ARCHIVE),
        (BOARD + "- b" + SETTINGS, {"heading": "Done", "new_text": "- c"}, BOARD + "- c" + SETTINGS),
        ("> [!todo]\n> - a\n", {"append": "- b\n  c"}, "> [!todo]\n> - a\n> - b\n>   c\n"),
        ("> [!note]\n> a\n", {"append": "> b"}, "> [!note]\n> a\n> b\n"),
        ("> [!note]\n> a\n", {"append": "> [!tip] b"}, "> [!note]\n> a\n\n> [!tip] b\n"),
        ("> [!note]\n> a\n", {"append": "b"}, "> [!note]\n> a\n\nb\n"),
        ("> [!todo]\n", {"append": "- b"}, "> [!todo]\n> - b\n"),
        ("> [!tip] a\n", {"append": "## B\n\nb"}, "> [!tip] a\n\n## B\n\nb\n"),
        ("> - a\n", {"append": "- b\n\n\n- c\n## D\nd"}, "> - a\n> - b\n> \n> \n> - c\n\n## D\nd\n"),
        ("# A\n- a\n\n^id\n\n# B\n", {"heading": "A", "append": "- b\n\n\nc"}, "# A\n- a\n- b\n\n^id\n\nc\n\n# B\n"),
        ("## A\na\n\n%%\n## Mine\n%%\n\n## B\n", {"heading": "A", "new_text": "x"}, "## A\nx\n\n## B\n"),
        ("## A\n<!--\n## C\n-->\n## B\n", {"heading": "A", "append": "x"}, "## A\n<!--\n## C\n-->\n\nx\n## B\n"),
        ("| a |\n|---|\n^id\n", {"append": "| b |"}, "| a |\n|---|\n| b |\n^id\n"),
        ("| a |\n|---|\n\n^id\n", {"append": "| b |"}, "| a |\n|---|\n| b |\n\n^id\n"),
        ("| a |\n|---|\n| x | ^id\n", {"append": "| b |"}, "| a |\n|---|\n| x |\n| b | ^id\n"),
        ("- a ^id\n", {"append": "- b"}, "- a ^id\n- b\n"),
        ("## A\n- a\n\nB\n---\nb\n", {"heading": "A", "append": "- x"}, "## A\n- a\n- x\n\nB\n---\nb\n"),
        ("A\n===\nB\n===\n", {"heading": "A", "append": "x"}, "A\n===\n\nx\n\nB\n===\n"),
        ("## A\n- a\n---\nb\n", {"heading": "A", "append": "x"}, "## A\n- a\n---\nb\n\nx\n"),
    ],
)
def test_an_edit_stays_inside_its_section_and_structure(edited, text, arguments, expected, eol):
    assert edited(text.replace("\n", eol), **arguments) == expected.replace("\n", eol)


def test_ticking_a_recurring_task_asks_for_the_next_one(root, client):
    task = "- [ ] Water 🔁 every week 📅 2026-03-01"
    for new, warns in (("- [x] Water", True), (f"{task[:-1]}8\n- [x] Water", False), ("- [ ] Feed", False)):
        make(root, {"Home.md": task})
        answer = client.call("vault_edit_note", path="Home", old_text="- [ ] Water", new_text=new, preview=True)
        assert ("recurs" in answer) == warns


def test_a_note_starts_from_a_template(root, client):
    client.call("vault_write_note", path="Bo.md", template="meeting", content="- [ ] Go", frontmatter={"status": "new"})
    made = "---\nstatus: new\ndate: 2026-03-04\ntags: [meet]\n---\n# Bo\n\n- [ ] Agenda\n- [ ] Go\n"
    assert contents(root)["Bo.md"] == made
    assert "already exists" in client.refusal("vault_write_note", path="Bo.md", template="Meeting")
    assert "Templater" in client.refusal("vault_write_note", path="Al.md", template="Clever")
    for unknown in ("Meetin", "minutes"):
        assert "Templates/Meeting.md" in client.refusal("vault_write_note", path="Al.md", template=unknown)
    assert "content" in client.refusal("vault_write_note", path="Al.md")
    assert "Late.md, which is not in the templates" in client.call("vault_write_note", path="Al.md", template="Late")


@pytest.mark.parametrize("name", ["Call", "work/Call"])
def test_a_template_of_a_numbered_vault_is_found_though_it_is_not_searched(tmp_path, name):
    with opened(tmp_path / "v", {"02-wiki/a/b.md": "", f"_templates/{name}.md": "# {{title}}\n"}) as client:
        client.call("vault_write_note", path="Bo.md", template=f"[[{name}]]")
    assert contents(tmp_path / "v")["Bo.md"].endswith("# Bo\n")


@pytest.mark.parametrize(
    ("pattern", "existing", "today", "tomorrow"),
    [
        ("YYYY-MM-DD dddd", "2026-02-28 sábado", "2026-03-04 quarta-feira", "2026-03-05 quinta-feira"),
        ("YYYY-MM-DD dddd", "2026-02-27 Sexta-feira", "2026-03-04 Quarta-feira", "2026-03-05 Quinta-feira"),
        ("YYYY-MM-DD dddd", "2026-02-27 Friday", "2026-03-04 Wednesday", "2026-03-05 Thursday"),
        ("MMMM/DD ddd", "fevereiro/27 sex", "março/04 qua", "março/05 qui"),
    ],
)
def test_days_name_daily_notes_in_the_language_of_the_others(tmp_path, pattern, existing, today, tomorrow):
    settings = f'{{"folder": "D", "format": "{pattern}", "template": "T"}}'
    files = {f"D/{existing}.md": "a", "T.md": "{{date}}\n", ".obsidian/daily-notes.json": settings}
    with opened(tmp_path / "v", files | {"Calls/2026-01-09.md": "A call."}) as client:
        for day in ("hoje", "amanhã", "2026-03-05"):
            client.call("vault_edit_note", path=day, append=f"- {day}")
        assert client.call("vault_get_note", path="2026-03-04").startswith(f"D/{today}.md")
        assert client.call("vault_get_note", path="2026-01-09").endswith("A call.")
    assert contents(tmp_path / "v")[f"D/{tomorrow}.md"] == "2026-03-05\n\n- amanhã\n- 2026-03-05\n"


@pytest.mark.parametrize("mark", [".sync-conflict-20260303-101500-ABCDEFG", " (Ana's conflicted copy 2026-03-03)"])
def test_a_conflict_copy_is_marked_ranked_below_and_never_chosen(tmp_path, mark):
    text, copy = "---\naliases: [Roadmap]\n---\nThe kiln is fired weekly.\n", f"Plan{mark}.md"
    with opened(tmp_path / "v", {"Plan.md": text, copy: text + "Glaze, glaze and a kiln.\n"}) as client:
        answer = client.call("vault_search", query="kiln glaze")
        assert re.findall(r"(?m)^(Plan.*?):\d.*?(conflict copy of Plan.md)?[,)]*$", answer)[0] == ("Plan.md", "")
        assert re.search(rf"{re.escape(copy)}:.*conflict copy of Plan.md", answer)
        assert client.call("vault_list").count("conflict copy of Plan.md") == 1
        assert client.call("vault_get_note", path="Roadmap").startswith("Plan.md")
        assert "conflict copy" in client.call("vault_get_note", path=copy)
        assert "kiln" not in client.call("vault_search", query="what did I do yesterday")
