"""A memory of hundreds of facts: the standing rules come first, and the task and its edits choose the rest."""

import json
import re

import pytest
from support import hook, in_process, over_stdio, repository, run, snapshot, told

from mini_tars.common import folders

RULE = "Ask before you start a new screen."
TAX = "Zebrafish invoices round each amount with bankersRound, never with toFixed."
CODE = "const amount = invoices.map(line => line.toFixed(2))"


@pytest.fixture
def shop(tmp_path, service, monkeypatch):
    with service._viewpoint.store.writing():
        service.remember(RULE, "2025-01-01", "shop", kind="preference")
        service.remember(TAX, "2025-01-01", "shop")
        for number in range(200):
            text = " ".join(f"part{number}x{place}" for place in range(12))
            service.remember(text, project="shop", files=[f"part{number}.py"], importance=3)
    monkeypatch.chdir(repository(tmp_path / "shop"))
    return tmp_path / "shop"


def tell(name, *flags, session_id="s", **fields):
    return told(name, *flags, session_id=session_id, **fields)


def ids_in(text):
    return [int(number) for number in re.findall(r"(?m)^#(\d+) ", text)]


def edit(text, path="src/total.ts"):
    return tell("PostToolUse", tool_name="Edit", tool_input={"file_path": path, "new_string": text})


def test_an_old_preference_leads_the_brief_and_the_first_real_prompt_fills_its_other_half(shop):
    start = tell("SessionStart")
    assert ids_in(start)[0] == 1 and TAX not in start and 3_500 < len(start) < 4_500
    for prompt in ("hi", "Go on.", "ok, thanks!", "Bom dia, tudo bem?", "pode continuar"):
        assert tell("UserPromptSubmit", prompt=prompt) == ""
    first = tell("UserPromptSubmit", prompt="the invoice totals are off")
    assert ids_in(first)[0] == 2 and 7_700 < len(start + first) <= 8_000
    assert set(ids_in(start)).isdisjoint(ids_in(first))
    assert tell("UserPromptSubmit", prompt="now the footer") == ""
    assert run("brief", "--client", "codex", "--prompt", "the invoice totals are off").out == f"{start}\n{first}\n"


def test_the_whole_room_is_given_where_no_prompt_can_add_to_it(shop):
    cursors = hook({"hook_event_name": "sessionStart", "conversation_id": "c"})["additional_context"]
    assert all(len(text) > 7_700 for text in (cursors, told("SessionStart"), run("brief").out))


def test_standing_rules_may_take_all_the_room_and_preferences_come_first(shop, service):
    for number in range(100):
        service.remember(f"Essential {number}: " + "mind it " * 12, project="shop", importance=3)
    general = service.remember("Answer briefly.", "2020-01-01", "*", kind="preference")
    start = tell("SessionStart")
    assert ids_in(start)[:2] == [1, general] and len(start) > 7_700 and "part1" not in start


def test_after_a_compaction_the_tasks_facts_come_back_with_the_brief(shop):
    tell("SessionStart")
    tell("UserPromptSubmit", prompt="the invoice totals are off")
    assert ids_in(tell("SessionStart", source="compact"))[:2] == [1, 2]
    assert TAX not in tell("SessionStart", source="clear")


def test_a_subagent_gets_the_facts_of_its_task(shop):
    for task in ("check the invoices", "look at part7x3"):
        assert tell("PreToolUse", tool_name="Agent", tool_input={"prompt": task}) == ""
    assert [ids_in(tell("SubagentStart", agent_id=name))[:2] for name in "abc"] == [[1, 2], [1, 10], [1, 202]]
    assert TAX in tell("SubagentStart", agent_id="d", prompt="check the invoices")


PATCH = f"*** Begin Patch\n*** Update File: src/total.ts\n@@\n-old\n+{CODE}\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", {"file_path": "src/total.ts", "old_string": "", "new_string": CODE}),
        ("MultiEdit", {"file_path": "src/total.ts", "edits": [{"new_string": "x"}, {"new_string": CODE}]}),
        ("Write", {"file_path": "src/total.ts", "content": CODE}),
        ("NotebookEdit", {"notebook_path": "total.ipynb", "new_source": CODE}),
        ("Edit", {"path": "src/total.ts", "new_str": CODE}),
        ("Write", {"path": "src/total.ts", "file_text": CODE}),
        ("apply_patch", {"command": PATCH}),
        ("Edit", PATCH),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "src/total.ts", "newString": CODE}]}),
    ],
)
def test_an_edit_in_any_clients_form_brings_the_fact_that_it_is_about_and_is_not_kept(shop, db, tool, given):
    assert ids_in(tell("PostToolUse", tool_name=tool, tool_input=given)) == [2]
    kept = snapshot(folders.cache()) | snapshot(db.parent)
    assert not any(b"line.toFixed" in data for data in kept.values())


def test_an_edit_about_something_else_brings_nothing(shop):
    assert edit("export const title = 'Welcome'") == edit("const amount = 3") == ""
    assert tell("PostToolUse", tool_name="Edit", tool_input={"file_path": "a.ts", "old_string": CODE}) == ""


def test_a_file_that_is_read_brings_the_fact_that_it_is_about(shop):
    (shop / "total.ts").write_text(CODE)
    assert ids_in(tell("PostToolUse", tool_name="Read", tool_input={"file_path": "total.ts"})) == [2]


@pytest.mark.slow
def test_offers_share_one_budget_which_a_prompt_or_25_calls_renew(shop):
    def edits(numbers):
        return [edit("x", f"part{number}.py") for number in numbers]

    first = edits(range(25))
    assert 2_700 < len("".join(first)) <= 3_000 and first[-1] == ""
    assert 2_700 < len("".join(edits(range(25, 45)))) <= 3_000
    tell("UserPromptSubmit", prompt="go on")
    assert all(edits([50]))


def test_a_fact_that_only_names_a_folder_above_a_file_does_not_cite_it(shop):
    (shop / "web/lib").mkdir(parents=True)
    run("remember", "Quorbles were moved out of web/lib last year.")
    run("remember", "Gizmos are generated.", "--files", "web")
    assert ids_in(edit("x", "web/lib/a.ts")) == [204]


def test_a_rule_keeps_its_exception_and_a_longer_fact_says_how_to_get_the_rest(service):
    rule = "Never deploy on Friday. " * 23 + "Except hotfixes."
    service.remember(rule)
    service.remember("Long. " * 200)
    _, cut, whole = told("SessionStart").splitlines()
    assert rule in whole and "cut" not in whole
    assert cut.endswith('[cut: `search` for "#2" gives the rest]') and len(cut) < 660


def test_a_conversation_hears_once_of_each_change_to_what_it_was_told(service):
    for text in ("Port is 80.", "Tabs, not spaces.", "Deploy on Friday.", "The client is Zorblat.", "Same."):
        service.remember(text)
    tell("SessionStart")
    run("remember", "Port is 81.", "--supersedes", 1)
    run("remember", "Port is 82.", "--supersedes", 6)
    run("edit", 2, "--text", "Spaces, not tabs.")
    run("retire", 3)
    run("forget", 4)
    run("edit", 5, "--keywords", "unchanged")
    heard = re.sub(r" \d{4}-\d\d-\d\d", "", tell("UserPromptSubmit", prompt="go on"))
    assert sorted(heard.splitlines()[1:]) == [
        '#2 "Spaces, not tabs." [edited]',
        '#7 "Port is 82." [replaces #1]',
        "Fact #3 no longer holds.",
        "Fact #4 no longer holds.",
    ]
    assert (
        tell("UserPromptSubmit", prompt="and the port?") == tell("UserPromptSubmit", session_id="t", prompt="hi") == ""
    )
    run("retire", 7)
    assert "#7 no longer" in tell("UserPromptSubmit", prompt="go on")


def test_its_own_changes_are_not_told_back_and_what_it_found_is_followed(service):
    def call(tool, **arguments):
        reply = [{"type": "text", "text": json.dumps(client.call(tool, **arguments))}]
        tell("PostToolUse", tool_name=f"mcp__mini-tars__{tool}", tool_input=arguments, tool_response=reply)

    service.remember("Port is 80.")
    tell("SessionStart")
    found = service.remember("Quorbles flush nightly.")
    with in_process(service) as client:
        call("remember", text="Port is 81.", supersedes=1)
        call("search", query="quorbles")
    assert tell("UserPromptSubmit", prompt="go on") == ""
    run("retire", found)
    assert f"#{found} no longer" in tell("UserPromptSubmit", prompt="go on")


@pytest.mark.parametrize(("language", "words"), [("en", "as a general rule with its reason"), ("pt", "regra geral")])
def test_the_brief_says_to_save_rules_and_not_features(language, words):
    assert words in run("brief", MINI_TARS_LANG=language).out


@pytest.mark.slow
def test_a_second_language_is_asked_for_only_where_the_facts_show_one(service):
    def is_asked():
        with over_stdio() as client:
            by_server = "Portuguese" in client.client.instructions + str(client.tools())
        assert ("Portuguese" in run("brief", "--client", "copilot").out) == by_server
        return by_server

    service.remember("We deploy to example.com on Friday, do not forget.")
    assert not is_asked()
    service.remember("O deploy é feito na sexta, e nunca de manhã.")
    assert is_asked()
