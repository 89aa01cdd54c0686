"""The wording, and the choice of language."""

import ast
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from support import ROOT

from mini_tars.messages import Message, Refusal, language, phrases, say, translated

SOURCE = ROOT / "src" / "mini_tars"
SAYING = {"say", "refused"}
DEFINING = {"Message", "Refusal"}


def calls_in_the_source():
    """Yield each call, with its place and the messages that its file's constants hold."""
    shared = {f"phrases.{name}": each for name, each in vars(phrases).items() if isinstance(each, Message | Refusal)}
    shared = {name: getattr(each, "message", each).english for name, each in shared.items()}
    for path in SOURCE.rglob("*.py"):
        if path == SOURCE / "messages" / "__init__.py":
            continue
        tree = ast.parse(path.read_text("utf-8"))
        assignments = [node for node in tree.body if isinstance(node, ast.Assign)]
        own = {ast.unparse(node.targets[0]): english_of(node.value) for node in assignments}
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                yield f"{path.name}:{node.lineno}", node, shared | own


def english_of(node):
    """Return the English of a call that says or defines a message. It must be written out, or none could find it."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in SAYING | DEFINING:
        return ast.literal_eval(node.args[-1])
    return None


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.fixture(scope="module")
def calls():
    return list(calls_in_the_source())


@pytest.fixture(scope="module")
def portuguese():
    with (SOURCE / "messages/pt/LC_MESSAGES/mini_tars.po").open("rb") as file:
        return {entry.id: entry.string for entry in read_po(file) if entry.id}


def test_the_catalog_has_every_message_and_no_other(calls, portuguese):
    assert {english_of(call) for _, call, _ in calls} - {None} == portuguese.keys()


def test_a_translation_has_the_placeholders_of_its_english(portuguese):
    for english, translation in portuguese.items():
        assert translation.strip() and placeholders(translation) == placeholders(english), english


def test_the_compiled_catalog_is_up_to_date(portuguese):
    assert {english: translated(english, "pt") for english in portuguese} == portuguese


def test_every_message_is_said_with_its_placeholders(calls):
    checked = 0
    for place, call, constants in calls:
        name = ast.unparse(call.func)
        english = english_of(call) if name in SAYING else constants.get(name)
        keywords = {keyword.arg for keyword in call.keywords}
        if english and None not in keywords:  # None stands for **details
            assert placeholders(english) <= keywords, place
            checked += 1
    assert checked > 400


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"MINI_TARS_LANG": "PT-br", "LANG": "en_US"}, "pt"),
        ({"MINI_TARS_LANG": "", "VAULT_LANG": "pt_BR.UTF-8"}, "pt"),
        ({"MINI_TARS_LANG": "fr", "VAULT_LANG": "pt"}, "en"),
        ({"LANG": "pt_PT.UTF-8"}, "pt"),
        ({"LC_ALL": "C", "LANG": "pt_PT.UTF-8"}, "en"),
    ],
)
def test_the_language_follows_the_settings_then_the_locale(monkeypatch, variables, expected):
    for name in ("MINI_TARS_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert language() == expected


def test_a_refusal_in_portuguese_keeps_its_code(client, monkeypatch):
    monkeypatch.setenv("MINI_TARS_LANG", "pt")
    assert client.refusal("forget", id=4).startswith("[unknown_id] Não existe o fato 4.")


def test_a_detail_cannot_add_a_line():
    assert say("Got {value}", value="a\nb\x1b{x}") == "Got a\\nb\\u001b{x}"
